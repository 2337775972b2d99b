//! The text of errors and notes, with the settings that they name kept as data.
//!
//! The library, the command and Python each have their own name for a setting: `Run::memory`, `--memory` and
//! `memory=`. So a [`Message`] holds a [`Setting`], and a front end gives its own [`Wording`] when it shows one.

use std::fmt::Display;

/// A setting that an [`Error`](crate::Error) can name, as the one at fault or as one that would help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Setting {
    /// [`Input::alive`](crate::Input::alive)
    Alive,
    /// [`Input::allow_truncated`](crate::Input::allow_truncated)
    AllowTruncated,
    /// [`Input::at`](crate::Input::at)
    At,
    /// [`Input::edges`](crate::Input::edges)
    Edges,
    /// [`Input::edges`](crate::Input::edges), with the value [`Edges::Grow`](crate::Edges::Grow)
    GrowEdges,
    /// [`Input::format`](crate::Input::format)
    InputFormat,
    /// [`Input::rule`](crate::Input::rule)
    Rule,
    /// [`Input::size`](crate::Input::size)
    Size,
    /// [`Input::tile`](crate::Input::tile)
    Tile,
    /// [`Output::codec`](crate::Output::codec)
    Codec,
    /// [`Output::format`](crate::Output::format)
    OutputFormat,
    /// [`Run::activity`](crate::Run::activity)
    Activity,
    /// [`Run::census_file`](crate::Run::census_file)
    Census,
    /// [`Run::checkpoint_every`](crate::Run::checkpoint_every)
    CheckpointEvery,
    /// [`Run::engine`](crate::Run::engine)
    Engine,
    /// [`Run::force`](crate::Run::force)
    Force,
    /// [`Run::generations`](crate::Run::generations)
    Generations,
    /// [`Run::in_place`](crate::Run::in_place)
    InPlace,
    /// [`Run::io`](crate::Run::io)
    Io,
    /// [`Run::io_limit`](crate::Run::io_limit)
    IoLimit,
    /// [`Run::k`](crate::Run::k)
    K,
    /// [`Run::keep_every`](crate::Run::keep_every)
    KeepEvery,
    /// The argument of [`Run::until_stable`](crate::Run::until_stable) or of [`Run::census`](crate::Run::census)
    MaxPeriod,
    /// [`Run::memory`](crate::Run::memory)
    Memory,
    /// `Run::execute_on_ranks`, which the feature `mpi` adds
    Mpi,
    /// [`Run::on_plane`](crate::Run::on_plane)
    OnPlane,
    /// [`Run::output`](crate::Run::output)
    Output,
    /// The number of pixels in a picture, which follows from the scale given to
    /// [`Scene::picture`](crate::Scene::picture)
    Pixels,
    /// [`Run::region`](crate::Run::region)
    Region,
    /// [`Run::restart`](crate::Run::restart)
    Restart,
    /// [`Run::resume`](crate::Run::resume)
    Resume,
    /// [`Run::scratch`](crate::Run::scratch)
    Scratch,
    /// [`Run::stats`](crate::Run::stats), or [`Run::on_population`](crate::Run::on_population)
    Stats,
    /// [`Run::stats_every`](crate::Run::stats_every)
    StatsEvery,
    /// [`Run::threads`](crate::Run::threads)
    Threads,
    /// [`Run::until_stable`](crate::Run::until_stable)
    UntilStable,
}

/// A function that returns a front end's name for a setting, or `None` if its users cannot change that setting.
pub(crate) type Wording = fn(Setting) -> Option<String>;

/// Names a setting as the Rust library does.
pub(crate) fn as_rust_item(setting: Setting) -> Option<String> {
    use Setting::*;
    let name: &str = setting.into();
    Some(match setting {
        Alive | AllowTruncated | At | Edges | Rule | Size | Tile => format!("`Input::{name}`"),
        GrowEdges => "`Edges::Grow`".into(),
        InputFormat => "`Input::format`".into(),
        Census => "`Run::census_file`".into(),
        Codec => "`Output::codec`".into(),
        OutputFormat => "`Output::format`".into(),
        MaxPeriod => "`max_period`".into(),
        Mpi => "`Run::execute_on_ranks`".into(),
        Pixels => "the number of pixels".into(),
        _ => format!("`Run::{name}`"),
    })
}

