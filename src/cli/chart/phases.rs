//! Where the time of each run goes: a bar for each k, and a panel for each other setting, all on one scale.

use super::axis::Axis;
use super::frame::Frame;
use super::page::{FONT, Key, Page};
use super::pen::{Area, COLOURS, Drawn, Nib, Pen};
use super::runs::{Runs, Series, TimedRun};
use crate::Result;
use crate::base::escape::printable;
use crate::cli::print::seconds;

/// From the bottom up, so that the waiting sits on top of the work.
const PHASES: [(&str, Pen); 6] = [
    ("computing", Pen(Nib::Fill, COLOURS[0])),
    ("decoding", Pen(Nib::Fill, COLOURS[4])),
    ("encoding", Pen(Nib::Fill, COLOURS[2])),
    ("waiting to read", Pen(Nib::Fill, COLOURS[3])),
    ("waiting to write", Pen(Nib::Fill, COLOURS[1])),
    ("other", Pen(Nib::Fill, COLOURS[6])),
];

/// In pixels.
const PANEL_HEIGHT: u32 = 420;
const BAR_SPACING: u32 = 60;
const AXIS_WIDTH: u32 = 130;

pub fn draw(runs: &Runs, title: Option<&str>) -> Result<String> {
    let panels = runs.series.len();
    let columns = if panels == 3 { 3 } else { panels.min(2) };
    let rows = panels.div_ceil(columns);
    let bars = runs.series.iter().map(|series| series.runs.len() as u32).fold(7, u32::max);
    let page = Page {
        title: title.unwrap_or("Where the time goes").into(),
        details: runs.details.clone(),
        legend: PHASES.into_iter().rev().map(|(name, pen)| Key::new(pen, name)).collect(),
        body: (columns as u32 * (AXIS_WIDTH + bars * BAR_SPACING), rows as u32 * PANEL_HEIGHT),
    };
    let up = Axis::holding("seconds", runs.all().map(|run| run.seconds).chain([0.0]), false).padded(0.0, 0.1);
    page.draw(|page, body| {
        let areas = body.split_evenly((rows, columns));
        areas.iter().zip(&runs.series).try_for_each(|(area, series)| draw_panel(page, area, series, &up))
    })
}

fn draw_panel(page: &Area<'_>, area: &Area<'_>, series: &Series, up: &Axis) -> Drawn {
    let placed = || (0..).map(f64::from).zip(&series.runs);
    let label = |run: &TimedRun| if run.is_auto { "auto".into() } else { run.k.to_string() };
    let across =
        Axis::holding("k, the generations in each pass", [-0.6, series.runs.len() as f64 - 0.4], false)
            .with_ticks(placed().map(|(x, run)| (x, label(run))));
    let area = area.margin(8, 0, 0, 0).titled(&printable(&series.name), (FONT, 19))?;
    let frame = Frame::new(page, &area, &[across, up.clone()], false)?;
    for (x, run) in placed() {
        let mut bottom = 0.0;
        for (phase, (_, pen)) in run.phases.iter().chain([&run.seconds]).zip(PHASES) {
            let top = run.seconds.min(bottom + phase);
            frame.draw(pen, &[[x - 0.35, bottom], [x + 0.35, bottom], [x + 0.35, top], [x - 0.35, top]])?;
            bottom = top;
        }
        frame.write_above(&seconds(run.seconds), [x, run.seconds])?;
    }
    Ok(())
}
