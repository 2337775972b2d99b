//! `rowlife census`

use crate::support::Folder;
use serde_json::json;

const THINGS: &str = "#CXRLE Pos=-10,20\n2o8b2o8bo$2o8b2o9bo$19b3o8$3bo!";

#[test]
fn the_table_the_csv_and_the_json_agree() {
    let folder = Folder::new();
    folder.write("a.rle", THINGS);
    let expected = json!({
        "generation": 0, "rule": "B3/S23", "population": 14, "unsettled_cells": 1, "notes": [],
        "objects": [
            {"apgcode": "xs4_33", "name": "block", "kind": "still life", "period": 1, "displacement": [0, 0],
             "count": 2, "cells": 8, "example": "-10,20,2x2"},
            {"apgcode": "xq4_153", "name": "glider", "kind": "spaceship", "period": 4, "displacement": [1, 1],
             "count": 1, "cells": 5, "example": "9,20,3x3"},
        ],
    });
    assert_eq!(folder.json("rowlife census a.rle"), expected);
    assert_eq!(folder.json("rowlife convert a.rle - | rowlife census -"), expected);
    assert_eq!(folder.run("rowlife convert a.rle - --region 9,20,3x3 --to txt"), ".#.\n..#\n###\n");

    let table = folder.run("rowlife census a.rle --csv a.csv --sheet a.svg");
    let words: Vec<&str> = table.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(words, ["xs4_33", "block", "still", "life", "1", "2", "66.7%", "-10,20,2x2"]);
    let csv = "apgcode,name,kind,period,count,share,example,cells,displacement_x,displacement_y\n\
               xs4_33,block,still life,1,2,0.6666666666666666,\"-10,20,2x2\",8,0,0\n\
               xq4_153,glider,spaceship,4,1,0.3333333333333333,\"9,20,3x3\",5,1,1\n";
    assert_eq!([folder.text("a.csv"), folder.run("rowlife census a.rle --csv -")], [csv; 2]);
    let sheet = folder.text("a.svg");
    assert!(sheet.find(">block<").unwrap() < sheet.find(">glider<").unwrap());
    assert_eq!(sheet.matches("h1v1h-1z").count(), 4 + 5);
}

#[test]
fn a_board_with_no_objects_has_an_empty_table() {
    let folder = Folder::new();
    folder.write("dies.rle", "o!");
    let census = folder.json("rowlife census dies.rle -n 1 --csv a.csv --sheet a.svg");
    assert_eq!((&census["objects"], &census["population"]), (&json!([]), &json!(0)));
    assert_eq!(folder.text("a.csv").lines().count(), 1);
    assert!(folder.text("a.svg").contains("0 objects"));
}

#[test]
fn a_soup_that_is_too_large_to_stay_in_memory_needs_no_disk() {
    // With this limit no file can be written.
    let line =
        "ulimit -f 0; rowlife census --soup 0.02 --size 4096x20000 --edges wrap -n 1100 --memory 32MiB";
    assert!(Folder::new().json(line)["objects"][0]["count"].as_u64().unwrap() > 1000);
}

#[test]
fn what_cannot_be_counted_or_written_is_refused() {
    let folder = Folder::new();
    folder.write("a.rle", THINGS);
    folder.write("grid.csv", "1,1\n1,1\n");
    folder.refuses("rowlife census a.rle --rule B0/S8 --csv a.csv", 1, &["B0"]);
    folder.refuses("rowlife census a.rle --max-period 0", 2, &["--max-period"]);
    folder.refuses("rowlife census a.rle --sheet a.png", 2, &[".svg"]);
    folder.refuses("rowlife census a.rle --csv grid.csv", 1, &["--force"]);
    folder.refuses("rowlife census grid.csv --csv grid.csv --force", 1, &["same file"]);
    folder.refuses("rowlife census a.rle --csv - --sheet -", 2, &["standard output"]);
    folder.refuses("rowlife census --soup 0.5 --size 100Mx1000", 1, &["--memory"]);
}

