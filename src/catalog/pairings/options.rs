//! The settings for reading pairings.

use serde::{Deserialize, Serialize};

/// Settings for [`Pairings::read_with`](crate::Pairings::read_with).
///
/// A column is named by its header, or by its number from 1. Any that is not named is found by
/// what its header means.
///
/// ```
/// let options = sartor::PairingOptions::new().pair_columns(["worn", "with"]).label_column("kept");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PairingOptions {
    /// The column that names the outfit or order, where there is a row for each member.
    pub outfit_column: Option<String>,
    /// The column that names the member.
    pub item_column: Option<String>,
    /// The columns whose items go together, where there is a row for each pair or outfit.
    pub pair_columns: Vec<String>,
    /// The column with an item that does not go with the first of the pair.
    pub negative_column: Option<String>,
    /// The column that says whether a row is good (1, true or yes) or bad (0, -1, false or no).
    pub label_column: Option<String>,
    /// Counts rows whose ids the catalogue lacks, where they would be an error. For order history.
    pub skip_unknown: bool,
}

impl PairingOptions {
    /// The defaults: the headers say what the columns are, and an unknown id is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the column of outfits or orders.
    pub fn outfit_column(mut self, column: impl Into<String>) -> Self {
        self.outfit_column = Some(column.into());
        self
    }

    /// Names the column of their members.
    pub fn item_column(mut self, column: impl Into<String>) -> Self {
        self.item_column = Some(column.into());
        self
    }

    /// Names two or more columns whose items go together.
    pub fn pair_columns(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.pair_columns = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Names the column of negatives.
    pub fn negative_column(mut self, column: impl Into<String>) -> Self {
        self.negative_column = Some(column.into());
        self
    }

    /// Names the column that says whether a row is good or bad.
    pub fn label_column(mut self, column: impl Into<String>) -> Self {
        self.label_column = Some(column.into());
        self
    }

    /// Skips and counts rows whose ids the catalogue lacks.
    pub fn skip_unknown(mut self, skip_unknown: bool) -> Self {
        self.skip_unknown = skip_unknown;
        self
    }

    /// The headers that the caller named. A column's number is not one.
    pub(super) fn named_columns(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.pair_columns.iter().map(String::as_str).collect();
        names.extend(self.outfit_column.as_deref());
        names.extend(self.item_column.as_deref());
        names.extend(self.negative_column.as_deref());
        names.extend(self.label_column.as_deref());
        names.retain(|name| name.parse::<usize>().is_err());
        names
    }
}
