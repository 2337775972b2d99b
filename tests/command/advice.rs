//! The advice in an error about a file works when it is followed, and is not given where it would not.

use crate::support::{Folder, data};

/// Returns the error of a command that must fail.
fn error_of(folder: &Folder, line: &str) -> String {
    let output = folder.command(line).output().unwrap();
    assert!(!output.status.success(), "`{line}` succeeded");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn adding_the_flag_that_an_error_names_reads_the_file() {
    let folder = Folder::new();
    let pgm = std::fs::read(data("cases/white-alive.pgm")).unwrap();
    let cases: [(&str, &[u8], &str, &str, u64); 12] = [
        ("a.csv", b"1,0\n2,1\n0,2\n1,2\n2,2\n", "set --from to lif", "--from lif", 5),
        ("a.csv", b"5;3\n-6;3\n7.0;3\n", "set --from to lif", "--from lif", 3),
        ("a.txt", b".O\n..O\nOOO\n", "set --from to cells", "--from cells", 5),
        ("a.txt", b"OO\nOO\n\n\nOO\nOO\n", "set --from to cells", "--from cells", 8),
        ("a.life", b"3 2\n.O.\nOO.\n", "set --from to txt", "--from txt", 3),
        ("a.pgm", &pgm, "set --alive to white", "--alive white", 5),
        ("a.pgm", &pgm, "or to black", "--alive black", 59),
        ("a.rle", b"x = 3, y = 3\nbo$2bo", "give --allow-truncated", "--allow-truncated", 2),
        ("a.rle", b"x = 1, y = 1, rule = Odd\no!", "give --rule", "--rule Life", 1),
        ("a.rle", b"x = 1, y = 1, rule = B3/S23:K9*,9\no!", "give --edges", "--edges wrap", 1),
        ("a.raw", &[0, 1, 1, 0], "with --size", "--size 2", 2),
        ("a.dat", &[0, 1, 1, 0], "give --size, and set --from to raw", "--size 2 --from raw", 2),
    ];
    for (name, bytes, advice, flags, population) in cases {
        folder.write(name, bytes);
        // `bench` has options of its own.
        for command in ["info", "run -n 0", "census", "bench -n 1 -k 1 --repeat 1"] {
            let error = error_of(&folder, &format!("rowlife {command} {name}"));
            assert!(error.contains(advice), "{error}");
        }
        assert_eq!(folder.json(&format!("rowlife info {name} {flags}"))["population"], population, "{flags}");
    }
    folder.run("rowlife bench a.pgm --alive white -n 1 -k 1 --repeat 1");
    folder.run("rowlife bench a.life --from txt --allow-truncated -n 1 -k 1 --repeat 1");
}

#[test]
fn no_format_is_advised_that_could_not_read_the_file() {
    let folder = Folder::new();
    for text in ["1,0,1\n2,1,0\n", "#.#\n#.\n", "0110\n011\n", "01\n10\n\n11\n", ".O\nO?\n", "1,2\nx,3\n4\n"]
    {
        folder.write("a.txt", text);
        let error = error_of(&folder, "rowlife info a.txt");
        assert!(!error.contains("--from"), "{text:?}: {error}");
    }
}

#[test]
fn no_flag_is_advised_that_would_not_reach_the_file_or_would_spoil_another() {
    let folder = Folder::new();
    folder.write("a.csv", "1,0\n2,1\n0,2\n");
    folder.write("a.raw", [0, 1]);
    folder.run("rowlife new a.board --size 9");
    for line in ["info a.board --paste a.csv@0,0", "info a.board --paste a.raw@0,0", "diff a.board a.csv"] {
        let error = error_of(&folder, &format!("rowlife {line}"));
        assert!(!error.contains("--from") && !error.contains("--size"), "{error}");
    }
}

#[test]
fn what_cannot_be_written_can_be_in_the_format_that_is_advised() {
    let folder = Folder::new();
    for (arguments, refused, advised) in
        [("xs1_1 -n 1", "pbm", "rle"), ("xs1_1 -n 1", "csv", "board"), ("xp2_7 -n 1", "png", "pbm")]
    {
        let error = error_of(&folder, &format!("rowlife run {arguments} -o a.{refused}"));
        assert!(error.contains(&format!(".{advised}")), "{error}");
        folder.run(&format!("rowlife run {arguments} -o a.{advised} && rowlife info a.{advised}"));
    }
}
