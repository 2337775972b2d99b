//! The engine beside the logic limit and Debian's `bgolly`. Throughput is in cell updates.
#![allow(missing_docs, reason = "Criterion's macros make public functions")]

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use rowlife::{Edges, Input, Kernel, Output, Run, Size, Soup};
use std::process::{Command, Stdio};
use std::time::Duration;

const GENERATIONS: u64 = 256;

fn soup(size: Size) -> Input {
    Input::soup(Soup::new(size, 0.5, 0).expect("a valid soup"))
}

fn life(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("life");
    group.sample_size(10).sampling_mode(SamplingMode::Flat).warm_up_time(Duration::from_millis(500));
    let updates = |size: Size| size.cells() as u64 * GENERATIONS;

    for kernel in Kernel::available() {
        let size = Size::new(65536, 4096);
        group.throughput(Throughput::Elements(updates(size)));
        // The time that the gates alone would take for the same work.
        let gates = || Duration::from_secs_f64(updates(size) as f64 / kernel.logic_limit());
        group.bench_function(format!("{kernel}/logic limit"), |bench| {
            bench.iter_custom(|turns| (0..turns).map(|_| gates()).sum())
        });
        for threads in [1, 2] {
            let run =
                Run::new(soup(size)).generations(GENERATIONS).k(GENERATIONS).kernel(kernel).threads(threads);
            group.bench_function(format!("{kernel}/threads {threads}"), |bench| {
                bench.iter(|| run.execute().expect("a run"))
            });
        }
    }

    let size = Size::new(4096, 4096);
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("soup.rle");
    Run::new(soup(size).edges(Edges::Grow)).output(Output::file(&path)).execute().expect("a pattern file");
    let bgolly = |generations: u64| {
        let start = std::time::Instant::now();
        let status = Command::new("bgolly")
            .args(["-q", "-q", "-m", &generations.to_string()])
            .arg(&path)
            .stdout(Stdio::null())
            .status();
        assert!(status.expect("bgolly, from Debian's golly package").success());
        start.elapsed()
    };
    group.throughput(Throughput::Elements(updates(size)));
    group.bench_function("bgolly, less loading", |bench| {
        bench.iter_custom(|turns| (0..turns).map(|_| bgolly(GENERATIONS).saturating_sub(bgolly(0))).sum())
    });
}

criterion_group!(benches, life);
criterion_main!(benches);
