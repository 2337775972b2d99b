//! Opening an input, whatever it turns out to be.

use super::container::{BlockSource, Container, ForeignCodec, Header, npy, pbm};
use super::detect::{container_kind, read_pattern};
use super::input::{Input, Paste, Source};
use super::stream::{Stream, gunzip, is_gzip, peek};
use super::text::TextFile;
use super::{Format, Kind, apgcode, half_advanced, unsupported};
use crate::base::{Edges, Error, Point, Result, Setting, Size, Within, reject_if, say};
use crate::step::rows::{Cells, RowSource, SuppliedRows};
use crate::step::sparse::SpanList;
use crate::store::board::{Board, BoardCells, BoardInfo, Context, Notes, Placement};
use crate::store::format::container::{Described, Hints};
use crate::store::format::text::ParseState;
use crate::store::storage::{InFile, Pipe, system};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The bytes at the start of a file that are enough to hold any header.
const HEAD: u64 = 64 << 10;

/// An input that has been opened.
pub(crate) struct Opened {
    pub board: Board,
    pub format: Option<Format>,
    /// The layout of the file, if the board is just its rows.
    pub container: Option<Container>,
    pub header: Option<Header>,
    /// Whether the file or the user has given the rule, which is otherwise Life for want of one.
    has_rule: bool,
    /// Whether the board or a pattern on it came from a format that has colours.
    has_colours: bool,
}

impl Opened {
    fn without_file(board: Board) -> Self {
        Self { board, format: None, container: None, header: None, has_rule: false, has_colours: false }
    }
}

impl Paste {
    /// Puts the pattern on the board that the input `onto` has opened.
    fn apply(&self, onto: &Input, under: Opened, context: &Context, scratch: &Path) -> Result<Opened> {
        let Self { pattern, at, mode } = self;
        let board = &under.board;
        if pattern.is_pipe() {
            return Err(Error::usage(format!(
                "a pattern to paste must be an ordinary file or be in memory, and {} is neither",
                pattern.name()
            )));
        }
        // The pattern is opened with dead edges, so that its blank margins are not trimmed.
        let mut bounded = pattern.clone().edges(Edges::Dead);
        bounded.allows_truncated |= onto.allows_truncated;
        bounded.placement.rule = onto.placement.rule.or(pattern.placement.rule);
        bounded.placement.alive = pattern.placement.alive.or(onto.placement.alive);
        // These settings describe the board, and do not reach the pattern.
        let for_board = [Setting::InputFormat, Setting::Size];
        let opened = bounded
            .open_with_pastes(context, scratch)
            .map_err(|error| error.without_advice_on(&for_board))?;
        let rule = opened.board.info.rule;
        if (opened.has_rule || pattern.placement.rule.is_some()) && rule != board.info.rule {
            return Err(Error::refused(say![
                "cannot paste " (pattern.name()) ": its rule is {rule}, and the board's is " (board.info.rule);
                "choose one with " Rule
            ]));
        }
        board.notes.extend(&opened.board.notes);
        let pasted = board
            .pasted(&opened.board, *at, *mode, context)
            .within(format_args!("cannot paste {}", pattern.name()))?;
        let board = Board { notes: board.notes.clone(), comments: board.comments.clone(), ..pasted };
        Ok(Opened { board, container: None, has_colours: under.has_colours || opened.has_colours, ..under })
    }
}

impl Input {
    /// Opens the board. `scratch` is where text from a pipe may be kept, since it is read twice.
    pub(crate) fn open(&self, context: &Context, scratch: &Path) -> Result<Opened> {
        Self::open_together([self], context, scratch).map(|[opened]| opened)
    }

    /// Opens boards that the user describes with the same settings, so that a setting need apply to only one.
    pub(crate) fn open_together<const N: usize>(
        inputs: [&Self; N],
        context: &Context,
        scratch: &Path,
    ) -> Result<[Opened; N]> {
        // A format that is named for one file would be taken for all.
        let for_all: &[Setting] = if N > 1 { &[Setting::InputFormat] } else { &[] };
        let all: Result<Vec<_>> =
            inputs.iter().map(|input| input.open_with_pastes(context, scratch)).collect();
        let all = all.map_err(|error| error.without_advice_on(for_all))?;
        reject_if!(
            inputs.iter().any(|input| input.placement.alive.is_some()) && !all.iter().any(|one| one.has_colours),
            Alive " is for an image, and " (inputs[0].name()) " is none"; "leave it out"
        );
        Ok(all.try_into().unwrap_or_else(|_| unreachable!("there is one for each input")))
    }

    fn open_with_pastes(&self, context: &Context, scratch: &Path) -> Result<Opened> {
        let mut opened = self.open_source(context, scratch)?;
        if matches!(self.source, Source::Soup(soup) if soup.is_empty()) && !self.pastes.is_empty() {
            // Patterns on an empty board stay patterns, whose cost follows their cells.
            let spans = Arc::new(SpanList::default().sorted());
            opened.board.cells = BoardCells::Sparse { spans, corner: Point::ZERO, blank: false };
        }
        self.pastes.iter().try_fold(opened, |opened, paste| paste.apply(self, opened, context, scratch))
    }

