//! A whole outfit from one photo of a person.

use std::fmt;

use image::{DynamicImage, GrayImage};
use rayon::prelude::*;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::AttributeClassifier;
use super::subject::CutGarment;
use crate::encoder::Embedding;
use crate::error::{Error, Result};
use crate::finder::{Figure, Goal, cutout};
use crate::model::{CompatibilityModel, OutfitExplanation};
use crate::photo::{OpenPhoto, Photo, Region};
use crate::representation::{ResolvedLabels, SemanticRepresentation};

/// A photo is decoded with at least this many pixels along its shorter side, if it has them, so
/// that a pair of shoes still fills most of the encoder's square.
const DETAIL: u32 = 560;
/// The longer side of the picture of a garment that nobody is wearing.
const PICTURE_SIDE: u32 = 360;

/// One garment of a [`WornOutfit`].
///
/// Its serde form has its `role`, its `box` and the probabilities of its known `attributes`.
#[derive(Clone)]
#[non_exhaustive]
pub struct FoundGarment {
    /// What it is. This works as a query wherever another garment's representation does.
    pub representation: SemanticRepresentation,
    /// The embedding of its own pixels, for a search by look or to be stored.
    pub embedding: Embedding,
    /// The box around it, in the pixels of the upright photo.
    pub region: Region,
    /// How sure the finder is that it is there, from 0 to 1.
    pub confidence: f32,
    /// Its box, with the person and the surroundings painted out.
    pub picture: DynamicImage,
    /// How surely each pixel of `picture` shows it, from 0 to 255.
    pub mask: GrayImage,
}

impl FoundGarment {
    /// Its role, such as `top`.
    pub fn role(&self) -> &str {
        self.representation.role()
    }
}

/// The garments that the main person in a photo is wearing, from
/// [`AttributeClassifier::describe_outfit`].
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct WornOutfit {
    /// At most one for each role, in the order outerwear, top, dress, bottom, shoes and bag.
    #[serde(rename = "items")]
    pub garments: Vec<FoundGarment>,
    /// The box around the person.
    #[serde(rename = "box")]
    pub region: Region,
    /// That box with only the garments left in it. It shows neither the face nor the surroundings.
    #[serde(skip)]
    pub picture: DynamicImage,
}

impl WornOutfit {
    /// The garment of one role, if it was found.
    pub fn garment(&self, role: &str) -> Option<&FoundGarment> {
        self.garments.iter().find(|garment| {
            let representation = &garment.representation;
            representation.schema.find_role(role) == Some(representation.role)
        })
    }

    /// Each garment's representation, as the calls that take an outfit want them.
    pub fn representations(&self) -> impl Iterator<Item = &SemanticRepresentation> {
        self.garments.iter().map(|garment| &garment.representation)
    }
}

/// A photo's outfit and how well it goes together, from [`AttributeClassifier::score_outfit`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScoredOutfit {
    /// The garments.
    #[serde(flatten)]
    pub outfit: WornOutfit,
    /// The score, the verdict, and what holds the outfit back. Its positions are those of
    /// `outfit.garments`.
    #[serde(flatten)]
    pub explanation: OutfitExplanation,
}

