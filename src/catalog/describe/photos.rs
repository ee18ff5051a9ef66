//! Decides which photos have to be encoded, and encodes them.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use rayon::prelude::*;

use super::DescribeOptions;
use super::cache::{EmbeddingCache, is_usable};
use super::earlier::EarlierWork;
use super::prefetch::Prefetcher;
use super::represent::KnownLabels;
use crate::catalog::Item;
use crate::catalog::record::{Location, Stamp};
use crate::classifier::{AttributeClassifier, Subject};
use crate::encoder::Embedding;
use crate::error::{Cause, Error, Result};
use crate::photo::Photo;
use crate::schema::Schema;

const HOW_TO_GET_URLS: &str = "ask for them to be downloaded (--download), or give a folder of \
    the files (--images) or a function that fetches them";

/// What became of the photos. Items are named by their positions.
#[derive(Default)]
pub struct Encoded {
    /// How many photos went through the encoder.
    pub count: usize,
    /// Why an item's photo could not be read.
    pub failures: HashMap<usize, Error>,
    /// Items that have no embedding, because their photos were not even tried.
    pub out_of_reach: HashSet<usize>,
    /// Why those were not tried.
    pub why_out_of_reach: Option<String>,
}

/// A garment to find in a photo. Several items may need the same one.
#[derive(PartialEq, Eq, Hash)]
struct Need {
    photo: Location,
    /// The garment's role, if labels give it. It says which of a person's garments is meant.
    role: Option<String>,
}

/// A need that has to go to the encoder.
struct Job {
    need: Need,
    items: Vec<usize>,
    /// For a URL, its number among those that are fetched.
    fetch_number: usize,
}

/// Gives an embedding to each item whose photo is new or has changed. An item whose photo cannot
/// be read keeps the embedding that it has.
pub fn encode(
    items: &mut [Item],
    classifier: &AttributeClassifier,
    options: &DescribeOptions,
    earlier: &mut EarlierWork,
) -> Result<Encoded> {
    let fetcher = options.fetcher()?;
    let photos_were_asked_for = fetcher.is_some() || options.image_folder.is_some();
    let any_file_exists = items
        .par_iter()
        .any(|item| item.photo().is_some_and(|path| path.exists()));
    let mut run = Run {
        items,
        tower: classifier.tower()?,
        encoded: Encoded::default(),
    };
    let reach = Reach {
        urls: photos_were_asked_for,
        files: photos_were_asked_for || any_file_exists,
    };

    let mut jobs = Vec::new();
    let mut urls = Vec::new();
    for (need, items) in run.needs(classifier.schema(), reach, &mut earlier.cache) {
        let job = Job {
            need,
            items,
            fetch_number: urls.len(),
        };
        if run.settle_without_encoder(&job, fetcher.is_some(), &earlier.cache) {
            continue;
        }
        if let Location::Url(url) = &job.need.photo {
            urls.push(url.clone());
        }
        jobs.push(job);
    }
    let prefetcher = fetcher.map(|fetcher| Prefetcher::new(urls, &fetcher, &options.cancel));
    run.encode(&jobs, classifier, prefetcher.as_ref(), options, earlier)?;
    run.finish()
}

/// Which kinds of photo are worth trying. A kind that is out of reach as a whole is nobody's
/// mistake: an export has URLs, or paths on the shop's server. Words describe those items.
#[derive(Clone, Copy)]
struct Reach {
    urls: bool,
    files: bool,
}

struct Run<'a> {
    items: &'a mut [Item],
    tower: u32,
    encoded: Encoded,
}

/// A photo's stamp, and whether the encoder has to look at it.
struct Stamped {
    stamp: Stamp,
    is_new: bool,
}

