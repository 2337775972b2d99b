//! The names of settings in errors and notes.
//!
//! The library names a setting by its item, as in "raise `Run::memory`". The command and the Python package put their
//! own words in the place of those.

/// A setting's name in the library, in the command and in Python. One that contains another comes before it.
#[rustfmt::skip]
const NAMES: &[[&str; 3]] = &[
    ["the period of `Run::until_stable`", "--max-period", "max_period="],
    ["the period of `Run::census`", "--max-period", "max_period="],
    ["`Edges::Grow`", "--edges grow", "edges='grow'"],
    ["`Engine::HashLife`", "--engine hashlife", "engine='hashlife'"],
    ["`Engine::Stream`", "--engine stream", "engine='stream'"],
    ["`Input::allow_truncated`", "--allow-truncated", "allow_truncated=True"],
    ["`Input::at`", "--at", "at="],
    ["`Input::edges`", "--edges", "edges="],
    ["`Input::format`", "--from", "format="],
    ["`Input::paste`", "--paste", "the command's --paste"],
    ["`Input::rule`", "--rule", "rule="],
    ["`Input::size`", "--size", "size="],
    ["`Input::tile`", "--tile", "tile=True"],
    ["`IoMethod::Mmap`", "--io mmap", "the command's --io mmap"],
    ["`IoMethod::Read`", "--io read", "the command's --io read"],
    ["`Output::codec`", "--codec", "codec="],
    ["`Output::format`", "--to", "to="],
    ["`Run::activity`", "--activity", "the command's --activity"],
    ["`Run::checkpoint_every`", "--checkpoint-every", "checkpoint_every="],
    ["`Run::execute_on_ranks`", "--mpi", "the command's --mpi"],
    ["`Run::force`", "--force", "force=True"],
    ["`Run::generations`", "-n", "n="],
    ["`Run::in_place`", "--in-place", "in_place=True"],
    ["`Run::io_limit`", "--io-limit", "the command's --io-limit"],
    ["`Run::k`", "-k", "k="],
    ["`Run::keep_every`", "--keep-every", "keep_every="],
    ["`Run::memory`", "--memory", "memory="],
    ["`Run::on_plane`", "--on-plane", "on_plane=True"],
    ["`Run::output`", "-o", "output="],
    ["`Run::region`", "--region", "region="],
    ["`Run::restart`", "--restart", "restart=True"],
    ["`Run::resume`", "--resume", "resume=True"],
    ["`Run::scratch`", "--scratch", "scratch="],
    ["`Run::stats`", "--stats", "stats="],
    ["`Run::stats_every`", "--stats-every", "stats_every="],
    ["`Run::threads`", "--threads", "threads="],
    ["`Run::until_stable`", "--until-stable", "until_stable=True"],
    ["use a larger scale", "lower --pixels", "use a larger scale"],
];

/// A message of the library's, as the command says it.
pub fn in_flags(message: &str) -> String {
    NAMES.iter().fold(message.into(), |message, [item, flag, _]| message.replace(item, flag))
}

/// A message of the library's without its advice on settings, for someone who cannot change them.
pub fn without_settings(message: &str) -> String {
    let setting = NAMES.iter().filter_map(|[item, ..]| message.find(item)).min().unwrap_or(0);
    let advice = ["; ", ". ", "\n"].iter().filter_map(|mark| message[..setting].rfind(mark)).max();
    in_flags(&message[..advice.unwrap_or(message.len())])
}

/// A message of the library's, as the Python package says it.
#[cfg(feature = "python")]
pub(crate) fn in_keywords(message: &str) -> String {
    NAMES.iter().fold(message.into(), |message, [item, _, keyword]| message.replace(item, keyword))
}

/// Options that a checkpoint stores as flags, in the library's words.
pub(crate) fn in_items(flags: &str) -> String {
    fn item_of(word: &str) -> &str {
        NAMES.iter().find(|[_, flag, _]| *flag == word).map_or(word, |[item, ..]| item)
    }
    flags.split(' ').map(item_of).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::path::{Path, PathBuf};

    /// These hold flags that are stored, or a whole command for a shell.
    const WITH_FLAGS: [&str; 3] = ["wording.rs", "recovery/request.rs", "recovery/machine.rs"];

    fn library_files(folder: &Path) -> Vec<PathBuf> {
        let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let paths = paths.filter(|path| !path.ends_with("bin") && !path.ends_with("python"));
        paths.flat_map(|path| if path.is_dir() { library_files(&path) } else { vec![path] }).collect()
    }

    #[test]
    fn the_library_names_no_flag_and_the_command_has_one_for_each_setting_that_it_names() {
        let mut named = 0;
        for path in library_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
            let source = std::fs::read_to_string(&path).unwrap();
            for line in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
                let has_flag = line.split([' ', '"', ',', ';']).any(|word| in_items(word) != word);
                let is_allowed = WITH_FLAGS.iter().any(|name| path.ends_with(name));
                assert!(!has_flag || is_allowed || !line.contains('"'), "{line}");
                let said = in_flags(line);
                named += usize::from(said != line);
                let is_item = |part: &str| part.contains("::") && !part.contains(' ');
                assert!(!said.split('`').skip(1).step_by(2).any(is_item), "{line}");
            }
        }
        assert!(named > 80);
    }

    #[test]
    fn stored_options_come_back_as_the_same_flags() {
        let flags = "--to board --codec zstd --stats a.csv --stats-every 1 --until-stable --max-period 64";
        assert!(!in_items(flags).contains("--"));
        assert_eq!(in_flags(&in_items(flags)), flags);
    }
}
