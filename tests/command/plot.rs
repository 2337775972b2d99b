//! `rowlife plot`

use crate::support::Folder;

/// The texts of a chart, in order.
pub fn texts(svg: &str) -> Vec<&str> {
    svg.split("<text").skip(1).map(|rest| rest.split(['>', '<']).nth(1).unwrap().trim()).collect()
}

/// A bench's CSV file as the first release wrote it, with no limit and no predictions.
const FIRST_BENCH_CSV: &str = "\
k,codec,io,kernel,threads,width,height,generation,passes,seconds,seconds_min,seconds_max,cell_updates_per_second,\
bytes_read,bytes_written,read_wait_seconds,decode_seconds,compute_seconds,encode_seconds,write_wait_seconds,\
halo_fraction,logic_limit,bound,digest
1,bits,mmap,avx2,2,512,512,8,8,1.4,1,2,1e6,1,1,0.2,0.1,0.5,0.1,0.4,0,1e11,I/O-bound,00
8,bits,mmap,avx2,2,512,512,8,1,0.7,0.5,1,1e6,1,1,0.1,0,0.5,0,0.1,0,1e11,compute-bound,00
1,bytes,mmap,avx2,2,512,512,8,8,6.9,6,7,1e6,1,1,2,0.3,0.5,0.3,3,0,1e11,I/O-bound,00
";

#[test]
fn plot_draws_the_first_releases_bench_with_panels_on_one_scale() {
    let folder = Folder::new();
    folder.write("old.csv", FIRST_BENCH_CSV);
    let phases = folder.run("rowlife plot old.csv -o - --phases");
    assert_eq!(texts(&phases).into_iter().filter(|text| *text == "7").count(), 2);
    let curves = folder.run("rowlife plot old.csv -o -");
    assert!(
        texts(&curves).contains(&"codec bytes")
            && !curves.contains("predicted")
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
    let svg = folder.run("rowlife plot a.csv -o -");
    let expected =
        ["k = 4", "measured", "predicted", "I/O alone, predicted", "← I/O-bound", "compute-bound →"];
    assert!(expected.iter().all(|words| texts(&svg).contains(words)), "{:?}", texts(&svg));

    folder.write("b.csv", lines.concat().replace(",0.3\n", ",0.05\n"));
    let svg = folder.run("rowlife plot b.csv -o -");
    assert!(svg.contains("the lines would cross near k = 24") && !svg.contains("compute-bound"));
}

#[test]
fn plot_compares_two_machines_and_scales_their_times_if_their_boards_differ() {
    let folder = Folder::new();
    let on = |machine: &str| {
        let lines = FIRST_BENCH_CSV.lines().zip(["machine", machine, machine]);
        lines.map(|(line, more)| format!("{line},{more}\n")).collect::<String>()
    };
    folder.write("a.csv", on("a laptop"));
    folder.write("b.csv", on("a server"));
    let svg = folder.run("rowlife plot a.csv b.csv -o -");
    let expected =
        ["a.csv", "b.csv", "a.csv: a laptop", "b.csv: a server", "512 × 512, 8 generations", "time"];
    assert!(expected.iter().all(|words| texts(&svg).contains(words)), "{:?}", texts(&svg));

    // 1.4 s for 2,097,152 updates, and for a hundred times as many.
    folder.write("b.csv", on("a server").replace("512,512", "5120,5120"));
    let svg = folder.run("rowlife plot a.csv b.csv -o - --phases");
    let expected = ["7.73 days", "111 min", "time for a trillion cell updates, in seconds"];
    assert!(expected.iter().all(|words| texts(&svg).contains(words)), "{:?}", texts(&svg));
    folder.write("pop.csv", "generation,density\n0,0.5\n");
    folder.refuses("rowlife plot a.csv pop.csv -o c.svg", 1, &["pop.csv", "bench"]);
}

#[test]
fn plot_gives_twenty_files_their_own_colours_or_draws_their_mean() {
    let folder = Folder::new();
    for file in 0..20 {
        folder.write(&format!("{file}.csv"), format!("generation,density\n0,0.5\n1,0.{file:02}\n"));
    }
    let svg = folder.run("rowlife plot *.csv -o -");
    let lines = svg.lines().filter(|line| line.contains("stroke-width='3'"));
    let colours: std::collections::HashSet<_> =
        lines.map(|line| &line.split_once('#').unwrap().1[..6]).collect();
    assert_eq!(colours.len(), 20);
    assert!(
        texts(&folder.run("rowlife plot *.csv -o - --mean --log-y")).contains(&"mean of 20 files: 0.095")
    );
    folder.refuses("rowlife plot 1.csv -o a.svg --mean", 2, &["two files"]);
}

#[test]
fn plot_draws_a_curve_for_each_file_and_names_a_bad_line() {
    let folder = Folder::new();
    folder.run("rowlife run --soup 0.5 --size 99 -n 50 --stats 'a<b.csv'");
    folder.write("sheet.csv", "\u{FEFF}Generation;Population;Density\r\n1;5;0,5\r\n2;1;0,1\r\n");
    folder.run("rowlife plot 'a<b.csv' sheet.csv -o a.svg --log");
    assert!(
        ["a&lt;b.csv", "sheet.csv: 0.1<", "generation", "0.2"]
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
