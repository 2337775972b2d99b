//! Density or activity against generation.

use super::Point;
use super::axis::Axis;
use super::frame::Frame;
use super::page::{Key, Page};
use super::pen::{COLOURS, Nib, Pen, colours};
use super::statistics::{Mean, Spread, visible};
use crate::Result;

/// In pixels.
const BODY: (u32, u32) = (800, 500);

pub struct Curves<'a> {
    pub title: &'a str,
    /// What goes up the side.
    pub quantity: &'a str,
    pub is_log: [bool; 2],
}

impl Curves<'_> {
    /// A line for each name and its points.
    pub fn draw_each(&self, curves: &[(String, Vec<Point>)]) -> Result<String> {
        let pens: Vec<Pen> = colours(curves.len()).into_iter().map(|colour| Pen(Nib::Line, colour)).collect();
        let legend = pens.iter().zip(curves).map(|(pen, (name, _))| Key::new(*pen, name)).collect();
        let axes = self.axes(curves.iter().flat_map(|(_, points)| points));
        self.page(legend).draw(|page, body| {
            let frame = Frame::new(page, body, &axes, true)?;
            let lines = curves.iter().map(|(_, points)| visible(points, &axes[0], BODY.0.into()));
            lines.zip(pens).try_for_each(|(line, pen)| frame.draw(pen, &line))
        })
    }

    /// One line, in a band.
    pub fn draw_mean(&self, mean: &Mean) -> Result<String> {
        let [line, wash] = [Nib::Line, Nib::Wash].map(|nib| Pen(nib, COLOURS[0]));
        let legend = vec![
            Key::new(line, format!("mean of {} files", mean.files)),
            Key::new(wash, "± 1 standard deviation"),
        ];
        let [lower, middle, upper] = [-1.0, 0.0, 1.0].map(|deviations: f64| {
            let point = |at: &Spread| [at.generation, (at.mean + deviations * at.deviation).max(0.0)];
            mean.spreads.iter().map(point).collect::<Vec<Point>>()
        });
        // Where the band reaches 0, it runs off the foot of a logarithmic axis.
        let axes = self.axes(lower.iter().filter(|[_, y]| *y > 0.0).chain(&middle).chain(&upper));
        let [lower, middle, upper] =
            [lower, middle, upper].map(|edge| visible(&edge, &axes[0], BODY.0.into()));
        let band: Vec<Point> = lower.into_iter().chain(upper.into_iter().rev()).collect();
        self.page(legend).draw(|page, body| {
            let frame = Frame::new(page, body, &axes, true)?;
            frame.draw(wash, &band)?;
            frame.draw(line, &middle)
        })
    }

    fn page(&self, legend: Vec<Key>) -> Page {
        Page { title: self.title.into(), details: Vec::new(), legend, body: BODY }
    }

    fn axes<'a>(&self, points: impl Iterator<Item = &'a Point> + Clone) -> [Axis; 2] {
        let across = Axis::holding("generation", points.clone().map(|[x, _]| *x), self.is_log[0]);
        let heights = points.map(|[_, y]| *y);
        let up = if self.is_log[1] {
            Axis::holding(self.quantity, heights, true).padded(0.04, 0.04)
        } else {
            Axis::holding(self.quantity, heights.chain([0.0]), false).padded(0.0, 0.04)
        };
        [across, up]
    }
}
