//! The plain data that a schema is made of.

use serde::{Deserialize, Serialize};

/// A place in an outfit, such as top or shoes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Role {
    /// Its name.
    pub name: String,
    /// Other names that labels may use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<String>,
    /// Things that have this role, such as "a skirt". Without any, its name is used.
    pub words: Vec<String>,
    /// Whether two items of this role can be worn together, as a cardigan is over a shirt.
    pub layers: bool,
}

/// Roles that are worn together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OutfitShape {
    /// Roles without which it is not an outfit.
    pub needs: Vec<String>,
    /// Roles that completion fills whenever the catalogue has them.
    pub wants: Vec<String>,
    /// Roles that completion fills only if that raises the score.
    pub allows: Vec<String>,
    /// Roles that can be worn with it but that completion never adds, as a cardigan over a dress.
    pub accepts: Vec<String>,
}

impl OutfitShape {
    pub(crate) fn roles(&self) -> impl Iterator<Item = &String> {
        self.needs
            .iter()
            .chain(&self.wants)
            .chain(&self.allows)
            .chain(&self.accepts)
    }

    pub(super) fn roles_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.needs
            .iter_mut()
            .chain(&mut self.wants)
            .chain(&mut self.allows)
            .chain(&mut self.accepts)
    }

    pub(super) fn has(&self, role: &str) -> bool {
        self.roles().any(|name| name == role)
    }
}

/// Something that can be said of a garment, such as its colour.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Attribute {
    /// Its name.
    pub name: String,
    /// Other names that labels and columns may use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<String>,
    /// The roles that it applies to. Empty means all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
    /// How an explanation words it, with `{}` for the element and `{item}` for the garment.
    /// The default is `the {} {item}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wording: Option<String>,
    /// Captions for the text tower, with `{}` for an element's words. There is a general default.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub templates: Vec<String>,
    /// Its possible values. In a file, an element may be just its name.
    #[serde(deserialize_with = "names_or_elements")]
    pub elements: Vec<Element>,
    /// Whether a model can do without it. A representation that has no such attribute, because
    /// it was stored before the attribute was added, is then scored with the attribute unknown.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// The fingerprint of the head h_q that reads it from photos, in a classifier's schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) head: Option<String>,
}

/// One value of an [`Attribute`], such as navy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Element {
    /// Its name.
    pub name: String,
    /// Ways to describe it to the text tower. Without any, its name is used.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
    /// Other names that labels may use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<String>,
    /// The roles that can have it. Empty means all that its attribute applies to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
    /// Added to its logit. Words alone do not know how rare a thing is, so an element that is
    /// seen too often needs a negative bias.
    #[serde(skip_serializing_if = "is_zero")]
    pub bias: f32,
    /// Whether it goes without saying, as a regular fit does. Text for shoppers then leaves it
    /// out, as it does any element named `none`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ordinary: bool,
}

fn is_zero(bias: &f32) -> bool {
    *bias == 0.0
}

impl Role {
    /// A role with only a name.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}

impl Element {
    pub(crate) fn is_notable(&self) -> bool {
        !self.ordinary && self.name != super::NONE
    }

    /// An element with only a name.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}

impl Attribute {
    /// Whether a classifier reads it from photos.
    pub(crate) fn is_read_from_photos(&self) -> bool {
        self.head.is_some()
    }

    /// An attribute from words alone.
    ///
    /// ```
    /// let occasion = sartor::schema::Attribute::new("occasion", ["office", "wedding", "gym"]);
    /// ```
    pub fn new(
        name: impl Into<String>,
        elements: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            elements: elements.into_iter().map(Element::new).collect(),
            ..Self::default()
        }
    }
}

/// Reads a list in which each element is either written in full or is just its name.
fn names_or_elements<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Element>, D::Error> {
    let mut elements = Vec::new();
    for value in Vec::deserialize(deserializer)? {
        elements.push(match value {
            serde_json::Value::String(name) => Element::new(name),
            other => Element::deserialize(other).map_err(serde::de::Error::custom)?,
        });
    }
    Ok(elements)
}
