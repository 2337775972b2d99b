//! Time against k, on logarithmic axes: what was measured, and the model that explains it.

use super::Datum;
use super::axis::Axis;
use super::frame::{Frame, LABEL};
use super::labels::{LABEL_HEIGHT, Labels};
use super::page::{Key, Page, text_width};
use super::pen::{COLOURS, Colour, GREY, INK, Nib, Pen, colours, rectangle};
use super::runs::{Model, Runs, Series, TimedRun};
use crate::{Error, Result};

/// The factor by which the line of I/O may fall below every other line before it is cut off.
const DEPTH_BELOW: f64 = 3.0;

/// The most series that are labelled where they lie. More would cover each other, and so get a legend.
const MOST_LABELLED: usize = 6;

/// The colours behind the two sides of the chart.
const IO_TINT: Colour = 0xFDF1E3;
const COMPUTE_TINT: Colour = 0xE9F3FA;

/// The lines of one series.
struct Lines<'a> {
    name: &'a str,
    /// The colours of what was measured, of the prediction, and of I/O alone.
    colours: [Colour; 3],
    measured: Vec<Datum>,
    auto: Vec<Datum>,
    model: Vec<Datum>,
    io: Vec<Datum>,
    floor: Vec<Datum>,
}

/// Where I/O alone takes as long as compute alone. A smaller k is I/O-bound, and a larger one compute-bound.
#[derive(Clone, Copy)]
enum Crossing {
    Before,
    At(Datum),
    /// The lines would cross at about this k, which is beyond the last.
    Beyond(f64),
}

pub fn draw(runs: &Runs, title: Option<&str>) -> Result<String> {
    let is_alone = runs.series.len() == 1;
    let lines_of = |(series, colour)| {
        Lines::new(series, runs, if is_alone { [COLOURS[0], COLOURS[1], COLOURS[2]] } else { [colour; 3] })
    };
    let mut all: Vec<Lines> = runs.series.iter().zip(colours(runs.series.len())).map(lines_of).collect();
    let points = all.iter().flat_map(|lines| [&lines.measured, &lines.auto, &lines.model, &lines.floor]);
    let times: Vec<f64> = points.flatten().map(|[_, seconds]| *seconds).collect();
    let Some(least) = times.iter().copied().reduce(f64::min) else {
        return Err(Error::data("no run takes any time and fits the memory, so there is nothing to draw"));
    };
    let foot = least / DEPTH_BELOW;
    let up = Axis::holding(runs.quantity, times.into_iter().chain([foot]), true).padded(0.0, 0.12).of_times();

    let is_measured = runs.all().any(|run| run.measured.is_some());
    let crossings: Vec<Option<Crossing>> = all.iter().map(Lines::crossing).collect();
    let page = Page {
        title: title
            .unwrap_or(if is_measured { "Time against k" } else { "Predicted time against k" })
            .into(),
        details: [runs.details.clone(), remarks(&all, &crossings, is_measured)].concat(),
        legend: legend(&all),
        body: [1200.0, 560.0],
    };
    let frame = Frame::new([axis_of_k(runs), up], page.corner(), page.body);
    let mut labels = Labels::within(frame.area());
    let [tints, side_names] = draw_sides(&frame, &crossings, &mut labels);
    let mut svg = tints + &frame.draw_axes(true) + &side_names;
    all.iter_mut().for_each(|lines| lines.cut_off_at(foot));
    svg += &draw_lines(&frame, &all, &crossings, &mut labels);
    Ok(page.around(&svg))
}

/// Returns the axis of k, labelled at powers of two.
fn axis_of_k(runs: &Runs) -> Axis {
    let axis = Axis::holding("k, the generations in each pass", runs.all().map(|run| run.k), true)
        .padded(0.04, 0.12);
    let powers: Vec<f64> =
        (0..64).map(|power| 2f64.powi(power)).filter(|k| (0.0..=0.95).contains(&axis.share(*k))).collect();
    if powers.len() < 2 {
        return axis;
    }
    axis.with_ticks(powers.iter().step_by(powers.len().div_ceil(13)).map(|k| (*k, k.to_string())))
}

/// Returns the lines for the heading that say what the picture cannot.
fn remarks(all: &[Lines], crossings: &[Option<Crossing>], is_measured: bool) -> Vec<String> {
    let mut remarks = Vec::new();
    if is_measured && all.len() > 1 && all.iter().any(|lines| !lines.model.is_empty()) {
        remarks.push("Lines through dots are measured, and dashed ones are predicted".into());
    }
    for (lines, crossing) in all.iter().zip(crossings).filter(|_| all.len() <= MOST_LABELLED) {
        let remark = match crossing {
            Some(Crossing::Beyond(k)) => {
                format!("I/O-bound at every k here; the lines would cross near k = {k:.0}")
            }
            Some(Crossing::Before) => "compute-bound at every k here".into(),
            Some(Crossing::At(_)) | None => continue,
        };
        remarks.push(if lines.name.is_empty() {
            format!("It is {remark}")
        } else {
            format!("{}: {remark}", lines.name)
        });
    }
    remarks
}

fn legend(all: &[Lines]) -> Vec<Key> {
    let key = |lines: &Lines| Key::new(Pen(Nib::Line, lines.colours[0]), lines.name);
    if all.len() > MOST_LABELLED { all.iter().map(key).collect() } else { Vec::new() }
}

