//! Works out which roles an outfit still lacks, and gathers candidates for each.

use std::sync::Arc;

use super::beam::{Beam, Choice, Need, Step};
use super::clause::{Clause, Rules, goes_under_layers};
use super::condition::Interval;
use super::field::Field;
use super::filter::Selections;
use super::index::{FieldIndex, Slots};
use super::merit::verdict_penalty;
use super::ranking::ListShape;
use super::recommend::Hunt;
use super::recommender::{Place, Resolved};
use super::{Recommender, Search, is_layer};
use crate::error::Result;
use crate::schema::OutfitShape;

/// Categories of top that are too thick to go under a cardigan.
const THICK_TOPS: [&str; 3] = ["sweater", "sweatshirt", "hoodie"];

/// A role that would help to make an outfit whole.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Gap {
    pub role: usize,
    pub need: Need,
}

/// The task of completing some garments: the ways to do it, and the search for candidates.
pub(super) struct Brief<'a> {
    within: &'a Recommender,
    search: &'a Search,
    pub given: Vec<Resolved<'a>>,
    /// For each shape of outfit that fits the garments, the roles to fill.
    pub plans: Vec<Vec<Gap>>,
    pub hunts: Vec<Hunt<'a>>,
    /// What is left of the budget after the given garments.
    budget: f64,
    /// The field that holds prices, if there is a budget.
    price_field: Option<Field>,
}

impl<'a> Brief<'a> {
    /// `given` must not be empty. About `depth` candidates are gathered for each role.
    pub fn new(
        within: &'a Recommender,
        search: &'a Search,
        given: Vec<Resolved<'a>>,
        depth: usize,
        selections: &mut Selections,
    ) -> Result<Self> {
        let rules = within.rules(search, &given);
        let mut brief = Self {
            within,
            search,
            plans: plans(within, search, &given)?,
            hunts: Vec::new(),
            budget: search.budget.unwrap_or(f64::INFINITY),
            price_field: None,
            given,
        };
        if search.budget.is_some() {
            let field = rules.number_field("price", None)?;
            for item in brief.given.iter().filter_map(|own| own.subject.item) {
                brief.budget -= field.number(item).unwrap_or(0.0);
            }
            brief.price_field = Some(field);
        }
        let mut roles: Vec<_> = brief.plans.iter().flatten().map(|gap| gap.role).collect();
        roles.sort_unstable();
        roles.dedup();
        for role in roles {
            brief.add_hunts(&rules, role, depth, selections)?;
        }
        Ok(brief)
    }

    fn add_hunts(
        &mut self,
        rules: &Rules,
        role: usize,
        depth: usize,
        selections: &mut Selections,
    ) -> Result<()> {
        let mut clause = rules.clause(role)?;
        if self.given.iter().any(|own| own.role == role) {
            // This is the top that goes under a given layer.
            let category = Field::Attribute("category".into());
            let is_thick = Clause::Has(category, THICK_TOPS.map(String::from).into());
            let will_not_do = Clause::Any(vec![Clause::flag(Field::Layer), is_thick]);
            clause = Clause::All(vec![clause, will_not_do.negated()]);
        }
        let bands = self.price_bands(role, clause, selections);
        let mut shape = ListShape::of(self.search);
        shape.candidates = depth.div_ceil(bands.len());
        shape.length = shape.candidates / 2;
        for allowed in bands {
            let hunt = self
                .within
                .hunt(&self.given, role, allowed, self.search, shape)?;
            self.hunts.push(hunt);
        }
        Ok(())
    }

    /// The sets of items to take candidates from. The best items of each role may well cost too
    /// much together, so under a budget there are also sets of cheaper ones.
    fn price_bands(
        &self,
        role: usize,
        clause: Clause,
        selections: &mut Selections,
    ) -> Vec<Arc<Slots>> {
        let allowed = selections.get(self.within, role, clause);
        let Some(field) = &self.price_field else {
            return vec![allowed];
        };
        let prices = self.prices(field, role);
        let allowed_prices = allowed
            .to_vec()
            .into_iter()
            .map(|slot| prices.numbers[slot]);
        let lowest = allowed_prices.fold(f64::INFINITY, f64::min);
        let slack = self.budget - lowest;
        let mut bands = Vec::new();
        for share in [1.0, 0.25, 0.06, 0.0] {
            let limit = Interval::up_to(lowest + share * slack + 1e-6);
            let mut band = self
                .within
                .select(role, &Clause::Within(field.clone(), limit));
            band.intersect(&allowed);
            bands.push(Arc::new(band));
        }
        bands
    }

