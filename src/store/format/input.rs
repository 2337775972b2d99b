//! Where a board comes from.

use super::Format;
use crate::base::{Edges, Point, Rule, Size};
use crate::step::rows::{Cells, ReadRows, SharedSupply, Soup};
use crate::store::board::{Board, BoardInfo, PasteMode, Placement, Shade};
use crate::store::codec::RowCodec;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// A board to read: a file, standard input, a soup, an apgcode, a text, cells in memory or a source of your own. Nothing is
/// opened until it is used.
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
    pub(crate) source: Source,
    name: Option<String>,
    pub(super) format: Option<Format>,
    pub(super) codecs: Vec<Arc<dyn RowCodec>>,
    pub(crate) placement: Placement,
    pub(crate) pastes: Vec<Paste>,
    /// Whether a pattern that is cut short stands for the cells that it has.
    pub(crate) allows_truncated: bool,
    /// Whether a container that is cut short may be opened, to fail only at the rows that it lacks.
    pub(super) may_be_short: bool,
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input")
            .field("name", &self.name())
            .field("placement", &self.placement)
            .finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub(crate) enum Source {
    File(PathBuf),
    Stdin,
    Soup(Soup),
    Apgcode(String),
    Text(Arc<str>),
    Cells(Cells),
    Rows(Size, SharedSupply),
    /// A board that is open already, and the files that it reads.
    Open(Box<Board>, Vec<PathBuf>),
}

/// A pattern to paste, once the board has been placed.
#[derive(Clone)]
pub(crate) struct Paste {
    pub pattern: Input,
    pub at: Point,
    pub mode: PasteMode,
}

impl Input {
    fn new(source: Source) -> Self {
        Self {
            source,
            name: None,
            format: None,
            codecs: Vec::new(),
            placement: Placement::default(),
            pastes: Vec::new(),
            allows_truncated: false,
            may_be_short: false,
        }
    }

    /// Creates an input for an open board, which was made from `inputs`.
    pub(crate) fn made_from(board: Board, inputs: &[&Input]) -> Self {
        let paths = inputs.iter().flat_map(|input| input.paths()).map(Path::to_owned);
        Self::new(Source::Open(Box::new(board), paths.collect()))
    }

