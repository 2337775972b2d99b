//! `rowlife plan`, and the k that `auto` chooses

use crate::plot::texts;
use crate::support::Folder;

#[test]
fn plan_works_out_sizes_and_passes_and_touches_nothing() {
    let folder = Folder::new();
    let plan = folder.json("rowlife plan --size 1M -n 1000 --memory 200MiB");
    let at_16 = plan["estimates"].as_array().unwrap().iter().find(|estimate| estimate["k"] == 16).unwrap();
    assert_eq!(
        (
            &plan["representations"]["bits"]["one_board_bytes"],
            &plan["representations"]["bytes"]["old_and_new_bytes"]
        ),
        (&125e9.into(), &2e12.into())
    );
    assert_eq!(
        (&at_16["passes"], &at_16["io_bytes"], &at_16["disk_bytes"]),
        (&63.into(), &(126.0 * 125e9).into(), &250e9.into())
    );
    // A window of 2001 rows is 250 MB, so one pass cannot fit, and the passes are of even length.
    let k: u64 = plan["recommended_flags"].as_str().unwrap()[3..]
        .parse()
        .unwrap_or(plan["auto"]["k"].as_u64().unwrap());
    assert!(k < 1000 && k == 1000u64.div_ceil(1000u64.div_ceil(k)), "{plan}");
    assert!(
        folder.run("rowlife plan --size 1M -n 1000 --ranks 16").contains("halos sent")
            && folder.names().is_empty()
    );
}

#[test]
fn plan_advises_no_number_for_a_small_board_and_its_flags_can_be_typed() {
    let folder = Folder::new();
    let arguments = "--soup 0.5 --size 256 --edges wrap -n 20000";
    let plan = folder.json(&format!("rowlife plan {arguments} --no-output --io-limit 1MB/s"));
    assert_eq!((&plan["recommended_flags"], &plan["auto"]["io_bytes"]), (&"-k auto".into(), &0.0.into()));

    let plan = folder.json("rowlife plan --soup 0.5 --size 256 -n 9 --codec zstd");
    let flags = plan["recommended_flags"].as_str().unwrap();
    assert!(flags.ends_with(" --scratch-codec zstd"), "{flags}");
    let run = folder.json(&format!("rowlife run --soup 0.5 --size 256 -n 9 {flags}"));
    assert_eq!(run["generation"], 9);
}

#[test]
fn plan_has_every_option_of_run() {
    let folder = Folder::new();
    let plan = folder.run("rowlife plan --help");
    let run = folder.run("rowlife run --help");
    let options: Vec<&str> = run.split_whitespace().filter(|word| word.starts_with("--")).collect();
    assert!(options.len() > 40);
    for option in options {
        assert!(plan.contains(option.trim_end_matches([',', '.'])), "{option}");
    }
}

#[test]
fn a_command_is_planned_by_changing_one_word_and_the_plan_counts_its_passes_and_bytes() {
    let folder = Folder::new();
    folder.run("rowlife new in.board --soup 0.5 --size 2048");
    let cases = [
        "-n 40 -k 8",
        "-n 40 -k 8 -o a.board --stats a.csv --activity --resume --checkpoint-every 1h",
        "-n 40 -k 8 -o b.npy --scratch-codec bytes --force --restart",
        "-n 95 -k 4 -o c.board --keep-every 10",
        "-n 40 -k 8 -o d.board --census d.csv",
        "-n 40 -k 8 -o e.board --region 0,0,2048x512",
        "-n 40 -k 8 --in-place",
    ];
    for arguments in cases {
        let before = folder.names();
        let plan = folder.json(&format!("rowlife plan in.board {arguments}"));
        assert_eq!(folder.names(), before);
        let run = folder.json(&format!("rowlife run in.board {arguments}"));
        let estimate = plan["estimates"].as_array().unwrap().iter().find(|row| row["k"] == run["k"]).unwrap();
        let moved = run["bytes_read"].as_f64().unwrap() + run["bytes_written"].as_f64().unwrap();
        let ratio = estimate["io_bytes"].as_f64().unwrap() / moved;
        assert!(
            estimate["passes"] == run["passes"] && (0.85..1.15).contains(&ratio),
            "{arguments}: {ratio} {estimate}"
        );
    }
    let text = folder.run("rowlife plan in.board -n 1e6 -k 100 --until-stable --max-period 30 --mpi");
    assert!(["as given", "may stop early", "--ranks"].iter().all(|words| text.contains(words)), "{text}");
}

