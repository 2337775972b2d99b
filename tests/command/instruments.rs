use crate::support::Folder;
use serde_json::Value;

fn field<'a>(runs: &'a Value, name: &str) -> Vec<&'a Value> {
    runs.as_array().unwrap().iter().map(|run| &run[name]).collect()
}

/// The texts of a chart, in order.
fn texts(svg: &str) -> Vec<&str> {
    svg.split("<text").skip(1).map(|rest| rest.split(['>', '<']).nth(1).unwrap().trim()).collect()
}

/// As the first release wrote it, with no limit and no predictions.
const FIRST_BENCH_CSV: &str = "\
k,codec,io,kernel,threads,width,height,generation,passes,seconds,seconds_min,seconds_max,cell_updates_per_second,\
bytes_read,bytes_written,read_wait_seconds,decode_seconds,compute_seconds,encode_seconds,write_wait_seconds,\
halo_fraction,logic_limit,bound,digest
1,bits,mmap,avx2,2,512,512,8,8,1.4,1,2,1e6,1,1,0.2,0.1,0.5,0.1,0.4,0,1e11,I/O-bound,00
8,bits,mmap,avx2,2,512,512,8,1,0.7,0.5,1,1e6,1,1,0.1,0,0.5,0,0.1,0,1e11,compute-bound,00
1,bytes,mmap,avx2,2,512,512,8,8,6.9,6,7,1e6,1,1,2,0.3,0.5,0.3,3,0,1e11,I/O-bound,00
";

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
fn bench_takes_a_board_and_compares_limits_with_auto_and_no_k_above_n() {
    let folder = Folder::new();
    folder.run("rowlife run --soup 0.5 --size 256 --edges wrap --rule HighLife -n 500 -o =ash.board");
    let options = "-n 8 -k 2,8,9,99,auto --io-limit none,50MB/s --codec zstd --repeat 2";
    let bench =
        folder.json(&format!("rowlife bench =ash.board {options} --csv a.csv --curves a.svg --plot b.svg"));
    let runs = &bench["runs"];
    assert_eq!(field(runs, "k"), [2, 8, 8, 2, 8, 8]);
    assert_eq!(field(runs, "auto"), [false, false, true, false, false, true]);
    assert_eq!((&runs[2]["io_limit"], &runs[3]["io_limit"]), (&Value::Null, &50_000_000.into()));
    assert_eq!(runs[5]["digest"], folder.json("rowlife run =ash.board -n 8")["digest"]);
    let number = |name: &str| runs[0][name].as_f64().unwrap();
    assert!((number("seconds") / number("seconds_min").midpoint(number("seconds_max")) - 1.0).abs() < 1e-9);
    assert!(number("predicted_seconds") > 0.0);

    let (csv, machine) = (folder.text("a.csv"), bench["machine"].as_str().unwrap());
    assert!(csv.contains(",false,50000000,") && csv.contains(machine) && !csv.contains(",="), "{csv}");
    for (chart, flag) in [("a.svg", ""), ("b.svg", "--phases")] {
        let svg = folder.text(chart);
        assert!(
            ["capped at 50.0 MB/s", "no cap on I/O", machine].iter().all(|text| texts(&svg).contains(text))
        );
        assert_eq!(folder.run(&format!("rowlife plot a.csv -o - {flag}")), svg);
    }
    folder.refuses("rowlife bench =ash.board --csv =ash.board --force", 1, &["same file"]);
    folder.refuses("rowlife plot a.csv a.csv -o c.svg", 2, &["alone"]);
}

#[test]
fn plot_draws_the_first_releases_bench_with_panels_on_one_scale() {
    let folder = Folder::new();
    folder.write("old.csv", FIRST_BENCH_CSV);
    let phases = folder.run("rowlife plot old.csv -o - --phases");
    assert_eq!(texts(&phases).into_iter().filter(|text| *text == "7").count(), 2);
    let curves = folder.run("rowlife plot old.csv -o -");
    assert!(
        texts(&curves).contains(&"codec bytes")
            && !curves.contains("the model")
            && !texts(&curves).iter().any(|text| text.contains("cap"))
    );
    folder.write("mixed.csv", FIRST_BENCH_CSV.replacen("512,512", "512,99", 1));
    folder.refuses("rowlife plot mixed.csv -o a.svg", 1, &["mixed.csv", "one board"]);
}

#[test]
fn plot_marks_where_the_lines_of_io_and_compute_cross() {
    let folder = Folder::new();
    let added = [
        ",predicted_seconds,predicted_io_seconds,predicted_compute_seconds",
        ",1.3,1.2,0.3",
        ",0.4,0.15,0.3",
    ];
    let lines: Vec<_> =
        FIRST_BENCH_CSV.lines().zip(added).map(|(line, more)| format!("{line}{more}\n")).collect();
    folder.write("a.csv", lines.concat());
    assert!(texts(&folder.run("rowlife plot a.csv -o -")).contains(&"k = 4"));
}

#[test]
fn plot_gives_twenty_files_their_own_colours_or_draws_their_mean() {
    let folder = Folder::new();
    for file in 0..20 {
        folder.write(&format!("{file}.csv"), format!("generation,density\n0,0.5\n1,0.{file:02}\n"));
    }
    let svg = folder.run("rowlife plot *.csv -o -");
    let lines = svg.lines().filter(|line| line.contains("stroke-width='2'"));
    let colours: std::collections::HashSet<_> =
        lines.map(|line| &line.split_once('#').unwrap().1[..6]).collect();
    assert_eq!(colours.len(), 20);
    assert!(texts(&folder.run("rowlife plot *.csv -o - --mean --log-y")).contains(&"mean of 20 files"));
    folder.refuses("rowlife plot 1.csv -o a.svg --mean", 2, &["two files"]);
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
    let chart = |name: &str, text: &str| {
        folder.write(name, text);
        folder.run(&format!("rowlife plot - -o - < {name}"))
    };
    let clean = chart("clean.csv", "generation,density\n10,0.5\n2000,0.125\n");
    assert_eq!(
        chart("us.csv", "Run 1, a soup,\r\n,\r\ngeneration,density\r\n10,0.5\r\n\"2000\",0.125\r\n"),
        clean
    );
    assert_eq!(chart("de.csv", "sep=;\ngeneration;density\n10;0,5\n2000;1,25E-01\n;\n"), clean);
    folder.write("grouped.csv", "generation;density\n2.000;0,5\n");
    folder.refuses("rowlife plot grouped.csv -o b.svg", 1, &["line 2", "thousands"]);
    folder.write("bad.csv", "generation,population,density\n0,1,0.5\n1,1,half\n");
    folder.refuses("rowlife plot bad.csv -o b.svg", 1, &["bad.csv", "line 3", "half"]);
}
