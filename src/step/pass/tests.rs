//! The optimisations of a pass that its results cannot show.

use super::geometry::Pass;
use super::spec::tests::plain_pass;
use super::{Layout, Measures, PassSpec, Resources, Scope, Tally, Threads, Workspace, run_pass};
use crate::base::{Edges, Meter, Point, Result, Size};
use crate::step::kernel::Kernel;
use crate::step::rows::{Loan, MemoryBoard, MemorySink, RowReader, RowSink, RowSource, RowsMut, Soup};
use std::ops::Range;
use std::sync::Arc;

fn pass(size: Size, k: u64, threads: usize) -> PassSpec {
    let resources = Resources { kernel: Kernel::best(), threads: Threads::Exactly(threads), memory: 1 << 30 };
    PassSpec { measures: Measures::summary(), ..plain_pass(size, k, resources) }
}

fn tally_of(spec: &PassSpec, source: &dyn RowSource, sink: Option<&dyn RowSink>) -> Tally {
    let mut tally = Tally::default();
    run_pass(spec, source, sink, &mut Workspace::default(), &Meter::default(), &mut |batch| {
        tally.merge(batch.tally);
        Ok(())
    })
    .unwrap();
    tally
}

/// A board that lends its rows, and refuses to copy them.
struct OnlyLends(Arc<MemoryBoard>);

impl RowSource for OnlyLends {
    fn size(&self) -> Size {
        self.0.size()
    }

    fn open(&self, rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        Ok(Box::new(Lender(self.0.open(rows)?)))
    }
}

struct Lender<'a>(Box<dyn RowReader + 'a>);

impl RowReader for Lender<'_> {
    fn read(&self, _x: u64, y: u64, _rows: RowsMut<'_>) -> Result<()> {
        panic!("row {y} was copied")
    }

    fn lend(&self, rows: Range<u64>) -> Result<Option<Box<dyn Loan + '_>>> {
        self.0.lend(rows)
    }
}

#[test]
fn bands_and_the_wavefront_both_borrow_the_rows_that_a_source_lends() {
    let size = Size::new(2000, 6000);
    let soup = Soup::new(size, 0.5, 0).unwrap();
    let board = Arc::new(MemoryBoard::new(size));
    tally_of(&pass(size, 0, 1), &soup, Some(&MemorySink(board.clone())));
    let lender = OnlyLends(board);

    for (k, threads, sharing) in [(2, 1, "Bands"), (2, 2, "Bands"), (100, 1, "Bands"), (100, 2, "Wavefront")]
    {
        let spec = pass(size, k, threads);
        assert!(format!("{:?}", Layout::new(&spec, 1).unwrap().sharing).starts_with(sharing), "k = {k}");
        assert_eq!(tally_of(&spec, &lender, None).summary, tally_of(&spec, &soup, None).summary);
    }
}

#[test]
fn a_sweep_steps_only_the_pairs_of_rows_that_its_result_depends_on() {
    let size = Size::new(2048, 100);
    let rows_in_each_stage = |edges: Edges| {
        let spec = PassSpec { edges, ..pass(size, 64, 1) };
        let words = Layout::new(&spec, 1).unwrap().strips[0].shape.words() as u64;
        tally_of(&spec, &Soup::new(size, 0.5, 0).unwrap(), None).effort.words_stepped / words / 64
    };
    // One row beyond each edge is needed, and on a torus from 1 to 64.
    assert_eq!([Edges::WrapX, Edges::Wrap].map(rows_in_each_stage), [103, 165]);
}

#[test]
fn groups_are_twice_as_deep_on_a_calm_board() {
    let depth = |activity: Option<f64>| {
        let spec = PassSpec { activity, ..pass(Size::new(100_000, 100_000), 4096, 1) };
        Layout::new(&spec, 1).unwrap().depth
    };
    let times =
        [None, Some(0.25), Some(0.0625), Some(0.01)].map(|activity| depth(activity) / depth(Some(1.0)));
    assert_eq!(times, [1, 1, 1, 2]);
}

#[test]
fn only_a_pass_that_may_skip_measures_the_activity() {
    let size = Size::new(4096, 2048);
    let activity = |density: f64, k: u64| {
        let spec = PassSpec { activity: None, ..pass(size, k, 1) };
        tally_of(&spec, &Soup::new(size, density, 0).unwrap(), None).effort.activity()
    };
    assert_eq!([activity(0.5, 64), activity(0.0, 64), activity(0.5, 128)], [None, None, Some(1.0)]);
    assert!(activity(0.0, 128).is_some_and(|idle| idle < 0.02));
}

#[test]
fn every_scope_has_the_same_fingerprints_from_patches_as_from_sweeps() {
    // Patches are chosen only where little moves, and a thin soup soon has that.
    let size = Size::new(4999, 1200);
    let soup = Soup::new(size, 0.03, 0).unwrap();
    for (kernel, scope) in
        Kernel::available().into_iter().flat_map(|kernel| Scope::EACH.map(|scope| (kernel, scope)))
    {
        let measures = Measures { fingerprints: Some(Point::new(-128, -40)), scope, ..Measures::default() };
        let mut spec = PassSpec { measures, activity: None, edges: Edges::Wrap, ..pass(size, 203, 2) };
        spec.resources.kernel = kernel;
        let skipped = tally_of(&spec, &soup, None);
        // A busy board is swept by groups too shallow to skip, if that keeps more threads at work.
        spec.activity = Some(1.0);
        spec.resources.threads = Threads::Exactly(32);
        let swept = tally_of(&spec, &soup, None);
        assert!(
            3 * skipped.effort.words_stepped < 2 * swept.effort.words_stepped,
            "{:?} {:?}",
            skipped.effort,
            swept.effort
        );
        assert!(skipped.generations == swept.generations, "{kernel} {scope:?}");
        let mut last = swept.at(203);
        assert_eq!(
            Scope::EACH.map(|each| *last.fingerprint_of(each) != 0),
            Scope::EACH.map(|each| each <= scope)
        );
    }
}

