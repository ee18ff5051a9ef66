//! What a column holds, judging by its header.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use crate::schema::{Schema, normalised};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// What kind of thing the product is. Columns with a lower rank are more exact.
    Kind {
        rank: u8,
    },
    /// Google's product category, which can be a number.
    GoogleCategory,
    Title,
    Tags,
    Brand,
    Gender,
    Age,
    /// A part of the shop, which may say who a product is for.
    Department,
    Size,
    Price,
    SalePrice,
    SaleStart,
    SaleEnd,
    /// The sale's start and end, with a slash between them.
    SalePeriod,
    Currency,
    /// How many are in stock.
    Quantity,
    /// Whether it is in stock.
    Availability,
    /// Whether its stock is counted.
    Tracking,
    /// Whether it is sold when it is out of stock.
    Backorders,
    Status,
    /// Anything else, including every attribute but the category.
    Other,
}

impl Purpose {
    /// What a report calls a column with this purpose. Labels and titles have other names.
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::Kind { .. } | Self::GoogleCategory => "category",
            Self::Tags => "tags",
            Self::Brand => "brand",
            Self::Gender | Self::Age | Self::Department => "audience",
            Self::Size => "size",
            Self::Price | Self::SalePrice | Self::Currency => "price",
            Self::Quantity | Self::Availability => "stock",
            Self::Status => "status",
            _ => return None,
        })
    }

    /// Whether it says what kind of thing the product is.
    pub fn is_kind(self) -> bool {
        matches!(self, Self::Kind { .. } | Self::GoogleCategory)
    }

    /// Whether it is about stock.
    pub fn is_stock(self) -> bool {
        matches!(
            self,
            Self::Quantity | Self::Availability | Self::Tracking | Self::Backorders
        )
    }

    /// Whether a variant has its own, even if that is blank.
    pub fn is_per_variant(self) -> bool {
        let is_sale = matches!(self, Self::SalePrice | Self::SaleStart | Self::SaleEnd);
        self.is_stock() || is_sale || self == Self::Price
    }
}

/// A column's header, understood.
#[derive(Debug)]
pub struct Header {
    /// As it is written.
    pub name: Arc<str>,
    pub purpose: Purpose,
    /// Its words without those that only decorate it. This is `colour` for `baseColour`.
    pub subject: String,
    /// The currency of a price whose header names one, as `Price (EUR)` does.
    pub currency: Option<String>,
}

/// Words in a header that do not change what the column holds.
const DECORATION: &[&str] = &[
    "g",
    "des",
    "product",
    "products",
    "prod",
    "item",
    "article",
    "variant",
    "garment",
    "clothing",
    "apparel",
    "name",
    "names",
    "label",
    "value",
    "values",
    "text",
    "display",
    "base",
    "main",
    "primary",
    "custom",
    "target",
    "attribute",
    "attr",
    "pa",
    "perceived",
    "specification",
    "en",
    "eng",
    "es",
    "esp",
    "de",
    "fr",
];
/// Words that make a column more general than one without them.
const GENERAL: &[&str] = &[
    "group",
    "grouped",
    "agrup",
    "master",
    "aggregated",
    "parent",
    "top",
    "standardized",
    "standard",
    "shopify",
    "fb",
    "facebook",
    "path",
    "tree",
    "level",
    "full",
    "1",
    "2",
    "3",
    "4",
];
const CURRENCIES: &[&str] = &[
    "aed", "aud", "brl", "cad", "chf", "cny", "czk", "dkk", "eur", "gbp", "hkd", "huf", "inr",
    "jpy", "krw", "mxn", "nok", "nzd", "pln", "sek", "sgd", "usd", "zar",
];

impl Header {
    /// Understands a header. Every item of a table asks about the same few, so the answers are
    /// remembered.
    pub fn of(name: &str) -> Arc<Self> {
        const MAX_REMEMBERED: usize = 4096;
        thread_local! {
            static KNOWN: RefCell<HashMap<String, Arc<Header>>> = RefCell::default();
        }
        KNOWN.with_borrow_mut(|known| {
            if let Some(header) = known.get(name) {
                return header.clone();
            }
            if known.len() >= MAX_REMEMBERED {
                known.clear();
            }
            let header = Arc::new(Self::new(name));
            known.insert(name.into(), header.clone());
            header
        })
    }

