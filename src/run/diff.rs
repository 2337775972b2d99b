//! Comparing two boards.

use super::builder::Run;
use crate::base::{Edges, Point, Region, Result, Setting, Within, lock, reject_if, say};
use crate::store::format::{Input, Recipient, Source};
use serde::{Serialize, Serializer};

/// The cells in which two boards differ. It serialises as the command's `--json` prints it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The number of cells that are alive in just one of the boards.
    pub differing: u128,
    /// The bounding box of the differing cells, if there are any, in the coordinates of the first board's origin.
    #[serde(serialize_with = "flat_region")]
    pub bounds: Option<Region>,
    /// Things that the user should be told, such as that the boards' generations differ.
    pub notes: Vec<String>,
}

fn flat_region<S: Serializer>(region: &Option<Region>, serializer: S) -> Result<S::Ok, S::Error> {
    region.map(Region::to_json).serialize(serializer)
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
    /// If the boards cannot be compared, the run has generations, a region or statistics, or
    /// [`execute`](Self::execute) would fail.
    pub fn diff(&self, other: &Input) -> Result<Difference> {
        let inputs = [&self.input, other];
        self.check_only("comparing boards", &[Setting::Output, Setting::Restart])?;
        reject_if!(
            matches!(self.files.recipient(), Some(Recipient::Memory)),
            "a difference has no report to hold cells"; "give it to a file or a sink"
        );
        reject_if!(
            inputs.iter().all(|input| matches!(input.source, Source::Stdin)),
            "only one of the boards can be standard input"
        );
        let context = self.settings.context();
        let scratch = self.scratch_folder()?;
        let [first, second] = Input::open_together(inputs, &context, &scratch)?.map(|opened| opened.board);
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

        let wording = self.settings.wording;
        let mut notes = [first.notes.worded(wording), second.notes.worded(wording), report.notes].concat();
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
            let note = say![
                "the boards have the origins {x},{y} and {other_x},{other_y}, and are compared corner on corner";
                "give " GrowEdges " to compare them by their coordinates"
            ];
            notes.push(note.worded(wording));
        }
        let bounds = Some(*lock(&bounds)).filter(|bounds| !bounds.size.is_empty());
        Ok(Difference { differing: report.population, bounds, notes })
    }
}
