//! A shelf against a plain scan, on every instruction set that this CPU has.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::math;

/// Makes vectors with heavy tails.
struct Vectors {
    random: ChaCha8Rng,
    width: usize,
    /// Whether they all lie far from the origin.
    shifted: bool,
    /// Whether their elements are whole numbers, which makes scores tie.
    whole: bool,
}

impl Vectors {
    fn make(&mut self, count: usize) -> Vec<f32> {
        let mut values = Vec::new();
        for _ in 0..count * self.width {
            let mut value = self.random.random_range(-2.0..2.0f32).powi(3);
            if self.shifted {
                value += 9.0;
            }
            values.push(if self.whole { value.round() } else { value });
        }
        values
    }
}

fn accept(number: usize, slot: usize) -> bool {
    !(number + slot).is_multiple_of(3)
}

fn plain_scan(shelf: &Shelf, request: &Request, number: usize) -> Vec<Ranked> {
    let mut all = Vec::new();
    for slot in 0..shelf.len() {
        let latent = shelf.latent(slot);
        let allowed = request.allowed[slot / 64] >> (slot % 64) & 1 == 1;
        let gate = request.gate.as_ref();
        let passes = gate.is_none_or(|gate| math::dot(gate.vector, latent) >= gate.least);
        if allowed && passes && accept(number, slot) {
            let score = math::dot(request.vector, latent);
            all.push(Ranked { score, slot });
        }
    }
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut members = HashMap::new();
    let mut list = Vec::new();
    for hit in all {
        if let Some(cap) = request.cap {
            let count = members.entry(cap.groups[hit.slot]).or_insert(0);
            *count += 1;
            if *count > cap.most {
                continue;
            }
        }
        list.push(hit);
    }
    list.truncate(request.k);
    list
}

fn check(vectors: &mut Vectors, count: usize, request_count: usize) {
    let width = vectors.width;
    let latents = vectors.make(count);
    let added = vectors.make(1);
    let queries = vectors.make(request_count);
    let gate_vector = vectors.make(1);
    let random = &mut vectors.random;
    let groups: Vec<u32> = (0..count).map(|_| random.random_range(0..9)).collect();
    let everything = vec![u64::MAX; count.div_ceil(64)];
    let mut sparse = vec![0; everything.len()];
    for _ in 0..count / 20 {
        let slot = random.random_range(0..count);
        sparse[slot / 64] |= 1 << (slot % 64);
    }

    let mut requests = Vec::new();
    for vector in queries.chunks(width) {
        // The gate's line is a real score, so that a slot lies exactly on it.
        let least = math::dot(
            &gate_vector,
            &latents[random.random_range(0..count) * width..][..width],
        );
        requests.push(Request {
            vector,
            k: [0, 1, 10, 32, 200, usize::MAX][random.random_range(0..6)],
            allowed: [&everything, &sparse][random.random_range(0..2)],
            gate: random.random_bool(0.5).then_some(Gate {
                vector: &gate_vector,
                least,
            }),
            cap: random.random_bool(0.5).then_some(Cap {
                groups: &groups,
                most: random.random_range(1..30),
            }),
        });
    }

    for simd in Simd::all_for_test() {
        let mut shelf = Shelf::with_simd(simd, width, latents.clone(), &queries);
        shelf.swap_remove(count / 3);
        shelf.push(&added);
        shelf.swap_remove(count - 1);
        let mut expected = Vec::new();
        for (number, request) in requests.iter().enumerate() {
            expected.push(plain_scan(&shelf, request, number));
        }
        assert!(shelf.search(&requests, accept) == expected, "{simd:?}");
        assert!(shelf.share_blocks(&requests, 3, &accept) == expected);
        if !requests.is_empty() {
            assert!(shelf.share_requests(&requests, 3, &accept) == expected);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 30,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn it_equals_a_plain_scan(
        seed: u64,
        count in prop_oneof![2..3000usize, 1023..1027usize],
        width in 1..140usize,
        requests in prop_oneof![0..3usize, 0..40usize],
        shifted: bool,
        whole: bool,
    ) {
        let random = ChaCha8Rng::seed_from_u64(seed);
        check(&mut Vectors { random, width, shifted, whole }, count, requests);
    }
}
