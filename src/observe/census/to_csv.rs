//! A census as CSV. `notes/census.md` promises its columns.

use super::object::ObjectCount;
use super::table::Census;
use crate::base::Result;

pub(crate) const CSV_HEADING: &str =
    "apgcode,name,kind,period,count,share,example,cells,displacement_x,displacement_y\n";

impl Census {
    /// Returns the number of objects of all kinds together.
    pub(crate) fn total(&self) -> u64 {
        self.objects.iter().map(|object| object.count).sum()
    }

    pub(crate) fn to_csv(&self) -> Result<Vec<u8>> {
        let total = self.total() as f64;
        let mut writer = csv::Writer::from_writer(CSV_HEADING.as_bytes().to_vec());
        for object in &self.objects {
            let ObjectCount { apgcode, name, period, count, cells, displacement, example, .. } = object;
            let kind = object.kind().to_string();
            let share = *count as f64 / total;
            let row = (apgcode, name, kind, period, count, share, example.to_string(), cells, displacement);
            writer.serialize(row).map_err(std::io::Error::from)?;
        }
        Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }
}
