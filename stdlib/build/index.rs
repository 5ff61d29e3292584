//! Files each statement under the name that it defines or extends.

use std::collections::{BTreeMap, BTreeSet};

use super::library::{BASE, Library, Problem, Statement};
use super::summary::{Constant, Method, Path};

/// A module's index and a name in it.
pub type Key = (usize, String);

/// A longer chain of aliases is a cycle.
const MAX_ALIASES: usize = 32;

/// What `Core` has besides its types.
const BUILTIN_VALUES: [&str; 5] = ["kwcall", "nothing", "Main", "Base", "Core"];

#[derive(Clone, Copy)]
pub enum Binding {
    Function,
    Module(usize),
    /// A statement, by its index.
    Code(usize),
}

#[derive(Default)]
pub struct Named {
    pub binding: Option<Binding>,
    /// Statements, by their indices.
    pub methods: Vec<usize>,
}

pub struct Index<'a> {
    library: &'a Library,
    builtin_types: BTreeSet<&'a str>,
    pub names: BTreeMap<Key, Named>,
}

impl<'a> Index<'a> {
    pub fn new(library: &'a Library, problems: &mut Vec<Problem>) -> Self {
        let store = &library.store;
        let builtin_types =
            store.builtin_names().map(|(name, _)| store.symbol_text(name)).collect();
        let mut index = Index { library, builtin_types, names: BTreeMap::new() };
        for (number, module) in library.modules.iter().enumerate().skip(1) {
            index.bind((module.parent, module.name.clone()), Binding::Module(number));
        }
        // Each step needs the one before it done for the whole library.
        for step in [Self::bind_constants, Self::bind_functions, Self::file_method] {
            for (number, statement) in library.statements.iter().enumerate() {
                if let Err(message) = step(&mut index, number, statement) {
                    problems.push(Problem { place: statement.place, message });
                }
            }
        }
        index
    }

    fn binding(&self, key: &Key) -> Option<Binding> {
        self.names.get(key)?.binding
    }

    fn is_builtin(&self, (module, name): &Key) -> bool {
        *module == BASE
            && (self.builtin_types.contains(&**name) || BUILTIN_VALUES.contains(&&**name))
    }

    fn is_defined(&self, key: &Key) -> bool {
        self.binding(key).is_some() || self.is_builtin(key)
    }

    /// Tells whether the name was free.
    fn bind(&mut self, key: Key, binding: Binding) -> bool {
        let is_free = !self.is_defined(&key);
        if is_free {
            self.names.entry(key).or_default().binding = Some(binding);
        }
        is_free
    }

    fn bind_constants(&mut self, number: usize, statement: &Statement) -> Result<(), String> {
        for (name, _) in &statement.summary.constants {
            if !self.bind((statement.module, name.clone()), Binding::Code(number)) {
                return Err(format!("`{name}` is defined twice"));
            }
        }
        Ok(())
    }

    fn bind_functions(&mut self, _: usize, statement: &Statement) -> Result<(), String> {
        let summary = &statement.summary;
        if !summary.constants.is_empty() {
            return Ok(());
        }
        if summary.functions.is_empty() && summary.method.is_none() && !summary.is_empty {
            return Err("only definitions may stand at the top level of the library".into());
        }
        for name in &summary.functions {
            self.bind((statement.module, name.clone()), Binding::Function);
        }
        Ok(())
    }

    /// The methods in a struct's own statement come with its binding.
    fn file_method(&mut self, number: usize, statement: &Statement) -> Result<(), String> {
        let Some(Method { callee, is_named, .. }) = &statement.summary.method else {
            return Ok(());
        };
        if !statement.summary.constants.is_empty() {
            return Ok(());
        }
        let mut key = (BASE, "Any".to_owned());
        if let Some(path) = callee {
            let unknown = || format!("`{}` is not defined", path.names.join("."));
            let owner = self.resolve(path, true, MAX_ALIASES).ok_or_else(unknown)?;
            if *is_named {
                self.bind(owner.clone(), Binding::Function);
            }
            if !self.is_defined(&owner) {
                return Err(unknown());
            }
            if owner.1 != "Union" {
                key = owner;
            }
        }
        self.names.entry(key).or_default().methods.push(number);
        Ok(())
    }

    fn constant(&self, key: &Key) -> Option<&'a Constant> {
        let Binding::Code(number) = self.binding(key)? else { return None };
        let constants = &self.library.statements[number].summary.constants;
        constants.iter().find(|(name, _)| *name == key.1).map(|(_, constant)| constant)
    }

    /// Where a path leads after aliases. For a `callee`, an object leads on to its type.
    fn resolve(&self, path: &Path, callee: bool, fuel: usize) -> Option<Key> {
        let (name, owner) = path.names.split_last()?;
        let mut module = path.module;
        if !owner.is_empty() {
            let key = self.resolve(&Path { module, names: owner.to_vec() }, false, fuel)?;
            module = match (self.binding(&key), key.1.as_str()) {
                (Some(Binding::Module(number)), _) => number,
                (None, "Base" | "Core") => BASE,
                _ => return None,
            };
        }
        let mut key = (module, name.clone());
        if !self.is_defined(&key) {
            key.0 = BASE;
        }
        let is_type = |path| self.type_name(path).is_some();
        match self.constant(&key) {
            Some(Constant::Alias(target)) => self.resolve(target, callee, fuel.checked_sub(1)?),
            Some(Constant::Instance(ty)) if callee && is_type(ty) => self.resolve(ty, false, fuel),
            _ => Some(key),
        }
    }

    /// The name of the one declared type that `path` leads to, unless that is `Any`.
    pub fn type_name(&self, path: &Path) -> Option<String> {
        let key = self.resolve(path, false, MAX_ALIASES)?;
        let is_builtin = key.0 == BASE && self.builtin_types.contains(key.1.as_str());
        let is_type = is_builtin || matches!(self.constant(&key), Some(Constant::Type));
        (is_type && !["Any", "Union", "Vararg"].contains(&key.1.as_str())).then_some(key.1)
    }
}
