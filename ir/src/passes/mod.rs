//! The optimiser: from an inferred instance to the code that is compiled or inlined.

mod dead_code;
mod fold;
mod inline;
mod numbering;
mod scalars;
mod threading;
mod tidy;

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

/// The instance's code as inference leaves it. `None` once it has been optimised.
pub fn typed(host: &dyn Host, instance: Instance) -> Option<IRCode> {
    let data = host.program().instance(instance);
    let mut code = annotate(host, data, data.analysis.borrow().as_ref()?);
    code.compact();
    Some(code)
}

/// The instance's optimised code. A program is optimised at one level throughout.
pub fn optimize(host: &dyn Host, instance: Instance, level: Level) -> &IRCode {
    &optimized(host, instance, level).code
}

fn optimized(host: &dyn Host, instance: Instance, level: Level) -> &Optimized {
    let data = host.program().instance(instance);
    if let Some(done) = data.optimized.get() {
        return done;
    }
    let mut code = annotate(host, data, data.analysis.borrow().as_ref().expect("it is inferred"));
    data.is_being_optimized.set(true);
    run_pipeline(host, &mut code, level);
    data.is_being_optimized.set(false);
    data.analysis.take();
    let is_worth_inlining = inline::is_worthwhile(host.store(), &code);
    data.optimized.get_or_init(|| Optimized { code, is_worth_inlining })
}

fn run_pipeline(host: &dyn Host, code: &mut IRCode, level: Level) {
    let store = host.store();
    // Runs a pass, and says whether it changed anything.
    let mut run = |name: &str, pass: &dyn Fn(&mut IRCode) -> bool| {
        let changed = pass(code);
        if cfg!(debug_assertions)
            && let Err(error) = code.verify(store)
        {
            panic!("after {name}: {error}\n{}", code.display(store, host.program()));
        }
        changed
    };
    let simplify = |code: &mut IRCode| fold::run(host, code) | tidy::run(code);

    run("inference", &|_| false);
    if level >= Level::O1 {
        run("inlining", &|code| inline::run(host, code, level));
        run("folding", &simplify);
        for _ in 0..MAX_THREADING_ROUNDS {
            let threaded = run("jump threading", &|code| threading::run(host, code));
            let replaced = run("scalar replacement", &|code| scalars::run(store, code));
            if !threaded && !replaced {
                break;
            }
            run("folding", &simplify);
        }
    }
    if level >= Level::O2 && run("value numbering", &|code| numbering::run(store, code)) {
        run("folding", &simplify);
    }
    if run("dead code removal", &|code| dead_code::run(host, code)) && level >= Level::O1 {
        run("tidying", &tidy::run);
    }
    code.compact();
}
