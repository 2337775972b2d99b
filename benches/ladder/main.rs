//! The classic ways to run Life, side by side with our passes, our HashLife and `bgolly`'s.
//!
//! Each rung is first checked against the tests' reference. The arrays run on a bounded board that the
//! pattern never leaves, or for the soup and the ash, whose edges are dead.

mod abrash;
mod naive;
#[path = "../../tests/support/reference.rs"]
#[allow(dead_code, reason = "the tests use more of it")]
mod reference;
mod scholes;
mod set;
mod stafford;

use reference::{Grid, Table};
use rowlife::{Edges, Engine, Input, Output, Run, Size, Soup};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

/// Takes rows of `width` cells, each 0 or 1, through some generations with dead edges.
type Rung = fn(cells: &[u8], width: usize, generations: u64) -> Vec<u8>;

const RUNGS: [(&str, Rung); 5] = [
    ("naive array", naive::run),
    ("Scholes's shifts", scholes::run),
    ("set of live cells", set::run),
    ("Abrash's counts", abrash::run),
    ("Stafford's triplets", stafford::run),
];

fn check_rungs() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (width, height) in [(1, 1), (2, 7), (40, 30), (41, 3), (42, 29)] {
        let grid = Grid::new(width, height, "dead", |_, _| rng.u8(..2));
        let expected = grid.after(&Table::life(), 25).cells;
        RUNGS
            .iter()
            .for_each(|(name, rung)| assert_eq!(rung(&grid.cells, width as usize, 25), expected, "{name}"));
    }
}

fn timed(work: impl FnOnce()) -> String {
    let start = Instant::now();
    work();
    format!("{:.1}", 1000.0 * start.elapsed().as_secs_f64())
}

/// Milliseconds for each rung and engine.
fn column(input: Input, size: Size, generations: u64, folder: &Path) -> rowlife::Result<Vec<String>> {
    let save = |input: Input, name: &str| {
        Run::new(input).output(Output::file(folder.join(name))).force(true).execute()
    };
    save(input.clone().size(size).edges(Edges::Dead), "board.raw")?;
    save(input.edges(Edges::Grow), "plane.rle")?;
    let cells = std::fs::read(folder.join("board.raw"))?;
    let bounded = Input::file(folder.join("board.raw")).size(size);
    Run::new(bounded)
        .generations(generations)
        .output(Output::file(folder.join("end.raw")))
        .force(true)
        .execute()?;
    let expected = std::fs::read(folder.join("end.raw"))?;
    let mut times: Vec<_> = RUNGS
        .iter()
        .map(|(name, rung)| {
            timed(|| assert!(rung(&cells, size.width as usize, generations) == expected, "{name}"))
        })
        .collect();
    for engine in [Engine::Stream, Engine::HashLife] {
        let run = Run::new(Input::file(folder.join("plane.rle")))
            .generations(generations)
            .engine(engine)
            .threads(1);
        times.push(timed(|| drop(run.execute().expect("a run"))));
    }
    for algorithm in ["QuickLife", "HashLife"] {
        let mut bgolly = Command::new("bgolly");
        bgolly
            .args(["-q", "-q", "-a", algorithm, "-m", &generations.to_string()])
            .arg(folder.join("plane.rle"))
            .stdout(Stdio::null());
        times
            .push(timed(|| assert!(bgolly.status().expect("bgolly, from Debian's golly package").success())));
    }
    Ok(times)
}

fn main() -> rowlife::Result<()> {
    check_rungs();
    let folder = tempfile::tempdir()?;
    let square = Size::new(1024, 1024);
    let folder = folder.path();
    let soup = Input::soup(Soup::new(square, 0.5, 0)?);
    std::fs::write(folder.join("acorn.rle"), "bo$3bo$2o2b3o!")?;
    Run::new(soup.clone()).generations(5000).output(Output::file(folder.join("ash.raw"))).execute()?;
    let listed =
        String::from_utf8_lossy(&Command::new("dpkg").args(["-L", "golly"]).output()?.stdout).into_owned();
    let breeder = listed.lines().find(|path| path.ends_with("/breeder.lif")).expect("Debian's golly package");
    let columns = [
        column(Input::file(folder.join("acorn.rle")), Size::new(2400, 2400), 5000, folder)?,
        column(soup, square, 256, folder)?,
        column(Input::file(folder.join("ash.raw")).size(square), square, 1024, folder)?,
        column(Input::file(breeder).at(300, 400), Size::new(2100, 1024), 2048, folder)?,
    ];
    println!("| milliseconds | acorn, 5000 | soup, 256 | ash, 1024 | breeder, 2048 |\n|---|--:|--:|--:|--:|");
    let engines = ["rowlife, stream", "rowlife, hashlife", "bgolly, QuickLife", "bgolly, HashLife"];
    for (row, name) in RUNGS.map(|(name, _)| name).into_iter().chain(engines).enumerate() {
        println!("| {name} | {} |", columns.each_ref().map(|column| column[row].as_str()).join(" | "));
    }
    Ok(())
}