    /// Creates an input that reads a file in any [`Format`]. The format is told by the content where that is
    /// possible.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Source::File(path.into()))
    }

    /// Creates an input that reads standard input.
    pub fn stdin() -> Self {
        Self::new(Source::Stdin)
    }

    /// Creates an input that is a random board. One of density 0 is empty.
    pub fn soup(soup: Soup) -> Self {
        Self::new(Source::Soup(soup))
    }

    /// Creates an input from an apgcode, such as `xq4_153`, or `xq4_153/b36s23` with its rule. It is a pattern on the infinite plane.
    pub fn apgcode(code: impl Into<String>) -> Self {
        Self::new(Source::Apgcode(code.into()))
    }

    /// Creates an input from the text of a pattern, in RLE or any other [`Format`] that is text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Source::Text(text.into().into()))
    }

    /// Creates an input for what a user has typed in place of a file's name: an apgcode, unless a file has that name.
    #[cfg(feature = "cli")]
    pub(crate) fn file_or_apgcode(word: impl AsRef<Path>) -> Self {
        let path = word.as_ref();
        // A name such as `xq4_153.rle` is that of a file, even if the file is missing.
        match path.to_str().filter(|word| super::apgcode::is_apgcode(word) && path.extension().is_none()) {
            Some(code) if !path.exists() => Self::apgcode(code),
            _ => Self::file(path),
        }
    }

    /// Creates an input from cells in memory. They are a board of Life at generation 0 with dead edges, unless that
    /// is overridden.
    pub fn cells(cells: Cells) -> Self {
        Self::new(Source::Cells(cells))
    }

    /// Creates an input from a source of your own. Its rows are a board of Life at generation 0 with dead edges,
    /// unless that is overridden. Like a pipe, it can be read only once, by this input or a clone of it, and a run of
    /// it has no checkpoints.
    pub fn rows(size: Size, source: impl ReadRows + 'static) -> Self {
        Self::new(Source::Rows(size, Arc::new(Mutex::new(Some(Box::new(source))))))
    }

    /// Puts a pattern on the board as that is read, with its top-left cell at (`x`, `y`), in the coordinates of the
    /// board's origin. It goes round an edge that wraps. Patterns are held in memory, and go on in the order of the
    /// calls. One whose file gives another rule than the board's is refused, unless [`rule`](Self::rule) chooses.
    ///
    /// ```
    /// use rowlife::{Input, PasteMode, Run, Size, Soup};
    /// let empty = Input::soup(Soup::new(Size::new(100, 100), 0.0, 0)?);
    /// let glider = empty.paste(Input::apgcode("xq4_153"), 50, 50, PasteMode::Or);
    /// assert_eq!(Run::new(glider).generations(8).execute()?.population, 5);
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    pub fn paste(mut self, pattern: Input, x: i64, y: i64, mode: PasteMode) -> Self {
        self.pastes.push(Paste { pattern, at: Point::new(x, y), mode });
        self
    }

    /// Names the format, which a headerless file needs unless its extension says.
    pub fn format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// Accepts an RLE or macrocell file that seems to be cut short, and reads the cells that it has, with a note. By
    /// default it is an error. This covers the pasted patterns too.
    pub fn allow_truncated(mut self) -> Self {
        self.allows_truncated = true;
        self
    }

    /// Says which of an image's two colours is alive. A PNG or a PGM needs this, and in a PBM it is black by default. It
    /// covers the pasted patterns too, and is refused if there is no image among them all.
    pub fn alive(mut self, shade: Shade) -> Self {
        self.placement.alive = Some(shade);
        self
    }

    /// Supplies a codec from outside this crate, for a `.board` that names it.
    pub fn codec(mut self, codec: impl RowCodec + 'static) -> Self {
        self.codecs.push(Arc::new(codec));
        self
    }

    /// Sets the size of a headerless file. Any other input is put on a bounded board of this size, centred as Golly
    /// centres it.
    pub fn size(mut self, size: Size) -> Self {
        self.placement.size = Some(size);
        self
    }

    /// Puts the input's top-left cell at (`x`, `y`), rather than in the centre.
    pub fn at(mut self, x: i64, y: i64) -> Self {
        self.placement.at = Some(Point::new(x, y));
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

    /// Returns whether the input can be read only once.
    pub(crate) fn is_pipe(&self) -> bool {
        matches!(self.source, Source::Stdin | Source::Rows(..))
            || self.path().is_some_and(|path| path.exists() && !path.is_file())
    }

    pub(crate) fn even_if_short(self) -> Self {
        Self { may_be_short: true, ..self }
    }

    /// Returns the format that was given, or else that the extension names.
    pub(crate) fn named_format(&self) -> Option<Format> {
        self.format.or_else(|| Format::of_path(self.path()?).ok())
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let Source::File(path) = &self.source { Some(path) } else { None }
    }

    /// Returns all the files that the input reads. Its own path comes last.
    pub(crate) fn paths(&self) -> Vec<&Path> {
        let mut paths: Vec<&Path> = self.pastes.iter().flat_map(|paste| paste.pattern.paths()).collect();
        if let Source::Open(_, files) = &self.source {
            paths.extend(files.iter().map(PathBuf::as_path));
        }
        paths.extend(self.path());
        paths
    }

    pub(crate) fn codecs(&self) -> &[Arc<dyn RowCodec>] {
        &self.codecs
    }

    /// Sets the name by which errors and notes call the input, in place of its path.
    #[cfg(feature = "cli")]
    pub(crate) fn called(self, name: String) -> Self {
        Self { name: Some(name), ..self }
    }

    pub(crate) fn name(&self) -> String {
        if let Some(name) = &self.name {
            return name.clone();
        }
        match &self.source {
            Source::File(path) => path.display().to_string(),
            Source::Stdin => "standard input".into(),
            Source::Soup(_) => "the soup".into(),
            Source::Apgcode(code) => code.clone(),
            Source::Text(_) => "the text".into(),
            Source::Cells(_) => "the cells".into(),
            Source::Rows(..) => "the source of rows".into(),
            Source::Open(..) => "the board".into(),
        }
    }

    /// Returns `info` with the rule and the edges that were asked for.
    pub(crate) fn overriding(&self, info: BoardInfo) -> BoardInfo {
        let Placement { rule, edges, .. } = self.placement;
        BoardInfo { rule: rule.unwrap_or(info.rule), edges: edges.unwrap_or(info.edges), ..info }
    }
}
