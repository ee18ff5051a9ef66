//! What a person is dressing for: an occasion and the weather.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};
use crate::schema::fold;

/// From this temperature up, in degrees Celsius, a day is hot.
pub(super) const HOT_FROM: f32 = 26.0;
/// From this temperature down, a day is cold.
pub(super) const COLD_FROM: f32 = 5.0;
/// The temperature that `mild` stands for, midway between the two.
pub(super) const MILD: f32 = (HOT_FROM + COLD_FROM) / 2.0;

/// Where an outfit is to be worn.
///
/// It is parsed from its name or from an everyday word for it, such as `work`, `party` or `gym`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Occasion {
    /// Everyday life.
    Casual,
    /// Work in an office.
    Office,
    /// A dinner, a party or a wedding.
    Evening,
    /// Exercise.
    Sport,
    /// The beach or the pool.
    Beach,
}

impl Occasion {
    /// Every occasion.
    pub const ALL: [Self; 5] = [
        Self::Casual,
        Self::Office,
        Self::Evening,
        Self::Sport,
        Self::Beach,
    ];

    /// Its name, such as `office`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Casual => "casual",
            Self::Office => "office",
            Self::Evening => "evening",
            Self::Sport => "sport",
            Self::Beach => "beach",
        }
    }

    /// The words that follow "for" in a sentence, as in "shoes for the office".
    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::Casual => "every day",
            Self::Office => "the office",
            Self::Evening => "an evening out",
            Self::Sport => "sport",
            Self::Beach => "the beach",
        }
    }

    pub(super) fn find(word: &str) -> Option<Self> {
        let word = fold(word);
        match word.strip_suffix("wear").unwrap_or(&word) {
            "casual" | "everyday" | "daily" | "day" | "weekend" | "leisure" | "travel"
            | "school" => Some(Self::Casual),
            "office" | "work" | "business" | "businesscasual" | "smart" | "smartcasual"
            | "interview" | "meeting" => Some(Self::Office),
            "evening" | "party" | "dinner" | "date" | "datenight" | "nightout" | "goingout"
            | "cocktail" | "wedding" | "weddingguest" | "formal" => Some(Self::Evening),
            "sport" | "sports" | "sporty" | "gym" | "workout" | "running" | "training"
            | "active" | "athletic" | "yoga" => Some(Self::Sport),
            "beach" | "pool" | "swim" | "resort" | "holiday" | "vacation" => Some(Self::Beach),
            _ => None,
        }
    }
}

impl FromStr for Occasion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::find(text).ok_or_else(|| Error::unknown("occasion", text, Self::ALL.map(Self::name)))
    }
}

impl TryFrom<String> for Occasion {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Occasion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// How warm the day is.
///
/// It is parsed from a word, such as `cold` or `summer`, or from a temperature, such as `12`,
/// `-3 °C` or `54F`. A number with no unit is in degrees Celsius.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "WeatherForm", try_from = "WeatherForm")]
pub enum Weather {
    /// 26 °C or more.
    Hot,
    /// Between hot and cold.
    Mild,
    /// 5 °C or less.
    Cold,
    /// A temperature in degrees Celsius, from -60 to 55.
    Celsius(f32),
}

impl Weather {
    /// The three kinds of weather that have a name.
    pub const NAMED: [Self; 3] = [Self::Hot, Self::Mild, Self::Cold];

    /// The temperature that it stands for.
    pub(super) fn celsius(self) -> f32 {
        match self {
            Self::Hot => HOT_FROM,
            Self::Mild => MILD,
            Self::Cold => COLD_FROM,
            Self::Celsius(degrees) => degrees,
        }
    }

    /// The words that follow "for" in a sentence, as in "a top for hot weather".
    pub(super) fn phrase(self) -> String {
        match self {
            Self::Celsius(_) => self.to_string(),
            named => format!("{named} weather"),
        }
    }

    fn check(self) -> Result<Self> {
        require(
            (-60.0..=55.0).contains(&self.celsius()),
            "weather",
            &format!("{self} is not from -60 °C to 55 °C; write Fahrenheit as in 75F"),
        )?;
        Ok(self)
    }

