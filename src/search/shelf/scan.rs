//! One thread's pass over some blocks, for several requests at once.

use super::gates::Gates;
use super::request::{Leaders, Ranked, Request};
use crate::math;
use crate::search::block::{Block, Estimate, RoundedQueries};
use crate::simd::{PANEL, Simd, Sums, prefetch};

/// Up to this many candidates in a panel, scoring each exactly is cheaper than a gate's bytes.
const FEW_CANDIDATES: u32 = 3;

/// Multiplying one gate alone costs about as much as multiplying this many together.
const GATES_PER_LONE_GATE: usize = 4;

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
    /// The number of its gate, if it has one.
    gate_number: Option<usize>,
    /// This holds for the current block.
    estimate: Estimate,
}

pub struct Scan<'a, Accept> {
    simd: Simd,
    /// Says whether a request, by its number here, may have a slot.
    accept: Accept,
    queries: RoundedQueries<'a>,
    gates: Gates<'a>,
    lookups: Vec<Lookup<'a>>,
    /// For each request, a product that a vector must exceed to have a chance.
    bounds: Vec<i32>,
    /// For each request, its products with the current panel, and which exceed its bound.
    sums: Vec<Sums>,
    marks: Vec<u32>,
    /// The requests that have a candidate in the current panel.
    marked: Vec<usize>,
    /// These wait to be scored exactly, while their vectors are fetched from memory.
    waiting: Vec<Candidate>,
}

impl<'a, Accept: Fn(usize, usize) -> bool> Scan<'a, Accept> {
    pub fn new(simd: Simd, requests: &'a [Request<'a>], accept: Accept) -> Self {
        let mut queries = RoundedQueries::default();
        let mut gates = Gates::default();
        let mut lookups = Vec::with_capacity(requests.len());
        for request in requests {
            queries.push(simd, request.vector);
            let gate = request.gate.as_ref();
            lookups.push(Lookup {
                request,
                leaders: Leaders::new(request),
                gate_number: gate.map(|gate| gates.push(simd, gate)),
                estimate: Estimate::default(),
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
            marked: Vec::new(),
            waiting: Vec::with_capacity(WAITING + PANEL),
        }
    }

    pub fn visit(&mut self, stretch: &Stretch) {
        let block = stretch.block;
        for (number, lookup) in self.lookups.iter_mut().enumerate() {
            lookup.estimate = block.estimate(&self.queries, number);
            self.bounds[number] = lookup.estimate.product_below(lookup.leaders.floor());
        }
        self.gates.enter(block);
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
            self.marked.clear();
            for (number, marks) in self.marks.iter_mut().enumerate() {
                if *marks != 0 {
                    *marks &= existing & allowed_from(self.lookups[number].request, first_slot);
                    self.marked.push(number);
                }
            }
            self.apply_gates(block, panel);
            for index in 0..self.marked.len() {
                self.enqueue(stretch, panel, self.marked[index]);
            }
        }
        self.score_waiting(stretch);
    }

    pub fn finish(self) -> Vec<Vec<Ranked>> {
        let lookups = self.lookups.into_iter();
        lookups.map(|lookup| lookup.leaders.finish()).collect()
    }

    /// Unmarks the candidates whose bytes show that they fail their request's gate. While few
    /// slots pass a gate, its list stays short, so nearly every slot is a candidate.
    fn apply_gates(&mut self, block: &Block, panel: usize) {
        let mut crowded = 0;
        for &number in &self.marked {
            crowded += usize::from(self.marks[number].count_ones() > FEW_CANDIDATES);
        }
        if crowded == 0 {
            return;
        }
        let all_at_once = crowded * GATES_PER_LONE_GATE >= self.gates.count();
        if all_at_once {
            self.gates
                .test(self.simd, block, panel, 0..self.gates.count());
        }
        for &number in &self.marked {
            let Some(gate) = self.lookups[number].gate_number else {
                continue;
            };
            if !all_at_once {
                if self.marks[number].count_ones() <= FEW_CANDIDATES {
                    continue;
                }
                self.gates.test(self.simd, block, panel, gate..gate + 1);
            }
            self.marks[number] &= self.gates.may_pass(gate);
        }
    }

    /// Adds a request's marked columns of the panel to the candidates that are waiting.
    fn enqueue(&mut self, stretch: &Stretch, panel: usize, number: usize) {
        let mut candidates = self.marks[number];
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
