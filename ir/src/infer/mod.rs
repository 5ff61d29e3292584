//! Type inference: abstract interpretation of a method for one tuple of arguments.
//!
//! `body` finds the fixed point within a function, `calls` decides what a call reaches, and this
//! module finds the fixed point across functions. Recursion starts from the guess `Union{}`. The
//! functions of a cycle are found as in Tarjan's algorithm, and the one that was entered first
//! infers them all again until no guess that was used changes.

mod annotate;
mod body;
mod boxes;
mod calls;
mod fact;
mod memory;
mod objects;
mod outline;
mod reflection;
mod transfer;

use std::rc::Rc;

use hashbrown::HashMap;

pub(crate) use annotate::annotate;
pub(crate) use body::Analysis;
pub(crate) use fact::{Fact, Facts};
pub use memory::{atomic_place_type, slot_type};
pub use objects::{field_position, initialized_fields, is_assignable, is_constructible};
pub(crate) use outline::{Outline, static_position};
pub(crate) use transfer::{Outcome, effect, transfer};

use crate::code::IRCode;
use crate::constant::Instance;
use crate::host::Host;
use crate::program::{InstanceData, InstanceKey, Method, MethodMatch, Program, World};
use crate::types::{Store, Type};

/// How many functions inference is inside at once. Deeper calls are left to run time.
const MAX_DEPTH: usize = 160;

/// How often one method may be entered from within itself with larger types, or with other types
/// of the same size, before the call is left to run time.
const MAX_GROWING_RECURSION: usize = 3;
const MAX_LEVEL_RECURSION: usize = 10;

/// The instance that runs `found` for arguments of these types, which are all dispatch leaves.
pub fn specialize(host: &dyn Host, found: &MethodMatch, types: &[Type], world: World) -> Instance {
    let mut inference = Inference::new(host, world);
    let arguments: Facts = types.iter().map(|&ty| Fact::of(host.store(), ty)).collect();
    let parameters = inference.general_parameters(&found.method, &arguments);
    let key = InstanceKey::new(&found.method, parameters, calls::settled(&found.statics));
    let mut instance = None;
    host.run_phase("inference", &mut || instance = inference.instance(&found.method, key.clone()));
    hand_out(host, instance.expect("no limit applies to the first function"))
}

fn hand_out(host: &dyn Host, instance: Instance) -> Instance {
    host.program().instance(instance).is_handed_out.set(true);
    instance
}

/// The instance of code that takes only itself, `nothing`, and belongs to no function.
pub fn specialize_thunk(host: &dyn Host, thunk: Method, world: World) -> Instance {
    let found = MethodMatch {
        narrowed: thunk.signature.ty,
        method: Rc::new(thunk),
        covers: true,
        statics: Rc::new([]),
    };
    specialize(host, &found, &[Type::NOTHING], world)
}

/// The instance of the same method that knows only the types of this one's parameters.
pub fn generalize(host: &dyn Host, instance: Instance, world: World) -> Instance {
    let data = host.program().instance(instance);
    let parameters = data.key.parameters.iter().map(|fact| fact.widened(host.store())).collect();
    match InstanceKey::new(&data.method, parameters, data.key.statics.clone()) {
        key if key == data.key => instance,
        key => {
            let general = Inference::new(host, world).instance(&data.method, key);
            general.map_or(instance, |general| hand_out(host, general))
        }
    }
}

/// The untyped code that a call with arguments of these types runs.
pub fn lowered_code(store: &Store, found: &MethodMatch, types: &[Type]) -> IRCode {
    let arguments: Facts = types.iter().map(|&ty| Fact::of(store, ty)).collect();
    let parameters = calls::gather(store, &found.method, &arguments);
    let parameters: Vec<_> = parameters.iter().map(|fact| fact.ty(store)).collect();
    let are_leaves = types.iter().all(|&ty| store.is_dispatch_leaf(ty));
    let statics = if are_leaves { calls::settled(&found.statics) } else { found.statics.clone() };
    found.method.instantiated(&parameters, &statics)
}

/// Gives untyped code its types. It becomes no instance, so nothing of it stays in the program.
pub(crate) fn infer_code(host: &dyn Host, code: IRCode, world: World) -> IRCode {
    let store = host.store();
    let parameters: Rc<[Fact]> = code.parameters.iter().map(|&ty| Fact::of(store, ty)).collect();
    let method = Method::new(store, &code.parameters.clone(), &[], code, Box::new([]));
    let method = Rc::new(method.expect("it has a parameter for each type"));
    let key = InstanceKey::new(&method, parameters, Rc::new([]));
    let data = InstanceData::new(store, method, key, host.program().worlds_derived_in(world));
    let (analysis, result) = body::analyse(&mut Inference::new(host, world), &data);
    data.result.replace(result);
    annotate(host, &data, &analysis)
}

/// The type of what a call with arguments of these types gives, the callee's first.
pub fn return_type(host: &dyn Host, types: &[Type], world: World) -> Type {
    let arguments: Facts = types.iter().map(|&ty| Fact::of(host.store(), ty)).collect();
    Inference::new(host, world).call(&arguments, &[], true).result.stored_type(host.store())
}

struct Frame {
    instance: Instance,
    /// The least number of an unfinished function whose guess this one has used.
    lowest: usize,
    /// A guess changed after it was used.
    is_unsettled: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// On the stack, under this number.
    Running { number: usize, is_used: bool },
    /// Inferred in this round of the cycle that reaches down to `lowest`.
    Provisional { lowest: usize },
    /// Inferred in an earlier round; its result is the guess to start from.
    Stale,
}

