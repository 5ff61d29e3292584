//! Between Rust's values and a script's: the traits, numbers, text and options.

use philia_ir::types::Class;
use philia_ir::{Const, Type};
use philia_jit::Word;

use super::context::rust_name;
use super::{Context, Value, collections};
use crate::error::Error;

/// A Rust value that can become a script's.
///
/// | Rust | Script |
/// |---|---|
/// | `i8` to `i64`, `u8` to `u64`, `f32`, `f64`, `bool`, `char` | the type of the same width |
/// | `usize`, `isize` | `Int64` |
/// | `()`, `None` | `nothing` |
/// | `String`, `&str` | `String` |
/// | tuples | tuples |
/// | `Vec<T>`, `[T; N]` | a new `Vector` |
/// | `HashMap`, `BTreeMap`; `HashSet`, `BTreeSet` | a new `Dict`; a new `Set` |
/// | a [`HostType`](crate::HostType) | an object that owns it |
///
/// ```
/// use philia::{Context, Engine, Error, IntoValue, Value};
///
/// struct Metres(f64);
///
/// impl IntoValue for Metres {
///     fn into_value(self, context: &mut Context) -> Result<Value, Error> {
///         context.value(self.0)
///     }
/// }
///
/// assert_eq!(Engine::new().call::<f64>("sqrt", (Metres(9.0),))?, 3.0);
/// # Ok::<(), Error>(())
/// ```
pub trait IntoValue: Sized {
    /// Makes the script's value.
    fn into_value(self, context: &mut Context) -> Result<Value, Error>;

    /// The type of every value that it makes.
    #[doc(hidden)]
    fn made_type(_: &Context) -> Type {
        Type::ANY
    }

    /// The type and the bits of a value that is a number.
    #[doc(hidden)]
    #[inline(always)]
    fn as_number(&self) -> Option<(Type, u64)> {
        None
    }

    #[doc(hidden)]
    fn into_vector(items: Vec<Self>, context: &mut Context) -> Result<Value, Error> {
        collections::vector_of(items, context)
    }
}

/// A Rust type that a script's value can be converted to.
///
/// It is implemented for the owned types in the table of [`IntoValue`], for [`Value`] and for
/// [`Function`](crate::Function). Numbers convert as `convert` does: any to a float, and to an
/// integer only if that is exact. A `String` takes any string that is valid UTF-8, or a symbol. A
/// `Vec` takes any array, range, tuple or set, and `()` takes anything.
///
/// ```
/// use philia::{Context, Engine, Error, FromValue, Value};
///
/// struct Point(f64, f64);
///
/// impl FromValue for Point {
///     fn from_value(value: Value, context: &mut Context) -> Result<Point, Error> {
///         Ok(Point(value.get(context, "x")?, value.get(context, "y")?))
///     }
/// }
///
/// let Point(x, y) = Engine::new().eval("(x = 1, y = 2.5)")?;
/// assert_eq!((x, y), (1.0, 2.5));
/// # Ok::<(), Error>(())
/// ```
pub trait FromValue: Sized {
    /// The type of number that it takes as it is. `Any` if there is none.
    #[doc(hidden)]
    const NUMBER_TYPE: Type = Type::ANY;

    /// Converts the value. [`Error::conversion`] makes an error for one that does not fit.
    fn from_value(value: Value, context: &mut Context) -> Result<Self, Error>;

    /// The type that needs no conversion, by which methods are told apart.
    #[doc(hidden)]
    fn exact_type(context: &Context) -> Type {
        Self::accepted_type(context)
    }

    /// No value of any other type converts.
    #[doc(hidden)]
    fn accepted_type(_: &Context) -> Type {
        Type::ANY
    }

    /// All the elements of an array at once, where they lie in memory as they do in Rust.
    #[doc(hidden)]
    fn copy_elements(_: &Value, _: &Context) -> Option<Vec<Self>> {
        None
    }
}

impl IntoValue for Value {
    #[inline]
    fn into_value(self, _: &mut Context) -> Result<Value, Error> {
        Ok(self)
    }
}

impl IntoValue for &Value {
    fn into_value(self, _: &mut Context) -> Result<Value, Error> {
        Ok(self.clone())
    }
}

impl FromValue for Value {
    #[inline]
    fn from_value(value: Value, _: &mut Context) -> Result<Value, Error> {
        Ok(value)
    }
}

impl IntoValue for () {
    #[inline]
    fn into_value(self, _: &mut Context) -> Result<Value, Error> {
        Ok(Value::NOTHING)
    }

    fn made_type(_: &Context) -> Type {
        Type::NOTHING
    }
}

