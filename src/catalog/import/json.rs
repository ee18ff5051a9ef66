//! Shopify's `products.json`, as the rows that its CSV export would have.

use std::path::Path;

use serde_json::Value;

use super::flatten::Flattener;
use crate::catalog::table::Table;
use crate::error::{Error, Result};

/// Parsed JSON takes many times the room of its text.
const MAX_BYTES: usize = 128 << 20;
const MAX_OBJECTS: usize = 2_000_000;

/// A field in the JSON, and the column of the CSV export that holds the same.
struct Mapping {
    field: &'static str,
    column: &'static str,
}

impl Mapping {
    const fn new(field: &'static str, column: &'static str) -> Self {
        Self { field, column }
    }
}

const PRODUCT_FIELDS: &[Mapping] = &[
    Mapping::new("id", "ID"),
    Mapping::new("title", "Title"),
    Mapping::new("body_html", "Body (HTML)"),
    Mapping::new("vendor", "Vendor"),
    Mapping::new("product_type", "Type"),
    Mapping::new("tags", "Tags"),
    Mapping::new("status", "Status"),
];
const VARIANT_FIELDS: &[Mapping] = &[
    Mapping::new("id", "Variant ID"),
    Mapping::new("sku", "Variant SKU"),
    Mapping::new("option1", "Option1 Value"),
    Mapping::new("option2", "Option2 Value"),
    Mapping::new("option3", "Option3 Value"),
    Mapping::new("price", "Variant Price"),
    Mapping::new("compare_at_price", "Variant Compare At Price"),
    Mapping::new("price_currency", "Variant Currency"),
    Mapping::new("available", "Variant Available"),
    Mapping::new("inventory_quantity", "Variant Inventory Qty"),
    Mapping::new("inventory_management", "Variant Inventory Tracker"),
    Mapping::new("inventory_policy", "Variant Inventory Policy"),
    Mapping::new("barcode", "Variant Barcode"),
];

pub fn is_json(text: &str) -> bool {
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    match start.strip_prefix('[') {
        Some(rest) => rest.trim_start().starts_with(['{', ']']),
        None => start.starts_with('{'),
    }
}

/// Reads a list of products. Objects that are not Shopify's become the rows of a plain table.
pub fn read(path: &Path, text: &str) -> Result<Table> {
    if text.len() > MAX_BYTES || text.matches('{').count() > MAX_OBJECTS {
        let reason = "it is past the limit for JSON of 128 MiB and 2,000,000 objects; split it, or \
                      export it as CSV";
        return Err(Error::file(path, reason));
    }
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let mut table = Flattener::new(path);
    let mut position = 0;
    // The endpoint gives a page at a time, and pages are often saved one after another.
    for page in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let page = page.map_err(|cause| Error::file(path, format!("it is not JSON: {cause}")))?;
        for product in products_in(&page) {
            position += 1;
            if product.get("variants").is_some() || product.get("body_html").is_some() {
                add_product(&mut table, product, position)?;
            } else {
                for (name, value) in product.as_object().into_iter().flatten() {
                    table.add(name, &text_of(value, "|"))?;
                }
                table.end_row(position)?;
            }
        }
    }
    table.finish("products")
}

/// The products of a bare list, of a list under a name as in `{"products": [...]}`, or the one
/// product of `{"product": {...}}` or of a line of JSON Lines.
fn products_in(page: &Value) -> &[Value] {
    let mut named = ["products", "product", "items", "data", "results"].into_iter();
    let products = named.find_map(|name| page.get(name).filter(|value| holds_objects(value)));
    match products.unwrap_or(page) {
        Value::Array(products) => products,
        product => std::slice::from_ref(product),
    }
}

/// Whether a value is an object or a list of them. A flat row may have `"product": "Oxford shirt"`.
fn holds_objects(value: &Value) -> bool {
    match value {
        Value::Array(values) => values.iter().all(Value::is_object),
        other => other.is_object(),
    }
}

/// Adds a row for each variant. The first has the product's own cells too.
fn add_product(table: &mut Flattener, product: &Value, position: usize) -> Result<()> {
    let handle = text_of(product.get("handle").unwrap_or(&product["id"]), "");
    table.add("Handle", &handle)?;
    add_fields(table, product, PRODUCT_FIELDS)?;
    if let Some(time) = product.get("published_at") {
        table.add("Published", if time.is_null() { "false" } else { "true" })?;
    }
    let first_image = [&product["image"], &product["images"][0]].map(address_of);
    let first_image = first_image.iter().find(|address| !address.is_empty());
    table.add("Image Src", first_image.unwrap_or(&""))?;
    for (number, option) in (1..=3).zip(list(&product["options"])) {
        let name = text_of(option.get("name").unwrap_or(option), "");
        table.add(&format!("Option{number} Name"), &name)?;
        table.add(&format!("Option{number} Value"), "")?;
    }
    table.add("Variant SKU", "")?;
    let variants = list(&product["variants"]);
    if variants.is_empty() {
        return table.end_row(position);
    }
    for variant in variants {
        table.cell("Handle")?.clone_from(&handle);
        add_fields(table, variant, VARIANT_FIELDS)?;
        table.add("Variant Image", variant_image(product, variant))?;
        table.end_row(position)?;
    }
    Ok(())
}

fn add_fields(table: &mut Flattener, object: &Value, fields: &[Mapping]) -> Result<()> {
    for Mapping { field, column } in fields {
        if let Some(value) = object.get(field) {
            table.add(column, &text_of(value, ", "))?;
        }
    }
    Ok(())
}

/// The storefront gives a variant's image whole, and the Admin API gives its id.
fn variant_image<'a>(product: &'a Value, variant: &'a Value) -> &'a str {
    /// Shopify allows no more images than this.
    const MAX_IMAGES: usize = 250;
    if !variant["featured_image"].is_null() {
        return address_of(&variant["featured_image"]);
    }
    for image in list(&product["images"]).iter().take(MAX_IMAGES) {
        let has_id = !variant["image_id"].is_null() && image["id"] == variant["image_id"];
        if has_id || list(&image["variant_ids"]).contains(&variant["id"]) {
            return address_of(image);
        }
    }
    ""
}

fn address_of(image: &Value) -> &str {
    image.as_str().or(image["src"].as_str()).unwrap_or("")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A value as a cell. A list's entries get `separator` between them. An object, such as an image or
/// a category, gives its address or its name.
fn text_of(value: &Value, separator: &str) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        Value::Array(values) => {
            let texts: Vec<String> = values.iter().map(|own| text_of(own, separator)).collect();
            texts.join(separator)
        }
        Value::Object(fields) => {
            let text = fields.get("src").or(fields.get("name"));
            text.and_then(Value::as_str).unwrap_or("").into()
        }
        Value::Null => String::new(),
    }
}
