//! Cells in memory, and the caller's own sources and sinks.

use crate::support::reference::{Grid, Table};
use crate::support::{EDGES, Folder, for_seeds, pick, random_grid, random_table};
use fastrand::Rng;
use rowlife::codec::{Bytes, RowCodec, Zstd};
use rowlife::{
    BoxError, Cells, Edges, Error, ErrorKind, Input, Output, PasteMode, ReadRows, Region, Rows, RowsMut, Run,
    Size, Soup, Stepper, WriteRows,
};
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};

fn size_of(grid: &Grid) -> Size {
    Size::new(grid.width as u64, grid.height as u64)
}

fn cells_of(grid: &Grid) -> Cells {
    Cells::from_bytes(size_of(grid), &grid.cells).unwrap()
}

fn under(input: Input, grid: &Grid, table: &Table) -> Input {
    input.edges(grid.edges.parse().unwrap()).rule(table.text().parse().unwrap())
}

fn any_grid(rng: &mut Rng) -> Grid {
    let (width, height, edges) =
        (pick(rng, &[1, 63, 64, 130]), pick(rng, &[1, 5, 129, 300]), pick(rng, &EDGES));
    random_grid(rng, width, height, edges)
}

fn soup(width: u64, height: u64) -> Input {
    Input::soup(Soup::new(Size::new(width, height), 0.5, 1).unwrap())
}

/// A byte for each cell from any reader, such as another program's output.
struct FromReader<R> {
    reader: R,
    next_row: u64,
}

impl<R: Read + Send> ReadRows for FromReader<R> {
    fn read_rows(&mut self, first_row: u64, rows: RowsMut<'_>) -> Result<(), BoxError> {
        assert_eq!(first_row, self.next_row);
        self.next_row += rows.height() as u64;
        let mut bytes = vec![0; rows.width() * rows.height()];
        self.reader.read_exact(&mut bytes)?;
        Ok(Bytes.decode(first_row, &bytes, rows)?)
    }
}

fn from_bytes(size: Size, bytes: Vec<u8>) -> Input {
    Input::rows(size, FromReader { reader: io::Cursor::new(bytes), next_row: 0 })
}

/// Checks the contract, and keeps a byte for each cell.
#[derive(Default)]
struct Recorder {
    region: Option<Region>,
    bytes: Vec<u8>,
    is_finished: bool,
}

impl WriteRows for Recorder {
    fn write_rows(&mut self, first_row: u64, rows: Rows<'_>) -> Result<(), BoxError> {
        assert!(!self.is_finished);
        assert_eq!(first_row * self.region.unwrap().size.width, self.bytes.len() as u64);
        Ok(Bytes.encode(rows, &mut self.bytes)?)
    }

    fn start(&mut self, region: Region) -> Result<(), BoxError> {
        assert!(self.region.replace(region).is_none());
        Ok(())
    }

    fn finish(&mut self) -> Result<(), BoxError> {
        assert!(!std::mem::replace(&mut self.is_finished, true));
        Ok(())
    }
}

#[test]
fn every_way_in_and_out_gives_the_cells_of_the_model() {
    for_seeds(60, |rng, _| {
        let (grid, table, generations) = (any_grid(rng), random_table(rng), pick(rng, &[0, 1, 9]));
        let expected = grid.after(&table, generations);
        let input = if rng.bool() {
            Input::cells(cells_of(&grid))
        } else {
            from_bytes(size_of(&grid), grid.cells.clone())
        };
        let run = Run::new(under(input, &grid, &table)).generations(generations).threads(rng.usize(1..4));
        let run = if rng.bool() { run.k(4) } else { run };

        let recorder = Arc::new(Mutex::new(Recorder::default()));
        let is_kept = rng.bool();
        let report = run
            .output(if is_kept { Output::memory() } else { Output::sink(recorder.clone()) })
            .execute()
            .unwrap();
        let Recorder { region, bytes, is_finished } = &*recorder.lock().unwrap();
        assert_eq!((report.population, report.origin), (expected.population(), expected.origin));
        assert_eq!(report.cells, is_kept.then(|| cells_of(&expected)));
        if !is_kept {
            assert_eq!(
                *region,
                Some(Region::new(expected.origin[0], expected.origin[1], size_of(&expected)))
            );
            assert!(*bytes == expected.cells && *is_finished);
        }
    });
}

/// One end of a bounded channel of packed rows, which joins two runs with no file between them.
struct Sender(mpsc::SyncSender<Vec<u64>>);
struct Receiver(mpsc::Receiver<Vec<u64>>);

impl WriteRows for Sender {
    fn write_rows(&mut self, _first_row: u64, rows: Rows<'_>) -> Result<(), BoxError> {
        Ok(rows.iter().try_for_each(|row| self.0.send(row.to_vec()))?)
    }
}

