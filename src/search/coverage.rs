//! How well a catalogue's looks are spread over its range.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Looks;
use crate::catalog::Catalog;

/// The figures to watch after each run of [`Recommender::looks`](crate::Recommender::looks).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coverage {
    /// How many items the catalogue has.
    pub items: usize,
    /// How many of them have at least one look.
    pub with_looks: usize,
    /// The item that is in the most first looks.
    pub commonest: Option<String>,
    /// The share of first looks that it is in.
    pub commonest_share: f64,
    /// For each role, the share of its items on sale that are in some look.
    pub shown: BTreeMap<String, f64>,
    /// For each reason why an item has no look, how many items that is true of.
    pub without_looks: BTreeMap<String, usize>,
}

#[derive(Default)]
struct RoleCount {
    on_sale: usize,
    shown: usize,
}

impl Looks {
    /// Measures their spread over the catalogue that they were made from.
    pub fn coverage(&self, catalog: &Catalog) -> Coverage {
        let mut coverage = Coverage {
            items: self.items.len(),
            ..Coverage::default()
        };
        let mut first_looks = BTreeMap::<&str, usize>::new();
        let mut shown = HashSet::new();
        for item in &self.items {
            if let Some(reason) = &item.reason {
                *coverage.without_looks.entry(reason.clone()).or_default() += 1;
            }
            let Some(first) = item.looks.first() else {
                continue;
            };
            coverage.with_looks += 1;
            for id in &first.items {
                *first_looks.entry(id).or_default() += 1;
            }
            for look in &item.looks {
                shown.extend(look.items.iter().map(String::as_str));
            }
        }
        if let Some((id, count)) = first_looks.into_iter().max_by_key(|&(_, count)| count) {
            coverage.commonest = Some(id.into());
            coverage.commonest_share = count as f64 / coverage.with_looks as f64;
        }
        coverage.shown = shares_by_role(catalog, &shown);
        coverage
    }
}

fn shares_by_role(catalog: &Catalog, shown: &HashSet<&str>) -> BTreeMap<String, f64> {
    let mut counts = BTreeMap::<&str, RoleCount>::new();
    for item in catalog.iter().filter(|item| item.facts().is_for_sale()) {
        if let Some(garment) = item.representation() {
            let count = counts.entry(garment.role()).or_default();
            count.on_sale += 1;
            count.shown += usize::from(shown.contains(item.id()));
        }
    }
    let mut shares = BTreeMap::new();
    for (role, count) in counts {
        shares.insert(role.into(), count.shown as f64 / count.on_sale as f64);
    }
    shares
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} items have looks.", self.with_looks, self.items)?;
        for (reason, count) in &self.without_looks {
            write!(f, "\n{count} have none: {reason}.")?;
        }
        if let Some(id) = &self.commonest {
            let percent = 100.0 * self.commonest_share;
            write!(
                f,
                "\nThe commonest item, {id:?}, is in {percent:.1}% of first looks."
            )?;
        }
        let mut shares = Vec::new();
        for (role, share) in &self.shown {
            shares.push(format!("{role} {:.0}%", 100.0 * share));
        }
        write!(f, "\nShown in some look: {}.", shares.join(", "))
    }
}