#[test]
fn plan_copes_with_the_extremes() {
    let folder = Folder::new();
    let auto = |arguments: &str| {
        let plan = folder.json(&format!("rowlife plan {arguments}"));
        assert_eq!(plan["recommended_flags"], "-k auto", "{arguments}");
        ["predicted_seconds", "disk_bytes"].map(|field| plan["auto"][field].as_f64().unwrap())
    };
    assert_eq!(auto("--soup 0.5 --size 100 -n 1000 --region 9000,9000,10x10")[1], 0.0);
    assert!(auto("--soup 0.5 --size 3 -n 18446744073709551615")[0] > 0.0);
    // A thousand rows and three segments of 536, of 125,000 bytes each.
    assert_eq!(auto("--size 1M -n 1000 --in-place")[1], 326e6);
}

#[test]
fn plan_compares_lists_with_one_recommendation_and_draws_a_board_that_nobody_could_time() {
    let folder = Folder::new();
    let lists = "--size 1M -n 1000 -k 1,10,100 --codec bytes,bits --io-limit 1MB/s,500TB/s";
    let text = folder.run(&format!("rowlife plan {lists} --curves a.svg"));
    assert_eq!((text.matches("With --codec").count(), text.matches("Recommended").count()), (4, 1), "{text}");
    assert!(text.contains("--codec bits --scratch-codec bits, which takes"), "{text}");
    assert_eq!(
        text.matches("is above the disk's own rate").count(),
        text.matches("The cap of 500.0 TB/s").count()
    );
    assert!(text.contains("The cap of 500.0 TB/s") && !text.contains("\n  16 "), "{text}");
    let svg = folder.text("a.svg");
    let expected = ["Predicted time against k", "codec bytes, capped at 1.00 MB/s", "← I/O-bound", "1 year"];
    assert!(expected.iter().all(|words| texts(&svg).contains(words)), "{:?}", texts(&svg));
    folder.refuses(&format!("rowlife plan {lists} --curves a.svg"), 1, &["a.svg", "--force"]);
    folder.refuses("echo 3o! | rowlife plan - -n 9 --threads 1,2", 2, &["read only once"]);
}

#[test]
fn curves_that_differ_only_in_the_outputs_codec_are_named_by_that() {
    let folder = Folder::new();
    folder.run("rowlife plan --size 1M -n 10 -k 1,10 -o a.board --codec bits,bytes --curves a.svg");
    let svg = folder.text("a.svg");
    let expected = ["codec bits", "codec bits with output in bytes"];
    assert!(expected.iter().all(|words| texts(&svg).contains(words)), "{:?}", texts(&svg));
}

#[test]
fn plan_gives_one_figure_for_memory_and_marks_upper_bounds() {
    let folder = Folder::new();
    let text = folder.run("rowlife plan --size 16Ki -n 200 --io-limit 10MB/s");
    let row = |k: &str| text.lines().find(|line| line.split_whitespace().next() == Some(k)).unwrap();
    let advised = row("Recommended:").split([' ', ',']).nth(2).unwrap();
    let memory = row("Memory:").split(' ').nth(3).unwrap();
    assert!(row(advised).contains(&format!(" {memory} MiB")), "{text}");
    assert!(
        !row("64").contains('≤') && row("200").contains('≤') && text.contains("cells are not known"),
        "{text}"
    );
}

#[test]
fn auto_takes_one_pass_unless_halos_or_memory_forbid_it() {
    let k = |arguments: &str| {
        Folder::new().json(&format!("rowlife run --soup 0.5 {arguments}"))["k"].as_u64().unwrap()
    };
    assert_eq!(k("--threads 2 --size 2000 -n 100"), 100);
    assert!((2..100).contains(&k("--threads 2 --size 1Mx32 -n 100 --memory 32MiB")));

    let on_a_torus = |threads: u64| k(&format!("--threads {threads} --size 2048x256 -n 2000 --edges wrap"));
    assert!(on_a_torus(1) <= 256);
    // A pass on several threads costs more to start, so fewer passes are worth a wider halo.
    assert!((on_a_torus(1) + 1..2000).contains(&on_a_torus(2)));
}
