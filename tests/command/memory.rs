//! `--memory` is honoured, or the work is refused.
#![cfg(target_os = "linux")]

use crate::support::Folder;
use std::process::Stdio;

const MIB: u64 = 1 << 20;

/// The exit status of a command, and the most resident memory that it was seen to have had.
fn peak(folder: &Folder, arguments: &str) -> (i32, u64) {
    let mut command = folder.command(&format!("exec rowlife {arguments}"));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut peak = 0;
    loop {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        // The program's own code is no part of the work.
        let field = |name: &str| {
            status
                .lines()
                .find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse::<u64>().ok())
        };
        peak = peak.max(field("VmHWM:").unwrap_or(0).saturating_sub(field("VmExe:").unwrap_or(0)) << 10);
        if let Some(status) = child.try_wait().unwrap() {
            assert!(peak > 0, "`{arguments}` ended before its memory was seen");
            return (status.code().unwrap(), peak);
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

#[test]
fn every_command_keeps_within_the_memory_at_one_and_ten_times_the_height() {
    for height in [400, 4000] {
        let folder = Folder::new();
        let commands = [
            format!("new a.board --soup 0.4 --size 100kx{height}"),
            "run a.board -n 8 -k 4 -o b.board --codec zstd --stats pop.csv".into(),
            "run b.board -n 4 -o b.bits --io read".into(),
            "run a.board -n 2 --in-place".into(),
            "info b.board".into(),
            "census a.board".into(),
            "plan a.board -n 100".into(),
            "render a.board -o a.png --pixels 512".into(),
            format!("new a.rle --soup 0.001 --size 100kx{height}"),
            "convert a.rle c.board".into(),
        ];
        for command in commands {
            // A census holds some two thousand rows.
            let memory = if command.starts_with("census") { 60 } else { 32 };
            let (status, peak) = peak(&folder, &format!("{command} --memory {memory}MiB"));
            assert!(
                status == 0 && peak <= memory * MIB,
                "`{command}` ended with {status}, and took {} MiB",
                peak / MIB
            );
        }
    }
}

#[test]
fn a_deep_pass_over_ash_keeps_within_the_memory_whatever_it_measures() {
    let folder = Folder::new();
    folder.run("rowlife run --soup 0.5 --size 1024 --edges wrap -n 3500 -o tile.board");
    folder.run("rowlife convert tile.board ash.board --tile --size 64Kix512 --edges wrap-x");
    let ways = [
        "-k 1500 --threads 2",
        "--stats pop.csv --activity",
        "--until-stable",
        "--threads 64",
        "-k 100 --threads 64",
        "-k 100 --threads 48 --until-stable",
    ];
    for more in ways {
        let (status, peak) = peak(&folder, &format!("run ash.board -n 1500 --memory 48MiB {more}"));
        assert!(status == 0 && peak <= 48 * MIB, "`{more}` ended with {status}, and took {} MiB", peak / MIB);
    }
}

#[test]
fn long_lines_and_large_trees_fit_the_memory_or_are_refused() {
    let folder = Folder::new();
    folder.run("head -c 100000000 /dev/zero | tr '\\0' . | gzip -1 > line.txt.gz");
    folder.run(
        "for i in $(seq 20000); do printf '#C %03000d\\n' 0; done > comments.rle; echo 'o!' >> comments.rle",
    );
    let cases = [
        ("new wide.csv --soup 0.4 --size 20Mx2", 0),
        ("info line.txt.gz", 1),
        ("info wide.csv", 1),
        ("convert comments.rle kept.rle", 0),
        ("new soup.mc --soup 0.4 --size 8192", 1),
    ];
    for (command, expected) in cases {
        let (status, peak) = peak(&folder, &format!("{command} --memory 32MiB"));
        assert!(
            status == expected && peak <= 32 * MIB,
            "`{command}` ended with {status}, and took {} MiB",
            peak / MIB
        );
    }
    assert!(folder.text("kept.rle").contains("Later comments are left out"));
}

#[test]
fn a_plot_holds_only_the_points_that_can_be_seen() {
    let folder = Folder::new();
    let line =
        |generation| format!("{generation},{}\n", if generation == 654_321 { 9 } else { generation % 2 });
    folder.write("long.csv", format!("generation,density\n{}", (0..1_500_000).map(line).collect::<String>()));
    let (status, peak) = peak(&folder, "plot long.csv -o long.svg");
    assert!(status == 0 && peak < 16 * MIB, "it took {} MiB", peak / MIB);
    // The axis reaches the one high point.
    assert!(folder.text("long.svg").contains(">8</text>"));
}

#[test]
fn a_census_of_many_different_clusters_keeps_within_the_memory() {
    let (status, peak) = peak(&Folder::new(), "census --soup .05 --size 30000x300 --memory 32MiB");
    assert!(status == 0 && peak <= 32 * MIB, "it ended with {status}, and took {} MiB", peak / MIB);
}

#[test]
fn the_history_of_a_long_watch_is_within_the_memory_or_is_refused() {
    let folder = Folder::new();
    // Under Seeds this torus stays chaotic.
    let run = "run --soup 0.2 --size 200 --edges wrap --rule B2/S -n 1200000 --until-stable --max-period 2^20 \
               -o out.rle --checkpoint-every 0.3s";
    folder.refuses(&format!("rowlife {run} --memory 32MiB"), 1, &["--max-period", "--memory"]);
    let (status, peak) = peak(&folder, &format!("{run} --memory 64MiB"));
    assert!(status == 0 && peak <= 64 * MIB, "it ended with {status}, and took {} MiB", peak / MIB);
}

#[test]
fn an_ensemble_keeps_within_the_memory_however_many_boards_and_threads_it_has() {
    let many = "--soup 0.3 --size 8 --count 1.5e6 -n 30 --csv boards.csv --stats mean.csv";
    let chaotic = "--soup 0.2 --size 64 --edges wrap --rule B2/S --count 16 -n 1e5 --until-stable";
    for arguments in [many, chaotic] {
        let (status, peak) = peak(&Folder::new(), &format!("ensemble {arguments} --memory 32MiB"));
        assert!(status == 0 && peak <= 32 * MIB, "it ended with {status}, and took {} MiB", peak / MIB);
    }
}
