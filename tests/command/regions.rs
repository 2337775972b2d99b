//! `--region`, and whether it stays on the infinite plane

use crate::support::Folder;

#[test]
fn a_region_of_the_plane_stays_on_it_wherever_the_output_can_hold_that() {
    let folder = Folder::new();
    folder.write("a.rle", "#CXRLE Pos=900,900\nx = 102, y = 3\nbo98b2o$2bo97b2o$3o!");
    let cut = "rowlife run a.rle -n 4 --region 890,890,20 --force -o";
    for name in ["free.rle", "free.board", "free.mc", "free.lif", "free.cells"] {
        assert_eq!(folder.json(&format!("{cut} {name}"))["edges"], "grow");
        assert_eq!(folder.json(&format!("rowlife run {name} -n 96"))["population"], 5, "{name}");
    }
    assert_eq!(folder.json("rowlife run free.rle -n 96")["origin"], serde_json::json!([925, 925]));
    for walled in ["walled.rle --bounded", "walled.npy"] {
        assert_eq!(folder.json(&format!("{cut} {walled}"))["width"], 20);
        assert_eq!(folder.json(&format!("rowlife run {} -n 96", &walled[..10]))["population"], 4);
    }
    assert_eq!(folder.json("rowlife convert a.rle none.rle --region 0,0,9")["width"], 0);
    // Plaintext has no way to say that the background is alive.
    assert_eq!(folder.json(&format!("{cut} lit.cells --rule B0/S8"))["edges"], "dead");
}

#[test]
fn a_region_of_a_bounded_board_is_walled_in_with_a_note_or_left_on_the_plane() {
    let folder = Folder::new();
    let cut = "rowlife convert --soup 0 --size 99 --paste xq4_153@5,5 --region 0,0,20";
    assert!(folder.run(&format!("{cut} walled.rle 2>&1")).contains("--on-plane"));
    assert_eq!(folder.json(&format!("{cut} free.rle --on-plane"))["edges"], "grow");
}
