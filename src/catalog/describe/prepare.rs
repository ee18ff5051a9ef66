//! Makes any catalogue ready for use, doing only the work that it still needs.

use rayon::prelude::*;

use super::earlier::EarlierWork;
use super::{DescribeOptions, Described};
use crate::catalog::{Catalog, Item};
use crate::classifier::AttributeClassifier;
use crate::error::Result;
use crate::model::CompatibilityModel;
use crate::schema::Schema;

impl Catalog {
    /// Reads a shop's export, a folder of photos or a saved catalogue, and makes it ready for
    /// `model` with the built-in classifier. The encoder is loaded only if a photo needs it.
    ///
    /// Nothing is fetched, so items whose photos are URLs are described from their words. To
    /// fetch them, or to learn which items were left out and why, call [`open`](Self::open) and
    /// then [`prepare`](Self::prepare).
    #[cfg(any(feature = "flex", feature = "ndarray"))]
    pub fn open_described(
        path: impl AsRef<std::path::Path>,
        model: &CompatibilityModel,
    ) -> Result<Self> {
        let mut catalog = Self::open(path)?;
        let encoder = crate::Encoder::builder(&crate::cpu()).build()?;
        let classifier = AttributeClassifier::pretrained_with(encoder)?;
        catalog.prepare(&classifier, Some(model), &DescribeOptions::new())?;
        Ok(catalog)
    }

    /// Describes the catalogue if it needs that: with `classifier` if it has photos, and otherwise
    /// from its words and labels. Give the model that is to read it, if there is one yet.
    ///
    /// A catalogue that is described already stays as it is, unless the model cannot read it, or
    /// the options ask for it to be saved, described afresh, or given photos.
    pub fn prepare(
        &mut self,
        classifier: &AttributeClassifier,
        model: Option<&CompatibilityModel>,
        options: &DescribeOptions,
    ) -> Result<Described> {
        let has_more_to_do = options.afresh
            || options.save_to.is_some()
            || options.image_folder.is_some()
            || options.fetcher()?.is_some();
        if !has_more_to_do && self.is_readable_by(model) {
            let items = self.iter().filter_map(Item::representation).count();
            return Ok(Described {
                items,
                ..Described::default()
            });
        }

        // This may bring embeddings, even though the table itself has no photos.
        let mut earlier = EarlierWork::resume(self, options)?;
        let described = if self.has_photos() {
            self.describe_photos(classifier, options, &mut earlier)?
        } else {
            let schema = match (model, &options.label_schema) {
                (Some(model), _) => model.schema().clone(),
                (None, Some(schema)) => schema.clone(),
                (None, None) => self.default_label_schema(),
            };
            self.describe_labels(&schema)?
        };
        earlier.finish(self, described)
    }

    /// Whether it is described, in a way that the model can read if there is one.
    fn is_readable_by(&self, model: Option<&CompatibilityModel>) -> bool {
        if self.schema.is_none() {
            return false;
        }
        let Some(model) = model else {
            return true;
        };
        self.items
            .par_iter()
            .filter_map(Item::representation)
            .all(|garment| garment.aligned(model.schema()).is_ok())
    }

    /// A table that spells out every role, or whose label columns were named, is a data set with
    /// labels of its own, and they make its schema. A shop's words are read in the built-in one.
    fn default_label_schema(&self) -> Schema {
        let has_every_role = self.iter().all(|item| item.record.role.is_some());
        let has_named_labels = self.iter().any(|item| {
            item.record
                .labels
                .as_ref()
                .is_some_and(|labels| !labels.is_empty())
        });
        let has_supplied = self.iter().any(|item| item.record.representation_supplied);
        if (has_every_role || has_named_labels)
            && !has_supplied
            && let Ok(schema) = self.infer_schema()
        {
            return schema;
        }
        self.schema.clone().unwrap_or_else(Schema::builtin)
    }
}
