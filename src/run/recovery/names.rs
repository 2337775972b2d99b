//! Every path that a run will use is worked out before it starts, and refused if it clashes or cannot be used.

use super::checkpointer::Checkpointer;
use super::files::{WorkingFiles, all_beside, checkpoint_of, partial_snapshot};
use super::options::FileOptions;
use super::overwritten::check_writable;
use super::publisher::Publisher;
use crate::base::{Error, Result, Setting, Within, reject_if, say};
use crate::store::format::Input;
use crate::store::storage::{is_same_path, partial, through_link};
use std::io;
use std::path::{Path, PathBuf};

/// The files that the user has named, with their links followed.
pub(super) struct Named {
    /// The inputs, but for one that is overwritten in place.
    pub inputs: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub stats: Option<PathBuf>,
    pub census: Option<PathBuf>,
}

impl Named {
    pub fn by(input: &Input, options: &FileOptions) -> Result<Self> {
        let mut inputs: Vec<PathBuf> = input.paths().into_iter().map(through_link).collect();
        let mut output = options.resolved_output()?.and_then(|output| output.file().map(Path::to_owned));
        if options.in_place {
            output = inputs.pop();
            output.as_deref().map_or(Ok(()), check_writable)?;
        }
        let stats = options.stats_file().map(through_link);
        Ok(Self { inputs, output, stats, census: options.census.as_deref().map(through_link) })
    }

    /// Returns the outputs, with the main one first.
    pub fn outputs(&self) -> Vec<&Path> {
        self.output.iter().chain(&self.stats).chain(&self.census).map(PathBuf::as_path).collect()
    }

    fn all(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path).chain(self.outputs())
    }

    /// Refuses to use one name for two files, among the named files and the working files beside them.
    pub fn check(&self) -> Result<()> {
        let [board, stats, census] =
            [(&self.output, "the board"), (&self.stats, "the statistics"), (&self.census, "the census")];
        for ((first, first_name), (second, second_name)) in [(stats, board), (census, board), (census, stats)]
        {
            let is_same = first.as_ref().zip(second.as_ref()).is_some_and(|(a, b)| is_same_path(a, b));
            reject_if!(is_same, "{first_name} and {second_name} cannot go to the same file");
        }
        for (setting, path) in [(Setting::Stats, &self.stats), (Setting::Census, &self.census)] {
            if let Some(path) = path.as_ref().filter(|path| path.exists() && !path.is_file()) {
                return Err(Error::usage(
                    say![(setting) " needs an ordinary file, which " (path.display()) " is not"],
                ));
            }
        }
        let outputs = self.outputs();
        if let Some(input) =
            self.inputs.iter().find(|input| outputs.iter().any(|output| is_same_path(input, output)))
        {
            return Err(Error::refused(say![
                "the output is the same file as the input, " (input.display());
                "choose another name, or use " InPlace
            ]));
        }
        let working = all_beside(&outputs);
        let is_used_twice =
            |name: &&PathBuf| working.iter().filter(|other| is_same_path(name, other)).count() > 1;
        if let Some(name) = working.iter().find(is_used_twice) {
            return Err(clash(name, "two of this run's working files"));
        }
        self.refuse_any(
            |path| working.iter().any(|name| is_same_path(path, name)),
            "one of this run's working files",
        )
    }

    pub fn check_scratch(&self, files: &WorkingFiles) -> Result<()> {
        self.refuse_any(|path| files.is_scratch(path), "one of this run's working files")
    }

    pub fn check_snapshots(&self, publisher: &Publisher) -> Result<()> {
        self.refuse_any(|path| publisher.is_snapshot(path), "one of this run's snapshots")
    }

    fn refuse_any(&self, is_taken: impl Fn(&Path) -> bool, owner: &str) -> Result<()> {
        self.all().find(|path| is_taken(path)).map_or(Ok(()), |path| Err(clash(path, owner)))
    }
}

fn clash(path: &Path, owner: &str) -> Error {
    Error::refused(format!("{} has the name of {owner}; choose another name", path.display()))
}

/// Refuses a name that would prove too long only when the work was done.
pub(super) fn check_lengths(publisher: &Publisher, checkpointer: Option<&Checkpointer>) -> Result<()> {
    let outputs = publisher.files();
    let mut names: Vec<PathBuf> = outputs.iter().map(|output| partial(output)).collect();
    let may_checkpoint =
        checkpointer.is_some_and(|checkpointer| checkpointer.is_enabled() || outputs.len() > 1);
    if let Some(main_output) = outputs.last().filter(|_| may_checkpoint) {
        names.push(partial(&checkpoint_of(main_output)));
    }
    if let Some((output, (_, snapshot))) =
        publisher.output_file().zip(publisher.snapshots(publisher.last_generation).next())
    {
        names.extend([partial_snapshot(output), snapshot]);
    }
    names.iter().try_for_each(|name| check_length(name))
}

pub(super) fn check_length(name: &Path) -> Result<()> {
    match name.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::InvalidFilename => {
            Err(Error::refused("the name is too long; give the output a shorter one")).cannot("make", name)
        }
        _ => Ok(()),
    }
}
