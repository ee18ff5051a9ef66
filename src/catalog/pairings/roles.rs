//! Roles for items of which nothing is known but where they stand in pairs.

use super::Pairings;
use crate::catalog::{Catalog, Item};
use crate::schema::Schema;

/// The roles of a pair's first and second items, where the headers name none.
pub const FIRST: &str = "top";
pub const SECOND: &str = "bottom";

impl Pairings {
    /// Gives a role to each item that has no other way to one, by the column that it stands in: the
    /// role that the header names, or else top and bottom for a pair's first and second items.
    ///
    /// An item's own role, category, words or photo always come first. An outfit's order says
    /// nothing, and nor does that of pairs whose known roles show them to be in no order.
    pub fn assign_roles(&self, catalog: &mut Catalog) {
        let mut unknown = Vec::new();
        let mut in_order = 0;
        let mut out_of_order = 0;
        for (&id, &suggested) in &self.column_roles {
            let Some(position) = catalog.position(self.id(id)) else {
                continue;
            };
            let item = catalog.at(position);
            match known_role(item) {
                Some(role) if is_like(&role, suggested) => in_order += 1,
                Some(_) => out_of_order += 1,
                None if has_a_photo_to_tell(item) => {}
                None => unknown.push((position, suggested)),
            }
        }
        if unknown.is_empty() || 4 * out_of_order > in_order {
            return;
        }
        for (position, role) in unknown {
            catalog.items[position].record.role = Some(role.into());
        }
        // A schema that is inferred from a catalogue with roles takes none from its categories.
        for item in &mut catalog.items {
            if item.record.role.is_none() {
                item.record.role = known_role(item);
            }
        }
    }
}

/// An item's role, from its representation, its role column, or its category and words.
pub fn known_role(item: &Item) -> Option<String> {
    if let Some(garment) = item.representation() {
        return Some(garment.role().into());
    }
    let schema = Schema::builtin();
    match item.given(&schema, |_, _| ()).settled_role(&schema) {
        Some(role) => Some(schema.roles()[role].name.clone()),
        None => item.record.role.clone(),
    }
}

fn has_a_photo_to_tell(item: &Item) -> bool {
    item.embedding().is_some() || item.photo().is_some_and(|photo| photo.exists())
}

/// Data sets put jackets among their tops, and the paper's puts dresses among its bottoms.
fn is_like(role: &str, suggested: &str) -> bool {
    role == suggested || (role == "outerwear" && suggested == FIRST) || role == "dress"
}
