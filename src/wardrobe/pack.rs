//! The fewest garments that dress some days well.
//!
//! Each day has a list of outfits that would do. A depth-first search gives every day one of them,
//! and abandons a branch as soon as it cannot beat the best suitcase so far. On a small wardrobe
//! that search runs to its end, and the answer is exact. On a large one it starts from a shortlist
//! of versatile garments, and stops after a fixed amount of work.

use super::closet::Closet;
use super::compose::{Composer, Draft, Wear};
use super::needs::{self, LAST_RESORT, Needs, Part};
use super::plan::Calendar;
use super::{Plan, PlanOptions};
use crate::error::{Result, require};
use crate::model::Verdict;
use crate::search::{Recommender, Search};

/// The weights of a suitcase's faults, where one garment weighs 1. Each outweighs the next.
const UNWANTED: usize = 100_000;
const REPEAT: usize = 10_000;
const FALLS_SHORT: usize = 1_000;
const NOT_GOOD: usize = 100;
/// How many outfits the search may look at in all.
const WORK: usize = 12_000_000;
/// How many different first outfits get a quick try before the thorough search.
const FIRST_TRIES: usize = 60;
/// How many outfits are kept for one lead.
const OUTFITS_OF_A_LEAD: usize = 400;

impl Recommender {
    /// The fewest garments that dress the days well, which are the plan's [items](Plan::items).
    ///
    /// As far as the wardrobe allows, each day's request is met, no top is worn twice with the same
    /// bottom or more often than [`wears_per_top`](PlanOptions::wears_per_top), and every outfit is
    /// good. Nothing is packed that the days do not call for, so there is no bag.
    ///
    /// # Errors
    /// As [`plan`](Self::plan).
    pub fn pack(&self, options: &PlanOptions, search: &Search) -> Result<Plan> {
        require(
            options.wears_per_top > 0,
            "wears_per_top",
            "must be at least 1",
        )?;
        search.check("pack", &["require", "taste"])?;
        let calendar = Calendar::new(self, options, search)?;
        let mut candidates = Vec::new();
        for kind in 0..calendar.needs.len() {
            candidates.push(candidates_for(&calendar, kind, options)?);
        }

        // The days with least choice go first, and days that are alike stay side by side.
        let mut order: Vec<usize> = (0..calendar.kinds.len()).collect();
        order.sort_by_key(|&day| (candidates[calendar.kinds[day]].len(), calendar.kinds[day]));
        let kinds: Vec<usize> = order.iter().map(|&day| calendar.kinds[day]).collect();
        let mut packer = Packer::new(&calendar.closet, &candidates, &kinds, options);
        packer.search();

        let mut packed: Vec<Vec<&Draft>> = vec![Vec::new(); candidates.len()];
        for (&kind, &number) in kinds.iter().zip(&packer.best) {
            packed[kind].push(&candidates[kind][number].draft);
        }
        let drafts = spread_out(&calendar.kinds, packed);
        Ok(Plan::new(&calendar.closet, &options.days, &drafts))
    }
}

/// An outfit that would do for one kind of day.
struct Candidate {
    draft: Draft,
    pieces: Vec<usize>,
    /// The top and the bottom, or the dress twice, as one position in a square table by piece.
    core: usize,
    /// Its own faults, whatever else is packed.
    faults: usize,
}

/// The outfits that will do for one kind of day, best first.
fn candidates_for(
    calendar: &Calendar,
    kind: usize,
    options: &PlanOptions,
) -> Result<Vec<Candidate>> {
    let closet = &calendar.closet;
    let nearest = calendar.nearest_outfits(kind, true)?;
    let leads = options.days.len().div_ceil(options.wears_per_top).max(12);
    let needs = shortlist(calendar, kind, &nearest, leads);
    let composer = Composer {
        closet,
        needs: &needs,
        wear: &Wear::none(closet),
        width: OUTFITS_OF_A_LEAD,
        essentials_only: true,
    };
    let mut drafts = vec![nearest[0].clone()];
    for lead in needs.leads() {
        drafts.extend(composer.outfits(lead));
    }
    drafts.sort_by(|a, b| a.cost().compare(&b.cost()));
    let least = drafts[0].cost().shortfall;
    let most = nearest[nearest.len() - 1].cost().shortfall;
    drafts.retain(|draft| draft.cost().shortfall <= most);

    let mut candidates = Vec::new();
    for draft in drafts {
        let pieces: Vec<usize> = draft.pieces().collect();
        let mut faults = FALLS_SHORT * (draft.cost().shortfall - least) as usize;
        if closet.score(&pieces).verdict != Verdict::Good {
            faults += NOT_GOOD;
        }
        if draft.cost().penalty > LAST_RESORT / 2.0 {
            faults += UNWANTED;
        }
        let core = draft.core();
        candidates.push(Candidate {
            core: core[0] * closet.pieces.len() + core[core.len() - 1],
            draft,
            pieces,
            faults,
        });
    }
    Ok(candidates)
}

