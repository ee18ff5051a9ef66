//! Catalogues from tables: plain ones, Shopify product exports and Google Merchant feeds.

mod facts;
mod offer;
mod report;

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;

use crate::catalog::item::{Location, Record};
use crate::catalog::table::{self, Row, Table};
use crate::catalog::{Catalog, Item};
use crate::error::{Error, Result};
use crate::schema::fold;
pub use report::{AmbiguousSku, ImportReport, Platform, RowProblem, UsedColumn};

const ID: &[&str] = &["id", "item id", "product id", "article id", "g:id"];
const SKU: &[&str] = &["sku", "variant sku"];
const HANDLE: &[&str] = &["handle", "url handle"];
const ITEM_GROUP: &[&str] = &["item group id", "g:item group id"];
const IMAGE: &[&str] = &[
    "image",
    "photo",
    "image link",
    "image src",
    "product image url",
    "image url",
    "image path",
    "picture",
    "filename",
    "file",
    "path",
];
const VARIANT_IMAGE: &[&str] = &["variant image", "variant image url"];
const COLOUR: &[&str] = &["colour", "color"];

/// Which columns of a table hold what. Any that is not named is found by its usual names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Columns {
    /// The item's id.
    pub id: Option<String>,
    /// Its photo: a path relative to the table, or a URL.
    pub image: Option<String>,
    /// Its role.
    pub role: Option<String>,
    /// Its group, within which training draws negatives.
    pub group: Option<String>,
    /// The only columns that are labels, each as `column` or `column=attribute`. By default a
    /// column is a label if it has the name of an attribute.
    pub attributes: Option<Vec<String>>,
}

/// Where each part of a record is.
struct Layout {
    id: Option<usize>,
    sku: Option<usize>,
    /// The column that size and colour variants share.
    product: Option<usize>,
    /// Shopify leaves a product's own cells blank after its first row.
    continued: bool,
    image: Option<usize>,
    variant_image: Option<usize>,
    role: Option<usize>,
    group: Option<usize>,
    /// Shopify's `(Option1 Name, Option1 Value)` and so on.
    options: Vec<(usize, usize)>,
    metadata: Vec<usize>,
    /// `(column, attribute)`
    labels: Option<Vec<(String, String)>>,
}

impl Layout {
    fn new(table: &Table, columns: &Columns) -> Result<Self> {
        let (handle, sku) = (table.column(HANDLE), table.column(SKU));
        let id = table
            .chosen_column(columns.id.as_deref(), ID)?
            .filter(|&id| Some(id) != handle);
        let continued = id.is_none() && handle.is_some();
        let product = if continued {
            handle
        } else {
            table.column(ITEM_GROUP)
        };
        if id.or(sku).or(product).is_none() {
            return Err(table.lacks("id column, so name the one to use"));
        }
        let option = |n| {
            table
                .column(&[&format!("option{n} name")])
                .zip(table.column(&[&format!("option{n} value")]))
        };
        let options: Vec<_> = (1..=3).filter_map(option).collect();
        let label = |entry: &String| {
            let (column, attribute) = entry.split_once('=').unwrap_or((entry, entry));
            if options.is_empty() {
                table.required_column(column)?;
            }
            Ok((fold(column), attribute.trim().into()))
        };
        let labels = columns
            .attributes
            .as_ref()
            .map(|entries| entries.iter().map(label).collect::<Result<_>>())
            .transpose()?;
        let (image, variant_image) = (
            table.chosen_column(columns.image.as_deref(), IMAGE)?,
            table.column(VARIANT_IMAGE),
        );
        let role = table.chosen_column(columns.role.as_deref(), &["role"])?;
        let group = table.chosen_column(columns.group.as_deref(), &["group"])?;
        let mut taken: Vec<_> = [id, sku, image, variant_image, role]
            .into_iter()
            .flatten()
            .collect();
        taken.extend(options.iter().flat_map(|&(name, value)| [name, value]));
        let named = table
            .header
            .cells()
            .enumerate()
            .filter(|(column, name)| !name.is_empty() && !taken.contains(column));
        let metadata = named.map(|(column, _)| column).collect();
        Ok(Self {
            id,
            sku,
            product,
            continued,
            image,
            variant_image,
            role,
            group,
            options,
            metadata,
            labels,
        })
    }

