#![doc = include_str!("../README.md")]

mod catalog;
mod classifier;
mod device;
mod encoder;
mod error;
mod math;
mod metrics;
mod model;
mod optimiser;
mod photo;
mod progress;
mod report;
mod representation;
pub mod schema;
mod search;
mod store;
mod train;

pub use burn;
pub use burn::tensor::Device;
pub use image;

pub use catalog::{
    Blanks, Catalog, Columns, DescribeOptions, Described, Item, PairingOptions, Pairings,
    UnknownLabel,
};
pub use classifier::AttributeClassifier;
#[cfg(any(feature = "flex", feature = "ndarray"))]
pub use device::cpu;
pub use device::gpu;
#[cfg(feature = "ndarray")]
pub use device::ndarray;
pub use encoder::{Embedding, Encoder, EncoderBuilder, Kernel};
pub use error::{Cause, Error, Result};
pub use metrics::{
    AttributeEvaluation, AttributeFigures, BlanksEvaluation, Evaluation, evaluate,
    evaluate_attributes, evaluate_blanks,
};
pub use model::{
    CompatibilityModel, Contribution, Cue, Discordant, DiscordantRule, Explanation,
    NearestPrototype, OutfitExplanation, OutfitScore, Prototype, Recipe, Score,
};
pub use photo::Photo;
pub use progress::{Progress, Stage};
pub use report::Report;
pub use representation::{Labels, Segment, SemanticRepresentation, State};
#[doc(no_inline)]
pub use schema::Schema;
pub use search::{Completion, Found, Query, Recommender, Search, Suggestions};
pub use train::{Epoch, TrainOptions, Trained, train, train_with};

/// The code in the manual is compiled as tests.
#[cfg(all(doctest, feature = "words"))]
#[doc = concat!(include_str!("../docs/attributes.md"), include_str!("../docs/search.md"))]
struct Manual;
