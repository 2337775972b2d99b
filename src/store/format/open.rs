//! Opening an input, whatever it turns out to be.

use super::container::{BlockSource, Container, ForeignCodec, Header, npy, pbm, sniff_container};
use super::input::{Input, Paste, Source};
use super::stream::{Stream, gunzip, is_gzip, peek};
use super::text::{Parsed, TextFile, apgcode, read_text};
use super::{Format, Kind, half_advanced, strangers};
use crate::base::error::{Error, Result, Within};
use crate::base::geometry::{Edges, Point, Size};
use crate::base::message::say;
use crate::step::rows::{Cells, RowSource, SuppliedRows};
use crate::step::sparse::SpanList;
use crate::store::board::{Board, BoardCells, BoardInfo, Context, Notes};
use crate::store::codec::{Bits, Bytes, RowCodec};
use crate::store::storage::{InFile, Pipe, system};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

/// Enough of a file to hold any header.
const HEAD: u64 = 64 << 10;

/// An input that has been opened.
pub(crate) struct Opened {
    pub board: Board,
    pub format: Option<Format>,
    /// How the file is laid out, if the board is just its rows.
    pub container: Option<Container>,
    pub header: Option<Header>,
    /// Whether the file or the user has given the rule, which is otherwise Life for want of one.
    has_rule: bool,
}

impl Opened {
    fn without_file(board: Board) -> Self {
        Self { board, format: None, container: None, header: None, has_rule: false }
    }
}

impl Paste {
    /// Puts the pattern on what `onto` has opened.
    fn apply(&self, onto: &Input, board: &Board, context: &Context, scratch: &Path) -> Result<Board> {
        let Self { pattern, at, mode } = self;
        if pattern.is_pipe() {
            return Err(Error::usage(format!(
                "a pattern to paste must be an ordinary file or be in memory, and {} is neither",
                pattern.name()
            )));
        }
        // Dead edges keep its blank margins from being trimmed.
        let mut bounded = pattern.clone().edges(Edges::Dead);
        bounded.allows_truncated |= onto.allows_truncated;
        bounded.placement.rule = onto.placement.rule.or(pattern.placement.rule);
        let opened = bounded.open(context, scratch)?;
        let rule = opened.board.info.rule;
        if (opened.has_rule || pattern.placement.rule.is_some()) && rule != board.info.rule {
            return Err(Error::refused(
                say!["cannot paste " (pattern.name()) ": its rule is {rule}, and the board's is " (board.info.rule); "choose one with " Rule],
            ));
        }
        board.notes.extend(&opened.board.notes);
        let pasted = board
            .pasted(&opened.board, *at, *mode, context)
            .within(format_args!("cannot paste {}", pattern.name()))?;
        Ok(Board { notes: board.notes.clone(), comments: board.comments.clone(), ..pasted })
    }
}

impl Input {
    /// Opens the board. `scratch` is where text from a pipe may be kept, since it is read twice.
    pub(crate) fn open(&self, context: &Context, scratch: &Path) -> Result<Opened> {
        let mut opened = self.open_source(context, scratch)?;
        if matches!(self.source, Source::Soup(soup) if soup.is_empty()) && !self.pastes.is_empty() {
            // Patterns on an empty board stay patterns, whose cost follows their cells.
            let spans = Arc::new(SpanList::default().sorted());
            opened.board.cells = BoardCells::Sparse { spans, corner: Point::ZERO, blank: false };
        }
        for paste in &self.pastes {
            opened.board = paste.apply(self, &opened.board, context, scratch)?;
            opened.container = None;
        }
        Ok(opened)
    }

    /// What stands in for the codec of a `.board` file that this input could not decode.
    pub(crate) fn foreign_codec(&self) -> Result<Option<ForeignCodec>> {
        let Some(path) = self.path().filter(|path| path.is_file()) else { return Ok(None) };
        ForeignCodec::of(&*InFile::open_unmetered(path)?, &self.codecs).within(self.name())
    }

    fn open_source(&self, context: &Context, scratch: &Path) -> Result<Opened> {
        self.placement.check()?;
        let storage = &context.storage;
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
                let board = self.placement.pattern(apgcode::read(code)?, context)?;
                return Ok(Opened::without_file(board));
            }
            Source::Open(board, _) => return Ok(Opened::without_file(*board.clone())),
            Source::Stdin => (None, Box::new(Pipe::new(io::stdin(), storage)?)),
            Source::File(path) if path.is_file() => {
                (Some(InFile::open(storage, path)?), Box::new(InFile::open_unmetered(path)?.stream()))
            }
            Source::File(path) if path.is_dir() => {
                return Err(Error::refused(format!("{} is a folder, not a board", path.display())));
            }
            Source::File(path) => (None, Box::new(Pipe::open_to_read(path, storage).cannot("read", path)?)),
        };
        Opening { input: self, context, file, stream, notes: Notes::default() }
            .open(scratch)
            .within(self.name())
    }

    /// Places rows that come with nothing else.
    fn open_rows(&self, rows: Arc<dyn RowSource>, context: &Context) -> Result<Opened> {
        let info = BoardInfo { size: rows.size(), ..BoardInfo::default() };
        Ok(Opened::without_file(self.placement.dense(Board::dense(info, rows), context)?))
    }
}

