//! What a runtime tells of itself on request: where the compiler's time goes, and which code lies
//! at which address.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::time::{Duration, Instant};

use philia_ir::IRCode;

use super::Runtime;

/// The time that one phase has taken, less that of the phases that it has started.
#[derive(Clone, Copy, Debug)]
pub struct PhaseTime {
    pub name: &'static str,
    pub runs: usize,
    pub time: Duration,
}

#[derive(Default)]
pub struct Profiler {
    /// `None` unless they are timed.
    phases: RefCell<Option<Vec<PhaseTime>>>,
    /// The sum of their times.
    counted: Cell<Duration>,
    perf_map: Option<File>,
}

impl Profiler {
    /// Linux's `perf` looks for the map under this name.
    pub fn new(writes_perf_map: bool) -> io::Result<Profiler> {
        let create = || File::create(format!("/tmp/perf-{}.map", std::process::id()));
        Ok(Profiler { perf_map: writes_perf_map.then(create).transpose()?, ..Profiler::default() })
    }
}

impl Runtime {
    #[doc(hidden)]
    pub fn start_timing_phases(&self) {
        self.profiler.phases.replace(Some(Vec::new()));
    }

    /// In the order in which each first ended.
    #[doc(hidden)]
    pub fn phase_times(&self) -> Vec<PhaseTime> {
        self.profiler.phases.borrow().clone().unwrap_or_default()
    }

    /// Runs `work` as the phase of this name.
    #[doc(hidden)]
    pub fn phase<R>(&self, name: &'static str, work: impl FnOnce() -> R) -> R {
        let Profiler { phases, counted, .. } = &self.profiler;
        let start = phases.borrow().as_ref().map(|_| (Instant::now(), counted.get()));
        let result = work();
        if let (Some((start, before)), Some(phases)) = (start, &mut *phases.borrow_mut()) {
            let whole = start.elapsed();
            let time = whole.saturating_sub(counted.replace(before + whole) - before);
            match phases.iter_mut().find(|phase| phase.name == name) {
                Some(phase) => (phase.runs, phase.time) = (phase.runs + 1, phase.time + time),
                None => phases.push(PhaseTime { name, runs: 1, time }),
            }
        }
        result
    }

    pub(super) fn note_code(&self, code: &IRCode, range: &Range<usize>) {
        let Some(mut map) = self.profiler.perf_map.as_ref() else { return };
        let types: Vec<_> =
            code.parameters.iter().skip(1).map(|&it| self.store.display(it)).collect();
        let name = format!("{}({})", self.store.symbol_text(code.name), types.join(", "));
        let name = name.replace(char::is_control, " ");
        // A profile with a name missing is better than no run.
        _ = map.write_all(format!("{:x} {:x} {name}\n", range.start, range.len()).as_bytes());
    }
}
