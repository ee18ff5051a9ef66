//! From photos to named attributes.

mod fit;
mod heads;
mod outfit;
mod subject;
#[cfg(feature = "words")]
mod words;
mod worn;

use std::path::Path;
use std::sync::Arc;

use burn::tensor::Device;

use crate::encoder::{Embedding, Encoder};
use crate::error::{Error, Result, require};
use crate::finder::GarmentFinder;
use crate::photo::Photo;
use crate::representation::{Labels, ResolvedLabels, SemanticRepresentation};
use crate::schema::Schema;
use crate::store::Saved;
use fit::LabelledPhoto;
use heads::Heads;
pub use outfit::{FoundGarment, ScoredOutfit, WornOutfit};
pub(crate) use subject::Subject;

/// Turns a garment's photo into a [`SemanticRepresentation`]: one pass of the [`Encoder`], and
/// then a head h_q for each attribute. Clones share their weights.
///
/// ```no_run
/// use sartor::{AttributeClassifier, Labels};
///
/// let classifier = AttributeClassifier::pretrained(&sartor::cpu())?;
/// let garment = classifier.describe("shirt.jpg")?;
/// println!("{garment}; colour {:?}", garment.most_likely("colour"));
/// let known = classifier.describe_with("shirt.jpg", &Labels::new().category("blouse"))?;
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone)]
pub struct AttributeClassifier {
    encoder: Encoder,
    heads: Arc<Heads>,
    finder: GarmentFinder,
}

impl AttributeClassifier {
    /// The built-in heads, ready to use. The first call on a machine downloads the encoder's
    /// weights, 372 MB, into the Hugging Face cache.
    pub fn pretrained(device: &Device) -> Result<Self> {
        let encoder = Encoder::builder(device).build()?;
        encoder.load()?;
        Self::pretrained_with(encoder)
    }

    /// The built-in heads on an encoder with your own settings: a progress callback, a weights
    /// folder, offline mode or a thread count.
    ///
    /// ```no_run
    /// use sartor::{AttributeClassifier, Encoder};
    ///
    /// let encoder = Encoder::builder(&sartor::cpu()).threads(4).progress(|p| eprintln!("{p:?}"));
    /// let classifier = AttributeClassifier::pretrained_with(encoder.build()?)?;
    /// # Ok::<(), sartor::Error>(())
    /// ```
    pub fn pretrained_with(encoder: Encoder) -> Result<Self> {
        let bytes = include_bytes!("../../assets/classifier.sartor");
        let saved = Saved::embedded(bytes, heads::KIND)?;
        Self::new(Heads::read(&saved)?, encoder)
    }

    /// Heads from [`save`](Self::save).
    pub fn load(path: impl AsRef<Path>, encoder: Encoder) -> Result<Self> {
        let saved = Saved::open(path.as_ref(), heads::KIND)?;
        Self::new(Heads::read(&saved)?, encoder)
    }

