//! The modes of the atomic opcodes, which stand among their operands as constant symbols.

use crate::code::Operand;
use crate::constant::Const;
use crate::opcode::Op;
use crate::types::{Class, Store, Type};

macro_rules! modes {
    ($($(#[$doc:meta])* $mode:ident { $($(#[$about:meta])* $variant:ident $name:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $mode {
            $($(#[$about])* $variant,)*
        }

        impl $mode {
            /// The name of its symbol.
            pub fn name(self) -> &'static str {
                match self { $($mode::$variant => $name,)* }
            }

            /// The inverse of [`name`](Self::name).
            pub fn from_name(name: &str) -> Option<$mode> {
                match name { $($name => Some($mode::$variant),)* _ => None }
            }

            /// The operand that stands for it.
            pub fn operand(self, store: &Store) -> Operand {
                Const::Symbol(store.symbol(self.name())).into()
            }

            /// The inverse of [`operand`](Self::operand).
            pub fn from_operand(operand: Operand, store: &Store) -> Option<$mode> {
                Self::from_name(store.symbol_text(operand.as_const()?.as_symbol()?))
            }
        }
    )*};
}

modes! {
    /// How an atomic operation is ordered with the other accesses to memory, as in C++.
    Ordering {
        /// Indivisible, and no more. C++ calls it relaxed.
        Monotonic "monotonic",
        /// No later access moves before it.
        Acquire "acquire",
        /// No earlier access moves after it.
        Release "release",
        /// Both of those.
        AcquireRelease "acquire_release",
        /// Both, and every thread sees all such operations in one order.
        SequentiallyConsistent "sequentially_consistent",
    }
    /// With whom an atomic operation synchronises.
    Scope {
        /// Its own thread alone, so it binds the optimiser and costs no barrier.
        SingleThread "singlethread",
        /// Every thread.
        System "system",
    }
    /// What `atomic_modify!` stores, given the old value and its operand.
    Modification {
        /// The operand.
        Swap "swap",
        /// Their sum, which wraps.
        Add "add",
        /// The old value less the operand.
        Sub "sub",
        /// Bitwise and.
        And "and",
        /// Bitwise and, inverted.
        Nand "nand",
        /// Bitwise or.
        Or "or",
        /// Bitwise exclusive or.
        Xor "xor",
        /// The lesser, signed or not as the type is.
        Min "min",
        /// The greater.
        Max "max",
    }
}

impl Ordering {
    /// Whether the opcode takes it. What follows a failed `atomic_replace!` is a load's ordering.
    pub fn suits(self, op: Op) -> bool {
        match op {
            Op::AtomicLoad => !matches!(self, Ordering::Release | Ordering::AcquireRelease),
            Op::AtomicStore => !matches!(self, Ordering::Acquire | Ordering::AcquireRelease),
            Op::Fence => self != Ordering::Monotonic,
            _ => matches!(op, Op::AtomicModify | Op::AtomicReplace),
        }
    }
}

impl Modification {
    /// Whether it works on values of this type.
    pub fn suits(self, ty: Type) -> bool {
        ty.primitive().is_some_and(|primitive| match primitive.class {
            Class::Signed | Class::Unsigned => true,
            Class::Bool => {
                !matches!(self, Modification::Add | Modification::Sub | Modification::Nand)
            }
            Class::Char | Class::Float => self == Modification::Swap,
        })
    }
}
