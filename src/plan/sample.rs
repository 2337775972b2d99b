//! Running small parts of a board, to see how it settles and how well it is compressed.

use crate::base::{Edges, Region, Result, Size, rows_within};
use crate::run::Settings;
use crate::run::cost::BitsPerCell;
use crate::step::pass::{DEEPEST_SWEPT, Measures};
use crate::step::rows::{Cells, Collector, Delivery};
use crate::store::board::{Board, BoardInfo};
use crate::store::codec::RowCodec;
use std::sync::Arc;
use std::time::Instant;

/// The size of the largest cutting, which is a part that is cut from a board to be run alone.
const CUTTING: Size = Size::new(1024, 768);

/// The number of cuttings. They lie along the board's diagonal.
const CUTTINGS: u64 = 3;

/// The distance from a cutting's border within which objects that it has cut through are removed.
const MARGIN: u64 = 16;

/// The most generations for which a sample is run. A soup has settled by then.
const MOST_GENERATIONS: u64 = 1 << 15;

/// A range of a run's generations in which the board stays much the same.
#[derive(Clone)]
pub(super) struct Stretch {
    /// The end of the stretch, in generations from the start of the run.
    pub end: u64,
    /// The time that a generation takes, where sweeping every cell takes 1.
    pub activity: f64,
    /// What a cell takes in a board between passes.
    pub scratch: Coding,
    /// One cutting at the start of the stretch, with its own activity, if the board was sampled.
    pub sample: Option<Board>,
}

/// What it takes to store a cell in a codec.
#[derive(Clone, Copy)]
pub(super) struct Coding {
    pub bits: f64,
    /// The time that it takes to compress the cell and expand it again.
    pub seconds: f64,
}

impl Coding {
    /// The coding of a board that is not stored.
    pub const NONE: Self = Self { bits: 0.0, seconds: 0.0 };

    /// Returns the coding in `codec`, if there is one, of cells that do not shrink.
    pub fn at_worst(codec: Option<&dyn RowCodec>) -> Self {
        codec.map_or(Self::NONE, |codec| Self { bits: BitsPerCell::of(codec), seconds: 0.0 })
    }

    /// Returns the coding of `cuttings` in `codec`, if there is one.
    fn of(codec: Option<&dyn RowCodec>, cuttings: &[Cutting<'_>]) -> Result<Self> {
        match codec {
            Some(codec) if codec.row_bytes(64).is_none() => compress(cuttings, codec),
            _ => Ok(Self::at_worst(codec)),
        }
    }
}

impl Stretch {
    /// Creates a stretch of which nothing is known, so that every cell is stepped and nothing is compressed.
    pub fn at_worst(scratch_codec: &dyn RowCodec) -> Self {
        Self { end: 0, activity: 1.0, scratch: Coding::at_worst(Some(scratch_codec)), sample: None }
    }
}

/// Runs parts of a bounded board for `generations`, or until they have taken `most_updates` cell updates, and
/// returns the stretches and the coding of the output.
pub(super) fn follow(
    board: &Board,
    generations: u64,
    most_updates: f64,
    output_codec: Option<&dyn RowCodec>,
    settings: &Settings,
) -> Result<(Vec<Stretch>, Coding)> {
    let mut cuttings = Cutting::all_of(board, settings)?;
    let cells: f64 = cuttings.iter().map(|cutting| cutting.cells.size().cells() as f64).sum();
    let mut stretches: Vec<Stretch> = Vec::new();
    let mut done = 0;
    let mut updates = 0.0;
    while done < generations.clamp(1, MOST_GENERATIONS) && updates < most_updates {
        // An old board changes slowly.
        let age = board.info.generation.saturating_add(done);
        let k = (age / 2).clamp(2 * DEEPEST_SWEPT, 1024);
        let before = cuttings[0].board();
        let activities = cuttings.iter_mut().map(|cutting| cutting.advance(k)).collect::<Result<Vec<_>>>()?;
        let activity = activities.iter().sum::<f64>() / cuttings.len() as f64;
        done += k;
        updates += activity * cells * k as f64;
        let sample = Some(Board { activity: before.activity.or(Some(activities[0])), ..before });
        let scratch = Coding::of(Some(&*settings.scratch.codec), &cuttings)?;
        stretches.push(Stretch { end: done, activity, scratch, sample });
    }
    Ok((stretches, Coding::of(output_codec, &cuttings)?))
}

/// Returns the time that one thread takes to make or read a cell of the input, judged by its top rows.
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
struct Cutting<'a> {
    cells: Cells,
    info: BoardInfo,
    /// The activity that the last pass measured.
    activity: Option<f64>,
    settings: &'a Settings,
}

