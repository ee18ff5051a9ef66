//! The discordant attribute: what to change, and to what.

use serde::Serialize;

use super::{CompatibilityModel, Cue, Recipe, RolePair, Score};
use crate::error::Result;
use crate::math;
use crate::representation::{SURE, SemanticRepresentation, is_known};

/// The attribute that hurts most, and the change that would help.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Discordant {
    /// The garment and its attribute, as they are.
    #[serde(flatten)]
    pub cue: Cue,
    /// The element to change to.
    pub change_to: String,
    /// What that change alone adds to the score.
    pub gain: f32,
    #[serde(skip)]
    pub(super) advice: String,
}

/// How the discordant attribute is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiscordantRule {
    /// The change of one attribute that raises the score most.
    #[default]
    Gain,
    /// The paper's: the segment farthest from the nearest compatible prototype's, for its size.
    /// Only known attributes and changes that raise the score are considered.
    Prototype,
}

/// One attribute of one garment set to another element.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub garment: usize,
    pub attribute: usize,
    pub element: usize,
    pub gain: f32,
    /// Whether the classifier was sure of the element that it replaces.
    sure: bool,
}

/// A garment and what it is worn with. The score is its latent vector times `partner`, plus a
/// constant.
pub struct Context<'a> {
    pub position: usize,
    pub garment: &'a SemanticRepresentation,
    pub partner: Vec<f32>,
}

/// Two garments in a model's schema, encoded and scored.
pub(crate) struct ScoredPair<'a> {
    pub roles: &'a RolePair,
    /// Each garment, with the other's latent vector.
    pub contexts: [Context<'a>; 2],
    pub score: Score,
}

impl Change {
    pub fn discordant(&self, garment: &SemanticRepresentation) -> Discordant {
        let change_to = garment.schema.attributes()[self.attribute].elements[self.element]
            .name
            .clone();
        let cue = Cue::new(self.garment, garment, self.attribute);
        Discordant {
            advice: super::wording::advice(garment, self.attribute, &cue, &change_to),
            cue,
            change_to,
            gain: self.gain,
        }
    }
}

impl CompatibilityModel {
    /// What to change in a poor pair, by either rule. A pair with a probability of 0.5 or more
    /// has nothing discordant.
    pub fn discordant(
        &self,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
        rule: DiscordantRule,
    ) -> Result<Option<Discordant>> {
        let ([first, second], roles) = self.check(first, second)?;
        Ok(self.first_change(&self.scored(roles, [&first, &second]), rule))
    }

    pub(super) fn first_change(
        &self,
        pair: &ScoredPair,
        rule: DiscordantRule,
    ) -> Option<Discordant> {
        self.pair_changes(pair, rule)
            .first()
            .map(|change| change.discordant(pair.contexts[change.garment].garment))
    }

    pub(crate) fn scored<'a>(
        &self,
        roles: &'a RolePair,
        garments: [&'a SemanticRepresentation; 2],
    ) -> ScoredPair<'a> {
        let contexts = [0, 1].map(|side| Context {
            position: side,
            garment: garments[side],
            partner: self.encode(garments[1 - side]),
        });
        ScoredPair {
            roles,
            score: roles.score(math::dot(&contexts[0].partner, &contexts[1].partner)),
            contexts,
        }
    }

    /// The rule that explanations and suggestions follow.
    pub(crate) fn rule(&self) -> DiscordantRule {
        if self.recipe() == Recipe::Paper {
            DiscordantRule::Prototype
        } else {
            DiscordantRule::Gain
        }
    }

    /// The changes for a pair, best first by `rule`. A good pair has none.
    pub(crate) fn pair_changes(&self, pair: &ScoredPair, rule: DiscordantRule) -> Vec<Change> {
        if pair.score.probability >= 0.5 {
            return Vec::new();
        }
        let mut changes = self.changes(&pair.contexts);
        if rule == DiscordantRule::Prototype {
            let garments = pair.contexts.each_ref().map(|context| context.garment);
            let (mut halves, schema) = (
                self.nearest_prototype(pair.roles, true, garments)
                    .prototype
                    .garments,
                self.schema(),
            );
            if garments[0].role > garments[1].role {
                halves.reverse();
            }
            // First those that make the prototype's own element, by distance; then the rest, by gain.
            let distance = |change: &Change| {
                let segment = schema.segment(change.attribute);
                let (own, ideal) = (
                    &garments[change.garment].values[segment.clone()],
                    &halves[change.garment].values[segment],
                );
                let follows =
                    is_known(ideal) && math::argmax(ideal.iter().copied()) == Some(change.element);
                if follows {
                    math::squared_distance(own, ideal).sqrt() / own.len() as f32
                } else {
                    0.0
                }
            };
            changes.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
        }
        changes
    }

    /// Every change that raises the score, by gain, with those to unsure attributes last.
    pub(crate) fn changes(&self, contexts: &[Context]) -> Vec<Change> {
        let (schema, towers, mut changes) = (self.schema(), &self.learned.towers, Vec::new());
        let (mut changed, elements) = (
            vec![0.0; towers.width],
            self.elements.get_or_init(|| towers.elements(schema)),
        );
        for Context {
            position,
            garment,
            partner,
        } in contexts
        {
            let (role, (parts, sum)) = (
                garment.role,
                towers.parts(schema, garment.role, &garment.values),
            );
            let score = |sum: &mut [f32]| {
                towers.activate(sum);
                math::dot(sum, partner)
            };
            let before = score(&mut sum.clone());
            for (attribute, part) in parts {
                let segment = schema.segment(attribute);
                let own = &garment.values[segment.clone()];
                let current = math::argmax(own.iter().copied()).unwrap_or(0);
                let mut rest = sum.clone();
                math::add_scaled(&mut rest, -1.0, &part);
                for element in self
                    .learned
                    .usual
                    .elements(garment, attribute)
                    .filter(|&element| element != current && own[element] < 0.3)
                {
                    changed.copy_from_slice(
                        &elements[(role * schema.dimensions() + segment.start + element)
                            * towers.width..][..towers.width],
                    );
                    math::add_scaled(&mut changed, 1.0, &rest);
                    let gain = score(&mut changed) - before;
                    changes.extend((gain > 0.0).then_some(Change {
                        garment: *position,
                        attribute,
                        element,
                        gain,
                        sure: own[current] >= SURE,
                    }));
                }
            }
        }
        changes.sort_by(|a, b| b.sure.cmp(&a.sure).then(b.gain.total_cmp(&a.gain)));
        changes
    }
}
