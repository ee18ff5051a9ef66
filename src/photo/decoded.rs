//! A photo's pixels between decoding and resizing.

use std::borrow::Cow;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use moxcms::ColorProfile;

use super::colour;
use super::limits::check_size;
use super::region::Region;
use crate::error::Cause;

/// Upright, opaque pixels, from which any part can be had at any size.
pub struct Decoded<'a> {
    /// A JPEG is reduced while it is decoded, so there may be fewer of these than the photo has.
    pixels: Cow<'a, RgbImage>,
    /// The part of the upright photo that the pixels show. It is all of it, until `compact`.
    shown: Region,
    /// The colour profile. It is applied after resizing, when there are fewer pixels.
    profile: Option<Box<ColorProfile>>,
}

/// A range along one axis, in pixels and fractions of them.
#[derive(Clone, Copy)]
struct Span {
    start: f64,
    length: f64,
}

impl Span {
    fn whole(length: u32) -> Self {
        Self {
            start: 0.0,
            length: length.into(),
        }
    }

    /// Where a range of a side of `full` pixels lies once that side has `reduced` pixels.
    fn reduced(start: u32, length: u32, full: u32, reduced: u32) -> Self {
        // Sixteenths of a pixel add up exactly, so rounding cannot push the end past the edge.
        let scale = u64::from(reduced) * 16;
        let first = u64::from(start) * scale / u64::from(full);
        let last = u64::from(start + length) * scale / u64::from(full);
        Self {
            start: first as f64 / 16.0,
            length: (last - first) as f64 / 16.0,
        }
    }
}

impl<'a> Decoded<'a> {
    /// Takes an image that the caller decoded, without a copy if it is plain RGB.
    pub fn from_image(image: &'a DynamicImage) -> Result<Self, Cause> {
        check_size(image.width(), image.height())?;
        let pixels = match image.as_rgb8() {
            Some(pixels) => Cow::Borrowed(pixels),
            None => Cow::Owned(colour::on_white(image.clone())),
        };
        Ok(Self {
            pixels,
            shown: Region::whole(image.width(), image.height()),
            profile: None,
        })
    }

    /// Turns a decoder's output upright, and lays it on white.
    pub fn new(
        image: DynamicImage,
        orientation: Orientation,
        profile: Option<ColorProfile>,
    ) -> Self {
        let stored = Region::whole(image.width(), image.height());
        Self::reduced(image, stored, orientation, profile)
    }

    /// As [`new`](Self::new), for an image that is a reduction of one as large as `stored`.
    pub fn reduced(
        image: DynamicImage,
        stored: Region,
        orientation: Orientation,
        profile: Option<ColorProfile>,
    ) -> Self {
        let mut image = DynamicImage::from(colour::on_white(image));
        image.apply_orientation(orientation);
        // EXIF's orientations 5 to 8 include a quarter turn.
        let shown = if orientation.to_exif() > 4 {
            Region::whole(stored.height, stored.width)
        } else {
            stored
        };
        Self {
            pixels: Cow::Owned(image.into_rgb8()),
            shown,
            profile: profile.map(Box::new),
        }
    }

    /// The part of `crop` that lies in the photo, or the whole photo if there is no crop.
    pub fn frame(&self, crop: Option<Region>) -> Result<Region, Cause> {
        let Some(crop) = crop else {
            return Ok(self.shown);
        };
        let Region { width, height, .. } = self.shown;
        let frame = Region {
            width: crop.width.min(width.saturating_sub(crop.x)),
            height: crop.height.min(height.saturating_sub(crop.y)),
            ..crop
        };
        if frame.width == 0 || frame.height == 0 {
            return Err(format!("the crop box holds none of its {width} x {height} pixels").into());
        }
        Ok(frame)
    }

    /// A part of the photo in sRGB, resized to `width` by `height`.
    pub fn view(&self, part: Region, width: u32, height: u32) -> Result<RgbImage, Cause> {
        let (across, down) = self.spans(part);
        let rows = self.pixels.height();
        // SigLIP's published preprocessing resizes across and then down, rounding in between. The
        // other order moves pixels by one level, and an embedding's cosine to as low as 0.995.
        // Rows that the second step will not read are left out of the first.
        let reach = 2.0 * (down.length / f64::from(height)).max(1.0) + 1.0;
        let first = (down.start - reach).max(0.0) as u32;
        let last = ((down.start + down.length + reach) as u32).min(rows);
        let strip = Span {
            start: first.into(),
            length: (last - first).into(),
        };
        let narrowed = resample(&self.pixels, across, strip, width, last - first)?;
        let down = Span {
            start: down.start - strip.start,
            ..down
        };
        let mut resized = resample(&narrowed, Span::whole(width), down, width, height)?;
        if let Some(profile) = &self.profile {
            colour::to_srgb(&mut resized, profile);
        }
        Ok(resized)
    }

    /// Keeps only `frame`, in at most a megapixel, so that many photos can wait in memory at once.
    pub fn compact(self, frame: Region) -> Result<Decoded<'static>, Cause> {
        const MEGAPIXEL: f64 = 1e6;
        let Self {
            pixels,
            shown,
            profile,
        } = &self;
        if f64::from(pixels.width()) * f64::from(pixels.height()) <= MEGAPIXEL {
            return Ok(Decoded {
                shown: *shown,
                profile: self.profile,
                pixels: Cow::Owned(self.pixels.into_owned()),
            });
        }
        let (across, down) = self.spans(frame);
        let scale = (MEGAPIXEL / (across.length * down.length)).sqrt().min(1.0);
        let width = (across.length * scale).max(1.0) as u32;
        let height = (down.length * scale).max(1.0) as u32;
        Ok(Decoded {
            pixels: Cow::Owned(resample(pixels, across, down, width, height)?),
            shown: frame,
            profile: profile.clone(),
        })
    }

    /// Where a part of the photo lies among the pixels: across, and down.
    fn spans(&self, part: Region) -> (Span, Span) {
        let Self { pixels, shown, .. } = self;
        let across = Span::reduced(part.x - shown.x, part.width, shown.width, pixels.width());
        let down = Span::reduced(part.y - shown.y, part.height, shown.height, pixels.height());
        (across, down)
    }
}

fn resample(
    pixels: &RgbImage,
    across: Span,
    down: Span,
    width: u32,
    height: u32,
) -> Result<RgbImage, Cause> {
    let options = ResizeOptions::new()
        .resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom))
        .crop(across.start, down.start, across.length, down.length);
    let source = TypedImageRef::<U8x3>::from_buffer(pixels.width(), pixels.height(), pixels)?;
    let mut resized = RgbImage::new(width, height);
    let mut target = TypedImage::from_buffer(width, height, &mut resized)?;
    Resizer::new().resize_typed(&source, &mut target, &options)?;
    Ok(resized)
}
