//! Telling a text format from the start of a file.

use super::coordinates::Axes;
use super::ledger::Ledger;
use super::looks::{is_comment, is_header, is_moves, is_runs, is_title};
use super::reader::{Text, TextFile, after};
use super::reading::Reading;
use super::survey::survey;
use super::{apgcode, coordinates, grid, lif, macrocell, pasted, plain_pbm, plaintext, puzzle, rle};
use crate::base::error::{Error, Result};
use crate::base::message::say;
use crate::base::rule::Rule;
use crate::store::board::{Comments, Pattern};
use crate::store::format::Kind;
use crate::store::format::strangers::TO_BITMAP;

/// The lines that are looked at: enough for a puzzle's table with one entry to a line.
const SAMPLE_LINES: usize = 600;

/// All that a text file has.
pub(crate) struct Parsed {
    pub kind: Kind,
    pub pattern: Pattern,
    pub comments: Comments,
    pub ledger: Ledger,
}

/// Reads a text file. A format that the user gave is obeyed; an extension only settles doubts.
pub(crate) fn read_text(mut file: TextFile, given: Option<Kind>, extension: Option<Kind>) -> Result<Parsed> {
    let mut ledger = Ledger::default();
    let unwrapped = file.open()?.whole(pasted::LONGEST)?.and_then(|text| pasted::unwrap(&text, &mut ledger));
    file.unwrapped = unwrapped.map(|text| text.into_bytes().into());
    let lines = sample(&mut file.open()?)?;
    let Some(first) = lines.first() else { return Err(Error::data("it is empty")) };
    let kind = given.map_or_else(|| kind_of(&lines, extension), Ok)?;
    let is_apgcode = data(&lines).next().is_some_and(|line| apgcode::is_apgcode(&line.to_ascii_lowercase()));
    let mut reading = Reading::new(&file, ledger)?;
    let pattern = match kind {
        _ if is_apgcode => apgcode::read_file(&mut reading),
        Kind::Lif | Kind::Grid(_) if names_axes(&lines) => coordinates::read(&mut reading, file.memory),
        Kind::Lif => lif::read(&mut reading, file.memory),
        Kind::Macrocell => macrocell::read(&mut reading, file.memory),
        Kind::Rle => survey(file, &mut reading, rle::parse),
        Kind::Plaintext => survey(file, &mut reading, plaintext::parse),
        Kind::Pbm if after(first, "P1").is_some() => survey(file, &mut reading, plain_pbm::parse),
        Kind::Pbm => Err(Error::data(format!("it is not a P1 or P4 bitmap; {TO_BITMAP}"))),
        _ if is_puzzle(&lines) => survey(file, &mut reading, puzzle::parse),
        _ => grid::read_board(file, &mut reading),
    }?;
    // In a grid, `#` is a cell.
    let has_comments = matches!(kind, Kind::Lif | Kind::Macrocell | Kind::Rle | Kind::Plaintext);
    let comments = if has_comments { reading.text.comments } else { Comments::default() };
    let mut ledger = reading.ledger;
    if comments.is_cut() || kind == Kind::Lif && !comments.is_empty() {
        ledger.leave_out("its comments");
    }
    if pattern.info.rule != Rule::LIFE && !matches!(kind, Kind::Rle | Kind::Macrocell) {
        ledger.leave_out("its rule");
    }
    Ok(Parsed { kind, pattern, comments, ledger })
}

/// Whether a heading such as `x,y` comes before any row of cells or numbers.
fn names_axes(lines: &[String]) -> bool {
    let is_empty_row = |line: &str| line.chars().all(|c| ",;".contains(c));
    let mut headings = data(lines).take_while(|line| is_title(line) || is_empty_row(line));
    headings.any(|line| Axes::named_by(line).is_some())
}

