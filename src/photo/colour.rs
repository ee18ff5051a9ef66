//! Transparency, colour profiles and high dynamic range.

use std::sync::Arc;

use image::{DynamicImage, RgbImage};
use moxcms::{
    CicpColorPrimaries, CicpProfile, ColorProfile, DataColorSpace, Layout, MatrixCoefficients,
    TransferCharacteristics, Transform8BitExecutor, TransformOptions,
};

use crate::error::Cause;

/// Lays a transparent image on white.
pub fn on_white(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let clear = image.into_rgba8();
    let mut opaque = RgbImage::new(clear.width(), clear.height());
    for (target, source) in opaque.pixels_mut().zip(clear.pixels()) {
        let alpha = u16::from(source[3]);
        for channel in 0..3 {
            let darkness = u16::from(255 - source[channel]);
            target[channel] = 255 - ((darkness * alpha + 127) / 255) as u8;
        }
    }
    opaque
}

/// Reads an ICC profile. One that cannot be read is ignored, as browsers ignore it.
pub fn read_profile(icc: &[u8]) -> Option<ColorProfile> {
    ColorProfile::new_from_slice(icc).ok()
}

/// The profile for primaries that are named by their number in ITU-T H.273, as HEIC and AVIF may
/// name them. There is none for sRGB's own, or for a number that means nothing.
pub fn profile_of_primaries(number: u16) -> Option<ColorProfile> {
    let primaries = match number {
        9 => CicpColorPrimaries::Bt2020,
        11 => CicpColorPrimaries::Smpte431,
        12 => CicpColorPrimaries::Smpte432,
        _ => return None,
    };
    Some(ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: primaries,
        transfer_characteristics: TransferCharacteristics::Srgb,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    }))
}

/// Gives a photo in high dynamic range the brightness of an ordinary one, and clips its highlights.
/// `transfer` is the number of its curve in ITU-T H.273. Other curves are left as they are.
pub fn to_standard_range(pixels: &mut RgbImage, transfer: u16) {
    // Paper white is at 58% of the signal with the PQ curve, and at 75% with HLG (ITU-R BT.2408).
    let (curve, white) = match transfer {
        16 => (TransferCharacteristics::Smpte2084, 0.58),
        18 => (TransferCharacteristics::Hlg, 0.75),
        _ => return,
    };
    let mut levels = [0; 256];
    for (level, standard) in levels.iter_mut().enumerate() {
        let light = curve.linearize(level as f64 / 255.0) / curve.linearize(white);
        *standard = (TransferCharacteristics::Srgb.gamma(light.min(1.0)) * 255.0).round() as u8;
    }
    for level in pixels.iter_mut() {
        *level = levels[usize::from(*level)];
    }
}

fn transform(profile: &ColorProfile, layout: Layout) -> Option<Arc<Transform8BitExecutor>> {
    let srgb = ColorProfile::new_srgb();
    profile
        .create_transform_8bit(layout, &srgb, Layout::Rgb, TransformOptions::default())
        .ok()
}

/// Applies an RGB or grey profile. Any other is ignored.
pub fn to_srgb(pixels: &mut RgbImage, profile: &ColorProfile) {
    let (layout, source) = match profile.color_space {
        DataColorSpace::Rgb => (Layout::Rgb, pixels.to_vec()),
        DataColorSpace::Gray => (Layout::Gray, pixels.iter().step_by(3).copied().collect()),
        _ => return,
    };
    let Some(transform) = transform(profile, layout) else {
        return;
    };
    let mut converted = pixels.clone();
    if transform.transform(&source, &mut converted).is_ok() {
        *pixels = converted;
    }
}

/// Turns the four inks of a photo that was prepared for print into sRGB.
pub struct CmykConverter(Arc<Transform8BitExecutor>);

impl CmykConverter {
    /// There is none unless the profile is a usable one for CMYK.
    pub fn new(profile: &ColorProfile) -> Option<Self> {
        if profile.color_space != DataColorSpace::Cmyk {
            return None;
        }
        // moxcms takes four inks in its RGBA layout.
        transform(profile, Layout::Rgba).map(Self)
    }

    pub fn to_srgb(&self, inks: &[u8]) -> Result<Vec<u8>, Cause> {
        let mut pixels = vec![0; inks.len() / 4 * 3];
        self.0.transform(inks, &mut pixels)?;
        Ok(pixels)
    }
}
