//! Building a run from a source and its keywords.

use super::arrays::PackedCells;
use super::exceptions::as_keyword;
use crate::base::{Edges, Error, Region, Size, parse_bytes, parse_count};
use crate::run::Run;
use crate::step::rows::Soup;
use crate::store::codec;
use crate::store::format::{Input, Output, Source};
use crate::store::storage::IoMethod;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyString};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

pub(super) type Value<'py> = Bound<'py, PyAny>;

/// The most cell updates of work that is over too soon to need watching.
const MOST_BRIEF: u128 = 1 << 28;

/// The work that a call from Python asks for.
pub(super) struct Call<'py> {
    pub run: Run,
    pub progress: Option<Value<'py>>,
    /// Whether the work is sure to take some milliseconds at most.
    pub is_brief: bool,
}

impl<'py> Call<'py> {
    /// Builds the run for a source and its keywords. A keyword that is `None` counts as not given.
    pub fn new(source: &Value<'py>, keywords: &Bound<'py, PyDict>) -> PyResult<Self> {
        // A mapped file would need a handler for SIGBUS.
        let mut run = Run::new(input_of(source)?).io(IoMethod::Read).wording(as_keyword);
        let mut progress = None;
        for (name, value) in keywords.iter().filter(|(_, value)| !value.is_none()) {
            match name.cast::<PyString>()?.to_str()? {
                "progress" if value.is_callable() => progress = Some(value),
                "progress" => return Err(wrong_type("progress", "a function", &value)),
                name => run = with_keyword(run, name, &value)?,
            }
        }
        Ok(Self { is_brief: is_brief(&run), run, progress })
    }
}

/// Returns whether a run takes a small array a few generations, and touches no file.
fn is_brief(Run { input, goal, files, settings, .. }: &Run) -> bool {
    let Source::Cells(cells) = &input.source else { return false };
    let keeps_size =
        input.placement.size.is_none() && input.placement.edges != Some(Edges::Grow) && goal.region.is_none();
    let may_use_files = files.output.is_some()
        || files.stats.is_some()
        || files.census.is_some()
        || settings.k.is_some()
        || !input.pastes.is_empty();
    keeps_size && !may_use_files && is_little_work(cells.size(), goal.generations)
}

/// Returns whether advancing a bounded board is sure to take some milliseconds at most.
pub(super) fn is_little_work(size: Size, generations: u64) -> bool {
    // A narrow board may cost as much as one that fills the vectors.
    let area = Size::new(size.width.max(1024), size.height).cells();
    area.saturating_mul(u128::from(generations) + 1) <= MOST_BRIEF
}

fn input_of(source: &Value<'_>) -> PyResult<Input> {
    if let Ok(cells) = source.cast::<PackedCells>() {
        return Ok(Input::cells(cells.get().0.clone()));
    }
    match source.extract::<&str>() {
        Ok(text) if is_pattern_text(text) => Ok(Input::text(text)),
        Ok(word) => Ok(Input::file_or_apgcode(word)),
        Err(_) => source.extract::<PathBuf>().map(Input::file).or_else(|_| soup_of(source).map(Input::soup)),
    }
}

/// Returns whether a string is a pattern itself, as it is if it has several lines or ends as RLE does, and names no file.
fn is_pattern_text(text: &str) -> bool {
    (text.contains(['\n', '\r']) || text.trim_end().ends_with('!')) && !Path::new(text).exists()
}

pub(super) fn soup_of(soup: &Value<'_>) -> PyResult<Soup> {
    let field = |name| count(name, &soup.getattr(name)?);
    let density = soup.getattr("density")?;
    let density = density.extract().map_err(|_| wrong_type("density", "a number", &density))?;
    Ok(Soup::new(Size::new(field("width")?, field("height")?), density, field("seed")?)?)
}

/// Reads a size: a pair of sides, one side of a square, or a string such as `1Mx64Ki`.
pub(super) fn size_of(value: &Value<'_>) -> PyResult<Size> {
    if value.is_instance_of::<PyString>() {
        return parsed("size", value);
    }
    let side = |name, side: &Value<'_>| match side.extract::<&str>() {
        Ok(text) => Ok(parse_count(text)?),
        Err(_) => count(name, side),
    };
    if value.try_iter().is_err() {
        return side("size", value).map(|side| Size::new(side, side));
    }
    let [width, height] = items("size", "(width, height)", value)?;
    Ok(Size::new(side("width", &width)?, side("height", &height)?))
}

