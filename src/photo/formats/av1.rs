//! The pictures in an AVIF file. `heifer` reads the container and converts colours, and `re_rav1d`
//! decompresses.

use heifer::color::{ColorParams, frame_to_rgba_sized};
use heifer::heifer_hevc_dec::recon::Frame;
use heifer::heifer_isobmff::boxes::{ColorInfo, Property};
use heifer::heifer_isobmff::{HeifFile, ItemId};
use image::{RgbaImage, imageops};
use rayon::prelude::*;
use re_rav1d::dav1d::pixel::YUVRange;
use re_rav1d::dav1d::{Decoder, Picture, PixelLayout, PlanarImageComponent, Settings};

use crate::error::Cause;
use crate::photo::limits::{broken, check_size};

/// What marks an item as another's transparency.
const ALPHA: &str = "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha";

/// The primary item with its transparency, cropped and turned upright.
pub fn decode(file: &HeifFile) -> Result<RgbaImage, Cause> {
    let photo = file.primary_id;
    let mut image = decode_item(file, photo)?;
    for item in file.referencing_items(photo, b"auxl") {
        let mut properties = file.item_properties(item).map_err(broken)?;
        if !properties.any(|own| matches!(own, Property::AuxiliaryType(kind) if kind == ALPHA)) {
            continue;
        }
        let alpha = decode_item(file, item)?;
        if alpha.dimensions() != image.dimensions() {
            return Err(broken("its transparency is of another size"));
        }
        for (pixel, opacity) in image.pixels_mut().zip(alpha.pixels()) {
            pixel[3] = opacity[0];
        }
        break;
    }
    for property in file.item_properties(photo).map_err(broken)? {
        image = transform(image, property);
    }
    Ok(image)
}

/// Applies a property that crops, turns or mirrors. Any other changes nothing.
fn transform(image: RgbaImage, property: &Property) -> RgbaImage {
    match *property {
        // HEIF counts its quarter turns anticlockwise.
        Property::Rotation(1) => imageops::rotate270(&image),
        Property::Rotation(2) => imageops::rotate180(&image),
        Property::Rotation(3) => imageops::rotate90(&image),
        Property::Mirror(true) => imageops::flip_vertical(&image),
        Property::Mirror(false) => imageops::flip_horizontal(&image),
        // The crop is given in fractions, by its size and by how far it is from the centre.
        Property::CleanAperture {
            width,
            height,
            horiz_offset,
            vert_offset,
        } => {
            let width = fraction(width).round();
            let height = fraction(height).round();
            let x = (f64::from(image.width()) - width) / 2.0 + fraction(horiz_offset);
            let y = (f64::from(image.height()) - height) / 2.0 + fraction(vert_offset);
            imageops::crop_imm(&image, x as u32, y as u32, width as u32, height as u32).to_image()
        }
        _ => image,
    }
}

fn fraction((numerator, denominator): (impl Into<f64>, u32)) -> f64 {
    numerator.into() / f64::from(denominator)
}

/// Decodes an item that is one picture, or a grid of them.
fn decode_item(file: &HeifFile, item: ItemId) -> Result<RgbaImage, Cause> {
    let colours = colour_coding(file, item);
    if file.item(item).map_err(broken)?.item_type.0 != *b"grid" {
        return decode_picture(file, item, colours);
    }
    let grid = file.grid(item).map_err(broken)?;
    check_size(grid.output_width, grid.output_height)?;
    let items = file.referenced_items(item, b"dimg");
    let columns = u32::from(grid.columns);
    let rows = u32::from(grid.rows);
    if items.is_empty() || items.len() != (columns * rows) as usize {
        return Err(broken("its grid lacks tiles"));
    }
    let (width, height) = declared_size(file, items[0])?;
    check_size(width * columns, height * rows)?;
    if width * columns < grid.output_width || height * rows < grid.output_height {
        return Err(broken("its tiles do not fill it"));
    }
    for &tile in items {
        if declared_size(file, tile)? != (width, height) {
            return Err(broken("its tiles are of different sizes"));
        }
    }
    let tiles: Vec<RgbaImage> = items
        .par_iter()
        .map(|&tile| decode_picture(file, tile, colours.or(colour_coding(file, tile))))
        .collect::<Result<_, _>>()?;
    let mut image = RgbaImage::new(grid.output_width, grid.output_height);
    for (position, tile) in (0..).zip(&tiles) {
        let x = position % columns * width;
        let y = position / columns * height;
        imageops::replace(&mut image, tile, x.into(), y.into());
    }
    Ok(image)
}

