//! The command line.

mod options;
mod repl;
mod timing;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::ArgMatches;
use philia::session::{Screen, Session, read_input};
use philia::{Engine, Error, ErrorKind};

use crate::options::{choice, command, engine, snippets};

/// A program ends with a call of its `main`, if `@main` marks that.
const CALL_MAIN: &str = "@isdefined(main) && Base.run_entry_point(main)";

fn has_color(options: &ArgMatches, stream: impl IsTerminal) -> bool {
    let is_set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    match choice(options, "color") {
        "auto" => {
            stream.is_terminal()
                && is_set("NO_COLOR").is_none()
                && is_set("TERM").is_none_or(|kind| kind != "dumb")
        }
        wish => wish == "yes",
    }
}

/// Writes the report of an error, unless the program asks to exit; then it gives the status.
fn report(error: &Error, color: bool) -> Option<ExitCode> {
    if let ErrorKind::Exit(status) = error.kind() {
        return Some(ExitCode::from(status as u8));
    }
    _ = io::stderr().write_all(error.render(color).as_bytes());
    None
}

/// Runs what the options name. `file` is `-` for standard input.
fn run(
    engine: &mut Engine,
    options: &ArgMatches,
    file: Option<&str>,
    arguments: &[String],
) -> Result<(), Error> {
    let mut loads = options.get_many::<String>("load").into_iter().flatten();
    loads.try_for_each(|path| engine.run_file(path))?;
    match file {
        Some("-") => engine.run(&read_input(io::stdin())?),
        Some(file) if file.ends_with(".ir") => engine.run_ir_file(file, arguments),
        Some(file) => engine.run_file(file),
        None => snippets(options).iter().try_for_each(|&(prints, code)| match prints {
            true => engine.run_and_show(code),
            false => engine.run(code),
        }),
    }
}

/// Each file gets an engine of its own.
fn check(options: &ArgMatches, files: &[String], color: bool) -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for file in files {
        let session = Session::new(engine(options, file, Vec::new()));
        match session.check(Some(file.as_str()).filter(|&file| file != "-"), color) {
            Ok(warnings) => _ = io::stderr().write_all(warnings.as_bytes()),
            Err(error) => status = report(&error, color).unwrap_or(ExitCode::FAILURE),
        }
    }
    status
}

fn main() -> ExitCode {
    let options = command().get_matches();
    let mut arguments: Vec<String> =
        options.get_many("arguments").into_iter().flatten().cloned().collect();
    let error_color = has_color(&options, io::stderr());
    if options.get_flag("check") {
        return check(&options, &arguments, error_color);
    }
    let has_code = !snippets(&options).is_empty();
    let file = (!has_code && !arguments.is_empty()).then(|| arguments.remove(0));
    let has_program = has_code || file.is_some();
    let is_interactive =
        options.get_flag("interactive") || !has_program && io::stdin().is_terminal();

    let mut session =
        Session::new(engine(&options, file.as_deref().unwrap_or(""), arguments.clone()));
    let color = has_color(&options, io::stdout());
    let screen = Screen { color, error_color, is_interactive, size: None };
    session.set_screen(screen);
    if options.get_flag("time-passes") {
        timing::start(&session.engine);
    }
    if is_interactive {
        repl::interrupt_on_control_c(session.engine.interrupt_handle());
    }
    let file = file.as_deref().or((!has_program && !is_interactive).then_some("-"));
    let outcome = run(&mut session.engine, &options, file, &arguments)
        .and_then(|()| if is_interactive { Ok(()) } else { session.engine.run(CALL_MAIN) });
    let status = match outcome.map_err(|error| report(&error, error_color)) {
        Err(Some(status)) => status,
        _ if is_interactive => {
            repl::run(&session, screen, !has_program && !options.get_flag("quiet"))
        }
        Err(None) => ExitCode::FAILURE,
        Ok(()) => ExitCode::SUCCESS,
    };
    _ = timing::report(&session.engine);
    // The system takes the memory back faster than dropping would.
    std::mem::forget(session);
    status
}
