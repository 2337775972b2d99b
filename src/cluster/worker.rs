//! One rank's part of each pass.

use super::bands::{Bands, Shifted};
use super::comm::Link;
use crate::board::BoardInfo;
use crate::cost::Workload;
use crate::engine::Leg;
use crate::error::{Error, Result, Within};
use crate::format::{BlockSink, Container, Format, Input, MadeBy, Target};
use crate::geometry::Size;
use crate::kernel::CompiledRule;
use crate::meter::Phase;
use crate::pass::{FinishedBatch, GenerationTally, Layout, Measures, Pass, Tally, Workspace};
use crate::rows::{RowSink, RowSource};
use crate::run::{Files, Run, check_space};
use crate::storage::{InFile, Storage, WriteBehind};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One pass, as rank 0 describes it.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub frame: BoardInfo,
    pub k: u64,
    pub measures: Measures,
    /// The scratch boards to read, or else the input.
    pub from: Option<u8>,
    pub to: Destination,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Destination {
    Nowhere,
    Scratch {
        slot: u8,
        is_synced: bool,
    },
    /// A file that all the ranks share, in the output's format.
    Shared(PathBuf, Option<MadeBy>),
}

/// What one rank has done.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Effort {
    pub bytes: [u64; 2],
    pub words_stepped: u64,
    pub seconds: [f64; 5],
    pub halo_wait: f64,
    pub halos: u64,
    pub peak_memory: u64,
}

pub(super) struct Player<'a> {
    run: &'a Run,
    link: &'a Link,
    storage: Storage,
    files: Files,
    target: Option<Target>,
    workspace: Workspace,
    effort: Effort,
}

impl<'a> Player<'a> {
    pub fn new(run: &'a Run, link: &'a Link, anchor: Option<&Path>, scratch: Option<&Path>) -> Result<Self> {
        let files = Files::new(anchor, scratch)?;
        let target = run.output.as_ref().map(|output| output.resolve()).transpose()?;
        Ok(Self {
            run,
            link,
            storage: run.storage(),
            files,
            target,
            workspace: Workspace::default(),
            effort: Effort::default(),
        })
    }

    /// The whole life of every rank but the first.
    pub fn follow(run: &'a Run, link: &'a Link) -> Result<()> {
        let anchor: Option<PathBuf> = link.share(None)?;
        let mut player = Self::new(run, link, anchor.as_deref(), run.scratch.as_deref())?;
        while let Some(order) = link.share(None)? {
            player.play(&order, &|_| {})?;
        }
        player.leave().map(drop)
    }

    /// Removes this rank's boards, and returns every rank's effort.
    pub fn leave(self) -> Result<Vec<Effort>> {
        for name in ["0", "1", "part"] {
            self.storage.remove(&self.path(name)?)?;
        }
        let meter = &self.storage.meter;
        let bytes = [meter.bytes_read.get(), meter.bytes_written.get()];
        let words_stepped = meter.words_stepped.get();
        self.link.gather(&Effort {
            bytes,
            words_stepped,
            peak_memory: crate::storage::system::peak_memory(),
            ..self.effort
        })
    }

    fn path(&self, name: impl std::fmt::Display) -> Result<PathBuf> {
        self.files.working(&format!("rank-{}-{name}", self.link.rank()))
    }

