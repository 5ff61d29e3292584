//! Conversions of tuples, vectors, maps and sets. Each makes a copy.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

use philia_ir::{Const, Op, Type};

use super::{Context, FromValue, IntoValue, Value};
use crate::error::Error;

pub(super) fn vector_type(element: Type, context: &Context) -> Type {
    let store = context.runtime.store();
    let rank = store.parameter(Const::int(1));
    rank.and_then(|rank| store.apply(Type::ARRAY, &[element, rank])).unwrap_or(Type::ANY)
}

pub(super) fn vector_of<T: IntoValue>(
    items: Vec<T>,
    context: &mut Context,
) -> Result<Value, Error> {
    let words = items.into_iter().map(|item| Ok(context.value(item)?.0));
    let words = words.collect::<Result<_, Error>>()?;
    context.given(context.runtime.new_vector(T::made_type(context), words))
}

/// The elements of a tuple or an `Array`.
pub(super) fn items(collection: &Value, context: &Context) -> Result<Vec<Value>, Error> {
    let words = context.checked(context.runtime.items(&context.root(collection)?))?;
    Ok(words.into_iter().map(Value).collect())
}

/// A collection of the library's, made from an iterable.
pub(super) fn construct(
    name: &str,
    parameters: &[Type],
    items: Value,
    context: &Context,
) -> Result<Value, Error> {
    let ty = context.constant(Const::Type(context.base_type(name, parameters)));
    context.operate(Op::Call, &[ty, items])
}

impl<T: IntoValue> IntoValue for Vec<T> {
    fn into_value(self, context: &mut Context) -> Result<Value, Error> {
        T::into_vector(self, context)
    }

    fn made_type(context: &Context) -> Type {
        vector_type(T::made_type(context), context)
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(mut value: Value, context: &mut Context) -> Result<Self, Error> {
        if !context.isa(&value, Type::ARRAY) && !context.isa(&value, Type::TUPLE) {
            if !context.isa(&value, Self::accepted_type(context)) {
                return Err(context.mismatch::<Self>(&value));
            }
            value = context.call_base("collect", &[value])?;
        }
        context.copying(|context| {
            if let Some(elements) = T::copy_elements(&value, context) {
                return context.count_copy(size_of_val(&*elements)).map(|()| elements);
            }
            let items = items(&value, context)?;
            context.count_copy(size_of::<T>().max(1) * items.len())?;
            items.into_iter().map(|it| T::from_value(it, context)).collect()
        })
    }

    fn exact_type(context: &Context) -> Type {
        vector_type(T::exact_type(context), context)
    }

    fn accepted_type(context: &Context) -> Type {
        let set = context.base_type("AbstractSet", &[]);
        context.runtime.store().union(&[Type::ABSTRACT_ARRAY, Type::TUPLE, set])
    }
}

impl<T: IntoValue, const N: usize> IntoValue for [T; N] {
    fn into_value(self, context: &mut Context) -> Result<Value, Error> {
        T::into_vector(self.into(), context)
    }

    fn made_type(context: &Context) -> Type {
        Vec::<T>::made_type(context)
    }
}

impl<T: FromValue, const N: usize> FromValue for [T; N] {
    fn from_value(value: Value, context: &mut Context) -> Result<Self, Error> {
        Vec::from_value(value, context)?
            .try_into()
            .map_err(|all: Vec<T>| wrong_length(N, all.len()))
    }