    /// Saves the schema and the heads, but not the encoder or the finder. The file is replaced
    /// atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.heads.save(path.as_ref())
    }

    fn new(heads: Heads, encoder: Encoder) -> Result<Self> {
        Ok(Self {
            finder: GarmentFinder::pretrained(encoder.device())?,
            encoder,
            heads: Arc::new(heads),
        })
    }

    fn with_heads(&self, heads: Heads) -> Self {
        Self {
            heads: Arc::new(heads),
            ..self.clone()
        }
    }

    /// This classifier with a finder of your own in place of the built-in one.
    ///
    /// # Errors
    /// [`Error::Mismatch`] if the finder was trained on other encoder weights than the heads.
    pub fn with_finder(&self, finder: GarmentFinder) -> Result<Self> {
        if finder.tower() != self.heads.tower {
            return Err(Error::Mismatch(
                "the finder was made for other encoder weights than the classifier".into(),
            ));
        }
        Ok(Self {
            finder,
            ..self.clone()
        })
    }

    /// What its representations are written in.
    pub fn schema(&self) -> &Schema {
        &self.heads.schema
    }

    /// The encoder under the heads.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// What finds the garments in a photo of a person.
    pub fn finder(&self) -> &GarmentFinder {
        &self.finder
    }

    /// Describes the one garment in a photo. If a person is wearing it, it is cut out first.
    ///
    /// # Errors
    /// [`Error::Io`] or [`Error::Photo`] if it cannot be read, [`Error::NotClothing`] if it shows
    /// nothing of any role, and [`Error::SeveralGarments`] if it shows a person on whom no garment
    /// clearly dominates. [`describe_outfit`](Self::describe_outfit) reads such a photo.
    pub fn describe<'a>(&self, photo: impl Into<Photo<'a>>) -> Result<SemanticRepresentation> {
        self.describe_with(photo, &Labels::new())
    }

    /// Describes a garment of which something is known. Labels win over the photo. A role or a
    /// category also picks the garment out from the others that a person wears, and with one the
    /// photo is never refused as not being clothing.
    pub fn describe_with<'a>(
        &self,
        photo: impl Into<Photo<'a>>,
        labels: &Labels,
    ) -> Result<SemanticRepresentation> {
        let photo = photo.into();
        let labels = labels.resolve(self.schema())?;
        let embedding = self.embed_subject(&photo, labels.settled_role(self.schema()))?;
        self.represent(&photo.name(), &embedding, &labels)
    }

    /// Describes many photos, in bounded memory. Each has its own result, in order.
    ///
    /// # Errors
    /// The outer error is the encoder's own: no weights, or a failed device.
    pub fn describe_batch<'a>(
        &self,
        photos: impl IntoIterator<Item = impl Into<Photo<'a>>>,
    ) -> Result<Vec<Result<SemanticRepresentation>>> {
        let photos: Vec<Photo> = photos.into_iter().map(Into::into).collect();
        let borrowed: Vec<&Photo> = photos.iter().collect();
        let no_labels = ResolvedLabels::default();
        let mut garments = Vec::with_capacity(photos.len());
        self.embed_garments(
            &borrowed,
            |photo| {
                let subject = Subject::Photo {
                    photo: photo.borrowed(),
                    role: None,
                };
                Ok((photo.name(), subject))
            },
            |chunk| {
                for result in chunk {
                    garments.push(result.and_then(|(name, embedding)| {
                        self.represent(&name, &embedding, &no_labels)
                    }));
                }
                Ok(())
            },
        )?;
        Ok(garments)
    }

    /// Describes a garment from the stored embedding of its photo. The encoder is not used.
    pub fn describe_embedding(
        &self,
        embedding: &Embedding,
        labels: &Labels,
    ) -> Result<SemanticRepresentation> {
        self.represent("embedding", embedding, &labels.resolve(self.schema())?)
    }

    /// This classifier with its heads refined on labelled photos. Labels may be few, partial and
    /// imbalanced; where one has several elements, any of them counts as right.
    ///
    /// A model trained on the old heads refuses the new ones' output, so train it again.
    pub fn fit<'a>(
        &self,
        examples: impl IntoIterator<Item = (&'a Embedding, Labels)>,
    ) -> Result<Self> {
        self.fit_with(examples, fit::CAUTION)
    }

    /// As [`fit`](Self::fit), which has a `caution` of 0.1. More keeps the heads nearer to what
    /// they were, which is better for photos unlike the examples: try 2.
    pub fn fit_with<'a>(
        &self,
        examples: impl IntoIterator<Item = (&'a Embedding, Labels)>,
        caution: f32,
    ) -> Result<Self> {
        require(
            (0.0..=1e6).contains(&caution),
            "caution",
            "must be from 0 to a million",
        )?;
        let mut photos = Vec::new();
        for (embedding, labels) in examples {
            let labels = labels.resolve(self.schema())?;
            photos.push(LabelledPhoto { embedding, labels });
        }
        let heads = fit::fit(&self.heads, &photos, caution, self.encoder.device())?;
        Ok(self.with_heads(heads))
    }

    /// The garment that an embedding shows, with the labels applied. `photo` is for errors.
    pub(crate) fn represent(
        &self,
        photo: &str,
        embedding: &Embedding,
        labels: &ResolvedLabels,
    ) -> Result<SemanticRepresentation> {
        let reading = self.read(embedding, labels.settled_role(self.schema()))?;
        if reading.refused {
            return Err(Error::NotClothing {
                photo: photo.into(),
            });
        }
        let mut garment = reading.garment;
        if let Some(cutout) = embedding.cutout() {
            worn::forget_unseen(&mut garment, cutout);
        }
        garment.apply(labels);
        Ok(garment)
    }

    /// The photo's attributes with no labels, no refusal and nothing left unknown.
    pub(crate) fn guess(&self, embedding: &Embedding) -> Result<SemanticRepresentation> {
        Ok(self.read(embedding, None)?.garment)
    }

    fn read(&self, embedding: &Embedding, role: Option<usize>) -> Result<Reading> {
        let input = self.heads.input(embedding)?;
        let logits = self.logits(embedding, &input);
        let found_role = embedding.cutout().and_then(|cutout| cutout.role.as_deref());
        let known_role = role.or(found_role.and_then(|name| self.schema().find_role(name)));
        let mut refused = false;
        let role = known_role.unwrap_or_else(|| {
            let vote = self.heads.vote_on_role(&input, &logits);
            refused = vote.refused;
            vote.role
        });
        Ok(Reading {
            garment: self.heads.garment(role, logits),
            refused,
        })
    }

    /// Checks, before long work, that the heads can read the encoder's output.
    pub(crate) fn tower(&self) -> Result<u32> {
        if self.encoder.checksum()? != self.heads.tower {
            return Err(Error::Mismatch(
                "the classifier was made for other encoder weights than these".into(),
            ));
        }
        Ok(self.heads.tower)
    }
}

/// What the heads see in a photo, before any label is applied.
struct Reading {
    garment: SemanticRepresentation,
    /// Nothing of any role is in the photo.
    refused: bool,
}

impl std::fmt::Debug for AttributeClassifier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AttributeClassifier")
            .field("encoder", &self.encoder)
            .finish_non_exhaustive()
    }
}
