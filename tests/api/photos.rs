//! Photos as people have them.

use std::assert_matches;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use sartor::{Error, Photo};

use crate::tiny::encoded;
use crate::{Scratch, assert_fails, support};

/// The formats that the `image` crate can write.
const FORMATS: [ImageFormat; 6] = [
    ImageFormat::Jpeg,
    ImageFormat::Png,
    ImageFormat::WebP,
    ImageFormat::Gif,
    ImageFormat::Bmp,
    ImageFormat::Tiff,
];

/// Files from libjpeg, libtiff, libwebp, libheif and libavif. Upright, each shows [`quarters`].
const FIXTURES: [&str; 13] = [
    "arithmetic-progressive.jpg",
    "arithmetic.jpg",
    "cmyk.jpg",
    "cmyk.tiff",
    "grid.avif",
    "jpeg-rgb-tiles.tiff",
    "jpeg.tiff",
    "libvips-rotated.webp",
    "odd-420.avif",
    "palette.tiff",
    "plain.heic",
    "progressive.jpg",
    "rotated-10-bit.avif",
];

/// The colours of the upper left, upper right, lower left and lower right quarters.
const CORNERS: [[u8; 3]; 4] = [[200, 40, 40], [40, 180, 60], [40, 60, 200], [230, 220, 60]];

fn quarters(width: u32, height: u32) -> DynamicImage {
    let pixels = RgbImage::from_fn(width, height, |x, y| {
        let column = 2 * x / width;
        let row = 2 * y / height;
        Rgb(CORNERS[(2 * row + column) as usize])
    });
    pixels.into()
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(support::path("tests/fixtures/photos").join(name)).unwrap()
}

/// A picture that does not compress well, so that cutting its file short loses pixels.
fn noisy(format: ImageFormat) -> Vec<u8> {
    let image = crate::tiny::photo(0).resize_exact(200, 200, image::imageops::Nearest);
    encoded(&image, format)
}

/// Where a JPEG has the marker with this code.
fn markers(jpeg: &[u8], code: u8) -> Vec<usize> {
    let positions = 0..jpeg.len();
    positions
        .filter(|&position| jpeg[position..].starts_with(&[0xff, code]))
        .collect()
}

#[track_caller]
fn assert_corners<'a>(photo: impl Into<Photo<'a>>, expected: [[u8; 3]; 4], tolerance: u8) {
    let pixels = photo.into().pixels(32).unwrap();
    let found = [(4, 4), (27, 4), (4, 27), (27, 27)].map(|position| pixels[position].0);
    for (level, expected_level) in found.as_flattened().iter().zip(expected.as_flattened()) {
        let difference = level.abs_diff(*expected_level);
        assert!(difference <= tolerance, "{found:?} is not {expected:?}");
    }
}

#[test]
fn every_format_is_read_whatever_its_extension() {
    let scratch = Scratch::new();
    for format in FORMATS {
        let path = scratch.write("PHOTO.JPG", encoded(&quarters(96, 64), format));
        assert_corners(path, CORNERS, 4);
    }
    let deep = DynamicImage::from(quarters(96, 64).into_rgb16());
    assert_corners(encoded(&deep, ImageFormat::Png), CORNERS, 0);
    let grey = DynamicImage::from(GrayImage::from_pixel(40, 40, [90].into()));
    assert_corners(encoded(&grey, ImageFormat::Jpeg), [[90; 3]; 4], 1);
}

#[test]
fn other_programs_files_are_read_upright_and_in_their_colours() {
    for name in FIXTURES {
        println!("{name}");
        assert_corners(fixture(name), CORNERS, 5);
    }
}

