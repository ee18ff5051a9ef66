//! One variant's cells, with those that it takes from its product.

use std::borrow::Cow;

use super::Platform;
use super::cells::{first_photo, name_value_pairs, path_list, value_list};
use super::layout::{Field, Layout};
use super::offer::Offer;
use super::platforms::Grouping;
use super::products::{Product, Variant};
use crate::catalog::labels::header::Purpose;
use crate::catalog::table::Row;

/// A value, with the column or the option that it is of.
pub struct Cell<'a> {
    pub field: Cow<'a, Field>,
    pub text: Cow<'a, str>,
    /// Whether it is one of the options that tell the product's variants apart.
    pub is_option: bool,
}

impl Cell<'_> {
    /// The name of its column or its option.
    pub fn name(&self) -> &str {
        &self.field.header.name
    }
}

/// All that a table says about one variant.
pub struct VariantCells<'a> {
    pub row: &'a Row,
    /// Its options first, and then its other columns. Blank cells are left out, but for the one
    /// that says whether stock is tracked.
    pub cells: Vec<Cell<'a>>,
    /// The photo of this very variant, or an empty text.
    pub own_photo: &'a str,
}

impl<'a> VariantCells<'a> {
    pub fn new(layout: &'a Layout, product: &Product<'a>, variant: &Variant<'a>) -> Self {
        let row = variant.row;
        let mut own = Self {
            row,
            cells: Vec::with_capacity(layout.data.len().min(32)),
            own_photo: photo_in(layout, row, layout.variant_image),
        };
        // In Shopify's export the image on a later row is the gallery's next, not that variant's.
        let is_gallery = layout.format.grouping == Grouping::Handle && product.parent.is_some();
        if own.own_photo.is_empty() && !is_gallery {
            own.own_photo = photo_in(layout, row, layout.image);
        }
        for pair in name_value_pairs(variant.listed_options.unwrap_or("")) {
            // Magento lists the SKU with the options, and some versions list more.
            if !["sku", "default", "display", "price", "image"].contains(&pair.name) {
                own.add_named(layout, pair.name, pair.value.into(), true);
            }
        }
        own.add_options(layout, product);
        own.add_packed(layout, row);
        for column in &layout.data {
            let mut text = row.get(column.position);
            // WooCommerce writes `parent` for stock that is counted for the whole product.
            let is_shared = text == "parent" && product.parent.is_some();
            let is_title = Some(column.position) == layout.title;
            if let Some(parent) = product.parent
                && (is_shared || is_title || (text.is_empty() && column.inherits))
            {
                text = parent.get(column.position);
            }
            if text.is_empty() && column.field.header.purpose != Purpose::Tracking {
                continue;
            }
            let text = if Some(column.position) == layout.path_list {
                path_list(text, layout.format.path_separator).into()
            } else {
                text.into()
            };
            own.cells.push(Cell {
                field: Cow::Borrowed(&column.field),
                text,
                is_option: false,
            });
        }
        if let Some(parent) = product.parent {
            own.add_packed(layout, parent);
        }
        own
    }

    fn add_options(&mut self, layout: &Layout, product: &Product<'a>) {
        let lists_values = layout.format.grouping == Grouping::Parent;
        let is_variation = product.has_variants || !lists_values;
        for option in &layout.options {
            let name = inherited(self.row, product, Some(option.name));
            let value = self.row.get(option.value);
            // A product without options has the one option `Title`, with the value `Default Title`.
            if name == "Title" && (value == "Default Title" || product.variants.len() == 1) {
                continue;
            }
            let text = if is_variation {
                value.into()
            } else {
                value_list(value).into()
            };
            self.add_named(layout, name, text, is_variation);
        }
        // A variation has only the attributes that vary, and leaves blank one that can be any.
        if let Some(parent) = product.parent.filter(|_| lists_values) {
            for option in &layout.options {
                let text = value_list(parent.get(option.value));
                self.add_named(layout, parent.get(option.name), text.into(), false);
            }
        }
    }

    fn add_packed(&mut self, layout: &Layout, row: &'a Row) {
        for pair in name_value_pairs(row.get(layout.packed)) {
            self.add_named(layout, pair.name, pair.value.into(), false);
        }
    }

    /// Adds a value whose name is in the row, unless it has a value of that name already.
    fn add_named(&mut self, layout: &Layout, name: &str, text: Cow<'a, str>, is_option: bool) {
        const MAX_CELLS: usize = crate::catalog::table::MAX_COLUMNS;
        let is_full = self.cells.len() >= MAX_CELLS;
        if name.is_empty() || text.is_empty() || is_full || self.get(name).is_some() {
            return;
        }
        self.cells.push(Cell {
            field: Cow::Owned(layout.field(name)),
            text,
            is_option,
        });
    }

    /// The cell of the option or the column with exactly this name.
    pub fn cell(&self, name: &str) -> Option<&Cell<'a>> {
        self.cells.iter().find(|cell| cell.name() == name)
    }

    /// The text of that cell.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(&self.cell(name)?.text)
    }

    pub fn options(&self) -> impl Iterator<Item = &Cell<'a>> {
        self.cells.iter().filter(|cell| cell.is_option)
    }

    pub fn offer(&self, layout: &Layout) -> Offer<'_> {
        let mut offer = Offer::default();
        offer.currency = layout.currency.clone();
        // An option called `Status` or `Quantity` is a choice, and not a fact.
        for cell in &self.cells {
            if !cell.is_option || cell.field.header.purpose == Purpose::Size {
                offer.add(&cell.field.header, &cell.text);
            }
        }
        offer
    }
}

/// A row's cell, or its product's if that is blank.
pub fn inherited<'a>(row: &'a Row, product: &Product<'a>, column: Option<usize>) -> &'a str {
    match (row.get(column), product.parent) {
        ("", Some(parent)) => parent.get(column),
        (own, _) => own,
    }
}

/// The first photo in a row's cell, or an empty text.
pub fn photo_in<'a>(layout: &Layout, row: &'a Row, column: Option<usize>) -> &'a str {
    let photo = first_photo(row.get(column));
    // Magento's `/m/h/photo.jpg` starts from its folder of media, and not from the disk's root.
    if layout.format.platform == Platform::Magento && !photo.starts_with("//") {
        photo.trim_start_matches('/')
    } else {
        photo
    }
}
