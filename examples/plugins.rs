//! Runs plug-ins that it does not trust. Each defines `edit!(document)`, and gets an engine of its
//! own, with limits and no files. An edit counts only if its plug-in finishes.
//!
//! `cargo run --release --example plugins -- [PLUGIN.jl...]`

use std::error::Error;
use std::time::Duration;

use philia::{Engine, ErrorKind};

pub const SAMPLES: [(&str, &str); 8] = [
    ("title", "edit!(document) = document.title = titlecase(document.title)"),
    ("endless", "edit!(document) = while true try document.title = \"mine\" catch end end"),
    ("greedy", "edit!(document) = (all = []; while true push!(all, zeros(10^5)) end)"),
    ("deep", "edit!(document) = 1 + edit!(document)"),
    ("nosy", "edit!(document) = add_line!(document, read(\"notes.txt\", String))"),
    ("quitter", "edit!(document) = exit(3)"),
    ("careless", "edit!(document) = add_line!(document, line(document, 99))"),
    (
        "count",
        "function edit!(document)
            words = sum(i -> length(split(line(document, i))), 1:length(document))
            println(\"counted \", words)
            add_line!(document, \"($words words)\")
        end",
    ),
];

#[derive(Clone, Debug)]
pub struct Document {
    pub title: String,
    pub lines: Vec<String>,
}

philia::host_type!(Document);

impl Document {
    /// The memory limit does not count what the host keeps, so the host bounds that itself.
    const MOST_LINES: usize = 1000;
    const LONGEST_LINE: usize = 1000;

    pub fn sample() -> Document {
        let lines = ["Scripts may fail.", "The host goes on."];
        Document { title: "a safe host".into(), lines: lines.map(String::from).into() }
    }

    fn line(&self, number: usize) -> Result<String, String> {
        let line = number.checked_sub(1).and_then(|at| self.lines.get(at));
        line.cloned().ok_or_else(|| format!("there is no line {number}"))
    }

    fn add_line(&mut self, line: String) -> Result<(), &'static str> {
        if self.lines.len() >= Self::MOST_LINES || line.len() > Self::LONGEST_LINE {
            return Err("the document is full");
        }
        self.lines.push(line);
        Ok(())
    }
}

/// Gives the edited copy, and what the plug-in printed.
pub fn run(
    source: &str,
    document: &Document,
    time: Duration,
) -> Result<(Document, String), philia::Error> {
    let mut engine =
        Engine::builder().time_limit(time).memory_limit(16 << 20).capture_output().build();
    engine
        .register_type::<Document>()
        .property("title", |document| document.title.clone())
        .setter("title", |document, title: String| document.title = title)
        .method("length", |document: &Document| document.lines.len())
        .method("line", Document::line)
        .method("add_line!", Document::add_line);
    engine.load_module("plugin", source)?;
    let mut edited = document.clone();
    engine.call::<()>("plugin.edit!", (&mut edited,))?;
    Ok((edited, engine.take_output()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let files = std::env::args().skip(1).map(|path| Ok((std::fs::read_to_string(&path)?, path)));
    let mut plugins = files.collect::<std::io::Result<Vec<_>>>()?;
    if plugins.is_empty() {
        plugins.extend(SAMPLES.map(|(name, source)| (source.into(), name.into())));
    }
    let mut document = Document::sample();
    for (source, name) in plugins {
        // A plug-in's text is shown escaped, so that it cannot command the terminal.
        match run(&source, &document, Duration::from_secs(1)) {
            Ok((edited, output)) => {
                println!("{name}: done, and printed {output:?}");
                document = edited;
            }
            Err(error) if error.kind() == ErrorKind::Exception => {
                println!("{name}: threw {:?}", error.message());
            }
            Err(error) => println!("{name}: stopped ({:?})", error.kind()),
        }
    }
    println!("{document:#?}");
    Ok(())
}
