//! The flags that say how ITEMS and pairings are read, and how ITEMS is described.

use std::path::{Path, PathBuf};

use clap::Args;
use sartor::{
    AttributeClassifier, Catalog, Columns, CompatibilityModel, DescribeOptions, Described,
    PairingOptions, Schema,
};

use super::{Common, Result, printable};

#[derive(Args)]
#[command(next_help_heading = "Reading ITEMS")]
pub struct Reading {
    /// The column of ids
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// The column of photos
    #[arg(long, value_name = "COLUMN")]
    image_column: Option<String>,
    /// The column of titles
    #[arg(long, value_name = "COLUMN")]
    title_column: Option<String>,
    /// The column of roles
    #[arg(long, value_name = "COLUMN")]
    role_column: Option<String>,
    /// The column of groups, within which negatives are drawn
    #[arg(long, value_name = "COLUMN")]
    group_column: Option<String>,
    /// The only columns that are labels, each as COLUMN or COLUMN=ATTRIBUTE
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    attributes: Option<Vec<String>>,
    /// The only columns to keep as metadata, besides those that describe the garment
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    keep_columns: Option<Vec<String>>,
    /// The currency of prices that do not name theirs, such as EUR
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// A folder with the files that the image URLs end with
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// Download the photos that are URLs, from public http(s) addresses
    #[cfg(feature = "download")]
    #[arg(long)]
    download: bool,
    /// Also download from this machine and private networks; only for a table that you trust
    #[cfg(feature = "download")]
    #[arg(long, requires = "download")]
    allow_private: bool,
}

impl Reading {
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Catalog> {
        let mut columns = Columns::new();
        columns.id = self.id_column.clone();
        columns.image = self.image_column.clone();
        columns.title = self.title_column.clone();
        columns.role = self.role_column.clone();
        columns.group = self.group_column.clone();
        columns.attributes = self.attributes.clone();
        columns.keep = self.keep_columns.clone();
        columns.currency = self.currency.clone();
        let catalog = Catalog::open_with(&path, &columns)?;
        if let Some(report) = catalog.import_report() {
            warn_of_problems(path.as_ref(), &report.problems());
        }
        Ok(catalog)
    }

    /// The options that say where the photos are.
    pub fn options(&self) -> DescribeOptions {
        let mut options = DescribeOptions::new();
        if let Some(folder) = &self.images {
            options = options.image_folder(folder);
        }
        #[cfg(feature = "download")]
        if self.download {
            options = options.download(sartor::Download::new().allow_private(self.allow_private));
        }
        options
    }

    /// Those options, with what `--classifier` and `--schema` ask for.
    pub fn all_options(&self, common: &Common) -> Result<DescribeOptions> {
        let has_own_heads = common.classifier.is_some() || common.schema.is_some();
        let mut options = self.options().afresh(has_own_heads);
        if let Some(path) = &common.schema {
            options = options.label_schema(Schema::read(path)?);
        }
        Ok(options)
    }

    /// Describes a catalogue if it needs that, and says what was left out.
    pub fn describe(
        &self,
        catalog: &mut Catalog,
        common: &Common,
        classifier: &AttributeClassifier,
        model: Option<&CompatibilityModel>,
    ) -> Result {
        warn(&catalog.prepare(classifier, model, &self.all_options(common)?)?);
        Ok(())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading pairs, outfits and orders")]
pub struct PairingFlags {
    /// The column that names the outfit or order
    #[arg(long, value_name = "COLUMN")]
    outfit_column: Option<String>,
    /// The column that names its member
    #[arg(long, value_name = "COLUMN")]
    item_column: Option<String>,
    /// The columns whose items go together, where each row is a pair or an outfit
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pair_columns: Vec<String>,
    /// The column with an item that does not go with the first of the pair
    #[arg(long, value_name = "COLUMN")]
    negative_column: Option<String>,
    /// The column that says whether a row is good (1) or bad (0)
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    /// Skip and count rows with unknown ids, as order history has
    #[arg(long)]
    pub skip_unknown: bool,
}

impl PairingFlags {
    pub fn options(&self) -> PairingOptions {
        let mut options = PairingOptions::new()
            .pair_columns(&self.pair_columns)
            .skip_unknown(self.skip_unknown);
        options.outfit_column = self.outfit_column.clone();
        options.item_column = self.item_column.clone();
        options.negative_column = self.negative_column.clone();
        options.label_column = self.label_column.clone();
        options
    }
}

/// The schema for a catalogue's labels: the one in `--schema`, or else its own.
pub fn label_schema(catalog: &Catalog, common: &Common) -> Result<Schema> {
    match &common.schema {
        Some(path) => Ok(Schema::read(path)?),
        None => Ok(catalog.infer_schema()?),
    }
}

/// Says on standard error what describing left out.
pub fn warn(described: &Described) {
    for line in described.warnings() {
        eprintln!("{}", printable(&line));
    }
}

/// Says on standard error what was wrong with a table.
fn warn_of_problems(table: &Path, problems: &[String]) {
    const SHOWN: usize = 10;
    for problem in problems.iter().take(SHOWN) {
        eprintln!("{}: {}", table.display(), printable(problem));
    }
    if problems.len() > SHOWN {
        eprintln!("and {} more like these", problems.len() - SHOWN);
    }
}
