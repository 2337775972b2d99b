//! A report as the command and the Python package give it. `notes/compatibility.md` promises these fields.

use super::report::Report;
use serde::Serialize;

/// What is said of any board.
#[derive(Serialize)]
pub struct BoardFields {
    width: u64,
    height: u64,
    generation: u64,
    rule: String,
    edges: String,
    origin: [i64; 2],
    background: u8,
    population: u128,
    digest: String,
    notes: Vec<String>,
}

/// What is said of a run.
#[derive(Serialize)]
pub struct RunFields {
    #[serde(flatten)]
    board: BoardFields,
    engine: String,
    k: u64,
    passes: u64,
    threads: usize,
    kernel: &'static str,
    bytes_read: u64,
    bytes_written: u64,
    seconds: f64,
    cell_updates_per_second: f64,
    read_wait_seconds: f64,
    decode_seconds: f64,
    compute_seconds: f64,
    encode_seconds: f64,
    write_wait_seconds: f64,
    halo_fraction: f64,
    stepped_fraction: f64,
    peak_memory_bytes: u64,
    resumed_from: Option<ResumedFields>,
    stable_at: Option<u64>,
    period: Option<u64>,
    max_period: Option<u64>,
    ranks: u64,
    halo_wait_seconds: f64,
    halo_messages: u64,
}

#[derive(Serialize)]
struct ResumedFields {
    generation: u64,
    row: u64,
}

impl BoardFields {
    /// `reword` puts a note in the words of whoever shows it.
    pub fn new(report: &Report, reword: fn(&str) -> String) -> Self {
        Self {
            width: report.size.width,
            height: report.size.height,
            generation: report.generation,
            rule: report.rule.to_string(),
            edges: report.edges.to_string(),
            origin: report.origin,
            background: report.background.into(),
            population: report.population,
            digest: report.digest.to_string(),
            notes: report.notes.iter().map(|note| reword(note)).collect(),
        }
    }
}

impl RunFields {
    /// `reword` puts a note in the words of whoever will read it.
    pub fn new(report: &Report, reword: fn(&str) -> String) -> Self {
        Self {
            board: BoardFields::new(report, reword),
            engine: report.engine.to_string(),
            k: report.k,
            passes: report.passes,
            threads: report.threads,
            kernel: report.kernel.name(),
            bytes_read: report.bytes_read,
            bytes_written: report.bytes_written,
            seconds: report.seconds,
            cell_updates_per_second: report.cell_updates_per_second,
            read_wait_seconds: report.timing.read_wait,
            decode_seconds: report.timing.decode,
            compute_seconds: report.timing.compute,
            encode_seconds: report.timing.encode,
            write_wait_seconds: report.timing.write_wait,
            halo_fraction: report.halo_fraction,
            stepped_fraction: report.stepped_fraction,
            peak_memory_bytes: report.peak_memory,
            resumed_from: report
                .resumed_from
                .map(|from| ResumedFields { generation: from.generation, row: from.row }),
            stable_at: report.stable_at,
            period: report.period,
            max_period: report.max_period,
            ranks: report.ranks,
            halo_wait_seconds: report.timing.halo_wait,
            halo_messages: report.halo_messages,
        }
    }
}
