//! What scripts reach outside the engine.

use std::io::{self, Write};
use std::sync::mpsc;

use philia::{Engine, ErrorKind, Grant};

use crate::{Outcome, assert_computes, assert_fails, scratch_file};

#[test]
fn files_need_a_grant() -> Outcome {
    let path = scratch_file("granted.jl", "42");
    let mut denied = Engine::builder().grant(Grant::Environment).grant(Grant::Input).build();
    denied.set_global("path", path.to_str())?;
    for text in [
        "read(path)",
        "write(path, \"0\")",
        "include(path)",
        "isfile(path)",
        "filesize(path)",
        "rm(path)",
        "touch(path)",
        "readdir(dirname(path))",
        "mkdir(path * \".d\")",
        "pwd()",
        "cd(dirname(path))",
        "realpath(path)",
    ] {
        assert_fails(denied.run(text), ErrorKind::Exception, "not granted access to files");
    }
    let mut granted = Engine::builder().grant(Grant::Files).build();
    assert_eq!(granted.call::<i64>("include", (path.to_str(),))?, 42);
    Ok(())
}

#[test]
fn the_environment_and_input_need_grants() -> Outcome {
    let mut denied = Engine::new();
    assert!(denied.eval::<bool>("isempty(ENV)")?);
    assert_fails(denied.run("readline()"), ErrorKind::Exception, "standard input");
    assert_fails(denied.run("eof(stdin)"), ErrorKind::Exception, "standard input");

    let mut granted = Engine::builder().grant(Grant::Environment).build();
    assert_eq!(granted.eval::<String>("ENV[\"PATH\"]")?, std::env::var("PATH").unwrap());
    granted.run("ENV[\"PHILIA_SET_BY_A_SCRIPT\"] = \"1\"")?;
    assert_eq!(std::env::var_os("PHILIA_SET_BY_A_SCRIPT"), None);
    Ok(())
}

#[test]
fn scripts_cannot_name_the_primitives() {
    let mut engine = Engine::new();
    for text in ["Native.environment()", "Base.Native.environment()", "Base.Ops.new(String)"] {
        assert!(engine.run(text).is_err(), "{text}");
    }
}

#[test]
fn output_is_captured() -> Outcome {
    let mut engine = Engine::builder().capture_output().memory_limit(1 << 20).build();
    engine.run("print(1); print(stderr, 2); say(n) = (print(n); n)")?;
    let say = engine.function::<(i64,), i64>("say")?;
    say.call(&mut engine, (3,))?;
    assert!(engine.run("print(4); error()").is_err());
    assert_eq!([engine.take_output(), engine.take_output()], ["1234", ""]);

    assert!(engine.run("line = \"x\"^1000; while true; println(line) end").is_err());
    assert!(engine.take_output().len() <= 1 << 20);
    engine.run("")?;
    engine.take_output();
    engine.run("print(5)")?;
    assert_eq!(engine.take_output(), "5");
    assert_computes(&mut engine);
    Ok(())
}

struct Pipe(mpsc::Sender<Vec<u8>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.into()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn output_goes_to_the_hosts_writers() -> Outcome {
    let ((output, printed), (errors, warned)) = (mpsc::channel(), mpsc::channel());
    let mut engine = Engine::builder().output(Pipe(output)).error_output(Pipe(errors)).build();
    engine.run("print(\"out\"); print(stderr, \"err\")")?;
    assert_eq!([printed.try_recv(), warned.try_recv()], [Ok(b"out".into()), Ok(b"err".into())]);
    drop(printed);
    assert_fails(engine.run("print(1)"), ErrorKind::Io, "cannot write");
    assert_computes(&mut engine);
    Ok(())
}

#[cfg(feature = "cli")]
#[test]
fn the_command_line_grants_everything() {
    let mut command = crate::support::philia();
    command
        .env("GRANTED", "b")
        .args(["-e", "print(read(ARGS[1], String), ENV[\"GRANTED\"], readline())"]);
    assert_eq!(crate::support::run(command.arg(scratch_file("letter", "a")), "c").stdout, "abc");
}
