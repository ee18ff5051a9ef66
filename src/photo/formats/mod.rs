//! The file formats. A decoder is chosen by a file's content, never by its name.

mod av1;
mod heif;
mod jpeg;
mod jpeg_repair;
mod tiff;

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::colour;
use super::decoded::Decoded;
use super::limits::{broken, check_decoded_bytes, check_size};
use super::region::Region;
use crate::error::Cause;

/// Decodes a file. At most `side` pixels each way will be made from `crop`, or from the whole photo.
pub fn decode(bytes: &[u8], side: u32, crop: Option<Region>) -> Result<Decoded<'static>, Cause> {
    // A damaged file can make another crate's decoder panic. That must cost only this photo.
    std::panic::catch_unwind(|| decode_by_content(bytes, side, crop))
        .unwrap_or_else(|_| Err(broken("its decoder failed")))
}

fn decode_by_content(
    bytes: &[u8],
    side: u32,
    crop: Option<Region>,
) -> Result<Decoded<'static>, Cause> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Tiff, WebP};
    if bytes.is_empty() {
        return Err("the file is empty".into());
    }
    if heif::is_heif(bytes) {
        return heif::decode(bytes);
    }
    match image::guess_format(bytes) {
        Ok(Jpeg) => jpeg::decode(bytes, side, crop),
        Ok(Tiff) => match tiff::decode_special(bytes)? {
            Some(decoded) => Ok(decoded),
            None => decode_with_image(bytes, Tiff),
        },
        Ok(WebP) if is_short_webp(bytes) => Err(broken("it is shorter than its header says")),
        Ok(format @ (Png | WebP | Gif | Bmp)) => decode_with_image(bytes, format),
        _ => Err("not a JPEG, PNG, HEIC, AVIF, WebP, GIF, BMP or TIFF photo".into()),
    }
}

/// A WebP's rotation is stored last, so a file that is cut short could have all its pixels and
/// still be misread. Its header gives the length of all but its first eight bytes.
fn is_short_webp(bytes: &[u8]) -> bool {
    let Some(&[_, _, _, _, length @ ..]) = bytes.first_chunk::<8>() else {
        return true;
    };
    bytes.len() - 8 < u32::from_le_bytes(length) as usize
}

/// Decodes a format that the `image` crate reads well.
fn decode_with_image(bytes: &[u8], format: ImageFormat) -> Result<Decoded<'static>, Cause> {
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    check_decoded_bytes(decoder.total_bytes())?;
    let icc = decoder.icc_profile().ok().flatten();
    let profile = icc.as_deref().and_then(colour::read_profile);
    let orientation = orientation(&mut decoder).unwrap_or(Orientation::NoTransforms);
    let image = DynamicImage::from_decoder(decoder).map_err(broken)?;
    Ok(Decoded::new(image, orientation, profile))
}

fn orientation(decoder: &mut impl ImageDecoder) -> Option<Orientation> {
    // libvips starts a WebP's EXIF with the marker that it has in a JPEG, which `image` rejects.
    let exif = decoder.exif_metadata().ok().flatten().unwrap_or_default();
    match exif.strip_prefix(b"Exif\0\0") {
        Some(exif) => Orientation::from_exif_chunk(exif),
        None => decoder.orientation().ok(),
    }
}