    /// The attribute that a column with this header holds.
    pub fn attribute(&self, schema: &Schema) -> Option<usize> {
        let named = schema.find_attribute(&self.name);
        match self.purpose {
            Purpose::Other => named.or_else(|| schema.find_attribute(&self.subject)),
            purpose if purpose.is_kind() => named.or(schema.category()),
            _ => named,
        }
    }

    pub fn is_colour(&self) -> bool {
        self.subject == "colour"
    }

    /// Whether two variants that differ in it are different items. These are what Google's feeds
    /// let variants differ in, apart from size.
    pub fn tells_looks_apart(&self) -> bool {
        matches!(
            self.subject.as_str(),
            "colour" | "pattern" | "material" | "fabric"
        ) || matches!(self.purpose, Purpose::Gender | Purpose::Age)
    }

    fn new(name: &str) -> Self {
        let mut all = words(unwrapped(&normalised(name)));
        // The brackets may have been lost from `Fabric (product.metafields.shopify.fabric)`.
        if let Some(key) = all.iter().position(|word| word == "metafields")
            && key > 1
        {
            all.truncate(key);
        }
        let mut subject = Vec::new();
        let mut currency = None;
        let mut is_general = false;
        for word in &all {
            if CURRENCIES.contains(&word.as_str()) {
                currency = Some(word.to_uppercase());
            } else if GENERAL.contains(&word.as_str()) {
                is_general = true;
            } else if !DECORATION.contains(&word.as_str()) {
                subject.push(word.as_str());
            }
        }
        let subject = subject.join(" ");
        let purpose = match all.join(" ").as_str() {
            "category" => Purpose::Kind { rank: 0 },
            "product group" | "product group name" | "garment group name" => {
                Purpose::Kind { rank: 9 }
            }
            "name"
            | "product"
            | "item"
            | "garment"
            | "product name"
            | "prod name"
            | "item name"
            | "article name"
            | "display name"
            | "product display name" => Purpose::Title,
            _ => purpose(&subject, is_general),
        };
        Self {
            name: name.into(),
            purpose,
            subject: attribute_name(subject, is_general),
            currency,
        }
    }
}

/// A header without what a platform puts around the name of a custom field.
fn unwrapped(name: &str) -> &str {
    // Shopify: `Fabric (product.metafields.shopify.fabric)`.
    if let Some((shown, key)) = name.split_once('(')
        && key.to_lowercase().contains("metafields")
    {
        return shown.rsplit(':').next().unwrap_or(shown);
    }
    // Matrixify: `Metafield: custom.fabric [single_line_text_field]`. WooCommerce: `Meta: _fabric`.
    if let Some((kind, key)) = name.split_once(':')
        && kind.to_lowercase().contains("meta")
    {
        let key = key.split('[').next().unwrap_or(key);
        let key = key.rsplit('.').next().unwrap_or(key);
        // These hold the text for search engines, and not the product's own.
        return if key.contains("_tag") { name } else { key };
    }
    // Shopify: `Google Shopping / Gender`.
    match name.split_once('/') {
        Some((channel, field)) if channel.trim().eq_ignore_ascii_case("google shopping") => field,
        _ => name,
    }
}

