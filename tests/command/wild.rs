//! Files from public collections, chats and other programs.

use crate::support::{Folder, data};

/// The population after a run, and what was noted.
fn run(folder: &Folder, line: &str) -> (u64, String) {
    let report = folder.json(line);
    (report["population"].as_u64().unwrap(), report["notes"].to_string())
}

#[test]
fn each_case_is_read_from_a_file_a_pipe_and_gzip_with_a_note_only_where_one_is_due() {
    let folder = Folder::new();
    for (name, arguments, population, note) in [
        ("dblife.rle", "-n 5", 13, ""),
        ("bang-comment.rle", "-n 5", 13, ""),
        ("tight-rule.rle", "-n 4", 43, ""),
        ("cut-short.rle", "-n 0", 10, "cut short"),
        ("two-patterns.rle", "-n 5", 13, "line 4"),
        ("lexicon-glider.txt", "-n 8", 4, "--edges grow"),
        ("lexicon-glider.txt", "-n 8 --edges grow", 5, ""),
        ("history-marked.rle", "-n 5", 13, "odd states"),
        ("unknown-name.rle", "-n 5 --rule B2n3/S23-q", 12, ""),
        ("unknown-name.rle", "-n 5", 12, ""),
        ("klein.rle", "-n 5 --edges grow", 13, ""),
        ("count-before-end.rle", "-n 5", 13, ""),
        ("extra-fields.rle", "-n 4", 3, ""),
        ("x-dot.cells", "-n 5 --edges grow", 13, ""),
        ("fenced.rle", "-n 5", 13, ""),
        ("one-line.rle", "-n 5", 13, ""),
        ("apgcode.txt", "-n 5", 5, ""),
        ("pandas.csv", "-n 5", 13, "first column"),
        ("pillow.npy", "-n 0", 24, ""),
        ("trailing.pbm", "-n 0", 2, ""),
        ("far.lif", "-n 0 -o far.rle --force", 8, "32 bits"),
    ] {
        let path = data(&format!("cases/{name}"));
        let path = path.display();
        for input in [
            format!("rowlife run '{path}'"),
            format!("cat '{path}' | rowlife run -"),
            format!("(gzip -c '{path}'; head -c 999 /dev/zero) | rowlife run -"),
        ] {
            let (found, notes) = run(&folder, &format!("{input} {arguments}"));
            assert_eq!(found, population, "{input}");
            assert!(notes.contains(note) && (notes == "[]") == note.is_empty(), "{input}: {notes}");
        }
    }
    folder.refuses(
        &format!("rowlife info '{}'", data("cases/picture.png").display()),
        1,
        &["PNG image", "out.pbm"],
    );
    folder.refuses(
        &format!("rowlife info '{}'", data("cases/klein.rle").display()),
        1,
        &["Klein", "--edges"],
    );
    folder.refuses(&format!("rowlife verify '{}'", data("cases/cut-short.rle").display()), 1, &["cut short"]);
}

#[test]
fn every_command_passes_on_the_notes_of_its_inputs() {
    let folder = Folder::new();
    folder.write("a.rle", "x = 2, y = 2\n2o$2o!\n3o!\n");
    for line in [
        "info a.rle",
        "convert a.rle b.npy",
        "census a.rle",
        "diff a.rle a.rle",
        "show a.rle",
        "render a.rle -o a.png",
        "plan a.rle -n 1",
        "bench a.rle -n 1 -k 1 --repeat 1",
        "run --soup 0 --size 9 --paste a.rle@1,1 -n 1",
    ] {
        assert!(
            folder.run(&format!("rowlife {line} 2>&1")).contains("a.rle: only the first pattern"),
            "{line}"
        );
    }
}

#[test]
fn a_bitmap_may_be_followed_by_white_space_or_another_but_not_by_more_rows() {
    let folder = Folder::new();
    for (rest, note) in [("\n \n", "[]"), ("\nP4 1 1\n\0", "first of its images")] {
        folder.write("a.pbm", format!("P4 8 1\n\x03{rest}"));
        for input in ["rowlife run a.pbm", "cat a.pbm | rowlife run -", "gzip < a.pbm | rowlife run -"] {
            let (population, notes) = run(&folder, &format!("{input} -n 0"));
            assert!(population == 2 && notes.contains(note), "{input}: {notes}");
        }
    }
    for text in ["P4 8 1\n\x03\x01", "P4 8 1\r\n\n"] {
        folder.write("a.pbm", text);
        folder.refuses("rowlife info a.pbm", 1, &["too long"]);
        folder.refuses("cat a.pbm | rowlife info -", 1, &["too long"]);
    }
    folder.refuses("(echo 3o! | gzip; echo more) | rowlife info -", 1, &["follow its gzip data"]);
    assert_eq!(run(&folder, "(echo 3o | gzip; echo 2o! | gzip) | rowlife run - -n 0").0, 5);
}

#[test]
fn a_region_is_walled_in_with_a_note_or_left_on_the_plane() {
    let folder = Folder::new();
    folder.write("a.rle", "#CXRLE Pos=900,900\nx = 102, y = 3\nbo98b2o$2bo97b2o$3o!");
    assert!(folder.run("rowlife convert a.rle walled.rle --region 890,890,20 2>&1").contains("--on-plane"));
    assert_eq!(run(&folder, "rowlife run walled.rle -n 100").0, 4);
    for name in ["free.rle", "free.board"] {
        assert_eq!(
            run(&folder, &format!("rowlife run a.rle -n 4 -o {name} --region 890,890,20 --on-plane")),
            (5, "[]".into())
        );
        let later = folder.json(&format!("rowlife run {name} -n 96"));
        assert_eq!((&later["population"], &later["origin"]), (&5.into(), &[925, 925].into()));
    }
    assert_eq!(folder.json("rowlife convert a.rle none.rle --region 0,0,9 --on-plane")["width"], 0);
}

#[test]
fn what_golly_could_not_read_is_noted() {
    let folder = Folder::new();
    folder.write("far.rle", "#CXRLE Pos=3000000000,0\nx = 2, y = 2\n2o$2o!");
    assert!(run(&folder, "rowlife run far.rle -n 0 -o a.lif").1.contains("32 bits"));
    assert_eq!(run(&folder, "rowlife run far.rle -n 0 -o a.mc").1, "[]");
    assert!(
        run(&folder, "rowlife run --soup 0.5 --size 9 --edges wrap --rule B03/S23 -n 2 -o b.mc")
            .1
            .contains("B0")
    );
}
