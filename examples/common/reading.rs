//! The flags that say how ITEMS is read and described.

use std::path::{Path, PathBuf};

use clap::Args;
use sartor::{
    AttributeClassifier, Catalog, Columns, CompatibilityModel, DescribeOptions, Described, Item,
    Schema,
};

use super::{Common, Result};

#[derive(Args)]
#[command(next_help_heading = "Reading ITEMS")]
pub struct Reading {
    /// The column of ids
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// The column of photos
    #[arg(long, value_name = "COLUMN")]
    image_column: Option<String>,
    /// The column of roles
    #[arg(long, value_name = "COLUMN")]
    role_column: Option<String>,
    /// The column of groups, within which negatives are drawn
    #[arg(long, value_name = "COLUMN")]
    group_column: Option<String>,
    /// The only columns that are labels, each as COLUMN or COLUMN=ATTRIBUTE
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    attributes: Option<Vec<String>>,
    /// A folder with the files that the image URLs end with
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
}

impl Reading {
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Catalog> {
        let mut columns = Columns::default();
        (columns.id, columns.image) = (self.id_column.clone(), self.image_column.clone());
        (columns.role, columns.group, columns.attributes) = (
            self.role_column.clone(),
            self.group_column.clone(),
            self.attributes.clone(),
        );
        Ok(Catalog::open_with(path, &columns)?)
    }

    pub fn options(&self) -> DescribeOptions {
        self.images
            .iter()
            .fold(DescribeOptions::new(), DescribeOptions::image_folder)
    }

    /// Describes a catalogue from its photos, or with none from its labels: in the model's schema if
    /// there is a model, or else in its own. One that was saved described stays as it is, unless
    /// flags say otherwise or the model cannot read it.
    pub fn describe(
        &self,
        catalog: &mut Catalog,
        common: &Common,
        classifier: &AttributeClassifier,
        model: Option<&CompatibilityModel>,
    ) -> Result {
        let readable = |garment| model.is_none_or(|model| model.latent(garment).is_ok());
        let current = catalog
            .iter()
            .find_map(Item::representation)
            .is_some_and(readable);
        let described = match (
            current && common.classifier.is_none() && common.schema.is_none(),
            catalog.has_photos(),
            model,
        ) {
            (_, false, Some(model)) => catalog.describe_labels(model.schema())?,
            (true, ..) => return Ok(()),
            (false, true, _) => catalog.describe_with(classifier, &self.options())?,
            (false, false, None) => catalog.describe_labels(&label_schema(catalog, common)?)?,
        };
        warn(&described);
        Ok(())
    }
}

/// The schema for a catalogue's labels: the one in `--schema`, or else its own.
pub fn label_schema(catalog: &Catalog, common: &Common) -> Result<Schema> {
    Ok(common
        .schema
        .as_ref()
        .map_or_else(|| catalog.infer_schema(), Schema::read)?)
}

/// Says on standard error what describing left out.
pub fn warn(described: &Described) {
    let unknown = described.unknown_labels.iter().map(|label| {
        format!(
            "unknown {} {:?} on {} items was not used",
            label.column, label.label, label.count
        )
    });
    for lines in [
        Vec::from_iter(unknown),
        described
            .skipped
            .iter()
            .map(|(id, why)| {
                format!(
                    "skipped {id}: {}",
                    why.to_string().trim_start_matches(&format!("{id}: "))
                )
            })
            .collect(),
    ] {
        lines.iter().take(10).for_each(|line| eprintln!("{line}"));
        if lines.len() > 10 {
            eprintln!("and {} more like these", lines.len() - 10);
        }
    }
}