/// The words of `articleType`, `product_type_name` or `item2`, in lower case. It splits at
/// punctuation, before a capital that follows a small letter, and around digits.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        let starts_word = (c.is_uppercase() && previous.is_lowercase())
            || c.is_numeric() != previous.is_numeric();
        if starts_word || !c.is_alphanumeric() {
            spaced.push(' ');
        }
        if c.is_alphanumeric() {
            spaced.extend(c.to_lowercase());
        }
        previous = c;
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn purpose(subject: &str, is_general: bool) -> Purpose {
    let rank = if is_general { 5 } else { 1 };
    match subject.replace(' ', "").as_str() {
        "type" | "producttype" | "articletype" | "kind" => Purpose::Kind { rank },
        "subcategory" | "subtype" | "subclass" => Purpose::Kind { rank: rank + 1 },
        "family" => Purpose::Kind { rank: rank + 2 },
        "category" | "categories" | "productcategory" | "taxonomy" | "breadcrumb"
        | "breadcrumbs" | "class" | "mastercategory" | "kategorie" | "categoria" | "categoría"
        | "catégorie" => Purpose::Kind { rank: rank + 3 },
        "googlecategory" | "googleproductcategory" => Purpose::GoogleCategory,
        "title" | "posttitle" | "productname" | "productdisplayname" | "producttitle" | "titel"
        | "titre" | "nom" | "nombre" | "nome" => Purpose::Title,
        "tags" | "tag" => Purpose::Tags,
        "brand" | "brands" | "vendor" | "manufacturer" | "designer" => Purpose::Brand,
        "gender" | "sex" | "audience" | "geschlecht" | "género" => Purpose::Gender,
        "age" | "agegroup" | "agerange" => Purpose::Age,
        "department" | "section" | "division" | "index" | "line" => Purpose::Department,
        "size" | "sizes" | "shoesize" | "uksize" | "ussize" | "eusize" | "sizeuk" | "sizeus"
        | "sizeeu" | "taille" | "pointure" | "talla" | "taglia" | "größe" | "grösse"
        | "groesse" | "maat" | "storlek" | "størrelse" | "tamanho" | "tamaño" | "rozmiar"
        | "koko" | "beden" | "размер" | "サイズ" => Purpose::Size,
        _ => commercial_purpose(subject),
    }
}

fn commercial_purpose(subject: &str) -> Purpose {
    match subject.replace(' ', "").as_str() {
        "price" | "regularprice" | "retailprice" | "unitprice" | "listprice" | "preis" | "prix"
        | "precio" | "prezzo" | "prijs" => Purpose::Price,
        "saleprice" | "specialprice" | "discountedprice" | "sellingprice" | "currentprice"
        | "finalprice" => Purpose::SalePrice,
        "datesalepricestarts" | "specialpricefromdate" | "specialfromdate" => Purpose::SaleStart,
        "datesalepriceends" | "specialpricetodate" | "specialtodate" => Purpose::SaleEnd,
        "salepriceeffectivedate" => Purpose::SalePeriod,
        "currency" | "currencycode" | "pricecurrency" => Purpose::Currency,
        "stock" | "qty" | "quantity" | "inventory" | "inventoryqty" | "inventoryquantity"
        | "stockqty" | "stockquantity" | "stocklevel" | "quantityinstock" | "onhand"
        | "currentstock" => Purpose::Quantity,
        "availability" | "available" | "isavailable" | "instock" | "isinstock" | "stockstatus"
        | "availableforsale" => Purpose::Availability,
        "inventorytracker" | "inventorymanagement" => Purpose::Tracking,
        "inventorypolicy"
        | "continuesellingwhenoutofstock"
        | "backordersallowed"
        | "allowbackorders" => Purpose::Backorders,
        "status"
        | "poststatus"
        | "published"
        | "publishedononlinestore"
        | "online"
        | "active"
        | "isactive"
        | "enabled"
        | "visibilityincatalog" => Purpose::Status,
        _ => Purpose::Other,
    }
}

/// The built-in attribute that a subject is another name for, or else the subject itself.
fn attribute_name(subject: String, is_general: bool) -> String {
    let name = match subject.as_str() {
        "color" | "colour" | "colors" | "colours" | "colourway" | "colorway" | "colour family"
        | "color family" | "color pattern" | "basecolour" | "basecolor" | "couleur" | "coloris"
        | "farbe" | "colore" | "kleur" | "cor" | "färg" | "farve" | "kolor" => "colour",
        "composition"
        | "fabric composition"
        | "material composition"
        | "fabric content"
        | "materials"
        | "fibre"
        | "fiber"
        | "matière"
        | "footwear material" => "fabric",
        "graphical appearance" | "pattern type" | "muster" => "pattern",
        "sleeve length type" => "sleeve length",
        "usage" => "style",
        // `Style group` and `length 2` are not the style and the length.
        _ if is_general => "",
        _ => return subject,
    };
    name.into()
}
