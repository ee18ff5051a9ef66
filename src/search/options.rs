//! What to search for.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Condition;
use crate::catalog::Item;
use crate::error::{Error, Result, require};
use crate::facts::Audience;
use crate::model::CompatibilityModel;
use crate::representation::SemanticRepresentation;

const DEFAULT_VARIETY: f32 = 0.5;
const MAX_CONDITIONS: usize = 64;

/// A garment to search with: an item's id or alias, or any representation.
#[derive(Clone, Copy, Debug)]
pub enum Query<'a> {
    /// An item of the catalogue.
    Id(&'a str),
    /// A garment from anywhere, such as a shopper's photo.
    Garment(&'a SemanticRepresentation),
}

impl<'a> From<&'a str> for Query<'a> {
    fn from(id: &'a str) -> Self {
        Self::Id(id)
    }
}

impl<'a> From<&'a String> for Query<'a> {
    fn from(id: &'a String) -> Self {
        Self::Id(id)
    }
}

impl<'a> From<&'a SemanticRepresentation> for Query<'a> {
    fn from(garment: &'a SemanticRepresentation) -> Self {
        Self::Garment(garment)
    }
}

/// One person's taste, as a search needs it. Garments are in the model's schema.
pub(crate) trait Preference: Send + Sync {
    /// What to add to an item's affinity, in log-odds.
    fn term(&self, garment: &SemanticRepresentation) -> f32;

    /// What to add for wearing these two together.
    fn pair_term(&self, first: &SemanticRepresentation, second: &SemanticRepresentation) -> f32;

    /// Whether this person would wear a pair that the model calls a clash.
    fn excuses(
        &self,
        model: &CompatibilityModel,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
    ) -> bool;

    /// Whether there is any clash that this person would wear.
    fn excuses_any(&self) -> bool;
}

type Predicate = dyn Fn(&Item) -> bool + Send + Sync;

/// How many results to find, and which items may be among them. All its filters must hold.
///
/// Four rules hold unless they are lifted. Results are for the query's audience, they are on sale
/// and in stock, they do not clash, and a cardigan is never the only top.
///
/// An option that a call has no use for is an error. Closures and a taste are left out of its
/// serde form.
///
/// ```
/// use sartor::{Condition, Search};
///
/// let search = Search::best(10)
///     .having("colour", "black|navy")
///     .same("department")
///     .condition(Condition::new("price").below(50.0));
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    pub(crate) k: usize,
    pub(crate) role: Option<String>,
    pub(crate) variety: Option<f32>,
    pub(crate) keep: Vec<usize>,
    pub(crate) conditions: Vec<Condition>,
    pub(crate) require: Vec<String>,
    pub(crate) budget: Option<f64>,
    pub(crate) audience: Option<Audience>,
    pub(crate) allow_any_audience: bool,
    pub(crate) allow_unavailable: bool,
    pub(crate) allow_clashes: bool,
    pub(crate) allow_lone_layers: bool,
    #[serde(skip)]
    pub(crate) predicates: Vec<Arc<Predicate>>,
    #[serde(skip)]
    pub(crate) preference: Option<Arc<dyn Preference>>,
}

impl Default for Search {
    fn default() -> Self {
        Self::best(10)
    }
}

impl Search {
    /// The best ten, with no filter.
    pub fn new() -> Self {
        Self::default()
    }

    /// The best `k`, with no filter.
    pub fn best(k: usize) -> Self {
        Self {
            k,
            role: None,
            variety: None,
            keep: Vec::new(),
            conditions: Vec::new(),
            require: Vec::new(),
            budget: None,
            audience: None,
            allow_any_audience: false,
            allow_unavailable: false,
            allow_clashes: false,
            allow_lone_layers: false,
            predicates: Vec::new(),
            preference: None,
        }
    }

    /// How many results to find.
    pub fn k(mut self, k: usize) -> Self {
        self.k = k;
        self
    }

    /// The most results that it gives.
    pub fn limit(&self) -> usize {
        self.k
    }

