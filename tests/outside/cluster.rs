use crate::support::reference::Table;
use crate::support::{BOUNDED, Folder, for_seeds, pick};
use std::process::Stdio;
use std::time::Duration;

const LAUNCH: &str = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 timeout 120";

/// Starts real ranks over loopback.
const MPIRUN: &str = "mpirun --oversubscribe --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --mca pml ob1 --mca mpi_yield_when_idle 1";

/// Each rank has its own scratch folder.
fn on_ranks(ranks: usize, arguments: &str) -> String {
    let rank = |rank| format!("-np 1 rowlife run --mpi {arguments} --scratch scratch{rank}");
    format!("{LAUNCH} {MPIRUN} {}", (0..ranks).map(rank).collect::<Vec<_>>().join(" : "))
}

fn agrees(folder: &Folder, ranks: usize, arguments: &str, output: &str) -> serde_json::Value {
    let alone = folder.json(&format!("rowlife run {arguments} --stats alone.csv --force"));
    let shared: serde_json::Value = serde_json::from_str(
        &folder.run(&on_ranks(ranks, &format!("{arguments} -o out.{output} --stats pop.csv --json"))),
    )
    .unwrap();
    for field in ["digest", "population", "generation", "stable_at", "period"] {
        assert_eq!(shared[field], alone[field], "{field} on {ranks} ranks with {arguments}");
    }
    assert_eq!(
        folder.json(&format!("rowlife info out.{}", output.split(' ').next().unwrap()))["digest"],
        alone["digest"]
    );
    assert_eq!((&shared["ranks"], folder.text("pop.csv")), (&ranks.into(), folder.text("alone.csv")));
    assert_eq!(folder.run("find scratch* -type f"), "");
    shared
}

#[test]
#[ignore = "needs OpenMPI"]
fn any_number_of_ranks_gives_the_single_process_result() {
    for_seeds(20, |rng, folder| {
        // Uneven bands, bands thinner than k, and more ranks than rows.
        let (size, edges, rule) = (
            pick(rng, &["301x1003", "70x11", "130x2"]),
            pick(rng, &BOUNDED),
            pick(rng, &["B3/S23", "B0123/S4", "B2-a/S12"]),
        );
        folder.run(&format!("rowlife new in.board --soup 0.4 --size {size} --edges {edges} --rule {rule}"));
        let options = pick(
            rng,
            &[
                "-k 7",
                "-k 7 --scratch-codec zstd",
                "-k 16 --until-stable",
                "--activity --paste xs4_33@5,0:xor",
            ],
        );
        agrees(
            folder,
            pick(rng, &[1, 2, 3, 5]),
            &format!("in.board -n 45 {options}"),
            pick(rng, &["board", "board --codec zstd", "board --codec bytes", "npy"]),
        );
    });
}

#[test]
#[ignore = "needs OpenMPI"]
fn a_halo_goes_once_a_pass_and_in_parts_if_it_is_large() {
    let report = agrees(&Folder::new(), 2, "--soup 0.5 --size 2Mx90 -n 80 -k 40", "board");
    assert_eq!(report["halo_messages"], 2);
}

#[test]
#[ignore = "needs OpenMPI"]
fn snapshots_are_written_by_all_ranks() {
    let folder = Folder::new();
    folder.run(&on_ranks(3, "--soup 0.5 --size 200 -n 25 -k 4 --keep-every 10 -o out.board"));
    assert_eq!(
        folder.json("rowlife info out.000020.board")["digest"],
        folder.json("rowlife run --soup 0.5 --size 200 -n 20")["digest"]
    );
}

