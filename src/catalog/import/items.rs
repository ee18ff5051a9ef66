//! Makes an item of each look of a product.

use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;

use super::cells::{is_placeholder, location};
use super::layout::{Field, Layout};
use super::looks::{self, Look, Looks};
use super::offer::Offer;
use super::platforms::Grouping;
use super::products::Product;
use super::report::Problems;
use super::variant::{VariantCells, inherited};
use crate::catalog::Metadata;
use crate::catalog::labels::header::Purpose;
use crate::catalog::labels::texts::Texts;
use crate::catalog::record::Record;
use crate::catalog::table::{self, Row};
use crate::facts::{Facts, Size, Status, Stock};
use crate::schema::{Schema, fold};

/// The most sizes that one cell may list.
const MAX_LISTED: usize = 100;

/// An item, with the number of its first row.
pub struct Draft {
    pub record: Record,
    pub row: usize,
}

/// What is the same for every product of a table.
pub struct Builder<'a> {
    pub layout: &'a Layout,
    pub header: &'a Row,
    /// The folder that the paths of photos start from.
    pub folder: &'a Path,
    /// The schema whose vocabulary names audiences.
    pub schema: Schema,
}

/// One column or option, over all the sizes of a look.
struct Merged<'a> {
    field: &'a Field,
    /// Each size's value, which is empty where it has none.
    values: Vec<&'a str>,
}

