//! A method as inferred for one tuple of arguments.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::{Dependents, Method, Program, World, Worlds};
use crate::code::IRCode;
use crate::constant::{Const, Instance};
use crate::infer::{Analysis, Fact};
use crate::passes::Optimized;
use crate::types::{Store, Type};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct InstanceKey {
    /// The method's address, which stays its own while an instance holds it.
    method: usize,
    pub parameters: Rc<[Fact]>,
    pub statics: Rc<[Option<Const>]>,
}

impl InstanceKey {
    pub fn new(method: &Rc<Method>, parameters: Rc<[Fact]>, statics: Rc<[Option<Const>]>) -> Self {
        InstanceKey { method: Rc::as_ptr(method) as usize, parameters, statics }
    }
}

pub struct InstanceData {
    pub method: Rc<Method>,
    pub worlds: Worlds,
    pub(crate) key: InstanceKey,
    parameter_types: Box<[Type]>,
    /// While a cycle of calls is being inferred, the guess so far.
    pub(crate) result: RefCell<Fact>,
    /// Kept until the code is optimised.
    pub(crate) analysis: RefCell<Option<Analysis>>,
    pub(crate) optimized: OnceCell<Optimized>,
    pub(crate) is_being_optimized: Cell<bool>,
    pub(super) is_retired: Cell<bool>,
    /// Something other than its dependents may refer to it.
    pub(crate) is_handed_out: Cell<bool>,
    pub(crate) dependents: Dependents,
}

impl InstanceData {
    pub(crate) fn new(store: &Store, method: Rc<Method>, key: InstanceKey, worlds: Worlds) -> Self {
        InstanceData {
            method,
            worlds,
            parameter_types: key.parameters.iter().map(|fact| fact.ty(store)).collect(),
            key,
            result: RefCell::new(Fact::BOTTOM),
            analysis: RefCell::new(None),
            optimized: OnceCell::new(),
            is_being_optimized: Cell::new(false),
            dependents: Dependents::default(),
            is_retired: Cell::new(false),
            is_handed_out: Cell::new(false),
        }
    }

    /// Its method's untyped code, with its types for the parameters.
    pub fn lowered_code(&self) -> IRCode {
        self.method.instantiated(&self.parameter_types, &self.key.statics)
    }

    /// The types that its code takes, the callee's first and variable arguments as one tuple.
    pub fn parameter_types(&self) -> &[Type] {
        &self.parameter_types
    }

    pub fn return_type(&self, store: &Store) -> Type {
        self.result.borrow().ty(store)
    }

    /// Its optimised code, if that has been asked for.
    pub fn optimized_code(&self) -> Option<&IRCode> {
        self.optimized.get().map(|optimized| &optimized.code)
    }
}

impl Program {
    pub(crate) fn find_instance(&self, key: &InstanceKey, world: World) -> Option<Instance> {
        let inferred = self.inferred.borrow();
        let mut known = inferred.get(key)?.iter().rev().copied();
        known.find(|&instance| self.instance(instance).worlds.contains(world))
    }

    /// An instance that nothing finds until it is published.
    pub(crate) fn add_instance(
        &self,
        store: &Store,
        method: Rc<Method>,
        key: InstanceKey,
        world: World,
    ) -> Instance {
        let instance = self.vacant.borrow_mut().pop().unwrap_or_else(|| {
            self.instances.push(Box::default());
            Instance::from_index(self.instances.len() - 1)
        });
        self.instances[instance.index()]
            .get_or_init(|| InstanceData::new(store, method, key, self.worlds_derived_in(world)));
        instance
    }

    pub(crate) fn publish_instance(&self, instance: Instance) {
        let key = self.instance(instance).key.clone();
        self.inferred.borrow_mut().entry(key).or_default().push(instance);
    }
}
