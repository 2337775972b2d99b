//! The options for which `run` takes one value, and `plan` a list to compare.

use crate::cli::options::{Optional, with_each};
use crate::codec::RowCodec;
use crate::{IoMethod, Kernel, Run};
use clap::{Arg, ArgMatches, Command};
use std::sync::Arc;

const LISTED: [&str; 7] = ["k", "codec", "scratch_codec", "io", "io_limit", "kernel", "threads"];

/// Lets an option take a list, if it is one that can be compared.
pub fn accept_list(option: Arg) -> Arg {
    if LISTED.contains(&option.get_id().as_str()) { option.value_delimiter(',') } else { option }
}

/// All the values of those options. This adds no option of its own, and must be parsed before the ones that it reads.
pub struct Lists(ArgMatches);

/// One combination of the listed settings, apart from k.
#[derive(Clone)]
pub struct Way {
    pub run: Run,
    /// The flags that set this way apart from the others, or that a run needs to be as it was planned.
    pub flags: Vec<String>,
    /// The flag of its cap on I/O, if several are compared. A cap stands for a disk, and is nothing to choose.
    pub cap: Option<String>,
}

impl Lists {
    /// Returns the values of k, with `None` for `auto`.
    pub fn depths(&self) -> Vec<Option<u64>> {
        self.values::<Optional<u64>>("k").map(|(k, _)| k.0).collect()
    }

    /// Returns `run` with each combination of the lists. `--codec` is that of the scratch boards too, if it is for
    /// `every_board`.
    pub fn ways(&self, run: Run, every_board: bool) -> Vec<Way> {
        let mut ways = vec![Way { run, flags: Vec::new(), cap: None }];
        let sets_scratch = every_board && !self.0.contains_id("scratch_codec");
        ways = self.with_each(ways, "codec", |way, codec: Arc<dyn RowCodec>, flag| {
            way.run.files.output = way.run.files.output.take().map(|output| output.codec(codec.clone()));
            way.flags.extend(flag);
            if sets_scratch {
                way.flags.push(format!("--scratch-codec {}", codec.name()));
                way.run.settings.scratch.codec = codec;
            }
        });
        ways = self.with_each_choice(ways, "scratch_codec", |run, codec: Arc<dyn RowCodec>| {
            run.scratch_codec(codec)
        });
        ways = self.with_each_choice(ways, "io", |run, io: IoMethod| run.io(io));
        ways = self.with_each_choice(ways, "kernel", |run, kernel: Kernel| run.kernel(kernel));
        ways = self.with_each_choice(ways, "threads", Run::threads);
        self.with_each(ways, "io_limit", |way, limit: Optional<u64>, flag| {
            way.run.settings.io_limit = limit.0;
            way.cap = flag;
        })
    }

    fn with_each_choice<T: Value>(&self, ways: Vec<Way>, id: &str, set: impl Fn(Run, T) -> Run) -> Vec<Way> {
        self.with_each(ways, id, |way, value, flag| {
            way.run = set(way.run.clone(), value);
            way.flags.extend(flag);
        })
    }

    /// Returns a copy of each way for each value of an option. `set` is given the value's flag too, if there are several.
    fn with_each<T: Value>(
        &self,
        ways: Vec<Way>,
        id: &str,
        set: impl Fn(&mut Way, T, Option<String>),
    ) -> Vec<Way> {
        let values: Vec<(T, String)> = self.values(id).collect();
        with_each(ways, &values, |mut way, (value, text)| {
            set(&mut way, value, (values.len() > 1).then(|| format!("--{} {text}", id.replace('_', "-"))));
            way
        })
    }

    /// Returns the values of an option, each with the text that it was given as.
    fn values<T: Value>(&self, id: &str) -> impl Iterator<Item = (T, String)> {
        let texts = self.0.get_raw(id).into_iter().flatten().map(|text| text.to_string_lossy().into_owned());
        self.0.get_many::<T>(id).into_iter().flatten().cloned().zip(texts)
    }
}

/// The value of an option, as clap holds it.
trait Value: Clone + Send + Sync + 'static {}

impl<T: Clone + Send + Sync + 'static> Value for T {}

impl clap::FromArgMatches for Lists {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0 = matches.clone();
        Ok(())
    }
}

impl clap::Args for Lists {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
