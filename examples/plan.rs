//! Outfits for several days, or the fewest garments to pack for them.

mod common;

use common::{Dressing, Result, Shopping, with_taste};
use sartor::{PlanOptions, Report};
use serde_json::json;

/// Plans an outfit for each day from a wardrobe.
#[derive(clap::Parser)]
struct Arguments {
    /// A folder of photos, a table or a saved catalogue [default: the samples]
    items: Option<String>,
    /// How many days to dress for [default: 7, or as many as --occasion or --weather lists]
    #[arg(long, value_name = "N")]
    days: Option<u16>,
    /// Use the fewest garments, and list them
    #[arg(long)]
    pack: bool,
    /// With --pack: on how many days one top or dress may be worn
    #[arg(long, value_name = "N", default_value_t = 2)]
    wears_per_top: usize,
    /// Items that were worn lately
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    worn: Vec<String>,
    /// Items that are in the wash
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    wash: Vec<String>,
    #[command(flatten)]
    dressing: Dressing,
    #[command(flatten)]
    shopping: Shopping,
}

fn plan(arguments: Arguments) -> Result {
    let Arguments {
        dressing, shopping, ..
    } = &arguments;
    let days = arguments.days.map(usize::from);
    let days = days.or(dressing.listed_days()).unwrap_or(7);
    let mut options = PlanOptions::new()
        .worn_lately(&arguments.worn)
        .in_the_wash(&arguments.wash)
        .wears_per_top(arguments.wears_per_top);
    for number in 0..days {
        options = options.day(dressing.day(number, days)?);
    }

    let search = shopping.filters.search(1)?;
    let (_, _, wardrobe) = shopping.open(arguments.items.clone())?;
    let taste = dressing.taste(&wardrobe)?;
    let search = with_taste(search, taste.as_ref());
    let plan = if arguments.pack {
        wardrobe.pack(&options, &search)?
    } else {
        wardrobe.plan(&options, &search)?
    };

    if let Some(path) = &shopping.html {
        let mut page = Report::new(if arguments.pack {
            "What to pack"
        } else {
            "What to wear"
        });
        if let Some(taste) = &taste {
            page = page.taste(taste, wardrobe.catalog());
        }
        if arguments.pack {
            page = page.suitcase(&plan, wardrobe.catalog());
        }
        page.plan(&plan, wardrobe.catalog()).save(path)?;
    }

    let mut text = plan.to_string();
    let mut object = json!(plan);
    if arguments.pack {
        for item in &plan.items {
            text += &format!("\n  {item}");
        }
    }
    if let Some(taste) = &taste {
        text += &format!("\nThis person {taste}.");
        object["taste"] = json!(taste);
        object["leanings"] = json!(taste.leanings());
    }
    shopping.common.print(text, object)
}

fn main() -> std::process::ExitCode {
    common::run(plan)
}
