//! The two charts, as SVG.

use super::units::seconds;
use plotters::coord::combinators::BindKeyPoints;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use rowlife::internal::printable;
use rowlife::{Result, Timing};

const FONT: &str = "sans-serif";
const GRID: RGBColor = RGBColor(228, 228, 228);

/// Okabe and Ito's colours, which stay distinct with any colour vision.
#[rustfmt::skip]
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(230, 159, 0),
    RGBColor(86, 180, 233), RGBColor(204, 121, 167), RGBColor(90, 90, 90),
];

type Drawn = Result<(), Box<dyn std::error::Error>>;

fn draw(
    size: (u32, u32),
    content: impl FnOnce(&DrawingArea<SVGBackend<'_>, plotters::coord::Shift>) -> Drawn,
) -> Result<String> {
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let drawn = page
        .fill(&WHITE)
        .map_err(Into::into)
        .and_then(|()| content(&page))
        .and_then(|()| Ok(page.present()?));
    drop(page);
    drawn
        .map(|()| svg)
        .map_err(|error| std::io::Error::other(format!("cannot draw the chart: {error}")).into())
}

/// Runs that differ only in k.
pub struct Panel {
    pub caption: String,
    pub bars: Vec<Bar>,
}

/// One run.
pub struct Bar {
    pub k: u64,
    pub timing: Timing,
    pub seconds: f64,
}

/// Each with the number of its colour. They go from the bottom up, so that the waiting sits on top of the work.
const PHASES: [(&str, usize); 6] = [
    ("computing", 0),
    ("decoding", 4),
    ("encoding", 2),
    ("waiting to read", 3),
    ("waiting to write", 1),
    ("other", 6),
];

impl Bar {
    /// The height of the bar below one of the phases.
    fn below(&self, phase: usize) -> f64 {
        let Timing { compute, decode, encode, read_wait, write_wait, .. } = self.timing;
        let parts = [compute, decode, encode, read_wait, write_wait, self.seconds];
        self.seconds.min(parts[..phase].iter().fold(0.0, |sum, part| sum + part))
    }
}

/// Where the time of some runs goes.
pub fn phases(title: &str, panels: &[Panel]) -> Result<String> {
    draw((860, 50 + 400 * panels.len() as u32), |page| {
        let page = page.margin(12, 0, 0, 0).titled(&format!("{title}: where the time goes"), (FONT, 24))?;
        page.split_evenly((panels.len(), 1))
            .iter()
            .zip(panels)
            .try_for_each(|(area, panel)| draw_panel(area, panel))
    })
}

fn draw_panel(area: &DrawingArea<SVGBackend<'_>, plotters::coord::Shift>, panel: &Panel) -> Drawn {
    let Panel { caption, bars } = panel;
    let longest = bars.iter().map(|bar| bar.seconds).fold(1e-9, f64::max);
    let places = (-0.6..bars.len() as f64 - 0.4).with_key_points((0..bars.len()).map(|i| i as f64).collect());
    let mut chart = ChartBuilder::on(area)
        .caption(caption, (FONT, 16))
        .margin(14)
        .x_label_area_size(50)
        .y_label_area_size(66)
        .build_cartesian_2d(Ticks(places), 0.0..1.1 * longest)?;
    let k = |place: &f64| bars[*place as usize].k.to_string();
    let mut mesh = chart.configure_mesh();
    mesh.disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .label_style((FONT, 16))
        .y_labels(7)
        .y_label_formatter(&|time| plain(*time));
    mesh.x_label_formatter(&k).x_desc("k, the generations in each pass").y_desc("seconds").draw()?;

    let placed = || (0..).map(f64::from).zip(bars);
    for (phase, (name, colour)) in PHASES.into_iter().enumerate().rev() {
        let style = COLOURS[colour].filled();
        let part = |(x, bar): (f64, &Bar)| {
            Rectangle::new([(x - 0.35, bar.below(phase)), (x + 0.35, bar.below(phase + 1))], style)
        };
        chart
            .draw_series(placed().map(part))?
            .label(name)
            .legend(move |(x, y)| Rectangle::new([(x, y - 6), (x + 14, y + 6)], style));
    }
    let above = TextStyle::from((FONT, 15)).pos(Pos::new(HPos::Center, VPos::Bottom));
    let total = |(x, bar): (f64, &Bar)| {
        Text::new(seconds(bar.seconds), (x, bar.seconds + 0.02 * longest), above.clone())
    };
    chart.draw_series(placed().map(total))?;
    legend(&mut chart)
}

pub struct Curve {
    pub name: String,
    pub points: Vec<[f64; 2]>,
}

/// Some quantity against generation.
pub fn curves(title: &str, quantity: &str, curves: &[Curve], is_log: [bool; 2]) -> Result<String> {
    let scale = |axis: usize, value: f64| if is_log[axis] { value.log10() } else { value };
    let [across, up] = [0, 1].map(|axis| {
        let values = || curves.iter().flat_map(|curve| &curve.points).map(|point| scale(axis, point[axis]));
        let least = values().fold(f64::MAX, f64::min);
        let most = values().fold(f64::MIN, f64::max);
        let least = if axis == 1 && !is_log[axis] { 0.0 } else { least };
        let span = (most - least).max(1e-9 * most.abs()).max(if most == least { 1.0 } else { 0.0 });
        let margin = if axis == 1 { 0.04 * span } else { 0.0 };
        (least - if is_log[axis] { margin } else { 0.0 })..least + span + margin
    });
    let label = |axis: usize, value: f64| plain(if is_log[axis] { 10f64.powf(value) } else { value });
    let ticks = |axis: usize, range: std::ops::Range<f64>| {
        let steps: &[f64] = if range.end - range.start > 3.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let decades = (range.start.floor().max(-320.0) as i32..=range.end.ceil().min(320.0) as i32)
            .step_by(1 + (range.end - range.start) as usize / 10);
        let round = decades.flat_map(|decade| steps.iter().map(move |step| f64::from(decade) + step.log10()));
        let round: Vec<_> =
            round.filter(|tick| is_log[axis] && (range.start..=range.end).contains(tick)).collect();
        let even = plotters::coord::types::RangedCoordf64::from(range.clone()).key_points(8);
        Ticks(range.with_key_points(if round.len() >= 2 { round } else { even }))
    };
    draw((860, 520), |page| {
        let mut chart = ChartBuilder::on(page)
            .caption(printable(title), (FONT, 24))
            .margin(16)
            .margin_right(40)
            .x_label_area_size(50)
            .y_label_area_size(76)
            .build_cartesian_2d(ticks(0, across.clone()), ticks(1, up))?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .bold_line_style(GRID)
            .label_style((FONT, 16))
            .x_desc("generation")
            .y_desc(quantity);
        mesh.x_label_formatter(&|x| label(0, *x)).y_label_formatter(&|y| label(1, *y)).draw()?;
        for (curve, colour) in curves.iter().zip(COLOURS.iter().cycle()) {
            let points = curve.points.iter().map(|[x, y]| [scale(0, *x), scale(1, *y)]).collect::<Vec<_>>();
            let style = colour.stroke_width(2);
            let visible =
                visible(&points, |x| (800.0 * (x - across.start) / (across.end - across.start)) as i64)
                    .into_iter()
                    .map(|[x, y]| (x, y));
            let line = LineSeries::new(visible, style).point_size(if points.len() == 1 { 3 } else { 0 });
            chart
                .draw_series(line)?
                .label(printable(&curve.name))
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        }
        legend(&mut chart)
    })
}

/// Of the points that follow each other in one column of pixels, only the ends and the extremes can be seen.
pub fn visible(points: &[[f64; 2]], column: impl Fn(f64) -> i64) -> Vec<[f64; 2]> {
    let mut seen = Vec::new();
    for points in points.chunk_by(|a, b| column(a[0]) == column(b[0])) {
        let by_height = |a: &usize, b: &usize| points[*a][1].total_cmp(&points[*b][1]);
        let all = 0..points.len();
        let mut places =
            [all.clone().min(), all.clone().min_by(by_height), all.clone().max_by(by_height), all.max()];
        places.sort_unstable();
        seen.extend(places.into_iter().flatten().map(|place| points[place]));
    }
    seen.dedup();
    seen
}

fn legend<'a, 'b: 'a, C: CoordTranslate>(chart: &mut ChartContext<'a, SVGBackend<'b>, C>) -> Drawn {
    let mut labels = chart.configure_series_labels();
    labels.position(SeriesLabelPosition::UpperRight).background_style(WHITE).border_style(GRID);
    Ok(labels.label_font((FONT, 16)).draw()?)
}

/// A tick's value, without the noise of its last digits.
fn plain(value: f64) -> String {
    let value: f64 = format!("{value:.7e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e7).contains(&value) { value.to_string() } else { format!("{value:e}") }
}

/// An axis with chosen ticks, which the caller labels.
struct Ticks(plotters::coord::combinators::WithKeyPoints<plotters::coord::types::RangedCoordf64>);

impl Ranged for Ticks {
    type FormatOption = plotters::coord::ranged1d::DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        self.0.map(value, limit)
    }

    fn key_points<Hint: plotters::coord::ranged1d::KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.0.key_points(hint)
    }

    fn range(&self) -> std::ops::Range<f64> {
        self.0.range()
    }
}
