//! Any input must be read or refused, and never cause a panic. `tests/fuzz/run` starts this.
#![no_main]

use crc_fast::CrcAlgorithm::Crc64Nvme;
use rowlife::{Edges, Input, Output, Rule, Run, Size};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("PARSER names one"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    match &**PARSER {
        "rule" => rule(bytes),
        "file" => file(folder.path(), bytes),
        "board" => board(folder.path(), bytes),
        "checkpoint" => checkpoint(folder.path(), bytes),
        other => panic!("there is no parser `{other}`"),
    }
});

fn rule(bytes: &[u8]) {
    if let Ok(rule) = String::from_utf8_lossy(bytes).parse::<Rule>() {
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    }
}

/// Every text format, `.npy`, `.pbm` and gzip. The length chooses the extension, and whether there are overrides.
fn file(folder: &Path, bytes: &[u8]) {
    let path = folder.join(["a", "a.rle", "a.lif", "a.cells", "a.mc", "a.csv", "a.pbm"][bytes.len() % 7]);
    fs::write(&path, bytes).unwrap();
    let input = Input::file(path);
    read(
        folder,
        if bytes.len().is_multiple_of(5) { input.rule(Rule::LIFE).edges(Edges::Grow) } else { input },
    );
}

/// A header's JSON, a line end, and the rows of one block. They are given sound checksums.
fn board(folder: &Path, bytes: &[u8]) {
    let (json, rows) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n').unwrap_or(0));
    let rows = rows.get(1..).unwrap_or_default();
    let fields: serde_json::Value = serde_json::from_slice(json).unwrap_or_default();
    let mut file =
        [b"ROWLIFE\x1a", &1u32.to_le_bytes()[..], &(json.len() as u32).to_le_bytes(), json].concat();
    file.resize(4088, 0);
    file.extend(checksum(&[], &file));
    let length = rows.len() as u64;
    file.extend(length.to_le_bytes());
    file.extend(checksum(&[0, fields["generation"].as_u64().unwrap_or(0), length], rows));
    file.extend(rows);
    if fields["codec"] == "zstd" {
        file.extend(4096u64.to_le_bytes());
        file.extend(checksum(&[0, 4096], &[]));
    }
    fs::write(folder.join("a.board"), file).unwrap();
    read(folder, Input::file(folder.join("a.board")));
}

/// A checkpoint's JSON, which takes the place of that of the stored run that it is most like.
fn checkpoint(folder: &Path, bytes: &[u8]) {
    let json = String::from_utf8_lossy(bytes);
    let json = json.trim_end();
    let at = |name: &str| folder.join(name);
    let (stored, name, run) = if json.contains("in-place") {
        (
            "in-place-board",
            "in.board",
            Run::new(Input::file(at("in.board"))).generations(4).k(2).in_place(true),
        )
    } else if json.contains("region") {
        let input = Input::file(at("in.rle")).tile().size(Size::new(60, 50));
        let run = Run::new(input).generations(12).k(3).keep_every(5).region("10,-2,20x15".parse().unwrap());
        ("region", "out.rle.gz", run.output(Output::file(at("out.rle.gz"))))
    } else {
        let run =
            Run::new(Input::file(at("in.board"))).generations(9).k(3).stats(at("pop.csv")).stats_every(2);
        ("scratch", "out.board", run.output(Output::file(at("out.board"))))
    };
    let stored = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../data/stored/v1-runs").join(stored);
    for entry in fs::read_dir(stored).unwrap().flatten() {
        fs::write(folder.join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
    }
    let sum = u64::from_le_bytes(checksum(&[], json.as_bytes()));
    fs::write(at(&format!("{name}.checkpoint")), format!("rowlife checkpoint 1 {sum:016x}\n{json}\n"))
        .unwrap();
    drop(briefly(run.resume(true)).execute());
}

/// What is read must also come back from a file that we write.
fn read(folder: &Path, input: Input) {
    let Ok(report) = briefly(Run::new(input.clone())).execute() else { return };
    let copy = folder.join("copy.rle");
    if report.size.cells() < 1 << 16 && briefly(Run::new(input)).output(Output::file(&copy)).execute().is_ok()
    {
        let again = Run::new(Input::file(copy)).execute().unwrap();
        // A board on the infinite plane may have been given margins, which RLE drops.
        assert!(
            again.digest == report.digest
                || again.size != report.size && again.population == report.population
        );
    }
}

/// A few bytes can rightly ask for years of work.
fn briefly(run: Run) -> Run {
    let start = Instant::now();
    let stop = Arc::new(AtomicBool::new(false));
    let run = run.threads(1).memory(16 << 20).checkpoint_every(None).cancel_on(stop.clone());
    run.on_progress(move |_| stop.store(start.elapsed() > Duration::from_millis(100), Ordering::Relaxed))
}

fn checksum(words: &[u64], bytes: &[u8]) -> [u8; 8] {
    let all: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).chain(bytes.iter().copied()).collect();
    crc_fast::checksum(Crc64Nvme, &all).to_le_bytes()
}
