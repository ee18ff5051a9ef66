//! Row-major matrices, and their product on `rten-gemm`.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::Matrix;

/// One sequence, as `[count, width]`.
#[derive(Default)]
pub struct Tokens {
    pub values: Vec<f32>,
    pub count: usize,
    pub width: usize,
    /// Room for attention's scores and results, head by head.
    pub scratch: Vec<f32>,
}

impl Tokens {
    /// Returns the values, for the caller to overwrite.
    pub fn resize(&mut self, count: usize, width: usize) -> &mut [f32] {
        self.count = count;
        self.width = width;
        self.values.resize(count * width, 0.0);
        &mut self.values
    }

    pub fn columns(&self, first: usize, columns: usize) -> Matrix<'_> {
        view(&self.values[first..], self.count, columns, self.width)
    }
}

/// A matrix whose rows start `stride` values apart.
pub fn view(values: &[f32], rows: usize, columns: usize, stride: usize) -> Matrix<'_> {
    Matrix::from_slice_with_strides([rows, columns], values, [stride, 1])
        .expect("the rows fit their buffer")
}

pub fn multiply(
    out: &mut [f32],
    left: Matrix,
    right: GemmInputB<f32>,
    options: GemmOptions<f32, f32, f32>,
) {
    GemmExecutor::new()
        .gemm(out, GemmInputA::Unpacked(left), right, options)
        .expect("shapes are checked at load");
}
