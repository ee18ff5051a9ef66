//! The second step of a scan: from one request's peaks to its best slots.
//!
//! Scoring a vector exactly is dear, and so is putting it into a list that it will later leave. So
//! the most promising vectors go first. They are taken in bands: a band holds the vectors that may
//! score above some line. Once the list is full of scores above that line, no other can enter it.

use super::peaks::{BlockPeaks, PANELS_PER_BLOCK};
use super::request::{Leaders, Ranked, Request};
use super::stretch::Stretch;
use crate::math;
use crate::search::block::{Estimate, RoundedQueries};
use crate::simd::{PANEL, Simd, prefetch};

/// How far each band reaches below the first band's line, in multiples of that band's own height.
const BANDS: [f32; 5] = [0.0, 0.25, 0.6, 1.5, f32::INFINITY];
/// Up to this many candidates in a panel, scoring each exactly is cheaper than a gate's bytes.
const FEW_CANDIDATES: u32 = 3;

/// A panel that may hold a vector for the list.
struct Prospect {
    panel: usize,
    /// The most that any of its vectors can score.
    ceiling: f32,
    /// A bit for each of its allowed vectors that no band has taken yet.
    untaken: u32,
}

struct Band {
    line: f32,
    /// How far above the line the best of its vectors may score.
    height: f32,
}

/// A vector that the bytes could not rule out.
struct Candidate {
    slot: usize,
    /// The most that it can score.
    ceiling: f32,
}

/// One request, and the best slots that it has found so far.
pub struct Lookup<'a> {
    /// Its position among the requests of its scan.
    number: usize,
    request: &'a Request<'a>,
    leaders: Leaders<'a>,
    /// Its gate's vector as bytes. Most lookups never need it.
    gate: Option<RoundedQueries>,
}

impl<'a> Lookup<'a> {
    pub fn new(number: usize, request: &'a Request<'a>) -> Self {
        Self {
            number,
            request,
            leaders: Leaders::new(request),
            gate: None,
        }
    }

    pub fn finish(self) -> Vec<Ranked> {
        self.leaders.finish()
    }

    /// The panels that its first band should reach to have a good chance of being the only one.
    fn first_depth(&self) -> usize {
        let per_place = if self.request.cap.is_some() { 6 } else { 5 };
        self.request.k.saturating_mul(per_place)
    }
}

/// What all the lookups of one thread share.
pub struct Scan<'a, Accept> {
    simd: Simd,
    /// Says whether a request, by its number, may have a slot.
    accept: Accept,
    queries: &'a RoundedQueries,
    /// These three are for the current lookup. There is an estimate for each block.
    estimates: Vec<Estimate>,
    prospects: Vec<Prospect>,
    candidates: Vec<Candidate>,
}

impl<'a, Accept: Fn(usize, usize) -> bool> Scan<'a, Accept> {
    pub fn new(simd: Simd, queries: &'a RoundedQueries, accept: Accept) -> Self {
        Self {
            simd,
            accept,
            queries,
            estimates: Vec::new(),
            prospects: Vec::new(),
            candidates: Vec::new(),
        }
    }

    /// Offers a lookup every vector of the stretch that can enter its list.
    pub fn visit(&mut self, stretch: &Stretch, peaks: &[BlockPeaks], lookup: &mut Lookup) {
        self.find_prospects(stretch, peaks, lookup);
        let depth = lookup.first_depth();
        // Once a list is full, few panels are left to try, and one band is cheapest.
        let is_full = lookup.leaders.floor() > f32::NEG_INFINITY;
        if self.prospects.is_empty() || (is_full && self.prospects.len() <= depth) {
            self.take_band(stretch, lookup.leaders.floor(), lookup);
            return;
        }
        let first = self.first_band(depth);
        for reach in BANDS {
            let line = (first.line - reach * first.height).max(lookup.leaders.floor());
            self.take_band(stretch, line, lookup);
            if lookup.leaders.floor() >= line {
                return;
            }
        }
    }

