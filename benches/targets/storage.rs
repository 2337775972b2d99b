//! Figures that the disk has a part in.

use crate::lab::{Lab, evict, run};

pub fn memory(lab: &Lab) {
    for (codec, height) in [("bits", 2000), ("bits", 20_000), ("bytes", 300), ("bytes", 3000)] {
        lab.run(&format!("rowlife new in.board --soup 0.5 --size 1Mx{height} --codec {codec} --force"));
        let [result] = lab.race(
            1,
            "rm -f out.board",
            [run(&format!("in.board -n 128 -k 64 -o out.board --codec {codec} --scratch-codec {codec}"))],
        );
        let boards = |field| {
            result.number(field) / (1e6 * f64::from(height) / if codec == "bits" { 8.0 } else { 1.0 })
        };
        let peak = result.number("peak_memory_bytes") / 1048576.0;
        println!(
            "{codec}, 1Mx{height}, two passes of 64: {peak:.0} MiB; {:.4} boards read, {:.4} written",
            boards("bytes_read"),
            boards("bytes_written")
        );
    }
}

pub fn io(lab: &Lab) {
    lab.run("rowlife new in.board --soup 0.5 --size 16Ki");
    let [shallow, deep] = lab.race(
        1,
        "",
        [1, 16].map(|k| run(&format!("in.board -n 16 -k {k} -o out.board --io-limit 150MB/s"))),
    );
    println!("at 150 MB/s, k = 16 is {:.1} times as fast as k = 1", deep.beats(&shallow));

    for (codec, size) in [("bits", "128Ki"), ("bytes", "64Kix32Ki")] {
        lab.run(&format!("rowlife new in.board --soup 0.5 --size {size} --codec {codec} --force"));
        let ours = |method| run(&format!("in.board -n 1 -k 1 -o out.board --codec {codec} --io {method}"));
        let lines = [
            "cp --reflink=never in.board out.board && sync out.board".into(),
            ours("mmap"),
            ours("read"),
            ours("direct"),
        ];
        let [copy, rest @ ..] = lab.race(3, &format!("rm -f out.board; {}", evict("in.board")), lines);
        let shares = rest.map(|result| format!("{:.0}%", 100.0 * result.beats(&copy)));
        println!(
            "k = 1, {codec}, cold: mmap, read, direct reach {} of cp and sync, at {:.0} MB/s",
            shares.join(", "),
            2147.5 / copy.median()
        );
    }

    lab.run("rowlife new in.board --soup 0.5 --size 64Ki --force");
    let [alone] = lab.race(3, "", [run("in.board -n 256 -k 256 --threads 1")]);
    let limit = format!("--io-limit {:.0}B/s", 2.0 * alone.number("bytes_read") / alone.median());
    let [both] = lab.race(
        3,
        "rm -f out.board",
        [run(&format!("in.board -n 256 -k 256 --threads 1 -o out.board {limit}"))],
    );
    println!(
        "with I/O capped to take as long as compute, the run takes {:.2} times either",
        both.median() / alone.median()
    );
}

pub fn zstd(lab: &Lab) {
    lab.run(&run("--soup 0.5 --size 8192 --edges wrap -n 5000 -o ash.board"));
    let [plain, packed] = lab.race(
        1,
        "",
        ["bits", "zstd"].map(|codec| run(&format!("ash.board -n 0 -o out.board --codec {codec}"))),
    );
    println!(
        "ash is {:.2} times smaller under zstd",
        plain.number("bytes_written") / packed.number("bytes_written")
    );
}
