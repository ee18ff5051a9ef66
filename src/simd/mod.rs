//! Matrix products on bytes, for the encoder and for searches.
//!
//! A CPU multiplies bytes about four times as fast as `f32`. This module rounds vectors to bytes
//! (`quantise`), rotates them first where they have outliers (`rotate`), and multiplies them
//! (`product`). Those are written once. The few instructions that differ between CPUs are behind
//! the traits in `tile` and `rotate`, and [`Simd`] chooses among them at run time.
//!
//! `rten-gemm`'s byte kernels are not used, because they have none for AVX-VNNI, and on AVX2
//! they widen every product at once, which costs half of the speed.
//!
//! The module depends on `std` alone, so that `.ci/arm` can build its tests by themselves.

#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod arm;
#[allow(unsafe_code)]
mod dispatch;
mod product;
mod quantise;
#[allow(unsafe_code)]
mod rotate;
#[cfg(test)]
mod tests;
#[allow(unsafe_code)]
mod tile;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

pub use dispatch::{InstructionSet, Simd};
pub use product::{Columns, Rows};
pub use quantise::{Side, quantise};
pub use rotate::RUN;
pub use tile::{PANEL, Sums, prefetch};
