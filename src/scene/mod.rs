//! Looking at a board: any region of it, at any generation.

mod sample;

use crate::board::{Board, BoardCells, BoardInfo, light_cone};
use crate::cost::Machine;
use crate::engine::{Goal, WorkLog};
use crate::error::{Error, Result};
use crate::geometry::{Edges, Region, Size};
use crate::pass::Resources;
use crate::picture::{Canvas, Picture};
use crate::rule::Rule;
use crate::run::{OpenBoard, Run, Settings, advance, advance_into};

/// A board of up to this many cells is advanced whole, since then it can be panned for nothing.
const SMALL: u128 = 1 << 24;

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
    settings: Settings,
    /// Whether the input is read from storage.
    is_file: bool,
    first: CachedBoard,
    latest: Option<CachedBoard>,
}

/// A generation that has been worked out.
#[derive(Clone)]
struct CachedBoard {
    open: OpenBoard,
    /// The part of it that is right, if not all is.
    region: Option<Region>,
}

impl CachedBoard {
    fn info(&self) -> BoardInfo {
        self.open.board.info
    }

    /// Whether a region, or the whole board, can be taken from here to a generation.
    fn leads_to(&self, generation: u64, region: Option<Region>) -> bool {
        let Some(steps) = generation.checked_sub(self.info().generation) else { return false };
        let Some(right) = self.region else { return true };
        region.is_some_and(|region| right.union(region.padded(steps)) == right)
    }

    fn goal(&self, generation: u64, region: Option<Region>) -> Goal {
        Goal { region, ..Goal::after(generation - self.info().generation) }
    }
}

impl Scene {
    /// Opens a run's input. Its resources, listener and cancel flag serve for every picture; its length,
    /// region and outputs are not used.
    pub fn open(run: Run) -> Result<Self> {
        let Run { input, settings, .. } = run;
        let mut open = OpenBoard::open(&input, &settings)?;
        if open.board.is_one_shot() {
            open = OpenBoard { board: advance(&open, &Goal::after(0), &settings)?, is_trimmed: true, ..open };
        }
        Ok(Self {
            settings,
            is_file: input.path().is_some(),
            first: CachedBoard { open, region: None },
            latest: None,
        })
    }

    /// What was left out of the input, or guessed.
    pub fn notes(&self) -> Vec<String> {
        self.first.open.notes.so_far()
    }

    /// The input's own generation, which is the earliest that can be shown.
    pub fn generation(&self) -> u64 {
        self.first.info().generation
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.first.info().rule
    }

    /// What lies outside the board.
    pub fn edges(&self) -> Edges {
        self.first.info().edges
    }

    /// The whole board. On the infinite plane that is the bounding box, for which it must be advanced.
    pub fn bounds(&mut self, generation: u64) -> Result<Region> {
        if self.edges() != Edges::Grow {
            return Ok(self.first.info().region());
        }
        Ok(self.reach(generation, None, 0)?.info().region())
    }

    /// The exact cells of a region, with `scale` of them to the side of a pixel. If the caller will go on to
    /// later generations, `ahead` says by how many, and enough margin is kept for those.
    pub fn picture(&mut self, generation: u64, region: Region, scale: u64, ahead: u64) -> Result<Picture> {
        let from = if self.is_whole() || ahead > 0 {
            self.reach(generation, Some(region), ahead)?
        } else {
            self.nearest(generation, Some(region))?.clone()
        };
        self.draw(&from, generation, region, scale)
    }

