//! Looking at a board: any region of it, at any generation.

mod sample;

use crate::board::{Board, BoardInfo, Cells, light_cone};
use crate::cost::Machine;
use crate::error::{Error, Result};
use crate::format::Input;
use crate::geometry::{Edges, Region, Size};
use crate::picture::{Canvas, Picture};
use crate::rule::Rule;
use crate::run::{Files, Run};
use crate::sync::lock;
use std::sync::{Arc, Mutex};

/// A board of up to this many cells is advanced whole, since then it can be panned for nothing.
const SMALL: u128 = 1 << 24;

/// What a run that serves a scene does with its last board.
#[derive(Clone)]
pub(crate) enum Look {
    Draw(Arc<Canvas>),
    /// Hands it over. Only the run's region of it need be right.
    Keep(Arc<Mutex<Option<Board>>>),
}

/// A board that can be pictured anywhere in space and time, at the cost of the light cone alone. It
/// remembers the last generation that it worked out, and goes on from there when it can.
///
/// ```
/// use rowlife::{Input, Region, Run, Scene, Size, Soup};
/// let trillion = Input::soup(Soup::new(Size::new(1_000_000, 1_000_000), 0.5, 0)?);
/// let mut scene = Scene::open(Run::new(trillion))?;
/// let picture = scene.picture(100, Region::new(500_000, 500_000, Size::new(80, 40)), 1, 0)?;
/// println!("{}", picture.to_text());
/// # assert!((100..600).contains(&picture.population));
/// # Ok::<(), rowlife::Error>(())
/// ```
pub struct Scene {
    pub(super) run: Run,
    first: Stage,
    latest: Option<Stage>,
}

#[derive(Clone)]
struct Stage {
    board: Board,
    is_trimmed: bool,
    /// The part of it that is right, if not all is.
    region: Option<Region>,
}

impl Scene {
    /// Opens a run's input. Its resources, listener and cancel flag serve for every picture; its length,
    /// region and outputs are not used.
    pub fn open(run: Run) -> Result<Self> {
        let run = Run {
            output: None,
            in_place: false,
            stats: None,
            on_population: None,
            longest_period: None,
            keep_every: None,
            region: None,
            resume: false,
            ..run
        };
        run.check()?;
        let scratch = Files::new(None, run.scratch.as_deref())?.scratch;
        let opened = run.input.open(&run.storage(), run.memory, &scratch)?;
        let mut scene = Self {
            run,
            first: Stage { board: opened.board, is_trimmed: opened.is_trimmed, region: None },
            latest: None,
        };
        if scene.first.board.is_one_shot() {
            scene.first = scene.advance(&scene.first, scene.generation(), None)?;
        }
        Ok(scene)
    }

    /// The input's own generation, which is the earliest that can be shown.
    pub fn generation(&self) -> u64 {
        self.first.board.info.generation
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.first.board.info.rule
    }

    /// What lies outside the board.
    pub fn edges(&self) -> Edges {
        self.first.board.info.edges
    }

    /// The whole board. On the infinite plane that is the bounding box, for which it must be advanced.
    pub fn bounds(&mut self, generation: u64) -> Result<Region> {
        if self.edges() != Edges::Grow {
            return Ok(self.first.board.info.region());
        }
        Ok(self.reach(generation, None, 0)?.board.info.region())
    }

    /// The exact cells of a region, with `scale` of them to the side of a pixel. If the caller will go on to
    /// later generations, `ahead` says by how many, and enough margin is kept for those.
    pub fn picture(&mut self, generation: u64, region: Region, scale: u64, ahead: u64) -> Result<Picture> {
        let stage = if self.is_whole() || ahead > 0 {
            self.reach(generation, Some(region), ahead)?
        } else {
            self.nearest(generation, Some(region))?.clone()
        };
        self.draw(&stage, generation, region, scale)
    }

