//! Catalogues from tables and from shops' exports.
//!
//! Every kind of file first becomes a [`Table`]. Its headers say which platform wrote it, and so
//! where each thing is ([`platforms`], [`layout`]). Its rows are then sorted into [`products`], a
//! product's variants into [`looks`], and each look becomes one of the [`items`].

mod cells;
mod columns;
mod facts;
mod flatten;
mod items;
mod json;
mod label_files;
mod layout;
mod looks;
mod offer;
mod platforms;
mod products;
mod report;
mod variant;
mod xml;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use indexmap::IndexMap;
use rayon::prelude::*;

use crate::catalog::table::{self, Row, RowBudget, Table, past_limit};
use crate::catalog::{Catalog, Item};
use crate::error::{Error, Result};
use crate::schema::{Schema, fold};
pub use columns::Columns;
use items::{Builder, Draft};
pub(crate) use label_files::read_label_files;
use layout::Layout;
pub(crate) use layout::describes_garment;
use platforms::Grouping;
use products::Product;
use report::Problems;
pub use report::{AmbiguousSku, ImportReport, Platform, RowProblem, UsedColumn};

const MAX_ITEMS: usize = 1_000_000;
/// Each look of a product has its own copy of the product's cells, so a small file can grow.
const MAX_METADATA_BYTES: usize = 2 << 30;
/// How many products one task makes items of.
const PRODUCTS_A_TASK: usize = 256;
/// How many products are made into items before the limits are checked again.
const PRODUCTS_A_ROUND: usize = 64 * PRODUCTS_A_TASK;

pub(crate) fn read_table(path: &Path, columns: &Columns) -> Result<Catalog> {
    let table = open(path, columns)?;
    let mut problems = Problems::default();
    let mut rows = read_rows(&table, &mut problems)?;
    let row_count = rows.len() + problems.bad_rows.len();
    if rows.is_empty() {
        return Err(too_few_rows(&table, &problems, row_count));
    }
    let layout = Layout::new(&table, &rows, columns)?;
    drop_translations(&table, &layout, &mut rows);
    let products = products::group(&layout, &rows, &mut problems);
    let drafts = make_items(&table, &layout, &products, &mut problems)?;
    drop(products);
    drop(rows);

    let mut report = ImportReport {
        platform: layout.format.platform,
        columns: layout.used_columns(&table),
        rows: row_count,
        ..ImportReport::default()
    };
    let mut drafts = drop_bad_ids(drafts, &mut problems);
    report.ambiguous_skus = drop_ambiguous_aliases(&mut drafts, &mut problems);
    problems.sort();
    // When most rows are bad, the file is not what it was taken for.
    if drafts.is_empty() || 2 * problems.bad_rows.len() > row_count {
        return Err(too_few_rows(&table, &problems, row_count));
    }
    report.bad_rows = problems.bad_rows;
    report.warnings = problems.warnings;
    let items = drafts.into_iter().map(|draft| Item::from(draft.record));
    let mut catalog = Catalog::from_items(items)?;
    catalog.import_report = Some(report);
    Ok(catalog)
}

fn open(path: &Path, columns: &Columns) -> Result<Table> {
    let mut expected = platforms::expected_headers();
    expected.extend(columns.id.as_deref());
    if table::is_workbook(path) {
        return Table::read(path, &expected);
    }
    let text = crate::store::read_text(path)?;
    if xml::is_xml(&text) {
        xml::read(path, &text)
    } else if json::is_json(&text) {
        json::read(path, &text)
    } else {
        Table::from_text(path, text, &expected)
    }
}

fn read_rows(table: &Table, problems: &mut Problems) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let mut budget = RowBudget::default();
    for row in table.rows(true) {
        match row {
            Ok(row) => {
                budget.spend(&table.path, &row)?;
                // A rule of dashes, or the fence around text that was pasted, is not data.
                if row.cells().any(|cell| cell.contains(char::is_alphanumeric)) {
                    rows.push(row);
                }
            }
            Err(Error::Row { row, reason, .. }) => {
                budget.spend(&table.path, &Row::default())?;
                problems.leave_out(row, reason);
            }
            Err(other) => return Err(other),
        }
    }
    if let Some(total) = rows.pop_if(|row| is_total(row)) {
        problems.leave_out(total.number, "it is a total, and not a product");
    }
    Ok(rows)
}

fn is_total(row: &Row) -> bool {
    let first = row.cells().find(|cell| !cell.is_empty()).unwrap_or("");
    matches!(
        fold(first).trim_end_matches(':'),
        "total" | "totals" | "grandtotal" | "sum"
    )
}

fn too_few_rows(table: &Table, problems: &Problems, row_count: usize) -> Error {
    let Some(first) = problems.bad_rows.first() else {
        return Error::file(&table.path, "it has a header and no items");
    };
    let bad = problems.bad_rows.len();
    let reason = format!("{} ({bad} of the {row_count} rows are bad)", first.reason);
    table.fault(first.row, reason)
}

/// Leaves out the rows that give a product's texts for another store view.
fn drop_translations(table: &Table, layout: &Layout, rows: &mut Vec<Row>) {
    let Some(view) = table.column(layout.format.translation) else {
        return;
    };
    let mut seen: HashSet<String> = HashSet::new();
    for row in rows.iter().filter(|row| row.get(view).is_empty()) {
        seen.insert(row.get(layout.sku).into());
    }
    rows.retain(|row| row.get(view).is_empty() || seen.insert(row.get(layout.sku).into()));
}

