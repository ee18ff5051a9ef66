//! One entry of a vocabulary.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::facts::{Age, Gender};

/// Words that shops use, and what they mean. A schema's own terms win over the built-in ones.
///
/// A term with a role or a category, or with `no_role`, is a noun: it says what a product is. A
/// term with only words hides them, which is how a brand such as Red Tape is kept from being a
/// colour.
///
/// ```
/// use sartor::schema::Term;
/// use sartor::{Schema, SemanticRepresentation};
///
/// let schema = Schema::builtin().with_vocabulary([
///     Term::new(["kjol"]).label("category", "skirt"),
///     Term::new(["svart"]).label("colour", "black"),
/// ])?;
/// let skirt = SemanticRepresentation::from_words(&schema, "Svart kjol")?;
/// assert_eq!(skirt.to_string(), "skirt, black");
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Term {
    /// Words and phrases. Case, accents, hyphens and an English plural make no difference.
    pub words: Vec<String>,
    /// The role of what they name. It can be left out if the category has only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// Whether they name something that has no role, such as a watch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_role: bool,
    /// The element that they give each attribute, such as `jeans` for `category`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// The gender that they say a product is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gender: Option<Gender>,
    /// The age that they say a product is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age: Option<Age>,
    /// Whether the noun often means something else, as `denim` and `vest` do. It then counts only
    /// if no other noun does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub weak: bool,
    /// Whether shops also use the noun for a whole department, as they do `pants`. A title may
    /// then say more exactly what a product of that type is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub broad: bool,
    /// Whether they name a part, as `trim` does. The word before them then describes only that
    /// part, so a coat with a `leather trim` is not made of leather.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub part: bool,
}

impl Term {
    /// Words that mean nothing yet.
    pub fn new(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            words: words.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Makes them name a garment of this role.
    pub fn role(mut self, role: impl Into<String>) -> Self {
        self.role = Some(role.into());
        self
    }

    /// Makes them name something that has no role.
    pub fn no_role(mut self) -> Self {
        self.no_role = true;
        self
    }

    /// Makes them give an attribute this element.
    pub fn label(mut self, attribute: impl Into<String>, element: impl Into<String>) -> Self {
        self.labels.insert(attribute.into(), element.into());
        self
    }

    /// Makes them say which gender a product is for.
    pub fn gender(mut self, gender: Gender) -> Self {
        self.gender = Some(gender);
        self
    }

    /// Makes them say which age a product is for.
    pub fn age(mut self, age: Age) -> Self {
        self.age = Some(age);
        self
    }

    /// The vocabulary that every schema starts from.
    pub(super) fn builtin() -> &'static [Self] {
        static BUILTIN: LazyLock<Vec<Term>> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../../assets/vocabulary.json"))
                .expect("the built-in vocabulary is valid")
        });
        &BUILTIN
    }
}
