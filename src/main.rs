//! The `rowlife` command.

fn main() -> std::process::ExitCode {
    rowlife::cli::main(&Vec::from_iter(std::env::args_os())).into()
}
