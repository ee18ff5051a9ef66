//! The caller's choice of columns.

use serde::{Deserialize, Serialize};

/// Which columns of a table hold what. Any that is not named is found by its header.
///
/// ```no_run
/// use sartor::{Catalog, Columns};
///
/// let columns = Columns::new().id("Artikel").attributes(["Farbe=colour"]);
/// let catalog = Catalog::open_with("artikel.csv", &columns)?;
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Columns {
    /// The item's id.
    pub id: Option<String>,
    /// Its photo: a path relative to the table, or a URL.
    pub image: Option<String>,
    /// Its title, whose words say what it is.
    pub title: Option<String>,
    /// Its role.
    pub role: Option<String>,
    /// Its group, within which training draws negatives.
    pub group: Option<String>,
    /// The only columns that are labels, each as `column` or `column=attribute`. By default a
    /// column is a label if its header names an attribute.
    pub attributes: Option<Vec<String>>,
    /// The only columns to keep as metadata, besides those that describe the garment. Facts are
    /// kept in any case. By default every column is kept.
    pub keep: Option<Vec<String>>,
    /// The currency of prices that do not name theirs, such as `EUR`. This is not a column.
    pub currency: Option<String>,
}

impl Columns {
    /// Every column is found by its header.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the column of ids.
    pub fn id(mut self, column: impl Into<String>) -> Self {
        self.id = Some(column.into());
        self
    }

    /// Names the column of photos.
    pub fn image(mut self, column: impl Into<String>) -> Self {
        self.image = Some(column.into());
        self
    }

    /// Names the column of titles.
    pub fn title(mut self, column: impl Into<String>) -> Self {
        self.title = Some(column.into());
        self
    }

    /// Names the column of roles.
    pub fn role(mut self, column: impl Into<String>) -> Self {
        self.role = Some(column.into());
        self
    }

    /// Names the column of groups.
    pub fn group(mut self, column: impl Into<String>) -> Self {
        self.group = Some(column.into());
        self
    }

    /// Names the only columns that are labels, each as `column` or `column=attribute`.
    pub fn attributes(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.attributes = Some(columns.into_iter().map(Into::into).collect());
        self
    }

    /// Names the only columns to keep as metadata, besides those that describe the garment.
    pub fn keep(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.keep = Some(columns.into_iter().map(Into::into).collect());
        self
    }

    /// Gives the currency of prices that do not name theirs.
    pub fn currency(mut self, code: impl Into<String>) -> Self {
        self.currency = Some(code.into());
        self
    }
}
