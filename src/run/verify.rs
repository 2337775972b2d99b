//! Checking every block of a board.

use super::builder::Run;
use crate::base::{ErrorKind, Result};
use crate::step::rows::for_each_block;
use crate::store::board::{Board, BoardCells};
use crate::store::format::Header;
use std::ops::Range;

/// A range of rows that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// The damaged rows, in whole blocks.
    pub rows: Range<u64>,
    /// The fault in the first damaged block.
    pub cause: String,
}

/// Everything that verifying a board has found.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) struct Verification {
    pub damage: Vec<Damage>,
    pub notes: Vec<String>,
    /// The header of a `.board` file whose codec this program lacks, so that its cells were not decoded.
    pub foreign_header: Option<Header>,
}

impl Run {
    /// Reads the whole input, going on past each fault, and lists the rows that are damaged or missing. Of a
    /// `.board` file whose codec it has not been given, it checks just the checksums.
    ///
    /// ```
    /// use rowlife::{Input, Output, Run, Size, Soup};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("soup.board");
    /// Run::new(Input::soup(Soup::new(Size::new(64, 64), 0.5, 0)?)).output(Output::file(&path)).execute()?;
    /// assert_eq!(Run::new(Input::file(&path)).verify()?, []);
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the board cannot be opened at all, as when its header is damaged, or the run has generations or outputs.
    pub fn verify(&self) -> Result<Vec<Damage>> {
        self.verification().map(|found| found.damage)
    }

    /// Verifies the input, and returns the notes and the header as well as the damage.
    pub(crate) fn verification(&self) -> Result<Verification> {
        self.check_only("verifying a board", &[])?;
        let mut input = self.input.clone().even_if_short();
        let mut foreign_header = None;
        if let Some(stand_in) = input.foreign_codec()? {
            foreign_header = Some(stand_in.header.clone());
            input = input.codec(stand_in);
        }
        let board = self.settings.open(&input)?;
        // Opening a pattern has parsed all of it.
        let is_pattern = matches!(board.cells, BoardCells::Sparse { .. });
        let damage = if is_pattern { Vec::new() } else { self.find_damage(&board)? };
        let mut notes = board.notes.worded(self.settings.wording);
        if foreign_header.is_some() {
            notes.push(
                "its codec is not here, so the checksums were checked but the cells were not read".into(),
            );
        }
        Ok(Verification { damage, notes, foreign_header })
    }

    fn find_damage(&self, board: &Board) -> Result<Vec<Damage>> {
        let context = self.settings.context();
        let rows = board.rows(&context)?;
        let height = board.info.size.height;
        board.info.pass(0, context.resources).check()?;
        let mut found = Vec::<Damage>::new();
        let mut next = 0;
        while next < height {
            let result = for_each_block(&*rows, next..height, context.resources.kernel, |y, rows| {
                next = y + rows.height() as u64;
                context.meter().check()
            });
            let Err(error) = result else { break };
            if !matches!(error.kind(), ErrorKind::Data | ErrorKind::Io) {
                return Err(error);
            }
            // Nothing can be read after a fault in a pipe, or after the end of a file.
            let is_final = rows.is_one_shot() || next >= rows.rows_present();
            let end = if is_final { height } else { height.min(next + rows.block_rows()) };
            let cause = error.outside(&self.input.name()).worded(self.settings.wording);
            match found.last_mut() {
                Some(last) if last.rows.end == next => last.rows.end = end,
                _ => found.push(Damage { rows: next..end, cause }),
            }
            next = end;
        }
        Ok(found)
    }
}
