//! Two axes with their grid, and drawing between them.

use super::Datum;
use super::axis::Axis;
use super::labels::Area;
use super::pen::{INK, Nib, Pen, Pixel, draw_text};

const GRID: Pen = Pen(Nib::Hair, 0xDDDDDD);

/// The pixels around the plotted area, which hold the axes' labels and titles.
const LEFT: f64 = 124.0;
const TOP: f64 = 12.0;
const RIGHT: f64 = 44.0;
const BOTTOM: f64 = 84.0;

/// The size of the letters in labels.
pub const LABEL: u32 = 22;

pub struct Frame {
    axes: [Axis; 2],
    /// The pixels at which the two axes start, and at which they end.
    start: Pixel,
    end: Pixel,
}

impl Frame {
    /// Fits a frame and its labels in the rectangle of `size` whose top-left pixel is `corner`.
    pub fn new(axes: [Axis; 2], [x, y]: Pixel, [width, height]: Pixel) -> Self {
        Self { axes, start: [x + LEFT, y + height - BOTTOM], end: [x + width - RIGHT, y + TOP] }
    }

    /// Draws the axes and the grid.
    pub fn draw_axes(&self, has_uprights: bool) -> String {
        let Self { axes: [ref across, ref up], start: [left, bottom], end: [right, top] } = *self;
        let mut svg = String::new();
        for (value, label) in across.ticks() {
            let x = self.along(0, value);
            if has_uprights {
                svg += &GRID.draw(&[[x, top], [x, bottom]]);
            }
            svg += &draw_text(&label, [x, bottom + 22.0], "middle", LABEL, INK);
        }
        for (value, label) in up.ticks() {
            let y = self.along(1, value);
            svg += &GRID.draw(&[[left, y], [right, y]]);
            svg += &draw_text(&label, [left - 8.0, y], "end", LABEL, INK);
        }
        svg += &Pen(Nib::Hair, INK).draw(&[[left, top], [left, bottom], [right, bottom]]);
        svg += &draw_text(&across.title, [left.midpoint(right), bottom + 58.0], "middle", LABEL, INK);
        let title = draw_text(&up.title, [-top.midpoint(bottom), left - 104.0], "middle", LABEL, INK);
        svg + &format!("<g transform='rotate(-90)'>{title}</g>\n")
    }

    pub fn draw(&self, pen: Pen, data: &[Datum]) -> String {
        pen.draw(&self.pixels(data))
    }

    /// Returns the area between the axes.
    pub fn area(&self) -> Area {
        [[self.start[0], self.end[1]], [self.end[0], self.start[1]]]
    }

    pub fn pixels(&self, data: &[Datum]) -> Vec<Pixel> {
        data.iter().map(|datum| self.pixel(*datum, [0.0, 0.0])).collect()
    }

    /// Returns the pixel that is `offset` from a datum.
    pub fn pixel(&self, datum: Datum, offset: Pixel) -> Pixel {
        [0, 1].map(|axis| self.along(axis, datum[axis]) + offset[axis])
    }

    fn along(&self, axis: usize, value: f64) -> f64 {
        self.start[axis] + self.axes[axis].share(value).clamp(0.0, 1.0) * (self.end[axis] - self.start[axis])
    }
}
