//! Who owns which rows, and putting a band together with its halos.

use super::comm::Comm;
use crate::base::{Error, Phase, Result, Size, overlap, rows_within};
use crate::step::rows::{RowBuffer, RowReader, RowSource, RowsMut};
use crate::store::board::Context;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(super) struct Bands {
    pub size: Size,
    pub wraps_y: bool,
    pub ranks: u64,
}

impl Bands {
    /// Returns the rows at whose multiples bands end. So do the blocks of every file that ranks write.
    pub fn unit(self) -> u64 {
        rows_within(self.size.height / (32 * self.ranks), 1).min(4096)
    }

    /// Returns the rows of a rank's band. It may be empty if there are more ranks than rows.
    pub fn of(self, rank: u64) -> Range<u64> {
        let units = u128::from(self.size.height.div_ceil(self.unit()));
        let edge = |rank: u64| {
            ((units * u128::from(rank)).div_ceil(self.ranks.into()) as u64 * self.unit())
                .min(self.size.height)
        };
        edge(rank)..edge(rank + 1)
    }

    pub fn size_of(self, rank: u64) -> Size {
        let rows = self.of(rank);
        Size::new(self.size.width, rows.end - rows.start)
    }

    /// Returns the rows of `owner`'s band that `rank` needs for a pass. A band thinner than k is needed whole, and
    /// so is part of the next.
    fn needs(self, rank: u64, owner: u64, k: u64) -> Vec<Range<u64>> {
        let band = self.of(rank);
        let height = self.size.height;
        let start = band.start as i64 - k as i64;
        let end = (band.end + k) as i64;
        let cone = match self.wraps_y {
            _ if band.is_empty() || rank == owner => return Vec::new(),
            true if end - start >= height as i64 => [0..height, 0..0],
            true if start < 0 => [0..end as u64, (start + height as i64) as u64..height],
            true => [0..(end as u64).saturating_sub(height), start as u64..end as u64],
            false => [start.max(0) as u64..end as u64, 0..0],
        };
        cone.iter().map(|rows| overlap(rows, &self.of(owner))).filter(|rows| !rows.is_empty()).collect()
    }

    /// Trades halos. It returns the board as far as this rank needs it, and the number of halos sent.
    pub fn exchange(
        self,
        comm: &Comm,
        own: Option<Arc<dyn RowSource>>,
        k: u64,
        context: &Context,
    ) -> Result<(PartialBoard, u64)> {
        let me = comm.rank();
        let width = self.size.width as usize;
        let top = self.of(me).start;
        let mut outgoing = Vec::new();
        let mut incoming = Vec::new();
        for other in 0..self.ranks {
            for (rows, own) in self.needs(other, me, k).into_iter().zip(own.iter().cycle()) {
                let local = rows.start - top..rows.end - top;
                let mut halo = RowBuffer::default();
                halo.fill(context.resources.kernel, width, (rows.end - rows.start) as usize, |halo| {
                    own.open(local.clone())?.read(0, local.start, halo)
                })?;
                outgoing.push((other, halo));
            }
            for rows in self.needs(me, other, k) {
                incoming.push((
                    other,
                    rows.start,
                    RowBuffer::uniform(width, (rows.end - rows.start) as usize, false),
                ));
            }
        }
        let sent = outgoing.iter().map(|(rank, halo)| (*rank, halo.rows().words())).collect::<Vec<_>>();
        let buffers = incoming.iter_mut().map(|(rank, _, halo)| (*rank, halo.words_mut())).collect();
        context.meter().time(Phase::HaloWait, || comm.trade(&sent, buffers));
        let halos = incoming.into_iter().map(|(_, top, halo)| (top, Arc::new(halo) as Arc<dyn RowSource>));
        Ok((
            PartialBoard { size: self.size, pieces: halos.chain(own.map(|own| (top, own))).collect() },
            sent.len() as u64,
        ))
    }
}

/// A board of which only some bands are here, each with its first row.
pub(super) struct PartialBoard {
    size: Size,
    pieces: Vec<(u64, Arc<dyn RowSource>)>,
}

/// A reader of a [`PartialBoard`]. For each piece it has the first row, the rows that are wanted, and a reader.
struct PieceReaders<'a>(Vec<(u64, Range<u64>, Box<dyn RowReader + 'a>)>);

impl RowSource for PartialBoard {
    fn size(&self) -> Size {
        self.size
    }

    fn open(&self, rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        let mut readers = Vec::new();
        for (top, piece) in &self.pieces {
            let part = overlap(&rows, &(*top..top + piece.size().height));
            if !part.is_empty() {
                readers.push((*top, part.clone(), piece.open(part.start - top..part.end - top)?));
            }
        }
        if readers.iter().map(|(_, part, _)| part.end - part.start).sum::<u64>() != rows.end - rows.start {
            return Err(Error::data(format!(
                "rows {} to {} are not all on this rank",
                rows.start,
                rows.end - 1
            )));
        }
        Ok(Box::new(PieceReaders(readers)))
    }
}

impl RowReader for PieceReaders<'_> {
    fn read(&self, x: u64, y: u64, mut rows: RowsMut<'_>) -> Result<()> {
        for (top, held, reader) in &self.0 {
            let part = overlap(held, &(y..y + rows.height() as u64));
            if !part.is_empty() {
                reader.read(
                    x,
                    part.start - top,
                    rows.part((part.start - y) as usize..(part.end - y) as usize),
                )?;
            }
        }
        Ok(())
    }

    fn is_ready(&self, y: u64) -> bool {
        self.0.iter().all(|(top, held, reader)| !held.contains(&y) || reader.is_ready(y - top))
    }
}
