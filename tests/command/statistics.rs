//! `--stats`

use crate::support::Folder;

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
