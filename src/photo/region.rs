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

impl Region {
    /// All of a photo of this size.
    pub(crate) fn whole(width: u32, height: u32) -> Self {
        Self {
            x: 0,
            y: 0,
            width,
            height,
        }
    }

    /// How many pixels it holds.
    pub fn area(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub(crate) fn pixel(x: u32, y: u32) -> Self {
        Self {
            x,
            y,
            width: 1,
            height: 1,
        }
    }

    /// The first column past its right edge.
    pub(crate) fn right(&self) -> u32 {
        self.x.saturating_add(self.width)
    }

    /// The first row past its lower edge.
    pub(crate) fn bottom(&self) -> u32 {
        self.y.saturating_add(self.height)
    }

    fn between(left: u32, top: u32, right: u32, bottom: u32) -> Self {
        Self {
            x: left,
            y: top,
            width: right.saturating_sub(left),
            height: bottom.saturating_sub(top),
        }
    }

    /// The smallest box that holds both.
    pub(crate) fn union(&self, other: Self) -> Self {
        Self::between(
            self.x.min(other.x),
            self.y.min(other.y),
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        )
    }

    /// The part that lies in both. It has no area if they do not meet.
    pub(crate) fn intersection(&self, other: Self) -> Self {
        Self::between(
            self.x.max(other.x),
            self.y.max(other.y),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        )
    }

    /// The area that two boxes share, over the area that they cover together: from 0 to 1.
    pub fn overlap(&self, other: Self) -> f32 {
        let shared = self.intersection(other).area() as f32;
        shared / (self.area() as f32 + other.area() as f32 - shared).max(1.0)
    }

    /// Grows a box, which may not have been started yet, to hold `other` too.
    pub(crate) fn include(region: &mut Option<Self>, other: Self) {
        *region = Some(other.union(region.unwrap_or(other)));
    }

    /// This box with a margin on each side.
    pub(crate) fn widened(&self, across: u32, down: u32) -> Self {
        Self::between(
            self.x.saturating_sub(across),
            self.y.saturating_sub(down),
            self.right().saturating_add(across),
            self.bottom().saturating_add(down),
        )
    }

    /// Where a box on a grid of `side` by `side` squares lies, when the grid is laid over `frame`.
    pub(crate) fn on_frame(&self, side: u32, frame: Self) -> Self {
        let left = frame.x + self.x * frame.width / side;
        let top = frame.y + self.y * frame.height / side;
        let right = frame.x + (self.right() * frame.width).div_ceil(side);
        let bottom = frame.y + (self.bottom() * frame.height).div_ceil(side);
        Self::between(left, top, right, bottom)
    }

    /// The photo's x and y at the centre of a square, when this box is divided into a grid.
    pub(crate) fn centre_of(&self, column: u32, row: u32, columns: u32, rows: u32) -> (f32, f32) {
        let x = self.x as f32 + (column as f32 + 0.5) * self.width as f32 / columns as f32;
        let y = self.y as f32 + (row as f32 + 0.5) * self.height as f32 / rows as f32;
        (x, y)
    }

    pub(crate) fn shorter_side(&self) -> u32 {
        self.width.min(self.height)
    }

    /// A photo of the same proportions, with `side` pixels along its longer side.
    pub(crate) fn fitted(&self, side: u32) -> Self {
        let longer = u64::from(self.width.max(self.height));
        let width = u64::from(self.width) * u64::from(side) / longer;
        let height = u64::from(self.height) * u64::from(side) / longer;
        Self::whole(width.max(1) as u32, height.max(1) as u32)
    }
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
    /// It is a small part of the photo, so its finer points cannot be made out.
    pub distant: bool,
    /// Another garment is worn over most of it, as a jacket is over a shirt.
    pub covered: bool,
    /// Its upper end is out of the frame or under another garment.
    pub top_hidden: bool,
    /// Its lower end is out of the frame.
    pub bottom_hidden: bool,
}

impl Cutout {
    /// For a photo of a person from which nothing was cut out.
    pub(crate) fn whole(asked: Option<String>, frame: Region) -> Self {
        Self {
            asked,
            role: None,
            region: frame,
            distant: false,
            covered: false,
            top_hidden: false,
            bottom_hidden: false,
        }
    }
}
