//! Photos of people with a mask of what they wear, as the finder is trained and measured on.

use std::path::{Path, PathBuf};

use image::{GrayImage, RgbImage};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::finder::classes::{ACCESSORY, BACKGROUND, BODY, ROLES};
use crate::photo::{Photo, Region};

/// A garment counts as being in a photo if its mask covers this share of it.
const LEAST_SHARE: f64 = 0.0012;

/// A photo of a person, and a grey PNG of the same size whose values say what each pixel shows.
#[derive(Clone, Debug)]
pub struct MaskedPhoto {
    photo: PathBuf,
    mask: PathBuf,
    legend: std::sync::Arc<[LegendRow]>,
}

/// A garment as a mask gives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaskedGarment {
    /// Its role.
    pub role: String,
    /// The commonest label among that role's pixels, such as `blazer`.
    pub label: String,
    /// The box around all of that role's pixels.
    pub region: Region,
}

#[derive(Deserialize)]
struct PhotoRow {
    image: PathBuf,
    mask: PathBuf,
}

#[derive(Debug, Deserialize)]
struct LegendRow {
    value: u8,
    label: String,
    role: String,
}

impl LegendRow {
    fn class(&self) -> usize {
        match ROLES.iter().position(|role| *role == self.role) {
            Some(class) => class,
            None if self.value == 0 => BACKGROUND,
            None if ["skin", "hair"].contains(&self.label.as_str()) => BODY,
            None => ACCESSORY,
        }
    }
}

fn read_rows<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let mut reader = csv::Reader::from_path(path).map_err(|cause| Error::file(path, cause))?;
    let rows: csv::Result<Vec<T>> = reader.deserialize().collect();
    rows.map_err(|cause| Error::file(path, cause))
}

impl MaskedPhoto {
    /// Reads a CSV table with the columns `image` and `mask`, whose paths are relative to it.
    ///
    /// `legend` is a CSV table with the columns `value`, `label` and `role`, which explains the
    /// masks. The value 0 is the background, and the labels `skin` and `hair` are the person.
    pub fn read_table(table: impl AsRef<Path>, legend: impl AsRef<Path>) -> Result<Vec<Self>> {
        let legend: std::sync::Arc<[LegendRow]> = read_rows(legend.as_ref())?.into();
        let folder = table.as_ref().parent().unwrap_or(Path::new(""));
        let mut photos = Vec::new();
        for row in read_rows::<PhotoRow>(table.as_ref())? {
            photos.push(Self {
                photo: folder.join(row.image),
                mask: folder.join(row.mask),
                legend: legend.clone(),
            });
        }
        Ok(photos)
    }

    /// The photo's file.
    pub fn photo(&self) -> &Path {
        &self.photo
    }

    /// The garments in the mask, one for each role that covers at least 0.12% of the photo.
    pub fn garments(&self) -> Result<Vec<MaskedGarment>> {
        let mask = self.read_mask()?;
        let mut counts = [0_u64; 256];
        let mut boxes = [None; 256];
        for (x, y, pixel) in mask.enumerate_pixels() {
            let value = usize::from(pixel[0]);
            counts[value] += 1;
            Region::include(&mut boxes[value], Region::pixel(x, y));
        }
        let mut garments = Vec::new();
        for role in ROLES {
            let rows = self.legend.iter().filter(|row| row.role == role);
            let mut pixels = 0;
            let mut region = None;
            for row in rows.clone() {
                pixels += counts[usize::from(row.value)];
                if let Some(own) = boxes[usize::from(row.value)] {
                    Region::include(&mut region, own);
                }
            }
            let commonest = rows.max_by_key(|row| counts[usize::from(row.value)]);
            if let (Some(region), Some(commonest)) = (region, commonest)
                && pixels as f64 >= LEAST_SHARE * mask.len() as f64
            {
                garments.push(MaskedGarment {
                    role: role.into(),
                    label: commonest.label.clone(),
                    region,
                });
            }
        }
        Ok(garments)
    }

    fn read_mask(&self) -> Result<GrayImage> {
        let mask = image::open(&self.mask).map_err(|cause| Error::file(&self.mask, cause))?;
        Ok(mask.into_luma8())
    }

    /// The photo and the class of each of its pixels.
    pub(super) fn load(&self) -> Result<Scene> {
        let mut classes = self.read_mask()?;
        let mut class_of = [ACCESSORY as u8; 256];
        for row in self.legend.iter() {
            class_of[usize::from(row.value)] = row.class() as u8;
        }
        for value in classes.iter_mut() {
            *value = class_of[usize::from(*value)];
        }
        let (width, height) = classes.dimensions();
        let photo = Photo::from(&self.photo);
        let open = photo.open(width.min(height).min(4096))?;
        Ok(Scene {
            pixels: open.view(open.frame, width, height)?,
            classes,
        })
    }
}

/// A picture in memory, with the class of each pixel.
#[derive(Clone)]
pub struct Scene {
    pub pixels: RgbImage,
    pub classes: GrayImage,
}

impl Scene {
    /// The box around the person and all that they wear.
    pub fn person(&self) -> Region {
        let mut person = None;
        for (x, y, class) in self.classes.enumerate_pixels() {
            if usize::from(class[0]) != BACKGROUND {
                Region::include(&mut person, Region::pixel(x, y));
            }
        }
        person.unwrap_or(Region::whole(self.pixels.width(), self.pixels.height()))
    }
}
