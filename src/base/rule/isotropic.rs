//! Hensel's letters, which name the arrangements of neighbours that rotation and reflection join.

use super::{CENTRE, Rule};
use std::sync::LazyLock;

/// One arrangement for each letter, for one to four neighbours. Five to seven are their complements.
#[rustfmt::skip]
const EXAMPLES: [&[(char, usize)]; 4] = [
    &[('c', 1), ('e', 2)],
    &[('c', 5), ('e', 10), ('k', 12), ('a', 3), ('i', 40), ('n', 68)],
    &[('c', 69), ('e', 42), ('k', 98), ('a', 11), ('i', 7), ('n', 13), ('y', 97), ('q', 70), ('j', 14),
      ('r', 41)],
    &[('c', 325), ('e', 170), ('k', 99), ('a', 15), ('i', 45), ('n', 71), ('y', 101), ('q', 102),
      ('j', 106), ('r', 43), ('t', 105), ('w', 78), ('z', 108)],
];

const NEIGHBOURS: usize = 511 & !CENTRE;

/// Two mirrors at 45°. Taken in turn, they visit all eight symmetries.
pub(super) const MIRRORS: [fn(usize) -> usize; 2] = [
    |cells| permute(cells, |bit| bit / 3 * 3 + 2 - bit % 3),
    |cells| permute(cells, |bit| bit % 3 * 3 + bit / 3),
];

/// Returns the letters of a count in alphabetical order, each with one of its arrangements. The counts 0 and 8
/// have one arrangement, whose letter is a space.
pub(super) fn classes(count: usize) -> Vec<(char, usize)> {
    let flip = if count > 4 { NEIGHBOURS } else { 0 };
    let examples = count.min(8 - count).checked_sub(1).map_or(&[(' ', 0)][..], |i| EXAMPLES[i]);
    let mut classes: Vec<_> = examples.iter().map(|(letter, cells)| (*letter, cells ^ flip)).collect();
    classes.sort_unstable();
    classes
}

/// Returns the letter of a neighbourhood.
pub(super) fn letter(cells: usize) -> char {
    static LETTERS: LazyLock<[char; 512]> = LazyLock::new(|| {
        let mut letters = [' '; 512];
        for (letter, mut cells) in (0..=8).flat_map(classes) {
            for mirror in MIRRORS.iter().cycle().take(8) {
                cells = mirror(cells);
                letters[cells] = letter;
            }
        }
        letters
    });
    LETTERS[cells & NEIGHBOURS]
}

fn permute(cells: usize, to: impl Fn(usize) -> usize) -> usize {
    (0..9).map(|bit| (cells >> bit & 1) << to(bit)).sum()
}

impl Rule {
    /// Returns whether rotating or reflecting a neighbourhood never changes what it gives.
    pub(crate) fn is_isotropic(&self) -> bool {
        (0..512).all(|cells| MIRRORS.iter().all(|mirror| self.next(mirror(cells)) == self.next(cells)))
    }
}
