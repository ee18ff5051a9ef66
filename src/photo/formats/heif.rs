//! HEIC and AVIF. They share one container, HEIF, and compress with HEVC and AV1 respectively.
//!
//! A HEIF file is a set of items. The primary item is the photo, which may be a grid of other
//! items. Properties of an item give its size and colours, and how to crop and turn it.

use heifer::heifer_isobmff::boxes::{ColorInfo, Property};
use heifer::heifer_isobmff::{HeifFile, ItemId};
use image::metadata::Orientation;
use image::{DynamicImage, RgbImage, RgbaImage};

use super::av1;
use crate::error::Cause;
use crate::photo::colour;
use crate::photo::decoded::Decoded;
use crate::photo::limits::{MAX_PIXELS, broken, check_size};

/// Whether a file starts with one of the brands of HEIC and AVIF. Videos have other brands.
pub fn is_heif(bytes: &[u8]) -> bool {
    const BRANDS: [&[u8]; 11] = [
        b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"mif2", b"msf1", b"avif",
        b"avis",
    ];
    bytes.get(4..8) == Some(b"ftyp") && bytes.get(8..12).is_some_and(|own| BRANDS.contains(&own))
}

pub fn decode(bytes: &[u8]) -> Result<Decoded<'static>, Cause> {
    let file = HeifFile::parse(bytes).map_err(broken)?;
    let photo = file.primary_id;
    if let Some((width, height)) = file.image_size(photo).map_err(broken)? {
        check_size(width, height)?;
    }
    let first_tile = *file
        .referenced_items(photo, b"dimg")
        .first()
        .unwrap_or(&photo);
    let image = if file.item(first_tile).map_err(broken)?.item_type.0 == *b"av01" {
        av1::decode(&file)?.into()
    } else {
        decode_hevc(bytes)?
    };
    check_size(image.width(), image.height())?;

    let mut pixels = colour::on_white(image);
    let icc = file.icc_profile(photo).map_err(broken)?;
    let mut profile = icc.and_then(colour::read_profile);
    let numbered = numbered_colours(&file, photo).or(numbered_colours(&file, first_tile));
    if let (None, Some(numbered)) = (&profile, numbered) {
        colour::to_standard_range(&mut pixels, numbered.transfer);
        profile = colour::profile_of_primaries(numbered.primaries);
    }
    // The container's own rotation has been applied. EXIF only repeats it, and must be ignored.
    Ok(Decoded::new(
        pixels.into(),
        Orientation::NoTransforms,
        profile,
    ))
}

/// A colour space that is given by its numbers in ITU-T H.273, in place of a profile.
struct NumberedColours {
    primaries: u16,
    transfer: u16,
}

fn numbered_colours(file: &HeifFile, item: ItemId) -> Option<NumberedColours> {
    for property in file.item_properties(item).ok()? {
        if let Property::Color(ColorInfo::Nclx {
            primaries,
            transfer,
            ..
        }) = *property
        {
            return Some(NumberedColours {
                primaries,
                transfer,
            });
        }
    }
    None
}

fn decode_hevc(bytes: &[u8]) -> Result<DynamicImage, Cause> {
    let options = heifer::Options {
        max_threads: rayon::current_num_threads(),
        max_pixels: MAX_PIXELS,
    };
    let image = heifer::decode_rgba8(bytes, &options).map_err(|error| match error {
        heifer::Error::Unsupported(what) => format!("HEIC with {what} is not supported").into(),
        other => broken(other),
    })?;
    let heifer::Image { width, height, .. } = image;
    let image = if image.has_alpha {
        RgbaImage::from_raw(width, height, image.data).map(DynamicImage::from)
    } else {
        RgbImage::from_raw(width, height, image.into_rgb8()).map(DynamicImage::from)
    };
    image.ok_or_else(|| broken("too few pixels"))
}
