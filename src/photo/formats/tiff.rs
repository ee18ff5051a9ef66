//! The two common kinds of TIFF that the `image` crate refuses: those with a palette, and those
//! that hold a JPEG's brightness and colour differences (YCbCr).

use std::io::Cursor;

use image::metadata::Orientation;
use image::{Rgb, RgbImage};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag};

use crate::error::Cause;
use crate::photo::colour;
use crate::photo::decoded::Decoded;
use crate::photo::limits::{broken, check_decoded_bytes, check_size};

// Values of the tag PhotometricInterpretation, which says what the samples mean.
const GREY: u16 = 1;
const PALETTE: u16 = 3;
const YCBCR: u16 = 6;

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

/// Decodes a TIFF of one of those two kinds. For any other it only checks that it is all there.
pub fn decode_special(bytes: &[u8]) -> Result<Option<Decoded<'static>>, Cause> {
    let mut tiff = Decoder::new(Cursor::new(bytes)).map_err(broken)?;
    let (width, height) = tiff.dimensions().map_err(broken)?;
    check_size(width, height)?;
    check_complete(&mut tiff, bytes.len() as u64)?;
    let meaning = tiff.get_tag_unsigned(Tag::PhotometricInterpretation);
    let pixels = match meaning {
        Ok(PALETTE) => from_palette(&mut tiff, bytes, width, height)?,
        Ok(YCBCR) => from_ycbcr(bytes, width, height)?,
        _ => return Ok(None),
    };
    let turn = tiff.get_tag_unsigned(Tag::Orientation).ok();
    let orientation = turn.and_then(Orientation::from_exif);
    let icc = tiff.get_tag_u8_vec(Tag::IccProfile).ok();
    Ok(Some(Decoded::new(
        pixels.into(),
        orientation.unwrap_or(Orientation::NoTransforms),
        icc.as_deref().and_then(colour::read_profile),
    )))
}

/// The decoder fills a JPEG-compressed strip that is cut short with grey, so lengths are checked.
fn check_complete(tiff: &mut Tiff, file_length: u64) -> Result<(), Cause> {
    for (starts, lengths) in [
        (Tag::StripOffsets, Tag::StripByteCounts),
        (Tag::TileOffsets, Tag::TileByteCounts),
    ] {
        let starts = tiff.get_tag_u64_vec(starts).unwrap_or_default();
        let lengths = tiff.get_tag_u64_vec(lengths).unwrap_or_default();
        for (start, length) in starts.into_iter().zip(lengths) {
            if start.saturating_add(length) > file_length {
                return Err(broken("its pixels run past the end of the file"));
            }
        }
    }
    Ok(())
}

fn read_samples(bytes: &[u8]) -> Result<Vec<u8>, Cause> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = 512 << 20;
    let tiff = Decoder::new(Cursor::new(bytes)).map_err(broken)?;
    match tiff.with_limits(limits).read_image().map_err(broken)? {
        DecodingResult::U8(samples) => Ok(samples),
        _ => Err("this kind of TIFF is supported only with up to 8 bits for a sample".into()),
    }
}

fn from_ycbcr(bytes: &[u8], width: u32, height: u32) -> Result<RgbImage, Cause> {
    check_decoded_bytes(u64::from(width) * u64::from(height) * 3)?;
    let pixels = RgbImage::from_raw(width, height, read_samples(bytes)?);
    let mut pixels = pixels.ok_or_else(|| broken("too few pixels"))?;
    for pixel in pixels.pixels_mut() {
        let brightness = f32::from(pixel[0]);
        let blueness = f32::from(pixel[1]) - 128.0;
        let redness = f32::from(pixel[2]) - 128.0;
        // These are JPEG's coefficients, from ITU-R BT.601.
        let red = brightness + 1.402 * redness;
        let green = brightness - 0.344_136 * blueness - 0.714_136 * redness;
        let blue = brightness + 1.772 * blueness;
        *pixel = Rgb([red, green, blue].map(|level| level.round() as u8));
    }
    Ok(pixels)
}

fn from_palette(tiff: &mut Tiff, bytes: &[u8], width: u32, height: u32) -> Result<RgbImage, Cause> {
    check_decoded_bytes(u64::from(width) * u64::from(height) * 3)?;
    let bits: usize = tiff.get_tag_unsigned(Tag::BitsPerSample).unwrap_or(1);
    // The palette has all its reds, then all its greens and then all its blues, in 16 bits each.
    let palette = tiff.get_tag_u16_vec(Tag::ColorMap).map_err(broken)?;
    if ![1, 2, 4, 8].contains(&bits) || palette.len() != 3 << bits {
        return Err(broken("its palette is not of 2, 4, 16 or 256 colours"));
    }
    let colours = 1 << bits;
    let relabelled = relabel_as_grey(tiff, bytes).ok_or_else(|| broken("a tag is malformed"))?;
    let indices = read_samples(&relabelled)?;
    let row_length = (width as usize * bits).div_ceil(8);
    if indices.len() != row_length * height as usize {
        return Err(broken("it does not have one index for each pixel"));
    }
    let mut pixels = RgbImage::new(width, height);
    for (x, y, pixel) in pixels.enumerate_pixels_mut() {
        let bit = x as usize * bits;
        let byte = usize::from(indices[y as usize * row_length + bit / 8]);
        let index = (byte >> (8 - bits - bit % 8)) % colours;
        for channel in 0..3 {
            pixel[channel] = (palette[channel * colours + index] >> 8) as u8;
        }
    }
    Ok(pixels)
}

/// A copy of the file that calls its palette indices grey levels. The `tiff` crate will not
/// decompress the former, though they are stored in just the same way.
fn relabel_as_grey(tiff: &mut Tiff, bytes: &[u8]) -> Option<Vec<u8>> {
    // The directory is a count of two bytes, and then entries of 12. An entry has its tag's number
    // first, and a small value at its eighth byte.
    let encode = match tiff.byte_order() {
        ByteOrder::LittleEndian => u16::to_le_bytes,
        ByteOrder::BigEndian => u16::to_be_bytes,
    };
    let directory = usize::try_from(tiff.ifd_pointer()?.0).ok()?;
    let tag = encode(Tag::PhotometricInterpretation.to_u16());
    let mut copy = bytes.to_vec();
    let (entries, _) = copy.get_mut(directory + 2..)?.as_chunks_mut::<12>();
    let entry = entries.iter_mut().find(|entry| entry.starts_with(&tag))?;
    entry[8..10].copy_from_slice(&encode(GREY));
    Some(copy)
}
