//! What a shelf is asked, and the list that gathers the answer.

use std::cmp::Ordering;

/// Asks for the `k` slots whose vectors have the greatest inner product with `vector`.
#[derive(Clone)]
pub struct Request<'a> {
    pub vector: &'a [f32],
    pub k: usize,
    /// The slots to choose from: bit `slot % 64` of word `slot / 64`. Missing words count as zero.
    pub allowed: &'a [u64],
    pub gate: Option<Gate<'a>>,
    pub cap: Option<Cap<'a>>,
}

/// Keeps the slots whose inner product with a second vector is `least` or more.
#[derive(Clone)]
pub struct Gate<'a> {
    pub vector: &'a [f32],
    pub least: f32,
}

/// Keeps only the best few slots of each group.
#[derive(Clone, Copy)]
pub struct Cap<'a> {
    /// The group of each slot.
    pub groups: &'a [u32],
    pub most: usize,
}

/// A slot and its score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    pub score: f32,
    pub slot: usize,
}

impl Ranked {
    /// The better comes first. Of equal scores, the lower slot is the better.
    fn order(&self, other: &Self) -> Ordering {
        let by_score = other.score.total_cmp(&self.score);
        by_score.then(self.slot.cmp(&other.slot))
    }
}

/// Lists up to this long are kept in order all the time. Longer ones are sorted now and then.
const SHORT_LIST: usize = 128;

/// The best slots that a scan has found so far.
pub struct Leaders<'a> {
    k: usize,
    cap: Option<Cap<'a>>,
    /// These are in order, and within `k` and the cap.
    settled: Vec<Ranked>,
    /// The group of each of those, in a short list that has a cap.
    groups: Vec<u32>,
    pending: Vec<Ranked>,
}

impl<'a> Leaders<'a> {
    pub fn new(request: &Request<'a>) -> Self {
        Self {
            k: request.k,
            cap: request.cap,
            settled: Vec::with_capacity(request.k.min(SHORT_LIST) + 1),
            groups: Vec::new(),
            pending: Vec::new(),
        }
    }

    /// No slot that scores less than this can enter the list.
    pub fn floor(&self) -> f32 {
        if self.settled.len() < self.k {
            return f32::NEG_INFINITY;
        }
        self.settled.last().map_or(f32::INFINITY, |last| last.score)
    }

    /// As [`floor`](Self::floor) for one slot. It is higher if the slot's group has filled its
    /// places, which rules out many slots before they are scored exactly.
    pub fn floor_for(&self, slot: usize) -> f32 {
        if let Some(cap) = self.cap
            && let Some(last) = self.last_if_over(cap.groups[slot], cap.most.saturating_sub(1))
        {
            return self.settled[last].score;
        }
        self.floor()
    }

    /// The place of a group's last member, if the group has more than `count` in a short list.
    fn last_if_over(&self, group: u32, count: usize) -> Option<usize> {
        let members = self.groups.iter().filter(|&&own| own == group).count();
        if members <= count {
            return None;
        }
        self.groups.iter().rposition(|&own| own == group)
    }

    pub fn offer(&mut self, candidate: Ranked) {
        if self.k <= SHORT_LIST {
            self.insert(candidate);
            return;
        }
        self.pending.push(candidate);
        if self.pending.len() >= self.k / 4 {
            self.settle();
        }
    }

    pub fn finish(mut self) -> Vec<Ranked> {
        if !self.pending.is_empty() {
            self.settle();
        }
        self.settled
    }

    fn insert(&mut self, candidate: Ranked) {
        let mut place = self.settled.len();
        self.settled.push(candidate);
        while place > 0 && candidate.order(&self.settled[place - 1]).is_lt() {
            self.settled[place] = self.settled[place - 1];
            place -= 1;
        }
        self.settled[place] = candidate;
        if let Some(cap) = self.cap {
            let group = cap.groups[candidate.slot];
            self.groups.insert(place, group);
            if let Some(last) = self.last_if_over(group, cap.most) {
                self.groups.remove(last);
                self.settled.remove(last);
            }
            self.groups.truncate(self.k);
        }
        self.settled.truncate(self.k);
    }

    fn settle(&mut self) {
        self.settled.append(&mut self.pending);
        self.settled.sort_by(Ranked::order);
        if let Some(cap) = self.cap {
            let mut members = std::collections::HashMap::new();
            self.settled.retain(|leader| {
                let count = members.entry(cap.groups[leader.slot]).or_insert(0);
                *count += 1;
                *count <= cap.most
            });
        }
        self.settled.truncate(self.k);
    }
}
