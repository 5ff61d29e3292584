//! Rust closures that scripts call.

use std::any::Any;
use std::cell::{Ref, RefMut};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use philia_ir::Type;
use philia_jit::{Call, Cause, Thrown};

use super::collections::for_tuples;
use super::host_types::{borrowing_error, host_type_of};
use super::{Context, FromValue, HostType, IntoValue, Value};
use crate::error::{Error, ErrorKind};

/// A closure or function that can be registered. `Marker` is inferred.
///
/// It may take `&mut` [`Context`] first, and then up to twelve parameters that are each
/// [`FromValue`], `&str`, `&[T]` (a copy), or `&T` or `&mut T` of a [`HostType`].
///
/// It returns something that is [`IntoValue`], or a `Result` of that. An `Err` is thrown as an
/// `ErrorException` with its text, except that a script's own exception, in an [`Error`], goes on
/// as itself. A panic ends the run with [`ErrorKind::Panic`].
pub trait HostFunction<Marker>: Send + 'static {
    #[doc(hidden)]
    fn signature(context: &Context) -> Signature;

    #[doc(hidden)]
    fn invoke(&self, call: &Call) -> Result<Value, Error>;
}

#[derive(Clone)]
pub struct Signature {
    /// The exact and the accepted type of each.
    pub parameters: Vec<(Type, Type)>,
    pub result: Type,
}

/// A parameter is first held, which converts or borrows the argument, and then given.
pub trait Parameter<Marker> {
    type Held<'call>;
    type Given<'held>;

    fn types(context: &Context) -> (Type, Type);
    fn hold<'call>(call: &'call Call, position: usize) -> Result<Self::Held<'call>, Error>;
    fn give<'held>(held: &'held mut Self::Held<'_>) -> Self::Given<'held>;
}

pub struct Converted;
pub struct Borrowed;

#[inline(always)]
fn converted<T: FromValue>(call: &Call, position: usize) -> Result<T, Error> {
    T::from_value(Value(call.word(position)), &mut Context { runtime: call.runtime() })
}

impl<T: FromValue> Parameter<Converted> for T {
    type Held<'call> = Option<T>;
    type Given<'held> = T;

    fn types(context: &Context) -> (Type, Type) {
        (T::exact_type(context), T::accepted_type(context))
    }

    #[inline(always)]
    fn hold(call: &Call, position: usize) -> Result<Option<T>, Error> {
        converted(call, position).map(Some)
    }

    #[inline(always)]
    fn give<'held>(held: &'held mut Self::Held<'_>) -> Self::Given<'held> {
        held.take().expect("it is given once")
    }
}

macro_rules! copies {
    ($(<$($item:ident)?> $slice:ty => $owned:ty;)*) => {$(
        impl<$($item: FromValue + 'static)?> Parameter<Borrowed> for &$slice {
            type Held<'call> = $owned;
            type Given<'held> = &'held $slice;

            fn types(context: &Context) -> (Type, Type) {
                <$owned as Parameter<Converted>>::types(context)
            }

            fn hold(call: &Call, position: usize) -> Result<$owned, Error> {
                converted(call, position)
            }

            fn give<'held>(held: &'held mut Self::Held<'_>) -> Self::Given<'held> {
                held
            }
        }
    )*};
}

copies! {
    <> str => String;
    <T> [T] => Vec<T>;
}

macro_rules! references {
    ($($guard:ident $borrow:ident $($mutable:ident)?;)*) => {$(
        impl<T: HostType> Parameter<Borrowed> for &$($mutable)? T {
            type Held<'call> = $guard<'call, T>;
            type Given<'held> = &'held $($mutable)? T;

            fn types(context: &Context) -> (Type, Type) {
                (host_type_of::<T>(context), host_type_of::<T>(context))
            }

            #[inline]
            fn hold<'call>(call: &'call Call, position: usize) -> Result<Self::Held<'call>, Error> {
                let cell = call.host_cell::<T>(position).expect("the parameter has this type");
                cell.$borrow().map_err(borrowing_error::<T>)
            }

            #[inline]
            fn give<'held>(held: &'held mut Self::Held<'_>) -> Self::Given<'held> {
                held
            }
        }
    )*};
}

references! {
    Ref borrow;
    RefMut borrow_mut mut;
}

