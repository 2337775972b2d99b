//! The options that several subcommands share.

use crate::units::{Optional, or_word, parse_bytes, parse_point, parse_rate};
use rowlife::codec::{self, RowCodec};
use rowlife::{
    Edges, Engine, Error, Format, Input, IoMethod, Kernel, Output, Result, Rule, Run, Size, Soup, parse_count,
};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Whether a path stands for standard input or output.
pub fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == "-"
}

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
    #[arg(long)]
    pub rule: Option<Rule>,
    /// dead, alive, wrap, wrap-x, wrap-y, or grow for the infinite plane [default: the input's own]
    #[arg(long)]
    pub edges: Option<Edges>,
}

impl BoardOptions {
    pub fn soup(&self, density: f64) -> Result<Input> {
        let size =
            self.size.ok_or_else(|| Error::usage("give the board's --size, such as 4096 or 1Mx64Ki"))?;
        Ok(self.apply(Input::soup(Soup::new(size, density, self.seed.unwrap_or(0))?)))
    }

    fn apply(&self, input: Input) -> Input {
        input.with(self.rule, Input::rule).with(self.edges, Input::edges)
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
            (Some(path), None) => Input::file(path),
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

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// The output's format, if not its extension's: board, raw, bits, rle, cells, lif, mc, npy, pbm, txt,
    /// csv or tsv, perhaps with .gz
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// How a .board stores its rows: bits, bytes or zstd [default: bits]
    #[arg(long, value_parser = codec::named)]
    codec: Option<Arc<dyn RowCodec>>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

impl OutputOptions {
    pub fn apply(&self, run: Run, path: Option<&Path>) -> Result<Run> {
        let output = match path {
            None if self.to.is_some() || self.codec.is_some() => {
                return Err(Error::usage("--to and --codec describe an output; give -o"));
            }
            Some(path) if is_pipe(path) && self.to.is_none() && std::io::stdout().is_terminal() => {
                return Err(Error::usage(
                    "a .board is not for the terminal; redirect it, or give a format such as --to rle",
                ));
            }
            path => path.map(|path| if is_pipe(path) { Output::stdout() } else { Output::file(path) }),
        };
        let output =
            output.map(|output| output.with(self.to, Output::format).with(self.codec.clone(), Output::codec));
        Ok(run.force(self.force).with(output, Run::output))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Resources")]
pub struct ResourceOptions {
    /// Threads that compute [default: one for each core]
    #[arg(long)]
    threads: Option<usize>,
    /// The most memory to use
    #[arg(long, value_name = "BYTES", default_value = "1GiB", value_parser = parse_bytes)]
    pub memory: u64,
    /// avx512, avx2, neon or portable [default: the fastest here]
    #[arg(long, value_name = "NAME")]
    kernel: Option<Kernel>,
    /// mmap, read (only reads at an offset, and appends) or direct (past the page cache)
    #[arg(long, value_name = "METHOD", default_value = "mmap")]
    io: IoMethod,
    /// Cap reads plus writes, as in 150MB/s
    #[arg(long, value_name = "RATE", value_parser = parse_rate)]
    io_limit: Option<u64>,
    /// The folder for boards between passes [default: beside the output]
    #[arg(long, value_name = "FOLDER")]
    scratch: Option<PathBuf>,
}

impl ResourceOptions {
    /// A run that keeps no checkpoints, and that a signal stops.
    pub fn run(&self, input: Input) -> Run {
        let run = Run::new(input)
            .memory(self.memory)
            .io(self.io)
            .checkpoint_every(None)
            .cancel_on(crate::STOP.clone());
        let run = run.with(self.threads, Run::threads).with(self.kernel, Run::kernel);
        run.with(self.io_limit, Run::io_limit).with(self.scratch.clone(), Run::scratch)
    }
}

/// How the generations are worked out.
#[derive(clap::Args)]
#[command(next_help_heading = "Resources")]
pub struct MethodOptions {
    /// Generations in each pass over the board
    #[arg(short, long, value_name = "K|auto", default_value = "auto", value_parser = or_word("auto", parse_count))]
    k: Optional<u64>,
    /// stream, hashlife or auto
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = or_word("auto", str::parse::<Engine>))]
    engine: Optional<Engine>,
    /// The codec of boards between passes [default: bits]
    #[arg(long, value_name = "CODEC", value_parser = codec::named)]
    scratch_codec: Option<Arc<dyn RowCodec>>,
}

impl MethodOptions {
    pub fn apply(&self, run: Run) -> Run {
        run.with(self.k.0, Run::k)
            .with(self.engine.0, Run::engine)
            .with(self.scratch_codec.clone(), Run::scratch_codec)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reporting")]
pub struct ReportOptions {
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Show no progress and no notes
    #[arg(short, long)]
    pub quiet: bool,
}

pub trait With: Sized {
    /// Calls a builder's method if there is a value for it.
    fn with<T>(self, value: Option<T>, method: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => method(self, value),
            None => self,
        }
    }
}

impl<T> With for T {}