    pub(super) fn find(word: &str) -> Option<Self> {
        let word = fold(word);
        match word.strip_suffix("weather").unwrap_or(&word) {
            "hot" | "summer" => Some(Self::Hot),
            "warm" => Some(Self::Celsius(22.0)),
            "mild" | "spring" | "autumn" | "fall" => Some(Self::Mild),
            "cool" | "chilly" => Some(Self::Celsius(11.0)),
            "cold" | "winter" | "freezing" | "snow" => Some(Self::Cold),
            _ => None,
        }
    }

    fn from_temperature(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase().replace('−', "-");
        let number = text.trim_end_matches(|c: char| !c.is_ascii_digit());
        let unit = text[number.len()..].replace(['°', 'º', ' '], "");
        let degrees: f32 = number.replace(',', ".").parse().ok()?;
        match unit.trim_start_matches("degrees") {
            "" | "c" | "celsius" | "℃" => Some(Self::Celsius(degrees)),
            "f" | "fahrenheit" | "℉" => Some(Self::Celsius((degrees - 32.0) / 1.8)),
            _ => None,
        }
    }
}

impl FromStr for Weather {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match Self::find(text).or_else(|| Self::from_temperature(text)) {
            Some(weather) => weather.check(),
            None => Err(Error::unknown(
                "weather",
                text,
                ["hot", "mild", "cold", "a temperature such as 12 or 54F"],
            )),
        }
    }
}

impl fmt::Display for Weather {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hot => f.write_str("hot"),
            Self::Mild => f.write_str("mild"),
            Self::Cold => f.write_str("cold"),
            // Adding zero turns the -0 that rounding can give into 0.
            Self::Celsius(degrees) => write!(f, "{} °C", degrees.round() + 0.0),
        }
    }
}

/// In JSON, weather is a word or a number of degrees Celsius.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum WeatherForm {
    Words(String),
    Celsius(f32),
}

impl From<Weather> for WeatherForm {
    fn from(weather: Weather) -> Self {
        match weather {
            Weather::Celsius(degrees) => Self::Celsius(degrees),
            named => Self::Words(named.to_string()),
        }
    }
}

impl TryFrom<WeatherForm> for Weather {
    type Error = Error;

    fn try_from(form: WeatherForm) -> Result<Self> {
        match form {
            WeatherForm::Words(words) => words.parse(),
            WeatherForm::Celsius(degrees) => Self::Celsius(degrees).check(),
        }
    }
}

/// What one outfit is for. Either part may be left open.
///
/// ```
/// use sartor::{Day, Occasion, Weather};
///
/// let monday = Day::new().occasion(Occasion::Office).weather(Weather::Celsius(8.0));
/// assert_eq!(monday.to_string(), "office, 8 °C");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Day {
    /// With none, any everyday clothes will do.
    pub occasion: Option<Occasion>,
    /// With none, no coat is asked for.
    pub weather: Option<Weather>,
}

impl Day {
    /// A day with no particular occasion or weather.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the occasion.
    pub fn occasion(mut self, occasion: impl Into<Option<Occasion>>) -> Self {
        self.occasion = occasion.into();
        self
    }

    /// Sets the weather.
    pub fn weather(mut self, weather: impl Into<Option<Weather>>) -> Self {
        self.weather = weather.into();
        self
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Some(weather) = self.weather {
            weather.check()?;
        }
        Ok(())
    }

    /// Whether it is too cool to go out without a jacket and closed shoes.
    pub(super) fn is_cool(&self) -> bool {
        self.weather.is_some_and(|weather| weather.celsius() < 14.5)
    }

    /// Whether it is too cold for a light jacket such as a blazer.
    pub(super) fn is_cold(&self) -> bool {
        self.weather.is_some_and(|weather| weather.celsius() < 8.5)
    }

    /// Whether it is too warm for anything over a top.
    pub(super) fn is_warm(&self) -> bool {
        self.weather.is_some_and(|weather| weather.celsius() > 21.5)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.occasion, self.weather) {
            (Some(occasion), Some(weather)) => write!(f, "{occasion}, {weather}"),
            (Some(occasion), None) => write!(f, "{occasion}"),
            (None, Some(weather)) => write!(f, "{weather}"),
            (None, None) => f.write_str("any occasion"),
        }
    }
}
