//! `rowlife plot`

use crate::options::is_pipe;
use crate::print::{Curve, SmallOutput, chart};
use csv::ByteRecord;
use rowlife::internal::decode_text;
use rowlife::{Error, Result};
use std::borrow::Cow;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

/// A curve is thinned whenever it has this many points.
const MOST_POINTS: usize = 1 << 17;

/// Thinning keeps four points in each of this many columns, far more than a chart has pixels.
const COLUMNS: f64 = 8192.0;

/// What is drawn against the generation.
struct Quantity {
    column: &'static str,
    /// The options that make that column.
    options: &'static str,
    label: &'static str,
    title: &'static str,
}

const DENSITY: Quantity =
    Quantity { column: "density", options: "--stats", label: "density", title: "Density by generation" };

const ACTIVITY: Quantity = Quantity {
    column: "changed",
    options: "--stats with --activity",
    label: "cells changed",
    title: "Activity by generation",
};

/// Draw density or activity against generation, from the files that --stats writes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rowlife plot pop.csv other.csv -o decay.svg --log")]
pub struct PlotArgs {
    /// One file for each curve
    #[arg(value_name = "FILE.csv", required = true)]
    inputs: Vec<PathBuf>,
    /// The SVG file to write, or - for standard output
    #[arg(short, long, value_name = "OUT.svg")]
    output: PathBuf,
    /// Draw the cells that changed, which a run with --activity counts
    #[arg(long)]
    activity: bool,
    /// Make both axes logarithmic, which leaves out zeros
    #[arg(long)]
    log: bool,
    /// Make the generations logarithmic
    #[arg(long)]
    log_x: bool,
    /// Make the density or the activity logarithmic
    #[arg(long)]
    log_y: bool,
    /// The heading [default: what is drawn]
    #[arg(long)]
    title: Option<String>,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
}

impl PlotArgs {
    pub fn execute(self) -> Result<()> {
        SmallOutput::check_is_svg(&self.output, "a plot")?;
        let inputs: Vec<&Path> = self.inputs.iter().map(PathBuf::as_path).collect();
        let file = SmallOutput::reserve(&self.output, self.force, &inputs)?;
        let is_log = [self.log || self.log_x, self.log || self.log_y];
        let quantity = if self.activity { ACTIVITY } else { DENSITY };
        let read = |path: &PathBuf| {
            let points = read_points(path, &quantity, is_log)
                .map_err(|cause| Error::data(format!("{}: {cause}", path.display())))?;
            let is_unique =
                self.inputs.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
            let name = path.file_name().filter(|_| is_unique).unwrap_or(path.as_os_str());
            Ok(Curve { name: name.to_string_lossy().into_owned(), points })
        };
        let curves = self.inputs.iter().map(read).collect::<Result<Vec<_>>>()?;
        let title = self.title.as_deref().unwrap_or(quantity.title);
        file.write(chart::curves(title, quantity.label, &curves, is_log)?.as_bytes())
    }
}

type Parsed<T> = Result<T, Box<dyn std::error::Error>>;

/// The points that the axes can show. The file may have been through a spreadsheet.
fn read_points(path: &Path, quantity: &Quantity, is_log: [bool; 2]) -> Parsed<Vec<[f64; 2]>> {
    let mut file =
        if is_pipe(path) { decode_text(std::io::stdin())? } else { decode_text(File::open(path)?)? };
    let mut head = Vec::new();
    file.by_ref().take(1 << 16).read_to_end(&mut head)?;
    let separator = head.iter().copied().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .flexible(true)
        .has_headers(false)
        .from_reader(Cursor::new(head).chain(file));
    let mut record = ByteRecord::new();
    read_record(&mut reader, &mut record)?;
    let fields = record.len();
    let column = |name| {
        (0..fields)
            .find(|column| field(&record, *column).trim().eq_ignore_ascii_case(name))
            .ok_or(format!("line 1 has no column `{name}`; is it a file from {}?", quantity.options))
    };
    let columns = [column("generation")?, column(quantity.column)?];
    let mut points = Vec::new();
    while read_record(&mut reader, &mut record)? {
        // Nothing is known of what changed before a run's first generation.
        if quantity.column == ACTIVITY.column && field(&record, columns[1]).trim().is_empty() {
            continue;
        }
        let point = [number(&record, columns[0], fields)?, number(&record, columns[1], fields)?];
        if (0..2).all(|axis| point[axis] > 0.0 || !is_log[axis]) {
            points.push(point);
        }
        if points.len() == MOST_POINTS {
            points = thinned(points, is_log[0]);
        }
    }
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    if points.is_empty() { Err("it has no points that these axes can show".into()) } else { Ok(points) }
}

/// Reads the next record that is not blank, and says whether there was one.
fn read_record(reader: &mut csv::Reader<impl Read>, record: &mut ByteRecord) -> Parsed<bool> {
    while reader.read_byte_record(record)? {
        if (0..record.len()).any(|column| !field(record, column).trim().is_empty()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn field(record: &ByteRecord, column: usize) -> Cow<'_, str> {
    String::from_utf8_lossy(record.get(column).unwrap_or_default())
}

fn number(record: &ByteRecord, column: usize, fields: usize) -> Result<f64, String> {
    let text = field(record, column);
    let text = text.trim();
    let number = text.parse::<f64>().or_else(|_| text.replace(',', ".").parse()).ok();
    number.filter(|number| number.is_finite() && *number >= 0.0 && record.len() == fields).ok_or_else(|| {
        let line = record.position().map_or(0, csv::Position::line);
        format!(
            "line {line}, column {}: expected {fields} fields with a number here, but found `{text}`",
            column + 1
        )
    })
}

fn thinned(mut points: Vec<[f64; 2]>, is_log: bool) -> Vec<[f64; 2]> {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let scale = |x: f64| if is_log { x.log10() } else { x };
    let [first, last] = [points[0], points[points.len() - 1]].map(|[x, _]| scale(x));
    chart::visible(&points, |x| (COLUMNS * (scale(x) - first) / (last - first)) as i64)
}
