#![doc = include_str!("../README.md")]

mod catalog;
mod classifier;
mod dataset;
mod device;
mod encoder;
mod error;
mod facts;
mod finder;
#[cfg(feature = "download")]
mod http;
mod math;
mod metrics;
mod model;
mod optimiser;
mod photo;
mod progress;
mod ratings;
mod report;
mod representation;
pub mod schema;
mod search;
mod simd;
mod store;
mod train;
mod wardrobe;

pub use burn;
pub use burn::tensor::Device;
pub use image;

pub use catalog::*;
pub use classifier::*;
pub use device::*;
pub use encoder::*;
pub use error::*;
pub use facts::*;
pub use finder::*;
pub use metrics::*;
pub use model::*;
pub use photo::*;
pub use progress::*;
pub use ratings::*;
pub use report::*;
pub use representation::*;
#[doc(no_inline)]
pub use schema::Schema;
pub use search::*;
pub use train::*;
pub use wardrobe::*;

/// The code in the manual is compiled as tests.
#[cfg(all(doctest, feature = "words"))]
#[doc = concat!(include_str!("../docs/attributes.md"), include_str!("../docs/search.md"))]
struct Manual;
