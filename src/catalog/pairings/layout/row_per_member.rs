//! Finds the columns of a table with a row for each member of an outfit or order.

use std::cmp::Reverse;

use super::{Chooser, Column, Meaning, MemberColumns};
use crate::catalog::pairings::headers::Words;
use crate::error::Result;

impl Chooser<'_> {
    pub fn member_columns(&self) -> Result<MemberColumns> {
        let set = match &self.options.outfit_column {
            Some(name) => Some(self.sample.named(name)?),
            None => self.usual_set_column(),
        };
        let name = self
            .sample
            .with_meaning(Meaning::ItemName)
            .first()
            .map(|column| column.position);
        let item = match &self.options.item_column {
            Some(name) => Some(self.sample.named(name)?),
            None => self.usual_item_column(set, name.is_some())?,
        };
        // An item column may hold names, as `product` often does.
        let name = name.or(item);
        let set = match set {
            Some(set) => set,
            None => self.only_other_column(name)?,
        };
        let mut used = vec![&self.sample.columns[set]];
        used.extend(item.map(|item| &self.sample.columns[item]));
        Ok(MemberColumns {
            headed: self.sample.headed,
            set,
            item,
            name,
            label: self.label_column(&used)?,
            count: self.count_column(),
        })
    }

    pub fn usual_set_column(&self) -> Option<usize> {
        let table = self.sample.table;
        // Shopify's order export calls the order's number `Name`.
        if table.column(&["lineitem sku", "lineitem name"]).is_some()
            && let Some(name) = table.column(&["name"])
        {
            return Some(name).filter(|&name| name < self.sample.columns.len());
        }
        // Of `group` and `outfit` the finer one is the set, but not if it has a value for each row.
        let mut candidates = self.sample.with_meaning(Meaning::Set);
        candidates
            .sort_by_key(|column| (column.distinct == column.filled, Reverse(column.distinct)));
        candidates.first().map(|column| column.position)
    }

    /// The column of members' ids. A table that has their names can do without one.
    fn usual_item_column(&self, set: Option<usize>, has_names: bool) -> Result<Option<usize>> {
        let mut candidates = self.sample.with_meaning(Meaning::Item);
        let most_ids = candidates
            .iter()
            .map(|column| column.ids)
            .max()
            .unwrap_or(0);
        candidates.retain(|column| 2 * column.ids >= most_ids);
        candidates.sort_by_key(|column| (self.vagueness(column), Reverse(column.ids)));
        let mut best = candidates.first().copied();
        // A bare `id` beside the outfit's own column is the item's, if it finds any.
        if best.is_none() && !has_names {
            let bare_id = self
                .sample
                .table
                .column(&["id"])
                .and_then(|id| self.sample.columns.get(id));
            best = bare_id.filter(|column| {
                Some(column.position) != set && self.possible_members().is_empty()
            });
        }
        if has_names || best.is_some_and(|column| column.ids > 0) {
            return Ok(best.map(|column| column.position));
        }
        let mut others = self.possible_members();
        others.retain(|column| Some(column.position) != set);
        match (others.as_slice(), best) {
            ([only], _) => Ok(Some(only.position)),
            ([], Some(named)) => Ok(Some(named.position)),
            ([], None) => Err(self.sample.table.lacks("column with the catalogue's ids")),
            _ => Err(self.unclear("several columns hold ids")),
        }
    }

    /// Where ids are numbers, a column such as `order_item_id`, which only numbers an order's
    /// lines, finds items too. So a header that plainly means a product comes first.
    fn vagueness(&self, column: &Column) -> u8 {
        let header = Words::new(self.sample.table.header.get(column.position));
        if header.has_any(&["sku"]) {
            0
        } else if header.has_any(&["product", "article", "variant", "variation"]) {
            1
        } else if header.has_only(&["item"]) {
            2
        } else {
            3
        }
    }

    /// In a table of two columns, the one that is not the item is the outfit, if it could be. A
    /// day's clothes are an outfit, but a customer's purchases over the years are not.
    fn only_other_column(&self, item: Option<usize>) -> Result<usize> {
        let mut others: Vec<&Column> = self.sample.columns.iter().collect();
        others.retain(|column| Some(column.position) != item && column.filled > 0);
        if let [only] = others[..] {
            let is_unnamed = only.meaning == Meaning::Unknown && !only.holds_ids();
            if is_unnamed || self.sample.table.column(&["id", "date"]) == Some(only.position) {
                return Ok(only.position);
            }
        }
        Err(self.unclear("no column clearly names the outfit or order"))
    }
}
