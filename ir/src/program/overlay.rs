//! Compiling a function, and all that it calls, in a program that differs from the real one.
//!
//! An overlay gets a world of its own, outside every range. A lookup there is the lookup of the
//! world below it, with its methods overridden and transformed. Calls that are dispatched at run
//! time use their caller's world, so they stay under the overlay without being rewritten.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;

use super::{Dependents, Lookup, Method, MethodMatch, OPEN, Program, World, lookup};
use crate::code::{Block, IRCode, Operand, Statement};
use crate::constant::Const;
use crate::host::Host;
use crate::opcode::Op;
use crate::passes::{Pass, PipelineError};
use crate::types::Type;

/// Passes and method overrides that hold for one opaque closure and everything that it calls,
/// directly or by dynamic dispatch. Other code does not see them.
#[derive(Clone, Default)]
pub struct Overlay {
    passes: Vec<Arc<dyn Pass>>,
    overrides: Vec<(Const, Const)>,
}

impl Overlay {
    /// Runs `pass` on the closure's code, and once on the lowered code of each method that is
    /// reached from it. The calls that it adds are no exception.
    pub fn pass(mut self, pass: impl Pass + 'static) -> Overlay {
        self.passes.push(Arc::new(pass));
        self
    }

    /// A call of the function `original` runs a method of `replacement` if one fits the arguments.
    pub fn overriding(mut self, original: Const, replacement: Const) -> Overlay {
        self.overrides.push((original, replacement));
        self
    }

    /// Whether each override names two functions or types of `host`.
    #[doc(hidden)]
    pub fn is_valid(&self, host: &dyn Host) -> bool {
        let store = host.store();
        let is_callee = |&callee: &Const| {
            store.has_constant(callee)
                && store.singleton(store.dispatch_type_of(callee)) == Some(callee)
        };
        self.overrides
            .iter()
            .all(|(original, replacement)| is_callee(original) && is_callee(replacement))
    }

    /// Runs the passes on valid code, and checks what each leaves.
    #[doc(hidden)]
    pub fn transform(&self, host: &dyn Host, code: &mut IRCode) -> Result<(), PipelineError> {
        self.passes.iter().try_for_each(|pass| {
            let name = || pass.name().to_owned();
            pass.run(host, code).map_err(|error| PipelineError::Failed(name(), error))?;
            code.check(host).map_err(|error| PipelineError::Invalid { after: Some(name()), error })
        })
    }
}

/// An overlay that is in use.
pub(super) struct Layer {
    overlay: Overlay,
    below: World,
    lookups: RefCell<HashMap<Type, Rc<Lookup>>>,
    /// By address: a method, which keeps that address its own, and what the passes made of it.
    methods: RefCell<HashMap<usize, [Rc<Method>; 2]>>,
}

#[derive(Default)]
pub(super) struct Layers {
    by_world: RefCell<HashMap<World, Rc<Layer>>>,
    count: Cell<World>,
}

impl Layers {
    pub fn of(&self, world: World) -> Option<Rc<Layer>> {
        (world > OPEN).then(|| self.by_world.borrow().get(&world).cloned()).flatten()
    }

    /// Drops those whose worlds are not in use, and adds the worlds below the others.
    pub fn sweep(&mut self, in_use: &mut Vec<World>) {
        in_use.sort_unstable();
        self.by_world.get_mut().retain(|world, _| in_use.binary_search(world).is_ok());
        in_use.extend(self.by_world.get_mut().values().map(|layer| layer.below));
    }
}

impl Program {
    /// A world that is the newest one under `overlay`.
    pub fn add_overlay(&self, overlay: Overlay) -> World {
        let world = OPEN + 1 + self.layers.count.replace(self.layers.count.get() + 1);
        let (lookups, methods) = Default::default();
        let layer = Layer { overlay, below: self.newest_world(), lookups, methods };
        self.layers.by_world.borrow_mut().insert(world, Rc::new(layer));
        world
    }
}

impl Layer {
    pub fn lookup(&self, host: &dyn Host, types: &[Type], world: World) -> Rc<Lookup> {
        let call = host.store().tuple(types);
        if let Some(known) = self.lookups.borrow().get(&call) {
            return known.clone();
        }
        let mut matches = self.overridden(host, types, call);
        for found in matches.iter_mut().flatten() {
            found.method = self.transformed(host, &found.method);
        }
        let worlds = host.program().worlds_derived_in(world);
        let found = Rc::new(Lookup { matches, worlds, dependents: Dependents::default() });
        self.lookups.borrow_mut().entry(call).or_insert(found).clone()
    }

    fn overridden(&self, host: &dyn Host, types: &[Type], call: Type) -> Option<Vec<MethodMatch>> {
        let store = host.store();
        // A call with keywords names its function third.
        let at = if types[0] == Type::KWCALL && types.len() > 2 { 2 } else { 0 };
        for &(original, replacement) in self.overlay.overrides.iter().rev() {
            match store.dispatch_type_of(original) {
                callee if callee == types[at] => {}
                callee if store.is_subtype(callee, types[at]) => return None,
                _ => continue,
            }
            let mut replaced = types.to_vec();
            replaced[at] = store.dispatch_type_of(replacement);
            let found = lookup(host, &replaced, self.below);
            match found.certain() {
                Some(only) => return Some(vec![MethodMatch { narrowed: call, ..only.clone() }]),
                None if found.matches.as_ref().is_some_and(Vec::is_empty) => {}
                // Only the arguments' own types can tell.
                None => return None,
            }
        }
        lookup(host, types, self.below).matches.clone()
    }

    fn transformed(&self, host: &dyn Host, method: &Rc<Method>) -> Rc<Method> {
        let address = Rc::as_ptr(method) as usize;
        if let Some([_, known]) = self.methods.borrow().get(&address) {
            return known.clone();
        }
        let new = match self.new_body(host, &method.code) {
            Ok(None) => method.clone(),
            Ok(Some(code)) => Rc::new(method.with_code(code)),
            Err(complaint) => Rc::new(method.with_code(throwing(host, &method.code, &complaint))),
        };
        self.methods.borrow_mut().entry(address).or_insert([method.clone(), new])[1].clone()
    }

    /// `None` if the passes change nothing.
    fn new_body(&self, host: &dyn Host, old: &IRCode) -> Result<Option<IRCode>, String> {
        let mut code = old.clone();
        self.overlay.transform(host, &mut code).map_err(|error| error.to_string())?;
        if code == *old {
            return Ok(None);
        } else if code.parameters.len() != old.parameters.len() {
            return Err("a pass has changed the number of parameters".into());
        }
        // The method's signature stands, so nothing else may be believed of them.
        code.parameters.fill(Type::ANY);
        code.admit(host).map_err(|error| error.to_string())?;
        Ok(Some(code))
    }
}

/// A body that reports what went wrong with the real one, if it is ever called.
fn throwing(host: &dyn Host, old: &IRCode, complaint: &str) -> IRCode {
    let message = format!("in `{}`, {complaint}", host.store().symbol_text(old.name));
    let parts = [Const::Type(Type::ARGUMENT_ERROR), host.store().string(message.as_bytes())];
    let mut code = IRCode::new(old.name, old.parameters.len(), old.location);
    let error =
        code.push(Block::ENTRY, Statement::new(Op::New, parts.map(Operand::Const), old.location));
    code.push(Block::ENTRY, Statement::new(Op::Throw, [error.into()], old.location));
    code
}
