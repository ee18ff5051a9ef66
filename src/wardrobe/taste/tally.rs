//! Counts of likes and dislikes, and the weights that they give.

use serde::{Deserialize, Serialize};

/// Added to both sides of a ratio of counts, so that a little feedback says only a little.
const PRIOR: f32 = 1.5;
/// How much more an element is blamed for each further disliked garment that has it.
const BLAME: f32 = 0.9;
/// Blame stops growing after this many further dislikes.
const MOST_BLAMED: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opinion {
    Like,
    Dislike,
}

/// How much an attribute matters to people's taste. Those that repeat another, as the shade repeats
/// the colour, or that are read least reliably, do not count.
pub(super) fn importance(attribute: &str) -> f32 {
    match attribute {
        "category" | "colour" | "pattern" => 1.0,
        "shade" | "motif" | "texture" | "aesthetic" | "season" | "waist" | "fastening"
        | "boldness" | "warmth" => 0.0,
        _ => 0.4,
    }
}

fn is_zero(count: &f32) -> bool {
    *count == 0.0
}

/// Counts are rounded, which keeps their JSON short.
fn add_rounded(count: &mut f32, more: f32) {
    *count = ((*count + more) * 100.0).round() / 100.0;
}

fn is_count(count: f32) -> bool {
    (0.0..1e9).contains(&count)
}

/// How many times something was liked and disliked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Votes {
    #[serde(skip_serializing_if = "is_zero")]
    pub liked: f32,
    #[serde(skip_serializing_if = "is_zero")]
    pub disliked: f32,
}

impl Votes {
    pub fn count(&mut self, opinion: Opinion, weight: f32) {
        match opinion {
            Opinion::Like => add_rounded(&mut self.liked, weight),
            Opinion::Dislike => add_rounded(&mut self.disliked, weight),
        }
    }

    /// Counts a vote on one particular thing. People change their minds, so it cancels the votes
    /// that went the other way.
    pub fn count_latest(&mut self, opinion: Opinion, weight: f32) {
        match opinion {
            Opinion::Like => self.disliked = 0.0,
            Opinion::Dislike => self.liked *= 1.0 - weight,
        }
        self.count(opinion, weight);
    }

    pub fn is_valid(&self) -> bool {
        is_count(self.liked) && is_count(self.disliked)
    }

    /// The weight of one particular kind of garment or pair. One dislike turns it down, while
    /// likes add up slowly.
    pub fn weight(&self) -> f32 {
        self.liked.ln_1p() - 4.0 * self.disliked.min(1.0)
    }
}

/// The votes for garments that have one element, beside those that chance would have given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tally {
    #[serde(flatten)]
    pub seen: Votes,
    pub chance: Votes,
}

impl Tally {
    pub fn count(&mut self, opinion: Opinion, seen: f32, by_chance: f32) {
        self.seen.count(opinion, seen);
        self.chance.count(opinion, by_chance);
    }

    pub fn is_valid(&self) -> bool {
        self.seen.is_valid() && self.chance.is_valid()
    }

    /// What the element adds to the taste term of a garment that surely has it.
    pub fn weight(&self, attribute: &str) -> f32 {
        let Votes { liked, disliked } = self.seen;
        let attraction = ((liked + PRIOR) / (self.chance.liked + PRIOR)).ln();
        let aversion = ((disliked + PRIOR) / (self.chance.disliked + PRIOR)).ln();
        // A garment is usually disliked for one reason, and that is the thing which the disliked
        // garments share. So an element that keeps coming back takes most of the blame, unless the
        // liked garments have it too.
        let repeats = (disliked - 1.0).clamp(0.0, MOST_BLAMED);
        let share = disliked / (disliked + liked).max(1.0);
        let blame = BLAME * repeats * share * aversion.max(0.0);
        importance(attribute) * (attraction - aversion) - blame
    }
}
