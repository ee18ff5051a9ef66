//! Pictures of a person's garments, without the person or the surroundings.

use image::{GrayImage, Luma, Rgb, RgbImage, imageops};

use super::classes::{BACKGROUND, ROLES};
use super::figure::{Figure, Sighting};
use crate::error::Result;
use crate::photo::{OpenPhoto, Region};

/// The pale grey that shops photograph their products on.
const BACKDROP: Rgb<u8> = Rgb([240; 3]);
/// The flat grey that stands for skin and hair.
const MANNEQUIN: Rgb<u8> = Rgb([200; 3]);
/// The longer side of a garment's picture, in pixels.
const GARMENT_SIDE: u32 = 256;
/// The longer side of the whole figure's picture.
const FIGURE_SIDE: u32 = 520;

/// A garment on its own.
pub struct GarmentPicture {
    /// Its box, with all else painted out.
    pub pixels: RgbImage,
    /// How surely each of those pixels shows it, from 0 to 255.
    pub mask: GrayImage,
}

/// Turns a probability into an opacity. The edge stays soft, since the encoder reads a hard and
/// ragged one as rips or embroidery.
fn opacity(probability: f32) -> f32 {
    ((probability - 0.25) / 0.4).clamp(0.0, 1.0)
}

fn blend(over: Rgb<u8>, under: Rgb<u8>, opacity: f32) -> Rgb<u8> {
    Rgb(std::array::from_fn(|channel| {
        let under = f32::from(under[channel]);
        (under + (f32::from(over[channel]) - under) * opacity).round() as u8
    }))
}

/// Cuts one garment out of the photo.
pub fn garment(photo: &OpenPhoto, figure: &Figure, garment: &Sighting) -> Result<GarmentPicture> {
    let region = figure.region_of(garment);
    let Region { width, height, .. } = region.fitted(GARMENT_SIDE);
    let mut pixels = photo.view(region, width, height)?;
    let mut mask = GrayImage::new(width, height);
    for (column, row, pixel) in pixels.enumerate_pixels_mut() {
        let (x, y) = region.centre_of(column, row, width, height);
        let point = figure.at(x, y);
        mask[(column, row)] = Luma([(point[garment.class] * 255.0).round() as u8]);
        *pixel = blend(*pixel, BACKDROP, opacity(point[garment.class]));
    }
    Ok(GarmentPicture { pixels, mask })
}

impl GarmentPicture {
    /// The garment as a shop would show it, which is what the heads know best: centred on an
    /// upright backdrop, with a margin.
    pub fn as_packshot(&self) -> RgbImage {
        let (width, height) = self.pixels.dimensions();
        let frame_width = width.max(height * 7 / 10) * 11 / 10;
        let frame_height = height.max(width) * 11 / 10;
        let mut packshot = RgbImage::from_pixel(frame_width, frame_height, BACKDROP);
        let left = (frame_width - width) / 2;
        let top = (frame_height - height) / 2;
        imageops::replace(&mut packshot, &self.pixels, left.into(), top.into());
        packshot
    }
}

/// The person's box with only the garments left in it. The face and the rest of the body become a
/// flat shape, so that the picture can be shared.
pub fn dressed_figure(photo: &OpenPhoto, figure: &Figure) -> Result<RgbImage> {
    let region = figure.region();
    let Region { width, height, .. } = region.fitted(FIGURE_SIDE);
    let mut pixels = photo.view(region, width, height)?;
    for (column, row, pixel) in pixels.enumerate_pixels_mut() {
        let (x, y) = region.centre_of(column, row, width, height);
        let point = figure.at(x, y);
        let garments = point[..ROLES.len()].iter().sum();
        let person = 1.0 - point[BACKGROUND];
        let shape = blend(MANNEQUIN, BACKDROP, opacity(person));
        *pixel = blend(*pixel, shape, opacity(garments));
    }
    Ok(pixels)
}
