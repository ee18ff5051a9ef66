//! Reads what a shop's own words say about a product.
//!
//! A schema's [`Term`]s say what words mean. The [`Lexicon`] finds them in a text, and a
//! [`Phrase`] is what they mean together.

mod lexicon;
mod phrase;
mod term;
mod tokens;

pub(crate) use lexicon::{Lexicon, Noun};
pub(crate) use phrase::{Head, Phrase, main_fibre};
pub use term::Term;
pub(crate) use tokens::plain_words;
