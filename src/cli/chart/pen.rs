//! Colours, and the ways of drawing through some pixels.

use plotters::coord::Shift;
use plotters::element::{DashedPathElement, DottedPathElement};
use plotters::prelude::*;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn<T = ()> = Result<T, Box<dyn std::error::Error>>;
pub type Pixel = (i32, i32);

pub const INK: RGBColor = RGBColor(34, 34, 34);
pub const GREY: RGBColor = RGBColor(100, 100, 100);

/// Okabe and Ito's colours, which stay distinct with any colour vision.
#[rustfmt::skip]
pub const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(230, 159, 0),
    RGBColor(86, 180, 233), RGBColor(204, 121, 167), RGBColor(90, 90, 90),
];

/// So many different colours. More than seven go round the hues, dark and light by turns.
pub fn colours(count: usize) -> Vec<RGBColor> {
    let hue = |place: usize| {
        let lightness = if place.is_multiple_of(2) { 0.33 } else { 0.55 };
        let (red, green, blue) = HSLColor(0.92 * place as f64 / count as f64, 0.7, lightness).rgb();
        RGBColor(red, green, blue)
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
    Rings,
    Diamonds,
    /// The inside of a polygon.
    Fill,
    /// The same, pale.
    Wash,
}

#[derive(Clone, Copy)]
pub struct Pen(pub Nib, pub RGBColor);

impl Pen {
    pub fn draw(self, page: &Area<'_>, pixels: &[Pixel]) -> Drawn {
        let Self(nib, colour) = self;
        let path = pixels.to_vec();
        let dot = move |pixel: Pixel, radius: i32| Circle::new(pixel, radius, colour.filled());
        let diamond = |&(x, y): &Pixel| {
            let corners = |reach: i32| vec![(x - reach, y), (x, y - reach), (x + reach, y), (x, y + reach)];
            page.draw(&Polygon::new(corners(10), WHITE.filled()))?;
            page.draw(&Polygon::new(corners(8), colour.filled()))
        };
        let ring = |pixel: &Pixel| page.draw(&Circle::new(*pixel, 7, colour.stroke_width(2)));
        match nib {
            Nib::Line if pixels.len() == 1 => page.draw(&dot(pixels[0], 3))?,
            Nib::Line => page.draw(&PathElement::new(path, colour.stroke_width(2)))?,
            Nib::Beaded => {
                page.draw(&PathElement::new(path, colour.stroke_width(3)))?;
                pixels.iter().try_for_each(|pixel| page.draw(&dot(*pixel, 5)))?;
            }
            Nib::Dashed => page.draw(&DashedPathElement::new(path, 10, 6, colour.stroke_width(2)))?,
            Nib::Dotted => page.draw(&DottedPathElement::new(path, 0, 7, move |pixel| dot(pixel, 1)))?,
            Nib::Broad => page.draw(&PathElement::new(path, colour.mix(0.35).stroke_width(5)))?,
            Nib::Rings => pixels.iter().try_for_each(ring)?,
            Nib::Diamonds => pixels.iter().try_for_each(diamond)?,
            Nib::Fill => page.draw(&Polygon::new(path, colour.filled()))?,
            Nib::Wash => page.draw(&Polygon::new(path, colour.mix(0.25).filled()))?,
        }
        Ok(())
    }

    /// Draws a little of its work, for a legend.
    pub fn draw_sample(self, page: &Area<'_>, (x, y): Pixel) -> Drawn {
        let ends = [(x - 13, y), (x + 13, y)];
        match self.0 {
            Nib::Line | Nib::Dashed | Nib::Dotted | Nib::Broad => self.draw(page, &ends),
            Nib::Beaded => Self(Nib::Line, self.1).draw(page, &ends).and(self.draw(page, &[(x, y)])),
            Nib::Rings | Nib::Diamonds => self.draw(page, &[(x, y)]),
            Nib::Fill | Nib::Wash => {
                self.draw(page, &[(x - 10, y - 7), (x + 10, y - 7), (x + 10, y + 7), (x - 10, y + 7)])
            }
        }
    }
}
