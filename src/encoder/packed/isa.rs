//! The inner loops of the matrix product, in assembly so that they are as fast in a debug build.

use std::arch::asm;
use std::arch::x86_64::{__cpuid_count, _xgetbv};
use std::marker::PhantomData;

use super::panels::{Floats, Line, PANEL, Panels, Steps, TILE, VECTOR_ROWS};

/// Up to 32 rows of one output panel.
pub type Block = [Floats; 2 * TILE];

/// The instructions that multiply. Holding one proves that the CPU has them, and the AVX-512
/// extensions that the other kernels enable.
#[derive(Clone, Copy, PartialEq)]
pub struct Isa {
    amx: bool,
}

impl Isa {
    pub fn avx512() -> Option<Self> {
        let found = is_x86_feature_detected!("avx512bf16")
            && is_x86_feature_detected!("avx512vnni")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq");
        found.then_some(Self { amx: false })
    }

    /// Asks the kernel, once, for the process-wide permission to use AMX.
    pub fn amx() -> Option<Self> {
        static USABLE: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
        Self::avx512()?;
        let usable = USABLE.get_or_init(|| {
            const BF16_AND_TILES: u32 = 1 << 22 | 1 << 24;
            const TILE_STATE: u64 = 0b11 << 17;
            // SAFETY: AVX-512 is enabled, which needs XSAVE.
            let saved_state = unsafe { _xgetbv(0) };
            __cpuid_count(7, 0).edx & BF16_AND_TILES == BF16_AND_TILES
                && saved_state & TILE_STATE == TILE_STATE
                && amx_permitted()
        });
        usable.then_some(Self { amx: true })
    }

    pub fn is_amx(self) -> bool {
        self.amx
    }

    /// Readies this thread to multiply. Keep only one at a time, and away from rayon's joins.
    pub fn start(self) -> Multiplier {
        if self.amx {
            // Palette 1: eight tiles of 16 rows by 64 bytes.
            let mut config = [0u8; 64];
            config[0] = 1;
            for tile in 0..8 {
                config[16 + 2 * tile] = 64;
                config[48 + tile] = TILE as u8;
            }
            // SAFETY: AMX is present and permitted, and the configuration is valid.
            unsafe { asm!("ldtilecfg [{}]", in(reg) config.as_ptr(), options(nostack, readonly)) };
        }
        Multiplier {
            amx: self.amx,
            thread: PhantomData,
        }
    }
}

fn amx_permitted() -> bool {
    cfg_select! {
        target_os = "linux" => {
            const REQUEST_PERMISSION: libc::c_long = 0x1023;
            const TILE_DATA: libc::c_long = 18;
            // SAFETY: this request takes no pointers. It fails if a signal stack is too small.
            unsafe { libc::syscall(libc::SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0 }
        }
        _ => false
    }
}

/// The left side of a product: rows in consecutive panels.
#[derive(Clone, Copy)]
pub struct Left<'a> {
    /// Starts at the first row to multiply.
    pub cells: &'a [Line],
    pub stride: usize,
    /// Rows from there on that hold data.
    pub rows: usize,
}

impl<'a> Left<'a> {
    pub fn from_row(matrix: &'a Panels<Line>, row: usize) -> Self {
        Self {
            cells: &matrix.cells[row..],
            stride: matrix.stride,
            rows: matrix.rows - row,
        }
    }
}

/// The right to multiply on this thread. It cannot be sent to another, because AMX's tiles are
/// set up for each thread.
pub struct Multiplier {
    amx: bool,
    thread: PhantomData<*const ()>,
}

/// Runs a kernel with rsi at the left rows, rdx at the right steps, rdi at the output, rcx the
/// number of panels, r8 the left stride in bytes and r9 at memory to prefetch.
macro_rules! kernel {
    ($left:expr, $right:expr, $ahead:expr, $out:expr, $rows:expr; $($line:expr),+ $(,)?) => {{
        let panels = $right.len() / TILE;
        assert!(panels > 0 && (panels - 1) * $left.stride + $rows <= $left.cells.len());
        // SAFETY: a `Multiplier` comes from an `Isa`, so the instructions exist. The loop reads
        // `$rows` lines of each left panel and 16 steps for each, as checked above, and writes at
        // most a `Block`. A prefetch cannot fault.
        unsafe {
            asm!(
                $($line),+,
                inout("rsi") $left.cells.as_ptr() => _,
                inout("rdx") $right.as_ptr() => _,
                in("rdi") $out.as_mut_ptr(),
                inout("rcx") panels => _,
                in("r8") $left.stride * size_of::<Line>(),
                inout("r9") $ahead => _,
                clobber_abi("sysv64"),
                options(nostack),
            );
        }
        $left.rows.min($rows)
    }};
}

