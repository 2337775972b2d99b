//! Writing past the page cache, which takes only whole pages from aligned memory.

use crate::store::storage::{Disk, explain_direct, system};
use memmap2::MmapMut;
use std::fs::File;
use std::io::{self, IoSlice};
use std::ops::Range;
use std::path::Path;

/// The size of the buffer for bytes that must be copied before they are written.
const STAGING_BYTES: usize = 4 << 20;

/// The fewest pages that are worth writing from where they lie.
const LEAST_LENT_PAGES: usize = 8;

pub(super) struct DirectFile {
    file: File,
    page: usize,
    /// Bytes that wait to make up whole pages.
    staging: MmapMut,
    filled: usize,
}

enum Pages<'a> {
    Staged(Range<usize>),
    Lent(&'a [u8]),
}

impl DirectFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = system::open_direct(path, File::options().write(true)).map_err(explain_direct)?;
        Ok(Self {
            file,
            page: system::direct_alignment() as usize,
            staging: MmapMut::map_anon(STAGING_BYTES)?,
            filled: 0,
        })
    }

    /// Takes `runs` of bytes, writes pages from `offset` on as they fill, and returns the number of bytes written.
    ///
    /// A run that lies in memory as it will in the file is written from there, but for the part pages at its ends.
    pub fn write<'a>(
        &mut self,
        disk: &dyn Disk,
        offset: u64,
        runs: impl Iterator<Item = &'a [u8]>,
    ) -> io::Result<u64> {
        let mut written = 0;
        let mut pages = Vec::new();
        let mut listed = 0;
        for mut bytes in runs {
            while !bytes.is_empty() {
                let to_boundary = self.filled.wrapping_neg() % self.page;
                let can_lend = bytes.len() >= LEAST_LENT_PAGES * self.page
                    && (bytes.as_ptr().addr() + to_boundary).is_multiple_of(self.page);
                if can_lend && to_boundary == 0 {
                    let (whole, rest) = bytes.split_at(bytes.len() / self.page * self.page);
                    pages.extend([Pages::Staged(listed..self.filled), Pages::Lent(whole)]);
                    listed = self.filled;
                    bytes = rest;
                    continue;
                }
                let room = if can_lend { to_boundary } else { STAGING_BYTES - self.filled };
                let (staged, rest) = bytes.split_at(bytes.len().min(room));
                self.staging[self.filled..][..staged.len()].copy_from_slice(staged);
                self.filled += staged.len();
                bytes = rest;
                if self.filled == STAGING_BYTES {
                    written += self.write_pages(
                        disk,
                        offset + written,
                        std::mem::take(&mut pages),
                        std::mem::take(&mut listed),
                    )?;
                }
            }
        }
        if !pages.is_empty() {
            written += self.write_pages(disk, offset + written, pages, listed)?;
        }
        Ok(written)
    }

    /// Writes every whole page that is waiting. It returns their length, and the bytes that are left over.
    pub fn drain(&mut self, disk: &dyn Disk, offset: u64) -> io::Result<(u64, Vec<u8>)> {
        let written = self.write_pages(disk, offset, Vec::new(), 0)?;
        Ok((written, self.staging[..std::mem::take(&mut self.filled)].to_vec()))
    }

    /// Writes `pages`, which cover the first `listed` staged bytes, and then the other whole pages that are staged.
    fn write_pages(
        &mut self,
        disk: &dyn Disk,
        offset: u64,
        mut pages: Vec<Pages<'_>>,
        listed: usize,
    ) -> io::Result<u64> {
        let whole = self.filled / self.page * self.page;
        pages.push(Pages::Staged(listed..whole));
        let slices = pages.into_iter().map(|pages| match pages {
            Pages::Staged(bytes) => &self.staging[bytes],
            Pages::Lent(bytes) => bytes,
        });
        let mut slices: Vec<IoSlice<'_>> =
            slices.filter(|bytes| !bytes.is_empty()).map(IoSlice::new).collect();
        let length = slices.iter().map(|slice| slice.len() as u64).sum();
        disk.write_gathered(&self.file, offset, &mut slices).map_err(explain_direct)?;
        self.staging.copy_within(whole..self.filled, 0);
        self.filled -= whole;
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::step::rows::ByteBuffer;
    use crate::store::storage::RealDisk;

    #[test]
    fn runs_that_lie_as_in_the_file_are_not_copied_and_any_mixture_arrives_whole() {
        let mut rng = fastrand::Rng::with_seed(0);
        for placed_share in [1.0, 0.5, 0.0] {
            let file = tempfile::NamedTempFile::new().unwrap();
            let staging = MmapMut::map_anon(STAGING_BYTES).unwrap();
            let mut direct = DirectFile { file: file.reopen().unwrap(), page: 4096, staging, filled: 0 };
            let mut expected = Vec::<u8>::new();
            let mut buffers = Vec::new();
            for _ in 0..60 {
                let offset = expected.len() as u64 + u64::from(rng.f64() >= placed_share);
                let mut buffer = ByteBuffer::placed(Vec::new(), offset, rng.usize(40_000..300_000));
                rng.fill(buffer.bytes_mut());
                expected.extend(buffer.bytes());
                buffers.push(buffer);
            }
            let mut offset = 0;
            for buffers in buffers.chunks(7) {
                offset += direct.write(&RealDisk, offset, buffers.iter().map(ByteBuffer::bytes)).unwrap();
            }
            let (_, rest) = direct.drain(&RealDisk, offset).unwrap();
            assert!([std::fs::read(file.path()).unwrap(), rest].concat() == expected);
            assert_eq!(direct.staging[16 * 4096..].iter().all(|byte| *byte == 0), placed_share == 1.0);
        }
    }
}
