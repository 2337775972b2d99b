//! Reading and writing the pattern files of public collections, chats and other programs.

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
        ("cut-short.rle", "-n 0 --allow-truncated", 10, "cut short"),
        ("blank-is-dead.tsv", "-n 1", 6, "6x6"),
        ("space-is-dead.txt", "-n 1", 6, "6x4"),
        ("xy-block.csv", "-n 1", 4, ""),
        ("size-line.txt", "-n 4 --edges wrap", 5, ""),
        ("dashes.txt", "-n 1", 3, ""),
        ("double-spaced.txt", "-n 1", 3, "empty line"),
        ("nested-list.json", "-n 0", 5, ""),
        ("coordinates.csv", "-n 1 --from lif", 5, ""),
        ("zero-255.npy", "-n 0", 5, ""),
        ("white-alive.pgm", "-n 4 --edges wrap --alive white", 5, ""),
        ("hlife-m1.mc", "-n 0", 3, ""),
        ("dos-eof.lif", "-n 1", 3, ""),
        ("apgcode-with-rule.txt", "-n 54", 7, ""),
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
    folder.refuses(&format!("rowlife info '{}'", data("cases/picture.png").display()), 1, &["--alive"]);
    folder.refuses(
        &format!("rowlife info '{}'", data("cases/klein.rle").display()),
        1,
        &["Klein", "--edges"],
    );
}

#[test]
fn every_command_refuses_a_pattern_that_is_cut_short_and_says_how_to_take_it() {
    let folder = Folder::new();
    folder.write("a.rle", "x = 3, y = 3\nbo$2bo");
    for line in [
        "run a.rle -n 1 -q",
        "verify a.rle",
        "census a.rle",
        "show a.rle",
        "convert a.rle b.npy",
        "new c.npy --size 9 --paste a.rle@1,1",
    ] {
        folder.refuses(&format!("rowlife {line}"), 1, &["a.rle", "cut short", "--allow-truncated"]);
        folder.run(&format!("rowlife {line} --allow-truncated"));
    }
}

#[test]
fn a_file_that_holds_more_than_its_board_is_not_written_over() {
    let folder = Folder::new();
    let puzzle = format!("{}\n\n#.\n.#\n", ".#".repeat(256));
    for (name, text, part) in [
        ("two.rle", "x = 3, y = 1\n3o!\nx = 2, y = 2\n2o$2o!\n", "line 3"),
        ("prose.rle", "3o! Found in 1970.\n", "follows the pattern"),
        ("marked.rle", "x = 3, y = 1, rule = LifeHistory\nACA!\n", "marks"),
        ("titled.txt", "My board\n.#.\n.#.\n", "title on line 1"),
        ("indexed.csv", "0,0,1\n1,1,1\n2,0,1\n", "labels"),
        ("listed.csv", "x,y\n0,0\n", "names of its columns"),
        ("high.lif", "#Life 1.05\n#R 23/36\n***\n", "its rule"),
        ("signed.lif", "#Life 1.05\n#D By me\n***\n", "its comments"),
        ("two.mc", "[M2]\n***$\n[M2]\n*$\n", "line 3"),
        ("two.pbm", "P4 8 1\n\x03\nP4 1 1\n\0", "second image"),
        ("puzzle.txt", &puzzle, "its table"),
    ] {
        folder.write(name, text);
        folder.run(&format!("gzip -k {name}"));
        for name in [name.to_owned(), format!("{name}.gz")] {
            folder.refuses(&format!("rowlife run {name} -n 4 --in-place --force"), 1, &[part, "-o"]);
        }
    }
    // A file is written back in the format that it had, whatever its name.
    folder.write("misnamed.txt", "#C Mine\nx = 3, y = 1, rule = B36/S23\n3o!\n#C Too\n");
    folder.run("rowlife run misnamed.txt -n 2 --in-place");
    assert!(["#C Mine", "#C Too", "B36/S23"].iter().all(|part| folder.text("misnamed.txt").contains(part)));
}

