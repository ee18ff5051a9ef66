//! From a file, bytes or a decoded image to upright, opaque sRGB pixels.

mod colour;
mod decode;
mod jpeg;
mod region;

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::{DynamicImage, RgbImage};

use crate::error::{Cause, Error, Result};
use decode::Decoded;
pub use region::{Cutout, Region};

const MAX_FILE_BYTES: u64 = 512 << 20;

/// A photo of one garment: a path, the bytes of a file, or a decoded image.
///
/// Calls that take a photo accept any of these directly. Build a `Photo` to crop it:
///
/// ```
/// let photo = sartor::Photo::from("mirror.jpg").crop(120, 80, 600, 700);
/// ```
#[derive(Clone, Debug)]
pub struct Photo<'a> {
    source: Source<'a>,
    crop: Option<[u32; 4]>,
    name: Option<String>,
}

#[derive(Clone, Debug)]
enum Source<'a> {
    Path(PathBuf),
    Bytes(Cow<'a, [u8]>),
    Image(Cow<'a, DynamicImage>),
}

macro_rules! photo_from {
    ($($value:ident: $($type:ty),+ => $source:expr;)+) => {$($(
        impl<'a> From<$type> for Photo<'a> {
            fn from($value: $type) -> Self {
                Self { source: $source, crop: None, name: None }
            }
        }
    )+)+};
}

photo_from! {
    path: &str, String, &String, &Path, &PathBuf => Source::Path(path.into());
    path: PathBuf => Source::Path(path);
    path: &&str, &&Path => Source::Path((*path).into());
    bytes: &'a [u8], Vec<u8>, &'a Vec<u8> => Source::Bytes(bytes.into());
    image: DynamicImage => Source::Image(Cow::Owned(image));
    image: &'a DynamicImage => Source::Image(Cow::Borrowed(image));
}

impl<'a, const N: usize> From<&'a [u8; N]> for Photo<'a> {
    fn from(bytes: &'a [u8; N]) -> Self {
        bytes[..].into()
    }
}

impl Photo<'_> {
    /// Looks only at this box, in pixels of the upright photo. A box that overhangs is clipped.
    pub fn crop(self, left: u32, top: u32, width: u32, height: u32) -> Self {
        Self {
            crop: Some([left, top, width, height]),
            ..self
        }
    }

    /// What errors call this photo, in place of its path.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    pub(crate) fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| match &self.source {
            Source::Path(path) => path.display().to_string(),
            Source::Bytes(bytes) => format!("photo of {} bytes", bytes.len()),
            Source::Image(image) => format!("{} x {} image", image.width(), image.height()),
        })
    }

    /// The photo as the encoder sees it: upright, opaque, in sRGB, and squashed to a square.
    ///
    /// # Errors
    /// [`Error::Io`], or [`Error::Photo`] for one that is broken, unsupported or too large.
    pub fn pixels(&self, side: u32) -> Result<RgbImage> {
        self.resized(side, |_, _| (side, side))
    }

    /// The photo in its own proportions, at most `side` pixels each way.
    pub(crate) fn thumbnail(&self, side: u32) -> Result<RgbImage> {
        self.resized(side, |width, height| {
            let fit = |length: f64| ((length * f64::from(side) / width.max(height)) as u32).max(1);
            (fit(width), fit(height))
        })
    }

    fn resized(&self, side: u32, size: impl Fn(f64, f64) -> (u32, u32)) -> Result<RgbImage> {
        crate::error::require((1..=4096).contains(&side), "side", "must be from 1 to 4096")?;
        let decoded = match &self.source {
            Source::Path(path) => decode::decode(&read(path)?, side, self.crop),
            Source::Bytes(bytes) => decode::decode(bytes, side, self.crop),
            Source::Image(image) => Decoded::from_image(image),
        };
        let resized = decoded.and_then(|decoded| resize(decoded, self.crop, size));
        resized.map_err(|source| Error::Photo {
            photo: self.name(),
            source,
        })
    }
}

/// The bytes of a photo file, unless it is too large to be one.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let file = std::fs::File::open(path).map_err(Error::io(path))?;
    let length = file.metadata().map_err(Error::io(path))?.len();
    if length > MAX_FILE_BYTES {
        let source = format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20).into();
        return Err(Error::Photo {
            photo: path.display().to_string(),
            source,
        });
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(MAX_FILE_BYTES)
        .read_to_end(&mut bytes)
        .map_err(Error::io(path))?;
    Ok(bytes)
}

fn resize(
    decoded: Decoded,
    crop: Option<[u32; 4]>,
    size: impl Fn(f64, f64) -> (u32, u32),
) -> Result<RgbImage, Cause> {
    let Decoded {
        pixels,
        full_size: (full_width, full_height),
        profile,
    } = decoded;
    let [left, top, width, height] = crop.unwrap_or([0, 0, full_width, full_height]);
    let (width, height) = (
        width.min(full_width.saturating_sub(left)),
        height.min(full_height.saturating_sub(top)),
    );
    if width == 0 || height == 0 {
        return Err(
            format!("the crop box holds none of its {full_width} x {full_height} pixels").into(),
        );
    }
    // The decoder may have reduced the photo; the box is in the coordinates of the full one.
    let span = |start: u32, length: u32, reduced: u32, full: u32| {
        // In sixteenths of a pixel, which add up exactly, so that the box cannot overhang.
        let at = |position: u32| {
            (u64::from(position) * u64::from(reduced) * 16 / u64::from(full)) as f64 / 16.0
        };
        (at(start), at(start + length) - at(start))
    };
    let (x, y) = (
        span(left, width, pixels.width(), full_width),
        span(top, height, pixels.height(), full_height),
    );
    let (width, height) = size(width.into(), height.into());
    // Across and then down, rounding in between, as in SigLIP's published preprocessing. The other
    // order moves pixels by one level, and an embedding's cosine to as low as 0.995.
    let narrowed = resample(
        &pixels,
        [x.0, 0.0, x.1, pixels.height().into()],
        width,
        pixels.height(),
    )?;
    let mut resized = resample(&narrowed, [0.0, y.0, width.into(), y.1], width, height)?;
    if let Some(profile) = profile {
        colour::to_srgb(&mut resized, &profile);
    }
    Ok(resized)
}

fn resample(
    pixels: &RgbImage,
    [left, top, across, down]: [f64; 4],
    width: u32,
    height: u32,
) -> Result<RgbImage, Cause> {
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    let source = TypedImageRef::<U8x3>::from_buffer(pixels.width(), pixels.height(), pixels)?;
    let mut resized = RgbImage::new(width, height);
    let mut target = TypedImage::from_buffer(width, height, &mut resized)?;
    Resizer::new().resize_typed(&source, &mut target, &options.crop(left, top, across, down))?;
    Ok(resized)
}
