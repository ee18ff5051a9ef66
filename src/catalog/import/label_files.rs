//! Catalogues from files of `id, label` rows, one file for each attribute.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;

use crate::catalog::record::Record;
use crate::catalog::table::{self, Row, Table};
use crate::catalog::{Catalog, Item};
use crate::error::{Error, Result};

pub(crate) fn read_label_files(files: &[(&str, &Path)]) -> Result<Catalog> {
    let mut records: IndexMap<String, Record> = IndexMap::new();
    for &(attribute, path) in files {
        let table = Table::read(path, &[])?;
        let has_header = table
            .column(&super::platforms::expected_headers())
            .is_some();
        let mut first_rows: HashMap<String, Row> = HashMap::new();
        for row in table.rows(has_header) {
            let row = row?;
            let id = table::id(row.get(0)).to_string();
            if id.is_empty() || row.width() < 2 {
                return Err(table.fault(row.number, "expected an id and a label"));
            }
            super::refuse_rounded(&table, &row, 0)?;
            if let Some(first) = first_rows.get(&id) {
                if first.get(1) == row.get(1) {
                    continue;
                }
                return Err(Error::Conflict {
                    path: path.into(),
                    id,
                    column: attribute.into(),
                    rows: (first.number, row.number),
                });
            }
            let record = records.entry(id.clone());
            let record = record.or_insert_with(|| Item::new(&id).record);
            let labels = record.labels.get_or_insert_default();
            labels.push((attribute.into(), row.get(1).into()));
            first_rows.insert(id, row);
        }
    }
    Catalog::from_items(records.into_values().map(Item::from))
}
