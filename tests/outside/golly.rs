use crate::support::{Folder, for_seeds, pick, random_table};
use rowlife::Rule;
use serde_json::Value;

fn patterns(folder: &Folder) -> Vec<String> {
    let listed = folder.run("dpkg -L golly | grep /Patterns/");
    listed.lines().filter(|path| std::path::Path::new(path).is_file()).map(String::from).collect()
}

fn has_history(folder: &Folder, path: &str) -> bool {
    folder.run(&format!("zcat -f '{path}' | grep -ac '^x = .*LifeHistory' || true")).trim() != "0"
}

/// Golly knows Banks's rule only as a table.
fn algorithm_for(path: &str) -> &'static str {
    match path {
        _ if path.contains("/Banks-I-") => "RuleLoader -s /usr/share/golly/Rules/",
        _ if path.contains(".mc") => "HashLife",
        _ => "QuickLife",
    }
}

/// The population that `bgolly` gives a file, if one of its two-state algorithms can load it.
fn population(folder: &Folder, path: &str) -> Option<u64> {
    let algorithm = algorithm_for(path);
    let output = folder.command(&format!("bgolly -a {algorithm} -m 0 '{path}'")).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout).replace(',', "");
    text.lines()
        .last()?
        .split_once(": ")
        .filter(|(generation, _)| generation.parse::<u128>().is_ok())?
        .1
        .parse()
        .ok()
}

/// The live cells of an RLE file, without their place, which the RLE from `bgolly` does not keep.
fn cells(folder: &Folder, path: &str) -> Vec<[i64; 2]> {
    let text = folder.text(path);
    let runs: String = text.lines().filter(|line| !line.starts_with(['#', 'x'])).collect();
    let (mut cells, mut x, mut y) = (Vec::new(), 0, 0);
    for run in runs.split_inclusive(|c: char| !c.is_ascii_digit()) {
        let (count, tag) = run.split_at(run.len() - 1);
        let count = count.parse().unwrap_or(1);
        match tag {
            "o" | "A" | "C" | "E" => cells.extend((x..x + count).map(|x| [x, y])),
            "b" | "." | "B" | "D" | "$" | "!" => {}
            _ => panic!("{path} has `{tag}`"),
        }
        (x, y) = if tag == "$" { (0, y + count) } else { (x + count, y) };
    }
    let [left, top] = [0, 1].map(|axis| cells.iter().map(|cell| cell[axis]).min().unwrap_or(0));
    cells.into_iter().map(|[x, y]| [x - left, y - top]).collect()
}

#[test]
#[ignore = "needs Debian's golly"]
fn every_pattern_that_comes_with_golly_is_matched_or_refused_for_a_reason() {
    let folder = Folder::new();
    let reasons = [
        "more than two states",
        "Larger than Life",
        "one-dimensional",
        "Klein bottle",
        "cross-surface",
        "sphere",
        "shifted torus",
        "endless",
        "MCell",
        "ZIP",
        "script",
        "timeline",
    ];
    let (mut loaded, mut advanced) = (0, 0);
    for path in patterns(&folder).into_iter().filter(|path| !has_history(&folder, path)) {
        let output = folder.command(&format!("rowlife info '{path}' --json")).output().unwrap();
        let Ok(info) = serde_json::from_slice::<Value>(&output.stdout) else {
            let error = String::from_utf8_lossy(&output.stderr);
            assert!(
                output.status.code() == Some(1) && reasons.iter().any(|reason| error.contains(reason)),
                "{error}"
            );
            continue;
        };
        let number = |name: &str| info[name].as_f64().unwrap();
        let is_bounded_b0 = info["edges"] != "grow" && info["rule"].as_str().unwrap().starts_with("B0");
        // Golly's HashLife, which alone reads macrocell files, has no B0 rules.
        let ours = if info["rule"].as_str().unwrap().starts_with("B0") { "ours.rle" } else { "ours.mc" };
        let written = folder.json(&format!("rowlife convert '{path}' {ours} --force"))["digest"].clone();
        assert_eq!(
            (&written, population(&folder, ours)),
            (&info["digest"], population(&folder, &path)),
            "{path}"
        );
        assert!(is_bounded_b0 || population(&folder, &path) == info["population"].as_u64(), "{path}");
        loaded += 1;
        if number("population") < 2e5 && !(is_bounded_b0 && info["edges"] == "dead") {
            let (algorithm, end) = (algorithm_for(&path), number("generation") + 30.0);
            if number("width").max(number("height")) < 1e9 {
                folder.run(&format!("bgolly -q -q -a {algorithm} -m {end} -o theirs.rle '{path}'; rowlife run '{path}' -n 30 -o ours.rle --force"));
                assert!(cells(&folder, "ours.rle") == cells(&folder, "theirs.rle"), "{path}");
                advanced += 1;
            }
        }
    }
    assert!(loaded >= 190 && advanced >= 160, "{loaded} loaded, {advanced} advanced");
}

