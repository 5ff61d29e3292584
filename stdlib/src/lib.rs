//! Philia's Base library: Julia source in `base/`, over the few Rust functions here.
//!
//! It is a part of the `philia` crate, and its interface may change in any release.

#![forbid(unsafe_code)]

mod absent;
#[cfg(feature = "bigint")]
mod big_integers;
#[cfg(feature = "bigint")]
mod big_steps;
mod exports;
mod files;
pub mod image;
mod loader;
mod mathematics;
mod numerals;
mod printf;
mod process;
#[cfg(feature = "regex")]
mod regex;
mod screen;
mod streams;
mod unicode;
mod utf8;

use std::io::{self, Write};

pub use exports::is_julia_export;
pub use loader::{Base, PACKAGES};
use philia_jit::{Native, Runtime};
use process::Program;
pub use screen::{Screen, set_screen};
use streams::Streams;

const NATIVES: &[&[Native]] = &[
    #[cfg(feature = "bigint")]
    big_integers::NATIVES,
    files::NATIVES,
    mathematics::NATIVES,
    numerals::NATIVES,
    printf::NATIVES,
    process::NATIVES,
    #[cfg(feature = "regex")]
    regex::NATIVES,
    screen::NATIVES,
    streams::NATIVES,
    unicode::NATIVES,
    utf8::NATIVES,
];

/// Registers the natives that [`Base`] calls.
pub fn install(runtime: &Runtime) {
    NATIVES.iter().for_each(|natives| runtime.register(natives));
}

/// Writes out what every stream has buffered.
pub fn flush(runtime: &Runtime) -> io::Result<()> {
    runtime.state::<Streams>().flush_all()
}

/// Sets `PROGRAM_FILE` and `ARGS`, before a program reads them.
pub fn set_program(runtime: &Runtime, file: &str, arguments: &[String]) {
    let arguments = arguments.iter().map(|argument| argument.as_bytes().into()).collect();
    *runtime.state() = Program { file: file.into(), arguments };
}

/// Sends standard output elsewhere.
pub fn set_output(runtime: &Runtime, output: Box<dyn Write + Send>) {
    runtime.state::<Streams>().set_output(output);
}

/// Prints on standard output, in order with what the program prints. A failure to write shows
/// when the stream is flushed.
pub fn print(runtime: &Runtime, text: &str) {
    _ = runtime.state::<Streams>().write_output(text.as_bytes());
}

/// Prints a warning on standard error. A warning that cannot be written is dropped.
pub fn warn(runtime: &Runtime, message: &str) {
    _ = runtime.state::<Streams>().write_error(format!("Warning: {message}\n").as_bytes());
}

/// Sends standard error elsewhere.
pub fn set_error_output(runtime: &Runtime, output: Box<dyn Write + Send>) {
    runtime.state::<Streams>().set_error_output(output);
}

/// Makes every use of the file system throw.
pub fn deny_files(runtime: &Runtime) {
    let natives = files::NATIVES.iter().map(Native::name).filter(|&name| name != "system_message");
    natives.chain(["open_file"]).for_each(|name| runtime.deny(name, "files"));
}

/// Makes `ENV` start empty.
pub fn hide_environment(runtime: &Runtime) {
    const EMPTY: &[Native] =
        &[Native::new("environment", &[], philia_ir::Type::STRING, |_| Ok("".into()))];
    runtime.register(EMPTY);
}

/// Makes reading standard input throw.
pub fn deny_input(runtime: &Runtime) {
    runtime.state::<Streams>().deny_input();
}
