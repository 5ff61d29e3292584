//! Tuples, structs and strings, on boxed values.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashSet;
use philia_ir::infer::{field_position, initialized_fields, is_assignable, is_constructible};
use philia_ir::types::{Kind, MAX_DEPTH, MAX_TUPLE_LENGTH, TypeError};
use philia_ir::{Const, Type};
use smallvec::SmallVec;

use super::boxing::read_leaf;
use super::errors::Thrown;
use super::layout::Form;
use super::value::{HEADER_SIZE, Value, string};
use super::{Runtime, Values};

/// `objectid` looks at this many of an immutable value's objects, and `===` compares so many before
/// it starts to remember them. Shared parts can make their number exponential in the depth.
const MAX_WALKED: usize = 4096;

/// How many objects of a value that is being shown are compared with those of an enclosing one. In
/// a cycle the two share their parts.
pub(super) const MAX_GLANCED: usize = 16;

impl Runtime {
    /// The type by which a value is dispatched: `Type{X}` for a type `X`.
    pub(crate) fn dispatch_type(&self, value: Value) -> Type {
        value.as_type().map_or(value.ty(), |ty| self.store.dispatch_type_of(Const::Type(ty)))
    }

    pub(crate) fn isa(&self, value: Value, ty: Type) -> bool {
        ty == Type::ANY || value.ty() == ty || self.store.is_subtype(self.dispatch_type(value), ty)
    }

    /// An object of a constructible type, from leading fields that are known to fit.
    pub(crate) fn build(&self, ty: Type, fields: &[Value]) -> Value {
        match self.held(ty).form {
            Form::Empty(only) => self.pinned(only),
            _ => self.build_anew(ty, fields),
        }
    }

    pub(super) fn build_anew(&self, ty: Type, fields: &[Value]) -> Value {
        let body = self.body(ty);
        let object = self.allocate(ty, HEADER_SIZE + body.size);
        for (field, &value) in body.fields.iter().zip(fields) {
            // SAFETY: the body has this field, and `unbox` checks what is not stored as a pointer.
            unsafe {
                self.store_in(
                    self.stored(field.ty),
                    object,
                    object.at(HEADER_SIZE + field.offset),
                    value,
                );
            }
        }
        object
    }

    pub(crate) fn tuple(&self, elements: &[Value]) -> Result<Value, Thrown> {
        let types: SmallVec<[Type; 8]> = elements.iter().map(|element| element.ty()).collect();
        if types.len() > MAX_TUPLE_LENGTH
            || types.iter().any(|&ty| self.store.depth(ty) >= MAX_DEPTH)
        {
            return Err(self.malformed_type(TypeError::TooLarge));
        }
        Ok(self.build(self.store.tuple(&types), elements))
    }

    pub(crate) fn new_object(&self, ty: Value, fields: &[Value]) -> Result<Value, Thrown> {
        let store = &self.store;
        let Some(ty) = ty.as_type().filter(|&ty| is_constructible(store, ty)) else {
            return Err(self.type_error("new", Type::DATA_TYPE, ty));
        };
        let declared = &self.body(ty).fields;
        if !(initialized_fields(store, ty)..=declared.len()).contains(&fields.len()) {
            let (name, count) = (store.display(ty), fields.len());
            return Err(self.error(&format!("new: {name} cannot be made from {count} fields")));
        }
        for (field, &value) in declared.iter().zip(fields) {
            self.expect("new", field.ty, value)?;
        }
        Ok(self.build(ty, fields))
    }

    /// `None` if it is unassigned.
    pub(crate) fn field(&self, object: Value, position: usize) -> Option<Value> {
        let field = &self.body(object.ty()).fields[position];
        // SAFETY: the object's body has this field.
        unsafe { self.load(self.stored(field.ty), object.at(HEADER_SIZE + field.offset)) }
    }

    /// The elements of a tuple.
    pub(crate) fn elements(&self, context: &str, tuple: Value) -> Result<Values, Thrown> {
        match self.store.kind(tuple.ty()) {
            Kind::Tuple(types) => {
                Ok((0..types.len()).filter_map(|at| self.field(tuple, at)).collect())
            }
            _ => Err(self.type_error(context, Type::TUPLE, tuple)),
        }
    }

    /// The position that a name or a number selects, if the type has such a field.
    pub(crate) fn find_field(&self, ty: Type, selector: Value) -> Result<Option<usize>, Thrown> {
        match selector.as_symbol().map(Const::Symbol).or(selector.as_int().map(Const::int)) {
            Some(selector) => Ok(field_position(&self.store, ty, selector)),
            None => Err(self.type_error("getfield", Type::SYMBOL, selector)),
        }
    }

    /// As `find_field`. `owner` is what an error names.
    pub(crate) fn select_field(
        &self,
        ty: Type,
        owner: Value,
        selector: Value,
    ) -> Result<usize, Thrown> {
        self.find_field(ty, selector)?.ok_or_else(|| match selector.as_symbol() {
            Some(_) => {
                self.throw_new(Type::FIELD_ERROR, &[self.box_type(self.store.unwrap(ty)), selector])
            }
            None => self.throw_new(Type::BOUNDS_ERROR, &[owner, selector]),
        })
    }

    pub(crate) fn get_field(&self, object: Value, selector: Value) -> Result<Value, Thrown> {
        if let (Some(module), Some(name)) = (object.as_module(), selector.as_symbol()) {
            return self.get_global(module, name);
        }
        if object.as_type().is_some()
            && let Some(name) = selector.as_symbol()
        {
            let name = self.store.symbol_text(name);
            return Err(self.refuse(format!("reading the field `{name}` of a type")));
        }
        let position = self.select_field(object.ty(), object, selector)?;
        self.field(object, position).ok_or_else(|| self.throw_new(Type::UNDEF_REF_ERROR, &[]))
    }

