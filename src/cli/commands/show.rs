//! `rowlife show`

use crate::cli::options::FrameOptions;
use crate::cli::print::{ProgressDisplay, print, write_out};
use crate::cli::signals::STOP;
use crate::{Error, Picture, Region, Result, Scene, parse_count};
use std::io::IsTerminal;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// The number of frames for which a margin is kept, when only a region is played.
const FRAMES_AHEAD: u64 = 256;

/// Draw a board in the terminal
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rowlife show --soup 0.5 --size 1M -n 1000 --region 500k,500k,80x44
  rowlife show gun.rle --play")]
pub struct ShowArgs {
    /// Animate until Ctrl-C
    #[arg(long)]
    play: bool,
    /// Stop playing after this many frames
    #[arg(long, value_name = "N", requires = "play", value_parser = parse_count)]
    frames: Option<u64>,
    #[command(flatten)]
    view: FrameOptions,
}

impl ShowArgs {
    pub fn execute(self) -> Result<()> {
        let is_terminal = std::io::stdout().is_terminal();
        if self.play && !is_terminal && self.frames.is_none() {
            return Err(Error::usage(
                "--play needs a terminal, or --frames; for a file, use `rowlife render -o out.gif`",
            ));
        }
        let (run, display) = ProgressDisplay::attach(self.view.run()?, self.view.quiet || self.play);
        let mut scene = self.view.open(run)?;
        let mut seen = Region::default();
        if !self.play {
            let text = self.frame(&mut scene, 0, &mut seen)?;
            drop(display);
            return print(text);
        }
        let screen = is_terminal.then(Screen::enter).transpose()?;
        for frame in 0..self.frames.unwrap_or(u64::MAX) {
            let due = Instant::now() + self.view.delay();
            let text = self.frame(&mut scene, frame, &mut seen)?;
            screen.as_ref().map_or_else(|| print(&text), |screen| screen.draw(&text))?;
            while let Some(wait) =
                due.checked_duration_since(Instant::now()).filter(|_| is_terminal && !STOP.load(Relaxed))
            {
                std::thread::sleep(wait.min(Duration::from_millis(50)));
            }
        }
        Ok(())
    }

    /// Draws a frame with its caption. `seen` is the union of the regions of all frames so far, so that a
    /// pattern moves across the screen and does not jump about.
    fn frame(&self, scene: &mut Scene, frame: u64, seen: &mut Region) -> Result<String> {
        let generation = self.view.generation(scene, frame)?;
        *seen = seen.union(self.view.region.map_or_else(|| scene.bounds(generation), Ok)?);
        let [columns, lines] = terminal_size();
        let (region, scale) = self.view.fit(scene, *seen, [columns, 2 * lines.saturating_sub(2).max(1)]);
        let ahead = if self.play {
            self.view.step.saturating_mul(FRAMES_AHEAD).min(4096).max(self.view.step)
        } else {
            0
        };
        let picture = scene.picture(generation, region, scale, ahead)?;
        Ok(format!("{}\n{}", picture.to_text(), caption(&picture, generation, columns as usize)))
    }
}

/// Returns a frame's caption, with as many of its parts as fit in `columns`.
fn caption(picture: &Picture, generation: u64, columns: usize) -> String {
    let Picture { region, scale, population, background, .. } = picture;
    let state = if *background { "dead" } else { "alive" };
    let parts = [
        format!("{population} {state}"),
        format!("{} at {},{}", region.size, region.x, region.y),
        format!("scale 1:{scale}"),
    ];
    parts.iter().fold(format!("generation {generation}"), |line, part| {
        if line.len() + 2 + part.len() <= columns { format!("{line}, {part}") } else { line }
    })
}

fn terminal_size() -> [u64; 2] {
    let size =
        rustix::termios::tcgetwinsize(std::io::stdout()).map_or([0, 0], |size| [size.ws_col, size.ws_row]);
    let side = |known: u16, name: &str, usual: u16| {
        let given = || std::env::var(name).ok()?.parse().ok();
        Some(known).filter(|side| *side > 0).or_else(given).unwrap_or(usual).max(1).into()
    };
    [side(size[0], "COLUMNS", 80), side(size[1], "LINES", 24)]
}

/// The terminal's second screen, with no cursor. The first comes back when this is dropped.
struct Screen;

impl Screen {
    fn enter() -> Result<Self> {
        write_out(b"\x1b[?1049h\x1b[?25l").map(|()| Self)
    }

    fn draw(&self, text: &str) -> Result<()> {
        write_out(format!("\x1b[H\x1b[2K{}\x1b[J", text.replace('\n', "\n\x1b[2K")).as_bytes())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = write_out(b"\x1b[?25h\x1b[?1049l");
    }
}
