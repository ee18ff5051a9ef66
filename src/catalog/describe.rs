//! Gives a catalogue's items their representations, encoding each photo only once.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::item::{Location, Stamp};
use super::journal::Journal;
use super::{Catalog, Item};
use crate::classifier::AttributeClassifier;
use crate::encoder::{Embedding, Prepared};
use crate::error::{Cause, Error, Result};
use crate::math::fingerprint;
use crate::photo::{self, Photo};
use crate::representation::{Given, SemanticRepresentation};
use crate::schema::{Schema, fold};

type Fetch = dyn Fn(&str) -> Result<Vec<u8>, Cause> + Send + Sync;

/// Settings for [`Catalog::describe_with`].
#[derive(Clone, Default)]
pub struct DescribeOptions {
    fetch: Option<Arc<Fetch>>,
    image_folder: Option<PathBuf>,
    save_to: Option<PathBuf>,
}

impl DescribeOptions {
    /// The defaults: photos are files, and nothing is saved.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gets photos that are URLs through this function. The crate fetches none itself. A URL that
    /// has been described is taken not to change.
    pub fn fetch(
        self,
        fetch: impl Fn(&str) -> Result<Vec<u8>, Cause> + Send + Sync + 'static,
    ) -> Self {
        Self {
            fetch: Some(Arc::new(fetch)),
            ..self
        }
    }

    /// Finds photos that are URLs in this folder, under the file name that each URL ends with.
    pub fn image_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            image_folder: Some(folder.into()),
            ..self
        }
    }

    /// Saves the catalogue here. Photos that this file or a killed run already has are not
    /// encoded again.
    pub fn save_to(self, path: impl Into<PathBuf>) -> Self {
        Self {
            save_to: Some(path.into()),
            ..self
        }
    }
}

impl std::fmt::Debug for DescribeOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DescribeOptions")
            .field("image_folder", &self.image_folder)
            .field("save_to", &self.save_to)
            .finish_non_exhaustive()
    }
}

/// What describing a catalogue did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Described {
    /// Items that now have a representation.
    pub items: usize,
    /// Photos that went through the encoder in this call.
    pub encoded: usize,
    /// The id of each item that has none, and why. They stay in the catalogue.
    pub skipped: Vec<(String, Error)>,
    /// Labels that the schema does not know, which were left to the photo.
    pub unknown_labels: Vec<UnknownLabel>,
}

/// A label that the schema does not know.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct UnknownLabel {
    /// Its column.
    pub column: String,
    /// Its text.
    pub label: String,
    /// How many items have it.
    pub count: usize,
}

/// A fingerprint of a file's size and time of change.
fn file_stamp(path: &Path) -> Option<u64> {
    let file = path.metadata().ok()?;
    let changed = file
        .modified()
        .ok()?
        .duration_since(std::time::UNIX_EPOCH)
        .ok()?;
    Some(fingerprint([
        changed.as_nanos().to_le_bytes(),
        u128::from(file.len()).to_le_bytes(),
    ]))
}

/// An embedding is kept while its photo is unchanged, and also if the photo has gone.
fn is_current(item: &Item, tower: u32) -> bool {
    let unchanged = || {
        item.photo().and_then(file_stamp).is_none_or(|file| {
            item.record
                .stamp
                .is_some_and(|stamp| stamp.file == Some(file))
        })
    };
    item.embedding()
        .is_some_and(|embedding| embedding.tower == tower)
        && (item.record.stamp.is_none() || unchanged())
}

/// Points each URL at its file in `folder`. Two URLs with one file name cannot be told apart there.
fn localise(items: &mut [Item], folder: &Path) -> Result<()> {
    let mut urls: HashMap<String, String> = HashMap::new();
    let mut paths = Vec::new();
    for (position, item) in items.iter().enumerate() {
        let Some(Location::Url(url)) = &item.record.photo else {
            continue;
        };
        let url = url.split(['?', '#']).next().unwrap_or(url);
        let name = url.rsplit(['/', '\\']).next().unwrap_or(url);
        let other = urls.entry(name.into()).or_insert_with(|| url.into());
        if other != url {
            return Err(Error::invalid(
                "image folder",
                format!(
                    "{other} and {url} have the same file name; give a fetch function, or paths"
                ),
            ));
        }
        let spaced = folder.join(name.replace("%20", " "));
        paths.push((
            position,
            if spaced.exists() {
                spaced
            } else {
                folder.join(name)
            },
        ));
    }
    paths
        .into_iter()
        .for_each(|(position, path)| items[position].record.photo = Some(Location::path(&path)));
    Ok(())
}