/// The needs of one kind of day, with only the most versatile choices for each place.
fn shortlist(calendar: &Calendar, kind: usize, nearest: &[Draft], leads: usize) -> Needs {
    let mut needs = calendar.needs[kind].clone();
    for place in needs.recipes.iter_mut().flat_map(|own| &mut own.places) {
        let kept = match place.part {
            Part::Lead => leads,
            Part::Base => 8.max(leads / 2),
            Part::Layer | Part::Extra => 5,
        };
        if place.part == Part::Lead {
            place
                .choices
                .retain(|choice| nearest.iter().any(|own| own.lead() == choice.piece));
        }
        for choice in &mut place.choices {
            choice.cost.penalty -= versatility(calendar, choice.piece);
        }
        place.choices.sort_by(|a, b| a.cost.compare(&b.cost));
        // What the best outfit wears stays, so that the shortlist can always meet the request.
        let mut seen = 0;
        place.choices.retain(|choice| {
            seen += 1;
            seen <= kept || nearest[0].pieces().any(|piece| piece == choice.piece)
        });
    }
    needs
}

/// How useful a piece is on a trip: the share of its days that it suits, and the share of the
/// other pieces that it goes well with.
fn versatility(calendar: &Calendar, piece: usize) -> f32 {
    let closet = &calendar.closet;
    let mut suited = 0.0;
    for needs in &calendar.needs {
        let cost = needs::garment_cost(&closet.pieces[piece], &needs.day, false);
        suited += f32::from(cost.shortfall == 0);
    }
    let mut partners: f32 = 0.0;
    let mut good = 0.0;
    for other in 0..closet.pieces.len() {
        if let Some(link) = closet.link(piece, other) {
            partners += 1.0;
            good += f32::from(link.score.verdict == Verdict::Good);
        }
    }
    6.0 * suited / calendar.needs.len() as f32 + 2.0 * good / partners.max(1.0)
}

/// One outfit that a day could take next, and what it would add to the suitcase's weight.
struct Branch {
    number: usize,
    added: usize,
}

struct Packer<'a> {
    /// By kind of day.
    candidates: &'a [Vec<Candidate>],
    /// The kind of each day, in the order in which they are dressed.
    kinds: &'a [usize],
    wears_per_top: usize,
    /// By piece, on how many days it is worn so far.
    wearings: Vec<usize>,
    /// By piece, on how many days it is the lead so far.
    leadings: Vec<usize>,
    /// For each day so far, the number of its candidate.
    chosen: Vec<usize>,
    /// The cores that are worn so far.
    cores: Vec<usize>,
    best: Vec<usize>,
    best_weight: usize,
    work_left: usize,
}

impl<'a> Packer<'a> {
    fn new(
        closet: &Closet,
        candidates: &'a [Vec<Candidate>],
        kinds: &'a [usize],
        options: &PlanOptions,
    ) -> Self {
        Self {
            candidates,
            kinds,
            wears_per_top: options.wears_per_top,
            wearings: vec![0; closet.pieces.len()],
            leadings: vec![0; closet.pieces.len()],
            chosen: Vec::new(),
            cores: Vec::new(),
            best: Vec::new(),
            best_weight: usize::MAX,
            work_left: WORK,
        }
    }

    /// Depth-first search is slow to revisit its first choice, so several first choices get one
    /// greedy descent each. The best of those then prunes the thorough search.
    fn search(&mut self) {
        let first_choices = self.branches(0, 0);
        let stride = first_choices.len().div_ceil(FIRST_TRIES);
        for branch in first_choices.iter().step_by(stride) {
            self.put_on(branch.number);
            self.descend(branch.added, true);
            self.take_off();
            if self.work_left < WORK / 2 {
                break;
            }
        }
        self.descend(0, false);
    }

