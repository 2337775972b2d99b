//! Comparing two boards.

use super::builder::Run;
use crate::base::error::{Result, Within, first_fault};
use crate::base::geometry::{Edges, Point, Region};
use crate::base::sync::lock;
use crate::store::format::Recipient;
use crate::store::format::{Input, Opened, Source};
use crate::store::storage::scratch_folder;

/// Where two boards differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The cells that are alive in just one of them.
    pub differing: u128,
    /// Their bounding box, if there are any, in the coordinates of the first board's origin.
    pub bounds: Option<Region>,
    /// Things that the user should be told, such as that the boards' generations differ.
    pub notes: Vec<String>,
}

impl Run {
    /// Compares the input with another board, reading each once. The run's output, if it has one, is their exclusive
    /// or. Bounded boards must be of one size. If either is on the infinite plane, cells are matched by coordinates.
    ///
    /// ```
    /// use rowlife::{Input, PasteMode, Region, Run, Size, Soup};
    /// let soup = Input::soup(Soup::new(Size::new(100, 100), 0.5, 0)?);
    /// let changed = soup.clone().paste(Input::apgcode("xs4_33"), 20, 30, PasteMode::Xor);
    /// let difference = Run::new(soup).diff(&changed)?;
    /// assert_eq!((difference.differing, difference.bounds), (4, Some(Region::new(20, 30, Size::new(2, 2)))));
    /// # Ok::<(), rowlife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`execute`](Self::execute), or if the boards cannot be compared, or the run has generations or a region.
    pub fn diff(&self, other: &Input) -> Result<Difference> {
        let inputs = [&self.input, other];
        let is_advanced = self.goal.generations > 0 || self.goal.region.is_some() || self.files.in_place;
        first_fault([
            (
                matches!(self.files.recipient(), Some(Recipient::Memory)),
                "a difference has no report to hold cells; give it to a file or a sink",
            ),
            (is_advanced, "boards are compared as they are; advance or crop each in a run of its own"),
            (
                inputs.iter().all(|input| matches!(input.source, Source::Stdin)),
                "only one of the boards can be standard input",
            ),
        ])?;
        self.check()?;
        let context = self.settings.context();
        let output = self.files.resolved_output()?;
        let scratch = scratch_folder(
            self.settings.scratch.folder.as_deref(),
            output.as_ref().and_then(|output| output.file()),
        )?;
        let Opened { board: first, notes: first_notes, .. } = self.input.open(&context, &scratch)?;
        let Opened { board: second, notes: second_notes, .. } = other.open(&context, &scratch)?;
        let (mut board, bounds) = first.difference(&second, &context).within(format_args!(
            "cannot compare {} with {}",
            self.input.name(),
            other.name()
        ))?;
        if self.files.output.is_none() && !board.info.size.is_empty() {
            // The infinite plane would be stored, so as to be trimmed.
            board.info.edges = Edges::Dead;
        }
        let report = Self { input: Input::made_from(board, &inputs), ..self.clone() }.execute()?;

        let mut notes = [first_notes.so_far(), second_notes.so_far(), report.notes].concat();
        let [first, second] = [first.info, second.info];
        if first.generation != second.generation {
            notes.push(format!(
                "the boards are at generations {} and {}",
                first.generation, second.generation
            ));
        }
        if first.rule != second.rule {
            notes.push(format!("the boards have the rules {} and {}", first.rule, second.rule));
        }
        if first.origin != second.origin && first.edges != Edges::Grow && second.edges != Edges::Grow {
            let [Point { x, y }, Point { x: other_x, y: other_y }] = [first.origin, second.origin];
            notes.push(format!(
                "the boards have the origins {x},{y} and {other_x},{other_y}, and are compared corner on corner; give `Edges::Grow` to compare them by their coordinates"
            ));
        }
        let bounds = Some(*lock(&bounds)).filter(|bounds| !bounds.size.is_empty());
        Ok(Difference { differing: report.population, bounds, notes })
    }
}
