//! Writing a board in any format.

use super::container::{BlockSink, MadeBy};
use super::table::Format;
use crate::base::{Error, Phase, Result, Within};
use crate::step::pass::Measures;
use crate::step::rows::Summary;
use crate::store::board::{Board, BoardInfo, Comments, Context, OnProgress};
use crate::store::codec::RowCodec;
use crate::store::format::container::{Blueprint, MOST_BLOCK_ROWS, NewContainer};
use crate::store::format::text::{TextForm, TextOut};
use crate::store::storage::{Storage, WriteBehind, check_output_space};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

/// The largest factor by which Deflate can shrink anything.
const MOST_COMPRESSION: u128 = 1032;

/// How a board becomes bytes.
#[derive(Clone)]
pub(crate) struct Encoding {
    pub format: Format,
    /// The codec of the rows, which matters only in a `.board`.
    pub codec: Arc<dyn RowCodec>,
    /// The input's comments, for a format that keeps them.
    pub comments: Arc<Comments>,
}

/// Where bytes go.
#[derive(Clone)]
pub(crate) enum OutputPath {
    File(PathBuf),
    /// A named pipe or a device.
    Pipe(PathBuf),
    Stdout,
}

impl Encoding {
    /// Lays out a new container. It fails if the format is text, or cannot hold the board.
    pub fn container(&self, info: BoardInfo, made_by: Option<MadeBy>) -> Result<NewContainer> {
        self.container_with_blocks(info, made_by, MOST_BLOCK_ROWS)
    }

    /// Lays out a new container whose blocks have at most `most_rows` rows, which is a power of two.
    pub fn container_with_blocks(
        &self,
        info: BoardInfo,
        made_by: Option<MadeBy>,
        most_rows: u64,
    ) -> Result<NewContainer> {
        let is_text = || Error::usage(format!("a .{} file cannot be written in blocks", self.format));
        let form = self.format.kind.row().blocks.as_ref().ok_or_else(is_text)?;
        (form.create)(Blueprint { info, codec: self.codec.clone(), made_by, most_rows })
    }

    /// Returns the fewest bytes that a board's file can take, whatever its cells are.
    pub fn least_bytes(&self, info: BoardInfo) -> u128 {
        self.least_compressed(match self.text_form() {
            Some(text) => (text.least_bytes)(&info, 0),
            None => self.container(info, None).ok().and_then(|new| new.layout.length()).unwrap_or(0).into(),
        })
    }

    /// Returns how the format is written as text, unless it is written as a container.
    fn text_form(&self) -> Option<&'static TextForm> {
        self.format.kind.row().text.as_ref().filter(|_| !self.format.is_container())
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
        let Some(text) = self.text_form() else {
            board.info.size.check().within("this format stores every cell")?;
            let sink = self.create(board.info, made_by, to, &context.storage)?;
            let summary = board.copy(Some(&sink), Measures::summary(), context, on_progress)?;
            meter.time(Phase::WriteWait, || sink.end().and_then(|()| sink.sync()))?;
            return Ok(summary);
        };
        let summary = board.summarise(context, on_progress)?;
        let least_bytes = (text.least_bytes)(&board.info, summary.population);
        let out = self.start_writing(to, least_bytes, &context.storage)?;
        let mut text_out = TextOut {
            board,
            comments: &self.comments,
            context,
            out: BufWriter::with_capacity(256 << 10, &out),
        };
        meter
            .time(Phase::Encode, || (text.write)(&mut text_out).and_then(|()| Ok(text_out.out.flush()?)))?;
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
