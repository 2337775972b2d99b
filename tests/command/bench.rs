//! `rowlife bench`

use crate::plot::texts;
use crate::support::Folder;
use serde_json::Value;

fn field<'a>(runs: &'a Value, name: &str) -> Vec<&'a Value> {
    runs.as_array().unwrap().iter().map(|run| &run[name]).collect()
}

#[test]
fn bench_compares_real_runs_and_writes_its_files() {
    let folder = Folder::new();
    let bench = folder.json("rowlife bench --size 512 -n 8 -k 1,8 --codec bits,zstd --threads 1,2 --repeat 2 --csv a.csv --plot a.svg");
    let (runs, digest) =
        (bench["runs"].as_array().unwrap(), &folder.json("rowlife run --soup 0.5 --size 512 -n 8")["digest"]);
    assert!(
        runs.len() == 8
            && runs
                .iter()
                .all(|run| run["digest"] == *digest && run["passes"] == 8 / run["k"].as_u64().unwrap())
    );
    assert_eq!(
        (folder.text("a.csv").lines().count(), folder.names()),
        (9, vec!["a.csv".into(), "a.svg".into()])
    );
    assert!(folder.text("a.svg").contains("waiting to read"));
}

#[test]
fn bench_says_which_run_it_is_on_and_gives_one_run_no_spread() {
    let text = Folder::new().run("rowlife bench --size 512 -n 2 -k 1 --repeat 1 --io-limit 1MB/s,9TB/s 2>&1");
    let expected =
        ["run 1 of 2, k = 1, ", "run 2 of 2", " left", "I/O-bound", "The cap of 9.0 TB/s is above"];
    assert!(expected.iter().all(|words| text.contains(words)), "{text}");
    assert!(!text.contains("spread") && !text.contains('±') && !text.contains("cap of 1.0 MB"), "{text}");
}

#[test]
fn bench_takes_a_board_and_compares_limits_with_auto_and_no_k_above_n() {
    let folder = Folder::new();
    folder.run("rowlife run --soup 0.5 --size 256 --edges wrap --rule HighLife -n 500 -o =ash.board");
    let options = "-n 8 -k 2,8,9,99,auto --io-limit none,50MB/s --codec zstd --repeat 2";
    let bench =
        folder.json(&format!("rowlife bench =ash.board {options} --csv a.csv --curves a.svg --plot b.svg"));
    let runs = &bench["runs"];
    assert_eq!(field(runs, "k"), [2, 8, 8, 2, 8, 8]);
    assert_eq!(field(runs, "auto"), [false, false, true, false, false, true]);
    assert_eq!((&runs[2]["io_limit"], &runs[3]["io_limit"]), (&Value::Null, &50_000_000.into()));
    assert_eq!(runs[5]["digest"], folder.json("rowlife run =ash.board -n 8")["digest"]);
    let number = |name: &str| runs[0][name].as_f64().unwrap();
    assert!((number("seconds") / number("seconds_min").midpoint(number("seconds_max")) - 1.0).abs() < 1e-9);
    assert!(number("predicted_seconds") > 0.0);

    let (csv, machine) = (folder.text("a.csv"), bench["machine"].as_str().unwrap());
    assert!(csv.contains(",false,50000000,") && csv.contains(machine) && !csv.contains(",="), "{csv}");
    for (chart, flag) in [("a.svg", ""), ("b.svg", "--phases")] {
        let svg = folder.text(chart);
        assert!(
            ["capped at 50.0 MB/s", "no cap on I/O", machine].iter().all(|text| texts(&svg).contains(text))
        );
        assert_eq!(folder.run(&format!("rowlife plot a.csv -o - {flag}")), svg);
    }
    folder.refuses("rowlife bench =ash.board --csv =ash.board --force", 1, &["same file"]);
}
