//! Lowers the library and indexes it, so that start-up parses nothing. `src/image.rs` reads the
//! result.

mod build {
    pub mod index;
    pub mod library;
    pub mod summary;
    pub mod tables;
}

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use build::index::Index;
use build::library::{File, Library};

const SOURCE_DIRECTORY: &str = "base";
const ABSENT_METHODS: &str = "julia_methods.txt";

fn main() -> io::Result<ExitCode> {
    println!("cargo::rerun-if-changed={SOURCE_DIRECTORY}");
    let mut files = Vec::new();
    read_sources(SOURCE_DIRECTORY, &mut files)?;
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.push(absent_methods()?);

    let mut problems = Vec::new();
    let library = Library::lower(&files, &mut problems);
    let index = Index::new(&library, &mut problems);
    for problem in &problems {
        let File { path, source } = &files[problem.place.file];
        let line = 1 + source.bytes().take(problem.place.offset).filter(|&b| b == b'\n').count();
        println!("cargo::error=stdlib/{path}:{line}: {}", problem.message);
    }
    if !problems.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo runs this script"));
    fs::write(output.join("image.bin"), &library.code)?;
    fs::write(output.join("image.rs"), build::tables::write(&files, &library, &index))?;
    Ok(ExitCode::SUCCESS)
}

/// A constant for each line, which holds a function's name and signatures. See `src/absent.rs`.
fn absent_methods() -> io::Result<File> {
    println!("cargo::rerun-if-changed={ABSENT_METHODS}");
    let text = fs::read_to_string(ABSENT_METHODS)?;
    let constants = text.lines().filter_map(|line| line.split_once(' ')).map(|(name, types)| {
        format!(
            "const var\"#{}\" = Union{{{}}}\n",
            name.replace('\\', "\\\\"),
            types.replace(' ', ",")
        )
    });
    Ok(File { path: ABSENT_METHODS.into(), source: constants.collect() })
}

fn read_sources(directory: &str, files: &mut Vec<File>) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let path = format!("{directory}/{}", entry?.file_name().display());
        if Path::new(&path).is_dir() {
            read_sources(&path, files)?;
        } else if path.ends_with(".jl") {
            files.push(File { source: fs::read_to_string(&path)?, path });
        }
    }
    Ok(())
}
