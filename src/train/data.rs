//! What a run trains on, and what it holds out.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::styling::Examples;
use super::{RolePairs, TrainOptions};
use crate::catalog::{Catalog, Pairings};
use crate::dataset::{Case, Dataset, NegativePool, Pair, RatedPair, Set, UnknownIds};
use crate::error::{Error, Result, require};
use crate::model::Verdict;

/// With fewer held-out sets than this, their negatives are drawn from the training sets too.
const ENOUGH_TO_DRAW_FROM: usize = 100;

pub struct TrainingData<'a> {
    pub dataset: Dataset<'a>,
    pub training: Vec<Set>,
    pub held_out: Vec<Set>,
    pub rated: Vec<RatedPair<'a>>,
}

/// What picks the epoch and calibrates the model.
pub struct Validation {
    pub cases: Vec<Case>,
    pub pool: NegativePool,
}

impl<'a> TrainingData<'a> {
    pub fn new(
        catalog: &'a Catalog,
        pairings: &Pairings,
        options: &'a TrainOptions,
        random: &mut ChaCha8Rng,
    ) -> Result<Self> {
        let schema = match (&options.start, catalog.schema()) {
            (Some(start), _) => start.schema(),
            (None, Some(schema)) => schema,
            (None, None) => {
                return Err(Error::Empty("the catalogue has not been described".into()));
            }
        };
        let mut dataset = Dataset::new(catalog, schema, UnknownIds::Refuse);
        let mut sets = dataset.add(pairings)?;
        let mut rated = Vec::new();
        if let Some(ratings) = &options.ratings {
            rated = dataset.add_ratings(ratings)?;
        }
        check_use(&dataset, options)?;
        let from_ratings = sets_for_other_roles(&dataset, &sets, &rated, options);
        dataset.record(&from_ratings);
        sets.extend(from_ratings);
        if sets.is_empty() && options.start.is_none() {
            return Err(Error::Empty(
                "no pair is rated as good, so there is nothing to learn from".into(),
            ));
        }
        require(
            !sets.is_empty() || options.validation.is_none(),
            "validation",
            "it is for pairs or outfits, and this run has only ratings",
        )?;

        let (training, held_out) = match &options.validation {
            Some(validation) => (sets, dataset.add(validation)?),
            None => split(sets, options.validation_share, random),
        };
        Ok(Self {
            dataset,
            training,
            held_out,
            rated,
        })
    }

    pub fn validation(
        &self,
        examples: &Examples,
        options: &TrainOptions,
        random: &mut ChaCha8Rng,
    ) -> Result<Validation> {
        let data = &self.dataset;
        // Negatives from the held-out sets are as new to the model as the positives are.
        let mut pool = NegativePool::new(data, &self.held_out);
        if self.held_out.len() < ENOUGH_TO_DRAW_FROM {
            pool.extend(data, &self.training);
        }
        // A validation set that was given is used whole, even where it repeats a training pair.
        let mut seen: HashSet<Pair> = HashSet::new();
        if options.validation.is_none() {
            seen.extend(examples.iter().map(|example| example.pair));
        }
        let roles = examples.role_pairs();
        let mut cases = pool.cases(
            data,
            &self.held_out,
            |pair| !seen.contains(&pair) && roles.contains(&data.roles(pair)),
            random,
        );
        // A triplet's negative may be of a role that training never saw with the anchor's.
        for case in &mut cases {
            let anchor = case.anchor;
            case.negatives
                .retain(|&negative| roles.contains(&data.roles(data.ordered(anchor, negative))));
        }
        cases.retain(|case| !case.negatives.is_empty());
        if cases.is_empty() {
            return Err(Error::Empty(format!(
                "{} pairs are too few to hold some out with negatives; give more, or a validation set",
                examples.len()
            )));
        }
        Ok(Validation { cases, pool })
    }
}

/// Refuses a run that would leave out most of what it was given, which usually means wrong roles.
fn check_use(dataset: &Dataset, options: &TrainOptions) -> Result<()> {
    if dataset.used == 0 {
        return Err(Error::Empty(
            "no pairing is of described items that can be worn together; describe the catalogue, \
             and check its roles"
                .into(),
        ));
    }
    if (dataset.used as f32) < options.least_share_used * dataset.listed as f32 {
        return Err(Error::Empty(format!(
            "only {} of the {} items listed in pairs or outfits can be trained on; the others are \
             not described, or not worn with anything that they are listed with. Check the \
             catalogue's roles, or if that is as it should be, lower `least_share_used`",
            dataset.used, dataset.listed
        )));
    }
    Ok(())
}

/// A model scores only roles that it has styling for. Where neither the pairings nor the model to
/// start from has any, the pairs that are rated as good stand in for outfits.
fn sets_for_other_roles(
    dataset: &Dataset,
    sets: &[Set],
    rated: &[RatedPair],
    options: &TrainOptions,
) -> Vec<Set> {
    if rated.is_empty() {
        return Vec::new();
    }
    let mut covered = RolePairs::new();
    for set in sets {
        for pair in dataset.pairs(&set.members) {
            covered.insert(dataset.roles(pair));
        }
    }
    if let Some(start) = &options.start {
        covered.extend(start.learned().pairs.iter().map(|pair| pair.roles));
    }
    let mut more = Vec::new();
    for rated in rated {
        if rated.rating.verdict() == Verdict::Good && !covered.contains(&dataset.roles(rated.pair))
        {
            more.push(Set {
                members: rated.pair.to_vec(),
                negative: None,
            });
        }
    }
    more
}

/// Holds out all the sets of some first items, so that validation is on garments that training has
/// not seen. Returns the training sets and then the others.
fn split(sets: Vec<Set>, share: f32, random: &mut ChaCha8Rng) -> (Vec<Set>, Vec<Set>) {
    let mut sets_by_anchor: BTreeMap<u32, usize> = BTreeMap::new();
    for set in &sets {
        *sets_by_anchor.entry(set.members[0]).or_default() += 1;
    }
    let mut anchors = Vec::from_iter(sets_by_anchor);
    anchors.shuffle(random);
    let mut held_out = BTreeSet::new();
    let mut still_wanted = share * sets.len() as f32;
    // The first anchor always stays, so that there is something to train on.
    for (anchor, count) in anchors.into_iter().skip(1) {
        if still_wanted > 0.0 {
            held_out.insert(anchor);
            still_wanted -= count as f32;
        }
    }
    sets.into_iter()
        .partition(|set| !held_out.contains(&set.members[0]))
}
