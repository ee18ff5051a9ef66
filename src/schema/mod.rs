//! Roles, attributes and their elements: what each dimension of a representation means.

mod layout;
mod names;
mod parts;
mod words;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use layout::{Form, Layout};
pub(crate) use names::{fold, normalised};
pub use parts::{Attribute, Element, OutfitShape, Role};
use words::Lexicon;
pub use words::Term;
pub(crate) use words::{Head, Noun, Phrase, main_fibre, plain_words};

/// The attribute that says what kind of garment something is.
pub(crate) const CATEGORY: &str = "category";
/// The attribute whose elements are words that a title may have.
pub(crate) const KEYWORD: &str = "title word";
/// The element that says that nothing of its attribute is there.
pub(crate) const NONE: &str = "none";

/// The roles and attributes that representations are written in, and the words that shops use for
/// them. Clones share their data.
///
/// Its serde form needs only `attributes` or `vocabulary`. What is left out is taken from the
/// built-in schema.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Form", try_from = "Form")]
pub struct Schema(Arc<Layout>);

/// One element of one attribute, as positions in a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label {
    pub attribute: usize,
    /// Its position within the attribute.
    pub element: usize,
}

impl From<Schema> for Form {
    fn from(Schema(layout): Schema) -> Self {
        Self {
            roles: Some(layout.roles.clone()),
            outfits: Some(layout.outfits.clone()),
            not_clothes: Some(layout.not_clothes.clone()),
            attributes: Some(layout.attributes.clone()),
            vocabulary: layout.vocabulary.clone(),
        }
    }
}

impl TryFrom<Form> for Schema {
    type Error = Error;

    fn try_from(form: Form) -> Result<Self> {
        let attributes = match form.attributes {
            Some(attributes) => attributes,
            None if form.vocabulary.is_empty() => {
                return Err(Error::Schema(
                    "it needs `attributes` or `vocabulary`".into(),
                ));
            }
            None => Self::builtin().attributes().to_vec(),
        };
        let outfits = match (form.outfits, &form.roles) {
            (Some(outfits), _) => outfits,
            (None, Some(roles)) => vec![OutfitShape {
                wants: roles.iter().map(|role| role.name.clone()).collect(),
                ..OutfitShape::default()
            }],
            (None, None) => Self::builtin().outfits().to_vec(),
        };
        let roles = form
            .roles
            .unwrap_or_else(|| Self::builtin().roles().to_vec());
        let not_clothes = form
            .not_clothes
            .unwrap_or_else(|| Self::builtin().not_clothes().to_vec());
        let layout = Layout::new(roles, outfits, not_clothes, attributes, form.vocabulary);
        Ok(Self(Arc::new(layout.map_err(Error::Schema)?)))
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
            attributes: Some(attributes.into_iter().collect()),
            ..Form::default()
        }
        .try_into()
    }

    /// These attributes on roles of your own, which can all be worn together.
    pub fn with_roles(roles: Vec<Role>, attributes: Vec<Attribute>) -> Result<Self> {
        Form {
            roles: Some(roles),
            attributes: Some(attributes),
            ..Form::default()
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
            attributes: Some(attributes),
            ..self.clone().into()
        }
        .try_into()
    }

    /// This schema with more words of a shop's own, or of another language. Representations and
    /// models of this schema work with the result.
    ///
    /// # Errors
    /// A term names a role, an attribute or an element that the schema lacks.
    pub fn with_vocabulary(&self, terms: impl IntoIterator<Item = Term>) -> Result<Self> {
        let mut form = Form::from(self.clone());
        form.vocabulary.extend(terms);
        form.try_into()
    }

    /// The terms that it adds to the built-in vocabulary.
    pub fn vocabulary(&self) -> &[Term] {
        &self.0.vocabulary
    }

    fn lexicon(&self) -> &Lexicon {
        self.0.lexicon.get_or_init(|| Lexicon::new(self))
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
        let roles = self.roles();
        if first == second {
            return roles[first].layers;
        }
        self.outfits()
            .iter()
            .any(|shape| shape.has(&roles[first].name) && shape.has(&roles[second].name))
    }

    /// The position of the attribute [`CATEGORY`].
    pub(crate) fn category(&self) -> Option<usize> {
        self.0.category
    }

    pub(crate) fn colour(&self) -> Option<usize> {
        self.0.colour
    }

    pub(crate) fn fabric(&self) -> Option<usize> {
        self.0.fabric
    }

    /// Where a label's element is among all M dimensions.
    pub(crate) fn dimension(&self, label: Label) -> usize {
        self.0.starts[label.attribute] + label.element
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

/// The labels in one cell: the parts of the last step of its path.
pub(crate) fn label_parts(label: &str) -> impl Iterator<Item = &str> {
    let last_step = label.rsplit(" > ").next().unwrap_or(label);
    last_step
        .split(['|', '/', ';'])
        .map(str::trim)
        .filter(|part| !part.is_empty() && !label.eq_ignore_ascii_case("n/a"))
}
