//! Advancing a board, and counting its objects.

use super::advance::{advance, advance_to};
use super::builder::Run;
use super::local::Destination;
use super::settings::Settings;
use crate::base::{Edges, Meter, Result, Setting};
use crate::observe::census::{Census, CensusSink, CensusTaker, USUAL_PERIOD, count_spans};
use crate::run::engine::{Goal, Task, WorkLog};
use crate::step::pass::{Measures, Resources, Workspace};
use crate::store::board::{Board, BoardInfo, Context, OnProgress};

/// The longest side up to which a pattern is made dense, so that threads can share it.
const LARGEST_MADE_DENSE: u64 = 1 << 14;

impl Run {
    /// Advances the input, and counts the objects that repeat within `max_period` generations when they are run alone.
    /// It reads the last board once, in memory that does not grow with its height, and writes no output.
    ///
    /// ```
    /// use rowlife::{Edges, Input, Run, Size, Soup};
    /// let soup = Input::soup(Soup::new(Size::new(256, 256), 0.5, 1)?).edges(Edges::Wrap);
    /// let census = Run::new(soup).generations(10_000).census(256)?;
    /// assert!(census.objects[..2].iter().any(|object| object.name == Some("blinker")));
    /// let cells: u128 = census.objects.iter().map(|object| object.cells).sum();
    /// assert_eq!(cells + census.unsettled_cells, census.population);
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If [`execute`](Self::execute) would fail, the rule has B0, or the run has an output or statistics.
    pub fn census(&self, max_period: u64) -> Result<Census> {
        self.take_census(max_period).map_err(|error| self.settings.explain(error))
    }

    fn take_census(&self, max_period: u64) -> Result<Census> {
        let Self { input, goal, settings, .. } = self;
        self.check_only("a census", &[Setting::Generations, Setting::K, Setting::Engine, Setting::Region])?;
        let context = settings.context();
        let first = settings.open(input)?;
        let info = first.info;
        let taker = CensusTaker::new(&info, max_period, settings.resources)?;
        let with_notes = |census: Census| Census {
            notes: [first.notes.worded(settings.wording), census.notes].concat(),
            ..census
        };

        let last = if goal.generations == 0 && goal.region.is_none() {
            first.clone()
        } else if info.edges == Edges::Grow || goal.region.is_some() {
            goal.wanted_part(&advance(&first, goal, settings)?, &context)?
        } else if let Some(board) = advance_and_count(&first, goal, settings, &taker, &context)? {
            board
        } else {
            return Ok(with_notes(taker.finish(&info.after(goal.generations))));
        };
        let log = WorkLog::new(last.info.generation, 0, settings.on_progress.clone());
        count_board(&last, &taker, &context, &|share| log.reading_has_done(Task::Counting, share))?;
        Ok(with_notes(taker.finish(&last.info)))
    }
}

/// Refuses the census of a run's last board, as far as its `first` board shows that it could not be taken.
pub(super) fn check_last_census(first: &BoardInfo, goal: &Goal, resources: Resources) -> Result<()> {
    let taker = CensusTaker::new(first, USUAL_PERIOD, resources)?;
    let last = match goal.region {
        Some(region) => BoardInfo { edges: Edges::Dead, ..first.covering(region) },
        None => *first,
    };
    // A vast pattern on the infinite plane is counted from its live cells.
    if first.edges != Edges::Grow {
        CensusSink::new(&taker, &last, resources, &Meter::default())?;
    }
    Ok(())
}

/// Counts the objects of a run's last board.
pub(super) fn take_last_census(board: &Board, context: &Context, log: &WorkLog) -> Result<Census> {
    let taker = CensusTaker::new(&board.info, USUAL_PERIOD, context.resources)?;
    count_board(board, &taker, context, &|share| log.reading_has_done(Task::Counting, share))?;
    Ok(taker.finish(&board.info))
}

/// Counts a bounded board as it leaves the last pass, or else returns it.
fn advance_and_count(
    from: &Board,
    goal: &Goal,
    settings: &Settings,
    taker: &CensusTaker,
    context: &Context,
) -> Result<Option<Board>> {
    let info = from.info;
    let sink = CensusSink::new(taker, &info, settings.resources, context.meter())?;
    let mut settings = settings.clone();
    settings.resources = sink.left_for_pass;

    let uncounted =
        advance_to(Destination::Observer(&sink), from, goal, &settings, &mut Workspace::default())?;
    sink.count_rest()?;
    Ok(uncounted)
}

fn count_board(
    board: &Board,
    taker: &CensusTaker,
    context: &Context,
    on_progress: OnProgress<'_>,
) -> Result<()> {
    let size = board.info.size;
    if let Some(spans) = board.sparse(false).filter(|_| size.width.max(size.height) > LARGEST_MADE_DENSE) {
        return count_spans(taker, &board.info, spans, context, on_progress);
    }
    if size.is_empty() {
        return Ok(());
    }
    let sink = CensusSink::new(taker, &board.info, context.resources, context.meter())?;
    let mut context = context.clone();
    context.resources = sink.left_for_pass;
    board.copy(Some(&sink), Measures::default(), &context, on_progress)?;
    sink.count_rest()
}
