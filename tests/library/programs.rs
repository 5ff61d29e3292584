//! A program's dealings with its process: the entry point, input, files and log messages.

use std::fs;
use std::path::Path;

use crate::support::{self, Run};

fn run(arguments: &[&str], input: &str) -> Run {
    support::run(support::philia().args(arguments).current_dir(env!("CARGO_TARGET_TMPDIR")), input)
}

#[test]
fn a_marked_main_is_called_last_with_the_arguments_and_gives_the_status() {
    for (program, printed, status) in [
        ("function (@main)(args); print(args); 3 end; print(0)", "0[\"a\", \"b\"]", 3),
        ("@main(args::Vector{String}) = print(length(args))", "2", 0),
        ("function @main(args)::Cint; 4.0 end", "", 4),
        ("main(args) = print(args[2]); @main", "b", 0),
        ("module App; export main; (@main)(_) = print(1); end; using .App", "1", 0),
        ("main(args) = print(\"unmarked\")", "", 0),
        ("(@main)(args) = \"no status\"", "", 1),
        ("(@main)(args) = print(1); error()", "", 1),
    ] {
        let run = run(&["-e", program, "a", "b"], "");
        assert_eq!((run.status, &*run.stdout), (Some(status), printed), "{program}\n{run:?}");
    }
}

#[test]
fn piped_input_is_read_by_line_by_character_and_whole() {
    let program = "n = parse(Int, readline())
        show(([readline() for _ in 1:n], read(stdin, Char), readlines(), eof(stdin), readline()))";
    let run = run(&["-e", program], "2\r\nab\n\né c\r\nlast");
    assert_eq!(run.stdout, r#"(["ab", ""], 'é', [" c", "last"], true, "")"#, "{run:?}");
}

#[test]
fn line_endings_change_neither_a_program_nor_the_lines_that_it_reads() {
    let program = "text = \"\"\"\n  a\n  b\"\"\"\nshow((text, readlines(@__FILE__)[2:3]))\n";
    for (name, ending) in [("lf.jl", "\n"), ("crlf.jl", "\r\n")] {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::write(path, program.replace('\n', ending)).unwrap();
        assert_eq!(run(&[name], "").stdout, r#"("a\nb", ["  a", "  b\"\"\""])"#, "{name}");
    }
}

#[test]
fn output_and_open_files_are_written_out_however_the_program_ends() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("unclosed.txt");
    for ending in ["", "exit(2)", "error()", "big(1) / 3", "f() = f() + 1; f()", "x = )"] {
        _ = fs::remove_file(&path);
        let program = format!("print(1); print(open(\"unclosed.txt\", \"w\"), 2)\n{ending}");
        let printed = run(&["-e", &program], "").stdout;
        assert_eq!(printed + &fs::read_to_string(&path).unwrap(), "12", "{ending}");
    }
}

#[test]
fn log_messages_go_to_standard_error() {
    let run = run(&["-e", "x = 2; @info \"one\"; @debug error(); @warn \"two\" x y=x+1"], "");
    let expected = "[ Info: one\n┌ Warning: two\n│   x = 2\n│   y = 3\n└ @ Main none:1\n";
    assert_eq!((&*run.stdout, &*run.stderr), ("", expected));
}

#[test]
fn modules_are_initialised_once_the_outermost_is_complete() {
    let program =
        "module A; module B; __init__() = print(2); end; print(1); __init__() = print(3); end";
    assert_eq!(run(&["-e", program, "-e", "print(4)"], "").stdout, "1234");
}