/// The starts of the first lines.
fn sample(text: &mut Text) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    // Comments can be many, so only the other lines count towards the sample.
    let mut sampled = 0;
    let mut comments = 0;
    text.skip_space()?;
    while sampled < SAMPLE_LINES && comments < 100_000 && !text.available()?.is_empty() {
        let ahead = text.available()?;
        if ahead.len() > 4096 && !ahead[..4096].contains(&b'\n') && !ahead.starts_with(b"#C") {
            lines.push(String::from_utf8_lossy(&ahead[..4096]).trim().into());
            break;
        }
        let line = text.line()?.map(|line| line.text).unwrap_or_default();
        let line: String = line.trim().chars().take(4096).collect();
        let is_comment = is_comment(&line);
        if is_comment {
            comments += 1;
        } else {
            sampled += 1;
        }
        if !is_comment || comments <= SAMPLE_LINES {
            lines.push(line);
        }
    }
    Ok(lines)
}

/// Those that are neither blank nor comments.
fn data(lines: &[String]) -> impl Iterator<Item = &str> {
    lines.iter().map(String::as_str).filter(|line| !line.is_empty() && !is_comment(line))
}

/// Whether about 512 cells come before a blank line and more cells. A near miss gets the puzzle's error.
fn is_puzzle(lines: &[String]) -> bool {
    let mut paragraphs = lines.split(String::is_empty).filter(|paragraph| !paragraph.is_empty());
    let table = paragraphs.next().unwrap_or_default().concat();
    (480..=544).contains(&table.len()) && table.starts_with(['#', '.']) && paragraphs.next().is_some()
}

/// Some of Golly's patterns are made by Lua or Python.
fn is_script(lines: &[String]) -> bool {
    lines.iter().any(|line| {
        line.starts_with("import ")
            || line.starts_with("from ") && line.contains(" import ")
            || line.starts_with("local ")
    })
}

/// Refuses by name the files that are often found among patterns, but are none that we read.
fn refuse_strangers(lines: &[String]) -> Result<()> {
    let first = lines[0].as_str();
    let what = if after(first, "#MCell").is_some() {
        say!["an MCell file, which rowlife does not read"; "save it from Golly as RLE"]
    } else if is_script(lines) {
        say!["a script, not a pattern"; "run it in Golly, and save the result"]
    } else if !is_comment(first) && first.contains(|c: char| c.is_control() && c != '\t') {
        say![
            "in no format that rowlife knows"; "if it is text, save it as UTF-8";
            "for a headerless file, give " Size ", and set " InputFormat " to raw or bits"
        ]
    } else {
        return Ok(());
    };
    Err(Error::data(say!["it is "(what)]))
}

fn kind_of(lines: &[String], extension: Option<Kind>) -> Result<Kind> {
    refuse_strangers(lines)?;
    let first = lines[0].as_str();
    let first_row = data(lines).find(|line| !is_title(line));
    let is_made_of = |symbols: &str| first_row.is_some_and(|row| row.chars().all(|c| symbols.contains(c)));
    let has_line = |start: &str| lines.iter().any(|line| after(line, start).is_some());
    let has_runs = |line: &str| line.contains(['$', '!']) && line.len() > 1 && is_runs(line);
    let is_netpbm = |magic: &str| {
        ["P1", "P2", "P3", "P5", "P6", "P7"].iter().any(|known| known.eq_ignore_ascii_case(magic))
    };
    let life_extension =
        extension.filter(|kind| matches!(kind, Kind::Rle | Kind::Plaintext | Kind::Lif | Kind::Macrocell));
    let is_picture = first_row.is_none() || is_made_of(".Oo*Xx");
    let has_counts = is_made_of(".Oo*0123456789") && !is_made_of("0123456789");
    Ok(match life_extension {
        _ if after(first, "[M2]").is_some() => Kind::Macrocell,
        _ if first.split([' ', '\t', '#']).next().is_some_and(is_netpbm) => Kind::Pbm,
        _ if data(lines).next().is_some_and(is_moves) => Kind::Plaintext,
        _ if data(lines).any(|line| is_header(line) || has_runs(line)) => Kind::Rle,
        _ if after(first, "#Life 1.0").is_some() || is_picture && has_line("#P ") => Kind::Lif,
        _ if (is_picture || has_counts) && has_line("!") => Kind::Plaintext,
        Some(_) if is_made_of(".Oo*Xx") => Kind::Plaintext,
        Some(Kind::Lif) if first_row.is_some_and(|row| row.split_whitespace().count() == 2) => Kind::Lif,
        Some(kind) if !is_made_of("01#.,;\" \t") => kind,
        _ => Kind::Grid(None),
    })
}