/// What a host function returns.
pub trait Outcome {
    type Success: IntoValue;

    fn into_result(self) -> Result<Self::Success, Error>;
}

impl<T: IntoValue> Outcome for T {
    type Success = T;

    #[inline(always)]
    fn into_result(self) -> Result<T, Error> {
        Ok(self)
    }
}

impl<T: IntoValue, E: Display + 'static> Outcome for Result<T, E> {
    type Success = T;

    #[inline(always)]
    fn into_result(self) -> Result<T, Error> {
        self.map_err(host_error)
    }
}

/// Finds an error of ours, also in the boxes that `?` puts it in.
#[cold]
fn host_error<E: Display + 'static>(error: E) -> Error {
    type Boxed = Box<dyn std::error::Error>;
    type Sendable = Box<dyn std::error::Error + Send + Sync>;
    let message = error.to_string();
    let error: Box<dyn Any> = Box::new(error);
    let ours = error.downcast::<Error>().or_else(|error| match error.downcast::<Sendable>() {
        Ok(boxed) => boxed.downcast().map_err(drop),
        Err(error) => error.downcast::<Boxed>().map_err(drop)?.downcast().map_err(drop),
    });
    ours.map_or_else(|()| Error::plain(ErrorKind::Exception, message), |error| *error)
}

pub struct WithContext;

macro_rules! functions {
    ($(($($item:ident $name:ident),*))*) => {$(
        functions!(@one (), [], $($item $name),*);
        functions!(@one WithContext, [context: &mut Context], $($item $name),*);
    )*};
    (@one $kind:ty, [$($context:ident: $context_type:ty)?], $($item:ident $name:ident),*) => {
        // The first bound on the closure infers the parameters' types, and the second makes it
        // take references of any lifetime. The names of the arguments serve as their markers.
        #[allow(non_camel_case_types, clippy::too_many_arguments)]
        impl<Closure, Returned: Outcome, $($item: Parameter<$name>, $name),*>
            HostFunction<($kind, Returned, $(($item, $name)),*)> for Closure
        where
            Closure: Fn($($context_type,)? $($item),*) -> Returned + Send + 'static,
            Closure: for<'held> Fn($($context_type,)? $($item::Given<'held>),*) -> Returned,
        {
            fn signature(context: &Context) -> Signature {
                let parameters = vec![$($item::types(context)),*];
                Signature { parameters, result: Returned::Success::made_type(context) }
            }

            #[inline(always)]
            fn invoke(&self, call: &Call) -> Result<Value, Error> {
                #[inline(always)]
                fn second<Returned, $($item),*>(
                    closure: &impl Fn($($context_type,)? $($item),*) -> Returned,
                    $($context: $context_type,)?
                    $($name: $item),*
                ) -> Returned {
                    closure($($context,)? $($name),*)
                }
                let mut _positions = 0..;
                $(let mut $name = $item::hold(call, _positions.next().unwrap_or(0))?;)*
                let runtime = call.runtime();
                $(let $context = &mut Context { runtime };)?
                let returned = second(self, $($context,)? $($item::give(&mut $name)),*);
                $(drop($name);)*
                Context { runtime }.value(returned.into_result()?)
            }
        }
    };
}

functions!(());
for_tuples!(functions);

/// The closure as the runtime calls it.
pub(super) fn native<M>(function: impl HostFunction<M>) -> philia_jit::Closure {
    Box::new(move |call| {
        // What the script has printed comes before what the closure prints.
        let invoke =
            || Context { runtime: call.runtime() }.flush().and_then(|()| function.invoke(call));
        match catch_unwind(AssertUnwindSafe(invoke)) {
            Ok(Ok(value)) => Ok(call.reply_with(value.0)),
            Ok(Err(error)) => Err(throw(call, error)),
            Err(payload) => Err(panicked(call, payload)),
        }
    })
}

#[cold]
fn throw(call: &Call, mut error: Error) -> Thrown {
    match error.take_failure(call.runtime()) {
        Some(failure) => call.runtime().resume(failure),
        None if error.kind() == ErrorKind::Conversion => call.argument_error(error.message()),
        None => call.error(error.message()),
    }
}

#[cold]
fn panicked(call: &Call, payload: Box<dyn Any + Send>) -> Thrown {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    call.halt(Cause::Panic(format!("a host function panicked: {text}")))
}
