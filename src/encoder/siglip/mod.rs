//! SigLIP's image and text towers, written once over [`Ops`](super::ops::Ops).
//!
//! Sizes come from the tensors' shapes, and names follow the published checkpoint.

mod image;
mod loader;
#[cfg(feature = "words")]
mod text;
mod transformer;

pub use image::{ImageModel, ImageTower};
#[cfg(feature = "words")]
pub use text::{TextModel, TextTower};
pub use transformer::Model;
