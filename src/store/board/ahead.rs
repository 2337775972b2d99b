//! Taking rows from blocks that another thread has made ready.

use crate::base::Result;
use crate::step::rows::RowsMut;
use crate::store::storage::ReadAhead;

/// Fills `rows` from row `y` on. `read` copies each part from the item that holds it.
pub(crate) fn read_from<T: Send + Sync + 'static>(
    read_ahead: &ReadAhead<T>,
    y: u64,
    mut rows: RowsMut<'_>,
    read: impl Fn(&T, u64, RowsMut<'_>) -> Result<()>,
) -> Result<()> {
    let mut next = y;
    let end = y + rows.height() as u64;
    while next < end {
        let (item, count) = read_ahead.take(next..end)?;
        read(&item, next, rows.part((next - y) as usize..(next + count - y) as usize))?;
        next += count;
    }
    Ok(())
}