impl FromValue for () {
    #[inline]
    fn from_value(_: Value, _: &mut Context) -> Result<(), Error> {
        Ok(())
    }
}

impl<T: IntoValue> IntoValue for Option<T> {
    #[inline]
    fn into_value(self, context: &mut Context) -> Result<Value, Error> {
        self.map_or(Ok(Value::NOTHING), |it| it.into_value(context))
    }

    fn made_type(context: &Context) -> Type {
        or_nothing(T::made_type(context), context)
    }
}

impl<T: FromValue> FromValue for Option<T> {
    #[inline]
    fn from_value(value: Value, context: &mut Context) -> Result<Self, Error> {
        if value.is_nothing() { Ok(None) } else { T::from_value(value, context).map(Some) }
    }

    fn exact_type(context: &Context) -> Type {
        or_nothing(T::exact_type(context), context)
    }

    fn accepted_type(context: &Context) -> Type {
        or_nothing(T::accepted_type(context), context)
    }
}

fn or_nothing(ty: Type, context: &Context) -> Type {
    context.runtime.store().union(&[Type::NOTHING, ty])
}

/// Any real number that a machine type holds.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub(super) fn of(value: &Value) -> Option<Number> {
        let Word::Bits(ty, bits) = value.0 else { return None };
        let primitive = ty.primitive().filter(|_| ty != Type::CHAR)?;
        let unused = 64 - primitive.bits;
        Some(match ty {
            Type::FLOAT64 => Number::Float(f64::from_bits(bits)),
            Type::FLOAT32 => Number::Float(f32::from_bits(bits as u32).into()),
            _ if primitive.class == Class::Signed => {
                Number::Integer(((bits as i64) << unused >> unused).into())
            }
            _ => Number::Integer(bits.into()),
        })
    }

    /// The library converts its own kinds of number, and the program's, to `ty`.
    fn converted<T>(value: &Value, ty: Type, context: &Context) -> Result<Number, Error> {
        let number = match Number::of(value) {
            None if context.isa(value, Type::REAL) => {
                let arguments = [context.constant(Const::Type(ty)), value.clone()];
                Number::of(&context.call_base("convert", &arguments)?)
            }
            number => number,
        };
        number.ok_or_else(|| context.mismatch::<T>(value))
    }
}

#[cold]
fn integer<T: TryFrom<i128>>(value: Value, ty: Type, context: &Context) -> Result<T, Error> {
    let (exact, text) = match Number::converted::<T>(&value, ty, context)? {
        Number::Integer(integer) => (Some(integer), integer.to_string()),
        Number::Float(float) => {
            ((float.fract() == 0.0).then_some(float as i128), format!("{float:?}"))
        }
    };
    let inexact = || Error::conversion(format!("{text} does not fit {}", rust_name::<T>()));
    exact.and_then(|it| T::try_from(it).ok()).ok_or_else(inexact)
}

#[cold]
fn float<T>(value: Value, context: &Context) -> Result<f64, Error> {
    Ok(match Number::converted::<T>(&value, Type::FLOAT64, context)? {
        Number::Integer(integer) => integer as f64,
        Number::Float(float) => float,
    })
}

/// The types that lie in memory as a script's do.
macro_rules! elements {
    ($($rust:ident: $ty:ident in $accepted:ident, $to_bits:expr, $from_bits:expr, $other:expr;)*) => {$(
        impl IntoValue for $rust {
            #[inline]
            fn into_value(self, _: &mut Context) -> Result<Value, Error> {
                Ok(Value(Word::Bits(Type::$ty, $to_bits(self))))
            }

            fn made_type(_: &Context) -> Type {
                Type::$ty
            }

            #[inline(always)]
            fn as_number(&self) -> Option<(Type, u64)> {
                Some((Type::$ty, $to_bits(*self)))
            }

            fn into_vector(items: Vec<Self>, context: &mut Context) -> Result<Value, Error> {
                context.given(context.runtime.new_vector_of(&items))
            }
        }

        impl FromValue for $rust {
            const NUMBER_TYPE: Type = Type::$ty;

            #[inline]
            fn from_value(value: Value, context: &mut Context) -> Result<Self, Error> {
                match value.0 {
                    Word::Bits(Type::$ty, bits) => Ok($from_bits(bits)),
                    _ => $other(value, &*context),
                }
            }

            fn exact_type(_: &Context) -> Type {
                Type::$ty
            }

            fn accepted_type(_: &Context) -> Type {
                Type::$accepted
            }

            fn copy_elements(array: &Value, context: &Context) -> Option<Vec<Self>> {
                context.runtime.elements_of(&context.root(array).ok()?)
            }
        }
    )*};
}