impl Builder<'_> {
    pub fn items(&self, product: &Product, problems: &mut Problems) -> Vec<Draft> {
        let mut looks = looks::split(self.layout, product);
        if !looks.has_variants {
            self.drop_conflicts(&mut looks.looks[0], problems);
        }
        let mut drafts = Vec::with_capacity(looks.looks.len());
        for look in &looks.looks {
            drafts.push(Draft {
                record: self.record(product, &looks, look, problems),
                row: look.variants[0].row.number,
            });
        }
        drafts
    }

    /// Leaves out each row that repeats an id and contradicts an earlier row.
    fn drop_conflicts(&self, look: &mut Look, problems: &mut Problems) {
        if look.variants.len() == 1 {
            return;
        }
        // For each column, the first row that has a value in it.
        let mut sources: Vec<Option<&Row>> = vec![None; self.header.width()];
        look.variants.retain(|variant| {
            let row = variant.row;
            for (column, source) in sources.iter().enumerate() {
                if let Some(source) = source
                    && !row.get(column).is_empty()
                    && !table::id(row.get(column))
                        .eq_ignore_ascii_case(table::id(source.get(column)))
                {
                    let reason = format!(
                        "rows {} and {} give {:?} different values for {:?}",
                        source.number,
                        row.number,
                        look.id,
                        self.header.get(column)
                    );
                    problems.leave_out(row.number, reason);
                    return false;
                }
            }
            for (column, source) in sources.iter_mut().enumerate() {
                if source.is_none() && !row.get(column).is_empty() {
                    *source = Some(row);
                }
            }
            true
        });
        let mut photos = look.variants.iter().map(|variant| variant.own_photo);
        look.photo = photos.find(|photo| !photo.is_empty()).unwrap_or("");
    }

    fn record(
        &self,
        product: &Product,
        looks: &Looks,
        look: &Look,
        problems: &mut Problems,
    ) -> Record {
        let layout = self.layout;
        let merged = merge(look);
        let joined: Vec<String> = merged.iter().map(Merged::joined).collect();
        let title = match product.parent.map_or("", |parent| parent.get(layout.title)) {
            "" => first_filled(product, look, layout.title),
            title => Some(title),
        };
        let mut texts = Texts::default();
        texts.title = title;
        let mut metadata = Metadata::default();
        for (column, text) in merged.iter().zip(&joined) {
            if !text.is_empty() {
                texts.add(&column.field.header.name, &column.field.header, text);
                if column.field.is_kept {
                    metadata.push(column.field.header.name.clone(), text);
                }
            }
        }

        let mut facts = self.offers(product, looks, look, &merged, problems);
        facts.audience = texts.audience(&self.schema);
        let mut record = Record {
            id: look.id.clone(),
            aliases: self.aliases(product, looks, look, problems),
            role: first_filled(product, look, layout.role).map(str::to_lowercase),
            group: first_filled(product, look, layout.group).map(String::from),
            photo: (!look.photo.is_empty()).then(|| location(look.photo, self.folder)),
            borrowed_photo: look.borrows_photo,
            title: title.map(String::from),
            labels: self.chosen_labels(&merged, &joined),
            facts,
            ..Record::default()
        };
        record.set_metadata(metadata);
        record
    }

    fn chosen_labels(&self, merged: &[Merged], joined: &[String]) -> Option<Vec<(String, String)>> {
        let mut labels = Vec::new();
        for label in self.layout.labels.as_ref()? {
            let mut names = merged.iter().map(|column| fold(&column.field.header.name));
            if let Some(position) = names.position(|name| name == label.column) {
                labels.push((label.attribute.clone(), joined[position].clone()));
            }
        }
        Some(labels)
    }

    /// The ids and SKUs of its rows. If it is the product's only look, it has the product's too.
    fn aliases(
        &self,
        product: &Product,
        looks: &Looks,
        look: &Look,
        problems: &mut Problems,
    ) -> Vec<String> {
        let is_only_look = looks.looks.len() == 1;
        let mut rows: Vec<&Row> = look.variants.iter().map(|variant| variant.row).collect();
        rows.extend(product.parent.filter(|_| is_only_look));
        let mut aliases = Vec::new();
        let mut seen = HashSet::new();
        for row in rows {
            for &column in &self.layout.ids {
                let alias = table::id(row.get(column));
                // Matrixify repeats the product's own id on the rows of all its variants.
                let is_products_own_id = self.layout.format.grouping == Grouping::Handle
                    && fold(self.header.get(column)) == "id";
                let is_unusable = alias == look.id || is_placeholder(alias);
                if is_unusable || (is_products_own_id && !is_only_look) || !seen.insert(alias) {
                    continue;
                }
                if table::is_rounded(alias) {
                    let reason = format!("a spreadsheet rounded {alias:?}, so it finds nothing");
                    problems.warn(row.number, reason);
                } else if let Err(fault) = crate::catalog::check_id(alias) {
                    problems.warn(row.number, format!("{fault}, so it finds nothing"));
                } else {
                    aliases.push(alias.to_string());
                }
            }
        }
        // A feed's group id is not an alias, because it may also be the id of an unrelated row.
        let is_group_id = self.layout.format.grouping == Grouping::GroupId;
        if is_only_look && !is_group_id && look.id != product.id && seen.insert(product.id) {
            aliases.push(product.id.into());
        }
        aliases
    }

    /// Its status, and the price and stock of each size.
    fn offers(
        &self,
        product: &Product,
        looks: &Looks,
        look: &Look,
        merged: &[Merged],
        problems: &mut Problems,
    ) -> Facts {
        let differing: Vec<&Merged> = merged.iter().filter(|own| own.is_per_size()).collect();
        let mut facts = Facts::new();
        let mut offers = Vec::with_capacity(look.variants.len());
        for variant in &look.variants {
            offers.push(variant.offer(self.layout));
        }
        let has_active_size = offers.iter().any(Offer::is_active);
        for (position, variant) in look.variants.iter().enumerate() {
            let offer = &offers[position];
            let mut size = self.size(variant, offer, problems);
            // A size has no status of its own, so one that is switched off counts as sold out.
            if has_active_size && !offer.is_active() {
                size.stock = Stock::SoldOut;
            }
            for column in differing.iter().filter(|_| looks.has_variants) {
                let value = column.values[position].to_string();
                size.metadata
                    .push((column.field.header.name.to_string(), value));
            }
            let names = size_names(variant, &looks.size_options);
            for name in &names {
                facts.sizes.push(size.clone().name(name));
            }
            if names.is_empty() && size != Size::new() {
                facts.sizes.push(size);
            }
            if !looks.has_variants {
                break;
            }
        }
        facts.sizes.shrink_to_fit();
        facts.status = self.product_status(product);
        if facts.status == Status::Active && !has_active_size {
            facts.status = offers[0].status().unwrap_or_default();
        }
        facts
    }

    fn size(&self, variant: &VariantCells, offer: &Offer, problems: &mut Problems) -> Size {
        let mut size = Size::new().stock(offer.stock());
        // A feed has no SKUs, and its ids do their work.
        let is_variant_id = self.layout.format.grouping == Grouping::GroupId
            && !is_placeholder(variant.row.get(self.layout.link));
        let id_column = self.layout.ids.first().copied().filter(|_| is_variant_id);
        let sku = table::id(variant.row.get(self.layout.sku.or(id_column)));
        if !is_placeholder(sku) && !table::is_rounded(sku) {
            size.sku = Some(sku.into());
        }
        match offer.price() {
            Ok(price) => size.price = price,
            Err(text) if is_placeholder(text) => {}
            Err(text) => {
                let reason = format!("the price {text:.40?} is not an amount, so it is unknown");
                problems.warn(variant.row.number, reason);
            }
        }
        size
    }

    /// The status in the product's own row, which holds for all its variants.
    fn product_status(&self, product: &Product) -> Status {
        let Some(parent) = product.parent else {
            return Status::Active;
        };
        let mut offer = Offer::default();
        for column in &self.layout.data {
            if column.field.header.purpose == Purpose::Status {
                offer.add(&column.field.header, parent.get(column.position));
            }
        }
        offer.status().unwrap_or_default()
    }
}

