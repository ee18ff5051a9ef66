//! Tables as people save them: delimited text with any common separator, or a workbook. Blank rows
//! and a title above the header make no difference.

mod delimited;
mod row;
mod workbook;

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::schema::{fold, normalised};
use delimited::Delimited;
pub use row::{Row, RowBudget, past_limit};
pub use workbook::is_workbook;

/// How many rows are looked at to find the separator and the header.
const HEAD_ROWS: usize = 50;
/// The most columns that a table may have.
pub const MAX_COLUMNS: usize = 4096;

enum Body {
    /// Text that is parsed each time that its rows are asked for.
    Text { text: String, separator: u8 },
    /// Rows that came from another kind of file. The header is among them.
    Rows(Vec<Row>),
}

pub struct Table {
    pub path: PathBuf,
    /// The first row of the table proper. In a file with no header, that is data.
    pub header: Row,
    body: Body,
}

impl Table {
    /// The header is the first row with a cell in `expected`, or else the first that is about as
    /// wide as the widest.
    pub fn read(path: &Path, expected: &[&str]) -> Result<Self> {
        if is_workbook(path) {
            workbook::read(path, expected)
        } else {
            Self::from_text(path, crate::store::read_text(path)?, expected)
        }
    }

    /// As [`read`](Self::read), from text that has been read already.
    pub fn from_text(path: &Path, mut text: String, expected: &[&str]) -> Result<Self> {
        const BYTE_ORDER_MARK: char = '\u{feff}';
        // Joining files, or typing above the header, leaves the mark in the middle of the text.
        if text.contains(BYTE_ORDER_MARK) {
            text = text.replace(BYTE_ORDER_MARK, "");
        }
        delimited::check_line_lengths(path, &text)?;
        let mut best: Option<Trial> = None;
        for separator in *b"|\t;," {
            let trial = Trial::new(&text, separator, expected);
            if best.as_ref().is_none_or(|best| trial.fit >= best.fit) {
                best = Some(trial);
            }
        }
        let Trial {
            separator, rows, ..
        } = best.unwrap_or_default();
        let header = find_header(path, &rows, expected)?;
        Self::new(path, header, Body::Text { text, separator })
    }

    /// A table of rows that are in order of their numbers.
    pub fn from_rows(path: &Path, header: Row, rows: Vec<Row>) -> Result<Self> {
        Self::new(path, header, Body::Rows(rows))
    }

    fn new(path: &Path, header: Row, body: Body) -> Result<Self> {
        if header.width() > MAX_COLUMNS {
            return Err(too_many_columns(path));
        }
        Ok(Self {
            path: path.into(),
            header,
            body,
        })
    }

    /// The first of `names` that is a column, in any case or spacing.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        let headers: Vec<String> = self.header.cells().map(fold).collect();
        names.iter().find_map(|name| {
            let name = fold(name);
            headers.iter().position(|header| *header == name)
        })
    }

    /// The column that the caller named, which must be there, or else the first of `usual`.
    pub fn chosen_column(&self, chosen: Option<&str>, usual: &[&str]) -> Result<Option<usize>> {
        match chosen {
            Some(name) => Ok(Some(self.required_column(name)?)),
            None => Ok(self.column(usual)),
        }
    }

    pub fn required_column(&self, name: &str) -> Result<usize> {
        self.column(&[name])
            .ok_or_else(|| self.lacks(&format!("column {name:?}")))
    }

    /// The error for a table that lacks something, which lists the columns that it has.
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
    /// A row that cannot be read is an error, and the rows after it still follow.
    pub fn rows(&self, headed: bool) -> impl Iterator<Item = Result<Row>> {
        let rows: Box<dyn Iterator<Item = Result<Row, delimited::BadQuote>>> = match &self.body {
            Body::Text { text, separator } => {
                Box::new(Delimited::new(text, *separator).with_width(self.header.width()))
            }
            Body::Rows(rows) => Box::new(rows.iter().cloned().map(Ok)),
        };
        rows.filter_map(move |row| match row {
            Ok(row) => self.checked(row, headed),
            Err(quote) if quote.row < self.header.number => None,
            Err(quote) => Some(Err(self.fault(quote.row, quote))),
        })
    }

    /// The row, or its fault, or nothing if it is not a row of data.
    fn checked(&self, row: Row, headed: bool) -> Option<Result<Row>> {
        if row.number < self.header.number || (headed && row.cells().eq(self.header.cells())) {
            return None;
        }
        let has_extra =
            (self.header.width()..row.width()).any(|column| !row.get(column).is_empty());
        // In a workbook a note beside the table has moved no other cell, so it does no harm.
        if has_extra && matches!(self.body, Body::Text { .. }) {
            let reason = "more cells than the header has; quote any cell that holds the separator";
            return Some(Err(self.fault(row.number, reason)));
        }
        Some(Ok(row))
    }
}

