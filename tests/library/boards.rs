use crate::support::codecs::{Columns, boards_in_foreign_codecs, damaged_copies};
use crate::support::reference::Table;
use crate::support::{Folder, crc, random_grid};
use rowlife::codec;
use rowlife::{Bench, Input, Output, Run, Size, Soup};
use std::io::Write;
use std::os::fd::AsRawFd;

#[test]
fn a_codec_from_outside_runs_the_same_pipeline() {
    let (folder, life) = (Folder::new(), Table::life());
    let grid = random_grid(&mut fastrand::Rng::with_seed(1), 200, 700, "wrap");
    let run = Run::new(folder.input(&grid, &life)).generations(5).k(2).scratch_codec(Columns);
    run.output(Output::file(folder.path("a.board")).codec(Columns)).execute().unwrap();
    folder.check(
        Run::new(Input::file(folder.path("a.board")).codec(Columns)).generations(2),
        &grid.after(&life, 7),
    );
    assert!(
        Run::new(Input::file(folder.path("a.board")))
            .execute()
            .unwrap_err()
            .to_string()
            .contains("`columns`")
    );
}

#[test]
fn without_its_codec_a_board_shows_the_same_damage() {
    for (codec, folder) in boards_in_foreign_codecs() {
        let path = folder.path("a.board");
        assert_eq!(Run::new(Input::file(&path)).verify().unwrap(), []);

        for bytes in damaged_copies(&folder.read("a.board")) {
            folder.write("a.board", bytes);
            let rows = |input| {
                Run::new(input).verify().unwrap().into_iter().map(|damage| damage.rows).collect::<Vec<_>>()
            };
            let damaged = rows(Input::file(&path));
            assert!(!damaged.is_empty());
            assert_eq!(damaged, rows(Input::file(&path).codec(codec.clone())));
        }
    }
}

/// Three blocks, of 4096 rows but for the last.
fn stored(folder: &Folder, codec: &str) -> Vec<u8> {
    let soup = Input::soup(Soup::new(Size::new(50, 9000), 0.05, 1).unwrap());
    Run::new(soup)
        .output(Output::file(folder.path("a.board")).codec(codec::named(codec).unwrap()))
        .force(true)
        .execute()
        .unwrap();
    folder.read("a.board")
}

fn failure(folder: &Folder, bytes: &[u8]) -> String {
    Run::new(Input::file(folder.write("bad.board", bytes))).execute().unwrap_err().to_string()
}

#[test]
fn the_file_and_the_digest_are_as_the_format_note_says() {
    let folder = Folder::new();
    let file = stored(&folder, "bits");
    let word = |at: usize| u64::from_le_bytes(file[at..at + 8].try_into().unwrap());
    assert_eq!(
        (crc(b"123456789"), &file[..12], word(4088)),
        (0xAE8B_1486_0A79_9888, &b"ROWLIFE\x1a\x01\0\0\0"[..], crc(&file[..4088]))
    );
    let (mut at, mut digested) = (4096, [50u64, 9000].map(u64::to_le_bytes).concat());
    for first_row in [0u64, 4096, 8192] {
        let rows = &file[at + 16..][..word(at) as usize];
        assert_eq!(
            word(at + 8),
            crc(&[&[first_row, 0, word(at)].map(u64::to_le_bytes).concat()[..], rows].concat())
        );
        digested.extend(rows.chunks(7).flat_map(|row| [row, &[0]].concat()));
        at += 16 + rows.len();
    }
    let report = Run::new(Input::file(folder.path("a.board"))).execute().unwrap();
    assert_eq!((at, report.digest.to_string()), (file.len(), format!("{:016x}", crc(&digested))));
}

#[test]
fn any_flipped_bit_or_cut_is_noticed() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(1));
    for codec in ["bits", "bytes", "zstd"] {
        let file = stored(&folder, codec);
        for at in
            (0..40).map(|_| rng.usize(..file.len())).chain(4088..4112).chain(file.len() - 48..file.len())
        {
            let mut flipped = file.clone();
            flipped[at] ^= 1 << (at % 8);
            assert!(
                failure(&folder, &flipped).contains(if at < 4096 { "bad.board" } else { "rows" }),
                "{codec} at {at}"
            );
            assert!(failure(&folder, &file[..at]).contains("bad.board"));
        }
    }
}

#[test]
fn verify_names_every_damaged_or_missing_block() {
    let folder = Folder::new();
    let (mut file, block) = (stored(&folder, "bits"), 16 + 4096 * 7);
    let damaged = |bytes: &[u8]| {
        Run::new(Input::file(folder.write("bad.board", bytes)))
            .verify()
            .unwrap()
            .into_iter()
            .map(|damage| (damage.rows.start, damage.rows.end))
            .collect::<Vec<_>>()
    };
    assert_eq!(damaged(&file), []);
    assert_eq!(damaged(&file[..4096 + block + 5]), [(4096, 9000)]);
    file[4096..4096 + block].fill(0);
    file[4096 + 2 * block + 20] ^= 1;
    assert_eq!(damaged(&file), [(0, 4096), (8192, 9000)]);
}

