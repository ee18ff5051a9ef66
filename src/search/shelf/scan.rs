//! One thread's pass over some blocks, for several requests at once.

use super::request::{Gate, Leaders, Ranked, Request};
use crate::math;
use crate::search::block::{Block, Estimate, RoundedQueries};
use crate::simd::{PANEL, Simd, Sums, prefetch};

/// Up to this many candidates in a panel, scoring each exactly is cheaper than a gate's bytes.
const FEW_CANDIDATES: u32 = 3;

/// Candidates are scored exactly once this many are waiting.
const WAITING: usize = 12;

/// A block, and the exact vectors that it stands for.
pub struct Stretch<'a> {
    pub block: &'a Block,
    pub latents: &'a [f32],
    pub width: usize,
    pub first_slot: usize,
}

impl Stretch<'_> {
    fn latent(&self, position: usize) -> &[f32] {
        &self.latents[position * self.width..][..self.width]
    }
}

/// A vector of the current block that the bytes could not rule out for a request.
struct Candidate {
    request: usize,
    position: usize,
    product: i32,
}

/// The state of one request.
struct Lookup<'a> {
    request: &'a Request<'a>,
    leaders: Leaders<'a>,
    /// The number of its gate among the rounded gates.
    gate_number: usize,
    /// These two hold for the current block.
    estimate: Estimate,
    gate_estimate: Estimate,
}

pub struct Scan<'a, Accept> {
    simd: Simd,
    /// Says whether a request, by its number here, may have a slot.
    accept: Accept,
    queries: RoundedQueries<'a>,
    gates: RoundedQueries<'a>,
    lookups: Vec<Lookup<'a>>,
    /// For each request, a product that a vector must exceed to have a chance.
    bounds: Vec<i32>,
    /// For each request, its products with the current panel, and which exceed its bound.
    sums: Vec<Sums>,
    marks: Vec<u32>,
    /// These wait to be scored exactly, while their vectors are fetched from memory.
    waiting: Vec<Candidate>,
}

impl<'a, Accept: Fn(usize, usize) -> bool> Scan<'a, Accept> {
    pub fn new(simd: Simd, requests: &'a [Request<'a>], accept: Accept) -> Self {
        let mut queries = RoundedQueries::default();
        let mut gates = RoundedQueries::default();
        let mut lookups = Vec::with_capacity(requests.len());
        for request in requests {
            queries.push(simd, request.vector);
            let gate = request.gate.as_ref();
            lookups.push(Lookup {
                request,
                leaders: Leaders::new(request),
                gate_number: gate.map_or(0, |gate| gates.push(simd, gate.vector)),
                estimate: Estimate::default(),
                gate_estimate: Estimate::default(),
            });
        }
        Self {
            simd,
            accept,
            queries,
            gates,
            lookups,
            bounds: vec![0; requests.len()],
            sums: vec![[0; PANEL]; requests.len()],
            marks: vec![0; requests.len()],
            waiting: Vec::with_capacity(WAITING + PANEL),
        }
    }

    pub fn visit(&mut self, stretch: &Stretch) {
        let block = stretch.block;
        for (number, lookup) in self.lookups.iter_mut().enumerate() {
            lookup.estimate = block.estimate(&self.queries, number);
            self.bounds[number] = lookup.estimate.product_below(lookup.leaders.floor());
            if lookup.request.gate.is_some() {
                lookup.gate_estimate = block.estimate(&self.gates, lookup.gate_number);
            }
        }
        let count = stretch.latents.len() / stretch.width;
        for panel in 0..count.div_ceil(PANEL) {
            let first_slot = stretch.first_slot + panel * PANEL;
            let mut lookups = self.lookups.iter();
            if lookups.all(|lookup| allowed_from(lookup.request, first_slot) == 0) {
                continue;
            }
            block
                .columns
                .multiply(panel, &self.queries.rows, 0, &mut self.sums);
            self.simd
                .mark_greater(&self.sums, &self.bounds, &mut self.marks);
            // The last panel is padded with vectors that do not exist.
            let existing = u32::MAX >> (PANEL - PANEL.min(count - panel * PANEL));
            for number in 0..self.marks.len() {
                if self.marks[number] != 0 {
                    let allowed = allowed_from(self.lookups[number].request, first_slot);
                    let candidates = self.marks[number] & allowed & existing;
                    self.enqueue(stretch, panel, number, candidates);
                }
            }
        }
        self.score_waiting(stretch);
    }

    pub fn finish(self) -> Vec<Vec<Ranked>> {
        let lookups = self.lookups.into_iter();
        lookups.map(|lookup| lookup.leaders.finish()).collect()
    }

    /// Adds the columns of a panel that `candidates` marks to those that are waiting.
    fn enqueue(&mut self, stretch: &Stretch, panel: usize, number: usize, mut candidates: u32) {
        let lookup = &self.lookups[number];
        if let Some(gate) = &lookup.request.gate
            && candidates.count_ones() > FEW_CANDIDATES
        {
            candidates &= self.may_pass(gate, stretch.block, panel, lookup);
        }
        if self.waiting.len() >= WAITING {
            self.score_waiting(stretch);
        }
        while candidates != 0 {
            let column = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let position = panel * PANEL + column;
            prefetch(stretch.latent(position));
            self.waiting.push(Candidate {
                request: number,
                position,
                product: self.sums[number][column],
            });
        }
    }

    /// Scores the waiting candidates exactly, and offers those that pass to their lists.
    fn score_waiting(&mut self, stretch: &Stretch) {
        for candidate in self.waiting.drain(..) {
            let number = candidate.request;
            // The bound may have risen while it waited.
            if candidate.product <= self.bounds[number] {
                continue;
            }
            let lookup = &mut self.lookups[number];
            let latent = stretch.latent(candidate.position);
            let ranked = Ranked {
                score: math::dot(lookup.request.vector, latent),
                slot: stretch.first_slot + candidate.position,
            };
            if lookup.leaders.has_room_for(ranked)
                && passes_gate(lookup.request, latent)
                && (self.accept)(number, ranked.slot)
            {
                lookup.leaders.offer(ranked);
                self.bounds[number] = lookup.estimate.product_below(lookup.leaders.floor());
            }
        }
    }

    /// A bit for each vector of the panel whose bytes do not rule out that it passes the gate.
    fn may_pass(&self, gate: &Gate, block: &Block, panel: usize, lookup: &Lookup) -> u32 {
        let mut sums = [[0; PANEL]; 2];
        block
            .columns
            .multiply(panel, &self.gates.rows, lookup.gate_number, &mut sums[..1]);
        sums[1] = sums[0];
        let bounds = [
            lookup.gate_estimate.product_below(gate.range.start),
            lookup.gate_estimate.product_above(gate.range.end),
        ];
        let mut marks = [0; 2];
        self.simd.mark_greater(&sums, &bounds, &mut marks);
        let [high_enough, too_high] = marks;
        high_enough & !too_high
    }
}

/// The request's bits for the panel that starts at `first_slot`.
fn allowed_from(request: &Request, first_slot: usize) -> u32 {
    let word = request.allowed.get(first_slot / 64).copied().unwrap_or(0);
    (word >> (first_slot % 64)) as u32
}

fn passes_gate(request: &Request, latent: &[f32]) -> bool {
    match &request.gate {
        Some(gate) => gate.range.contains(&math::dot(gate.vector, latent)),
        None => true,
    }
}
