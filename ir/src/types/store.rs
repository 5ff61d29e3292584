//! The table of types: hash-consing, and the facts that are worked out once for each type.

use std::cell::{Cell, OnceCell, RefCell};
use std::hash::BuildHasher;

use elsa::FrozenVec;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::constants::Constants;
use super::{Definition, Flavor, Kind, MAX_DEPTH, Type, TypeName, Types};
use crate::constant::{Const, Symbol};

/// How deeply goals may nest. A level of a type takes up to two, and bounds may lead in circles.
const MAX_NESTING: u32 = 3 * MAX_DEPTH;

/// Every type, name and constant of one engine.
pub struct Store {
    entries: FrozenVec<Box<Entry>>,
    table: RefCell<HashTable<(u64, Type)>>,
    hasher: DefaultHashBuilder,
    pub(super) definitions: FrozenVec<Box<Definition>>,
    pub(super) constants: Constants,
    pub(super) memos: Memos,
    /// How many goals of subtyping and intersection are open.
    nesting: Cell<u32>,
}

/// Answers that are dear to find again.
#[derive(Default)]
pub(super) struct Memos {
    pub subtypes: RefCell<HashMap<(Type, Type), bool>>,
    pub intersections: RefCell<HashMap<(Type, Type), Type>>,
    pub joins: RefCell<HashMap<(Type, Type), Type>>,
    /// The variable and body of each numbered renaming of a `UnionAll`.
    pub renamings: RefCell<HashMap<(Type, u32), (Type, Type)>>,
    /// The types that stand for their equals as parameters, by a key that equal types share.
    pub representatives: RefCell<HashMap<Types, Types>>,
}

pub(super) struct Entry {
    pub kind: Kind,
    /// The free variables. A variable's own bounds count only where it is bound.
    pub free: Types,
    pub depth: u32,
    pub size: u32,
    pub concrete: bool,
    /// No other spelling in normal form means the same: a declared type, or a tuple of such.
    pub plain: bool,
    /// A hash that tells variables apart by name and bounds only.
    shape: u64,
    pub canonical: Cell<Option<Type>>,
    pub supertype: Cell<Option<Type>>,
    pub type_type: Cell<Option<Type>>,
    pub bits: Cell<Option<bool>>,
    pub singleton: Cell<Option<Option<Const>>>,
    pub field_types: OnceCell<Box<[Type]>>,
    /// The symbols of a value that is a tuple of them.
    pub names: OnceCell<Box<[Symbol]>>,
}

impl Default for Store {
    fn default() -> Self {
        Store::new()
    }
}

