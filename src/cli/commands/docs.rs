//! `rowlife completions` and `rowlife manual`

use crate::Result;
use crate::cli::print::write_out;
use clap_mangen::Man;
use std::io::Write;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rowlife completions bash > ~/.local/share/bash-completion/completions/rowlife"
)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn execute(self, mut command: clap::Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "rowlife", &mut script);
        write_out(&script)
    }
}

/// Print the manual page, with every subcommand
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rowlife manual > ~/.local/share/man/man1/rowlife.1",
    visible_alias = "man"
)]
pub struct Manual;

impl Manual {
    pub fn execute(self, command: clap::Command) -> Result<()> {
        let mut command = command.disable_help_subcommand(true);
        let mut page = Vec::new();
        command.build();
        let man = Man::new(command.clone());
        for section in [
            Man::render_title,
            Man::render_name_section,
            Man::render_synopsis_section,
            Man::render_description_section,
        ] {
            section(&man, &mut page)?;
        }
        for subcommand in command.get_subcommands() {
            let man = Man::new(subcommand.clone());
            let mut part = Vec::new();
            for section in [
                Man::render_description_section,
                Man::render_synopsis_section,
                Man::render_options_section,
                Man::render_extra_section,
            ] {
                section(&man, &mut part)?;
            }
            let part = String::from_utf8_lossy(&part)
                .replace(".SH DESCRIPTION\n", "")
                .replace(".SH EXTRA\n", ".PP\n")
                .replace(".SH ", ".SS ");
            write!(page, ".SH \"ROWLIFE {}\"\n{part}", subcommand.get_name().to_uppercase())?;
        }
        writeln!(
            page,
            ".SH \"EXIT STATUS\"\n0 on success, 1 on a failure, 2 for wrong usage. When SIGINT, SIGTERM or SIGHUP stops it, it dies of that signal."
        )?;
        write_out(&page)
    }
}
