//! `rowlife diff`

use crate::support::Folder;
use serde_json::json;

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
fn diff_says_when_bounded_boards_lie_in_different_places() {
    let folder = Folder::new();
    for corner in [0, 5] {
        folder.run(&format!("rowlife convert --soup 0.5 --size 64 --region {corner},0,20 {corner}.board"));
    }
    assert!(folder.json("rowlife diff 0.board 5.board")["notes"].to_string().contains("origins 0,0 and 5,0"));
    assert_eq!(folder.json("rowlife diff 5.board 5.board")["notes"], serde_json::json!([]));
    assert_eq!(folder.json("rowlife diff 0.board 5.board --edges grow")["notes"], serde_json::json!([]));
}