    /// One row's record. `first` is the product's first row.
    fn record(&self, table: &Table, row: &Row, first: &Row) -> Record {
        let inherited = |column: Option<usize>| match row.get(column) {
            "" if self.continued && !fold(table.header.get(column)).starts_with("variant") => {
                first.get(column)
            }
            own => own,
        };
        let text = |cell: &str| (!cell.is_empty()).then(|| cell.to_string());
        let options = self
            .options
            .iter()
            .map(|&(name, value)| (inherited(Some(name)), row.get(value)));
        let columns = self
            .metadata
            .iter()
            .map(|&column| (table.header.get(column), inherited(Some(column))));
        // A product without options has the one option `Title`, with the value `Default Title`.
        let cells = options
            .filter(|(name, _)| *name != "Title")
            .chain(columns)
            .filter(|(_, value)| !value.is_empty());
        let metadata: Vec<(String, String)> = cells
            .map(|(name, value)| (name.into(), value.into()))
            .collect();

        let mut ids = [row.get(self.id), row.get(self.sku)]
            .into_iter()
            .filter_map(|cell| text(table::id(cell)));
        let colour = metadata
            .iter()
            .find(|(name, _)| COLOUR.contains(&fold(name).as_str()));
        let id = match (table::id(row.get(self.product)), colour) {
            ("", _) => ids.next().unwrap_or_default(),
            (product, None) => product.into(),
            (product, Some((_, colour))) => format!("{product}/{}", colour.to_lowercase()),
        };
        // In Shopify's export the image on a later row is the gallery's next, and not that variant's.
        let image = text(row.get(self.variant_image))
            .or_else(|| text(if self.continued { first } else { row }.get(self.image)));
        let photo = image.map(|image| {
            match ["http://", "https://"]
                .iter()
                .any(|scheme| image.to_lowercase().starts_with(scheme))
            {
                true => Location::Url(image),
                false => Location::path(
                    &crate::store::parent(&table.path).join(image.replace('\\', "/")),
                ),
            }
        });
        let (role, group) = (
            text(&inherited(self.role).to_lowercase()),
            text(inherited(self.group)),
        );
        Record {
            id,
            aliases: ids.collect(),
            role,
            group,
            photo,
            labels: None,
            metadata,
            ..Record::default()
        }
    }

    /// Whether a continuation row only adds a photo to the gallery.
    fn is_gallery(&self, row: &Row) -> bool {
        self.continued
            && row.get(self.sku).is_empty()
            && self
                .options
                .iter()
                .all(|&(_, value)| row.get(value).is_empty())
    }

    fn finish(&self, mut record: Record) -> Item {
        let label = |(column, attribute): &(String, String)| {
            Some((
                attribute.clone(),
                record
                    .metadata
                    .iter()
                    .find(|(name, _)| fold(name) == *column)?
                    .1
                    .clone(),
            ))
        };
        record.labels = self
            .labels
            .as_ref()
            .map(|labels| labels.iter().filter_map(label).collect());
        record.read_facts();
        record.into()
    }
}

/// Adds a later row to its item. Variants may differ in their metadata, and other rows may not.
/// The error is the column in which they conflict.
fn absorb(item: &mut Record, row: Record, variant: bool) -> Result<(), String> {
    fn agree<T: PartialEq>(
        old: &mut Option<T>,
        new: Option<T>,
        column: &str,
    ) -> Result<(), String> {
        match (&*old, new) {
            (Some(old), Some(new)) if *old != new => return Err(column.into()),
            (None, new) => *old = new,
            _ => {}
        }
        Ok(())
    }
    agree(&mut item.role, row.role, "role")?;
    agree(&mut item.group, row.group, "group")?;
    agree(&mut item.photo, row.photo, "image")
        .or_else(|column| if variant { Ok(()) } else { Err(column) })?;
    item.aliases.extend(row.aliases);
    for (name, value) in row.metadata {
        match item.metadata.iter_mut().find(|(old, _)| *old == name) {
            None => item.metadata.push((name, value)),
            Some((_, old)) if old.eq_ignore_ascii_case(&value) => {}
            Some(_) if !variant => return Err(name),
            Some((_, old)) if old.split('|').any(|old| old.eq_ignore_ascii_case(&value)) => {}
            Some((_, old)) => *old += &format!("|{value}"),
        }
    }
    Ok(())
}

