//! Delimited text as people save it: any common separator, blank rows, a title above the header.

use std::path::{Path, PathBuf};

use csv::StringRecord;

use crate::error::{Error, Result};
use crate::schema::fold;

/// How many rows are looked at to find the separator and the header.
const HEAD_ROWS: usize = 50;
/// Follows the text, and is a row of its own unless a quote was left open.
const END: &str = "\0end\0";

pub struct Row {
    /// Its first line in the file, from 1.
    pub number: usize,
    cells: StringRecord,
}

impl Row {
    /// A cell without its padding; empty if the row or the table lacks the column.
    pub fn get(&self, column: impl Into<Option<usize>>) -> &str {
        column
            .into()
            .and_then(|column| self.cells.get(column))
            .unwrap_or("")
            .trim()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(str::trim)
    }

    fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }
}

pub struct Table {
    pub path: PathBuf,
    text: String,
    separator: u8,
    /// The first row of the table proper. In a file with no header, that is data.
    pub header: Row,
}

fn parse(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let (bytes, mut counted, mut number) = (text.as_bytes(), 0, 1);
    // Flexible rows of text in memory cannot fail to parse.
    let rows = reader.into_records().flatten().map(move |cells| {
        // The reader's own position is from before the blank lines that it skips.
        let from = cells
            .position()
            .map_or(counted, |position| position.byte() as usize);
        let start = from
            + bytes[from..]
                .iter()
                .take_while(|byte| matches!(byte, b'\r' | b'\n'))
                .count();
        number += (counted..start)
            .filter(|&at| {
                bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
            })
            .count();
        counted = start;
        Row { number, cells }
    });
    rows.filter(|row| row.filled() > 0)
}

impl Table {
    /// The header is the first row with a cell in `expected`, or else the first that is as wide
    /// as most rows are.
    pub fn read(path: &Path, expected: &[&str]) -> Result<Self> {
        let text = crate::store::read_text(path)? + "\n" + END;
        let head = |separator| {
            parse(&text, separator)
                .take(HEAD_ROWS)
                .filter(|row| row.get(0) != END)
                .collect::<Vec<_>>()
        };
        // How many rows have the commonest width above 1, and that width.
        let regularity = |rows: &[Row]| {
            let count = |width| rows.iter().filter(|row| row.cells.len() == width).count();
            rows.iter()
                .map(|row| row.cells.len())
                .filter(|&width| width > 1)
                .map(|width| (count(width), width))
                .max()
        };
        let named = |row: &Row| {
            row.filled() > 1
                && row
                    .cells()
                    .any(|cell| expected.iter().any(|name| fold(name) == fold(cell)))
        };
        let candidates = [b'|', b'\t', b';', b','].map(|separator| (separator, head(separator)));
        let best = candidates
            .into_iter()
            .max_by_key(|(_, rows)| (rows.iter().any(named), regularity(rows)));
        let (separator, mut rows) = best.unwrap_or_default();
        let widest = rows
            .iter()
            .map(Row::filled)
            .max()
            .ok_or_else(|| Error::file(path, "the file has no rows"))?;
        let header = rows
            .iter()
            .position(named)
            .or_else(|| rows.iter().position(|row| 2 * row.filled() > widest));
        let header = rows.swap_remove(header.unwrap_or(0));
        Ok(Self {
            path: path.into(),
            text,
            separator,
            header,
        })
    }

    /// The first of `names` that is a column, in any case or spacing.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| {
            self.header
                .cells()
                .position(|cell| fold(cell) == fold(name))
        })
    }

    /// The column that the caller named, which must be there, or else the first of `usual`.
    pub fn chosen_column(&self, chosen: Option<&str>, usual: &[&str]) -> Result<Option<usize>> {
        chosen.map_or(Ok(self.column(usual)), |name| {
            self.required_column(name).map(Some)
        })
    }

    pub fn required_column(&self, name: &str) -> Result<usize> {
        self.column(&[name])
            .ok_or_else(|| self.lacks(&format!("column {name:?}")))
    }

    pub fn lacks(&self, what: &str) -> Error {
        let found: Vec<_> = self
            .header
            .cells()
            .take(40)
            .map(|cell| format!("{cell:.40}"))
            .collect();
        self.fault(
            self.header.number,
            format!("there is no {what}; the columns are {found:?}"),
        )
    }

    pub fn fault(&self, row: usize, reason: impl ToString) -> Error {
        Error::Row {
            path: self.path.clone(),
            row,
            reason: reason.to_string(),
        }
    }

    /// The rows of data. `headed` says whether `header` really is one; its repeats are skipped.
    pub fn rows(&self, headed: bool) -> impl Iterator<Item = Result<Row>> {
        let is_header = move |row: &Row| headed && row.cells().eq(self.header.cells());
        let rows = parse(&self.text, self.separator)
            .filter(move |row| row.number >= self.header.number && !is_header(row));
        rows.filter(|row| row.get(0) != END).map(|row| {
            if row
                .cells
                .iter()
                .next_back()
                .is_some_and(|cell| cell.ends_with(END))
            {
                return Err(self.fault(row.number, "a quotation mark is never closed"));
            }
            if row
                .cells()
                .skip(self.header.cells.len())
                .any(|cell| !cell.is_empty())
            {
                return Err(self.fault(
                    row.number,
                    "more cells than the header has; quote any cell that holds the separator",
                ));
            }
            Ok(row)
        })
    }
}

/// An id as text. Spreadsheets and data frames write `123` as `123.0`.
pub fn id(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_suffix(".0")
        .filter(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .unwrap_or(cell)
}
