//! Garments and filters that are named on the command line.

use std::path::{Path, PathBuf};

use clap::Args;
use sartor::{AttributeClassifier, Catalog, Labels, Photo, Query, Search, SemanticRepresentation};
use serde_json::{Value, json};

use super::Result;

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only items with this attribute or column value, such as colour=black
    #[arg(long = "where", value_name = "NAME=VALUE")]
    having: Vec<String>,
    /// Only items that share the query's value for this, such as department
    #[arg(long, value_name = "NAME")]
    same: Vec<String>,
}

impl Filters {
    pub fn search(&self, k: usize) -> Result<Search> {
        self.having.iter().try_fold(
            self.same.iter().fold(Search::best(k), Search::same),
            |search, filter| {
                let (name, value) = filter
                    .split_once('=')
                    .ok_or_else(|| format!("--where {filter}: expected NAME=VALUE"))?;
                Ok(search.having(name, value))
            },
        )
    }
}

/// A garment named on the command line.
pub struct Garment {
    pub name: String,
    in_catalog: bool,
    photo: Option<PathBuf>,
    pub representation: SemanticRepresentation,
}

impl Garment {
    pub fn from_photo(
        path: &str,
        labels: &Labels,
        classifier: &AttributeClassifier,
    ) -> Result<Self> {
        Ok(Self {
            name: path.into(),
            in_catalog: false,
            photo: Some(path.into()),
            representation: classifier.describe_with(path, labels)?,
        })
    }

    /// An item if the catalogue has this id, and otherwise a photo.
    pub fn find(name: &str, catalog: &Catalog, classifier: &AttributeClassifier) -> Result<Self> {
        let item = catalog.get(name);
        if item.is_none() && Path::new(name).exists() {
            return Self::from_photo(name, &Labels::new(), classifier);
        }
        let representation = catalog
            .representation(name)
            .map_err(|error| {
                format!(
                    "{error}{}",
                    if item.is_none() {
                        " (nor is it a file)"
                    } else {
                        ""
                    }
                )
            })?
            .clone();
        Ok(Self {
            name: name.into(),
            in_catalog: true,
            photo: item.and_then(|item| item.photo()).map(Into::into),
            representation,
        })
    }

    pub fn query(&self) -> Query<'_> {
        if self.in_catalog {
            Query::Id(&self.name)
        } else {
            Query::Garment(&self.representation)
        }
    }

    /// For a page, which is to be shared, and so does not show folders.
    pub fn card(&self) -> (&str, Option<Photo<'_>>, &SemanticRepresentation) {
        let name = Path::new(&self.name)
            .file_name()
            .and_then(|name| name.to_str())
            .filter(|_| !self.in_catalog);
        (
            name.unwrap_or(&self.name),
            self.photo.as_ref().map(Photo::from),
            &self.representation,
        )
    }

    pub fn json(&self) -> Value {
        let known = self
            .representation
            .segments()
            .filter(|segment| segment.most_likely().is_some());
        let attributes: Value = known
            .map(|segment| (segment.name(), Value::from_iter(segment.elements())))
            .collect();
        json!({ "id": self.name, "role": self.representation.role(), "attributes": attributes })
    }
}

impl std::fmt::Display for Garment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} ({}): {}",
            self.card().0,
            self.representation.role(),
            self.representation
        )
    }
}
