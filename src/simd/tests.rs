//! Every instruction set that this CPU has, against plain arithmetic.

use super::*;

/// Seeded values between -1 and 1.
fn noise(seed: u32, count: usize) -> Vec<f32> {
    let mut state = seed;
    let mut values = Vec::with_capacity(count);
    for _ in 0..count {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        values.push((state >> 8) as f32 / 8_388_608.0 - 1.0);
    }
    values
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Checks that the kernel's sums are exactly those of the bytes, and close to those of the floats.
fn check_product(simd: Simd, left: &[f32], right: &[f32], depth: usize) {
    let mut rows = Rows::default();
    let mut bytes = vec![0; right.len()];
    let right_step = simd.run(
        #[inline(always)]
        || {
            for row in left.chunks(depth) {
                rows.push(simd, row);
            }
            quantise(simd, Side::Right, right, depth, &mut bytes)
        },
    );
    let columns = Columns::new(simd, &bytes, depth);
    let mut sums = vec![[0; PANEL]; rows.steps().len()];
    for (column, vector) in right.chunks(depth).enumerate() {
        if column % PANEL == 0 {
            columns.multiply(column / PANEL, &rows, 0, &mut sums);
        }
        for (row, values) in left.chunks(depth).enumerate() {
            let mut expected = 0;
            for (left, &right) in rows.rounded(row).zip(&bytes[column * depth..]) {
                expected += i32::from(left) * i32::from(right as i8);
            }
            assert_eq!(sums[row][column % PANEL], expected, "{simd:?} {depth}");
            let estimate = expected as f32 * rows.steps()[row] * right_step;
            let error = (estimate - dot(values, vector)).abs();
            // No value is over 1, and rounding moves each by at most half a step.
            let steps = rows.steps()[row] + right_step;
            assert!(steps < 0.07, "{simd:?} rounds too coarsely");
            assert!(error < 0.51 * steps * depth as f32, "{simd:?}: {error}");
        }
    }
}

#[test]
fn every_kernel_multiplies_exactly_on_odd_shapes() {
    for simd in Simd::all_for_test() {
        for depth in [4, 60, 64, 132, 768] {
            for rows in [1, 2, 7, 13, 23] {
                let left = noise(rows as u32, rows * depth);
                let right = noise(depth as u32, (30 + rows) * depth);
                check_product(simd, &left, &right, depth);
            }
        }
    }
}

#[test]
fn every_kernel_multiplies_vectors_that_line_up_without_overflow() {
    const DEPTH: usize = 192;
    for simd in Simd::all_for_test() {
        for filled in 1..=DEPTH {
            let mut vectors = vec![0.0; 2 * DEPTH];
            vectors[..filled].fill(1.0);
            vectors[DEPTH..][..filled].fill(-1.0);
            check_product(simd, &vectors, &vectors, DEPTH);
        }
    }
}

#[test]
fn every_kernel_marks_the_greater_sums() {
    let sums: Sums = std::array::from_fn(|column| column as i32 - 8);
    for simd in Simd::all_for_test() {
        let marks = [i32::MIN, -5, 22].map(|bound| simd.mark_greater(&sums, bound));
        assert_eq!(marks, [u32::MAX, u32::MAX << 4, 1 << 31], "{simd:?}");
    }
}

#[test]
fn the_rotation_keeps_products_and_spreads_an_outlier() {
    for simd in Simd::all_for_test() {
        let mut first = noise(1, 2 * RUN);
        let mut second = noise(2, 2 * RUN);
        let mut spike = vec![0.0; RUN];
        spike[77] = 16.0;
        let before = dot(&first, &second);
        for vector in [&mut first, &mut second, &mut spike] {
            simd.rotate(vector);
        }
        assert!((dot(&first, &second) - before).abs() < 1e-3);
        assert!(spike.iter().all(|value| value.abs() == 1.0));
    }
}

/// The check under emulation would mean nothing if it fell back to the generic kernel.
#[test]
fn the_expected_instruction_set_is_found() {
    if let Ok(expected) = std::env::var("SARTOR_EXPECTED_INSTRUCTIONS") {
        assert_eq!(format!("{:?}", Simd::best().instruction_set()), expected);
    }
    assert!(Simd::best().instruction_set().is_available());
}
