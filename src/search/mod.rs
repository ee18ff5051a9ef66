//! Ranking a catalogue: recommendations, replacements, whole outfits and similar items.

mod beam;
mod block;
mod brief;
mod clause;
mod complete;
mod condition;
mod coverage;
#[cfg(feature = "postgres")]
mod database;
mod export;
mod field;
mod filter;
mod index;
mod looks;
mod merit;
mod options;
mod page;
mod pool;
mod ranking;
mod recommend;
mod recommender;
mod results;
mod shelf;
mod similar;
mod suggest;
mod summary;

pub use condition::Condition;
pub use coverage::Coverage;
#[cfg(feature = "postgres")]
pub use database::{Database, Synced};
pub use export::QueryVectors;
pub(crate) use field::{has_element, is_layer};
pub(crate) use filter::{Allowed, Filter};
pub use looks::{ItemLooks, Looks, LooksOptions};
pub(crate) use options::Preference;
pub use options::{Query, Search};
pub(crate) use pool::install;
pub use recommender::Recommender;
pub use results::{Completion, Found, Look, Match, Rank};
pub use similar::{Likeness, Similarity};
pub use suggest::Suggestions;
