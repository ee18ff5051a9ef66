//! Whole outfits: scored, diagnosed and completed.

mod common;

use common::{Garment, Result, Shopping, found_line, lines};
use sartor::{CompatibilityModel, Completion, Item, Recommender, Report, Search};
use serde_json::{Value, json};

/// Scores an outfit and names its weakest item, or completes one. With fewer than two garments it completes.
#[derive(clap::Parser)]
struct Arguments {
    /// A CSV file, a folder of photos or a saved catalogue [default: the samples]
    items: Option<String>,
    /// The outfit's garments
    photo_or_id: Vec<String>,
    /// Find the best whole outfits around them
    #[arg(long)]
    complete: bool,
    /// How many outfits or alternatives to find
    #[arg(short, default_value_t = 3)]
    k: usize,
    #[command(flatten)]
    shopping: Shopping,
}

/// What to print, the JSON, and the page if one was asked for.
type Output = (String, Value, Option<Report>);

fn diagnose(
    shop: &Recommender,
    model: &CompatibilityModel,
    garments: &[Garment],
    search: &Search,
    page: Option<Report>,
) -> Result<Output> {
    let mut explanation =
        model.explain_outfit(garments.iter().map(|garment| &garment.representation))?;
    let suggestions = shop.suggest_outfit(garments.iter().map(Garment::query), search)?;
    (explanation.discordant, explanation.pair.discordant) = (suggestions.discordant.clone(), None);
    let alternatives = || {
        suggestions
            .alternatives
            .iter()
            .map(|found| (found.item, found.score))
    };

    let mut object = json!(explanation);
    object["weakest"] = json!(garments[explanation.weakest].name);
    object["items"] = garments.iter().map(Garment::json).collect();
    object["alternatives"] = json!(suggestions.alternatives);
    let page = page.map(|page| {
        page.note(&explanation)
            .explanation(&explanation.pair)
            .items("In place of the weakest item", alternatives())
    });
    Ok((
        format!(
            "{explanation}\n{}",
            lines(alternatives().map(|(item, score)| found_line(item, score)))
        ),
        object,
        page,
    ))
}

fn complete(
    shop: &Recommender,
    model: &CompatibilityModel,
    garments: &[Garment],
    search: &Search,
    mut page: Option<Report>,
) -> Result<Output> {
    let (mut text, mut objects) = (Vec::new(), Vec::new());
    for Completion { items, score, .. } in
        shop.complete(garments.iter().map(Garment::query), search)?
    {
        let given = garments
            .iter()
            .map(|garment| (garment.name.as_str(), &garment.representation));
        let all: Vec<_> = given
            .chain(
                items
                    .iter()
                    .filter_map(|item| Some((item.id(), item.representation()?))),
            )
            .collect();
        let weakest = all[model
            .explain_outfit(all.iter().map(|(_, garment)| *garment))?
            .weakest]
            .0;
        let members: Value = all
            .iter()
            .map(|(id, garment)| json!({ "id": id, "role": garment.role() }))
            .collect();
        objects.push(
            json!({ "score": score.value, "probability": score.probability, "weakest": weakest, "items": members }),
        );

        let role = |item: &Item| {
            item.representation()
                .map_or("", |garment| garment.role())
                .to_string()
        };
        let heading = format!("Outfit {}: {score}", objects.len());
        page = page.map(|page| page.items(&heading, items.iter().map(|&item| (item, role(item)))));
        text.extend(
            [heading]
                .into_iter()
                .chain(items.iter().map(|item| found_line(item, role(item)))),
        );
    }
    let mut object = objects
        .first()
        .ok_or("no whole outfit passes the filters")?
        .clone();
    object["outfits"] = objects.into();
    Ok((lines(text), object, page))
}

fn outfit(
    Arguments {
        items,
        photo_or_id,
        complete: completing,
        k,
        shopping,
    }: Arguments,
) -> Result {
    let search = shopping.filters.search(k)?;
    let (classifier, model, shop) = shopping.open(items)?;
    let garments = photo_or_id
        .iter()
        .map(|name| Garment::find(name, shop.catalog(), &classifier))
        .collect::<Result<Vec<_>>>()?;
    let job = if completing || garments.len() < 2 {
        complete
    } else {
        diagnose
    };
    let page = shopping
        .html
        .is_some()
        .then(|| Report::new("Outfits").garments(garments.iter().map(Garment::card)));
    let (text, object, page) = job(&shop, &model, &garments, &search, page)?;
    if let Some((page, path)) = page.zip(shopping.html.as_ref()) {
        page.save(path)?;
    }
    shopping.common.print(
        lines(garments.iter().map(ToString::to_string).chain([text])),
        object,
    )
}

fn main() -> std::process::ExitCode {
    common::run(outfit)
}
