//! Outfits, plans and purchases on a page, with their photos.

use super::{Chosen, DayOutfit, Plan, Purchase, Taste};
use crate::catalog::{Catalog, Item};
use crate::report::Report;

/// A page shows this many of the outfits that a purchase adds.
const OUTFITS_OF_A_PURCHASE: usize = 2;
/// A page shows this many of the items that a person should like most.
const FAVOURITES: usize = 5;

/// The catalogue's item for each chosen garment, with its caption.
fn cards<'a>(chosen: &[Chosen], catalog: &'a Catalog) -> Vec<(&'a Item, String)> {
    let mut cards = Vec::new();
    for garment in chosen {
        if let Some(item) = catalog.get(&garment.id) {
            cards.push((item, garment.description.clone()));
        }
    }
    cards
}

impl Report {
    /// Adds an outfit of a catalogue's items, and what it lacks. `name` starts its heading.
    pub fn day_outfit(self, name: &str, outfit: &DayOutfit, catalog: &Catalog) -> Self {
        let heading = format!("{name}: {}", outfit.headline());
        let page = self.items(&heading, cards(&outfit.items, catalog));
        match outfit.missing_note() {
            Some(note) => page.note(note),
            None => page,
        }
    }

    /// Adds the outfit of each day of a plan.
    pub fn plan(mut self, plan: &Plan, catalog: &Catalog) -> Self {
        for (number, outfit) in plan.days.iter().enumerate() {
            self = self.day_outfit(&format!("Day {}", number + 1), outfit, catalog);
        }
        self
    }

    /// Adds all the garments that a plan needs, as a list to pack.
    pub fn suitcase(self, plan: &Plan, catalog: &Catalog) -> Self {
        let heading = format!("Pack these {} garments", plan.items.len());
        self.items(&heading, cards(&plan.items, catalog))
    }

    /// Adds each purchase, beside the best few of the outfits that it adds.
    pub fn purchases(mut self, purchases: &[Purchase], wardrobe: &Catalog, shop: &Catalog) -> Self {
        for purchase in purchases {
            let mut row = Vec::new();
            if let Some(item) = shop.get(&purchase.item.id) {
                row.push((item, "to buy".to_string()));
            }
            let best = purchase.outfits.iter().take(OUTFITS_OF_A_PURCHASE);
            for (number, outfit) in best.enumerate() {
                for (item, description) in cards(&outfit.items, wardrobe) {
                    row.push((item, format!("outfit {}: your {description}", number + 1)));
                }
            }
            self = self.items(&purchase.headline(), row);
        }
        if purchases.is_empty() {
            return self.note("Nothing in the shop adds a good outfit.");
        }
        self
    }

    /// Adds a person's taste in words, with the catalogue's items that they should like most.
    pub fn taste(self, taste: &Taste, catalog: &Catalog) -> Self {
        let mut scored = Vec::new();
        for item in catalog.iter() {
            let score = taste.score(item.representation());
            if score > 0.0 {
                scored.push((item, score));
            }
        }
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut favourites = Vec::new();
        for (item, score) in scored.into_iter().take(FAVOURITES) {
            favourites.push((item, format!("taste {score:+.1}")));
        }
        self.items(&format!("This person {taste}"), favourites)
    }
}
