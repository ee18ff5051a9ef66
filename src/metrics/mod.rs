//! How good a model or a classifier is.

mod attributes;
mod blanks;
mod ranking;
mod ratings;
mod statistics;

pub use attributes::{AttributeEvaluation, AttributeFigures, evaluate_attributes};
pub use blanks::{BlanksEvaluation, evaluate_blanks};
pub use ranking::{Evaluation, evaluate};
pub use ratings::{RatingsEvaluation, evaluate_ratings};
