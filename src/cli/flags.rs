//! The command's names for the library's settings.

use crate::base::Setting;

/// Returns the flag that changes a setting.
pub fn as_flag(setting: Setting) -> Option<String> {
    Some(match setting {
        Setting::Generations => "-n".into(),
        Setting::GrowEdges => "--edges grow".into(),
        Setting::InputFormat => "--from".into(),
        Setting::K => "-k".into(),
        Setting::Output => "-o".into(),
        Setting::OutputFormat => "--to".into(),
        _ => format!("--{}", <&str>::from(setting).replace('_', "-")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;
    use strum::IntoEnumIterator;

    #[test]
    fn every_setting_has_a_flag_that_run_or_render_takes() {
        let cli = crate::cli::Cli::command();
        let arguments =
            || ["run", "render"].iter().flat_map(|name| cli.find_subcommand(name).unwrap().get_arguments());
        let long = arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?)));
        let short = arguments().filter_map(|argument| Some(format!("-{}", argument.get_short()?)));
        let flags: Vec<String> = long.chain(short).collect();
        for words in Setting::iter().map(|setting| as_flag(setting).unwrap()) {
            assert!(flags.iter().any(|flag| words.split(' ').next() == Some(flag)), "{words}");
        }
    }
}
