//! The finder's raw answer: for each point of a photo, the probability of each class.

use super::classes::CLASSES;
use super::network::{CELL_GRID, CELLS};
use crate::photo::Region;

/// The probabilities of the classes, on a grid of cells that is laid over a part of a photo.
#[derive(Clone)]
pub struct ClassMap {
    /// The part of the photo.
    pub frame: Region,
    /// Row by row.
    cells: Vec<[f32; CLASSES]>,
}

/// The two cells along one axis that a point lies between.
struct Neighbours {
    first: usize,
    second: usize,
    /// How far the point is along the way from the first to the second, from 0 to 1.
    along: f32,
}

impl Neighbours {
    /// `position` goes from 0 to 1 across the frame.
    fn of(position: f32) -> Self {
        let cell = (position * CELL_GRID as f32 - 0.5).clamp(0.0, CELL_GRID as f32 - 1.0);
        let first = cell as usize;
        Self {
            first,
            second: (first + 1).min(CELL_GRID - 1),
            along: cell - first as f32,
        }
    }
}

impl ClassMap {
    /// `probabilities` is `[CLASSES, CELLS]`.
    pub fn new(probabilities: &[f32], frame: Region) -> Self {
        let mut cells = vec![[0.0; CLASSES]; CELLS];
        for (class, plane) in probabilities.chunks(CELLS).enumerate() {
            for (cell, &probability) in cells.iter_mut().zip(plane) {
                cell[class] = probability;
            }
        }
        Self { frame, cells }
    }

    /// The map of a mirrored picture, turned back to fit the photo.
    pub fn mirrored(mut self) -> Self {
        for row in self.cells.chunks_mut(CELL_GRID) {
            row.reverse();
        }
        self
    }

    /// Mixes in the opinion of a map whose frame takes in this one's. It counts for `share`.
    pub fn mix_in(&mut self, wider: &Self, share: f32) {
        let grid = CELL_GRID as u32;
        for (position, cell) in (0..).zip(&mut self.cells) {
            let (x, y) = self
                .frame
                .centre_of(position % grid, position / grid, grid, grid);
            *cell = mix(*cell, wider.at(x, y), share);
        }
    }

    /// The probabilities at a point, which is given in the photo's pixels.
    pub fn at(&self, x: f32, y: f32) -> [f32; CLASSES] {
        let frame = self.frame;
        let column = Neighbours::of((x - frame.x as f32) / frame.width as f32);
        let row = Neighbours::of((y - frame.y as f32) / frame.height as f32);
        let upper = self.along_row(row.first, &column);
        let lower = self.along_row(row.second, &column);
        mix(upper, lower, row.along)
    }

    fn along_row(&self, row: usize, column: &Neighbours) -> [f32; CLASSES] {
        let cells = &self.cells[row * CELL_GRID..];
        mix(cells[column.first], cells[column.second], column.along)
    }
}

fn mix(first: [f32; CLASSES], second: [f32; CLASSES], along: f32) -> [f32; CLASSES] {
    std::array::from_fn(|class| first[class] + (second[class] - first[class]) * along)
}
