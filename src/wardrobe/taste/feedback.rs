//! Reads likes and dislikes from a file.

use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;

use super::answers::{Answer, Scale, answer};
use super::tally::Opinion;
use super::{MAX_GARMENTS, Record, Taste};
use crate::catalog::Catalog;
use crate::catalog::table::{self, Row, Table};
use crate::error::{Error, Result};
use crate::schema::fold;
use crate::search::{Query, Recommender};

/// Columns that say whether the row's garments were liked.
const ANSWERS: &[&str] = &[
    "like", "liked", "likes", "feedback", "opinion", "verdict", "reaction", "vote", "thumb",
    "thumbs", "label", "answer", "rating", "stars", "score", "value",
];
/// Columns that say whether the row's garments were disliked.
const OPPOSITE_ANSWERS: &[&str] = &["dislike", "disliked", "dislikes"];
/// Columns of garments. The names of roles are too, and any of them may end in a number.
const GARMENTS: &[&str] = &[
    "id",
    "ids",
    "item",
    "items",
    "item id",
    "item ids",
    "garment",
    "garments",
    "product",
    "product id",
    "sku",
    "first",
    "second",
    "third",
    "pair",
    "with",
    "a",
    "b",
];
/// Columns that hold either an outfit's garments, or a name that ties its rows together.
const OUTFITS: &[&str] = &["outfit", "outfit id", "look", "look id"];
const PEOPLE: &[&str] = &["person", "user", "user id", "customer", "wearer"];

/// A garment, pair or outfit that was liked or disliked.
struct Entry {
    row: usize,
    ids: Vec<String>,
    opinion: Opinion,
}

/// A JSON file of feedback, as an app might write it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    #[serde(default)]
    likes: Vec<Ids>,
    #[serde(default)]
    dislikes: Vec<Ids>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Ids {
    One(String),
    Several(Vec<String>),
}

impl Taste {
    /// Reads a table of feedback on the items of `within`, or a taste that was saved as JSON.
    ///
    /// A table has a row for each garment, pair or outfit. It gives their ids, and an answer such
    /// as `yes`, `dislike` or `-1`. The manual lists all the forms.
    ///
    /// # Errors
    /// An id or an answer is not understood. The message names its row.
    pub fn read(path: impl AsRef<Path>, within: &Recommender) -> Result<Self> {
        let path = path.as_ref();
        // Anything else may be a spreadsheet, which is not text.
        if path.is_file()
            && let Ok(text) = crate::store::read_text(path)
            && text.trim_start().starts_with('{')
        {
            return from_json(&text, within).map_err(|cause| Error::file(path, cause));
        }
        let expected = [ANSWERS, OPPOSITE_ANSWERS, &GARMENTS[..11], OUTFITS].concat();
        let table = Table::read(path, &expected)?;
        let mut record = Record::default();
        for entry in entries(&table, within.catalog())? {
            let queries: Vec<Query> = entry.ids.iter().map(Query::from).collect();
            record
                .add(within, &queries, entry.opinion)
                .map_err(|cause| table.fault(entry.row, cause))?;
        }
        Ok(Self::from_record(record))
    }
}

fn from_json(text: &str, within: &Recommender) -> Result<Taste, crate::Cause> {
    let value: serde_json::Value = serde_json::from_str(text)?;
    if value.get("version").is_some() {
        return Ok(serde_json::from_value(value)?);
    }
    let lists: Lists = serde_json::from_value(value)?;
    let mut record = Record::default();
    for (list, opinion) in [
        (lists.likes, Opinion::Like),
        (lists.dislikes, Opinion::Dislike),
    ] {
        for ids in &list {
            let queries = match ids {
                Ids::One(id) => vec![Query::Id(id)],
                Ids::Several(ids) => ids.iter().map(Query::from).collect(),
            };
            record.add(within, &queries, opinion)?;
        }
    }
    Ok(Taste::from_record(record))
}

/// The ids in a cell. It may hold several, unless it is an id as it stands.
fn ids(cell: &str, catalog: &Catalog) -> Vec<String> {
    let cell = table::id(cell);
    if catalog.get(cell).is_some() {
        return vec![cell.into()];
    }
    let mut found = Vec::new();
    for part in cell.split(['|', '+', ';', ',', '\n']).map(table::id) {
        let words = part.split_whitespace().map(table::id);
        if catalog.get(part).is_none() && words.clone().any(|word| catalog.get(word).is_some()) {
            found.extend(words.map(String::from));
        } else if !part.is_empty() {
            found.push(part.into());
        }
    }
    found
}

