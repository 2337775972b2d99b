//! `--paste`

use crate::support::Folder;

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
