//! Chooses one item of each role from short lists of candidates, by beam search.
//!
//! The roles are filled one at a time, and after each only the best few partial outfits are kept.
//! Leaving a role out is one more choice at its step, so the work grows in step with the roles.

use super::merit::{Totals, pair_merit};
use super::recommender::Place;
use super::{Recommender, Search};

/// What an item loses for being in an earlier outfit of the list, and for looking like one that is.
const REUSE_PENALTY: f32 = 3.0;
const LOOKALIKE_PENALTY: f32 = 0.7;

/// How much an outfit needs a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// There is no outfit without it.
    Required,
    /// It is left out only if no item will do.
    Wanted,
    /// It is filled only if that makes the outfit better.
    Optional,
}

/// An item that may be added.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub place: Place,
    /// How well it suits the given garments.
    pub merit: f32,
    /// Its price, or 0 if there is no budget.
    pub price: f64,
}

/// One role to fill.
pub(super) struct Step {
    pub need: Need,
    pub choices: Vec<Choice>,
}

impl Step {
    fn lowest_price(&self) -> f64 {
        let prices = self.choices.iter().map(|choice| choice.price);
        prices.reduce(f64::min).unwrap_or(0.0)
    }
}

/// A choice, by its step and its position in that step.
#[derive(Clone, Copy)]
struct Pick {
    step: usize,
    choice: usize,
}

#[derive(Clone, Default)]
struct Partial {
    picks: Vec<Pick>,
    totals: Totals,
}

/// A partial outfit of the beam with one more step taken.
struct Extension {
    parent: usize,
    pick: Option<Pick>,
    totals: Totals,
    /// The wanted roles that are missing, or that the rest of the budget cannot buy.
    shortfall: usize,
    merit: f32,
}

/// A whole outfit.
#[derive(Clone)]
pub(super) struct Assembled {
    pub places: Vec<Place>,
    pub merit: f32,
    pub missing: usize,
}

impl Assembled {
    pub fn is_better_than(&self, other: &Self) -> bool {
        self.missing < other.missing || self.missing == other.missing && self.merit > other.merit
    }
}

/// The item that an outfit is built around, where the search chose it and not the caller.
#[derive(Clone, Copy)]
struct Start {
    place: Place,
    /// Whether there were other items to start from.
    was_a_choice: bool,
}

/// What one choice makes of all the choices of a later step. `None` rules a pair out.
type Row = Vec<Option<f32>>;

/// The candidates for one shape of outfit.
pub(super) struct Beam<'a> {
    within: &'a Recommender,
    search: &'a Search,
    steps: Vec<Step>,
    /// What is left to spend.
    budget: f64,
    start: Option<Start>,
    /// The rows that have been worked out, by step, then choice, then later step.
    rows: Vec<Vec<Vec<Option<Row>>>>,
}

impl<'a> Beam<'a> {
    pub fn new(within: &'a Recommender, search: &'a Search, steps: Vec<Step>, budget: f64) -> Self {
        let mut rows = Vec::new();
        for step in &steps {
            rows.push(vec![vec![None; steps.len()]; step.choices.len()]);
        }
        Self {
            within,
            search,
            steps,
            budget,
            start: None,
            rows,
        }
    }

    /// Makes the item that the candidates were gathered for a part of every outfit.
    pub fn start_from(&mut self, place: Place, was_a_choice: bool) {
        self.start = Some(Start {
            place,
            was_a_choice,
        });
    }

    /// The starting item, if outfits should differ in it.
    fn free_start(&self) -> Option<Place> {
        let start = self.start.filter(|start| start.was_a_choice);
        start.map(|start| start.place)
    }

    /// What the starting item brings: the wearer's taste for it, less a penalty for each use.
    fn merit_of_start(&self, earlier: &[Assembled]) -> f32 {
        let Some(start) = self.free_start() else {
            return 0.0;
        };
        let uses = earlier.iter().filter(|other| other.places.contains(&start));
        let mut merit = -REUSE_PENALTY * uses.count() as f32;
        if let Some(preference) = &self.search.preference {
            merit += preference.term(&self.within.garment_at(start.role, start.slot));
        }
        merit
    }