    /// Returns a stand-in for the codec of a `.board` file that this input could not decode.
    pub(crate) fn foreign_codec(&self) -> Result<Option<ForeignCodec>> {
        let Some(path) = self.path().filter(|path| path.is_file()) else { return Ok(None) };
        ForeignCodec::of(&*InFile::open_unmetered(path)?, &self.codecs).within(self.name())
    }

    fn open_source(&self, context: &Context, scratch: &Path) -> Result<Opened> {
        self.placement.check()?;
        let storage = &context.storage;
        let mut is_abandoned = Arc::default();
        let mut from_pipe = |pipe: Pipe| -> (_, Stream) {
            is_abandoned = pipe.is_abandoned.clone();
            (None, Box::new(pipe))
        };
        let (file, stream): (_, Stream) = match &self.source {
            Source::Soup(soup) => return self.open_rows(Arc::new(*soup), context),
            Source::Cells(cells) => return self.open_rows(Arc::new(cells.clone()), context),
            Source::Rows(size, _) if size.is_empty() => {
                return self.open_rows(Arc::new(Cells::default()), context);
            }
            Source::Rows(size, supply) => {
                let rows = SuppliedRows {
                    size: size.check()?,
                    supply: supply.clone(),
                    meter: storage.meter.clone(),
                };
                return self.open_rows(Arc::new(rows), context);
            }
            Source::Apgcode(code) => {
                let (code, rule) = apgcode::split_rule(code);
                let mut pattern = apgcode::read(code)?;
                if let (Some(rule), None) = (rule, self.placement.rule) {
                    pattern.info.rule = rule.parse().within(self.name())?;
                }
                let board = self.placement.pattern(pattern, context)?;
                return Ok(Opened { has_rule: rule.is_some(), ..Opened::without_file(board) });
            }
            Source::Open(board, _) => return Ok(Opened::without_file(*board.clone())),
            Source::Text(text) => (None, Box::new(io::Cursor::new(Arc::<[u8]>::from(text.clone())))),
            Source::Stdin => from_pipe(Pipe::new(io::stdin(), storage)?),
            Source::File(path) if path.is_file() => {
                (Some(InFile::open(storage, path)?), Box::new(InFile::open_unmetered(path)?.stream()))
            }
            Source::File(path) if path.is_dir() => {
                return Err(Error::refused(format!("{} is a folder, not a board", path.display())));
            }
            Source::File(path) => from_pipe(Pipe::open_to_read(path, storage).cannot("read", path)?),
        };
        Opening { input: self, context, file, stream, is_abandoned, notes: Notes::default() }
            .open(scratch)
            .within(self.name())
    }

    /// Opens rows that come with no rule, edges or generation of their own.
    fn open_rows(&self, rows: Arc<dyn RowSource>, context: &Context) -> Result<Opened> {
        let info = BoardInfo { size: rows.size(), ..BoardInfo::default() };
        Ok(Opened::without_file(self.placement.dense(Board::dense(info, rows), context)?))
    }
}

struct Opening<'a> {
    input: &'a Input,
    context: &'a Context,
    /// The input's file, if it can be read at any offset.
    file: Option<Arc<InFile>>,
    stream: Stream,
    /// The flag that ends a wait for the stream, if that is a pipe.
    is_abandoned: Arc<AtomicBool>,
    notes: Notes,
}