    fn descend(&mut self, weight: usize, greedily: bool) {
        if self.chosen.len() == self.kinds.len() {
            if weight < self.best_weight {
                self.best_weight = weight;
                self.best = self.chosen.clone();
            }
            return;
        }
        // Days that are alike can swap outfits, so the thorough search tries them in one order only.
        let day = self.chosen.len();
        let mut from = 0;
        if !greedily && day > 0 && self.kinds[day] == self.kinds[day - 1] {
            from = self.chosen[day - 1];
        }
        for branch in self.branches(weight, from) {
            let weight = weight + branch.added;
            self.put_on(branch.number);
            if weight + self.least_still_to_add() < self.best_weight {
                self.descend(weight, greedily);
            }
            self.take_off();
            if greedily || self.work_left == 0 {
                break;
            }
        }
    }

    /// The next day's outfits, starting at number `from`, that could still beat the best suitcase, lightest first.
    fn branches(&mut self, weight: usize, from: usize) -> Vec<Branch> {
        let candidates = &self.candidates[self.kinds[self.chosen.len()]];
        self.work_left = self.work_left.saturating_sub(candidates.len() - from + 50);
        let mut branches = Vec::new();
        for (number, candidate) in candidates.iter().enumerate().skip(from) {
            let mut added = candidate.faults;
            for &piece in &candidate.pieces {
                added += usize::from(self.wearings[piece] == 0);
            }
            let leadings = self.leadings[candidate.pieces[0]];
            // The more often something is worn already, the worse it is to wear it again.
            added += REPEAT * (leadings + 1).saturating_sub(self.wears_per_top);
            if leadings > 0 {
                let same_cores = self.cores.iter().filter(|&&core| core == candidate.core);
                added += REPEAT * same_cores.count();
            }
            if weight + added < self.best_weight {
                branches.push(Branch { number, added });
            }
        }
        branches.sort_by_key(|branch| branch.added);
        branches
    }

    /// A lower bound on the tops that the remaining days will add, once those that are packed have
    /// had all their wears.
    fn least_still_to_add(&self) -> usize {
        let mut tops = Vec::new();
        for (&kind, &number) in self.kinds.iter().zip(&self.chosen) {
            for member in &self.candidates[kind][number].draft.members {
                // A sweater that is packed as a layer could lead another day.
                let can_lead = matches!(member.part, Part::Lead | Part::Layer);
                if can_lead && !tops.contains(&member.piece) {
                    tops.push(member.piece);
                }
            }
        }
        let mut undressed = self.kinds.len() - self.chosen.len();
        for top in tops {
            let wears_left = self.wears_per_top.saturating_sub(self.leadings[top]);
            undressed = undressed.saturating_sub(wears_left);
        }
        undressed.div_ceil(self.wears_per_top)
    }

    fn put_on(&mut self, number: usize) {
        let candidate = &self.candidates[self.kinds[self.chosen.len()]][number];
        for &piece in &candidate.pieces {
            self.wearings[piece] += 1;
        }
        self.leadings[candidate.pieces[0]] += 1;
        self.cores.push(candidate.core);
        self.chosen.push(number);
    }

    fn take_off(&mut self) {
        let Some(number) = self.chosen.pop() else {
            return;
        };
        let candidate = &self.candidates[self.kinds[self.chosen.len()]][number];
        for &piece in &candidate.pieces {
            self.wearings[piece] -= 1;
        }
        self.leadings[candidate.pieces[0]] -= 1;
        self.cores.pop();
    }
}

/// Deals each kind's outfits to its days, so that a top rests for as long as it can.
fn spread_out(kinds: &[usize], mut packed: Vec<Vec<&Draft>>) -> Vec<Draft> {
    let mut days: Vec<Draft> = Vec::new();
    for &kind in kinds {
        let outfits = &mut packed[kind];
        let mut best = 0;
        let mut best_urgency = f32::MIN;
        for (number, outfit) in outfits.iter().enumerate() {
            let last_worn = days.iter().rposition(|day| day.lead() == outfit.lead());
            let rest = last_worn.map_or(kinds.len(), |last| days.len() - last);
            // A top with more wears to come has to start sooner.
            let to_come = outfits.iter().filter(|own| own.lead() == outfit.lead());
            let urgency = rest.min(3) as f32 * 10.0 + to_come.count() as f32 + 0.01 * rest as f32;
            if urgency > best_urgency {
                best = number;
                best_urgency = urgency;
            }
        }
        days.push(outfits.remove(best).clone());
    }
    days
}
