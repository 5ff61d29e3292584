//! Vectors whose elements a host has lent for the length of a call.
//!
//! A lent vector points at the host's memory and has no buffer. A byte of its header says what may
//! be done with it. When the loan ends it is emptied, so no index reaches that memory again.

use std::marker::PhantomData;

use philia_ir::Type;

use super::errors::{Failure, Thrown};
use super::value::{Value, array};
use super::{Root, Runtime};

/// The byte of the header that holds an array's [`Access`].
pub const ACCESS_OFFSET: u32 = 7;

/// Each allows less than the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[repr(u8)]
pub enum Access {
    /// The array has its elements for itself.
    Resize,
    Write,
    Read,
    Expired,
}

mod sealed {
    pub trait Sealed {}
}

/// A Rust number that a script's vector can hold as it lies in memory.
pub trait Element: sealed::Sealed + Copy + 'static {
    #[doc(hidden)]
    const TYPE: Type;
}

macro_rules! elements {
    ($($rust:ty => $ty:ident),*) => {$(
        impl sealed::Sealed for $rust {}
        impl Element for $rust {
            const TYPE: Type = Type::$ty;
        }
    )*};
}

elements!(bool => BOOL, i8 => INT8, i16 => INT16, i32 => INT32, i64 => INT64, u8 => UINT8, u16 => UINT16,
    u32 => UINT32, u64 => UINT64, f32 => FLOAT32, f64 => FLOAT64);

/// The loans of one call. They end when it is dropped, which [`Runtime::lending`] ensures.
pub struct Loans<'a> {
    runtime: &'a Runtime,
    endings: Vec<Box<dyn FnOnce() + 'a>>,
    /// What is lent must outlive `'a` itself, not some shorter part of it.
    invariant: PhantomData<fn(&'a ()) -> &'a ()>,
}

impl Drop for Loans<'_> {
    #[inline]
    fn drop(&mut self) {
        while let Some(end) = self.endings.pop() {
            end();
        }
    }
}

impl<'a> Loans<'a> {
    /// Runs `end` when the loans end.
    pub fn at_end(&mut self, end: impl FnOnce() + 'a) {
        self.endings.push(Box::new(end));
    }

    pub fn slice<T: Element>(&mut self, elements: &'a [T]) -> Result<Root, Failure> {
        self.lend(T::TYPE, elements.as_ptr() as usize, elements.len(), Access::Read)
    }

    pub fn slice_mut<T: Element>(&mut self, elements: &'a mut [T]) -> Result<Root, Failure> {
        self.lend(T::TYPE, elements.as_mut_ptr() as usize, elements.len(), Access::Write)
    }

    fn lend(
        &mut self,
        element: Type,
        data: usize,
        length: usize,
        access: Access,
    ) -> Result<Root, Failure> {
        let runtime = self.runtime;
        assert!(runtime.options.lends, "compiled code checks loans only if the runtime is told to");
        let root = runtime.entered(|| {
            runtime.collect_if_due()?;
            runtime.new_array(runtime.vector_type(element)?, &[0])
        })?;
        let point = |vector: Value, data: usize, length: usize, access: Access| {
            // SAFETY: these are a vector's words, and the memory is the host's until the loan ends.
            unsafe {
                vector.write(array::DATA, data);
                vector.write(array::LENGTH, length);
                vector.write(ACCESS_OFFSET, access);
            }
        };
        point(root.value(), data, length, access);
        let lent = root.clone();
        self.at_end(move || point(lent.value(), 0, 0, Access::Expired));
        Ok(root)
    }
}

impl Runtime {
    #[inline]
    pub fn lending<'a, R>(&'a self, work: impl FnOnce(&mut Loans<'a>) -> R) -> R {
        work(&mut Loans { runtime: self, endings: Vec::new(), invariant: PhantomData })
    }

    /// Fails unless an array allows this.
    pub(super) fn check_access(&self, array: Value, wanted: Access) -> Result<(), Thrown> {
        // SAFETY: the byte lies in the header.
        match unsafe { array.read::<u8>(ACCESS_OFFSET) } {
            access if access <= wanted as u8 => Ok(()),
            access if access == Access::Write as u8 => {
                Err(self.argument_error("a lent vector cannot be resized or reshaped"))
            }
            access if access == Access::Read as u8 => {
                Err(self.argument_error("the vector is lent for reading only"))
            }
            _ => {
                Err(self.argument_error("the vector was lent by the host, and the loan has ended"))
            }
        }
    }
}