impl Run<'_> {
    /// What has to be read, with the items that wait for each.
    fn needs(
        &mut self,
        schema: &Schema,
        reach: Reach,
        cache: &mut EmbeddingCache,
    ) -> IndexMap<Need, Vec<usize>> {
        let mut candidates = Vec::new();
        for (position, item) in self.items.iter().enumerate() {
            let Some(photo) = photo_to_read(item) else {
                continue;
            };
            let is_in_reach = match &photo {
                Location::Url(url) => reach.urls || cache.has(Stamp::of_url(url).content),
                Location::Path(_) => reach.files,
            };
            if is_in_reach || item.embedding.is_some() {
                candidates.push((position, photo));
            } else {
                self.encoded.out_of_reach.insert(position);
                self.encoded
                    .why_out_of_reach
                    .get_or_insert_with(|| why_out_of_reach(&photo));
            }
        }

        let found: Vec<Option<(usize, Need)>> = candidates
            .into_par_iter()
            .map(|(position, photo)| {
                let need = need_of(&self.items[position], photo, schema, self.tower)?;
                Some((position, need))
            })
            .collect();
        let mut needs: IndexMap<Need, Vec<usize>> = IndexMap::new();
        for (position, need) in found.into_iter().flatten() {
            // A photo that was only touched or renamed will be known by its content.
            cache.insert_item(&self.items[position]);
            needs.entry(need).or_default().push(position);
        }
        needs
    }

    /// Deals with a job whose outcome is plain already, and returns whether it did. The encoder
    /// is loaded only if some job is left.
    fn settle_without_encoder(
        &mut self,
        job: &Job,
        can_fetch: bool,
        cache: &EmbeddingCache,
    ) -> bool {
        let failure: Cause = match &job.need.photo {
            Location::Path(path) => match path.metadata() {
                Ok(_) => return false,
                Err(error) => error.into(),
            },
            Location::Url(url) => {
                let stamp = Stamp::of_url(url);
                if let Some(known) = cache.get(stamp.content, self.tower, job.need.role.as_deref())
                {
                    self.succeed(job, stamp, known);
                    return true;
                }
                if can_fetch {
                    return false;
                }
                "it is in no image folder, and was not downloaded".into()
            }
        };
        let error = Error::Photo {
            photo: job.need.photo.name(),
            source: failure,
        };
        self.fail(job, &error);
        true
    }

    fn encode(
        &mut self,
        jobs: &[Job],
        classifier: &AttributeClassifier,
        prefetcher: Option<&Prefetcher>,
        options: &DescribeOptions,
        earlier: &mut EarlierWork,
    ) -> Result<()> {
        let tower = self.tower;
        let mut waiting = jobs.iter();
        classifier.embed_garments(
            jobs,
            |job| {
                options.cancel.check()?;
                let (stamp, bytes) = read(job, prefetcher)?;
                let known = earlier
                    .cache
                    .get(stamp.content, tower, job.need.role.as_deref());
                let is_new = known.is_none();
                let subject = match known {
                    Some(embedding) => Subject::Known(embedding.clone()),
                    None => Subject::Photo {
                        photo: Photo::from(bytes),
                        role: job.need.role.clone(),
                    },
                };
                Ok((Stamped { stamp, is_new }, subject))
            },
            |results| {
                for (result, job) in results.into_iter().zip(&mut waiting) {
                    match result {
                        Ok((stamped, embedding)) => {
                            self.encoded.count += usize::from(stamped.is_new);
                            if let Some(journal) = &mut earlier.journal
                                && stamped.is_new
                            {
                                journal.append(stamped.stamp.content, &embedding)?;
                            }
                            self.succeed(job, stamped.stamp, &embedding);
                        }
                        Err(error) => self.fail(job, &error),
                    }
                }
                options.cancel.check()
            },
        )
    }

    fn succeed(&mut self, job: &Job, stamp: Stamp, embedding: &Embedding) {
        for &position in &job.items {
            let item = &mut self.items[position];
            item.embedding = Some(embedding.clone());
            item.record.stamp = Some(stamp);
            item.record.photo_changed = false;
        }
    }

    fn fail(&mut self, job: &Job, error: &Error) {
        for &position in &job.items {
            let copy = copy_of(error, job.need.photo.name());
            self.encoded.failures.insert(position, copy);
        }
    }

    /// If photos were tried and not one item has an embedding, the fault is not in the photos.
    fn finish(self) -> Result<Encoded> {
        let failures = &self.encoded.failures;
        if let Some(first) = failures.keys().min()
            && self.items.iter().all(|item| item.embedding.is_none())
        {
            let count = failures.len();
            let example = &failures[first];
            return Err(Error::Empty(format!(
                "none of the {count} photos could be read; {example}"
            )));
        }
        Ok(self.encoded)
    }
}

/// An item's photo: its local copy if it has one, or else what its source gave.
fn photo_to_read(item: &Item) -> Option<Location> {
    match &item.record.local_copy {
        Some(copy) => Some(Location::Path(copy.clone())),
        None => item.record.photo.clone(),
    }
}

fn why_out_of_reach(example: &Location) -> String {
    match example {
        Location::Url(url) => format!("the photos are URLs, such as {url}; {HOW_TO_GET_URLS}"),
        Location::Path(path) => format!(
            "none of the photos is there, such as {}; give the folder that they are in (--images)",
            path.display()
        ),
    }
}

/// What an item needs from its photo, unless it has that already or is not a garment.
fn need_of(item: &Item, photo: Location, schema: &Schema, tower: u32) -> Option<Need> {
    let labels = KnownLabels::of(item, schema, true, |_, _| ()).labels;
    if labels.not_clothes.is_some() {
        return None;
    }
    let role = labels
        .settled_role(schema)
        .map(|role| schema.roles()[role].name.clone());
    let has_it = item
        .embedding()
        .is_some_and(|embedding| is_usable(embedding, tower, role.as_deref()));
    if has_it && !photo_has_changed(item) {
        return None;
    }
    Some(Need { photo, role })
}

/// A photo that has gone has not changed, and nor has one whose embedding was made elsewhere.
fn photo_has_changed(item: &Item) -> bool {
    if item.record.photo_changed {
        return true;
    }
    match (
        item.record.stamp,
        item.photo().and_then(Stamp::size_and_time),
    ) {
        (Some(stamp), Some(now)) => stamp.file != Some(now),
        _ => false,
    }
}

fn read(job: &Job, prefetcher: Option<&Prefetcher>) -> Result<(Stamp, Vec<u8>)> {
    match (&job.need.photo, prefetcher) {
        (Location::Path(path), _) => Stamp::read(path),
        (Location::Url(url), Some(prefetcher)) => match prefetcher.take(job.fetch_number) {
            Ok(bytes) => Ok((Stamp::of_url(url), bytes)),
            Err(source) => Err(Error::Photo {
                photo: url.clone(),
                source,
            }),
        },
        (Location::Url(url), None) => Err(Error::invalid(url, HOW_TO_GET_URLS)),
    }
}

/// Errors cannot be cloned, and each item that shares a photo needs one that names it.
fn copy_of(error: &Error, photo: String) -> Error {
    let reason = match error {
        Error::SeveralGarments { found, .. } => {
            let found = found.clone();
            return Error::SeveralGarments { photo, found };
        }
        Error::NotClothing { .. } => return Error::NotClothing { photo },
        Error::Photo { source, .. } => source.to_string(),
        Error::Io { source, .. } => source.to_string(),
        other => other.to_string(),
    };
    Error::Photo {
        photo,
        source: reason.into(),
    }
}
