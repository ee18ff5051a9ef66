//! Gives a catalogue's items their representations, encoding each photo only once.
//!
//! A run has three steps. `earlier` takes over what the last run saved, `photos` turns new and
//! changed photos into embeddings, and `represent` reads each item's attributes from its
//! embedding, its labels and its corrections.

#[cfg(feature = "download")]
mod address;
mod cache;
#[cfg(feature = "download")]
mod download;
mod earlier;
mod image_folder;
mod journal;
mod options;
mod outcome;
mod photos;
mod prefetch;
mod prepare;
mod represent;

use super::Catalog;
use crate::classifier::AttributeClassifier;
use crate::error::Result;
use crate::schema::Schema;
#[cfg(feature = "download")]
pub use download::Download;
use earlier::EarlierWork;
pub use options::DescribeOptions;
pub use outcome::{Described, UnknownLabel};
use photos::Encoded;
use represent::Describer;

impl Catalog {
    /// Gives each item its representation, from its photo, its words and its labels.
    ///
    /// Only new and changed photos are encoded. An item that cannot be described is reported in
    /// the result, and loses no other. If the photos are out of reach altogether, as a shop's
    /// URLs are unless they are fetched, the items are described from their words.
    ///
    /// # Errors
    /// No item could be described, or the encoder could not be loaded.
    pub fn describe(&mut self, classifier: &AttributeClassifier) -> Result<Described> {
        self.describe_with(classifier, &DescribeOptions::new())
    }

    /// As [`describe`](Self::describe), with photos at URLs, or saving and resuming.
    pub fn describe_with(
        &mut self,
        classifier: &AttributeClassifier,
        options: &DescribeOptions,
    ) -> Result<Described> {
        let mut earlier = EarlierWork::resume(self, options)?;
        let described = self.describe_photos(classifier, options, &mut earlier)?;
        earlier.finish(self, described)
    }

    /// Gives each item its representation from its words and labels alone. Nothing is downloaded.
    ///
    /// The schema is a model's, or the catalogue's own from [`infer_schema`](Self::infer_schema).
    pub fn describe_labels(&mut self, schema: &Schema) -> Result<Described> {
        Describer::from_labels(schema).describe_all(self, Encoded::default())
    }

    fn describe_photos(
        &mut self,
        classifier: &AttributeClassifier,
        options: &DescribeOptions,
        earlier: &mut EarlierWork,
    ) -> Result<Described> {
        if let Some(folder) = &options.image_folder {
            image_folder::find_copies(&mut self.items, folder)?;
        }
        let encoded = photos::encode(&mut self.items, classifier, options, earlier)?;
        options.cancel.check()?;
        let describer = Describer::from_photos(classifier);
        classifier
            .encoder()
            .on_pool(|| describer.describe_all(self, encoded))
    }
}
