//! Every notation for a rule becomes one table of 512 entries, which has one canonical name.

mod aliases;
mod isotropic;
mod name;
mod parse;

use super::bits;

/// The centre cell's bit in a neighbourhood.
pub(crate) const CENTRE: usize = 0b000_010_000;

/// A rule: the next state of a cell, given its own state and those of its eight neighbours.
///
/// It is read from B/S notation in any spelling, with `V`, `H` or isotropic letters, from `MAP`, from
/// 512 of `#` and `.`, or from a common name. Rules that behave alike are equal and print alike.
///
/// ```
/// use rowlife::Rule;
/// assert_eq!("23/3".parse::<Rule>()?, Rule::LIFE);
/// assert_eq!("HighLife".parse::<Rule>()?.to_string(), "B36/S23");
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule([u64; 8]);

impl Rule {
    /// Conway's Life, B3/S23.
    pub const LIFE: Rule = {
        let mut table = [0; 8];
        let mut cells = 0;
        while cells < 512 {
            let count = (cells & !CENTRE).count_ones();
            table[cells / 64] |= ((count == 3 || count == 2 && cells & CENTRE != 0) as u64) << (cells % 64);
            cells += 1;
        }
        Rule(table)
    };

    /// Creates a rule from a function that gives the next state of the middle one of 3×3 cells. They come as rows, from
    /// the top.
    ///
    /// ```
    /// use rowlife::Rule;
    /// let majority = Rule::from_fn(|cells| cells.as_flattened().iter().filter(|alive| **alive).count() >= 5);
    /// assert_eq!(majority.to_string(), "B5678/S45678");
    /// ```
    pub fn from_fn(next: impl Fn([[bool; 3]; 3]) -> bool) -> Self {
        Self::from_table(|cells| {
            next([6, 3, 0].map(|row| [2, 1, 0].map(|column| cells >> (row + column) & 1 == 1)))
        })
    }

    /// Creates a rule from a function that is given neighbourhoods as [`Rule::next`] is.
    pub(crate) fn from_table(next: impl Fn(usize) -> bool) -> Self {
        Self(bits::from_fn(next))
    }

    /// Returns the centre's next state. From high to low, the bits of `cells` are NW N NE W C E SW S SE.
    pub(crate) fn next(&self, cells: usize) -> bool {
        self.0[cells / 64] >> (cells % 64) & 1 == 1
    }

    /// Returns what a uniform background becomes after `generations`.
    pub(crate) fn background_after(&self, alive: bool, generations: u64) -> bool {
        // With two states it repeats, with a period of one or two, from its first step.
        let steps = if generations == 0 { 0 } else { 2 - generations % 2 };
        (0..steps).fold(alive, |alive, _| self.next(if alive { 511 } else { 0 }))
    }

    /// Returns whether a dead cell with no live neighbour is born.
    pub(crate) fn has_b0(&self) -> bool {
        self.next(0)
    }

    /// Returns the counts at which a cell is born and survives, if only the number of live neighbours matters.
    pub(crate) fn counts(&self, neighbourhood: Neighbourhood) -> Option<BirthSurvival> {
        let mut counts = [[false; 9]; 2];
        for (next, class) in counts.as_flattened_mut().iter_mut().zip(neighbourhood.classes().as_flattened())
        {
            let alive: [u64; 8] = std::array::from_fn(|word| self.0[word] & class[word]);
            *next = alive != [0; 8];
            if *next && alive != *class {
                return None;
            }
        }
        Some(counts)
    }
}

/// The next state, by the cell's own state and then by its live neighbours.
pub(crate) type BirthSurvival = [[bool; 9]; 2];

/// The neighbours that a B/S rule counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Neighbourhood {
    Moore = 0b111_101_111,
    VonNeumann = 0b010_101_010,
    Hexagonal = 0b110_101_011,
}

impl Neighbourhood {
    const fn count(self, cells: usize) -> usize {
        (cells & self as usize).count_ones() as usize
    }

    /// Returns the entries of a table that go with each state of the cell and number of its live neighbours.
    fn classes(self) -> &'static [[[u64; 8]; 9]; 2] {
        const fn of(neighbourhood: Neighbourhood) -> [[[u64; 8]; 9]; 2] {
            let mut classes = [[[0; 8]; 9]; 2];
            let mut cells = 0;
            while cells < 512 {
                classes[(cells & CENTRE != 0) as usize][neighbourhood.count(cells)][cells / 64] |=
                    1 << (cells % 64);
                cells += 1;
            }
            classes
        }
        match self {
            Self::Moore => const { &of(Self::Moore) },
            Self::VonNeumann => const { &of(Self::VonNeumann) },
            Self::Hexagonal => const { &of(Self::Hexagonal) },
        }
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}