fn declared_size(file: &HeifFile, item: ItemId) -> Result<(u32, u32), Cause> {
    let size = file.image_size(item).map_err(broken)?;
    let (width, height) = size.ok_or_else(|| broken("a picture has no size"))?;
    check_size(width, height)?;
    Ok((width, height))
}

/// How the container says that an item's samples become RGB. This wins over the AV1 data's word.
fn colour_coding(file: &HeifFile, item: ItemId) -> Option<ColorParams> {
    for property in file.item_properties(item).ok()? {
        if let Property::Color(ColorInfo::Nclx {
            matrix, full_range, ..
        }) = *property
        {
            return Some(ColorParams { matrix, full_range });
        }
    }
    None
}

fn decode_picture(
    file: &HeifFile,
    item: ItemId,
    colours: Option<ColorParams>,
) -> Result<RgbaImage, Cause> {
    let (width, height) = declared_size(file, item)?;
    let data = file.item_data(item).map_err(broken)?.into_owned();
    if data.is_empty() {
        return Err(broken("a picture has no data"));
    }
    // Encoders may round the size up, but never by more than a block.
    let picture = decompress(data, (width + 128) * (height + 128)).map_err(broken)?;
    if picture.width() < width || picture.height() < height {
        return Err(broken("a picture is smaller than it says"));
    }
    let frame = to_frame(&picture);
    let mut colours = colours.unwrap_or_else(|| ColorParams::from_frame(&frame));
    if picture.pixel_layout() == PixelLayout::I400 {
        // With no colour, every matrix gives the same grey but the one that stands for plain RGB.
        colours.matrix = 1;
    }
    let pixels = frame_to_rgba_sized::<u8>(&frame, colours, width, height);
    RgbaImage::from_raw(width, height, pixels.data).ok_or_else(|| broken("too few pixels"))
}

fn decompress(data: Vec<u8>, max_pixels: u32) -> Result<Picture, re_rav1d::dav1d::Error> {
    // The default settings have no logger, so the decoder prints nothing.
    let mut settings = Settings::new();
    settings.set_n_threads(1);
    settings.set_max_frame_delay(1);
    settings.set_all_layers(false);
    settings.set_frame_size_limit(max_pixels);
    let mut decoder = Decoder::with_settings(&settings)?;
    match decoder.send_data(data, None, None, None) {
        // The decoder asks to be called again when it has a picture ready and data left over.
        Err(error) if !error.is_again() => Err(error),
        _ => decoder.get_picture(),
    }
}

/// Copies a picture's planes of brightness and colour into the form that `heifer` converts.
fn to_frame(picture: &Picture) -> Frame {
    let layout = picture.pixel_layout();
    let depth = picture.bit_depth() as u8;
    // `heifer` works out the subsampling from the planes' sizes, so odd sides are made even.
    let width = picture.width().next_multiple_of(2);
    let height = picture.height().next_multiple_of(2);
    let (chroma_format, chroma_width, chroma_height) = match layout {
        PixelLayout::I400 | PixelLayout::I420 => (1, width / 2, height / 2),
        PixelLayout::I422 => (2, width / 2, height),
        PixelLayout::I444 => (3, width, height),
    };
    let brightness = copy_plane(picture, PlanarImageComponent::Y, width, height);
    let [blueness, redness] = [PlanarImageComponent::U, PlanarImageComponent::V].map(|plane| {
        if layout == PixelLayout::I400 {
            vec![1 << (depth - 1); (chroma_width * chroma_height) as usize]
        } else {
            copy_plane(picture, plane, chroma_width, chroma_height)
        }
    });
    Frame {
        widths: [width, chroma_width, chroma_width],
        heights: [height, chroma_height, chroma_height],
        planes: [brightness, blueness, redness],
        bit_depth: [depth; 2],
        chroma_format,
        full_range: picture.color_range() == YUVRange::Full,
        matrix_coeffs: picture.matrix_coefficients() as u8,
    }
}

/// The decoder's rows are padded, so a row has the extra sample that an odd width asks for. The
/// last row is repeated for an odd height.
fn copy_plane(picture: &Picture, plane: PlanarImageComponent, width: u32, height: u32) -> Vec<u16> {
    let (stride, rows) = picture.plane_data_geometry(plane);
    let bytes = picture.plane(plane);
    let width = width as usize;
    let mut samples = Vec::with_capacity(width * height as usize);
    for y in 0..height {
        let row = &bytes[y.min(rows - 1) as usize * stride as usize..];
        if picture.bit_depth() == 8 {
            samples.extend(row[..width].iter().map(|&sample| u16::from(sample)));
        } else {
            let (pairs, _) = row[..2 * width].as_chunks();
            samples.extend(pairs.iter().map(|&pair| u16::from_ne_bytes(pair)));
        }
    }
    samples
}
