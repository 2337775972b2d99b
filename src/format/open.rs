//! Where a board comes from, and opening it.

use super::container::checksum;
use super::place::Placement;
use super::text::{Stream, TextFile, gunzip, is_gzip, peek};
use super::{Blocks, Board, Container, Format, Header, Kind, State, npy, pbm, sniff};
use crate::codec::{Bits, Bytes, RowCodec};
use crate::error::{Error, Result, Within};
use crate::rows::{Edges, Size, Soup};
use crate::rule::Rule;
use crate::storage::{InFile, Pipe, Storage, system, with_suffix};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Enough of a file to hold any header.
const HEAD: u64 = 64 << 10;

/// A board to read: a file, standard input or a soup. Nothing is opened until it is used.
///
/// ```
/// use rowlife::{Edges, Input, Run, Size};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("glider.rle");
/// std::fs::write(&path, "bo$2bo$3o!")?;
/// let input = Input::file(&path).size(Size::new(8, 8)).edges(Edges::Wrap);
/// assert_eq!(Run::new(input).generations(1000).execute()?.population, 5);
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Input {
    source: Source,
    format: Option<Format>,
    codecs: Vec<Arc<dyn RowCodec>>,
    placement: Placement,
    /// Whether a file that is cut short may be opened, to fail only at the rows that it lacks.
    may_be_short: bool,
}

#[derive(Clone)]
enum Source {
    File(PathBuf),
    Stdin,
    Soup(Soup),
    /// A board that is open already, and whether it is trimmed.
    Held(Board, bool),
}

/// An input that has been opened.
pub(crate) struct Opened {
    pub board: Board,
    /// Whether, on the infinite plane, the board is already its own bounding box.
    pub is_trimmed: bool,
    pub format: Option<Format>,
    /// How the file is laid out, if the board is just its rows.
    pub container: Option<Container>,
    pub header: Option<Header>,
}

impl Input {
    fn new(source: Source) -> Self {
        Self {
            source,
            format: None,
            codecs: Vec::new(),
            placement: Placement::default(),
            may_be_short: false,
        }
    }

