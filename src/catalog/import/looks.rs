//! Sorts a product's variants into looks. The sizes of one look become one item.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::layout::Layout;
use super::platforms::Grouping;
use super::products::Product;
use super::variant::{Cell, VariantCells, photo_in};
use crate::catalog::labels::header::Purpose;
use crate::schema::fold;

/// The variants of a product that look the same.
pub struct Look<'a> {
    /// The product's id, and then its colour and whatever else sets it apart.
    pub id: String,
    pub variants: Vec<VariantCells<'a>>,
    /// Its photo, or an empty text.
    pub photo: &'a str,
    /// Whether that photo shows another look.
    pub borrows_photo: bool,
    colour: String,
}

/// A product's looks, and the names of the options that are sizes.
pub struct Looks<'a> {
    pub looks: Vec<Look<'a>>,
    pub size_options: Vec<String>,
    /// Whether its rows are variants. If not, they only repeat an id, and have to agree.
    pub has_variants: bool,
}

pub fn split<'a>(layout: &'a Layout, product: &Product<'a>) -> Looks<'a> {
    let mut variants = Vec::with_capacity(product.variants.len());
    for variant in &product.variants {
        variants.push(VariantCells::new(layout, product, variant));
    }
    let has_variants = product.has_variants || has_several_skus_or_sizes(layout, &variants);
    let mut size_options = Vec::new();
    let mut look_names = Vec::new();
    for name in choice_names(layout, &variants) {
        if is_size(&name, &variants) {
            size_options.push(name);
        } else if has_variants && varies(&name, &variants) {
            look_names.push(name);
        }
    }
    let mut looks: IndexMap<String, Look> = IndexMap::new();
    for variant in variants {
        let colour = colour_cell(layout, &variant);
        let id = look_id(product, &variant, colour, &look_names);
        let colour_text = colour.map_or(String::new(), |cell| cell.text.to_lowercase());
        let look = looks.entry(id.clone()).or_insert_with(|| Look {
            id,
            variants: Vec::new(),
            photo: "",
            borrows_photo: false,
            colour: colour_text,
        });
        if look.photo.is_empty() {
            look.photo = variant.own_photo;
        }
        look.variants.push(variant);
    }
    let mut looks: Vec<Look> = looks.into_values().collect();
    let product_photo = product
        .parent
        .map_or("", |row| photo_in(layout, row, layout.image));
    share_photos(&mut looks, product_photo);
    Looks {
        looks,
        size_options,
        has_variants,
    }
}

/// The id of a variant's look, such as `oxford/navy/slim`. `look_names` are the options that vary
/// and are not sizes. Where the table declares variants, the colour comes first even if it does not
/// vary, so that the id stays the same when the shop adds a second colour.
fn look_id(
    product: &Product,
    variant: &VariantCells,
    colour: Option<&Cell>,
    look_names: &[String],
) -> String {
    let colour = colour.filter(|_| product.has_variants);
    let mut cells = Vec::from_iter(colour);
    for name in look_names {
        if colour.is_none_or(|colour| colour.name() != name) {
            cells.extend(variant.cell(name));
        }
    }
    let mut id = product.id.to_string();
    for cell in cells {
        id.push('/');
        // A line break or a tab in an option's value must not reach an id.
        id += &cell.text.to_lowercase().replace(char::is_control, " ");
    }
    id
}

/// Whether rows that repeat an id are a product's variants all the same.
fn has_several_skus_or_sizes(layout: &Layout, variants: &[VariantCells]) -> bool {
    let sizes = layout.data.iter();
    let sizes = sizes.filter(|column| column.field.header.purpose == Purpose::Size);
    let mut columns = sizes.map(|column| column.position).chain(layout.sku);
    columns.any(|column| {
        let first = variants[0].row.get(column);
        let mut others = variants.iter().map(|variant| variant.row.get(column));
        !first.is_empty() && others.any(|other| !other.is_empty() && other != first)
    })
}

/// The names of the options, and in a feed those of the columns that take their place.
fn choice_names(layout: &Layout, variants: &[VariantCells]) -> Vec<String> {
    const MAX_CHOICES: usize = 16;
    let columns_are_options = layout.format.grouping == Grouping::GroupId && variants.len() > 1;
    let mut names: Vec<String> = Vec::new();
    let mut seen = HashSet::new();
    for cell in variants.iter().flat_map(|variant| &variant.cells) {
        let is_choice =
            cell.is_option || (columns_are_options && cell.field.header.tells_looks_apart());
        if is_choice && names.len() < MAX_CHOICES && seen.insert(cell.name()) {
            names.push(cell.name().to_string());
        }
    }
    names
}

