//! Figures that the processor decides.

use crate::lab::{Lab, Timed, evict, giga, median, run};
use rowlife::Kernel;

fn soup(size: &str, more: &str) -> String {
    run(&format!("--soup 0.5 --size {size} {more}"))
}

/// The rate and its share of the logic limit, which is measured before and after the runs.
fn against_limit<const N: usize>(lab: &Lab, rounds: usize, label: &str, lines: [String; N]) -> [Timed; N] {
    let limits = || (0..5).map(|_| Kernel::best().logic_limit()).collect::<Vec<_>>();
    let before = limits();
    let results = lab.race(rounds, "", lines);
    let limit = median([before, limits()].concat());
    let rate = results[0].rate();
    println!("{label}: {}, {:.0}% of the logic limit of {}", giga(rate), 100.0 * rate / limit, giga(limit));
    results
}

pub fn life(lab: &Lab) {
    for size in ["64Ki", "1Mx8192", "4096x1M"] {
        let [one, two] = against_limit(
            lab,
            3,
            size,
            [1, 2].map(|threads| soup(size, &format!("-n 256 -k 256 --threads {threads}"))),
        );
        println!("  two threads: {}, {:.2} times one", giga(two.rate()), two.beats(&one));
    }
    let lines: Vec<_> = Kernel::available()
        .iter()
        .map(|kernel| soup("64Kix4Ki", &format!("-n 256 -k 256 --threads 1 --kernel {kernel}")))
        .collect();
    let results = lab.race_all(3, "", &lines);
    for (kernel, result) in Kernel::available().iter().zip(&results) {
        println!(
            "{kernel}: {}, {:.0}% of the best kernel",
            giga(result.rate()),
            100.0 * result.beats(&results[0])
        );
    }
}

pub fn shapes(lab: &Lab) {
    for size in ["1024", "4096"] {
        against_limit(
            lab,
            7,
            &format!("torus of {size}, 10,000 generations"),
            [soup(size, "--edges wrap -n 10000 --threads 1")],
        );
    }
    lab.run("rowlife new in.board --soup 0.5 --size 64Ki");
    against_limit(lab, 5, "file to file, k = 16", [run("in.board -n 16 -k 16 --threads 1 -o out.board")]);
    against_limit(lab, 5, "file to nothing, k = 16", [run("in.board -n 16 -k 16 --threads 1")]);
    let [deep, usual] = lab.race(
        1,
        "",
        [
            soup("1Mx2048", "-n 4096 -k 4096 --threads 1 --memory 2GiB"),
            soup("1Mx8192", "-n 256 -k 256 --threads 1"),
        ],
    );
    let window = deep.number("peak_memory_bytes") / (8193.0 * 125_000.0);
    println!(
        "k = 4096: {}, {:.0}% of k = 256, in {window:.2} times 2k+1 packed rows",
        giga(deep.rate()),
        100.0 * deep.rate() / usual.rate()
    );
}