    pub(crate) fn set_field(
        &self,
        object: Value,
        selector: Value,
        value: Value,
    ) -> Result<(), Thrown> {
        let (store, ty) = (&self.store, object.ty());
        let name =
            || store.name_of(ty).map_or("", |name| store.symbol_text(store.definition(name).name));
        if !store.is_mutable(ty) {
            let message =
                format!("setfield!: immutable struct of type {} cannot be changed", name());
            return Err(self.error(&message));
        }
        let position = self.select_field(ty, object, selector)?;
        if !is_assignable(store, ty, position) {
            let field =
                store.field_names(ty).map_or("", |names| store.symbol_text(names[position]));
            let message =
                format!("setfield!: const field .{field} of type {} cannot be changed", name());
            return Err(self.error(&message));
        }
        let field = &self.body(ty).fields[position];
        self.expect("setfield!", field.ty, value)?;
        // SAFETY: the body has this field, and the value has its type.
        unsafe {
            self.store_in(
                self.stored(field.ty),
                object,
                object.at(HEADER_SIZE + field.offset),
                value,
            )
        };
        Ok(())
    }

    /// Whether two objects of this type are the same value only at the same address.
    pub(crate) fn has_identity(&self, ty: Type) -> bool {
        ty != Type::STRING
            && ty.primitive().is_none()
            && (self.store.is_mutable(ty)
                || !is_constructible(&self.store, ty)
                || self.store.singleton(ty).is_some())
    }

    /// The leaves of an immutable object: `Ok` for bits, `Err` for a reference that is assigned.
    fn contents(&self, object: Value) -> impl Iterator<Item = Result<u64, Value>> {
        self.body(object.ty()).leaves.iter().map(move |leaf| {
            // SAFETY: the body has this leaf, and a reference is an object or null.
            unsafe {
                let word = read_leaf(object.at(HEADER_SIZE), leaf);
                let reference = leaf.is_reference.then(|| Value::from_address(word as usize));
                reference.flatten().map_or(Ok(word), Err)
            }
        })
    }

    /// `===`
    pub(crate) fn egal(&self, a: Value, b: Value) -> bool {
        self.egal_within(a, b, usize::MAX)
    }

    /// `===`, or `false` if that takes more than `most` pairs of objects to tell.
    pub(crate) fn egal_within(&self, a: Value, b: Value, most: usize) -> bool {
        let mut pending: SmallVec<[_; 4]> = SmallVec::from_slice(&[(a, b)]);
        let (mut count, mut seen) = (0, None);
        while let Some((a, b)) = pending.pop() {
            if a == b {
                continue;
            }
            count += 1;
            // With nothing pending, no other way to this pair is left.
            if count > MAX_WALKED
                && !pending.is_empty()
                && !seen.get_or_insert_with(HashSet::new).insert((a.address(), b.address()))
            {
                continue;
            }
            if count > most
                || a.ty() != b.ty()
                || self.has_identity(a.ty())
                || a.as_string() != b.as_string()
            {
                return false;
            }
            for pair in self.contents(a).zip(self.contents(b)) {
                match pair {
                    (Err(a), Err(b)) => pending.push((a, b)),
                    (a, b) if a == b => {}
                    _ => return false,
                }
            }
        }
        true
    }

    /// A hash that agrees with `===`.
    pub(crate) fn object_id(&self, value: Value) -> u64 {
        let mut hasher = hasher();
        let mut pending: SmallVec<[_; 4]> = SmallVec::from_slice(&[value]);
        for _ in 0..MAX_WALKED {
            let Some(object) = pending.pop() else { break };
            hasher.write_usize(object.ty().index());
            // Not by address where that can be helped, so that runs order their tables alike.
            match self.simple_constant(object) {
                Some(Const::Symbol(symbol)) => {
                    hasher.write(self.store.symbol_text(symbol).as_bytes())
                }
                Some(Const::Type(ty)) => hasher.write_usize(ty.index()),
                Some(Const::Singleton(_)) => {}
                _ if self.has_identity(object.ty()) => hasher.write_usize(object.address()),
                _ => {
                    hasher.write(object.as_string().unwrap_or(&[]));
                    for leaf in self.contents(object) {
                        leaf.map_or_else(
                            |child| pending.push(child),
                            |bits| hasher.write_u64(bits),
                        );
                    }
                }
            }
        }
        hasher.finish()
    }

    /// The concatenation of `parts`.
    pub(crate) fn string(&self, parts: &[&[u8]]) -> Result<Value, Thrown> {
        let is_allowed = self.heap.allows(parts.iter().map(|part| part.len()).sum());
        is_allowed.then(|| self.try_string(parts)).flatten().ok_or_else(|| self.out_of_memory())
    }

    /// For text that the runtime already holds, such as a literal or a message.
    pub(crate) fn short_string(&self, bytes: &[u8]) -> Value {
        self.try_string(&[bytes]).expect("there is memory for a copy of a constant")
    }

    fn try_string(&self, parts: &[&[u8]]) -> Option<Value> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let object = self.try_allocate(Type::STRING, string::BYTES as usize + length)?;
        // SAFETY: the new object has room for its length and all the parts.
        unsafe {
            object.write(string::LENGTH, length);
            parts.iter().fold(object.at(string::BYTES), |at, part| {
                at.copy_from_nonoverlapping(part.as_ptr(), part.len());
                at.add(part.len())
            });
        }
        Some(object)
    }
}

/// Seeded alike in every run.
pub fn hasher() -> impl Hasher {
    foldhash::quality::FixedState::default().build_hasher()
}
