//! Measures Philia beside mlua (LuaJIT), Rhai and Roto, and says whether it meets its targets.
//!
//! Each figure is the least CPU time of this thread over many short runs, which other work on the
//! machine disturbs little. The languages take turns, so that all meet the same conditions.

mod languages;

use std::error::Error;
use std::time::Duration;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Does something so many times, and gives a number that proves it.
type Work = Box<dyn FnMut(i64) -> Outcome<i64>>;

const ROUNDS: usize = 40;

/// How long one run should take.
const RUN: Duration = Duration::from_millis(3);

/// A slow entry gets no more rounds after this much time.
const PATIENCE: Duration = Duration::from_secs(3);

struct Task {
    name: &'static str,
    /// What doing it so many times must give.
    expected: fn(i64) -> i64,
    /// Philia should take at most this many times as long as the language at this position.
    target: Option<(f64, usize)>,
}

const TASKS: [Task; 4] = [
    Task { name: "Typed call of `add(a, b)`", expected: triangle, target: Some((0.1, MLUA)) },
    Task { name: "`fib(30)`", expected: |times| times * 832_040, target: Some((1.0, ROTO)) },
    Task { name: "New engine, first result", expected: triangle, target: Some((3.0, ROTO)) },
    Task { name: "Call of a Rust closure", expected: triangle, target: None },
];

const NAMES: [&str; 5] = ["Philia", "Philia with limits", "mlua (LuaJIT)", "Rhai", "Roto"];
const MLUA: usize = 2;
const ROTO: usize = 4;

fn triangle(times: i64) -> i64 {
    times * (times + 1) / 2
}

/// Adds the numbers from 1 to `times`. It is a macro so that each call stands in the loop itself,
/// as it does in a host, and no closure of the benchmark's is measured with it.
macro_rules! adding {
    (|$total:ident, $next:pat_param| $sum:expr) => {
        Box::new(move |times: i64| -> Outcome<i64> {
            let mut $total: i64 = 0;
            for next in 1..times + 1 {
                let $next = next;
                $total = $sum;
            }
            Ok($total)
        })
    };
}
use adding;

fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

struct Entry {
    work: Work,
    times: i64,
    spent: Duration,
    least_seconds: f64,
}

impl Entry {
    fn run(&mut self, task: &Task) -> Outcome<Duration> {
        let start = thread_time();
        let result = (self.work)(self.times)?;
        let taken = thread_time() - start;
        assert_eq!(result, (task.expected)(self.times), "{}", task.name);
        self.spent += taken;
        Ok(taken)
    }

    fn calibrated(work: Work, task: &Task) -> Outcome<Entry> {
        let mut entry = Entry { work, times: 1, spent: Duration::ZERO, least_seconds: f64::MAX };
        entry.run(task)?;
        entry.spent = Duration::ZERO;
        while entry.run(task)? < RUN / 2 {
            entry.times *= 2;
        }
        Ok(entry)
    }
}

fn measure(task: &Task, works: Vec<Work>) -> Outcome<Vec<f64>> {
    let entries = works.into_iter().map(|work| Entry::calibrated(work, task));
    let mut entries = entries.collect::<Outcome<Vec<_>>>()?;
    for round in 0..ROUNDS {
        for entry in entries.iter_mut().filter(|entry| round == 0 || entry.spent < PATIENCE) {
            let seconds = entry.run(task)?.as_secs_f64() / entry.times as f64;
            entry.least_seconds = entry.least_seconds.min(seconds);
        }
    }
    Ok(entries.iter().map(|entry| entry.least_seconds).collect())
}

fn shown(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        ..1e-3 => format!("{:.0} µs", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

/// An argument chooses the tasks whose names hold it.
fn main() -> Outcome<()> {
    let wanted = std::env::args().nth(1).unwrap_or_default();
    let mut languages = [
        languages::philia(false)?,
        languages::philia(true)?,
        languages::mlua()?,
        languages::rhai()?,
        languages::roto()?,
    ]
    .map(IntoIterator::into_iter);
    println!("| | {} | Target |\n|{}", NAMES.join(" | "), "---|".repeat(NAMES.len() + 2));
    for task in &TASKS {
        let works = languages.iter_mut().filter_map(Iterator::next).collect();
        if !task.name.contains(&wanted) {
            continue;
        }
        let seconds = measure(task, works)?;
        let verdict = task.target.map(|(most, peer)| {
            let ratio = seconds[0] / seconds[peer];
            let word = if ratio <= most { "met" } else { "missed" };
            format!("{ratio:.2} of {}; {most} is {word}", NAMES[peer])
        });
        let figures: Vec<_> = seconds.into_iter().map(shown).collect();
        println!("| {} | {} | {} |", task.name, figures.join(" | "), verdict.unwrap_or_default());
    }
    Ok(())
}
