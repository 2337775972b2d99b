//! Nothing in a file is dropped or guessed silently.

use crate::formats::{PENTOMINOES, open};
use crate::support::Folder;
use rowlife::{Edges, Input, Rule, Run};

/// Checks that a text is the R-pentomino, with a note that has some words, or with none.
fn assert_pentomino(name: &str, text: &str, note: &str) {
    let report = open(name, text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!(report.digest, open("a.rle", "b2o$2o$bo!").unwrap().digest, "{text:?}");
    let notes = report.notes.join("\n");
    assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{text:?}: {notes}");
}

fn assert_refused(name: &str, text: &str, cause: &str) {
    let error = open(name, text).map(|report| report.population).expect_err(text).to_string();
    assert!(error.contains(cause), "{text:?}: {error}");
}

#[test]
fn every_format_can_be_pasted_with_its_quoting_marks() {
    for (name, text) in PENTOMINOES {
        let clean = open(name, text).unwrap();
        let quoted = |text: &str| text.lines().map(|line| format!("> > {line}\n")).collect::<String>();
        for pasted in [
            format!("```\n{text}```\n"),
            format!("```text\n{text}```"),
            format!("```{}```", text.trim_end()),
            format!("[code]{text}[/code]"),
            quoted(text),
            quoted(&format!("~~~\n{text}~~~")),
        ] {
            let report = open(name, &pasted).unwrap_or_else(|error| panic!("{pasted:?}: {error}"));
            assert_eq!((report.digest, report.notes.len()), (clean.digest, clean.notes.len()), "{pasted:?}");
        }
        assert_pentomino(name, &format!("Try this one:\n\n```\n{text}```\nIt's fun!"), "Try this one");
        assert_pentomino(name, &format!("```\n{text}```\nor\n```\n3o$o!\n```"), "`3o$o!`");
    }
}

#[test]
fn rle_may_lose_its_line_breaks_if_it_keeps_a_space() {
    for text in [
        "x = 3, y = 3 b2o$2o$bo!",
        "`x=3,y=3,rule=B3/S23 b2o$2o$ bo!`",
        "“x = 3, y = 3, rule = Life b2 o$2o$bo!”",
        "\"x = 3, y = 3\nb2o$2o$bo!\"",
        "#N R #C It lasts. x = 3, y = 3, rule = B3/S23 b2o$2o$bo!",
    ] {
        assert_pentomino("a.txt", text, "");
    }
    assert_pentomino("a.rle", "#C Not x = 3, y = 1 3o! but `this`\nx = 3, y = 3\nb2o$2o$bo!", "");
    assert_pentomino("a.cells", "Its greatest x = 2, wow!\n.OO\nOO\n.O", "as a title");
    assert_refused("a.rle", "x = 3, y = 3, rule = B3/S232o$o!", "put a line break");
}

#[test]
fn what_golly_reads_we_read() {
    assert_pentomino("a.l", "! dblife\n2k3h@!\n.2O\n2O\n.O\n", "");
    assert_pentomino("a.rle", "!counts\n.2O\n2O\n.O\n", "");
    assert_pentomino("a.lif", "#Life 1.05\n#P 0 0\n.XX\nXX\n.X\n", "");
    assert_pentomino("a.cells", ".OX\nXO\n.O\n", "both `O` and `X`");
    assert_pentomino("a.rle", "x = 3, y = 3, h = 0\nb2p$ws$bz!", "from `p` to `w`");
    assert_pentomino("a.rle", "x = 3, y = 3, rule = B3/S23Super\nBpAC$2WH$XE!", "odd states");
    assert_pentomino(
        "a.mc",
        "[M2]\n#R LifeHistory\n1 2 3 1 5\n1 1 0 4 0\n1 0 1 0 0\n2 1 2 3 0\n",
        "odd states",
    );
    assert_refused("a.rle", "x = 2, y = 1, rule = LifeHistory\nAF!", "state 6");
    assert_refused("a.rle", "x = 2, y = 1\npA!", "more than two states");
}

#[test]
fn a_rule_is_used_however_it_is_written_or_else_named() {
    let high = "HighLife".parse::<Rule>().unwrap();
    for setting in
        ["#r23/36", "#R23/36", "#R\tB36/S23", "#r 23/36 HighLife, by Thompson", "#RB36/S23", "#R High Life"]
    {
        for text in [
            "@\nx = 3, y = 1\n3o!",
            "x = 3, y = 1\n@\n3o!",
            "#Life 1.05\n@\n#P 0 0\n***",
            "[M2]\n@\n***$\n",
            "!a\n@\nOOO",
        ] {
            let report = open("a", text.replace('@', setting)).unwrap();
            assert_eq!(
                (report.rule, report.population, report.notes),
                (high, 3, Vec::new()),
                "{setting} in {text}"
            );
        }
    }
    assert_eq!(open("a.lif", "#Life 1.05\n#R 23/36\n#N\n**").unwrap().rule, Rule::LIFE);
    assert_pentomino("a.cells", "!Rule: HighLife\n.OO\nOO\n.O", "mentions B36/S23");
    assert_pentomino("a.rle", "x = 3, y = 3, rul = 23/36\nb2o$2o$bo!", "mentions B36/S23");
    assert_pentomino("a.rle", "#r 23/36\nx = 3, y = 3, rule = Life\nb2o$2o$bo!", "line 2 replaces it");
    assert_pentomino("a.rle", "b2o$2o$bo!\n#r 23/36", "the rule on line 2 is not used");
    assert_pentomino("a.rle", "#R -1 -1\n#Remark: B36/S23 too\nx = 3, y = 3, rule = Life\nb2o$2o$bo!", "");
    assert_refused("a.lif", "#Life 1.05\n#R23/39\n**", "at most 8");
}

#[test]
fn the_user_overrides_a_rule_or_a_grid_that_we_lack() {
    let folder = Folder::new();
    for (grid, side) in [("K10,8*", 10), ("T12+2,8", 12), ("S9", 9), ("T0,8", 3)] {
        let input =
            Input::file(folder.write("a.rle", format!("x = 3, y = 3, rule = Unheard:{grid}\nb2o$2o$bo!")));
        assert!(
            Run::new(input.clone().edges(Edges::Wrap))
                .execute()
                .unwrap_err()
                .to_string()
                .contains("`Input::rule`")
        );
        let report = Run::new(input.rule(Rule::LIFE).edges(Edges::Wrap)).execute().unwrap();
        assert_eq!((report.size.width, report.population), (side, 5));
    }
}

#[test]
fn names_are_known_and_a_count_that_programs_read_differently_is_refused() {
    for (name, rule) in [("tlife", "B3/S2-i34q"), ("LeapLife", "B2n3/S23-q"), ("Pedestrian Life", "B38/S23")]
    {
        assert_eq!(name.parse::<Rule>().unwrap().to_string(), rule);
    }
    assert!("B3/S2-a2-c".parse::<Rule>().is_err() && "B3a3".parse::<Rule>().is_err());
    assert_eq!("B3a3c/S22".parse::<Rule>().unwrap(), "B3ac/S2".parse().unwrap());
}

#[test]
fn tables_are_read_as_pandas_and_r_save_them() {
    let booleans = "False,True,True\nTrue,True,False\nFalse,True,False\n";
    assert_pentomino("a.csv", booleans, "");
    assert_pentomino("a.csv", &format!("0,1,2\n{booleans}"), "line 1 is left out");
    assert_pentomino("a.csv", &format!("x,y,z\n{}", booleans.to_uppercase()), "line 1 is left out");
    for text in [
        ",0,1,2\n0,0.0,1.0,1.0\n1,1.0,1.0,0.0\n2,0.0,1.0,0.0\n",
        "sep=;\n;0,0;1,0;2,0\n0,0;0;1;1\n1,0;1;1;0\n2,0;0;1;0\n",
        "0,0,1,1\n1,1,1,0\n2,0,1,0\n",
        "y,0,1,2\n0,False,True,True\n1,True,True,False\n2,False,True,False\n",
        "\t0\t1\t2\n0\t0\t1\t1\n1\t1\t1\t0\n2\t0\t1\t0\n",
        "\"\";\"V1\";\"V2\";\"V3\"\n\"1\";0,0;1,0;1,0\n\"2\";1,0;1,0;0,0\n\"3\";0,0;1,0;0,0\n",
        ",a,b,c\ntop,0,1,1\nmiddle,1,1,0\nbottom,0,1,0\n",
    ] {
        assert_pentomino("a.csv", text, "first column");
    }
    let small = open("a.csv", ",0,1\n0,1,1\n1,0,1\n").unwrap();
    assert_eq!((small.size.cells(), small.population), (4, 3));
    assert_refused("a.csv", ",0,1\n0,1,1\n0,0,1\n", "line 1, column 1");
    assert_refused("a.csv", "True,0\n", "does not go with");
}

#[test]
fn what_is_left_out_is_named() {
    assert_pentomino("a.cells", "My pattern\n.OO\nOO\n.O", "line 1 is left out as a title: `My pattern`");
    assert_pentomino("a.rle", "My pattern\nb2o$2o$bo!", "`My pattern`");
    assert_pentomino("a.rle", "b2o$2o$bo! Found in 1970.\nNice, isn't it!", "");
    assert_pentomino("a.rle", "b2o$2o$bo!3o!", "line 1 looks like more cells");
    assert_pentomino("a.txt", "xs5_271\nxq4_153", "line 2");
    assert_pentomino("a.pbm", "P1 3 3 011 110 010 1", "more digits");
    assert_pentomino("a.pbm", "P1 3 3 011 110 010\nP1 1 1\n1", "line 2");
    assert_pentomino("a.mc", "[M2]\n.**$**$.*$\n[M2]\n*$\n", "line 3");
}

#[test]
fn a_pattern_that_is_cut_short_is_refused_but_one_that_lacks_only_its_end_is_read() {
    for (name, text) in [
        ("a.mc", "[M2]\n***$\n.**$**$.*$\n"),
        ("a.mc", "[M2]\n.**$**$.*"),
        ("a.rle", "x = 3, y = 4\nb2o$2o$bo\n"),
        ("a.rle", "x = 3, y = 4\nb2o$2o$bo$"),
        ("a.rle", "x = 9, y = 3\nb2o$2o$bo"),
    ] {
        assert_refused(name, text, "`Input::allow_truncated`");
        let folder = Folder::new();
        let report = Run::new(Input::file(folder.write(name, text)).allow_truncated()).execute().unwrap();
        assert!(report.population == 5 && report.notes[0].contains("cut short"), "{text:?}");
    }
    for text in
        ["x = 3, y = 3\nb2o$2o$bo", "x = 3, y = 3\nb2o$2o$bo\r\n", "x = 9, y = 3\nb2o$2o$bo\n", "b2o$2o$bo"]
    {
        assert_pentomino("a.rle", text, "");
    }
}

#[test]
fn dead_cells_may_be_blank() {
    let expected = open("a.txt", ".....\n..##.\n.##..\n..#..\n.....\n").unwrap().digest;
    let sheet = ",,,,\n,,1,1,\n,1,1,,\n,,1,,\n,,,,\n";
    let picture = "     \n  ## \n ##  \n  #  \n     \n";
    for text in [
        sheet.into(),
        sheet.replace(',', ";").replace('1', "x"),
        sheet.replace(',', "\t").replace('\n', "\r\n"),
        sheet.replace('1', "\"TRUE\""),
        sheet.replace(',', ", "),
        format!("My board,,,,\n{sheet}\n"),
        format!(" \n{sheet}  \n"),
        format!("a,b,c,d,e\n{sheet}"),
        picture.into(),
        picture.replace('#', "O"),
        picture.replace('#', "1"),
        format!("\n{picture}\n"),
    ] {
        let report = open("a.txt", &text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert!(report.digest == expected && report.notes.concat().contains("5x5"), "{text:?}");
    }
    // An editor that trims lines leaves the rows above and below, but not the right margin.
    let trimmed = open("a.txt", "\n  ##\n ##\n  #\n\n").unwrap();
    assert_eq!(trimmed.digest, open("a.txt", "....\n..##\n.##.\n..#.\n....\n").unwrap().digest);
    for solid in ["1 1 1\n1 1 1\n", "1,1,1\n1,1,1\n", "###\n###\n"] {
        assert_eq!(open("a.txt", solid).unwrap().size, rowlife::Size::new(3, 2));
    }
}

#[test]
fn blanks_that_may_or_may_not_be_dead_cells_are_refused() {
    assert_refused("a.txt", "  # #\n# #  \n", "dead cells or separators");
    assert_refused("a.csv", ",1,\n\n1,,\n1,,\n", "line 2: a grid cannot go on");
    assert_refused("a.csv", ",,\n,NaN,\n,1,\n1,,\n", "line 3");
    assert_refused("a.csv", "0,1,0\n1,,0\n", "found nothing");
    assert_refused("a.tsv", "\t1\t0\n1\t0\t\n", "not indented as the first");
    assert_refused("a.cells", " O\n  O\nOOO\n", "not indented as the first");
    assert_refused("a.lif", "#Life 1.05\n *\n  *\n***\n", "not indented as the first");
}

#[test]
fn a_list_under_the_names_of_the_axes_is_coordinates() {
    let list = "1,0\n2,0\n0,1\n1,1\n1,2\n";
    assert_pentomino("a.csv", &format!("x,y\n{list}"), "");
    assert_pentomino("a.csv", &format!("\"X\";\"Y\"\n{};\n", list.replace(',', ";")), "");
    assert_pentomino("a.txt", &format!("Live cells\ncol row\n{}", list.replace(',', " ")), "`Live cells`");
    assert_pentomino("a.tsv", "row\tcolumn\n0\t1\n0\t2\n1\t0\n1\t1\n2\t1\n", "");
    assert_pentomino("a.csv", ",x,y\n0,-9,0\n1,-8,0\n2,-10,1\n3,-9,1\n4,-9,2\n", "");
    assert_pentomino("a.csv", &format!("Cells,\n,\nx,y\n{}", list.replace(',', ".0e+00,")), "`Cells,`");
    assert_refused("a.csv", "x,y\n0,1.5\n", "whole number");
    assert_refused("a.csv", "x,y\n0,1,1\n", "two coordinates");
}

#[test]
fn a_file_with_no_live_cell_must_be_plainly_empty() {
    for (name, text) in [
        ("a.rle", "x = 0, y = 0, rule = B3/S23\n!"),
        ("a.rle", "#C nothing yet\nx = 9, y = 9\n9b$!"),
        ("a.cells", "!Generation 130\n"),
        ("a.lif", "#Life 1.06\n"),
        ("a.mc", "[M2]\n#R B3/S23\n"),
        ("a.txt", "All dead\n...\n...\n"),
    ] {
        assert_eq!(open(name, text).unwrap().population, 0);
    }
    for (name, text) in [
        ("a.rle", "x = 3, y = 3\n! a note\nb2o$2o$bo!"),
        ("a.rle", "x = 3, y = 3\n"),
        ("a.rle", "x = 3, y = 3\n#C b2o$2o$bo!\n!"),
        ("a.cells", "!.OO\n!OO\n"),
        ("a.cells", "404: Not Found\n"),
        ("a.lif", "#Life 1.06\n#1 2\n"),
    ] {
        assert_refused(name, text, "no live cell");
    }
}