    fn prices(&self, field: &Field, role: usize) -> Arc<FieldIndex> {
        let items = self.within.items_of(role);
        self.within.racks[role].index.field(field, &items)
    }

    /// One beam for each plan, once the hunts have run. `handicap` is taken from an item's merit.
    pub fn beams(&self, handicap: &impl Fn(Place) -> f32) -> Vec<Beam<'a>> {
        let mut beams = Vec::new();
        for plan in &self.plans {
            let mut steps = Vec::new();
            for gap in plan {
                let choices = self.choices(gap.role, handicap);
                // A role that the filters leave nothing of is not held against the outfit.
                if gap.need == Need::Required || !choices.is_empty() {
                    let need = gap.need;
                    steps.push(Step { need, choices });
                }
            }
            beams.push(Beam::new(self.within, self.search, steps, self.budget));
        }
        beams
    }

    fn choices(&self, role: usize, handicap: &impl Fn(Place) -> f32) -> Vec<Choice> {
        let prices = self.price_field.as_ref().map(|own| self.prices(own, role));
        let mut choices: Vec<Choice> = Vec::new();
        for hunt in self.hunts.iter().filter(|hunt| hunt.role == role) {
            for candidate in &hunt.ranking.candidates {
                let slot = candidate.key;
                let place = Place { role, slot };
                if choices.iter().any(|choice| choice.place == place) {
                    continue;
                }
                let penalty = verdict_penalty(candidate.score.verdict) + handicap(place);
                choices.push(Choice {
                    place,
                    merit: candidate.merit - penalty,
                    price: prices.as_ref().map_or(0.0, |prices| prices.numbers[slot]),
                });
            }
        }
        choices
    }
}

/// For each shape of outfit that the garments can be part of, the roles that it lacks.
pub(super) fn plans(
    within: &Recommender,
    search: &Search,
    given: &[Resolved],
) -> Result<Vec<Vec<Gap>>> {
    let schema = within.model.schema();
    let mut required = Vec::new();
    for name in &search.require {
        required.push(schema.role_index(name)?);
    }
    let mut plans = Vec::new();
    for shape in schema.outfits() {
        plans.extend(plan(within, search, shape, given, &required));
    }
    Ok(plans)
}

/// Nothing if the garments, or the roles that are required, do not fit the shape.
fn plan(
    within: &Recommender,
    search: &Search,
    shape: &OutfitShape,
    given: &[Resolved],
    required: &[usize],
) -> Option<Vec<Gap>> {
    let schema = within.model.schema();
    let mut gaps = Vec::new();
    let mut roles = Vec::new();
    for name in shape.roles() {
        let role = schema.find_role(name)?;
        roles.push(role);
        let need = if shape.needs.contains(name) || required.contains(&role) {
            Need::Required
        } else if shape.wants.contains(name) {
            Need::Wanted
        } else {
            Need::Optional
        };
        let is_extra = shape.accepts.contains(name) && given.iter().any(|own| own.role == role);
        if is_extra || is_filled(within, search, given, role) {
            continue;
        }
        let can_be_added = within.summary.role_counts[role] > 0
            && !shape.accepts.contains(name)
            && given
                .iter()
                .all(|own| within.model.can_score(own.role, role));
        if can_be_added {
            gaps.push(Gap { role, need });
        } else if need == Need::Required {
            return None;
        }
    }
    let mut wanted = given.iter().map(|own| &own.role).chain(required);
    if !wanted.all(|role| roles.contains(role)) {
        return None;
    }
    // A shirt alone is no reason to look for a dress, though a cardigan is.
    let lacks_base = gaps.iter().any(|gap| {
        let name = &schema.roles()[gap.role].name;
        shape.needs.contains(name)
    });
    for own in given {
        let is_extra = shape.accepts.contains(&schema.roles()[own.role].name);
        if lacks_base && is_extra && !is_layer(own.subject.garment) {
            return None;
        }
    }
    gaps.sort_by_key(|gap| gap.need);
    Some(gaps)
}

/// Whether the given garments fill a role. A layer alone does not, if the model can choose a top
/// to go under it.
fn is_filled(within: &Recommender, search: &Search, given: &[Resolved], role: usize) -> bool {
    let mut of_role = given.iter().filter(|own| own.role == role).peekable();
    if of_role.peek().is_none() {
        return false;
    }
    let only_layers = of_role.all(|own| is_layer(own.subject.garment));
    let is_covered = given
        .iter()
        .any(|own| goes_under_layers(own.subject.garment));
    !only_layers || is_covered || search.allow_lone_layers || !within.model.can_score(role, role)
}
