//! The inner loops of the product, written once over the instructions in [`Lanes`].
//!
//! The kernel keeps a tile of sums in registers: a few rows by 16 or 32 columns. At each step it
//! loads four elements of every column, copies four elements of a row into all the lanes of a
//! register, and adds their dot products to that row's sums.

use super::rotate::FloatRegister;

/// The elements of one vector that a step multiplies: four bytes make a 32-bit lane.
pub const STEP_DEPTH: usize = 4;
/// The vectors in a strip, which fill a cache line at each step.
pub const STRIP: usize = 16;
/// The vectors that are multiplied in one call.
pub const PANEL: usize = 2 * STRIP;
/// The steps after which 16-bit sums are widened.
pub const CHUNK_STEPS: usize = 16;
pub const CHUNK_DEPTH: usize = CHUNK_STEPS * STEP_DEPTH;

/// The products of one row with a panel.
pub type Sums = [i32; PANEL];

/// A cache line, with four bytes for each vector of a strip.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Line {
    pub words: [[u8; STEP_DEPTH]; STRIP],
}

impl Line {
    pub const ZERO: Self = Self {
        words: [[0; STEP_DEPTH]; STRIP],
    };
}

/// Two strips, one after the other, and what their sums start from in each chunk.
#[derive(Clone, Copy)]
pub struct Panel<'a> {
    pub lines: &'a [Line],
    pub starts: &'a [Line],
}

/// A vector register of 32-bit lanes, and the instructions that the kernels need of it.
///
/// # Safety
/// Every method needs the CPU to have the implementation's instructions.
pub trait Lanes {
    /// Any bits are a valid value of this type, and its size is `4 * COUNT` bytes.
    type Register: Copy;
    /// The same CPU's register of `f32`.
    type Floats: FloatRegister;
    /// The number of lanes, which divides 16.
    const COUNT: usize;
    /// Whether `add_products` keeps two 16-bit sums in each lane, and not one of 32 bits.
    const NARROW: bool = false;

    /// A register with `word` in every lane.
    unsafe fn splat(word: i32) -> Self::Register;

    /// Adds to each lane of `sums` the products of its four bytes in `left` and in `right`.
    unsafe fn add_products(
        sums: Self::Register,
        left: Self::Register,
        right: Self::Register,
    ) -> Self::Register;

    /// The 32-bit result of a chunk. Narrow sums are added to the `total` of the earlier chunks,
    /// and wide sums have only one chunk.
    #[inline(always)]
    unsafe fn finish(sums: Self::Register, _total: Self::Register) -> Self::Register {
        sums
    }

    /// A bit for each lane in which `values` is greater than `bound`.
    unsafe fn greater(values: Self::Register, bound: Self::Register) -> u32;
}

/// Multiplies all the rows of `left` by a panel, in tiles of up to `ROWS` rows by `WIDE` registers.
///
/// # Safety
/// The CPU has `L`'s instructions.
#[inline(always)]
pub unsafe fn multiply<L: Lanes, const ROWS: usize, const WIDE: usize>(
    left: &[u8],
    panel: Panel,
    out: &mut [Sums],
) {
    let steps = panel.lines.len() / 2;
    let chunks = if L::NARROW {
        steps.div_ceil(CHUNK_STEPS)
    } else {
        1
    };
    assert_eq!(left.len(), out.len() * steps * STEP_DEPTH);
    assert_eq!(panel.starts.len(), 2 * chunks);
    for column in (0..PANEL).step_by(WIDE * L::COUNT) {
        let mut row = 0;
        while row < out.len() {
            let tile = Tile {
                left: &left[row * steps * STEP_DEPTH..],
                panel,
                column,
                number: row / ROWS,
            };
            let out = &mut out[row..];
            // SAFETY: the sizes were checked above, and each arm has as many rows as it takes.
            row += unsafe {
                match out.len() {
                    rows if rows >= ROWS => tile.multiply::<L, ROWS, WIDE>(out),
                    4.. => tile.multiply::<L, 4, WIDE>(out),
                    2.. => tile.multiply::<L, 2, WIDE>(out),
                    _ => tile.multiply::<L, 1, WIDE>(out),
                }
            };
        }
    }
}

struct Tile<'a> {
    /// This starts at the tile's first row.
    left: &'a [u8],
    panel: Panel<'a>,
    column: usize,
    /// How many tiles of these columns came before it.
    number: usize,
}

