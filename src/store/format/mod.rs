//! Board files and other programs' files, each as a source and a sink. Nothing here steps a cell.
//!
//! Every format is a row of the one [`table`]. A [`container`] holds blocks of encoded rows, which many threads can
//! read and write. A [`text`] format is parsed into spans of cells, and so is an [`image`]. [`Input`] and [`Output`] hide the difference.
//!
//! ```text
//! Input → open → a container's header → blocks of rows
//!              → an image → its two colours → spans of cells
//!              → text → repair → detect → a parser → spans of cells
//! ```

pub(crate) mod apgcode;
mod container;
mod detect;
mod encoding;
pub(crate) mod half_advanced;
mod image;
mod input;
mod losses;
mod open;
mod output;
mod stream;
mod table;
mod text;
mod unsupported;

#[cfg(feature = "cli")]
pub(crate) use container::name_rows;
pub(crate) use container::{BlockSink, BlockSource, Container, Header, MadeBy, NewContainer};
pub(crate) use encoding::{Encoding, OutputPath};
pub use input::Input;
pub(crate) use input::{Paste, Source};
pub(crate) use losses::losses;
pub(crate) use open::Opened;
pub use output::Output;
pub(crate) use output::{Recipient, ResolvedOutput};
pub use table::Format;
pub(crate) use table::Kind;
#[cfg(feature = "cli")]
pub(crate) use text::decode_text;
