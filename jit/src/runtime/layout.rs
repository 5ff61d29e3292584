//! How the values of each type are held in registers and stored in memory.
//!
//! A shape is a flat list of scalar leaves. An immutable struct's leaves are its fields' leaves, so
//! in compiled code making one and reading its fields costs nothing.

use std::cell::RefCell;

use elsa::FrozenVec;
use philia_ir::infer::initialized_fields;
use philia_ir::types::{Class, Flavor, Kind, TypeName};
use philia_ir::{Const, Store, Type};

use super::value::{HEADER_SIZE, array};
use crate::machine::ir::Scalar;

/// An immutable with more leaves is boxed: copying it would cost more than pointing at it.
const MAX_LEAVES: usize = 12;

/// More dimensions than this are no real use, and the sizes stand in the array object.
const MAX_RANK: i64 = 255;

/// A union with more members is boxed.
const MAX_TAGGED_MEMBERS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub scalar: Scalar,
    pub is_reference: bool,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// No leaves: the type has only this value, or (`undef`) none.
    Empty(Const),
    /// A number or an immutable struct, by its leaves.
    Inline,
    /// One pointer to an object. In memory, null means unassigned.
    Boxed,
    /// The member's position here, then its leaves, each widened to a word. Unused words are zero.
    Tagged(Box<[Type]>),
}

#[derive(Clone, Debug)]
pub struct Shape {
    pub ty: Type,
    pub form: Form,
    pub leaves: Box<[Leaf]>,
    /// A multiple of `align`.
    pub size: u32,
    pub align: u32,
}

impl Shape {
    fn boxed(ty: Type) -> Shape {
        let pointer = Leaf { scalar: Scalar::I64, is_reference: true, offset: 0 };
        Shape { ty, form: Form::Boxed, leaves: Box::new([pointer]), size: 8, align: 8 }
    }

    /// The leaf that is null where nothing has been stored.
    pub fn first_reference(&self) -> Option<usize> {
        self.leaves.iter().position(|leaf| leaf.is_reference)
    }
}

pub struct Field {
    pub ty: Type,
    /// From the end of the header.
    pub offset: u32,
    /// Where its leaves start among the body's.
    pub first_leaf: usize,
}

/// What follows the header in an object of a concrete type.
#[derive(Default)]
pub struct Body {
    pub fields: Vec<Field>,
    pub leaves: Vec<Leaf>,
    /// The offsets of the references, from the start of the object.
    pub references: Vec<u32>,
    pub size: u32,
    align: u32,
}

/// What a concrete `Array` type says of its objects.
pub struct ArrayLayout {
    pub element: Shape,
    pub rank: usize,
}

/// A side table by type whose entries never move.
struct Table<T> {
    positions: RefCell<Vec<u32>>,
    entries: FrozenVec<Box<T>>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { positions: RefCell::default(), entries: FrozenVec::new() }
    }
}

impl<T> Table<T> {
    #[inline]
    fn get_or_make(&self, ty: Type, make: impl FnOnce() -> T) -> &T {
        let known = self.positions.borrow().get(ty.index()).copied().unwrap_or(0);
        if known == 0 { self.insert(ty, make) } else { &self.entries[known as usize - 1] }
    }

    #[cold]
    fn insert(&self, ty: Type, make: impl FnOnce() -> T) -> &T {
        let entry = self.entries.push_get(Box::new(make()));
        let mut positions = self.positions.borrow_mut();
        let length = positions.len().max(ty.index() + 1);
        positions.resize(length, 0);
        positions[ty.index()] = self.entries.len() as u32;
        entry
    }
}

#[derive(Default)]
pub struct Layouts {
    held: Table<Shape>,
    boxed: Table<Shape>,
    bodies: Table<Body>,
    arrays: Table<Option<ArrayLayout>>,
}

impl Layouts {
    /// The shape of a value of this type in registers.
    pub fn held(&self, store: &Store, ty: Type) -> &Shape {
        self.held.get_or_make(ty, || self.unboxed(store, ty).unwrap_or_else(|| Shape::boxed(ty)))
    }

    /// The shape of a field or element of this type. The collector reads memory precisely, so a
    /// word there cannot be a reference under one tag and a number under another.
    pub fn stored(&self, store: &Store, ty: Type) -> &Shape {
        let held = self.held(store, ty);
        match &held.form {
            Form::Tagged(members)
                if members.iter().any(|&it| self.held(store, it).first_reference().is_some()) =>
            {
                self.boxed(ty)
            }
            _ => held,
        }
    }

    pub fn boxed(&self, ty: Type) -> &Shape {
        self.boxed.get_or_make(ty, || Shape::boxed(ty))
    }

