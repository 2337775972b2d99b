//! Where values lie along one side of a chart, and which of them are labelled.

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;
use std::ops::Range;

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    is_log: bool,
    /// In powers of ten, if it is logarithmic.
    span: Range<f64>,
    /// The labelled values, if they are not round numbers.
    ticks: Option<Vec<(f64, String)>>,
}

impl Axis {
    /// One that just holds some values, which are above 0 if it is logarithmic.
    pub fn holding(title: &str, values: impl IntoIterator<Item = f64>, is_log: bool) -> Self {
        let scaled = values.into_iter().map(|value| if is_log { value.log10() } else { value });
        let (least, most) = scaled.fold((f64::MAX, f64::MIN), |(least, most), x| (least.min(x), most.max(x)));
        let length = if least < most { (most - least).max(1e-9 * most.abs()) } else { 1.0 };
        Self { title: title.into(), is_log, span: least..least + length, ticks: None }
    }

    /// Adds a share of its length at each end.
    pub fn padded(self, before: f64, after: f64) -> Self {
        let Range { start, end } = self.span;
        Self { span: start - before * (end - start)..end + after * (end - start), ..self }
    }

    pub fn with_ticks(self, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        Self { ticks: Some(ticks.into_iter().collect()), ..self }
    }

    /// From 0 at its start to 1 at its end.
    pub fn share(&self, value: f64) -> f64 {
        let scaled = if self.is_log { value.log10() } else { value };
        (scaled - self.span.start) / (self.span.end - self.span.start)
    }

    pub fn label(&self, value: f64) -> String {
        let own = self.ticks.iter().flatten().find(|(tick, _)| *tick == value);
        own.map_or_else(|| plain(value), |(_, label)| label.clone())
    }

    /// Powers of ten, and twice and five times them if there are few.
    fn round_logarithms(&self) -> Vec<f64> {
        let Range { start, end } = self.span;
        let steps: &[f64] = if end - start > 3.5 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let decades = start.floor().max(-320.0) as i32..=end.ceil().min(320.0) as i32;
        let decades = decades.step_by(1 + (end - start).min(1000.0) as usize / 10);
        let round = decades.flat_map(|decade| steps.iter().map(move |step| step * 10f64.powi(decade)));
        round.filter(|tick| (-1e-9..=1.0 + 1e-9).contains(&self.share(*tick))).collect()
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        first + (self.share(*value).clamp(0.0, 1.0) * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return Vec::new();
        } else if let Some(ticks) = &self.ticks {
            return ticks.iter().map(|(tick, _)| *tick).collect();
        }
        let round = if self.is_log { self.round_logarithms() } else { Vec::new() };
        if round.len() >= 2 { round } else { RangedCoordf64::from(self.range()).key_points(8) }
    }

    fn range(&self) -> Range<f64> {
        let value = |scaled: f64| if self.is_log { 10f64.powf(scaled) } else { scaled };
        value(self.span.start).min(f64::MAX)..value(self.span.end).min(f64::MAX)
    }
}

/// A tick's value, without the noise of its last digits.
fn plain(value: f64) -> String {
    let value: f64 = format!("{value:.7e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e7).contains(&value) { value.to_string() } else { format!("{value:e}") }
}