/// A spreadsheet that rounded one id has probably damaged others in ways that cannot be seen, so
/// the whole file is refused.
fn refuse_rounded(table: &Table, row: &Row, column: usize) -> Result<()> {
    let id = table::id(row.get(column));
    if !table::is_rounded(id) {
        return Ok(());
    }
    let reason = format!(
        "a spreadsheet rounded the ids in {:?}, such as {id:?}, so different ones may look the \
         same; export the file again, and open that column as text",
        table.header.get(column)
    );
    Err(table.fault(row.number, reason))
}

fn check_product_id(table: &Table, layout: &Layout, product: &Product) -> Result<()> {
    if !table::is_rounded(product.id) {
        return Ok(());
    }
    let row = product.parent.unwrap_or(product.variants[0].row);
    let link = layout
        .link
        .filter(|_| layout.format.grouping != Grouping::ListedByParent);
    for column in link.into_iter().chain(layout.ids.iter().copied()) {
        refuse_rounded(table, row, column)?;
    }
    Ok(())
}

/// The items of some products, and what was wrong with their rows.
#[derive(Default)]
struct Batch {
    drafts: Vec<Draft>,
    problems: Problems,
}

fn make_items(
    table: &Table,
    layout: &Layout,
    products: &[Product],
    problems: &mut Problems,
) -> Result<Vec<Draft>> {
    let mut copied_bytes = 0;
    for product in products {
        check_product_id(table, layout, product)?;
        copied_bytes += product.parent.map_or(0, Row::bytes) * product.variants.len();
    }
    if products.len() > MAX_ITEMS {
        return Err(past_limit(&table.path, "1,000,000 items"));
    }
    if copied_bytes > MAX_METADATA_BYTES {
        return Err(past_limit(
            &table.path,
            "2 GiB of text that variants take from their products",
        ));
    }
    let builder = Builder {
        layout,
        header: &table.header,
        folder: photo_folder(&table.path),
        schema: Schema::builtin(),
    };
    let mut drafts = Vec::with_capacity(products.len());
    for round in products.chunks(PRODUCTS_A_ROUND) {
        let tasks = round.par_chunks(PRODUCTS_A_TASK);
        let batches: Vec<Batch> = tasks.map(|task| make_batch(&builder, task)).collect();
        for batch in batches {
            drafts.extend(batch.drafts);
            problems.append(batch.problems);
        }
        if drafts.len() > MAX_ITEMS {
            return Err(past_limit(&table.path, "1,000,000 items"));
        }
    }
    Ok(drafts)
}

/// The folder that a table's paths start from. A pipe is in no folder, so it has the current one.
fn photo_folder(table: &Path) -> &Path {
    let is_stream = table == Path::new("/dev/stdin") || table.starts_with("/dev/fd");
    if table.is_file() && !is_stream {
        crate::store::parent(table)
    } else {
        Path::new(".")
    }
}

fn make_batch(builder: &Builder, products: &[Product]) -> Batch {
    let mut batch = Batch::default();
    for product in products {
        batch
            .drafts
            .extend(builder.items(product, &mut batch.problems));
    }
    batch
}

/// Leaves out each item whose id is not allowed, or is an earlier item's.
fn drop_bad_ids(mut drafts: Vec<Draft>, problems: &mut Problems) -> Vec<Draft> {
    let mut first_rows: HashMap<&str, usize> = HashMap::with_capacity(drafts.len());
    let mut is_good = Vec::with_capacity(drafts.len());
    for draft in &drafts {
        let id = draft.record.id.as_str();
        let fault = match (crate::catalog::check_id(id), first_rows.get(id)) {
            (Err(fault), _) => Some(fault.to_string()),
            (Ok(()), Some(first)) => Some(format!("row {first} gives another item the id {id:?}")),
            (Ok(()), None) => None,
        };
        is_good.push(fault.is_none());
        if let Some(reason) = fault {
            problems.leave_out(draft.row, reason);
        } else {
            first_rows.insert(id, draft.row);
        }
    }

    let mut is_good = is_good.into_iter();
    drafts.retain(|_| is_good.next().unwrap_or(true));
    drafts
}

/// Takes away each alias that would find more than one item, and returns those that then find none.
fn drop_ambiguous_aliases(drafts: &mut [Draft], problems: &mut Problems) -> Vec<AmbiguousSku> {
    let mut first_owners: HashMap<&str, &str> = HashMap::new();
    let mut shared: IndexMap<String, Vec<String>> = IndexMap::new();
    for draft in drafts.iter() {
        let id = draft.record.id.as_str();
        for alias in &draft.record.aliases {
            let first = *first_owners.entry(alias).or_insert(id);
            if first != id {
                let owners = shared.entry(alias.clone());
                owners.or_insert_with(|| vec![first.into()]).push(id.into());
            }
        }
    }
    let mut taken_as_ids = HashSet::new();
    for draft in drafts.iter() {
        let id = &draft.record.id;
        if let Some(other) = first_owners.get(id.as_str()) {
            let reason =
                format!("its id {id:?} is also a SKU of {other:?}, and finds only this item");
            problems.warn(draft.row, reason);
            taken_as_ids.insert(id.clone());
        }
    }
    for draft in drafts {
        let aliases = &mut draft.record.aliases;
        aliases.retain(|alias| !shared.contains_key(alias) && !taken_as_ids.contains(alias));
    }
    let mut ambiguous = Vec::new();
    for (sku, items) in shared {
        if !taken_as_ids.contains(&sku) {
            ambiguous.push(AmbiguousSku { sku, items });
        }
    }
    ambiguous
}
