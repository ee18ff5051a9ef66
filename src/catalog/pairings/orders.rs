//! Reads a table with a row for each member of an outfit or order.

use indexmap::{IndexMap, IndexSet};

use super::headers::{Words, truth};
use super::layout::MemberColumns;
use super::names::ProductNames;
use super::rows::{is_good, never_happened};
use super::{MAX_OUTFIT, PairingOptions, Pairings};
use crate::catalog::Catalog;
use crate::catalog::table::{self, Row, Table};
use crate::error::Result;

/// Words that say of an order or a line that it was not bought, or not kept.
const NOT_KEPT: &[&str] = &[
    "cancelled",
    "canceled",
    "voided",
    "void",
    "refunded",
    "returned",
    "restocked",
    "failed",
    "declined",
    "expired",
    "fraud",
    "chargeback",
    "trash",
];
/// The words of a header such as `Cancelled at` or `is_refunded`.
const FLAG_WORDS: &[&str] = &[
    "cancelled",
    "canceled",
    "voided",
    "refunded",
    "returned",
    "at",
    "on",
    "date",
    "order",
    "item",
    "line",
];

#[derive(Default)]
struct Order<'a> {
    lines: Vec<Line<'a>>,
    /// Whether any of its rows says that the whole order fell through.
    fell_through: bool,
}

struct Line<'a> {
    row: usize,
    /// The item's id, or else the text that found none.
    item: Result<&'a str, String>,
    fate: Fate,
}

/// What became of a line.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    NotKept,
    /// It is labelled as part of a bad outfit.
    Bad,
    /// Its row does not say. Shopify gives an order's status only on its first row.
    AsItsOrder,
}

pub fn read(
    table: &Table,
    columns: &MemberColumns,
    catalog: &Catalog,
    options: &PairingOptions,
) -> Result<Pairings> {
    let statuses = StatusColumns::find(table, columns.headed);
    let names = ProductNames::new(catalog);
    let mut orders: IndexMap<String, Order> = IndexMap::new();
    for row in table.rows(columns.headed) {
        let row = row?;
        let name = table::id(row.get(columns.set));
        if name.is_empty() {
            return Err(table.fault(row.number, "the outfit is blank"));
        }
        let order = orders.entry(name.into()).or_default();
        let mut fate = statuses.fate(&row, order);
        if never_happened(&row, columns.count) {
            fate = Fate::NotKept;
        }
        if !is_good(table, &row, columns.label)? {
            fate = Fate::Bad;
        }
        order.lines.push(Line {
            row: row.number,
            item: find_item(&row, columns, catalog, &names),
            fate,
        });
    }

    // Unknown items count only now, because a cancelled order may have any.
    let mut pairings = Pairings::default();
    for (name, order) in orders {
        let mut members = IndexSet::new();
        for line in order.lines {
            let fell_through = line.fate == Fate::AsItsOrder && order.fell_through;
            match line.item {
                _ if line.fate == Fate::Bad => pairings.bad += 1,
                _ if line.fate == Fate::NotKept || fell_through => pairings.cancelled += 1,
                Ok(id) => _ = members.insert(id),
                Err(_) if options.skip_unknown => pairings.skipped += 1,
                Err(text) if text.is_empty() => {
                    return Err(table.fault(line.row, "the item is blank"));
                }
                Err(text) => {
                    let unknown = catalog.unknown(&text);
                    let reason = format!("{unknown}; such rows can be skipped (--skip-unknown)");
                    return Err(table.fault(line.row, reason));
                }
            }
            if members.len() > MAX_OUTFIT {
                let reason = format!("{name:?} is past the limit of {MAX_OUTFIT} items");
                return Err(table.fault(line.row, reason));
            }
        }
        if !members.is_empty() {
            pairings.push_set(members);
        }
    }
    Ok(pairings)
}

/// A line's item by its id or SKU, or else by its name.
fn find_item<'a>(
    row: &Row,
    columns: &MemberColumns,
    catalog: &'a Catalog,
    names: &ProductNames<'a>,
) -> Result<&'a str, String> {
    let id = row.get(columns.item);
    let name = row.get(columns.name);
    match catalog.get(id).or_else(|| names.find(name)) {
        Some(item) => Ok(item.id()),
        None if id.is_empty() => Err(name.into()),
        None => Err(id.into()),
    }
}

/// A column that can say that something was cancelled.
struct StatusColumn {
    position: usize,
    /// Whether any value but a no says so, as in `Cancelled at`. Otherwise its words do.
    is_flag: bool,
    /// Whether it is about its own line only.
    is_per_line: bool,
}

struct StatusColumns(Vec<StatusColumn>);

impl StatusColumns {
    fn find(table: &Table, headed: bool) -> Self {
        let mut columns = Vec::new();
        for (position, text) in table.header.cells().enumerate() {
            let header = Words::new(text);
            let is_flag = header.has_only(FLAG_WORDS) && header.has_any(NOT_KEPT);
            if headed && (is_flag || header.has_any(&["status", "state"])) {
                columns.push(StatusColumn {
                    position,
                    is_flag,
                    is_per_line: header.is_about_an_item() || header.has_any(&["returned"]),
                });
            }
        }
        Self(columns)
    }

    /// What a row says of its line. What it says of the whole order is noted in `order`.
    fn fate(&self, row: &Row, order: &mut Order) -> Fate {
        let mut fate = Fate::AsItsOrder;
        for column in &self.0 {
            let cell = row.get(column.position);
            if cell.is_empty() {
                continue;
            }
            if column.says_not_kept(cell) {
                fate = Fate::NotKept;
                // One line can be returned and the rest kept, whatever the column is called.
                order.fell_through |=
                    !column.is_per_line && !Words::new(cell).has_any(&["returned"]);
            } else if self.0.len() == 1 {
                // A line with a good status of its own is kept, even if another was cancelled.
                // Among several columns a good one says nothing: a refunded order was fulfilled.
                fate = Fate::Kept;
            }
        }
        fate
    }
}

impl StatusColumn {
    fn says_not_kept(&self, cell: &str) -> bool {
        if self.is_flag {
            let is_blank =
                ["null", "none", "nan", "nat", "n/a", "-"].contains(&cell.to_lowercase().as_str());
            return !is_blank && truth(cell) != Some(false);
        }
        // Most of an order that was partly refunded was kept, and the export does not say which.
        let words = Words::new(cell);
        words.has_any(NOT_KEPT) && !words.has_any(&["partially", "partial", "partly", "not"])
    }
}
