//! The library as the build lowered it, indexed by name, so that a program decodes only the
//! statements that it needs.

use std::ops::{Range, RangeInclusive};

use philia_ir::{IRCode, Module, Store, encoding};

include!(concat!(env!("OUT_DIR"), "/image.rs"));

static CODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/image.bin"));

/// A part of one of the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Slice(u32, u32);

impl Slice {
    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }

    fn text(self) -> &'static str {
        &TEXT[self.range()]
    }
}

/// `Base`, or a module inside it.
#[derive(Debug)]
pub struct Namespace {
    pub name: &'static str,
    /// An index into [`modules`]. That of `Base` is its own.
    pub parent: usize,
    pub exports: &'static [&'static str],
}

/// What a global of the library is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A function, which no statement but its methods defines.
    Function,
    /// An index into [`modules`].
    Module(usize),
    /// A type or another constant, which running this thunk declares.
    Code(Entry),
}

/// The thunk of one statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    code: u32,
    module: u16,
    least: u8,
    variadic: bool,
    heads: Slice,
}

impl Entry {
    /// The index of the module that it stands in.
    pub fn module(&self) -> usize {
        self.module.into()
    }

    /// The thunk, given the module that [`module`](Self::module) stands for.
    pub fn decode(&self, store: &Store, home: Module) -> IRCode {
        encoding::decode(&CODE[self.code as usize..], store, home).expect("the build encoded it")
    }

    /// How many positional arguments its methods may take, not counting the callee.
    pub fn arity(&self) -> RangeInclusive<usize> {
        self.least.into()..=if self.variadic { usize::MAX } else { self.heads.range().len() }
    }

    /// For each declared argument, the name of a type that it must be a subtype of, for some
    /// parameters. Variable arguments have their element's. `Type{X}` has `Type`.
    pub fn heads(&self) -> impl ExactSizeIterator<Item = Option<&'static str>> + use<> {
        HEADS[self.heads.range()]
            .iter()
            .map(|head| Some(head.text()).filter(|name| !name.is_empty()))
    }
}

/// `NAMES` is sorted by module and name.
struct Named {
    module: u16,
    name: Slice,
    binding: Option<Binding>,
    methods: Slice,
}

fn find(module: usize, name: &str) -> Option<&'static Named> {
    let key = |named: &Named| (usize::from(named.module), named.name.text());
    NAMES.binary_search_by_key(&(module, name), key).ok().map(|at| &NAMES[at])
}

/// The path and the source of each file, at the number that its locations carry.
pub fn files() -> &'static [(&'static str, &'static str)] {
    &FILES
}

/// `Base`, then the modules inside it, each after its parent.
pub fn modules() -> &'static [Namespace] {
    &MODULES
}

/// The names that a module binds, in order, with the hidden ones, which start with `#`.
pub fn names(module: usize) -> impl Iterator<Item = &'static str> {
    let own = NAMES.iter().filter(move |named| usize::from(named.module) == module);
    own.filter(|named| named.binding.is_some()).map(|named| named.name.text())
}

/// What a module itself defines under a name. A built-in type has no binding.
pub fn binding(module: usize, name: &str) -> Option<Binding> {
    find(module, name)?.binding
}

/// The statements that add methods to a function, or constructors and call methods to a type.
///
/// They are filed after following aliases, and `(::Type{T})(x) where T<:X` under `X`. Those for a
/// `Union` or for all types are under `Any`. Inner constructors come with the type's binding.
pub fn methods(module: usize, name: &str) -> &'static [Entry] {
    find(module, name).map_or(&[], |named| &METHODS[named.methods.range()])
}
