//! Modules and their global names.

use std::cell::{Cell, OnceCell, RefCell};

use elsa::FrozenVec;
use hashbrown::{HashMap, HashSet};
use philia_ir::types::{Definition, Flavor};
use philia_ir::{Const, IRCode, Module, Op, Statement, Symbol, Type};

use super::Runtime;
use super::errors::Thrown;
use super::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Unbound,
    Variable(Type),
    Constant(Const),
    /// `extends`: a method definition under this name adds to the function.
    Imported {
        from: (Module, Symbol),
        extends: bool,
    },
}

pub struct Binding {
    /// Compiled code reads and writes it in place. Only a variable or constant has one.
    pub value: Cell<Option<Value>>,
    /// While top-level code alone assigns it: a box that takes one number after another, to spare
    /// allocating them. Whoever finds that box in `value` must copy it.
    pub reused_box: Cell<Option<Value>>,
    /// Some compiled code reads `value`, and knows no box that is reused later.
    pub is_read_in_place: Cell<bool>,
    pub state: Cell<State>,
    pub name: (Module, Symbol),
    /// While it is unbound: the binding that a `using` lets it stand for, once that is known.
    implied: Cell<Option<usize>>,
    /// The names that have stood for it.
    aliases: RefCell<Vec<(Module, Symbol)>>,
    pub number: usize,
    /// The constant that it was before its module was reloaded.
    pub former: Cell<Option<Const>>,
    /// The front end made it, and a reload leaves it alone.
    pub is_lasting: Cell<bool>,
}

#[derive(Clone, Default)]
pub struct Namespace {
    pub usings: Vec<Module>,
    pub exports: HashSet<Symbol>,
    /// A module of the library sees all of Base, not only what Julia exports.
    is_library: bool,
}

#[derive(Default)]
pub struct Globals {
    bindings: FrozenVec<Box<Binding>>,
    numbers: RefCell<HashMap<(Module, Symbol), usize>>,
    namespaces: RefCell<HashMap<Module, Namespace>>,
    /// Code that defines a name, to be run when the name is first needed.
    deferred: RefCell<HashMap<(Module, Symbol), IRCode>>,
    /// The module of what the host has registered, which every module outside the library sees.
    prelude: OnceCell<Module>,
}

impl Globals {
    pub fn visit_roots(&self, visit: impl FnMut(Value)) {
        let held = self.bindings.iter().flat_map(|it| [it.value.get(), it.reused_box.get()]);
        held.flatten().for_each(visit);
    }

    pub fn constants(&self) -> Vec<(Module, Symbol, Const)> {
        let constant = |binding: &Binding| match binding.state.get() {
            State::Constant(constant) => Some((binding.name.0, binding.name.1, constant)),
            _ => None,
        };
        self.bindings.iter().filter_map(constant).collect()
    }

    /// The module's own binding of a name.
    pub fn own(&self, module: Module, name: Symbol) -> &Binding {
        let number = *self.numbers.borrow_mut().entry((module, name)).or_insert_with(|| {
            self.bindings.push(Box::new(Binding {
                value: Cell::new(None),
                reused_box: Cell::new(None),
                is_read_in_place: Cell::new(false),
                state: Cell::new(State::Unbound),
                name: (module, name),
                implied: Cell::new(None),
                aliases: RefCell::default(),
                number: self.bindings.len(),
                former: Cell::new(None),
                is_lasting: Cell::new(false),
            }));
            self.bindings.len() - 1
        });
        &self.bindings[number]
    }

    pub fn deferred_files(&self) -> Vec<u32> {
        self.deferred.borrow().values().map(|code| code.location.file).collect()
    }

    pub fn bindings_of(&self, module: Module) -> Vec<&Binding> {
        let numbers = self.numbers.borrow();
        let own = numbers.iter().filter(|((home, _), _)| *home == module);
        own.map(|(_, &number)| &self.bindings[number]).collect()
    }

    /// Leaves a binding to the code that already has it. Its name gets a new one.
    pub fn detach(&self, binding: &Binding) {
        for alias in binding.aliases.take() {
            self.own(alias.0, alias.1).implied.set(None);
        }
        self.numbers.borrow_mut().remove(&binding.name);
    }

    /// Makes a binding that of its name again.
    pub fn reinstate(&self, binding: &Binding) {
        self.detach(self.own(binding.name.0, binding.name.1));
        self.numbers.borrow_mut().insert(binding.name, binding.number);
    }