    /// Roughly the seconds that [`picture`](Self::picture) would take, or 0 where that cannot be foreseen,
    /// as with a sparse pattern on the infinite plane.
    pub fn cost(&self, generation: u64, region: Region) -> f64 {
        let Ok(Stage { board, .. }) = self.nearest(generation, Some(region)) else { return 0.0 };
        let steps = generation - board.info.generation;
        if matches!(board.cells, Cells::Sparse { .. })
            && (steps == 0 || self.is_whole() && self.edges() == Edges::Grow && !self.rule().has_b0())
        {
            return 0.0;
        }
        let grown = if self.edges() == Edges::Grow {
            board.info.covering(board.info.region().padded(steps / 2))
        } else {
            board.info
        };
        let cone = light_cone(grown, Some(region).filter(|_| !self.is_whole()), steps).size;
        // A file is read in whole rows.
        let read = if self.run.input.path().is_some() {
            board.info.size.width as f64 * cone.height as f64 / 8.0
        } else {
            0.0
        };
        let machine = Machine::typical(self.run.kernel, &self.rule());
        let threads = self.run.resources().threads as f64;
        let stepping = cone.cells() as f64
            * (steps as f64 / machine.updates_per_second + 1.0 / machine.cells_per_second);
        1e-4 + read / machine.read_rate
            + (stepping + region.size.cells() as f64 / machine.cells_per_second) / threads
    }

    pub(super) fn start(&self) -> BoardInfo {
        self.first.board.info
    }

    /// The same input with nothing remembered, and nobody listening.
    pub(super) fn afresh(&self) -> Self {
        Self { run: Run { on_progress: None, ..self.run.clone() }, first: self.first.clone(), latest: None }
    }

    /// Whether the board is advanced whole rather than by light cones.
    fn is_whole(&self) -> bool {
        let Board { info, cells } = &self.first.board;
        info.size.cells() <= SMALL
            || info.edges == Edges::Grow && matches!(cells, Cells::Sparse { .. }) && !info.rule.has_b0()
    }

    /// The latest stage from which a region, or the whole board, can be taken to a generation.
    fn nearest(&self, generation: u64, region: Option<Region>) -> Result<&Stage> {
        if generation < self.generation() {
            return Err(Error::usage(format!(
                "the board is at generation {}, and cannot go back to {generation}",
                self.generation()
            )));
        }
        let serves = |stage: &&Stage| {
            let Some(steps) = generation.checked_sub(stage.board.info.generation) else { return false };
            stage
                .region
                .is_none_or(|right| region.is_some_and(|region| right.union(region.padded(steps)) == right))
        };
        Ok(self.latest.as_ref().filter(serves).unwrap_or(&self.first))
    }

    /// A stage at a generation, which is remembered.
    fn reach(&mut self, generation: u64, region: Option<Region>, ahead: u64) -> Result<Stage> {
        let region = region.filter(|region| {
            !self.is_whole() && (self.edges() == Edges::Grow || *region != self.first.board.info.region())
        });
        let from = self.nearest(generation, region)?;
        let steps = generation - from.board.info.generation;
        if steps == 0 && (from.is_trimmed || region.is_some() || self.edges() != Edges::Grow) {
            return Ok(from.clone());
        }
        // A remembered margin is used up before a new one is made.
        let kept =
            region.map(|region| from.region.map_or(region.padded(ahead), |right| shrunk(right, steps)));
        let stage = self.advance(from, generation, kept)?;
        Ok(self.latest.insert(stage).clone())
    }

    fn from(&self, stage: &Stage, generation: u64, region: Option<Region>, look: Look) -> Run {
        let input = Input::held(stage.board.clone(), stage.is_trimmed);
        let generations = generation - stage.board.info.generation;
        Run { input, generations, region, look: Some(look), ..self.run.clone() }
    }

    fn advance(&self, stage: &Stage, generation: u64, region: Option<Region>) -> Result<Stage> {
        let kept = Arc::new(Mutex::new(None));
        self.from(stage, generation, region, Look::Keep(kept.clone())).execute()?;
        let board = lock(&kept).take().ok_or_else(Error::interrupted)?;
        Ok(Stage { board, is_trimmed: true, region })
    }

    fn draw(&self, stage: &Stage, generation: u64, region: Region, scale: u64) -> Result<Picture> {
        let BoardInfo { rule, edges, background, generation: then, .. } = stage.board.info;
        let canvas = Arc::new(Canvas::new(region, scale, self.run.memory)?);
        if !region.size.is_empty() {
            // The whole of a bounded board goes straight from the last pass to the canvas.
            let part =
                Some(region).filter(|region| edges == Edges::Grow || *region != stage.board.info.region());
            self.from(stage, generation, part, Look::Draw(canvas.clone())).execute()?;
        }
        Ok(canvas.picture(edges == Edges::Grow && rule.background_after(background, generation - then)))
    }
}

fn shrunk(region: Region, margin: u64) -> Region {
    let size = Size::new(region.size.width - 2 * margin, region.size.height - 2 * margin);
    Region::new(margin as i64, margin as i64, size).moved_by(region.corner())
}