    /// Only items that pass this condition.
    pub fn condition(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    /// Only items with this element of an attribute, or this value in a column. `a|b` is either.
    pub fn having(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.condition(Condition::new(name).is(value))
    }

    /// Only items that have the query's own value for this column or, failing that, attribute.
    pub fn same(self, name: impl Into<String>) -> Self {
        self.condition(Condition::new(name).same())
    }

    /// Only items for which this holds. Unlike a [`Condition`], a closure cannot use the index.
    pub fn filter(mut self, condition: impl Fn(&Item) -> bool + Send + Sync + 'static) -> Self {
        self.predicates.push(Arc::new(condition));
        self
    }

    /// The role to find. By default `recommend` finds a top for a bottom, shoes for a dress, and
    /// a bottom for anything else, and `similar` finds the query's own role.
    pub fn role(mut self, role: impl Into<String>) -> Self {
        self.role = Some(role.into());
        self
    }

    /// For `recommend`: how far to hold back items that repeat the colour or category of better
    /// ones. It goes from 0, which gives exactly the best, to 1. The default is 0.5.
    pub fn variety(mut self, variety: f32) -> Self {
        self.variety = Some(variety);
        self
    }

    /// For `suggest` and `suggest_outfit`: never replaces the garment at this position, from 0.
    pub fn keep(mut self, position: usize) -> Self {
        self.keep.push(position);
        self
    }

    /// For `complete` and `looks`: every outfit must have this role, such as `outerwear`.
    pub fn require(mut self, role: impl Into<String>) -> Self {
        self.require.push(role.into());
        self
    }

    /// For `complete` and `looks`: the most that a whole outfit may cost, counting the items of
    /// the catalogue that it is built around.
    pub fn budget(mut self, budget: f64) -> Self {
        self.budget = Some(budget);
        self
    }

    /// Who the results are for, in place of the query's own audience. A photo has none.
    pub fn audience(mut self, audience: Audience) -> Self {
        self.audience = Some(audience);
        self
    }

    /// Lifts the rule that results are for the query's audience.
    pub fn allow_any_audience(mut self, allow: bool) -> Self {
        self.allow_any_audience = allow;
        self
    }

    /// Lifts the rule that results are on sale and in stock.
    pub fn allow_unavailable(mut self, allow: bool) -> Self {
        self.allow_unavailable = allow;
        self
    }

    /// Lifts the rule that results do not clash. Clashes then come last.
    pub fn allow_clashes(mut self, allow: bool) -> Self {
        self.allow_clashes = allow;
        self
    }

    /// Lifts the rule that a layer, such as a cardigan, is never the only top.
    pub fn allow_lone_layers(mut self, allow: bool) -> Self {
        self.allow_lone_layers = allow;
        self
    }

    /// Orders the results by one person's taste as well.
    pub(crate) fn preference(mut self, preference: Arc<dyn Preference>) -> Self {
        self.preference = Some(preference);
        self
    }

    pub(super) fn variety_or_default(&self) -> f32 {
        self.variety.unwrap_or(DEFAULT_VARIETY)
    }

    /// Refuses options that are out of range, and options that `call` would have to ignore.
    /// `used` names those of the specialised options that the call reads.
    pub(crate) fn check(&self, call: &str, used: &[&str]) -> Result<()> {
        let specialised = [
            ("role", self.role.is_some()),
            ("variety", self.variety.is_some()),
            ("keep", !self.keep.is_empty()),
            ("require", !self.require.is_empty()),
            ("budget", self.budget.is_some()),
            ("allow_clashes", self.allow_clashes),
            ("allow_lone_layers", self.allow_lone_layers),
            ("taste", self.preference.is_some()),
        ];
        for (option, is_set) in specialised {
            if is_set && !used.contains(&option) {
                let reason = format!("`{call}` has no use for this option");
                return Err(Error::invalid(option, reason));
            }
        }
        require(
            (0.0..=1.0).contains(&self.variety_or_default()),
            "variety",
            "must be from 0 to 1",
        )?;
        require(
            (0.0..f64::INFINITY).contains(&self.budget.unwrap_or(0.0)),
            "budget",
            "must be a number, and not negative",
        )?;
        require(
            self.audience.is_none() || !self.allow_any_audience,
            "audience",
            "cannot be given together with allow_any_audience",
        )?;
        if self.conditions.len() > MAX_CONDITIONS {
            let reason = format!("a search can have at most {MAX_CONDITIONS}");
            return Err(Error::invalid("conditions", reason));
        }
        Ok(())
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search")
            .field("k", &self.k)
            .field("role", &self.role)
            .field("conditions", &self.conditions)
            .finish_non_exhaustive()
    }
}
