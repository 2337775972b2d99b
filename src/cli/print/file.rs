//! Writing an output that is not a board, such as a chart, a table or a picture. A file appears whole or not at all.

use super::streams::write_out;
use crate::base::{Error, Result, Within, reject_if, say};
use crate::cli::options::is_pipe;
use crate::store::storage::{Storage, folder_of, is_same_path, through_link};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempPath};

/// The bytes of lines that are written at a time.
const BUFFER_BYTES: usize = 64 << 10;

/// A small output that may be written. Until it is, nothing of it is on the disk.
pub enum SmallOutput {
    Stdout,
    File { path: PathBuf, force: bool },
}

impl SmallOutput {
    /// Reserves `path` before the work starts. It fails if `path` could not be written afterwards, or is the
    /// same file as one of `others`.
    pub fn reserve(path: &Path, force: bool, others: &[&Path]) -> Result<Self> {
        if is_pipe(path) {
            return Ok(Self::Stdout);
        }
        let target = through_link(path);
        if let Some(other) = others.iter().find(|other| is_same_path(&through_link(other), &target)) {
            let cause = format!("it is the same file as {}; choose another name", other.display());
            return Err(Error::refused(cause)).cannot("write", path);
        }
        temporary_file(&target, force).cannot("write", &target)?;
        Storage::default().sync_name(&target)?;
        Ok(Self::File { path: target, force })
    }

    /// Reserves each of `paths` that is given. None may be the same file as another, or as one of `inputs`.
    pub fn reserve_each<const N: usize>(
        paths: [&Option<PathBuf>; N],
        force: bool,
        inputs: &[&Path],
    ) -> Result<[Option<Self>; N]> {
        let mut taken = inputs.to_vec();
        let mut outputs = [const { None }; N];
        for (path, output) in paths.into_iter().zip(&mut outputs) {
            *output = path.as_deref().map(|path| Self::reserve(path, force, &taken)).transpose()?;
            taken.extend(path.as_deref());
        }
        Ok(outputs)
    }

    /// Returns the one of two outputs that goes to standard output, if either does. Each comes with its flag.
    pub fn piped_of<'a>(outputs: [(&str, &'a Option<PathBuf>); 2]) -> Result<Option<&'a Path>> {
        let [first_flag, second_flag] = outputs.map(|(flag, _)| flag);
        let [first, second] = outputs.map(|(_, path)| path.as_deref().filter(|path| is_pipe(path)));
        reject_if!(
            first.is_some() && second.is_some(),
            "{first_flag} and {second_flag} cannot both go to standard output"
        );
        Ok(first.or(second))
    }

    /// Refuses a name that promises another format than SVG. `what` names the picture in the message.
    pub fn check_is_svg(path: &Path, what: &str) -> Result<()> {
        let is_svg = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
        reject_if!(!is_svg && !is_pipe(path), "{what} is SVG, so " (path.display()) " should end in .svg");
        Ok(())
    }

    /// Writes several outputs. One for standard output goes last, since its reader may end the command.
    pub fn write_all(mut outputs: Vec<(Self, Vec<u8>)>) -> Result<()> {
        outputs.sort_by_key(|(output, _)| matches!(output, Self::Stdout));
        outputs.into_iter().try_for_each(|(output, bytes)| output.write(&bytes))
    }

    pub fn write(self, bytes: &[u8]) -> Result<()> {
        let Self::File { path, force } = self else { return write_out(bytes) };
        Storage::default().replace_through(
            &temporary_file(&path, force).cannot("write", &path)?,
            &path,
            bytes,
        )
    }
}

/// An output of lines that may be too many to hold in memory. A file's lines wait in one that has no name, so that even a
/// kill leaves nothing behind.
pub struct GrowingOutput {
    output: SmallOutput,
    waiting: Option<File>,
    buffer: Vec<u8>,
}

impl GrowingOutput {
    /// Starts `output` with a heading, if there is an output.
    pub fn start(output: Option<SmallOutput>, heading: &str) -> Result<Option<Self>> {
        let Some(output) = output else { return Ok(None) };
        let waiting = match &output {
            SmallOutput::Stdout => None,
            SmallOutput::File { path, .. } => {
                Some(tempfile::tempfile_in(folder_of(path)).cannot("write", path)?)
            }
        };
        Ok(Some(Self { output, waiting, buffer: format!("{heading}\n").into() }))
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self.output, SmallOutput::Stdout)
    }

    pub fn add_line(&mut self, line: impl Display) -> Result<()> {
        writeln!(self.buffer, "{line}")?;
        if self.buffer.len() < BUFFER_BYTES { Ok(()) } else { self.flush() }
    }

    /// Writes the last lines, and gives a file its name.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        let (SmallOutput::File { path, force }, Some(mut lines)) = (self.output, self.waiting) else {
            return Ok(());
        };
        let partial = temporary_file(&path, force).cannot("write", &path)?;
        let mut copy = || lines.rewind().and_then(|()| io::copy(&mut lines, &mut File::create(&partial)?));
        copy().cannot("write", &path)?;
        Storage::default().replace_through(&partial, &path, &[])
    }

    fn flush(&mut self) -> Result<()> {
        match (&self.output, &mut self.waiting) {
            (SmallOutput::File { path, .. }, Some(file)) => {
                file.write_all(&self.buffer).cannot("write", path)?
            }
            _ => write_out(&self.buffer)?,
        }
        self.buffer.clear();
        Ok(())
    }
}

/// Makes an empty file beside `path`, if `path` is free or may be replaced.
fn temporary_file(path: &Path, force: bool) -> Result<TempPath> {
    match path.symlink_metadata() {
        Ok(old) if force && old.is_file() => {}
        Ok(_) => {
            return Err(Error::already_exists(say!["it already exists"; "give " Force " to replace a file"]));
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    // The full error would name the temporary file.
    let file = NamedTempFile::new_in(folder_of(path)).map_err(|error| io::Error::from(error.kind()))?;
    Ok(file.into_temp_path())
}
