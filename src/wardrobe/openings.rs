//! The good outfits that a wardrobe could make if it had one more garment of some role.

use super::Day;
use super::closet::{Closet, Piece, TURNED_DOWN};
use super::kind::{Nature, OUTERWEAR, SHOES};
use super::needs;
use crate::model::Verdict;

/// An outfit that is waiting for the new garment.
struct Opening {
    /// The owned part of its core: a bottom for a new top, or a top and a bottom for new shoes.
    core: Vec<usize>,
    /// For each other role that finishes it, the owned pieces that are good with the core.
    finishes: Vec<Vec<usize>>,
}

pub(super) struct Openings<'a> {
    closet: &'a Closet<'a>,
    openings: Vec<Opening>,
}

impl<'a> Openings<'a> {
    pub fn new(closet: &'a Closet<'a>, role: usize, day: &Day) -> Self {
        let schema = closet.model.schema();
        let name = &schema.roles()[role].name;
        let mut found = Self {
            closet,
            openings: Vec::new(),
        };
        for shape in schema.outfits() {
            let is_in_core = shape.needs.contains(name);
            if !is_in_core && !shape.wants.contains(name) && !shape.allows.contains(name) {
                continue;
            }
            let mut cores = vec![Vec::new()];
            for needed in shape.needs.iter().filter(|&needed| needed != name) {
                cores = found.extended(cores, &found.usable(needed, day));
            }
            // A wardrobe with no shoes at all still has outfits, so such a role is not asked for.
            let mut finishes = Vec::new();
            for finish in [SHOES, OUTERWEAR] {
                let usable = found.usable(finish, day);
                if finish != name && (finish == SHOES || day.is_cool()) && !usable.is_empty() {
                    finishes.push(usable);
                }
            }
            let rivals = found.usable(name, day);
            for core in cores {
                let mut opening = Opening {
                    finishes: Vec::new(),
                    core,
                };
                for usable in &finishes {
                    opening
                        .finishes
                        .push(found.good_with(usable, &opening.core));
                }
                if is_in_core || !found.is_filled_already(&opening, &rivals) {
                    found.openings.push(opening);
                }
            }
        }
        found
    }

    /// Whether a garment can be counted in an outfit for a day.
    pub fn will_do(piece: &Piece, day: &Day) -> bool {
        piece.nature != Nature::Cardigan
            && piece.liking >= TURNED_DOWN
            && needs::garment_cost(piece, day, false).shortfall == 0
            && (day.occasion.is_some() || needs::is_everyday(piece))
    }

    pub fn is_empty(&self) -> bool {
        self.openings.is_empty()
    }

    /// Every owned piece that takes part, in the closet's order.
    pub fn pieces(&self) -> Vec<usize> {
        let mut takes_part = vec![false; self.closet.pieces.len()];
        for opening in &self.openings {
            for &piece in opening.core.iter().chain(opening.finishes.iter().flatten()) {
                takes_part[piece] = true;
            }
        }
        (0..takes_part.len())
            .filter(|&piece| takes_part[piece])
            .collect()
    }

    /// How many outfits a garment makes. `is_good` says which owned pieces it is good with.
    pub fn count(&self, is_good: &[bool]) -> usize {
        let mut count = 0;
        let mut finish = Vec::new();
        for opening in &self.openings {
            count += usize::from(self.fills(opening, is_good, &mut finish));
        }
        count
    }

    /// The owned pieces of each outfit that [`count`](Self::count) counts.
    pub fn outfits(&self, is_good: &[bool]) -> Vec<Vec<usize>> {
        let mut outfits = Vec::new();
        let mut finish = Vec::new();
        for opening in &self.openings {
            if self.fills(opening, is_good, &mut finish) {
                outfits.push([&opening.core[..], &finish].concat());
            }
        }
        outfits
    }

    /// Whether a garment makes this outfit. If so, `finish` gets the pieces that finish it.
    fn fills(&self, opening: &Opening, is_good: &[bool], finish: &mut Vec<usize>) -> bool {
        finish.clear();
        if !opening.core.iter().all(|&piece| is_good[piece]) {
            return false;
        }
        for pieces in &opening.finishes {
            if !pieces.iter().any(|&piece| is_good[piece]) {
                return false;
            }
        }
        self.find_finish(&opening.finishes, is_good, finish)
    }

    fn find_finish(&self, lists: &[Vec<usize>], is_good: &[bool], finish: &mut Vec<usize>) -> bool {
        let Some((list, later)) = lists.split_first() else {
            return true;
        };
        for &piece in list {
            if is_good[piece] && self.is_good_with(piece, finish) {
                finish.push(piece);
                if self.find_finish(later, is_good, finish) {
                    return true;
                }
                finish.pop();
            }
        }
        false
    }

    /// Whether one of the owned `rivals`, such as shoes, already makes this outfit.
    fn is_filled_already(&self, opening: &Opening, rivals: &[usize]) -> bool {
        let mut lists = vec![self.good_with(rivals, &opening.core)];
        lists.extend(opening.finishes.iter().cloned());
        let all = vec![true; self.closet.pieces.len()];
        self.find_finish(&lists, &all, &mut Vec::new())
    }

    /// The owned pieces of a role that will do for a day.
    fn usable(&self, role: &str, day: &Day) -> Vec<usize> {
        let mut usable = Vec::new();
        for (position, piece) in self.closet.pieces.iter().enumerate() {
            if piece.garment.role() == role && Self::will_do(piece, day) {
                usable.push(position);
            }
        }
        usable
    }

    fn is_good_with(&self, piece: usize, others: &[usize]) -> bool {
        others.iter().all(|&other| {
            let link = self.closet.link(piece, other);
            link.is_some_and(|own| own.score.verdict == Verdict::Good && own.liking >= TURNED_DOWN)
        })
    }

    /// Those of `pieces` that are good with all of a core, the most harmonious first.
    fn good_with(&self, pieces: &[usize], core: &[usize]) -> Vec<usize> {
        let mut good = pieces.to_vec();
        good.retain(|&piece| self.is_good_with(piece, core));
        good.sort_by(|&a, &b| self.harmony(b, core).total_cmp(&self.harmony(a, core)));
        good
    }

    fn harmony(&self, piece: usize, core: &[usize]) -> f32 {
        let links = core.iter().filter_map(|&own| self.closet.link(piece, own));
        links.map(|link| link.harmony).sum()
    }

    /// Each core with each of `pieces` that is good with it.
    fn extended(&self, cores: Vec<Vec<usize>>, pieces: &[usize]) -> Vec<Vec<usize>> {
        let mut longer = Vec::new();
        for core in cores {
            for piece in self.good_with(pieces, &core) {
                longer.push([&core[..], &[piece]].concat());
            }
        }
        longer
    }
}
