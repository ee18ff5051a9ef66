//! Connected blobs of a square grid.

use crate::photo::Region;

/// Squares of a grid that touch each other, at a side or at a corner.
pub struct Blob {
    /// Their positions in the grid, counted row by row.
    pub squares: Vec<usize>,
    /// The box around them, in squares.
    pub region: Region,
}

/// Divides the marked squares of a grid into blobs, largest first.
pub fn connected(mut marked: Vec<bool>, side: u32) -> Vec<Blob> {
    let grid = Region::whole(side, side);
    let mut blobs = Vec::new();
    for start in 0..marked.len() {
        if !std::mem::take(&mut marked[start]) {
            continue;
        }
        let mut blob = Blob {
            squares: Vec::new(),
            region: square_at(start, side),
        };
        let mut waiting = vec![start];
        while let Some(position) = waiting.pop() {
            let square = square_at(position, side);
            blob.squares.push(position);
            blob.region = blob.region.union(square);
            let around = square.widened(1, 1).intersection(grid);
            for y in around.y..around.bottom() {
                for x in around.x..around.right() {
                    let neighbour = (y * side + x) as usize;
                    if std::mem::take(&mut marked[neighbour]) {
                        waiting.push(neighbour);
                    }
                }
            }
        }
        blobs.push(blob);
    }
    blobs.sort_by_key(|blob| std::cmp::Reverse(blob.squares.len()));
    blobs
}

fn square_at(position: usize, side: u32) -> Region {
    Region::pixel(position as u32 % side, position as u32 / side)
}
