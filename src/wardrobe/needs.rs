//! What a day asks of an outfit: which places to fill, and how well each garment would fill one.
//!
//! This file holds all the rules about dressing. The search in `compose` only adds up their costs.

use std::ops::Add;

use super::closet::{Closet, Piece};
use super::kind::{DRESS, Nature, OUTERWEAR, SHOES, TOP};
use super::{Day, Occasion, Weather};
use crate::schema::OutfitShape;

/// A garment suits an occasion or the weather from this probability up.
const SUITS_FROM: f32 = 0.5;
/// Below this probability a garment is plainly wrong, and not just doubtful.
const WRONG_BELOW: f32 = 0.15;
/// The probabilities that a rule gives to a garment that it finds doubtful or wrong.
const DOUBTFUL: f32 = 0.3;
const WRONG: f32 = 0.01;
/// The penalty of something to wear only if nothing else will do. It is more than a repeat costs.
pub(super) const LAST_RESORT: f32 = 250.0;
/// How much it counts that one garment suits the day more surely than another.
const DOUBT_WEIGHT: f32 = 2.0;
/// On a cold day, what a warm jacket costs beside a real coat.
const NOT_A_COAT: f32 = 3.0;
/// The shortfall of going without shoes or a coat. It is more than any one garment can have, so
/// the wrong shoes are worn before none.
const WITHOUT: u32 = 7;

/// How far an outfit is from ideal. Lower is better, and `shortfall` is compared first.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) struct Cost {
    /// How badly it fails the request. It is zero if the request is met.
    pub shortfall: u32,
    /// Everything that is a matter of degree, roughly in log-odds.
    pub penalty: f32,
}

impl Cost {
    pub fn penalty(penalty: f32) -> Self {
        Self {
            shortfall: 0,
            penalty,
        }
    }

    pub fn shortfall(shortfall: u32) -> Self {
        Self {
            shortfall,
            penalty: 0.0,
        }
    }

    pub fn compare(&self, other: &Self) -> std::cmp::Ordering {
        let by_shortfall = self.shortfall.cmp(&other.shortfall);
        by_shortfall.then(self.penalty.total_cmp(&other.penalty))
    }

    /// The cost of a garment that suits one part of the request with this probability.
    fn of_chance(chance: f32) -> Self {
        let shortfall = if chance >= SUITS_FROM {
            0
        } else if chance >= WRONG_BELOW {
            1
        } else {
            3
        };
        Self {
            shortfall,
            penalty: -DOUBT_WEIGHT * chance.max(0.001).ln(),
        }
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            shortfall: self.shortfall + other.shortfall,
            penalty: self.penalty + other.penalty,
        }
    }
}

/// The cost of wearing a garment on the day's occasion.
pub(super) fn occasion_cost(piece: &Piece, day: &Day) -> Cost {
    let suitability = &piece.suitability;
    if let Some(occasion) = day.occasion {
        let mut chance = suitability.occasion(occasion);
        if !suitability.is_occasion_stated() {
            chance = with_common_sense(chance, piece.nature, occasion);
        }
        // In the cold, a coat that is not quite right for the occasion still beats a thin jacket.
        if day.is_cold() && piece.nature == Nature::HeavyCoat {
            chance = chance.max(DOUBTFUL);
        }
        return suiting_cost(piece, chance);
    }
    // Nothing was asked for, so nothing falls short. Still, swimwear is not what was meant.
    if !is_everyday(piece) {
        return Cost::penalty(LAST_RESORT);
    }
    let casual = suitability.occasion(Occasion::Casual);
    let chance = casual.max(suitability.occasion(Occasion::Office));
    Cost::penalty(Cost::of_chance(chance).penalty / 2.0)
}

/// Whether a garment could be worn on a day with no particular occasion.
pub(super) fn is_everyday(piece: &Piece) -> bool {
    let suitability = &piece.suitability;
    let mut occasions = [Occasion::Casual, Occasion::Office, Occasion::Evening].into_iter();
    occasions.any(|occasion| suitability.occasion(occasion) >= WRONG_BELOW)
        && (suitability.is_occasion_stated()
            || !matches!(piece.nature, Nature::Swimwear | Nature::Nightwear))
}

/// Corrects the guess for the kinds of garment that the labelled examples hold too few of.
fn with_common_sense(chance: f32, nature: Nature, occasion: Occasion) -> f32 {
    match (nature, occasion) {
        (Nature::Swimwear, Occasion::Beach) => chance.max(SUITS_FROM),
        (Nature::Swimwear | Nature::Nightwear, _) => chance.min(WRONG),
        (Nature::RunningShoes, Occasion::Sport) => chance.max(0.9),
        (Nature::Trainers, Occasion::Sport) => chance.max(DOUBTFUL),
        _ => chance,
    }
}

