//! The command that continues a run that has been stopped.

use crate::base::shell_word;
use std::ffi::OsString;
use std::path::Path;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// The prefixes of the names of MPI's launchers.
const LAUNCHERS: [&str; 4] = ["mpirun", "mpiexec", "orterun", "prterun"];

/// Returns the command line `own` with `--resume` in place of any `--restart`. For an MPI job, the
/// launcher's words come first.
pub fn resume_command(own: &[OsString], is_mpi: bool) -> String {
    let (options, operands) = own.split_at(own.iter().position(|word| word == "--").unwrap_or(own.len()));
    let kept = options.iter().filter(|word| *word != "--resume" && *word != "--restart");
    let command = shell_line(kept.chain([&"--resume".into()]).chain(operands));
    if is_mpi { launched(&command, own) } else { command }
}

fn shell_line<'a>(words: impl IntoIterator<Item = &'a OsString>) -> String {
    words.into_iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

/// Prefixes `command` with a launcher that would start the same ranks again. `own` is this rank's command
/// line.
fn launched(command: &str, own: &[OsString]) -> String {
    if let Some(launcher) = launcher_of(own) {
        return format!("{launcher} {command}");
    }
    let number = |name| std::env::var(name).ok()?.parse::<u64>().ok();
    // Under Slurm, `mpirun` starts its helpers as a step too. Open MPI and MPICH each leave a sign of themselves.
    let is_under_mpirun =
        ["OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS"].into_iter().any(|name| number(name).is_some());
    match number("SLURM_STEP_NUM_TASKS") {
        Some(tasks) if !is_under_mpirun => format!("srun -n {tasks} {command}"),
        _ => {
            let ranks = number("OMPI_COMM_WORLD_SIZE").or_else(|| number("PMI_SIZE")).unwrap_or(1);
            format!("mpirun -np {ranks} --bind-to none {command} # and give mpirun the same hosts as before")
        }
    }
}

/// Returns the launcher and its options, such as a host file, if it runs on this machine and was given `own` to start.
fn launcher_of(own: &[OsString]) -> Option<String> {
    let mut system = System::new();
    let mut ancestor = sysinfo::get_current_pid().ok()?;
    loop {
        let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[ancestor]), false, wanted);
        let process = system.process(ancestor)?;
        let words = process.cmd();
        let program = Path::new(words.first()?).file_name()?.to_string_lossy();
        if LAUNCHERS.iter().any(|launcher| program.starts_with(launcher)) {
            // The launcher may have looked up the program's name, so that word can differ.
            let (_, launcher) = words.strip_suffix(&own[1..])?.split_last()?;
            // After a colon comes another program, whose words are not ours to change.
            return launcher.iter().all(|word| word != ":").then(|| shell_line(launcher));
        }
        ancestor = process.parent()?;
    }
}
