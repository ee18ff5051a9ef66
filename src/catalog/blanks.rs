//! Questions that judge a model on whole outfits.

use std::path::Path;

use super::table::Table;
use crate::error::{Error, Result};

/// Fill-in-the-blank questions: part of an outfit, the item that completes it, and wrong choices.
#[derive(Clone, Debug, Default)]
pub struct Blanks {
    pub(crate) questions: Vec<Question>,
}

#[derive(Clone, Debug)]
pub(crate) struct Question {
    /// The ids of the outfit's other items.
    pub outfit: Vec<String>,
    /// The ids that could complete it, with the answer first.
    pub choices: Vec<String>,
}

impl Blanks {
    /// Reads a table with the columns `outfit` (ids with spaces between), `answer`, and `wrong1`,
    /// `wrong2` and so on.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let table = Table::read(path.as_ref(), &["answer"])?;
        let outfit_column = table.required_column("outfit")?;
        let mut choice_columns = vec![
            table.required_column("answer")?,
            table.required_column("wrong1")?,
        ];
        while let Some(column) = table.column(&[&format!("wrong{}", choice_columns.len())]) {
            choice_columns.push(column);
        }

        let mut questions = Vec::new();
        for row in table.rows(true) {
            let row = row?;
            for &column in choice_columns.iter().chain([&outfit_column]) {
                if row.get(column).is_empty() {
                    let reason = format!("its {} is blank", table.header.get(column));
                    return Err(table.fault(row.number, reason));
                }
            }
            let outfit = row.get(outfit_column).split_whitespace().map(String::from);
            let choices = choice_columns.iter().map(|&column| row.get(column).into());
            questions.push(Question {
                outfit: outfit.collect(),
                choices: choices.collect(),
            });
        }
        if questions.is_empty() {
            return Err(Error::file(&table.path, "it has a header and no questions"));
        }
        Ok(Self { questions })
    }
}
