//! `rowlife plan`, and the k that `auto` chooses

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
    let k: u64 = plan["recommended_flags"].as_str().unwrap()[3..]
        .parse()
        .unwrap_or(plan["auto"]["k"].as_u64().unwrap());
    assert!(k < 1000 && k == 1000u64.div_ceil(1000u64.div_ceil(k)), "{plan}");
    assert!(
        folder.run("rowlife plan --size 1M -n 1000 --ranks 16").contains("halos sent")
            && folder.names().is_empty()
    );
}

#[test]
fn plan_advises_no_number_for_a_small_board_and_its_flags_can_be_typed() {
    let folder = Folder::new();
    let arguments = "--soup 0.5 --size 256 --edges wrap -n 20000";
    let plan = folder.json(&format!("rowlife plan {arguments} --no-output --io-limit 1MB/s"));
    assert_eq!((&plan["recommended_flags"], &plan["auto"]["io_bytes"]), (&"-k auto".into(), &0.0.into()));

    let plan = folder.json("rowlife plan --soup 0.5 --size 256 -n 9 --codec zstd");
    let flags = plan["recommended_flags"].as_str().unwrap();
    assert!(flags.ends_with(" --scratch-codec zstd"), "{flags}");
    let run = folder.json(&format!("rowlife run --soup 0.5 --size 256 -n 9 {flags}"));
    assert_eq!(run["generation"], 9);
}

#[test]
fn plan_gives_one_figure_for_memory_and_marks_upper_bounds() {
    let folder = Folder::new();
    let text = folder.run("rowlife plan --size 16Ki -n 200 --io-limit 10MB/s");
    let row = |k: &str| text.lines().find(|line| line.split_whitespace().next() == Some(k)).unwrap();
    let advised = row("Recommended:").split([' ', ',']).nth(2).unwrap();
    let memory = row("Memory:").split(' ').nth(3).unwrap();
    assert!(row(advised).contains(&format!(" {memory} MiB")), "{text}");
    assert!(
        !row("64").contains('≤') && row("200").contains('≤') && text.contains("cells are not known"),
        "{text}"
    );
}

#[test]
fn auto_takes_one_pass_unless_halos_or_memory_forbid_it() {
    let k = |arguments: &str| {
        Folder::new().json(&format!("rowlife run --soup 0.5 {arguments}"))["k"].as_u64().unwrap()
    };
    assert_eq!(k("--threads 2 --size 2000 -n 100"), 100);
    assert!((2..100).contains(&k("--threads 2 --size 1Mx32 -n 100 --memory 32MiB")));

    let on_a_torus = |threads: u64| k(&format!("--threads {threads} --size 2048x256 -n 2000 --edges wrap"));
    assert!(on_a_torus(1) <= 256);
    // A pass on several threads costs more to start, so fewer passes are worth a wider halo.
    assert!((on_a_torus(1) + 1..2000).contains(&on_a_torus(2)));
}
