//! `rowlife plot`

use crate::options::is_pipe;
use crate::print::{Curve, SmallOutput, chart};
use rowlife::internal::decode_text;
use rowlife::{Error, Result};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Draw density against generation, from the files that --stats writes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rowlife plot pop.csv other.csv -o decay.svg --log")]
pub struct PlotArgs {
    /// One file for each curve
    #[arg(value_name = "FILE.csv", required = true)]
    inputs: Vec<PathBuf>,
    /// The SVG file to write, or - for standard output
    #[arg(short, long, value_name = "OUT.svg")]
    output: PathBuf,
    /// Make both axes logarithmic, which leaves out zeros
    #[arg(long)]
    log: bool,
    /// Make the generations logarithmic
    #[arg(long)]
    log_x: bool,
    /// Make the density logarithmic
    #[arg(long)]
    log_y: bool,
    /// The heading
    #[arg(long, default_value = "Density by generation")]
    title: String,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
}

impl PlotArgs {
    pub fn execute(self) -> Result<()> {
        if !is_pipe(&self.output)
            && !self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"))
        {
            return Err(Error::usage(format!(
                "a plot is SVG, so {} should end in .svg",
                self.output.display()
            )));
        }
        let file = SmallOutput::reserve(&self.output, self.force)?;
        let is_log = [self.log || self.log_x, self.log || self.log_y];
        let read = |path: &PathBuf| {
            let points = read_points(path, is_log)
                .map_err(|cause| Error::data(format!("{}: {cause}", path.display())))?;
            let is_unique =
                self.inputs.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
            let name = path.file_name().filter(|_| is_unique).unwrap_or(path.as_os_str());
            Ok(Curve { name: name.to_string_lossy().into_owned(), points })
        };
        let curves = self.inputs.iter().map(read).collect::<Result<Vec<_>>>()?;
        file.write(chart::curves(&self.title, &curves, is_log)?.as_bytes())
    }
}

/// The generations and densities that the axes can show. The file may have been through a spreadsheet.
fn read_points(path: &Path, is_log: [bool; 2]) -> Result<Vec<[f64; 2]>, Box<dyn std::error::Error>> {
    let mut file =
        if is_pipe(path) { decode_text(std::io::stdin())? } else { decode_text(File::open(path)?)? };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let separator =
        text.bytes().find(|byte| b",;\t".contains(byte) && !text.trim_start().is_empty()).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .trim(csv::Trim::All)
        .flexible(true)
        .has_headers(false)
        .from_reader(text.as_bytes());
    let mut records = reader
        .records()
        .filter(|record| !record.as_ref().is_ok_and(|record| record.iter().all(str::is_empty)));
    let titles = records.next().transpose()?.unwrap_or_default();
    let column = |name| {
        titles
            .iter()
            .position(|title| title.eq_ignore_ascii_case(name))
            .ok_or(format!("line 1 has no column `{name}`; is it a file from --stats?"))
    };
    let columns = [column("generation")?, column("density")?];
    let mut points = Vec::new();
    for record in records {
        let record = record?;
        let number = |column: usize| {
            let field = record.get(column).unwrap_or_default();
            let line = record.position().map_or(0, csv::Position::line);
            let number = field
                .replace(',', ".")
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite() && *number >= 0.0 && record.len() == titles.len());
            number.ok_or(format!(
                "line {line}, column {}: expected {} fields with a number here, but found `{field}`",
                column + 1,
                titles.len()
            ))
        };
        let point = [number(columns[0])?, number(columns[1])?];
        if (0..2).all(|axis| point[axis] > 0.0 || !is_log[axis]) {
            points.push(point);
        }
    }
    if points.is_empty() { Err("it has no points that these axes can show".into()) } else { Ok(points) }
}