/// The first value that a look's rows, or its product's row, have in a column.
fn first_filled<'a>(
    product: &Product<'a>,
    look: &Look<'a>,
    column: Option<usize>,
) -> Option<&'a str> {
    let variants = look.variants.iter();
    let mut cells = variants.map(|variant| inherited(variant.row, product, column));
    cells.find(|cell| !cell.is_empty())
}

/// The name of a variant's size, such as `32 / 34` for two options. A row that stands for several
/// sizes, as in `S|M` or `S, M`, has several.
fn size_names(variant: &VariantCells, size_options: &[String]) -> Vec<String> {
    let mut parts = Vec::new();
    for cell in variant.options() {
        if size_options.iter().any(|name| name == cell.name()) {
            parts.push(&*cell.text);
        }
    }
    if !parts.is_empty() {
        return vec![parts.join(" / ")];
    }
    let mut cells = variant.cells.iter();
    let Some(cell) = cells.find(|cell| cell.field.header.purpose == Purpose::Size) else {
        return Vec::new();
    };

    let list = cell.text.replace(", ", "|");
    let names = list.split(['|', ';']).take(MAX_LISTED);
    names.map(|name| name.trim().to_string()).collect()
}

/// A look's columns and options, each with the value of every size.
fn merge<'a>(look: &'a Look) -> Vec<Merged<'a>> {
    let mut merged: IndexMap<&str, Merged> = IndexMap::with_capacity(look.variants[0].cells.len());
    for (position, variant) in look.variants.iter().enumerate() {
        for (place, cell) in variant.cells.iter().enumerate() {
            let name = cell.name();
            // Sizes nearly always have the same columns in the same order, which spares a look-up.
            let column = match merged.get_index(place) {
                Some((&same, _)) if same == name => &mut merged[place],
                _ => merged.entry(name).or_insert_with(|| Merged {
                    field: &cell.field,
                    values: vec![""; look.variants.len()],
                }),
            };
            // An option wins over a column of the same name, because it comes first.
            if column.values[position].is_empty() {
                column.values[position] = &cell.text;
            }
        }
    }
    merged.into_values().collect()
}

impl Merged<'_> {
    fn is_per_size(&self) -> bool {
        // A column such as `Image Alt Text` differs from row to row, but not by size.
        let is_gallery = self.field.header.subject.starts_with("image");
        self.field.is_kept && !is_gallery && self.values.iter().any(|own| *own != self.values[0])
    }

    /// Its distinct values, as `a|b`.
    fn joined(&self) -> String {
        if self.values.iter().all(|value| *value == self.values[0]) {
            return self.values[0].to_string();
        }
        let mut seen = HashSet::new();
        let mut distinct = Vec::new();
        for &value in &self.values {
            if !value.is_empty() && seen.insert(value.to_lowercase()) {
                distinct.push(value);
            }
        }
        distinct.join("|")
    }
}
