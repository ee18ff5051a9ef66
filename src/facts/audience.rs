//! Who a garment is for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The gender that a shop sells a garment to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gender {
    /// Women or girls.
    Female,
    /// Men or boys.
    Male,
    /// Anyone.
    Unisex,
}

/// The age that a garment is cut for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Age {
    /// Up to about one year: a feed's `newborn` and `infant`.
    Baby,
    /// From about one to five years.
    Toddler,
    /// From about five to thirteen years: a feed's `kids`.
    Child,
    /// Teenagers and adults.
    Adult,
}

/// Who a garment is for. As text it is a name such as `women`, `unisex`, `girls` or `baby boys`.
///
/// ```
/// use sartor::Audience;
///
/// assert!(Audience::MEN.goes_with(Audience::UNISEX));
/// assert!(!Audience::MEN.goes_with("boys".parse()?));
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
pub struct Audience {
    /// The wearer's gender.
    pub gender: Gender,
    /// The wearer's age.
    pub age: Age,
}

impl Audience {
    /// Women.
    pub const WOMEN: Self = Self::new(Gender::Female, Age::Adult);
    /// Men.
    pub const MEN: Self = Self::new(Gender::Male, Age::Adult);
    /// Any adult.
    pub const UNISEX: Self = Self::new(Gender::Unisex, Age::Adult);
    /// Girls.
    pub const GIRLS: Self = Self::new(Gender::Female, Age::Child);
    /// Boys.
    pub const BOYS: Self = Self::new(Gender::Male, Age::Child);
    /// Any child.
    pub const KIDS: Self = Self::new(Gender::Unisex, Age::Child);

    /// The audience of this gender and age.
    pub const fn new(gender: Gender, age: Age) -> Self {
        Self { gender, age }
    }

    /// All twelve audiences, adults first.
    pub fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for age in [Age::Adult, Age::Child, Age::Toddler, Age::Baby] {
            for gender in [Gender::Female, Gender::Male, Gender::Unisex] {
                all.push(Self::new(gender, age));
            }
        }
        all
    }

    /// Whether one person could wear garments of both audiences. They must be for the same age,
    /// and for the same gender unless one is unisex.
    ///
    /// A unisex garment goes with two that do not go with each other, so test every pair of an
    /// outfit.
    pub fn goes_with(self, other: Self) -> bool {
        let either_is_unisex = self.gender == Gender::Unisex || other.gender == Gender::Unisex;
        self.age == other.age && (self.gender == other.gender || either_is_unisex)
    }

    /// Its name, such as `women` or `toddler boys`.
    pub fn name(self) -> &'static str {
        match (self.age, self.gender) {
            (Age::Adult, Gender::Female) => "women",
            (Age::Adult, Gender::Male) => "men",
            (Age::Adult, Gender::Unisex) => "unisex",
            (Age::Child, Gender::Female) => "girls",
            (Age::Child, Gender::Male) => "boys",
            (Age::Child, Gender::Unisex) => "kids",
            (Age::Toddler, Gender::Female) => "toddler girls",
            (Age::Toddler, Gender::Male) => "toddler boys",
            (Age::Toddler, Gender::Unisex) => "toddlers",
            (Age::Baby, Gender::Female) => "baby girls",
            (Age::Baby, Gender::Male) => "baby boys",
            (Age::Baby, Gender::Unisex) => "babies",
        }
    }
}

impl fmt::Display for Audience {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Audience {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase().replace(['_', '-'], " ");
        match name.as_str() {
            "female" | "woman" | "womens" | "women's" => return Ok(Self::WOMEN),
            "male" | "man" | "mens" | "men's" => return Ok(Self::MEN),
            "children" => return Ok(Self::KIDS),
            _ => {}
        }
        let all = Self::all();
        match all.iter().find(|audience| audience.name() == name) {
            Some(&audience) => Ok(audience),
            None => Err(Error::unknown(
                "audience",
                text,
                all.iter().map(|audience| audience.name()),
            )),
        }
    }
}

impl TryFrom<String> for Audience {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Audience> for &'static str {
    fn from(audience: Audience) -> Self {
        audience.name()
    }
}
