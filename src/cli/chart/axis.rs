//! Where values lie along one side of a chart, and which of them are labelled.

use std::ops::Range;

/// The units of time, each with its seconds and the multiples of it that may be labelled, the roundest first.
const TIMES: [(&str, f64, &[u32]); 7] = [
    ("µs", 1e-6, &[1, 10, 100]),
    ("ms", 1e-3, &[1, 10, 100, 2, 20, 200, 5, 50, 500]),
    ("s", 1.0, &[1, 10, 2, 5, 20, 30]),
    ("min", 60.0, &[1, 10, 2, 5, 30, 20]),
    ("h", 3600.0, &[1, 10, 2, 5]),
    ("day", 86400.0, &[1, 10, 100, 2, 5, 30]),
    ("year", 365.25 * 86400.0, &[1, 10, 100, 1000, 3, 30]),
];

/// The least share of an axis between two of its labelled times.
const TIME_SPACING: f64 = 0.075;

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    is_log: bool,
    /// The range of the axis, as powers of ten if it is logarithmic.
    span: Range<f64>,
    /// The labelled values, if they are not round numbers.
    ticks: Option<Vec<(f64, String)>>,
}

impl Axis {
    /// Creates an axis that just holds `values`, which must be above 0 if it is logarithmic.
    pub fn holding(title: &str, values: impl IntoIterator<Item = f64>, is_log: bool) -> Self {
        let scaled = values.into_iter().map(|value| if is_log { value.log10() } else { value });
        let (least, most) = scaled.fold((f64::MAX, f64::MIN), |(least, most), x| (least.min(x), most.max(x)));
        let length = if least < most { (most - least).max(1e-9 * most.abs()) } else { 1.0 };
        Self { title: title.into(), is_log, span: least..least + length, ticks: None }
    }

    /// Lengthens the axis at each end, by these shares of its length.
    pub fn padded(self, before: f64, after: f64) -> Self {
        let Range { start, end } = self.span;
        Self { span: start - before * (end - start)..end + after * (end - start), ..self }
    }

    pub fn with_ticks(self, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        Self { ticks: Some(ticks.into_iter().collect()), ..self }
    }

    /// Labels a logarithmic axis of seconds with round times in the units that people use, if it spans two of them.
    pub fn of_times(self) -> Self {
        let mut times: Vec<(usize, f64, String)> = Vec::new();
        for (unit, seconds, multiples) in TIMES {
            for (rank, times_unit) in multiples.iter().enumerate() {
                let plural = if *times_unit > 1 && ["day", "year"].contains(&unit) { "s" } else { "" };
                times.push((rank, seconds * f64::from(*times_unit), format!("{times_unit} {unit}{plural}")));
            }
        }
        times.sort_by_key(|(rank, ..)| *rank);
        let mut ticks: Vec<(f64, String)> = Vec::new();
        for (_, seconds, label) in times.into_iter().filter(|(_, seconds, _)| self.holds(*seconds)) {
            if ticks.iter().all(|(tick, _)| (self.share(*tick) - self.share(seconds)).abs() >= TIME_SPACING) {
                ticks.push((seconds, label));
            }
        }
        if ticks.len() < 2 { self.in_seconds() } else { self.with_ticks(ticks) }
    }

    /// Adds the unit to the title of an axis of seconds.
    pub fn in_seconds(self) -> Self {
        Self { title: format!("{}, in seconds", self.title), ..self }
    }

    /// Returns where `value` lies, from 0 at the start of the axis to 1 at its end.
    pub fn share(&self, value: f64) -> f64 {
        let scaled = if self.is_log { value.log10() } else { value };
        (scaled - self.span.start) / (self.span.end - self.span.start)
    }

    /// Returns the labelled values, each with its label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        if let Some(ticks) = &self.ticks {
            return ticks.clone();
        }
        let mut values = if self.is_log { self.round_logarithms() } else { Vec::new() };
        if values.len() < 2 {
            values = self.round_steps();
        }
        values.into_iter().map(|value| (value, plain(value, 8))).collect()
    }

    /// Returns up to nine multiples of a round step, which is 1, 2 or 5 times a power of ten.
    fn round_steps(&self) -> Vec<f64> {
        let value = |scaled: f64| if self.is_log { 10f64.powf(scaled) } else { scaled };
        let [least, most] = [self.span.start, self.span.end].map(value);
        let shortest = (most - least) / 8.0;
        let decade = 10f64.powf(shortest.log10().floor());
        let step =
            decade * [1.0, 2.0, 5.0].into_iter().find(|times| times * decade >= shortest).unwrap_or(10.0);
        let multiples = (0..10).map(|place| ((least / step).floor() + f64::from(place)) * step);
        multiples.filter(|tick| self.holds(*tick)).collect()
    }

    fn holds(&self, value: f64) -> bool {
        (-1e-9..=1.0 + 1e-9).contains(&self.share(value))
    }

    /// Returns the powers of ten on the axis, and also twice and five times them if they are few.
    fn round_logarithms(&self) -> Vec<f64> {
        let Range { start, end } = self.span;
        let steps: &[f64] = if end - start > 3.5 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let decades = start.floor().max(-320.0) as i32..=end.ceil().min(320.0) as i32;
        let decades = decades.step_by(1 + (end - start).min(1000.0) as usize / 10);
        let round = decades.flat_map(|decade| steps.iter().map(move |step| step * 10f64.powi(decade)));
        round.filter(|tick| self.holds(*tick)).collect()
    }
}

/// Formats a value to a number of significant `figures`, without any zeros after them.
pub fn plain(value: f64, figures: usize) -> String {
    let value: f64 = format!("{value:.*e}", figures - 1).parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e7).contains(&value) { value.to_string() } else { format!("{value:e}") }
}
