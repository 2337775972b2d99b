//! Keeping a run durable: what is on the disk, and when. Nothing here steps a cell.
//!
//! # Invariants
//!
//! 1. A file has its final name only when it is whole and synced. Until then its name ends in `.partial`.
//! 2. A checkpoint names only bytes that were synced before it was written, and is replaced whole or not at all.
//! 3. Nothing that the checkpoint names is changed or removed until another checkpoint has replaced it.
//! 4. No checkpoint is written after a failure, since a sync that has failed cannot be trusted again.
//! 5. A board that is being overwritten carries a mark, from before its first row changes until it is whole.
//! 6. Publishing can be repeated. If it takes more than one rename, a checkpoint first says that nothing else is
//!    left to do.
//! 7. A file that a checkpoint names is checked against it before it is used or changed. A board in place is also
//!    checked in each pass, and at the end.
//! 8. A checkpoint that holds work is removed only when its run is published, or by `Run::restart`.
//! 9. Every name is worked out before the work. No file has two roles, and one with a working file's name is
//!    removed only if a lock or a checkpoint shows that a run left it.
//!
//! # States
//!
//! [`Recovery`] holds the state: where the board is now, and what the checkpoint says. A [`Store`] decides when to
//! save it, and [`start()`] takes up a run in whichever state it was left.
//!
//! ```text
//!                  between_passes, suspend                 record_batch, save_pass
//! no checkpoint ───────────────────────────► BetweenPasses ─────────────────────────► InPass
//!   │       │                                  │        ◄─────────────────────────     │  ▲
//!   │       │                                  │          between_passes, suspend      │  │
//!   │       └──────────────────────────────────┼───────────────────────────────────────┼──┘
//!   │ finish                                   ▼ finish                                │
//!   ├─────────────────────────────────────► Finished ◄─────────────────────────────────┘
//!   │                                          │ publish
//!   └─ finish, with one file to name ──────────┴─────────► published, with no checkpoint
//! ```
//!
//! | State | What would outlast a power cut |
//! |---|---|
//! | No checkpoint | The input. Any working files are rubbish. |
//! | `BetweenPasses` | A board at some position, and the statistics up to it |
//! | `InPass` | That board and those statistics, and the top rows of the next board: a scratch board, the partial output or a journal |
//! | `Finished` | Every output, each under its partial name or its final one |
//!
//! # Parts
//!
//! | To learn | Read |
//! |---|---|
//! | How a run starts | [`start`](mod@start), which checks the [`names`], takes a [`claim`] on them and opens the [`origin`] |
//! | Whether a checkpoint or an output is this run's | [`request`], [`existing`], and [`length`] if only its generations differ |
//! | How the board is kept between passes | [`store`], and then [`copying`], or [`in_place`] with [`overwritten`] and [`journal`] |
//! | When a checkpoint is saved | [`machine`], [`checkpointer`] |
//! | What a checkpoint holds | [`state`], [`schema`], [`stored`], [`first_release`] |
//! | What the working files are | [`files`], [`scratch`], [`pass_output`], [`stats_file`], [`space`] |
//! | How others learn how a run is going | [`heartbeat`], `unfinished` |
//! | How a run ends | [`finish`], [`publisher`], [`snapshots`] |

mod checkpointer;
mod claim;
mod copying;
mod existing;
mod files;
mod finish;
mod first_release;
mod heartbeat;
mod in_place;
mod journal;
mod length;
mod machine;
mod names;
mod options;
mod origin;
mod overwritten;
mod pass_output;
mod publisher;
#[cfg(feature = "mpi")]
mod rank_bands;
mod request;
mod schema;
mod scratch;
mod snapshots;
mod space;
mod start;
mod state;
mod stats_file;
mod store;
mod stored;
#[cfg(feature = "cli")]
mod unfinished;

pub(crate) use copying::Copying;
#[cfg(feature = "mpi")]
pub(crate) use files::WorkingFiles;
#[cfg(feature = "cli")]
pub(crate) use heartbeat::Beat;
pub(crate) use journal::journal_rows;
pub(crate) use machine::Recovery;
pub use options::StatsOutput;
pub(crate) use options::{FileOptions, ScratchOptions};
pub(crate) use overwritten::can_overwrite;
pub(crate) use pass_output::PassOutput;
#[cfg(feature = "mpi")]
pub(crate) use scratch::ScratchBoards;
pub(crate) use start::{Remaining, Start, start};
pub(crate) use state::BoardLocation;
pub use state::Resumed;
#[cfg(feature = "mpi")]
pub(crate) use state::Slot;
pub(crate) use stats_file::StatsFile;
pub(crate) use store::{Place, Store};
#[cfg(feature = "cli")]
pub(crate) use stored::recorded_period;
#[cfg(feature = "cli")]
pub(crate) use unfinished::{LastSave, UnfinishedRun};
