//! The lattice of inference: what is known of a value.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::code::Operand;
use crate::constant::Const;
use crate::types::{Kind, Store, Type, TypeName};

/// A union with more members is widened to a common supertype.
const MAX_UNION_MEMBERS: usize = 4;

/// A join that is larger than this loses its type parameters, so that types cannot grow for ever.
const MAX_JOINED_SIZE: u32 = 48;

/// Knowledge of fields is kept only for tuples and structs that are nested less deeply than this.
const MAX_PARTIAL_DEPTH: u32 = 4;

pub(crate) type Facts = SmallVec<[Fact; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    /// A type with more than one value, or with none.
    Type(Type),
    Const(Const),
    /// An immutable object of whose fields more is known than its type says.
    Partial(Type, Rc<[Fact]>),
    /// A `Bool` that tells the type of another value of the same function.
    Test {
        subject: Operand,
        then: Type,
        otherwise: Type,
    },
}

impl Fact {
    pub const ANY: Fact = Fact::Type(Type::ANY);
    pub const BOOL: Fact = Fact::Type(Type::BOOL);
    pub const BOTTOM: Fact = Fact::Type(Type::BOTTOM);

    pub fn of(store: &Store, ty: Type) -> Fact {
        store.singleton(ty).map_or(Fact::Type(ty), Fact::Const)
    }

    pub fn bool(value: bool) -> Fact {
        Fact::Const(Const::bool(value))
    }

    /// An immutable object of type `ty` with all these fields.
    pub fn aggregate(store: &Store, ty: Type, fields: &[Fact]) -> Fact {
        if let Some(only) = store.singleton(ty) {
            return Fact::Const(only);
        }
        if fields.iter().any(|field| field.depth(store) >= MAX_PARTIAL_DEPTH) {
            return Fact::Type(ty);
        }
        let constants: Option<SmallVec<[Const; 4]>> = fields.iter().map(Fact::constant).collect();
        if let Some(constants) = constants.filter(|_| store.is_concrete(ty)) {
            return Fact::Const(store.aggregate(ty, &constants));
        }
        let fields: Rc<[Fact]> = fields.iter().map(Fact::portable).collect();
        let declared = store.field_types(ty).unwrap_or(&[]);
        let adds_nothing = declared.len() == fields.len()
            && fields.iter().zip(declared).all(|(field, &ty)| *field == Fact::of(store, ty));
        if adds_nothing { Fact::Type(ty) } else { Fact::Partial(ty, fields) }
    }

    fn depth(&self, store: &Store) -> u32 {
        let fields = self.known_fields(store).unwrap_or_default();
        fields.iter().map(|field| field.depth(store) + 1).max().unwrap_or(0)
    }

    /// The fields of a constant or partial aggregate.
    pub fn known_fields(&self, store: &Store) -> Option<Facts> {
        match self {
            Fact::Partial(_, fields) => Some(fields.iter().cloned().collect()),
            Fact::Const(Const::Aggregate(aggregate)) => {
                Some(store.aggregate_parts(*aggregate).1.iter().copied().map(Fact::Const).collect())
            }
            _ => None,
        }
    }

    /// The elements of a tuple whose length is known.
    pub fn elements(&self, store: &Store) -> Option<Facts> {
        let ty = self.ty(store);
        let types = store.field_types(ty).filter(|_| matches!(store.kind(ty), Kind::Tuple(_)))?;
        let from_types = || types.iter().map(|&ty| Fact::of(store, ty)).collect();
        Some(self.known_fields(store).unwrap_or_else(from_types))
    }

    /// Its type; for a constant type `X` that is `Type{X}`.
    pub fn ty(&self, store: &Store) -> Type {
        match *self {
            Fact::Type(ty) | Fact::Partial(ty, _) => ty,
            Fact::Const(constant) => store.dispatch_type_of(constant),
            Fact::Test { .. } => Type::BOOL,
        }
    }

