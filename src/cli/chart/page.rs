//! What surrounds a chart: a heading above it, and any legend beside it.

use super::frame::LABEL;
use super::labels::LABEL_HEIGHT;
use super::pen::{GREY, INK, Pen, Pixel, draw_text};
use crate::base::printable;

/// The page's distances, in pixels.
const MARGIN: f64 = 20.0;
const TITLE_HEIGHT: f64 = 62.0;
const DETAIL_HEIGHT: f64 = 24.0;
const SAMPLE_WIDTH: f64 = 38.0;

/// The sizes of the letters in the title, and in the lines below it.
const TITLE: u32 = 32;
const DETAIL: u32 = 18;

/// A line of a legend.
pub struct Key {
    pen: Pen,
    label: String,
}

impl Key {
    pub fn new(pen: Pen, label: impl Into<String>) -> Self {
        Self { pen, label: label.into() }
    }
}

pub struct Page {
    pub title: String,
    /// The lines below the title.
    pub details: Vec<String>,
    pub legend: Vec<Key>,
    /// The width and height of the chart itself, which is the page's body.
    pub body: Pixel,
}

impl Page {
    /// Returns the top-left pixel of the body.
    pub fn corner(&self) -> Pixel {
        [0.0, TITLE_HEIGHT + self.details.len() as f64 * DETAIL_HEIGHT + 4.0]
    }

    /// Returns the whole SVG file, given the SVG of its `body`.
    pub fn around(&self, body: &str) -> String {
        let top = self.corner()[1];
        let mut svg = draw_text(&self.title, [MARGIN, 34.0], "start", TITLE, INK);
        for (line, detail) in (0..).zip(&self.details) {
            svg += &draw_text(
                detail,
                [MARGIN, TITLE_HEIGHT + 8.0 + f64::from(line) * DETAIL_HEIGHT],
                "start",
                DETAIL,
                GREY,
            );
        }
        let mut left = self.body[0];
        for column in self.legend.chunks((self.body[1] / LABEL_HEIGHT) as usize - 1) {
            for (line, key) in (1..).zip(column) {
                let y = top + f64::from(line) * LABEL_HEIGHT;
                svg += &key.pen.draw_sample([left + 14.0, y]);
                svg += &draw_text(&key.label, [left + SAMPLE_WIDTH, y], "start", LABEL, INK);
            }
            left += SAMPLE_WIDTH
                + column.iter().map(|key| text_width(&key.label, LABEL)).fold(0.0, f64::max)
                + MARGIN;
        }
        let details = self.details.iter().map(|detail| text_width(detail, DETAIL));
        let heading = details.fold(text_width(&self.title, TITLE), f64::max);
        document(left.max(heading + 2.0 * MARGIN) as usize, (top + self.body[1]) as usize, &(svg + body))
    }
}

/// Returns an SVG file with a white page of this size, and `content` on it.
pub fn document(width: usize, height: usize, content: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' \
         font-family='sans-serif' font-size='12' fill='#222222'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{content}</svg>\n"
    )
}

/// Guesses the width of a text generously, since the font is the reader's.
pub fn text_width(text: &str, size: u32) -> f64 {
    let ems: f64 = printable(text).chars().map(|letter| if letter < '\u{2E80}' { 0.58 } else { 1.05 }).sum();
    ems * f64::from(size)
}
