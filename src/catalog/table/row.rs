//! One row of a table, and the limits on how many may be held.

use std::path::Path;

use crate::error::{Error, Result};

const MAX_ROWS: usize = 2_000_000;
const MAX_CELLS: usize = 200_000_000;
const MAX_FILLED_CELLS: usize = 50_000_000;
const MAX_TEXT_BYTES: usize = 1 << 30;

/// A row's cells, without their padding.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Its first line in the file, from 1.
    pub number: usize,
    /// Every cell, one after another.
    text: Box<str>,
    /// Where each cell ends in the text.
    ends: Box<[u32]>,
}

impl Row {
    pub fn new<'a>(number: usize, cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let length = cells.clone().map(str::len).sum();
        let mut text = String::with_capacity(length);
        let mut ends = Vec::with_capacity(cells.size_hint().0);
        for cell in cells {
            text.push_str(trimmed(cell));
            // No file that is read is long enough to overflow this.
            ends.push(text.len() as u32);
        }
        Self {
            number,
            text: text.into(),
            ends: ends.into(),
        }
    }

    /// A cell, which is empty if the row or the table lacks the column.
    pub fn get(&self, column: impl Into<Option<usize>>) -> &str {
        let Some(column) = column.into().filter(|&column| column < self.width()) else {
            return "";
        };
        let start = match column {
            0 => 0,
            _ => self.ends[column - 1],
        };
        &self.text[start as usize..self.ends[column] as usize]
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.get(column))
    }

    /// How many cells it has, blank ones included.
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// How many of its cells are not blank.
    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// How long its cells are together.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }
}

/// A cell without the spaces around it, even those that have no width.
fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}')
}

/// Counts the rows that are being collected, so that a table which would not fit in memory is
/// refused before it has been read to its end.
#[derive(Default)]
pub struct RowBudget {
    rows: usize,
    cells: usize,
    filled_cells: usize,
    text_bytes: usize,
}

impl RowBudget {
    pub fn spend(&mut self, path: &Path, row: &Row) -> Result<()> {
        self.rows += 1;
        self.cells += row.width();
        self.filled_cells += row.filled();
        self.text_bytes += row.bytes();
        let limit = if self.rows > MAX_ROWS {
            "2,000,000 rows"
        } else if self.cells > MAX_CELLS {
            "200,000,000 cells"
        } else if self.filled_cells > MAX_FILLED_CELLS {
            "50,000,000 filled cells"
        } else if self.text_bytes > MAX_TEXT_BYTES {
            "1 GiB of text"
        } else {
            return Ok(());
        };
        Err(past_limit(path, limit))
    }
}

/// The error for a table that has more of something than it may.
pub fn past_limit(path: &Path, limit: &str) -> Error {
    let reason = format!("it has more than the limit of {limit}; split it into several files");
    Error::file(path, reason)
}
