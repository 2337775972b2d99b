//! Running small parts of a board, to see how it settles and how well it is compressed.

use crate::board::{Board, BoardInfo};
use crate::codec::RowCodec;
use crate::cost::{BitsPerCell, activity};
use crate::engine::Engine;
use crate::error::Result;
use crate::format::{Input, Output};
use crate::geometry::{Edges, Region, Size, rows_within};
use crate::pass::{DEEPEST_SWEPT, Measures};
use crate::rows::Cells;
use crate::run::{Report, Run, Settings};
use std::time::Instant;

/// The most that is cut from a board in one place.
const WINDOW: Size = Size::new(1024, 768);

/// The places, which lie along the diagonal.
const WINDOWS: u64 = 3;

/// Objects that a window has cut through are removed, up to this far in.
const MARGIN: u64 = 16;

/// A sample goes no further than this, by when a soup has settled.
const MOST_GENERATIONS: u64 = 1 << 15;

/// Some generations of a run, in which the board stays much the same.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    /// The generations from the start of the run to its end.
    pub end: u64,
    /// The time that a generation takes, where sweeping every cell takes 1.
    pub activity: f64,
    /// The bits that a cell takes in the scratch codec.
    pub bits: f64,
    /// The time that it takes to compress a cell and expand it again.
    pub coding_seconds: f64,
}

impl Stretch {
    /// One of which nothing is known, so that all is stepped and nothing shrinks.
    pub fn at_worst(end: u64, codec: &dyn RowCodec) -> Self {
        Self { end, activity: 1.0, bits: BitsPerCell::of(codec), coding_seconds: 0.0 }
    }
}

/// Runs parts of a bounded board for some generations, or for as many as can be stepped in `most_updates`.
pub(super) fn follow(
    board: &Board,
    generations: u64,
    most_updates: f64,
    settings: &Settings,
) -> Result<Vec<Stretch>> {
    let mut windows = Window::all_of(board, settings)?;
    let cells: f64 = windows.iter().map(|window| window.cells.size().cells() as f64).sum();
    let mut stretches: Vec<Stretch> = Vec::new();
    let mut done = 0;
    let mut updates = 0.0;
    while done < generations.clamp(1, MOST_GENERATIONS) && updates < most_updates {
        let k = (done / 2).clamp(2 * DEEPEST_SWEPT, 1024);
        let activities = windows.iter_mut().map(|window| Ok(activity(window.advance(k)?, k)));
        let mean = activities.sum::<Result<f64>>()? / windows.len() as f64;
        done += k;
        let codec = &*settings.scratch.codec;
        let mut stretch = Stretch { activity: mean, ..Stretch::at_worst(done, codec) };
        if codec.row_bytes(64).is_none() {
            (stretch.bits, stretch.coding_seconds) = compress(&windows, codec)?;
        }
        updates += stretch.activity * cells * k as f64;
        stretches.push(stretch);
    }
    Ok(stretches)
}

/// The time that one thread takes to make or read a cell of the input, judged by its top rows.
pub(super) fn reading_seconds(board: &Board, settings: &Settings) -> Result<f64> {
    let mut context = settings.context();
    context.resources.threads = context.resources.threads.within(1);
    let width = board.info.size.width.clamp(1, 1 << 26);
    let size = Size::new(width, board.info.size.height.clamp(1, rows_within(8 << 20, width.div_ceil(8))));
    let top = board.cropped(Region::at(board.info.origin, size), &context)?;
    let time = || -> Result<f64> {
        let start = Instant::now();
        top.copy(None, Measures::summary(), &context, &|_| {})?;
        Ok(start.elapsed().as_secs_f64())
    };
    // The first may have waited for the disk.
    Ok(time()?.min(time()?) / size.cells() as f64)
}

/// Part of a board, as a board of its own.
struct Window<'a> {
    cells: Cells,
    info: BoardInfo,
    settings: &'a Settings,
    /// The cells that a sweep steps for each that there is, since rows are padded to fill the vectors.
    padding: f64,
}

