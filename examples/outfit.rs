//! Whole outfits: scored, diagnosed, completed, or chosen for an occasion and the weather.

mod common;

use common::{Dressing, Garment, Result, Shopping, found_line, lines, with_taste};
use sartor::{Day, Item, Recommender, Report, Search, SemanticRepresentation, Taste, TasteTerm};
use serde_json::{Value, json};

/// Scores an outfit and names its weakest item, or completes one. It completes when there are fewer
/// than two garments, or an occasion or the weather is given.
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
    dressing: Dressing,
    #[command(flatten)]
    shopping: Shopping,
}

/// What was asked.
struct Request<'a> {
    shop: &'a Recommender,
    garments: &'a [Garment],
    search: Search,
    taste: Option<Taste>,
}

/// The answer in each of its forms. There is a page only if one was asked for.
struct Answer {
    text: Vec<String>,
    object: Value,
    page: Option<Report>,
}

impl Request<'_> {
    fn representations(&self) -> impl Iterator<Item = &SemanticRepresentation> {
        self.garments.iter().map(|garment| &garment.representation)
    }

    fn diagnose(&self, answer: &mut Answer) -> Result {
        let queries = self.garments.iter().map(Garment::query);
        let suggestions = self.shop.suggest_outfit(queries, &self.search)?;
        let explanation = &suggestions.explanation;

        answer.text.push(explanation.to_string());
        answer.object = json!(explanation);
        answer.object["weakest"] = json!(self.garments[explanation.weakest].name);
        answer.object["items"] = self.garments.iter().map(Garment::json).collect();
        answer.object["alternatives"] = json!(suggestions.alternatives);
        let mut alternatives = Vec::new();
        for found in &suggestions.alternatives {
            answer.text.push(found_line(found.item, found.score));
            alternatives.push((found.item, found.score));
        }
        answer.page = answer.page.take().map(|page| page.outfit(explanation));
        if !alternatives.is_empty() {
            let heading = "In place of the weakest item";
            answer.page = answer
                .page
                .take()
                .map(|page| page.items(heading, alternatives));
        }

        if let Some(taste) = &self.taste {
            let terms = taste.terms(self.representations());
            let sentence = TasteTerm::sentence(&terms);
            answer.object["taste"] = json!(taste.score(self.representations()));
            answer.object["taste_terms"] = json!(terms);
            answer.page = answer.page.take().map(|page| page.note(&sentence));
            answer.text.push(sentence);
        }
        Ok(())
    }

    fn complete(&self, answer: &mut Answer) -> Result {
        let queries = self.garments.iter().map(Garment::query);
        let search = with_taste(self.search.clone(), self.taste.as_ref());
        let mut outfits = Vec::new();
        for completion in self.shop.complete(queries, &search)? {
            outfits.push(self.whole(json!(completion.score), &completion.items)?);
            let heading = format!("Outfit {}: {}", outfits.len(), completion.score);
            answer.text.push(heading.clone());
            let mut cards = Vec::new();
            for &item in &completion.items {
                let role = item.representation().map_or("", |garment| garment.role());
                answer.text.push(found_line(item, role));
                cards.push((item, role));
            }
            answer.page = answer.page.take().map(|page| page.items(&heading, cards));
        }
        answer.object = with_first_on_top(outfits)?;
        Ok(())
    }

    fn dress(&self, day: Day, answer: &mut Answer) -> Result {
        let catalog = self.shop.catalog();
        let queries = self.garments.iter().map(Garment::query);
        let search = with_taste(self.search.clone(), self.taste.as_ref());
        let mut outfits = Vec::new();
        for outfit in self.shop.dress(queries, day, &search)? {
            let ids = outfit.items.iter().map(|chosen| &chosen.id);
            let items: Vec<&Item> = ids.filter_map(|id| catalog.get(id)).collect();
            outfits.push(self.whole(json!(outfit), &items)?);
            let name = format!("Outfit {}", outfits.len());
            answer.text.push(format!("{name}: {outfit}"));
            let page = answer.page.take();
            answer.page = page.map(|page| page.day_outfit(&name, &outfit, catalog));
        }
        answer.object = with_first_on_top(outfits)?;
        Ok(())
    }

    /// An outfit's JSON, with the given garments and the added ones as its `items`.
    fn whole(&self, mut object: Value, added: &[&Item]) -> Result<Value> {
        let mut names: Vec<&str> = self.garments.iter().map(|own| &*own.name).collect();
        let mut garments: Vec<_> = self.representations().collect();
        for item in added {
            names.push(item.id());
            garments.push(self.shop.catalog().representation(item.id())?);
        }
        let mut items = Vec::new();
        for (name, garment) in names.iter().zip(&garments) {
            items.push(json!({ "id": name, "role": garment.role() }));
        }
        object["items"] = json!(items);
        if garments.len() > 1 {
            object["weakest"] = json!(names[self.shop.model().explain_outfit(garments)?.weakest]);
        }
        Ok(object)
    }
}

/// The best outfit's keys, and all the outfits as `outfits`.
fn with_first_on_top(outfits: Vec<Value>) -> Result<Value> {
    let first = outfits
        .first()
        .ok_or("no whole outfit passes the filters")?;
    let mut object = first.clone();
    object["outfits"] = json!(outfits);
    Ok(object)
}

fn outfit(arguments: Arguments) -> Result {
    let Arguments {
        dressing, shopping, ..
    } = &arguments;
    let day = dressing.day(0, 1)?;
    let search = shopping.filters.search(arguments.k)?;
    let (classifier, _, shop) = shopping.open(arguments.items.clone())?;
    let garments = Garment::find_all(&arguments.photo_or_id, shop.catalog(), &classifier)?;
    let request = Request {
        shop: &shop,
        garments: &garments,
        search,
        taste: dressing.taste(&shop)?,
    };

    let mut answer = Answer {
        text: garments.iter().map(Garment::to_string).collect(),
        object: Value::Null,
        page: None,
    };
    if shopping.html.is_some() {
        answer.page = Some(Report::new("Outfits").garments(garments.iter().map(Garment::card)));
    }
    if day != Day::new() {
        request.dress(day, &mut answer)?;
    } else if arguments.complete || garments.len() < 2 {
        request.complete(&mut answer)?;
    } else {
        request.diagnose(&mut answer)?;
    }

    if let Some(taste) = &request.taste {
        answer.text.push(format!("This person {taste}."));
        answer.object["leanings"] = json!(taste.leanings());
    }
    if let (Some(page), Some(path)) = (&answer.page, &shopping.html) {
        page.save(path)?;
    }
    shopping.common.print(lines(answer.text), answer.object)
}

fn main() -> std::process::ExitCode {
    common::run(outfit)
}
