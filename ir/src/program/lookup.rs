//! Which methods a call may reach.

use std::rc::Rc;

use super::method::{callee_of, owner_of};
use super::{Dependents, Method, World, Worlds};
use crate::constant::Const;
use crate::host::Host;
use crate::types::{Flavor, Store, Type, TypeName};

/// A call that may reach more methods than this is left to run time.
const MAX_MATCHES: usize = 4;

/// More candidates than this, for abstract arguments, are not even compared with each other.
const MAX_CANDIDATES: usize = 24;

#[derive(Clone)]
pub struct MethodMatch {
    pub method: Rc<Method>,
    /// Whether every call with the looked-up types fits the signature.
    pub covers: bool,
    /// The tuple type of the calls that do.
    pub narrowed: Type,
    /// The static parameters where these types settle them, and then the captures.
    pub statics: Rc<[Option<Const>]>,
}

pub struct Lookup {
    /// The methods that no more specific one hides. If the types are all dispatch leaves, more
    /// than one is an ambiguity. `None` if they are too many, or the callee is unknown.
    pub matches: Option<Vec<MethodMatch>>,
    pub worlds: Worlds,
    pub(crate) dependents: Dependents,
}

impl Lookup {
    /// The method that every such call runs.
    pub fn certain(&self) -> Option<&MethodMatch> {
        match self.matches.as_deref() {
            Some([only]) if only.covers => Some(only),
            _ => None,
        }
    }
}

/// Looks up a call by its types, the callee's first. None of them is `Union{}`.
pub fn lookup(host: &dyn Host, types: &[Type], world: World) -> Rc<Lookup> {
    let (store, program) = (host.store(), host.program());
    if let Some(layer) = program.layers.of(world) {
        return layer.lookup(host, types, world);
    }
    let call = store.tuple(types);
    if let Some(known) = program.lookups.borrow().get(&call)
        && known.worlds.contains(world)
    {
        return known.clone();
    }
    let callee = callee_of(types);
    let owner = owner_of(store, callee);
    let is_known = store.is_dispatch_leaf(callee)
        || (store.name_of(callee) == Some(owner)
            && store.definition(owner).flavor != Flavor::Abstract);
    let matches = is_known.then(|| find_matches(host, owner, types, call, world)).flatten();
    let worlds = program.worlds_derived_in(world);
    let found = Rc::new(Lookup { matches, worlds, dependents: Dependents::default() });
    if !found.worlds.is_open() {
        return found;
    }
    // Loading methods may have looked up this very call, and its dependents must not be lost.
    let mut lookups = program.lookups.borrow_mut();
    let entry = lookups.entry(call).or_insert_with(|| {
        program.tables.borrow_mut().entry(owner).or_default().calls.push(call);
        found
    });
    entry.clone()
}

/// Whether some method takes every call with these types, however many others take a part of them.
pub fn has_method(host: &dyn Host, types: &[Type], world: World) -> bool {
    let store = host.store();
    if types.iter().all(|&ty| store.is_dispatch_leaf(ty)) {
        return lookup(host, types, world).certain().is_some();
    }
    owners(store, owner_of(store, callee_of(types))).any(|owner| {
        host.load_all_methods(owner);
        matches_in(host, owner, store.tuple(types), world).iter().any(|found| found.covers)
    })
}

/// A name and those of its supertypes, whose tables all hold methods for its values.
fn owners(store: &Store, owner: TypeName) -> impl Iterator<Item = TypeName> {
    std::iter::successors(Some(owner), |&owner| {
        let parent = || store.supertype(store.definition(owner).wrapper());
        (owner != TypeName::ANY).then(|| store.name_of(parent()).unwrap_or(TypeName::ANY))
    })
}

fn matches_in(host: &dyn Host, owner: TypeName, call: Type, world: World) -> Vec<MethodMatch> {
    let tables = host.program().tables.borrow();
    let methods = tables.get(&owner).into_iter().flat_map(|table| &table.methods);
    let current = methods.filter(|method| method.worlds.contains(world));
    current.filter_map(|method| match_method(host.store(), method, call)).collect()
}

fn find_matches(
    host: &dyn Host,
    owner: TypeName,
    types: &[Type],
    call: Type,
    world: World,
) -> Option<Vec<MethodMatch>> {
    let store = host.store();
    let is_leaf = types.iter().all(|&ty| store.is_dispatch_leaf(ty));
    let mut candidates = Vec::new();
    for owner in owners(store, owner) {
        if !host.load_methods(owner, types) {
            return None;
        }
        candidates.extend(matches_in(host, owner, call, world));
    }
    if is_leaf {
        candidates.retain(|candidate| candidate.covers);
    } else if candidates.len() > MAX_CANDIDATES {
        return None;
    }
    let visible: Vec<_> = (candidates.iter())
        .filter(|candidate| !candidates.iter().any(|other| hides(store, other, candidate)))
        .cloned()
        .collect();
    // Specificity is not transitive, so the candidates can all hide one another.
    let matches = if visible.iter().any(|found| found.covers) { visible } else { candidates };
    (is_leaf || matches.len() <= MAX_MATCHES).then_some(matches)
}

fn match_method(store: &Store, method: &Rc<Method>, call: Type) -> Option<MethodMatch> {
    let found = store.match_signature(call, &method.signature)?;
    let parameters = found.parameters.iter().map(|ty| ty.map(|ty| store.parameter_value(ty)));
    Some(MethodMatch {
        method: method.clone(),
        covers: found.covers,
        narrowed: found.narrowed,
        statics: parameters.chain(method.captures.iter().copied().map(Some)).collect(),
    })
}

fn hides(store: &Store, winner: &MethodMatch, loser: &MethodMatch) -> bool {
    let (first, second) = (&winner.method, &loser.method);
    // A program's method can repeat the signature of one in the library that was loaded later.
    let replaces = || {
        first.worlds.first > second.worlds.first && first.has_signature(store, second.signature.ty)
    };
    winner.covers
        && !Rc::ptr_eq(first, second)
        && (store.is_more_specific(&first.signature, &second.signature) || replaces())
}