#[test]
fn a_header_that_asks_too_much_is_refused() {
    let folder = Folder::new();
    let file = stored(&folder, "zstd");
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let forged = |version: u32, from: &str, to: &str| {
        let json = String::from_utf8_lossy(&file[16..16 + length]).replace(from, to);
        let mut header =
            [&file[..8], &version.to_le_bytes(), &(json.len() as u32).to_le_bytes(), json.as_bytes()]
                .concat();
        header.resize(4088, 0);
        failure(&folder, &[&header[..], &crc(&header).to_le_bytes(), &file[4096..]].concat())
    };
    assert!(forged(7, "", "").contains("version 7"));
    assert!(forged(1, "9000", "18446744073709551615").contains("too large"));
    assert!(forged(1, "9000", "90000000000").contains("cut short"));
    assert!(forged(1, ":50,", ":50000000000,").contains("cannot have 4096 rows"));
    assert!(forged(1, ":4096", ":0").contains("cannot have 0 rows"));
}

#[test]
fn a_block_that_would_not_shrink_is_stored_plain() {
    let folder = Folder::new();
    let noise = Input::soup(Soup::new(Size::new(512, 100), 0.5, 1).unwrap());
    Run::new(noise).output(Output::file(folder.path("a.board")).codec(codec::Zstd)).execute().unwrap();
    assert_eq!(folder.read("a.board").len(), 4096 + 16 + 6400 + 16);
}

#[test]
fn an_animation_whose_writes_fail_gives_an_error() {
    let soup = Input::soup(Soup::new(Size::new(64, 64), 0.5, 0).unwrap());
    let mut scene = rowlife::Scene::open(Run::new(soup)).unwrap();
    let picture = scene.picture(0, rowlife::Region::new(0, 0, Size::new(64, 64)), 1, 0).unwrap();
    for room in [0, 100, 900, 2000] {
        let mut bytes = vec![0; room];
        let animation = rowlife::Animation::start(&mut bytes[..], &picture, 1, std::time::Duration::ZERO);
        assert!(
            animation.and_then(|mut animation| (0..9).try_for_each(|_| animation.add(&picture))).is_err()
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_codec_from_outside_is_never_given_mapped_bytes() {
    struct Wary;
    impl codec::RowCodec for Wary {
        fn name(&self) -> &str {
            "wary"
        }

        fn row_bytes(&self, width: u64) -> Option<u64> {
            codec::Bits.row_bytes(width)
        }

        fn encode(&self, rows: rowlife::Rows<'_>, bytes: &mut Vec<u8>) -> rowlife::Result<()> {
            codec::Bits.encode(rows, bytes)
        }

        fn decode(&self, y: u64, bytes: &[u8], rows: rowlife::RowsMut<'_>) -> rowlife::Result<()> {
            assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains("wary.board"));
            codec::Bits.decode(y, bytes, rows)
        }
    }
    let folder = Folder::new();
    let soup = Input::soup(Soup::new(Size::new(64, 64), 0.5, 0).unwrap());
    let written =
        Run::new(soup).output(Output::file(folder.path("wary.board")).codec(Wary)).execute().unwrap();
    assert_eq!(
        Run::new(Input::file(folder.path("wary.board")).codec(Wary)).execute().unwrap().digest,
        written.digest
    );
}

#[test]
fn a_codec_from_outside_can_be_benchmarked() {
    let run = Run::new(Input::soup(Soup::new(Size::new(200, 100), 0.1, 1).unwrap())).generations(6);
    let bench = Bench::new(run.clone()).repeats(2).trial(|run| run.k(2));
    let trials = bench.trial(|run| run.k(2).scratch_codec(Columns)).execute().unwrap();
    let [plain, listed] = [&trials[0], &trials[1]];
    assert_eq!((&*plain.codec, &*listed.codec, listed.seconds.len()), ("bits", "columns", 2));
    assert_eq!((listed.median.digest, listed.median.passes), (run.execute().unwrap().digest, 3));
    assert!(listed.median.bytes_written != plain.median.bytes_written && listed.predicted.passes == 3);
    assert!(Bench::new(run).execute().unwrap_err().to_string().contains("at least one trial"));
}

#[test]
fn a_board_on_the_plane_that_another_program_gave_margins_runs_as_its_cells_do() {
    let folder = Folder::new();
    let glider = Input::apgcode("xq4_153");
    let path = folder.path("a.board");
    Run::new(glider.clone().size(Size::new(9, 9)).at(0, 0)).output(Output::file(&path)).execute().unwrap();
    let mut bytes = folder.read("a.board");
    let edges = bytes.windows(4).position(|word| word == b"dead").unwrap();
    bytes[edges..][..4].copy_from_slice(b"grow");
    let sum = crc(&bytes[..4088]);
    bytes[4088..4096].copy_from_slice(&sum.to_le_bytes());
    let later = |input| {
        Run::new(input).generations(40).execute().map(|report| (report.digest, report.origin)).unwrap()
    };
    assert_eq!(later(Input::file(folder.write("a.board", bytes))), later(glider));
}

#[test]
fn a_run_that_fails_does_not_wait_for_a_pipe_that_has_stalled() {
    let folder = Folder::new();
    let soup = Input::soup(Soup::new(Size::new(8192, 8192), 0.5, 0).unwrap());
    Run::new(soup).output(Output::file(folder.path("a.board"))).execute().unwrap();
    let mut start = folder.read("a.board")[..400_000].to_vec();
    start[5000] ^= 1;

    // The writer stays open until the run has returned, and the run joins the thread that is waiting for it.
    let (reader, mut writer) = std::io::pipe().unwrap();
    let writing = std::thread::spawn(move || writer.write_all(&start).map(|()| writer));
    let error =
        Run::new(Input::file(format!("/dev/fd/{}", reader.as_raw_fd()))).threads(1).execute().unwrap_err();
    assert!(error.to_string().contains("checksum does not match"), "{error}");
    writing.join().unwrap().unwrap();
}
