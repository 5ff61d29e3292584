//! The options of the command line, and the engine that they ask for.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command};
use philia::{Architecture, Emit, Engine, Level, Stage};

pub fn command() -> Command {
    let code = |name: &'static str, short| {
        Arg::new(name)
            .short(short)
            .long(name)
            .value_name("CODE")
            .allow_hyphen_values(true)
            .action(ArgAction::Append)
    };
    let switch = |name: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue);
    Command::new("philia")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Runs a program in a subset of Julia: a file, -e CODE, or standard input.\nWith none of them it starts the REPL.")
        .override_usage("philia [OPTIONS] [FILE] [ARGS]...")
        .disable_version_flag(true)
        .args_override_self(true)
        .args([
            code("eval", 'e').help("Run CODE"),
            code("print", 'E').help("Run CODE and print its value"),
            switch("interactive").short('i').help("Start the REPL after the program has run"),
            Arg::new("load")
                .short('L')
                .long("load")
                .value_name("FILE")
                .action(ArgAction::Append)
                .help("Run FILE first"),
            switch("quiet").short('q').help("Start the REPL without its greeting"),
            switch("check")
                .requires("arguments")
                .conflicts_with_all(["eval", "print", "interactive", "load"])
                .help("Run nothing: report what would keep each FILE from running"),
            Arg::new("optimize")
                .short('O')
                .long("optimize")
                .value_name("LEVEL")
                .value_parser(["0", "1", "2", "3"])
                .default_value("2")
                .help("How hard to optimise; 3 is the same as 2"),
            switch("interpret").help("Use the reference interpreter, and compile nothing"),
            Arg::new("threads")
                .short('t')
                .long("threads")
                .value_name("N")
                .value_parser(thread_count)
                .default_value("1")
                .help("How many threads `Threads.@threads` uses, or `auto` for one on each core"),
            switch("time-passes").help("Report the time that each phase of the compiler takes"),
            switch("perf-map").help("Name compiled functions for `perf`, in /tmp/perf-PID.map"),
            switch("gc-stress").help("Collect garbage every few allocations"),
            Arg::new("emit")
                .long("emit")
                .value_name("STAGE")
                .value_parser(Stage::ALL.iter().map(|stage| stage.name()).collect::<Vec<_>>())
                .conflicts_with("interpret")
                .help("Print each of the program's functions at this stage, as it is compiled"),
            Arg::new("only")
                .long("only")
                .value_name("NAME")
                .requires("emit")
                .help("Limit --emit to the functions of this name"),
            Arg::new("target")
                .long("target")
                .value_name("TARGET")
                .value_parser(Architecture::ALL.iter().map(|it| it.name()).collect::<Vec<_>>())
                .requires("emit")
                .help("The processor that --emit shows code for"),
            Arg::new("timeout")
                .long("timeout")
                .value_name("SECONDS")
                .value_parser(seconds)
                .help("Stop the program after this long"),
            Arg::new("max-memory")
                .long("max-memory")
                .value_name("SIZE")
                .value_parser(size)
                .help("Stop the program if its data outgrows SIZE, such as 64M"),
            Arg::new("color")
                .long("color")
                .value_name("WHEN")
                .value_parser(["auto", "yes", "no"])
                .default_value("auto")
                .help("Whether reports and the REPL use colour"),
            Arg::new("version")
                .short('v')
                .long("version")
                .action(ArgAction::Version)
                .help("Print version"),
            Arg::new("arguments").value_name("FILE").num_args(1..).trailing_var_arg(true).help(
                "The program (- for standard input), and then its ARGS. A FILE.ir is IR text",
            ),
        ])
}

fn thread_count(text: &str) -> Result<NonZeroUsize, &'static str> {
    match text {
        "auto" => Ok(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)),
        _ => text.parse().map_err(|_| "expected a positive number, or `auto`"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    limit.filter(|it| !it.is_zero()).ok_or("expected a positive number of seconds")
}

fn size(text: &str) -> Result<usize, &'static str> {
    let upper = text.to_ascii_uppercase();
    let text = upper.strip_suffix('B').unwrap_or(&upper);
    let unit = "KMGT".find(|unit| text.ends_with(unit));
    let (number, shift) = unit.map_or((text, 0), |at| (&text[..text.len() - 1], 10 * (at + 1)));
    let bytes = number.parse().ok().map(|number: f64| number * (1u64 << shift) as f64);
    let bytes = bytes.filter(|bytes| (1.0..usize::MAX as f64).contains(bytes));
    bytes.map(|bytes| bytes as usize).ok_or("expected a size such as 500K, 64M or 2G")
}

/// Each -e and -E in order, with whether to print its value.
pub fn snippets(options: &ArgMatches) -> Vec<(bool, &String)> {
    let given = |name, prints| {
        let codes = options.get_many(name).into_iter().flatten();
        options
            .indices_of(name)
            .into_iter()
            .flatten()
            .zip(codes)
            .map(move |(at, code)| (at, prints, code))
    };
    let mut all: Vec<_> = given("eval", false).chain(given("print", true)).collect();
    all.sort();
    all.into_iter().map(|(_, prints, code)| (prints, code)).collect()
}

pub fn choice<'a>(options: &'a ArgMatches, name: &str) -> &'a str {
    options.get_one::<String>(name).expect("it has a default")
}

pub fn engine(options: &ArgMatches, file: &str, arguments: Vec<String>) -> Engine {
    let mut builder = Engine::builder()
        .standalone()
        .threads(*options.get_one("threads").expect("it has a default"))
        .perf_map(options.get_flag("perf-map"))
        .gc_stress(options.get_flag("gc-stress"))
        .program(file, arguments);
    if let Some(&limit) = options.get_one("timeout") {
        builder = builder.time_limit(limit);
    }
    if let Some(&limit) = options.get_one("max-memory") {
        builder = builder.memory_limit(limit);
    }
    let mut engine = match choice(options, "optimize") {
        _ if options.get_flag("interpret") => builder.interpret(),
        "0" => builder.optimize(Level::O0),
        "1" => builder.optimize(Level::O1),
        _ => builder.optimize(Level::O2),
    }
    .build();
    emit(options).into_iter().for_each(|emit| engine.emit(emit));
    engine
}

fn emit(options: &ArgMatches) -> Option<Emit> {
    let given = |name| options.get_one::<String>(name).map(String::as_str);
    let mut emit = Emit::new(*Stage::ALL.iter().find(|it| Some(it.name()) == given("emit"))?);
    if let Some(&target) = Architecture::ALL.iter().find(|it| Some(it.name()) == given("target")) {
        emit = emit.target(target);
    }
    Some(given("only").into_iter().fold(emit, Emit::only))
}