    /// The best outfit that differs enough from the `earlier` ones. `width` partial outfits are
    /// kept after each step.
    pub fn best(&mut self, earlier: &[Assembled], width: usize) -> Option<Assembled> {
        let mut beam = vec![Partial::default()];
        beam[0].totals.own_merit = self.merit_of_start(earlier);
        for step in 0..self.steps.len() {
            let mut extensions = self.extend(&beam, step, earlier);
            let is_last = step + 1 == self.steps.len();
            if extensions.len() > width && !is_last {
                extensions.select_nth_unstable_by(width, Extension::compare);
                extensions.truncate(width);
            }
            if is_last {
                return self.first_that_differs(&beam, extensions, earlier);
            }
            beam = extensions.iter().map(|own| own.applied(&beam)).collect();
        }
        None
    }

    fn first_that_differs(
        &self,
        beam: &[Partial],
        mut extensions: Vec<Extension>,
        earlier: &[Assembled],
    ) -> Option<Assembled> {
        extensions.sort_unstable_by(Extension::compare);
        for extension in extensions {
            let picks = extension.applied(beam).picks;
            let mut places: Vec<_> = picks.iter().map(|&pick| self.choice(pick).place).collect();
            places.extend(self.start.map(|start| start.place));
            let free = picks.iter().filter(|pick| self.has_choice(pick.step));
            let most_shared = self.most_shared(free.count());
            let is_new = earlier
                .iter()
                .all(|other| other.places != places && self.shared(&picks, other) <= most_shared);
            if is_new && !picks.is_empty() {
                return Some(Assembled {
                    places,
                    merit: extension.merit,
                    missing: extension.totals.missing,
                });
            }
        }
        None
    }

    /// Every way to take one more step from the outfits of the beam.
    fn extend(&mut self, beam: &[Partial], step: usize, earlier: &[Assembled]) -> Vec<Extension> {
        for partial in beam {
            for &pick in &partial.picks {
                self.fill_row(pick, step);
            }
        }
        let merits = self.merits_after(step, earlier);
        let to_come = self.prices_after(step);
        let need = self.steps[step].need;
        let mut extensions = Vec::with_capacity(beam.len() * (merits.len() + 1));
        for (parent, partial) in beam.iter().enumerate() {
            if need != Need::Required {
                let mut totals = partial.totals;
                totals.missing += usize::from(need == Need::Wanted);
                extensions.extend(self.extension(parent, None, totals, &to_come));
            }
            let barred = self.barred(partial, step, earlier);
            for (choice, merit) in merits.iter().enumerate() {
                let pick = Pick { step, choice };
                let Some(mutual_merit) = self.mutual_merit(partial, pick) else {
                    continue;
                };
                if barred.contains(&self.choice(pick).place) {
                    continue;
                }
                let mut totals = partial.totals;
                totals.items += 1;
                totals.own_merit += merit;
                totals.mutual_merit += mutual_merit;
                totals.price += self.choice(pick).price;
                extensions.extend(self.extension(parent, Some(pick), totals, &to_come));
            }
        }
        extensions
    }

    /// Nothing if the required roles could no longer be paid for.
    fn extension(
        &self,
        parent: usize,
        pick: Option<Pick>,
        totals: Totals,
        to_come: &PricesToCome,
    ) -> Option<Extension> {
        // Prices are added in binary, so a sum that is exactly the budget may come out above it.
        let left = self.budget - totals.price + 1e-6;
        if left < to_come.required {
            return None;
        }
        Some(Extension {
            parent,
            pick,
            totals,
            shortfall: totals.missing + usize::from(left < to_come.required + to_come.wanted),
            merit: totals.merit(),
        })
    }

    fn prices_after(&self, step: usize) -> PricesToCome {
        let mut prices = PricesToCome::default();
        for later in &self.steps[step + 1..] {
            match later.need {
                Need::Required => prices.required += later.lowest_price(),
                Need::Wanted => prices.wanted += later.lowest_price(),
                Need::Optional => {}
            }
        }
        prices
    }