#[test]
fn a_pasted_file_with_another_rule_is_refused_unless_the_rule_is_chosen() {
    let folder = Folder::new();
    folder.write("high.rle", "x = 3, y = 1, rule = B36/S23\n3o!");
    folder.write("plain.rle", "3o!");
    folder.run("rowlife convert high.rle high.board --size 9");
    for file in ["high.rle", "high.board"] {
        let run = format!("rowlife run --soup 0 --size 20 -n 1 --paste {file}@2,2");
        folder.refuses(&run, 1, &[file, "B36/S23", "B3/S23", "--rule"]);
        assert_eq!(folder.json(&format!("{run} --rule Life"))["rule"], "B3/S23");
    }
    // A pattern that gives no rule has none to lose.
    let run = "rowlife run high.board -n 0 --paste plain.rle@0,0 --paste xs4_33@6,6 --paste high.rle@0,8";
    assert_eq!(folder.json(run)["population"], 13);
}

#[test]
fn every_command_passes_on_the_notes_of_its_inputs() {
    let folder = Folder::new();
    folder.write("a.rle", "x = 2, y = 2\n2o$2o!\n3o!\n");
    for line in [
        "info a.rle",
        "verify a.rle",
        "new c.npy --size 9 --paste a.rle@1,1",
        "convert a.rle b.npy",
        "census a.rle",
        "diff a.rle a.rle",
        "show a.rle",
        "render a.rle -o a.png",
        "plan a.rle -n 1",
        "bench a.rle -n 1 -k 1 --repeat 1",
        "run --soup 0 --size 9 --paste a.rle@1,1 -n 1",
    ] {
        let note = "a.rle: only the first pattern";
        assert!(folder.run(&format!("rowlife {line} 2>&1")).contains(note), "{line}");
        if !line.starts_with("show") && !line.starts_with("render") {
            let notes = &folder.json(&format!("rm -f *.npy; rowlife {line} -q"))["notes"];
            assert!(notes.to_string().contains(note), "{line}: {notes}");
        }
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

#[test]
fn a_picture_of_one_cell_to_a_pixel_comes_back_as_it_was() {
    let folder = Folder::new();
    folder
        .run("rowlife new a.board --size 150x70 --soup 0.3 && rowlife render a.board --pixels 150 -o a.png");
    for line in [
        "rowlife diff a.board a.png --alive white",
        "gzip -c a.png | rowlife diff - a.board --alive white",
        "rowlife render a.board --pixels 150 --invert -o - | rowlife diff - a.board --alive black",
    ] {
        assert_eq!(folder.json(line)["differing"], 0, "{line}");
    }
}

#[test]
fn a_bare_apgcode_is_an_input_wherever_a_file_is() {
    let folder = Folder::new();
    folder.write("glider.rle", "3o$2bo$bo!");
    for command in
        ["show", "info --json", "census", "diff glider.rle", "run -n 9 -q -o - --to txt 2>/dev/null"]
    {
        let [bare, file] =
            ["xq4_153", "glider.rle"].map(|input| folder.run(&format!("rowlife {command} {input}")));
        assert_eq!(bare, file, "{command}");
    }
    for line in [
        "convert xq4_153 a.lif",
        "render xq4_153 -o a.png",
        "verify xq4_153",
        "plan xq4_153 -n 9",
        "bench xq4_153 -n 1 --repeat 1",
    ] {
        folder.run(&format!("rowlife {line}"));
    }
    for code in ["xp2_7/b36s23", "https://catagolue.hatsya.com/object/xp2_7/b36s23"] {
        assert_eq!(folder.json(&format!("rowlife info {code}"))["rule"], "B36/S23");
        assert_eq!(folder.json(&format!("echo {code} | rowlife info -"))["rule"], "B36/S23");
        assert_eq!(folder.json(&format!("rowlife info {code} --rule Life"))["rule"], "B3/S23");
    }
    folder.refuses("rowlife info --soup 0 --size 9 --paste xp2_7/b36s23@0,0", 1, &["its rule is B36/S23"]);
    folder.refuses("rowlife run xq4_153 -n 1 --in-place", 2, &["--in-place"]);
    folder.refuses("rowlife info xq4_153.rle", 1, &["No such file"]);
    folder.write("xq4_153", "o!");
    assert_eq!(folder.json("rowlife info xq4_153")["population"], 1);
}
