//! Populations, on their way to the statistics file and the caller's listener.

use crate::engine::{Listener, Population};
use crate::error::Result;
use crate::geometry::Size;
use crate::recovery::StatsFile;
use std::io::Write;
use std::sync::Arc;

pub(super) struct PopulationWriter {
    pub file: Option<Arc<StatsFile>>,
    /// Density is measured against the area of the first board.
    pub first_size: Size,
    pub listener: Listener<Population>,
}

impl PopulationWriter {
    pub fn write(&self, populations: &[Population]) -> Result<()> {
        if let Some(listener) = &self.listener {
            populations.iter().for_each(|population| listener(*population));
        }
        let Some(file) = &self.file else { return Ok(()) };
        let mut text = Vec::new();
        if file.is_empty() {
            writeln!(text, "generation,population,density")?;
        }
        let area = self.first_size.cells().max(1) as f64;
        for Population { generation, cells } in populations {
            writeln!(text, "{generation},{cells},{}", *cells as f64 / area)?;
        }
        file.append(text)
    }
}
