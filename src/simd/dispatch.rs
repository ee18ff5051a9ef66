//! Finds the instructions that this CPU has, and enters code that was compiled for them.

#[cfg(target_arch = "aarch64")]
use super::arm;
use super::rotate;
use super::tile::{self, Generic, Lanes, Panel, Sums};
#[cfg(target_arch = "x86_64")]
use super::x86;

/// The greatest size of a byte on the left of a product, where sums are 16 bits wide.
pub const NARROW_LEFT_LIMIT: u8 = 85;

/// The CPU instructions that multiply bytes. The best that the CPU has is found at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstructionSet {
    /// None of the others. Photos are then encoded in `f32`.
    Generic,
    /// AVX2 and FMA, which most x86 CPUs since 2013 have.
    Avx2,
    /// AVX2 with VNNI, as on Intel's laptop CPUs since Alder Lake.
    AvxVnni,
    /// AVX-512 without VNNI, as on Skylake servers.
    Avx512,
    /// AVX-512 with VNNI, as on Cascade Lake, Zen 4 and later.
    Avx512Vnni,
    /// Arm's dot product extension, as on Apple silicon and Graviton 2 and later.
    ArmDotProduct,
}

impl InstructionSet {
    /// Every instruction set, slowest first.
    pub const ALL: &[Self] = &[
        Self::Generic,
        Self::Avx2,
        Self::AvxVnni,
        Self::Avx512,
        Self::Avx512Vnni,
        Self::ArmDotProduct,
    ];

    /// Whether this CPU has it.
    pub fn is_available(self) -> bool {
        match self {
            Self::Generic => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni => Self::Avx2.is_available() && is_x86_feature_detected!("avxvnni"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl")
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Vnni => {
                Self::Avx512.is_available() && is_x86_feature_detected!("avx512vnni")
            }
            #[cfg(target_arch = "aarch64")]
            Self::ArmDotProduct => std::arch::is_aarch64_feature_detected!("dotprod"),
            _ => false,
        }
    }
}

/// An instruction set that this CPU is known to have, which makes it safe to use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Simd {
    set: InstructionSet,
}

/// Work that is generic over the registers. `ROWS` by `WIDE` of them hold a tile of sums.
trait Task {
    /// # Safety
    /// The CPU has `L`'s instructions.
    unsafe fn run<L: Lanes, const ROWS: usize, const WIDE: usize>(self);
}

impl Simd {
    pub fn new(set: InstructionSet) -> Option<Self> {
        set.is_available().then_some(Self { set })
    }

    pub fn best() -> Self {
        let mut fastest_first = InstructionSet::ALL.iter().rev();
        let best = fastest_first.find_map(|&set| Self::new(set));
        best.expect("the generic set is always available")
    }

    /// Each set that this CPU has. It says which the test has to skip.
    #[cfg(test)]
    pub fn all_for_test() -> Vec<Self> {
        let mut all = Vec::new();
        for &set in InstructionSet::ALL {
            match Self::new(set) {
                Some(simd) => all.push(simd),
                None => eprintln!("skipped {set:?}, which this CPU lacks"),
            }
        }
        all
    }

    pub fn instruction_set(self) -> InstructionSet {
        self.set
    }

    /// Whether its kernel adds up products in 16 bits, which limits the size of their factors.
    pub(super) fn has_narrow_sums(self) -> bool {
        matches!(self.set, InstructionSet::Avx2 | InstructionSet::Avx512)
    }

    /// What is added to each byte on the left of a product, because x86 takes those unsigned.
    #[inline]
    pub fn left_offset(self) -> u8 {
        if self.has_narrow_sums() {
            NARROW_LEFT_LIMIT
        } else if cfg!(target_arch = "x86_64") {
            128
        } else {
            0
        }
    }

    /// Runs `work` compiled for these instructions, so that its plain loops use the widest
    /// vectors. Only code that is inlined gains, so mark the closure `#[inline(always)]`.
    #[inline]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        // SAFETY: `self` proves that the CPU has the features that each of these enables.
        match self.set {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 | InstructionSet::AvxVnni => unsafe { x86::with_avx2(work) },
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 | InstructionSet::Avx512Vnni => unsafe {
                x86::with_avx512(work)
            },
            _ => work(),
        }
    }

    /// Spreads the outliers of a vector whose length is a multiple of [`RUN`](super::RUN).
    pub fn rotate(self, values: &mut [f32]) {
        self.dispatch(Rotate { values });
    }

    pub(super) fn multiply(self, left: &[u8], panel: Panel, out: &mut [Sums]) {
        self.dispatch(Multiply { left, panel, out });
    }

    /// A bit for each of the sums that is greater than `bound`.
    pub fn mark_greater(self, sums: &Sums, bound: i32) -> u32 {
        let mut marks = 0;
        self.dispatch(MarkGreater {
            sums,
            bound,
            marks: &mut marks,
        });
        marks
    }

    /// Each tile is the largest that leaves registers free for the factors.
    fn dispatch(self, task: impl Task) {
        macro_rules! run {
            ($enable:path, $lanes:ty, $rows:literal x $wide:literal) => {
                // SAFETY: `self` proves that the CPU has these instructions.
                unsafe {
                    $enable(
                        #[inline(always)]
                        || task.run::<$lanes, $rows, $wide>(),
                    )
                }
            };
        }
        match self.set {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => run!(x86::with_avx2, x86::Avx2, 6 x 2),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::AvxVnni => run!(x86::with_avx_vnni, x86::AvxVnni, 6 x 2),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => run!(x86::with_avx512, x86::Avx512, 8 x 2),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512Vnni => run!(x86::with_avx512_vnni, x86::Avx512Vnni, 8 x 2),
            #[cfg(target_arch = "aarch64")]
            InstructionSet::ArmDotProduct => run!(arm::with_dot_product, arm::DotProduct, 6 x 4),
            // SAFETY: these lanes need no special instructions.
            _ => unsafe { task.run::<Generic, 2, 4>() },
        }
    }
}

struct Rotate<'a> {
    values: &'a mut [f32],
}

impl Task for Rotate<'_> {
    #[inline(always)]
    unsafe fn run<L: Lanes, const ROWS: usize, const WIDE: usize>(self) {
        unsafe { rotate::rotate::<L::Floats>(self.values) }
    }
}

struct Multiply<'a> {
    left: &'a [u8],
    panel: Panel<'a>,
    out: &'a mut [Sums],
}

impl Task for Multiply<'_> {
    #[inline(always)]
    unsafe fn run<L: Lanes, const ROWS: usize, const WIDE: usize>(self) {
        unsafe { tile::multiply::<L, ROWS, WIDE>(self.left, self.panel, self.out) }
    }
}

struct MarkGreater<'a> {
    sums: &'a Sums,
    bound: i32,
    marks: &'a mut u32,
}

impl Task for MarkGreater<'_> {
    #[inline(always)]
    unsafe fn run<L: Lanes, const ROWS: usize, const WIDE: usize>(self) {
        *self.marks = unsafe { tile::mark_greater::<L>(self.sums, self.bound) };
    }
}
