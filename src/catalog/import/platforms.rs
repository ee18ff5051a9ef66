//! A description of each platform's export. One importer reads them all.

use super::Platform;
use crate::catalog::table::Table;

/// How a table says which rows are variants of one product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// They share a handle. The first has the product's own cells, and some only add a photo.
    Handle,
    /// They share the id of a group, and each is complete.
    GroupId,
    /// Each names the row of its product, by SKU or as `id:123`.
    Parent,
    /// The product's row lists their SKUs and options.
    ListedByParent,
}

/// Where a platform keeps what. Each list has a column's possible headers, the preferred first.
pub struct Format {
    pub platform: Platform,
    /// A table is of this platform if it has a column from each of these lists.
    signature: &'static [&'static [&'static str]],
    pub grouping: Grouping,
    /// The column that `grouping` reads.
    pub link: &'static [&'static str],
    /// Columns that identify a row. The first that is filled is its id, and the rest are aliases.
    pub ids: &'static [&'static [&'static str]],
    pub image: &'static [&'static str],
    pub variant_image: &'static [&'static str],
    /// The headers of an option's name and value, with `#` for its number.
    pub option: Option<OptionHeaders>,
    /// A column of attributes, written as `name=value,name=value`.
    pub packed: &'static [&'static str],
    /// A column that lists several paths with commas between them.
    pub path_list: &'static [&'static str],
    /// What stands between the steps of those paths.
    pub path_separator: char,
    /// A column that is filled only in rows that translate another row.
    pub translation: &'static [&'static str],
    /// Columns that hold the export's own structure, and say nothing about a product.
    pub structural: &'static [&'static str],
    /// The starts of the headers whose blank cells are not filled from the product's row. Prices
    /// and stock never are.
    pub per_variant: &'static [&'static str],
}

pub struct OptionHeaders {
    pub name: &'static str,
    pub value: &'static str,
}

const ID: &[&str] = &["id", "item id", "product id", "article id", "g:id"];
pub const SKU: &[&str] = &["sku", "variant sku"];
const HANDLE: &[&str] = &["handle", "url handle"];
const ITEM_GROUP: &[&str] = &["item group id", "g:item group id"];

pub const PLAIN: Format = Format {
    platform: Platform::Table,
    signature: &[],
    grouping: Grouping::GroupId,
    link: ITEM_GROUP,
    ids: &[ID, SKU],
    image: &[
        "image",
        "photo",
        "image link",
        "g:image link",
        "image src",
        "product image url",
        "image url",
        "image path",
        "picture",
        "filename",
        "file",
        "path",
    ],
    variant_image: &["variant image", "variant image url"],
    option: Some(OptionHeaders {
        name: "option# name",
        value: "option# value",
    }),
    packed: &[],
    path_list: &[],
    path_separator: '>',
    translation: &[],
    structural: &[],
    per_variant: &[],
};

const GOOGLE_MERCHANT: Format = Format {
    platform: Platform::GoogleMerchant,
    signature: &[
        &["id", "g:id"],
        &[
            "item group id",
            "g:item group id",
            "google product category",
            "image link",
            "g:image link",
        ],
    ],
    ..PLAIN
};

/// Both the old headers, such as `Variant SKU`, and the current ones, such as `SKU`.
const SHOPIFY: Format = Format {
    platform: Platform::Shopify,
    signature: &[HANDLE],
    grouping: Grouping::Handle,
    link: HANDLE,
    ids: &[SKU, &["variant id"], ID],
    per_variant: &[
        "variant",
        "barcode",
        "compare-at price",
        "compare at price",
        "price /",
        "cost per item",
        "weight value",
        "unit price",
        "inventory",
        "google shopping / mpn",
    ],
    ..PLAIN
};

const MATRIXIFY: Format = Format {
    platform: Platform::Matrixify,
    signature: &[HANDLE, &["command", "top row", "variant command"]],
    structural: &[
        "command",
        "tags command",
        "image command",
        "variant command",
        "row #",
        "top row",
    ],
    ..SHOPIFY
};

const WOOCOMMERCE: Format = Format {
    platform: Platform::WooCommerce,
    signature: &[
        &["type"],
        &["name"],
        &["id", "sku"],
        &[
            "parent",
            "attribute 1 name",
            "visibility in catalog",
            "is featured?",
        ],
    ],
    grouping: Grouping::Parent,
    link: &["parent"],
    ids: &[SKU, ID],
    image: &["images"],
    option: Some(OptionHeaders {
        name: "attribute # name",
        value: "attribute # value(s)",
    }),
    path_list: &["categories"],
    structural: &["type", "parent"],
    per_variant: &["gtin"],
    ..PLAIN
};

const MAGENTO: Format = Format {
    platform: Platform::Magento,
    signature: &[SKU, &["attribute_set_code", "configurable_variations"]],
    grouping: Grouping::ListedByParent,
    link: &["configurable_variations"],
    ids: &[SKU],
    image: &["base_image", "small_image", "thumbnail_image", "image"],
    packed: &["additional_attributes"],
    path_list: &["categories"],
    path_separator: '/',
    translation: &["store_view_code"],
    structural: &[
        "product_type",
        "configurable_variations",
        "configurable_variation_labels",
        "configurable_variation_prices",
    ],
    ..PLAIN
};

/// The headers by which the header row is told from a title above it.
pub fn expected_headers() -> Vec<&'static str> {
    [ID, SKU, HANDLE, ITEM_GROUP].concat()
}

/// The format of a table. `chosen_id` is the column of ids, if the caller named one.
pub fn recognise(table: &Table, chosen_id: Option<usize>) -> &'static Format {
    // A table with ids of its own may have a handle as well, without being Shopify's.
    let has_variants = table
        .column(&["option1 value", "variant sku", "variant id", "command"])
        .is_some();
    let is_keyed_by_handle = match chosen_id {
        Some(column) => table.column(HANDLE) == Some(column),
        None => has_variants || table.column(ID).is_none(),
    };
    for format in [
        &MAGENTO,
        &MATRIXIFY,
        &SHOPIFY,
        &WOOCOMMERCE,
        &GOOGLE_MERCHANT,
    ] {
        let mut signature = format.signature.iter();
        let fits = signature.all(|names| table.column(names).is_some());
        if fits && (format.grouping != Grouping::Handle || is_keyed_by_handle) {
            return format;
        }
    }
    &PLAIN
}