pub(crate) fn read_table(path: &Path, columns: &Columns) -> Result<Catalog> {
    let expected: Vec<_> = columns
        .id
        .as_deref()
        .into_iter()
        .chain([ID, SKU, HANDLE, ITEM_GROUP].concat())
        .collect();
    let table = Table::read(path, &expected)?;
    let layout = Layout::new(&table, columns)?;
    let conflict = |id: &str, column, rows| Error::Conflict {
        path: path.into(),
        id: id.into(),
        column,
        rows,
    };
    let mut records: IndexMap<String, (usize, Record)> = IndexMap::new();
    let mut first_rows: HashMap<String, Row> = HashMap::new();
    // Each id and alias, with the row that gave it and the item that it finds.
    let mut owners: HashMap<String, (usize, String)> = HashMap::new();
    for row in table.rows(true) {
        let row = row?;
        let (product, number) = (row.get(layout.product).to_string(), row.number);
        let first = first_rows.get(&product);
        if first.is_some() && layout.is_gallery(&row) {
            continue;
        }
        let mut record = layout.record(&table, &row, first.unwrap_or(&row));
        let own_photo = !row.get(layout.variant_image).is_empty();
        if record.id.is_empty() {
            return Err(table.fault(number, "the id is blank"));
        }
        if layout.continued && first.is_none() {
            first_rows.insert(product.clone(), row);
        }
        let id = record.id.clone();
        record.aliases.retain(|alias| {
            *alias != id && owners.get(alias).is_none_or(|(_, owner)| *owner != id)
        });
        for name in record.aliases.iter().chain([&id]) {
            let (earlier, owner) = owners.entry(name.clone()).or_insert((number, id.clone()));
            if *owner != id {
                return Err(conflict(
                    name,
                    table.header.get(layout.product.or(layout.id)).into(),
                    (*earlier, number),
                ));
            }
        }
        match records.get_mut(&id) {
            None => _ = records.insert(id, (number, record)),
            Some((earlier, item)) => {
                if own_photo {
                    item.photo = record.photo.clone();
                }
                absorb(item, record, !product.is_empty())
                    .map_err(|column| conflict(&id, column, (*earlier, number)))?;
            }
        }
    }
    if records.is_empty() {
        return Err(Error::file(path, "it has a header and no items"));
    }
    Catalog::from_items(
        records
            .into_values()
            .map(|(_, record)| layout.finish(record)),
    )
}

/// Headerless files of `id, label` rows, one file for each attribute.
pub(crate) fn read_label_files(files: &[(&str, &Path)]) -> Result<Catalog> {
    let mut records: IndexMap<String, Record> = IndexMap::new();
    for &(attribute, path) in files {
        let (table, mut first_rows) = (Table::read(path, &[])?, HashMap::new());
        for row in table.rows(table.column(ID).is_some()) {
            let row = row?;
            let (id, label) = (table::id(row.get(0)), row.get(1));
            if id.is_empty() || row.cells().count() < 2 {
                return Err(table.fault(row.number, "expected an id and a label"));
            }
            let (earlier, old) = first_rows
                .entry(id.to_string())
                .or_insert((row.number, label.to_string()));
            if old != label {
                return Err(Error::Conflict {
                    path: path.into(),
                    id: id.into(),
                    column: attribute.into(),
                    rows: (*earlier, row.number),
                });
            }
            let record = records
                .entry(id.into())
                .or_insert_with(|| Item::new(id).record);
            if *earlier == row.number {
                record
                    .labels
                    .get_or_insert_default()
                    .push((attribute.into(), label.into()));
            }
        }
    }
    Catalog::from_items(records.into_values().map(Item::from))
}
