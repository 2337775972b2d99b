//! Checkpoints and attributes as they are stored. `notes/checkpoint-format.md` specifies them.

use super::schema::StoredCheckpoint;
use super::state::{Checkpoint, MadeByAttribute, to_restart};
use crate::base::{Error, Result, Within, checksum, say};
use crate::run::engine::Fingerprints;
use crate::store::storage::{Stamp, system};
use std::io::Read;
use std::path::Path;
use std::{fs, io};

const MAGIC: &str = "rowlife checkpoint";
const VERSION: &str = "1";
const ATTRIBUTE: &str = "user.rowlife";

/// The most text that a fingerprint takes, and more than all the rest usually does.
const FINGERPRINT_BYTES: usize = 21;
const USUAL_BYTES: usize = 64 << 10;

impl Checkpoint {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        // The text may take tens of megabytes, so its first line is filled in afterwards and it is never copied.
        let heading = |json: &[u8]| format!("{MAGIC} {VERSION} {}\n", sum_of(json)).into_bytes();
        let mut text = heading(b"");
        let start = text.len();
        let stats = &self.saved.position.stats;
        text.reserve(
            USUAL_BYTES + FINGERPRINT_BYTES * stats.fingerprints.iter().map(Fingerprints::len).sum::<usize>(),
        );
        serde_json::to_writer(&mut text, &StoredCheckpoint::from(self)).map_err(io::Error::from)?;
        let heading = heading(&text[start..]);
        text[..start].copy_from_slice(&heading);
        text.push(b'\n');
        Ok(text)
    }

    /// Returns whether a file starts as a checkpoint of any version does.
    pub fn is_one(path: &Path) -> bool {
        let mut head = [0; MAGIC.len()];
        path.is_file()
            && fs::File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
            && head == MAGIC.as_bytes()
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).cannot("read", path)?;
        Self::parse(&String::from_utf8_lossy(&bytes))
            .map_err(|cause| Error::data(say![(cause); (to_restart())]).within(path.display()))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (head, json) = text.trim_end().split_once('\n').unwrap_or_default();
        match head.strip_prefix(MAGIC).and_then(|rest| rest.trim().split_once(' ')) {
            Some((VERSION, sum)) if sum == sum_of(json.as_bytes()) => {}
            Some((VERSION, _)) | None => return Err("the checkpoint is damaged".into()),
            Some((version, _)) => {
                return Err(format!(
                    "the checkpoint has version {version}, and this rowlife reads version {VERSION}"
                ));
            }
        }
        let stored = serde_json::from_str::<StoredCheckpoint>(json);
        stored.map(Self::from).map_err(|cause| format!("the checkpoint is malformed: {cause}"))
    }
}

fn sum_of(json: &[u8]) -> String {
    format!("{:016x}", checksum(&[], json))
}

/// Returns the period with which a run stopped, if the file at `path` is as that run wrote it and has kept its attribute.
#[cfg(feature = "cli")]
pub(crate) fn recorded_period(path: &Path) -> Option<u64> {
    MadeByAttribute::of(path).filter(|attribute| Some(attribute.stamp) == Stamp::of(path))?.outcome.period
}

impl MadeByAttribute {
    /// Stores the attribute on a file. A file system that has no extended attributes keeps nothing.
    pub fn attach(&self, path: &Path) {
        system::set_attribute(path, ATTRIBUTE, &self.to_bytes());
    }

    /// Returns whether a file's file system would keep the attribute. It finds out by setting another attribute, and
    /// removing that.
    pub fn can_be_kept(path: &Path) -> bool {
        const PROBE: &str = "user.rowlife.probe";
        let is_kept = system::set_attribute(path, PROBE, b"");
        system::remove_attribute(path, PROBE);
        is_kept
    }

    pub fn of(path: &Path) -> Option<Self> {
        Self::parse(&system::attribute(path, ATTRIBUTE)?)
    }

    /// Returns whether the file that has this attribute is still as `run` left it.
    pub fn holds(&self, run: &str, path: &Path) -> bool {
        self.run == run && Some(self.stamp) == Stamp::of(path)
    }

    fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_first_release_stored_is_written_back_byte_for_byte() {
        let runs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/stored/v1-runs");
        let files = fs::read_dir(runs).unwrap().flat_map(|run| fs::read_dir(run.unwrap().path()).unwrap());
        let mut checked = 0;
        for path in files.map(|file| file.unwrap().path()) {
            let stored = fs::read(&path).unwrap();
            let again = match path.extension().and_then(|extension| extension.to_str()) {
                Some("checkpoint") => Checkpoint::read(&path).unwrap().to_bytes().unwrap(),
                Some("attribute") => MadeByAttribute::parse(&stored).unwrap().to_bytes(),
                _ => continue,
            };
            assert_eq!(String::from_utf8(again), String::from_utf8(stored));
            checked += 1;
        }
        assert_eq!(checked, 12);
    }
}