impl Opening<'_> {
    fn open(mut self, scratch: &Path) -> Result<Opened> {
        let input = self.input;
        let named = input.named_format();
        let mut head = peek(&mut self.stream, HEAD)?;
        // Headerless cells can begin like anything, so only a wrong length casts doubt on their name.
        let headerless = named.filter(|format| !format.gzip && format.kind.is_headerless());
        let is_bare =
            headerless.and_then(|format| self.describe(format.kind, &head)?.ok()).is_some_and(|bare| {
                self.file.as_ref().is_none_or(|file| bare.container.length() == Some(file.length))
            });
        let gzip = !is_bare && is_gzip(&head);
        let text_file = self.file.clone();
        if gzip {
            let packed = self.file.take().map_or(self.stream, |file| Box::new(file.stream()));
            self.stream = gunzip(packed);
            head = peek(&mut self.stream, HEAD)?;
        }
        let named_kind = named.map(|format| format.kind);
        let given = input.format.map(|format| format.kind);
        if !named_kind.is_some_and(Kind::is_headerless) {
            unsupported::refuse_binary(&head)?;
        }
        let container = if is_bare { named_kind } else { container_kind(&head, named_kind, given.is_some()) };
        if let Some(kind) = container
            && let Some(described) = self.describe(kind, &head)
        {
            input.path().map_or(Ok(()), half_advanced::refuse)?;
            return self.open_container(Format { kind, gzip }, described?, &head);
        }
        let file = text_file.map_or_else(|| self.spool(scratch), Ok)?;
        let memory = self.context.resources.memory;
        let file = TextFile { name: input.name(), file, memory, placement: input.placement, repaired: None };
        let (kind, pattern, ParseState { text, diagnostics, .. }) = read_pattern(file, given, named_kind)?;
        let has_rule = diagnostics.has_rule;
        diagnostics.settle(&pattern, input.allows_truncated, &input.name(), &self.notes)?;
        // Only its name tells which separator a grid is written with.
        let as_read = |named: Format| match (kind, named.kind) {
            (Kind::Grid(_), Kind::Grid(_)) => named,
            _ => Format { kind, ..named },
        };
        let board = input.placement.pattern(pattern, self.context)?;
        let board = Board { notes: self.notes, comments: Arc::new(text.comments), ..board };
        let has_colours = kind.has_colours();
        Ok(Opened { format: named.map(as_read), has_rule, has_colours, ..Opened::without_file(board) })
    }

    fn describe(&self, kind: Kind, head: &[u8]) -> Option<Result<Described>> {
        let Placement { size, alive, .. } = self.input.placement;
        let hints = Hints { head, size, alive, codecs: &self.input.codecs, notes: &self.notes };
        kind.row().blocks.as_ref().map(|form| (form.describe)(&hints))
    }

    /// Keeps a pipe's text in a file that has no name.
    fn spool(&mut self, scratch: &Path) -> Result<Arc<InFile>> {
        let mut file = tempfile::tempfile_in(scratch).cannot("write in", scratch)?;
        let mut left = system::free_space(scratch).map_or(u64::MAX, |free| free / 2);
        while let copied @ 1.. = io::copy(&mut self.stream.by_ref().take(1 << 20), &mut file)? {
            self.context.meter().check()?;
            left = left.checked_sub(copied).ok_or_else(|| {
                Error::refused(say![
                    "it would fill more than the limit of half the free space in " (scratch.display());
                    "give another " Scratch
                ])
            })?;
        }
        InFile::unnamed(&self.context.storage, file)
    }

    fn open_container(self, format: Format, described: Described, head: &[u8]) -> Result<Opened> {
        let Self { input, context, .. } = self;
        let Described { container, header, is_transposed } = described;
        let notes = self.notes.clone();
        let blocks = self.blocks(format, &container, head)?;
        let mut info = match &header {
            Some(header) => header.info,
            // Only the infinite plane can be empty.
            None if container.size.is_empty() => BoardInfo { edges: Edges::Grow, ..BoardInfo::default() },
            None => BoardInfo { size: container.size, ..BoardInfo::default() },
        };
        let rows: Arc<dyn RowSource> = if is_transposed {
            info.size = Size::new(info.size.height, info.size.width);
            // The reader gives its errors the file's name, which the caller is about to do too.
            Arc::new(
                npy::transpose(&blocks, context.resources).map_err(|error| error.outside(&input.name()))?,
            )
        } else {
            Arc::new(blocks)
        };
        let board = Board { notes, ..input.placement.dense(Board::dense(info, rows), context)? };
        let is_tiled = input.placement.tile;
        let is_as_stored =
            board.info.region() == info.region() && !is_tiled && !is_transposed && !format.gzip;
        let container = is_as_stored.then_some(container);
        let has_colours = format.kind.has_colours();
        Ok(Opened { board, format: Some(format), container, has_colours, has_rule: header.is_some(), header })
    }

    fn blocks(mut self, format: Format, container: &Container, head: &[u8]) -> Result<BlockSource> {
        let name = self.input.name();
        let trailer = (format.kind == Kind::Pbm).then(|| self.trailer(&head[..container.start as usize]));
        let trailer = trailer.zip(container.length());
        let Some(file) = self.file else {
            if let Some((trailer, end)) = trailer {
                self.stream = trailer.removed_from(self.stream, end);
            }
            io::copy(&mut self.stream.by_ref().take(container.start), &mut io::sink())?;
            let storage = &self.context.storage;
            return Ok(BlockSource::of_stream(
                &name,
                container.clone(),
                self.stream,
                self.is_abandoned,
                storage,
            ));
        };
        let mut length = file.length;
        if self.input.may_be_short && container.length() > Some(length) {
            return Ok(BlockSource::as_it_is(&name, container.clone(), file, length));
        }
        if let Some((trailer, end)) = trailer
            && end < length
            && trailer.allows(&file.read(end..length.min(end + pbm::TRAILER_BYTES))?)
        {
            length = end;
        }
        BlockSource::of_file(&name, container.clone(), file, length)
    }

    fn trailer(&self, header: &[u8]) -> pbm::Trailer {
        let notes = self.notes.clone();
        let name = self.input.name();
        pbm::Trailer {
            may_be_shifted: header.ends_with(b"\r"),
            on_second_image: Box::new(move || {
                notes.add(&name, "only the first of its images is read");
                notes.leave_out("its second image");
            }),
        }
    }
}
