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

// Each module lists its public names itself, in the `pub use` lines at its top.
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
mod manual {
    #[doc = include_str!("../docs/attributes.md")]
    struct Attributes;
    #[doc = include_str!("../docs/catalogues.md")]
    struct Catalogues;
    #[doc = include_str!("../docs/explanations.md")]
    struct Explanations;
    #[doc = include_str!("../docs/exports.md")]
    struct Exports;
    #[doc = include_str!("../docs/outfits.md")]
    struct Outfits;
    #[doc = include_str!("../docs/people.md")]
    struct People;
    #[doc = include_str!("../docs/photos.md")]
    struct Photos;
    #[cfg(feature = "postgres")]
    #[doc = include_str!("../docs/postgres.md")]
    struct Postgres;
    #[doc = include_str!("../docs/search.md")]
    struct Search;
    #[doc = include_str!("../docs/serving.md")]
    struct Serving;
    #[doc = include_str!("../docs/shop.md")]
    struct Shop;
    #[doc = include_str!("../docs/wardrobe.md")]
    struct Wardrobe;
    #[doc = include_str!("../docs/weights.md")]
    struct Weights;
}
