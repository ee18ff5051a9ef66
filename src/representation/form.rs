//! The lasting serde form of a representation. Nothing in it depends on the order of keys.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{SemanticRepresentation, State};
use crate::error::{Error, Result, require};
use crate::schema::{Attribute, Role, Schema};

const VERSION: u32 = 1;
/// Stands for every role but the garment's own, which is all that the form records.
const OTHER_ROLE: &str = "(other)";

#[derive(Serialize, Deserialize)]
pub struct Form {
    version: u32,
    role: String,
    attributes: IndexMap<String, IndexMap<String, f32>>,
    not_applicable: Vec<String>,
    heads: IndexMap<String, String>,
}

impl From<SemanticRepresentation> for Form {
    fn from(garment: SemanticRepresentation) -> Self {
        let probabilities = |segment: super::Segment| {
            segment
                .elements()
                .map(|(name, value)| (name.into(), value))
                .collect()
        };
        let not_applicable = garment
            .segments()
            .filter(|segment| segment.state() == State::NotApplicable);
        let head = |attribute: &Attribute| Some((attribute.name.clone(), attribute.head.clone()?));
        Self {
            version: VERSION,
            role: garment.role().into(),
            attributes: garment
                .segments()
                .map(|segment| (segment.name().into(), probabilities(segment)))
                .collect(),
            not_applicable: not_applicable
                .map(|segment| segment.name().into())
                .collect(),
            heads: garment
                .schema
                .attributes()
                .iter()
                .filter_map(head)
                .collect(),
        }
    }
}

impl TryFrom<Form> for SemanticRepresentation {
    type Error = Error;

    fn try_from(form: Form) -> Result<Self> {
        require(
            form.version == VERSION,
            "representation",
            "its version is not one that this release reads; upgrade sartor",
        )?;
        let attribute = |(name, elements): (&String, &IndexMap<String, f32>)| Attribute {
            roles: if form.not_applicable.contains(name) {
                vec![OTHER_ROLE.into()]
            } else {
                Vec::new()
            },
            head: form.heads.get(name).cloned(),
            ..Attribute::new(name, elements.keys())
        };
        let roles = vec![Role::new(&form.role), Role::new(OTHER_ROLE)];
        let schema = Schema::with_roles(roles, form.attributes.iter().map(attribute).collect())?;
        Self::checked(
            &schema,
            0,
            form.attributes
                .values()
                .flat_map(IndexMap::values)
                .copied()
                .collect(),
        )
    }
}
