//! One size of a product, which is what a customer buys.

use serde::{Deserialize, Serialize};

use super::Price;

/// Whether a size can be bought.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stock {
    /// The shop does not say. It is taken to be available.
    #[default]
    Unknown,
    /// It can be sent now.
    InStock,
    /// It can be ordered now, and is sent later. This includes pre-orders.
    Backorder,
    /// It cannot be bought.
    SoldOut,
}

/// One size of a product, with its own SKU, price and stock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Size {
    /// What the shop calls it, such as `M` or `32 / 34`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The shop's code for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sku: Option<String>,
    /// What it costs now, which is its sale price during a sale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
    /// Whether it can be bought.
    pub stock: Stock,
    /// The name and value of each column in which the product's sizes differ. A value is empty
    /// where this size's cell was blank.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metadata: Vec<(String, String)>,
}

impl Size {
    /// A size of which nothing is known.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives it a name, such as `M`.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Gives it a SKU.
    pub fn sku(mut self, sku: impl Into<String>) -> Self {
        self.sku = Some(sku.into());
        self
    }

    /// Gives it a price.
    pub fn price(mut self, price: Price) -> Self {
        self.price = Some(price);
        self
    }

    /// Says whether it can be bought.
    pub fn stock(mut self, stock: Stock) -> Self {
        self.stock = stock;
        self
    }

    /// Whether it can be bought, as far as is known.
    pub fn is_available(&self) -> bool {
        self.stock != Stock::SoldOut
    }

    /// Whether this is its name, in any case or spacing. `M` and `medium` are the same. A name
    /// with parts, such as `32 / 34` or `S/M`, also answers to its first part, and to any part that
    /// is not a number.
    pub fn is_named(&self, name: &str) -> bool {
        self.keys().contains(&Self::key(name))
    }

    pub(super) fn has_sku(&self, sku: &str) -> bool {
        self.sku.as_deref() == Some(sku)
    }

    /// The [`key`](Self::key) of each name that this size answers to.
    pub(crate) fn keys(&self) -> Vec<String> {
        let Some(name) = &self.name else {
            return Vec::new();
        };
        let mut keys = vec![Self::key(name)];
        // A slash can also be a fraction's, as in the shoe size `7 1/2`.
        if name.contains('/') && !name.contains("1/2") && !name.eq_ignore_ascii_case("o/s") {
            for (position, part) in name.split('/').enumerate() {
                if position == 0 || part.trim().parse::<f64>().is_err() {
                    keys.push(Self::key(part));
                }
            }
        }
        keys
    }

    /// One spelling for all the ways to write a size.
    pub(crate) fn key(name: &str) -> String {
        let mut key = name.to_lowercase().replace(',', ".");
        key.retain(|c| !c.is_whitespace() && c != '-' && c != '_');
        let short = match key.as_str() {
            "xxsmall" | "2xs" => "xxs",
            "xsmall" | "extrasmall" => "xs",
            "small" | "sm" => "s",
            "medium" | "med" | "md" => "m",
            "large" | "lg" => "l",
            "xlarge" | "extralarge" => "xl",
            "xxlarge" | "2xl" | "2xlarge" => "xxl",
            "xxxlarge" | "3xl" | "3xlarge" => "xxxl",
            "os" | "o/s" | "onesizefitsall" | "osfa" => "onesize",
            other => other.strip_suffix(".0").unwrap_or(other),
        };
        short.into()
    }
}
