//! The rules that order a list. Memory and PostgreSQL share them.
//!
//! A [`Ranking`] does not search. It asks for one [`Pass`] at a time, such as "the 20 good items
//! of highest affinity", and whoever holds the items answers. It asks for good items first, and
//! for passable ones only while the list is short.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use super::{Rank, Search};
use crate::math;
use crate::model::{Probe, Score, Verdict, has_strong_colour};
use crate::representation::SemanticRepresentation;

/// At full variety, what an item loses for the better items that share its colour, and again for
/// those that share its category. It grows with the logarithm of their number.
const REPEAT_PENALTY: f32 = 0.15;
/// What an item loses once its kind has filled its share of the list.
const OVERFLOW_PENALTY: f32 = 4.0;
/// An item whose term for the wearer's taste is below this is disliked.
pub(super) const DISLIKED: f32 = -2.0;

/// A garment's colour and category in one number. Two items of one kind look alike in a list.
///
/// All the items of one strong colour are one kind, because a list of nothing but yellow looks
/// like ten of the same, even if some are skirts and some are trousers.
pub(super) fn kind_of(garment: &SemanticRepresentation) -> u32 {
    let colour = element_number(garment, garment.schema.find_attribute("colour"));
    if has_strong_colour(garment) {
        return colour;
    }
    let category = element_number(garment, garment.schema.category());
    category << 16 | colour
}

/// The likeliest element, counted from 1, or 0 if it is not known.
fn element_number(garment: &SemanticRepresentation, attribute: Option<usize>) -> u32 {
    let likeliest = attribute.and_then(|attribute| garment.segment_at(attribute).likeliest());
    likeliest.map_or(0, |element| u32::from(element as u16) + 1)
}

/// How long a list is, and how varied.
#[derive(Clone, Copy)]
pub(super) struct ListShape {
    pub length: usize,
    /// How many candidates to fetch. Variety and taste need more than the list holds.
    pub candidates: usize,
    pub variety: f32,
    /// Whether to go on to clashes when nothing else is left.
    pub clashes: bool,
}

impl ListShape {
    pub fn of(search: &Search) -> Self {
        let variety = search.variety_or_default();
        let preference = search.preference.as_ref();
        let depth = match preference {
            Some(_) => 4,
            None if variety > 0.0 => 2,
            None => 1,
        };
        Self {
            length: search.k,
            candidates: search.k.saturating_mul(depth),
            variety,
            clashes: search.allow_clashes || preference.is_some_and(|own| own.excuses_any()),
        }
    }

    /// The places that one kind may take while other kinds are left: four in ten by default.
    fn most_of_a_kind(&self) -> Option<usize> {
        let share = 0.6 - 0.4 * self.variety;
        let places = (share * self.length as f32).round() as usize;
        (self.variety > 0.0).then_some(places.max(1))
    }
}

/// A request for the `count` items of one verdict that lie furthest along a ranking's direction.
#[derive(Clone, Debug)]
pub(super) struct Pass {
    pub verdict: Verdict,
    /// No item of that verdict has a smaller inner product with [`Ranking::gate`] than this.
    pub least: f32,
    pub count: usize,
    /// If set, items past this many of one kind are passed over.
    pub most_of_a_kind: Option<usize>,
    /// Whether to pass over items that the wearer dislikes.
    pub skips_disliked: bool,
}

/// An item that may be in the list. `K` identifies it.
pub(super) struct Candidate<K> {
    pub key: K,
    /// Its affinity for the query, plus the term for the wearer's taste.
    pub merit: f32,
    /// Its score with the garment that it goes with least.
    pub score: Score,
    kind: u32,
    is_disliked: bool,
}

/// One list in the making, of the items of one role that go with some garments.
pub(super) struct Ranking<K> {
    /// One for each of the garments.
    probes: Vec<Probe>,
    /// Candidates are the items whose latent vectors have the largest inner product with this.
    pub direction: Vec<f32>,
    shape: ListShape,
    last_pass: Option<Pass>,
    pub candidates: Vec<Candidate<K>>,
}

impl<K: Clone + Eq + Hash> Ranking<K> {
    /// There must be at least one probe.
    pub fn new(probes: Vec<Probe>, shape: ListShape) -> Self {
        let mut direction = vec![0.0; probes[0].affinity.vector.len()];
        for probe in &probes {
            let share = 1.0 / probes.len() as f32;
            math::add_scaled(&mut direction, share, &probe.affinity.vector);
        }
        Self {
            probes,
            direction,
            shape,
            last_pass: None,
            candidates: Vec::new(),
        }
    }

    /// The vector that decides an item's verdict with the first garment.
    pub fn gate(&self) -> &[f32] {
        &self.probes[0].compatibility.vector
    }

    /// An item's score with each of the garments.
    pub fn scores(&self, latent: &[f32]) -> impl Iterator<Item = Score> {
        self.probes.iter().map(|probe| probe.score(latent))
    }

    /// An item's score with the garment that it goes with least.
    pub fn worst_score(&self, latent: &[f32]) -> Score {
        let worst = self.scores(latent).min_by_key(|score| score.verdict);
        worst.expect("a ranking has at least one probe")
    }