#[test]
#[ignore = "needs OpenMPI"]
fn ranks_never_share_two_files_under_one_name() {
    let folder = Folder::new();
    let line = on_ranks(2, "--soup 0.5 --size 2000 -n 3 --keep-every 1 -o out.board --io-limit 1MB/s -q");
    let mut job = folder.command(&line).stdout(Stdio::null()).spawn().unwrap();
    let mut shared = std::collections::BTreeSet::new();
    while job.try_wait().unwrap().is_none() {
        shared.extend(folder.names().into_iter().filter(|name| name.starts_with("out.board.ranks-")));
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_eq!(shared.len(), 4, "three snapshots and the output have {shared:?}");
    assert_eq!(folder.run("ls -d out.*").lines().count(), 4);
}

#[test]
#[ignore = "needs OpenMPI"]
fn a_panic_on_one_rank_ends_the_job() {
    use rowlife::{Input, Run, Size, Soup};
    // The ranks are this very test.
    if std::env::var_os("OMPI_COMM_WORLD_RANK").is_some() {
        let run = Run::new(Input::soup(Soup::new(Size::new(500, 500), 0.5, 0).unwrap())).generations(9).k(3);
        run.on_progress(|_| panic!("only rank 0 tells of progress")).execute_on_ranks(|_| 7).unwrap();
    }
    let program = std::env::current_exe().unwrap();
    let test = "--ignored --exact cluster::a_panic_on_one_rank_ends_the_job";
    let job = Folder::new()
        .command(&format!("{LAUNCH} {MPIRUN} -np 2 '{}' {test}", program.display()))
        .current_dir("/")
        .output()
        .unwrap();
    assert_eq!(job.status.code(), Some(7), "{job:?}");
}

#[test]
#[ignore = "needs OpenMPI"]
fn a_killed_rank_ends_the_job_and_it_resumes_with_another_length() {
    let (folder, arguments) = (Folder::new(), "--soup 0.5 --size 2000x3000 --edges wrap -k 4");
    let line = on_ranks(3, &format!("{arguments} -n 60 -o out.board --stats pop.csv --io-limit 2MB/s"));
    let mut job = folder
        .command(&line.replace(": -np 1 rowlife", r#": -np 1 sh -c 'echo $$ > pid; exec "$0" "$@"' rowlife"#))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !folder.path("out.board.checkpoint").exists() {
        assert!(job.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    folder.run("kill -9 $(cat pid)");
    assert!(
        ![Some(0), Some(124)].contains(&job.wait().unwrap().code()) && !folder.path("out.board").exists()
    );
    let report = agrees(&folder, 3, &format!("{arguments} -n 70 --resume"), "board");
    assert!(report["resumed_from"]["generation"].as_u64().unwrap() >= 4);
}

#[test]
#[ignore = "needs OpenMPI"]
fn bands_stored_by_the_first_release_resume() {
    let folder = Folder::left_by("bands");
    let soup = "--soup 0.4 --seed 5 --size 40x30 --edges wrap";
    let arguments = format!("{soup} -n 9 -k 3 -o out.board --stats pop.csv --resume --json");
    let report = folder.run(&on_ranks(2, &arguments).replace(" --scratch scratch1", " --scratch ."));
    assert!(report.contains(r#""resumed_from":{"generation":3,"row":0}"#), "{report}");
    let start = folder.grid(soup, "wrap");
    assert!(folder.grid("out.board", "wrap") == start.after(&Table::life(), 9));
    assert_eq!(folder.statistics(), start.statistics(&Table::life(), 0..=9));
    assert_eq!(folder.run("find . -name '*scratch-*'"), "");
}

#[test]
#[ignore = "needs OpenMPI"]
fn failures_and_refusals_end_every_rank_with_their_cause() {
    let folder = Folder::new();
    folder.run("rowlife new bad.board --size 64x20000 --soup 0.5; printf xyz | dd of=bad.board bs=1 seek=160000 conv=notrunc");
    let cases = [
        ("bad.board -n 9 -k 3", "are damaged"),
        ("--soup 0.5 --size 9 -n 1 --edges grow", "grow"),
        ("- -n 1", "pipe"),
        ("--soup 0.5 --size 64 -n 1 --census a.csv", "cannot take a --census"),
        ("bad.board -n 1 -o a.rle", "text"),
    ];
    for (arguments, cause) in cases {
        let output = folder.command(&on_ranks(3, arguments)).output().unwrap();
        assert!(
            matches!(output.status.code(), Some(1 | 2))
                && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[test]
#[ignore = "needs OpenMPI"]
fn the_command_that_continues_starts_the_same_ranks() {
    let arguments = "--soup 0.5 --size 64 -n 4 -o out.board --stats pop.csv --resume";
    let with_hosts = format!("{MPIRUN} --hostfile hosts -np 2 rowlife run --mpi");
    let under_slurm = "SLURM_STEP_NUM_TASKS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1";
    for (line, expected) in [
        (on_ranks(2, arguments), "mpirun -np 2 --bind-to none rowlife run --mpi"),
        (format!("{LAUNCH} {with_hosts} {arguments}"), &with_hosts),
        (format!("{under_slurm} rowlife run --mpi {arguments}"), "srun -n 1 rowlife run --mpi"),
    ] {
        let folder = Folder::new();
        folder.write("hosts", "localhost slots=2\n");
        // The ranks finish, and then find another file in the way.
        folder.write("pop.csv", "another run's");
        let said = folder.run(&format!("! {line} 2>&1")).replace('\'', "");
        assert!(said.contains(&format!("    {expected} --soup")), "{said}");
    }
}

#[test]
#[ignore = "needs OpenMPI"]
fn ranks_skip_what_is_quiet_and_find_the_same_repeat() {
    let run = |generations: u64| {
        let arguments =
            format!("--soup 0.5 --size 1024x400 --edges wrap -n {generations} -k 400 --until-stable");
        agrees(&Folder::new(), 3, &arguments, "board")
    };
    let stepped = |report: &serde_json::Value| report["stepped_fraction"].as_f64().unwrap();
    // The halos are deeper than the bands, and the first pass sweeps all of both.
    let (swept, settled) = (run(400), run(40_000));
    assert!(settled["period"].is_u64(), "{settled}");
    assert!(stepped(&settled) < 0.75 * stepped(&swept), "{settled} against {swept}");
}
