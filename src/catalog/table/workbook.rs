//! A table from a sheet of an Excel workbook.

use std::io::Cursor;
use std::path::Path;

use calamine::{DataRef, Reader, SheetVisible, Xlsx};
use zip::ZipArchive;
use zip::result::ZipResult;

use super::{MAX_COLUMNS, Row, RowBudget, Table, find_header, has_expected, too_many_columns};
use crate::error::{Error, Result};

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// Excel itself allows no more than 32,767 characters.
const MAX_CELL_BYTES: usize = 4 * 32_767;
const MAX_UNPACKED_BYTES: u64 = 1 << 30;

pub fn is_workbook(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    ["xlsx", "xlsm", "xls", "ods", "numbers"].contains(&extension.to_str().unwrap_or(""))
}

/// Reads the first visible sheet that has an expected header, or else the one with most rows.
/// Matrixify's sheet `Products` is tried before the others.
pub fn read(path: &Path, expected: &[&str]) -> Result<Table> {
    let mut workbook = open(path)?;
    let mut names = Vec::new();
    for sheet in workbook.sheets_metadata() {
        if sheet.visible == SheetVisible::Visible && sheet.typ == calamine::SheetType::WorkSheet {
            names.push(sheet.name.clone());
        }
    }
    names.sort_by_key(|name| !name.to_lowercase().starts_with("product"));
    let mut budget = RowBudget::default();
    let mut chosen = Vec::new();
    for name in &names {
        let rows = sheet_rows(path, &mut workbook, name, &mut budget)?;
        let mut head = rows.iter().take(super::HEAD_ROWS);
        if head.any(|row| has_expected(row, expected)) {
            chosen = rows;
            break;
        }
        if rows.len() > chosen.len() {
            chosen = rows;
        }
    }
    let header = find_header(path, &chosen, expected)?;
    Table::from_rows(path, header, chosen)
}

/// A workbook is a zip archive, and a small one can unpack to any size. Opening it unpacks all
/// its shared strings at once, so the size is checked first.
fn open(path: &Path) -> Result<Workbook> {
    let bytes = crate::store::read_bytes(path)?;
    let size = unpacked_size(&bytes).map_err(|cause| not_a_workbook(path, cause))?;
    if size > MAX_UNPACKED_BYTES {
        let reason = "it unpacks to more than the limit of 1 GiB; save its table as .csv";
        return Err(Error::file(path, reason));
    }
    Xlsx::new(Cursor::new(bytes)).map_err(|cause| not_a_workbook(path, cause))
}

/// The size that an archive declares. The `zip` crate refuses a file that unpacks to more.
fn unpacked_size(bytes: &[u8]) -> ZipResult<u64> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let mut size: u64 = 0;
    for position in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(position)?.size());
    }
    Ok(size)
}

fn not_a_workbook(path: &Path, cause: impl std::fmt::Display) -> Error {
    let reason = format!(
        "it is not an .xlsx workbook, or it is damaged or has a password ({cause}); save it as \
         .xlsx or .csv"
    );
    Error::file(path, reason)
}

/// The rows of a sheet that are not blank. Its cells are read one at a time, because a sheet can
/// claim a range far larger than what it holds.
fn sheet_rows(
    path: &Path,
    workbook: &mut Workbook,
    name: &str,
    budget: &mut RowBudget,
) -> Result<Vec<Row>> {
    let mut reader = workbook
        .worksheet_cells_reader(name)
        .map_err(|cause| damaged(path, name, cause))?;
    let mut rows = Vec::new();
    let mut cells: Vec<String> = Vec::new();
    let mut number = 0;
    loop {
        let cell = reader
            .next_cell()
            .map_err(|cause| damaged(path, name, cause))?;
        let cell_number = cell.as_ref().map(|cell| cell.get_position().0 as usize + 1);
        if cell_number != Some(number) {
            let row = Row::new(number, cells.iter().map(String::as_str));
            cells.clear();
            if !row.is_blank() {
                budget.spend(path, &row)?;
                rows.push(row);
            }
        }
        let Some(cell) = cell else { return Ok(rows) };
        number = cell_number.unwrap_or(number);
        let column = cell.get_position().1 as usize;
        let text = cell_text(cell.get_value());
        if text.is_empty() {
            continue;
        }
        if column >= MAX_COLUMNS {
            return Err(too_many_columns(path));
        }
        if text.len() > MAX_CELL_BYTES {
            let reason = format!("row {number} has a cell that is longer than Excel allows");
            return Err(damaged(path, name, reason));
        }
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
    }
}

fn damaged(path: &Path, sheet: &str, cause: impl std::fmt::Display) -> Error {
    Error::file(path, format!("its sheet {sheet:?} cannot be read: {cause}"))
}

/// A cell as it would be saved in a CSV file.
fn cell_text(value: &DataRef) -> String {
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => text.to_string(),
        DataRef::Int(number) => number.to_string(),
        // Excel keeps 15 digits. A longer number has lost some, and this spelling says so.
        DataRef::Float(number) if number.abs() >= 1e15 => format!("{number:.5E}"),
        // A price of 1.125 must not look like 1,125 with a point between the thousands.
        DataRef::Float(number) => match number.to_string() {
            text if text.find('.').is_some_and(|point| text.len() - point == 4) => text + "0",
            text => text,
        },
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}
