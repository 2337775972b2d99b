//! `rowlife plot`

use crate::cli::chart::curves::Curves;
use crate::cli::chart::statistics::{self, ACTIVITY, DENSITY};
use crate::cli::chart::{CsvTable, Runs, depths, phases};
use crate::cli::print::{SmallOutput, tell};
use crate::{Error, Result};
use std::path::{Path, PathBuf};

/// Draw the files that --stats and bench --csv write
#[derive(clap::Args)]
#[command(after_help = "\
Statistics are drawn as density against generation, and a bench as time against k.

Examples:
  rowlife plot pop.csv other.csv -o decay.svg --log
  rowlife plot bench.csv -o phases.svg --phases")]
pub struct PlotArgs {
    /// Files of statistics, one for each curve, or one file from bench
    #[arg(value_name = "FILE.csv", required = true)]
    inputs: Vec<PathBuf>,
    /// The SVG file to write, or - for standard output
    #[arg(short, long, value_name = "OUT.svg")]
    output: PathBuf,
    /// Draw the cells that changed, which a run with --activity counts
    #[arg(long)]
    activity: bool,
    /// Draw the mean of the files, in a band of one standard deviation each way
    #[arg(long)]
    mean: bool,
    /// Draw where the time of each of a bench's runs goes
    #[arg(long, conflicts_with_all = ["activity", "mean", "log", "log_x", "log_y"])]
    phases: bool,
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
        let first = CsvTable::open(inputs[0])?;
        let svg = if self.phases || Runs::are_in(&first) {
            self.draw_runs(first)?
        } else {
            self.draw_statistics(first)?
        };
        file.write(svg.as_bytes())
    }

    fn draw_runs(&self, table: CsvTable) -> Result<String> {
        if self.inputs.len() > 1 {
            return Err(Error::usage("a file from bench is drawn alone; give only one"));
        } else if self.activity || self.mean {
            return Err(Error::usage(
                "--activity and --mean are for files from --stats, and this is from bench",
            ));
        }
        let runs = Runs::read(table)?;
        let title = self.title.as_deref();
        if self.phases { Ok(phases::draw(&runs, title)) } else { depths::draw(&runs, title) }
    }

    fn draw_statistics(&self, first: CsvTable) -> Result<String> {
        let tables = [Ok(first)].into_iter().chain(self.inputs[1..].iter().map(|path| CsvTable::open(path)));
        let quantity = if self.activity { ACTIVITY } else { DENSITY };
        let is_log = [self.log || self.log_x, self.log || self.log_y];
        let chart = Curves {
            title: self.title.as_deref().unwrap_or(quantity.title),
            quantity: quantity.label,
            is_log,
        };
        if !self.mean {
            let curves = self.inputs.iter().zip(tables);
            let curves = curves
                .map(|(path, table)| Ok((self.name(path), statistics::curve(table?, &quantity, is_log)?)));
            return Ok(chart.draw_each(&curves.collect::<Result<Vec<_>>>()?));
        } else if self.inputs.len() < 2 {
            return Err(Error::usage("--mean needs at least two files"));
        }
        let mean = statistics::mean(tables, &quantity, is_log)?;
        if mean.is_partial {
            tell("note: the files have different generations, and the mean is of those that all have");
        }
        Ok(chart.draw_mean(&mean))
    }

    /// Returns a file's name, or its path if another has that name.
    fn name(&self, path: &Path) -> String {
        let is_unique = self.inputs.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
        path.file_name().filter(|_| is_unique).unwrap_or(path.as_os_str()).to_string_lossy().into()
    }
}
