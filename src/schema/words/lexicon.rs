//! A vocabulary made ready to search, in the positions of one schema.

use std::collections::HashMap;

use super::Term;
use super::tokens::Tokens;
use crate::facts::{Age, Gender};
use crate::schema::{KEYWORD, Label, NONE, Schema};

/// What a noun says that a product is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Noun {
    /// Its role, or `None` for something that has no role.
    pub role: Option<usize>,
    /// Its element of the attribute `category`.
    pub category: Option<usize>,
    /// See [`Term::weak`].
    pub weak: bool,
    /// See [`Term::broad`].
    pub broad: bool,
}

/// What a word or a phrase means.
#[derive(Clone, Debug, Default)]
pub struct Meaning {
    pub noun: Option<Noun>,
    /// Its labels, apart from a category.
    pub labels: Vec<Label>,
    pub gender: Option<Gender>,
    pub age: Option<Age>,
    pub part: bool,
}

#[derive(Debug, Default)]
struct Entry {
    meaning: Option<Meaning>,
    /// Whether a longer phrase starts with this one.
    continues: bool,
}

/// Every word and phrase that a schema understands.
#[derive(Debug, Default)]
pub struct Lexicon {
    /// By the phrase's joined tokens.
    entries: HashMap<String, Entry>,
}

impl Lexicon {
    /// Takes the built-in terms, then the schema's own names, and then its own terms. Later ones
    /// win.
    pub fn new(schema: &Schema) -> Self {
        let builtin = Schema::builtin();
        let has_own_roles = schema
            .roles()
            .iter()
            .any(|role| builtin.find_role(&role.name).is_none());
        let mut lexicon = Self::default();
        for term in Term::builtin() {
            let mut meaning = meaning_of(term, schema);
            // A belt has none of the built-in roles, but it may well have one of the schema's own.
            if let Some(noun) = &mut meaning.noun
                && noun.role.is_none()
                && has_own_roles
            {
                noun.weak = true;
            }
            for words in &term.words {
                *lexicon.meaning_mut(words) = meaning.clone();
            }
        }
        lexicon.add_plurals();
        lexicon.add_own_roles(schema, &builtin);
        lexicon.add_own_elements(schema, &builtin);
        let mut own = Self::default();
        for term in schema.vocabulary() {
            for words in &term.words {
                *own.meaning_mut(words) = meaning_of(term, schema);
            }
        }
        own.add_plurals();
        for (key, entry) in own.entries {
            let old = lexicon.entries.entry(key).or_default();
            old.continues |= entry.continues;
            old.meaning = entry.meaning.or(old.meaning.take());
        }
        lexicon
    }

    /// The meaning of a phrase, which is added if it is new.
    fn meaning_mut(&mut self, words: &str) -> &mut Meaning {
        let tokens = Tokens::new(words);
        for end in 1..tokens.len() {
            let start = tokens.joined(0..end).to_string();
            self.entries.entry(start).or_default().continues = true;
        }
        let entry = self.entries.entry(tokens.as_str().into()).or_default();
        entry.meaning.get_or_insert_default()
    }

    /// Gives each plural the meaning of its singular, unless it has one of its own.
    fn add_plurals(&mut self) {
        let mut plurals = Vec::new();
        for (key, entry) in &self.entries {
            if let Some(meaning) = &entry.meaning {
                plurals.push((plural(key), key.clone(), meaning.clone()));
            }
        }
        // Two words can share a plural, and the map's order must not decide between them.
        plurals.sort_by(|first, second| first.1.cmp(&second.1));
        for (plural, _, meaning) in plurals {
            let entry = self.entries.entry(plural).or_default();
            entry.meaning.get_or_insert(meaning);
        }
    }

    fn add_own_roles(&mut self, schema: &Schema, builtin: &Schema) {
        for (position, role) in schema.roles().iter().enumerate() {
            if builtin.find_role(&role.name).is_some() {
                continue;
            }
            for name in spellings(&role.name, &role.synonyms) {
                self.meaning_mut(&name).noun = Some(Noun {
                    role: Some(position),
                    ..Noun::default()
                });
            }
        }
    }

    /// An element that the built-in schema lacks is found by its name and its synonyms. The
    /// built-in elements are not, because names such as `short` and `light` mean too many things.
    fn add_own_elements(&mut self, schema: &Schema, builtin: &Schema) {
        for (attribute, definition) in schema.attributes().iter().enumerate() {
            let known = builtin.find_attribute(&definition.name);
            for (element, own) in definition.elements.iter().enumerate() {
                let is_builtin = known
                    .and_then(|known| builtin.find_element(known, &own.name))
                    .is_some();
                if is_builtin || own.name == NONE || definition.name == KEYWORD {
                    continue;
                }
                for name in spellings(&own.name, &own.synonyms) {
                    let label = Label { attribute, element };
                    add_label(self.meaning_mut(&name), label, schema);
                }
            }
        }
    }

    /// The longest phrase that starts at this token and ends by `limit`, and where it ends.
    pub(super) fn longest(
        &self,
        tokens: &Tokens,
        start: usize,
        limit: usize,
    ) -> Option<(&Meaning, usize)> {
        let mut longest = None;
        for end in start + 1..=limit {
            let Some(entry) = self.entries.get(tokens.joined(start..end)) else {
                break;
            };
            if let Some(meaning) = &entry.meaning {
                longest = Some((meaning, end));
            }
            if !entry.continues {
                break;
            }
        }
        longest
    }
}

/// A term in the schema's positions. Whatever the schema lacks is left out.
fn meaning_of(term: &Term, schema: &Schema) -> Meaning {
    let mut meaning = Meaning {
        gender: term.gender,
        age: term.age,
        part: term.part,
        ..Meaning::default()
    };
    for (attribute, element) in &term.labels {
        if let Some(attribute) = schema.find_attribute(attribute)
            && let Some(element) = schema.find_element(attribute, element)
        {
            add_label(&mut meaning, Label { attribute, element }, schema);
        }
    }
    if term.role.is_some() || term.no_role {
        let role = term.role.as_ref().and_then(|role| schema.find_role(role));
        let noun = meaning.noun.get_or_insert_default();
        noun.role = role.or(noun.role);
        noun.weak = false;
    }
    if let Some(noun) = &mut meaning.noun {
        noun.weak |= term.weak;
        noun.broad = term.broad;
    }
    meaning
}

/// Adds a label in place of any for the same attribute. A category makes the word a noun.
fn add_label(meaning: &mut Meaning, label: Label, schema: &Schema) {
    if Some(label.attribute) != schema.category() {
        meaning
            .labels
            .retain(|old| old.attribute != label.attribute);
        meaning.labels.push(label);
        return;
    }
    // A category that has no role of its own says too little to overrule anything.
    let noun = meaning.noun.get_or_insert(Noun {
        weak: true,
        ..Noun::default()
    });
    noun.category = Some(label.element);
    if let Some(role) = schema.only_role(schema.dimension(label)) {
        noun.role = Some(role);
        noun.weak = false;
    }
}

/// A name and its synonyms, each with its plural.
fn spellings(name: &str, synonyms: &[String]) -> Vec<String> {
    let mut all = vec![name.to_string(), plural(name)];
    for synonym in synonyms {
        all.push(synonym.clone());
        all.push(plural(synonym));
    }
    all
}

/// The regular English plural.
fn plural(word: &str) -> String {
    if word.ends_with(['s', 'x']) || word.ends_with("sh") || word.ends_with("ch") {
        return format!("{word}es");
    }
    match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ => format!("{word}s"),
    }
}
