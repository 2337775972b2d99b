//! What the checkpoints of the first release lack, and how a run goes on from them all the same.
//!
//! They have no [`Evidence`](super::state::Evidence), whose fields are optional for that reason. In place they
//! summarise only the last pass. Their scratch boards do not say which run made them.

use super::state::{Saved, Status};
use crate::base::Result;
use crate::step::rows::Summary;
use crate::store::board::BoardInfo;
use crate::store::format::{Encoding, Header};

/// Returns a warning if nothing can show that a board in place is as the checkpoint left it.
pub(super) fn unchecked_board(saved: &Saved, header: Option<&Header>) -> Option<String> {
    const WARNING: &str = "the checkpoint is from an older rowlife, which kept too few checksums to show that the board \
                           has not been changed since";
    let has_checksums =
        saved.evidence.old_rows.is_some() || header.is_some() || matches!(saved.status, Status::Finished(_));
    (!has_checksums).then(|| WARNING.into())
}

/// Returns whether the checkpoint of a run in place has the summary of the rows that its pass has finished.
pub(super) fn is_summarised(saved: &Saved) -> bool {
    saved.evidence.old_rows.is_some()
        || matches!(&saved.status, Status::InPass(pass) if pass.tally.summary != Summary::default())
}

/// Returns the header that the first release gave a scratch board.
pub(super) fn scratch_header(encoding: &Encoding, info: BoardInfo) -> Result<Vec<u8>> {
    Ok(encoding.container(info, None)?.header)
}
