//! The optimiser: from an inferred instance to the code that is compiled or inlined.

mod dead_code;
mod escapes;
mod fast_math;
mod fold;
mod globals;
mod inline;
pub(crate) mod mem2reg;
mod numbering;
mod pipeline;
mod scalars;
mod threading;
mod tidy;

#[doc(hidden)]
pub use globals::promote_globals;
pub use pipeline::{Pass, PassError, Pipeline, PipelineError};

use crate::code::IRCode;
use crate::constant::Instance;
use crate::host::Host;
use crate::infer::annotate;

/// Each round of jump threading can uncover more, one for each level of nested iterators.
const MAX_THREADING_ROUNDS: usize = 8;

/// How hard the optimiser works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Inference only.
    O0,
    /// Inlining and folding.
    O1,
    #[default]
    O2,
}

pub(crate) struct Optimized {
    pub code: IRCode,
    pub is_worth_inlining: bool,
}

/// One of the optimiser's passes.
struct BuiltIn {
    /// What a [`Pipeline`] knows it by.
    name: &'static str,
    /// The least level that runs it. One without runs only where a pipeline names it.
    level: Option<Level>,
    /// Takes typed code and the level of its callees, and says whether it changed anything.
    run: fn(&dyn Host, &mut IRCode, Level) -> bool,
}

/// Every pass, in the order in which they run after inference.
const PASSES: &[BuiltIn] = &[
    BuiltIn {
        name: "mem2reg",
        level: Some(Level::O1),
        run: |host, code, _| mem2reg::run(host.store(), code),
    },
    BuiltIn { name: "inlining", level: Some(Level::O1), run: inline::run },
    BuiltIn { name: "folding", level: Some(Level::O1), run: |host, code, _| simplify(host, code) },
    BuiltIn { name: "threading", level: Some(Level::O1), run: thread_jumps },
    BuiltIn { name: "scalars", level: None, run: |host, code, _| scalars::run(host.store(), code) },
    BuiltIn { name: "escapes", level: Some(Level::O2), run: replace_objects },
    BuiltIn { name: "fast_math", level: Some(Level::O1), run: relax_arithmetic },
    BuiltIn { name: "numbering", level: Some(Level::O2), run: number_values },
    BuiltIn { name: "dead_code", level: Some(Level::O0), run: remove_dead_code },
    BuiltIn { name: "tidying", level: None, run: |_, code, _| tidy::run(code) },
];

fn simplify(host: &dyn Host, code: &mut IRCode) -> bool {
    fold::run(host, code) | tidy::run(code)
}

/// Jump threading and scalar replacement, which each uncover work for the other.
fn thread_jumps(host: &dyn Host, code: &mut IRCode, _: Level) -> bool {
    let round = |_: &usize| {
        let changed = threading::run(host, code) | scalars::run(host.store(), code);
        if changed {
            simplify(host, code);
        }
        changed
    };
    (0..MAX_THREADING_ROUNDS).take_while(round).count() > 0
}

fn relax_arithmetic(host: &dyn Host, code: &mut IRCode, _: Level) -> bool {
    let changed = fast_math::run(host.store(), code);
    if changed {
        simplify(host, code);
    }
    changed
}

fn replace_objects(host: &dyn Host, code: &mut IRCode, level: Level) -> bool {
    let changed = escapes::run(host, code);
    if changed {
        simplify(host, code);
        thread_jumps(host, code, level);
    }
    changed
}

fn number_values(host: &dyn Host, code: &mut IRCode, _: Level) -> bool {
    let changed = numbering::run(host.store(), code);
    if changed {
        simplify(host, code);
    }
    changed
}

fn remove_dead_code(host: &dyn Host, code: &mut IRCode, level: Level) -> bool {
    let changed = dead_code::run(host, code);
    if changed && level >= Level::O1 {
        tidy::run(code);
    }
    changed
}

/// The instance's code as inference leaves it. `None` once it has been optimised.
#[doc(hidden)]
pub fn typed(host: &dyn Host, instance: Instance) -> Option<IRCode> {
    let data = host.program().instance(instance);
    let mut code = annotate(host, data, data.analysis.borrow().as_ref()?);
    code.compact();
    Some(code)
}

/// The instance's optimised code. A program is optimised at one level throughout.
#[doc(hidden)]
pub fn optimize(host: &dyn Host, instance: Instance, level: Level) -> &IRCode {
    &optimized(host, instance, level).code
}

/// Optimises the instance, unless that is under way.
#[doc(hidden)]
pub fn optimize_unless_begun(host: &dyn Host, instance: Instance, level: Level) {
    if !host.program().instance(instance).is_being_optimized.get() {
        optimized(host, instance, level);
    }
}

fn optimized(host: &dyn Host, instance: Instance, level: Level) -> &Optimized {
    let data = host.program().instance(instance);
    if let Some(done) = data.optimized.get() {
        return done;
    }
    let mut typed = None;
    host.run_phase("annotation", &mut || {
        typed = data.analysis.borrow().as_ref().map(|analysis| annotate(host, data, analysis));
    });
    let mut code = typed.expect("it is inferred");
    data.is_being_optimized.set(true);
    run_pipeline(host, &mut code, level);
    data.is_being_optimized.set(false);
    let is_worth_inlining = inline::is_worthwhile(host.store(), &code);
    let done = data.optimized.get_or_init(|| Optimized { code, is_worth_inlining });
    host.note_optimized(instance);
    data.analysis.take();
    done
}

fn run_pipeline(host: &dyn Host, code: &mut IRCode, level: Level) {
    debug_verify(host, code, INFERENCE);
    standard_passes(level).for_each(|pass| pass.apply(host, code, level));
    code.compact();
}

/// The name of the step that gives lowered code its types.
const INFERENCE: &str = "inference";

fn standard_passes(level: Level) -> impl Iterator<Item = &'static BuiltIn> {
    PASSES.iter().filter(move |pass| pass.level.is_some_and(|least| least <= level))
}

impl BuiltIn {
    fn apply(&self, host: &dyn Host, code: &mut IRCode, level: Level) {
        host.run_phase(self.name, &mut || _ = (self.run)(host, code, level));
        debug_verify(host, code, self.name);
    }
}

fn debug_verify(host: &dyn Host, code: &IRCode, pass: &str) {
    if cfg!(debug_assertions)
        && let Err(error) = code.verify_typed(host.store())
    {
        panic!("after {pass}: {error}\n{}", code.display(host));
    }
}

/// The names of the built-in passes that follow inference.
pub fn names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

/// Runs one pass on code whose types it takes on trust, for the tests of that pass. `false` if
/// there is none of this name.
#[doc(hidden)]
pub fn run_alone(host: &dyn Host, name: &str, code: &mut IRCode) -> bool {
    let pass = PASSES.iter().find(|pass| pass.name == name);
    pass.map(|pass| pass.apply(host, code, Level::O2)).is_some()
}
