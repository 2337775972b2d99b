//! Curves of one quantity against another, such as density against generation.

use super::Datum;
use super::axis::{Axis, plain};
use super::frame::{Frame, LABEL};
use super::labels::{Labels, draw_at_ends};
use super::page::{Key, Page, text_width};
use super::pen::{Nib, Pen, Pixel, colours};
use super::statistics::{Spread, can_show, visible};

/// The width and height of the chart, in pixels, without any labels at the ends of its lines.
const BODY: Pixel = [1000.0, 600.0];

/// The most lines that are labelled where they lie. More would cover each other, and so get a legend.
const MOST_LABELLED: usize = 12;

/// The significant figures of a line's last value.
const FIGURES: usize = 4;

pub struct Curves<'a> {
    pub title: &'a str,
    /// The titles of the horizontal axis and the vertical one.
    pub across: &'a str,
    pub quantity: &'a str,
    pub is_log: [bool; 2],
    /// Whether each line is labelled at its end, with its last value.
    pub shows_last: bool,
}

/// One line, and the outline of any band around it.
struct Curve {
    name: String,
    line: Vec<Datum>,
    band: Vec<Datum>,
}

impl Curves<'_> {
    /// Draws a line for each name and its points.
    pub fn draw_each(&self, curves: &[(String, Vec<Datum>)]) -> String {
        let axes = self.axes(curves.iter().flat_map(|(_, points)| points));
        let curve = |(name, points): &(String, Vec<Datum>)| Curve {
            name: name.clone(),
            line: visible(points, &axes[0], BODY[0]),
            band: Vec::new(),
        };
        self.draw(Vec::new(), axes.clone(), &Vec::from_iter(curves.iter().map(curve)))
    }

    /// Draws a line for each name and its means, in a band of their spreads. `band` says what the spreads are.
    pub fn draw_means(&self, means: &[(String, Vec<Spread>)], band: &str) -> String {
        let edges = |(_, spreads): &(String, Vec<Spread>)| {
            [-1.0, 0.0, 1.0].map(|deviations: f64| {
                let point = |at: &Spread| [at.generation, (at.mean + deviations * at.deviation).max(0.0)];
                spreads.iter().map(point).collect::<Vec<Datum>>()
            })
        };
        let edges: Vec<[Vec<Datum>; 3]> = means.iter().map(edges).collect();
        // Where a band reaches 0, it runs off the foot of a logarithmic axis.
        let axes = self.axes(edges.iter().flatten().flatten().filter(|point| can_show(**point, self.is_log)));
        let curve = |((name, _), edges): (&(String, _), &[Vec<Datum>; 3])| {
            let [lower, line, upper] = edges.each_ref().map(|edge| visible(edge, &axes[0], BODY[0]));
            Curve {
                name: name.clone(),
                line,
                band: lower.into_iter().chain(upper.into_iter().rev()).collect(),
            }
        };
        let curves: Vec<Curve> = means.iter().zip(&edges).map(curve).collect();
        self.draw(vec![format!("The pale band is {band}")], axes.clone(), &curves)
    }

    fn draw(&self, details: Vec<String>, axes: [Axis; 2], curves: &[Curve]) -> String {
        let colours = colours(curves.len());
        let names: Vec<String> = curves.iter().map(|curve| self.label(curve)).collect();
        let has_legend = curves.len() > MOST_LABELLED;
        let mut page = Page { title: self.title.into(), details, legend: Vec::new(), body: BODY };
        let frame = Frame::new(axes, page.corner(), BODY);
        let mut svg = frame.draw_axes(true);
        for (curve, colour) in curves.iter().zip(&colours) {
            if !curve.band.is_empty() {
                svg += &frame.draw(Pen(Nib::Wash, *colour), &curve.band);
            }
            svg += &frame.draw(Pen(Nib::Line, *colour), &curve.line);
        }
        let labelled = curves.iter().zip(names.iter().zip(colours));
        if has_legend {
            page.legend =
                labelled.map(|(_, (name, colour))| Key::new(Pen(Nib::Line, colour), name)).collect();
        } else if self.shows_last {
            let ends = labelled.filter_map(|(curve, (name, colour))| {
                Some((frame.pixel(*curve.line.last()?, [0.0, 0.0]), name.clone(), colour))
            });
            svg += &draw_at_ends(ends.collect(), frame.area());
            page.body[0] += names.iter().map(|name| text_width(name, LABEL)).fold(0.0, f64::max);
        } else {
            let mut labels = Labels::within(frame.area());
            let lines: Vec<usize> =
                curves.iter().map(|curve| labels.add_line(&frame.pixels(&curve.line))).collect();
            svg.extend(
                lines
                    .into_iter()
                    .zip(labelled)
                    .map(|(line, (_, (name, colour)))| labels.draw(line, name, colour)),
            );
        }
        page.around(&svg)
    }

    fn label(&self, curve: &Curve) -> String {
        match curve.line.last().filter(|_| self.shows_last) {
            Some([_, last]) => format!("{}: {}", curve.name, plain(*last, FIGURES)),
            None => curve.name.clone(),
        }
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
