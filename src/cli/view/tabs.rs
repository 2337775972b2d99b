//! The browser's tabs, each with its own board and its own work.

use super::board::ViewedBoard;
use crate::base::lock;
use crate::cli::signals::STOP;
use crate::{Progress, Result, Run, Scene};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// The most tabs that are kept. A further tab replaces a closed one, or else the one that has been idle for
/// longest.
pub const MOST_TABS: usize = 8;

/// The longest that a piece of work may take, or be expected to take.
pub const LONGEST_WORK: Duration = Duration::from_secs(600);

pub struct Tabs {
    /// The board that was given to the command.
    first: Arc<ViewedBoard>,
    /// The tab for requests that name no tab.
    unnamed: Arc<Tab>,
    /// The tabs and their names. The first is the next to be replaced.
    named: Mutex<Vec<(String, Arc<Tab>)>>,
}

impl Tabs {
    pub fn new(first: ViewedBoard) -> Self {
        let first = Arc::new(first);
        Self { unnamed: Arc::new(Tab::new(first.clone())), first, named: Mutex::default() }
    }

    pub fn find(&self, name: Option<&str>) -> Option<Arc<Tab>> {
        let Some(name) = name else { return Some(self.unnamed.clone()) };
        let mut named = lock(&self.named);
        let place = named.iter().position(|(own, _)| own == name)?;
        named[place..].rotate_left(1);
        named.last().map(|(_, tab)| tab.clone())
    }

    /// Returns the board of the tab named `tab`, or the board numbered `id` if a tab has it, or else the
    /// first board.
    pub fn board_of(&self, tab: Option<&str>, id: Option<&str>) -> Arc<ViewedBoard> {
        let named = lock(&self.named);
        let mut boards = named.iter().map(|(name, tab)| (name, tab.board()));
        let wanted =
            boards.find(|(name, board)| Some(name.as_str()) == tab || Some(&*board.id.to_string()) == id);
        wanted.map_or_else(|| self.first.clone(), |(_, board)| board)
    }

    pub fn add(&self, name: &str, board: Arc<ViewedBoard>) -> Arc<Tab> {
        let tab = Arc::new(Tab::new(board));
        let mut named = lock(&self.named);
        named.retain(|(own, _)| own != name);
        if named.len() == MOST_TABS {
            named.remove(0).1.work.cancel(None);
        }
        named.push((name.into(), tab.clone()));
        tab
    }

    /// Cancels a tab's work, and makes it the next to be replaced. The tab keeps its board, in case the page
    /// is being reloaded.
    pub fn close(&self, tab: &Arc<Tab>) {
        tab.work.cancel(None);
        tab.show(tab.board(), &mut lock(&tab.scene));
        let mut named = lock(&self.named);
        if let Some(place) = named.iter().position(|(_, own)| Arc::ptr_eq(own, tab)) {
            named[..=place].rotate_right(1);
        }
    }

    /// Waits for all work under way to tidy up, and starts no more.
    pub fn stop(&self) {
        let mut all: Vec<Arc<Tab>> = lock(&self.named).iter().map(|(_, tab)| tab.clone()).collect();
        all.push(self.unnamed.clone());
        all.iter().for_each(|tab| tab.work.cancel(None));
        all.iter().for_each(|tab| drop(lock(&tab.scene)));
    }
}

pub struct Tab {
    board: Mutex<Arc<ViewedBoard>>,
    scene: Mutex<Scene>,
    pub work: Arc<Work>,
}

impl Tab {
    fn new(board: Arc<ViewedBoard>) -> Self {
        let work = Arc::<Work>::default();
        Self { scene: Mutex::new(work.fork(&board.scene)), board: Mutex::new(board), work }
    }

    pub fn board(&self) -> Arc<ViewedBoard> {
        lock(&self.board).clone()
    }

    /// Waits for the tab's earlier work. The page numbers each piece, so that a cancel cannot hit the wrong one.
    pub fn begin(&self, number: Option<u64>) -> MutexGuard<'_, Scene> {
        let scene = lock(&self.scene);
        let mut state = lock(&self.work.state);
        let is_cancelled = STOP.load(Relaxed) || number.is_some() && number <= state.cancelled;
        self.work.flag.store(is_cancelled, Relaxed);
        *state = WorkState {
            number,
            start: Some(Instant::now()),
            cancelled: state.cancelled,
            ..WorkState::default()
        };
        scene
    }

    /// Calls `open`, and shows the board that it returns. `open` is given a function that makes a run
    /// cancellable and reports its progress.
    pub fn open(
        &self,
        number: Option<u64>,
        open: impl FnOnce(&dyn Fn(Run) -> Run) -> Result<ViewedBoard>,
    ) -> Result<Arc<ViewedBoard>> {
        let mut scene = self.begin(number);
        // The board outlives this work, so it cannot share the tab's flag.
        let flag = Arc::new(AtomicBool::new(self.work.flag.load(Relaxed)));
        lock(&self.work.state).opening = Some(flag.clone());
        let board = open(&|run| run.cancel_on(flag.clone()).on_progress(self.work.listener()));
        lock(&self.work.state).opening = None;
        flag.store(false, Relaxed);
        self.show(Arc::new(board?), &mut scene);
        Ok(self.board())
    }

    fn show(&self, board: Arc<ViewedBoard>, scene: &mut Scene) {
        *scene = self.work.fork(&board.scene);
        *lock(&self.board) = board;
    }
}

/// The one piece of work that a tab has under way.
#[derive(Default)]
pub struct Work {
    flag: Arc<AtomicBool>,
    state: Mutex<WorkState>,
}

#[derive(Default)]
struct WorkState {
    number: Option<u64>,
    /// The highest number of any cancelled work. Work up to this number is not wanted, even if it has not
    /// begun.
    cancelled: Option<u64>,
    start: Option<Instant>,
    fraction: f64,
    /// The flag of a board that is being opened.
    opening: Option<Arc<AtomicBool>>,
}

impl Work {
    /// Cancels the work with numbers up to `number`, or with `None` whatever is under way.
    pub fn cancel(&self, number: Option<u64>) {
        let mut state = lock(&self.state);
        state.cancelled = state.cancelled.max(number);
        if number.is_none() || state.number <= number {
            state.opening.iter().chain([&self.flag]).for_each(|flag| flag.store(true, Relaxed));
        }
    }

    pub fn fraction(&self) -> f64 {
        lock(&self.state).fraction
    }

    pub fn is_overdue(&self) -> bool {
        lock(&self.state).start.is_some_and(|start| start.elapsed() > LONGEST_WORK)
    }

    fn fork(self: &Arc<Self>, scene: &Scene) -> Scene {
        scene.fork(self.flag.clone(), self.listener())
    }

    fn listener(self: &Arc<Self>) -> impl Fn(Progress) + Send + Sync + use<> {
        let work = self.clone();
        move |progress| {
            lock(&work.state).fraction = progress.fraction;
            if work.is_overdue() {
                work.cancel(None);
            }
        }
    }
}