/// The AVX-512 kernel, for the dot product instruction `$dot`. It keeps 14 rows by 32 columns of
/// sums in registers 0 to 27. Each step loads the columns' next words into 28 and 29, and copies
/// each row's next word into every lane of 30.
macro_rules! vector_kernel {
    ($dot:literal; $($argument:expr),+) => {
        vector_kernel!(@ $dot; $($argument),+; 0 14, 1 15, 2 16, 3 17, 4 18, 5 19, 6 20, 7 21, 8 22, 9 23, 10 24, 11 25, 12 26, 13 27)
    };
    // Row `$row` sums into the registers `$row` and `$high`.
    (@ $dot:literal; $($argument:expr),+; $($row:literal $high:literal),+) => {
        kernel!($($argument),+, VECTOR_ROWS;
            $(concat!("vpxord zmm", $row, ", zmm", $row, ", zmm", $row, "\n vpxord zmm", $high, ", zmm", $high, ", zmm", $high),)+
            "2:",
            "prefetcht1 [r9]", "prefetcht1 [r9 + 64]", "prefetcht1 [r9 + 128]", "add r9, 192",
            "lea r10, [rsi + r8]",
            "mov eax, 16",
            "3:",
            "vmovdqa64 zmm28, [rdx]", "vmovdqa64 zmm29, [rdx + 64]",
            "prefetcht0 [r10]", "prefetcht0 [rdx + 1024]", "prefetcht0 [rdx + 1088]",
            $(concat!(
                "vpbroadcastd zmm30, dword ptr [rsi + 64 * ", $row, "]\n",
                $dot, " zmm", $row, ", zmm30, zmm28\n",
                $dot, " zmm", $high, ", zmm30, zmm29"
            ),)+
            "add rsi, 4", "sub rdx, -128", "add r10, 64", "dec eax", "jnz 3b",
            "lea rsi, [rsi + r8 - 64]", "dec rcx", "jnz 2b",
            $(concat!("vmovdqa64 [rdi + 128 * ", $row, "], zmm", $row, "\n vmovdqa64 [rdi + 128 * ", $row, " + 64], zmm", $high),)+
        )
    };
}

/// The AMX kernel. Tiles 0 to 3 sum, 4 and 5 hold left rows, 6 and 7 right steps.
/// The bracketed lines handle a second 16 rows.
macro_rules! tile_kernel {
    ($($argument:expr),+; [$($zero:literal)*] [$($sum:literal)*] [$($store:literal)*]) => {
        kernel!($($argument),+;
            "mov eax, 64", "mov r10d, 128",
            "tilezero tmm0", "tilezero tmm1", $($zero,)*
            "2:",
            "tileloadd tmm4, [rsi + rax * 1]",
            "tileloadd tmm6, [rdx + r10 * 1]", "tdpbf16ps tmm0, tmm4, tmm6",
            "tileloadd tmm7, [rdx + r10 * 1 + 64]", "tdpbf16ps tmm1, tmm4, tmm7",
            $($sum,)*
            "prefetcht1 [r9]", "prefetcht1 [r9 + 64]", "prefetcht1 [r9 + 128]",
            "prefetcht1 [r9 + 192]", "prefetcht1 [r9 + 256]", "add r9, 320",
            "add rsi, r8", "add rdx, 2048", "dec rcx", "jnz 2b",
            "tilestored [rdi + r10 * 1], tmm0", "tilestored [rdi + r10 * 1 + 64], tmm1", $($store,)*
        )
    };
}

/// Where to prefetch from, so that the next panel of weights has arrived when this one is done.
/// Each call for a block of `block_rows` rows fetches `lines` lines for each panel of depth.
fn ahead(right: &Steps, row: usize, block_rows: usize, lines: usize) -> *const Line {
    right
        .as_ptr_range()
        .end
        .cast::<Line>()
        .wrapping_add(row / block_rows * right.len() / TILE * lines)
}

impl Multiplier {
    /// Multiplies the first rows of `left`, which start at `row` of their matrix, by one panel
    /// of bf16 steps. Returns how many rows it did.
    #[inline]
    pub fn bf16(&self, left: Left, row: usize, right: &Steps, out: &mut Block) -> usize {
        if !self.amx {
            vector_kernel!("vdpbf16ps"; left, right, ahead(right, row, VECTOR_ROWS, 3), out)
        } else if left.rows <= TILE {
            tile_kernel!(left, right, ahead(right, row, PANEL, 5), out, TILE; [] [] [])
        } else {
            tile_kernel!(left, right, ahead(right, row, PANEL, 5), out, 2 * TILE;
                ["tilezero tmm2" "tilezero tmm3"]
                ["tileloadd tmm5, [rsi + rax * 1 + 1024]" "tdpbf16ps tmm2, tmm5, tmm6" "tdpbf16ps tmm3, tmm5, tmm7"]
                ["tilestored [rdi + r10 * 1 + 2048], tmm2" "tilestored [rdi + r10 * 1 + 2112], tmm3"])
        }
    }

    /// The same for unsigned bytes on the left and signed bytes on the right. Sums are `i32`.
    #[inline]
    pub fn int8(&self, left: Left, row: usize, right: &Steps, out: &mut Block) -> usize {
        vector_kernel!("vpdpbusd"; left, right, ahead(right, row, VECTOR_ROWS, 3), out)
    }
}

impl Drop for Multiplier {
    fn drop(&mut self) {
        if self.amx {
            // SAFETY: `start` configured the tiles on this thread.
            unsafe { asm!("tilerelease", options(nostack, nomem)) };
        }
    }
}
