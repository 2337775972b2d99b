//! A set of cells apart from its place, in the form under which it is remembered.

use crate::base::{Point, Region, bits};

/// A shape, and the place of its top-left corner.
pub(super) type Placed = (Vec<u64>, Point);

/// Returns the shape and the place of some cells.
///
/// A shape is its rows, cropped to its cells, with a word for each. One that is too wide for that starts with 0, which no
/// first row is, and then the number of words in a row.
pub(super) fn shape_of(cells: &[Point]) -> Placed {
    let bounds = Region::around(cells);
    let stride = bounds.size.width.div_ceil(64) as usize;
    let mut shape = if stride > 1 { vec![0, stride as u64] } else { Vec::new() };
    let start = shape.len();
    shape.resize(start + stride * bounds.size.height as usize, 0);
    for Point { x, y } in cells.iter().map(|cell| cell.minus(bounds.corner())) {
        shape[start + y as usize * stride + x as usize / 64] |= 1 << (x % 64);
    }
    (shape, bounds.corner())
}

/// Returns the cells of a shape, row by row, with its top-left corner at (0, 0).
pub(super) fn cells_of(shape: &[u64]) -> impl Iterator<Item = Point> {
    let (stride, words) = match shape {
        [0, stride, words @ ..] => (*stride as usize, words),
        _ => (1, shape),
    };
    words.iter().enumerate().flat_map(move |(index, word)| {
        bits::ones(*word)
            .map(move |bit| Point::new((index % stride * 64 + bit) as i64, (index / stride) as i64))
    })
}
