//! Time against k, on logarithmic axes: what was measured, and the model that explains it.

use super::Datum;
use super::axis::Axis;
use super::frame::{Frame, LABEL};
use super::page::{Key, Page};
use super::pen::{Colour, GREY, INK, Nib, Pen, colours, draw_text};
use super::runs::{Model, Runs, Series, TimedRun};
use crate::{Error, Result};

/// The factor by which the line of I/O may fall below every other line before it is cut off.
const DEPTH_BELOW: f64 = 2.0;

/// The lines of one series.
struct Lines {
    colour: Colour,
    measured: Vec<Datum>,
    auto: Vec<Datum>,
    model: Vec<Datum>,
    io: Vec<Datum>,
    floor: Vec<Datum>,
}

pub fn draw(runs: &Runs, title: Option<&str>) -> Result<String> {
    let coloured = runs.series.iter().zip(colours(runs.series.len()));
    let all: Vec<Lines> = coloured.map(|(series, colour)| Lines::new(series, runs, colour)).collect();
    let points =
        || all.iter().flat_map(|lines| [&lines.measured, &lines.auto, &lines.model, &lines.floor]).flatten();
    let Some(least) = points().map(|[_, seconds]| *seconds).reduce(f64::min) else {
        return Err(Error::data("no run took any time, so there is nothing to draw"));
    };
    let foot = least / DEPTH_BELOW;
    let up =
        Axis::holding("seconds", points().map(|[_, seconds]| *seconds).chain([foot]), true).padded(0.0, 0.04);
    let axes = [axis_of_k(runs), up];
    let page = Page {
        title: title.unwrap_or("Time against k").into(),
        details: runs.details.clone(),
        legend: legend(runs, &all),
        body: [780.0, 540.0],
    };
    let frame = Frame::new(axes, page.corner(), page.body);
    let mut svg = frame.draw_axes(true);
    for (index, lines) in all.iter().enumerate() {
        if all[..index].iter().all(|earlier| earlier.floor != lines.floor) {
            svg += &frame.draw(Pen(Nib::Broad, GREY), &lines.floor);
        }
    }
    svg.extend(all.iter().map(|lines| lines.draw(&frame, foot)));
    Ok(page.around(&svg))
}

/// Returns the axis of k, labelled at powers of two.
fn axis_of_k(runs: &Runs) -> Axis {
    let axis = Axis::holding("k, the generations in each pass", runs.all().map(|run| run.k), true)
        .padded(0.04, 0.04);
    let powers: Vec<f64> =
        (0..64).map(|power| 2f64.powi(power)).filter(|k| (0.0..=1.0).contains(&axis.share(*k))).collect();
    if powers.len() < 2 {
        return axis;
    }
    axis.with_ticks(powers.iter().step_by(powers.len().div_ceil(13)).map(|k| (*k, k.to_string())))
}

fn legend(runs: &Runs, all: &[Lines]) -> Vec<Key> {
    let mut keys = Vec::new();
    for (series, lines) in runs.series.iter().zip(all) {
        let name = if series.name.is_empty() { "measured" } else { &series.name };
        keys.push(Key::new(Pen(Nib::Beaded, lines.colour), name));
    }
    keys.push(Key::default());
    let colour = if let [only] = all { only.colour } else { INK };
    let kinds = [
        (all.iter().any(|lines| !lines.auto.is_empty()), Pen(Nib::Diamonds, colour), "-k auto"),
        (all.iter().any(|lines| !lines.model.is_empty()), Pen(Nib::Dashed, colour), "the model"),
        (all.iter().any(|lines| !lines.io.is_empty()), Pen(Nib::Dotted, colour), "I/O alone"),
        (all.iter().any(|lines| !lines.floor.is_empty()), Pen(Nib::Broad, GREY), "compute alone"),
        (all.iter().any(|lines| lines.crossing().is_some()), Pen(Nib::Rings, colour), "where they cross"),
    ];
    keys.extend(
        kinds.into_iter().filter(|(is_drawn, ..)| *is_drawn).map(|(_, pen, name)| Key::new(pen, name)),
    );
    keys
}

impl Lines {
    fn new(series: &Series, runs: &Runs, colour: Colour) -> Self {
        let measured = |run: &TimedRun| Some(run.seconds);
        let model = |series, part: fn(Model) -> f64| line(series, false, |run| run.model.map(part));
        // Series that compute alike share a floor.
        let alike = runs.series.iter().find(|other| other.computes_like(series)).unwrap_or(series);
        Self {
            colour,
            measured: line(series, false, measured),
            auto: line(series, true, measured),
            model: model(series, |model| model.all),
            io: model(series, |model| model.io),
            floor: model(alike, |model| model.compute),
        }
    }

    fn crossing(&self) -> Option<Datum> {
        crossing(&self.io, |k| self.floor.iter().find(|point| point[0] == k).map(|point| point[1]))
    }

    fn draw(&self, frame: &Frame, foot: f64) -> String {
        let above = self.io.iter().copied().take_while(|[_, seconds]| *seconds > foot);
        let io: Vec<Datum> = above.chain(crossing(&self.io, |_| Some(foot))).collect();
        let strokes = [
            (Nib::Dotted, &io),
            (Nib::Dashed, &self.model),
            (Nib::Beaded, &self.measured),
            (Nib::Diamonds, &self.auto),
        ];
        let mut svg = strokes.map(|(nib, points)| frame.draw(Pen(nib, self.colour), points)).concat();
        if let Some(point @ [k, _]) = self.crossing() {
            svg += &frame.draw(Pen(Nib::Rings, self.colour), &[point]);
            // The label goes below and to the left, where a falling line is not.
            svg += &draw_text(
                &format!("k = {k:.0}"),
                frame.pixel(point, [-2.0, 20.0]),
                "end",
                LABEL,
                self.colour,
            );
        }
        svg
    }
}

/// Returns `seconds` against k where it is above 0, for the runs that chose their own k or for the others.
fn line(series: &Series, is_auto: bool, seconds: impl Fn(&TimedRun) -> Option<f64>) -> Vec<Datum> {
    let runs = series.runs.iter().filter(|run| run.is_auto == is_auto);
    runs.filter_map(|run| Some([run.k, seconds(run).filter(|seconds| *seconds > 0.0)?])).collect()
}

/// Returns where a line first falls to a level, which may depend on k. Between its points a line is straight on
/// logarithmic axes.
fn crossing(line: &[Datum], level: impl Fn(f64) -> Option<f64>) -> Option<Datum> {
    line.array_windows().find_map(|[before, after]: &[Datum; 2]| {
        let above = (before[1] / level(before[0])?).ln();
        let below = (level(after[0])? / after[1]).ln();
        let share = above / (above + below);
        (above > 0.0 && below >= 0.0)
            .then(|| [0, 1].map(|axis| before[axis] * (after[axis] / before[axis]).powf(share)))
    })
}

#[cfg(test)]
mod tests {
    use super::crossing;

    #[test]
    fn lines_cross_where_they_do_on_logarithmic_axes() {
        let io = [[1.0, 64.0], [4.0, 16.0], [64.0, 1.0]];
        let at = |level: f64| crossing(&io, |_| Some(level)).map(|point| point.map(f64::round));
        assert_eq!(
            [at(2.0), at(16.0), at(100.0), at(0.5)],
            [Some([32.0, 2.0]), Some([4.0, 16.0]), None, None]
        );
    }
}
