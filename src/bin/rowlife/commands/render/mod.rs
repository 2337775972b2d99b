//! `rowlife render`

use crate::options::{FrameOptions, is_pipe};
use crate::print::{ProgressDisplay, SmallOutput};
use rowlife::{Animation, Error, Region, Result};
use std::path::PathBuf;

/// A cell is never drawn larger than this, however small the pattern.
const LARGEST_CELL: u64 = 64;

/// Draw a board as a PNG, or its future as a GIF
#[derive(clap::Args)]
#[command(after_help = "\
Live cells are white. Zoomed out, a pixel's shade shows the density under it.

Examples:
  rowlife render ash.board -o ash.png
  rowlife render gun.rle -o gun.gif --frames 60 --pixels 600")]
pub struct RenderArgs {
    /// The .png or .gif file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The most pixels on the longer side
    #[arg(long, value_name = "N", default_value = "2048", value_parser = clap::value_parser!(u64).range(1..=16384))]
    pixels: u64,
    /// The frames of a GIF [default: 50]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    frames: Option<u64>,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    view: FrameOptions,
}

impl RenderArgs {
    pub fn execute(self) -> Result<()> {
        let view = &self.view;
        let extension = self.output.extension().unwrap_or_default().to_ascii_lowercase();
        let is_gif = match (extension.to_str(), self.frames) {
            (Some("gif"), _) => true,
            (_, frames) if is_pipe(&self.output) => frames.is_some(),
            (Some("png"), None | Some(1)) => false,
            (Some("png"), _) => return Err(Error::usage("a PNG has one frame; write a .gif for --frames")),
            _ => return Err(Error::usage(format!("{} should end in .png or .gif", self.output.display()))),
        };
        let file = SmallOutput::reserve(&self.output, self.force, &view.files())?;
        let frames = if is_gif { self.frames.unwrap_or(50) } else { 1 };
        let (run, _display) = ProgressDisplay::attach(view.run()?, view.quiet);
        let mut scene = view.open(run)?;
        let generations =
            (0..frames).map(|frame| view.generation(&scene, frame)).collect::<Result<Vec<_>>>()?;
        // Every frame must fit, so a pattern on the infinite plane is run through once first.
        let all = || {
            generations.iter().try_fold(Region::default(), |all, generation| {
                scene.bounds(*generation).map(|bounds| all.union(bounds))
            })
        };
        let region = view.region.map_or_else(all, Ok)?;
        let (region, scale) = view.fit(&scene, region, [self.pixels; 2]);
        let zoom = if scale > 1 {
            1
        } else {
            (self.pixels / region.size.width.max(region.size.height).max(1)).clamp(1, LARGEST_CELL) as usize
        };
        let mut picture = |generation: u64| {
            scene.picture(generation, region, scale, generations[generations.len() - 1] - generation)
        };
        let first = picture(generations[0])?;
        if !is_gif {
            return file.write(&first.to_png(zoom)?);
        }
        let mut animation = Animation::start(Vec::new(), &first, zoom, view.delay())?;
        generations[1..].iter().try_for_each(|generation| animation.add(&picture(*generation)?))?;
        file.write(&animation.finish()?)
    }
}
