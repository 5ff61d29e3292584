//! From a script's values to serde's data model.

use std::vec;

use philia_ir::{Const, Type};
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Visitor};

use super::Failed;
use crate::embed::collections::{entries, fields};
use crate::embed::convert::Number;
use crate::embed::{Context, FromValue, Value};

/// The host drops what is read on its own stack, by recursion.
const MAX_DEPTH: usize = 128;

pub(super) struct Reader<'a, 'c> {
    value: Value,
    context: &'a mut Context<'c>,
    depth: usize,
}

/// The items of a sequence, or the keys and values of a map by turns.
struct Items<'a, 'c> {
    whole: Reader<'a, 'c>,
    rest: vec::IntoIter<Value>,
}

impl<'a, 'c> Reader<'a, 'c> {
    pub fn new(value: Value, context: &'a mut Context<'c>) -> Self {
        Reader { value, context, depth: 0 }
    }

    fn part(&mut self, value: Value) -> Result<Reader<'_, 'c>, Failed> {
        if self.depth == MAX_DEPTH {
            return Err(Failed::custom(format!("the value is nested more than {MAX_DEPTH} deep")));
        }
        self.context.count_copy(size_of::<Value>())?;
        Ok(Reader { value, context: self.context, depth: self.depth + 1 })
    }

    fn to<T: FromValue>(&mut self) -> Result<T, Failed> {
        Ok(T::from_value(self.value.clone(), self.context)?)
    }

    fn fits<T: FromValue>(&self) -> bool {
        self.context.isa(&self.value, T::accepted_type(self.context))
    }

    fn is(&self, name: &str) -> bool {
        self.context.isa(&self.value, self.context.base_type(name, &[]))
    }

    fn sequence<'de, V: Visitor<'de>>(
        self,
        items: Vec<Value>,
        visitor: V,
    ) -> Result<V::Value, Failed> {
        let count = items.len();
        let mut items = Items { whole: self, rest: items.into_iter() };
        let read = visitor.visit_seq(&mut items)?;
        match items.rest.len() {
            0 => Ok(read),
            left => Err(Failed::invalid_length(count, &format!("{}", count - left).as_str())),
        }
    }

    /// The keys and values of a dictionary, a named tuple or a struct.
    fn entries(&mut self) -> Result<Vec<Value>, Failed> {
        let ty = self.context.type_of(&self.value);
        if self.is("AbstractDict") || self.context.isa(&self.value, Type::NAMED_TUPLE) {
            let all = entries::<Value, Value, Value>(self.value.clone(), self.context)?;
            return Ok(all.flat_map(|(key, value)| [key, value]).collect());
        }
        let store = self.context.runtime.store();
        let Some(names) = store.field_names(ty).filter(|names| !names.is_empty()) else {
            return Err(Failed::custom(format!("serde has no form for a {}", store.display(ty))));
        };
        let values = fields(&self.value, self.context)?;
        let keys = names.iter().map(|&name| self.context.constant(Const::Symbol(name)));
        Ok(keys.zip(values).flat_map(|(key, value)| [key, value]).collect())
    }
}

macro_rules! numbers {
    ($($method:ident $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Failed> {
            visitor.$visit(self.to()?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_, '_> {
    type Error = Failed;

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Failed> {
        match (self.context.type_of(&self.value), Number::of(&self.value)) {
            (Type::NOTHING, _) => visitor.visit_unit(),
            (Type::BOOL, _) => visitor.visit_bool(self.to()?),
            (Type::CHAR, _) => visitor.visit_char(self.to()?),
            (Type::UINT64, _) => visitor.visit_u64(self.to()?),
            (_, Some(Number::Integer(integer))) => visitor.visit_i64(integer as i64),
            (_, Some(Number::Float(float))) => visitor.visit_f64(float),
            _ if self.fits::<String>() => visitor.visit_string(self.to()?),
            _ if self.fits::<Vec<Value>>() => {
                let items = self.to()?;
                self.sequence(items, visitor)
            }
            _ if self.is("Pair") => {
                let items = fields(&self.value, self.context)?;
                self.sequence(items, visitor)
            }
            _ if self.is("Enum") => {
                self.value = self.context.call_base("Symbol", &[self.value])?;
                visitor.visit_string(self.to()?)
            }
            _ if self.is("Integer") => visitor.visit_i64(self.to()?),
            _ if self.fits::<f64>() => visitor.visit_f64(self.to()?),
            _ => visitor.visit_map(Items { rest: self.entries()?.into_iter(), whole: self }),
        }
    }

    numbers! {
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32,
        deserialize_i64 visit_i64, deserialize_u8 visit_u8, deserialize_u16 visit_u16,
        deserialize_u32 visit_u32, deserialize_u64 visit_u64, deserialize_f32 visit_f32,
        deserialize_f64 visit_f64
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failed> {
        if self.value.is_nothing() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Failed> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Failed> {
        visitor.visit_enum(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failed> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i128 u128 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map
        struct identifier
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Failed;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Failed> {
        self.rest.next().map(|item| seed.deserialize(self.whole.part(item)?)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, '_> {
    type Error = Failed;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Failed> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Failed> {
        self.next_key_seed(seed)?.ok_or_else(|| Failed::custom("a key has no value"))
    }
}

impl<'de> de::EnumAccess<'de> for Reader<'_, '_> {
    type Error = Failed;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(
        mut self,
        seed: S,
    ) -> Result<(S::Value, Self), Failed> {
        let (name, data) =
            if self.is("Pair") { self.to()? } else { (self.value.clone(), Value::NOTHING) };
        let variant = seed.deserialize(self.part(name)?)?;
        Ok((variant, Reader { value: data, depth: self.depth + 1, ..self }))
    }
}

impl<'de> de::VariantAccess<'de> for Reader<'_, '_> {
    type Error = Failed;

    fn unit_variant(self) -> Result<(), Failed> {
        de::Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Failed> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Failed> {
        self.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, Failed> {
        self.deserialize_any(visitor)
    }
}
