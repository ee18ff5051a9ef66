//! Whole outfits, by beam search.
//!
//! An outfit's score is a sum over its pairs, so the best next item for part of an outfit is one
//! inner-product search. The beam is wide enough to be exhaustive on a small wardrobe.

use super::{Filter, Query, Recommender, Search};
use crate::catalog::Item;
use crate::error::{Error, Result, require};
use crate::model::{OutfitScore, pairs};

const MAX_OUTFITS: usize = 100;
/// Products that one step may compute, which sets the beam's width between its bounds.
const STEP_WORK: usize = 1 << 19;
const BEAM: (usize, usize) = (32, 4096);

/// An outfit that was put together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completion<'a> {
    /// The items to add to the garments that were given, in the schema's order of roles.
    pub items: Vec<&'a Item>,
    /// The score of the whole.
    pub score: OutfitScore,
}

#[derive(Clone)]
struct Partial {
    /// `(role, slot)`
    added: Vec<(usize, usize)>,
    /// The summed log-odds of its pairs.
    total: f32,
}

struct Task<'a> {
    within: &'a Recommender,
    filter: Filter<'a>,
    /// The role and latent vector of each garment that was given.
    given: Vec<(usize, Vec<f32>)>,
    given_total: f32,
    /// For each role, how many items pass the filter, counted up to 2.
    choices: Vec<usize>,
}

impl Recommender {
    /// The best outfits around some garments, or with none, the best in the catalogue. Best first.
    ///
    /// Each can really be worn, and has every role that the schema needs or wants and the
    /// catalogue has. Of the items that there was a choice of, it shares at most half with any
    /// outfit before it.
    pub fn complete<'q>(
        &self,
        garments: impl IntoIterator<Item = impl Into<Query<'q>>>,
        search: &Search,
    ) -> Result<Vec<Completion<'_>>> {
        require(
            search.k <= MAX_OUTFITS,
            "k",
            &format!("at most {MAX_OUTFITS} outfits are completed at once"),
        )?;
        let queries: Vec<Query> = garments.into_iter().map(Into::into).collect();
        let garments = queries
            .iter()
            .map(|&query| self.garment(query))
            .collect::<Result<Vec<_>>>()?;
        let (outfit, filter) = (
            self.model.outfit(garments.iter().map(AsRef::as_ref), 0)?,
            Filter::new(search, self, &queries)?,
        );
        let count = |role: usize| {
            (0..self.shelves[role].len())
                .filter(|&slot| self.allows(&filter, role, slot))
                .take(2)
                .count()
        };
        let choices = (0..self.shelves.len()).map(count).collect();
        let given = garments
            .iter()
            .map(|garment| garment.role)
            .zip(outfit.latents.clone())
            .collect();
        let task = Task {
            within: self,
            filter,
            given,
            given_total: outfit.total(),
            choices,
        };

        let (plans, mut found) = (task.plans(), Vec::<(Partial, OutfitScore)>::new());
        if plans.is_empty() && search.is_unfiltered() {
            return Err(Error::Empty(
                "no whole outfit can be made: the catalogue or the model lacks a role that one needs".into(),
            ));
        }
        while found.len() < search.k {
            let earlier: Vec<_> = found.iter().map(|(outfit, _)| outfit).collect();
            let best = plans
                .iter()
                .map(|plan| task.best(plan, &earlier))
                .collect::<Result<Vec<_>>>()?;
            let scored = best.into_iter().flatten().map(|outfit| {
                let items = garments.len() + outfit.added.len();
                let score = self.model.outfit_score(outfit.total / pairs(items), items);
                (outfit, score)
            });
            let Some(best) = scored.max_by(|a, b| a.1.value.total_cmp(&b.1.value)) else {
                break;
            };
            found.push(best);
        }
        found.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
        let completion = |(mut outfit, score): (Partial, _)| {
            outfit.added.sort_unstable();
            Completion {
                items: outfit
                    .added
                    .into_iter()
                    .map(|(role, slot)| self.item(role, slot).0)
                    .collect(),
                score,
            }
        };
        Ok(found.into_iter().map(completion).collect())
    }
}

