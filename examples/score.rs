//! Scores two garments, or the outfit in one photo of a person, and gives the reasons.

mod common;

use std::path::PathBuf;

use common::{Common, Garment, Result, sample};
use sartor::{Labels, Output, Report};
use serde_json::json;

/// Says whether garments go together, and why.
#[derive(clap::Parser)]
struct Arguments {
    /// One photo of a whole person, or two photos of one garment each [default: two samples]
    #[arg(num_args = 1..=2, value_name = "PHOTO", action = clap::ArgAction::Set)]
    photos: Vec<String>,
    /// The roles of two garments, such as top,bottom, where the photos are misread
    #[arg(long, value_delimiter = ',')]
    roles: Vec<String>,
    /// The categories of two garments, such as shirt,jeans, if you know them
    #[arg(long, value_delimiter = ',')]
    categories: Vec<String>,
    /// Also write a page
    #[arg(long, value_name = "F")]
    html: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

impl Arguments {
    /// What was said about the photo at this position.
    fn labels(&self, position: usize) -> Labels {
        let mut labels = Labels::new();
        if let Some(role) = self.roles.get(position)
            && !role.is_empty()
        {
            labels = labels.role(role);
        }
        if let Some(category) = self.categories.get(position) {
            labels = labels.category(category);
        }
        labels
    }
}

fn score_pair(first: &str, second: &str, arguments: &Arguments) -> Result {
    if arguments.roles.len() > 2 || arguments.categories.len() > 2 {
        return Err("--roles and --categories take one value for each of the two photos".into());
    }
    let common = &arguments.common;
    let classifier = common.classifier()?;
    let first = Garment::from_photo(first, &arguments.labels(0), &classifier)?;
    let second = Garment::from_photo(second, &arguments.labels(1), &classifier)?;
    let model = common.model()?;
    let explanation = model.explain(&first.representation, &second.representation)?;

    if let Some(path) = &arguments.html {
        Report::new("Do they go together?")
            .garments([first.card(), second.card()])
            .explanation(&explanation)
            .save(path)?;
    }
    let mut object = json!(explanation);
    object["items"] = json!([first.json(), second.json()]);
    common.print(format!("{first}\n{second}\n{explanation}"), object)
}

fn score_person(photo: &str, arguments: &Arguments) -> Result {
    if !arguments.roles.is_empty() || !arguments.categories.is_empty() {
        return Err("--roles and --categories are for two photos of one garment each".into());
    }
    let common = &arguments.common;
    let scored = common.classifier()?.score_outfit(photo, &common.model()?)?;

    if let Some(path) = &arguments.html {
        Report::new("Does this outfit work?")
            .worn_outfit(&scored.outfit)
            .outfit(&scored.explanation)
            .save(path)?;
    }
    common.print(&scored, json!(scored))
}

fn score(arguments: Arguments) -> Result {
    if let Some(path) = &arguments.html {
        Output::Page.check(path)?;
    }
    match &arguments.photos[..] {
        [person] => score_person(person, &arguments),
        [first, second] => score_pair(first, second, &arguments),
        _ => {
            let top = sample("striped-t-shirt.jpg");
            let bottom = sample("blue-jeans.jpg");
            score_pair(&top, &bottom, &arguments)
        }
    }
}

fn main() -> std::process::ExitCode {
    common::run(score)
}
