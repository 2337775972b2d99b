//! Changing a board, and seeing what comes of it.

use crate::support::Folder;
use serde_json::json;

#[test]
fn any_command_pastes_files_and_apgcodes() {
    let folder = Folder::new();
    folder.write("my@block.rle", "x = 3, y = 3\n$b2o$b2o!");
    let pastes = "--paste my@block.rle@1,-1:copy --paste xp2_7@0,0:XOR --paste xs1_1@4,2";
    folder.run(&format!("rowlife new a.txt --size 5x3 --edges wrap {pastes}"));
    assert_eq!(folder.text("a.txt"), "#.##.\n#.##.\n#...#\n");
    let census = folder.json("rowlife census --soup 0 --size 1000 --paste xq4_153@500,500 -n 40");
    assert_eq!(census["objects"][0]["name"], "glider");
    assert!(
        folder
            .run("rowlife show --soup 0 --size 1M --paste xs4_33@999998,0 --region 999998,0,2")
            .contains("██")
    );
}

#[test]
fn a_paste_is_part_of_what_a_run_is() {
    for way in ["-o out.board", "--in-place"] {
        let folder = Folder::new();
        folder.run("rowlife new in.board --soup 0 --size 100");
        let run = |paste: &str| format!("rowlife run in.board -n 4 {way} --paste {paste} --resume --force");
        let is_repeated =
            |paste: &str| folder.json(&run(paste))["notes"].to_string().contains("already complete");
        folder.write("a.rle", "2o$2o!");
        assert_eq!(
            ["a.rle@5,5", "a.rle@5,5", "a.rle@50,5", "a.rle@50,5:xor"].map(is_repeated),
            [false, true, false, false]
        );
        folder.write("a.rle", "3o!");
        assert!(!is_repeated("a.rle@50,5:xor"));
    }
}

#[test]
fn a_bad_paste_is_refused() {
    let folder = Folder::new();
    folder.write("a.rle", "2o$2o!");
    let cases = [
        ("a.rle", 2, "FILE@X,Y"),
        ("a.rle@1", 2, "X,Y"),
        ("a.rle@1,1:and", 2, "xor"),
        ("b.rle@1,1", 1, "b.rle"),
        ("xs4_3!@1,1", 2, "apgcode"),
        ("a.rle@9,9", 1, "do not fit"),
        ("a.rle@2^62,0", 2, "2^61"),
        ("-@1,1", 2, "ordinary file"),
        ("a.rle@1,1 -o a.rle --force", 1, "same file"),
    ];
    for (paste, status, word) in cases {
        folder.refuses(&format!("rowlife run --soup 0 --size 10 -n 1 --paste={paste}"), status, &[word]);
    }
}

#[test]
fn a_difference_is_reported_and_is_no_failure() {
    let folder = Folder::new();
    folder.run("rowlife new a.board --soup 0.5 --size 300x200; rowlife new small.board --size 10");
    folder.run("rowlife convert a.board b.board --paste xp2_7@100,50:xor");
    let expected =
        json!({"differing": 3, "bounds": {"x": 100, "y": 50, "width": 1, "height": 3}, "notes": []});
    assert_eq!(folder.json("rowlife diff a.board b.board"), expected);
    assert_eq!(folder.json("cat b.board | rowlife diff a.board -"), expected);
    assert_eq!(
        folder.json("rowlife diff a.board a.board"),
        json!({"differing": 0, "bounds": null, "notes": []})
    );
    assert!(folder.run("rowlife diff a.board b.board").contains("100,50,1x3"));
    assert_eq!(
        folder.json("rowlife diff a.board b.board -o - | rowlife census -")["objects"][0]["name"],
        "blinker"
    );

    folder.refuses("rowlife diff a.board small.board -o c.board", 1, &["300x200", "10x10"]);
    folder.refuses("rowlife diff a.board b.board -o b.board --force", 1, &["same file"]);
    folder.refuses("rowlife diff - - < a.board", 2, &["standard input"]);
    folder.refuses("head -c 5000 b.board | rowlife diff a.board - -o c.board", 1, &["standard input"]);
}

#[test]
fn statistics_can_have_the_activity_and_go_down_a_pipe() {
    let folder = Folder::new();
    folder.write("a.rle", "3o!");
    assert_eq!(
        folder.run("rowlife run a.rle -n 1 --stats -"),
        "generation,population,density\n0,3,1\n1,3,1\n"
    );
    let lines = "generation,population,density,changed\n0,3,1,\n1,3,1,4\n2,3,1,4\n";
    assert_eq!(folder.run("rowlife run a.rle -n 2 --stats - --activity -o b.rle --json"), lines);
    assert_eq!(folder.names(), ["a.rle", "b.rle"]);
    let plot = folder
        .run("rowlife run --soup 0.5 --size 64 -n 99 --stats - --activity | rowlife plot - -o - --activity");
    assert!(plot.contains("cells changed") && plot.contains("<polyline"));

    folder.run("rowlife run a.rle -n 2 --stats plain.csv");
    folder.refuses("rowlife plot plain.csv --activity -o a.svg", 1, &["changed", "--activity"]);
    folder.refuses("rowlife run a.rle -n 2 --stats plain.csv --activity --resume", 1, &["plain.csv"]);
    folder.refuses("rowlife run a.rle -n 2 --activity", 2, &["--stats"]);
    folder.refuses("rowlife run a.rle -n 2 --stats - -o -", 2, &["both"]);
    folder.refuses("rowlife run a.rle -n 2 --stats - --resume", 2, &["--resume"]);
    folder.refuses("rowlife run a.rle -n 2 --stats - --activity --engine hashlife", 2, &["--activity"]);
}