impl Task<'_> {
    /// Each list of roles that would make the outfit whole.
    fn plans(&self) -> Vec<Vec<usize>> {
        let (model, mut plans) = (&self.within.model, Vec::new());
        let given: Vec<_> = self.given.iter().map(|(role, _)| *role).collect();
        let roles = |names: &[String]| {
            names
                .iter()
                .filter_map(|name| model.schema().find_role(name))
                .collect::<Vec<_>>()
        };
        let with = |plan: &[usize], role: usize| {
            let fits = self.choices[role] > 0
                && given
                    .iter()
                    .chain(plan)
                    .all(|&other| other != role && model.find_pair(role, other).is_some());
            fits.then(|| [plan, &[role]].concat())
        };
        for shape in model.schema().outfits() {
            let all = roles(&Vec::from_iter(shape.roles().cloned()));
            let needed = roles(&shape.needs)
                .into_iter()
                .filter(|role| !given.contains(role))
                .try_fold(Vec::new(), |plan, role| with(&plan, role));
            // A top alone is no reason to look for a dress.
            let fits = |needed: &Vec<_>, role| {
                all.contains(role) && (needed.is_empty() || !roles(&shape.accepts).contains(role))
            };
            let Some(needed) = needed.filter(|needed| given.iter().all(|role| fits(needed, role)))
            else {
                continue;
            };
            let mut own = vec![
                roles(&shape.wants)
                    .into_iter()
                    .fold(needed, |plan, role| with(&plan, role).unwrap_or(plan)),
            ];
            for role in roles(&shape.allows) {
                own.extend(
                    own.iter()
                        .filter_map(|plan| with(plan, role))
                        .collect::<Vec<_>>(),
                );
            }
            plans.extend(own.into_iter().filter(|plan| given.len() + plan.len() >= 2));
        }
        plans
    }

    /// The best outfit of one plan that differs enough from the `earlier` ones.
    fn best(&self, plan: &[usize], earlier: &[&Partial]) -> Result<Option<Partial>> {
        let (shelves, has_choice) = (&self.within.shelves, |role: usize| self.choices[role] > 1);
        let most_shared = plan.iter().filter(|&&role| has_choice(role)).count() / 2;
        let differs = |added: &[(usize, usize)], next: (usize, usize)| {
            let shared = |other: &Partial| {
                added
                    .iter()
                    .chain([&next])
                    .filter(|item| has_choice(item.0) && other.added.contains(item))
                    .count()
            };
            earlier.iter().all(|other| shared(other) <= most_shared)
        };
        let largest = plan
            .iter()
            .map(|&role| shelves[role].len())
            .max()
            .unwrap_or(1);
        let width = (STEP_WORK / largest).clamp(BEAM.0, BEAM.1);
        let mut beam = vec![Partial {
            added: Vec::new(),
            total: self.given_total,
        }];
        for (step, &role) in plan.iter().enumerate() {
            let accept = |partial: usize, slot| {
                differs(&beam[partial].added, (role, slot))
                    && self.within.allows(&self.filter, role, slot)
            };
            if step == 0 && self.given.is_empty() {
                // Nothing ranks a first item yet, so a large shelf is sampled evenly.
                let slots: Vec<_> = (0..shelves[role].len())
                    .filter(|&slot| accept(0, slot))
                    .collect();
                let sample = slots.iter().step_by(slots.len().div_ceil(4 * width).max(1));
                beam = sample
                    .map(|&slot| Partial {
                        added: vec![(role, slot)],
                        total: 0.0,
                    })
                    .collect();
                continue;
            }
            let partner = |partial: &Partial| {
                let given = self.given.iter().map(|(role, latent)| (*role, &latent[..]));
                self.within.model.partner(
                    role,
                    given.chain(
                        partial
                            .added
                            .iter()
                            .map(|&(role, slot)| (role, shelves[role].latent(slot))),
                    ),
                )
            };
            let (vectors, constants): (Vec<_>, Vec<_>) =
                beam.iter().map(partner).collect::<Result<_>>()?;
            let each = if step + 1 == plan.len() {
                1
            } else {
                (4 * width).div_ceil(beam.len().max(1)).min(width)
            };
            let mut next = Vec::new();
            for (partial, hits) in shelves[role]
                .top(&vectors, each, accept)
                .into_iter()
                .enumerate()
            {
                next.extend(hits.into_iter().map(|(score, slot)| {
                    (
                        beam[partial].total + score + constants[partial],
                        partial,
                        slot,
                    )
                }));
            }
            next.sort_by(|a, b| b.0.total_cmp(&a.0));
            let grow = |(total, partial, slot): (f32, usize, usize)| Partial {
                added: [&beam[partial].added[..], &[(role, slot)]].concat(),
                total,
            };
            beam = next.into_iter().take(width).map(grow).collect();
        }
        Ok(beam
            .into_iter()
            .find(|outfit| earlier.iter().all(|other| other.added != outfit.added)))
    }
}
