//! The flags for an occasion, the weather and a person's taste.

use std::path::PathBuf;

use clap::Args;
use sartor::{Day, Occasion, Recommender, Search, Taste, Weather};

use super::Result;

#[derive(Args)]
#[command(next_help_heading = "Dressing a person")]
pub struct Dressing {
    /// casual, office, evening, sport or beach. For a plan, a list gives each day its own
    #[arg(long, value_name = "O", value_delimiter = ',')]
    occasion: Vec<Occasion>,
    /// hot, mild, cold, or a temperature such as 12 or 54F. For a plan, a list gives each day its own
    #[arg(
        long,
        value_name = "W",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    weather: Vec<Weather>,
    /// A table of likes and dislikes, or a saved taste
    #[arg(long, value_name = "F")]
    feedback: Option<PathBuf>,
}

/// The value for one day, from a list that has none, one for all days or one for each.
fn on_day<T: Copy>(values: &[T], day: usize) -> Option<T> {
    values.get(day).or(values.first()).copied()
}

impl Dressing {
    /// How many days the lists of occasions and weather are for, if they are lists.
    pub fn listed_days(&self) -> Option<usize> {
        Some(self.occasion.len().max(self.weather.len())).filter(|&count| count > 1)
    }

    /// What day `number`, from 0, of `count` days is for.
    pub fn day(&self, number: usize, count: usize) -> Result<Day> {
        for (flag, given) in [
            ("occasion", self.occasion.len()),
            ("weather", self.weather.len()),
        ] {
            if given > 1 && given != count {
                let days = if count == 1 { "day" } else { "days" };
                return Err(format!("--{flag} has {given} values for {count} {days}").into());
            }
        }
        Ok(Day::new()
            .occasion(on_day(&self.occasion, number))
            .weather(on_day(&self.weather, number)))
    }

    /// The taste in `--feedback`, whose ids are those of `within`.
    pub fn taste(&self, within: &Recommender) -> Result<Option<Taste>> {
        match &self.feedback {
            Some(path) => Ok(Some(Taste::read(path, within)?)),
            None => Ok(None),
        }
    }
}

/// A search that also follows a taste, if there is one.
pub fn with_taste(search: Search, taste: Option<&Taste>) -> Search {
    match taste {
        Some(taste) => search.taste(taste),
        None => search,
    }
}
