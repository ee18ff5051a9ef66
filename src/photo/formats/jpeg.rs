//! JPEG, decoded strictly and no larger than needed.
//!
//! The `image` crate fills the missing part of a truncated JPEG with grey, and always decodes at
//! full size, so this goes to its decoder directly.

use image::RgbImage;
use image::metadata::Orientation;
use moxcms::ColorProfile;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale};

use super::jpeg_repair::{self, END_MARKER};
use crate::error::Cause;
use crate::photo::colour::{self, CmykConverter};
use crate::photo::decoded::Decoded;
use crate::photo::limits::{broken, check_size};
use crate::photo::region::Region;

/// The decoder's reduction filters crudely, so it leaves this much more detail than is needed, and
/// the resampler takes the last step.
const DETAIL_MARGIN: f32 = 1.5;

/// A JPEG as it is stored, before it is turned upright.
struct Stored {
    pixels: RgbImage,
    /// Its size before any reduction.
    whole: Region,
    orientation: Orientation,
    profile: Option<ColorProfile>,
}

pub fn decode(bytes: &[u8], side: u32, crop: Option<Region>) -> Result<Decoded<'static>, Cause> {
    let stored = match decode_strictly(bytes, side, crop) {
        Ok(stored) => stored,
        Err(error) => decode_repaired(bytes, side, crop).ok_or(error)?,
    };
    Ok(Decoded::reduced(
        stored.pixels.into(),
        stored.whole,
        stored.orientation,
        stored.profile,
    ))
}

/// Decodes a file that has all its pixels, but has padding or lacks its end marker.
fn decode_repaired(bytes: &[u8], side: u32, crop: Option<Region>) -> Option<Stored> {
    let repaired = jpeg_repair::repair(bytes)?;
    let closed = [&repaired.body[..], &END_MARKER].concat();
    let stored = decode_strictly(&closed, side, crop).ok()?;
    if repaired.had_end_marker {
        return Some(stored);
    }
    // A truncated file has no end marker either. Its decoder reads on past the data, so its pixels
    // depend on what comes next. Those of a whole file do not.
    let extended = [&repaired.body[..], &[0xa5; 16], &END_MARKER].concat();
    let again = decode_strictly(&extended, side, crop).ok()?;
    (again.pixels == stored.pixels).then_some(stored)
}

fn decode_strictly(bytes: &[u8], side: u32, crop: Option<Region>) -> Result<Stored, Cause> {
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(broken)?;
    let info = decoder.info().ok_or_else(|| broken("no header"))?;
    let whole = Region::whole(info.width.into(), info.height.into());
    check_size(whole.width, whole.height)?;
    check_length(bytes, whole)?;

    let exif = decoder.exif().map_or(&[][..], |exif| exif);
    let orientation = Orientation::from_exif_chunk(exif).unwrap_or(Orientation::NoTransforms);
    let icc = decoder.icc_profile();
    let profile = icc.as_deref().and_then(colour::read_profile);
    let converter = match decoder.input_colorspace() {
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => profile.as_ref().and_then(CmykConverter::new),
        _ => None,
    };
    if converter.is_some() {
        decoder.set_options(options.jpeg_set_out_colorspace(ColorSpace::CMYK));
    }

    let mut size = whole;
    let mut samples;
    if let Some(scale) = reduction(whole, side, crop)
        && let Some((width, height)) = decoder.scaled_dimensions(scale)
        && let Some(length) = decoder.scaled_output_buffer_size(scale)
    {
        size = Region::whole(width as u32, height as u32);
        samples = vec![0; length];
        decoder
            .decode_scaled_into(scale, &mut samples)
            .map_err(broken)?;
    } else {
        samples = decoder.decode().map_err(broken)?;
    }
    if let Some(converter) = converter {
        // Adobe's CMYK JPEGs, the only kind in use, store 255 for no ink.
        for sample in &mut samples {
            *sample = 255 - *sample;
        }
        samples = converter.to_srgb(&samples)?;
    }
    let pixels = RgbImage::from_raw(size.width, size.height, samples);
    Ok(Stored {
        pixels: pixels.ok_or_else(|| broken("too few pixels"))?,
        whole,
        orientation,
        profile,
    })
}

/// Refuses a small file whose header claims many pixels, before memory is set aside for them.
fn check_length(bytes: &[u8], whole: Region) -> Result<(), Cause> {
    // Each block of 64 pixels takes at least a bit. Arithmetic coding can take less, so photos
    // that are small enough to be harmless are let through.
    const HARMLESS_PIXELS: u64 = 16_000_000;
    if whole.area() > HARMLESS_PIXELS && (bytes.len() as u64) < whole.area() / 512 {
        let Region { width, height, .. } = whole;
        return Err(broken(format!(
            "too short for its {width} x {height} pixels"
        )));
    }
    Ok(())
}

/// The greatest reduction that leaves enough detail, if any does.
fn reduction(whole: Region, side: u32, crop: Option<Region>) -> Option<JpegScale> {
    let crop = crop.unwrap_or(whole);
    let shortest = crop.shorter_side().min(whole.shorter_side());
    let scales = [JpegScale::Eighth, JpegScale::Quarter, JpegScale::Half];
    scales
        .into_iter()
        .find(|scale| shortest as f32 / scale.denominator() as f32 >= side as f32 * DETAIL_MARGIN)
}
