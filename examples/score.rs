//! Two photos in; their attributes, a score and the reasons out.

mod common;

use std::path::PathBuf;

use common::{Common, Garment, Result, sample};
use sartor::{Labels, Report};
use serde_json::json;

/// Says whether two garments go together, and why.
#[derive(clap::Parser)]
struct Arguments {
    /// Two photos, each of one garment [default: two samples]
    #[arg(num_args = 2, value_names = ["PHOTO", "PHOTO"], action = clap::ArgAction::Set)]
    photos: Vec<String>,
    /// Their roles, such as top,bottom, where the photos are misread
    #[arg(long, value_delimiter = ',')]
    roles: Vec<String>,
    /// Their categories, such as shirt,jeans, if you know them
    #[arg(long, value_delimiter = ',')]
    categories: Vec<String>,
    /// Also write a page
    #[arg(long, value_name = "F")]
    html: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

fn score(
    Arguments {
        mut photos,
        roles,
        categories,
        html,
        common,
    }: Arguments,
) -> Result {
    if photos.is_empty() {
        photos = vec![sample("striped-t-shirt.jpg"), sample("blue-jeans.jpg")];
    }
    let (classifier, model) = (common.classifier()?, common.model()?);
    let describe = |position: usize| {
        let labels = roles
            .get(position)
            .into_iter()
            .filter(|role| !role.is_empty())
            .fold(Labels::new(), Labels::role);
        Garment::from_photo(
            &photos[position],
            &categories
                .get(position)
                .into_iter()
                .fold(labels, Labels::category),
            &classifier,
        )
    };
    let (first, second) = (describe(0)?, describe(1)?);
    let explanation = model.explain(&first.representation, &second.representation)?;

    if let Some(path) = html {
        Report::new("Do they go together?")
            .garments([first.card(), second.card()])
            .explanation(&explanation)
            .save(path)?;
    }
    let mut object = json!(explanation);
    object["items"] = json!([first.json(), second.json()]);
    common.print(format!("{first}\n{second}\n{explanation}"), object)
}

fn main() -> std::process::ExitCode {
    common::run(score)
}
