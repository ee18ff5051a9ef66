//! The training photos, each encoded once.

use std::collections::HashSet;
use std::path::PathBuf;

use sartor::{AttributeClassifier, Catalog, DescribeOptions, Item, Pairings};

use crate::common::Result;

pub struct Data {
    pub folder: PathBuf,
    /// Where the embeddings are kept between runs.
    pub cache: PathBuf,
}

/// Mango's training outfits and pairs, and the items that are in them.
pub struct Mango {
    pub items: Vec<Item>,
    pub outfits: Pairings,
}

impl Data {
    /// The items of a table in the data folder, with their photos encoded.
    pub fn described(&self, table: &str, classifier: &AttributeClassifier) -> Result<Catalog> {
        let saved = self
            .cache
            .join(table.replace('/', "-"))
            .with_extension("sartor");
        let mut catalog = Catalog::open(self.folder.join(table))?;
        catalog.describe_with(classifier, &DescribeOptions::new().save_to(saved))?;
        Ok(catalog)
    }

    pub fn mango(&self, classifier: &AttributeClassifier) -> Result<Mango> {
        let catalog = self.described("mango/items.csv", classifier)?;
        let outfits = Pairings::read(self.folder.join("mango/outfits-train.csv"), &catalog)?;
        let pairs = Pairings::read(self.folder.join("mango/pairs-train.csv"), &catalog)?;
        let sets: Vec<Vec<&str>> = outfits.iter().chain(pairs.iter()).collect();
        let ids: HashSet<&str> = sets.iter().flatten().copied().collect();
        Ok(Mango {
            items: catalog
                .iter()
                .filter(|item| ids.contains(item.id()))
                .cloned()
                .collect(),
            outfits: Pairings::from_outfits(sets),
        })
    }
}
