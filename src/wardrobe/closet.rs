//! The garments that outfits are chosen from, with every pair of them scored once.

use std::borrow::Cow;

use rayon::prelude::*;

use super::kind::Nature;
use super::needs::{self, Cost, LAST_RESORT};
use super::{Day, Suitability};
use crate::catalog::Item;
use crate::error::Result;
use crate::model::{CompatibilityModel, OutfitScore, Probe, Score, Verdict};
use crate::representation::SemanticRepresentation;
use crate::search::{self, Allowed, Preference, Query, Recommender, Search};

/// At most this many garments of one role are considered for one kind of day. A person's wardrobe
/// is within it, and of a shop's range those that suit the day best are taken.
const MOST_OF_A_ROLE: usize = 160;
/// The shortfall of a pair that clashes. It outweighs every other, so a clash is worn only if the
/// closet holds no outfit without one.
pub(super) const CLASH: u32 = 100;
/// What a pair costs that is passable but not good.
const PASSABLE: f32 = 1.0;
/// Past these log-odds a pair plainly goes, and going still more plainly is no merit.
const PLAINLY_GOES: f32 = 3.0;
/// The weight of how well two garments suit each other especially, beside whether they go.
const AFFINITY_WEIGHT: f32 = 0.5;
/// The share of a taste's term for a garment that goes into an outfit's cost.
const TASTE_WEIGHT: f32 = 0.5;
/// A garment or a pair whose taste term is below this has been turned down.
pub(super) const TURNED_DOWN: f32 = -3.0;

/// One garment, with all that the rules of dressing ask about it.
#[derive(Clone, Debug)]
pub(super) struct Piece<'a> {
    /// There is none for a garment from outside the catalogue.
    pub item: Option<&'a Item>,
    pub garment: Cow<'a, SemanticRepresentation>,
    pub latent: Cow<'a, [f32]>,
    pub suitability: Suitability,
    /// The person's taste for it, or zero.
    pub liking: f32,
    pub price: f64,
    pub nature: Nature,
}

impl<'a> Piece<'a> {
    pub fn new(
        item: Option<&'a Item>,
        garment: Cow<'a, SemanticRepresentation>,
        latent: Cow<'a, [f32]>,
        preference: Option<&dyn Preference>,
    ) -> Self {
        let suitability = item.and_then(Suitability::of_item);
        let price = item.and_then(|item| item.facts().price());
        Self {
            item,
            suitability: suitability.unwrap_or_else(|| Suitability::of(&garment)),
            liking: preference.map_or(0.0, |preference| preference.term(&garment)),
            price: price.map_or(0.0, |price| price.amount),
            nature: Nature::of(&garment),
            garment,
            latent,
        }
    }

    pub fn from_allowed(allowed: &Allowed<'a>, preference: Option<&dyn Preference>) -> Self {
        let latent = Cow::Borrowed(allowed.latent);
        Self::new(
            Some(allowed.item),
            allowed.garment.clone(),
            latent,
            preference,
        )
    }

    pub fn role(&self) -> usize {
        self.garment.role
    }

    pub fn taste_cost(&self) -> Cost {
        taste_cost(self.liking)
    }

    /// Whether the two are made for people who could be the same person.
    pub fn shares_audience(&self, other: &Self) -> bool {
        match (self.item, other.item) {
            (Some(own), Some(other)) => own.facts().goes_with(other.facts()),
            _ => true,
        }
    }
}

fn taste_cost(term: f32) -> Cost {
    let mut penalty = -TASTE_WEIGHT * term;
    if term < TURNED_DOWN {
        penalty += LAST_RESORT;
    }
    Cost::penalty(penalty)
}

/// What it means to wear two pieces together.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// The model's score, except that a clash which the person likes is passable.
    pub score: Score,
    /// The person's taste for the pair, or zero.
    pub liking: f32,
    /// How well they go together. An outfit takes the mean of this.
    pub harmony: f32,
    /// What is wrong with the pair. An outfit takes the sum of this.
    pub cost: Cost,
}

