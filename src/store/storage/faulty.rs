//! A disk for tests, which fails at a chosen call, and can then lose whatever was not synced.

use super::disk::{Disk, OpenMode, RealDisk};
use crate::base::lock;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// One call fails, as on a full disk, and the program carries on.
    Error,
    /// One read fails.
    ReadError,
    /// A write is torn and the program dies, but the system keeps everything.
    Kill,
    /// The power goes, and with it all unsynced data and names.
    ForgetAll,
    /// Names reached the disk, but unsynced data did not.
    ForgetData,
    /// Data reached the disk, but unsynced names did not.
    ForgetNames,
    /// Files have their new lengths, but only every other unsynced sector.
    ForgetSome,
}

impl Fault {
    pub const ALL: [Self; 7] = [
        Self::Error,
        Self::ReadError,
        Self::Kill,
        Self::ForgetAll,
        Self::ForgetData,
        Self::ForgetNames,
        Self::ForgetSome,
    ];
}

/// A disk that watches one folder, and fails at one call.
pub struct FaultyDisk {
    folder: PathBuf,
    fault: Fault,
    fails_at: usize,
    /// A listener that is given the number of each call, just before it.
    before_call: Box<dyn Fn(usize) + Send + Sync>,
    state: Mutex<DiskState>,
}

#[derive(Default)]
struct DiskState {
    calls: usize,
    /// Each file by its inode: the file, held open so that its number is not used again, and its synced bytes.
    files: HashMap<u64, (File, Vec<u8>)>,
    synced_names: HashMap<PathBuf, u64>,
}

fn contents(file: &File) -> Vec<u8> {
    let mut bytes = vec![0; file.metadata().unwrap().len() as usize];
    file.read_exact_at(&mut bytes, 0).unwrap();
    bytes
}

fn names(folder: &Path) -> HashMap<PathBuf, u64> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().extension().is_none_or(|end| end != "lock"));
    entries.map(|entry| (entry.path(), entry.metadata().unwrap().ino())).collect()
}

impl FaultyDisk {
    pub fn new(folder: &Path, fault: Fault, fails_at: usize) -> Self {
        let synced_names = names(folder);
        let hold =
            |(path, inode): (&PathBuf, &u64)| (*inode, (File::open(path).unwrap(), fs::read(path).unwrap()));
        let state =
            Mutex::new(DiskState { calls: 0, files: synced_names.iter().map(hold).collect(), synced_names });
        Self { folder: folder.into(), fault, fails_at, before_call: Box::new(|_| {}), state }
    }

    /// Creates a disk that never fails.
    pub fn sound(folder: &Path) -> Self {
        Self::new(folder, Fault::Kill, usize::MAX / 2)
    }

    pub fn before_each_call(self, listener: impl Fn(usize) + Send + Sync + 'static) -> Self {
        Self { before_call: Box::new(listener), ..self }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn has_failed(&self) -> bool {
        lock(&self.state).calls > self.fails_at
    }

    /// Leaves the folder as it would be found afterwards.
    pub fn restart(&self) {
        if matches!(self.fault, Fault::Error | Fault::ReadError | Fault::Kill) {
            return;
        }
        let state = lock(&self.state);
        let now = names(&self.folder);
        let kept = if matches!(self.fault, Fault::ForgetAll | Fault::ForgetNames) {
            &state.synced_names
        } else {
            &now
        };
        let survivor = |inode: &u64| {
            let (file, synced) = &state.files[inode];
            let mut bytes = if matches!(self.fault, Fault::ForgetAll | Fault::ForgetData) {
                synced.clone()
            } else {
                contents(file)
            };
            for (i, sector) in
                bytes.chunks_mut(512).enumerate().step_by(2).filter(|_| self.fault == Fault::ForgetSome)
            {
                let old = synced.get(512 * i..).unwrap_or_default();
                let (overwritten, added) = sector.split_at_mut(sector.len().min(old.len()));
                overwritten.copy_from_slice(&old[..overwritten.len()]);
                added.fill(0);
            }
            bytes
        };
        let survivors: HashMap<_, _> = kept.iter().map(|(path, inode)| (path, survivor(inode))).collect();
        now.keys().filter(|path| !kept.contains_key(*path)).for_each(|path| fs::remove_file(path).unwrap());
        for (path, bytes) in
            survivors.into_iter().filter(|(path, bytes)| fs::read(path).ok().as_ref() != Some(bytes))
        {
            let modified = state.files[&kept[path]].0.metadata().unwrap().modified().unwrap();
            fs::write(path, bytes).unwrap();
            File::open(path).unwrap().set_modified(modified).unwrap();
        }
    }

    /// Counts a call and makes it. `action` is told whether this is the call that fails, in which case it may do part
    /// of its work.
    fn call<T>(&self, action: impl FnOnce(&mut DiskState, bool) -> io::Result<T>) -> io::Result<T> {
        let mut state = lock(&self.state);
        if self.fault == Fault::ReadError {
            return action(&mut state, false);
        }
        state.calls += 1;
        if state.calls > self.fails_at + 1 && self.fault != Fault::Error {
            return Err(io::Error::other("the machine is down"));
        }
        let fails = state.calls == self.fails_at + 1;
        (self.before_call)(state.calls - 1);
        action(&mut state, fails)
    }

    fn whole<T>(&self, action: impl FnOnce(&mut DiskState) -> io::Result<T>) -> io::Result<T> {
        self.call(|state, fails| if fails { Err(io::ErrorKind::StorageFull.into()) } else { action(state) })
    }
}

impl Disk for FaultyDisk {
    fn read_at(&self, file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if self.fault == Fault::ReadError {
            let mut state = lock(&self.state);
            state.calls += 1;
            if state.calls == self.fails_at + 1 {
                return Err(io::Error::from_raw_os_error(libc::EIO));
            }
        }
        RealDisk.read_at(file, offset, buffer)
    }

    fn open(&self, path: &Path, mode: OpenMode) -> io::Result<File> {
        self.whole(|state| {
            // Nothing is really synced.
            let file = RealDisk.open(path, if mode == OpenMode::New { mode } else { OpenMode::Existing })?;
            state.files.entry(file.metadata()?.ino()).or_insert((file.try_clone()?, Vec::new()));
            Ok(file)
        })
    }

    fn write_at(&self, file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.call(|_, fails| {
            RealDisk.write_at(file, offset, &bytes[..if fails { bytes.len() / 2 } else { bytes.len() }])?;
            if fails { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
        })
    }

    fn set_len(&self, file: &File, length: u64) -> io::Result<()> {
        self.whole(|_| RealDisk.set_len(file, length))
    }

    fn sync(&self, file: &File) -> io::Result<()> {
        self.whole(|state| {
            state.files.entry(file.metadata()?.ino()).and_modify(|(file, synced)| *synced = contents(file));
            Ok(())
        })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.whole(|_| RealDisk.rename(from, to))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.whole(|_| RealDisk.remove(path))
    }

    fn sync_folder(&self, _folder: &Path) -> io::Result<()> {
        self.whole(|state| {
            state.synced_names = names(&self.folder);
            Ok(())
        })
    }
}
