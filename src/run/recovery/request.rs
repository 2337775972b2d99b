//! Telling one run from another. The texts here are stored in checkpoints and hashed into outputs, so their form
//! is fixed for good. `notes/checkpoint-format.md` specifies them.

use super::options::FileOptions;
use crate::base::{Message, Point, Region, Result, Size, Within, checksum, is_default, say};
use crate::run::engine::Goal;
use crate::store::board::{BoardInfo, Placement};
use crate::store::format::{Encoding, Input, Paste, Source};
use crate::store::storage::InFile;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The longest file that is identified by all of its bytes.
const WHOLE_FILE: u64 = 256 << 10;

/// A longer file is identified by 16 samples of 2048 bytes, since reading it all would cost a pass.
const SAMPLES: u64 = 16;
const SAMPLE_BYTES: u64 = 2048;

const ON_PLANE: &str = "--on-plane";
const UNTIL_STABLE: &str = "--until-stable --max-period ";

/// All that decides a run's results. How they are worked out is no part of it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RunIdentity {
    /// The text that [`identify`] gives for the input.
    pub input: String,
    pub start: BoardInfo,
    pub generations: u64,
    /// The options that change the result, each as its flag and its value.
    pub options: Vec<String>,
    /// The generations that the run was begun with, if it has been resumed with others. This is no part of its
    /// identity.
    #[serde(default, skip_serializing_if = "is_default")]
    pub first_length: Option<u64>,
}

impl RunIdentity {
    pub fn new(
        input: String,
        start: BoardInfo,
        goal: &Goal,
        files: &FileOptions,
        output: Option<&Encoding>,
    ) -> Self {
        let mut options = Vec::new();
        if files.in_place {
            options.push("--in-place".into());
        } else if let Some(Encoding { format, codec, .. }) = output {
            options.push(format!("--to {format} --codec {}", codec.name()));
        }
        if let Some(Region { x, y, size: Size { width, height } }) = goal.region {
            options.push(format!("--region {x},{y},{width}x{height}"));
        }
        if goal.is_on_plane() {
            options.push(ON_PLANE.into());
        }
        if let Some(path) = files.stats_file() {
            let name = path.file_name().unwrap_or_default().display();
            options.push(format!("--stats {name} --stats-every {}", goal.count_every));
        }
        if goal.counts_changes {
            options.push("--activity".into());
        }
        if let Some(path) = &files.census {
            options.push(format!("--census {}", path.file_name().unwrap_or_default().display()));
        }
        if let Some(period) = goal.longest_period {
            options.push(format!("{UNTIL_STABLE}{period}"));
        }
        if let Some(every) = goal.snapshot_every {
            options.push(format!("--keep-every {every}"));
        }
        Self { input, start, generations: goal.generations, options, first_length: None }
    }

    /// Gives a goal this run's choices, wherever the user has left them to the defaults. A checkpoint can then be
    /// continued by the command that began it, even if the defaults have changed.
    pub fn fill_in(&self, goal: &mut Goal) {
        let period = self.longest_period();
        if goal.has_default_period && period.is_some() {
            goal.longest_period = period;
        }
        if goal.region.is_some() {
            goal.on_plane.get_or_insert(self.options.iter().any(|option| option == ON_PLANE));
        }
    }

    /// Returns the longest period that the run watches for, if it watches.
    pub fn longest_period(&self) -> Option<u64> {
        self.options.iter().find_map(|option| option.strip_prefix(UNTIL_STABLE)?.parse().ok())
    }

    /// Adds the input's pasted patterns to the options, since they outlast an input that is overwritten.
    pub fn with_pastes_of(mut self, input: &Input) -> Result<Self> {
        self.options.extend(identify_pastes(input)?);
        Ok(self)
    }

    /// Returns a short name, which the output keeps.
    pub fn hash(&self) -> String {
        self.hash_with_length(self.generations)
    }

    /// Returns the name that the scratch boards keep, which stays the same if the run's length is changed.
    pub fn scratch_hash(&self) -> String {
        self.hash_with_length(self.first_length.unwrap_or(self.generations))
    }

    /// Returns the name of the run that is like this one, but has `generations`. A run in place has destroyed its
    /// input, so that is left out.
    pub fn hash_with_length(&self, generations: u64) -> String {
        let Self { start: BoardInfo { rule, edges, .. }, options, .. } = self;
        let input = if options.iter().any(|option| option == "--in-place") { "" } else { &self.input };
        let text = format!("{input}|{rule}|{edges}|{generations}|{}", options.join(" "));
        format!("{:016x}", checksum(&[], text.as_bytes()))
    }

    /// Returns how `saved` differs from this in anything but its length, if it does.
    pub fn difference(&self, saved: &Self) -> Option<Message> {
        Some(if self.start.rule != saved.start.rule {
            say!["another rule, "(saved.start.rule)]
        } else if self.start.edges != saved.start.edges {
            say!["other edges, "(saved.start.edges)]
        } else if self.input != saved.input || self.start != saved.start {
            say!["another input, or one that has changed since"]
        } else if self.options != saved.options {
            say!["other options (" (saved.options.join(" ")) ")"]
        } else {
            return None;
        })
    }
}

/// Returns text that differs between any two inputs. A pipe has none.
pub(super) fn identify(input: &Input) -> Result<Option<String>> {
    let cells = match &input.source {
        Source::Soup(soup) => soup.identity(),
        Source::Apgcode(code) => format!("apgcode {code}"),
        Source::Text(text) => format!("text {:016x}", checksum(&[], text.as_bytes())),
        Source::Cells(cells) => cells.identity(),
        Source::File(path) if path.is_file() => identify_file(path)?,
        Source::File(_) | Source::Stdin | Source::Rows(..) | Source::Open(..) => return Ok(None),
    };
    let Placement { size, at, tile, alive, .. } = input.placement;
    let size = size.map_or("None".into(), |Size { width, height }| format!("Some([{width}, {height}])"));
    let at = at.map_or("None".into(), |Point { x, y }| format!("Some([{x}, {y}])"));
    let alive = alive.map_or(String::new(), |shade| format!(" {shade}"));
    Ok(Some(format!("{cells} {size} {at} {tile}{alive}")))
}

/// Returns an option for each pattern that is pasted on an input.
fn identify_pastes(input: &Input) -> Result<Vec<String>> {
    let identify_one = |Paste { pattern, at: Point { x, y }, mode }: &Paste| {
        let words = identify(pattern)?.into_iter().chain(identify_pastes(pattern)?);
        Ok(format!("--paste ({})@{x},{y}:{mode}", words.collect::<Vec<_>>().join(" ")))
    };
    input.pastes.iter().map(identify_one).collect()
}

fn identify_file(path: &Path) -> Result<String> {
    let file = InFile::open_unmetered(path)?;
    let is_sampled = file.length > WHOLE_FILE;
    let step = if is_sampled { file.length / SAMPLES } else { WHOLE_FILE };
    let sample = if is_sampled { SAMPLE_BYTES } else { WHOLE_FILE };
    let mut sum = 0;
    for start in (0..file.length).step_by(step as usize) {
        sum = checksum(&[sum], &file.read(start..file.length.min(start + sample)).cannot("read", path)?);
    }
    let changed = path.metadata()?.modified().ok().filter(|_| is_sampled);
    let changed =
        changed.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok()).unwrap_or_default();
    Ok(format!("file {} {sum:016x} {}", file.length, changed.as_nanos()))
}