impl AttributeClassifier {
    /// Finds each garment that the main person in a photo is wearing, and describes it from its own
    /// pixels. A photo with nobody in it gives its one garment.
    ///
    /// ```no_run
    /// let classifier = sartor::AttributeClassifier::pretrained(&sartor::cpu())?;
    /// for garment in classifier.describe_outfit("me.jpg")?.garments {
    ///     println!("{} at {:?}", garment.representation, garment.region);
    /// }
    /// # Ok::<(), sartor::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Io`] or [`Error::Photo`] if it cannot be read, and [`Error::NotClothing`] if it
    /// shows nothing of any role.
    pub fn describe_outfit<'a>(&self, photo: impl Into<Photo<'a>>) -> Result<WornOutfit> {
        let photo = photo.into();
        let photo = photo.open(DETAIL)?;
        let whole = self.encode_whole(&photo)?;
        self.encoder
            .on_pool(|| match self.find_figure(&photo, &whole, Goal::Outfit)? {
                Some(figure) => self.describe_figure(&photo, &figure),
                None => self.describe_unworn(&photo, whole.embedding),
            })
    }

    /// Takes a photo of a person to their outfit, scored and explained.
    ///
    /// # Errors
    /// As [`describe_outfit`](Self::describe_outfit), and [`Error::Empty`] if the photo shows only
    /// one garment.
    pub fn score_outfit<'a>(
        &self,
        photo: impl Into<Photo<'a>>,
        model: &CompatibilityModel,
    ) -> Result<ScoredOutfit> {
        let photo = photo.into();
        let outfit = self.describe_outfit(photo.borrowed())?;
        if let [only] = &outfit.garments[..] {
            return Err(Error::Empty(format!(
                "{}: it shows only one garment ({}), and a score needs two; give a photo of a \
                 whole person, or a second photo",
                photo.name(),
                only.role()
            )));
        }
        Ok(ScoredOutfit {
            explanation: model.explain_outfit(outfit.representations())?,
            outfit,
        })
    }

    fn describe_figure(&self, photo: &OpenPhoto, figure: &Figure) -> Result<WornOutfit> {
        // A schema of the user's own may lack some of the finder's roles.
        let mut wanted = Vec::new();
        for sighting in &figure.garments {
            if let Some(role) = self.schema().find_role(sighting.role()) {
                wanted.push((sighting, role));
            }
        }
        if wanted.is_empty() {
            return Err(Error::NotClothing {
                photo: photo.name.clone(),
            });
        }
        let cut: Vec<CutGarment> = wanted
            .par_iter()
            .map(|&(sighting, role)| self.cut(photo, figure, sighting, role))
            .collect::<Result<_>>()?;
        let embeddings = self.encode_cut(&Vec::from_iter(&cut))?;

        let no_labels = ResolvedLabels::default();
        let mut garments = Vec::new();
        for ((cut, embedding), (sighting, _)) in cut.into_iter().zip(embeddings).zip(wanted) {
            garments.push(FoundGarment {
                representation: self.represent(&photo.name, &embedding, &no_labels)?,
                embedding,
                region: cut.cutout.region,
                confidence: sighting.confidence,
                picture: cut.picture.pixels.into(),
                mask: cut.picture.mask,
            });
        }
        Ok(WornOutfit {
            garments,
            region: figure.region(),
            picture: cutout::dressed_figure(photo, figure)?.into(),
        })
    }

    fn describe_unworn(&self, photo: &OpenPhoto, embedding: Embedding) -> Result<WornOutfit> {
        let representation = self.represent(&photo.name, &embedding, &ResolvedLabels::default())?;
        let picture = DynamicImage::from(photo.fitted(PICTURE_SIDE)?);
        let garment = FoundGarment {
            representation,
            embedding,
            region: photo.frame,
            confidence: 1.0,
            mask: GrayImage::from_pixel(picture.width(), picture.height(), [255].into()),
            picture: picture.clone(),
        };
        Ok(WornOutfit {
            garments: vec![garment],
            region: photo.frame,
            picture,
        })
    }
}

impl Serialize for FoundGarment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut attributes = indexmap::IndexMap::new();
        for segment in self.representation.segments() {
            if segment.most_likely().is_some() {
                let elements: indexmap::IndexMap<_, _> = segment.elements().collect();
                attributes.insert(segment.name(), elements);
            }
        }
        let mut fields = serializer.serialize_struct("FoundGarment", 4)?;
        fields.serialize_field("role", self.role())?;
        fields.serialize_field("box", &self.region)?;
        fields.serialize_field("confidence", &self.confidence)?;
        fields.serialize_field("attributes", &attributes)?;
        fields.end()
    }
}

impl fmt::Debug for FoundGarment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FoundGarment")
            .field("representation", &self.representation)
            .field("region", &self.region)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for WornOutfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.garments).finish()
    }
}

/// A line for each garment, with its role and what it is.
impl fmt::Display for WornOutfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for garment in &self.garments {
            lines.push(format!("{}: {}", garment.role(), garment.representation));
        }
        f.write_str(&lines.join("\n"))
    }
}

impl fmt::Display for ScoredOutfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.outfit, self.explanation)
    }
}
