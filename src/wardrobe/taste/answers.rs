//! The ways in which people write that they like or dislike something.

use super::tally::Opinion;
use crate::catalog::table::{Row, Table};
use crate::error::Result;
use crate::schema::fold;

/// What one cell says.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    Word(Opinion),
    /// Its meaning depends on the scale that the whole column uses.
    Number(f32),
    Neutral,
}

pub(super) fn answer(cell: &str) -> Option<Answer> {
    if let Ok(number) = cell.replace('−', "-").replace(',', ".").parse::<f32>() {
        return number.is_finite().then_some(Answer::Number(number));
    }
    if cell == "-" || cell.starts_with('👎') {
        return Some(Answer::Word(Opinion::Dislike));
    }
    if cell == "+" || cell.starts_with(['👍', '❤']) {
        return Some(Answer::Word(Opinion::Like));
    }
    match fold(cell).replace(['’', '!'], "").as_str() {
        "yes" | "y" | "true" | "like" | "liked" | "likes" | "love" | "loved" | "up"
        | "thumbsup" | "good" | "positive" => Some(Answer::Word(Opinion::Like)),
        "no" | "n" | "false" | "dislike" | "disliked" | "dislikes" | "dontlike" | "hate"
        | "hated" | "down" | "thumbsdown" | "bad" | "negative" => {
            Some(Answer::Word(Opinion::Dislike))
        }
        "" | "neutral" | "maybe" | "meh" | "skip" | "n/a" | "na" | "null" | "none" => {
            Some(Answer::Neutral)
        }
        _ => None,
    }
}

/// How a column's numbers are meant.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    /// 1 is a like and 0 a dislike.
    ZeroOrOne,
    /// 1 is a like, -1 a dislike and 0 neither.
    Signed,
    /// 4 and 5 are likes, 1 and 2 are dislikes and 3 is neither.
    Stars,
}

impl Scale {
    pub fn of(table: &Table, rows: &[Row], column: usize, heading: &str) -> Result<Self> {
        let mut lowest = f32::MAX;
        let mut highest = f32::MIN;
        for row in rows {
            if let Some(Answer::Number(number)) = answer(row.get(column)) {
                lowest = lowest.min(number);
                highest = highest.max(number);
                if !(-1.0..=5.0).contains(&number) || lowest < 0.0 && highest > 1.0 {
                    let reason = format!("{number} fits none of 1/0, 1/0/-1 and 1 to 5 stars");
                    return Err(table.fault(row.number, reason));
                }
            }
        }
        if highest > 1.0 || heading == "stars" {
            Ok(Self::Stars)
        } else if lowest < 0.0 {
            Ok(Self::Signed)
        } else if lowest == 1.0 && heading == "rating" {
            let reason =
                "every rating is 1, which could be a like or one star; write like or dislike";
            Err(table.fault(table.header.number, reason))
        } else {
            Ok(Self::ZeroOrOne)
        }
    }

    pub fn opinion(self, number: f32) -> Option<Opinion> {
        let middle = match self {
            Self::ZeroOrOne => 0.5,
            Self::Signed => 0.0,
            Self::Stars => 3.0,
        };
        if number > middle {
            Some(Opinion::Like)
        } else if number < middle {
            Some(Opinion::Dislike)
        } else {
            None
        }
    }
}