/// The cost of wearing a garment in the day's weather. A `covered` top has a warm layer over it,
/// so it need not be warm itself.
pub(super) fn weather_cost(piece: &Piece, day: &Day, covered: bool) -> Cost {
    let Some(weather) = day.weather else {
        return Cost::default();
    };
    let mut chance = piece.suitability.weather(weather);
    if covered {
        // Halving the gap keeps a warm top ahead of a thin one.
        let mild = piece.suitability.weather(Weather::Mild);
        if mild >= SUITS_FROM {
            chance = chance.max((mild + SUITS_FROM) / 2.0);
        }
    }
    if !piece.suitability.is_weather_stated() {
        if day.is_cool() && piece.nature == Nature::OpenShoes {
            chance = chance.min(WRONG);
        }
        if day.is_cold() && piece.nature == Nature::LightJacket {
            chance = chance.min(WRONG);
        }
    }
    let mut cost = suiting_cost(piece, chance);
    if day.is_cold() && piece.garment.role() == OUTERWEAR && piece.nature != Nature::HeavyCoat {
        cost.penalty += NOT_A_COAT;
    }
    cost
}

/// A dress stands for a top and a bottom, so a wrong one counts twice. Otherwise the nearest outfit
/// to a request that nothing meets would always be a dress.
fn suiting_cost(piece: &Piece, chance: f32) -> Cost {
    let cost = Cost::of_chance(chance);
    if cost.shortfall > 0 && piece.garment.role() == DRESS {
        return cost + cost;
    }
    cost
}

/// The cost of wearing a garment on a day, whatever it is worn with.
pub(super) fn garment_cost(piece: &Piece, day: &Day, covered: bool) -> Cost {
    occasion_cost(piece, day) + weather_cost(piece, day, covered) + piece.taste_cost()
}

/// The part that a garment plays in an outfit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    /// The top or the dress, which is worn next to the skin and so is changed every day.
    Lead,
    /// Something else without which it is no outfit, such as the bottom.
    Base,
    /// A sweater or a cardigan over the lead.
    Layer,
    /// Shoes, outerwear or a bag.
    Extra,
}

/// A garment that could fill a place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    /// Its position in the closet.
    pub piece: usize,
    pub cost: Cost,
}

/// One place in an outfit.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub role: usize,
    pub part: Part,
    pub choices: Vec<Choice>,
    /// The cost of leaving it empty, if it may be.
    pub if_empty: Option<Cost>,
}

/// The places of one kind of outfit, such as a top with a bottom, in the order in which they are
/// filled. The first is the lead's.
#[derive(Clone, Debug)]
pub(super) struct Recipe {
    pub places: Vec<Place>,
}

/// Every kind of outfit that a closet can make for one day.
#[derive(Clone, Debug)]
pub(super) struct Needs {
    pub day: Day,
    pub recipes: Vec<Recipe>,
    /// For each piece, what a layer over it would take off its cost as a lead.
    pub uncovered: Vec<Cost>,
}

impl Needs {
    pub fn new(closet: &Closet, day: Day) -> Self {
        let mut recipes = Vec::new();
        for shape in closet.model.schema().outfits() {
            recipes.extend(recipe(closet, shape, &day));
        }
        let mut uncovered = Vec::new();
        for piece in &closet.pieces {
            let alone = weather_cost(piece, &day, false);
            let covered = weather_cost(piece, &day, day.is_cool());
            uncovered.push(Cost {
                shortfall: alone.shortfall - covered.shortfall,
                penalty: alone.penalty - covered.penalty,
            });
        }
        Self {
            day,
            recipes,
            uncovered,
        }
    }

    /// Every piece that can lead an outfit.
    pub fn leads(&self) -> Vec<usize> {
        let mut leads = Vec::new();
        for recipe in &self.recipes {
            leads.extend(recipe.places[0].choices.iter().map(|choice| choice.piece));
        }
        leads
    }
}

