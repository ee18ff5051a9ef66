//! A filter as plain data, which can come from JSON or from a command line.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};

use crate::error::{Error, Result};

/// A test that items must pass. Every part that is set must hold.
///
/// Its name is an attribute such as `colour`, a column of the catalogue, or one of `price`,
/// `size` and `audience`. A `size` must be in stock, and a price is then that size's price.
///
/// ```
/// use sartor::Condition;
///
/// let cheap_shoes = Condition::new("price").below(50.0).role("shoes");
/// assert_eq!(cheap_shoes, "shoes:price<50".parse()?);
/// let json = r#"{"name": "price", "below": 50, "role": "shoes"}"#;
/// assert_eq!(cheap_shoes, serde_json::from_str(json)?);
/// # Ok::<(), sartor::Cause>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    pub(super) name: String,
    #[serde(default, deserialize_with = "one_or_many")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) is: Option<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) is_not: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) below: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) at_most: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) above: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) at_least: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) same: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) role: Option<String>,
}

impl Condition {
    /// A condition on this attribute, column or fact. Give it at least one test.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// The item has this value. `a|b` is either.
    pub fn is(mut self, value: impl Into<String>) -> Self {
        self.is = Some(value.into());
        self
    }

    /// The item does not have this value. `a|b` is neither.
    pub fn is_not(mut self, value: impl Into<String>) -> Self {
        self.is_not = Some(value.into());
        self
    }

    /// The item's number is less than this.
    pub fn below(mut self, limit: f64) -> Self {
        self.below = Some(limit);
        self
    }

    /// The item's number is this or less.
    pub fn at_most(mut self, limit: f64) -> Self {
        self.at_most = Some(limit);
        self
    }

    /// The item's number is more than this.
    pub fn above(mut self, limit: f64) -> Self {
        self.above = Some(limit);
        self
    }

    /// The item's number is this or more.
    pub fn at_least(mut self, limit: f64) -> Self {
        self.at_least = Some(limit);
        self
    }

    /// The item has the query's own value.
    pub fn same(mut self) -> Self {
        self.same = true;
        self
    }

    /// Tests only the items of this role, and lets those of other roles pass.
    pub fn role(mut self, role: impl Into<String>) -> Self {
        self.role = Some(role.into());
        self
    }

    /// The numbers that pass, if it compares numbers.
    pub(super) fn interval(&self) -> Result<Option<Interval>> {
        let limits = [self.below, self.at_most, self.above, self.at_least];
        if limits.iter().all(Option::is_none) {
            return Ok(None);
        }
        if limits.iter().flatten().any(|limit| !limit.is_finite()) {
            return Err(Error::invalid(
                &self.name,
                "a limit must be a finite number",
            ));
        }
        let above = self.above.map_or(f64::MIN, f64::next_up);
        let below = self.below.map_or(f64::MAX, f64::next_down);
        Ok(Some(Interval {
            least: above.max(self.at_least.unwrap_or(f64::MIN)),
            most: below.min(self.at_most.unwrap_or(f64::MAX)),
        }))
    }

    /// Adds the test that is written as an operator and a value, such as `<=50`.
    pub(super) fn with_test(self, test: &str) -> Result<Self> {
        let value = test.trim_start_matches(OPERATOR_SIGNS);
        let operator = &test[..test.len() - value.len()];
        let value = value.trim();
        let compare = match operator {
            "=" | "==" => return Ok(self.is(value)),
            "!=" => return Ok(self.is_not(value)),
            "<" => Self::below,
            "<=" | "=<" => Self::at_most,
            ">" => Self::above,
            ">=" | "=>" => Self::at_least,
            _ => {
                let reason = format!("{operator:?} is not one of =, !=, <, <=, > and >=");
                return Err(Error::invalid(&self.name, reason));
            }
        };
        match super::field::parse_number(value) {
            Some(limit) => Ok(compare(self, limit)),
            None => {
                let reason = format!("{operator} compares numbers, and {value:?} is not one");
                Err(Error::invalid(&self.name, reason))
            }
        }
    }
}

const OPERATOR_SIGNS: [char; 4] = ['=', '!', '<', '>'];

/// Reads `colour=black|navy`, `fabric!=leather`, `price<50` or `shoes:size=38`.
impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some(start) = text.find(OPERATOR_SIGNS) else {
            let reason = "expected NAME=VALUE, or a comparison such as price<50";
            return Err(Error::invalid(text, reason));
        };
        let (name, test) = text.split_at(start);
        let condition = match name.split_once(':') {
            // In a column such as `Meta: origin`, a space follows the colon.
            Some((role, name)) if !name.starts_with(' ') => Self::new(name.trim()).role(role),
            _ => Self::new(name.trim()),
        };
        condition.with_test(test)
    }
}

/// The numbers from `least` to `most`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub least: f64,
    pub most: f64,
}

impl Interval {
    pub fn up_to(most: f64) -> Self {
        Self {
            least: f64::MIN,
            most,
        }
    }

    pub fn contains(&self, number: f64) -> bool {
        (self.least <= number) & (number <= self.most)
    }
}

/// Accepts `"a|b"`, `["a", "b"]` and `38` alike.
fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "text, a number or a list of texts")]
    enum Values {
        One(String),
        Number(f64),
        Many(Vec<String>),
    }
    let values = Option::<Values>::deserialize(deserializer)?;
    Ok(values.map(|values| match values {
        Values::One(value) => value,
        Values::Number(number) => number.to_string(),
        Values::Many(values) => values.join("|"),
    }))
}
