//! The limits on a photo's size, and the wording that every decoder shares.

use crate::error::Cause;

pub const MAX_FILE_BYTES: u64 = 512 << 20;
pub const MAX_PIXELS: u64 = 210_000_000;
const MAX_SIDE: u32 = 65_535;
/// This bounds PNG, WebP, GIF, BMP and TIFF, which may have up to 16 bytes for each pixel.
const MAX_DECODED_BYTES: u64 = 512 << 20;

/// Refuses a photo that has no pixels or too many.
pub fn check_size(width: u32, height: u32) -> Result<(), Cause> {
    let pixels = u64::from(width) * u64::from(height);
    if pixels == 0 {
        return Err("it has no pixels".into());
    }
    if pixels > MAX_PIXELS || width.max(height) > MAX_SIDE {
        let megapixels = MAX_PIXELS / 1_000_000;
        return Err(format!(
            "{width} x {height} pixels is past the limit of {megapixels} megapixels and \
             {MAX_SIDE} a side"
        )
        .into());
    }
    Ok(())
}

/// Refuses a photo whose decoded pixels would take too much memory.
pub fn check_decoded_bytes(bytes: u64) -> Result<(), Cause> {
    if bytes > MAX_DECODED_BYTES {
        let mebibytes = MAX_DECODED_BYTES >> 20;
        return Err(format!("its pixels need more than the limit of {mebibytes} MiB").into());
    }
    Ok(())
}

/// The error for a file that its decoder gave up on.
pub fn broken(cause: impl std::fmt::Display) -> Cause {
    format!("broken or truncated ({})", cause.to_string().trim()).into()
}
