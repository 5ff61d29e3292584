//! A function as text at each stage of its compilation.

use std::fmt::Write;

use hashbrown::HashMap;
use philia_ir::passes::{self, Level};
use philia_ir::{Const, IRCode, Instance, Location, Type, infer};

use super::Runtime;
use super::errors::{Failure, Frame, frames_at};
use crate::machine::Effort;
use crate::machine::ir::Callee;
use crate::machine::listing::{self, Architecture, Request};
use crate::select::{Convention, select};

/// How far a function is compiled before it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// IRCode as the front end wrote it, with the types of the arguments.
    Lowered,
    /// IRCode after inference.
    Typed,
    /// IRCode after the passes.
    Optimized,
    /// Machine IR, still in SSA.
    Machine,
    /// In physical registers, with the copies that each φ became.
    Allocated,
    /// The disassembly of the bytes.
    Assembly,
    /// The control-flow graph of the optimised code, for Graphviz.
    Dot,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: &[Stage] = &[
        Stage::Lowered,
        Stage::Typed,
        Stage::Optimized,
        Stage::Machine,
        Stage::Allocated,
        Stage::Assembly,
        Stage::Dot,
    ];

    /// As `--emit` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Stage::Lowered => "lowered",
            Stage::Typed => "typed",
            Stage::Optimized => "optimized",
            Stage::Machine => "machine",
            Stage::Allocated => "allocated",
            Stage::Assembly => "asm",
            Stage::Dot => "dot",
        }
    }
}

/// Gives a line that tells where in the source some instructions come from, given the calls that
/// are running there, innermost first.
type Describe<'a> = &'a dyn Fn(&[Frame]) -> Option<String>;

impl Runtime {
    /// The text of the code that a call with these types runs, the callee's first. `target` and
    /// `describe` serve the stages of the back end.
    pub fn view(
        &self,
        types: &[Type],
        stage: Stage,
        target: Architecture,
        describe: Describe,
    ) -> Result<String, Failure> {
        let pipeline = match stage {
            Stage::Lowered => passes::Pipeline::default(),
            Stage::Typed => passes::Pipeline::default().then("inference").expect("it is built in"),
            _ => {
                return self.outcome(|| {
                    let world = self.program.newest_world();
                    let found = self.only_method(types, world)?;
                    let text = self.compiling(|| {
                        self.view_instance(
                            infer::specialize(self, &found, types, world),
                            stage,
                            target,
                            describe,
                        )
                    });
                    Ok(text)
                });
            }
        };
        Ok(self.code_ircode(types, &pipeline)?.display(self).to_string())
    }

    /// Whether an instance serves all arguments of its types. If it is for some constants, the one
    /// that does is optimised now, for an observer to see.
    #[doc(hidden)]
    pub fn is_general(&self, instance: Instance) -> bool {
        let general = infer::generalize(self, instance, self.context.world.get());
        if general != instance {
            passes::optimize_unless_begun(self, general, self.level());
        }
        general == instance
    }

    /// The typed code of an instance can be had only from an observer.
    #[doc(hidden)]
    pub fn view_instance(
        &self,
        instance: Instance,
        stage: Stage,
        target: Architecture,
        describe: Describe,
    ) -> String {
        let optimized = || passes::optimize(self, instance, self.level());
        let stage = match stage {
            Stage::Lowered => {
                return self.program.instance(instance).lowered_code().display(self).to_string();
            }
            Stage::Typed => {
                return passes::typed(self, instance)
                    .map_or_else(String::new, |it| it.display(self).to_string());
            }
            Stage::Optimized => return optimized().display(self).to_string(),
            Stage::Dot => return optimized().dot(self),
            Stage::Machine => listing::Stage::Machine,
            Stage::Allocated => listing::Stage::Allocated,
            Stage::Assembly => listing::Stage::Assembly,
        };
        let listing = self.listing(optimized(), instance, (stage, target), describe);
        let listing =
            listing.unwrap_or_else(|reason| format!("    ; cannot be compiled: {reason}\n"));
        format!("{}\n{listing}end\n", optimized().display(self).header())
    }

    fn listing(
        &self,
        code: &IRCode,
        instance: Instance,
        (stage, architecture): (listing::Stage, Architecture),
        describe: Describe,
    ) -> Result<String, String> {
        let selected = select(self, code, Convention::Unboxed(instance), true)?;
        let names = self.callee_names(code);
        let name = |callee| match callee {
            Callee::Itself => Some(code.display(self).name()),
            Callee::Address(number) | Callee::Lazy(number) => {
                names.get(&(matches!(callee, Callee::Lazy(_)), number)).cloned()
            }
            _ => None,
        };
        let effort = if self.level() == Level::O0 { Effort::Quick } else { Effort::Full };
        let request = Request { architecture, stage, effort, name: &name };
        let listing =
            self.machine.listing(&selected.function, &request).map_err(|it| it.to_string())?;
        let source = |location: Location| {
            describe(&frames_at(code.name, &code.inlined, location).collect::<Vec<_>>())
        };
        let (mut text, mut shown) = (String::new(), None);
        for line in listing.lines {
            let heading = line.site.and_then(|site| source(selected.locations[site.0 as usize]));
            if let Some(heading) = heading.filter(|heading| shown.as_ref() != Some(heading)) {
                _ = writeln!(text, "    ; {heading}");
                shown = Some(heading);
            }
            _ = writeln!(text, "{}", line.text);
        }
        Ok(text)
    }

    /// By whether the call is lazy, and its token or address.
    fn callee_names(&self, code: &IRCode) -> HashMap<(bool, usize), String> {
        let mut names = HashMap::new();
        for target in code.placed().filter_map(|statement| statement.operands.first()?.as_const()) {
            if let Const::Instance(callee) = target {
                let name = self.program.instance(callee).method.code.display(self).name();
                names.extend(self.code.entry(callee).map(|entry| ((false, entry), name.clone())));
                names.insert((true, callee.index()), name);
            }
        }
        names
    }
}
