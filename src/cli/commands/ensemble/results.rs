//! The combinations that the command runs, and the summary of what they show.

use crate::cli::print::{grouped, metric, seconds, table};
use crate::{EnsembleReport, Mean, Run, Size};
use serde::Serialize;

/// One size, density and rule.
#[derive(Serialize)]
pub struct Combination {
    #[serde(flatten)]
    pub size: Size,
    pub soup: f64,
    pub rule: String,
    pub edges: String,
    pub first_seed: u64,
    #[serde(skip)]
    pub run: Run,
}

/// A combination whose boards have all ended.
#[derive(Serialize)]
pub struct Finished<'a> {
    #[serde(flatten)]
    pub combination: &'a Combination,
    #[serde(flatten)]
    pub report: EnsembleReport,
}

impl Combination {
    /// Returns the size as `--size` takes it. A square is one number, which a spreadsheet can compute with.
    pub fn size_as_typed(&self) -> String {
        if self.size.width == self.size.height { self.size.width.to_string() } else { self.size.to_string() }
    }
}

impl Finished<'_> {
    pub fn cell_updates(&self) -> f64 {
        self.report.cell_updates_per_second * self.report.seconds
    }
}

/// Returns a table of the means, with those of `stable_at` if the boards were watched for a repeat.
pub fn summary(finished: &[Finished<'_>], is_watched: bool) -> String {
    let titles = ["size", "soup", "rule", "boards", "last density", "settled", "stable at"];
    let shown = if is_watched { titles.len() } else { titles.len() - 2 };
    let row = |Finished { combination, report }: &Finished<'_>| {
        [
            combination.size.to_string(),
            combination.soup.to_string(),
            combination.rule.clone(),
            grouped(report.count),
            with_error(report.density),
            grouped(report.settled),
            report.stable_at.map(with_error).unwrap_or_default(),
        ]
    };
    let rows = [titles.map(String::from)].into_iter().chain(finished.iter().map(row));
    let rows: Vec<Vec<String>> = rows.map(|row| row[..shown].to_vec()).collect();
    let time: f64 = finished.iter().map(|done| done.report.seconds).sum();
    let updates: f64 = finished.iter().map(Finished::cell_updates).sum();
    let rate = metric(updates / time, " cell updates/s");
    let has_unsettled = is_watched && finished.iter().any(|done| done.report.settled < done.report.count);
    let caveat = if has_unsettled { " `stable at` leaves out the boards that have not settled." } else { "" };
    format!(
        "{}\n\nEach ± is a standard error.{caveat} It took {}, at {rate}.",
        table(&rows, 3),
        seconds(time)
    )
}

/// Formats a mean and its standard error, to the second figure of the error.
fn with_error(Mean { mean, standard_error }: Mean) -> String {
    match standard_error {
        Some(error) if error > 0.0 => {
            let decimals = (1.0 - error.log10().floor()).max(0.0) as usize;
            format!("{mean:.decimals$} ± {error:.decimals$}")
        }
        _ => ((mean * 1e6).round() / 1e6).to_string(),
    }
}
