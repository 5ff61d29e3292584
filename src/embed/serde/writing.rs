//! From serde's data model to a script's values.

use philia_ir::{Const, Op, Type};
use serde::ser::{self, Serialize, Serializer};

use super::Failed;
use crate::embed::collections::construct;
use crate::embed::{Context, Value};

type Written = Result<Value, Failed>;

pub(super) struct Writer<'a, 'c>(pub &'a mut Context<'c>);

/// A compound value that is being written.
pub(super) struct Parts<'a, 'c> {
    context: &'a mut Context<'c>,
    variant: Option<&'static str>,
    keys: Vec<Value>,
    values: Vec<Value>,
}

impl<'a, 'c> Writer<'a, 'c> {
    fn parts(self, variant: Option<&'static str>) -> Result<Parts<'a, 'c>, Failed> {
        Ok(Parts { context: self.0, variant, keys: Vec::new(), values: Vec::new() })
    }
}

fn tagged(variant: Option<&str>, data: Value, context: &Context) -> Written {
    match variant {
        Some(name) => Ok(context.call_base("Pair", &[context.symbol(name), data])?),
        None => Ok(data),
    }
}

/// A vector of the items, and the type of its elements.
fn vector(items: Vec<Value>, context: &Context) -> Result<(Value, Type), Failed> {
    let first = items.first().map(|item| context.type_of(item));
    let shared = first.filter(|&ty| items.iter().all(|item| context.type_of(item) == ty));
    let (element, words) = (shared.unwrap_or(Type::ANY), items.into_iter().map(|item| item.0));
    Ok((context.given(context.runtime.new_vector(element, words.collect()))?, element))
}

macro_rules! plain {
    ($($method:ident $rust:ty),*) => {$(
        fn $method(self, value: $rust) -> Written {
            Ok(self.0.value(value)?)
        }
    )*};
}

impl<'a, 'c> Serializer for Writer<'a, 'c> {
    type Ok = Value;
    type Error = Failed;
    type SerializeSeq = Parts<'a, 'c>;
    type SerializeTuple = Parts<'a, 'c>;
    type SerializeTupleStruct = Parts<'a, 'c>;
    type SerializeTupleVariant = Parts<'a, 'c>;
    type SerializeMap = Parts<'a, 'c>;
    type SerializeStruct = Parts<'a, 'c>;
    type SerializeStructVariant = Parts<'a, 'c>;

    plain! {
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64,
        serialize_f32 f32, serialize_f64 f64, serialize_bool bool, serialize_char char,
        serialize_str &str
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        Ok(self.0.given(self.0.runtime.new_vector_of(bytes))?)
    }

    fn serialize_none(self) -> Written {
        Ok(Value::NOTHING)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Written {
        Ok(Value::NOTHING)
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        Ok(Value::NOTHING)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        Ok(self.0.symbol(variant))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Written {
        tagged(Some(variant), value.serialize(Writer(self.0))?, self.0)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a, 'c>, Failed> {
        self.parts(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'a, 'c>, Failed> {
        self.parts(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Parts<'a, 'c>, Failed> {
        self.parts(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'a, 'c>, Failed> {
        self.parts(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a, 'c>, Failed> {
        self.parts(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Parts<'a, 'c>, Failed> {
        self.parts(None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'a, 'c>, Failed> {
        self.parts(Some(variant))
    }
}

impl Parts<'_, '_> {
    fn push(&mut self, value: impl Serialize) -> Result<(), Failed> {
        self.values.push(value.serialize(Writer(self.context))?);
        Ok(())
    }

    fn vector(self) -> Written {
        Ok(vector(self.values, self.context)?.0)
    }

    fn tuple(self) -> Written {
        tagged(self.variant, self.context.operate(Op::Tuple, &self.values)?, self.context)
    }

    fn named_tuple(self) -> Written {
        let context = &*self.context;
        let head = context.constant(Const::Type(Type::NAMED_TUPLE));
        let ty =
            context.operate(Op::ApplyType, &[head, context.operate(Op::Tuple, &self.keys)?])?;
        let named = context.operate(Op::Call, &[ty, context.operate(Op::Tuple, &self.values)?])?;
        tagged(self.variant, named, context)
    }
}

macro_rules! sequences {
    ($($kind:ident $add:ident $end:ident),*) => {$(
        impl ser::$kind for Parts<'_, '_> {
            type Ok = Value;
            type Error = Failed;

            fn $add<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failed> {
                self.push(value)
            }

            fn end(self) -> Written {
                self.$end()
            }
        }
    )*};
}

sequences! {
    SerializeSeq serialize_element vector,
    SerializeTuple serialize_element tuple,
    SerializeTupleStruct serialize_field tuple,
    SerializeTupleVariant serialize_field tuple
}

macro_rules! records {
    ($($kind:ident),*) => {$(
        impl ser::$kind for Parts<'_, '_> {
            type Ok = Value;
            type Error = Failed;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), Failed> {
                self.keys.push(self.context.symbol(name));
                self.push(value)
            }

            fn end(self) -> Written {
                self.named_tuple()
            }
        }
    )*};
}

records!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Parts<'_, '_> {
    type Ok = Value;
    type Error = Failed;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failed> {
        self.keys.push(key.serialize(Writer(self.context))?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failed> {
        self.push(value)
    }

    fn end(self) -> Written {
        let context = &*self.context;
        let ((keys, key), (values, value)) =
            (vector(self.keys, context)?, vector(self.values, context)?);
        Ok(construct("Dict", &[key, value], context.call_base("zip", &[keys, values])?, context)?)
    }
}
