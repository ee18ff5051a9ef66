//! The discordant attribute: what to change in a clash, and to what.

use serde::{Deserialize, Serialize};

use super::remedies::{self, Remedy};
use super::{Aspect, CompatibilityModel, Cue, Outfit, Recipe, Score, Verdict, wording};
use crate::error::Result;
use crate::math;
use crate::representation::{SURE, SemanticRepresentation};

/// The paper's rule passes over a change that gains less than this share of the best one's gain.
const WORTHWHILE: f32 = 0.25;
/// A garment may well have an element of this probability already, so no one is told to change to it.
const PLAUSIBLE: f32 = 0.3;

/// The attribute that hurts most, and the change that would help. It prints as advice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Discordant {
    /// The garment and its attribute, as they are.
    #[serde(flatten)]
    pub cue: Cue,
    /// The element to change to.
    pub change_to: String,
    /// What that change alone adds to the score.
    pub gain: f32,
    /// The change as a sentence, such as "Try a plain skirt."
    pub advice: String,
}

impl std::fmt::Display for Discordant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.advice)
    }
}

/// How the discordant attribute is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DiscordantRule {
    /// The change that helps most. In a model with aspects, it is one that addresses the reason.
    #[default]
    Gain,
    /// The paper's: the segment farthest from the nearest compatible prototype's, for its size.
    /// Only known attributes and changes that raise the score noticeably are considered.
    Prototype,
}

/// One attribute of one garment of an outfit, set to another element.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// The garment's position in the outfit.
    pub garment: usize,
    pub attribute: usize,
    pub element: usize,
    /// Whether the new garment may be of another category, as jeans are in place of a skirt.
    pub any_kind: bool,
    /// What the change alone adds to the score.
    gain: f32,
    /// Changes are offered in the order of this, highest first.
    merit: f32,
}

/// A copy of a garment in which an attribute surely has this element.
fn edited(
    garment: &SemanticRepresentation,
    attribute: usize,
    element: usize,
) -> Result<SemanticRepresentation> {
    let attribute = &garment.schema.attributes()[attribute];
    let mut edited = garment.clone();
    edited.set(&attribute.name, &attribute.elements[element].name)?;
    Ok(edited)
}

/// How well an outfit with these pairs does. The logarithm makes mending a clash count for much
/// more than improving a pair that is already good.
fn merit(scores: &[Score]) -> f32 {
    scores
        .iter()
        .map(|score| score.probability.max(1e-9).ln())
        .sum()
}

impl CompatibilityModel {
    /// What to change in a pair, by either rule. Only a clash has anything to change.
    pub fn discordant(
        &self,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
        rule: DiscordantRule,
    ) -> Result<Option<Discordant>> {
        let pair = Outfit::new(self, [first, second])?;
        let changes = pair.changes([0, 1], &[0, 1], rule)?;
        Ok(changes.first().map(|change| pair.discordant(change)))
    }
}

