//! An item's cells, sorted by what they can say about it.

use super::google;
use super::header::{Header, Purpose};
use crate::facts::{Age, Audience, Gender};
use crate::schema::{Phrase, Schema};

/// A cell that says what kind of thing an item is.
pub struct KindCell<'a> {
    pub column: &'a str,
    pub text: &'a str,
    /// Cells with a lower rank are more exact. Rank 0 is the column `category` itself.
    pub rank: u8,
}

/// The cells of an item that are read as words.
#[derive(Default)]
pub struct Texts<'a> {
    /// The most exact first.
    pub kinds: Vec<KindCell<'a>>,
    pub title: Option<&'a str>,
    pub brand: Option<&'a str>,
    pub tags: Vec<&'a str>,
    genders: Vec<&'a str>,
    ages: Vec<&'a str>,
    departments: Vec<&'a str>,
}

impl<'a> Texts<'a> {
    /// Takes note of a cell, if it is one that is read as words.
    pub fn add(&mut self, column: &'a str, header: &Header, text: &'a str) {
        const GOOGLE_RANK: u8 = 8;
        match header.purpose {
            Purpose::Kind { rank } => self.add_kind(column, text, rank),
            Purpose::GoogleCategory => {
                let words = google::category_words(text).unwrap_or(text);
                self.add_kind(column, words, GOOGLE_RANK);
            }
            Purpose::Title => self.title = self.title.or(Some(text)),
            Purpose::Brand => self.brand = self.brand.or(Some(text)),
            Purpose::Tags => self.tags.extend(text.split([',', '|', ';'])),
            Purpose::Gender => self.genders.push(text),
            Purpose::Age => self.ages.push(text),
            Purpose::Department => self.departments.push(text),
            _ => {}
        }
    }

    pub fn add_kind(&mut self, column: &'a str, text: &'a str, rank: u8) {
        let position = self.kinds.partition_point(|kind| kind.rank <= rank);
        self.kinds.insert(position, KindCell { column, text, rank });
    }

    pub fn title_phrase<'s>(&self, schema: &'s Schema) -> Option<Phrase<'s>> {
        Some(Phrase::without_brand(schema, self.title?, self.brand))
    }

    /// Who the item is for. Columns for gender and age come first, then its types and departments,
    /// then its title, and last its tags.
    pub fn audience(&self, schema: &Schema) -> Option<Audience> {
        let mut clues = Clues::default();
        for text in &self.ages {
            let mut listed = None;
            for entry in text.split(['|', ';']) {
                listed = age_of_both(listed, age_in_column(schema, entry.trim()));
            }
            clues.age = clues.age.or(listed);
        }
        for text in &self.genders {
            match text.to_lowercase().as_str() {
                "f" | "w" => clues.gender = clues.gender.or(Some(Gender::Female)),
                "m" => clues.gender = clues.gender.or(Some(Gender::Male)),
                "u" | "both" | "all" => clues.gender = clues.gender.or(Some(Gender::Unisex)),
                _ => clues.add_list(schema, text.split(['|', ';'])),
            }
        }
        for kind in &self.kinds {
            clues.add_list(schema, kind.text.split('|'));
        }
        for text in &self.departments {
            clues.add_list(schema, text.split('|'));
        }
        if !clues.is_complete()
            && let Some(title) = self.title_phrase(schema)
        {
            clues.gender = clues.gender.or(title.gender());
            clues.age = clues.age.or(title.age());
        }
        clues.add_list(schema, self.tags.iter().copied());
        match (clues.gender, clues.age) {
            (None, None | Some(Age::Adult)) => None,
            (gender, age) => Some(Audience::new(
                gender.unwrap_or(Gender::Unisex),
                age.unwrap_or(Age::Adult),
            )),
        }
    }
}

/// What is known so far about an audience.
#[derive(Default)]
struct Clues {
    gender: Option<Gender>,
    age: Option<Age>,
}

impl Clues {
    fn is_complete(&self) -> bool {
        self.gender.is_some() && self.age.is_some()
    }

    /// Fills what is missing from a list, such as tags. An item that is listed for both genders is
    /// unisex.
    fn add_list<'a>(&mut self, schema: &Schema, entries: impl Iterator<Item = &'a str>) {
        if self.is_complete() {
            return;
        }
        let mut listed = Self::default();
        for entry in entries {
            let phrase = Phrase::new(schema, entry);
            listed.gender = match (listed.gender, phrase.gender()) {
                (Some(first), Some(second)) if first != second => Some(Gender::Unisex),
                (first, second) => first.or(second),
            };
            listed.age = age_of_both(listed.age, phrase.age());
        }
        self.gender = self.gender.or(listed.gender);
        self.age = self.age.or(listed.age);
    }
}

/// The age of an item that is listed for two. It is an adult's if either is, or else the younger.
fn age_of_both(first: Option<Age>, second: Option<Age>) -> Option<Age> {
    match (first, second) {
        (Some(Age::Adult), _) | (_, Some(Age::Adult)) => Some(Age::Adult),
        (Some(first), Some(second)) => Some(first.min(second)),
        _ => first.or(second),
    }
}

/// An age group, or a range such as `6-12 months` or `4-5 years`.
fn age_in_column(schema: &Schema, text: &str) -> Option<Age> {
    if let Some(age) = Phrase::new(schema, text).age() {
        return Some(age);
    }
    let number = text.split(|c: char| !c.is_ascii_digit()).next()?;
    let number: u32 = number.parse().ok()?;
    let lower = text.to_lowercase();
    let years = if lower.contains('y') {
        number
    } else if lower.contains('m') {
        number / 12
    } else {
        return None;
    };
    Some(match years {
        0 => Age::Baby,
        1..=4 => Age::Toddler,
        5..=13 => Age::Child,
        _ => Age::Adult,
    })
}
