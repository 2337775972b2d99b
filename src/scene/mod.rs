//! Looking at a board: any region of it, at any generation.

mod cache;
mod pattern;
mod sample;

use crate::base::{Edges, Region, Result, Rule, Setting};
use crate::observe::picture::{Canvas, Picture, whole_pixels};
use crate::run::cost::{KChooser, Machine, Workload};
use crate::run::engine::{Goal, Progress, Task, WorkLog, hashlife_obstacle};
use crate::run::{Destination, Run, Settings, advance, advance_to};
use crate::step::pass::Workspace;
use crate::store::board::{Board, BoardCells, BoardInfo, light_cone};
use cache::{Cache, CachedBoard, Samples};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The most cells of a board that is advanced whole, after which it can be panned at no cost.
const SMALL: u128 = 1 << 24;

/// A board that can be pictured anywhere in space and time, at the cost of the light cone alone. It
/// remembers the last generation that it worked out, and goes on from there when it can.
///
/// ```
/// use rowlife::{Input, Region, Run, Scene, Size, Soup};
/// let trillion = Input::soup(Soup::new(Size::new(1_000_000, 1_000_000), 0.5, 0)?);
/// let mut scene = Scene::open(Run::new(trillion))?;
/// let (generation, scale, ahead) = (100, 1, 0);
/// let picture = scene.picture(generation, Region::new(500_000, 500_000, Size::new(80, 40)), scale, ahead)?;
/// println!("{}", picture.to_text());
/// # assert!((100..600).contains(&picture.population));
/// # Ok::<(), rowlife::Error>(())
/// ```
pub struct Scene {
    settings: Settings,
    /// Whether the input is read from storage.
    is_file: bool,
    cache: Cache,
    pattern: Option<Box<LonePattern>>,
    /// Whether the input is a large file that has not yet been searched for a lone pattern.
    may_hide_pattern: bool,
    samples: Samples,
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("input", &self.first()).finish_non_exhaustive()
    }
}

/// A pattern on a bounded board that is otherwise empty. [`pattern`] has its methods.
struct LonePattern {
    /// The pattern's bounding box at the first generation.
    bounds: Region,
    /// The pattern alone on the infinite plane.
    plane: Scene,
    board: Region,
    /// The last generation up to which the edges are known to make no difference.
    clear_until: u64,
}

impl Scene {
    /// Opens the input of `run`. The run's resources, listener and cancel flag serve for every picture.
    ///
    /// # Errors
    ///
    /// If the input cannot be opened, or the run has generations, a region, an output or another setting that
    /// a scene cannot obey.
    pub fn open(run: Run) -> Result<Self> {
        run.check_only("a scene", &[Setting::K, Setting::Engine])?;
        let Run { input, settings, .. } = run;
        let mut board = settings.open(&input)?;
        if board.is_one_shot() {
            board = Board { notes: board.notes.clone(), ..advance(&board, &Goal::after(0), &settings)? };
        }
        let mut scene = Self::with_pattern(board, settings, input.path().is_some())?;
        scene.may_hide_pattern = scene.is_file && !scene.is_whole();
        Ok(scene)
    }

    /// Returns another scene of the same input, with its own cancel flag and listener. The input is not read
    /// again, and this scene's flag still stops the reading of it.
    pub fn fork(&self, cancel: Arc<AtomicBool>, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.afresh(Settings { cancel, on_progress: Some(Arc::new(listener)), ..self.settings.clone() })
    }

    /// Returns the notes on what was left out of the input, or guessed.
    pub fn notes(&self) -> Vec<String> {
        self.input().notes.worded(self.settings.wording)
    }

    /// Returns the board at the input's own generation.
    pub(crate) fn input(&self) -> &Board {
        &self.cache.first.board
    }

    /// Returns the input's own generation, which is the earliest that can be shown.
    pub fn generation(&self) -> u64 {
        self.first().generation
    }

    /// Returns the rule.
    pub fn rule(&self) -> Rule {
        self.first().rule
    }

    /// Returns what lies outside the board.
    pub fn edges(&self) -> Edges {
        self.first().edges
    }

    /// Returns the region of the whole board at `generation`. On the infinite plane that is the bounding box,
    /// so the board is advanced to find it.
    ///
    /// # Errors
    ///
    /// On the infinite plane, as for [`picture`](Self::picture).
    pub fn bounds(&mut self, generation: u64) -> Result<Region> {
        if self.edges() != Edges::Grow {
            return Ok(self.first().region());
        }
        Ok(self.reach(generation, None, 0)?.info().region())
    }

    /// Returns an exact picture of `region` at `generation`, with `scale` cells along the side of each pixel.
    ///
    /// `ahead` is the number of later generations that the caller will go on to, or 0. The scene keeps enough
    /// margin around the region to reach those without starting again.
    ///
    /// # Errors
    ///
    /// If `generation` is before the input's own, the picture does not fit the memory, the input is damaged,
    /// or the scene is cancelled.
    pub fn picture(&mut self, generation: u64, region: Region, scale: u64, ahead: u64) -> Result<Picture> {
        let is_inside = self.is_inside(region);
        if let Some(pattern) = self.pattern.as_mut().filter(|_| is_inside)
            && pattern.stays_clear(generation)?
        {
            return pattern.plane.picture(generation, region, scale, ahead);
        }
        let canvas = Canvas::new(region, scale, self.settings.resources.memory)?;
        let part = whole_pixels(self.occupied(generation, region), region, scale);
        let from = if (self.is_whole() || ahead > 0) && (part == region || !part.size.is_empty()) {
            self.reach(generation, Some(part), ahead)?
        } else {
            self.cache.nearest(generation, Some(part))?.clone()
        };
        if part == region {
            return self.draw(&from, generation, &canvas);
        }
        let inner =
            self.draw(&from, generation, &Canvas::new(part, scale, self.settings.resources.memory)?)?;
        Ok(canvas.picture(false).with_part(&inner))
    }

