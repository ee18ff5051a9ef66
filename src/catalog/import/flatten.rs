//! Collects records with named fields, as XML and JSON have, into a table.

use std::path::Path;

use indexmap::IndexSet;

use crate::catalog::table::{MAX_COLUMNS, Row, RowBudget, Table, too_many_columns};
use crate::error::{Error, Result};

/// A table that gains a column whenever a record has a new field.
pub struct Flattener<'a> {
    path: &'a Path,
    columns: IndexSet<String>,
    rows: Vec<Row>,
    /// The cells of the row that is being filled.
    cells: Vec<String>,
    budget: RowBudget,
}

impl<'a> Flattener<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self {
            path,
            columns: IndexSet::new(),
            rows: Vec::new(),
            cells: Vec::new(),
            budget: RowBudget::default(),
        }
    }

    /// The current row's cell in a column.
    pub fn cell(&mut self, name: &str) -> Result<&mut String> {
        let column = match self.columns.get_index_of(name) {
            Some(column) => column,
            None if self.columns.len() == MAX_COLUMNS => return Err(too_many_columns(self.path)),
            None => self.columns.insert_full(name.into()).0,
        };
        self.cells.resize(self.columns.len(), String::new());
        Ok(&mut self.cells[column])
    }

    /// Adds a value to the current row. A field that is there twice becomes `a|b`.
    pub fn add(&mut self, name: &str, value: &str) -> Result<()> {
        let cell = self.cell(name)?;
        if !cell.is_empty() && !value.trim().is_empty() {
            cell.push('|');
        }
        cell.push_str(value.trim());
        Ok(())
    }

    /// Ends the current row. `number` is what messages will call it, and is at least 1.
    pub fn end_row(&mut self, number: usize) -> Result<()> {
        let row = Row::new(number, self.cells.iter().map(String::as_str));
        for cell in &mut self.cells {
            cell.clear();
        }
        self.budget.spend(self.path, &row)?;
        self.rows.push(row);
        Ok(())
    }

    /// The table. `expected` says what the file should have held, if it held nothing.
    pub fn finish(self, expected: &str) -> Result<Table> {
        if self.rows.is_empty() {
            return Err(Error::file(self.path, format!("it has no {expected}")));
        }
        let header = Row::new(1, self.columns.iter().map(String::as_str));
        Table::from_rows(self.path, header, self.rows)
    }
}
