//! Rust types whose values scripts hold.

use std::any::TypeId;
use std::collections::HashMap;
use std::marker::PhantomData;

use philia_ir::{Op, Symbol, Type};
use philia_jit::HostCell;

use super::host_functions::Outcome;
use super::methods::Registered;
use super::{AsContext, Context, FromValue, HostFunction, IntoValue, Value};
use crate::error::Error;

/// A Rust type that scripts know as an opaque type of their own. [`host_type!`](crate::host_type)
/// implements it, and [`Engine::register_type`](crate::Engine::register_type) gives it methods.
///
/// A value that is moved to a script is dropped when it is collected, or with the engine. One that
/// is `Clone` can be converted back.
pub trait HostType: Send + Sized + 'static {
    /// What scripts call the type.
    const NAME: &'static str;
}

/// Makes a type a [`HostType`], and references to it an [`Argument`](crate::Argument).
///
/// ```
/// struct Counter(u32);
/// philia::host_type!(Counter);
///
/// struct Grid<T>(Vec<T>);
/// philia::host_type!(Grid<f64> as "FloatGrid");
/// ```
#[macro_export]
macro_rules! host_type {
    ($rust:ident) => {
        $crate::host_type!($rust as ::core::stringify!($rust));
    };
    ($rust:ty as $name:expr) => {
        impl $crate::HostType for $rust {
            const NAME: &'static str = $name;
        }
        $crate::host_type!(@lend &$rust, $rust, lend_object);
        $crate::host_type!(@lend &mut $rust, $rust, lend_object_mut);
    };
    (@lend $reference:ty, $rust:ty, $lend:ident) => {
        impl $crate::Argument for $reference {
            fn passed_type(context: &$crate::Context) -> $crate::ScriptType {
                <$rust as $crate::IntoValue>::made_type(context)
            }

            fn pass<'a>(
                self,
                scope: &mut $crate::Scope<'_, 'a>,
            ) -> ::core::result::Result<$crate::Value, $crate::Error>
            where
                Self: 'a,
            {
                scope.$lend::<$rust>(self)
            }
        }
    };
}

#[derive(Default)]
struct HostTypes {
    declared: HashMap<TypeId, Type>,
    getters: HashMap<Type, Vec<(Symbol, Registered)>>,
    setters: HashMap<Type, Vec<(Symbol, Registered)>>,
}

/// The script's type for `T`, which is declared when it is first needed.
pub(super) fn host_type_of<T: HostType>(context: &Context) -> Type {
    let runtime = context.runtime;
    let declare = || runtime.declare_host_type(runtime.store().symbol(T::NAME));
    *runtime.state::<HostTypes>().declared.entry(TypeId::of::<T>()).or_insert_with(declare)
}

#[cold]
pub(super) fn borrowing_error<T: HostType>(complaint: &str) -> Error {
    Error::conversion(format!("the {} {complaint}", T::NAME))
}

impl<T: HostType> IntoValue for T {
    fn into_value(self, context: &mut Context) -> Result<Value, Error> {
        context.given(context.runtime.new_host_object(host_type_of::<T>(context), self))
    }

    fn made_type(context: &Context) -> Type {
        host_type_of::<T>(context)
    }
}

impl<T: HostType + Clone> FromValue for T {
    fn from_value(value: Value, context: &mut Context) -> Result<T, Error> {
        value.borrow(context, T::clone)
    }

    fn accepted_type(context: &Context) -> Type {
        host_type_of::<T>(context)
    }
}

impl Value {
    /// Shows `read` the Rust value that this object holds.
    pub fn borrow<T: HostType, R>(
        &self,
        engine: &mut impl AsContext,
        read: impl FnOnce(&T) -> R,
    ) -> Result<R, Error> {
        self.with_cell(engine, |cell| Ok(read(&*cell.borrow()?)))
    }

    /// Lets `change` change the Rust value that this object holds.
    pub fn borrow_mut<T: HostType, R>(
        &self,
        engine: &mut impl AsContext,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R, Error> {
        self.with_cell(engine, |cell| Ok(change(&mut *cell.borrow_mut()?)))
    }

    fn with_cell<T: HostType, R>(
        &self,
        engine: &mut impl AsContext,
        access: impl FnOnce(&HostCell<T>) -> Result<R, &'static str>,
    ) -> Result<R, Error> {
        let context = engine.context()?;
        let root = context.root(self)?;
        let cell = context.runtime.host_cell(&root).ok_or_else(|| context.mismatch::<T>(self))?;
        access(cell).map_err(borrowing_error::<T>)
    }
}

/// Gives a [`HostType`] its methods and properties. See
/// [`Engine::register_type`](crate::Engine::register_type).
pub struct TypeBuilder<'a, T> {
    /// `None` for an engine that could not start, which every run reports.
    context: Option<Context<'a>>,
    of: PhantomData<fn(T)>,
}

impl<'a, T: HostType> TypeBuilder<'a, T> {
    pub(crate) fn new(context: Option<Context<'a>>) -> Self {
        TypeBuilder { context, of: PhantomData }.with(|context| _ = host_type_of::<T>(context))
    }

    /// Adds a method to the type itself, which scripts call as `Name(arguments...)`.
    pub fn constructor<M>(self, function: impl HostFunction<M>) -> Self {
        self.method(T::NAME, function)
    }

    /// As [`Engine::register_fn`](crate::Engine::register_fn). Scripts call it as `name(object, ...)`.
    pub fn method<M>(self, name: &str, function: impl HostFunction<M>) -> Self {
        self.with(|context| context.register_function(name, function))
    }

    /// Lets scripts read `object.name`. `get` returns what a [`HostFunction`] may.
    pub fn property<R: Outcome>(self, name: &str, get: impl Fn(&T) -> R + Send + 'static) -> Self {
        self.with(|context| {
            let (ty, getter) =
                (host_type_of::<T>(context), context.register(move |it: &T| get(it)));
            let all =
                add_accessor(context, |types| types.getters.entry(ty).or_default(), name, getter);
            context.define_properties("getproperty", &[ty, Type::SYMBOL], &all, Op::GetField);
            context.define_property_names(ty, all.iter().map(|&(name, _)| name));
        })
    }

    /// Lets scripts assign `object.name = value`. `set` may return a `Result`.
    pub fn setter<V: FromValue, R: Outcome>(
        self,
        name: &str,
        set: impl Fn(&mut T, V) -> R + Send + 'static,
    ) -> Self {
        self.with(|context| {
            let setter = context.register(move |it: &mut T, value: V| set(it, value));
            let ty = host_type_of::<T>(context);
            let all =
                add_accessor(context, |types| types.setters.entry(ty).or_default(), name, setter);
            context.define_properties(
                "setproperty!",
                &[ty, Type::SYMBOL, Type::ANY],
                &all,
                Op::SetField,
            );
        })
    }

    fn with(self, work: impl FnOnce(&Context)) -> Self {
        if let Some(context) = &self.context {
            context.runtime.on_stack(|| work(context));
        }
        self
    }
}

/// Gives the list with the new accessor, which replaces any of its name.
fn add_accessor(
    context: &Context,
    list: impl FnOnce(&mut HostTypes) -> &mut Vec<(Symbol, Registered)>,
    name: &str,
    accessor: Registered,
) -> Vec<(Symbol, Registered)> {
    let name = context.runtime.store().symbol(name);
    let mut types = context.runtime.state::<HostTypes>();
    let list = list(&mut types);
    list.retain(|&(other, _)| other != name);
    list.push((name, accessor));
    list.clone()
}
