//! Sorts a table's rows into products and their variants.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::cells::{is_placeholder, name_value_pairs};
use super::layout::Layout;
use super::platforms::Grouping;
use super::report::Problems;
use crate::catalog::labels::header::Purpose;
use crate::catalog::table::{self, Row};

/// The row of something that a customer can buy.
pub struct Variant<'a> {
    pub row: &'a Row,
    /// Its options as `name=value,name=value`, if its product's row lists them.
    pub listed_options: Option<&'a str>,
}

/// The rows of one product.
pub struct Product<'a> {
    pub id: &'a str,
    /// The row with the product's own cells, if the platform has one. It may be a variant too.
    pub parent: Option<&'a Row>,
    pub variants: Vec<Variant<'a>>,
    /// Whether the table says that its rows are variants. If not, they only repeat an id.
    pub has_variants: bool,
}

/// Products by id, in the order of their first rows.
#[derive(Default)]
struct Products<'a>(IndexMap<Key<'a>, Product<'a>>);

/// A group's id may be the same text as the id of an unrelated row.
#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    id: &'a str,
    has_variants: bool,
}

impl<'a> Products<'a> {
    fn entry(&mut self, id: &'a str, has_variants: bool) -> &mut Product<'a> {
        let entry = self.0.entry(Key { id, has_variants });
        entry.or_insert_with(|| Product {
            id,
            parent: None,
            variants: Vec::new(),
            has_variants,
        })
    }

    /// Adds a row that is no product's variant.
    fn add_alone(&mut self, layout: &Layout, row: &'a Row, problems: &mut Problems) {
        match main_id(layout, row) {
            "" => problems.leave_out(row.number, "the id is blank"),
            id => self.entry(id, false).add(row),
        }
    }
}

impl<'a> Product<'a> {
    fn add(&mut self, row: &'a Row) {
        // Most products have one variant, and a million spare places would add up.
        if self.variants.is_empty() {
            self.variants.reserve_exact(1);
        }
        self.variants.push(Variant {
            row,
            listed_options: None,
        });
    }
}

pub fn group<'a>(layout: &Layout, rows: &'a [Row], problems: &mut Problems) -> Vec<Product<'a>> {
    let products = match layout.format.grouping {
        Grouping::Handle => by_handle(layout, rows, problems),
        Grouping::GroupId => by_group_id(layout, rows, problems),
        Grouping::Parent => by_parent(layout, rows, problems),
        Grouping::ListedByParent => by_listing(layout, rows, problems),
    };
    let mut products: Vec<Product> = products.0.into_values().collect();
    for product in &mut products {
        // A product whose variants were not exported stands for itself.
        if let Some(parent) = product.parent.filter(|_| product.variants.is_empty()) {
            product.add(parent);
            product.parent = None;
            product.has_variants = false;
        }
    }
    products
}

/// A row's first id that is not blank.
pub fn main_id<'a>(layout: &Layout, row: &'a Row) -> &'a str {
    for (position, &column) in layout.ids.iter().enumerate() {
        let id = table::id(row.get(column));
        // A SKU of `N/A` gives way to the next column, but the last column's id stands as it is.
        let gives_way = position + 1 < layout.ids.len() && id != "0" && is_placeholder(id);
        if !id.is_empty() && !gives_way {
            return id;
        }
    }
    ""
}

fn by_handle<'a>(layout: &Layout, rows: &'a [Row], problems: &mut Problems) -> Products<'a> {
    let mut products = Products::default();
    for row in rows {
        let handle = table::id(row.get(layout.link));
        if handle.is_empty() {
            products.add_alone(layout, row, problems);
            continue;
        }
        let product = products.entry(handle, true);
        let mut options = layout.options.iter();
        let has_option = options.any(|option| !row.get(option.value).is_empty());
        let only_adds_photo = !has_option && row.get(layout.sku).is_empty();
        if product.parent.is_none() || !only_adds_photo {
            product.parent.get_or_insert(row);
            product.add(row);
        }
    }
    products
}

fn by_group_id<'a>(layout: &Layout, rows: &'a [Row], problems: &mut Problems) -> Products<'a> {
    let mut groups: IndexMap<&str, Vec<&Row>> = IndexMap::new();
    for row in rows {
        let group = table::id(row.get(layout.link));
        if !is_placeholder(group) {
            groups.entry(group).or_default().push(row);
        }
    }
    groups.retain(|group, members| {
        let is_product = layout.ids.is_empty() || is_one_product(layout, members);
        if !is_product {
            let reason = format!(
                "the {} rows of the group {group:?} are not variants of one product, so each is \
                 an item of its own",
                members.len()
            );
            problems.warn(members[0].number, reason);
        }
        is_product
    });
    let mut products = Products::default();
    for row in rows {
        let group = table::id(row.get(layout.link));
        if groups.contains_key(group) {
            products.entry(group, true).add(row);
        } else {
            products.add_alone(layout, row, problems);
        }
    }
    products
}