pub(crate) struct Inference<'a> {
    host: &'a dyn Host,
    store: &'a Store,
    program: &'a Program,
    world: World,
    stack: Vec<Frame>,
    /// Loading the library can start another inference, which must not see these.
    unfinished: HashMap<InstanceKey, Instance>,
    progress: HashMap<Instance, (Progress, u32)>,
    provisional: Vec<Instance>,
    entered: usize,
}

impl<'a> Inference<'a> {
    fn new(host: &'a dyn Host, world: World) -> Self {
        Inference {
            host,
            store: host.store(),
            program: host.program(),
            world,
            stack: Vec::new(),
            unfinished: HashMap::new(),
            progress: HashMap::new(),
            provisional: Vec::new(),
            entered: 0,
        }
    }

    /// The instance that is being inferred, if a later world can affect it.
    fn dependent(&self) -> Option<Instance> {
        let frame = self.stack.last().filter(|_| self.world == self.program.newest_world())?;
        Some(frame.instance)
    }

    /// Infers a method, or gives `None` at a limit.
    fn instance(&mut self, method: &Rc<Method>, key: InstanceKey) -> Option<Instance> {
        let instance = match self.program.find_instance(&key, self.world) {
            Some(finished) => finished,
            None => self.unfinished_instance(method, key)?,
        };
        if let Some(caller) = self.dependent() {
            self.program.instance(instance).dependents.add(caller);
        }
        Some(instance)
    }

    fn unfinished_instance(&mut self, method: &Rc<Method>, key: InstanceKey) -> Option<Instance> {
        let instance = match self.unfinished.get(&key) {
            Some(&instance) => instance,
            None if self.is_runaway(method, &key.parameters) => return None,
            None => {
                let instance =
                    self.program.add_instance(self.store, method.clone(), key.clone(), self.world);
                self.unfinished.insert(key, instance);
                instance
            }
        };
        let lowest = match &mut self.progress.entry(instance).or_insert((Progress::Stale, 0)).0 {
            Progress::Running { number, is_used } => {
                *is_used = true;
                *number
            }
            Progress::Provisional { lowest } => *lowest,
            Progress::Stale => self.run(instance),
        };
        if let Some(caller) = self.stack.last_mut() {
            caller.lowest = caller.lowest.min(lowest);
        }
        Some(instance)
    }

    /// Gives the least number of an unfinished function that the result rests on.
    fn run(&mut self, instance: Instance) -> usize {
        self.entered += 1;
        let (number, members) = (self.entered, self.provisional.len());
        loop {
            let frame = self.run_once(instance, number);
            if frame.lowest < number {
                self.set_progress(instance, Progress::Provisional { lowest: frame.lowest });
                self.provisional.push(instance);
                let caller = self.stack.last_mut().expect("a lower function is on the stack");
                caller.is_unsettled |= frame.is_unsettled;
                return frame.lowest;
            }
            let cycle = self.provisional.split_off(members);
            if frame.is_unsettled {
                cycle.into_iter().for_each(|member| self.set_progress(member, Progress::Stale));
                continue;
            }
            for member in cycle.into_iter().chain([instance]) {
                self.unfinished.remove(&self.program.instance(member).key);
                self.progress.remove(&member);
                self.program.publish_instance(member);
            }
            return usize::MAX;
        }
    }

    fn run_once(&mut self, instance: Instance, number: usize) -> Frame {
        let data = self.program.instance(instance);
        self.set_progress(instance, Progress::Running { number, is_used: false });
        self.stack.push(Frame { instance, lowest: usize::MAX, is_unsettled: false });
        let (analysis, found) = body::analyse(self, data);
        let mut frame = self.stack.pop().expect("it was pushed above");
        *data.analysis.borrow_mut() = Some(analysis);

        let (progress, changes) = self.progress.get_mut(&instance).expect("it is running");
        let mut guess = data.result.borrow_mut();
        let joined = guess.widening_join(self.store, &found, *changes);
        if joined != *guess {
            *changes += 1;
            *guess = joined;
            frame.is_unsettled |= matches!(progress, Progress::Running { is_used: true, .. });
        }
        frame
    }

    fn set_progress(&mut self, instance: Instance, progress: Progress) {
        self.progress.get_mut(&instance).expect("it is unfinished").0 = progress;
    }

    /// The total sizes of the parameter types with which a method is on the stack, outermost first.
    fn sizes_on_stack(&self, method: &Rc<Method>) -> impl Iterator<Item = u32> {
        let instances = self.stack.iter().map(|frame| self.program.instance(frame.instance));
        (instances.filter(move |instance| Rc::ptr_eq(&instance.method, method)))
            .map(|instance| self.total_size(&instance.key.parameters))
    }

    fn total_size(&self, parameters: &[Fact]) -> u32 {
        let sizes = parameters.iter().map(|fact| self.store.size(fact.ty(self.store)));
        sizes.fold(0, u32::saturating_add)
    }

    /// Whether following this call might never end. Recursion on ever smaller types always does.
    fn is_runaway(&self, method: &Rc<Method>, parameters: &[Fact]) -> bool {
        let mut sizes: Vec<u32> = self.sizes_on_stack(method).collect();
        if !sizes.is_empty() {
            sizes.push(self.total_size(parameters));
        }
        let steps = |is_step: fn(&u32, &u32) -> bool| {
            sizes.windows(2).filter(|pair| is_step(&pair[0], &pair[1])).count()
        };
        self.stack.len() >= MAX_DEPTH
            || (!self.stack.is_empty() && self.host.is_hurried())
            || steps(u32::lt) > MAX_GROWING_RECURSION
            || steps(u32::eq) > MAX_LEVEL_RECURSION
    }
}
