//! `rowlife verify`

use crate::support::Folder;
use crate::support::codecs::{boards_in_foreign_codecs, damaged_copies};
use serde_json::json;

#[test]
fn without_its_codec_a_board_shows_its_header_and_is_still_checked() {
    for (codec, folder) in boards_in_foreign_codecs() {
        for command in ["info", "verify"] {
            let said = folder.json(&format!("rowlife {command} a.board"));
            let fields =
                ["width", "height", "generation", "codec", "population", "ok"].map(|name| &said[name]);
            assert_eq!(json!(fields), json!([200, 3001, 3, codec.name(), null, true]));
            let text = folder.run(&format!("rowlife {command} a.board 2>&1"));
            assert!(text.contains("200x3001") && text.contains("the cells were not read"), "{text}");
        }

        for bytes in damaged_copies(&folder.read("a.board")) {
            folder.write("a.board", bytes);
            folder.run("! rowlife info a.board && ! rowlife verify a.board");
        }
    }
}

#[test]
fn verify_and_plan_keep_piped_text_in_the_scratch_folder() {
    let folder = Folder::new();
    folder.write("file", "");
    for command in ["verify", "plan -n 1"] {
        folder.refuses(
            &format!("echo '3o!' | rowlife {command} - --scratch file/scratch"),
            1,
            &["file/scratch"],
        );
    }
}
