//! Parts of a photo.

use serde::{Deserialize, Serialize};

/// A box in the pixels of an upright photo. Its serde form is `[x, y, width, height]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[u32; 4]", into = "[u32; 4]")]
pub struct Region {
    /// The distance from the photo's left edge.
    pub x: u32,
    /// The distance from the photo's top edge.
    pub y: u32,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
}

impl From<[u32; 4]> for Region {
    fn from([x, y, width, height]: [u32; 4]) -> Self {
        Self {
            x,
            y,
            width,
            height,
        }
    }
}

impl From<Region> for [u32; 4] {
    fn from(region: Region) -> Self {
        [region.x, region.y, region.width, region.height]
    }
}

/// Which garment of a photo of a person an embedding shows, and how much of it could be seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cutout {
    /// The role that was asked for, if any. Asking for another gives another embedding.
    pub asked: Option<String>,
    /// The role of the garment that was cut out. There is none if the whole photo was used.
    pub role: Option<String>,
    /// Where the garment is.
    pub region: Region,
    /// Another garment is worn over most of it, as a jacket is over a shirt.
    pub covered: bool,
    /// Its upper end is out of the frame or under another garment.
    pub top_hidden: bool,
    /// Its lower end is out of the frame.
    pub bottom_hidden: bool,
}