    /// Runs this rank's band, and returns the tally of the whole board.
    pub fn play(&mut self, order: &Order, progress: &(dyn Fn(f64) + Sync)) -> Result<Tally> {
        let link = self.link;
        let leg = Leg { k: order.k, frame: order.frame };
        let bands = Bands { size: leg.size(), wraps_y: leg.frame.edges.wraps_y(), ranks: link.ranks() };
        let rows = bands.of(link.rank());
        let band = Size::new(leg.size().width, rows.end - rows.start);
        let resources =
            Workload { ranks: link.ranks(), may_reside: false, ..Workload::new(self.run, &leg.frame, leg.k) }
                .pass_resources(leg.k);
        let layout = |block_rows| Layout::new(band, leg.frame.edges.wraps_x(), leg.k, block_rows, resources);
        layout(1)?;
        let source = self.source(order, bands)?;

        let (sink, top, shared) = match (&order.to, &self.target) {
            (Destination::Scratch { slot, .. }, _) if !band.is_empty() => {
                let info = BoardInfo { size: band, ..leg.after() };
                let path = self.path(slot)?;
                let (container, header) = create(Format::BOARD, info, &self.run.scratch_codec, None, bands)?;
                self.storage.remove(&path)?;
                check_space(
                    &self.files.scratch,
                    container.length().unwrap_or(0).into(),
                    "this band",
                    "give another --scratch, or more ranks",
                )?;
                (
                    Some(BlockSink::start(
                        container,
                        header,
                        WriteBehind::file(&self.storage, &path, 0, false)?,
                    )?),
                    rows.start,
                    None,
                )
            }
            (Destination::Shared(path, receipt), Some(target)) => {
                let (container, header) =
                    create(target.format, leg.after(), &target.codec, receipt.clone(), bands)?;
                if link.rank() == 0 {
                    self.storage.overwrite(path, 0, &header)?;
                } else if !path.exists() {
                    return Err(Error::refused(format!(
                        "it cannot see {}; the output must be on a file system that all ranks share",
                        path.display()
                    )));
                }
                let out = match container.offset(rows.start) {
                    Some(offset) => WriteBehind::patch(&self.storage, path, offset)?,
                    None => WriteBehind::file(&self.storage, &self.path("part")?, 0, false)?,
                };
                (Some(BlockSink::start(container.clone(), Vec::new(), out)?), 0, Some((container, path)))
            }
            _ => (None, 0, None),
        };
        let shifted = sink.as_ref().map(|sink| Shifted { sink, top });
        let layout = layout(sink.as_ref().map_or(1, RowSink::block_rows))?;
        let mut tally = Tally::default();
        let rule = &CompiledRule::new(&leg.frame.rule, self.run.kernel);
        let edges = leg.frame.edges;
        let measures = &order.measures;
        let meter = &*self.storage.meter;
        let pass = Pass {
            source: &*source,
            sink: shifted.as_ref().map(|sink| sink as &dyn RowSink),
            rows: rows.clone(),
            rule,
            edges,
            outside: leg.outside(),
            layout: &layout,
            measures,
            meter,
        };
        pass.run(&mut self.workspace, &mut |FinishedBatch { tally: part, fraction, .. }| {
            tally.merge(part);
            progress(fraction);
            Ok(())
        })?;
        meter.book(&mut self.effort.seconds, layout.threads);
        self.storage.meter.time(Phase::WriteWait, || match (sink, shared, &order.to) {
            (Some(sink), Some((container, path)), _) => self.end_shared(&sink, &container, path, rows.start),
            (Some(sink), _, Destination::Scratch { slot, is_synced: true }) => {
                sink.end().and_then(|()| self.storage.make_durable(&self.path(slot)?))
            }
            (sink, ..) => sink.map_or(Ok(()), |sink| sink.end()),
        })?;
        meter.book(&mut self.effort.seconds, 1);
        self.total(order, &tally)
    }

    /// The input holds every halo. After the first pass they come from the other ranks.
    fn source(&mut self, order: &Order, bands: Bands) -> Result<Arc<dyn RowSource>> {
        let run = self.run;
        let rows = bands.of(self.link.rank());
        let open = |input: &Input, expected: BoardInfo| {
            let board = input.open(&self.storage, run.memory, &self.files.scratch)?.board;
            if board.info != expected {
                return Err(Error::data(format!("{} is not the board that rank 0 expects", input.name())));
            }
            board.rows(&self.storage)
        };
        let Some(slot) = order.from else { return open(&run.input, order.frame) };
        let input = Input::file(self.path(slot)?).format(Format::BOARD).codec(run.scratch_codec.clone());
        let size = Size::new(order.frame.size.width, rows.end - rows.start);
        let own = (!rows.is_empty()).then(|| open(&input, BoardInfo { size, ..order.frame })).transpose()?;
        let (pieces, sent) = bands.exchange(self.link, own, order.k, &mut self.effort.halo_wait)?;
        self.effort.halos += sent;
        Ok(Arc::new(pieces))
    }

    /// Blocks that vary in length have no place in the file until every rank knows its total.
    fn end_shared(&self, sink: &BlockSink, container: &Container, path: &Path, top: u64) -> Result<()> {
        let (length, offsets) = sink.end_part()?;
        if container.length().is_some() {
            return sink.sync();
        }
        let lengths = self.link.gather(&length)?;
        let before: u64 = lengths[..self.link.rank() as usize].iter().sum();
        let part = self.path("part")?;
        let out = WriteBehind::patch(&self.storage, path, container.start + before)?;
        InFile::open(&self.storage, &part)?.copy(length, &out).cannot("copy", &part)?;
        let (place, index) = container.index(top, offsets.into_iter().map(|offset| offset + before));
        self.storage.overwrite(path, container.start + lengths.iter().sum::<u64>() + place, &index)?;
        self.storage.remove(&part)
    }

    fn total(&self, order: &Order, own: &Tally) -> Result<Tally> {
        let generations = if order.measures.sees_stages() { 0..order.k as usize + 1 } else { 0..0 };
        let words: Vec<u64> =
            generations.flat_map(|step| [own.at(step).population, own.at(step).fingerprint]).collect();
        let generations = self
            .link
            .sum(&words)
            .chunks(2)
            .map(|pair| GenerationTally { population: pair[0], fingerprint: pair[1] })
            .collect();
        let mut tally = Tally { generations, ..Tally::default() };
        self.link.gather(&own.summary)?.iter().for_each(|summary| tally.summary.merge(summary));
        Ok(tally)
    }
}

fn create(
    format: Format,
    info: BoardInfo,
    codec: &Arc<dyn crate::codec::RowCodec>,
    receipt: Option<MadeBy>,
    bands: Bands,
) -> Result<(Container, Vec<u8>)> {
    let created = Container::create_with_blocks(format, info, codec, receipt, bands.unit())?;
    created.ok_or_else(|| Error::usage(format!("ranks cannot write a .{format} file together")))
}
