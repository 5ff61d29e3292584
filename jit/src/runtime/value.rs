//! A pointer to a heap object, and the layouts of the objects that the runtime itself defines.

use std::ptr::NonNull;

use philia_ir::Type;

/// Every object starts with a word that holds its type's number and the collector's flags.
pub const HEADER_SIZE: u32 = 8;

/// A string is its length and then its bytes.
pub mod string {
    pub const LENGTH: u32 = 8;
    pub const BYTES: u32 = 16;
}

/// An array points into a buffer, which reshaped arrays share.
pub mod array {
    pub const DATA: u32 = 8;
    pub const LENGTH: u32 = 16;
    /// Null while there are no bytes to hold.
    pub const BUFFER: u32 = 24;
    /// Of a vector: how many elements fit from `DATA` on.
    pub const CAPACITY: u32 = 32;
    /// Of any other array: its size in each dimension.
    pub const SIZES: u32 = 32;
}

/// The collector traces all of a buffer, so references outside any array's range are null.
pub mod buffer {
    pub const ELEMENT_TYPE: u32 = 8;
    pub const CAPACITY: u32 = 16;
    pub const ELEMENTS: u32 = 24;
}

/// A boxed value.
///
/// It points at a live object. That stays true while it is a root or can be reached from one, and
/// otherwise until the next safepoint: the heap never collects inside an allocation by Rust code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(NonNull<u8>);

impl Value {
    /// # Safety
    /// `address` is null or that of a live object.
    pub unsafe fn from_address(address: usize) -> Option<Value> {
        NonNull::new(address as *mut u8).map(Value)
    }

    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline]
    pub fn ty(self) -> Type {
        // SAFETY: every object has a header.
        Type::from_index(unsafe { self.read::<u32>(0) } as usize)
    }

    pub fn at(self, offset: u32) -> *mut u8 {
        self.0.as_ptr().wrapping_add(offset as usize)
    }

    /// # Safety
    /// The object's layout has an initialised `T` at `offset`.
    pub unsafe fn read<T>(self, offset: u32) -> T {
        // SAFETY: by the caller's promise.
        unsafe { self.at(offset).cast::<T>().read() }
    }

    /// # Safety
    /// The object's layout has a `T` at `offset`. A reference needs the write barrier too.
    pub unsafe fn write<T>(self, offset: u32, value: T) {
        // SAFETY: by the caller's promise.
        unsafe { self.at(offset).cast::<T>().write(value) }
    }

    /// The bits of a number, `Bool` or `Char`.
    pub fn bits(self) -> Option<u64> {
        let width = self.ty().primitive()?.bits;
        // SAFETY: no cell is smaller than a header and a word. The mask drops what was not stored.
        Some(unsafe { self.read::<u64>(HEADER_SIZE) } & (u64::MAX >> (64 - width)))
    }

    pub fn as_int(self) -> Option<i64> {
        self.bits().filter(|_| self.ty() == Type::INT64).map(|bits| bits as i64)
    }

    pub fn as_bool(self) -> Option<bool> {
        self.bits().filter(|_| self.ty() == Type::BOOL).map(|bits| bits != 0)
    }

    /// The number of the type, symbol or module that the object stands for.
    fn number(self, stands_for: bool) -> Option<usize> {
        // SAFETY: these objects hold their number after the header.
        stands_for.then(|| unsafe { self.read::<usize>(HEADER_SIZE) })
    }

    /// A type, `TypeVar` or `Vararg`.
    pub fn as_type(self) -> Option<Type> {
        let ty = self.ty();
        self.number(ty.is_kind() || ty == Type::TYPE_VAR || ty == Type::TYPEOF_VARARG)
            .map(Type::from_index)
    }

    pub fn as_symbol(self) -> Option<philia_ir::Symbol> {
        self.number(self.ty() == Type::SYMBOL).map(philia_ir::Symbol::from_index)
    }

    pub fn as_module(self) -> Option<philia_ir::Module> {
        self.number(self.ty() == Type::MODULE).map(philia_ir::Module::from_index)
    }

    pub fn as_string(&self) -> Option<&[u8]> {
        // SAFETY: a string holds as many bytes as its length says, and never changes.
        (self.ty() == Type::STRING).then(|| unsafe {
            std::slice::from_raw_parts(self.at(string::BYTES), self.read(string::LENGTH))
        })
    }
}
