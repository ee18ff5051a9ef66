//! Roles, attributes and their elements: what each dimension of a representation means.

mod names;
mod parts;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use names::Names;
pub(crate) use names::fold;
pub use parts::{Attribute, Element, OutfitShape, Role};

/// The attribute that says what kind of garment something is.
pub(crate) const CATEGORY: &str = "category";
/// The element that says that nothing of its attribute is there.
pub(crate) const NONE: &str = "none";

const MAX_ROLES: usize = 32;
const MAX_ATTRIBUTES: usize = 256;
const MAX_DIMENSIONS: usize = 4096;

/// The roles and attributes that representations are written in. Clones share their data.
///
/// In its serde form only `attributes` is required; what is left out is taken from the built-in
/// schema.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Form", try_from = "Form")]
pub struct Schema(Arc<Inner>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Form {
    roles: Option<Vec<Role>>,
    outfits: Option<Vec<OutfitShape>>,
    not_clothes: Option<Vec<String>>,
    attributes: Vec<Attribute>,
}

#[derive(Debug)]
struct Inner {
    roles: Vec<Role>,
    outfits: Vec<OutfitShape>,
    not_clothes: Vec<String>,
    attributes: Vec<Attribute>,
    role_names: Names,
    attribute_names: Names,
    element_names: Vec<Names>,
    category: Option<usize>,
    /// Where each attribute's segment starts, and then the total.
    starts: Vec<usize>,
    /// For each dimension, a bit for each role that can have it.
    role_bits: Vec<u32>,
    /// Equal for schemas whose vectors can stand in for each other.
    key: u64,
}

impl From<Schema> for Form {
    fn from(Schema(inner): Schema) -> Self {
        Self {
            roles: Some(inner.roles.clone()),
            outfits: Some(inner.outfits.clone()),
            not_clothes: Some(inner.not_clothes.clone()),
            attributes: inner.attributes.clone(),
        }
    }
}

impl TryFrom<Form> for Schema {
    type Error = Error;

    fn try_from(form: Form) -> Result<Self> {
        let own_roles = form.roles.is_some();
        let roles = form
            .roles
            .unwrap_or_else(|| Self::builtin().roles().to_vec());
        let outfits = form.outfits.unwrap_or_else(|| match own_roles {
            true => {
                vec![OutfitShape {
                    wants: roles.iter().map(|role| role.name.clone()).collect(),
                    ..Default::default()
                }]
            }
            false => Self::builtin().outfits().to_vec(),
        });
        let not_clothes = form
            .not_clothes
            .unwrap_or_else(|| Self::builtin().not_clothes().to_vec());
        Inner::new(roles, outfits, not_clothes, form.attributes)
            .map(|inner| Self(Arc::new(inner)))
            .map_err(Error::Schema)
    }
}

impl Inner {
    fn new(
        roles: Vec<Role>,
        mut outfits: Vec<OutfitShape>,
        not_clothes: Vec<String>,
        attributes: Vec<Attribute>,
    ) -> Result<Self, String> {
        let dimensions = attributes
            .iter()
            .map(|attribute| attribute.elements.len())
            .sum();
        let counts = [
            ("roles", roles.len(), MAX_ROLES),
            ("attributes", attributes.len(), MAX_ATTRIBUTES),
            ("elements", dimensions, MAX_DIMENSIONS),
        ];
        if let Some((kind, count, limit)) = counts
            .into_iter()
            .find(|&(_, count, limit)| count == 0 || count > limit)
        {
            return Err(format!(
                "it has {count} {kind}, and must have from 1 to {limit}"
            ));
        }
        let role_names = Names::new(
            "role",
            roles.iter().map(|role| (&role.name, &role.synonyms)),
        )?;
        let attribute_names = Names::new(
            "attribute",
            attributes
                .iter()
                .map(|attribute| (&attribute.name, &attribute.synonyms)),
        )?;
        let role = |name: &String| {
            role_names
                .find(name)
                .ok_or_else(|| format!("{name:?} is not one of its roles"))
        };
        let bits = |names: &[String]| match names {
            [] => Ok(u32::MAX),
            _ => names
                .iter()
                .try_fold(0, |bits, name| Ok::<_, String>(bits | 1 << role(name)?)),
        };
        for name in outfits.iter_mut().flat_map(|shape| {
            shape
                .needs
                .iter_mut()
                .chain(&mut shape.wants)
                .chain(&mut shape.allows)
                .chain(&mut shape.accepts)
        }) {
            *name = roles[role(name)?].name.clone();
        }
        let (mut element_names, mut starts, mut role_bits) = (Vec::new(), vec![0], Vec::new());
        let mut key: Vec<&str> = roles.iter().map(|role| role.name.as_str()).collect();
        for Attribute {
            name,
            roles,
            templates,
            elements,
            head,
            ..
        } in &attributes
        {
            if elements.is_empty() {
                return Err(format!("attribute {name:?} has no elements"));
            }
            if let Some(template) = templates.iter().find(|template| !template.contains("{}")) {
                return Err(format!("template {template:?} has no {{}} for the element"));
            }
            let entries = elements
                .iter()
                .map(|element| (&element.name, &element.synonyms));
            element_names.push(Names::new(&format!("{name} element"), entries)?);
            key.extend(["", name, head.as_deref().unwrap_or("-")]);
            for element in elements {
                if !(-100.0..=100.0).contains(&element.bias) {
                    return Err(format!(
                        "the bias of {:?} must be from -100 to 100",
                        element.name
                    ));
                }
                role_bits.push(bits(roles)? & bits(&element.roles)?);
                key.push(&element.name);
            }
            starts.push(role_bits.len());
        }
        let key = crate::math::fingerprint(
            key.into_iter()
                .map(str::as_bytes)
                .chain([bytemuck::cast_slice(&role_bits)]),
        );
        let category = attribute_names.find(CATEGORY);
        Ok(Self {
            roles,
            outfits,
            not_clothes,
            attributes,
            role_names,
            attribute_names,
            element_names,
            category,
            starts,
            role_bits,
            key,
        })
    }
}

impl Schema {
    /// The built-in schema: six roles, and attributes in a shopper's words.
    pub fn builtin() -> Self {
        static BUILTIN: LazyLock<Schema> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../assets/schema.json"))
                .expect("the built-in schema is valid")
        });
        BUILTIN.clone()
    }

    /// These attributes alone, on the built-in roles.
    pub fn new(attributes: impl IntoIterator<Item = Attribute>) -> Result<Self> {
        Form {
            roles: None,
            outfits: None,
            not_clothes: None,
            attributes: attributes.into_iter().collect(),
        }
        .try_into()
    }

    /// These attributes on roles of your own, which can all be worn together.
    pub fn with_roles(roles: Vec<Role>, attributes: Vec<Attribute>) -> Result<Self> {
        Form {
            roles: Some(roles),
            outfits: None,
            not_clothes: None,
            attributes,
        }
        .try_into()
    }

    /// Reads the serde form from a JSON file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        serde_json::from_str(&crate::store::read_text(path)?)
            .map_err(|cause| Error::file(path, cause))
    }

    /// This schema with more attributes. One that has the name of an old one takes its place.
    pub fn extended(&self, more: impl IntoIterator<Item = Attribute>) -> Result<Self> {
        let mut attributes = self.attributes().to_vec();
        for attribute in more {
            match attributes
                .iter_mut()
                .find(|old| fold(&old.name) == fold(&attribute.name))
            {
                Some(old) => *old = attribute,
                None => attributes.push(attribute),
            }
        }
        Form {
            attributes,
            ..self.clone().into()
        }
        .try_into()
    }

    /// The roles, in the order in which outfits list them.
    pub fn roles(&self) -> &[Role] {
        &self.0.roles
    }

    /// The sets of roles that are worn together.
    pub fn outfits(&self) -> &[OutfitShape] {
        &self.0.outfits
    }

    /// The Q attributes, in the order of their segments.
    pub fn attributes(&self) -> &[Attribute] {
        &self.0.attributes
    }

    /// An attribute by its name or a synonym, in any case or spacing.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.find_attribute(name)
            .map(|attribute| &self.attributes()[attribute])
    }

    /// M, the number of elements in all attributes together.
    pub fn dimensions(&self) -> usize {
        self.0.role_bits.len()
    }

    pub(crate) fn not_clothes(&self) -> &[String] {
        &self.0.not_clothes
    }

    pub(crate) fn same_layout(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }

    pub(crate) fn segment(&self, attribute: usize) -> Range<usize> {
        self.0.starts[attribute]..self.0.starts[attribute + 1]
    }

    pub(crate) fn segments(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.starts.windows(2).map(|pair| pair[0]..pair[1])
    }

    /// Each dimension's bias.
    pub(crate) fn biases(&self) -> impl Iterator<Item = f32> {
        self.attributes()
            .iter()
            .flat_map(|attribute| &attribute.elements)
            .map(|element| element.bias)
    }

    pub(crate) fn allows(&self, role: usize, dimension: usize) -> bool {
        self.0.role_bits[dimension] & 1 << role != 0
    }

    pub(crate) fn applies(&self, role: usize, attribute: usize) -> bool {
        self.segment(attribute)
            .any(|dimension| self.allows(role, dimension))
    }

    /// The role of a dimension that only one role can have.
    pub(crate) fn only_role(&self, dimension: usize) -> Option<usize> {
        let bits = self.0.role_bits[dimension];
        bits.is_power_of_two()
            .then_some(bits.trailing_zeros() as usize)
    }

    pub(crate) fn worn_together(&self, first: usize, second: usize) -> bool {
        let has = |shape: &OutfitShape, role: usize| {
            shape.roles().any(|name| *name == self.roles()[role].name)
        };
        match first == second {
            true => self.roles()[first].layers,
            false => self
                .outfits()
                .iter()
                .any(|shape| has(shape, first) && has(shape, second)),
        }
    }

    /// The position of the attribute [`CATEGORY`].
    pub(crate) fn category(&self) -> Option<usize> {
        self.0.category
    }

    pub(crate) fn find_attribute(&self, name: &str) -> Option<usize> {
        self.0.attribute_names.find(name)
    }

    /// The element's position within its attribute.
    pub(crate) fn find_element(&self, attribute: usize, name: &str) -> Option<usize> {
        self.0.element_names[attribute].find(name)
    }

    pub(crate) fn find_role(&self, name: &str) -> Option<usize> {
        self.0.role_names.find(name)
    }

    pub(crate) fn role_index(&self, name: &str) -> Result<usize> {
        self.find_role(name).ok_or_else(|| {
            Error::unknown("role", name, self.roles().iter().map(|role| &*role.name))
        })
    }

    pub(crate) fn attribute_index(&self, name: &str) -> Result<usize> {
        let known = self.attributes().iter().map(|attribute| &*attribute.name);
        self.find_attribute(name)
            .ok_or_else(|| Error::unknown("attribute", name, known))
    }

    pub(crate) fn element_index(&self, attribute: usize, name: &str) -> Result<usize> {
        let Attribute {
            name: kind,
            elements,
            ..
        } = &self.attributes()[attribute];
        self.find_element(attribute, name).ok_or_else(|| {
            Error::unknown(kind, name, elements.iter().map(|element| &*element.name))
        })
    }

    /// The elements that a label names: one, several as in `red|green` or `Red/Green`, or the
    /// last step of a path such as `Clothing > Shirts`. Each that is not known is an `Err`.
    pub(crate) fn find_elements<'a>(
        &self,
        attribute: usize,
        label: &'a str,
    ) -> Vec<Result<usize, &'a str>> {
        match self.find_element(attribute, label) {
            Some(whole) => vec![Ok(whole)],
            None => label_parts(label)
                .map(|part| self.find_element(attribute, part).ok_or(part))
                .collect(),
        }
    }
}

pub(crate) fn label_parts(label: &str) -> impl Iterator<Item = &str> {
    let last_step = label.rsplit(" > ").next().unwrap_or(label);
    last_step
        .split(['|', '/', ';'])
        .map(str::trim)
        .filter(|part| !part.is_empty() && !label.eq_ignore_ascii_case("n/a"))
}
