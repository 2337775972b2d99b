//! Mangled files must be read or refused, never a panic. `FUZZ_SEEDS=1000000` makes this a long search.

use crate::formats::{PENTOMINOES, npy};
use crate::support::{data, for_seeds, pick};
use rowlife::{Input, Output, Run};

#[rustfmt::skip]
const WORDS: [&str; 28] = [
    "9223372036854775807", "-9223372036854775808", "2305843009213693952", "-2305843009213693952", "4294967296",
    "0", "-1", "\n", "\r", "\0", " ", "é", "\u{FEFF}", "$", "!", "#P ", "#R ", "#CXRLE Pos=", "Gen=", ":T", ":P", ",",
    "x=", "rule=", "MAP", "B0/S8", "\n64 ", "\n1 1 0 0 1\n",
];

#[test]
fn no_mangled_file_causes_a_panic() {
    let mut samples: Vec<(&str, Vec<u8>)> = PENTOMINOES.map(|(name, text)| (name, text.into())).into();
    for name in ["picture.png", "white-alive.pgm"] {
        samples.push((name, std::fs::read(crate::support::data(&format!("cases/{name}"))).unwrap()));
    }
    samples.push(("a.pgm", b"P2 3 2 255 0 255 0 # a\n 0 0 255".into()));
    samples.extend([
        ("a.rle", b"#CXRLE Pos=-1,2 Gen=3\nx = 3, y = 2, rule = B2-a3/S1e2:T9,8\n2o$b\n2o!".into()),
        ("a.mc", b"[M2]\n#G 5\n1 0 1 1 0\n2 1 0 0 1\n3 2 2 0 0\n4 3 0 0 3\n5 4 4 4 4\n".into()),
        ("a.pbm", b"P4 #c\n9 2\n\xFF\x80\x01\x00".into()),
        ("a.npy", npy(1, "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 1), }", &[0, 1, 0, 0])),
        ("a.txt", std::fs::read(data("cases/flipping-image.txt")).unwrap()),
        ("a.board", std::fs::read(data("stored/v1-zstd.board")).unwrap()),
    ]);
    let (seeds, read) =
        (std::env::var("FUZZ_SEEDS").map_or(2000, |seeds| seeds.parse().unwrap()), std::cell::Cell::new(0));
    for_seeds(seeds, |rng, folder| {
        let (name, mut bytes) = pick(rng, &samples);
        for _ in 0..rng.u8(1..4) {
            let start = rng.usize(..=bytes.len());
            let (end, other) =
                (bytes.len().min(start + pick(rng, &[0, 0, 1, 1, 3, 40])), pick(rng, &samples).1);
            let new = match rng.u8(..4) {
                0 => vec![rng.u8(..)],
                1 => other[rng.usize(..other.len())..].iter().copied().take(rng.usize(..12)).collect(),
                _ => pick(rng, &WORDS).into(),
            };
            bytes.splice(start..end, new);
        }
        let run = Run::new(Input::file(folder.write(name, &bytes))).memory(16 << 20).checkpoint_every(None);
        let Ok(report) = run.execute() else { return };
        read.set(read.get() + 1);
        // What was read must also survive being written.
        if report.population < 1000
            && report.size.cells() < 1 << 20
            && run.output(Output::file(folder.path("b.mc"))).execute().is_ok()
        {
            assert_eq!(Run::new(Input::file(folder.path("b.mc"))).execute().unwrap().digest, report.digest);
        }
    });
    assert!(read.get() > seeds / 20, "too few files were left readable to test much");
}