/// How the processor's time is shared among 64 workers and the two threads that move bytes.
pub fn threads(lab: &Lab) {
    for size in ["1Mx4096", "64Ki", "4096x1M"] {
        lab.run(&format!("rowlife new in.board --soup 0.5 --size {size} --force"));
        let line = format!("exec {} > /dev/null", run("in.board -n 256 -k 256 --threads 64 -o out.board"));
        let mut child = lab.command(&line).spawn().expect("a shell");
        let mut times = std::collections::HashMap::new();
        while child.try_wait().expect("a child").is_none() {
            for task in
                std::fs::read_dir(format!("/proc/{}/task", child.id())).into_iter().flatten().flatten()
            {
                let [name, schedule] = ["comm", "schedstat"]
                    .map(|file| std::fs::read_to_string(task.path().join(file)).unwrap_or_default());
                times.extend(
                    schedule
                        .split(' ')
                        .next()
                        .and_then(|time| time.parse::<f64>().ok())
                        .map(|time| (task.path(), (name, time))),
                );
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        let total: f64 = times.values().map(|(_, time)| time).sum();
        let shares = |wanted: &'static str| {
            times
                .values()
                .filter(move |(name, _)| name.trim() == wanted)
                .map(|(_, time)| 100.0 * time / total)
        };
        let busy = shares("rowlife").filter(|share| *share > 0.3).count();
        let [read, write] = ["read", "write"].map(|name| shares(name).sum::<f64>());
        println!(
            "{size}: {busy} of 64 workers had a fifth of an even share or more; the reader took {read:.1}% \
             and the writer {write:.1}%"
        );
    }
}

pub fn long_runs(lab: &Lab) {
    let base = "-n 256 -k 256 --threads 1";
    let [plain, counted, watched] = lab.race(
        7,
        "",
        ["", "--stats pop.csv", "--until-stable"].map(|more| soup("64Kix8Ki", &format!("{base} {more}"))),
    );
    println!(
        "statistics at every generation: {:+.0}%; --until-stable: {:+.0}%",
        100.0 * (plain.beats(&counted) - 1.0),
        100.0 * (plain.beats(&watched) - 1.0)
    );
    let [never, often] = lab.race(
        5,
        "rm -f out.board",
        ["never", "0.2s"]
            .map(|every| soup("64Ki", &format!("-n 256 -o out.board --checkpoint-every {every}"))),
    );
    println!("a checkpoint five times a second: {:+.1}%", 100.0 * (never.beats(&often) - 1.0));
}

pub fn quiet(lab: &Lab) {
    // One soup in the middle of an empty board, and of a tiled one.
    lab.run(r"rowlife new soup.bits --soup 0.5 --size 1024; printf 'x = 8, y = 8\n2o$2o3$4b3o!' > tile.rle");
    lab.run("rowlife new empty.bits --size 64Ki; rowlife convert tile.rle --tile --size 64Ki tiled.bits");
    for name in ["empty", "tiled"] {
        let row = format!(
            "dd if=soup.bits of={name}.bits bs=128 count=1 skip=$y seek=$(((32256 + y) * 64 + 28)) \
             conv=notrunc status=none"
        );
        lab.run(&format!("for y in $(seq 0 1023); do {row}; done"));
    }
    let more = "-n 1024 -k 1024 --threads 1";
    let [dense, empty, tiled] = lab.race(
        3,
        "",
        [
            soup("64Kix8Ki", more),
            run(&format!("empty.bits --size 64Ki {more}")),
            run(&format!("tiled.bits --size 64Ki {more}")),
        ],
    );
    println!(
        "empty: {:.1} times the dense rate of {}; tiled: {:.1} times",
        8.0 * empty.beats(&dense),
        giga(dense.rate()),
        8.0 * tiled.beats(&dense)
    );
    // With no memory to spare for their history, quiet rows are not looked for.
    let [looking, blind] = lab.race(
        15,
        "",
        ["1GiB", "15MiB"]
            .map(|memory| soup("64Kix4Ki", &format!("-n 256 -k 256 --threads 1 --memory {memory}"))),
    );
    println!("looking for quiet rows in a soup: {:+.1}%", 100.0 * (blind.beats(&looking) - 1.0));
}

pub fn pictures(lab: &Lab) {
    let [region] = lab.race(5, "", [soup("1M", "-n 1000 --region 500k,500k,1024")]);
    println!("a 1024x1024 region of the 1M soup at generation 1000: {:.3} s", region.median());
    lab.run("rowlife new in.board --soup 0.5 --size 128Ki");
    for (cache, before) in [("cold", evict("in.board")), ("warm", "cat in.board > /dev/null".into())] {
        let [read, drawn] = lab.race(
            5,
            &before,
            ["rowlife info in.board", "rowlife render in.board -o out.png --force"].map(String::from),
        );
        println!(
            "render, {cache}: {:.0}% of the rate of info, which is {:.1} GB/s",
            100.0 * drawn.beats(&read),
            2.147 / read.median()
        );
    }
}

pub fn cluster(lab: &Lab) {
    let on = |ranks: u32, size: &str, more: &str| {
        format!(
            "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe --bind-to \
             none -np {ranks} {}",
            soup(size, &format!("--mpi --threads 1 --scratch . {more}"))
        )
    };
    let [one, two] = lab.race(3, "", [1, 2].map(|ranks| on(ranks, "64Ki", "-n 1536 -k 512")));
    println!("two ranks: {}, {:.2} times one", giga(two.rate()), two.beats(&one));
    let [shallow, deep] = lab.race(1, "", [1, 16].map(|k| on(2, "1024", &format!("-n 1024 -k {k}"))));
    println!(
        "halos for 1024 generations: {} at k = 1, {} at k = 16",
        shallow.number("halo_messages"),
        deep.number("halo_messages")
    );
}
