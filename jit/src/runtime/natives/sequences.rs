//! Work on whole stretches of strings and arrays.

use std::hash::Hasher;

use philia_ir::Type;

use crate::runtime::arrays::Array;
use crate::runtime::loans::Access;
use crate::runtime::objects::hasher;
use crate::runtime::{Call, Native, Reply, Thrown};

const STRING: Type = Type::STRING;
const ARRAY: Type = Type::ARRAY;
const INT: Type = Type::INT64;
const NOTHING: Type = Type::NOTHING;

pub const NATIVES: &[Native] = &[
    Native::reading("make_symbol", &[STRING], Type::SYMBOL, |call| {
        match str::from_utf8(call.string(0)) {
            Ok(text) if text.contains('\0') => {
                Err(call.argument_error("Symbol name may not contain \\0"))
            }
            Ok(text) => Ok(call.runtime.box_symbol(text).into()),
            Err(_) => Err(call.runtime.refuse("a Symbol that is not UTF-8".into())),
        }
    }),
    Native::reading("symbol_text", &[Type::SYMBOL], STRING, |call| {
        call.new_string(&[call.runtime.store.symbol_text(call.symbol(0)).as_bytes()])
    }),
    Native::reading("string_from_bytes", &[ARRAY, INT, INT], STRING, |call| {
        let range = array(call, 0)?.range(call.int(1), call.int(2))?;
        call.with_bytes(0, |bytes| call.new_string(&[&bytes[range]]))?
    }),
    Native::reading("substring", &[STRING, INT, INT], STRING, |call| {
        call.new_string(&[slice(call, 0)?])
    }),
    Native::reading("string_concat", &[STRING, STRING], STRING, |call| {
        call.new_string(&[call.string(0), call.string(1)])
    }),
    Native::reading("string_concat4", &[STRING; 4], STRING, |call| {
        call.new_string(&[0, 1, 2, 3].map(|at| call.string(at)))
    }),
    Native::reading("string_compare", &[STRING, INT, INT, STRING, INT, INT], INT, |call| {
        Ok((slice(call, 0)?.cmp(slice(call, 3)?) as i64).into())
    }),
    Native::reading("string_hash", &[STRING, INT, INT], Type::UINT64, |call| {
        let mut hasher = hasher();
        hasher.write(slice(call, 0)?);
        Ok(hasher.finish().into())
    }),
    Native::new("copy_string", &[ARRAY, INT, STRING, INT, INT], NOTHING, |call| {
        let (target, source) = (array(call, 0)?, slice(call, 2)?);
        call.runtime.check_access(target.object, Access::Write)?;
        let range = target.range(call.int(1), call.int(4))?;
        target.with_bytes(|bytes| bytes[range].copy_from_slice(source)).map(Into::into)
    }),
    Native::new("array_copy", &[ARRAY, INT, ARRAY, INT, INT], NOTHING, |call| {
        array(call, 0)?
            .copy_from(call.int(1), array(call, 2)?, call.int(3), call.int(4))
            .map(Reply::from)
    }),
    Native::new("array_grow_front", &[ARRAY, INT], NOTHING, |call| {
        vector(call)?.grow_front(call.int(1)).map(Reply::from)
    }),
    Native::new("array_shrink_front", &[ARRAY, INT], NOTHING, |call| {
        vector(call)?.shrink_front(call.int(1)).map(Reply::from)
    }),
    Native::new("array_give_up", &[ARRAY], NOTHING, |call| match array(call, 0)? {
        lent if !lent.owns_elements() => Ok(().into()),
        own => vector(call)?.shrink(own.length() as i64).map(Reply::from),
    }),
    Native::new("array_reserve", &[ARRAY, INT], NOTHING, |call| {
        vector(call)?.reserve(call.int(1).max(0) as usize).map(Reply::from)
    }),
    Native::reading("array_is_assigned", &[ARRAY, INT], Type::BOOL, |call| {
        let array = array(call, 0)?;
        Ok(array.load(array.range(call.int(1), 1)?.start).is_some().into())
    }),
    Native::new("array_unassign", &[ARRAY, INT], NOTHING, |call| {
        let array = array(call, 0)?;
        array.clear(array.range(call.int(1), 1)?);
        Ok(().into())
    }),
    Native::new("array_reshape", &[Type::TYPE, ARRAY, Type::TUPLE], ARRAY, |call| {
        let sizes =
            call.runtime.integers("reshape", &call.runtime.elements("reshape", call.value(2))?)?;
        array(call, 1)?.reshape(call.ty(0), &sizes).map(Reply::from)
    }),
];

/// The bytes that a string, a first position and a count select.
fn slice<'a>(call: &'a Call, at: usize) -> Result<&'a [u8], Thrown> {
    let (bytes, first, count) = (call.string(at), call.int(at + 1), call.int(at + 2));
    Ok(&bytes[call.runtime.checked_range(call.value(at), bytes.len(), first, count)?])
}

fn array<'a>(call: &'a Call, at: usize) -> Result<Array<'a>, Thrown> {
    call.runtime.array(call.value(at))
}

fn vector<'a>(call: &'a Call) -> Result<Array<'a>, Thrown> {
    call.runtime.vector(call.value(0))
}
