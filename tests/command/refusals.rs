use crate::support::Folder;

#[test]
fn wrong_usage_has_status_2_and_leaves_nothing() {
    let folder = Folder::new();
    folder.write("a.raw", [0; 9]);
    #[rustfmt::skip]
    let cases = [
        ("run --soup 1.5 --size 9 -n 1 -o b.board", "from 0 to 1"),
        ("run --soup NaN --size 9 -n 1 -o b.board", "NaN"),
        ("run --soup 0.5 --size 0x9 -n 1", "no cells"),
        ("run --soup 0.5 --size 1e18 -n 1", "too large"),
        ("run --soup 0.5 --size 9 -n 1 -k 0", "at least 1"),
        ("run --soup 0.5 --size 9 -n 1 --threads 0", "--threads"),
        ("run --soup 0.5 --size 9 -n 1 --kernel mmx", "portable"),
        ("run --soup 0.5 --size 9 -n 1 --io-limit 100Mb/s", "bytes a second"),
        ("run --soup 0.5 --size 9 -n 1 -o b.xyz", "unknown format"),
        ("run --soup 0.5 --size 9 -n 1 -o b.raw --codec zstd", "cannot use the codec"),
        ("run --soup 0.5 --size 9 -n 1 --region 0,0,3 --stats b.csv", "--region"),
        ("run --soup 0.5 --size 9 -n 1 --keep-every 1", "give -o"),
        ("run a.raw -n 1", "--size"),
        ("run a.raw --soup 0.5 --size 3 -n 1", "not both"),
        ("run a.raw --size 3 -n 1 --in-place --until-stable", "--in-place"),
        ("render a.raw --size 3 -o b.jpg", ".png"),
    ];
    cases.iter().for_each(|(arguments, cause)| folder.refuses(&format!("rowlife {arguments}"), 2, &[cause]));
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_says_how_to_get_it() {
    Folder::new().refuses("rowlife run --soup 0.5 --size 9 -n 1 --mpi", 2, &["--features mpi"]);
}

#[test]
fn failures_have_status_1_and_change_nothing() {
    let folder = Folder::new();
    folder.run("rowlife new a.board --size 64x9000 --soup 0.5; ln -s a.board link.board; head -c 50000 a.board > cut.board");
    folder.run("cp a.board bad.board; printf xyz | dd of=bad.board bs=1 seek=70000 conv=notrunc");
    #[rustfmt::skip]
    let cases = [
        ("rowlife run missing.board -n 1 -o b.board", "missing.board"),
        ("rowlife run . -n 1", "folder"),
        ("rowlife run a.board -n 1 -o a.board --force", "same file"),
        ("rowlife run a.board -n 1 -o link.board --force", "same file"),
        ("rowlife run a.board -n 1 --stats a.board --force", "same file"),
        ("rowlife run a.board -n 1 -o nowhere/b.board", "nowhere"),
        ("rowlife run cut.board -n 1 -o b.board", "rows 4096 to 8999 are missing"),
        ("rowlife run - -n 1 -o b.board < cut.board", "cut short"),
        ("cat a.board a.board | rowlife info -", "too long"),
        ("rowlife run bad.board -n 4 -k 1 -o b.board --stats b.csv", "rows 8192 to 8999 are damaged"),
        ("rowlife run bad.board -n 1 --in-place", "rows 8192 to 8999 are damaged"),
        ("rowlife verify bad.board", "rows 8192 to 8999"),
        ("rowlife run --soup 0.5 --size 1M -n 100000 -k 100000", "--memory"),
        ("rowlife new b.board --size 10Mx1G", "too little disk"),
        ("rowlife run --soup 0.5 --size 10Mx1G -n 4 -k 1 --scratch .", "too little disk"),
        ("ulimit -f 20; rowlife run a.board -n 4 -k 2 -o b.board", "too large"),
    ];
    cases.iter().for_each(|(line, cause)| folder.refuses(line, 1, &[cause]));
}
