//! Vectors and objects that a host has lent for the length of a call.
//!
//! A lent vector points at the host's memory and has no buffer. A byte of its header says what may
//! be done with it. When the loan ends it is emptied, so no index reaches that memory again.

use std::any::Any;
use std::cell::{Ref, RefCell, RefMut};
use std::marker::PhantomData;
use std::rc::Rc;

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

    /// # Safety
    /// `data` points at `length` elements of a script's array.
    #[doc(hidden)]
    unsafe fn copy_of(data: *const Self, length: usize) -> Vec<Self> {
        // SAFETY: by the caller's promise. A script's `Bool` is a byte that is 0 or 1.
        unsafe { std::slice::from_raw_parts(data, length) }.to_vec()
    }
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

/// A value of a host's type, which a script owns or has on loan.
pub struct HostCell<T>(RefCell<Holding<T>>);

enum Holding<T> {
    Owned(T),
    Shared(*const T),
    Exclusive(*mut T),
    Ended,
}

const IN_USE: &str = "is already borrowed";
const ENDED: &str = "was lent by the host, and the loan has ended";

impl<T> HostCell<T> {
    pub(super) fn owning(value: T) -> Self {
        HostCell(RefCell::new(Holding::Owned(value)))
    }

    /// The error ends a sentence about the value.
    #[inline]
    pub fn borrow(&self) -> Result<Ref<'_, T>, &'static str> {
        let holding = self.0.try_borrow().map_err(|_| IN_USE)?;
        // SAFETY: a pointer is here only during its loan, which cannot end while it is borrowed.
        let value = Ref::filter_map(holding, |holding| unsafe {
            match holding {
                Holding::Owned(value) => Some(value),
                Holding::Shared(value) => value.as_ref(),
                Holding::Exclusive(value) => value.as_ref(),
                Holding::Ended => None,
            }
        });
        value.map_err(|_| ENDED)
    }

    #[inline]
    pub fn borrow_mut(&self) -> Result<RefMut<'_, T>, &'static str> {
        let holding = self.0.try_borrow_mut().map_err(|_| IN_USE)?;
        let value = RefMut::filter_map(holding, |holding| match holding {
            Holding::Owned(value) => Some(value),
            // SAFETY: as in `borrow`, and the cell lets only one have it.
            Holding::Exclusive(value) => unsafe { value.as_mut() },
            Holding::Shared(_) | Holding::Ended => None,
        });
        value
            .map_err(|it| if let Holding::Ended = *it { ENDED } else { "is lent for reading only" })
    }
}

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
    /// An object of a host's type that stands for `value` until the loans end.
    pub fn object<T: Any>(&mut self, ty: Type, value: &'a T) -> Result<Root, Failure> {
        self.lend_object(ty, Holding::Shared(value))
    }

    pub fn object_mut<T: Any>(&mut self, ty: Type, value: &'a mut T) -> Result<Root, Failure> {
        self.lend_object(ty, Holding::Exclusive(value))
    }

    fn lend_object<T: Any>(&mut self, ty: Type, holding: Holding<T>) -> Result<Root, Failure> {
        let cell = Rc::new(HostCell(RefCell::new(holding)));
        let lent = cell.clone();
        self.at_end(move || match lent.0.try_borrow_mut() {
            Ok(mut holding) => *holding = Holding::Ended,
            // A reference would outlive what it points at. The engine's borrows all end sooner.
            Err(_) => std::process::abort(),
        });
        self.runtime.new_host_cell(ty, cell)
    }

    fn at_end(&mut self, end: impl FnOnce() + 'a) {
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
