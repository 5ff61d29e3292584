//! Replacing variables, without capture.

use hashbrown::HashMap;

use super::{Kind, Store, Type, TypeName, Types};

/// The size from which a type's image is remembered, since parts may be shared many times over.
const SHARED_SIZE: u32 = 64;

struct Substitution<'a> {
    store: &'a Store,
    pairs: &'a [(Type, Type)],
    /// A declared name to replace, and its replacement.
    names: Option<(TypeName, TypeName)>,
    images: HashMap<Type, Type>,
}

impl Store {
    /// Replaces the first of each pair, a variable, with the second, all at once.
    pub fn substitute(&self, ty: Type, pairs: &[(Type, Type)]) -> Type {
        Substitution { store: self, pairs, names: None, images: HashMap::new() }.image(ty)
    }

    /// `substitute` that also replaces one declared name with another.
    pub(super) fn transplant(
        &self,
        ty: Type,
        pairs: &[(Type, Type)],
        from: TypeName,
        to: TypeName,
    ) -> Type {
        Substitution { store: self, pairs, names: Some((from, to)), images: HashMap::new() }
            .image(ty)
    }

    /// A new variable with the name of `variable`.
    pub(super) fn rebound(&self, variable: Type, lower: Type, upper: Type) -> Type {
        match *self.kind(variable) {
            Kind::Variable { name, .. } => self.variable(name, lower, upper),
            _ => variable,
        }
    }

    /// The variable and body of a `UnionAll`, renamed if its own variable is `taken`.
    pub(super) fn open(&self, ty: Type, taken: impl Fn(Type) -> bool) -> (Type, Type) {
        let Kind::UnionAll { variable, body } = *self.kind(ty) else {
            unreachable!("only a UnionAll is opened")
        };
        let mut parts = (variable, body);
        let mut attempt = 0;
        while taken(parts.0) {
            let known = self.memos.renamings.borrow().get(&(ty, attempt)).copied();
            parts = known.unwrap_or_else(|| {
                let (lower, upper) = self.bounds(variable);
                let fresh = self.rebound(variable, lower, upper);
                let renamed = (fresh, self.substitute(body, &[(variable, fresh)]));
                self.memos.renamings.borrow_mut().insert((ty, attempt), renamed);
                renamed
            });
            attempt += 1;
        }
        parts
    }
}

impl Substitution<'_> {
    fn image(&mut self, ty: Type) -> Type {
        let store = self.store;
        if self.names.is_none() && !self.pairs.iter().any(|pair| store.mentions(ty, pair.0)) {
            return ty;
        }
        if store.size(ty) < SHARED_SIZE {
            return self.rebuild(ty);
        }
        let image = self.images.get(&ty).copied().unwrap_or_else(|| self.rebuild(ty));
        self.images.insert(ty, image);
        image
    }

    fn list(&mut self, types: &[Type]) -> Types {
        types.iter().map(|&ty| self.image(ty)).collect()
    }

    fn rebuild(&mut self, ty: Type) -> Type {
        let store = self.store;
        match store.kind(ty) {
            Kind::Bottom | Kind::Value(_) => ty,
            Kind::Variable { .. } => {
                self.pairs.iter().find(|pair| pair.0 == ty).map_or(ty, |pair| pair.1)
            }
            Kind::Data { name, parameters } => {
                let renamed = self.names.filter(|names| names.0 == *name);
                store.data(renamed.map_or(*name, |names| names.1), &self.list(parameters))
            }
            Kind::Tuple(elements) => store.tuple(&self.list(elements)),
            Kind::Union(members) => store.union(&self.list(members)),
            Kind::Vararg { element, count } => {
                store.vararg(self.image(*element), count.map(|count| self.image(count)))
            }
            Kind::UnionAll { variable, body } => self.under_binder(*variable, *body),
        }
    }

    fn under_binder(&mut self, variable: Type, body: Type) -> Type {
        let store = self.store;
        let (lower, upper) = store.bounds(variable);
        let bounds = (self.image(lower), self.image(upper));
        let mut pairs: Vec<_> =
            self.pairs.iter().copied().filter(|pair| pair.0 != variable).collect();
        let mut binder = variable;
        if bounds != (lower, upper) || pairs.iter().any(|pair| store.mentions(pair.1, variable)) {
            binder = store.rebound(variable, bounds.0, bounds.1);
            pairs.push((variable, binder));
        }
        let mut inner =
            Substitution { store, pairs: &pairs, names: self.names, images: HashMap::new() };
        store.union_all(binder, inner.image(body))
    }
}
