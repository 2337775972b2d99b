//! The options that say what board to read.

use super::paste::PasteOption;
use super::resources::ResourceOptions;
use super::values::{parse_point, parse_rule};
use super::{With, is_pipe};
use crate::{Edges, Error, Format, Input, Result, Rule, Run, Shade, Size, Soup, parse_count};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
pub struct BoardOptions {
    /// A random board of this density, from 0 to 1, in place of a file
    #[arg(long, value_name = "DENSITY", requires = "size", allow_negative_numbers = true)]
    pub soup: Option<f64>,
    /// Which random board [default: 0]
    #[arg(long, requires = "soup", value_parser = parse_count)]
    pub seed: Option<u64>,
    /// WIDTHxHEIGHT of a soup or a headerless file, or of a bounded board to put a pattern on
    #[arg(long)]
    pub size: Option<Size>,
    /// B3/S23, B2-a/S12, HighLife, MAP… [default: the input's own, or Life]
    #[arg(long, value_parser = parse_rule)]
    pub rule: Option<Rule>,
    /// dead, alive, wrap, wrap-x, wrap-y, or grow for the infinite plane [default: the input's own]
    #[arg(long)]
    pub edges: Option<Edges>,
    /// Put a pattern file or an apgcode on the board, with its top-left cell at X,Y. It can be repeated
    #[arg(long, value_name = "FILE@X,Y[:or|xor|copy]")]
    paste: Vec<PasteOption>,
    #[command(flatten)]
    reading: CellOptions,
}

/// The options that say how to take the cells of the input, and of any pattern that is pasted on it.
#[derive(clap::Args)]
pub struct CellOptions {
    /// The colour of the live cells in an image: white for the lighter, as `render` draws them, or black
    #[arg(long, value_name = "white|black")]
    alive: Option<Shade>,
    /// Take an RLE or macrocell file that seems to be cut short for the cells that it has
    #[arg(long)]
    allow_truncated: bool,
}

impl CellOptions {
    pub fn apply(&self, input: Input) -> Input {
        let input = input.with(self.alive, Input::alive);
        if self.allow_truncated { input.allow_truncated() } else { input }
    }
}

impl BoardOptions {
    pub fn soup(&self, density: f64) -> Result<Input> {
        let size =
            self.size.ok_or_else(|| Error::usage("give the board's --size, such as 4096 or 1Mx64Ki"))?;
        Ok(self.apply(Input::soup(Soup::new(size, density, self.seed.unwrap_or(0))?)))
    }

    pub(super) fn pasted_files(&self) -> impl Iterator<Item = &Path> {
        self.paste.iter().filter_map(PasteOption::path)
    }

    fn apply(&self, input: Input) -> Input {
        let input = self.reading.apply(input).with(self.rule, Input::rule).with(self.edges, Input::edges);
        self.paste.iter().fold(input, |input, paste| paste.apply(input))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
pub struct InputOptions {
    #[command(flatten)]
    pub board: BoardOptions,
    /// The input's format, if its content and extension do not say: raw, bits, rle, cells…
    #[arg(long, value_name = "FORMAT", conflicts_with = "soup")]
    from: Option<Format>,
    /// Where the pattern's top-left cell goes [default: so that it is centred]
    #[arg(long, value_name = "X,Y", value_parser = parse_point, allow_hyphen_values = true, conflicts_with = "soup")]
    at: Option<[i64; 2]>,
    /// Repeat the pattern across a board of --size
    #[arg(long, requires = "size", conflicts_with = "soup")]
    tile: bool,
}

impl InputOptions {
    pub fn input(&self, path: Option<&Path>) -> Result<Input> {
        let input = match (path, self.board.soup) {
            (None, Some(density)) => return self.board.soup(density),
            (Some(path), None) if is_pipe(path) => Input::stdin(),
            (Some(path), None) => Input::file_or_apgcode(path),
            (Some(_), Some(_)) => return Err(Error::usage("give an input file or --soup, not both")),
            (None, None) => {
                return Err(Error::usage(
                    "give an input file, `-` for standard input, or --soup with --size",
                ));
            }
        };
        let input = self.board.apply(input).with(self.board.size, Input::size).with(self.from, Input::format);
        Ok(input
            .with(self.at, |input, [x, y]| input.at(x, y))
            .with(self.tile.then_some(()), |input, ()| input.tile()))
    }
}

/// A board to read, and the resources for working on it.
#[derive(clap::Args)]
pub struct SourceOptions {
    /// A board or pattern file, or - for standard input
    #[arg(value_name = "IN")]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    pub reading: InputOptions,
    #[command(flatten)]
    pub resources: ResourceOptions,
}

impl SourceOptions {
    pub fn input(&self) -> Result<Input> {
        self.reading.input(self.path.as_deref())
    }

    /// Returns a run of the board that keeps no checkpoints.
    pub fn run(&self) -> Result<Run> {
        Ok(self.resources.run(self.input()?))
    }

    /// Returns the paths of all the files that are read: the pasted patterns, and the input.
    pub fn files(&self) -> Vec<&Path> {
        self.reading.board.pasted_files().chain(self.path.as_deref()).collect()
    }
}