/// Whether some row has a known id in a column.
fn holds_ids(rows: &[Row], column: usize, catalog: &Catalog) -> bool {
    let mut all = rows.iter().flat_map(|row| ids(row.get(column), catalog));
    all.any(|id| catalog.get(&id).is_some())
}

fn entries(table: &Table, catalog: &Catalog) -> Result<Vec<Entry>> {
    let mut header = table.header.cells();
    let has_header = !header.any(|cell| {
        let found = ids(cell, catalog);
        // A garment may be called `top` or `shoes`, as a column may.
        found.iter().any(|id| catalog.get(id).is_some()) && !is_garment_heading(cell, catalog)
    });
    let rows: Vec<Row> = table.rows(has_header).collect::<Result<_>>()?;
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    if has_header {
        check_one_person(table, &rows)?;
        if let Some(entries) = from_lists(table, &rows, catalog) {
            return Ok(entries);
        }
    }
    let layout = if has_header {
        Layout::from_header(table, &rows, catalog)?
    } else {
        Layout::from_cells(table, &rows, catalog)?
    };
    layout.entries(table, &rows, catalog)
}

fn is_garment_heading(heading: &str, catalog: &Catalog) -> bool {
    let heading = fold(heading);
    let name = heading.trim_end_matches(|c: char| c.is_ascii_digit());
    let role = name.strip_suffix("id").unwrap_or(name);
    let mut schema = catalog.schema().into_iter();
    GARMENTS.iter().any(|known| fold(known) == name)
        || schema.any(|schema| schema.find_role(role).is_some())
}

fn check_one_person(table: &Table, rows: &[Row]) -> Result<()> {
    let column = table.column(PEOPLE);
    let mut named = rows.iter().filter(|row| !row.get(column).is_empty());
    if let Some(first) = named.next()
        && let Some(other) = named.find(|row| fold(row.get(column)) != fold(first.get(column)))
    {
        let reason = format!(
            "a taste is one person's, and this has feedback from {:?} and {:?}",
            first.get(column),
            other.get(column)
        );
        return Err(table.fault(other.number, reason));
    }
    Ok(())
}

/// Reads a table whose `likes` and `dislikes` columns hold ids, if it is one.
fn from_lists(table: &Table, rows: &[Row], catalog: &Catalog) -> Option<Vec<Entry>> {
    let likes = table.column(&ANSWERS[..3]);
    let dislikes = table.column(OPPOSITE_ANSWERS);
    let has_garments = table
        .header
        .cells()
        .any(|heading| is_garment_heading(heading, catalog));
    let mut columns = likes.into_iter().chain(dislikes);
    if has_garments || !columns.any(|column| holds_ids(rows, column, catalog)) {
        return None;
    }
    let mut entries = Vec::new();
    for row in rows {
        for (column, opinion) in [(likes, Opinion::Like), (dislikes, Opinion::Dislike)] {
            let ids = ids(row.get(column), catalog);
            if !ids.is_empty() {
                entries.push(Entry {
                    row: row.number,
                    ids,
                    opinion,
                });
            }
        }
    }
    Some(entries)
}

/// Which columns of a table hold what.
struct Layout {
    garments: Vec<usize>,
    answer: usize,
    /// The answer column's folded heading, if it has one.
    heading: String,
    /// The column whose value ties the rows of one outfit together.
    outfit: Option<usize>,
}

impl Layout {
    fn from_header(table: &Table, rows: &[Row], catalog: &Catalog) -> Result<Self> {
        let answer = table
            .column(ANSWERS)
            .or_else(|| table.column(OPPOSITE_ANSWERS))
            .or_else(|| answer_column(table, rows, catalog))
            .ok_or_else(|| table.lacks("column that says like or dislike, such as `like`"))?;
        let mut garments = Vec::new();
        for (column, heading) in table.header.cells().enumerate() {
            if is_garment_heading(heading, catalog) {
                garments.push(column);
            }
        }
        // Beside other columns of garments, `id` numbers the rows.
        if garments.len() > 1 {
            garments.retain(|&column| Some(column) != table.column(&["id"]));
        }
        let mut outfit = table.column(OUTFITS);
        if garments.is_empty() {
            outfit = None;
            garments.extend(0..table.header.cells().count());
            garments.retain(|&column| column != answer && holds_ids(rows, column, catalog));
        }
        if garments.is_empty() {
            return Err(table.lacks("column of the catalogue's ids, such as `item`"));
        }
        Ok(Self {
            garments,
            answer,
            heading: fold(table.header.get(answer)),
            outfit,
        })
    }