    fn find_prospects(&mut self, stretch: &Stretch, peaks: &[BlockPeaks], lookup: &Lookup) {
        self.estimates.clear();
        self.prospects.clear();
        for (number, (block, peaks)) in stretch.blocks.iter().zip(peaks).enumerate() {
            let estimate = block.estimate(self.queries, lookup.number);
            self.estimates.push(estimate);
            let bound = estimate.product_below(lookup.leaders.floor());
            for position in set_bits(self.simd.mark_greater(peaks, bound)) {
                let panel = number * PANELS_PER_BLOCK + position;
                self.prospects.push(Prospect {
                    panel,
                    ceiling: estimate.ceiling(peaks[position]),
                    untaken: stretch.allowed_in(panel, lookup.request),
                });
            }
        }
    }

    /// The band that reaches `depth` of the prospects, or all of them. There must be at least one.
    fn first_band(&mut self, depth: usize) -> Band {
        let depth = depth.min(self.prospects.len() - 1);
        let prospects = &mut self.prospects;
        let (above, last, _) =
            prospects.select_nth_unstable_by(depth, |a, b| b.ceiling.total_cmp(&a.ceiling));
        let line = last.ceiling;
        let mut height = f32::MIN_POSITIVE;
        for prospect in above {
            height = height.max(prospect.ceiling - line);
        }
        Band { line, height }
    }

    fn take_band(&mut self, stretch: &Stretch, line: f32, lookup: &mut Lookup) {
        self.gather(stretch, line, lookup);
        self.offer_candidates(stretch, lookup);
    }

    /// Takes the vectors that may score as much as `line` as the candidates, best first.
    fn gather(&mut self, stretch: &Stretch, line: f32, lookup: &mut Lookup) {
        self.candidates.clear();
        let mut sums = [[0; PANEL]];
        for prospect in &mut self.prospects {
            if prospect.ceiling < line || prospect.untaken == 0 {
                continue;
            }
            let panel = prospect.panel;
            let estimate = &self.estimates[panel / PANELS_PER_BLOCK];
            stretch.multiply(panel, &self.queries.rows, lookup.number, &mut sums);
            let bound = estimate.product_below(line);
            let mut marks = self.simd.mark_greater(&sums[0], bound) & prospect.untaken;
            prospect.untaken &= !marks;
            if marks.count_ones() > FEW_CANDIDATES {
                marks &= may_pass_gate(self.simd, stretch, panel, lookup);
            }
            for column in set_bits(marks) {
                let slot = stretch.first_slot + panel * PANEL + column;
                let ceiling = estimate.ceiling(sums[0][column]);
                if ceiling >= lookup.leaders.floor_for(slot) {
                    prefetch(stretch.latent(slot));
                    self.candidates.push(Candidate { slot, ceiling });
                }
            }
        }
        self.candidates
            .sort_unstable_by(|a, b| b.ceiling.total_cmp(&a.ceiling));
    }

    /// Scores the candidates exactly, and offers the list those that pass every test.
    fn offer_candidates(&self, stretch: &Stretch, lookup: &mut Lookup) {
        let leaders = &mut lookup.leaders;
        for &Candidate { slot, ceiling } in &self.candidates {
            if ceiling < leaders.floor() {
                return;
            }
            let floor = leaders.floor_for(slot);
            if ceiling < floor {
                continue;
            }
            let latent = stretch.latent(slot);
            let score = math::dot(lookup.request.vector, latent);
            if score >= floor
                && passes_gate(lookup.request, latent)
                && (self.accept)(lookup.number, slot)
            {
                leaders.offer(Ranked { score, slot });
            }
        }
    }
}

/// A bit for each vector of a panel whose bytes do not show that it fails the lookup's gate.
fn may_pass_gate(simd: Simd, stretch: &Stretch, panel: usize, lookup: &mut Lookup) -> u32 {
    let Some(gate) = &lookup.request.gate else {
        return u32::MAX;
    };
    let rounded = lookup
        .gate
        .get_or_insert_with(|| RoundedQueries::new(simd, [stretch.balance.query(gate.vector)]));
    let estimate = stretch.blocks[panel / PANELS_PER_BLOCK].estimate(rounded, 0);
    let mut sums = [[0; PANEL]];
    stretch.multiply(panel, &rounded.rows, 0, &mut sums);
    simd.mark_greater(&sums[0], estimate.product_below(gate.least))
}

fn passes_gate(request: &Request, latent: &[f32]) -> bool {
    match &request.gate {
        Some(gate) => math::dot(gate.vector, latent) >= gate.least,
        None => true,
    }
}

/// The positions of a word's ones, from the lowest.
fn set_bits(mut word: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}
