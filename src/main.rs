//! The `rowlife` command.

fn main() -> std::process::ExitCode {
    rowlife::cli::main()
}
