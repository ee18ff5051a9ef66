//! JPEG, decoded strictly and no larger than needed.
//!
//! The `image` crate fills the missing part of a truncated JPEG with grey, and always decodes at
//! full size, so this goes to its decoder directly.

use image::RgbImage;
use image::metadata::Orientation;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale};

use super::colour;
use super::decode::{Decoded, broken, check_size};
use crate::error::Cause;

/// The decoder's reduction filters crudely, so the last step is left to the resampler.
const DETAIL_MARGIN: f32 = 1.5;

pub fn decode(bytes: &[u8], side: u32, crop: Option<[u32; 4]>) -> Result<Decoded<'static>, Cause> {
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(broken)?;
    let size = decoder
        .info()
        .map_or((0, 0), |info| (info.width.into(), info.height.into()));
    check_size(size)?;
    // Each block of 64 pixels takes a bit at least. A progressive file allocates for them all at once.
    if (bytes.len() as u64) < u64::from(size.0) * u64::from(size.1) / 512 {
        return Err(broken(format!(
            "too short for its {} x {} pixels",
            size.0, size.1
        )));
    }
    let orientation = decoder
        .exif()
        .and_then(|exif| Orientation::from_exif_chunk(exif));
    let profile = decoder.icc_profile();
    let inks = matches!(
        decoder.input_colorspace(),
        Some(ColorSpace::CMYK | ColorSpace::YCCK)
    );
    let press = profile
        .as_deref()
        .filter(|_| inks)
        .and_then(colour::Press::new);
    if press.is_some() {
        decoder.set_options(options.jpeg_set_out_colorspace(ColorSpace::CMYK));
    }

    let shortest = crop
        .map_or(u32::MAX, |[.., width, height]| width.min(height))
        .min(size.0)
        .min(size.1);
    let reduction = [JpegScale::Eighth, JpegScale::Quarter, JpegScale::Half]
        .into_iter()
        .find(|scale| shortest as f32 / scale.denominator() as f32 >= side as f32 * DETAIL_MARGIN)
        .and_then(|scale| {
            Some((
                scale,
                decoder.scaled_dimensions(scale)?,
                decoder.scaled_output_buffer_size(scale)?,
            ))
        });
    let (mut samples, (width, height)) = match reduction {
        Some((scale, (width, height), length)) => {
            let mut samples = vec![0; length];
            decoder
                .decode_scaled_into(scale, &mut samples)
                .map_err(broken)?;
            (samples, (width as u32, height as u32))
        }
        None => (decoder.decode().map_err(broken)?, size),
    };
    if let Some(press) = press {
        // Adobe's CMYK JPEGs, the only kind in use, store 255 for no ink.
        samples.iter_mut().for_each(|sample| *sample = !*sample);
        samples = press.to_srgb(&samples)?;
    }
    let pixels =
        RgbImage::from_raw(width, height, samples).ok_or_else(|| broken("too few pixels"))?;
    Ok(Decoded::upright(
        pixels.into(),
        size,
        orientation.unwrap_or(Orientation::NoTransforms),
        profile,
    ))
}