    /// Roughly the seconds that [`picture`](Self::picture) would take, or 0 where that cannot be foreseen,
    /// as with a sparse pattern on the infinite plane.
    pub fn cost(&self, generation: u64, region: Region) -> f64 {
        let Ok(from) = self.nearest(generation, Some(region)) else { return 0.0 };
        let info = from.info();
        let steps = generation - info.generation;
        let is_plane = info.edges == Edges::Grow;
        let may_leap = self.is_whole() && is_plane && !info.rule.has_b0();
        if matches!(from.open.board.cells, BoardCells::Sparse { .. }) && (steps == 0 || may_leap) {
            return 0.0;
        }
        let grown = if is_plane { info.covering(info.region().padded(steps / 2)) } else { info };
        let cone = light_cone(grown, Some(region).filter(|_| !self.is_whole()), steps).size;
        // A file is read in whole rows.
        let bytes_read = if self.is_file { info.size.width as f64 * cone.height as f64 / 8.0 } else { 0.0 };

        let Resources { kernel, threads, .. } = self.settings.resources;
        let machine = Machine::typical(kernel, &info.rule);
        let stepping = cone.cells() as f64
            * (steps as f64 / machine.updates_per_second + 1.0 / machine.cells_per_second);
        let drawing = region.size.cells() as f64 / machine.cells_per_second;
        1e-4 + bytes_read / machine.read_rate + (stepping + drawing) / threads.most() as f64
    }

    /// The same input with nothing remembered, and nobody listening.
    fn afresh(&self) -> Self {
        let settings = Settings { on_progress: None, ..self.settings.clone() };
        Self { settings, is_file: self.is_file, first: self.first.clone(), latest: None }
    }

    /// Whether the board is advanced whole rather than by light cones.
    fn is_whole(&self) -> bool {
        let Board { info, cells } = &self.first.open.board;
        info.size.cells() <= SMALL
            || info.edges == Edges::Grow && matches!(cells, BoardCells::Sparse { .. }) && !info.rule.has_b0()
    }

    /// The latest board from which a region, or the whole board, can be taken to a generation.
    fn nearest(&self, generation: u64, region: Option<Region>) -> Result<&CachedBoard> {
        if generation < self.generation() {
            return Err(Error::usage(format!(
                "the board is at generation {}, and cannot go back to {generation}",
                self.generation()
            )));
        }
        Ok(self.latest.as_ref().filter(|latest| latest.leads_to(generation, region)).unwrap_or(&self.first))
    }

    /// The board at a generation, which is remembered.
    fn reach(&mut self, generation: u64, region: Option<Region>, ahead: u64) -> Result<CachedBoard> {
        let region = region.filter(|region| !self.is_whole() && !covers_just(self.first.info(), *region));
        let from = self.nearest(generation, region)?;
        let steps = generation - from.info().generation;
        let must_trim = self.edges() == Edges::Grow && !from.open.is_trimmed && region.is_none();
        if steps == 0 && !must_trim {
            return Ok(from.clone());
        }
        // A remembered margin is used up before a new one is made.
        let region =
            region.map(|region| from.region.map_or(region.padded(ahead), |right| shrunk(right, steps)));
        let board = advance(&from.open, &from.goal(generation, region), &self.settings)?;
        Ok(self.latest.insert(CachedBoard { open: OpenBoard::new(board, true), region }).clone())
    }

    fn draw(&self, from: &CachedBoard, generation: u64, region: Region, scale: u64) -> Result<Picture> {
        let canvas = Canvas::new(region, scale, self.settings.resources.memory)?;
        // The whole of a bounded board goes straight from the last pass to the canvas.
        let goal = from.goal(generation, Some(region).filter(|region| !covers_just(from.info(), *region)));
        if !region.size.is_empty()
            && let Some(board) = advance_into(&from.open, &goal, &self.settings, &canvas)?
        {
            let log = WorkLog::new(generation, goal.generations, self.settings.on_progress.clone());
            canvas.add_board(&board, &self.settings.context(), &|share| log.copy_has_done(share))?;
        }
        Ok(canvas.picture(from.info().after(goal.generations).background))
    }
}

fn shrunk(region: Region, margin: u64) -> Region {
    let size = Size::new(region.size.width - 2 * margin, region.size.height - 2 * margin);
    Region::new(margin as i64, margin as i64, size).moved_by(region.corner())
}

/// Whether a region is the whole of a bounded board.
fn covers_just(board: BoardInfo, region: Region) -> bool {
    board.edges != Edges::Grow && board.region() == region
}
