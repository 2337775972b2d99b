//! What every circuit does: one generation of a column of vectors, from top to bottom.
#![allow(unsafe_code)]

use crate::step::kernel::simd::Vector;

/// Where the left and right neighbours of a vector's cells are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Neighbours {
    /// In the same bits of the vectors before and after it.
    InVectorsBeside,
    /// In the bits beside them, or at the ends of the words before and after.
    AcrossWords,
    /// In the bits beside them. The cells at the ends of each word are spoiled.
    WithinWords,
}

impl Neighbours {
    pub const ALL: [Self; 3] = [Self::InVectorsBeside, Self::AcrossWords, Self::WithinWords];

    /// Returns the left neighbours of a vector's cells, the cells, and their right neighbours.
    ///
    /// # Safety
    /// The vector must be valid, and so must the vectors or words that hold its neighbours. None need be aligned.
    #[inline(always)]
    pub unsafe fn read<V: Vector>(self, at: *const V) -> [V; 3] {
        // SAFETY: the caller's promise.
        unsafe {
            let centre = at.read_unaligned();
            match self {
                Self::InVectorsBeside => [at.sub(1).read_unaligned(), centre, at.add(1).read_unaligned()],
                Self::AcrossWords => {
                    let [before, after] = [at.byte_sub(8).read_unaligned(), at.byte_add(8).read_unaligned()];
                    [centre.shl(1).or(before.shr(63)), centre, centre.shr(1).or(after.shl(63))]
                }
                Self::WithinWords => [centre.shl(1), centre, centre.shr(1)],
            }
        }
    }
}

/// Vectors that lie one above another. Each row that is taken in completes the next generation of the row above it.
///
/// ```text
/// above   ▒▒▒▒▒▒
///         ▒▒▒▒▒▒ ──▶ ██████   to
/// first   ▒▒▒▒▒▒ ──▶ ██████
///         ▒▒▒▒▒▒ ──▶ ██████
///         ▒▒▒▒▒▒                 rows = 3
/// ```
///
/// A column is *valid* if it has at least one row, and if all its vectors and their neighbours are valid. A result may
/// overwrite the row that completed it, but no other.
pub(crate) struct Column<V> {
    pub neighbours: Neighbours,
    /// The first of the two rows above those that are taken in.
    pub above: *const V,
    pub first: *const V,
    pub to: *mut V,
    /// The bytes from one row to the next, at all three places. It is not zero.
    pub stride: usize,
    pub rows: usize,
}

impl<T> Column<T> {
    #[inline(always)]
    pub(super) fn cast<V>(self) -> Column<V> {
        let Self { neighbours, above, first, to, stride, rows } = self;
        Column { neighbours, above: above.cast(), first: first.cast(), to: to.cast(), stride, rows }
    }
}

impl<V: Vector> Column<V> {
    /// Describes rows that follow each other from `top`, two more than the results.
    #[inline(always)]
    pub fn unbroken(neighbours: Neighbours, top: *const V, to: *mut V, stride: usize, rows: usize) -> Self {
        Self { neighbours, above: top, first: top.wrapping_byte_add(2 * stride), to, stride, rows }
    }

    /// # Safety
    /// The column must be valid, and `y` below 2.
    #[inline(always)]
    pub(super) unsafe fn read_above(&self, y: usize) -> [V; 3] {
        // SAFETY: the caller's promise.
        unsafe { self.neighbours.read(self.above.byte_add(y * self.stride)) }
    }

    /// # Safety
    /// The column must be valid, and have row `y`.
    #[inline(always)]
    pub(super) unsafe fn read(&self, y: usize) -> [V; 3] {
        // SAFETY: the caller's promise.
        unsafe { self.neighbours.read(self.first.byte_add(y * self.stride)) }
    }

    /// # Safety
    /// As for [`Column::read`].
    #[inline(always)]
    pub(super) unsafe fn write(&self, y: usize, result: V) {
        // SAFETY: the caller's promise.
        unsafe { self.to.byte_add(y * self.stride).write_unaligned(result) }
    }
}

pub(crate) trait Circuit {
    /// Whether this is [`Life`](super::Life), whose gates a loop may also use directly.
    const IS_LIFE: bool = false;

    /// Writes the results of a column.
    ///
    /// # Safety
    /// The column must be valid, and `V` must be of the kernel that the circuit was made for.
    unsafe fn step_column<V: Vector>(&self, column: Column<V>);

    /// Writes the next generation of all but the first and the last of some rows, each of which lies within a word.
    #[inline(always)]
    fn step_words<V: Vector>(&self, from: &[V], to: &mut [V]) {
        let rows = to.len();
        assert!(rows > 0 && from.len() == rows + 2);
        let column =
            Column::unbroken(Neighbours::WithinWords, from.as_ptr(), to.as_mut_ptr(), size_of::<V>(), rows);
        // SAFETY: the column is just the two slices.
        unsafe { self.step_column(column) }
    }

    /// Returns the next generation of `rows`, each of which lies within a word, given those above and below them.
    #[inline(always)]
    fn next_between<V: Vector, const N: usize>(&self, above: V, rows: [V; N], below: V) -> [V; N] {
        #[repr(C)]
        struct Framed<V, const N: usize>(V, [V; N], V);
        let framed = Framed(above, rows, below);
        let mut next = [V::splat(0); N];
        // SAFETY: fields of one element type lie end to end.
        self.step_words(unsafe { std::slice::from_raw_parts((&raw const framed).cast(), N + 2) }, &mut next);
        next
    }
}

/// Work that is written once for every circuit and every kind of vector.
pub(crate) trait CircuitOp {
    type Output;
    /// Does the work. Implementations are `inline(always)`.
    fn run<V: Vector, C: Circuit>(self, circuit: &C) -> Self::Output;
}