    /// What to fetch next, or `None` once the list is full or nothing is left.
    pub fn next_pass(&mut self) -> Option<Pass> {
        if self.is_crowded_by_dislikes() {
            let last = self.last_pass.as_mut()?;
            last.skips_disliked = true;
            return Some(last.clone());
        }
        if self.candidates.len() >= self.shape.length {
            return None;
        }
        let capped = self.shape.most_of_a_kind();
        let pass = match &self.last_pass {
            None => self.pass(Verdict::Good, capped),
            // A fifth pair of black trousers that is good still comes before a passable skirt.
            Some(last) if self.filled_a_kind(last) => self.pass(last.verdict, None),
            Some(last) => match last.verdict {
                Verdict::Good => self.pass(Verdict::Passable, capped),
                Verdict::Passable if self.shape.clashes => self.pass(Verdict::Clash, capped),
                _ => return None,
            },
        };
        self.last_pass = Some(pass.clone());
        Some(pass)
    }

    fn pass(&self, verdict: Verdict, most_of_a_kind: Option<usize>) -> Pass {
        let probe = &self.probes[0];
        let line = match verdict {
            Verdict::Good => probe.scale.good_from,
            Verdict::Passable => probe.scale.clash_below,
            Verdict::Clash => f32::MIN,
        };
        Pass {
            verdict,
            // The line is set a little low, so that rounding cannot lose an item.
            least: line - probe.compatibility.constant - 1e-3,
            count: self.shape.candidates,
            most_of_a_kind,
            skips_disliked: false,
        }
    }

    /// Whether disliked items would make the list only because the scan cannot see a taste.
    fn is_crowded_by_dislikes(&self) -> bool {
        let others = self
            .candidates
            .iter()
            .filter(|own| !own.is_disliked)
            .count();
        others < self.candidates.len()
            && others < self.shape.length
            && self
                .last_pass
                .as_ref()
                .is_some_and(|last| !last.skips_disliked)
    }

    fn filled_a_kind(&self, pass: &Pass) -> bool {
        let Some(most) = pass.most_of_a_kind else {
            return false;
        };
        let mut kinds = Tally::default();
        let candidates = self.candidates.iter();
        let mut of_pass = candidates.filter(|own| own.score.verdict == pass.verdict);
        of_pass.any(|candidate| kinds.count(candidate.kind) + 1 >= most)
    }

    /// Makes a candidate of an item. `taste` is the wearer's term for it.
    pub fn candidate(&self, key: K, latent: &[f32], kind: u32, taste: f32) -> Candidate<K> {
        let affinities = self.probes.iter().map(|probe| probe.affinity.of(latent));
        Candidate {
            key,
            merit: affinities.sum::<f32>() / self.probes.len() as f32 + taste,
            score: self.worst_score(latent),
            kind,
            is_disliked: taste < DISLIKED,
        }
    }

    /// Takes the answer to a pass. Items that an earlier pass found are left out.
    pub fn add(&mut self, mut found: Vec<Candidate<K>>) {
        if !self.candidates.is_empty() {
            let known: HashSet<&K> = self.candidates.iter().map(|own| &own.key).collect();
            found.retain(|candidate| !known.contains(&candidate.key));
        }
        self.candidates.append(&mut found);
    }

    /// The list, best first.
    pub fn finish(mut self) -> Vec<Listed<K>> {
        sort(&mut self.candidates);
        if let Some(most) = self.shape.most_of_a_kind() {
            hold_back_repeats(&mut self.candidates, self.shape.variety, most);
            sort(&mut self.candidates);
        }
        self.candidates.truncate(self.shape.length);
        let mut list = Vec::with_capacity(self.candidates.len());
        for candidate in self.candidates {
            let rank = Rank {
                value: Rank::value_of(candidate.score.verdict, candidate.merit),
                probability: candidate.score.probability,
                verdict: candidate.score.verdict,
                compatibility: candidate.score.value,
            };
            let key = candidate.key;
            list.push(Listed { key, rank });
        }
        list
    }
}

/// One place in a finished list.
pub(super) struct Listed<K> {
    pub key: K,
    pub rank: Rank,
}

/// Sorts by verdict and then by merit. Equal candidates stay in the order they were found in.
fn sort<K>(candidates: &mut [Candidate<K>]) {
    candidates.sort_by(|a, b| {
        let by_verdict = b.score.verdict.cmp(&a.score.verdict);
        by_verdict.then(b.merit.total_cmp(&a.merit))
    });
}

/// Lowers the merit of each candidate for the better ones that look like it.
fn hold_back_repeats<K>(best_first: &mut [Candidate<K>], variety: f32, most_of_a_kind: usize) {
    let mut colours = Tally::default();
    let mut categories = Tally::default();
    let mut kinds = Tally::default();
    for candidate in best_first {
        let same_colour = colours.count(candidate.kind & 0xffff) as f32;
        let same_category = categories.count(candidate.kind >> 16) as f32;
        let repeats = ((1.0 + same_colour) * (1.0 + same_category)).ln();
        candidate.merit -= variety * REPEAT_PENALTY * repeats;
        if kinds.count(candidate.kind) >= most_of_a_kind {
            candidate.merit -= OVERFLOW_PENALTY;
        }
    }
}

/// Counts how often each number has been seen.
#[derive(Default)]
pub(super) struct Tally(BTreeMap<u32, usize>);

impl Tally {
    /// Counts the number once more, and returns how often it was seen before.
    pub fn count(&mut self, number: u32) -> usize {
        let count = self.0.entry(number).or_default();
        *count += 1;
        *count - 1
    }
}
