//! The choice of code to run the encoder on.

use burn::tensor::Device;
use serde::{Deserialize, Serialize};

#[cfg(target_arch = "x86_64")]
use super::packed::{Isa, Packed};
use super::plain::Plain;
use super::portable::Portable;
use crate::simd::{InstructionSet, Simd};

/// The code that runs the encoder. By default it is the last of these that the device has, up to
/// [`Kernel::Int8`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kernel {
    /// Plain Burn tensor code. Every device but [`cpu`](crate::cpu) uses this.
    Burn,
    /// Packed `f32`, on any CPU.
    Portable,
    /// bf16 on AVX-512.
    Bf16,
    /// Rotated bytes, with bf16 or `f32` where precision matters most. It runs on every
    /// [`InstructionSet`] but the generic one.
    Int8,
    /// bf16 on Intel AMX, under Linux. It has run only on emulated instructions, so it is used
    /// only when [`max_kernel`](crate::EncoderBuilder::max_kernel) asks for it.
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
    /// The fastest that the device has with these instructions, up to `limit`.
    pub fn choose(device: &Device, limit: Kernel, simd: Simd) -> Self {
        if limit == Kernel::Burn || !crate::device::is_native(device) {
            return Self::Plain(Plain::new(device));
        }
        #[cfg(target_arch = "x86_64")]
        if simd.instruction_set() == InstructionSet::Avx512Vnni {
            // Looking for AMX asks Linux for a permission, so it is done only when it is wanted.
            if limit == Kernel::Amx
                && let Some(isa) = Isa::amx()
            {
                return Self::Packed(Packed { isa, bytes: None });
            }
            if limit >= Kernel::Bf16
                && let Some(isa) = Isa::avx512()
            {
                let bytes = (limit >= Kernel::Int8).then_some(simd);
                return Self::Packed(Packed { isa, bytes });
            }
        }
        let has_bytes = limit >= Kernel::Int8 && simd.instruction_set() != InstructionSet::Generic;
        Self::Portable(Portable {
            bytes: has_bytes.then_some(simd),
        })
    }

    pub fn kernel(&self) -> Kernel {
        match self {
            Self::Plain(_) => Kernel::Burn,
            Self::Portable(ops) if ops.bytes.is_some() => Kernel::Int8,
            Self::Portable(_) => Kernel::Portable,
            #[cfg(target_arch = "x86_64")]
            Self::Packed(ops) if ops.isa.is_amx() => Kernel::Amx,
            #[cfg(target_arch = "x86_64")]
            Self::Packed(ops) if ops.bytes.is_some() => Kernel::Int8,
            #[cfg(target_arch = "x86_64")]
            Self::Packed(_) => Kernel::Bf16,
        }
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
    use std::io::Write;

    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::encoder::ops::{Activation, Ops, Precision, Shape};
    use crate::math::{dot, squared_distance};

    /// Seeded sizes, and the seed of the values.
    #[derive(Clone, Copy, Debug)]
    struct Case {
        seed: u64,
        queries: usize,
        keys: usize,
        width: usize,
        hidden: usize,
    }

    impl Case {
        fn new(seed: u64) -> Self {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            Self {
                seed,
                queries: random.random_range(1..70),
                keys: random.random_range(1..70),
                width: 64 * random.random_range(1..=4),
                hidden: [64, 192, 256, 512][random.random_range(0..4)],
            }
        }
    }

    fn noise(random: &mut ChaCha8Rng, count: usize, scale: f32) -> Vec<f32> {
        (0..count)
            .map(|_| random.random_range(-scale..scale))
            .collect()
    }

    fn linear<O: Ops>(
        ops: &O,
        random: &mut ChaCha8Rng,
        inputs: usize,
        outputs: usize,
        precision: Precision,
    ) -> O::Linear {
        let weight = noise(random, outputs * inputs, 2.0 / (inputs as f32).sqrt());
        ops.new_linear(weight, noise(random, outputs, 0.2), precision)
    }

    /// Runs every operation in a chain, and returns the whole stream.
    fn chain<O: Ops>(ops: &O, case: Case) -> Vec<f32> {
        let Case { width, hidden, .. } = case;
        let random = &mut ChaCha8Rng::seed_from_u64(case.seed);
        let shape = Shape {
            sequences: 1,
            tokens: case.queries,
            width,
        };
        let memory_shape = Shape {
            sequences: 1,
            tokens: case.keys,
            width: 2 * width,
        };
        let mut stream = O::Stream::default();
        let [mut queries, mut memory, mut narrow, mut wide] = Default::default();
        let count = case.queries * width;
        ops.set_stream(&noise(random, count, 0.1), shape, &mut stream);
        ops.set_operand(&noise(random, count, 2.0), shape, &mut queries);
        let remembered = noise(random, case.keys * 2 * width, 2.0);
        ops.set_operand(&remembered, memory_shape, &mut memory);
        let norm = ops.new_norm(noise(random, width, 2.0), noise(random, width, 0.5));
        let out = linear(ops, random, width, width, Precision::Coarse);
        let up = linear(ops, random, width, hidden, Precision::Coarse);
        let down = linear(ops, random, hidden, width, Precision::Coarse);
        let key_value = linear(ops, random, width, 2 * width, Precision::Fine);

        ops.attend(&queries, &memory, width, &mut narrow);
        ops.accumulate(&mut narrow, &out, &mut stream);
        ops.norm(&stream, &norm, &mut narrow);
        ops.project(&mut narrow, &up, Activation::Gelu, &mut wide);
        ops.accumulate(&mut wide, &down, &mut stream);
        ops.norm(&stream, &norm, &mut narrow);
        ops.project(&mut narrow, &key_value, Activation::Identity, &mut memory);
        ops.attend(&queries, &memory, width, &mut narrow);
        ops.accumulate(&mut narrow, &out, &mut stream);

        let mut copy = O::Stream::default();
        ops.copy_stream(&stream, &mut copy);
        let tokens = ops.read_sequence(&copy, 0).unwrap();
        assert_eq!(ops.last_tokens(&stream).unwrap(), tokens[count - width..]);
        tokens
    }

    #[allow(clippy::explicit_write, reason = "the test harness hides `eprintln!`")]
    fn check_against_burn(kernel: Kernel, simd: Simd, tolerance: f32) {
        let ops = AnyOps::choose(&crate::cpu(), kernel, simd);
        if ops.kernel() != kernel {
            writeln!(std::io::stderr(), "skipped {kernel:?}: this CPU lacks it").unwrap();
            return;
        }
        for case in (0..16).map(Case::new) {
            let expected = chain(&Plain::new(&crate::cpu()), case);
            let found = with_ops!(&ops, ops => chain(ops, case));
            let error = (squared_distance(&found, &expected) / dot(&expected, &expected)).sqrt();
            assert!(error < tolerance, "{kernel:?} {simd:?} {case:?}: {error}");
        }
    }

    #[test]
    fn every_kernel_matches_burn_on_odd_shapes() {
        check_against_burn(Kernel::Portable, Simd::best(), 1e-5);
        check_against_burn(Kernel::Bf16, Simd::best(), 0.01);
        check_against_burn(Kernel::Amx, Simd::best(), 0.01);
        for simd in Simd::all_for_test() {
            if simd.instruction_set() != InstructionSet::Generic {
                check_against_burn(Kernel::Int8, simd, 0.03);
            }
        }
    }
}
