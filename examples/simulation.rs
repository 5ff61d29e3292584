//! A simulation whose rule is a script. The host owns the arrays and lends them for each step, and
//! it loads the script again whenever the file changes.
//!
//! `cargo run --release --example simulation -- examples/springs.jl`, and edit the file meanwhile.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, thread};

use philia::{Engine, Function};

const BEADS: usize = 64;
const TIME_STEP: f64 = 0.05;
const STEPS_PER_FRAME: usize = 20;

/// `step!(positions, velocities, masses, time_step)`. Each call lends for a shorter time.
type Step = Function<(&'static mut [f64], &'static mut [f64], &'static [f64], f64), ()>;

/// A row of beads that move up and down.
pub struct Simulation {
    pub positions: Vec<f64>,
    velocities: Vec<f64>,
    masses: Vec<f64>,
    engine: Engine,
    step: Step,
    path: PathBuf,
    source: String,
}

impl Simulation {
    pub fn new(path: PathBuf) -> Result<Simulation, Box<dyn Error>> {
        // A mistake in the rule must not freeze the simulation.
        let mut engine = Engine::builder().time_limit(Duration::from_secs(10)).build();
        let source = fs::read_to_string(&path)?;
        engine.load_module_file("rule", &path)?;
        let step = engine.function("rule.step!")?;
        let bump = |at: usize| (-(at as f64 - 20.0).powi(2) / 18.0).exp();
        let positions = (0..BEADS).map(bump).collect();
        let (velocities, masses) = (vec![0.0; BEADS], vec![1.0; BEADS]);
        Ok(Simulation { positions, velocities, masses, engine, step, path, source })
    }

    /// Whether the file has changed. If the new rule does not load, the old one stays.
    pub fn reload(&mut self) -> Result<bool, Box<dyn Error>> {
        let source = fs::read_to_string(&self.path)?;
        if source == self.source {
            return Ok(false);
        }
        self.source = source;
        self.engine.load_module_file("rule", &self.path)?;
        Ok(true)
    }

    pub fn advance(&mut self) -> Result<(), philia::Error> {
        (0..STEPS_PER_FRAME).try_for_each(|_| {
            let (positions, velocities) = (&mut self.positions[..], &mut self.velocities[..]);
            self.step.call(&mut self.engine, (positions, velocities, &self.masses, TIME_STEP))
        })
    }

    pub fn picture(&self) -> String {
        let bar = |height: &f64| {
            ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█']
                [((height + 1.0) * 4.0).clamp(0.0, 7.0) as usize]
        };
        self.positions.iter().map(bar).collect()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("usage: simulation RULE.jl")?;
    let mut simulation = Simulation::new(path.into())?;
    let mut is_paused = false;
    loop {
        match simulation.reload() {
            Ok(has_changed) => is_paused &= !has_changed,
            Err(error) => eprintln!("{error}\nThe old rule stays."),
        }
        if !is_paused {
            match simulation.advance() {
                Ok(()) => println!("{}", simulation.picture()),
                Err(error) => {
                    eprintln!("{error}\nPaused until the rule changes.");
                    is_paused = true;
                }
            }
        }
        thread::sleep(Duration::from_millis(100));
    }
}
