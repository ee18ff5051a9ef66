//! Dressing one person: for an occasion and the weather, for a week, and to their own taste.
//!
//! `occasions` says what each garment suits, and `needs` what a day asks of an outfit. `closet`
//! scores every pair of the garments at hand, and `compose` searches those for outfits. `outfit`,
//! `plan`, `pack` and `buy` are the calls that users make. `taste` serves any search.

mod buy;
mod closet;
mod compose;
mod day;
mod kind;
mod needs;
mod occasions;
mod openings;
mod outfit;
mod pack;
mod page;
mod per_schema;
mod plan;
mod taste;

pub use buy::Purchase;
pub use day::{Day, Occasion, Weather};
pub use occasions::{OccasionModel, Suitability};
pub use outfit::{Chosen, DayOutfit, Missing};
pub use plan::{Plan, PlanOptions};
pub use taste::{Leaning, PersonalExplanation, Taste, TasteTerm};
