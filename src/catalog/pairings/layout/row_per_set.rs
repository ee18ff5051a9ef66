//! Finds the columns of a table with a row for each pair, triplet or outfit.

use super::{Chooser, Column, ItemColumn, Meaning, SetColumns, contains, looks_like_a_label};
use crate::error::Result;

/// Two columns are taken to be of one role if this share of their rows are, and of different roles
/// if this share are not.
const CLEAR_SHARE: f32 = 0.8;

impl Chooser<'_> {
    pub fn set_columns(&self) -> Result<SetColumns> {
        let mut negatives = self.sample.with_meaning(Meaning::Negative);
        let mut members = Vec::new();
        if let Some(name) = &self.options.negative_column {
            negatives = vec![self.column(name)?];
        }
        if self.options.pair_columns.is_empty() {
            members = self.possible_members();
            members.retain(|member| !contains(&negatives, member));
            self.check_unnamed(&mut members, &mut negatives)?;
            self.put_anchor_first(&mut members, &negatives);
        } else {
            for name in &self.options.pair_columns {
                members.push(self.column(name)?);
            }
            negatives.retain(|negative| !contains(&members, negative));
        }
        if let Some(flag) = negatives
            .iter()
            .find(|column| looks_like_a_label(column) || (column.filled > 0 && column.ids == 0))
        {
            let name = self.sample.name_of(flag.position);
            return Err(self.unclear(&format!("{name} seems to mark bad pairs, and holds no ids")));
        }
        if members.len() < 2 {
            return Err(self.unclear("there are not two columns of items that go together"));
        }
        if members.len() > 2 && !negatives.is_empty() {
            return Err(self.unclear("it is unclear which item the negative stands in for"));
        }
        let used = [members.as_slice(), negatives.as_slice()].concat();
        Ok(SetColumns {
            headed: self.sample.headed,
            members: members.into_iter().map(item_column).collect(),
            negatives: negatives.into_iter().map(item_column).collect(),
            label: self.label_column(&used)?,
            count: self.count_column(),
        })
    }

    /// Columns whose headers say nothing are judged by their items' roles. Garments that go
    /// together have different roles, and a negative has the role of the item that it stands in for.
    fn check_unnamed<'a>(
        &self,
        members: &mut Vec<&'a Column>,
        negatives: &mut Vec<&'a Column>,
    ) -> Result<()> {
        if members
            .iter()
            .all(|column| column.meaning != Meaning::Unknown)
        {
            return Ok(());
        }
        // The paper's authors distribute triplets with no header.
        if !self.sample.headed
            && negatives.is_empty()
            && let [_, positive, third] = members[..]
            && self.could_stand_in(third, positive)
        {
            members.pop();
            negatives.push(third);
        }
        for (place, first) in members.iter().enumerate() {
            for second in &members[place + 1..] {
                if first.meaning != Meaning::Unknown && second.meaning != Meaning::Unknown {
                    continue;
                }
                let go_together = match self
                    .sample
                    .share_of_same_role(first.position, second.position)
                {
                    Some(share) => share <= 1.0 - CLEAR_SHARE,
                    None => members.len() == 2,
                };
                if !go_together {
                    let first = self.sample.name_of(first.position);
                    let second = self.sample.name_of(second.position);
                    return Err(self.unclear(&format!(
                        "{first} and {second} both hold ids, and nothing shows that they go together"
                    )));
                }
            }
        }
        Ok(())
    }

    fn could_stand_in(&self, negative: &Column, positive: &Column) -> bool {
        // A column of counts has few values, however many rows there are.
        let is_varied = 4 * negative.distinct >= positive.distinct;
        let share = self
            .sample
            .share_of_same_role(negative.position, positive.position);
        is_varied && share.is_none_or(|share| share >= CLEAR_SHARE)
    }

    /// A triplet's anchor is the member that the negative does not stand in for.
    fn put_anchor_first(&self, members: &mut [&Column], negatives: &[&Column]) {
        let [first, second] = *members else {
            return;
        };
        let mut swap = second.meaning == Meaning::Anchor
            || (second.role == Some("top") && first.role == Some("bottom"));
        if let Some(negative) = negatives.first()
            && first.meaning != Meaning::Anchor
            && second.meaning != Meaning::Anchor
        {
            let like_first = self
                .sample
                .share_of_same_role(negative.position, first.position);
            let like_second = self
                .sample
                .share_of_same_role(negative.position, second.position);
            if negative.role.is_some() {
                swap = negative.role == first.role;
            } else if like_first != like_second {
                swap = like_first > like_second;
            }
        }
        if swap {
            members.swap(0, 1);
        }
    }
}

fn item_column(column: &Column) -> ItemColumn {
    ItemColumn {
        position: column.position,
        role: column.role,
    }
}
