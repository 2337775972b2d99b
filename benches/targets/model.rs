//! What `plan` predicts and advises, against real runs.

use crate::lab::{Lab, Timed, median, run};
use serde_json::Value;

/// Small and large boards, short and long runs, and fast and capped storage, each with the values of k to try.
const GRID: [(&str, &[u64]); 12] = [
    ("--soup 0.5 --size 256 --edges wrap -n 20000", &[16, 128, 512, 4096]),
    ("--soup 0.5 --size 2048 -n 256 -o out.board", &[1, 16, 256]),
    ("--soup 0.5 --size 2048 -n 256 -o out.board --io-limit 20MB/s", &[16, 64, 256]),
    ("--soup 0.5 --size 4096 --edges wrap -n 20000", &[64, 256, 1024, 4096]),
    ("16Ki.board -n 64 -o out.board", &[1, 4, 16, 64]),
    ("16Ki.board -n 64 -o out.board --io-limit 150MB/s", &[16, 64]),
    ("16Ki.board -n 8192 -o out.board", &[256, 1024, 8192]),
    ("ash.board -n 4096 -o out.board", &[64, 512, 4096]),
    ("ash.board -n 512 -o out.board --codec zstd", &[32, 128, 512]),
    ("40Ki.board -n 512 -o out.board", &[16, 64, 256, 512]),
    ("40Ki.board -n 512 -o out.board --io-limit 400MB/s", &[128, 512]),
    ("wide.board -n 512 -o out.board", &[16, 64, 256, 512]),
];

pub fn model(lab: &Lab) {
    lab.run("rowlife new 16Ki.board --soup 0.5 --size 16Ki");
    lab.run("rowlife new 40Ki.board --soup 0.5 --size 40Ki");
    lab.run("rowlife new wide.board --soup 0.5 --size 1Mx1600 --edges wrap");
    lab.run(&run("--soup 0.5 --size 8Ki --edges wrap -n 20000 -o ash.board"));
    // The start of a shell and a process is no part of a run, and would show in the shortest.
    let [start] = lab.race(21, "sync", ["rowlife --version".into()]);
    let mut times = Vec::new();
    let mut memories = Vec::new();
    let mut advice = Vec::new();
    for (arguments, depths) in GRID {
        let no_output = if arguments.contains("-o ") { "" } else { "--no-output" };
        let [plan] = lab.race(1, "rm -f out.board", [format!("rowlife plan {arguments} {no_output} --json")]);
        let plan = plan.report;
        let flags = plan["recommended_flags"].as_str().expect("some k fits");
        let advised = flags.split(' ').nth(1).expect("a value of k");
        let mut tried: Vec<String> = depths.iter().map(u64::to_string).chain(["auto".into()]).collect();
        if !tried.iter().any(|k| k == advised) {
            tried.push(advised.into());
        }
        let lines: Vec<String> =
            tried.iter().map(|k| run(&format!("{arguments} {}", flags.replacen(advised, k, 1)))).collect();
        let mut results = lab.race_all(3, "rm -f out.board", &lines);
        results.iter_mut().flat_map(|result| &mut result.seconds).for_each(|time| *time -= start.median());
        println!("{arguments}");
        for (k, real) in tried.iter().zip(&results) {
            let [time, memory] = predicted_over_real(estimate(&plan, k), real);
            println!(
                "  k = {k:>5}: {:.3} s; predicted over real: time {time:.2}, memory {memory:.2}",
                real.median()
            );
            times.push(time);
            memories.push(memory);
            if k == advised {
                advice.push(results.iter().map(|other| other.beats(real)).fold(1.0, f64::max));
            }
        }
        println!("  {flags} takes {:.2} times the best", advice[advice.len() - 1]);
    }
    summarise("Predicted time over real", &times, 0.3);
    summarise("Predicted memory over real", &memories, 0.25);
    summarise("The advice's time over the best", &advice, 0.1);
}

fn estimate<'a>(plan: &'a Value, k: &str) -> &'a Value {
    let Ok(k) = k.parse::<u64>() else { return &plan["auto"] };
    let mut estimates = plan["estimates"].as_array().into_iter().flatten();
    estimates.find(|estimate| estimate["k"] == k).expect("a row for that k")
}

/// Of the time and of the memory.
fn predicted_over_real(estimate: &Value, real: &Timed) -> [f64; 2] {
    let predicted = |field: &str| estimate[field].as_f64().expect("a number");
    [
        predicted("predicted_seconds") / real.median(),
        predicted("memory_bytes") / real.number("peak_memory_bytes"),
    ]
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