/// Garments to choose from.
pub(super) struct Closet<'a> {
    pub model: &'a CompatibilityModel,
    /// The garments that the caller gave come first.
    pub pieces: Vec<Piece<'a>>,
    /// How many the caller gave.
    pub given: usize,
    /// Roles that the caller wants in every outfit.
    pub required: Vec<usize>,
    /// The most that the added garments may cost.
    pub budget: f64,
    /// A square table by piece. It has `None` for two that cannot be worn together.
    links: Vec<Option<Link>>,
}

/// What a closet is to hold.
pub(super) struct Contents<'a, 'q> {
    /// Gives the filters, the required roles and the budget.
    pub search: &'a Search,
    pub preference: Option<&'a dyn Preference>,
    /// Garments that must be in every outfit.
    pub given: &'a [Query<'q>],
    /// The kinds of day that it will be used for.
    pub days: &'a [Day],
    /// Items to leave out.
    pub without: &'a [&'a Item],
}

impl<'a> Closet<'a> {
    pub fn new(within: &'a Recommender, contents: &Contents<'_, 'a>) -> Result<Self> {
        let model = within.model();
        let search = contents.search;
        let preference = contents.preference;

        let mut pieces = Vec::new();
        for &query in contents.given {
            let garment = within.garment(query)?;
            let item = match query {
                Query::Id(id) => within.catalog().get(id),
                Query::Garment(_) => None,
            };
            let latent = Cow::Owned(model.encode(&garment));
            let mut piece = Piece::new(item, garment, latent, preference);
            piece.price = 0.0;
            pieces.push(piece);
        }

        let given = pieces.len();
        let mut allowed = within.candidates(search, contents.given)?;
        allowed.retain(|own| {
            !contents
                .without
                .iter()
                .any(|item| std::ptr::eq(*item, own.item))
        });
        // The candidates come role by role.
        for of_a_role in allowed.chunk_by(|a, b| a.garment.role == b.garment.role) {
            let mut shelf: Vec<Piece> = if of_a_role.len() > MOST_OF_A_ROLE {
                search::install(|| {
                    of_a_role
                        .par_iter()
                        .map(|allowed| Piece::from_allowed(allowed, preference))
                        .collect()
                })
            } else {
                of_a_role
                    .iter()
                    .map(|allowed| Piece::from_allowed(allowed, preference))
                    .collect()
            };
            if shelf.len() > MOST_OF_A_ROLE {
                shelf = shortlist(model, shelf, &pieces[..given], contents.days)?;
            }
            pieces.extend(shelf);
        }

        let mut required = Vec::new();
        for name in &search.require {
            required.push(model.schema().role_index(name)?);
        }
        Ok(Self {
            links: link_all(model, &pieces, contents)?,
            model,
            pieces,
            given,
            required,
            budget: search.budget.unwrap_or(f64::INFINITY),
        })
    }

    pub fn link(&self, first: usize, second: usize) -> Option<&Link> {
        self.links[first * self.pieces.len() + second].as_ref()
    }

    /// The position of a catalogue's item, if it is here.
    pub fn position(&self, item: &Item) -> Option<usize> {
        self.pieces.iter().position(|piece| is_item(piece, item))
    }

    /// The links of every pair among some pieces.
    pub fn links_among(&self, pieces: &[usize]) -> Vec<&Link> {
        let mut links = Vec::new();
        for (number, &first) in pieces.iter().enumerate() {
            for &second in &pieces[..number] {
                links.extend(self.link(first, second));
            }
        }
        links
    }

    /// The score of some pieces worn together.
    pub fn score(&self, pieces: &[usize]) -> OutfitScore {
        let links = self.links_among(pieces);
        let scores: Vec<Score> = links.iter().map(|link| link.score).collect();
        combine(self.model, &scores, pieces.len())
    }
}

/// The score of an outfit from its pairs. A dress alone has no pair, and so nothing for or against it.
pub(super) fn combine(model: &CompatibilityModel, pairs: &[Score], garments: usize) -> OutfitScore {
    if pairs.is_empty() {
        return OutfitScore {
            value: 0.0,
            probability: 0.5,
            verdict: Verdict::Good,
        };
    }
    model.combine(pairs, garments)
}

fn is_item(piece: &Piece, item: &Item) -> bool {
    piece.item.is_some_and(|own| std::ptr::eq(own, item))
}

