//! Colours, and the SVG for lines, marks and text.

use crate::base::printable;
use std::f64::consts::TAU;

/// A place on the page: right and down, in pixels.
pub type Pixel = [f64; 2];

/// Red, green and blue, as `0xRRGGBB`.
pub type Colour = u32;

pub const INK: Colour = 0x222222;
pub const GREY: Colour = 0x646464;

/// Okabe and Ito's colours, which stay distinct with any colour vision.
pub const COLOURS: [Colour; 7] = [0x0072B2, 0xD55E00, 0x009E73, 0xE69F00, 0x56B4E9, 0xCC79A7, 0x5A5A5A];

/// Returns `count` different colours. More than seven go round the hues, dark and light by turns.
pub fn colours(count: usize) -> Vec<Colour> {
    let hue = |place: usize| {
        let middle = if place.is_multiple_of(2) { 85.0 } else { 140.0 };
        let level =
            |third: f64| middle + 75.0 * (TAU * (0.92 * place as f64 / count as f64 - third / 3.0)).cos();
        u32::from_be_bytes([0, level(0.0) as u8, level(1.0) as u8, level(2.0) as u8])
    };
    if count <= COLOURS.len() { COLOURS[..count].to_vec() } else { (0..count).map(hue).collect() }
}

#[derive(Clone, Copy)]
pub enum Nib {
    Line,
    /// A line with a dot at each pixel.
    Beaded,
    Dashed,
    Dotted,
    /// A wide, pale line.
    Broad,
    /// A thin line, for axes and grids.
    Hair,
    /// A thin, broken line from the end of a line to its label.
    Leader,
    Rings,
    Diamonds,
    /// The inside of a polygon.
    Fill,
    /// The inside of a polygon, in a pale colour.
    Wash,
}

#[derive(Clone, Copy)]
pub struct Pen(pub Nib, pub Colour);

impl Pen {
    /// Draws a line, a polygon or marks through `pixels`.
    pub fn draw(self, pixels: &[Pixel]) -> String {
        let colour = format!("#{:06x}", self.1);
        let points: String = pixels.iter().map(|[x, y]| format!("{x:.1},{y:.1} ")).collect();
        let line = |style| format!("<polyline points='{points}' fill='none' stroke='{colour}' {style}/>\n");
        let area = |style| format!("<polygon points='{points}' fill='{colour}' {style}/>\n");
        let marks = |path: &str, style: &str| -> String {
            pixels.iter().map(|[x, y]| format!("<path d='M{x:.1} {y:.1}{path}' {style}/>\n")).collect()
        };
        let dots =
            |width| marks("h0", &format!("stroke='{colour}' stroke-width='{width}' stroke-linecap='round'"));
        match self.0 {
            Nib::Line if pixels.len() == 1 => dots(8),
            Nib::Line => line("stroke-width='3'"),
            Nib::Beaded => line("stroke-width='4'") + &dots(13),
            Nib::Dashed => line("stroke-width='3' stroke-dasharray='12 7'"),
            Nib::Dotted => line("stroke-width='4' stroke-dasharray='0 9' stroke-linecap='round'"),
            Nib::Broad => line("stroke-width='7' opacity='0.35'"),
            Nib::Hair => line(""),
            Nib::Leader => line("stroke-dasharray='2 3'"),
            Nib::Rings => marks(
                "m-8 0a8 8 0 0 0 16 0a8 8 0 0 0-16 0",
                &format!("fill='none' stroke='{colour}' stroke-width='3'"),
            ),
            Nib::Diamonds => marks(
                "m-11 0l11-11 11 11-11 11z",
                &format!("fill='{colour}' stroke='white' stroke-width='1.5'"),
            ),
            Nib::Fill => area(""),
            Nib::Wash => area("opacity='0.25'"),
        }
    }

    /// Draws a sample of the pen's work around a pixel, for a legend.
    pub fn draw_sample(self, [x, y]: Pixel) -> String {
        match self.0 {
            Nib::Fill => self.draw(&rectangle([x - 12.0, y - 9.0], [x + 12.0, y + 9.0])),
            _ => self.draw(&[[x - 13.0, y], [x + 13.0, y]]),
        }
    }
}

/// Returns the four corners of the rectangle that has two opposite corners.
pub fn rectangle([left, top]: [f64; 2], [right, bottom]: [f64; 2]) -> [[f64; 2]; 4] {
    [[left, top], [right, top], [right, bottom], [left, bottom]]
}

/// Writes text that is centred on a pixel from top to bottom. `anchor` is `start`, `middle` or `end`.
pub fn draw_text(text: &str, [x, y]: Pixel, anchor: &str, size: u32, colour: Colour) -> String {
    let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let style = format!("text-anchor='{anchor}' font-size='{size}' fill='#{colour:06x}'");
    format!("<text x='{x:.1}' y='{y:.1}' dy='0.35em' {style}>{text}</text>\n")
}
