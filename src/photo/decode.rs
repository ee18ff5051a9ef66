//! Chooses a decoder by a file's content, and holds it to the size limits.

use std::borrow::Cow;
use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};

use super::{colour, jpeg};
use crate::error::Cause;

const MAX_PIXELS: u64 = 210_000_000;
const MAX_SIDE: u32 = 65_535;
/// Bounds every format but JPEG, which is reduced while it is decoded.
const MAX_DECODED_BYTES: u64 = 512 << 20;

/// Upright, opaque pixels.
pub struct Decoded<'a> {
    pub pixels: Cow<'a, RgbImage>,
    /// The upright photo's width and height before any reduction.
    pub full_size: (u32, u32),
    /// An ICC profile that is still to be applied.
    pub profile: Option<Vec<u8>>,
}

impl<'a> Decoded<'a> {
    pub fn from_image(image: &'a DynamicImage) -> Result<Self, Cause> {
        let full_size = (image.width(), image.height());
        check_size(full_size)?;
        let pixels = image.as_rgb8().map_or_else(
            || Cow::Owned(colour::on_white(image.clone())),
            Cow::Borrowed,
        );
        Ok(Self {
            pixels,
            full_size,
            profile: None,
        })
    }

    pub fn upright(
        image: DynamicImage,
        size: (u32, u32),
        orientation: Orientation,
        profile: Option<Vec<u8>>,
    ) -> Self {
        let mut image = DynamicImage::from(colour::on_white(image));
        image.apply_orientation(orientation);
        let full_size = if orientation.to_exif() > 4 {
            (size.1, size.0)
        } else {
            size
        };
        Self {
            pixels: Cow::Owned(image.into_rgb8()),
            full_size,
            profile,
        }
    }
}

pub fn check_size((width, height): (u32, u32)) -> Result<(), Cause> {
    match u64::from(width) * u64::from(height) {
        0 => Err("it has no pixels".into()),
        1..=MAX_PIXELS if width.max(height) <= MAX_SIDE => Ok(()),
        _ => Err(format!(
            "{width} x {height} pixels is past the limit of {} megapixels and {MAX_SIDE} a side",
            MAX_PIXELS / 1_000_000
        )
        .into()),
    }
}

pub fn broken(cause: impl std::fmt::Display) -> Cause {
    format!("broken or truncated ({})", cause.to_string().trim()).into()
}

/// `side` and `crop` say how much detail will be used.
pub fn decode(bytes: &[u8], side: u32, crop: Option<[u32; 4]>) -> Result<Decoded<'static>, Cause> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Tiff, WebP};
    let format = match image::guess_format(bytes) {
        Ok(Jpeg) => return jpeg::decode(bytes, side, crop),
        Ok(format @ (Png | WebP | Gif | Bmp | Tiff)) => format,
        _ => return Err(unsupported(bytes).into()),
    };
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .map_err(broken)?;
    let size = decoder.dimensions();
    check_size(size)?;
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(format!(
            "its pixels need more than the limit of {} MiB",
            MAX_DECODED_BYTES >> 20
        )
        .into());
    }
    let profile = decoder.icc_profile().ok().flatten();
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok(Decoded::upright(
        DynamicImage::from_decoder(decoder).map_err(broken)?,
        size,
        orientation,
        profile,
    ))
}

fn unsupported(bytes: &[u8]) -> String {
    let format = match bytes.get(4..12) {
        Some(b"ftypavif" | b"ftypavis") => "AVIF",
        Some(b"ftypheic" | b"ftypheix" | b"ftyphevc" | b"ftypmif1" | b"ftypmsf1") => "HEIC",
        _ if bytes.is_empty() => return "the file is empty".into(),
        _ => return "not a JPEG, PNG, WebP, GIF, BMP or TIFF photo".into(),
    };
    format!(
        "{format} is not supported; convert it to JPEG first, such as with `magick PHOTO photo.jpg`"
    )
}
