//! Advancing a board, and counting its objects.

use super::advance::{advance, advance_to};
use super::builder::Run;
use super::local::Destination;
use super::settings::Settings;
use crate::base::{Edges, Result, Setting};
use crate::observe::census::{Census, CensusSink, CensusTaker, count_spans};
use crate::run::engine::{Goal, WorkLog};
use crate::step::pass::{Measures, Workspace};
use crate::store::board::{Board, Context, OnProgress};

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
        count_board(&last, &taker, &context, &|share| log.copy_has_done(share))?;
        Ok(with_notes(taker.finish(&last.info)))
    }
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
