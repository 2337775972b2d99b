//! `rowlife ensemble`, and the charts of its files.

use crate::plot::texts;
use crate::support::{Folder, GOSPER_GUN};

const LISTS: &str = "--soup 0.3,0.5 --size 12,20x9 --rule Life,HighLife --edges wrap --count 3 --seed 10";

fn rows(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| line.split(',').collect()).collect()
}

#[test]
fn every_row_has_a_seed_of_its_own_and_is_what_run_gives() {
    let folder = Folder::new();
    let summary = folder.run(&format!("rowlife ensemble {LISTS} -n 100 --until-stable --csv boards.csv"));
    assert!(summary.contains('±') && summary.contains("have not settled"), "{summary}");
    let text = folder.text("boards.csv");
    let rows = rows(&text);
    assert_eq!(rows[0], ["size", "soup", "rule", "seed", "generation", "population", "stable_at", "period"]);
    assert_eq!((rows.len(), &rows[24][..3]), (25, &["20x9", "0.5", "B36/S23"][..]));
    for (seed, row) in (10..).zip(&rows[1..]) {
        let [size, soup, rule] = [row[0], row[1], row[2]];
        let board = format!("--size {size} --soup {soup} --rule {rule} --seed {seed} --edges wrap");
        let report = folder.json(&format!("rowlife run {board} -n 100 --until-stable -k 50"));
        let field = |name: &&str| report[name].as_u64().map_or(String::new(), |number| number.to_string());
        assert_eq!(row[3], seed.to_string());
        assert_eq!(row[4..], rows[0][4..].iter().map(field).collect::<Vec<_>>());
    }
}

#[test]
fn the_files_are_the_same_on_any_threads_and_kernel_and_through_a_pipe() {
    let folder = Folder::new();
    let line = "rowlife ensemble --soup 0.3 --size 16 --edges wrap --count 3000 -n 1e5 --until-stable";
    let report = folder.json(&format!("{line} --csv boards.csv --stats mean.csv --threads 1"));
    assert_eq!(
        (&report["ensembles"][0]["settled"], &report["ensembles"][0]["width"]),
        (&3000.into(), &16.into())
    );
    assert_eq!(
        folder.run(&format!("{line} --csv - --threads 5 --kernel portable")),
        folder.text("boards.csv")
    );
    assert_eq!(folder.run(&format!("{line} --stats - --threads 3")), folder.text("mean.csv"));
    assert_eq!(folder.names(), ["boards.csv", "mean.csv"]);
}

#[test]
fn plot_of_the_runs_statistics_goes_on_by_their_periods_as_the_ensembles_mean_does() {
    let folder = Folder::new();
    let board = "--soup 0.4 --size 14 --edges wrap -n 1e4 --until-stable";
    folder.run(&format!("rowlife ensemble {board} --count 6 --stats mean.csv"));
    folder.run(&format!(
        "for seed in 0 1 2 3 4 5; do rowlife run {board} --seed $seed --stats run-$seed.csv; done"
    ));
    // The axis follows the band, which is wider for a deviation than for an error, so only the generations compare.
    let generations = |svg: String| -> Vec<String> {
        let line =
            svg.lines().rfind(|line| line.starts_with("<polyline") && line.contains("width='3'")).unwrap();
        line.split('\'')
            .nth(1)
            .unwrap()
            .split_whitespace()
            .map(|point| point.split(',').next().unwrap().into())
            .collect()
    };
    let of_runs = generations(folder.run("rowlife plot run-*.csv --mean -o - 2>said"));
    assert_eq!(
        (of_runs.len(), folder.text("said")),
        (folder.text("mean.csv").lines().count() - 1, String::new())
    );
    assert_eq!(of_runs, generations(folder.run("rowlife plot mean.csv -o -")));

    folder.run("for seed in 0 1; do cat run-$seed.csv > copy-$seed.csv; done; rowlife plot copy-* --mean -o a.svg 2>said");
    assert!(folder.text("said").contains("extended attributes"));
}

#[test]
fn plot_draws_a_curve_for_each_combination_in_either_file() {
    let folder = Folder::new();
    let line = "rowlife ensemble --soup 0.3 --size 12,20x9 --edges wrap --count 50 -n 500";
    folder.run(&format!("{line} --until-stable --csv settled.csv --stats mean.csv; {line} --csv last.csv"));
    for (file, title) in
        [("settled", "have not settled"), ("mean", "Mean density"), ("last", "above each density")]
    {
        for options in ["", "--log"] {
            let svg = folder.run(&format!("rowlife plot {file}.csv -o - {options}"));
            let texts = texts(&svg);
            let is_named = |name| texts.iter().any(|text| text.starts_with(name));
            assert!(
                texts[0].contains(title) && ["size 12x12", "size 20x9"].into_iter().all(is_named),
                "{texts:?}"
            );
            assert!(!svg.contains("NaN") && !svg.contains("inf"));
        }
    }
    folder.run("tr ,. ';,' < mean.csv > saved.csv; sed 1s/_/' '/ mean.csv > renamed.csv");
    assert_eq!(folder.run("rowlife plot saved.csv -o -"), folder.run("rowlife plot mean.csv -o -"));
    folder.refuses("rowlife plot renamed.csv -o a.svg", 1, &["standard_error"]);
    folder.refuses("rowlife plot mean.csv last.csv -o a.svg", 2, &["alone"]);
    folder.refuses("rowlife plot mean.csv --mean -o a.svg", 2, &["ensemble"]);
}

#[test]
fn what_cannot_work_is_refused_before_any_board_is_run() {
    let folder = Folder::new();
    folder.write("old.csv", "kept");
    let refusals = [
        ("--soup 0.3,1.5 --size 16 --count 1e15 -n 9", 2, "density"),
        ("--soup 0.3 --size 16,16x16 --count 1e15 -n 9", 2, "twice"),
        ("--soup 0.3 --size 16 --count 0 -n 9", 2, "at least one"),
        ("--soup 0.3,0.4 --size 16 --count 2^63 --seed 1 -n 9", 2, "seeds"),
        ("--soup 0.3 --size 16 --count 1e15 -n 1e12 --stats a.csv", 1, "--memory"),
        ("--soup 0.3 --size 16 --count 1e15 -n 9 --threads 99 --memory 64MiB", 1, "--threads"),
        ("--soup 0.3 --size 16 --count 1e15 -n 9 --csv old.csv", 1, "--force"),
        ("--soup 0.3 --size 16 --count 1e15 -n 9 --csv a.csv --stats a.csv", 1, "same file"),
        ("--soup 0.3 --size 16 --count 1e15 -n 9 --csv - --stats -", 2, "standard output"),
    ];
    for (arguments, status, words) in refusals {
        folder.refuses(&format!("rowlife ensemble {arguments}"), status, &[words]);
    }
}

#[test]
fn a_reader_that_leaves_early_is_a_failure_only_if_a_file_is_left_unwritten() {
    let folder = Folder::new();
    let line = "rowlife ensemble --soup 0.3 --size 8 --count 1e15 -n 9 --csv -";
    assert_eq!(folder.run(&format!("{line} | head -n 3")).lines().count(), 3);
    folder.refuses(&format!("{line} --stats mean.csv | head -n 3"), 1, &["mean.csv"]);
}

#[test]
fn the_summary_of_a_gun_says_why_it_is_not_stable() {
    let folder = Folder::new();
    folder.write("gun.rle", GOSPER_GUN);
    assert!(folder.run("rowlife run gun.rle -n 1e6 --until-stable").contains("keeps growing"));
}
