//! From a file, bytes or a decoded image to upright, opaque sRGB pixels.

mod colour;
mod decoded;
mod formats;
mod limits;
mod region;

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use image::{DynamicImage, RgbImage};

use crate::error::{Cause, Error, Result, require};
use decoded::Decoded;
use limits::MAX_FILE_BYTES;
pub use region::{Cutout, Region};

/// A photo: a path, the bytes of a file, or a decoded image.
///
/// Calls that take a photo accept any of these directly. Build a `Photo` to crop it:
///
/// ```
/// let photo = sartor::Photo::from("mirror.jpg").crop(120, 80, 600, 700);
/// ```
#[derive(Clone, Debug)]
pub struct Photo<'a> {
    source: Source<'a>,
    crop: Option<Region>,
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
    pub fn crop(mut self, left: u32, top: u32, width: u32, height: u32) -> Self {
        self.crop = Some(Region {
            x: left,
            y: top,
            width,
            height,
        });
        self
    }

    /// What errors call this photo, in place of its path.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// The same photo, without a copy of its bytes or pixels.
    pub(crate) fn borrowed(&self) -> Photo<'_> {
        let source = match &self.source {
            Source::Path(path) => Source::Path(path.clone()),
            Source::Bytes(bytes) => Source::Bytes(Cow::Borrowed(bytes)),
            Source::Image(image) => Source::Image(Cow::Borrowed(image)),
        };
        Photo {
            source,
            crop: self.crop,
            name: self.name.clone(),
        }
    }

    pub(crate) fn is_cropped(&self) -> bool {
        self.crop.is_some()
    }

    pub(crate) fn name(&self) -> String {
        if let Some(name) = &self.name {
            return name.clone();
        }
        match &self.source {
            Source::Path(path) => path.display().to_string(),
            Source::Bytes(bytes) => format!("photo of {} bytes", bytes.len()),
            Source::Image(image) => format!("{} x {} image", image.width(), image.height()),
        }
    }

    /// The photo as the encoder sees it: upright, opaque, in sRGB, and squashed to a square.
    ///
    /// # Errors
    /// [`Error::Io`], or [`Error::Photo`] for one that is broken, unsupported or too large.
    pub fn pixels(&self, side: u32) -> Result<RgbImage> {
        self.open(side)?.square(side)
    }

    /// The photo in its own proportions, with `side` pixels along its longer side.
    pub(crate) fn thumbnail(&self, side: u32) -> Result<RgbImage> {
        self.open(side)?.fitted(side)
    }

    /// Decodes the photo, with enough detail to fill a square of `side` pixels.
    pub(crate) fn open(&self, side: u32) -> Result<OpenPhoto<'_>> {
        require((1..=4096).contains(&side), "side", "must be from 1 to 4096")?;
        let name = self.name();
        let decoded = match &self.source {
            Source::Path(path) => formats::decode(&read(path)?, side, self.crop),
            Source::Bytes(bytes) => formats::decode(bytes, side, self.crop),
            Source::Image(image) => Decoded::from_image(image),
        };
        let decoded = decoded.map_err(|cause| photo_error(&name, cause))?;
        let frame = decoded.frame(self.crop);
        Ok(OpenPhoto {
            frame: frame.map_err(|cause| photo_error(&name, cause))?,
            decoded,
            name,
        })
    }
}

/// A photo that has been decoded, so that it can be looked at more than once.
pub(crate) struct OpenPhoto<'a> {
    decoded: Decoded<'a>,
    /// The part that the caller wants looked at: the crop, or the whole photo.
    pub frame: Region,
    /// What errors call it.
    pub name: String,
}

impl OpenPhoto<'_> {
    /// The frame, squashed to a square.
    pub fn square(&self, side: u32) -> Result<RgbImage> {
        self.view(self.frame, side, side)
    }

    /// The frame in its own proportions, with `side` pixels along its longer side.
    pub fn fitted(&self, side: u32) -> Result<RgbImage> {
        let size = self.frame.fitted(side);
        self.view(self.frame, size.width, size.height)
    }

    /// The same photo in at most a megapixel, so that many can wait in memory at once.
    pub fn compact(self) -> Result<OpenPhoto<'static>> {
        let decoded = self.decoded.compact(self.frame);
        Ok(OpenPhoto {
            decoded: decoded.map_err(|cause| photo_error(&self.name, cause))?,
            frame: self.frame,
            name: self.name,
        })
    }

    /// A part of the photo, resized.
    pub fn view(&self, part: Region, width: u32, height: u32) -> Result<RgbImage> {
        let pixels = self.decoded.view(part, width, height);
        pixels.map_err(|cause| photo_error(&self.name, cause))
    }
}

fn photo_error(name: &str, source: Cause) -> Error {
    Error::Photo {
        photo: name.into(),
        source,
    }
}

/// Whether a file's name says that it is a photo in one of the formats that are read.
pub(crate) fn has_photo_extension(name: impl AsRef<Path>) -> bool {
    const EXTENSIONS: &[&str] = &[
        "jpg", "jpeg", "jfif", "png", "webp", "gif", "bmp", "tif", "tiff", "heic", "heif", "hif",
        "avif",
    ];
    let extension = name.as_ref().extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// The bytes of a photo file, unless it is too large to be one.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let file = std::fs::File::open(path).map_err(Error::io(path))?;
    let length = file.metadata().map_err(Error::io(path))?.len();
    if length > MAX_FILE_BYTES {
        let cause = format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(photo_error(&path.display().to_string(), cause.into()));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(MAX_FILE_BYTES)
        .read_to_end(&mut bytes)
        .map_err(Error::io(path))?;
    Ok(bytes)
}
