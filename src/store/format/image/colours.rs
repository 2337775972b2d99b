//! The two colours of an image, and which of them is alive.

use crate::base::{Error, Result, say};
use crate::store::board::Shade;
use std::fmt;

/// Red, green, blue and opacity, each from 0 to 65535.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Colour([u16; 4]);

const FULL: u16 = u16::MAX;

impl Colour {
    const TRANSPARENT: Self = Self([0; 4]);

    /// Creates a colour from one grey sample or three coloured ones, perhaps followed by the opacity. Each sample is from 0
    /// to `most`.
    pub fn of(samples: &[u16], most: u16) -> Self {
        let scaled = |i: usize| (u32::from(samples[i]) * u32::from(FULL) / u32::from(most)) as u16;
        let [red, green, blue] = if samples.len() < 3 { [scaled(0); 3] } else { [0, 1, 2].map(scaled) };
        match if samples.len().is_multiple_of(2) { scaled(samples.len() - 1) } else { FULL } {
            0 => Self::TRANSPARENT,
            opacity => Self([red, green, blue, opacity]),
        }
    }

    /// Returns the luma of ITU-R BT.601, from -1 for black to 1 for white.
    fn lightness(self) -> f64 {
        let [red, green, blue, _] = self.0.map(|sample| f64::from(sample) / f64::from(FULL));
        2.0 * (0.299 * red + 0.587 * green + 0.114 * blue) - 1.0
    }

    /// Returns whether this is the lighter of two colours. One that is transparent counts as the opposite of the other.
    fn is_lighter_than(self, other: Self) -> bool {
        match (self, other) {
            (Self::TRANSPARENT, _) => other.lightness() < 0.0,
            (_, Self::TRANSPARENT) => self.lightness() >= 0.0,
            _ => self.lightness() > other.lightness(),
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue, opacity] = self.0.map(|sample| sample >> 8);
        match opacity {
            _ if *self == Self::TRANSPARENT => f.write_str("transparent"),
            0xFF => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
            _ => write!(f, "#{red:02x}{green:02x}{blue:02x}{opacity:02x}"),
        }
    }
}

/// The colours that an image has shown so far, of which there are at most two.
#[derive(Default)]
pub(super) struct Colours(Vec<Colour>);

impl Colours {
    pub fn add_row(&mut self, row: &[Colour], y: u64) -> Result<()> {
        for (x, colour) in row.iter().enumerate() {
            match self.0[..] {
                _ if self.0.contains(colour) => {}
                [first, second] => {
                    return Err(Error::data(say![
                        "the pixel at row {y}, column {x} is {colour}, a third colour beside {first} and {second}";
                        "reduce the image to two colours, with a pixel for each cell"
                    ]));
                }
                _ => self.0.push(*colour),
            }
        }
        Ok(())
    }

    /// Returns the colour of the live cells, if there are any. `White` means the lighter of two, and `Black` the darker.
    pub fn alive(&self, shade: Option<Shade>) -> Result<Option<Colour>> {
        let [lighter, darker] = match self.0[..] {
            [first, second] if first.is_lighter_than(second) => [Some(first), Some(second)],
            [first, second] if second.is_lighter_than(first) => [Some(second), Some(first)],
            [first, second] => {
                return Err(Error::data(say![
                    "its two colours, {first} and {second}, are equally light"; "make one of them darker"
                ]));
            }
            [] | [Colour::TRANSPARENT] => [None; 2],
            [only, ..] if only.lightness() >= 0.0 => [Some(only), None],
            [only, ..] => [None, Some(only)],
        };
        match shade {
            Some(Shade::White) => Ok(lighter),
            Some(Shade::Black) => Ok(darker),
            None => Err(Error::data(say![
                "it is an image, in which either colour could be alive";
                "set " Alive " to white for the lighter, as rowlife draws them, or to black for the darker"
            ])),
        }
    }
}
