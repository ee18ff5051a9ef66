//! Reads an item's columns and words as labels in a schema.
//!
//! A column beats the title. The title beats the photo on role and category, and the photo fills
//! in the rest. Where there is no photo, the title and then the tags do.

mod gaps;
mod google;
pub(super) mod header;
mod kind;
pub(super) mod texts;

use std::collections::HashSet;

use super::Item;
use crate::error::{Error, Result};
use crate::representation::{Labels, ResolvedLabels, SemanticRepresentation};
use crate::schema::{KEYWORD, Label, Phrase, Schema, main_fibre, plain_words};
use gaps::Gaps;
use header::{Header, Purpose};
use kind::Kind;
use texts::Texts;

/// A cell whose column is an attribute.
struct LabelCell<'a> {
    column: &'a str,
    attribute: usize,
    text: &'a str,
}

/// An item's cells, sorted by how they are read.
#[derive(Default)]
struct Cells<'a> {
    texts: Texts<'a>,
    labels: Vec<LabelCell<'a>>,
}

impl Item {
    /// What its columns and words say about it, as far as `schema` knows them, with any corrections.
    pub fn labels(&self, schema: &Schema) -> Labels {
        let given = self.given(schema, |_, _| ());
        let mut labels = Labels::new();
        if let Some(role) = given.role {
            labels = labels.role(&schema.roles()[role].name);
        }
        for (attribute, element) in given.elements {
            let attribute = &schema.attributes()[attribute];
            labels = labels.with(&attribute.name, &attribute.elements[element].name);
        }
        if let Some(corrections) = self.corrections() {
            labels.update(corrections.clone(), Some(schema));
        }
        labels
    }

    /// Reads its columns and words. It calls `unknown` with the column and the value of each label
    /// that `schema` lacks.
    pub(crate) fn given<'a>(
        &'a self,
        schema: &Schema,
        unknown: impl FnMut(&'a str, &'a str),
    ) -> ResolvedLabels {
        self.given_with(schema, self.embedding.is_some(), unknown)
    }

    /// As [`given`](Self::given), where `has_photo` says whether a photo will fill in the rest.
    pub(crate) fn given_with<'a>(
        &'a self,
        schema: &Schema,
        has_photo: bool,
        mut unknown: impl FnMut(&'a str, &'a str),
    ) -> ResolvedLabels {
        let mut given = ResolvedLabels::default();
        let mut cells = self.cells(schema, &mut unknown);
        if let Some(role) = &self.record.role {
            given.role = schema.find_role(role);
            if given.role.is_none() && Phrase::new(schema, role).heads().is_empty() {
                unknown("role", role);
            } else if given.role.is_none() {
                // A column of roles may hold a shop's own words, such as `Knitwear`.
                cells.texts.add_kind("role", role, 0);
            }
        }

        let title = cells.texts.title_phrase(schema);
        let kind = kind::decide(schema, &cells.texts, title.as_ref(), given.role, has_photo);
        let kind = kind.unwrap_or_default();
        if kind.is_not_clothes() {
            given.not_clothes = kind.word;
            return given;
        }
        add_kind(&mut given, schema, &kind, has_photo);
        report_unknown_kind(schema, &cells.texts, &kind, &mut unknown);
        let side_labels = add_columns(&mut given, schema, &cells.labels, &mut unknown);

        let mut gaps = Gaps::new(schema, &mut given);
        if has_photo {
            // That swim shorts are swimwear is as sure as their category, so it beats the photo.
            let mut made_for = kind.implied.clone();
            made_for.retain(|label| schema.attributes()[label.attribute].optional);
            gaps.fill(&made_for);
            gaps.has_photo = !self.record.borrowed_photo;
        }
        if let Some(title) = &title {
            gaps.fill_from_title(title, &cells.texts);
        }
        gaps.fill(&side_labels);
        gaps.fill(&kind.implied);
        if !has_photo {
            if !kind.exact {
                gaps.fill_from_types(&cells.texts);
            }
            let with_cells: Vec<usize> = cells.labels.iter().map(|cell| cell.attribute).collect();
            gaps.fill_from_tags(&cells.texts, &with_cells);
        }
        add_keywords(&mut given, schema, cells.texts.title);
        given
    }

    /// Its title, from the column that was chosen or else from any that is named like one.
    pub(super) fn title_text(&self) -> Option<&str> {
        if let Some(title) = self.title() {
            return Some(title);
        }
        let mut columns = self.columns();
        let (_, title) = columns.find(|(name, _)| Header::of(name).purpose == Purpose::Title)?;
        Some(title)
    }

    fn cells<'a>(
        &'a self,
        schema: &Schema,
        unknown: &mut impl FnMut(&'a str, &'a str),
    ) -> Cells<'a> {
        let mut cells = Cells::default();
        cells.texts.title = self.title();
        let chosen = self.record.labels.as_ref();
        for (column, text) in chosen.into_iter().flatten() {
            match schema.find_attribute(column) {
                Some(attribute) => cells.add_label(schema, column, attribute, text),
                None => unknown(column, text),
            }
        }
        for (column, text) in self.columns() {
            let header = Header::of(column);
            if chosen.is_none() || matches!(header.purpose, Purpose::Title | Purpose::Brand) {
                cells.texts.add(column, &header, text);
            }
            if chosen.is_some() {
                continue;
            }
            if let Some(attribute) = header.attribute(schema) {
                let is_noted = header.purpose.is_kind() && Some(attribute) == schema.category();
                if !is_noted {
                    cells.add_label(schema, column, attribute, text);
                }
            }
        }
        cells
    }
}

