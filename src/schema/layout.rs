//! A schema as it is written, and the checked form with its look-up tables that is made from it.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::names::Names;
use super::words::{Lexicon, Term};
use super::{Attribute, CATEGORY, OutfitShape, Role};

const MAX_ROLES: usize = 32;
const MAX_ATTRIBUTES: usize = 256;
const MAX_DIMENSIONS: usize = 4096;

/// A schema as it is written in a file. What is left out is taken from the built-in schema.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Form {
    pub roles: Option<Vec<Role>>,
    pub outfits: Option<Vec<OutfitShape>>,
    pub not_clothes: Option<Vec<String>>,
    /// It can only be left out by a file that adds a vocabulary to the built-in schema.
    pub attributes: Option<Vec<Attribute>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vocabulary: Vec<Term>,
}

/// A schema that has been checked, with the tables that find things in it.
#[derive(Debug)]
pub struct Layout {
    pub roles: Vec<Role>,
    pub outfits: Vec<OutfitShape>,
    pub not_clothes: Vec<String>,
    pub attributes: Vec<Attribute>,
    pub vocabulary: Vec<Term>,
    pub role_names: Names,
    pub attribute_names: Names,
    pub element_names: Vec<Names>,
    pub category: Option<usize>,
    pub colour: Option<usize>,
    pub fabric: Option<usize>,
    /// Where each attribute's segment starts, and then the total.
    pub starts: Vec<usize>,
    /// For each dimension, a bit for each role that can have it.
    pub role_bits: Vec<u32>,
    /// Equal for schemas whose vectors can stand in for each other.
    pub key: u64,
    /// It is made when words are first read, because most schemas never read any.
    pub lexicon: OnceLock<Lexicon>,
}

impl Layout {
    pub fn new(
        roles: Vec<Role>,
        mut outfits: Vec<OutfitShape>,
        not_clothes: Vec<String>,
        attributes: Vec<Attribute>,
        vocabulary: Vec<Term>,
    ) -> Result<Self, String> {
        let dimensions = attributes.iter().map(|own| own.elements.len()).sum();
        check_count("roles", roles.len(), MAX_ROLES)?;
        check_count("attributes", attributes.len(), MAX_ATTRIBUTES)?;
        check_count("elements", dimensions, MAX_DIMENSIONS)?;
        let role_names = Names::new("role", roles.iter().map(|own| (&own.name, &own.synonyms)))?;
        let attribute_names = Names::new(
            "attribute",
            attributes.iter().map(|own| (&own.name, &own.synonyms)),
        )?;
        for shape in &mut outfits {
            for name in shape.roles_mut() {
                *name = roles[find_role(&role_names, name)?].name.clone();
            }
        }
        let mut element_names = Vec::new();
        let mut starts = vec![0];
        let mut role_bits = Vec::new();
        for attribute in &attributes {
            check_attribute(attribute)?;
            element_names.push(Names::new(
                &format!("{} element", attribute.name),
                attribute
                    .elements
                    .iter()
                    .map(|own| (&own.name, &own.synonyms)),
            )?);
            let attribute_bits = bits_of_roles(&role_names, &attribute.roles)?;
            for element in &attribute.elements {
                role_bits.push(attribute_bits & bits_of_roles(&role_names, &element.roles)?);
            }
            starts.push(role_bits.len());
        }
        let layout = Self {
            key: layout_key(&roles, &attributes, &role_bits),
            category: attribute_names.find(CATEGORY),
            colour: attribute_names.find("colour"),
            fabric: attribute_names.find("fabric"),
            roles,
            outfits,
            not_clothes,
            attributes,
            vocabulary,
            role_names,
            attribute_names,
            element_names,
            starts,
            role_bits,
            lexicon: OnceLock::new(),
        };
        for term in &layout.vocabulary {
            let checked = layout.check_term(term);
            checked.map_err(|reason| format!("in the term {:?}, {reason}", term.words))?;
        }
        Ok(layout)
    }

    fn check_term(&self, term: &Term) -> Result<(), String> {
        let is_blank = term
            .words
            .iter()
            .any(|words| !words.contains(char::is_alphanumeric));
        if term.words.is_empty() || is_blank {
            return Err("words are missing".into());
        }
        if let Some(role) = &term.role {
            find_role(&self.role_names, role)?;
            if term.no_role {
                return Err("there is both a role and no_role".into());
            }
        }
        for (name, element) in &term.labels {
            let Some(attribute) = self.attribute_names.find(name) else {
                return Err(format!("{name:?} is not one of its attributes"));
            };
            if self.element_names[attribute].find(element).is_none() {
                return Err(format!("{element:?} is not an element of {name:?}"));
            }
        }
        Ok(())
    }
}

fn check_count(kind: &str, count: usize, limit: usize) -> Result<(), String> {
    if count == 0 || count > limit {
        return Err(format!(
            "it has {count} {kind}, and must have from 1 to {limit}"
        ));
    }
    Ok(())
}

fn check_attribute(attribute: &Attribute) -> Result<(), String> {
    if attribute.elements.is_empty() {
        return Err(format!("attribute {:?} has no elements", attribute.name));
    }
    for template in &attribute.templates {
        if !template.contains("{}") {
            return Err(format!("template {template:?} has no {{}} for the element"));
        }
    }
    for element in &attribute.elements {
        if !(-100.0..=100.0).contains(&element.bias) {
            return Err(format!(
                "the bias of {:?} must be from -100 to 100",
                element.name
            ));
        }
    }
    Ok(())
}

fn find_role(role_names: &Names, name: &str) -> Result<usize, String> {
    role_names
        .find(name)
        .ok_or_else(|| format!("{name:?} is not one of its roles"))
}

/// A bit for each of these roles. An empty list means every role.
fn bits_of_roles(role_names: &Names, names: &[String]) -> Result<u32, String> {
    if names.is_empty() {
        return Ok(u32::MAX);
    }
    let mut bits = 0;
    for name in names {
        bits |= 1 << find_role(role_names, name)?;
    }
    Ok(bits)
}

/// A fingerprint of everything that gives a vector's numbers their meaning.
fn layout_key(roles: &[Role], attributes: &[Attribute], role_bits: &[u32]) -> u64 {
    let mut parts: Vec<&[u8]> = Vec::new();
    for role in roles {
        parts.push(role.name.as_bytes());
    }
    for attribute in attributes {
        parts.push(b"");
        parts.push(attribute.name.as_bytes());
        parts.push(attribute.head.as_deref().unwrap_or("-").as_bytes());
        for element in &attribute.elements {
            parts.push(element.name.as_bytes());
        }
    }
    parts.push(bytemuck::cast_slice(role_bits));
    crate::math::fingerprint(parts)
}
