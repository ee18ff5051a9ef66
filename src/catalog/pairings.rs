//! Which items go together: what models are trained on and judged by.

use std::collections::HashMap;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::Catalog;
use super::table::{self, Row, Table};
use crate::error::{Error, Result};

const GROUP: &[&str] = &[
    "outfit",
    "outfit id",
    "order",
    "order id",
    "order number",
    "basket",
    "basket id",
    "look",
    "set",
    "group",
];
const ITEM: &[&str] = &[
    "item",
    "item id",
    "sku",
    "lineitem sku",
    "variant sku",
    "product",
    "product id",
];
/// An outfit's pairs grow with the square of its size.
pub const MAX_OUTFIT: usize = 200;

/// Settings for [`Pairings::read_with`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PairingOptions {
    /// The column that names the outfit or order, where there is a row for each member.
    pub outfit_column: Option<String>,
    /// The column that names the member.
    pub item_column: Option<String>,
    /// Counts rows whose ids the catalogue lacks, where they would be an error. For order history.
    pub skip_unknown: bool,
}

/// Items that go together, by id: pairs, triplets with a negative, or whole outfits and baskets.
#[derive(Clone, Debug, Default)]
pub struct Pairings {
    ids: IndexSet<String>,
    /// Positions in `ids`.
    pub(crate) sets: Vec<Vec<u32>>,
    /// For triplets, what stands in for the second of each set.
    pub(crate) negatives: Vec<u32>,
    skipped: usize,
}

impl Pairings {
    /// Pairs that go together.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        Self::from_outfits(
            pairs
                .into_iter()
                .map(|(top, bottom)| [top.as_ref().to_string(), bottom.as_ref().into()]),
        )
    }

    /// Each is a top, a bottom that goes with it, and a bottom that does not.
    pub fn from_triplets(triplets: impl IntoIterator<Item = [impl AsRef<str>; 3]>) -> Self {
        let mut pairings = Self::default();
        triplets.into_iter().for_each(|[top, bottom, negative]| {
            pairings.push([top, bottom], Some(negative.as_ref()))
        });
        pairings
    }

    /// Outfits or baskets. Only those of their pairs that can be worn together are used.
    pub fn from_outfits(
        outfits: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    ) -> Self {
        let mut pairings = Self::default();
        outfits
            .into_iter()
            .for_each(|outfit| pairings.push(outfit, None));
        pairings
    }

    fn push(&mut self, set: impl IntoIterator<Item = impl AsRef<str>>, negative: Option<&str>) {
        let mut position = |id: &str| {
            self.ids
                .get_index_of(id)
                .unwrap_or_else(|| self.ids.insert_full(id.into()).0) as u32
        };
        self.sets
            .push(set.into_iter().map(|id| position(id.as_ref())).collect());
        self.negatives.extend(negative.map(position));
    }

    /// Reads a table with a row for each pair (`top`, `bottom`), for each triplet (with
    /// `negative`), or for each member of an outfit or order. Columns with other names, or none,
    /// are recognised by holding the catalogue's ids.
    ///
    /// # Errors
    /// [`Error::Row`] for an id that the catalogue lacks.
    pub fn read(path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        Self::read_with(path, catalog, &PairingOptions::default())
    }

    /// As [`read`](Self::read), with columns named or unknown ids skipped.
    pub fn read_with(
        path: impl AsRef<Path>,
        catalog: &Catalog,
        options: &PairingOptions,
    ) -> Result<Self> {
        let named = options
            .outfit_column
            .iter()
            .chain(&options.item_column)
            .map(String::as_str);
        let table = Table::read(
            path.as_ref(),
            &named
                .chain([&["top", "bottom"], GROUP, ITEM].concat())
                .collect::<Vec<_>>(),
        )?;
        let Layout {
            headed,
            outfit,
            items,
        } = Layout::find(&table, catalog, options)?;
        let (mut pairings, mut outfits) =
            (Self::default(), IndexMap::<String, IndexSet<&str>>::new());
        for row in table.rows(headed) {
            let row = row?;
            let found = items.iter().map(|&column| {
                catalog
                    .get(row.get(column))
                    .map(|item| item.id())
                    .ok_or(column)
            });
            match (found.collect::<Result<Vec<_>, _>>(), outfit) {
                (Err(_), _) if options.skip_unknown => pairings.skipped += 1,
                (Err(column), _) => {
                    return Err(table.fault(row.number, catalog.unknown(row.get(column))));
                }
                (Ok(ids), None) => pairings.push(&ids[..2], ids.get(2).copied()),
                (Ok(_), Some(column)) if row.get(column).is_empty() => {
                    return Err(table.fault(row.number, "the outfit is blank"));
                }
                (Ok(ids), Some(column)) => {
                    let members = outfits
                        .entry(table::id(row.get(column)).into())
                        .or_default();
                    members.extend(ids);
                    if members.len() > MAX_OUTFIT {
                        return Err(table.fault(
                            row.number,
                            format!(
                                "{:?} is past the limit of {MAX_OUTFIT} items",
                                row.get(column)
                            ),
                        ));
                    }
                }
            }
        }
        outfits
            .into_values()
            .for_each(|members| pairings.push(members, None));
        if pairings.is_empty() {
            return Err(Error::file(
                &table.path,
                "no row of it names the catalogue's items",
            ));
        }
        Ok(pairings)
    }

    /// The number of pairs, triplets or outfits.
    pub fn len(&self) -> usize {
        self.sets.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    /// The ids in each pair or outfit, without negatives.
    pub fn iter(&self) -> impl Iterator<Item = Vec<&str>> {
        self.sets.iter().map(|set| {
            set.iter()
                .map(|&id| self.ids[id as usize].as_str())
                .collect()
        })
    }

    /// Rows that were skipped for their unknown ids.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// Makes items that have no role tops or bottoms, by where they stand in pairs or triplets.
    pub fn assign_roles(&self, catalog: &mut Catalog) {
        let pairs = self
            .sets
            .iter()
            .filter(|set| set.len() == 2)
            .flat_map(|pair| [(pair[0], "top"), (pair[1], "bottom")]);
        let roles: HashMap<_, _> = pairs
            .chain(self.negatives.iter().map(|&id| (id, "bottom")))
            .collect();
        for (id, role) in roles {
            if let Some(position) = catalog.position(&self.ids[id as usize]) {
                catalog.items[position]
                    .record
                    .role
                    .get_or_insert_with(|| role.into());
            }
        }
    }

    /// The catalogue's position for each id, where it has the item.
    pub(crate) fn positions(&self, catalog: &Catalog) -> impl Iterator<Item = Result<usize, &str>> {
        self.ids
            .iter()
            .map(|id| catalog.position(id).ok_or(id.as_str()))
    }
}

