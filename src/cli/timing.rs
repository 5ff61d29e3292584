//! The table of `--time-passes`.

use std::io::{self, Write};
use std::time::Duration;

use philia::Engine;

pub fn start(engine: &Engine) {
    engine.runtime().into_iter().for_each(|runtime| runtime.start_timing_phases());
}

/// Writes nothing unless timing was started.
pub fn report(engine: &Engine) -> io::Result<()> {
    let mut phases = engine.runtime().map(|runtime| runtime.phase_times()).unwrap_or_default();
    if phases.is_empty() {
        return Ok(());
    }
    phases.sort_by_key(|phase| std::cmp::Reverse(phase.time));
    let total: Duration = phases.iter().map(|phase| phase.time).sum();
    let mut out = io::stderr().lock();
    writeln!(out, "{:<16}{:>8}{:>10}{:>7}", "phase", "runs", "ms", "%")?;
    for phase in phases {
        let (time, share) = (phase.time.as_secs_f64() * 1e3, phase.time.div_duration_f64(total));
        writeln!(out, "{:<16}{:>8}{time:>10.2}{:>7.1}", phase.name, phase.runs, 100.0 * share)?;
    }
    writeln!(out, "{:<24}{:>10.2}", "total", total.as_secs_f64() * 1e3)
}