    /// The merit of each choice of a step, less what it loses for repeating an earlier outfit.
    fn merits_after(&self, step: usize, earlier: &[Assembled]) -> Vec<f32> {
        let mut merits = Vec::new();
        for choice in &self.steps[step].choices {
            let kinds = &self.within.racks[choice.place.role].kinds;
            let mut merit = choice.merit;
            for used in earlier.iter().flat_map(|other| &other.places) {
                if used.role != choice.place.role || !self.has_choice(step) {
                    continue;
                }
                if used.slot == choice.place.slot {
                    merit -= REUSE_PENALTY;
                } else if kinds[used.slot] == kinds[choice.place.slot] {
                    merit -= LOOKALIKE_PENALTY;
                }
            }
            merits.push(merit);
        }
        merits
    }

    /// The items that would give a partial outfit more than half in common with an earlier one.
    fn barred(&self, partial: &Partial, step: usize, earlier: &[Assembled]) -> Vec<Place> {
        let mut barred = Vec::new();
        if self.has_choice(step) {
            let free_steps = (0..self.steps.len()).filter(|&own| self.has_choice(own));
            let most_shared = self.most_shared(free_steps.count());
            for other in earlier {
                if self.shared(&partial.picks, other) >= most_shared {
                    barred.extend(&other.places);
                }
            }
        }
        barred
    }

    /// How many of the picks that had an alternative are also in another outfit.
    fn shared(&self, picks: &[Pick], other: &Assembled) -> usize {
        let free = picks.iter().filter(|pick| self.has_choice(pick.step));
        let places = free.map(|&pick| self.choice(pick).place);
        let places = places.chain(self.free_start());
        places.filter(|place| other.places.contains(place)).count()
    }

    /// How many items two outfits may share, if there was a choice for `free` of the picks.
    fn most_shared(&self, free: usize) -> usize {
        (free + usize::from(self.free_start().is_some())) / 2
    }

    fn has_choice(&self, step: usize) -> bool {
        self.steps[step].choices.len() > 1
    }

    fn choice(&self, pick: Pick) -> &Choice {
        &self.steps[pick.step].choices[pick.choice]
    }

    /// The sum over a new pick's pairs with a partial outfit, or `None` if one is ruled out.
    fn mutual_merit(&self, partial: &Partial, new: Pick) -> Option<f32> {
        let mut sum = 0.0;
        for old in &partial.picks {
            sum += self.rows[old.step][old.choice][new.step].as_ref()?[new.choice]?;
        }
        Some(sum)
    }

    fn fill_row(&mut self, pick: Pick, step: usize) {
        if self.rows[pick.step][pick.choice][step].is_some() {
            return;
        }
        let own = self.choice(pick).place;
        let choices = &self.steps[step].choices;
        let mut row = vec![None; choices.len()];
        let latent = self.within.shelves[own.role].latent(own.slot);
        // The model has no probe for two roles that it cannot score, so no such pair is made.
        if let Some(first) = choices.first()
            && let Ok(probe) = self.within.model.probe(own.role, latent, first.place.role)
        {
            for (merit, other) in row.iter_mut().zip(choices) {
                *merit = pair_merit(self.within, self.search, own, &probe, other.place);
            }
        }
        self.rows[pick.step][pick.choice][step] = Some(row);
    }
}

/// The least that the steps still to be taken will cost.
#[derive(Default)]
struct PricesToCome {
    required: f64,
    wanted: f64,
}

impl Extension {
    /// Orders the better one first.
    fn compare(&self, other: &Self) -> std::cmp::Ordering {
        let by_shortfall = self.shortfall.cmp(&other.shortfall);
        by_shortfall.then(other.merit.total_cmp(&self.merit))
    }

    fn applied(&self, beam: &[Partial]) -> Partial {
        let mut picks = beam[self.parent].picks.clone();
        picks.extend(self.pick);
        Partial {
            picks,
            totals: self.totals,
        }
    }
}
