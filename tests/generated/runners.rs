//! The ways to run a program, and whether they agree.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use philia::{Builder, Engine, ErrorKind, Level};

use crate::tree::SUFFIX;

const PRELUDE: &str = include_str!("prelude.jl");

/// A program goes on after this line even if an error ends what comes before.
const RESUMPTION: &str = "#---\n";

/// No program runs for a second, even under an emulator. One that is miscompiled may never end.
const TIME_LIMIT: Duration = Duration::from_secs(30);
const MEMORY_LIMIT: usize = 1 << 30;

/// Definitions pile up in an engine, so it is replaced after this many programs.
const PROGRAMS_PER_ENGINE: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Interpreted,
    Compiled(Level),
    Stressed(Level),
    Julia,
}

#[derive(Clone, Default)]
struct Output(Arc<Mutex<Vec<u8>>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

enum Runner {
    Philia(Engine, Output),
    Julia(Child, BufReader<ChildStdout>),
}

/// `JULIA` names the program, if it is not on the path.
pub fn julia() -> Command {
    Command::new(std::env::var_os("JULIA").unwrap_or("julia".into()))
}

impl Runner {
    fn new(mode: Mode) -> Runner {
        let philia = |builder: Builder| {
            let output = Output::default();
            let builder = builder.time_limit(TIME_LIMIT).memory_limit(MEMORY_LIMIT);
            Runner::Philia(builder.output(output.clone()).build(), output)
        };
        let mut runner = match mode {
            Mode::Interpreted => philia(Engine::builder().interpret()),
            Mode::Compiled(level) => philia(Engine::builder().optimize(level)),
            Mode::Stressed(level) => philia(Engine::builder().optimize(level).gc_stress(true)),
            Mode::Julia => {
                let mut command = julia();
                command.args(["--startup-file=no", "--compile=min", "-O0", "-e"]);
                command.arg(include_str!("oracle.jl")).stdin(Stdio::piped()).stdout(Stdio::piped());
                let mut child = command.spawn().expect("Julia starts");
                let output = BufReader::new(child.stdout.take().unwrap());
                Runner::Julia(child, output)
            }
        };
        assert_eq!(runner.run(PRELUDE).unwrap(), "", "the prelude runs in {mode:?}");
        runner
    }

    /// What the source prints, unless something other than an exception ends it.
    fn run(&mut self, source: &str) -> Result<String, philia::Error> {
        let mut printed = Vec::new();
        match self {
            Runner::Philia(engine, output) => {
                let outcome = engine.run(source);
                printed.append(&mut output.0.lock().unwrap());
                match outcome {
                    Err(error) if error.kind() != ErrorKind::Exception => return Err(error),
                    Err(_) => printed.extend(b"uncaught\n"),
                    Ok(()) => {}
                }
            }
            Runner::Julia(child, output) => {
                write!(child.stdin.as_ref().unwrap(), "{source}\0").unwrap();
                output.read_until(0, &mut printed).unwrap();
                assert_eq!(printed.pop(), Some(0), "Julia survives\n{source}");
            }
        }
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if let Runner::Julia(child, _) = self {
            // Waiting closes its input, which ends it.
            _ = child.wait();
        }
    }
}

/// What is wrong with a program's runs.
pub struct Fault {
    pub mode: Mode,
    /// `None` if it printed something else than the first mode did.
    pub error: Option<ErrorKind>,
    pub report: String,
}

/// Several modes, of which the first is the reference.
pub struct Jury {
    runners: Vec<(Mode, Option<Runner>)>,
    programs: usize,
}

impl Jury {
    pub fn new(modes: &[Mode]) -> Jury {
        Jury { runners: modes.iter().map(|&mode| (mode, None)).collect(), programs: 0 }
    }

    /// What every mode prints.
    pub fn judge(&mut self, program: &str) -> Result<String, Fault> {
        self.programs += 1;
        let source = program.replace(SUFFIX, &format!("_{}", self.programs));
        let mut expected = None;
        for &mut (mode, ref mut slot) in &mut self.runners {
            let kept = slot.take().filter(|_| !self.programs.is_multiple_of(PROGRAMS_PER_ENGINE));
            let runner = slot.insert(kept.unwrap_or_else(|| Runner::new(mode)));
            let printed = source.split(RESUMPTION).map(|piece| runner.run(piece));
            let printed = printed.collect::<Result<String, _>>().map_err(|error| {
                slot.take_if(|_| error.kind() == ErrorKind::Internal);
                Fault { mode, error: Some(error.kind()), report: error.to_string() }
            })?;
            let expected = expected.get_or_insert_with(|| printed.clone());
            if printed != *expected {
                return Err(Fault { mode, error: None, report: difference(expected, &printed) });
            }
        }
        Ok(expected.expect("there is a mode"))
    }
}

fn difference(expected: &str, printed: &str) -> String {
    let at = expected.lines().zip(printed.lines()).take_while(|(a, b)| a == b).count();
    let [expected, printed] = [expected, printed].map(|text| text.lines().nth(at));
    format!("line {}: printed {printed:?}, expected {expected:?}", at + 1)
}
