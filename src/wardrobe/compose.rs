//! Puts outfits together by beam search.
//!
//! The places of a recipe are filled one at a time, and only the `width` cheapest part-outfits go
//! on to the next place. A beam that is wider than the number of outfits tries them all, which is
//! what happens on a small wardrobe.

use super::closet::Closet;
use super::kind::{Nature, OUTERWEAR};
use super::needs::{Cost, Needs, Part, Place, Recipe};

/// A garment in its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Member {
    /// Its position in the closet.
    pub piece: usize,
    pub part: Part,
}

/// An outfit, or the start of one.
#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
    /// The lead comes first.
    pub members: Vec<Member>,
    /// The roles that the day calls for and that it goes without.
    pub lacking: Vec<usize>,
    totals: Totals,
}

#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    /// The sum of the costs of its garments, its pairs and its empty places.
    cost: Cost,
    /// The sum over its pairs of how well they go together.
    harmony: f32,
    pairs: u32,
    price: f64,
}

impl Totals {
    /// Harmony is averaged, so that an outfit does not win just by having more garments.
    fn overall(&self) -> Cost {
        self.cost + Cost::penalty(-self.harmony / self.pairs.max(1) as f32)
    }
}

impl Draft {
    pub fn cost(&self) -> Cost {
        self.totals.overall()
    }

    pub fn lead(&self) -> usize {
        self.members[0].piece
    }

    pub fn pieces(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.piece)
    }

    /// The garments that make it this outfit and no other: the dress, or the top and the bottom.
    pub fn core(&self) -> Vec<usize> {
        let mut core = Vec::new();
        for member in &self.members {
            if matches!(member.part, Part::Lead | Part::Base) {
                core.push(member.piece);
            }
        }
        core
    }

    pub fn has_layer(&self) -> bool {
        self.members.iter().any(|member| member.part == Part::Layer)
    }
}

/// One way to carry a draft on, by filling the next place or by leaving it empty.
struct Step {
    draft: usize,
    piece: Option<usize>,
    totals: Totals,
    overall: Cost,
}

/// What it costs to wear each piece because of what is worn on other days.
#[derive(Clone, Debug)]
pub(super) struct Wear {
    /// By piece, as the top or dress.
    pub as_lead: Vec<f32>,
    /// By piece, in any other part.
    pub otherwise: Vec<f32>,
    /// Tops with bottoms, and dresses, that are already worn, and what wearing each again costs.
    pub cores: Vec<WornCore>,
}

#[derive(Clone, Debug)]
pub(super) struct WornCore {
    pub pieces: Vec<usize>,
    pub penalty: f32,
}

impl Wear {
    pub fn none(closet: &Closet) -> Self {
        Self {
            as_lead: vec![0.0; closet.pieces.len()],
            otherwise: vec![0.0; closet.pieces.len()],
            cores: Vec::new(),
        }
    }

    fn of(&self, draft: &Draft, piece: usize, part: Part) -> f32 {
        if part == Part::Lead {
            return self.as_lead[piece];
        }
        let mut penalty = self.otherwise[piece];
        if part == Part::Base {
            for core in &self.cores {
                if core.pieces == [draft.lead(), piece] {
                    penalty += core.penalty;
                }
            }
        }
        penalty
    }
}

/// One search for outfits.
pub(super) struct Composer<'a> {
    pub closet: &'a Closet<'a>,
    pub needs: &'a Needs,
    pub wear: &'a Wear,
    /// How many drafts are kept after each place.
    pub width: usize,
    /// Whether to leave out everything that the day does not call for.
    pub essentials_only: bool,
}

impl Composer<'_> {
    /// The best outfits that have this lead, best first.
    pub fn outfits(&self, lead: usize) -> Vec<Draft> {
        let mut outfits = Vec::new();
        for recipe in &self.needs.recipes {
            outfits.extend(self.follow(recipe, lead));
        }
        outfits.sort_by(|a, b| a.cost().compare(&b.cost()));
        outfits
    }

    /// The best outfit that has this lead.
    pub fn best(&self, lead: usize) -> Option<Draft> {
        self.outfits(lead).into_iter().next()
    }

    fn follow(&self, recipe: &Recipe, lead: usize) -> Vec<Draft> {
        let mut beam = vec![Draft::default()];
        for place in &recipe.places {
            let mut steps = Vec::new();
            for (number, draft) in beam.iter().enumerate() {
                self.add_steps(&mut steps, number, draft, place, lead);
            }
            if steps.len() > self.width {
                steps.select_nth_unstable_by(self.width, |a, b| a.overall.compare(&b.overall));
                steps.truncate(self.width);
            }
            let mut next = Vec::with_capacity(steps.len());
            for step in steps {
                next.push(take_step(&beam[step.draft], &step, place));
            }
            beam = next;
        }
        beam
    }

    fn add_steps(
        &self,
        steps: &mut Vec<Step>,
        number: usize,
        draft: &Draft,
        place: &Place,
        lead: usize,
    ) {
        if let Some(mut cost) = place.if_empty {
            if place.part == Part::Layer {
                cost = cost + self.needs.uncovered[lead];
            }
            let mut totals = draft.totals;
            totals.cost = totals.cost + cost;
            steps.push(Step {
                draft: number,
                piece: None,
                totals,
                overall: totals.overall(),
            });
            if cost.shortfall == 0 && (self.essentials_only || self.is_one_too_many(draft, place)) {
                return;
            }
        }
        for choice in &place.choices {
            if place.part == Part::Lead && choice.piece != lead {
                continue;
            }
            let is_added_layer = place.part == Part::Layer && place.if_empty.is_some();
            if is_added_layer && !self.goes_over(choice.piece, lead) {
                continue;
            }
            let wear = Cost::penalty(self.wear.of(draft, choice.piece, place.part));
            if let Some(totals) = self.with_piece(draft, choice.piece, choice.cost + wear) {
                steps.push(Step {
                    draft: number,
                    piece: Some(choice.piece),
                    totals,
                    overall: totals.overall(),
                });
            }
        }
    }

    /// Nothing but a coat goes over a sweater, and only a cardigan goes over a dress.
    fn goes_over(&self, layer: usize, lead: usize) -> bool {
        let layer = &self.closet.pieces[layer];
        let lead = &self.closet.pieces[lead];
        lead.nature != Nature::Pullover
            && (layer.nature == Nature::Cardigan || lead.role() == layer.role())
    }

    /// A jacket over a cardigan is too much unless the day calls for it.
    fn is_one_too_many(&self, draft: &Draft, place: &Place) -> bool {
        draft.has_layer() && self.closet.model.schema().roles()[place.role].name == OUTERWEAR
    }

    /// The totals of a draft with one more piece, if that can be worn with the rest.
    fn with_piece(&self, draft: &Draft, piece: usize, cost: Cost) -> Option<Totals> {
        let mut totals = draft.totals;
        totals.cost = totals.cost + cost;
        totals.price += self.closet.pieces[piece].price;
        if totals.price > self.closet.budget {
            return None;
        }
        for other in draft.pieces() {
            let link = self.closet.link(other, piece)?;
            totals.cost = totals.cost + link.cost;
            totals.harmony += link.harmony;
            totals.pairs += 1;
        }
        Some(totals)
    }
}

fn take_step(draft: &Draft, step: &Step, place: &Place) -> Draft {
    let mut next = draft.clone();
    next.totals = step.totals;
    if let Some(piece) = step.piece {
        next.members.push(Member {
            piece,
            part: place.part,
        });
    } else if place.if_empty.is_some_and(|cost| cost.shortfall > 0) {
        next.lacking.push(place.role);
    }
    next
}
