//! Populations, on their way to the statistics and the caller's listener.

use crate::base::Result;
use crate::run::engine::{Listener, Population};
use crate::run::recovery::StatsFile;
use crate::store::board::BoardInfo;
use crate::store::storage::write_unless_cancelled;
use std::io::{Write, stdout};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub(super) struct PopulationWriter {
    pub file: Option<Arc<StatsFile>>,
    /// The flag that ends a wait for the reader, if the statistics go to standard output.
    pub pipe: Option<Arc<AtomicBool>>,
    pub has_changes: bool,
    /// The input. Its generation has the first line, and density is measured against its area.
    pub first: BoardInfo,
    pub listener: Listener<Population>,
}

impl PopulationWriter {
    pub fn write(&self, populations: &[Population]) -> Result<()> {
        if let Some(listener) = &self.listener {
            populations.iter().for_each(|population| listener(*population));
        }
        match (&self.file, &self.pipe) {
            (Some(file), _) => file.append(self.lines(populations)?),
            (None, Some(cancel)) => write_unless_cancelled(stdout(), &self.lines(populations)?, cancel),
            (None, None) => Ok(()),
        }
    }

    fn lines(&self, populations: &[Population]) -> Result<Vec<u8>> {
        let area = self.first.size.cells().max(1) as f64;
        let mut text = Vec::new();
        for Population { generation, cells, changed } in populations {
            if *generation == self.first.generation {
                writeln!(
                    text,
                    "generation,population,density{}",
                    if self.has_changes { ",changed" } else { "" }
                )?;
            }
            write!(text, "{generation},{cells},{}", *cells as f64 / area)?;
            match changed {
                Some(changed) => writeln!(text, ",{changed}")?,
                None if self.has_changes => writeln!(text, ",")?,
                None => writeln!(text)?,
            }
        }
        Ok(text)
    }
}