#[test]
fn a_halo_is_refilled_only_in_the_slabs_that_either_strip_has_touched() {
    let layout = Layout::new(&pass(Size::new(40_000, 4096), 1024, 1), 1).unwrap();
    let mut memory = Workspace::default();
    let batch = memory.divide(&layout).unwrap().0.batch(false);
    batch.strip_mut(0).slabs.iter_mut().for_each(|slab| slab.cells.fill(u64::MAX));
    batch.strip_mut(0).slabs[1].is_touched = true;
    batch.strip_mut(1).slabs[2].is_touched = true;
    batch.refill_halos();
    let halos: Vec<u64> = batch.strip_mut(1).slabs[..4].iter().map(|slab| slab.cells[0]).collect();
    assert_eq!(halos, [0, u64::MAX, u64::MAX, 0]);
}

#[test]
fn a_window_lies_in_the_pages_of_the_last_if_the_memory_allows() {
    let is_reused = |depths: [u64; 2], allowed: u64| {
        let mut memory = Workspace::default();
        let mut spec = pass(Size::new(40_000, 4096), depths[0], 1);
        let first = Layout::new(&spec, 1).unwrap();
        memory.divide(&first).unwrap().0.batch(false).strip_mut(0).slabs[0].cells.fill(1);
        spec.k = depths[1];
        spec.resources.memory = allowed;
        let second = Layout::new(&spec, 1).unwrap();
        memory.divide(&second).unwrap().0.batch(false).strip_mut(0).slabs[0].cells[0] == 1
    };
    // The deepest window has 8192 rows of 5000 bytes.
    assert_eq!([is_reused([4096, 128], 1 << 30), is_reused([4096, 128], 32 << 20)], [true, false]);
    assert_eq!([is_reused([2048, 4096], 1 << 30), is_reused([128, 4096], 1 << 30)], [true, false]);
}

#[test]
fn the_memory_that_is_allowed_need_not_be_whole_words() {
    let mut spec = pass(Size::new(40_000, 4096), 1024, 1);
    for odd_bytes in 0..8 {
        spec.resources.memory = (32 << 20) + odd_bytes;
        let layout = Layout::new(&spec, 1).unwrap();
        let parts = Workspace::default().divide(&layout).unwrap().0.window().len();
        assert_eq!(parts, layout.groups() * layout.strips.len());
    }
}

#[test]
fn a_pass_with_no_room_to_skip_sweeps_to_the_same_cells() {
    let size = Size::new(40_000, 64);
    let soup = Soup::new(size, 0.01, 0).unwrap();
    let mut spec = PassSpec { activity: Some(0.1), ..pass(size, 1026, 1) };
    spec.measures.populations = vec![true; 1027];
    // What skipping saves on so short a board depends on the width of a bundle.
    spec.resources.kernel = Kernel::PORTABLE;
    let roomy = tally_of(&spec, &soup, None);
    while Layout::new(&spec, 1).unwrap().may_skip {
        spec.resources.memory -= spec.resources.memory / 32;
    }
    let cramped = tally_of(&spec, &soup, None);
    assert!(cramped.effort.words_stepped > 4 * roomy.effort.words_stepped);
    assert!((cramped.summary, cramped.generations) == (roomy.summary, roomy.generations));
}

#[test]
fn a_pass_with_no_room_to_skip_needs_no_more_memory_for_not_knowing_its_activity() {
    let least_memory = |activity: Option<f64>| {
        let mut spec = PassSpec { activity, ..pass(Size::new(3000, 3000), 231, 1) };
        (2000..).find(|kibibytes| {
            spec.resources.memory = kibibytes << 10;
            Layout::new(&spec, 512).is_ok()
        })
    };
    assert_eq!(least_memory(None), least_memory(Some(1.0)));
}

#[test]
fn a_busy_pass_has_no_group_whose_only_job_is_to_find_what_moves() {
    let groups = |activity: f64| {
        let spec = PassSpec { activity: Some(activity), ..pass(Size::new(1024, 65_536), 72, 1) };
        Layout::new(&spec, 1).unwrap().groups()
    };
    assert_eq!([1.0, 0.98, 0.5].map(groups), [1, 1, 2]);
}

#[test]
fn the_rows_above_and_below_a_torus_are_stepped_but_not_measured() {
    let size = Size::new(64, 8192);
    let measures =
        Measures { fingerprints: Some(Point::ZERO), scope: Scope::ThinSample, ..Measures::default() };
    let spec = &PassSpec { measures, edges: Edges::Wrap, ..pass(size, 100, 1) };
    let pass = Pass {
        spec,
        layout: &Layout::new(spec, 1).unwrap(),
        rule: &spec.compiled_rule(),
        source: &MemoryBoard::new(size),
        sink: None,
        meter: &Meter::default(),
    };
    // The rows from 8192 on are those of the sample again.
    let measured = [-80..0, -79..1, 31..111, 32..112, 8150..8230].map(|rows| pass.measures_any(&rows));
    assert_eq!(measured, [false, true, true, false, false]);
}
