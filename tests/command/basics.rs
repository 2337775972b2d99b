use crate::support::{Folder, data};
use serde_json::json;

#[test]
fn faults_known_from_other_programs_are_absent() {
    #[rustfmt::skip]
    let cases = [
        ("edge-blinker.raw --size 5x5 -n 2 -k 2 --edges dead", 0),
        ("corner-l.raw --size 4x4 -n 1 -k 1 --edges dead", 4),
        ("last-column.raw --size 64x5 -n 1 -k 1 --edges dead", 2),
        ("small-torus.raw --size 6x5 -n 120 -k 120 --edges wrap", 5),
        ("one-row.raw --size 9x1 -n 3 -k 3 --edges wrap", 6),
        ("empty.raw --size 4x4 -n 3 --rule B0/S --edges dead", 16),
        ("seeds.raw --size 9x7 -n 5 --rule B2/S --edges wrap", 12),
        ("flipping-image.txt -n 2", 100),
        ("flipping-image.txt -n 50", 4652),
        ("counted-rows.rle -n 20", 24),
        ("split-count.rle -n 20", 28),
        ("notepad.rle -n 100", 121),
        ("pasted.rle -n 100", 121),
        ("bounded.rle -n 60", 17),
        ("offset.lif -n 100", 121),
        ("gap.cells -n 20", 12),
        ("sheet.csv -n 1", 6),
    ];
    let (folder, run) = (Folder::new(), format!("rowlife run '{}'/", data("cases").display()));
    for (arguments, population) in cases {
        assert_eq!(folder.json(&format!("{run}{arguments}"))["population"], population, "{arguments}");
    }
    folder.refuses(&format!("{run}bad-byte.raw --size 3x3 -n 1 -o out.board"), 1, &["row 1, column 2 is 7"]);
    folder.refuses(&format!("{run}short.raw --size 3x3 -n 1"), 1, &["9 bytes", "has 8"]);
    folder.refuses(&format!("{run}brain.rle -n 1"), 1, &["more than two states"]);
    folder.refuses(&format!("{run}huge-count.rle -n 1"), 1, &["line 2", "limit"]);
    assert!(folder.run(&format!("{run}flipping-image.txt -n 1")).contains("infinitely many cells are alive"));
}

#[test]
fn json_has_the_fields_of_the_contract() {
    let folder = Folder::new();
    folder.write("glider.rle", "#CXRLE Pos=5,-7 Gen=10\nbo$2bo$3o!");
    let (run, info) = (
        folder.json("rowlife run glider.rle -n 4 -k 3 --threads 1 --kernel portable -o a.board"),
        folder.json("rowlife info a.board"),
    );
    let expected = json!({
        "width": 3, "height": 3, "generation": 14, "rule": "B3/S23", "edges": "grow", "origin": [6, -6],
        "background": 0, "population": 5, "digest": folder.json("rowlife info glider.rle")["digest"], "notes": [],
    });
    let more = json!({"k": 3, "passes": 2, "threads": 1, "kernel": "portable", "engine": "stream", "resumed_from": null, "stable_at": null, "period": null});
    assert_eq!(info, expected);
    for (name, value) in [expected, more].iter().flat_map(|fields| fields.as_object().unwrap()) {
        assert_eq!(run.get(name), Some(value), "{name}");
    }
    for name in [
        "bytes_read",
        "bytes_written",
        "seconds",
        "cell_updates_per_second",
        "compute_seconds",
        "halo_fraction",
        "peak_memory_bytes",
    ] {
        assert!(run[name].as_f64().unwrap() > 0.0, "{name}");
    }
}

#[test]
fn runs_can_be_piped_together() {
    let folder = Folder::new();
    for edges in ["dead", "wrap", "grow"] {
        let soup = format!("--soup 0.4 --size 300x5000 --edges {edges}");
        let stages = "rowlife run - -n 5 -k 2 -o - --codec zstd | rowlife run - -n 5 -o - --to rle.gz | rowlife run - -n 1";
        assert_eq!(
            folder.json(&format!("rowlife new - {soup} | {stages}"))["digest"],
            folder.json(&format!("rowlife run {soup} -n 11"))["digest"]
        );
    }
    let raw =
        folder.run(r"printf '\0\1\0\0\1\0\0\1\0' | rowlife run - --from raw --size 3 -n 1 -o - --to txt");
    assert_eq!((raw.as_str(), folder.names().len()), ("...\n###\n...\n", 0));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    folder.run("rowlife run --soup 0.5 --size 1M -n 2 -o - 2>errors | head -c 10 >/dev/null");
    assert_eq!(folder.text("errors"), "");
}

#[test]
fn an_output_honours_the_umask_and_is_replaced_only_by_force() {
    let folder = Folder::new();
    assert!(
        folder
            .run("umask 027; rowlife new a.board --size 9 -q >/dev/null; ls -l a.board")
            .starts_with("-rw-r-----")
    );
    folder.refuses("rowlife new a.board --size 9 --soup 1", 1, &["a.board", "--force"]);
    assert_eq!(folder.json("rowlife convert --size 9 --soup 1 a.board --force")["population"], 81);
}

#[test]
fn every_subcommand_has_an_example_a_completion_and_a_place_in_the_manual() {
    let folder = Folder::new();
    let (manual, completions) = (folder.run("rowlife manual"), folder.run("rowlife completions bash"));
    for name in ["new", "run", "convert", "info", "verify", "plan", "bench", "show", "render", "plot", "view"]
    {
        assert!(
            folder.run(&format!("rowlife {name} --help")).contains(&format!("\n  rowlife {name} ")),
            "{name}"
        );
        assert!(
            manual.contains(&format!("ROWLIFE {}", name.to_uppercase()))
                && completions.contains(&format!("rowlife,{name})")),
            "{name}"
        );
    }
}

#[test]
fn a_run_that_finds_no_repeat_says_how_far_it_looked() {
    let said = Folder::new().run("rowlife run --soup 0.5 --size 200 -n 50 --until-stable");
    assert!(said.contains("not by generation 50, with any period up to 262144"), "{said}");
}
