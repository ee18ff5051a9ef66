//! Garments and filters that are named on the command line.

use std::fmt;
use std::path::Path;

use clap::Args;
use sartor::{
    AttributeClassifier, Audience, Catalog, Embedding, FoundGarment, Labels, Likeness, Photo,
    Query, Search, SemanticRepresentation,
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
    photo: Option<Photo<'static>>,
    /// The embedding of its photo, if it is not an item.
    embedding: Option<Embedding>,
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
            embedding: None,
            representation: classifier.describe_with(path, labels)?,
        })
    }

    /// One of the garments in a photo of a person. A page shows it cut out.
    pub fn from_found(name: &str, found: &FoundGarment) -> Self {
        Self {
            name: name.into(),
            in_catalog: false,
            photo: Some(found.picture.clone().into()),
            embedding: Some(found.embedding.clone()),
            representation: found.representation.clone(),
        }
    }

    /// An item if the catalogue has this id, and otherwise a photo. `me.jpg#top` is the top in a
    /// photo of a person.
    pub fn find(name: &str, catalog: &Catalog, classifier: &AttributeClassifier) -> Result<Self> {
        if let Some(item) = catalog.get(name) {
            return Ok(Self {
                name: name.into(),
                in_catalog: true,
                photo: item.photo().map(Photo::from),
                embedding: None,
                representation: catalog.representation(name)?.clone(),
            });
        }
        if Path::new(name).exists() {
            let embedding = classifier.embed_garment(name, None)?;
            let described = classifier.describe_embedding(&embedding, &Labels::new());
            return Ok(Self {
                name: name.into(),
                in_catalog: false,
                photo: Some(name.into()),
                representation: described.map_err(|error| format!("{name}: {error}"))?,
                embedding: Some(embedding),
            });
        }
        if let Some((path, role)) = name.rsplit_once('#')
            && Path::new(path).exists()
        {
            let outfit = classifier.describe_outfit(path)?;
            let found = outfit
                .garment(role)
                .ok_or(format!("{path}: it shows no {role}"))?;
            return Ok(Self::from_found(name, found));
        }
        let unknown = catalog.representation(name).map(drop).unwrap_err();
        Err(format!("{unknown} (nor is it a file)").into())
    }

    /// As [`find`](Self::find) for each name, but a photo of a person stands for all that they wear.
    pub fn find_all(
        names: &[String],
        catalog: &Catalog,
        classifier: &AttributeClassifier,
    ) -> Result<Vec<Self>> {
        let mut garments = Vec::new();
        for name in names {
            if catalog.get(name).is_some() || !Path::new(name).exists() {
                garments.push(Self::find(name, catalog, classifier)?);
                continue;
            }
            let found = classifier.describe_outfit(name)?.garments;
            if let [only] = &found[..] {
                garments.push(Self::from_found(name, only));
                continue;
            }
            for garment in &found {
                garments.push(Self::from_found(
                    &format!("{name}#{}", garment.role()),
                    garment,
                ));
            }
        }
        Ok(garments)
    }

    pub fn likeness(&self) -> Likeness<'_> {
        match &self.embedding {
            Some(embedding) => Likeness::Photo(embedding, &self.representation),
            None => self.query().into(),
        }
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
        (self.short_name(), self.photo.clone(), &self.representation)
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
