//! Questions that judge a model on whole outfits.

use std::path::Path;

use super::table::{Row, Table};
use crate::error::{Error, Result};

/// Fill-in-the-blank questions: part of an outfit, the item that completes it, and wrong choices.
#[derive(Clone, Debug, Default)]
pub struct Blanks {
    /// `(the outfit's ids, the choices with the answer first)`
    pub(crate) questions: Vec<(Vec<String>, Vec<String>)>,
}

impl Blanks {
    /// Reads a table with the columns `outfit` (ids with spaces between), `answer`, and `wrong1`,
    /// `wrong2` and so on.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let table = Table::read(path.as_ref(), &["answer"])?;
        let outfit = table.required_column("outfit")?;
        let mut choices = vec![
            table.required_column("answer")?,
            table.required_column("wrong1")?,
        ];
        choices.extend((2..).map_while(|n| table.column(&[&format!("wrong{n}")])));
        let question = |row: Row| match choices
            .iter()
            .chain([&outfit])
            .find(|&&column| row.get(column).is_empty())
        {
            Some(&blank) => Err(table.fault(
                row.number,
                format!("its {} is blank", table.header.get(blank)),
            )),
            None => Ok((
                row.get(outfit).split_whitespace().map(Into::into).collect(),
                choices
                    .iter()
                    .map(|&column| row.get(column).into())
                    .collect(),
            )),
        };
        let questions: Vec<_> = table
            .rows(true)
            .map(|row| question(row?))
            .collect::<Result<_>>()?;
        if questions.is_empty() {
            return Err(Error::file(&table.path, "it has a header and no questions"));
        }
        Ok(Self { questions })
    }
}
