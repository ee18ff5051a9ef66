//! From photos to named attributes.

mod fit;
mod heads;
#[cfg(feature = "words")]
mod words;

use std::path::Path;
use std::sync::Arc;

use burn::tensor::Device;

use crate::encoder::{Embedding, Encoder};
use crate::error::{Error, Result, require};
use crate::photo::Photo;
use crate::representation::{Given, Labels, SemanticRepresentation};
use crate::schema::Schema;
use crate::store::Saved;
use heads::Heads;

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
}

impl AttributeClassifier {
    /// The built-in heads, ready to use. The first call on a machine downloads the encoder's
    /// weights, 813 MB, into the Hugging Face cache.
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
        let saved = Saved::embedded(
            include_bytes!("../../assets/classifier.sartor"),
            heads::KIND,
        )?;
        Ok(Self::new(Heads::read(&saved)?, encoder))
    }

    /// Heads from [`save`](Self::save).
    pub fn load(path: impl AsRef<Path>, encoder: Encoder) -> Result<Self> {
        Ok(Self::new(
            Heads::read(&Saved::open(path.as_ref(), heads::KIND)?)?,
            encoder,
        ))
    }

    /// Saves the schema and the heads, but not the encoder. The file is replaced atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.heads.save(path.as_ref())
    }

    fn new(heads: Heads, encoder: Encoder) -> Self {
        Self {
            encoder,
            heads: Arc::new(heads),
        }
    }

    /// What its representations are written in.
    pub fn schema(&self) -> &Schema {
        &self.heads.schema
    }

    /// The encoder under the heads.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// Describes the one garment in a photo.
    ///
    /// # Errors
    /// [`Error::Io`] or [`Error::Photo`] if it cannot be read, and [`Error::NotClothing`] if it
    /// shows nothing of any role.
    pub fn describe<'a>(&self, photo: impl Into<Photo<'a>>) -> Result<SemanticRepresentation> {
        self.describe_with(photo, &Labels::new())
    }

    /// Describes a garment of which something is known. Labels win over the photo, and with a
    /// role or a category the photo is never refused.
    pub fn describe_with<'a>(
        &self,
        photo: impl Into<Photo<'a>>,
        labels: &Labels,
    ) -> Result<SemanticRepresentation> {
        let (photo, given) = (photo.into(), labels.resolve(self.schema())?);
        self.represent(&photo.name(), &self.encoder.embed(photo)?, &given)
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
        let names: Vec<_> = photos.iter().map(Photo::name).collect();
        let describe = |(embedding, name): (Result<_>, String)| {
            self.represent(&name, &embedding?, &Given::default())
        };
        Ok(self
            .encoder
            .embed_batch(photos)?
            .into_iter()
            .zip(names)
            .map(describe)
            .collect())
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
        let examples = examples
            .into_iter()
            .map(|(embedding, labels)| Ok((embedding, labels.resolve(self.schema())?)));
        let heads = fit::fit(
            &self.heads,
            &examples.collect::<Result<Vec<_>>>()?,
            caution,
            self.encoder.device(),
        )?;
        Ok(Self::new(heads, self.encoder.clone()))
    }

    pub(crate) fn represent(
        &self,
        photo: &str,
        embedding: &Embedding,
        given: &Given,
    ) -> Result<SemanticRepresentation> {
        let mut reading = self.heads.look(embedding, given)?;
        if reading.refused {
            return Err(Error::NotClothing {
                photo: photo.into(),
            });
        }
        reading.garment.apply(given);
        Ok(reading.garment)
    }

    /// The photo's attributes with no labels and no refusal.
    pub(crate) fn guess(&self, embedding: &Embedding) -> Result<SemanticRepresentation> {
        Ok(self.heads.look(embedding, &Given::default())?.garment)
    }

    /// Checks, before long work, that the heads can read the encoder's output.
    pub(crate) fn tower(&self) -> Result<u32> {
        match self.encoder.checksum()? == self.heads.tower {
            true => Ok(self.heads.tower),
            false => Err(Error::Mismatch(
                "the classifier was made for other encoder weights than these".into(),
            )),
        }
    }
}

impl std::fmt::Debug for AttributeClassifier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AttributeClassifier")
            .field("encoder", &self.encoder)
            .finish_non_exhaustive()
    }
}
