//! Users' text is kept, and stays text.

use crate::support::Folder;

#[test]
fn comments_go_with_a_pattern_into_every_format_that_has_them() {
    let folder = Folder::new();
    let comments = b"#N Glider\n#O Andr\xe9\n#C Found in 1969.\n#C\n#C   indented\n";
    folder
        .write("a.rle", [&b"#CXRLE Pos=0,0\n"[..], comments, b"#R -1 -1\nx = 3, y = 3\nbo$2bo$3o!"].concat());
    folder.run(
        "rowlife run a.rle -n 4 -o b.mc && rowlife convert b.mc c.cells && rowlife convert c.cells d.rle",
    );
    folder.run("rowlife run d.rle -n 4 --in-place --engine stream --keep-every 4");
    assert!(folder.read("c.cells").starts_with(b"!Name: Glider\n!Author: Andr\xe9\n!Found in 1969.\n"));
    for name in ["d.rle", "d.000004.rle"] {
        assert!(
            folder.read(name).starts_with(&[&b"#CXRLE Pos=1,1 Gen=4\n"[..], comments, b"x = 3"].concat())
        );
    }
    folder.write("grid.txt", "#.#\n.#.\n");
    assert!(!folder.run("rowlife convert grid.txt - --to rle").contains("#C "));
}

#[test]
fn control_characters_reach_neither_a_terminal_nor_a_chart() {
    let folder = Folder::new();
    let name = r"$'a\e[2J\x01\xc2\x9b'";
    let lines = [
        format!("rowlife info {name}"),
        format!("rowlife run --soup 0.5 --size {name} -n 1"),
        format!("rowlife new {name}.board --size 9; rowlife verify {name}.board"),
        format!(
            "rowlife run --soup 0.5 --size 9 -n 3 --stats {name}.csv; rowlife plot {name}.csv --title {name} -o -"
        ),
    ];
    for line in lines {
        let said = folder.run(&format!("({line}) 2>&1; true"));
        assert!(said.contains(r"\u009b") && !said.contains(|c: char| c.is_control() && c != '\n'), "{said}");
    }
}
