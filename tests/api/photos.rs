//! Photos as people have them.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use proptest::prelude::*;
use sartor::{Error, Photo};

use crate::tiny::encoded;
use crate::{Scratch, assert_fails, support};

const FORMATS: [ImageFormat; 6] = [
    ImageFormat::Jpeg,
    ImageFormat::Png,
    ImageFormat::WebP,
    ImageFormat::Gif,
    ImageFormat::Bmp,
    ImageFormat::Tiff,
];
const CORNERS: [[u8; 3]; 4] = [[200, 40, 40], [40, 180, 60], [40, 60, 200], [230, 220, 60]];

fn quarters(width: u32, height: u32) -> DynamicImage {
    RgbImage::from_fn(width, height, |x, y| {
        Rgb(CORNERS[(2 * x / width + 2 * (2 * y / height)) as usize])
    })
    .into()
}

#[track_caller]
fn assert_corners<'a>(photo: impl Into<Photo<'a>>, expected: [[u8; 3]; 4], tolerance: u8) {
    let pixels = photo.into().pixels(32).unwrap();
    let found = [(4, 4), (27, 4), (4, 27), (27, 27)].map(|(x, y)| pixels.get_pixel(x, y).0);
    let near = found
        .as_flattened()
        .iter()
        .zip(expected.as_flattened())
        .all(|(a, b)| a.abs_diff(*b) <= tolerance);
    assert!(near, "{found:?} is not {expected:?}");
}

#[test]
fn every_format_is_read_whatever_its_extension() {
    let scratch = Scratch::new();
    for format in FORMATS {
        assert_corners(
            scratch.write("PHOTO.JPG", encoded(&quarters(96, 64), format)),
            CORNERS,
            4,
        );
    }
    assert_corners(
        encoded(&quarters(96, 64).into_rgb16().into(), ImageFormat::Png),
        CORNERS,
        0,
    );
    let grey = DynamicImage::from(image::GrayImage::from_pixel(40, 40, [90].into()));
    assert_corners(encoded(&grey, ImageFormat::Jpeg), [[90; 3]; 4], 1);
}

#[test]
fn cmyk_and_progressive_jpegs_are_read() {
    for name in ["cmyk.jpg", "cmyk.tiff", "progressive.jpg"] {
        assert_corners(support::path("tests/fixtures").join(name), CORNERS, 5);
    }
}

#[test]
fn exif_rotation_is_applied_before_the_crop() {
    // A TIFF header with the one tag Orientation, set to a quarter turn clockwise.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 95);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    quarters(800, 1200)
        .rotate270()
        .write_with_encoder(encoder)
        .unwrap();
    assert_corners(&jpeg, CORNERS, 4);
    assert_corners(
        Photo::from(&jpeg).crop(420, 620, 9999, 9999),
        [CORNERS[3]; 4],
        4,
    );
    assert_fails(
        Photo::from(&jpeg).crop(800, 0, 10, 10).pixels(32),
        &["crop box", "800 x 1200"],
    );
}

#[test]
fn a_colour_profile_is_applied() {
    let mut png = Vec::new();
    let mut encoder = PngEncoder::new(&mut png);
    encoder
        .set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap())
        .unwrap();
    // The red of sRGB, as Display P3 writes it.
    DynamicImage::from(RgbImage::from_pixel(8, 8, Rgb([234, 51, 35])))
        .write_with_encoder(encoder)
        .unwrap();
    assert_corners(png, [[255, 0, 0]; 4], 4);
}

#[test]
fn transparency_is_laid_on_white() {
    let image = RgbaImage::from_fn(64, 64, |_, y| Rgba([0, 0, 0, if y < 32 { 0 } else { 128 }]));
    assert_corners(
        encoded(&image.into(), ImageFormat::Png),
        [[255; 3], [255; 3], [127; 3], [127; 3]],
        0,
    );
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let scratch = Scratch::new();
    let read = |bytes: &[u8]| Photo::from(scratch.write("shirt.jpg", bytes)).pixels(32);
    let noisy = crate::tiny::photo(0).resize_exact(200, 200, image::imageops::Nearest);
    for format in FORMATS {
        let bytes = encoded(&noisy, format);
        assert_fails(
            read(&bytes[..bytes.len() * 2 / 3]),
            &["shirt.jpg", "truncated"],
        );
    }
    assert_fails(read(b""), &["shirt.jpg", "empty"]);
    assert_fails(read(b"\0\0\0\x18ftypheic\0\0\0\0"), &["HEIC", "convert"]);
    assert_fails(read(b"\0\0\0\x18ftypavif\0\0\0\0"), &["AVIF", "convert"]);
    assert!(matches!(
        Photo::from(scratch.path("absent.jpg")).pixels(32),
        Err(Error::Io { .. })
    ));
}

#[test]
fn a_header_that_claims_a_huge_image_is_refused() {
    let mut jpeg = encoded(&quarters(16, 16), ImageFormat::Jpeg);
    let frame = jpeg
        .windows(2)
        .position(|marker| marker == [0xff, 0xc0])
        .unwrap();
    jpeg[frame + 5..][..4].fill(0xfe);
    assert_fails(Photo::from(&jpeg).pixels(32), &["65278 x 65278", "limit"]);
    jpeg[frame + 5..][..4].fill(0x30);
    assert_fails(
        Photo::from(&jpeg).pixels(32),
        &["too short", "12336 x 12336"],
    );
    let mut gif = encoded(&quarters(16, 16), ImageFormat::Gif);
    gif[6..10].fill(0xff);
    assert_fails(Photo::from(gif).pixels(32), &["65535 x 65535", "limit"]);
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn any_crop_of_any_size_gives_a_square_or_an_error(width in 1..300u32, height in 1..300u32, [left, top, across, down] in [0..320u32, 0..320u32, 0..320u32, 0..320u32]) {
        let pixels = Photo::from(encoded(&quarters(width, height), ImageFormat::Jpeg)).crop(left, top, across, down).pixels(8);
        prop_assert_eq!(pixels.ok().map(|pixels| pixels.dimensions()), (left < width && top < height && across * down > 0).then_some((8, 8)));
    }

    #[test]
    fn a_damaged_photo_gives_a_square_or_a_photo_error(format in prop::sample::select(&FORMATS), edits: [(prop::sample::Index, u8); 3]) {
        let mut bytes = encoded(&quarters(24, 16), format);
        edits.iter().for_each(|(position, byte)| *position.get_mut(&mut bytes) = *byte);
        match Photo::from(bytes).pixels(8) {
            Ok(pixels) => prop_assert_eq!(pixels.dimensions(), (8, 8)),
            Err(error) => prop_assert!(matches!(error, Error::Photo { .. }), "{}", error),
        }
    }
}