    /// A bound on what `typeof` gives, which is never `Type{X}`.
    pub fn stored_type(&self, store: &Store) -> Type {
        let stored = |ty| match store.type_argument(ty) {
            Some(denoted) => store.type_of(Const::Type(denoted)),
            None if store.name_of(ty) == Some(TypeName::TYPE) => Type::TYPE,
            None => ty,
        };
        match (self, store.kind(self.ty(store))) {
            (Fact::Const(constant), _) => store.type_of(*constant),
            (_, Kind::Union(members)) => {
                store.union(&members.iter().copied().map(stored).collect::<SmallVec<[Type; 4]>>())
            }
            _ => stored(self.ty(store)),
        }
    }

    pub fn constant(&self) -> Option<Const> {
        match *self {
            Fact::Const(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn is_bottom(&self) -> bool {
        matches!(self, Fact::Type(Type::BOTTOM))
    }

    /// What it says outside its function.
    pub fn portable(&self) -> Fact {
        if matches!(self, Fact::Test { .. }) { Fact::BOOL } else { self.clone() }
    }

    /// What its type alone says.
    pub fn widened(&self, store: &Store) -> Fact {
        match self {
            Fact::Type(_) | Fact::Const(Const::Singleton(_)) => self.clone(),
            _ => Fact::of(store, self.ty(store)),
        }
    }

    /// What it says of a value that is also known to be a `bound`.
    pub fn meet(&self, store: &Store, bound: Type) -> Fact {
        let ty = self.ty(store);
        if ty == bound || store.is_subtype(ty, bound) {
            return self.clone();
        }
        match (self, store.intersect(ty, bound)) {
            (Fact::Const(_), _) | (_, Type::BOTTOM) => Fact::BOTTOM,
            (_, common) => Fact::of(store, common),
        }
    }

    pub fn join(&self, store: &Store, other: &Fact) -> Fact {
        if self == other || other.is_bottom() {
            return self.clone();
        }
        if self.is_bottom() {
            return other.clone();
        }
        let ty = self.ty(store);
        if ty == other.ty(store)
            && let (Some(ours), Some(theirs)) =
                (self.known_fields(store), other.known_fields(store))
            && ours.len() == theirs.len()
        {
            let fields: Facts = ours.iter().zip(&theirs).map(|(a, b)| a.join(store, b)).collect();
            // A join of fields can be wider than the type, which then says more.
            let declared = store.field_types(ty).unwrap_or(&[]);
            if fields.iter().zip(declared).all(|(field, &ty)| store.is_subtype(field.ty(store), ty))
            {
                return Fact::aggregate(store, ty, &fields);
            }
        }
        Fact::of(store, join_types(store, ty, other.ty(store)))
    }

    /// A join for facts that feed back into themselves. It grows coarser with the number of times
    /// that the fact has changed, which bounds that number.
    pub fn widening_join(&self, store: &Store, other: &Fact, changes: u32) -> Fact {
        let joined = self.join(store, other);
        match changes {
            _ if joined == *self => joined,
            0..2 => joined,
            2..7 => joined.widened(store),
            _ => Fact::ANY,
        }
    }
}

/// A small supertype of both.
pub(crate) fn join_types(store: &Store, a: Type, b: Type) -> Type {
    if a == b || store.is_subtype(b, a) {
        return a;
    }
    if store.is_subtype(a, b) {
        return b;
    }
    let union = store.union(&[a, b]);
    // These two mark an absence, which a test removes again, so they stay apart from the rest.
    let (mut kept, others): (SmallVec<[Type; 4]>, SmallVec<[Type; 4]>) =
        store.members(union).into_iter().partition(|&ty| ty == Type::NOTHING || ty == Type::UNDEF);
    if others.len() <= 1
        || (others.len() <= MAX_UNION_MEMBERS && store.size(union) <= MAX_JOINED_SIZE)
    {
        return union;
    }
    let common = others.into_iter().fold(Type::BOTTOM, |all, ty| store.typejoin(all, ty));
    kept.push(match store.name_of(common) {
        _ if store.size(common) <= MAX_JOINED_SIZE => common,
        Some(TypeName::TUPLE) => Type::TUPLE,
        Some(name) => store.definition(name).wrapper(),
        None => Type::ANY,
    });
    store.union(&kept)
}