/// Whether rows that share a group's id can be one product's variants. They cannot if they are of
/// different types, or if two that have the same look and size show or name different things.
fn is_one_product(layout: &Layout, rows: &[&Row]) -> bool {
    const MAX_VARIANTS: usize = 2048;
    if rows.len() > MAX_VARIANTS {
        return false;
    }
    let mut distinguishing: Vec<usize> = layout.options.iter().map(|own| own.value).collect();
    for column in &layout.data {
        let header = &column.field.header;
        if header.purpose == Purpose::Size || header.tells_looks_apart() {
            distinguishing.push(column.position);
        }
        if header.purpose.is_kind() {
            // A reduced colour may be filed under `Sale > Shirts`, so only last steps compare.
            let mut types = HashSet::new();
            for row in rows {
                let last_step = row.get(column.position).rsplit('>').next().unwrap_or("");
                types.insert(last_step.trim().to_lowercase());
            }
            types.remove("");
            if types.len() > 1 {
                return false;
            }
        }
    }
    let mut seen: HashMap<Vec<&str>, &Row> = HashMap::new();
    for &row in rows {
        let variant = distinguishing
            .iter()
            .map(|&column| row.get(column))
            .collect();
        let first = *seen.entry(variant).or_insert(row);
        let compared = layout.image.filter(|&image| !row.get(image).is_empty());
        let compared = compared.or(layout.title);
        if first.get(compared) != row.get(compared) {
            return false;
        }
    }
    true
}

fn by_parent<'a>(layout: &Layout, rows: &'a [Row], problems: &mut Problems) -> Products<'a> {
    // A variation says `id:123` to name its parent by number, and otherwise it gives the SKU.
    let number = layout
        .ids
        .iter()
        .copied()
        .find(|&id| Some(id) != layout.sku);
    let mut by_sku: HashMap<&str, &Row> = HashMap::new();
    let mut by_number: HashMap<&str, &Row> = HashMap::new();
    for row in rows.iter().filter(|row| row.get(layout.link).is_empty()) {
        by_sku.entry(table::id(row.get(layout.sku))).or_insert(row);
        by_number.entry(table::id(row.get(number))).or_insert(row);
    }
    let mut parents: HashMap<usize, &Row> = HashMap::new();
    for row in rows.iter().filter(|row| !row.get(layout.link).is_empty()) {
        let link = table::id(row.get(layout.link));
        let parent = match link.strip_prefix("id:") {
            Some(number) => by_number.get(number),
            None => by_sku.get(link).or(by_number.get(link)),
        };
        parents.extend(parent.map(|&parent| (row.number, parent)));
    }
    let parent_numbers: HashSet<usize> = parents.values().map(|parent| parent.number).collect();
    let mut products = Products::default();
    for row in rows {
        let link = table::id(row.get(layout.link));
        if let Some(parent) = parents.get(&row.number) {
            products.entry(main_id(layout, parent), true).add(row);
        } else if parent_numbers.contains(&row.number) {
            products.entry(main_id(layout, row), true).parent = Some(row);
        } else if !link.is_empty() {
            problems.warn(
                row.number,
                format!("its parent {link:?} is not in the file"),
            );
            products.entry(link, true).add(row);
        } else {
            products.add_alone(layout, row, problems);
        }
    }
    products
}

fn by_listing<'a>(layout: &Layout, rows: &'a [Row], problems: &mut Problems) -> Products<'a> {
    struct Listing<'a> {
        parent: &'a Row,
        options: &'a str,
    }
    let mut listings: HashMap<&str, Listing> = HashMap::new();
    for parent in rows.iter().filter(|row| !main_id(layout, row).is_empty()) {
        for options in parent.get(layout.link).split('|') {
            let pairs = name_value_pairs(options);
            if let Some(sku) = pairs.iter().find(|pair| pair.name == "sku") {
                let listing = listings.entry(table::id(sku.value));
                listing.or_insert(Listing { parent, options });
            }
        }
    }
    let mut products = Products::default();
    for row in rows {
        let id = main_id(layout, row);
        if !id.is_empty() && !row.get(layout.link).is_empty() {
            products.entry(id, true).parent = Some(row);
        } else if let Some(listing) = listings.get(table::id(row.get(layout.sku))) {
            let product = products.entry(main_id(layout, listing.parent), true);
            product.variants.push(Variant {
                row,
                listed_options: Some(listing.options),
            });
        } else {
            products.add_alone(layout, row, problems);
        }
    }
    products
}
