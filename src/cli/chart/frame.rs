//! Two axes, and drawing between them.

use super::Point;
use super::axis::Axis;
use super::page::FONT;
use super::pen::{Area, Drawn, INK, Pen, Pixel};
use crate::base::escape::printable;
use plotters::coord::CoordTranslate;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const GRID: RGBColor = RGBColor(232, 232, 232);

pub struct Frame<'a, 'b> {
    page: &'a Area<'b>,
    coordinates: Cartesian2d<Axis, Axis>,
}

impl<'a, 'b> Frame<'a, 'b> {
    /// Draws the axes and their grid in an area of a page.
    pub fn new(
        page: &'a Area<'b>,
        area: &Area<'_>,
        [across, up]: &[Axis; 2],
        has_uprights: bool,
    ) -> Drawn<Self> {
        let mut chart = ChartBuilder::on(area)
            .margin(12)
            .margin_right(34)
            .x_label_area_size(54)
            .y_label_area_size(80)
            .build_cartesian_2d(across.clone(), up.clone())?;
        let label_across = |value: &f64| across.label(*value);
        let label_up = |value: &f64| up.label(*value);
        let mut mesh = chart.configure_mesh();
        mesh.bold_line_style(GRID).label_style((FONT, 17)).axis_desc_style((FONT, 19));
        mesh.x_desc(&across.title).x_label_formatter(&label_across);
        mesh.y_desc(&up.title).y_label_formatter(&label_up);
        if !has_uprights {
            mesh.disable_x_mesh();
        }
        mesh.draw()?;
        Ok(Self { page, coordinates: chart.as_coord_spec().clone() })
    }

    pub fn draw(&self, pen: Pen, points: &[Point]) -> Drawn {
        let mut pixels: Vec<Pixel> = points.iter().map(|point| self.pixel(*point)).collect();
        pixels.dedup();
        if pixels.is_empty() { Ok(()) } else { pen.draw(self.page, &pixels) }
    }

    pub fn write_above(&self, text: &str, point: Point) -> Drawn {
        self.write(text, point, (0, -5), Pos::new(HPos::Center, VPos::Bottom), INK)
    }

    /// Below and to the left, where a falling line is not.
    pub fn write_below(&self, text: &str, point: Point, colour: RGBColor) -> Drawn {
        self.write(text, point, (-2, 12), Pos::new(HPos::Right, VPos::Top), colour)
    }

    fn write(&self, text: &str, point: Point, offset: Pixel, anchor: Pos, colour: RGBColor) -> Drawn {
        let (x, y) = self.pixel(point);
        let style = (FONT, 16).into_font().color(&colour).pos(anchor);
        Ok(self.page.draw_text(&printable(text), &style, (x + offset.0, y + offset.1))?)
    }

    fn pixel(&self, [x, y]: Point) -> Pixel {
        self.coordinates.translate(&(x, y))
    }
}