macro_rules! integers {
    ($($rust:ident as $unsigned:ident: $ty:ident),*) => {
        elements! {$(
            $rust: $ty in REAL, |it| it as $unsigned as u64, |bits| bits as $rust,
                |value, context| integer(value, Type::$ty, context);
        )*}
    };
}

integers!(i8 as u8: INT8, i16 as u16: INT16, i32 as u32: INT32, i64 as u64: INT64);
integers!(u8 as u8: UINT8, u16 as u16: UINT16, u32 as u32: UINT32, u64 as u64: UINT64);

elements! {
    f64: FLOAT64 in REAL, f64::to_bits, f64::from_bits, float::<f64>;
    f32: FLOAT32 in REAL, |it| f32::to_bits(it).into(), |bits| f32::from_bits(bits as u32),
        |value, context| float::<f32>(value, context).map(|it| it as f32);
    bool: BOOL in BOOL, u64::from, |bits| bits != 0,
        |value, context| Err(Context::mismatch::<bool>(context, &value));
}

/// Scripts count and index with `Int64`.
macro_rules! sizes {
    ($($rust:ident),*) => {$(
        impl IntoValue for $rust {
            #[inline]
            fn into_value(self, context: &mut Context) -> Result<Value, Error> {
                let too_large = |_| Error::conversion(format!("{self} does not fit Int64"));
                i64::try_from(self).map_err(too_large)?.into_value(context)
            }

            fn made_type(_: &Context) -> Type {
                Type::INT64
            }

            #[inline(always)]
            fn as_number(&self) -> Option<(Type, u64)> {
                i64::try_from(*self).ok()?.as_number()
            }
        }

        impl FromValue for $rust {
            const NUMBER_TYPE: Type = Type::INT64;

            #[inline]
            fn from_value(value: Value, context: &mut Context) -> Result<Self, Error> {
                match value.0 {
                    Word::Bits(Type::INT64, bits) if bits as i64 >= 0 => Ok(bits as $rust),
                    _ => integer(value, Type::INT64, context),
                }
            }

            fn exact_type(_: &Context) -> Type {
                Type::INT64
            }

            fn accepted_type(_: &Context) -> Type {
                Type::REAL
            }
        }
    )*};
}

sizes!(usize, isize);

/// A `Char` is its UTF-8, with the first byte highest.
impl IntoValue for char {
    fn into_value(self, _: &mut Context) -> Result<Value, Error> {
        let mut bytes = [0; 4];
        self.encode_utf8(&mut bytes);
        Ok(Value(Word::Bits(Type::CHAR, u32::from_be_bytes(bytes).into())))
    }

    fn made_type(_: &Context) -> Type {
        Type::CHAR
    }
}

impl FromValue for char {
    fn from_value(value: Value, context: &mut Context) -> Result<char, Error> {
        let Word::Bits(Type::CHAR, bits) = value.0 else {
            return Err(context.mismatch::<char>(&value));
        };
        let bytes = (bits as u32).to_be_bytes();
        let first = str::from_utf8(&bytes).ok().and_then(|text| text.chars().next());
        first.ok_or_else(|| Error::conversion("the character is not valid Unicode"))
    }

    fn accepted_type(_: &Context) -> Type {
        Type::CHAR
    }
}

macro_rules! strings {
    ($($rust:ty),*) => {$(
        impl IntoValue for $rust {
            fn into_value(self, context: &mut Context) -> Result<Value, Error> {
                context.given(context.runtime.new_string(self.as_bytes()))
            }

            fn made_type(_: &Context) -> Type {
                Type::STRING
            }
        }
    )*};
}

strings!(&str, String, &String, std::borrow::Cow<'_, str>);

impl FromValue for String {
    fn from_value(value: Value, context: &mut Context) -> Result<String, Error> {
        let string = match context.type_of(&value) {
            Type::SYMBOL => {
                context.operate(philia_ir::Op::Native, &[context.symbol("symbol_text"), value])?
            }
            Type::STRING => value,
            _ if context.isa(&value, Type::ABSTRACT_STRING) => {
                context.call_base("String", &[value])?
            }
            _ => value,
        };
        let bytes = context.runtime.string_bytes(&context.root(&string)?);
        let bytes = bytes.ok_or_else(|| context.mismatch::<String>(&string))?;
        context.count_copy(bytes.len())?;
        String::from_utf8(bytes).map_err(|_| Error::conversion("the string is not valid UTF-8"))
    }

    fn exact_type(_: &Context) -> Type {
        Type::STRING
    }

    fn accepted_type(context: &Context) -> Type {
        context.runtime.store().union(&[Type::ABSTRACT_STRING, Type::SYMBOL])
    }
}
