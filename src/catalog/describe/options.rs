//! The settings of a describing run.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[cfg(feature = "download")]
use super::Download;
use crate::error::Cause;
use crate::progress::Cancel;
use crate::schema::Schema;

/// How many calls of a caller's own fetching function run at once.
const FETCHES_AT_ONCE: usize = 6;

/// A function from a URL to the bytes of a photo.
pub type Fetch = dyn Fn(&str) -> Result<Vec<u8>, Cause> + Send + Sync;

/// A way to get photos that are URLs.
pub struct Fetcher {
    pub fetch: Arc<Fetch>,
    pub at_once: usize,
}

/// Settings for [`Catalog::describe_with`](crate::Catalog::describe_with) and
/// [`Catalog::prepare`](crate::Catalog::prepare).
///
/// Its serde form leaves out the fetching function and the cancel switch.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DescribeOptions {
    #[serde(skip)]
    fetch: Option<Arc<Fetch>>,
    #[cfg(feature = "download")]
    download: Option<Download>,
    pub(super) image_folder: Option<PathBuf>,
    pub(super) save_to: Option<PathBuf>,
    pub(super) afresh: bool,
    pub(super) label_schema: Option<Schema>,
    #[serde(skip)]
    pub(super) cancel: Cancel,
}

impl DescribeOptions {
    /// The defaults: photos are files, nothing is fetched, and nothing is saved.
    pub fn new() -> Self {
        Self::default()
    }

    /// Downloads the photos that are URLs, while those that have arrived are encoded. A URL that
    /// has been described is taken not to change.
    #[cfg(feature = "download")]
    pub fn download(mut self, download: Download) -> Self {
        self.download = Some(download);
        self
    }

    /// Gets the photos that are URLs through this function, in place of downloading them. It is
    /// called from a few threads at once.
    pub fn fetch(
        mut self,
        fetch: impl Fn(&str) -> Result<Vec<u8>, Cause> + Send + Sync + 'static,
    ) -> Self {
        self.fetch = Some(Arc::new(fetch));
        self
    }

    /// Finds photos in this folder, under the file name that each URL or missing path ends with.
    pub fn image_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.image_folder = Some(folder.into());
        self
    }

    /// Saves the catalogue here. Photos that this file or a killed run already has are not
    /// encoded again, and the embeddings and corrections of the file's items are carried over.
    pub fn save_to(mut self, path: impl Into<PathBuf>) -> Self {
        self.save_to = Some(path.into());
        self
    }

    /// Makes [`prepare`](crate::Catalog::prepare) describe a catalogue that is described already,
    /// as it must for other heads or more attributes.
    pub fn afresh(mut self, afresh: bool) -> Self {
        self.afresh = afresh;
        self
    }

    /// The schema in which [`prepare`](crate::Catalog::prepare) describes a catalogue that has no
    /// photos, when it is given no model.
    pub fn label_schema(mut self, schema: Schema) -> Self {
        self.label_schema = Some(schema);
        self
    }

    /// Lets another thread stop the run. With [`save_to`](Self::save_to), the next run resumes it.
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.cancel = cancel;
        self
    }

    /// The way to get photos that are URLs, if one was given.
    pub(super) fn fetcher(&self) -> crate::Result<Option<Fetcher>> {
        if let Some(fetch) = &self.fetch {
            return Ok(Some(Fetcher {
                fetch: fetch.clone(),
                at_once: FETCHES_AT_ONCE,
            }));
        }
        #[cfg(feature = "download")]
        if let Some(download) = &self.download {
            return download.fetcher(self.cancel.clone()).map(Some);
        }
        Ok(None)
    }
}

impl std::fmt::Debug for DescribeOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DescribeOptions")
            .field("image_folder", &self.image_folder)
            .field("save_to", &self.save_to)
            .field("afresh", &self.afresh)
            .finish_non_exhaustive()
    }
}
