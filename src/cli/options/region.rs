//! The options that cut a part out of a result.

use super::With;
use crate::{Region, Run};

#[derive(clap::Args)]
pub struct RegionOptions {
    /// Keep only this part of the result, which is worked out from its light cone
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    region: Option<Region>,
    /// Leave the region on the infinite plane [default: if it is cut from there, and the output can hold that]
    #[arg(long, requires = "region")]
    on_plane: bool,
    /// Make the region a board of its own size, with dead edges
    #[arg(long, requires = "region", conflicts_with = "on_plane")]
    bounded: bool,
}

impl RegionOptions {
    pub fn apply(&self, run: Run) -> Run {
        let on_plane = (self.on_plane || self.bounded).then_some(self.on_plane);
        run.with(self.region, Run::region).with(on_plane, Run::on_plane)
    }
}