    /// A file in any [`Format`], told by its content where that is possible.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Source::File(path.into()))
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Self::new(Source::Stdin)
    }

    /// A random board. One of density 0 is empty.
    pub fn soup(soup: Soup) -> Self {
        Self::new(Source::Soup(soup))
    }

    /// Names the format, which a headerless file needs unless its extension says.
    pub fn format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// Supplies a codec from outside this crate, for a `.board` that names it.
    pub fn codec(mut self, codec: impl RowCodec + 'static) -> Self {
        self.codecs.push(Arc::new(codec));
        self
    }

    /// The size of a headerless file, or of a bounded board to put any other input on, centred as Golly
    /// centres it.
    pub fn size(mut self, size: Size) -> Self {
        self.placement.size = Some(size);
        self
    }

    /// Puts the input's top-left cell here, rather than in the centre.
    pub fn at(mut self, x: i64, y: i64) -> Self {
        self.placement.at = Some([x, y]);
        self
    }

    /// Repeats the input across a board of the given [size](Self::size).
    pub fn tile(mut self) -> Self {
        self.placement.tile = true;
        self
    }

    /// Overrides the input's own rule.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.placement.rule = Some(rule);
        self
    }

    /// Overrides the input's own edges.
    pub fn edges(mut self, edges: Edges) -> Self {
        self.placement.edges = Some(edges);
        self
    }

    pub(crate) fn held(board: Board, is_trimmed: bool) -> Self {
        Self::new(Source::Held(board, is_trimmed))
    }

    #[cfg(feature = "mpi")]
    pub(crate) fn is_pipe(&self) -> bool {
        matches!(self.source, Source::Stdin)
            || self.path().is_some_and(|path| path.exists() && !path.is_file())
    }

    pub(crate) fn even_if_short(self) -> Self {
        Self { may_be_short: true, ..self }
    }

    /// The format that was given, or else that the extension names.
    pub(crate) fn named_format(&self) -> Option<Format> {
        self.format.or_else(|| Format::of_path(self.path()?).ok())
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let Source::File(path) = &self.source { Some(path) } else { None }
    }

    pub(crate) fn codecs(&self) -> &[Arc<dyn RowCodec>] {
        &self.codecs
    }

    pub(crate) fn name(&self) -> String {
        match &self.source {
            Source::File(path) => path.display().to_string(),
            Source::Stdin => "standard input".into(),
            Source::Soup(_) => "the soup".into(),
            Source::Held(..) => "the board".into(),
        }
    }

    /// A state with the rule and edges that were asked for.
    pub(crate) fn overriding(&self, state: State) -> State {
        let Placement { rule, edges, .. } = self.placement;
        State { rule: rule.unwrap_or(state.rule), edges: edges.unwrap_or(state.edges), ..state }
    }

    /// Text that differs between any two inputs, unless this is a pipe. A large file is known by samples
    /// and by when it last changed, since reading it all would cost a pass.
    pub(crate) fn identity(&self) -> Result<Option<String>> {
        let Placement { size, at, tile, .. } = self.placement;
        let placed = format!("{:?} {at:?} {tile}", size.map(|size| [size.width, size.height]));
        let path = match &self.source {
            Source::Soup(soup) => return Ok(Some(format!("{} {placed}", soup.identity()))),
            Source::File(path) if path.is_file() => path,
            _ => return Ok(None),
        };
        let file = InFile::glance(path)?;
        let (step, sample) = if file.length <= 4 * HEAD { (HEAD, HEAD) } else { (file.length / 16, 2048) };
        let mut sum = 0;
        for start in (0..file.length).step_by(step as usize) {
            sum = checksum(&[sum], &file.read(start..file.length.min(start + sample)).cannot("read", path)?);
        }
        let changed = path.metadata()?.modified().ok().filter(|_| step > sample);
        let changed =
            changed.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok()).unwrap_or_default();
        Ok(Some(format!("file {} {sum:016x} {} {placed}", file.length, changed.as_nanos())))
    }

    /// Opens the board. `scratch` is where text from a pipe may be kept, since it is read twice.
    pub(crate) fn open(&self, storage: &Storage, memory: u64, scratch: &Path) -> Result<Opened> {
        let Placement { size, at, .. } = self.placement;
        if size.is_some_and(Size::is_empty)
            || at.is_some_and(|at| at.iter().any(|at| at.unsigned_abs() > 1 << 61))
        {
            return Err(Error::usage(
                "a board needs at least one cell, and a position must be within 2^61 of (0, 0)",
            ));
        }
        size.map(Size::check).transpose()?;
        let (file, stream): (_, Stream) = match &self.source {
            Source::Soup(soup) => {
                let state = State { size: crate::rows::RowSource::size(soup), ..State::default() };
                let board = self.placement.dense(Board::dense(state, Arc::new(*soup)), memory, storage)?;
                return Ok(Opened { board, is_trimmed: false, format: None, container: None, header: None });
            }
            Source::Held(board, is_trimmed) => {
                return Ok(Opened {
                    board: board.clone(),
                    is_trimmed: *is_trimmed,
                    format: None,
                    container: None,
                    header: None,
                });
            }
            Source::Stdin => (None, Box::new(Pipe::new(io::stdin(), storage)?)),
            Source::File(path) if path.is_file() => {
                (Some(InFile::open(storage, path)?), Box::new(InFile::glance(path)?.stream()))
            }
            Source::File(path) if path.is_dir() => {
                return Err(Error::refused(format!("{} is a folder, not a board", path.display())));
            }
            Source::File(path) => {
                (None, Box::new(Pipe::new(std::fs::File::open(path).cannot("read", path)?, storage)?))
            }
        };
        Opening { input: self, storage, memory, file, stream }.open(scratch).within(self.name())
    }
}