impl ReadRows for Receiver {
    fn read_rows(&mut self, _first_row: u64, mut rows: RowsMut<'_>) -> Result<(), BoxError> {
        for row in rows.iter_mut() {
            row.copy_from_slice(&self.0.recv()?);
        }
        Ok(())
    }
}

#[test]
fn two_runs_joined_by_a_channel_are_one_run_however_their_threads_share_the_rows() {
    let size = Size::new(20_000, 3000);
    for generations in [1, 70] {
        let (sender, receiver) = mpsc::sync_channel(8);
        let first = Run::new(soup(size.width, size.height)).output(Output::sink(Sender(sender)));
        let second = Run::new(Input::rows(size, Receiver(receiver)));
        let [first, second] =
            [first, second].map(|run| run.generations(generations).k(generations).threads(3));
        let first = std::thread::spawn(move || first.execute().unwrap());
        let report = second.execute().unwrap();
        assert_eq!(first.join().unwrap().bytes_written + report.bytes_written, 0);
        let whole = Run::new(soup(size.width, size.height)).generations(2 * generations);
        assert_eq!(report.digest, whole.execute().unwrap().digest);
    }
}

#[derive(Debug, PartialEq)]
struct Unplugged(u64);

impl std::fmt::Display for Unplugged {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "unplugged at row {}", self.0)
    }
}

impl std::error::Error for Unplugged {}

/// Fails at its first call past a row, and counts any calls after that.
struct Failing(u64, Arc<Mutex<u32>>);

impl Failing {
    fn call(&self, first_row: u64) -> Result<(), BoxError> {
        if first_row < self.0 {
            return Ok(());
        }
        *self.1.lock().unwrap() += 1;
        Err(Box::new(Unplugged(self.0)))
    }
}

impl ReadRows for Failing {
    fn read_rows(&mut self, first_row: u64, mut rows: RowsMut<'_>) -> Result<(), BoxError> {
        rows.iter_mut().for_each(|row| row.fill(7));
        self.call(first_row)
    }
}

impl WriteRows for Failing {
    fn write_rows(&mut self, first_row: u64, _rows: Rows<'_>) -> Result<(), BoxError> {
        self.call(first_row)
    }
}

#[test]
fn a_callers_error_comes_back_as_itself_and_leaves_no_file() {
    for_seeds(24, |rng, folder| {
        let calls = Arc::new(Mutex::new(0));
        let failing = Failing(pick(rng, &[0, 700]), calls.clone());
        let expected = Unplugged(failing.0);
        let (input, output) = match rng.bool() {
            true => (Input::rows(Size::new(9000, 2000), failing), Output::file(folder.path("out.board"))),
            false => (soup(9000, 2000), Output::sink(failing)),
        };
        let run = Run::new(input.edges(pick(rng, &[Edges::Dead, Edges::Wrap, Edges::Grow]))).output(output);
        let run =
            run.generations(pick(rng, &[0, 2, 70])).threads(rng.usize(1..4)).stats(folder.path("pop.csv"));
        let error = run.execute().unwrap_err();
        assert_eq!((error.kind(), error.to_string()), (ErrorKind::Caller, expected.to_string()));
        assert_eq!(error.downcast_ref(), Some(&expected));
        let error = error.downcast::<io::Error>().unwrap_err();
        assert_eq!(error.downcast::<Unplugged>().unwrap(), expected);
        assert_eq!((*calls.lock().unwrap(), folder.names()), (1, vec![]));
    });
}

#[test]
fn the_systems_errors_and_ours_keep_their_kinds() {
    fn promised<T: Clone + Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(value: T) -> T {
        value
    }
    let error_of = |input: Input| promised::<Error>(Run::new(input).execute().unwrap_err());
    let io_kind = |input| error_of(input).downcast::<io::Error>().unwrap().kind();
    assert_eq!(io_kind(Input::file("no such.board")), io::ErrorKind::NotFound);
    assert_eq!(io_kind(from_bytes(Size::new(2, 2), vec![0; 3])), io::ErrorKind::UnexpectedEof);
    assert_eq!(error_of(from_bytes(Size::new(2, 2), vec![0, 0, 2, 0])).kind(), ErrorKind::Data);
}

