//! The boards of an ensemble, as they start.

use crate::base::{Error, Result, Size, reject_if};
use crate::run::builder::Run;
use crate::step::rows::{Cells, RowSource, Soup};
use crate::store::board::BoardInfo;
use crate::store::format::{Input, Source};
use std::ops::Range;

pub(super) struct Members<'a> {
    pub(super) run: &'a Run,
    pub(super) count: u64,
    kind: Kind<'a>,
    /// The facts that all the boards share.
    pub(super) info: BoardInfo,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    /// Soups whose seeds count up from this one's.
    Soups(&'a Soup),
    /// Boards of one height that lie one above another.
    Stack { cells: &'a Cells, height: u64 },
}

impl<'a> Members<'a> {
    pub(super) fn new(run: &'a Run, count: u64) -> Result<Self> {
        reject_if!(count == 0, "an ensemble needs at least one board");
        let kind = match &run.input.source {
            Source::Soup(soup) => {
                reject_if!(soup.seed().checked_add(count - 1).is_none(), "the seeds would pass 2^64 - 1");
                Kind::Soups(soup)
            }
            Source::Cells(cells) => {
                let rows = cells.size().height;
                reject_if!(
                    !rows.is_multiple_of(count),
                    "{rows} rows cannot be cut into {count} equal boards"
                );
                Kind::Stack { cells, height: rows / count }
            }
            _ => return Err(Error::usage("an ensemble is made of soups, or of cells in memory")),
        };
        let members = Self { run, count, kind, info: BoardInfo::default() };
        Ok(Self { info: run.settings.open(&members.input(0)?)?.info, ..members })
    }

    pub(super) fn seed(&self, index: u64) -> Option<u64> {
        if let Kind::Soups(soup) = self.kind { Some(soup.seed() + index) } else { None }
    }

    /// Returns the input of a run of one board.
    pub(super) fn input(&self, index: u64) -> Result<Input> {
        let mut input = self.run.input.clone();
        input.source = match self.kind {
            Kind::Soups(soup) => Source::Soup(soup.with_seed(soup.seed() + index)),
            Kind::Stack { .. } => {
                let mut cells = Cells::new(self.source_size())?;
                self.copy_to(index..index + 1, cells.words_mut());
                Source::Cells(cells)
            }
        };
        Ok(input)
    }

    /// Returns whether each board is just its soup or its cells, with nothing placed or pasted.
    pub(super) fn are_unchanged(&self) -> bool {
        let Input { placement, pastes, .. } = &self.run.input;
        placement.size.is_none() && placement.at.is_none() && pastes.is_empty()
    }

    /// Writes the soups or the cells of some boards, one after another, as packed rows.
    pub(super) fn copy_to(&self, boards: Range<u64>, packed: &mut [u64]) {
        match self.kind {
            Kind::Soups(soup) => {
                let first = soup.with_seed(soup.seed() + boards.start);
                first.make_consecutive(packed, self.run.settings.resources.kernel);
            }
            Kind::Stack { cells, height } => {
                let rows = (boards.start * height) as usize..(boards.end * height) as usize;
                packed.copy_from_slice(cells.rows().part(rows).words());
            }
        }
    }

    fn source_size(&self) -> Size {
        match self.kind {
            Kind::Soups(soup) => soup.size(),
            Kind::Stack { cells, height } => Size::new(cells.size().width, height),
        }
    }
}
