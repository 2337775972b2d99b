//! Large blocks of memory.

use memmap2::{MmapMut, MmapOptions};

/// Maps zeroed memory that costs nothing until it is touched. It is in huge pages where the system has them, which
/// save page faults and address translations.
pub(crate) fn map_pages(options: &MmapOptions) -> std::io::Result<MmapMut> {
    let map = options.map_anon()?;
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(map)
}
