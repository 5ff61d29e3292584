//! Loans that last for several calls.

use std::ops::{Deref, DerefMut};

use philia_jit::{Loans, Word};

use super::context::sealed::Sealed;
use super::host_types::host_type_of;
use super::{Argument, AsContext, Context, HostType, Value};
use crate::error::Error;

/// An engine to which things can be lent, for as long as [`Engine::scope`](crate::Engine::scope)
/// lasts. It has the methods of [`Context`].
pub struct Scope<'s, 'a> {
    context: Context<'a>,
    pub(super) loans: &'s mut Loans<'a>,
}

impl<'a> Scope<'_, 'a> {
    /// Makes a value that stands for a slice or a host's object until the scope ends. See
    /// [`Argument`].
    pub fn lend(&mut self, reference: impl Argument + 'a) -> Result<Value, Error> {
        reference.pass(self)
    }

    #[doc(hidden)]
    pub fn lend_object<T: HostType>(&mut self, value: &'a T) -> Result<Value, Error> {
        let lent = self.loans.object(host_type_of::<T>(&self.context), value);
        self.checked(lent).map(|root| Value(Word::Object(root)))
    }

    #[doc(hidden)]
    pub fn lend_object_mut<T: HostType>(&mut self, value: &'a mut T) -> Result<Value, Error> {
        let lent = self.loans.object_mut(host_type_of::<T>(&self.context), value);
        self.checked(lent).map(|root| Value(Word::Object(root)))
    }
}

impl<'c> Context<'c> {
    /// As [`Engine::scope`](crate::Engine::scope).
    #[inline(always)]
    pub fn scope<'a, R>(
        &mut self,
        work: impl FnOnce(&mut Scope<'_, 'a>) -> Result<R, Error>,
    ) -> Result<R, Error>
    where
        'c: 'a,
    {
        let runtime = self.runtime;
        runtime.lending(|loans| work(&mut Scope { context: Context { runtime }, loans }))
    }
}

impl<'a> Deref for Scope<'_, 'a> {
    type Target = Context<'a>;

    #[inline]
    fn deref(&self) -> &Context<'a> {
        &self.context
    }
}

impl DerefMut for Scope<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.context
    }
}

impl AsContext for Scope<'_, '_> {}

impl Sealed for Scope<'_, '_> {
    #[inline]
    fn context(&mut self) -> Result<Context<'_>, Error> {
        Ok(Context { runtime: self.context.runtime })
    }
}