/// Applies one keyword to a run. `output` must come before the keywords that describe it.
fn with_keyword(mut run: Run, name: &str, value: &Value<'_>) -> PyResult<Run> {
    let describe_output = |run: &mut Run, describe: &dyn Fn(Output) -> PyResult<Output>| {
        let missing = || PyValueError::new_err(format!("{name}= describes the output, so give output="));
        run.files.output = Some(describe(run.files.output.take().ok_or_else(missing)?)?);
        PyResult::Ok(())
    };
    match name {
        "rule" => run.input = run.input.rule(parsed(name, value)?),
        "edges" => run.input = run.input.edges(parsed(name, value)?),
        "format" => run.input = run.input.format(parsed(name, value)?),
        "size" => run.input = run.input.size(size_of(value)?),
        "at" => {
            let [x, y] = items(name, "(x, y)", value)?;
            run.input = run.input.at(whole("x", &x)?, whole("y", &y)?);
        }
        "paste" => {
            for paste in value.try_iter()? {
                let [pattern, x, y, mode] = items(name, "a list of (pattern, x, y)", &paste?)?;
                let mode = parsed("a paste's mode", &mode)?;
                run.input = run.input.paste(input_of(&pattern)?, whole("x", &x)?, whole("y", &y)?, mode);
            }
        }
        "alive" => run.input = run.input.alive(parsed(name, value)?),
        "tile" => run.input.placement.tile = value.is_truthy()?,
        "allow_truncated" => run.input.allows_truncated = value.is_truthy()?,

        "n" => run = run.generations(count(name, value)?),
        "region" => {
            let [x, y, width, height] = items(name, "(x, y, width, height)", value)?;
            let size = Size::new(count("width", &width)?, count("height", &height)?);
            run = run.region(Region::new(whole("x", &x)?, whole("y", &y)?, size));
        }
        "on_plane" => run = run.on_plane(value.is_truthy()?),
        "until_stable" if value.is_truthy()? => run = run.until_stable(None),
        "until_stable" => {}
        "max_period" => run = run.until_stable(count(name, value)?),

        "output" => run = run.output(Output::file(path(name, value)?)),
        "cells" if value.is_truthy()? => run = run.output(Output::memory()),
        "cells" => {}
        "to" => describe_output(&mut run, &|output| Ok(output.format(parsed(name, value)?)))?,
        "codec" => describe_output(&mut run, &|output| Ok(output.codec(codec::named(text(name, value)?)?)))?,
        "stats" => run = run.stats(path(name, value)?),
        "census" => run = run.census_file(path(name, value)?),
        "stats_every" => run = run.stats_every(count(name, value)?),
        "activity" => run = run.activity(value.is_truthy()?),
        "keep_every" => run = run.keep_every(count(name, value)?),
        "in_place" => run = run.in_place(value.is_truthy()?),
        "resume" => run = run.resume(value.is_truthy()?),
        "restart" => run = run.restart(value.is_truthy()?),
        "force" => run = run.force(value.is_truthy()?),
        "checkpoint_every" => run = run.checkpoint_every(interval(name, value)?),

        "k" => run = run.k(count(name, value)?),
        "engine" if text(name, value)? == "auto" => {}
        "engine" => run = run.engine(parsed(name, value)?),
        "threads" => run = run.threads(count(name, value)? as usize),
        "memory" if value.is_instance_of::<PyString>() => run = run.memory(parse_bytes(text(name, value)?)?),
        "memory" => run = run.memory(count(name, value)?),
        "scratch" => run = run.scratch(path(name, value)?),
        _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))),
    }
    Ok(run)
}

fn wrong_type(name: &str, wanted: &str, value: &Value<'_>) -> PyErr {
    PyTypeError::new_err(format!("{name} must be {wanted}, not {value:?}"))
}

pub(super) fn count(name: &str, value: &Value<'_>) -> PyResult<u64> {
    whole(name, value)
}

/// Returns an integer, or a float such as `1e6` that is one.
pub(super) fn whole<T: TryFrom<i128>>(name: &str, value: &Value<'_>) -> PyResult<T> {
    let number = match value.cast::<PyFloat>().map(|float| float.value()) {
        Ok(float) if float.fract() == 0.0 => Some(float as i128),
        _ if value.hasattr("__index__")? => value.extract().ok(),
        _ => return Err(wrong_type(name, "a whole number", value)),
    };
    let fault = if number.is_some_and(|number| (i64::MIN.into()..0).contains(&number)) {
        "negative"
    } else {
        "too large"
    };
    number
        .and_then(|number| number.try_into().ok())
        .ok_or_else(|| PyValueError::new_err(format!("{name} is {fault}: {value}")))
}

/// Reads a number of seconds, where infinity means never.
fn interval(name: &str, value: &Value<'_>) -> PyResult<Option<Duration>> {
    let seconds: f64 = value.extract().map_err(|_| wrong_type(name, "a number of seconds", value))?;
    if seconds >= 0.0 {
        return Ok(Duration::try_from_secs_f64(seconds).ok());
    }
    Err(PyValueError::new_err(format!("{name} must be 0 seconds or more, not {value}")))
}

fn text<'a>(name: &str, value: &'a Value<'_>) -> PyResult<&'a str> {
    value.cast::<PyString>().map_err(|_| wrong_type(name, "a string", value))?.to_str()
}

fn parsed<T: FromStr<Err = Error>>(name: &str, value: &Value<'_>) -> PyResult<T> {
    Ok(text(name, value)?.parse()?)
}

fn path(name: &str, value: &Value<'_>) -> PyResult<PathBuf> {
    value.extract().map_err(|_| wrong_type(name, "a path", value))
}

fn items<'py, const N: usize>(name: &str, form: &str, value: &Value<'py>) -> PyResult<[Value<'py>; N]> {
    let items = value.try_iter().and_then(|items| items.take(N + 1).collect::<PyResult<Vec<_>>>());
    items.ok().and_then(|items| items.try_into().ok()).ok_or_else(|| wrong_type(name, form, value))
}