    pub fn namespace<R>(&self, module: Module, access: impl FnOnce(&mut Namespace) -> R) -> R {
        access(self.namespaces.borrow_mut().entry(module).or_default())
    }

    pub fn is_library(&self, module: Module) -> bool {
        matches!(module, Module::BASE | Module::CORE) || self.namespace(module, |it| it.is_library)
    }
}

impl Runtime {
    pub(super) fn bind_builtins(&self) {
        let bind = |name, constant| {
            self.bind(self.globals.own(Module::CORE, name), State::Constant(constant))
        };
        self.store.builtin_names().for_each(|(name, ty)| bind(name, Const::Type(ty)));
        for (name, constant) in [
            ("nothing", Const::NOTHING),
            ("kwcall", Const::Singleton(Type::KWCALL)),
            ("Tuple", Const::Type(Type::TUPLE)),
            ("Union", Const::Type(Type::UNION)),
            ("Vararg", Const::Type(Type::VARARG)),
            ("Main", Const::Module(Module::MAIN)),
            ("Base", Const::Module(Module::BASE)),
            ("Core", Const::Module(Module::CORE)),
        ] {
            bind(self.store.symbol(name), constant);
        }
    }

    /// A new module, bound to `name` in `parent` and in itself.
    pub fn add_module(&self, parent: Module, name: Symbol) -> Module {
        let module = self.add_unbound_module(parent, name);
        self.bind_constant(parent, name, Const::Module(module));
        module
    }

    /// Makes `name` this constant, whatever it was.
    pub fn bind_constant(&self, module: Module, name: Symbol, constant: Const) {
        self.bind(self.globals.own(module, name), State::Constant(constant));
    }

    /// A new module that `parent` does not know yet.
    pub fn add_unbound_module(&self, parent: Module, name: Symbol) -> Module {
        let module = self.store.new_module(name, parent);
        let is_library = self.globals.is_library(parent);
        self.globals.namespace(module, |it| it.is_library = is_library);
        self.bind_constant(module, name, Const::Module(module));
        self.export(module, name);
        module
    }

    pub(super) fn prelude(&self) -> Module {
        let make = || self.add_unbound_module(Module::MAIN, self.store.symbol("Host"));
        *self.globals.prelude.get_or_init(make)
    }