struct Opening<'a> {
    input: &'a Input,
    storage: &'a Storage,
    memory: u64,
    /// The input, if it can be read at any offset.
    file: Option<Arc<InFile>>,
    stream: Stream,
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
        let kind = match (named.map(|format| format.kind), sniff::container(&head)) {
            (Some(kind), _) if is_bare => kind,
            (Some(Kind::Pbm), Some(Kind::Pbm)) => Kind::Pbm,
            (Some(kind @ (Kind::Board | Kind::Npy | Kind::Raw | Kind::Bits)), _)
                if input.format.is_some() =>
            {
                kind
            }
            (_, Some(kind)) if input.format.is_none() => kind,
            (Some(kind @ (Kind::Raw | Kind::Bits)), _) => kind,
            (Some(kind @ (Kind::Board | Kind::Npy)), _)
                if head.contains(&0)
                    && head.len() > 3
                    && head[..4].iter().filter(|byte| **byte == 0).count() != 2
                    && head[0] < 0xFE =>
            {
                kind
            }
            (Some(Kind::Pbm), _) if head.starts_with(b"P4") => Kind::Pbm,
            (extension, _) => {
                let file = text_file.map_or_else(|| self.spool(scratch), Ok)?;
                let given = input.format.map(|format| format.kind);
                let pattern =
                    sniff::read_text(TextFile { name: input.name(), file }, given, extension, self.memory)?;
                let board = input.placement.pattern(pattern, self.memory, self.storage)?;
                return Ok(Opened {
                    board,
                    is_trimmed: !input.placement.tile,
                    format: named,
                    container: None,
                    header: None,
                });
            }
        };
        self.open_container(Format { kind, gzip }, &head)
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
            self.storage.meter.check()?;
            left = left.checked_sub(copied).ok_or_else(|| {
                Error::refused(format!(
                    "its text would fill more than half of {}; give another --scratch",
                    scratch.display()
                ))
            })?;
        }
        InFile::unnamed(self.storage, file)
    }

    fn open_container(mut self, format: Format, head: &[u8]) -> Result<Opened> {
        let (input, name) = (self.input, self.input.name());
        let (mut header, mut is_fortran) = (None, false);
        if let Some(path) = input.path() {
            refuse_half_advanced(path)?;
        }
        let container = match format.kind {
            Kind::Board => header.insert(Header::parse(head)?).container(&input.codecs)?,
            Kind::Npy => {
                let array = npy::parse_header(head)?;
                is_fortran = array.is_fortran;
                Container::bare(array.size, array.codec, array.start as u64)
            }
            Kind::Pbm => pbm::parse_header(head)
                .map(|(size, start)| Container::bare(size, Arc::new(pbm::HighBitFirst), start as u64))?,
            kind => self.bare(kind).ok_or_else(|| {
                Error::usage(format!("a .{format} file has no header; give its --size WIDTHxHEIGHT"))
            })?,
        };
        if header.as_ref().is_some_and(|header| header.half_advanced) {
            return Err(Error::data(
                "it is half-advanced by a run with --in-place, whose checkpoint is not beside it; bring back that run's files, and repeat it with --resume",
            ));
        }
        let blocks = match self.file {
            Some(file) if input.may_be_short && container.length() > Some(file.length) => {
                Blocks::as_it_is(&name, container.clone(), file.clone(), file.length)
            }
            Some(file) => {
                // Some programs end a bitmap with a line end.
                let is_padded = format.kind == Kind::Pbm
                    && head[container.start as usize - 1] != b'\r'
                    && container.length() == file.length.checked_sub(1)
                    && file.read(file.length - 1..file.length)? == b"\n";
                Blocks::of_file(&name, container.clone(), file.clone(), file.length - u64::from(is_padded))?
            }
            None => {
                io::copy(&mut self.stream.by_ref().take(container.start), &mut io::sink())?;
                Blocks::of_stream(&name, container.clone(), self.stream, self.storage)
            }
        };
        let mut state =
            header.as_ref().map_or(State { size: container.size, ..State::default() }, |header| header.state);
        let board = if is_fortran {
            state.size = Size::new(state.size.height, state.size.width);
            // The reader gives its errors the file's name, which the caller is about to do too.
            Board::dense(
                state,
                Arc::new(npy::transpose(&blocks, self.memory).map_err(|error| error.without(&name))?),
            )
        } else {
            Board::dense(state, Arc::new(blocks))
        };
        let board = input.placement.dense(board, self.memory, self.storage)?;
        let is_unmoved = board.state.region() == state.region() && !input.placement.tile;
        let is_trimmed =
            state.edges == Edges::Grow && board.state.size == state.size && !input.placement.tile;
        Ok(Opened {
            board,
            is_trimmed,
            format: Some(format),
            container: (is_unmoved && !is_fortran && !format.gzip).then_some(container),
            header,
        })
    }
}

/// The file that exists while a run with `--in-place` is unfinished. It holds the command that goes on.
pub(crate) fn half_advanced_marker(board: &Path) -> PathBuf {
    with_suffix(board, ".half-advanced")
}

fn refuse_half_advanced(board: &Path) -> Result<()> {
    match std::fs::read_to_string(half_advanced_marker(board)) {
        Ok(command) => Err(Error::refused(format!(
            "it is half-advanced by a run with --in-place; finish that first:\n    {}",
            command.trim()
        ))),
        Err(_) => Ok(()),
    }
}
