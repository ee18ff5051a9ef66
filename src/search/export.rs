//! Vectors for ranking in a database of the caller's own.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Query, Recommender};
use crate::error::Result;
use crate::model::Probe;
use crate::store::{self, Output};

/// What a database needs to rank the items of one role for one garment.
///
/// Both vectors are multiplied with an item's exported `vector`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct QueryVectors {
    /// Items are ordered by their inner product with this, largest first.
    pub affinity: Vec<f32>,
    /// An item's inner product with this decides its verdict.
    pub compatibility: Vec<f32>,
    /// An item whose product with `compatibility` is below this clashes.
    pub clash_below: f32,
    /// An item whose product with `compatibility` reaches this is good.
    pub good_from: f32,
}

impl From<Probe> for QueryVectors {
    fn from(probe: Probe) -> Self {
        Self {
            clash_below: probe.scale.clash_below - probe.compatibility.constant,
            good_from: probe.scale.good_from - probe.compatibility.constant,
            affinity: probe.affinity.vector,
            compatibility: probe.compatibility.vector,
        }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    role: &'a str,
    model: &'a str,
    vector: &'a [f32],
    queries: BTreeMap<&'a str, QueryVectors>,
}

impl Recommender {
    /// Writes the vectors of each item for a vector database, as JSON lines.
    ///
    /// A line has `id`, `role`, `model` (its fingerprint), `vector`, by which the item is found,
    /// and `queries`, which holds its [`QueryVectors`] for each role that it can be worn with.
    pub fn export_vectors(&self, path: impl AsRef<Path>) -> Result<()> {
        let fingerprint = self.model.fingerprint();
        store::write(path.as_ref(), Output::Vectors, |out| {
            for (role, shelf) in self.shelves.iter().enumerate() {
                for slot in 0..shelf.len() {
                    serde_json::to_writer(&mut *out, &self.line(role, slot, &fingerprint))?;
                    out.write_all(b"\n")?;
                }
            }
            Ok(())
        })
    }

    /// The vectors with which a database finds items of `role` for any garment.
    pub fn query_vectors<'q>(
        &self,
        query: impl Into<Query<'q>>,
        role: &str,
    ) -> Result<QueryVectors> {
        let query = self.resolve(query.into())?;
        let role = self.model.schema().role_index(role)?;
        Ok(self.model.probe(query.role, &query.latent, role)?.into())
    }

    fn line<'a>(&'a self, role: usize, slot: usize, fingerprint: &'a str) -> Line<'a> {
        let roles = self.model.schema().roles();
        let latent = self.shelves[role].latent(slot);
        let mut queries = BTreeMap::new();
        for (target, target_role) in roles.iter().enumerate() {
            // A role that is not worn with this one has no probe.
            if let Ok(probe) = self.model.probe(role, latent, target) {
                queries.insert(target_role.name.as_str(), probe.into());
            }
        }
        Line {
            id: self.item_at(role, slot).id(),
            role: &roles[role].name,
            model: fingerprint,
            vector: latent,
            queries,
        }
    }
}