/// The recipe for one of the schema's shapes, unless the closet lacks something that it needs or a
/// garment that the caller gave has no place in it.
fn recipe(closet: &Closet, shape: &OutfitShape, day: &Day) -> Option<Recipe> {
    let schema = closet.model.schema();
    let mut places = Vec::new();
    for name in &shape.needs {
        let part = if places.is_empty() {
            Part::Lead
        } else {
            Part::Base
        };
        places.push(place(closet, schema.find_role(name)?, part, day, None));
    }
    let lead = places.first()?.role;

    if let Some(top) = schema.find_role(TOP) {
        let if_empty = Some(Cost::default());
        places.push(place(closet, top, Part::Layer, day, if_empty));
    }

    let mut extras: Vec<&String> = shape.wants.iter().chain(&shape.allows).collect();
    // What the day cannot do without is chosen first, and the rest is then matched to it.
    extras.sort_by_key(|name| *name != SHOES && *name != OUTERWEAR);
    for name in extras {
        let role = schema.find_role(name)?;
        if closet.model.can_score(lead, role) {
            let if_empty = cost_of_none(closet, role, shape.wants.contains(name), day);
            places.push(place(closet, role, Part::Extra, day, Some(if_empty)));
        }
    }

    seat_given(closet, &mut places, day)?;
    for place in &places {
        if place.if_empty.is_none() && place.choices.is_empty() {
            return None;
        }
    }
    Some(Recipe { places })
}

/// The cost of an outfit that has nothing of a role.
fn cost_of_none(closet: &Closet, role: usize, wanted: bool, day: &Day) -> Cost {
    let name = &closet.model.schema().roles()[role].name;
    if name == SHOES || name == OUTERWEAR && day.is_cool() || closet.required.contains(&role) {
        Cost::shortfall(WITHOUT)
    } else if wanted {
        Cost::penalty(2.0)
    } else if day.weather.is_some() && !day.is_warm() {
        Cost::penalty(0.7)
    } else {
        Cost::default()
    }
}

fn place(closet: &Closet, role: usize, part: Part, day: &Day, if_empty: Option<Cost>) -> Place {
    let is_optional = if_empty.is_some_and(|cost| cost.shortfall == 0);
    let mut choices = Vec::new();
    for (position, piece) in closet.pieces.iter().enumerate().skip(closet.given) {
        if piece.role() != role || !can_play(piece, part) {
            continue;
        }
        let cost = garment_cost(piece, day, part == Part::Lead && day.is_cool());
        if is_optional && !is_welcome(piece, part, day) {
            continue;
        }
        choices.push(Choice {
            piece: position,
            cost,
        });
    }
    Place {
        role,
        part,
        choices,
        if_empty,
    }
}

fn can_play(piece: &Piece, part: Part) -> bool {
    match part {
        Part::Lead => piece.nature != Nature::Cardigan,
        Part::Layer => matches!(piece.nature, Nature::Cardigan | Nature::Pullover),
        Part::Base | Part::Extra => true,
    }
}

/// Whether a garment that the day does not call for may be added because it looks good.
fn is_welcome(piece: &Piece, part: Part, day: &Day) -> bool {
    let adds_warmth = part == Part::Layer || piece.garment.role() == OUTERWEAR;
    if !adds_warmth || day.is_cool() {
        return true;
    }
    if day.is_warm() || matches!(piece.nature, Nature::Pullover | Nature::HeavyCoat) {
        return false;
    }
    piece.suitability.weather(Weather::Mild) >= SUITS_FROM
}

/// Makes each garment that the caller gave the only choice for a place. It fails if one has none.
fn seat_given(closet: &Closet, places: &mut Vec<Place>, day: &Day) -> Option<()> {
    let mut taken = vec![false; places.len()];
    // A sweater could be the lead or the layer, so a shirt that was given with it is seated first.
    let mut given: Vec<usize> = (0..closet.given).collect();
    given.sort_by_key(|&position| can_play(&closet.pieces[position], Part::Layer));
    for position in given {
        let piece = &closet.pieces[position];
        let mut of_role = (0..places.len()).filter(|&number| places[number].role == piece.role());
        let first_of_role = of_role.clone().next()?;
        let free = of_role.find(|&number| !taken[number] && can_play(piece, places[number].part));
        let number = match free {
            Some(number) => number,
            None => {
                // A second garment of one role, such as a blazer under a coat, gets its own place.
                let mut another = places[first_of_role].clone();
                another.part = Part::Extra;
                places.push(another);
                taken.push(false);
                places.len() - 1
            }
        };
        taken[number] = true;
        let covered = places[number].part == Part::Lead && day.is_cool();
        places[number].if_empty = None;
        places[number].choices = vec![Choice {
            piece: position,
            cost: garment_cost(piece, day, covered),
        }];
    }
    Some(())
}
