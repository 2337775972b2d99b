//! One board in memory: a stepper that Python holds, and the frames of a history.

use super::arrays::PackedCells;
use super::keywords::{Call, Value, count, is_little_work, whole};
use crate::base::{Edges, Error, Result, Setting, lock, say};
use crate::run::engine::Progress;
use crate::run::{Run, Stepper};
use bytesize::ByteSize;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::sync::{Arc, Mutex};

/// A board's cells, the x and y of the top-left one, and whether the infinite plane is alive around them.
type Frame = (PackedCells, [i64; 2], bool);

fn frame_of(stepper: &Stepper) -> Frame {
    (PackedCells(stepper.cells().clone()), stepper.origin(), stepper.background())
}

#[pyclass(name = "Stepper", module = "rowlife._native")]
pub(super) struct NativeStepper {
    /// The board. Python needs it to be `Sync`, and lets only one call at a time change it.
    stepper: Mutex<Stepper>,
    /// The run that the board was opened from, for its settings.
    run: Run,
    progress: Option<Py<PyAny>>,
}

#[pymethods]
impl NativeStepper {
    #[new]
    fn new(source: &Value<'_>, keywords: &Bound<'_, PyDict>) -> PyResult<Self> {
        let call = Call::new(source, keywords)?;
        let run = call.run.clone();
        let progress = call.progress.clone().map(Bound::unbind);
        let stepper = call.carry_out(source.py(), |run| Stepper::open(run.clone()))?;
        Ok(Self { stepper: Mutex::new(stepper), run, progress })
    }

    fn step(&mut self, n: &Value<'_>) -> PyResult<()> {
        let generations = count("n", n)?;
        self.change(n.py(), generations, |stepper| stepper.advance(generations))
    }

    /// Returns the first generation of the cycle and its period, if the board settles.
    fn settle(&mut self, n: &Value<'_>, max_period: Option<&Value<'_>>) -> PyResult<Option<(u64, u64)>> {
        let generations = count("n", n)?;
        let max_period = max_period.map(|period| count("max_period", period)).transpose()?;
        let cycle = self.change(n.py(), generations, |stepper| stepper.settle(generations, max_period))?;
        Ok(cycle.map(|cycle| (cycle.stable_at, cycle.period)))
    }

    fn flip(&mut self, x: &Value<'_>, y: &Value<'_>) -> PyResult<()> {
        let place = (whole("x", x)?, whole("y", y)?);
        self.change(x.py(), 0, |stepper| stepper.flip(place.0, place.1))
    }

    fn frame(&self) -> Frame {
        frame_of(&lock(&self.stepper))
    }

    fn generation(&self) -> u64 {
        lock(&self.stepper).generation()
    }

    fn notes(&self) -> Vec<String> {
        lock(&self.stepper).notes().to_vec()
    }
}

impl NativeStepper {
    /// Carries out `work`, which takes the board through at most `generations`.
    fn change<T: Send>(
        &mut self,
        py: Python<'_>,
        generations: u64,
        work: impl FnOnce(&mut Stepper) -> Result<T> + Send,
    ) -> PyResult<T> {
        let stepper = &mut *lock(&self.stepper);
        let is_brief = stepper.info.edges != Edges::Grow
            && stepper.settings.k.is_none()
            && is_little_work(stepper.cells().size(), generations);
        let progress = self.progress.as_ref().map(|progress| progress.bind(py).clone());
        // A flag that an interruption has set must not stop the next call too.
        let run = self.run.clone().cancel_on(Arc::default());
        Call { run, progress, is_brief }.carry_out(py, |run| {
            stepper.settings = run.settings.clone();
            work(stepper)
        })
    }
}

/// Returns the frames of a source at every `every` generations from its own, up to `n` later, and the notes on it.
#[pyfunction]
pub(super) fn history(
    source: &Value<'_>,
    keywords: &Bound<'_, PyDict>,
    n: &Value<'_>,
    every: &Value<'_>,
) -> PyResult<(Vec<Frame>, Vec<String>)> {
    let every = count("every", every)?;
    let steps =
        count("n", n)?.checked_div(every).ok_or_else(|| PyValueError::new_err("every must be at least 1"))?;
    let call = Call { is_brief: false, ..Call::new(source, keywords)? };
    call.carry_out(source.py(), |run| {
        run.check_only("a history", &[Setting::K, Setting::Engine])?;
        let mut stepper = Stepper::open(run.clone())?;
        stepper.settings.on_progress = None;
        let mut frames = vec![frame_of(&stepper)];
        let mut bytes = 0u64;
        for step in 0..steps {
            let frame_bytes = stepper.cells().size().packed_bytes() + size_of::<Frame>() as u64;
            bytes += frame_bytes;
            // The frames that are left will be as large, unless a pattern on the infinite plane shrinks.
            let left =
                if stepper.info.edges == Edges::Grow { size_of::<Frame>() as u64 } else { frame_bytes };
            if left.saturating_mul(steps - step).saturating_add(bytes) > run.settings.resources.memory {
                return Err(Error::out_of_memory(say![
                    "the frames need more than the " (ByteSize(run.settings.resources.memory)) " allowed";
                    "raise every=, or raise " Memory
                ]));
            }
            stepper.advance(every)?;
            frames.push(frame_of(&stepper));
            if let Some(listener) = &run.settings.on_progress {
                let fraction = (step + 1) as f64 / steps as f64;
                listener(Progress::new(stepper.generation(), fraction, 0.0));
            }
        }
        Ok((frames, stepper.notes().to_vec()))
    })
}