    fn from_cells(table: &Table, rows: &[Row], catalog: &Catalog) -> Result<Self> {
        let answer = answer_column(table, rows, catalog).ok_or_else(|| {
            let reason = "no column says like or dislike; add a header such as `item,like`";
            table.fault(table.header.number, reason)
        })?;
        let mut garments: Vec<usize> = (0..table.header.cells().count()).collect();
        garments.retain(|&column| column != answer && holds_ids(rows, column, catalog));
        Ok(Self {
            garments,
            answer,
            heading: String::new(),
            outfit: None,
        })
    }

    fn entries(&self, table: &Table, rows: &[Row], catalog: &Catalog) -> Result<Vec<Entry>> {
        let scale = Scale::of(table, rows, self.answer, &self.heading)?;
        let mut groups: IndexMap<String, Vec<&Row>> = IndexMap::new();
        for row in rows {
            let name = match row.get(self.outfit) {
                "" => format!("\n{}", row.number),
                name => name.into(),
            };
            groups.entry(name).or_default().push(row);
        }

        let mut entries = Vec::new();
        for group in groups.values() {
            let mut opinion = None;
            let mut found = Vec::new();
            for row in group {
                let own = self.opinion(table, row, scale)?;
                if opinion.is_some() && own.is_some() && own != opinion {
                    return Err(table.fault(row.number, "this outfit is both liked and disliked"));
                }
                opinion = opinion.or(own);
                for id in self
                    .garments
                    .iter()
                    .flat_map(|&at| ids(row.get(at), catalog))
                {
                    if catalog.get(&id).is_none() {
                        return Err(table.fault(row.number, catalog.unknown(&id)));
                    }
                    if !found.contains(&id) && found.len() <= MAX_GARMENTS {
                        found.push(id);
                    }
                }
            }
            if let Some(opinion) = opinion {
                if found.is_empty() {
                    return Err(table.fault(group[0].number, "it has an answer but no garment"));
                }
                entries.push(Entry {
                    row: group[0].number,
                    ids: found,
                    opinion,
                });
            }
        }
        Ok(entries)
    }

    fn opinion(&self, table: &Table, row: &Row, scale: Scale) -> Result<Option<Opinion>> {
        let cell = row.get(self.answer);
        let opinion = match answer(cell) {
            Some(Answer::Word(opinion)) => Some(opinion),
            Some(Answer::Number(number)) => scale.opinion(number),
            Some(Answer::Neutral) => None,
            None => {
                let reason = format!("{cell:?} is neither a like nor a dislike; write yes or no");
                return Err(table.fault(row.number, reason));
            }
        };
        if !OPPOSITE_ANSWERS.contains(&self.heading.as_str()) {
            // A table may have a column of ticks for each opinion.
            let disliked = answer(row.get(table.column(OPPOSITE_ANSWERS)));
            let is_ticked = [Answer::Word(Opinion::Like), Answer::Number(1.0)]
                .iter()
                .any(|&tick| disliked == Some(tick));
            return Ok(if is_ticked {
                Some(Opinion::Dislike)
            } else {
                opinion
            });
        }
        // Under `disliked`, a yes is a dislike, and a no says nothing more.
        Ok(opinion
            .filter(|&opinion| opinion == Opinion::Like)
            .map(|_| Opinion::Dislike))
    }
}

/// The column that holds only answers, if there is exactly one.
fn answer_column(table: &Table, rows: &[Row], catalog: &Catalog) -> Option<usize> {
    let mut columns: Vec<usize> = (0..table.header.cells().count()).collect();
    columns.retain(|&column| {
        let mut answers = rows.iter().map(|row| answer(row.get(column)));
        answers.clone().all(|answer| answer.is_some())
            && answers.any(|answer| answer != Some(Answer::Neutral))
    });
    // Ids that are numbers look like answers too.
    if columns.len() > 1 {
        columns.retain(|&column| !holds_ids(rows, column, catalog));
    }
    (columns.len() == 1).then(|| columns[0])
}
