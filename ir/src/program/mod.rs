//! The methods of a program, and what has been inferred from them, across worlds.
//!
//! Each definition starts a new world. A method, a lookup and an instance hold in a range of
//! worlds. What is derived in the newest world holds until a definition ends its range through
//! the back edges kept here; what is derived in an older world holds in that one alone.

mod changes;
mod instance;
mod lookup;
mod method;
mod overlay;
mod sweep;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

pub use changes::Changes;
pub use instance::InstanceData;
pub(crate) use instance::InstanceKey;
pub use lookup::{Lookup, MethodMatch, has_method, lookup};
pub use method::{MAX_COMPILED_PARAMETERS, MAX_COMPILED_STATEMENTS, Method, owner_of};
pub use overlay::Overlay;

use crate::constant::{Instance, Module, Symbol};
use crate::host::Host;
use crate::types::{Flavor, Store, Type, TypeName};

pub type World = u64;

/// The end of a range that is still open. The worlds above it are those of overlays.
const OPEN: World = World::MAX / 2;

/// A range of worlds whose end may still be open.
#[derive(Debug)]
pub struct Worlds {
    first: World,
    last: Cell<World>,
}

impl Worlds {
    fn from(first: World) -> Worlds {
        Worlds { first, last: Cell::new(OPEN) }
    }

    pub fn contains(&self, world: World) -> bool {
        (self.first..=self.last.get()).contains(&world)
    }

    /// Whether no definition has ended it yet.
    pub fn is_open(&self) -> bool {
        self.last.get() == OPEN
    }
}

/// The instances whose ranges end with something's.
#[derive(Debug, Default)]
pub(crate) struct Dependents(RefCell<Vec<Instance>>);

impl Dependents {
    pub fn add(&self, instance: Instance) {
        let mut dependents = self.0.borrow_mut();
        if dependents.last() != Some(&instance) {
            dependents.push(instance);
        }
    }
}

#[derive(Default)]
struct Table {
    methods: Vec<Rc<Method>>,
    /// The calls of this owner in [`Program::lookups`].
    calls: Vec<Type>,
}

#[derive(Default)]
pub struct Program {
    newest: Cell<World>,
    /// By the type of the callee; a type's constructors are in its own table.
    tables: RefCell<HashMap<TypeName, Table>>,
    /// Those that hold in the newest world.
    lookups: RefCell<HashMap<Type, Rc<Lookup>>>,
    instances: elsa::FrozenVec<Box<OnceCell<InstanceData>>>,
    vacant: RefCell<Vec<Instance>>,
    /// Roughly how many methods and instances have ended since the last sweep.
    garbage: Cell<usize>,
    kept_worlds: RefCell<HashSet<World>>,
    inferred: RefCell<HashMap<InstanceKey, SmallVec<[Instance; 1]>>>,
    global_readers: RefCell<HashMap<(Module, Symbol), Dependents>>,
    layers: overlay::Layers,
}

impl Program {
    #[inline]
    pub fn newest_world(&self) -> World {
        self.newest.get()
    }

    pub fn instance(&self, instance: Instance) -> &InstanceData {
        self.instances[instance.index()].get().expect("the instance has not been swept")
    }

    /// The methods of a function or type that hold in the newest world and are loaded.
    pub fn methods_of(&self, owner: TypeName) -> Vec<Rc<Method>> {
        let tables = self.tables.borrow();
        let methods = tables.get(&owner).into_iter().flat_map(|table| &table.methods);
        methods.filter(|method| method.worlds.is_open()).cloned().collect()
    }

    /// Adds a method that has always been there, such as one of the library's. No call that it
    /// might serve has been looked up.
    pub fn load_method(&self, method: Method) {
        self.tables.borrow_mut().entry(method.owner).or_default().methods.push(Rc::new(method));
    }

    /// Starts a new world with this method, in place of any with its signature.
    pub fn define_method(&self, host: &dyn Host, mut method: Method) {
        let store = host.store();
        let ending = self.start_world();
        method.worlds = Worlds::from(ending + 1);
        let signature = method.signature.ty;
        for old in self.tables.borrow().get(&method.owner).into_iter().flat_map(|it| &it.methods) {
            if old.worlds.is_open() && old.has_signature(store, signature) {
                old.worlds.last.set(ending);
                self.count_garbage(1);
            }
        }
        self.end_lookups(store, &method, ending);
        self.load_method(method);
    }

    /// Ends the lookups of the calls that a method fits, and what was inferred from them.
    fn end_lookups(&self, store: &Store, method: &Method, ending: World) {
        let reaches_subtypes = store.definition(method.owner).flavor == Flavor::Abstract;
        let mut ended = Vec::new();
        let mut check = |table: &mut Table| {
            table.calls.retain(|&call| {
                let unaffected = store.match_signature(call, &method.signature).is_none();
                if !unaffected && let Some(lookup) = self.lookups.borrow_mut().remove(&call) {
                    lookup.worlds.last.set(ending);
                    ended.append(&mut lookup.dependents.0.borrow_mut());
                }
                unaffected
            });
        };
        if reaches_subtypes {
            self.tables.borrow_mut().values_mut().for_each(check);
        } else if let Some(table) = self.tables.borrow_mut().get_mut(&method.owner) {
            check(table);
        }
        self.end_instances(ended, ending);
    }

    /// Starts a new world if code was inferred from what a global name meant until now.
    pub fn rebind_global(&self, module: Module, name: Symbol) {
        let readers = self.global_readers.borrow_mut().remove(&(module, name));
        if let Some(readers) = readers {
            self.end_instances(readers.0.into_inner(), self.start_world());
        }
    }

    pub(crate) fn add_global_reader(&self, module: Module, name: Symbol, reader: Instance) {
        self.global_readers.borrow_mut().entry((module, name)).or_default().add(reader);
    }

    /// The range of something that is derived now, in `world`.
    pub(crate) fn worlds_derived_in(&self, world: World) -> Worlds {
        let last = if world == self.newest.get() { OPEN } else { world };
        Worlds { first: world, last: Cell::new(last) }
    }

    /// Gives the world that ends.
    fn start_world(&self) -> World {
        self.newest.replace(self.newest.get() + 1)
    }

    fn end_instances(&self, mut pending: Vec<Instance>, last: World) {
        while let Some(instance) = pending.pop() {
            let instance = self.instance(instance);
            if instance.worlds.is_open() {
                instance.worlds.last.set(last);
                self.count_garbage(1);
                pending.append(&mut instance.dependents.0.borrow_mut());
            }
        }
    }
}
