//! What surrounds a chart: a heading above it, and a legend beside it.

use super::pen::{Area, Drawn, GREY, INK, Pen, Pixel};
use crate::Result;
use crate::base::escape::printable;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub const FONT: &str = "sans-serif";

/// In pixels.
const MARGIN: u32 = 20;
const TITLE_HEIGHT: u32 = 52;
const LINE_HEIGHT: u32 = 23;
const SAMPLE_WIDTH: u32 = 38;

/// The sizes of letters.
const TITLE: u32 = 26;
const TEXT: u32 = 17;

/// A line of a legend.
pub struct Key {
    pub pen: Option<Pen>,
    pub label: String,
}

impl Key {
    pub fn new(pen: Pen, label: impl Into<String>) -> Self {
        Self { pen: Some(pen), label: label.into() }
    }

    /// One that says more of the line above, or is left blank.
    pub fn remark(label: impl Into<String>) -> Self {
        Self { pen: None, label: label.into() }
    }
}

pub struct Page {
    pub title: String,
    /// The lines below the title.
    pub details: Vec<String>,
    pub legend: Vec<Key>,
    /// The width and height of what they surround.
    pub body: (u32, u32),
}

impl Page {
    /// `content` is given the whole page, and the area of the body.
    pub fn draw(&self, content: impl FnOnce(&Area<'_>, &Area<'_>) -> Drawn) -> Result<String> {
        let mut svg = String::new();
        let drawn =
            self.draw_on(&SVGBackend::with_string(&mut svg, self.size()).into_drawing_area(), content);
        drawn.map_err(|error| std::io::Error::other(format!("cannot draw the chart: {error}")))?;
        Ok(svg)
    }

    fn draw_on(&self, page: &Area<'_>, content: impl FnOnce(&Area<'_>, &Area<'_>) -> Drawn) -> Drawn {
        page.fill(&WHITE)?;
        write(page, &self.title, (MARGIN, TITLE_HEIGHT / 2 + 4), TITLE, INK)?;
        for (line, detail) in (0..).zip(&self.details) {
            write(page, detail, (MARGIN, TITLE_HEIGHT + 8 + line * LINE_HEIGHT), TEXT, GREY)?;
        }
        content(page, &page.clone().shrink((0, self.top()), self.body))?;
        let mut left = self.body.0;
        for column in self.legend_columns() {
            for (line, key) in (1..).zip(column) {
                let y = self.top() + line * LINE_HEIGHT;
                key.pen.map_or(Ok(()), |pen| pen.draw_sample(page, pixel((left + 14, y))))?;
                write(
                    page,
                    &key.label,
                    (left + SAMPLE_WIDTH, y),
                    TEXT,
                    if key.pen.is_some() { INK } else { GREY },
                )?;
            }
            left += column_width(column);
        }
        Ok(page.present()?)
    }

    fn size(&self) -> (u32, u32) {
        let heading =
            self.details.iter().map(|detail| width(detail, TEXT)).fold(width(&self.title, TITLE), u32::max);
        let beside: u32 = self.legend_columns().map(column_width).sum();
        ((self.body.0 + beside).max(heading + 2 * MARGIN), self.top() + self.body.1)
    }

    fn top(&self) -> u32 {
        TITLE_HEIGHT + self.details.len() as u32 * LINE_HEIGHT
    }

    fn legend_columns(&self) -> impl Iterator<Item = &[Key]> {
        self.legend.chunks((self.body.1 / LINE_HEIGHT - 1) as usize)
    }
}

fn column_width(keys: &[Key]) -> u32 {
    SAMPLE_WIDTH + keys.iter().map(|key| width(&key.label, TEXT)).max().unwrap_or(0) + MARGIN
}

/// A generous guess, since the font is the reader's.
fn width(text: &str, size: u32) -> u32 {
    let ems: f64 = printable(text).chars().map(|letter| if letter < '\u{2E80}' { 0.47 } else { 0.85 }).sum();
    (ems * f64::from(size)) as u32
}

fn write(page: &Area<'_>, text: &str, start: (u32, u32), size: u32, colour: RGBColor) -> Drawn {
    let style = (FONT, size).into_font().color(&colour).pos(Pos::new(HPos::Left, VPos::Center));
    Ok(page.draw_text(&printable(text), &style, pixel(start))?)
}

fn pixel((x, y): (u32, u32)) -> Pixel {
    (x as i32, y as i32)
}
