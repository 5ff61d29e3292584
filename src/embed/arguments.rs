//! What a host passes to a script's function: values, and loans for the length of the call.

use philia_ir::Type;
use philia_jit::{Element, Entry, Word};

use super::collections::{for_tuples, vector_type};
use super::{Context, IntoValue, Scope, Value};
use crate::error::Error;

/// An argument of a call from the host.
///
/// Anything that is [`IntoValue`] is moved or copied. These are lent, without a copy:
///
/// - `&[T]` and `&mut [T]` of numbers or `bool`, as a `Vector` that cannot be resized;
/// - `&T` and `&mut T` of a [`HostType`](crate::HostType).
///
/// A script cannot change what is lent by `&`. If it keeps something past the loan, using that
/// throws an `ArgumentError`.
pub trait Argument {
    #[doc(hidden)]
    fn passed_type(context: &Context) -> Type;

    #[doc(hidden)]
    #[inline(always)]
    fn passed_number(&self) -> Option<(Type, u64)> {
        None
    }

    #[doc(hidden)]
    fn pass<'a>(self, scope: &mut Scope<'_, 'a>) -> Result<Value, Error>
    where
        Self: 'a;
}

impl<T: IntoValue> Argument for T {
    fn passed_type(context: &Context) -> Type {
        T::made_type(context)
    }

    #[inline(always)]
    fn passed_number(&self) -> Option<(Type, u64)> {
        self.as_number()
    }

    #[inline]
    fn pass<'a>(self, scope: &mut Scope<'_, 'a>) -> Result<Value, Error>
    where
        Self: 'a,
    {
        scope.value(self)
    }
}

macro_rules! slices {
    ($($rust:ty => $lend:ident),*) => {$(
        impl<T: Element> Argument for $rust {
            fn passed_type(context: &Context) -> Type {
                vector_type(T::TYPE, context)
            }

            fn pass<'a>(self, scope: &mut Scope<'_, 'a>) -> Result<Value, Error>
            where
                Self: 'a,
            {
                let lent = scope.loans.$lend(self);
                scope.checked(lent).map(|root| Value(Word::Object(root)))
            }
        }
    )*};
}

slices!(&[T] => slice, &Vec<T> => slice, &mut [T] => slice_mut, &mut Vec<T> => slice_mut);

/// The arguments of a call from the host: a tuple of up to twelve that are each an [`Argument`].
/// One alone is written `(x,)`.
pub trait Arguments {
    #[doc(hidden)]
    type Words: AsRef<[Word]>;

    #[doc(hidden)]
    fn passed_types(context: &Context) -> Vec<Type>;

    /// `None` unless all are numbers, and the call is a plain one.
    #[doc(hidden)]
    fn call_plain(&self, context: &Context, entry: &Entry, result: Type) -> Option<u64>;

    #[doc(hidden)]
    fn pass<'a>(self, scope: &mut Scope<'_, 'a>) -> Result<Self::Words, Error>
    where
        Self: 'a;
}

macro_rules! arguments {
    ($(($($item:ident $name:ident),*))*) => {$(
        impl<$($item: Argument),*> Arguments for ($($item,)*) {
            type Words = [Word; <[&str]>::len(&[$(stringify!($name)),*])];

            fn passed_types(_context: &Context) -> Vec<Type> {
                vec![$($item::passed_type(_context)),*]
            }

            #[inline(always)]
            fn call_plain(&self, context: &Context, entry: &Entry, result: Type) -> Option<u64> {
                let ($($name,)*) = self;
                context.runtime.call_plain(entry, [$($name.passed_number()?),*], result)
            }

            #[inline(always)]
            fn pass<'a>(self, _scope: &mut Scope<'_, 'a>) -> Result<Self::Words, Error>
            where
                Self: 'a,
            {
                let ($($name,)*) = self;
                Ok([$($name.pass(_scope)?.0),*])
            }
        }
    )*};
}

arguments!(());
for_tuples!(arguments);