/// The option that is the colour, or else a column that is.
fn colour_cell<'v, 'a>(layout: &Layout, variant: &'v VariantCells<'a>) -> Option<&'v Cell<'a>> {
    for cell in &variant.cells {
        if !cell.field.header.is_colour() {
            continue;
        }
        let is_of_this_variant = match layout.format.grouping {
            _ if cell.is_option => true,
            Grouping::GroupId => true,
            // A metafield has a longer header, and lists the colours of the whole product.
            Grouping::Handle => matches!(fold(cell.name()).as_str(), "color" | "colour"),
            Grouping::Parent | Grouping::ListedByParent => false,
        };
        if is_of_this_variant {
            return Some(cell);
        }
    }
    None
}

/// Whether two variants have different values. A blank is no value.
fn varies(name: &str, variants: &[VariantCells]) -> bool {
    let mut values = variants.iter().filter_map(|variant| variant.get(name));
    let first = values.next().unwrap_or("");
    values.any(|other| !other.eq_ignore_ascii_case(first))
}

/// Whether an option is a size. It is if it is called one, or if all its values read like sizes
/// and do not each have their own photo.
fn is_size(name: &str, variants: &[VariantCells]) -> bool {
    let mut photos: HashMap<&str, &str> = HashMap::new();
    let mut photo_follows_value = true;
    for variant in variants {
        let Some(cell) = variant.cell(name) else {
            continue;
        };
        let header = &cell.field.header;
        if header.purpose == Purpose::Size || header.subject.contains("size") {
            return true;
        }
        if header.tells_looks_apart() || !reads_like_size(&cell.text) {
            return false;
        }
        let photo = *photos.entry(&cell.text).or_insert(variant.own_photo);
        photo_follows_value &= photo == variant.own_photo;
    }
    let distinct: HashSet<&str> = photos.into_values().filter(|own| !own.is_empty()).collect();
    !(photo_follows_value && distinct.len() > 1)
}

fn reads_like_size(value: &str) -> bool {
    const WORDS: &[&str] = &[
        "xxxs", "xxs", "xs", "s", "m", "l", "xl", "xxl", "xxxl", "xxxxl", "x", "xx", "xxx",
        "extra", "small", "medium", "large", "one", "size", "os", "o", "short", "regular",
        "standard", "long", "tall", "petite", "plus", "narrow", "wide", "uk", "us", "eu", "it",
        "fr", "italian", "french", "cm", "in", "inch", "inches", "month", "months", "year",
        "years", "yrs", "a", "b", "c", "d", "dd", "e", "ee", "f", "w", "youth", "adult",
    ];
    let lower = value.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphanumeric());
    words.all(|word| {
        word.is_empty() || word.contains(|c: char| c.is_ascii_digit()) || WORDS.contains(&word)
    })
}

/// Gives the product's photo to each look that has none, and marks the looks whose photo shows
/// another. A shared photo is of the look whose colour is in its file name, or else of the first.
fn share_photos<'a>(looks: &mut [Look<'a>], product_photo: &'a str) {
    if let [only] = looks {
        if only.photo.is_empty() {
            only.photo = product_photo;
        }
        return;
    }
    let mut owners: HashMap<&str, usize> = HashMap::new();
    for (position, look) in looks.iter().enumerate() {
        if look.is_named_in(look.photo) || !owners.contains_key(look.photo) {
            owners.insert(look.photo, position);
        }
    }
    if !owners.contains_key(product_photo) || product_photo.is_empty() {
        let named = looks
            .iter()
            .position(|look| look.is_named_in(product_photo));
        // If the first look has another photo of its own, nothing says whose this one is.
        let first = looks[0].photo.is_empty().then_some(0);
        owners.extend(named.or(first).map(|owner| (product_photo, owner)));
    }
    let colours: Vec<String> = looks.iter().map(|look| look.colour.clone()).collect();
    for (position, look) in looks.iter_mut().enumerate() {
        if look.photo.is_empty() {
            look.photo = product_photo;
        }
        let shows_own_colour = owners.get(look.photo).is_some_and(|&owner| {
            owner == position || (!look.colour.is_empty() && colours[owner] == look.colour)
        });
        look.borrows_photo = !look.photo.is_empty() && !shows_own_colour;
    }
}

impl Look<'_> {
    /// Whether its colour is made of whole words of a photo's file name.
    fn is_named_in(&self, photo: &str) -> bool {
        let file = photo.rsplit('/').next().unwrap_or(photo).to_lowercase();
        let file_words: Vec<&str> = file.split(|c: char| !c.is_alphabetic()).collect();
        let mut words = self.colour.split_whitespace();
        !self.colour.is_empty() && words.all(|word| file_words.contains(&word))
    }
}