struct Opening<'a> {
    input: &'a Input,
    context: &'a Context,
    /// The input, if it can be read at any offset.
    file: Option<Arc<InFile>>,
    stream: Stream,
    notes: Notes,
}

/// What the start of a container says.
struct Described {
    container: Container,
    header: Option<Header>,
    /// Whether the stored rows are the board's columns.
    is_transposed: bool,
}

impl Opening<'_> {
    fn open(mut self, scratch: &Path) -> Result<Opened> {
        let input = self.input;
        let named = input.named_format();
        let mut head = peek(&mut self.stream, HEAD)?;
        // Headerless cells can begin like anything, so only a wrong length casts doubt on their name.
        let is_bare = named
            .filter(|format| !format.gzip)
            .and_then(|format| self.bare(format.kind))
            .is_some_and(|bare| self.file.as_ref().is_none_or(|file| bare.length() == Some(file.length)));
        let gzip = !is_bare && is_gzip(&head);
        let text_file = self.file.clone();
        if gzip {
            let packed = self.file.take().map_or(self.stream, |file| Box::new(file.stream()));
            self.stream = gunzip(packed);
            head = peek(&mut self.stream, HEAD)?;
        }
        let named_kind = named.map(|format| format.kind);
        let given = input.format.map(|format| format.kind);
        if !matches!(named_kind, Some(Kind::Raw | Kind::Bits)) {
            strangers::refuse_binary(&head)?;
        }
        let container =
            if is_bare { named_kind } else { sniff_container(&head, named_kind, given.is_some()) };
        if let Some(kind) = container {
            return self.open_container(Format { kind, gzip }, &head);
        }
        let file = text_file.map_or_else(|| self.spool(scratch), Ok)?;
        let memory = self.context.resources.memory;
        let file = TextFile { name: input.name(), file, memory, placement: input.placement, unwrapped: None };
        let Parsed { kind, pattern, comments, ledger } = read_text(file, given, named_kind)?;
        let has_rule = ledger.has_rule;
        ledger.settle(&pattern, input.allows_truncated, &input.name(), &self.notes)?;
        // Only its name tells which separator a grid is written with.
        let as_read = |named: Format| match (kind, named.kind) {
            (Kind::Grid(_), Kind::Grid(_)) => named,
            _ => Format { kind, ..named },
        };
        let board = input.placement.pattern(pattern, self.context)?;
        let board = Board { notes: self.notes, comments: Arc::new(comments), ..board };
        Ok(Opened { format: named.map(as_read), has_rule, ..Opened::without_file(board) })
    }

    fn bare(&self, kind: Kind) -> Option<Container> {
        let codec: Arc<dyn RowCodec> = match kind {
            Kind::Raw => Arc::new(Bytes),
            Kind::Bits => Arc::new(Bits),
            _ => return None,
        };
        Some(Container::bare(self.input.placement.size?, codec, 0))
    }

    /// Keeps a pipe's text in a file that has no name.
    fn spool(&mut self, scratch: &Path) -> Result<Arc<InFile>> {
        let mut file = tempfile::tempfile_in(scratch).cannot("write in", scratch)?;
        let mut left = system::free_space(scratch).map_or(u64::MAX, |free| free / 2);
        while let copied @ 1.. = io::copy(&mut self.stream.by_ref().take(1 << 20), &mut file)? {
            self.context.meter().check()?;
            left = left.checked_sub(copied).ok_or_else(|| {
                Error::refused(say!["its text would fill more than half of " (scratch.display()); "give another " Scratch])
            })?;
        }
        InFile::unnamed(&self.context.storage, file)
    }

    fn open_container(self, format: Format, head: &[u8]) -> Result<Opened> {
        let Self { input, context, .. } = self;
        if let Some(path) = input.path() {
            half_advanced::refuse(path)?;
        }
        let Described { container, header, is_transposed } = self.describe(format, head)?;
        let notes = self.notes.clone();
        let blocks = self.blocks(format, &container, head)?;
        let mut info = match &header {
            Some(header) => header.info,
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
        Ok(Opened { board, format: Some(format), container, has_rule: header.is_some(), header })
    }

    fn describe(&self, format: Format, head: &[u8]) -> Result<Described> {
        let plain = |container| Described { container, header: None, is_transposed: false };
        match format.kind {
            Kind::Board => {
                let header = Header::parse(head)?;
                let container = header.container(&self.input.codecs)?;
                if header.half_advanced {
                    return Err(Error::data(
                        say!["it is half-advanced by a run with " InPlace ", whose checkpoint is not beside it"; "bring back that run's files, and repeat it with " Resume],
                    ));
                }
                Ok(Described { header: Some(header), ..plain(container) })
            }
            Kind::Npy => {
                let array = npy::parse_header(head)?;
                let container = Container::bare(array.size, array.codec, array.start as u64);
                Ok(Described { is_transposed: array.is_fortran, ..plain(container) })
            }
            Kind::Pbm => {
                let (size, start) = pbm::parse_header(head)?;
                if head[..start].contains(&b'#') {
                    self.notes.leave_out("its comments");
                }
                Ok(plain(Container::bare(size, Arc::new(pbm::HighBitFirst), start as u64)))
            }
            kind => self.bare(kind).map(plain).ok_or_else(|| {
                Error::usage(say!["a .{format} file has no header"; "give its width and height with " Size])
            }),
        }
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
            return Ok(BlockSource::of_stream(&name, container.clone(), self.stream, &self.context.storage));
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
