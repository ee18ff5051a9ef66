//! What the first rows of a table of pairings show about its columns.

use std::collections::HashSet;

use super::headers::{Meaning, Words, truth};
use super::roles;
use crate::catalog::Catalog;
use crate::catalog::table::{self, Row, Table};
use crate::error::Result;

const SAMPLE_ROWS: usize = 1000;
/// No table of pairings is wider than this, and the rest of a wider one is not looked at.
const MAX_COLUMNS: usize = 256;

pub struct Sample<'a> {
    pub table: &'a Table,
    catalog: &'a Catalog,
    rows: Vec<Row>,
    /// Whether the table's first row is a header, and not data.
    pub headed: bool,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub position: usize,
    pub meaning: Meaning,
    /// The role that its header names.
    pub role: Option<&'static str>,
    /// How many of its cells are not blank.
    pub filled: usize,
    /// How many of them are ids in the catalogue.
    pub ids: usize,
    /// How many different values it has.
    pub distinct: usize,
    /// Whether every filled cell is a yes or a no.
    pub is_yes_or_no: bool,
    /// Whether any is a no.
    pub has_no: bool,
}

impl Column {
    /// Order history has products that have gone, so some of its cells may find nothing.
    pub fn holds_ids(&self) -> bool {
        self.ids > 0 && 2 * self.ids >= self.filled
    }
}

impl<'a> Sample<'a> {
    pub fn new(table: &'a Table, catalog: &'a Catalog) -> Result<Self> {
        let headed = is_headed(table, catalog);
        let rows = table
            .rows(headed)
            .take(SAMPLE_ROWS)
            .collect::<Result<_>>()?;
        let mut sample = Self {
            table,
            catalog,
            rows,
            headed,
            columns: Vec::new(),
        };
        for position in 0..table.header.cells().take(MAX_COLUMNS).count() {
            sample.columns.push(sample.survey(position));
        }
        Ok(sample)
    }

    fn survey(&self, position: usize) -> Column {
        let mut column = Column {
            position,
            meaning: Meaning::Unknown,
            role: None,
            filled: 0,
            ids: 0,
            distinct: 0,
            is_yes_or_no: true,
            has_no: false,
        };
        if self.headed {
            let header = Words::new(self.table.header.get(position));
            column.meaning = header.meaning();
            column.role = header.role();
        }
        let mut values = HashSet::new();
        for cell in self.rows.iter().map(|row| row.get(position)) {
            if cell.is_empty() {
                continue;
            }
            column.filled += 1;
            column.ids += usize::from(self.catalog.get(cell).is_some());
            column.is_yes_or_no &= truth(cell).is_some();
            column.has_no |= truth(cell) == Some(false);
            values.insert(cell);
        }
        column.distinct = values.len();
        column.is_yes_or_no &= column.filled > 0;

        // `match`, `good` and `target` name an item in some tables and a label in others.
        let could_be_a_label = column.is_yes_or_no && (column.has_no || column.ids == 0);
        if column.meaning == Meaning::Member && column.role.is_none() && could_be_a_label {
            column.meaning = Meaning::Label;
        }
        column
    }

    /// The columns that have this meaning, in their order.
    pub fn with_meaning(&self, meaning: Meaning) -> Vec<&Column> {
        self.columns
            .iter()
            .filter(|column| column.meaning == meaning)
            .collect()
    }

    /// The column with this header or this number.
    pub fn named(&self, name: &str) -> Result<usize> {
        let by_header = self.table.column(&[name]).filter(|_| self.headed);
        let by_number = name
            .parse::<usize>()
            .ok()
            .filter(|number| (1..=self.columns.len()).contains(number));
        match (by_header, by_number) {
            (Some(position), _) if position < self.columns.len() => Ok(position),
            (_, Some(number)) => Ok(number - 1),
            _ => Err(self.table.lacks(&format!("column {name:?}"))),
        }
    }

    /// What messages call a column.
    pub fn name_of(&self, position: usize) -> String {
        match self.table.header.get(position) {
            name if self.headed && !name.is_empty() => format!("{name:?}"),
            _ => format!("column {}", position + 1),
        }
    }

    /// The share of rows in which two columns have items of one role. It is `None` if no row has
    /// two items whose roles are known.
    pub fn share_of_same_role(&self, first: usize, second: usize) -> Option<f32> {
        let mut known = 0;
        let mut same = 0;
        for row in &self.rows {
            let first = self.catalog.get(row.get(first)).and_then(roles::known_role);
            let second = self
                .catalog
                .get(row.get(second))
                .and_then(roles::known_role);
            if first.is_some() && second.is_some() {
                known += 1;
                same += usize::from(first == second);
            }
        }
        (known > 0).then(|| same as f32 / known as f32)
    }

    /// Whether two columns mostly name one item, as a product's id and its SKU do.
    pub fn name_one_item(&self, first: usize, second: usize) -> bool {
        let mut same = 0;
        for row in &self.rows {
            let first = self.catalog.position(row.get(first));
            same += usize::from(first.is_some() && first == self.catalog.position(row.get(second)));
        }
        2 * same > self.rows.len()
    }
}

/// The first row is data if it has an id, or nothing but numbers. A shop may have a product whose
/// id is `top`, so an id that reads as a header, and has no number in it, does not count.
fn is_headed(table: &Table, catalog: &Catalog) -> bool {
    let mut only_numbers = true;
    for cell in table.header.cells().filter(|cell| !cell.is_empty()) {
        let is_common_header = super::headers::COMMON.contains(&cell.to_lowercase().as_str());
        if catalog.get(cell).is_some() && (!is_common_header || cell.contains(char::is_numeric)) {
            return false;
        }
        only_numbers &= table::id(cell)
            .chars()
            .all(|character| character.is_ascii_digit());
    }
    !only_numbers
}
