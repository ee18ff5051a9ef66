//! Ratings from a table.

use std::path::Path;

use super::{Rating, Ratings};
use crate::catalog::table::{self, Row, Table};
use crate::error::{Error, Result};
use crate::model::Aspect;

/// The headers that the two items' columns may have.
const ITEMS: &[[&str; 2]] = &[
    ["first", "second"],
    ["top", "bottom"],
    ["item 1", "item 2"],
    ["item a", "item b"],
    ["first id", "second id"],
    ["top id", "bottom id"],
    ["id 1", "id 2"],
    ["left", "right"],
    ["a", "b"],
];
/// Headers that promise a scale from 1 to 5, or a verdict in words.
const GRADED: &[&str] = &["rating", "stars", "verdict"];
/// Headers under which a 1 is a yes, unless higher numbers show that it is the bottom of a scale.
const ANSWERED: &[&str] = &[
    "label",
    "goes",
    "compatible",
    "match",
    "good",
    "like",
    "liked",
    "answer",
    "score",
];
const REASON: &[&str] = &["reason", "reasons", "why", "aspect"];

/// What a cell of the rating column holds.
#[derive(Clone, Copy, PartialEq)]
enum Cell {
    /// A 1 is the worst rating on a scale, and a yes among noughts and ones.
    One,
    /// A 0 or a -1.
    Nought,
    /// A number from 2 to 5.
    Number(u8),
    Word(u8),
}

struct RatedRow {
    number: usize,
    cell: Cell,
    rating: Rating,
}

fn parse_cell(text: &str) -> Option<Cell> {
    let text = text.to_lowercase();
    match text.as_str() {
        "good" => return Some(Cell::Word(Rating::YES)),
        "passable" => return Some(Cell::Word(Rating::PASSABLE)),
        "clash" => return Some(Cell::Word(Rating::NO)),
        _ => {}
    }
    let Ok(number) = text.replace(',', ".").parse::<f32>() else {
        let goes = crate::catalog::truth(&text)?;
        return Some(Cell::Word(if goes { Rating::YES } else { Rating::NO }));
    };
    // The mean of several people's ratings is not a whole number.
    if number == 0.0 || number == -1.0 {
        Some(Cell::Nought)
    } else if (1.0..1.5).contains(&number) {
        Some(Cell::One)
    } else if (1.5..=5.0).contains(&number) {
        Some(Cell::Number(number.round() as u8))
    } else {
        None
    }
}

fn parse_reasons(text: &str) -> Result<Vec<Aspect>> {
    let mut reasons = Vec::new();
    for name in text.split(['|', ',', ';', '/', '+', '&', ' ']) {
        if !["", "and", "none", "-"].contains(&name.to_lowercase().as_str()) {
            reasons.push(name.parse()?);
        }
    }
    Ok(reasons)
}

struct Columns {
    items: [usize; 2],
    rating: usize,
    reason: Option<usize>,
}

impl Columns {
    fn find(table: &Table) -> Result<Self> {
        let items = ITEMS
            .iter()
            .find_map(|[first, second]| Some([table.column(&[first])?, table.column(&[second])?]));
        let rating = table.column(GRADED).or(table.column(ANSWERED));
        Ok(Self {
            items: items
                .ok_or_else(|| table.lacks("pair of columns named `first` and `second`"))?,
            rating: rating.ok_or_else(|| table.lacks("column named `rating`"))?,
            reason: table.column(REASON),
        })
    }

    fn read_row(&self, table: &Table, row: &Row) -> Result<RatedRow> {
        let [first, second] = self.items.map(|column| table::id(row.get(column)));
        if first.is_empty() || second.is_empty() {
            return Err(table.fault(row.number, "an item's id is blank"));
        }
        let text = row.get(self.rating);
        let Some(cell) = parse_cell(text) else {
            let reason = format!("the rating {text:?} is not a number from 1 to 5, a yes or a no");
            return Err(table.fault(row.number, reason));
        };
        let mut rating = Rating::new(first, second, 0);
        rating.reasons =
            parse_reasons(row.get(self.reason)).map_err(|cause| table.fault(row.number, cause))?;
        Ok(RatedRow {
            number: row.number,
            cell,
            rating,
        })
    }
}

/// What a 1 means in this table, which only the rest of its column can tell.
fn meaning_of_one(table: &Table, rows: &[RatedRow]) -> Result<u8> {
    let nought = rows.iter().find(|row| row.cell == Cell::Nought);
    let has_higher = rows.iter().any(|row| matches!(row.cell, Cell::Number(_)));
    let one = rows.iter().find(|row| row.cell == Cell::One);
    match (nought, has_higher, one) {
        (Some(row), true, _) => Err(table.fault(
            row.number,
            "a rating below 1 is a no, but other rows are on a scale from 1 to 5; use one or the other",
        )),
        (None, true, _) => Ok(1),
        (None, false, Some(row)) if table.column(GRADED).is_some() => Err(table.fault(
            row.number,
            "the only number among the ratings is 1, which could be a yes or the worst of five; write yes or no",
        )),
        _ => Ok(Rating::YES),
    }
}

fn open(path: &Path) -> Result<Table> {
    Table::read(path, &[GRADED, ANSWERED, &["first", "top"]].concat())
}

impl Ratings {
    /// Reads a table with the columns `first`, `second`, `rating` and, if you like, `reason`.
    ///
    /// A rating is a number from 1 to 5, a yes or a no (also as 1 or 0), or a verdict in words. A
    /// reason is the name of an [`Aspect`], or several with `|` between them.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let table = open(path.as_ref())?;
        let columns = Columns::find(&table)?;
        let mut rows = Vec::new();
        for row in table.rows(true) {
            rows.push(columns.read_row(&table, &row?)?);
        }
        if rows.is_empty() {
            return Err(Error::file(path.as_ref(), "it has a header and no ratings"));
        }
        let one = meaning_of_one(&table, &rows)?;
        let mut ratings = Vec::with_capacity(rows.len());
        for mut row in rows {
            row.rating.rating = match row.cell {
                Cell::One => one,
                Cell::Nought => Rating::NO,
                Cell::Number(rating) | Cell::Word(rating) => rating,
            };
            ratings.push(row.rating);
        }
        Self::new(ratings)
    }

    /// Whether a file's headers say that it holds ratings, and not [`Pairings`](crate::Pairings).
    pub fn are_in(path: impl AsRef<Path>) -> bool {
        // Looking into a pipe would use it up.
        if !path.as_ref().is_file() {
            return false;
        }
        let Ok(table) = open(path.as_ref()) else {
            return false;
        };
        Columns::find(&table)
            .is_ok_and(|columns| table.column(GRADED).is_some() || columns.reason.is_some())
    }
}
