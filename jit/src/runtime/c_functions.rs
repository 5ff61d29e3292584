//! The functions that `ccall` may name. IR cannot spell an address or a C signature: both come
//! from the type of a Rust function pointer, so no call can go wrong.

use philia_ir::{Effect, NativeSignature, Symbol, Type};

use super::Runtime;
use super::boxing::Words;
use super::errors::Thrown;
use super::value::Value;

mod sealed {
    /// A number or `bool`; as a result, also `()`.
    pub trait CType {
        const TYPE: philia_ir::Type;

        fn to_word(self) -> u64;
    }

    pub trait CArgument: CType {
        fn from_word(word: u64) -> Self;
    }

    pub trait Described {
        fn describe(self) -> super::Registered;
    }
}

use sealed::{CArgument, CType, Described};

/// An `extern "C" fn` of up to twelve numbers or `bool`s, which gives one or nothing.
pub trait CFunction: Described {}

#[derive(Clone, Copy)]
pub struct Registered {
    pub(crate) address: usize,
    pub(crate) signature: NativeSignature<'static>,
    /// Takes `address`, and a word for each parameter.
    call: unsafe fn(usize, &[u64]) -> u64,
}

macro_rules! c_types {
    ($($rust:ty => $ty:ident, |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl CType for $rust {
            const TYPE: Type = Type::$ty;

            fn to_word(self) -> u64 {
                let $value = self;
                $to.into()
            }
        }

        impl CArgument for $rust {
            fn from_word($word: u64) -> Self {
                $from
            }
        }
    )*};
}

c_types! {
    bool => BOOL, |word| word != 0, |value| value;
    i8 => INT8, |word| word as i8, |value| value.cast_unsigned();
    i16 => INT16, |word| word as i16, |value| value.cast_unsigned();
    i32 => INT32, |word| word as i32, |value| value.cast_unsigned();
    i64 => INT64, |word| word as i64, |value| value.cast_unsigned();
    u8 => UINT8, |word| word as u8, |value| value;
    u16 => UINT16, |word| word as u16, |value| value;
    u32 => UINT32, |word| word as u32, |value| value;
    u64 => UINT64, |word| word, |value| value;
    f32 => FLOAT32, |word| f32::from_bits(word as u32), |value| value.to_bits();
    f64 => FLOAT64, |word| f64::from_bits(word), |value| value.to_bits();
}

impl CType for () {
    const TYPE: Type = Type::NOTHING;

    fn to_word(self) -> u64 {
        0
    }
}

/// For these parameters, and for each shorter list.
macro_rules! c_functions {
    (@one $($parameter:ident)*) => {
        impl<$($parameter: CArgument,)* R: CType> CFunction for extern "C" fn($($parameter),*) -> R {}

        impl<$($parameter: CArgument,)* R: CType> Described for extern "C" fn($($parameter),*) -> R {
            fn describe(self) -> Registered {
                let parameters = const { &[$($parameter::TYPE),*] };
                Registered {
                    address: self as usize,
                    signature: NativeSignature { parameters, result: R::TYPE, effect: Effect::Writes },
                    call: |address, _words| {
                        // SAFETY: the address was taken from a pointer of this type.
                        let function = unsafe { std::mem::transmute::<usize, Self>(address) };
                        let mut _words = _words.iter().copied();
                        function($($parameter::from_word(_words.next().unwrap_or(0))),*).to_word()
                    },
                }
            }
        }
    };
    () => { c_functions!(@one); };
    ($first:ident $($rest:ident)*) => {
        c_functions!(@one $first $($rest)*);
        c_functions!($($rest)*);
    };
}

c_functions!(A B C D E F G H I J K L);

impl Runtime {
    /// Lets `ccall` call `function` by this name. Compiled code relies on a name's meaning, so one
    /// that is taken keeps it, and the answer is `false`.
    #[must_use]
    pub fn register_c(&self, name: &str, function: impl CFunction) -> bool {
        let mut known = self.c_functions.borrow_mut();
        known.try_insert(self.store.symbol(name), function.describe()).is_ok()
    }

    pub(crate) fn find_c_function(&self, name: Symbol) -> Option<Registered> {
        self.c_functions.borrow().get(&name).copied()
    }

    pub(super) fn call_c(&self, name: Value, arguments: &[Value]) -> Result<Value, Thrown> {
        let function = name.as_symbol().and_then(|name| self.find_c_function(name));
        let Some(Registered { address, signature, call }) =
            function.filter(|it| it.signature.parameters.len() == arguments.len())
        else {
            let name = self.store.display_const(self.constant(name));
            return Err(
                self.error(&format!("no C function {name} takes {} arguments", arguments.len()))
            );
        };
        let mut words = Words::new();
        for (&argument, &ty) in arguments.iter().zip(signature.parameters) {
            self.expect("ccall", ty, argument)?;
            words.extend(argument.bits());
        }
        // SAFETY: the two were registered together.
        let result = unsafe { call(address, &words) };
        Ok(if signature.result == Type::NOTHING {
            self.nothing()
        } else {
            self.box_bits(signature.result, result)
        })
    }
}
