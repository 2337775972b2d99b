//! Where the time of each run goes: a bar for each k, and a panel for each other setting, all on one scale.

use super::axis::Axis;
use super::frame::{Frame, LABEL};
use super::page::{Key, Page};
use super::pen::{COLOURS, INK, Nib, Pen, draw_text, rectangle};
use super::runs::{Measured, Runs, Series, TimedRun};
use crate::cli::print::seconds;

/// The phases from the bottom of a bar up, so that the waiting sits on top of the work.
const PHASES: [(&str, Pen); 6] = [
    ("computing", Pen(Nib::Fill, COLOURS[0])),
    ("decoding", Pen(Nib::Fill, COLOURS[4])),
    ("encoding", Pen(Nib::Fill, COLOURS[2])),
    ("waiting to read", Pen(Nib::Fill, COLOURS[3])),
    ("waiting to write", Pen(Nib::Fill, COLOURS[1])),
    ("other", Pen(Nib::Fill, COLOURS[6])),
];

/// The panels' distances, in pixels.
const PANEL_HEIGHT: f64 = 420.0;
const HEADING: f64 = 40.0;
const BAR_SPACING: f64 = 90.0;
const AXIS_WIDTH: f64 = 170.0;

pub fn draw(runs: &Runs, title: Option<&str>) -> String {
    let panels = runs.series.len();
    let columns = panels.div_ceil(2).min(2);
    let bars = runs.series.iter().map(|series| series.runs.len()).fold(8, usize::max);
    let width = AXIS_WIDTH + bars as f64 * BAR_SPACING;
    let page = Page {
        title: title.unwrap_or("Where the time goes").into(),
        details: runs.details.clone(),
        legend: PHASES.into_iter().rev().map(|(name, pen)| Key::new(pen, name)).collect(),
        body: [columns as f64 * width, panels.div_ceil(columns) as f64 * PANEL_HEIGHT],
    };
    let times = runs.all().filter_map(|run| Some(run.measured.as_ref()?.seconds));
    let up = Axis::holding(runs.quantity, times.chain([0.0]), false).padded(0.0, 0.1).in_seconds();
    let mut svg = String::new();
    for (panel, series) in runs.series.iter().enumerate() {
        let left = (panel % columns) as f64 * width;
        let top = page.corner()[1] + (panel / columns) as f64 * PANEL_HEIGHT;
        svg += &draw_text(&series.name, [left + width / 2.0, top + HEADING - 14.0], "middle", LABEL, INK);
        let frame = Frame::new(
            [axis_of_bars(series), up.clone()],
            [left, top + HEADING],
            [width, PANEL_HEIGHT - HEADING],
        );
        svg += &frame.draw_axes(false);
        let measured = (0..).zip(series.runs.iter().filter_map(|run| run.measured.as_ref()));
        svg.extend(measured.map(|(place, run)| draw_bar(&frame, f64::from(place), run)));
    }
    page.around(&svg)
}

fn axis_of_bars(series: &Series) -> Axis {
    let label = |run: &TimedRun| if run.is_auto { "auto".into() } else { run.k.to_string() };
    Axis::holding("k, the generations in each pass", [-0.6, series.runs.len() as f64 - 0.4], false)
        .with_ticks((0..).map(f64::from).zip(series.runs.iter().map(label)))
}

fn draw_bar(frame: &Frame, x: f64, run: &Measured) -> String {
    let mut svg = draw_text(
        &seconds(run.seconds),
        frame.pixel([x, run.seconds], [0.0, -14.0]),
        "middle",
        LABEL - 4,
        INK,
    );
    let mut bottom = 0.0;
    for (phase, (_, pen)) in run.phases.iter().chain([&run.seconds]).zip(PHASES) {
        let top = run.seconds.min(bottom + phase);
        svg += &frame.draw(pen, &rectangle([x - 0.35, top], [x + 0.35, bottom]));
        bottom = top;
    }
    svg
}