    /// What the host has registered under a name.
    pub fn shared(&self, name: Symbol) -> Option<Const> {
        match self.globals.own(*self.globals.prelude.get()?, name).state.get() {
            State::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// Registers a new function without methods.
    pub fn share_function(&self, name: Symbol) -> Const {
        let ty = self.store.declare(name, self.prelude(), Flavor::Function, &[]);
        let function = Const::Singleton(self.store.definition(ty).wrapper());
        self.share(name, function);
        function
    }

    pub(super) fn share(&self, name: Symbol, constant: Const) {
        self.bind_constant(self.prelude(), name, constant);
        // Until now the name may have meant nothing in a module, or something of Base.
        let modules: Vec<_> = self.globals.namespaces.borrow().keys().copied().collect();
        for module in modules.into_iter().filter(|&module| !self.globals.is_library(module)) {
            let own = self.globals.own(module, name);
            if own.state.get() == State::Unbound {
                self.bind(own, State::Unbound);
            }
        }
    }

    /// Binds `name` to a new function without methods, or to the one that a reload took from it.
    pub fn add_function(&self, module: Module, name: Symbol) {
        let (store, own) = (&self.store, self.globals.own(module, name));
        let former = own.former.get().and_then(|former| store.name_of(store.type_of(former)));
        let is_same =
            |it: &Definition| (it.flavor, it.module, it.name) == (Flavor::Function, module, name);
        let ty = former.filter(|&former| is_same(store.definition(former)));
        let ty = ty.unwrap_or_else(|| store.declare(name, module, Flavor::Function, &[]));
        self.bind(own, State::Constant(Const::Singleton(store.definition(ty).wrapper())));
    }

    pub fn export(&self, module: Module, name: Symbol) {
        self.globals.namespace(module, |it| it.exports.insert(name));
    }

    /// Keeps code that defines `name` until the name is needed. Its methods hold in every world.
    pub fn defer(&self, module: Module, name: Symbol, code: IRCode) {
        self.note_assignments(&code);
        self.globals.own(module, name).is_lasting.set(true);
        self.globals.deferred.borrow_mut().insert((module, name), code);
    }

    /// The names that the module has declared or imported, and those that `using` has brought.
    pub fn names(&self, module: Module) -> Vec<Symbol> {
        let is_own = |it: &&Binding| it.name.0 == module && it.state.get() != State::Unbound;
        let mut names: Vec<_> =
            self.globals.bindings.iter().filter(is_own).map(|it| it.name.1).collect();
        for used in self.globals.namespace(module, |it| it.usings.clone()) {
            self.globals.namespace(used, |it| names.extend(&it.exports));
        }
        names
    }

    /// Whether reading the name in this module would give a value.
    pub fn is_defined(&self, module: Module, name: Symbol) -> bool {
        let binding = self.outcome(|| self.resolve(module, name));
        binding.ok().flatten().is_some_and(|binding| binding.value.get().is_some())
    }

    /// A constant of `Base`, which is loaded if need be.
    pub fn library_constant(&self, name: &str) -> Option<Const> {
        let binding = self.outcome(|| self.resolve(Module::BASE, self.store.symbol(name)));
        match binding.ok()??.state.get() {
            State::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// Whether the module itself has a variable of this name.
    pub fn has_variable(&self, module: Module, name: Symbol) -> bool {
        matches!(self.globals.own(module, name).state.get(), State::Variable(_))
    }

    /// Whether `name` means in `Main` what it means in `module`.
    pub(crate) fn is_visible(&self, module: Module, name: Symbol) -> bool {
        let number =
            |module| self.resolve(module, name).ok().flatten().map(|binding| binding.number);
        number(Module::MAIN).is_some_and(|ours| Some(ours) == number(module))
    }

    /// The variable or constant that a name stands for.
    pub(crate) fn resolve(&self, module: Module, name: Symbol) -> Result<Option<&Binding>, Thrown> {
        let own = self.globals.own(module, name);
        if own.state.get() == State::Unbound {
            if let Some(implied) = own.implied.get() {
                return Ok(Some(&self.globals.bindings[implied]));
            }
            self.load_binding(module, name)?;
        }
        let owner = match own.state.get() {
            State::Unbound => self.resolve_through_usings(module, name)?,
            State::Imported { from, .. } => self.resolve(from.0, from.1)?,
            _ => return Ok(Some(own)),
        };
        if let Some(owner) = owner {
            own.implied.set(Some(owner.number));
            let mut aliases = owner.aliases.borrow_mut();
            if !aliases.contains(&own.name) {
                aliases.push(own.name);
            }
        }
        Ok(owner)
    }

    /// The binding that another has been found to stand for.
    pub(crate) fn resolved(&self, alias: &Binding) -> Option<&Binding> {
        alias.implied.get().map(|number| &self.globals.bindings[number])
    }

    fn load_binding(&self, module: Module, name: Symbol) -> Result<(), Thrown> {
        let deferred = self.globals.deferred.borrow_mut().remove(&(module, name));
        if let Some(code) = deferred {
            // It may fail only because inference asks too early for a type that it names.
            return self.run_definitions(&code).inspect_err(|_| self.defer(module, name, code));
        }
        if self.globals.is_library(module) {
            self.library.load_binding(self, module, name);
        }
        Ok(())
    }

    fn resolve_through_usings(
        &self,
        module: Module,
        name: Symbol,
    ) -> Result<Option<&Binding>, Thrown> {
        let mut found: Option<&Binding> = None;
        // Taken out while they are searched, since two modules can use each other.
        let usings = self.globals.namespace(module, |it| std::mem::take(&mut it.usings));
        let exporters = usings
            .iter()
            .filter(|&&it| self.globals.namespace(it, |it| it.exports.contains(&name)));
        let candidates: Result<Vec<_>, _> = exporters.map(|&it| self.resolve(it, name)).collect();
        self.globals.namespace(module, |it| it.usings = usings);
        for candidate in candidates?.into_iter().flatten() {
            if found.replace(candidate).is_some_and(|other| other.number != candidate.number) {
                return Ok(None);
            }
        }
        match module {
            _ if found.is_some() => Ok(found),
            Module::CORE => Ok(None),
            Module::BASE => self.resolve(Module::CORE, name),
            _ if !self.globals.is_library(module) && self.shared(name).is_some() => {
                self.resolve(self.prelude(), name)
            }
            _ if self.is_from_base(module, name) => self.resolve(Module::BASE, name),
            _ => Ok(None),
        }
    }

    fn is_from_base(&self, module: Module, name: Symbol) -> bool {
        self.globals.is_library(module) || self.library.is_exported(self.store.symbol_text(name))
    }

    /// Whether a module of the library that `module` uses exports the name.
    fn is_from_package(&self, module: Module, name: Symbol) -> bool {
        let usings = self.globals.namespace(module, |it| it.usings.clone());
        let exports =
            |used| self.globals.namespace(used, |it| it.is_library && it.exports.contains(&name));
        usings.into_iter().any(exports)
    }

    pub(crate) fn get_global(&self, module: Module, name: Symbol) -> Result<Value, Thrown> {
        match self.resolve(module, name)? {
            Some(binding) => match binding.value.get() {
                Some(value) if binding.reused_box.get() == Some(value) => {
                    Ok(value.bits().map_or(value, |bits| self.box_bits(value.ty(), bits)))
                }
                value => value.ok_or_else(|| self.undefined_variable(name, Const::Module(module))),
            },
            None if module == Module::CORE && self.resolve(Module::BASE, name)?.is_some() => {
                self.get_global(Module::BASE, name)
            }
            None => Err(self.missing_global(module, name)),
        }
    }

    pub(crate) fn missing_global(&self, module: Module, name: Symbol) -> Thrown {
        let text = self.store.symbol_text(name);
        if self.globals.is_library(module) {
            let home = self.store.symbol_text(self.store.module_name(module));
            self.refuse(format!("`{home}.{text}`"))
        } else if self.library.is_exported(text) || self.is_from_package(module, name) {
            self.refuse(format!("Julia's `{text}`"))
        } else {
            self.undefined_variable(name, Const::Module(module))
        }
    }

    pub(crate) fn set_global(
        &self,
        module: Module,
        name: Symbol,
        value: Value,
    ) -> Result<(), Thrown> {
        let own = self.declare_global(module, name);
        match own.state.get() {
            State::Variable(ty) => {
                self.expect("setglobal!", ty, value)?;
                own.value.set(Some(value));
                Ok(())
            }
            State::Constant(_) => Err(self.name_error("invalid assignment to constant", own)),
            _ => Err(self.name_error("cannot assign a value to imported variable", own)),
        }
    }

    pub(crate) fn name_error(&self, complaint: &str, binding: &Binding) -> Thrown {
        let (module, name) = binding.name;
        let [home, name] =
            [self.store.module_name(module), name].map(|it| self.store.symbol_text(it));
        self.error(&format!("{complaint} {home}.{name}"))
    }

    /// Makes an unbound name a variable of the module.
    pub(crate) fn declare_global(&self, module: Module, name: Symbol) -> &Binding {
        let own = self.globals.own(module, name);
        if own.state.get() == State::Unbound && self.globals.is_library(module) {
            self.library.load_binding(self, module, name);
        }
        match (own.state.get(), own.implied.get()) {
            // Code that was compiled meanwhile already takes it for an untyped variable.
            (State::Unbound, None) => own.state.set(State::Variable(Type::ANY)),
            (State::Unbound, Some(_)) => self.bind(own, State::Variable(Type::ANY)),
            _ => {}
        }
        own
    }

    /// A name that code assigns is the module's own from the start, and hides any of Base.
    pub(crate) fn declare_assigned_globals(&self, code: &IRCode) {
        let assignments = code.placed().filter(|statement| statement.op == Op::SetGlobal);
        for (module, name) in assignments.filter_map(Statement::global) {
            self.declare_global(module, name);
        }
    }

    /// Gives a name a new meaning, in a new world if any code knew the old one.
    pub(crate) fn bind(&self, binding: &Binding, state: State) {
        if let State::Constant(former) = binding.state.replace(state) {
            self.constants.note_unbound(former);
        }
        binding.implied.set(None);
        if let State::Constant(constant) = state {
            binding.value.set(Some(self.pinned(constant)));
        }
        for &(module, name) in binding.aliases.borrow().iter().chain([&binding.name]) {
            self.program.rebind_global(module, name);
        }
    }

    pub(crate) fn add_using(&self, module: Module, other: Module) {
        self.globals.namespace(module, |it| {
            if other != module && !it.usings.contains(&other) {
                it.usings.push(other);
            }
        });
        for name in self.globals.namespace(other, |it| it.exports.clone()) {
            let own = self.globals.own(module, name);
            if own.state.get() == State::Unbound {
                self.bind(own, State::Unbound);
            }
        }
    }
}
