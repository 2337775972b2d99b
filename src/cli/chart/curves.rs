//! Curves of one quantity against another, such as density against generation.

use super::Datum;
use super::axis::Axis;
use super::frame::Frame;
use super::page::{Key, Page};
use super::pen::{Colour, GREY, Nib, Pen, Pixel, colours};
use super::statistics::{Spread, can_show, visible};

/// The width and height of the chart, in pixels.
const BODY: Pixel = [800.0, 500.0];

pub struct Curves<'a> {
    pub title: &'a str,
    /// The titles of the horizontal axis and the vertical one.
    pub across: &'a str,
    pub quantity: &'a str,
    pub is_log: [bool; 2],
}

impl Curves<'_> {
    /// Draws a line for each name and its points.
    pub fn draw_each(&self, curves: &[(String, Vec<Datum>)]) -> String {
        let pens: Vec<Pen> = colours(curves.len()).into_iter().map(|colour| Pen(Nib::Line, colour)).collect();
        let legend = pens.iter().zip(curves).map(|(pen, (name, _))| Key::new(*pen, name)).collect();
        let axes = self.axes(curves.iter().flat_map(|(_, points)| points));
        let lines = curves.iter().map(|(_, points)| visible(points, &axes[0], BODY[0]));
        self.draw(legend, axes.clone(), pens.into_iter().zip(lines))
    }

    /// Draws a line for each name and its means, in a band of their spreads. `band` says what the spreads are.
    pub fn draw_means(&self, means: &[(String, Vec<Spread>)], band: &str) -> String {
        let colours = colours(means.len());
        let lines =
            colours.iter().zip(means).map(|(colour, (name, _))| Key::new(Pen(Nib::Line, *colour), name));
        let band_colour = if means.len() == 1 { colours[0] } else { GREY };
        let legend = lines.chain([Key::new(Pen(Nib::Wash, band_colour), band)]).collect();
        let edges = |(_, spreads): &(String, Vec<Spread>)| {
            [-1.0, 0.0, 1.0].map(|deviations: f64| {
                let point = |at: &Spread| [at.generation, (at.mean + deviations * at.deviation).max(0.0)];
                spreads.iter().map(point).collect::<Vec<Datum>>()
            })
        };
        let edges: Vec<[Vec<Datum>; 3]> = means.iter().map(edges).collect();
        // Where a band reaches 0, it runs off the foot of a logarithmic axis.
        let axes = self.axes(edges.iter().flatten().flatten().filter(|point| can_show(**point, self.is_log)));
        let strokes = |(colour, edges): (&Colour, &[Vec<Datum>; 3])| {
            let [lower, middle, upper] = edges.each_ref().map(|edge| visible(edge, &axes[0], BODY[0]));
            let band = lower.into_iter().chain(upper.into_iter().rev()).collect();
            [(Pen(Nib::Wash, *colour), band), (Pen(Nib::Line, *colour), middle)]
        };
        self.draw(legend, axes.clone(), colours.iter().zip(&edges).flat_map(strokes))
    }

    fn draw(
        &self,
        legend: Vec<Key>,
        axes: [Axis; 2],
        strokes: impl IntoIterator<Item = (Pen, Vec<Datum>)>,
    ) -> String {
        let page = Page { title: self.title.into(), details: Vec::new(), legend, body: BODY };
        let frame = Frame::new(axes, page.corner(), BODY);
        let strokes: String = strokes.into_iter().map(|(pen, points)| frame.draw(pen, &points)).collect();
        page.around(&(frame.draw_axes(true) + &strokes))
    }

    fn axes<'a>(&self, points: impl Iterator<Item = &'a Datum> + Clone) -> [Axis; 2] {
        let across = Axis::holding(self.across, points.clone().map(|[x, _]| *x), self.is_log[0]);
        let heights = points.map(|[_, y]| *y);
        let up = if self.is_log[1] {
            Axis::holding(self.quantity, heights, true).padded(0.04, 0.04)
        } else {
            Axis::holding(self.quantity, heights.chain([0.0]), false).padded(0.0, 0.04)
        };
        [across, up]
    }
}
