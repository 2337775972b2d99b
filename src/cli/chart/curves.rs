//! Density or activity against generation.

use super::Datum;
use super::axis::Axis;
use super::frame::Frame;
use super::page::{Key, Page};
use super::pen::{COLOURS, Nib, Pen, Pixel, colours};
use super::statistics::{Mean, Spread, visible};

/// The width and height of the chart, in pixels.
const BODY: Pixel = [800.0, 500.0];

pub struct Curves<'a> {
    pub title: &'a str,
    /// The title of the vertical axis.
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

    /// Draws the mean of several files, in a band of one standard deviation.
    pub fn draw_mean(&self, mean: &Mean) -> String {
        let [line, wash] = [Nib::Line, Nib::Wash].map(|nib| Pen(nib, COLOURS[0]));
        let legend = vec![
            Key::new(line, format!("mean of {} files", mean.files)),
            Key::new(wash, "± 1 standard deviation"),
        ];
        let [lower, middle, upper] = [-1.0, 0.0, 1.0].map(|deviations: f64| {
            let point = |at: &Spread| [at.generation, (at.mean + deviations * at.deviation).max(0.0)];
            mean.spreads.iter().map(point).collect::<Vec<Datum>>()
        });
        // Where the band reaches 0, it runs off the foot of a logarithmic axis.
        let axes = self.axes(lower.iter().filter(|[_, y]| *y > 0.0).chain(&middle).chain(&upper));
        let [lower, middle, upper] = [lower, middle, upper].map(|edge| visible(&edge, &axes[0], BODY[0]));
        let band: Vec<Datum> = lower.into_iter().chain(upper.into_iter().rev()).collect();
        self.draw(legend, axes, [(wash, band), (line, middle)])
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
