//! The command line.

mod options;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::ArgMatches;
use philia::{Error, ErrorKind};

use crate::options::{choice, command, engine, snippets};

fn report(options: &ArgMatches, error: &Error) -> ExitCode {
    if let ErrorKind::Exit(status) = error.kind() {
        return ExitCode::from(status as u8);
    }
    let color = match choice(options, "color") {
        "auto" => {
            io::stderr().is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty())
        }
        wish => wish == "yes",
    };
    _ = io::stderr().write_all(error.render(color).as_bytes());
    ExitCode::FAILURE
}

fn main() -> ExitCode {
    let options = command().get_matches();
    let snippets = snippets(&options);
    let mut arguments: Vec<String> =
        options.get_many("arguments").into_iter().flatten().cloned().collect();
    let file = (snippets.is_empty() && !arguments.is_empty()).then(|| arguments.remove(0));
    if snippets.is_empty() && file.is_none() && io::stdin().is_terminal() {
        _ = command().print_help();
        return ExitCode::from(2);
    }

    let mut engine = engine(&options, file.as_deref().unwrap_or(""), arguments.clone());
    let outcome = match file.as_deref() {
        Some(file) if file.ends_with(".ir") => engine.run_ir_file(file, &arguments),
        Some(file) if file != "-" => engine.run_file(file),
        _ if snippets.is_empty() => match io::read_to_string(io::stdin()) {
            Ok(source) => engine.run(&source),
            Err(error) => {
                _ = writeln!(io::stderr(), "ERROR: cannot read standard input: {error}");
                return ExitCode::FAILURE;
            }
        },
        _ => snippets.iter().try_for_each(|&(prints, code)| match prints {
            true => engine.run_and_show(code),
            false => engine.run(code),
        }),
    };
    // The system takes the memory back faster than dropping would.
    std::mem::forget(engine);
    outcome.map_or_else(|error| report(&options, &error), |()| ExitCode::SUCCESS)
}
