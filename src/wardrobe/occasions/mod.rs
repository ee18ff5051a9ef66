//! Which occasions and which weather a garment suits.

mod fit;
mod network;

use serde::{Deserialize, Serialize};

use super::day::{COLD_FROM, HOT_FROM, MILD};
use super::{Occasion, Weather};
use crate::catalog::Item;
use crate::representation::{SURE, SemanticRepresentation};
pub use network::OccasionModel;

/// There is one probability for each occasion, and then one for each named kind of weather.
const OUTPUTS: usize = Occasion::ALL.len() + Weather::NAMED.len();

const OCCASION_COLUMNS: [&str; 3] = ["occasion", "occasions", "usage"];
const WEATHER_COLUMNS: [&str; 1] = ["weather"];

/// The probability that a garment suits each occasion and each kind of weather. It can suit several.
///
/// ```
/// use sartor::{Labels, Occasion, Schema, SemanticRepresentation, Suitability, Weather};
///
/// let labels = Labels::new().category("shorts").with("colour", "beige");
/// let shorts = SemanticRepresentation::from_labels(&Schema::builtin(), &labels)?;
/// let suits = Suitability::of(&shorts);
/// assert!(suits.weather(Weather::Hot) > 0.5);
/// assert!(suits.occasion(Occasion::Office) < 0.5);
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Suitability {
    casual: f32,
    office: f32,
    evening: f32,
    sport: f32,
    beach: f32,
    hot: f32,
    mild: f32,
    cold: f32,
    /// Whether the occasions are someone's word and not a guess, and whether the weather is.
    #[serde(skip)]
    is_occasion_stated: bool,
    #[serde(skip)]
    is_weather_stated: bool,
}

impl Suitability {
    /// What the built-in [`OccasionModel`] makes of a garment, whether that was described from a
    /// photo or from words.
    pub fn of(garment: &SemanticRepresentation) -> Self {
        OccasionModel::builtin().suitability(garment)
    }

    /// As [`of`](Self::of) for a described item, except that its own `occasion` and `weather`
    /// columns win over the guess. This is what outfits are chosen by.
    pub fn of_item(item: &Item) -> Option<Self> {
        let mut suitability = Self::of(item.representation()?);
        let occasions = stated(item, &OCCASION_COLUMNS, Occasion::find);
        if !occasions.is_empty() {
            suitability.set_occasions(&occasions);
        }
        let weathers = stated(item, &WEATHER_COLUMNS, |word| word.parse().ok());
        if !weathers.is_empty() {
            suitability.set_weathers(&weathers);
        }
        Some(suitability)
    }

    /// A garment that is known to suit these occasions and kinds of weather, and no others.
    pub fn known(occasions: &[Occasion], weathers: &[Weather]) -> Self {
        let mut suitability = Self::default();
        suitability.set_occasions(occasions);
        suitability.set_weathers(weathers);
        suitability
    }

    /// The probability that it suits an occasion.
    pub fn occasion(&self, occasion: Occasion) -> f32 {
        match occasion {
            Occasion::Casual => self.casual,
            Occasion::Office => self.office,
            Occasion::Evening => self.evening,
            Occasion::Sport => self.sport,
            Occasion::Beach => self.beach,
        }
    }

    /// The probability that it suits the weather. A temperature lies between two named kinds, and
    /// gets a blend of theirs.
    pub fn weather(&self, weather: Weather) -> f32 {
        let degrees = weather.celsius().clamp(COLD_FROM, HOT_FROM);
        let extreme = if degrees < MILD { self.cold } else { self.hot };
        let share = (degrees - MILD).abs() / (HOT_FROM - MILD);
        share * extreme + (1.0 - share) * self.mild
    }

    pub(super) fn is_occasion_stated(&self) -> bool {
        self.is_occasion_stated
    }

    pub(super) fn is_weather_stated(&self) -> bool {
        self.is_weather_stated
    }

    fn set_occasions(&mut self, occasions: &[Occasion]) {
        self.casual = f32::from(occasions.contains(&Occasion::Casual));
        self.office = f32::from(occasions.contains(&Occasion::Office));
        self.evening = f32::from(occasions.contains(&Occasion::Evening));
        self.sport = f32::from(occasions.contains(&Occasion::Sport));
        self.beach = f32::from(occasions.contains(&Occasion::Beach));
        self.is_occasion_stated = true;
    }

    fn set_weathers(&mut self, weathers: &[Weather]) {
        self.hot = 0.0;
        self.mild = 0.0;
        self.cold = 0.0;
        // A temperature near the line between two kinds of weather counts for both.
        for weather in weathers {
            let degrees = weather.celsius();
            self.hot = self.hot.max(f32::from(degrees > 20.0));
            self.mild = self.mild.max(f32::from((8.0..23.0).contains(&degrees)));
            self.cold = self.cold.max(f32::from(degrees < 11.5));
        }
        self.is_weather_stated = true;
    }

    fn from_outputs(outputs: [f32; OUTPUTS]) -> Self {
        let [casual, office, evening, sport, beach, hot, mild, cold] = outputs;
        Self {
            casual,
            office,
            evening,
            sport,
            beach,
            hot,
            mild,
            cold,
            is_occasion_stated: false,
            is_weather_stated: false,
        }
    }

    fn to_outputs(self) -> [f32; OUTPUTS] {
        [
            self.casual,
            self.office,
            self.evening,
            self.sport,
            self.beach,
            self.hot,
            self.mild,
            self.cold,
        ]
    }
}

/// Lists what it probably suits, as in `casual, office, mild, cold`.
impl std::fmt::Display for Suitability {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut names = Vec::new();
        for occasion in Occasion::ALL {
            if self.occasion(occasion) >= SURE {
                names.push(occasion.to_string());
            }
        }
        for weather in Weather::NAMED {
            if self.weather(weather) >= SURE {
                names.push(weather.to_string());
            }
        }
        f.write_str(&names.join(", "))
    }
}

/// The values that are understood in the first of some columns that an item has.
fn stated<T>(item: &Item, columns: &[&str], find: impl Fn(&str) -> Option<T>) -> Vec<T> {
    let Some(cell) = columns.iter().find_map(|column| item.metadata(column)) else {
        return Vec::new();
    };
    let cell = cell.replace(" and ", "|");
    cell.split(['|', ',', ';', '/', '&', '+'])
        .filter_map(find)
        .collect()
}