impl Catalog {
    /// Gives each item its representation, from its photo and its labels.
    ///
    /// Only new and changed photos are encoded. An item that cannot be described is reported in
    /// the result, and loses no other.
    ///
    /// # Errors
    /// No photo could be read, the photos are URLs, or the encoder could not be loaded.
    pub fn describe(&mut self, classifier: &AttributeClassifier) -> Result<Described> {
        self.describe_with(classifier, &DescribeOptions::new())
    }

    /// As [`describe`](Self::describe), with photos at URLs, or saving and resuming.
    pub fn describe_with(
        &mut self,
        classifier: &AttributeClassifier,
        options: &DescribeOptions,
    ) -> Result<Described> {
        let mut known = HashMap::new();
        let mut journal = None;
        if let Some(path) = &options.save_to {
            if path.metadata().is_ok_and(|file| file.len() > 0) {
                known.extend(
                    Self::load(path)?
                        .items
                        .into_iter()
                        .filter_map(|item| Some((item.record.stamp?.content, item.embedding?))),
                );
            }
            journal = Some(Journal::open(path, &mut known)?);
        }
        if let Some(folder) = &options.image_folder {
            localise(&mut self.items, folder)?;
        }
        let (encoded, failures) = self.encode(classifier, options, known, &mut journal)?;
        let describe = |item: &Item, given: &Given| {
            let photo = item.record.photo.as_ref();
            let name = || photo.map_or_else(|| item.id().into(), Location::name);
            match (
                photo.and_then(|photo| failures.get(photo)),
                item.embedding(),
            ) {
                (Some(reason), _) => Err(Error::Photo {
                    photo: name(),
                    source: reason.clone().into(),
                }),
                (None, Some(embedding)) => classifier.represent(&name(), embedding, given),
                (None, None) => from_labels(item, classifier.schema(), given),
            }
        };
        let described = classifier
            .encoder()
            .on_pool(|| self.represent(classifier.schema(), describe))?;
        if let Some((path, journal)) = options.save_to.as_ref().zip(journal) {
            self.save(path)?;
            journal.finish()?;
        }
        Ok(Described {
            encoded,
            ..described
        })
    }

    /// Gives each item its representation from its labels alone. Nothing is downloaded.
    ///
    /// The schema is a model's, or the catalogue's own from [`infer_schema`](Self::infer_schema).
    pub fn describe_labels(&mut self, schema: &Schema) -> Result<Described> {
        self.represent(schema, |item, given| from_labels(item, schema, given))
    }