/// The pieces of one role that suit each kind of day, and the given garments, best.
fn shortlist<'a>(
    model: &CompatibilityModel,
    shelf: Vec<Piece<'a>>,
    given: &[Piece],
    days: &[Day],
) -> Result<Vec<Piece<'a>>> {
    let role = shelf[0].role();
    let mut with_given = vec![Cost::default(); shelf.len()];
    for other in given {
        if !model.can_score(other.role(), role) {
            continue;
        }
        let probe = model.probe(other.role(), &other.latent, role)?;
        for (cost, piece) in with_given.iter_mut().zip(&shelf) {
            let score = probe.score(&piece.latent);
            let harmony = harmony(&score, probe.affinity.of(&piece.latent));
            *cost = *cost + verdict_cost(score.verdict) + Cost::penalty(-harmony);
        }
    }

    // Many kinds of day share the room, so that the table of pairs stays small.
    let each = (2 * MOST_OF_A_ROLE / days.len().max(2)).max(1);
    let mut is_kept = vec![false; shelf.len()];
    for day in days {
        let mut costs = Vec::with_capacity(shelf.len());
        for (piece, &cost) in shelf.iter().zip(&with_given) {
            costs.push(cost + needs::garment_cost(piece, day, false));
        }
        let mut order: Vec<usize> = (0..shelf.len()).collect();
        order.select_nth_unstable_by(each, |&a, &b| costs[a].compare(&costs[b]));
        for &position in &order[..each] {
            is_kept[position] = true;
        }
    }

    let mut kept = Vec::new();
    for (piece, is_kept) in shelf.into_iter().zip(is_kept) {
        if is_kept {
            kept.push(piece);
        }
    }
    Ok(kept)
}

pub(super) fn harmony(score: &Score, affinity: f32) -> f32 {
    score.log_odds().min(PLAINLY_GOES) + AFFINITY_WEIGHT * affinity
}

fn verdict_cost(verdict: Verdict) -> Cost {
    match verdict {
        Verdict::Clash => Cost::shortfall(CLASH),
        Verdict::Passable => Cost::penalty(PASSABLE),
        Verdict::Good => Cost::default(),
    }
}

/// A piece made ready for partners of each role, or `None` for a role that it is not worn with.
fn probes(model: &CompatibilityModel, piece: &Piece) -> Result<Vec<Option<Probe>>> {
    let mut probes = Vec::new();
    for role in 0..model.schema().roles().len() {
        let mut probe = None;
        if model.can_score(piece.role(), role) {
            probe = Some(model.probe(piece.role(), &piece.latent, role)?);
        }
        probes.push(probe);
    }
    Ok(probes)
}

fn link_all(
    model: &CompatibilityModel,
    pieces: &[Piece],
    contents: &Contents,
) -> Result<Vec<Option<Link>>> {
    let mut all_probes = Vec::new();
    for piece in pieces {
        all_probes.push(probes(model, piece)?);
    }
    let mut links = vec![None; pieces.len() * pieces.len()];
    for (row, first) in pieces.iter().enumerate() {
        for (column, second) in pieces[..row].iter().enumerate() {
            let Some(forward) = &all_probes[row][second.role()] else {
                continue;
            };
            let Some(backward) = &all_probes[column][first.role()] else {
                continue;
            };
            if !contents.search.allow_any_audience && !first.shares_audience(second) {
                continue;
            }
            let mut score = forward.score(&second.latent);
            let mut liking = 0.0;
            if let Some(preference) = contents.preference {
                liking = preference.pair_term(&first.garment, &second.garment);
                if score.verdict == Verdict::Clash
                    && preference.excuses(model, &first.garment, &second.garment)
                {
                    score.verdict = Verdict::Passable;
                }
            }
            let affinity =
                forward.affinity.of(&second.latent) + backward.affinity.of(&first.latent);
            let link = Some(Link {
                score,
                liking,
                harmony: harmony(&score, affinity / 2.0),
                cost: verdict_cost(score.verdict) + taste_cost(liking),
            });
            links[row * pieces.len() + column] = link;
            links[column * pieces.len() + row] = link;
        }
    }
    Ok(links)
}