    /// Estimates the seconds that [`picture`](Self::picture) would take. It returns 0 where the time cannot
    /// be foreseen, as with a sparse pattern on the infinite plane.
    pub fn cost(&self, generation: u64, region: Region) -> f64 {
        if let Some(pattern) = &self.pattern
            && pattern.is_known_clear(generation)
            && self.is_inside(region)
        {
            return pattern.plane.cost(generation, region);
        }
        let region = self.occupied(generation, region);
        let Ok(from) = self.cache.nearest(generation, Some(region)) else { return 0.0 };
        let info = from.info();
        let steps = generation - info.generation;
        // HashLife takes over a long way on the plane, even from a board that streaming has left as rows.
        let goal = Goal::after(steps);
        let may_leap = self.is_whole() && hashlife_obstacle(&info, &goal).is_none();
        if may_leap || steps == 0 && matches!(from.board.cells, BoardCells::Sparse { .. }) {
            return 0.0;
        }
        let grown =
            if info.edges == Edges::Grow { info.covering(info.region().padded(steps / 2)) } else { info };
        let cone = light_cone(grown, Some(region).filter(|_| !self.is_whole()), steps);
        let mut work = Workload { activity: from.board.activity, ..self.settings.workload(cone, &goal) };
        // A file is read in whole rows.
        work.bits.input =
            if self.is_file { info.size.width as f64 / cone.size.width.max(1) as f64 } else { 0.0 };
        work.bits.output = 0.0;
        let k = KChooser::default().choose(&work).unwrap_or(1);
        work.estimate(&Machine::typical(work.resources.kernel, &info.rule), k).seconds
    }

    fn of(first: Board, settings: Settings, is_file: bool) -> Self {
        Self {
            settings,
            is_file,
            cache: Cache::new(first),
            pattern: None,
            may_hide_pattern: false,
            samples: Samples::default(),
        }
    }

    /// Creates a scene that follows its board's lone pattern, if there is one.
    fn with_pattern(first: Board, settings: Settings, is_file: bool) -> Result<Self> {
        let mut scene = Self::of(first, settings, is_file);
        if !scene.is_whole() {
            scene.pattern = LonePattern::of(scene.input(), &scene.settings)?;
        }
        Ok(scene)
    }

    /// Returns a scene of the same input that remembers no later generation.
    fn afresh(&self, settings: Settings) -> Self {
        let pattern = self.pattern.as_ref().map(|pattern| pattern.fork(&settings));
        Self {
            pattern,
            may_hide_pattern: self.may_hide_pattern,
            ..Self::of(self.input().clone(), settings, self.is_file)
        }
    }

    fn first(&self) -> BoardInfo {
        self.cache.first.info()
    }

    fn is_inside(&self, region: Region) -> bool {
        self.first().region().union(region) == self.first().region()
    }

    /// Returns whether the board is advanced whole rather than by light cones.
    fn is_whole(&self) -> bool {
        let Board { info, cells, .. } = self.input();
        info.size.cells() <= SMALL
            || info.edges == Edges::Grow && matches!(cells, BoardCells::Sparse { .. }) && !info.rule.has_b0()
    }

    /// Returns the part of a region outside which a lone pattern cannot have any cell at a generation.
    fn occupied(&self, generation: u64, region: Region) -> Region {
        let Some(pattern) = self.pattern.as_ref().filter(|_| self.is_inside(region)) else { return region };
        let first = self.first();
        let reach = pattern.bounds.padded(generation.saturating_sub(first.generation));
        let may_wrap = first.edges != Edges::Dead && !self.is_inside(reach);
        if may_wrap { region } else { region.intersection(reach) }
    }

    /// Advances the board, or a region of it, to `generation`, and remembers the result.
    fn reach(&mut self, generation: u64, region: Option<Region>, ahead: u64) -> Result<CachedBoard> {
        let region = region.filter(|region| !self.is_whole() && !covers_just(self.first(), *region));
        let from = self.cache.nearest(generation, region)?;
        let must_trim = self.edges() == Edges::Grow && !from.board.is_trimmed && region.is_none();
        if generation == from.info().generation && !must_trim {
            return Ok(from.clone());
        }
        // A remembered margin is used up before a new one is made.
        let region = region.map(|region| from.reaches(generation, region.padded(ahead)));
        let board = advance(&from.board, &from.goal(generation, region), &self.settings)?;
        let reached = CachedBoard { board, region };
        self.cache.remember(reached.clone());
        Ok(reached)
    }

    fn draw(&self, from: &CachedBoard, generation: u64, canvas: &Canvas) -> Result<Picture> {
        let region = canvas.region;
        // The whole of a bounded board goes straight from the last pass to the canvas.
        let goal = from.goal(generation, Some(region).filter(|region| !covers_just(from.info(), *region)));
        let destination = Destination::Observer(canvas);
        if !region.size.is_empty()
            && let Some(board) =
                advance_to(destination, &from.board, &goal, &self.settings, &mut Workspace::default())?
        {
            let log =
                WorkLog::new(from.info().generation, goal.generations, self.settings.on_progress.clone());
            canvas.add_board(&board, &self.settings.context(), &|share| {
                log.reading_has_done(Task::Copying, share)
            })?;
        }
        Ok(canvas.picture(from.info().after(goal.generations).background))
    }
}

/// Returns whether a region is the whole of a bounded board.
fn covers_just(board: BoardInfo, region: Region) -> bool {
    board.edges != Edges::Grow && board.region() == region
}