impl<'a> Cutting<'a> {
    /// Returns the whole of a small board, or three parts of a large one, each as a torus.
    fn all_of(board: &Board, settings: &'a Settings) -> Result<Vec<Self>> {
        let BoardInfo { size: whole, origin, .. } = board.info;
        if whole.cells() <= u128::from(CUTTINGS) * CUTTING.cells() {
            return Ok(vec![Self {
                cells: cut(board, board.info.region(), settings)?,
                info: board.info,
                activity: None,
                settings,
            }]);
        }
        let size = Size::new(whole.width.min(CUTTING.width), whole.height.min(CUTTING.height));
        let torus = |place: u64| {
            let start = |spare: u64| (spare * (2 * place + 1) / (2 * CUTTINGS)) as i64;
            let region =
                Region::new(start(whole.width - size.width), start(whole.height - size.height), size);
            let mut cells = cut(board, region.moved_by(origin), settings)?;
            clear_what_is_cut(&mut cells)?;
            Ok(Self {
                cells,
                info: BoardInfo { size, edges: Edges::Wrap, ..board.info },
                activity: None,
                settings,
            })
        };
        (0..CUTTINGS).map(torus).collect()
    }

    fn board(&self) -> Board {
        Board { activity: self.activity, ..Board::dense(self.info, Arc::new(self.cells.clone())) }
    }

    /// Advances the cells by one pass, and returns the mean of their activity before it and after it.
    fn advance(&mut self, k: u64) -> Result<f64> {
        let context = self.settings.context();
        let mut collector = Collector::within(u64::MAX);
        let sink = Delivery::to(&mut collector, Some(self.info.region()), context.resources.kernel)?;
        let tally =
            self.board().run_pass(&self.info.pass(k, context.resources), Some(&sink), &context, &|_| {})?;
        self.cells = collector.cells;
        let after = tally.effort.activity().unwrap_or(1.0);
        Ok(self.activity.replace(after).map_or(after, |before| before.midpoint(after)))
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

fn compress(cuttings: &[Cutting<'_>], codec: &dyn RowCodec) -> Result<Coding> {
    let mut cells = 0.0;
    let mut bits = 0.0;
    let mut seconds = 0.0;
    for cutting in cuttings {
        let mut bytes = Vec::new();
        let mut decoded = Cells::new(cutting.cells.size())?;
        let start = Instant::now();
        codec.encode(cutting.cells.rows(), &mut bytes)?;
        codec.decode(0, &bytes, decoded.rows_mut())?;
        seconds += start.elapsed().as_secs_f64();
        bits += 8.0 * bytes.len() as f64;
        cells += cutting.cells.size().cells() as f64;
    }
    Ok(Coding { bits: bits / cells, seconds: seconds / cells })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Point;
    use crate::base::Rule;

    /// Returns the activity that one pass finds on an old board that is covered with a small pattern.
    fn activity(pattern: &[(u64, u64)], edges: Edges, k: u64) -> f64 {
        let size = Size::new(1024, 512);
        let mut cells = Cells::new(size).unwrap();
        for (left, top) in (0..size.width / 8).flat_map(|x| (0..size.height / 8).map(move |y| (8 * x, 8 * y)))
        {
            pattern.iter().for_each(|(x, y)| cells.set(left + x, top + y, true).unwrap());
        }
        let info = BoardInfo {
            size,
            generation: 9999,
            rule: Rule::LIFE,
            edges,
            origin: Point::ZERO,
            background: false,
        };
        Cutting { cells, info, activity: None, settings: &Settings::default() }.advance(k).unwrap()
    }

    #[test]
    fn finding_that_nothing_moves_is_not_taken_for_activity_at_any_depth() {
        let block = [(2, 2), (3, 2), (2, 3), (3, 3)];
        for edges in [Edges::Dead, Edges::Wrap] {
            for k in [128, 256, 1024] {
                let found = activity(&block, edges, k);
                assert!(found < 0.05, "{found} with {edges:?} and k = {k}");
            }
        }
    }

    #[test]
    fn a_torus_full_of_gliders_is_wholly_active() {
        let glider = [(3, 2), (4, 3), (2, 4), (3, 4), (4, 4)];
        for k in [128, 1024] {
            let found = activity(&glider, Edges::Wrap, k);
            assert!(found > 0.9, "{found} with k = {k}");
        }
    }
}