#[test]
fn a_few_runs_of_too_many_cells_are_refused_at_once() {
    let folder = Folder::new();
    folder.write("vast.rle", "600000000000o$600000000000o!");
    folder.refuses("timeout 60 rowlife census vast.rle", 1, &["2^40 live cells"]);
}

#[test]
fn an_object_of_a_hexagonal_rule_has_one_row_however_it_is_turned() {
    let folder = Folder::new();
    folder.run("rowlife run --soup 0.3 --size 512 --edges wrap --rule B2/S34H -n 2000 -o ash.board");
    let counts = |input: &str| {
        let census = folder.json(&format!("rowlife census {input}"));
        let objects = census["objects"].as_array().unwrap().iter();
        objects.map(|object| (object["apgcode"].to_string(), object["count"].clone())).collect::<Vec<_>>()
    };
    // On a square torus, a sixth of a turn takes the cell at (x, y) to (x - y, x).
    let cells = folder.grid("ash.board", "wrap").cells;
    let turned: Vec<u8> =
        (0..512 * 512).map(|at| cells[(at / 512 + 512 - at % 512) % 512 * 512 + at / 512]).collect();
    folder.write("turned.raw", turned);
    let upright = counts("ash.board");
    assert!(upright.len() > 5);
    assert_eq!(upright, counts("turned.raw --size 512 --edges wrap --rule B2/S34H"));
}

#[test]
fn a_run_writes_the_census_of_its_last_board_whatever_else_it_writes() {
    let folder = Folder::new();
    folder.run("rowlife new in.board --soup 0.5 --size 300 --edges wrap; printf 'b2o$2o$bo!' > r.rle");
    let cases = [
        ("in.board -n 3000", "-o out.board --stats pop.csv"),
        ("in.board -n 3000 -k 500", "-o out.rle"),
        ("in.board -n 3000", ""),
        ("in.board -n 900 --region 10,10,200x100", "-o - > piped"),
        ("- -n 0 < in.board", "-o out.npy"),
        ("r.rle -n 1e9", "-o out.mc"),
    ];
    for (board, outputs) in cases {
        folder.run(&format!("rowlife run {board} {outputs} --census objects.csv --force"));
        assert_eq!(
            folder.text("objects.csv"),
            folder.run(&format!("rowlife census {board} --csv -")),
            "{board}"
        );
    }
    let mut expected = folder.json("rowlife census out.board --csv expected.csv");
    let report = folder.json("rowlife run in.board -n 3000 --in-place --census objects.csv --force");
    assert_eq!(
        (&report["census"], folder.text("objects.csv")),
        (&expected.take(), folder.text("expected.csv"))
    );

    let text = folder.run("rowlife run r.rle -n 1e6 --until-stable --census r.csv --resume");
    assert!(text.contains("25 of 7 kinds") && text.contains("block 32.0%, glider 24.0%"), "{text}");
    assert_eq!(folder.json("rowlife run r.rle -n 1e6 --until-stable --census r.csv --resume")["passes"], 0);
}

#[test]
fn a_census_that_could_not_be_taken_or_written_is_refused_before_the_run() {
    let folder = Folder::new();
    let run = "rowlife run --soup 0.5 --size 1Mx4Ki -n 1e9 --stats pop.csv";
    folder.write("old.csv", "mine");
    folder.refuses(&format!("{run} --census old.csv"), 1, &["old.csv", "--force"]);
    folder.refuses(&format!("{run} --census pop.csv"), 2, &["same file"]);
    folder.refuses(&format!("{run} --census -"), 2, &["needs a file"]);
    folder.refuses(&format!("{run} --census a.csv --rule B01/S"), 1, &["B0"]);
    folder.refuses(&format!("{run} --census a.csv --memory 100MiB"), 1, &["a census of", "--memory"]);
}
