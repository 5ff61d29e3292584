//! Loads the library's definitions into a runtime as they are needed.
//!
//! A function's methods are loaded one by one: the index says how many arguments each takes and
//! names the head of each argument's type, which rules most of them out without decoding them.

use std::cell::RefCell;

use hashbrown::HashSet;
use philia_ir::types::{Flavor, TypeName};
use philia_ir::{Module, Store, Symbol, Type};
use philia_jit::{Library, Runtime};

use crate::absent;
use crate::image::{self, Binding, Entry};

/// A call with abstract arguments is left to run time if more methods than this might each take
/// some of its values. That spares loading every `+` to learn nothing of `Any + Any`.
const MAX_PARTIAL_METHODS: usize = 10;

/// The modules that `using` finds without a dot.
pub const PACKAGES: [&str; 7] =
    ["IREditing", "InteractiveUtils", "LinearAlgebra", "Printf", "Random", "Statistics", "Test"];

/// What Base defines and programs import from `Core`.
const IN_CORE: [&str; 2] = ["Compiler", "OpaqueClosure"];

/// Base, for [`Runtime::new`].
pub struct Base {
    /// By their index in the image.
    modules: RefCell<Vec<Option<Module>>>,
    loaded: RefCell<HashSet<Entry>>,
}

impl Default for Base {
    fn default() -> Self {
        let mut modules = vec![None; image::modules().len()];
        modules[0] = Some(Module::BASE);
        Base { modules: RefCell::new(modules), loaded: RefCell::default() }
    }
}

impl Base {
    /// The built-in types of `Core` have their methods in `Base`.
    fn index_of(&self, module: Module) -> Option<usize> {
        let module = if module == Module::CORE { Module::BASE } else { module };
        self.modules.borrow().iter().position(|&known| known == Some(module))
    }

    fn methods(&self, store: &Store, owner: TypeName) -> &'static [Entry] {
        let definition = store.definition(owner);
        let name = store.symbol_text(definition.name);
        self.index_of(definition.module).map_or(&[], |index| image::methods(index, name))
    }

    fn module(&self, runtime: &Runtime, index: usize) -> Module {
        if let Some(known) = self.modules.borrow()[index] {
            return known;
        }
        let (store, namespace) = (runtime.store(), &image::modules()[index]);
        let module = runtime
            .add_module(self.module(runtime, namespace.parent), store.symbol(namespace.name));
        if PACKAGES.contains(&namespace.name) {
            store.make_package(module);
        }
        namespace.exports.iter().for_each(|name| runtime.export(module, store.symbol(name)));
        self.modules.borrow_mut()[index] = Some(module);
        module
    }

    fn load(&self, runtime: &Runtime, entry: &Entry) {
        if !self.loaded.borrow_mut().insert(*entry) {
            return;
        }
        let code = entry.decode(runtime.store(), self.module(runtime, entry.module()));
        if let Err(failure) = runtime.load_definitions(&code) {
            let (path, source) = image::files()[code.location.file as usize];
            let line = source[..code.location.start as usize].matches('\n').count() + 1;
            panic!(
                "the library's {path}:{line} does not load: {}",
                runtime.describe(&failure.cause)
            );
        }
    }

    /// What a method's declared head must be to take all, or some, of an argument's values.
    fn reach<'a>(&self, store: &'a Store, argument: Type) -> Reach<'a> {
        let mut reach = Reach { ancestors: Vec::new(), has_subtypes: false };
        for member in store.members(argument) {
            let Some(mut name) = store.name_of(member) else {
                reach.has_subtypes = true;
                continue;
            };
            let definition = store.definition(name);
            if name == TypeName::TYPE {
                reach.ancestors.extend(["DataType", "UnionAll", "Union", "TypeofBottom"]);
            } else if definition.flavor == Flavor::Abstract {
                reach.has_subtypes |= self.index_of(definition.module).is_some();
            }
            while name != TypeName::ANY {
                let definition = store.definition(name);
                reach.ancestors.push(store.symbol_text(definition.name));
                name =
                    store.name_of(store.supertype(definition.wrapper())).unwrap_or(TypeName::ANY);
            }
        }
        reach
    }
}

struct Reach<'a> {
    ancestors: Vec<&'a str>,
    /// Any type of the library might lie under it.
    has_subtypes: bool,
}

/// `None` if the method takes no such call; otherwise whether it might take only some.
fn is_partial(entry: &Entry, arguments: &[Reach]) -> Option<bool> {
    entry.arity().contains(&arguments.len()).then_some(())?;
    entry.heads().zip(arguments).try_fold(false, |is_partial, (head, argument)| match head {
        Some(head) if head != "Any" && !argument.ancestors.contains(&head) => {
            argument.has_subtypes.then_some(true)
        }
        _ => Some(is_partial),
    })
}

impl Library for Base {
    fn load_binding(&self, runtime: &Runtime, module: Module, name: Symbol) {
        let text = runtime.store().symbol_text(name);
        if module == Module::CORE {
            let constant = IN_CORE.contains(&text).then(|| runtime.library_constant(text));
            return constant
                .flatten()
                .into_iter()
                .for_each(|it| runtime.bind_constant(module, name, it));
        }
        match self.index_of(module).and_then(|index| image::binding(index, text)) {
            Some(Binding::Function) => runtime.add_function(module, name),
            Some(Binding::Module(index)) => _ = self.module(runtime, index),
            Some(Binding::Code(entry)) => self.load(runtime, &entry),
            None => {}
        }
    }

    fn load_methods(&self, runtime: &Runtime, owner: TypeName, call: &[Type]) -> bool {
        let store = runtime.store();
        let entries = self.methods(store, owner);
        if entries.is_empty() {
            return true;
        }
        let positional =
            if call[0] == Type::KWCALL && call.len() >= 3 { &call[3..] } else { &call[1..] };
        let arguments: Vec<_> = positional.iter().map(|&ty| self.reach(store, ty)).collect();
        let candidates: Vec<_> = entries
            .iter()
            .filter_map(|entry| Some((entry, is_partial(entry, &arguments)?)))
            .collect();
        let is_worthwhile =
            candidates.iter().filter(|(_, is_partial)| *is_partial).count() <= MAX_PARTIAL_METHODS;
        if is_worthwhile {
            candidates.into_iter().for_each(|(entry, _)| self.load(runtime, entry));
        }
        is_worthwhile
    }

    fn load_all_methods(&self, runtime: &Runtime, owner: TypeName) {
        self.methods(runtime.store(), owner).iter().for_each(|entry| self.load(runtime, entry));
    }

    fn absent_method(&self, runtime: &Runtime, call: &[Type]) -> Option<String> {
        absent::method(runtime, call, |module| Some(image::modules()[self.index_of(module)?].name))
    }

    fn absent_native(&self, name: &str) -> Option<String> {
        absent::native(name)
    }

    fn is_exported(&self, name: &str) -> bool {
        crate::is_julia_export(name)
    }

    fn is_package(&self, name: &str) -> bool {
        PACKAGES.contains(&name)
    }
}