impl Outfit<'_> {
    pub(super) fn discordant(&self, change: &Change) -> Discordant {
        let garment = &self.garments[change.garment];
        let element = &garment.schema.attributes()[change.attribute].elements[change.element];
        Discordant {
            cue: Cue::new(change.garment, garment, change.attribute),
            change_to: element.name.clone(),
            gain: change.gain,
            advice: wording::advice(garment, change.attribute, &element.name, change.any_kind),
        }
    }

    /// The changes that explanations and suggestions offer for the weakest pair, best first.
    ///
    /// Either garment may change, since only one of them may be able to mend the reason: a print
    /// cannot be taken off the plain one. But a model without aspects has no reason to go by, so in
    /// a larger outfit it changes the weakest garment, which is the pair's first.
    pub fn outfit_changes(&self, pair: [usize; 2], kept: &[usize]) -> Result<Vec<Change>> {
        let mut free = pair.to_vec();
        if self.garments.len() > 2 && !self.model.has_aspects() {
            free.truncate(1);
        }
        free.retain(|position| !kept.contains(position));
        let rule = match self.model.recipe() {
            Recipe::Default => DiscordantRule::Gain,
            Recipe::Paper => DiscordantRule::Prototype,
        };
        self.changes(pair, &free, rule)
    }

    /// The changes to the garments at `free` that would help a pair, if that pair is a clash.
    fn changes(
        &self,
        pair: [usize; 2],
        free: &[usize],
        rule: DiscordantRule,
    ) -> Result<Vec<Change>> {
        let [first_role, second_role] = pair.map(|position| self.garments[position].role);
        let [first, second] = pair.map(|position| &self.latents[position]);
        let scorer = self.model.scorer(first_role, second_role)?;
        if scorer.score(first, second).verdict != Verdict::Clash {
            return Ok(Vec::new());
        }
        if rule == DiscordantRule::Gain {
            for (aspect, _) in scorer.aspects_by_value(first, second) {
                let changes = self.remedies(aspect, free)?;
                if !changes.is_empty() {
                    return Ok(changes);
                }
            }
        }
        let mut changes = self.single_changes(free, rule)?;
        if rule == DiscordantRule::Prototype {
            self.follow_prototype(pair, &mut changes)?;
        }
        Ok(changes)
    }

    /// The score that gains are measured on: s_ij for a pair, and the outfit's for more garments.
    fn value_with(&self, position: usize, garment: &SemanticRepresentation) -> Result<f32> {
        let scores = self.scores_with(position, &self.model.encode_query(garment))?;
        match scores[..] {
            [only] => Ok(only.value),
            _ => Ok(self.model.combine(&scores, self.garments.len()).value),
        }
    }

    /// What a stylist would propose for a fault in one aspect, best first.
    fn remedies(&self, aspect: Aspect, free: &[usize]) -> Result<Vec<Change>> {
        let womenswear = self
            .garments
            .iter()
            .any(|garment| remedies::is_womenswear(garment));
        let mut changes = Vec::new();
        for &position in free {
            let garment = &*self.garments[position];
            let before = self.value_with(position, garment)?;
            for Remedy { attribute, element } in remedies::for_aspect(aspect, garment, womenswear) {
                let changed = edited(garment, attribute, element)?;
                let gain = self.value_with(position, &changed)? - before;
                if gain <= 0.0 {
                    continue;
                }
                let replacement = self
                    .model
                    .encode_query(&remedies::as_another_garment(changed, attribute));
                changes.push(Change {
                    garment: position,
                    attribute,
                    element,
                    any_kind: false,
                    gain,
                    merit: merit(&self.scores_with(position, &replacement)?)
                        - remedies::cost(garment),
                });
            }
        }
        changes.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        Ok(changes)
    }

    /// Every change of one known attribute to a common element that raises the score, by gain.
    /// Changes to attributes that the classifier was unsure of come last.
    fn single_changes(&self, free: &[usize], rule: DiscordantRule) -> Result<Vec<Change>> {
        let frequencies = &self.model.learned.frequencies;
        let mut changes = Vec::new();
        for &position in free {
            let garment = &*self.garments[position];
            let before = self.value_with(position, garment)?;
            for (attribute, segment) in garment.segments().enumerate() {
                let Some((_, probability)) = segment.most_likely() else {
                    continue;
                };
                if rule == DiscordantRule::Gain && !remedies::can_be_shopped_for(segment.name()) {
                    continue;
                }
                for element in frequencies.common_elements(garment, attribute) {
                    if segment.as_slice()[element] >= probability.min(PLAUSIBLE) {
                        continue;
                    }
                    let gain =
                        self.value_with(position, &edited(garment, attribute, element)?)? - before;
                    if gain <= 0.0 {
                        continue;
                    }
                    // A negative merit keeps the order by gain, after all the sure changes.
                    let merit = if probability >= SURE {
                        gain
                    } else {
                        -gain.recip()
                    };
                    changes.push(Change {
                        garment: position,
                        attribute,
                        element,
                        any_kind: false,
                        gain,
                        merit,
                    });
                }
            }
        }
        changes.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        Ok(changes)
    }

    /// Moves to the front the changes that make the nearest compatible prototype's own element,
    /// with the one whose segment is farthest from the prototype's first.
    fn follow_prototype(&self, [first, second]: [usize; 2], changes: &mut [Change]) -> Result<()> {
        let garments = [&*self.garments[first], &*self.garments[second]];
        // A change that hardly helps is no advice, however far its segment is from the prototype's.
        let least_gain = WORTHWHILE * changes.iter().map(|change| change.gain).fold(0.0, f32::max);
        let nearest = self.model.nearest_prototype(garments, true)?;
        let mut halves = nearest.prototype.garments;
        if garments[0].role > garments[1].role {
            halves.reverse();
        }
        for change in changes.iter_mut() {
            let side = usize::from(change.garment == second);
            let own = garments[side].segment_at(change.attribute).as_slice();
            let ideal = halves[side].segment_at(change.attribute);
            change.merit = 0.0;
            if ideal.likeliest() == Some(change.element) && change.gain >= least_gain {
                let distance = math::squared_distance(own, ideal.as_slice()).sqrt();
                change.merit = distance / own.len() as f32;
            }
        }
        changes.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        Ok(())
    }
}