#[test]
#[ignore = "needs Debian's golly"]
fn the_odd_states_of_its_life_history_patterns_go_on_as_life_does() {
    let folder = Folder::new();
    let paths: Vec<String> =
        patterns(&folder).into_iter().filter(|path| has_history(&folder, path)).collect();
    for path in &paths {
        // Most are on grids that we lack, and Golly is given those on the plane.
        let is_torus = path.ends_with("/torus.rle");
        let (change, edges) =
            if is_torus { ("", "") } else { ("s/LifeHistory:.*/LifeHistory/", "--edges grow") };
        folder.run(&format!("sed '{change}' '{path}' > start.rle"));
        folder.run("bgolly -q -q -a RuleLoader -s /usr/share/golly/Rules/ -m 100 -o theirs.rle start.rle");
        folder.run(&format!("rowlife run '{path}' {edges} -n 100 -o ours.rle --force"));
        let ours = cells(&folder, "ours.rle");
        assert!(!ours.is_empty() && ours == cells(&folder, "theirs.rle"), "{path}");
    }
    assert!(paths.len() >= 5);
}

#[test]
#[ignore = "needs Debian's golly"]
fn golly_continues_what_we_write_to_the_same_cells_under_any_rule() {
    for_seeds(120, |rng, folder| {
        let random = random_table(rng).text().parse::<Rule>().unwrap().to_string();
        let rule = pick(
            rng,
            &[
                &*random,
                &random,
                &random,
                "B2/S34H",
                "B13/S012V",
                "B02/S1V",
                "B2-a/S12",
                "MAPzJ1k7Q",
                "MAPFmhogGiAgAFogIABgAEBFg",
            ],
        );
        let (edges, first) = (pick(rng, &["grow", "grow", "wrap"]), rng.u64(1..5));
        folder.run(&format!(
            "rowlife run --soup 0.4 --size 31x20 --rule {rule} --edges {edges} -n {first} -o start.rle"
        ));
        folder.run(&format!(
            "bgolly -q -q -m {} -o theirs.rle start.rle; rowlife run start.rle -n 7 -o ours.rle",
            first + 7
        ));
        assert_eq!(cells(folder, "ours.rle"), cells(folder, "theirs.rle"), "{rule} with {edges}");
        // Golly must also read the rule as it was first spelt.
        folder.run(&format!("sed -E 's|rule = [^:]*|rule = {rule}|' start.rle > spelt.rle; bgolly -q -q -m {} -o theirs.rle spelt.rle", first + 7));
        assert_eq!(cells(folder, "ours.rle"), cells(folder, "theirs.rle"), "{rule} as spelt");
    });
}

#[test]
#[ignore = "needs Debian's golly"]
fn macrocell_files_keep_their_place_through_golly() {
    let folder = Folder::new();
    folder.write("a.rle", "#CXRLE Pos=-77,1234 Gen=5\nx = 7, y = 3\nbo$3bo$2o2b3o!");
    folder.run("rowlife convert a.rle a.mc; bgolly -q -q -a HashLife -m 1005 -o b.mc a.mc; bgolly -q -q -a HashLife -m 1005 -o c.mc a.rle");
    let ours = folder.json("rowlife run a.rle -n 1000");
    for (name, field) in ["b.mc", "c.mc"]
        .into_iter()
        .flat_map(|name| ["origin", "digest", "generation"].map(|field| (name, field)))
    {
        assert_eq!(folder.json(&format!("rowlife info {name}"))[field], ours[field], "{field} of {name}");
    }
}

#[test]
#[ignore = "needs Debian's golly"]
fn the_breeder_grows_to_its_known_population() {
    let folder = Folder::new();
    let breeder = patterns(&folder).into_iter().find(|path| path.ends_with("/breeder.lif")).unwrap();
    assert_eq!(folder.json(&format!("rowlife run {breeder} -n 1e9"))["population"], 1_302_084_180_212_404u64);
}
