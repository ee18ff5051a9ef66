//! What every shop knows about a product: its price, its availability and who it is for.

mod audience;
mod price;
mod size;

use serde::{Deserialize, Serialize};

pub use audience::{Age, Audience, Gender};
pub use price::Price;
pub use size::{Size, Stock};

/// Whether a shop shows a product to its customers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It is on sale.
    #[default]
    Active,
    /// It has not been published, or it is hidden.
    Draft,
    /// It is no longer sold.
    Archived,
}

/// What a shop says about a product, apart from how it looks.
///
/// Facts come from a table's columns and words. They are never guessed from a photo.
///
/// ```
/// use sartor::{Audience, Facts, Price, Size, Stock};
///
/// let mut facts = Facts::new()
///     .audience(Audience::WOMEN)
///     .with_size(Size::new().name("S").price(Price::new(40.0, "EUR")))
///     .with_size(Size::new().name("M").price(Price::new(45.0, "EUR")));
/// facts.set_size_stock("small", Stock::SoldOut);
/// assert!(facts.is_for_sale());
/// assert_eq!(facts.price().unwrap().to_string(), "45.00 EUR");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Facts {
    /// Who it is for, if the shop says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audience: Option<Audience>,
    /// Whether it is on sale, a draft or archived.
    pub status: Status,
    /// The sizes that it comes in. A product without sizes has one that has no name, or none if
    /// neither its price nor its stock is known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sizes: Vec<Size>,
}

impl Facts {
    /// A product that is on sale, and of which nothing else is known.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says who it is for.
    pub fn audience(mut self, audience: Audience) -> Self {
        self.audience = Some(audience);
        self
    }

    /// Says whether it is on sale, a draft or archived.
    pub fn status(mut self, status: Status) -> Self {
        self.status = status;
        self
    }

    /// Adds a size.
    pub fn with_size(mut self, size: Size) -> Self {
        self.sizes.push(size);
        self
    }

    /// Whether every size is known to be sold out.
    pub fn is_sold_out(&self) -> bool {
        !self.sizes.is_empty() && !self.sizes.iter().any(Size::is_available)
    }

    /// Whether a customer can buy it now. Stock that is not known counts as available.
    pub fn is_for_sale(&self) -> bool {
        self.status == Status::Active && !self.is_sold_out()
    }

    /// The lowest price of the sizes that can be bought, or of all sizes if it is sold out.
    pub fn price(&self) -> Option<&Price> {
        let sold_out = self.is_sold_out();
        let mut lowest: Option<&Price> = None;
        for size in &self.sizes {
            if let Some(price) = &size.price
                && (sold_out || size.is_available())
                && lowest.is_none_or(|lowest| price.amount < lowest.amount)
            {
                lowest = Some(price);
            }
        }
        lowest
    }

    /// A size by its name. `M` and `medium` are the same.
    pub fn size(&self, name: &str) -> Option<&Size> {
        self.sizes.iter().find(|size| size.is_named(name))
    }

    /// Whether one person could wear both products. An unknown audience goes with any.
    pub fn goes_with(&self, other: &Self) -> bool {
        match (self.audience, other.audience) {
            (Some(own), Some(other)) => own.goes_with(other),
            _ => true,
        }
    }

    /// Sets the stock of every size.
    pub fn set_stock(&mut self, stock: Stock) {
        if self.sizes.is_empty() {
            self.sizes.push(Size::new());
        }
        for size in &mut self.sizes {
            size.stock = stock;
        }
    }

    /// Sets the stock of the size with this SKU or name, and says whether there is such a size.
    pub fn set_size_stock(&mut self, sku_or_name: &str, stock: Stock) -> bool {
        let is_sku = self.sizes.iter().any(|size| size.has_sku(sku_or_name));
        let mut found = false;
        for size in &mut self.sizes {
            if size.has_sku(sku_or_name) || (!is_sku && size.is_named(sku_or_name)) {
                size.stock = stock;
                found = true;
            }
        }
        found
    }
}