impl<'a> Window<'a> {
    /// The whole of a small board, or some tori from a large one.
    fn all_of(board: &Board, settings: &'a Settings) -> Result<Vec<Self>> {
        let BoardInfo { size: whole, origin, .. } = board.info;
        if whole.cells() <= u128::from(WINDOWS) * WINDOW.cells() {
            return Ok(vec![Self::new(cut(board, board.info.region(), settings)?, board.info, settings)?]);
        }
        let size = Size::new(whole.width.min(WINDOW.width), whole.height.min(WINDOW.height));
        let torus = |place: u64| {
            let start = |spare: u64| (spare * (2 * place + 1) / (2 * WINDOWS)) as i64;
            let region =
                Region::new(start(whole.width - size.width), start(whole.height - size.height), size);
            let mut cells = cut(board, region.moved_by(origin), settings)?;
            clear_what_is_cut(&mut cells)?;
            Self::new(cells, BoardInfo { edges: Edges::Wrap, ..board.info }, settings)
        };
        (0..WINDOWS).map(torus).collect()
    }

    fn new(cells: Cells, info: BoardInfo, settings: &'a Settings) -> Result<Self> {
        let window = Self { cells, info, settings, padding: 1.0 };
        let padding = window.pass(DEEPEST_SWEPT)?.0;
        Ok(Self { padding, ..window })
    }

    /// Goes on by one pass, and gives the share of a sweep's cells that it stepped.
    fn advance(&mut self, k: u64) -> Result<f64> {
        let (stepped, report) = self.pass(k)?;
        self.cells = report.cells.unwrap_or_default();
        Ok(stepped / self.padding)
    }

    /// The report of a pass, and the cells that it stepped for each in the window and its halo.
    fn pass(&self, k: u64) -> Result<(f64, Report)> {
        let input = Input::cells(self.cells.clone()).rule(self.info.rule).edges(self.info.edges);
        let run = Run { settings: self.settings.clone(), ..Run::new(input) };
        let report = run.generations(k).k(k).engine(Engine::Stream).output(Output::memory()).execute()?;
        let height = self.cells.size().height as f64;
        let halo = if self.info.edges.wraps_y() { k as f64 } else { 0.0 };
        Ok((report.stepped_fraction * height / (height + halo), report))
    }
}

fn cut(board: &Board, region: Region, settings: &Settings) -> Result<Cells> {
    let context = settings.context();
    let mut cells = Cells::new(region.size)?;
    board.view(region, &context)?.open(0..region.size.height)?.read(0, 0, cells.rows_mut())?;
    Ok(cells)
}

/// Removes the live cells at the border, and those that are linked to them. Half an object could stir up the rest.
fn clear_what_is_cut(cells: &mut Cells) -> Result<()> {
    let Size { width, height } = cells.size();
    let depth = |x: u64, y: u64| x.min(y).min(width - 1 - x).min(height - 1 - y);
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let mut doomed: Vec<_> = places.filter(|&(x, y)| depth(x, y) < 2).collect();
    // A board that is all margin would be lost, and with it what moves there.
    let margin = MARGIN.min(width.min(height) / 8);
    while let Some((x, y)) = doomed.pop() {
        if cells.get(x, y) == Some(true) && depth(x, y) < margin {
            cells.set(x, y, false)?;
            let near = |at: u64| at.saturating_sub(2)..=at + 2;
            doomed.extend(near(y).flat_map(|y| near(x).map(move |x| (x, y))));
        }
    }
    Ok(())
}

/// The bits that a cell takes, and the time that it takes to encode and decode.
fn compress(windows: &[Window<'_>], codec: &dyn RowCodec) -> Result<(f64, f64)> {
    let mut cells = 0.0;
    let mut bits = 0.0;
    let mut seconds = 0.0;
    for window in windows {
        let mut bytes = Vec::new();
        let mut decoded = Cells::new(window.cells.size())?;
        let start = Instant::now();
        codec.encode(window.cells.rows(), &mut bytes)?;
        codec.decode(0, &bytes, decoded.rows_mut())?;
        seconds += start.elapsed().as_secs_f64();
        bits += 8.0 * bytes.len() as f64;
        cells += window.cells.size().cells() as f64;
    }
    Ok((bits / cells, seconds / cells))
}
