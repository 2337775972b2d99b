//! What `plan` predicts and advises, against real runs.

use crate::lab::{Lab, Timed, median, number, run};
use serde_json::Value;

/// Small and large boards, short and long runs, and fast and capped storage, each with the values of k to try.
const GRID: [(&str, &[u64]); 15] = [
    ("--soup 0.5 --size 256 --edges wrap -n 20000", &[16, 128, 512, 4096]),
    ("--soup 0.5 --size 2048 -n 256 -o out.board", &[1, 16, 256]),
    ("--soup 0.5 --size 2048 -n 256 -o out.board --io-limit 20MB/s", &[16, 64, 256]),
    ("--soup 0.5 --size 4096 --edges wrap -n 20000", &[64, 256, 1024, 4096]),
    ("16Ki.board -n 64 -o out.board", &[1, 4, 16, 64]),
    ("16Ki.board -n 64 -o out.board --io-limit 150MB/s", &[16, 64]),
    ("16Ki.board -n 8192 -o out.board", &[256, 1024, 8192]),
    ("ash.board -n 4096 -o out.board", &[64, 512, 4096]),
    ("ash.board -n 512 -o out.board --codec zstd --scratch-codec zstd", &[32, 128, 512]),
    ("40Ki.board -n 512 -o out.board", &[16, 64, 256, 512]),
    ("40Ki.board -n 512 -o out.board --io-limit 400MB/s", &[128, 512]),
    ("wide.board -n 512 -o out.board", &[16, 64, 256, 512]),
    ("--soup 0.5 --size 1Mx1536 --edges wrap -n 10000", &[256, 1024]),
    ("--soup 0.5 --size 8192 --edges wrap -n 20000 --kernel avx2", &[256, 1024, 4096]),
    ("16Ki.board -n 8192 -o out.board --stats pop.csv", &[256, 1024]),
];

/// The number of rounds. In each, `plan` and the real runs take turns, so that a slow spell of the machine falls on all alike.
const ROUNDS: usize = 5;

/// Ratios that should be near 1.
#[derive(Default)]
struct Scores {
    /// The median prediction over the median run, which shows the model's own error.
    time: Vec<f64>,
    memory: Vec<f64>,
    /// One prediction over the median run, which is what a user gets.
    single_plan: Vec<f64>,
    /// One run over the median of the others, which is as well as a prediction could hope to do.
    single_run: Vec<f64>,
    advice: Vec<f64>,
}

pub fn model(lab: &Lab) {
    lab.run("rowlife new 16Ki.board --soup 0.5 --size 16Ki");
    lab.run("rowlife new 40Ki.board --soup 0.5 --size 40Ki");
    lab.run("rowlife new wide.board --soup 0.5 --size 1Mx1600 --edges wrap");
    lab.run(&run("--soup 0.5 --size 8Ki --edges wrap -n 20000 -o ash.board"));
    // The start of a shell and a process is no part of a run, and would show in the shortest.
    let [start] = lab.race(21, "sync", ["rowlife --version".into()]);
    let mut scores = Scores::default();
    let has_avx2 = rowlife::Kernel::available().iter().any(|kernel| kernel.to_string() == "avx2");
    for (arguments, depths) in
        GRID.into_iter().filter(|(arguments, _)| has_avx2 || !arguments.contains("avx2"))
    {
        println!("{arguments}");
        score_job(lab, arguments, depths, start.median(), &mut scores);
    }
    summarise("Predicted time over real", &scores.time, 0.3);
    summarise("The same for each call of plan", &scores.single_plan, 0.3);
    summarise("Each real run's time over the others'", &scores.single_run, 0.3);
    summarise("Memory set aside over the real peak", &scores.memory, 0.25);
    summarise("The advice's time over the best", &scores.advice, 0.1);
}

fn score_job(lab: &Lab, arguments: &str, depths: &[u64], start_seconds: f64, scores: &mut Scores) {
    let planning = format!("rowlife plan {arguments} --json");
    let [first] = lab.race(1, "rm -f out.board", [planning.clone()]);
    let flags = first.report()["recommended_flags"].as_str().expect("some k fits");
    let advised = flags.strip_prefix("-k ").expect("a value of k");
    let mut tried: Vec<String> = depths.iter().map(u64::to_string).chain(["auto".into()]).collect();
    if !tried.iter().any(|k| k == advised) {
        tried.push(advised.into());
    }
    let runs = tried.iter().map(|k| run(&format!("{arguments} -k {k}")));
    // A number makes sure of a row for it.
    let lines: Vec<String> = runs.chain([format!("{planning} -k {advised}")]).collect();
    let mut results = lab.race_all(ROUNDS, "rm -f out.board", &lines);
    let plans = results.pop().expect("the last line").reports;
    results.iter_mut().flat_map(|result| &mut result.seconds).for_each(|time| *time -= start_seconds);

    for (k, real) in tried.iter().zip(&results) {
        let predicted = |field| plans.iter().map(move |plan| number(estimate(plan, k), field));
        let peaks = real.reports.iter().map(|report| number(report, "peak_memory_bytes"));
        let time = median(predicted("predicted_seconds")) / real.median();
        let memory = median(predicted("memory_bytes")) / median(peaks);
        println!(
            "  k = {k:>5}: {:.3} s; predicted over real: time {time:.2}, memory {memory:.2}",
            real.median()
        );
        scores.time.push(time);
        scores.memory.push(memory);
        scores.single_plan.extend(predicted("predicted_seconds").map(|seconds| seconds / real.median()));
        scores.single_run.extend(each_over_the_others(real));
        if k == advised {
            let loss = results.iter().map(|other| other.beats(real)).fold(1.0, f64::max);
            println!("    which is the advice, and takes {loss:.2} times the best");
            scores.advice.push(loss);
        }
    }
}

fn estimate<'a>(plan: &'a Value, k: &str) -> &'a Value {
    let Ok(k) = k.parse::<u64>() else { return &plan["auto"] };
    let mut estimates = plan["estimates"].as_array().into_iter().flatten();
    estimates.find(|estimate| estimate["k"] == k).expect("a row for that k")
}

fn each_over_the_others(runs: &Timed) -> impl Iterator<Item = f64> {
    (0..runs.seconds.len()).map(|round| {
        let mut others = runs.seconds.clone();
        others.remove(round) / median(others)
    })
}

fn summarise(name: &str, ratios: &[f64], allowed: f64) {
    let least = ratios.iter().copied().fold(f64::MAX, f64::min);
    let most = ratios.iter().copied().fold(0.0, f64::max);
    let near = ratios.iter().filter(|ratio| (**ratio - 1.0).abs() <= allowed).count();
    println!(
        "{name}: {least:.2} to {most:.2}, median {:.2}; {near} of {} are within {:.0}%",
        median(ratios.iter().copied()),
        ratios.len(),
        100.0 * allowed
    );
}
