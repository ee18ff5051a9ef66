//! Decides what kind of table of pairings this is, and refuses where that is unclear.

mod row_per_member;
mod row_per_set;

use super::PairingOptions;
use super::headers::Meaning;
use super::sample::{Column, Sample};
use crate::catalog::Catalog;
use crate::catalog::table::Table;
use crate::error::{Error, Result};

const HOW_TO_CHOOSE: &str = "name the columns whose items go together (--pair-columns) and any \
    negative (--negative-column) or label (--label-column), or else the columns of the outfit \
    (--outfit-column) and its member (--item-column)";

pub enum Layout {
    RowPerSet(SetColumns),
    RowPerMember(MemberColumns),
}

/// The columns of a table with a row for each pair, triplet or outfit.
pub struct SetColumns {
    pub headed: bool,
    /// Where there are negatives, the first of these is the item that they do not go with.
    pub members: Vec<ItemColumn>,
    pub negatives: Vec<ItemColumn>,
    pub label: Option<usize>,
    pub count: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct ItemColumn {
    pub position: usize,
    /// The role that its header names.
    pub role: Option<&'static str>,
}

/// The columns of a table with a row for each member of an outfit or order.
pub struct MemberColumns {
    pub headed: bool,
    pub set: usize,
    /// The member's id or SKU.
    pub item: Option<usize>,
    /// The member's name, for rows whose id finds nothing.
    pub name: Option<usize>,
    pub label: Option<usize>,
    pub count: Option<usize>,
}

impl Layout {
    pub fn find(table: &Table, catalog: &Catalog, options: &PairingOptions) -> Result<Self> {
        let sample = Sample::new(table, catalog)?;
        let chooser = Chooser { sample, options };
        let names_a_row = !options.pair_columns.is_empty() || options.negative_column.is_some();
        let names_a_member = options.outfit_column.is_some() || options.item_column.is_some();
        if names_a_row && names_a_member {
            let reason =
                "name the columns of a pair, or those of an outfit and its member, not both";
            return Err(Error::invalid("columns", reason));
        }
        if names_a_row || (!names_a_member && chooser.has_a_row_per_set()) {
            Ok(Self::RowPerSet(chooser.set_columns()?))
        } else {
            Ok(Self::RowPerMember(chooser.member_columns()?))
        }
    }
}

struct Chooser<'a> {
    sample: Sample<'a>,
    options: &'a PairingOptions,
}

impl Chooser<'_> {
    fn has_a_row_per_set(&self) -> bool {
        let columns = self.sample.columns.iter();
        let headed_as_members = columns.filter(|column| is_headed_as_member(column)).count();
        if headed_as_members >= 2 {
            return true;
        }
        self.usual_set_column().is_none() && self.possible_members().len() >= 2
    }

    /// The columns that their headers or their cells show to be items, each item once.
    fn possible_members(&self) -> Vec<&Column> {
        let mut members: Vec<&Column> = Vec::new();
        for column in &self.sample.columns {
            let is_item = match column.meaning {
                Meaning::Anchor | Meaning::Member => is_headed_as_member(column),
                Meaning::Item => column.ids > 0,
                Meaning::Unknown => column.holds_ids() && !looks_like_a_label(column),
                _ => false,
            };
            let repeats = members
                .iter()
                .any(|earlier| self.sample.name_one_item(earlier.position, column.position));
            if is_item && !repeats {
                members.push(column);
            }
        }
        members
    }

    /// The column that says whether a row is good. One that only might is a reason to ask, unless
    /// the caller has said which columns count.
    fn label_column(&self, used: &[&Column]) -> Result<Option<usize>> {
        if let Some(name) = &self.options.label_column {
            return self.sample.named(name).map(Some);
        }
        let columns_were_named =
            !self.options.pair_columns.is_empty() || self.options.item_column.is_some();
        // An order export has many columns of yes and no, such as `Accepts Marketing`.
        let is_narrow = self.sample.columns.len() <= used.len() + 3;
        let mut doubtful = None;
        for column in self
            .sample
            .columns
            .iter()
            .filter(|column| !contains(used, column))
        {
            match column.meaning {
                // A cell among these that is neither a yes nor a no is reported with its row.
                Meaning::Label if column.has_no => return Ok(Some(column.position)),
                Meaning::Label | Meaning::Rating if column.is_yes_or_no => {
                    return Ok(Some(column.position));
                }
                Meaning::Unknown if looks_like_a_label(column) && !self.sample.headed => {
                    return Ok(Some(column.position));
                }
                Meaning::Label | Meaning::Rating if column.filled > 0 => doubtful = Some(column),
                Meaning::Negative | Meaning::Unknown if looks_like_a_label(column) && is_narrow => {
                    doubtful = Some(column)
                }
                _ => {}
            }
        }
        match doubtful {
            Some(column) if !columns_were_named => {
                let name = self.sample.name_of(column.position);
                Err(self.unclear(&format!(
                    "{name} may say which rows are bad, but not clearly with 1 and 0"
                )))
            }
            _ => Ok(None),
        }
    }

    fn count_column(&self) -> Option<usize> {
        let table = self.sample.table;
        let names = [
            "lineitem quantity",
            "quantity",
            "qty",
            "qty ordered",
            "count",
        ];
        table.column(&names).filter(|_| self.sample.headed)
    }

    fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.sample.columns[self.sample.named(name)?])
    }

    fn unclear(&self, what: &str) -> Error {
        let table = self.sample.table;
        let shown = self.sample.columns.iter().take(40);
        let names: Vec<String> = shown
            .map(|column| self.sample.name_of(column.position))
            .collect();
        let names = names.join(", ");
        table.fault(
            table.header.number,
            format!("{what}; {HOW_TO_CHOOSE}; the columns are {names}"),
        )
    }
}

/// A role's name is clear by itself. `source` or `target` has to hold some id to be believed.
fn is_headed_as_member(column: &Column) -> bool {
    matches!(column.meaning, Meaning::Anchor | Meaning::Member)
        && (column.ids > 0 || column.role.is_some())
}

fn looks_like_a_label(column: &Column) -> bool {
    column.is_yes_or_no && column.has_no
}

fn contains(columns: &[&Column], column: &Column) -> bool {
    columns
        .iter()
        .any(|other| other.position == column.position)
}
