//! What reading a table found.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The system that wrote a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Platform {
    /// Any table whose headers say what they are.
    #[default]
    Table,
    /// Shopify's product CSV, old or current, or its `products.json`.
    Shopify,
    /// Matrixify's export of a Shopify shop.
    Matrixify,
    /// A Google Merchant feed, as text, RSS or Atom.
    GoogleMerchant,
    /// WooCommerce's product CSV.
    #[serde(rename = "woocommerce")]
    WooCommerce,
    /// Magento's product CSV.
    Magento,
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Table => "a plain table",
            Self::Shopify => "a Shopify export",
            Self::Matrixify => "a Matrixify export",
            Self::GoogleMerchant => "a Google Merchant feed",
            Self::WooCommerce => "a WooCommerce export",
            Self::Magento => "a Magento export",
        })
    }
}

/// A column that was used for more than metadata.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UsedColumn {
    /// What it was read as, such as `id`, `image`, `price` or `colour`.
    pub purpose: String,
    /// Its header.
    pub column: String,
}

/// Something that is wrong with one row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowProblem {
    /// The row's number, from 1, as a text editor or a spreadsheet shows it. In JSON it is the
    /// product's position.
    pub row: usize,
    /// What is wrong.
    pub reason: String,
}

/// A SKU that several items have, and that therefore finds none of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AmbiguousSku {
    /// The SKU.
    pub sku: String,
    /// The ids of the items that have it.
    pub items: Vec<String>,
}

/// What reading a table found. Its `Display` form says how the table was read, and
/// [`problems`](Self::problems) says what was wrong with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ImportReport {
    /// The system that wrote the table.
    pub platform: Platform,
    /// The columns that were used for more than metadata.
    pub columns: Vec<UsedColumn>,
    /// How many rows of data the table has.
    pub rows: usize,
    /// The rows that were left out.
    pub bad_rows: Vec<RowProblem>,
    /// The rows that were kept, but have a cell that could not be used, such as a price.
    pub warnings: Vec<RowProblem>,
    /// The SKUs that several items have.
    pub ambiguous_skus: Vec<AmbiguousSku>,
}

impl ImportReport {
    /// A line for each bad row, warning and ambiguous SKU.
    pub fn problems(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for bad in &self.bad_rows {
            lines.push(format!("row {} was left out: {}", bad.row, bad.reason));
        }
        for warning in &self.warnings {
            lines.push(format!("row {}: {}", warning.row, warning.reason));
        }
        for ambiguous in &self.ambiguous_skus {
            lines.push(format!(
                "the SKU {:?} is ambiguous, and finds nothing: it belongs to {}",
                ambiguous.sku,
                ambiguous.items.join(" and ")
            ));
        }
        lines
    }
}

impl fmt::Display for ImportReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "read {} rows of {}", self.rows, self.platform)?;
        for (position, used) in self.columns.iter().enumerate() {
            let separator = if position == 0 { ", with " } else { ", " };
            write!(f, "{separator}{} from {:?}", used.purpose, used.column)?;
        }
        Ok(())
    }
}

/// The problems that have been found so far.
#[derive(Default)]
pub(super) struct Problems {
    pub bad_rows: Vec<RowProblem>,
    pub warnings: Vec<RowProblem>,
}

impl Problems {
    pub fn leave_out(&mut self, row: usize, reason: impl Into<String>) {
        let reason = reason.into();
        self.bad_rows.push(RowProblem { row, reason });
    }

    pub fn warn(&mut self, row: usize, reason: String) {
        self.warnings.push(RowProblem { row, reason });
    }

    pub fn append(&mut self, other: Self) {
        self.bad_rows.extend(other.bad_rows);
        self.warnings.extend(other.warnings);
    }

    /// Puts them in the order of their rows.
    pub fn sort(&mut self) {
        self.bad_rows.sort_by_key(|problem| problem.row);
        self.warnings.sort_by_key(|problem| problem.row);
    }
}