struct Layout {
    headed: bool,
    outfit: Option<usize>,
    /// One column with `outfit`, and otherwise two or three.
    items: Vec<usize>,
}

impl Layout {
    fn find(table: &Table, catalog: &Catalog, options: &PairingOptions) -> Result<Self> {
        let chosen = options.outfit_column.is_some() || options.item_column.is_some();
        if let Some((top, bottom)) = table
            .column(&["top"])
            .zip(table.column(&["bottom"]))
            .filter(|_| !chosen)
        {
            return Ok(Self {
                headed: true,
                outfit: None,
                items: [top, bottom]
                    .into_iter()
                    .chain(table.column(&["negative"]))
                    .collect(),
            });
        }
        let outfit = table.chosen_column(options.outfit_column.as_deref(), GROUP)?;
        let sample = table.rows(false).take(1000).collect::<Result<Vec<Row>>>()?;
        let others = || (0..table.header.cells().count()).filter(|&column| Some(column) != outfit);
        let hits = |column: usize| {
            sample
                .iter()
                .filter(|row| catalog.get(row.get(column)).is_some())
                .count()
        };
        let most = others().map(hits).max().unwrap_or(0).max(1);
        let with_ids: Vec<_> = others()
            .filter(|&column| 2 * hits(column) >= most)
            .collect();
        let item = table
            .chosen_column(options.item_column.as_deref(), ITEM)?
            .filter(|item| chosen || with_ids.contains(item));
        let headed = item.or(outfit).is_some()
            || !with_ids
                .iter()
                .any(|&column| catalog.get(table.header.get(column)).is_some());
        let item = match (item, &with_ids[..]) {
            (None, [_, _] | [_, _, _]) if outfit.is_none() => {
                return Ok(Self {
                    headed,
                    outfit,
                    items: with_ids,
                });
            }
            (Some(item), _) | (None, &[item]) => item,
            (None, []) => return Err(table.lacks("column with the catalogue's ids")),
            _ => return Err(table.lacks("one column of items, so name the one to use")),
        };
        let filled: Vec<_> = others()
            .filter(|&column| column != item && !table.header.get(column).is_empty())
            .collect();
        // Shopify's order export calls the order's number `Name`.
        let shopify = || table.column(&["lineitem sku"]).and(table.column(&["name"]));
        let outfit = outfit
            .or_else(shopify)
            .or(filled.first().copied().filter(|_| filled.len() == 1));
        let outfit = outfit.ok_or_else(|| {
            table.lacks("clear column for the outfit or order, so name the one to use")
        })?;
        Ok(Self {
            headed,
            outfit: Some(outfit),
            items: vec![item],
        })
    }
}
