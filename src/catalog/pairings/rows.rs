//! Reads a table with a row for each pair, triplet or outfit.

use indexmap::IndexMap;

use super::headers::truth;
use super::layout::{ItemColumn, SetColumns};
use super::{PairingOptions, Pairings, roles};
use crate::catalog::Catalog;
use crate::catalog::table::{Row, Table};
use crate::error::Result;

/// One row's items, by their ids in the catalogue.
struct Set<'a> {
    members: Vec<&'a str>,
    negatives: Vec<&'a str>,
}

pub fn read(
    table: &Table,
    columns: &SetColumns,
    catalog: &Catalog,
    options: &PairingOptions,
) -> Result<Pairings> {
    let mut pairings = Pairings::default();
    let mut good = Vec::new();
    // For each first item of a bad pair, the items that do not go with it.
    let mut bad: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for row in table.rows(columns.headed) {
        let row = row?;
        let set = match read_set(&row, columns, catalog, &mut pairings) {
            Ok(set) => set,
            Err(_) if options.skip_unknown => {
                pairings.skipped += 1;
                continue;
            }
            Err("") => return Err(table.fault(row.number, "an item of the pair is blank")),
            Err(id) => return Err(table.fault(row.number, catalog.unknown(id))),
        };
        if !is_good(table, &row, columns.label)? {
            pairings.bad += 1;
            if let [first, second] = set.members[..] {
                bad.entry(first).or_default().push(second);
            }
        } else if never_happened(&row, columns.count) {
            pairings.cancelled += 1;
        } else {
            good.push(set);
        }
    }

    share_out_negatives(&mut good, &bad);
    for set in &good {
        for negative in &set.negatives {
            pairings.push_triplet(set.members[0], set.members[1], negative);
        }
    }
    for set in good {
        if set.negatives.is_empty() {
            pairings.push_set(set.members);
        }
    }
    Ok(pairings)
}

/// The error is the cell that finds no item.
fn read_set<'a, 'row>(
    row: &'row Row,
    columns: &SetColumns,
    catalog: &'a Catalog,
    pairings: &mut Pairings,
) -> Result<Set<'a>, &'row str> {
    // An outfit may leave a role blank, and a triplet its negative. A pair needs both its items.
    let is_pair = columns.members.len() == 2;
    let mut set = Set {
        members: Vec::new(),
        negatives: Vec::new(),
    };
    let mut suggestions = Vec::new();
    for (place, column) in columns.members.iter().enumerate() {
        let Some(id) = find(row, column, catalog)? else {
            if is_pair {
                return Err("");
            }
            continue;
        };
        set.members.push(id);
        let by_place = [roles::FIRST, roles::SECOND].get(place).filter(|_| is_pair);
        suggestions.push((id, column.role.or(by_place.copied())));
    }
    for column in &columns.negatives {
        if let Some(id) = find(row, column, catalog)? {
            set.negatives.push(id);
            let stands_in_for = columns.members[1].role.unwrap_or(roles::SECOND);
            suggestions.push((id, Some(stands_in_for)));
        }
    }
    for (id, role) in suggestions {
        if let Some(role) = role {
            pairings.suggest_role(id, role);
        }
    }
    Ok(set)
}

/// The id of the item that a cell names, unless the cell is blank. The error is the cell.
fn find<'a, 'row>(
    row: &'row Row,
    column: &ItemColumn,
    catalog: &'a Catalog,
) -> Result<Option<&'a str>, &'row str> {
    let cell = row.get(column.position);
    match catalog.get(cell) {
        Some(item) => Ok(Some(item.id())),
        None if cell.is_empty() => Ok(None),
        None => Err(cell),
    }
}

/// Whether a row is labelled as good. In a table without labels, every row is.
pub fn is_good(table: &Table, row: &Row, label: Option<usize>) -> Result<bool> {
    let Some(column) = label else {
        return Ok(true);
    };
    let cell = row.get(column);
    truth(cell).ok_or_else(|| {
        let reason = format!("its label is {cell:?}, and has to be 1 for good or 0 for bad");
        table.fault(row.number, reason)
    })
}

/// A count of zero is a line that was taken off its order, and a negative one is a return.
pub fn never_happened(row: &Row, count: Option<usize>) -> bool {
    row.get(count)
        .parse::<f64>()
        .is_ok_and(|count| count <= 0.0)
}

/// Makes each bad pair the negative of a good pair with the same first item. They are dealt out in
/// turn, so that the number of triplets stays in step with the number of rows.
fn share_out_negatives<'a>(good: &mut [Set<'a>], bad: &IndexMap<&str, Vec<&'a str>>) {
    let mut good_pairs: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (position, set) in good.iter().enumerate() {
        if let [first, _] = set.members[..]
            && bad.contains_key(first)
        {
            good_pairs.entry(first).or_default().push(position);
        }
    }
    for (first, positions) in good_pairs {
        let negatives = &bad[first];
        for turn in 0..positions.len().max(negatives.len()) {
            let set = &mut good[positions[turn % positions.len()]];
            set.negatives.push(negatives[turn % negatives.len()]);
        }
    }
}