#[test]
fn a_whole_jpeg_is_read_with_padding_or_without_its_end_marker() {
    for jpeg in [noisy(ImageFormat::Jpeg), fixture("progressive.jpg")] {
        let plain = Photo::from(&jpeg).pixels(64).unwrap();
        let (before, after) = jpeg.split_at(markers(&jpeg, 0xdb)[0]);
        let unended = &jpeg[..jpeg.len() - 2];
        let trailer: Vec<u8> = (0..=255).cycle().take(600).collect();
        let variants = [
            [before, &[0; 40], after].concat(),
            [before, b"left by a camera", after].concat(),
            [unended, &[0; 40], &[0xff, 0xd9]].concat(),
            [&jpeg[..], &trailer].concat(),
            unended.to_vec(),
            [unended, &trailer].concat(),
        ];
        for (number, variant) in variants.iter().enumerate() {
            let pixels = Photo::from(variant).pixels(64);
            assert!(pixels.is_ok_and(|pixels| pixels == plain), "{number}");
        }
    }
}

#[test]
fn a_progressive_jpeg_that_stops_between_scans_is_truncated() {
    let jpeg = fixture("progressive.jpg");
    let scans = markers(&jpeg, 0xda);
    assert!(scans.len() > 2);
    for start in scans {
        assert_fails(Photo::from(&jpeg[..start]).pixels(32), &["truncated"]);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused_or_has_lost_nothing() {
    for name in FIXTURES {
        let bytes = fixture(name);
        let whole = Photo::from(&bytes).pixels(32).unwrap();
        for length in (0..bytes.len()).step_by(bytes.len() / 40) {
            if let Ok(pixels) = Photo::from(&bytes[..length]).pixels(32) {
                assert!(pixels == whole, "{name} was misread at {length} bytes");
            }
        }
    }
}

/// The AV1 decoder is called through C functions, where a panic would end the whole process.
#[test]
fn damage_to_any_byte_of_an_avifs_picture_costs_only_that_photo() {
    let whole = fixture("rotated-10-bit.avif");
    let picture = whole.windows(4).position(|tag| tag == b"mdat").unwrap() + 4;
    let mut refused = 0;
    for position in picture..whole.len() {
        for bit in 0..8 {
            let mut bytes = whole.clone();
            bytes[position] ^= 1 << bit;
            if let Err(error) = Photo::from(bytes).pixels(8) {
                assert!(matches!(error, Error::Photo { .. }), "{error}");
                refused += 1;
            }
        }
    }
    assert!(refused > 0);
}

#[test]
fn exif_rotation_is_applied_before_the_crop() {
    // This is a TIFF header with the one tag Orientation, set to a quarter turn clockwise.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 95);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    let stored = quarters(800, 1200).rotate270();
    stored.write_with_encoder(encoder).unwrap();

    assert_corners(&jpeg, CORNERS, 4);
    let last_quarter = Photo::from(&jpeg).crop(420, 620, 9999, 9999);
    assert_corners(last_quarter, [CORNERS[3]; 4], 4);
    let outside = Photo::from(&jpeg).crop(800, 0, 10, 10);
    assert_fails(outside.pixels(32), &["crop box", "800 x 1200"]);
}

#[test]
fn a_colour_profile_is_applied() {
    let mut png = Vec::new();
    let mut encoder = PngEncoder::new(&mut png);
    let profile = moxcms::ColorProfile::new_display_p3().encode().unwrap();
    encoder.set_icc_profile(profile).unwrap();
    // This is the red of sRGB, as Display P3 writes it.
    let red = DynamicImage::from(RgbImage::from_pixel(8, 8, Rgb([234, 51, 35])));
    red.write_with_encoder(encoder).unwrap();
    assert_corners(png, [[255, 0, 0]; 4], 4);
    assert_corners(fixture("red-in-display-p3.avif"), [[255, 0, 0]; 4], 6);
}

#[test]
fn paper_white_in_high_dynamic_range_is_white() {
    assert_corners(fixture("white-in-pq.avif"), [[255; 3]; 4], 3);
}

#[test]
fn transparency_is_laid_on_white() {
    let image = RgbaImage::from_fn(64, 64, |_, y| Rgba([0, 0, 0, if y < 32 { 0 } else { 128 }]));
    let png = encoded(&image.into(), ImageFormat::Png);
    assert_corners(png, [[255; 3], [255; 3], [127; 3], [127; 3]], 0);

    let mut first_is_clear = CORNERS;
    first_is_clear[0] = [255; 3];
    for name in ["transparent.avif", "transparent.heic"] {
        assert_corners(fixture(name), first_is_clear, 5);
    }
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let scratch = Scratch::new();
    for format in FORMATS {
        let bytes = noisy(format);
        let path = scratch.write("shirt.jpg", &bytes[..bytes.len() * 2 / 3]);
        assert_fails(Photo::from(path).pixels(32), &["shirt.jpg", "truncated"]);
    }
    let cases: [(&[u8], &str); 3] = [
        (b"", "empty"),
        (b"\0\0\0\x18ftypheic\0\0\0\0", "truncated"),
        (b"\0\0\0\x18ftypmp42\0\0\0\0", "not a JPEG"),
    ];
    for (bytes, fault) in cases {
        let path = scratch.write("shirt.jpg", bytes);
        assert_fails(Photo::from(path).pixels(32), &["shirt.jpg", fault]);
    }
    let absent = Photo::from(scratch.path("absent.jpg")).pixels(32);
    assert_matches!(absent, Err(Error::Io { .. }));
}

#[test]
fn a_header_that_claims_a_huge_image_is_refused() {
    let mut jpeg = encoded(&quarters(16, 16), ImageFormat::Jpeg);
    let size = markers(&jpeg, 0xc0)[0] + 5;
    jpeg[size..size + 4].fill(0xfe);
    assert_fails(Photo::from(&jpeg).pixels(32), &["65278 x 65278", "limit"]);
    jpeg[size..size + 4].fill(0x30);
    let parts = ["too short", "12336 x 12336"];
    assert_fails(Photo::from(&jpeg).pixels(32), &parts);

    let mut gif = encoded(&quarters(16, 16), ImageFormat::Gif);
    gif[6..10].fill(0xff);
    assert_fails(Photo::from(gif).pixels(32), &["65535 x 65535", "limit"]);

    for name in ["plain.heic", "odd-420.avif"] {
        let mut bytes = fixture(name);
        let size = bytes.windows(4).position(|tag| tag == b"ispe").unwrap() + 8;
        bytes[size..size + 8].fill(0x10);
        assert_fails(Photo::from(bytes).pixels(32), &["limit"]);
    }
}

/// A good file of any format.
fn any_file() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        select(&FORMATS).prop_map(|format| encoded(&quarters(24, 16), format)),
        select(&FIXTURES).prop_map(fixture),
    ]
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn any_crop_of_any_size_gives_a_square_or_an_error(
        width in 1..300u32,
        height in 1..300u32,
        left in 0..320u32,
        top in 0..320u32,
        across in 0..320u32,
        down in 0..320u32,
    ) {
        let photo = Photo::from(encoded(&quarters(width, height), ImageFormat::Jpeg));
        let pixels = photo.crop(left, top, across, down).pixels(8);
        if left < width && top < height && across > 0 && down > 0 {
            prop_assert_eq!(pixels.unwrap().dimensions(), (8, 8));
        } else {
            prop_assert!(pixels.is_err());
        }
    }

    #[test]
    fn a_damaged_photo_gives_a_square_or_a_photo_error(
        mut bytes in any_file(),
        edits: [(Index, u8); 3],
    ) {
        for (position, byte) in edits {
            *position.get_mut(&mut bytes) = byte;
        }
        match Photo::from(bytes).pixels(8) {
            Ok(pixels) => prop_assert_eq!(pixels.dimensions(), (8, 8)),
            Err(error) => prop_assert!(matches!(error, Error::Photo { .. }), "{}", error),
        }
    }
}