#[test]
fn a_result_in_memory_goes_with_regions_statistics_pasting_and_hashlife() {
    let folder = Folder::new();
    let in_memory = |run: Run| run.output(Output::memory()).execute().unwrap();
    let glider = Cells::from_bytes(Size::new(3, 3), &[0, 1, 0, 0, 0, 1, 1, 1, 1]).unwrap();
    let plane = Input::cells(glider.clone()).edges(Edges::Grow);

    let far = in_memory(Run::new(plane.clone()).generations(4_000_000_000));
    assert_eq!((far.cells, far.origin), (Some(glider.clone()), [1_000_000_000; 2]));
    let part = in_memory(Run::new(plane).generations(8).region(Region::new(2, 3, Size::new(4, 2))));
    assert_eq!(part.cells.unwrap().to_bytes(), [0, 0, 1, 0, 1, 1, 1, 0]);

    let empty = Input::cells(Cells::new(Size::new(8, 8)).unwrap()).edges(Edges::Wrap);
    let torus = Run::new(empty.paste(Input::cells(glider), 6, 6, PasteMode::Or));
    let lap = in_memory(torus.clone().generations(1000).until_stable(None).stats(folder.path("pop.csv")));
    assert_eq!((lap.period, lap.cells), (Some(32), in_memory(torus).cells));
    assert_eq!((folder.statistics().len(), folder.names()), (33, vec!["pop.csv".into()]));
}

#[test]
fn a_run_of_cells_in_memory_resumes_only_with_the_same_cells() {
    let folder = Folder::new();
    let mut cells = Run::new(soup(2000, 2000)).output(Output::memory()).execute().unwrap().cells.unwrap();
    let run = |cells: &Cells| {
        let output = Output::file(folder.path("out.board"));
        Run::new(Input::cells(cells.clone())).generations(12).k(4).output(output).resume(true)
    };
    let flag = Arc::new(AtomicBool::new(false));
    let stopped =
        run(&cells).cancel_on(flag.clone()).on_progress(move |now| flag.store(now.generation > 0, SeqCst));
    assert_eq!(stopped.execute().unwrap_err().kind(), ErrorKind::Interrupted);

    let same = cells.clone();
    cells.set(5, 5, !same.get(5, 5).unwrap()).unwrap();
    assert!(run(&cells).execute().unwrap_err().to_string().contains("another input"));
    let report = run(&same).execute().unwrap();
    assert!(report.resumed_from.is_some());
    assert_eq!(report.digest, Run::new(soup(2000, 2000)).generations(12).execute().unwrap().digest);
}

#[test]
fn what_cannot_be_done_in_memory_is_refused_at_once_and_by_its_item() {
    let in_memory = |input| Run::new(input).output(Output::memory());
    let once = from_bytes(Size::new(2, 2), vec![0; 4]);
    Run::new(once.clone()).execute().unwrap();
    let refusals = [
        (
            in_memory(soup(1_000_000, 1_000_000)).generations(1000),
            "raise `Run::memory`, or give `Run::region`",
        ),
        (in_memory(soup(9, 9)).resume(true), "`Run::resume`"),
        (in_memory(soup(9, 9)).keep_every(2), "`Run::keep_every`"),
        (Run::new(soup(9, 9)).output(Output::memory().codec(Zstd)), "`Output::codec`"),
        (Run::new(once), "cannot be read twice"),
        (Run::new(from_bytes(Size::new(0, 5), vec![])), "empty"),
    ];
    for (run, words) in refusals {
        let error = run.execute().unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let mut cells = Cells::new(Size::new(70, 2)).unwrap();
    assert!(cells.set(70, 0, true).is_err() && cells.get(0, 2).is_none());
    assert!(
        Cells::from_bytes(Size::new(2, 2), &[0; 5]).is_err()
            && Cells::new(Size::new(1 << 30, 1 << 30)).is_err()
    );
}

#[test]
fn a_stepper_follows_the_model_through_steps_and_changes() {
    for_seeds(40, |rng, _| {
        let (mut grid, table) = (any_grid(rng), random_table(rng));
        let mut board = Stepper::open(Run::new(under(Input::cells(cells_of(&grid)), &grid, &table))).unwrap();
        grid = grid.after(&table, 0);
        let mut generation = 0;
        for steps in [1, 0, 7, 1] {
            if !grid.cells.is_empty() {
                let (x, y, alive) = (rng.i64(0..grid.width), rng.i64(0..grid.height), rng.bool());
                grid.cells[(y * grid.width + x) as usize] = alive.into();
                board.cells_mut().set(x as u64, y as u64, alive).unwrap();
            }
            board.advance(steps).unwrap();
            grid = grid.after(&table, steps);
            generation += steps;
            assert_eq!((board.cells(), board.generation()), (&cells_of(&grid), generation));
            assert_eq!((board.origin(), board.background()), (grid.origin, grid.background == 1));
        }
    });
}

#[test]
fn a_stepper_that_is_cancelled_keeps_its_board() {
    let flag = Arc::new(AtomicBool::new(false));
    let mut board = Stepper::open(Run::new(soup(100, 100)).cancel_on(flag.clone())).unwrap();
    let before = board.cells().clone();
    flag.store(true, SeqCst);
    assert_eq!(board.advance(5).unwrap_err().kind(), ErrorKind::Interrupted);
    assert_eq!((board.cells(), board.generation()), (&before, 0));
}