impl<'a> Cells<'a> {
    fn add_label(&mut self, schema: &Schema, column: &'a str, attribute: usize, text: &'a str) {
        if Some(attribute) == schema.category() {
            self.texts.add_kind(column, text, 0);
        } else {
            self.labels.push(LabelCell {
                column,
                attribute,
                text,
            });
        }
    }
}

fn add_kind(given: &mut ResolvedLabels, schema: &Schema, kind: &Kind, has_photo: bool) {
    given.role = kind.role;
    // A photo can tell which of `Coats & Jackets` this is.
    let photo_chooses = has_photo && kind.categories.len() > 1 && !kind.exact;
    if let Some(category) = schema.category().filter(|_| !photo_chooses) {
        for &element in &kind.categories {
            given.elements.push((category, element));
        }
    }
}

/// Reports the most exact type, if nothing could be made of it and no other words said more.
fn report_unknown_kind<'a>(
    schema: &Schema,
    texts: &Texts<'a>,
    kind: &Kind,
    unknown: &mut impl FnMut(&'a str, &'a str),
) {
    if let Some(cell) = texts.kinds.first()
        && kind.categories.is_empty()
        && schema.category().is_some()
        && kind::of_cell(schema, cell).is_none()
        && Phrase::new(schema, cell.text).age().is_none()
    {
        unknown(cell.column, cell.text);
    }
}

/// Adds the labels in the attributes' own columns. Of two columns for one attribute, the first
/// that can be read counts. It returns what their words say about other attributes, as the colour
/// `Heather Grey` does about the pattern.
fn add_columns<'a>(
    given: &mut ResolvedLabels,
    schema: &Schema,
    cells: &[LabelCell<'a>],
    unknown: &mut impl FnMut(&'a str, &'a str),
) -> Vec<Label> {
    let mut side_labels = Vec::new();
    let mut unread = Vec::new();
    for cell in cells {
        let attribute = cell.attribute;
        if given.of(attribute).next().is_some() {
            continue;
        }
        let mut text = cell.text;
        if Some(attribute) == schema.fabric() {
            text = main_fibre(text).unwrap_or(text);
        }
        for found in schema.find_elements(attribute, text) {
            let part = match found {
                Ok(element) => {
                    given.elements.push((attribute, element));
                    continue;
                }
                Err(part) => part,
            };
            let phrase = Phrase::new(schema, part);
            let labels = phrase.all_labels();
            // The schema has no element for a fibre such as elastane, and does not need one.
            let is_plain_fibre =
                Some(attribute) == schema.fabric() && labels.is_empty() && phrase.has_known_word();
            if !is_plain_fibre && !labels.iter().any(|label| label.attribute == attribute) {
                unread.push(LabelCell {
                    text: part,
                    ..*cell
                });
            }
            for label in labels {
                if label.attribute == attribute {
                    given.elements.push((attribute, label.element));
                } else if Some(label.attribute) != schema.fabric() {
                    // `Denim` and `Cashmere` are also the names of colours.
                    side_labels.push(label);
                }
            }
        }
    }
    // A cell may name one element twice, as `Navy/Dark Blue` does.
    let mut seen = HashSet::new();
    given.elements.retain(|&entry| seen.insert(entry));
    for cell in unread {
        let is_only_column = cells
            .iter()
            .all(|other| other.attribute != cell.attribute || other.column == cell.column);
        if is_only_column || given.of(cell.attribute).next().is_none() {
            unknown(cell.column, cell.text);
        }
    }
    side_labels
}

/// Gives the attribute [`KEYWORD`], if the schema has it, each of its elements that the title has.
fn add_keywords(given: &mut ResolvedLabels, schema: &Schema, title: Option<&str>) {
    if let Some(title) = title
        && let Some(attribute) = schema.find_attribute(KEYWORD)
        && given.of(attribute).next().is_none()
    {
        for word in plain_words(title) {
            if let Some(element) = schema.find_element(attribute, &word) {
                given.elements.push((attribute, element));
            }
        }
    }
}

impl SemanticRepresentation {
    /// A garment from a phrase alone, with no download. What the phrase does not say is unknown.
    ///
    /// ```
    /// use sartor::{Schema, SemanticRepresentation};
    ///
    /// let dress = SemanticRepresentation::from_words(&Schema::builtin(), "Navy linen shirt dress")?;
    /// assert_eq!(dress.role(), "dress");
    /// assert_eq!(dress.most_likely("fabric"), Some(("linen", 1.0)));
    /// # Ok::<(), sartor::Error>(())
    /// ```
    ///
    /// # Errors
    /// The phrase names no garment, or names something that has no role.
    pub fn from_words(schema: &Schema, phrase: &str) -> Result<Self> {
        let item = Item::new("phrase").with_metadata("title", phrase);
        let given = item.given(schema, |_, _| ());
        let field = format!("{phrase:?}");
        if let Some(word) = &given.not_clothes {
            let reason = format!("it says {word:?}, which has no role in an outfit");
            return Err(Error::invalid(&field, reason));
        }
        if given.settled_role(schema).is_none() {
            let reason = "it names no garment; add a word such as shirt, jeans or boots";
            return Err(Error::invalid(&field, reason));
        }
        Self::from_given(schema, &given)
    }
}
