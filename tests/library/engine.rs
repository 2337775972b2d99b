use crate::support::reference::{Grid, Table};
use crate::support::{EDGES, Folder, for_seeds, pick, random_grid, random_table};
use fastrand::Rng;
use rowlife::{Input, IoMethod, Kernel, Output, Run, Size, Soup, codec};

/// A run with everything that must not matter chosen at random.
pub fn any_way(rng: &mut Rng, input: Input) -> Run {
    let run = Run::new(input).kernel(pick(rng, &Kernel::available())).threads(pick(rng, &[1, 2, 3, 7]));
    run.io(pick(rng, &[IoMethod::Mmap, IoMethod::Read]))
        .scratch_codec(codec::named(pick(rng, &["bits", "bytes", "zstd"])).unwrap())
}

fn check(rng: &mut Rng, folder: &Folder, grid: &Grid, table: &Table, generations: u64, k: Option<u64>) {
    let run = any_way(rng, folder.input(grid, table)).generations(generations);
    let report = folder.check(k.into_iter().fold(run, Run::k), &grid.after(table, generations));
    assert!(k.is_none_or(|k| report.passes == generations.div_ceil(k)) || grid.edges == "grow");
    assert_eq!(folder.names(), ["grid.raw", "result.raw"]);
}

#[test]
fn small_boards_match_at_any_k_even_above_their_size() {
    for_seeds(300, |rng, folder| {
        let ([width, height], edges) =
            ([0; 2].map(|_| pick(rng, &[1, 2, 3, 5, 8, 17, 31, 63, 64, 65])), pick(rng, &EDGES));
        let (grid, table, generations) =
            (random_grid(rng, width, height, edges), random_table(rng), pick(rng, &[0, 1, 2, 3, 10, 70]));
        let k = pick(rng, &[None, Some(1 + generations / 7), Some(3 + generations / 2), Some(1000)]);
        check(rng, folder, &grid, &table, generations, k);
    });
}

#[test]
fn widths_around_every_word_vector_and_strip_match_on_every_kernel() {
    let mut rng = Rng::with_seed(1);
    // A strip owns its tile's columns less one or two halos.
    let boundaries =
        (6..=14).map(|power| 1 << power).flat_map(|tile: i64| [tile, tile - 64, tile - 128, 2 * tile - 192]);
    for width in boundaries.filter(|width| *width > 1).flat_map(|width| [width - 1, width, width + 1]) {
        for edges in [pick(&mut rng, &["dead", "alive", "wrap-y"]), pick(&mut rng, &["wrap", "wrap-x"])] {
            let (folder, grid) = (Folder::new(), random_grid(&mut rng, width, 4, edges));
            // A few generations are stepped in plain order, and more in interleaved order.
            let expected = [3, 10].map(|generations| (generations, grid.after(&Table::life(), generations)));
            for (kernel, (generations, expected)) in Kernel::available()
                .into_iter()
                .flat_map(|kernel| expected.iter().map(move |way| (kernel, way)))
            {
                folder.check(
                    Run::new(folder.input(&grid, &Table::life()))
                        .generations(*generations)
                        .kernel(kernel)
                        .checkpoint_every(None),
                    expected,
                );
            }
        }
    }
}

#[test]
fn heights_around_every_tile_batch_and_block_match() {
    let mut rng = Rng::with_seed(2);
    for height in (4..=13).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]) {
        for edges in ["alive", "wrap"] {
            let (width, k) = (rng.i64(1..40), pick(&mut rng, &[1, 2, 5]));
            let grid = random_grid(&mut rng, width, height, edges);
            check(&mut rng, &Folder::new(), &grid, &Table::life(), 5, Some(k));
        }
    }
}

#[test]
fn any_rule_matches_down_a_tall_tile_in_both_orders_on_every_kernel() {
    for_seeds(24, |rng, folder| {
        let (width, height, edges) = (rng.i64(1..1100), rng.i64(60..140), pick(rng, &EDGES));
        let (grid, table, k) =
            (random_grid(rng, width, height, edges), random_table(rng), pick(rng, &[2, 10]));
        let expected = grid.after(&table, k);
        for kernel in Kernel::available() {
            let run = Run::new(folder.input(&grid, &table)).generations(k).k(k).kernel(kernel);
            folder.check(run.checkpoint_every(None), &expected);
        }
    });
}

