//! The `rowlife` command: a file for each subcommand, which parses, calls the library and prints.

mod bench;
mod chart;
mod convert;
mod describe;
mod docs;
mod info;
mod new;
mod options;
mod plan;
mod plot;
mod progress;
mod render;
mod run;
mod show;
mod sight;
mod small_file;
mod units;
mod verify;
mod view;

use clap::{Parser, Subcommand};
use rowlife::{ErrorKind, Result};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

/// Conway's Life, and any two-state 3×3 rule, on boards far larger than memory.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 110,
    after_help = "\
Example:
  rowlife run --soup 0.5 --size 64Ki -n 256 -o soup.board

A size is WIDTHxHEIGHT, or one number for a square. 1M is 1,000,000 and 64Ki is 65,536."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(new::NewArgs),
    Run(run::RunArgs),
    Convert(convert::ConvertArgs),
    Info(info::InfoArgs),
    Verify(verify::VerifyArgs),
    Plan(plan::PlanArgs),
    Bench(bench::BenchArgs),
    Show(show::ShowArgs),
    Render(render::RenderArgs),
    View(view::ViewArgs),
    Plot(plot::PlotArgs),
    Completions(docs::Completions),
    Manual(docs::Manual),
}

/// Set by SIGINT and SIGTERM.
static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

fn dispatch(command: Command) -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, STOP.clone())?;
    }
    // With any handler, passing a limit on file sizes is an error rather than sudden death.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    match command {
        Command::New(args) => args.execute(),
        Command::Run(args) => args.execute(),
        Command::Convert(args) => args.execute(),
        Command::Info(args) => args.execute(),
        Command::Verify(args) => args.execute(),
        Command::Plan(args) => args.execute(),
        Command::Bench(args) => args.execute(),
        Command::Show(args) => args.execute(),
        Command::Render(args) => args.execute(),
        Command::View(args) => args.execute(),
        Command::Plot(args) => args.execute(),
        Command::Completions(args) => args.execute(),
        Command::Manual(args) => args.execute(),
    }
}

fn main() -> ExitCode {
    dispatch(Cli::parse().command).map_or_else(|error| complain(&error).into(), |()| ExitCode::SUCCESS)
}

/// Prints an error, and returns its exit status.
fn complain(error: &rowlife::Error) -> u8 {
    let (prefix, status) = match error.kind() {
        ErrorKind::ClosedPipe => return 0,
        ErrorKind::Interrupted => ("", 130),
        ErrorKind::Usage => ("error: ", 2),
        _ => ("error: ", 1),
    };
    tell(format_args!("{prefix}{error}"));
    status
}

/// Writes a line to standard error, which may be closed.
fn tell(line: impl std::fmt::Display) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Writes a result to standard output.
fn print(text: impl std::fmt::Display) -> Result<()> {
    let mut out = std::io::stdout().lock();
    Ok(writeln!(out, "{text}").and_then(|()| out.flush())?)
}
