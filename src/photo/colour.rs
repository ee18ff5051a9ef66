//! Transparency and colour profiles.

use std::sync::Arc;

use image::{DynamicImage, RgbImage};
use moxcms::{ColorProfile, DataColorSpace, Layout, Transform8BitExecutor, TransformOptions};

use crate::error::Cause;

pub fn on_white(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let clear = image.into_rgba8();
    let mut opaque = RgbImage::new(clear.width(), clear.height());
    for (opaque, &[red, green, blue, alpha]) in opaque
        .as_chunks_mut::<3>()
        .0
        .iter_mut()
        .zip(clear.as_chunks::<4>().0)
    {
        *opaque = [red, green, blue]
            .map(|value| !((u16::from(!value) * u16::from(alpha) + 127) / 255) as u8);
    }
    opaque
}

fn transform(profile: &ColorProfile, layout: Layout) -> Option<Arc<Transform8BitExecutor>> {
    profile
        .create_transform_8bit(
            layout,
            &ColorProfile::new_srgb(),
            Layout::Rgb,
            TransformOptions::default(),
        )
        .ok()
}

/// Applies an RGB or grey profile. One that cannot be read is ignored, as browsers ignore it.
pub fn to_srgb(pixels: &mut RgbImage, icc: &[u8]) {
    let Ok(profile) = ColorProfile::new_from_slice(icc) else {
        return;
    };
    let (layout, source) = match profile.color_space {
        DataColorSpace::Rgb => (Layout::Rgb, pixels.to_vec()),
        DataColorSpace::Gray => (Layout::Gray, pixels.iter().step_by(3).copied().collect()),
        _ => return,
    };
    let mut converted = pixels.clone();
    if transform(&profile, layout)
        .is_some_and(|transform| transform.transform(&source, &mut converted).is_ok())
    {
        *pixels = converted;
    }
}

/// A CMYK profile.
pub struct Press(Arc<Transform8BitExecutor>);

impl Press {
    pub fn new(icc: &[u8]) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(icc).ok()?;
        // moxcms takes four inks in its RGBA layout.
        (profile.color_space == DataColorSpace::Cmyk)
            .then(|| transform(&profile, Layout::Rgba))?
            .map(Self)
    }

    pub fn to_srgb(&self, inks: &[u8]) -> Result<Vec<u8>, Cause> {
        let mut pixels = vec![0; inks.len() / 4 * 3];
        self.0.transform(inks, &mut pixels)?;
        Ok(pixels)
    }
}