/// The start of a text, parsed with one of the separators that it might have.
#[derive(Default)]
struct Trial {
    separator: u8,
    rows: Vec<Row>,
    fit: Fit,
}

/// How well a separator fits. Fields compare in this order.
#[derive(Default, PartialEq, PartialOrd)]
struct Fit {
    /// Whether it gives a row with one of the expected headers.
    has_header: bool,
    /// How many rows have the commonest width above 1.
    regular_rows: usize,
    width: usize,
}

impl Trial {
    fn new(text: &str, separator: u8, expected: &[&str]) -> Self {
        let rows: Vec<Row> = Delimited::new(text, separator)
            .take(HEAD_ROWS)
            .flatten()
            .collect();
        let has_header = rows.iter().any(|row| has_expected(row, expected));
        let mut fit = Fit {
            has_header,
            ..Fit::default()
        };
        for width in rows.iter().map(Row::width).filter(|&width| width > 1) {
            let candidate = Fit {
                has_header,
                regular_rows: rows.iter().filter(|row| row.width() == width).count(),
                width,
            };
            if candidate > fit {
                fit = candidate;
            }
        }
        Self {
            separator,
            rows,
            fit,
        }
    }
}

fn has_expected(row: &Row, expected: &[&str]) -> bool {
    let expected: Vec<String> = expected.iter().map(|name| fold(name)).collect();
    let mut cells = row.cells().take(MAX_COLUMNS);
    row.filled() > 1 && cells.any(|cell| expected.contains(&fold(cell)))
}

fn find_header(path: &Path, rows: &[Row], expected: &[&str]) -> Result<Row> {
    let head = &rows[..rows.len().min(HEAD_ROWS)];
    let widest = head.iter().map(Row::filled).max().unwrap_or(0);
    let named = head.iter().find(|row| has_expected(row, expected));
    match named.or_else(|| head.iter().find(|row| 2 * row.filled() > widest)) {
        Some(header) => Ok(header.clone()),
        None => Err(Error::file(path, "the file has no rows")),
    }
}

pub fn too_many_columns(path: &Path) -> Error {
    Error::file(
        path,
        format!("it has more than the limit of {MAX_COLUMNS} columns"),
    )
}

/// An id as text. Spreadsheets and data frames write `123` as `123.0`, and exports protect it from
/// them as `'123` or `="123"`.
pub fn id(cell: &str) -> &str {
    let cell = cell.trim();
    let formula = cell
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'));
    let cell = formula.unwrap_or(cell).trim_start_matches('\'').trim();
    match cell.strip_suffix(".0") {
        Some(digits) if is_digits(digits) => digits,
        _ => cell,
    }
}

/// What a cell says, if it is a yes or a no. A spreadsheet writes `TRUE` in its own language, and
/// PostgreSQL writes `t`.
pub fn yes_or_no(cell: &str) -> Option<bool> {
    const YES: &[&str] = &[
        "true",
        "t",
        "yes",
        "y",
        "ja",
        "oui",
        "wahr",
        "vrai",
        "verdadero",
        "vero",
        "waar",
    ];
    const NO: &[&str] = &[
        "false", "f", "no", "n", "nein", "non", "falsch", "faux", "falso", "onwaar",
    ];
    let word = normalised(id(cell)).to_lowercase();
    let number = word.replace(',', ".").parse::<f64>();
    if number == Ok(1.0) || YES.contains(&word.as_str()) {
        Some(true)
    } else if number == Ok(0.0) || NO.contains(&word.as_str()) {
        Some(false)
    } else {
        None
    }
}

/// Whether a spreadsheet has rounded a long number to something like `5.01235E+12`.
pub fn is_rounded(id: &str) -> bool {
    let Some((number, exponent)) = id.split_once(['E', 'e']) else {
        return false;
    };
    match number.split_once(['.', ',']) {
        Some((whole, fraction)) => {
            let exponent = exponent.strip_prefix('+').unwrap_or(exponent);
            whole.len() == 1 && is_digits(whole) && is_digits(fraction) && is_digits(exponent)
        }
        None => is_digits(number) && exponent.strip_prefix('+').is_some_and(is_digits),
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
