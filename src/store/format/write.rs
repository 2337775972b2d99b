//! Writing a board in any format.

use super::Encoding;
use super::container::{BlockSink, MadeBy};
use super::output::OutputPath;
use super::text::write_text;
use crate::base::error::{Result, Within};
use crate::base::meter::Phase;
use crate::step::pass::Measures;
use crate::step::rows::Summary;
use crate::store::board::{Board, BoardInfo, Context, OnProgress};
use crate::store::storage::{Storage, WriteBehind, check_output_space};

/// Deflate shrinks nothing by more than this.
const MOST_COMPRESSION: u128 = 1032;

impl Encoding {
    /// The fewest bytes that a board's file can take, whatever its cells are.
    pub fn least_bytes(&self, info: BoardInfo) -> u128 {
        self.least_compressed(match self.container(info, None) {
            Ok(new) => new.layout.length().unwrap_or(0).into(),
            Err(_) => self.format.least_text_bytes(&info, 0),
        })
    }

    fn least_compressed(&self, bytes: u128) -> u128 {
        if self.format.gzip { bytes / MOST_COMPRESSION } else { bytes }
    }

    /// Starts a container, to which a pass can give its rows.
    pub fn create(
        &self,
        info: BoardInfo,
        made_by: Option<MadeBy>,
        to: &OutputPath,
        storage: &Storage,
    ) -> Result<BlockSink> {
        let new = self.container(info, made_by)?;
        let out = self.start_writing(to, new.layout.length().unwrap_or(0).into(), storage)?;
        BlockSink::start(new, out)
    }

    /// Writes and syncs a whole board.
    pub fn write(
        &self,
        board: &Board,
        made_by: Option<MadeBy>,
        to: &OutputPath,
        context: &Context,
        on_progress: OnProgress<'_>,
    ) -> Result<Summary> {
        let meter = context.meter();
        if self.format.is_container() {
            board.info.size.check().within("this format stores every cell")?;
            let sink = self.create(board.info, made_by, to, &context.storage)?;
            let summary = board.copy(Some(&sink), Measures::summary(), context, on_progress)?;
            meter.time(Phase::WriteWait, || sink.end().and_then(|()| sink.sync()))?;
            return Ok(summary);
        }
        let summary = board.summarise(context, on_progress)?;
        let least_bytes = self.format.least_text_bytes(&board.info, summary.population);
        let out = self.start_writing(to, least_bytes, &context.storage)?;
        meter.time(Phase::Encode, || write_text(self, board, context, &out))?;
        meter.time(Phase::WriteWait, || out.end().and_then(|()| out.sync()))?;
        Ok(summary)
    }

    /// Opens an output that will be given at least `least_bytes`, before any compression.
    fn start_writing(&self, to: &OutputPath, least_bytes: u128, storage: &Storage) -> Result<WriteBehind> {
        let mut out = match to {
            OutputPath::File(path) => {
                // One that is there already has taken some of the space.
                storage.remove(path)?;
                check_output_space(path, self.least_compressed(least_bytes))?;
                WriteBehind::create(storage, path)?
            }
            OutputPath::Pipe(path) => WriteBehind::pipe(storage, Some(path))?,
            OutputPath::Stdout => WriteBehind::pipe(storage, None)?,
        };
        if self.format.gzip {
            out.start_gzip();
        }
        Ok(out)
    }
}
