//! What a resumed run is told. It names only bytes that were synced before it was written.

use super::Run;
use super::stats::Ledger;
use crate::board::BoardInfo;
use crate::crc::checksum;
use crate::error::{Error, Result, Within};
use crate::format::{Header, Target};
use crate::pass::Tally;
use crate::rows::Summary;
use crate::storage::Storage;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::{Path, PathBuf};

const MAGIC: &str = "rowlife checkpoint";
const VERSION: &str = "1";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub request: Request,
    /// Whether the run was allowed to replace its outputs.
    pub force: bool,
    /// Unless it is the checkpoint's own folder, which may then be moved.
    pub scratch: Option<PathBuf>,
    pub position: Position,
    /// The pass that starts from there, if part of it is done.
    pub flight: Option<Flight>,
    /// Set when only the publishing of the files is left.
    pub outcome: Option<Outcome>,
}

/// All that decides a run's results. How they are worked out is no part of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Request {
    pub input: String,
    pub start: BoardInfo,
    pub generations: u64,
    /// Each as its flag, with its value.
    pub options: Vec<String>,
}

impl Request {
    pub fn new(run: &Run, input: String, start: BoardInfo, target: Option<&Target>) -> Self {
        let name = |path: &PathBuf| path.file_name().unwrap_or_default().display().to_string();
        let options = [
            run.in_place.then(|| "--in-place".into()),
            target
                .filter(|_| !run.in_place)
                .map(|target| format!("--to {} --codec {}", target.format, target.codec.name())),
            run.region.map(|region| format!("--region {region}")),
            run.stats
                .as_ref()
                .map(|path| format!("--stats {} --stats-every {}", name(path), run.stats_every)),
            run.longest_period.map(|period| format!("--until-stable --max-period {period}")),
            run.keep_every.map(|every| format!("--keep-every {every}")),
        ];
        Self { input, start, generations: run.generations, options: options.into_iter().flatten().collect() }
    }

    /// A short name, which the output keeps. A run in place has destroyed its input, so that is left out.
    pub fn job(&self, in_place: bool) -> String {
        let BoardInfo { rule, edges, .. } = self.start;
        let text = format!(
            "{}|{rule}|{edges}|{}|{}",
            if in_place { "" } else { &self.input },
            self.generations,
            self.options.join(" ")
        );
        format!("{:016x}", checksum(&[], text.as_bytes()))
    }

    /// How `saved` differs from this, if it does.
    pub fn difference(&self, saved: &Self) -> Option<String> {
        let ours = self.start;
        let theirs = saved.start;
        Some(if ours.rule != theirs.rule {
            format!("another rule, {}", theirs.rule)
        } else if ours.edges != theirs.edges {
            format!("other edges, {}", theirs.edges)
        } else if self.input != saved.input || ours != theirs {
            "another input, or one that has changed since".into()
        } else if self.generations != saved.generations {
            format!("another length, -n {}", saved.generations)
        } else if self.options != saved.options {
            format!("other options, `{}`", saved.options.join(" "))
        } else {
            return None;
        })
    }
}

/// A run between two passes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Position {
    /// The part of the board that still matters.
    #[serde(rename = "state")]
    pub info: BoardInfo,
    /// Whether, on the infinite plane, that is its bounding box.
    pub is_trimmed: bool,
    pub home: Home,
    /// The generation to stop at, which finding a cycle brings forward.
    pub end: u64,
    pub ledger: Ledger,
}

/// Where a board's cells are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Home {
    Input,
    /// The input, which is being overwritten, with the header that it had if it had one.
    InPlace(Option<Header>),
    /// One of the two scratch boards.
    Scratch(u8),
    /// In bands, one in each rank's scratch board of this number.
    Bands {
        slot: u8,
        ranks: u64,
    },
    /// Nowhere that a checkpoint can name.
    Memory,
}

/// A pass that has finished its rows above `row`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flight {
    pub k: u64,
    pub row: u64,
    pub tally: Tally,
    /// The codec of the scratch board that it writes, if it writes one.
    pub scratch_codec: Option<String>,
    /// In place, the finished rows that may be only in the journal.
    pub segments: Vec<Range<u64>>,
}

/// The board that a run ended with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    #[serde(rename = "state")]
    pub info: BoardInfo,
    pub summary: Summary,
    pub period: Option<u64>,
}

impl Checkpoint {
    pub fn save(&self, storage: &Storage, path: &Path) -> Result<()> {
        let json = serde_json::to_string(self).map_err(std::io::Error::from).cannot("write", path)?;
        storage.replace(
            path,
            format!("{MAGIC} {VERSION} {:016x}\n{json}\n", checksum(&[], json.as_bytes())).as_bytes(),
        )
    }

    pub fn load(path: &Path) -> Result<Option<Self>> {
        let text = match std::fs::read(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            result => String::from_utf8_lossy(&result.cannot("read", path)?).into_owned(),
        };
        let unusable = |cause: &str| {
            Error::data(format!("{}: {cause}; to start again, give --force without --resume", path.display()))
        };
        let (head, json) = text.trim_end().split_once('\n').unwrap_or_default();
        match head.strip_prefix(MAGIC).and_then(|rest| rest.trim().split_once(' ')) {
            Some((VERSION, sum)) if sum == format!("{:016x}", checksum(&[], json.as_bytes())) => {
                serde_json::from_str(json)
                    .map(Some)
                    .map_err(|error| unusable(&format!("the checkpoint is malformed: {error}")))
            }
            Some((VERSION, _)) | None => Err(unusable("the checkpoint is damaged")),
            Some((version, _)) => Err(unusable(&format!(
                "the checkpoint has version {version}, and this rowlife reads version {VERSION}"
            ))),
        }
    }
}