impl Tile<'_> {
    /// Fills its columns of the first `ROWS` rows of `out`, and returns `ROWS`.
    #[inline(always)]
    unsafe fn multiply<L: Lanes, const ROWS: usize, const WIDE: usize>(
        &self,
        out: &mut [Sums],
    ) -> usize {
        let steps = self.panel.lines.len() / 2;
        let chunks = self.panel.starts.len() / 2;
        let chunk_steps = if L::NARROW { CHUNK_STEPS } else { steps };
        let left = self.left.as_ptr().cast::<i32>();
        // SAFETY: the caller checked that `left` has `ROWS` rows of `steps` words, that `out` has
        // `ROWS` rows, and that the panel has two strips of `steps` lines and `chunks` starts.
        unsafe {
            for chunk in 0..chunks {
                if ROWS > 2 {
                    self.prefetch_next_panel(chunk, chunks);
                }
                let mut sums = [self.load::<L, WIDE>(self.panel.starts, chunk); ROWS];
                let first_step = chunk * chunk_steps;
                for step in first_step..steps.min(first_step + chunk_steps) {
                    let right = self.load::<L, WIDE>(self.panel.lines, step);
                    for (row, sums) in sums.iter_mut().enumerate() {
                        let word = L::splat(left.add(row * steps + step).read_unaligned());
                        // With `lto = "off"`, a `zip` here is not inlined, and is many times slower.
                        for number in 0..WIDE {
                            sums[number] = L::add_products(sums[number], word, right[number]);
                        }
                    }
                }
                if chunk == 0 {
                    self.store::<L, ROWS, WIDE>(&sums, false, out);
                } else {
                    self.store::<L, ROWS, WIDE>(&sums, true, out);
                }
            }
        }
        ROWS
    }

    /// The tile's columns of line `index` in each of the two `strips`.
    #[inline(always)]
    unsafe fn load<L: Lanes, const WIDE: usize>(
        &self,
        strips: &[Line],
        index: usize,
    ) -> [L::Register; WIDE] {
        // SAFETY: `index` is within a strip, and a register lies within one line.
        unsafe {
            let mut registers = [L::splat(0); WIDE];
            for (number, register) in registers.iter_mut().enumerate() {
                let offset = number * L::COUNT;
                let strip = self.column / STRIP + offset / STRIP;
                let line = strips.as_ptr().add(strip * (strips.len() / 2) + index);
                let words = line.cast::<i32>().add(offset % STRIP);
                *register = words.cast::<L::Register>().read();
            }
            registers
        }
    }

    #[inline(always)]
    unsafe fn store<L: Lanes, const ROWS: usize, const WIDE: usize>(
        &self,
        sums: &[[L::Register; WIDE]; ROWS],
        add_to_total: bool,
        out: &mut [Sums],
    ) {
        for (row, sums) in sums.iter().enumerate() {
            for (number, &sums) in sums.iter().enumerate() {
                // SAFETY: `out` has `ROWS` rows, and the tile's columns lie within a panel.
                unsafe {
                    let row = out.as_mut_ptr().add(row).cast::<i32>();
                    let cell = row.add(self.column).cast::<L::Register>().add(number);
                    let total = if add_to_total {
                        cell.read_unaligned()
                    } else {
                        L::splat(0)
                    };
                    cell.write_unaligned(L::finish(sums, total));
                }
            }
        }
    }

    /// Weights come from main memory. Each tile asks for a few lines of the next panel, so that
    /// all of it has arrived when this one is done.
    #[inline(always)]
    fn prefetch_next_panel(&self, chunk: usize, chunks: usize) {
        let lines = self.panel.lines;
        let steps = lines.len() / 2;
        let count = if chunks == 1 { steps / 8 } else { 2 };
        let first = (self.number * chunks + chunk) * count;
        for line in first..steps.min(first + count) {
            for strip in [2, 3] {
                prefetch_line(lines.as_ptr().wrapping_add(strip * steps + line));
            }
        }
    }
}

/// Asks for `values` to be brought into the cache, without waiting for them.
#[inline]
pub fn prefetch(values: &[f32]) {
    for line in values.chunks(size_of::<Line>() / size_of::<f32>()) {
        prefetch_line(line.as_ptr().cast());
    }
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch_line(address: *const Line) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has this instruction, and no address makes it fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
}

/// A bit for each of the sums that is greater than `bound`.
///
/// # Safety
/// The CPU has `L`'s instructions.
#[inline(always)]
pub unsafe fn mark_greater<L: Lanes>(sums: &Sums, bound: i32) -> u32 {
    let mut marks = 0;
    for column in (0..PANEL).step_by(L::COUNT) {
        // SAFETY: a whole register lies within the sums.
        marks |= unsafe {
            let values = sums.as_ptr().add(column).cast::<L::Register>();
            L::greater(values.read_unaligned(), L::splat(bound)) << column
        };
    }
    marks
}

/// Plain arithmetic, for any CPU.
pub struct Generic;

impl Lanes for Generic {
    type Register = [i32; 4];
    type Floats = f32;
    const COUNT: usize = 4;

    #[inline(always)]
    unsafe fn splat(word: i32) -> [i32; 4] {
        [word; 4]
    }

    #[inline(always)]
    unsafe fn add_products(mut sums: [i32; 4], left: [i32; 4], right: [i32; 4]) -> [i32; 4] {
        for lane in 0..4 {
            for shift in [0, 8, 16, 24] {
                let left = (left[lane] >> shift) as u8;
                let left = if cfg!(target_arch = "x86_64") {
                    i32::from(left)
                } else {
                    i32::from(left as i8)
                };
                sums[lane] += left * i32::from((right[lane] >> shift) as i8);
            }
        }
        sums
    }

    #[inline(always)]
    unsafe fn greater(values: [i32; 4], bound: [i32; 4]) -> u32 {
        let mut marks = 0;
        for lane in 0..4 {
            marks |= u32::from(values[lane] > bound[lane]) << lane;
        }
        marks
    }
}