    fn accepted_type(context: &Context) -> Type {
        Vec::<T>::accepted_type(context)
    }
}

fn wrong_length(expected: usize, found: usize) -> Error {
    Error::conversion(format!("expected {expected} elements, and found {found}"))
}

macro_rules! tuples {
    ($(($($item:ident $name:ident),+))*) => {$(
        impl<$($item: IntoValue),+> IntoValue for ($($item,)+) {
            fn into_value(self, context: &mut Context) -> Result<Value, Error> {
                let ($($name,)+) = self;
                let items = [$(context.value($name)?),+];
                context.operate(Op::Tuple, &items)
            }

            fn made_type(context: &Context) -> Type {
                context.runtime.store().tuple(&[$($item::made_type(context)),+])
            }
        }

        impl<$($item: FromValue),+> FromValue for ($($item,)+) {
            fn from_value(value: Value, context: &mut Context) -> Result<Self, Error> {
                let [$($name),+] = tuple_items::<Self, _>(value, context)?;
                Ok(($($item::from_value($name, context)?,)+))
            }

            fn exact_type(context: &Context) -> Type {
                context.runtime.store().tuple(&[$($item::exact_type(context)),+])
            }

            fn accepted_type(context: &Context) -> Type {
                let store = context.runtime.store();
                let tuple = store.tuple(&[$($item::accepted_type(context)),+]);
                store.union(&[tuple, Type::NAMED_TUPLE, context.base_type("Pair", &[])])
            }
        }
    )*};
}

/// Gives a macro the tuples of one to twelve, as `(Type name, ...)`.
macro_rules! for_tuples {
    ($each:ident) => {
        $each! {
            (A a) (A a, B b) (A a, B b, C c) (A a, B b, C c, D d) (A a, B b, C c, D d, E e)
            (A a, B b, C c, D d, E e, F f) (A a, B b, C c, D d, E e, F f, G g)
            (A a, B b, C c, D d, E e, F f, G g, H h) (A a, B b, C c, D d, E e, F f, G g, H h, I i)
            (A a, B b, C c, D d, E e, F f, G g, H h, I i, J j)
            (A a, B b, C c, D d, E e, F f, G g, H h, I i, J j, K k)
            (A a, B b, C c, D d, E e, F f, G g, H h, I i, J j, K k, L l)
        }
    };
}
pub(super) use for_tuples;

for_tuples!(tuples);

/// The fields of a tuple, a named tuple or a `Pair`.
fn tuple_items<T, const N: usize>(
    value: Value,
    context: &mut Context,
) -> Result<[Value; N], Error> {
    let is = |ty| context.isa(&value, ty);
    let all = if is(Type::TUPLE) {
        items(&value, context)?
    } else if is(Type::NAMED_TUPLE) || is(context.base_type("Pair", &[])) {
        fields(&value, context)?
    } else {
        return Err(context.mismatch::<T>(&value));
    };
    all.try_into().map_err(|all: Vec<_>| wrong_length(N, all.len()))
}

pub(super) fn fields(value: &Value, context: &mut Context) -> Result<Vec<Value>, Error> {
    let count = context.runtime.store().field_count(context.type_of(value)).unwrap_or(0);
    let field = |position: usize| {
        let position = context.value(position)?;
        context.operate(Op::GetField, &[value.clone(), position])
    };
    (1..=count).map(field).collect()
}

/// The keys and values of a dictionary or a named tuple.
pub(super) fn entries<T, K: FromValue, V: FromValue>(
    value: Value,
    context: &mut Context,
) -> Result<impl Iterator<Item = (K, V)> + use<T, K, V>, Error> {
    if !context.isa(&value, map_type(context)) {
        return Err(context.mismatch::<T>(&value));
    }
    let list = |part| {
        let part = context.call_base(part, std::slice::from_ref(&value))?;
        if context.isa(&part, Type::TUPLE) {
            Ok(part)
        } else {
            context.call_base("collect", &[part])
        }
    };
    let (keys, values) = (list("keys")?, list("values")?);
    Ok(Vec::from_value(keys, context)?.into_iter().zip(Vec::from_value(values, context)?))
}

fn map_type(context: &Context) -> Type {
    context.runtime.store().union(&[context.base_type("AbstractDict", &[]), Type::NAMED_TUPLE])
}

macro_rules! maps {
    ($($map:ident $set:ident <$($hasher:ident)?> where K: $($bound:ident)+;)*) => {$(
        impl<K: IntoValue, V: IntoValue $(, $hasher)?> IntoValue for $map<K, V $(, $hasher)?> {
            fn into_value(self, context: &mut Context) -> Result<Value, Error> {
                let (keys, values): (Vec<K>, Vec<V>) = self.into_iter().unzip();
                let lists = [context.value(keys)?, context.value(values)?];
                let types = [K::made_type(context), V::made_type(context)];
                construct("Dict", &types, context.call_base("zip", &lists)?, context)
            }

            fn made_type(context: &Context) -> Type {
                context.base_type("Dict", &[K::made_type(context), V::made_type(context)])
            }
        }

        impl<K: FromValue $(+ $bound)+, V: FromValue $(, $hasher: BuildHasher + Default)?> FromValue
            for $map<K, V $(, $hasher)?>
        {
            fn from_value(value: Value, context: &mut Context) -> Result<Self, Error> {
                entries::<Self, K, V>(value, context).map(Iterator::collect)
            }

            fn exact_type(context: &Context) -> Type {
                context.base_type("Dict", &[K::exact_type(context), V::exact_type(context)])
            }

            fn accepted_type(context: &Context) -> Type {
                map_type(context)
            }
        }

        impl<K: IntoValue $(, $hasher)?> IntoValue for $set<K $(, $hasher)?> {
            fn into_value(self, context: &mut Context) -> Result<Value, Error> {
                let items = context.value(Vec::from_iter(self))?;
                construct("Set", &[K::made_type(context)], items, context)
            }

            fn made_type(context: &Context) -> Type {
                context.base_type("Set", &[K::made_type(context)])
            }
        }

        impl<K: FromValue $(+ $bound)+ $(, $hasher: BuildHasher + Default)?> FromValue
            for $set<K $(, $hasher)?>
        {
            fn from_value(value: Value, context: &mut Context) -> Result<Self, Error> {
                Vec::from_value(value, context).map(Self::from_iter)
            }

            fn exact_type(context: &Context) -> Type {
                context.base_type("Set", &[K::exact_type(context)])
            }

            fn accepted_type(context: &Context) -> Type {
                Vec::<K>::accepted_type(context)
            }
        }
    )*};
}

maps! {
    HashMap HashSet <S> where K: Eq Hash;
    BTreeMap BTreeSet <> where K: Ord;
}