    pub fn array(&self, store: &Store, ty: Type) -> Option<&ArrayLayout> {
        let make = || {
            let is_array = store.name_of(ty) == Some(TypeName::ARRAY) && store.is_concrete(ty);
            let &[element, rank] = store.parameters(ty) else { return None };
            let rank =
                store.parameter_value(rank).as_int().filter(|it| (0..=MAX_RANK).contains(it))?;
            let element =
                (is_array && store.is_type(element)).then(|| self.stored(store, element))?;
            Some(ArrayLayout { element: element.clone(), rank: rank as usize })
        };
        self.arrays.get_or_make(ty, make).as_ref()
    }

    pub fn body(&self, store: &Store, ty: Type) -> &Body {
        self.bodies.get_or_make(ty, || {
            let mut body = Body { align: 1, ..Body::default() };
            if let Some(scalar) = scalar_of(ty) {
                body.leaves.push(Leaf { scalar, is_reference: false, offset: 0 });
                (body.size, body.align) = (scalar.size(), scalar.size());
            } else if store.name_of(ty) == Some(TypeName::ARRAY) {
                body.references.push(array::BUFFER);
            }
            for &ty in store.field_types(ty).unwrap_or(&[]) {
                body.add_field(self.stored(store, ty));
            }
            body.size = body.size.next_multiple_of(body.align);
            body
        })
    }

    fn unboxed(&self, store: &Store, ty: Type) -> Option<Shape> {
        if let Some(only) = store.singleton(ty).or((ty == Type::BOTTOM).then_some(Const::UNDEF)) {
            return Some(Shape {
                ty,
                form: Form::Empty(only),
                leaves: Box::new([]),
                size: 0,
                align: 1,
            });
        }
        if let Kind::Union(members) = store.kind(ty) {
            return self.tagged(store, ty, members);
        }
        let name = store.name_of(ty).filter(|_| store.is_concrete(ty))?;
        let is_plain = match name {
            TypeName::TUPLE | TypeName::NAMED_TUPLE => true,
            _ => match store.definition(name).flavor {
                Flavor::Primitive => true,
                Flavor::Struct | Flavor::Closure => {
                    !store.is_recursive(name)
                        && store.field_count(ty) == Some(initialized_fields(store, ty))
                }
                _ => false,
            },
        };
        let body =
            is_plain.then(|| self.body(store, ty)).filter(|it| it.leaves.len() <= MAX_LEAVES)?;
        let leaves = body.leaves.as_slice().into();
        Some(Shape { ty, form: Form::Inline, leaves, size: body.size, align: body.align })
    }

    fn tagged(&self, store: &Store, ty: Type, members: &[Type]) -> Option<Shape> {
        let is_known = |&member: &Type| store.is_concrete(member) || store.is_dispatch_leaf(member);
        if members.len() > MAX_TAGGED_MEMBERS || !members.iter().all(is_known) {
            return None;
        }
        let shapes: Vec<_> = members.iter().map(|&member| self.held(store, member)).collect();
        // References and singletons tell themselves apart, in one pointer.
        let has = |form: Form| shapes.iter().any(|shape| shape.form == form);
        if has(Form::Boxed) && !has(Form::Inline) {
            return None;
        }
        let words = shapes.iter().map(|shape| shape.leaves.len() as u32).max()?;
        let leaf = |scalar, offset| Leaf { scalar, is_reference: false, offset };
        let payload = (1..=words).map(|word| leaf(Scalar::I64, 8 * word));
        let leaves = [leaf(Scalar::I8, 0)].into_iter().chain(payload).collect();
        let (size, align) = if words == 0 { (1, 1) } else { (8 + 8 * words, 8) };
        Some(Shape { ty, form: Form::Tagged(members.into()), leaves, size, align })
    }
}

impl Body {
    fn add_field(&mut self, shape: &Shape) {
        let offset = self.size.next_multiple_of(shape.align);
        self.fields.push(Field { ty: shape.ty, offset, first_leaf: self.leaves.len() });
        for leaf in &shape.leaves {
            self.leaves.push(Leaf { offset: offset + leaf.offset, ..*leaf });
            if leaf.is_reference {
                self.references.push(HEADER_SIZE + offset + leaf.offset);
            }
        }
        self.size = offset + shape.size;
        self.align = self.align.max(shape.align);
    }
}

pub fn scalar_of(ty: Type) -> Option<Scalar> {
    let primitive = ty.primitive()?;
    Some(match (primitive.class, primitive.bits) {
        (Class::Float, 32) => Scalar::F32,
        (Class::Float, _) => Scalar::F64,
        (_, 64) => Scalar::I64,
        (_, 32) => Scalar::I32,
        (_, 16) => Scalar::I16,
        _ => Scalar::I8,
    })
}
