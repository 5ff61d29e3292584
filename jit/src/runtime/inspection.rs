//! What tools ask of a runtime, to explain an error or to give help. None of it runs a script.

use std::rc::Rc;

use philia_ir::program::{Method, lookup, owner_of};
use philia_ir::types::{Signature, TypeName};
use philia_ir::{Const, Module, Op, Store, Symbol, Type};

use super::{Root, Runtime, Word};

/// Puts each method before all that are less specific, and otherwise keeps their order.
pub(super) fn sort_by_specificity<T>(
    store: &Store,
    items: &mut Vec<T>,
    of: impl Fn(&T) -> &Method,
) {
    for item in std::mem::take(items) {
        let yields = |other: &T| store.is_more_specific(&of(&item).signature, &of(other).signature);
        items.insert(items.iter().position(yields).unwrap_or(items.len()), item);
    }
}

impl Runtime {
    pub fn as_symbol(&self, value: &Root) -> Option<Symbol> {
        self.unroot(value).as_symbol()
    }

    pub fn as_module(&self, value: &Root) -> Option<Module> {
        self.unroot(value).as_module()
    }

    /// `Type{T}` for a type, and otherwise the value's type.
    pub fn dispatch_type_of(&self, value: &Root) -> Type {
        self.dispatch_type(self.unroot(value))
    }

    /// The field of this name, or for a module its global, if there is one with a value.
    pub fn member(&self, owner: &Root, name: &str) -> Option<Root> {
        let op = if self.as_module(owner).is_some() { Op::GetGlobal } else { Op::GetField };
        let name = self.root_constant(Const::Symbol(self.store.symbol(name)));
        self.operate(op, &[Word::Object(owner.clone()), Word::Object(name)]).ok()
    }

    /// Every method for callees of this type in the newest world, the library's too.
    pub fn all_methods(&self, callee: Type) -> Vec<Rc<Method>> {
        let store = &self.store;
        let parent =
            |&name: &TypeName| store.name_of(store.supertype(store.definition(name).wrapper()));
        let owners = std::iter::successors(Some(owner_of(store, callee)), parent);
        let mut methods = Vec::new();
        for owner in owners.take_while(|&owner| owner != TypeName::ANY) {
            self.on_stack(|| self.compiling(|| self.library.load_all_methods(self, owner)));
            methods.extend(self.program.methods_of(owner));
        }
        methods.retain(|method| {
            let Signature { tuple, variables, .. } = &method.signature;
            let declared = store.signature(&store.parameters(*tuple)[..1], variables);
            store.match_signature(store.tuple(&[callee]), &declared).is_some()
        });
        methods
    }

    /// The methods for `callee` that take some call of the tuple type `call`, most specific first.
    pub fn methods_within(&self, callee: Type, call: Type) -> Vec<Rc<Method>> {
        let mut methods = self.all_methods(callee);
        methods.retain(|method| self.store.intersect(call, method.signature.ty) != Type::BOTTOM);
        sort_by_specificity(&self.store, &mut methods, |method| method);
        methods
    }

    /// The most specific methods that take every call with these types, the callee's first.
    pub fn covering_methods(&self, types: &[Type]) -> Vec<Rc<Method>> {
        let world = self.program.newest_world();
        let found = self.on_stack(|| self.compiling(|| lookup(self, types, world)));
        let matches = found.matches.iter().flatten().filter(|candidate| candidate.covers);
        matches.map(|candidate| candidate.method.clone()).collect()
    }
}