impl Store {
    /// A store that holds the built-in types and modules.
    pub fn new() -> Store {
        let store = Store {
            entries: FrozenVec::new(),
            table: RefCell::new(HashTable::with_capacity(256)),
            hasher: DefaultHashBuilder::default(),
            definitions: FrozenVec::new(),
            constants: Constants::default(),
            memos: Memos::default(),
            nesting: Cell::new(0),
        };
        store.define_builtins();
        store
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> &Kind {
        &self.entry(ty).kind
    }

    #[inline]
    pub(super) fn entry(&self, ty: Type) -> &Entry {
        &self.entries[ty.index()]
    }

    /// The one type of this structure. The order of a union's members and the identity of bound
    /// variables make no difference: the first spelling stays.
    pub(super) fn intern(&self, kind: Kind) -> Type {
        let hash = self.identity_hash(&kind);
        let matches =
            |&(other, ty): &(u64, Type)| other == hash && self.same_structure(&kind, self.kind(ty));
        if let Some(&(_, ty)) = self.table.borrow().find(hash, matches) {
            return ty;
        }
        let ty = self.add(kind);
        self.table.borrow_mut().insert_unique(hash, (hash, ty), |&(hash, _)| hash);
        ty
    }

    /// A type that is different from every other.
    pub(super) fn add(&self, kind: Kind) -> Type {
        let ty = Type::from_index(self.entries.len());
        let (mut depth, mut size) = (0, 1u32);
        for child in children(&kind) {
            depth = depth.max(self.entry(child).depth);
            size = size.saturating_add(self.entry(child).size);
        }
        let free = match kind {
            Kind::Variable { .. } => Types::from_slice(&[ty]),
            _ => self.free_in(&kind),
        };
        let (concrete, plain) = match &kind {
            Kind::Data { name, .. } => {
                (free.is_empty() && self.definition(*name).flavor != Flavor::Abstract, true)
            }
            Kind::Tuple(elements) => (
                elements.iter().all(|&element| self.entry(element).concrete),
                elements.iter().all(|&element| self.entry(element).plain),
            ),
            Kind::Bottom | Kind::Value(_) | Kind::Variable { .. } => (false, true),
            Kind::Vararg { .. } | Kind::Union(_) | Kind::UnionAll { .. } => (false, false),
        };
        self.entries.push(Box::new(Entry {
            shape: self.shape(&kind),
            kind,
            free,
            depth: depth + 1,
            size,
            concrete,
            plain,
            canonical: Cell::new(None),
            supertype: Cell::new(None),
            type_type: Cell::new(None),
            bits: Cell::new(None),
            singleton: Cell::new(None),
            field_types: OnceCell::new(),
            names: OnceCell::new(),
        }));
        ty
    }

    fn free_in(&self, kind: &Kind) -> Types {
        let mut free = Types::new();
        let mut gather = |ty: Type, except: Option<Type>| {
            for &variable in &self.entry(ty).free {
                if Some(variable) != except && !free.contains(&variable) {
                    free.push(variable);
                }
            }
        };
        if let Kind::UnionAll { variable, body } = *kind {
            let (lower, upper) = self.bounds(variable);
            gather(lower, None);
            gather(upper, None);
            gather(body, Some(variable));
        } else {
            children(kind).for_each(|child| gather(child, None));
        }
        free
    }

    fn shape(&self, kind: &Kind) -> u64 {
        let shapes = children(kind).map(|child| self.entry(child).shape);
        let head = match kind {
            Kind::Union(_) => return shapes.fold(0, u64::wrapping_add),
            Kind::Data { name, .. } => self.hasher.hash_one(name),
            Kind::Variable { name, .. } => !self.hasher.hash_one(name),
            Kind::Value(value) => self.hasher.hash_one(value),
            _ => self.hasher.hash_one(std::mem::discriminant(kind)),
        };
        shapes.fold(head, |hash, shape| self.hasher.hash_one((hash, shape)))
    }

    fn identity_hash(&self, kind: &Kind) -> u64 {
        let unordered = |types: &[Type]| {
            types.iter().map(|ty| self.hasher.hash_one(ty)).fold(0, u64::wrapping_add)
        };
        match kind {
            Kind::Union(members) => unordered(members),
            Kind::UnionAll { .. } => self.shape(kind) ^ unordered(&self.free_in(kind)),
            _ => self.hasher.hash_one(kind),
        }
    }

    fn same_structure(&self, a: &Kind, b: &Kind) -> bool {
        match (a, b) {
            (Kind::Union(a), Kind::Union(b)) => {
                a.len() == b.len() && a.iter().all(|member| b.contains(member))
            }
            (Kind::UnionAll { .. }, Kind::UnionAll { .. }) => self.alike(a, b, &mut Vec::new()),
            _ => a == b,
        }
    }

    /// Whether two structures differ only in the identity of the variables that they bind.
    fn alike(&self, a: &Kind, b: &Kind, bound: &mut Vec<(Type, Type)>) -> bool {
        let same_head = match (a, b) {
            (
                &Kind::UnionAll { variable: v, body: a },
                &Kind::UnionAll { variable: w, body: b },
            ) => {
                if !self.alike(self.kind(v), self.kind(w), bound) {
                    return false;
                }
                bound.push((v, w));
                let alike = self.alike_types(a, b, bound);
                bound.pop();
                return alike;
            }
            (Kind::Data { name: a, .. }, Kind::Data { name: b, .. }) => a == b,
            (Kind::Variable { name: a, .. }, Kind::Variable { name: b, .. }) => a == b,
            _ => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        same_head
            && children(a).count() == children(b).count()
            && children(a).zip(children(b)).all(|(a, b)| self.alike_types(a, b, bound))
    }

    fn alike_types(&self, a: Type, b: Type, bound: &mut Vec<(Type, Type)>) -> bool {
        if !self.has_free_variables(a) || !self.has_free_variables(b) {
            a == b
        } else if self.is_variable(a) || self.is_variable(b) {
            let binder = bound.iter().rev().find(|&&(v, w)| v == a || w == b);
            binder.map_or(a == b, |&pair| pair == (a, b))
        } else {
            self.alike(self.kind(a), self.kind(b), bound)
        }
    }

    /// Works on a goal inside the open ones, unless they nest too deeply.
    #[inline]
    pub(super) fn nested<T>(&self, goal: impl FnOnce() -> T) -> Option<T> {
        let outer = self.nesting.get();
        self.nesting.set(outer + 1);
        let answer = (outer < MAX_NESTING).then(goal);
        self.nesting.set(outer);
        answer
    }

    /// Roughly how many bytes it takes. The memos and a runtime's layouts grow with the types.
    #[doc(hidden)]
    pub fn weight(&self) -> usize {
        2 * size_of::<Entry>() * self.entries.len() + self.constants.weight()
    }

    #[doc(hidden)]
    pub fn has_type(&self, ty: Type) -> bool {
        ty.index() < self.entries.len()
    }

    pub(crate) fn has_name(&self, name: TypeName) -> bool {
        name < self.next_name()
    }

    pub(super) fn next_name(&self) -> TypeName {
        TypeName::from_index(self.definitions.len())
    }
}

/// The types that a structure refers to directly.
pub(super) fn children(kind: &Kind) -> impl Iterator<Item = Type> + '_ {
    let (list, pair): (&[Type], _) = match kind {
        Kind::Bottom | Kind::Value(_) => (&[], [None, None]),
        Kind::Data { parameters: list, .. } | Kind::Tuple(list) | Kind::Union(list) => {
            (list, [None, None])
        }
        Kind::Vararg { element, count } => (&[], [Some(*element), *count]),
        Kind::UnionAll { variable, body } => (&[], [Some(*variable), Some(*body)]),
        Kind::Variable { lower, upper, .. } => (&[], [Some(*lower), Some(*upper)]),
    };
    list.iter().copied().chain(pair.into_iter().flatten())
}
