//! Figures that the processor decides.

use crate::lab::{Lab, Timed, evict, giga, median, number, run};
use rowlife::Kernel;
use rowlife::{Input, Region, Run, Scene, Size, Soup};
use std::time::Instant;

pub fn soup(size: &str, more: &str) -> String {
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

/// Many small tori beside one large soup. The runs are short, so each is taken at the rate that it reports.
pub fn ensembles(lab: &Lab) {
    let rates = |timed: &Timed| -> Vec<f64> {
        let own = timed.reports.iter().map(|report| report.pointer("/ensembles/0").unwrap_or(report));
        own.map(|report| number(report, "cell_updates_per_second")).collect()
    };
    for kernel in Kernel::available().into_iter().filter(|kernel| kernel.name() != "portable") {
        let resources = format!("--threads 1 --kernel {kernel}");
        let kinds =
            [0.5, 0.3].map(|density| [16, 32, 64, 100, 128, 256].map(|side| (density, side))).concat();
        let tori = kinds.iter().map(|(density, side)| {
            format!("rowlife ensemble --soup {density} --size {side} --edges wrap --count 4096 -n 1000 {resources} --json -q")
        });
        let lines: Vec<_> =
            [soup("64Kix8Ki", &format!("-n 256 -k 256 {resources}"))].into_iter().chain(tori).collect();
        let timed = lab.race_all(5, "", &lines);
        let large = rates(&timed[0]);
        println!("{kernel}, a large soup: {}", giga(median(large.clone())));
        for ((density, side), timed) in kinds.iter().zip(&timed[1..]) {
            let share = median(rates(timed).iter().zip(&large).map(|(small, large)| 100.0 * small / large));
            println!(
                "  4096 tori of {side}x{side} at {density}: {}, {share:.0}%",
                giga(median(rates(timed)))
            );
        }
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

pub fn shallow(lab: &Lab) {
    lab.run("rowlife new in.board --soup 0.5 --size 64Ki");
    let pass = |k: u64, more: &str| run(&format!("in.board -n {k} -k {k} {more}"));
    for k in [1, 16] {
        let [one, two] = lab.race(9, "", ["--threads 1", "--threads 2"].map(|threads| pass(k, threads)));
        println!("k = {k}, no output: {}; two threads, {:.2} times that", giga(one.rate()), two.beats(&one));
    }
    let copy = "dd if=in.board of=out.board bs=4M oflag=direct conv=fsync status=none";
    let lines = [pass(16, "--threads 1 -o out.board"), pass(16, "--threads 1"), copy.into()];
    let [written, alone, copied] = lab.race(7, "rm -f out.board", lines);
    println!(
        "k = 16, file to file: {}, in {:.2} times the longer of no output and dd",
        giga(written.rate()),
        written.median() / alone.median().max(copied.median())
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
    let [plain, counted, active, watched] = lab.race(
        7,
        "",
        ["", "--stats pop.csv", "--stats pop.csv --activity", "--until-stable"]
            .map(|more| soup("64Kix8Ki", &format!("{base} {more}"))),
    );
    println!(
        "statistics at every generation: {:+.0}%; with --activity: {:+.0}%; --until-stable: {:+.0}%",
        100.0 * (plain.beats(&counted) - 1.0),
        100.0 * (plain.beats(&active) - 1.0),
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

/// The viewer's picture of the whole of a trillion cells, which it asks for 0.4 s at a time.
pub fn sampling(_: &Lab) {
    let size = Size::new(1_000_000, 1_000_000);
    let soup = Input::soup(Soup::new(size, 0.5, 0).expect("a soup"));
    let mut scene = Scene::open(Run::new(soup)).expect("a scene");
    let start = Instant::now();
    let mut sample = || scene.sample(1000, Region::new(0, 0, size), 2048, 0.4).expect("a picture");
    let mut picture = sample();
    let first = start.elapsed().as_secs_f64();
    while picture.can_be_refined {
        picture = sample();
    }
    println!("the first sample takes {first:.2} s, and all of them {:.1} s", start.elapsed().as_secs_f64());
}
