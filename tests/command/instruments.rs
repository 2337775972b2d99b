use crate::support::Folder;

#[test]
fn plan_works_out_sizes_and_passes_and_touches_nothing() {
    let folder = Folder::new();
    let plan = folder.json("rowlife plan --size 1M -n 1000 --memory 200MiB");
    let at_16 = plan["estimates"].as_array().unwrap().iter().find(|estimate| estimate["k"] == 16).unwrap();
    assert_eq!(
        (
            &plan["representations"]["bits"]["one_board_bytes"],
            &plan["representations"]["bytes"]["old_and_new_bytes"]
        ),
        (&125e9.into(), &2e12.into())
    );
    assert_eq!(
        (&at_16["passes"], &at_16["io_bytes"], &at_16["disk_bytes"]),
        (&63.into(), &(126.0 * 125e9).into(), &250e9.into())
    );
    // A window of 2001 rows is 250 MB, so one pass cannot fit, and the passes are of even length.
    let (k, passes) =
        (plan["recommended_k"].as_u64().unwrap(), plan["recommended"]["passes"].as_u64().unwrap());
    assert!(
        passes > 1 && k == 1000u64.div_ceil(passes) && plan["recommended"]["fits_memory"] == true,
        "{plan}"
    );
    assert!(
        folder.run("rowlife plan --size 1M -n 1000 --ranks 16").contains("halos sent")
            && folder.names().is_empty()
    );
}

#[test]
fn auto_takes_one_pass_unless_halos_or_memory_forbid_it() {
    let k = |arguments: &str| {
        Folder::new().json(&format!("rowlife run --soup 0.5 {arguments}"))["k"].as_u64().unwrap()
    };
    assert_eq!(k("--size 2000 -n 100"), 100);
    assert!(k("--size 2048x256 -n 2000 --edges wrap") <= 256);
    assert!((2..100).contains(&k("--size 1Mx32 -n 100 --memory 32MiB")));
}

#[test]
fn bench_compares_real_runs_and_writes_its_files() {
    let folder = Folder::new();
    let bench = folder.json("rowlife bench --size 512 -n 8 -k 1,8 --codec bits,zstd --threads 1,2 --repeat 2 --csv a.csv --plot a.svg");
    let (runs, digest) =
        (bench["runs"].as_array().unwrap(), &folder.json("rowlife run --soup 0.5 --size 512 -n 8")["digest"]);
    assert!(
        runs.len() == 8
            && runs
                .iter()
                .all(|run| run["digest"] == *digest && run["passes"] == 8 / run["k"].as_u64().unwrap())
    );
    assert_eq!(
        (folder.text("a.csv").lines().count(), folder.names()),
        (9, vec!["a.csv".into(), "a.svg".into()])
    );
    assert!(folder.text("a.svg").contains("waiting to read"));
    assert!(
        folder.run("rowlife bench --size 512 -n 2 -k 1 --repeat 1 --io-limit 1MB/s").contains("I/O-bound")
    );
}

#[test]
fn plot_draws_a_curve_for_each_file_and_names_a_bad_line() {
    let folder = Folder::new();
    folder.run("rowlife run --soup 0.5 --size 99 -n 50 --stats 'a<b.csv'");
    folder.write("sheet.csv", "\u{FEFF}Generation;Population;Density\r\n1;5;0,5\r\n2;1;0,1\r\n");
    folder.run("rowlife plot 'a<b.csv' sheet.csv -o a.svg --log");
    assert!(
        ["a&lt;b.csv", "sheet.csv", "generation", "0.2"]
            .iter()
            .all(|text| folder.text("a.svg").contains(text))
    );
    folder.write("bad.csv", "generation,population,density\n0,1,0.5\n1,1,half\n");
    folder.refuses("rowlife plot bad.csv -o b.svg", 1, &["bad.csv", "line 3", "half"]);
}