    /// Returns how many photos were encoded, and why each of the others could not be.
    fn encode(
        &mut self,
        classifier: &AttributeClassifier,
        options: &DescribeOptions,
        mut known: HashMap<u64, Embedding>,
        journal: &mut Option<Journal>,
    ) -> Result<(usize, HashMap<Location, String>)> {
        let tower = classifier.tower()?;
        known.retain(|_, embedding| embedding.tower == tower);
        let mut stale: IndexMap<Location, Vec<usize>> = IndexMap::new();
        for (position, item) in self
            .items
            .iter()
            .enumerate()
            .filter(|(_, item)| !is_current(item, tower))
        {
            item.record
                .photo
                .iter()
                .for_each(|photo| stale.entry(photo.clone()).or_default().push(position));
            let own = item
                .record
                .stamp
                .zip(item.embedding.clone())
                .filter(|(_, embedding)| embedding.tower == tower);
            known.extend(own.map(|(stamp, embedding)| (stamp.content, embedding)));
        }
        let photos: Vec<_> = stale.keys().collect();
        let unreachable = |photo: &&&Location| matches!(photo, Location::Url(url) if !known.contains_key(&fingerprint([url])));
        if let Some(url) = photos
            .iter()
            .filter(|_| options.fetch.is_none())
            .find(unreachable)
        {
            let reason = format!(
                "they are URLs, such as {}; give a folder of the files, or a function that fetches them",
                url.name()
            );
            return Err(Error::invalid("photos", reason));
        }
        let prepare = |photo: &&Location, side| {
            let (stamp, bytes) = match photo {
                Location::Url(url) => (
                    Stamp {
                        content: fingerprint([url]),
                        file: None,
                    },
                    Vec::new(),
                ),
                Location::Path(path) => {
                    let (file, bytes) = (file_stamp(path), photo::read(path)?);
                    (
                        Stamp {
                            content: fingerprint([&bytes]),
                            file,
                        },
                        bytes,
                    )
                }
            };
            let bytes = match (known.get(&stamp.content), photo, &options.fetch) {
                (Some(embedding), ..) => return Ok((stamp, Prepared::Known(embedding.clone()))),
                (None, Location::Url(url), Some(fetch)) => {
                    fetch(url).map_err(|source| Error::Photo {
                        photo: url.clone(),
                        source,
                    })?
                }
                _ => bytes,
            };
            Ok((stamp, Prepared::Pixels(Photo::from(bytes).pixels(side)?)))
        };
        let (mut waiting, mut encoded, mut failures) = (stale.iter(), 0, HashMap::new());
        classifier.encoder().stream(&photos, prepare, |chunk| {
            for (result, (photo, positions)) in chunk.into_iter().zip(&mut waiting) {
                let (stamp, embedding) = match result {
                    Ok(done) => done,
                    Err(error) => {
                        // The item's own error will name the photo, so only the cause is kept.
                        failures.insert(
                            photo.clone(),
                            match error {
                                Error::Photo { source, .. } => source.to_string(),
                                Error::Io { source, .. } => source.to_string(),
                                other => other.to_string(),
                            },
                        );
                        continue;
                    }
                };
                if !known.contains_key(&stamp.content) {
                    encoded += 1;
                    journal
                        .iter_mut()
                        .try_for_each(|journal| journal.append(stamp.content, &embedding))?;
                }
                for &position in positions {
                    (
                        self.items[position].record.stamp,
                        self.items[position].embedding,
                    ) = (Some(stamp), Some(embedding.clone()));
                }
            }
            Ok(())
        })?;
        match photos
            .first()
            .filter(|_| self.iter().all(|item| item.embedding.is_none()))
        {
            Some(photo) => Err(Error::Empty(format!(
                "none of the {} photos could be read; {}: {}",
                photos.len(),
                photo.name(),
                failures[*photo]
            ))),
            None => Ok((encoded, failures)),
        }
    }

    fn represent(
        &mut self,
        schema: &Schema,
        describe: impl Fn(&Item, &Given) -> Result<SemanticRepresentation> + Sync,
    ) -> Result<Described> {
        let one = |item| {
            let mut unknown = Vec::new();
            let given = Item::given(item, schema, |column, label| unknown.push((column, label)));
            (describe(item, &given), unknown)
        };
        let (results, unknown): (Vec<_>, Vec<_>) = self.items.par_iter().map(one).unzip();
        let mut counts: BTreeMap<_, UnknownLabel> = BTreeMap::new();
        for (column, label) in unknown.into_iter().flatten() {
            let first = || UnknownLabel {
                column: column.into(),
                label: label.into(),
                count: 0,
            };
            counts
                .entry((fold(column), fold(label)))
                .or_insert_with(first)
                .count += 1;
        }
        if !results.iter().any(Result::is_ok) {
            let first = results
                .into_iter()
                .find_map(Result::err)
                .map_or("the catalogue is empty".into(), |error| error.to_string());
            return Err(Error::Empty(format!("no item could be described; {first}")));
        }
        let mut described = Described {
            unknown_labels: counts.into_values().collect(),
            ..Described::default()
        };
        described
            .unknown_labels
            .sort_by_key(|unknown| std::cmp::Reverse(unknown.count));
        for (item, result) in self.items.iter_mut().zip(results) {
            item.representation = result
                .map_err(|error| described.skipped.push((item.id().into(), error)))
                .ok();
        }
        described.items = self.len() - described.skipped.len();
        self.schema = Some(schema.clone());
        Ok(described)
    }
}

/// An item with no labels keeps a representation that was made elsewhere.
fn from_labels(item: &Item, schema: &Schema, given: &Given) -> Result<SemanticRepresentation> {
    match (given.elements.is_empty(), item.representation()) {
        (true, Some(garment)) => Ok(garment.aligned(schema)?.into_owned()),
        (true, None) => Err(Error::invalid(
            item.id(),
            "it has no photo, and no label that the schema knows",
        )),
        (false, _) => SemanticRepresentation::from_given(schema, given)
            .map_err(|cause| Error::invalid(item.id(), cause)),
    }
}
