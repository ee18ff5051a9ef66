//! Garments and filters that are named on the command line.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::Args;
use sartor::{
    AttributeClassifier, Audience, Catalog, Labels, Photo, Query, Search, SemanticRepresentation,
};
use serde_json::{Map, Value, json};

use super::Result;

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only items that pass this, such as colour=black, 'price<50' or shoes:size=38
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
    /// Only items that share the query's value for this, such as department
    #[arg(long, value_name = "NAME")]
    same: Vec<String>,
    /// A role that every outfit must have, such as outerwear
    #[arg(long, value_name = "ROLE")]
    require: Vec<String>,
    /// The most that a whole outfit may cost
    #[arg(long, value_name = "AMOUNT")]
    budget: Option<f64>,
    /// Who the results are for, such as women, men or girls [default: the query's audience]
    #[arg(long)]
    audience: Option<Audience>,
    /// Also items for other audiences than the query's
    #[arg(long)]
    allow_any_audience: bool,
    /// Also items that are sold out, drafts or archived
    #[arg(long)]
    allow_unavailable: bool,
    /// Also items that clash, after all the others
    #[arg(long)]
    allow_clashes: bool,
    /// Also a cardigan as the only top
    #[arg(long)]
    allow_lone_layers: bool,
}

impl Filters {
    pub fn search(&self, k: usize) -> Result<Search> {
        let mut search = Search::best(k)
            .allow_any_audience(self.allow_any_audience)
            .allow_unavailable(self.allow_unavailable)
            .allow_clashes(self.allow_clashes)
            .allow_lone_layers(self.allow_lone_layers);
        for condition in &self.conditions {
            search = search.condition(condition.parse()?);
        }
        for name in &self.same {
            search = search.same(name);
        }
        for role in &self.require {
            search = search.require(role);
        }
        if let Some(budget) = self.budget {
            search = search.budget(budget);
        }
        if let Some(audience) = self.audience {
            search = search.audience(audience);
        }
        Ok(search)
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
        let representation = match catalog.representation(name) {
            Ok(representation) => representation.clone(),
            Err(error) if item.is_none() => {
                return Err(format!("{error} (nor is it a file)").into());
            }
            Err(error) => return Err(error.into()),
        };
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

    /// The name without its folders, since a page is made to be shared.
    fn short_name(&self) -> &str {
        if self.in_catalog {
            return &self.name;
        }
        let file_name = Path::new(&self.name).file_name();
        file_name
            .and_then(|name| name.to_str())
            .unwrap_or(&self.name)
    }

    /// The garment as `Report::garments` takes it.
    pub fn card(&self) -> (&str, Option<Photo<'_>>, &SemanticRepresentation) {
        let photo = self.photo.as_ref().map(Photo::from);
        (self.short_name(), photo, &self.representation)
    }

    pub fn json(&self) -> Value {
        let mut attributes = Map::new();
        for segment in self.representation.segments() {
            if segment.most_likely().is_some() {
                attributes.insert(segment.name().into(), Value::from_iter(segment.elements()));
            }
        }
        json!({ "id": self.name, "role": self.representation.role(), "attributes": attributes })
    }
}

impl fmt::Display for Garment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = self.representation.role();
        write!(f, "{} ({role}): {}", self.short_name(), self.representation)
    }
}
