//! Telling a format from the start of a file.

use super::grid::is_title;
use super::pattern::{Parser, Pattern};
use super::text::{TextFile, after};
use super::{Kind, grid, header, lif, macrocell, npy, pbm, plaintext, puzzle, rle};
use crate::error::{Error, Result};

/// The container that these bytes begin, if they say.
pub(super) fn container(head: &[u8]) -> Option<Kind> {
    match head {
        _ if head.starts_with(header::MAGIC) => Some(Kind::Board),
        _ if head.starts_with(npy::MAGIC) => Some(Kind::Npy),
        [b'P', b'4', b' ' | b'\t' | b'\r' | b'\n' | b'#', ..] if pbm::parse_header(head).is_ok() => {
            Some(Kind::Pbm)
        }
        _ => None,
    }
}

/// Reads a text file. A format that the user gave is obeyed; an extension only settles doubts.
pub(super) fn read_text(
    file: TextFile,
    given: Option<Kind>,
    extension: Option<Kind>,
    memory: u64,
) -> Result<Pattern> {
    let (mut text, mut lines) = (file.open()?, Vec::new());
    // Comments can be long, so only the other lines count towards the sample.
    let mut sampled = 0;
    text.skip_space()?;
    while sampled < 600 && lines.len() < 100_000 && !text.available()?.is_empty() {
        let ahead = text.available()?;
        let is_long = ahead.len() > 4096 && !ahead[..4096].contains(&b'\n') && !ahead.starts_with(b"#C");
        let line = if is_long {
            String::from_utf8_lossy(&ahead[..4096]).into_owned()
        } else {
            text.line()?.map(|line| line.text).unwrap_or_default()
        };
        let line: String = line.trim().chars().take(4096).collect();
        sampled += if is_long { 600 } else { usize::from(!is_comment(&line)) };
        lines.push(line);
    }
    let Some(first) = lines.first() else { return Err(Error::data("it is empty")) };
    let parser: Parser = match given.map_or_else(|| kind_of(&lines, extension), Ok)? {
        Kind::Lif => return lif::read(&mut file.open()?, memory),
        Kind::Macrocell => return macrocell::read(&mut file.open()?, memory),
        Kind::Rle => rle::parse,
        Kind::Plaintext => plaintext::parse,
        Kind::Pbm if after(first, "P1").is_some() => pbm::parse_plain,
        Kind::Pbm => {
            return Err(Error::data(
                "it is not a P1 or P4 bitmap; turn greys and colours to black and white first",
            ));
        }
        _ if is_puzzle(&lines) => puzzle::parse,
        _ => grid::parse,
    };
    Pattern::survey(file, parser)
}

fn is_comment(line: &str) -> bool {
    line.starts_with('!') || line.starts_with('#') && line.contains(|c: char| !"#. \t,;".contains(c))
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
            || line.contains("= golly()")
    })
}

fn kind_of(lines: &[String], extension: Option<Kind>) -> Result<Kind> {
    let first = lines[0].as_str();
    let data: Vec<&str> =
        lines.iter().map(String::as_str).filter(|line| !line.is_empty() && !is_comment(line)).collect();
    let rows: Vec<&str> = data.iter().copied().skip_while(|line| is_title(line)).collect();
    let any = |test: fn(&str) -> bool| lines.iter().any(|line| test(line));
    let is_picture = rows.first().is_none_or(|row| row.chars().all(|c| ".Oo*".contains(c)));
    let is_life_extension =
        matches!(extension, Some(Kind::Rle | Kind::Plaintext | Kind::Lif | Kind::Macrocell));
    let is_runs = |line: &&str| line.contains(['$', '!']) && line.len() > 1 && rle::is_data(line);
    Ok(if after(first, "[M2]").is_some() {
        Kind::Macrocell
    } else if first.starts_with(['P', 'p'])
        && first[1..].starts_with(['1', '2', '3', '5', '6', '7'])
        && first[2..].chars().next().is_none_or(|c| " \t#".contains(c))
        && !is_title(first.split('#').next().unwrap_or(first))
    {
        Kind::Pbm
    } else if data.iter().take(8).any(|line| rle::is_header(line)) || data.iter().any(is_runs) {
        Kind::Rle
    } else if after(first, "#Life").is_some_and(|version| version.trim().starts_with("1.0"))
        || is_picture && any(|line| line.starts_with("#P "))
    {
        Kind::Lif
    } else if after(first, "#MCell").is_some() {
        return Err(Error::data(
            "it is an MCell file, which rowlife does not read; save it from Golly as RLE",
        ));
    } else if first.starts_with("PK\x03\x04") {
        return Err(Error::data("it is a ZIP archive; unpack the pattern from it"));
    } else if is_script(lines) {
        return Err(Error::data("it is a script, not a pattern; run it in Golly, and save the result"));
    } else if first.contains(|c: char| c.is_control() && c != '\t')
        || matches!(extension, Some(Kind::Board | Kind::Npy)) && rows.is_empty()
    {
        return Err(Error::data(
            "it is in no format that rowlife knows; for a headerless file, give --from raw or --from bits, and --size",
        ));
    } else if is_picture && (any(|line| line.starts_with('!')) || is_life_extension && !rows.is_empty()) {
        Kind::Plaintext
    } else {
        let is_grid = rows.first().is_some_and(|row| row.chars().all(|c| "01#.,; \t".contains(c)));
        let is_pair = rows.first().is_some_and(|row| row.split_whitespace().count() == 2);
        match extension {
            Some(Kind::Lif) if is_pair => Kind::Lif,
            Some(kind) if is_life_extension && !is_grid => kind,
            _ => Kind::Grid(None),
        }
    })
}