/// The text of an [`Error`](crate::Error): a cause, and any remedies. A string converts into one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message(Vec<Fragment>);

#[derive(Clone, Debug, PartialEq)]
enum Fragment {
    Text(String),
    Setting(Setting),
    /// Marks the end of the cause or of a remedy, and the start of another remedy.
    Remedy,
}

impl<T: Display> From<T> for Message {
    fn from(text: T) -> Self {
        Self(vec![Fragment::Text(text.to_string())])
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Fragment::Setting(setting)])
    }
}

impl Message {
    /// Appends text, a setting or another message.
    pub(crate) fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// Appends a remedy, which must start with its own punctuation.
    pub(crate) fn and_remedy(mut self, remedy: impl Into<Self>) -> Self {
        self.0.push(Fragment::Remedy);
        self.and(remedy)
    }

    /// Drops each remedy that names one of `settings`.
    pub(crate) fn without_advice_on(self, settings: &[Setting]) -> Self {
        let is_unwanted =
            |part: &Fragment| matches!(part, Fragment::Setting(setting) if settings.contains(setting));
        let mut clauses = self.0.chunk_by(|_, next| *next != Fragment::Remedy);
        let cause = clauses.next().into_iter();
        Self(
            cause
                .chain(clauses.filter(|remedy| !remedy.iter().any(is_unwanted)))
                .flatten()
                .cloned()
                .collect(),
        )
    }

    pub(crate) fn settings(&self) -> impl Iterator<Item = Setting> {
        self.0
            .iter()
            .filter_map(|part| if let Fragment::Setting(setting) = part { Some(*setting) } else { None })
    }

    /// Returns the text in a front end's words. A remedy that needs a setting which the front end lacks is left out.
    pub(crate) fn worded(&self, wording: Wording) -> String {
        let word = |part: &Fragment| match part {
            Fragment::Text(text) => Some(text.clone()),
            Fragment::Setting(setting) => wording(*setting),
            Fragment::Remedy => None,
        };
        let word_anyway = |part: &Fragment| match part {
            Fragment::Setting(setting) => word(part).or_else(|| as_rust_item(*setting)),
            _ => word(part),
        };
        let mut clauses = self.0.split(|part| *part == Fragment::Remedy);
        let cause = clauses.next().unwrap_or_default().iter().filter_map(word_anyway);
        let remedies = clauses.filter_map(|remedy| remedy.iter().map(word).collect::<Option<String>>());
        cause.chain(remedies).collect()
    }
}

/// Builds a [`Message`] from format strings, names of [`Setting`]s, and expressions in parentheses. A semicolon ends
/// the cause and starts a remedy:
///
/// ```text
/// say![(path.display()) " already exists"; "give " Force " to replace it"]
/// ```
macro_rules! say {
    (@add $message:ident ;) => { $message.and_remedy("; ") };
    (@add $message:ident ($value:expr)) => { $message.and($value) };
    (@add $message:ident $text:literal) => { $message.and(format_args!($text)) };
    (@add $message:ident $setting:ident) => { $message.and($crate::base::Setting::$setting) };
    ($($part:tt)*) => {{
        let mut message = $crate::base::Message::default();
        $(message = $crate::base::say!(@add message $part);)*
        message
    }};
}
pub(crate) use say;

#[cfg(test)]
mod tests {
    #[test]
    fn a_front_end_words_the_settings_and_nothing_else_and_gets_only_the_remedies_that_it_can_follow() {
        let name = "`Run::force`";
        let message = say!["{name} exists"; "give " Force; "move it"];
        assert_eq!(message.worded(|_| Some("--force".into())), "`Run::force` exists; give --force; move it");
        assert_eq!(message.worded(|_| None), "`Run::force` exists; move it");
    }
}