#[test]
fn deep_passes_exchange_their_halos() {
    // Under this rule every cell depends on every other within reach, so one stale halo bit shows.
    let parity = Table::counting(&[1, 3, 5, 7], &[0, 2, 4, 6, 8]);
    let mut rng = Rng::with_seed(3);
    for (width, generations, edges) in
        [(16500, 258, "wrap"), (32257, 257, "dead"), (8100, 520, "wrap-x"), (300, 1100, "alive")]
    {
        let (folder, grid) = (Folder::new(), random_grid(&mut rng, width, 2, edges));
        let expected = grid.after(&parity, generations);
        for kernel in Kernel::available() {
            let run = any_way(&mut rng, folder.input(&grid, &parity)).kernel(kernel);
            folder.check(run.generations(generations).k(generations), &expected);
        }
    }
}

#[test]
fn every_pairing_of_codecs_and_methods_gives_the_same_cells() {
    let (folder, mut rng, life) = (Folder::new(), Rng::with_seed(4), Table::life());
    let grid = random_grid(&mut rng, 1001, 600, "wrap");
    let expected = grid.after(&life, 4);
    let board = |name: &str, codec: &str| Output::file(folder.path(name)).codec(codec::named(codec).unwrap());
    for from in ["bits", "bytes", "zstd"] {
        Run::new(folder.input(&grid, &life)).output(board("in.board", from)).force(true).execute().unwrap();
        for to in ["bits", "bytes", "zstd"] {
            for io in [IoMethod::Mmap, IoMethod::Read, IoMethod::Direct] {
                let run = Run::new(Input::file(folder.path("in.board"))).generations(4).k(3).io(io);
                let result = run.output(board("out.board", to)).force(true).execute();
                if io == IoMethod::Direct && !allows_direct_io(&folder) {
                    assert!(result.unwrap_err().to_string().contains("direct I/O"));
                    continue;
                }
                result.unwrap();
                folder.check(Run::new(Input::file(folder.path("out.board"))), &expected);
            }
        }
    }
}