/// Returns the tints behind the values of k at which every series is bound by I/O and those at which none is, and the
/// names of the two sides.
fn draw_sides(frame: &Frame, crossings: &[Option<Crossing>], labels: &mut Labels) -> [String; 2] {
    let [[left, top], [right, bottom]] = frame.area();
    let place = |crossing: &Crossing| match crossing {
        Crossing::Before => left,
        Crossing::At(point) => frame.pixel(*point, [0.0, 0.0])[0],
        Crossing::Beyond(_) => right,
    };
    let places = || crossings.iter().flatten().map(place);
    let Some((first, last)) = places().reduce(f64::min).zip(places().reduce(f64::max)) else {
        return Default::default();
    };
    let tints = Pen(Nib::Fill, IO_TINT).draw(&rectangle([left, top], [first, bottom]))
        + &Pen(Nib::Fill, COMPUTE_TINT).draw(&rectangle([last, top], [right, bottom]));
    let sides = [(last > left, "← I/O-bound", left, 1.0), (first < right, "compute-bound →", right, -1.0)];
    let names = sides.into_iter().filter(|(is_there, ..)| *is_there).map(|(_, name, edge, inwards)| {
        labels.draw_at(
            [edge + inwards * (6.0 + text_width(name, LABEL) / 2.0), top + LABEL_HEIGHT * 0.7],
            name,
            INK,
        )
    });
    [tints, names.collect()]
}

fn draw_lines(frame: &Frame, all: &[Lines], crossings: &[Option<Crossing>], labels: &mut Labels) -> String {
    let mut svg = String::new();
    // Marks are labelled first, since they have the least choice of place, and the parts of the model last.
    let [mut marks, mut names, mut parts] = [const { Vec::<(usize, String, Colour)>::new() }; 3];
    let mut stroke = |list: &mut Vec<(usize, String, Colour)>, pen: Pen, points: &[Datum], name: &str| {
        if points.is_empty() {
            return;
        }
        svg += &frame.draw(pen, points);
        let line = labels.add_line(&frame.pixels(points));
        if !name.is_empty() && list.iter().all(|(_, earlier, _)| earlier != name) {
            list.push((line, name.into(), pen.1));
        }
    };
    for (index, lines) in all.iter().enumerate() {
        if all[..index].iter().all(|earlier| earlier.floor != lines.floor) {
            let colour =
                if all.iter().all(|other| other.floor == lines.floor) { GREY } else { lines.colours[0] };
            stroke(&mut parts, Pen(Nib::Broad, colour), &lines.floor, "compute alone, predicted");
        }
    }
    let is_labelled = all.len() <= MOST_LABELLED;
    for (lines, crossing) in all.iter().zip(crossings) {
        let [measured, model, io] = lines.colours;
        let own_name = |otherwise| match lines.name {
            "" => otherwise,
            name if is_labelled => name,
            _ => "",
        };
        stroke(&mut parts, Pen(Nib::Dotted, io), &lines.io, "I/O alone, predicted");
        if lines.measured.is_empty() {
            stroke(&mut names, Pen(Nib::Dashed, model), &lines.model, own_name("predicted"));
            stroke(&mut marks, Pen(Nib::Diamonds, model), &lines.auto, "-k auto");
        } else {
            stroke(
                &mut parts,
                Pen(Nib::Dashed, model),
                &lines.model,
                if all.len() == 1 { "predicted" } else { "" },
            );
            stroke(&mut names, Pen(Nib::Beaded, measured), &lines.measured, own_name("measured"));
            stroke(&mut marks, Pen(Nib::Diamonds, measured), &lines.auto, "-k auto");
        }
        if let Some(Crossing::At(point @ [k, _])) = crossing {
            let name = if is_labelled { format!("k = {k:.0}") } else { String::new() };
            stroke(&mut marks, Pen(Nib::Rings, io), &[*point], &name);
        }
    }
    svg.extend(
        [marks, names, parts].concat().iter().map(|(line, name, colour)| labels.draw(*line, name, *colour)),
    );
    svg
}

impl<'a> Lines<'a> {
    fn new(series: &'a Series, runs: &Runs, colours: [Colour; 3]) -> Self {
        let measured = |run: &TimedRun| run.measured.as_ref().map(|measured| measured.seconds);
        let model = |series, part: fn(Model) -> f64| line(series, false, |run| run.model.map(part));
        // Series that compute alike share a floor.
        let alike = runs.series.iter().find(|other| other.computes_like(series)).unwrap_or(series);
        Self {
            name: &series.name,
            colours,
            measured: line(series, false, measured),
            auto: line(series, true, |run| measured(run).or(run.model.map(|model| model.all))),
            model: model(series, |model| model.all),
            io: model(series, |model| model.io),
            floor: model(alike, |model| model.compute),
        }
    }

    fn crossing(&self) -> Option<Crossing> {
        let floor_at = |k: f64| self.floor.iter().find(|point| point[0] == k).map(|point| point[1]);
        if let Some(point) = crossing(&self.io, floor_at) {
            return Some(Crossing::At(point));
        }
        let [k, io] = *self.io.last()?;
        let compute = floor_at(k)?;
        // Twice the k is half the I/O.
        Some(if io > compute { Crossing::Beyond(k * io / compute) } else { Crossing::Before })
    }

    /// Ends the line of I/O where it falls to `foot`.
    fn cut_off_at(&mut self, foot: f64) {
        let above = self.io.iter().copied().take_while(|[_, seconds]| *seconds > foot);
        self.io = above.chain(crossing(&self.io, |_| Some(foot))).collect();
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
