//! The choice of code to run the encoder on.

use burn::tensor::Device;

#[cfg(target_arch = "x86_64")]
use super::packed::{Isa, Packed};
use super::plain::Plain;
use super::portable::Portable;

/// The code that runs the encoder, slowest first. By default the fastest that the device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kernel {
    /// Plain Burn tensor code. Every device but [`cpu`](crate::cpu) uses this.
    Burn,
    /// Packed `f32`, on any CPU.
    Portable,
    /// bf16 on AVX-512.
    Bf16,
    /// Rotated int8 on AVX-512, with bf16 where precision matters most.
    Int8,
    /// bf16 on Intel AMX, under Linux.
    Amx,
}

/// The operations for a [`Kernel`].
pub enum AnyOps {
    Plain(Plain),
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Packed(Packed),
}

impl AnyOps {
    /// The fastest that the device has, up to `limit`.
    pub fn choose(device: &Device, limit: Kernel) -> (Kernel, Self) {
        if limit == Kernel::Burn || !crate::device::is_native(device) {
            return (Kernel::Burn, Self::Plain(Plain::new(device)));
        }
        #[cfg(target_arch = "x86_64")]
        {
            if let Some(isa) = (limit >= Kernel::Amx).then(Isa::amx).flatten() {
                return (Kernel::Amx, Self::Packed(Packed { isa, int8: false }));
            }
            if let Some(isa) = Isa::avx512().filter(|_| limit >= Kernel::Bf16) {
                return (
                    limit.min(Kernel::Int8),
                    Self::Packed(Packed {
                        isa,
                        int8: limit >= Kernel::Int8,
                    }),
                );
            }
        }
        (Kernel::Portable, Self::Portable(Portable))
    }
}

/// Evaluates `$body` with `$ops` bound to whichever operations an [`AnyOps`] holds.
macro_rules! with_ops {
    ($any:expr, $ops:ident => $body:expr) => {
        match $any {
            AnyOps::Plain($ops) => $body,
            AnyOps::Portable($ops) => $body,
            #[cfg(target_arch = "x86_64")]
            AnyOps::Packed($ops) => $body,
        }
    };
}
pub(super) use with_ops;

#[cfg(all(test, feature = "flex"))]
mod tests {
    use proptest::prelude::*;
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::encoder::ops::{Activation, Ops, Precision};
    use crate::math::{dot, squared_distance};

    /// Every operation in a chain, on seeded values. Returns the stream after each half.
    fn chain<O: Ops>(
        ops: &O,
        seed: u64,
        [queries, keys, width, hidden]: [usize; 4],
    ) -> [Vec<f32>; 2] {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut values = |count, scale: f32| {
            (0..count)
                .map(|_| random.random_range(-scale..scale))
                .collect::<Vec<_>>()
        };
        let (mut stream, mut query, mut memory, mut narrow, mut wide) = Default::default();
        ops.set_operand(
            &values(queries * width, 2.0),
            [1, queries, width],
            &mut query,
        );
        ops.set_operand(
            &values(keys * width * 2, 2.0),
            [1, keys, width * 2],
            &mut memory,
        );
        ops.set_stream(
            &values(queries * width, 0.1),
            [1, queries, width],
            &mut stream,
        );
        let norm = ops.new_norm(values(width, 2.0), values(width, 0.5));
        let [out, up, down] =
            [(width, width), (hidden, width), (width, hidden)].map(|(outputs, inputs)| {
                ops.new_linear(
                    values(outputs * inputs, 3.0 / (inputs as f32).sqrt()),
                    values(outputs, 0.2),
                    Precision::Coarse,
                )
            });
        ops.attend(&query, &memory, width, &mut narrow);
        ops.accumulate(&mut narrow, &out, &mut stream);
        let attended = ops.last_tokens(&stream).unwrap();
        // Attending again mixes every row into the last one, which is the one that can be read.
        ops.norm(&stream, &norm, &mut narrow);
        ops.project(&mut narrow, &up, Activation::Gelu, &mut wide);
        ops.accumulate(&mut wide, &down, &mut stream);
        ops.norm(&stream, &norm, &mut narrow);
        let key_value = ops.new_linear(
            values(2 * width * width, 0.1),
            values(2 * width, 0.1),
            Precision::Fine,
        );
        ops.project(&mut narrow, &key_value, Activation::Identity, &mut memory);
        ops.attend(&query, &memory, width, &mut narrow);
        ops.accumulate(&mut narrow, &out, &mut stream);
        [attended, ops.last_tokens(&stream).unwrap()]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_kernel_matches_burn_on_odd_shapes(
            seed: u64, queries in 1..70usize, keys in 1..70usize, heads in 1..=4usize, hidden in prop::sample::select(&[64, 192, 256, 512]),
        ) {
            let sizes = [queries, keys, heads * 64, hidden];
            let expected = chain(&Plain::new(&crate::cpu()), seed, sizes);
            for (limit, tolerance) in [(Kernel::Portable, 1e-5), (Kernel::Bf16, 0.01), (Kernel::Int8, 0.03), (Kernel::Amx, 0.03)] {
                let (kernel, ops) = AnyOps::choose(&crate::cpu(), limit);
                for (found, expected) in with_ops!(ops, ops => chain(&ops, seed, sizes)).iter().zip(&expected) {
                    let error = (squared_distance(found, expected) / dot(expected, expected)).sqrt();
                    prop_assert!(error < tolerance, "{kernel:?} is off by {error}");
                }
            }
        }
    }
}