#[cfg(target_os = "linux")]
fn allows_direct_io(folder: &Folder) -> bool {
    rustix::fs::open(folder.write("probe", ""), rustix::fs::OFlags::DIRECT, rustix::fs::Mode::empty()).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn allows_direct_io(_: &Folder) -> bool {
    false
}

#[test]
#[cfg(target_os = "linux")]
fn direct_io_opens_the_input_and_the_output_past_the_cache() {
    let folder = Folder::new();
    let input = Input::file(folder.write("in.bits", [0x5A; 8192])).size(Size::new(256, 256));
    let seen = std::sync::Arc::new(std::sync::Mutex::new(std::collections::BTreeSet::new()));
    let (listener, here) = (seen.clone(), folder.path("").canonicalize().unwrap());
    let note_direct_files = move |_| {
        for file in std::fs::read_dir("/proc/self/fd").unwrap().flatten() {
            let about = std::fs::read_to_string(format!("/proc/self/fdinfo/{}", file.file_name().display()));
            let flags = about
                .unwrap_or_default()
                .lines()
                .find_map(|line| u32::from_str_radix(line.strip_prefix("flags:")?.trim(), 8).ok());
            let path = std::fs::read_link(file.path()).unwrap_or_default();
            if let (Ok(name), Some(1..)) =
                (path.strip_prefix(&here), flags.map(|flags| flags & rustix::fs::OFlags::DIRECT.bits()))
            {
                listener.lock().unwrap().insert(name.display().to_string());
            }
        }
    };
    let run =
        Run::new(input).generations(1).io(IoMethod::Direct).output(Output::file(folder.path("out.board")));
    let result = run.on_progress(note_direct_files).execute();
    if allows_direct_io(&folder) {
        assert_eq!(
            Vec::from_iter(seen.lock().unwrap().clone()),
            ["in.bits", "out.board.partial"],
            "{result:?}"
        );
    } else {
        assert!(result.unwrap_err().to_string().contains("direct I/O"));
    }
}

#[test]
fn each_pass_reads_and_writes_the_board_once() {
    let (folder, board) = (Folder::new(), 4096.0 * 4096.0 / 8.0);
    Run::new(Input::soup(Soup::new(Size::new(4096, 4096), 0.5, 0).unwrap()))
        .output(Output::file(folder.path("in.board")))
        .execute()
        .unwrap();
    let run = Run::new(Input::file(folder.path("in.board")))
        .generations(10)
        .k(4)
        .output(Output::file(folder.path("out.board")));
    let report = run.execute().unwrap();
    for bytes in [report.bytes_read, report.bytes_written] {
        assert!((1.0..1.02).contains(&(bytes as f64 / board / 3.0)), "{bytes}");
    }
}

#[test]
fn a_soup_is_philox_as_the_format_note_says() {
    let folder = Folder::new();
    let (seed, density) = (0x1234_5678_9ABC_DEF0u64, 0.37);
    let cell = |x: i64, y: i64| {
        let plane = |plane: u32| {
            rand_philox::philox4x32_10(
                [x as u32 / 128, plane << 24, y as u32, 0],
                [seed as u32, (seed >> 32) as u32],
            )
        };
        let number: u32 =
            (0..32).map(|p| (plane(p)[x as usize % 128 / 32] >> (x % 32) & 1) << (31 - p)).sum();
        u8::from(f64::from(number) < (density * 2f64.powi(32)).round())
    };
    let expected = Grid::new(4200, 3, "dead", cell);
    for kernel in Kernel::available() {
        let soup = Input::soup(Soup::new(Size::new(4200, 3), density, seed).unwrap());
        folder.check(Run::new(soup).kernel(kernel), &expected);
    }
}

#[test]
fn a_soup_has_its_density_and_is_exact_at_both_ends() {
    let population = |density| {
        Run::new(Input::soup(Soup::new(Size::new(2001, 1000), density, 5).unwrap()))
            .execute()
            .unwrap()
            .population as f64
    };
    assert_eq!((population(0.0), population(1.0)), (0.0, 2_001_000.0));
    for density in [1e-4, 0.1, 0.5, 0.999] {
        let (mean, deviation) = (2_001_000.0 * density, (2_001_000.0f64 * density * (1.0 - density)).sqrt());
        assert!((population(density) - mean).abs() < 4.0 * deviation, "{density}");
    }
}

#[test]
fn shallow_passes_in_bands_give_the_same_cells_and_counts() {
    for_seeds(16, |rng, folder| {
        let (table, edges, k) = (random_table(rng), pick(rng, &EDGES), rng.u64(1..=9));
        let width = pick(rng, &[64, 70, 192]);
        let grid = random_grid(rng, width, 2600, edges);
        let history = crate::long_runs::history(&grid, &table, k as usize);
        // An output's blocks would be too tall for bands, so their rows are only measured.
        let run =
            Run::new(folder.input(&grid, &table)).generations(k).k(k).kernel(pick(rng, &Kernel::available()));
        let alone = folder.check(run.clone().threads(1), &history[k as usize]);
        let shared = run.threads(rng.usize(2..=4)).stats(folder.path("pop.csv")).execute().unwrap();
        assert_eq!(shared.digest, alone.digest);
        assert_eq!(
            crate::long_runs::populations(folder),
            history.iter().map(Grid::population).collect::<Vec<_>>()
        );
    });
}

#[test]
fn bands_read_each_row_once_write_the_same_file_and_resume_in_any_other_way() {
    for_seeds(8, |rng, folder| {
        let size = Size::new(pick(rng, &[16_384, 17_024, 17_001]), 3000);
        let (k, edges) = (rng.u64(1..=16), pick(rng, &["dead", "wrap-x"]));
        let soup = Input::soup(Soup::new(size, 0.5, 1).unwrap()).edges(edges.parse().unwrap());
        Run::new(soup).output(Output::file(folder.path("in.board"))).execute().unwrap();
        let codec = codec::named(pick(rng, &["bits", "bits", "zstd"])).unwrap();
        let run =
            Run::new(Input::file(folder.path("in.board"))).generations(k).k(k).stats(folder.path("pop.csv"));
        let run = run.output(Output::file(folder.path("out.board")).codec(codec)).force(true);
        let run = run.io(pick(rng, &[IoMethod::Mmap, IoMethod::Read]));
        let files = || [folder.read("out.board"), folder.read("pop.csv")];
        let alone = run.clone().threads(1).execute().unwrap();
        let expected = files();

        let shared = run.clone().threads(3).execute().unwrap();
        assert!(files() == expected);
        assert_eq!((shared.bytes_read, shared.bytes_written), (alone.bytes_read, alone.bytes_written));
        assert!(shared.halo_fraction > alone.halo_fraction, "no band filled a window of its own");

        let flag = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
        let stop = flag.clone();
        let listener = move |progress: rowlife::Progress| {
            stop.store(progress.fraction > 0.2, std::sync::atomic::Ordering::SeqCst)
        };
        std::fs::remove_file(folder.path("out.board")).unwrap();
        run.clone().threads(2).cancel_on(flag).on_progress(listener).execute().unwrap_err();
        let resumed = run.threads(rng.usize(1..=5)).resume(true).execute().unwrap();
        assert!(resumed.resumed_from.unwrap().row > 0 && files() == expected);
    });
}
