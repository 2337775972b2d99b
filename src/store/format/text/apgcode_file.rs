//! A file whose first line, after any comments, is an apgcode, perhaps with its rule.

use super::sample::Sample;
use super::state::ParseState;
use crate::base::Result;
use crate::store::board::Pattern;
use crate::store::format::apgcode;

pub(crate) fn is_like(sample: &Sample) -> bool {
    sample.data().next().is_some_and(|line| apgcode::is_apgcode(&line.to_ascii_lowercase()))
}

pub(crate) fn read(state: &mut ParseState) -> Result<Pattern> {
    while let Some(line) = state.text.full_line()? {
        let code = line.trimmed();
        if code.starts_with(['#', '!']) {
            state.read_comment(&line)?;
            state.diagnostics.leave_out("its comments");
            continue;
        }
        let (code, rule) = apgcode::split_rule(code);
        rule.map_or(Ok(()), |rule| state.read_rule(&line, rule))?;
        let pattern = apgcode::read(&code.to_ascii_lowercase()).map_err(|error| line.error(code, error))?;
        state.read_trailers()?;
        return Ok(Pattern { info: state.info, ..pattern });
    }
    Err(state.text.error("expected an apgcode"))
}
