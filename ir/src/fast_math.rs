//! Fast-math flags: what an operation on floats lets the optimiser assume or change.

use std::fmt;
use std::ops::{BitAnd, BitOr};

use crate::code::{IRCode, Operand};
use crate::constant::Module;
use crate::types::{Kind, Store, Type};

/// A set of fast-math flags, named as LLVM's are.
///
/// A broken assumption gives some float or `Bool`, and never undefined behaviour.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FastMath(pub(crate) u8);

impl FastMath {
    /// IEEE 754 arithmetic, exactly as written.
    pub const NONE: FastMath = FastMath(0);
    /// `nnan`: no operand or result is NaN.
    pub const NO_NANS: FastMath = FastMath(1);
    /// `ninf`: no operand or result is infinite.
    pub const NO_INFINITIES: FastMath = FastMath(1 << 1);
    /// `nsz`: the sign of a zero does not matter.
    pub const NO_SIGNED_ZEROS: FastMath = FastMath(1 << 2);
    /// `arcp`: a division may become a multiplication by the reciprocal.
    pub const RECIPROCAL: FastMath = FastMath(1 << 3);
    /// `contract`: a product and a sum may be rounded once.
    pub const CONTRACT: FastMath = FastMath(1 << 4);
    /// `afn`: a function such as `sqrt` may be taken as the exact one of mathematics.
    pub const APPROXIMATE_FUNCTIONS: FastMath = FastMath(1 << 5);
    /// `reassoc`: sums and products may be regrouped.
    pub const REASSOCIATE: FastMath = FastMath(1 << 6);
    /// `fast`: every flag, which is what `@fastmath` sets.
    pub const ALL: FastMath = FastMath(0x7f);

    const NAMES: [&str; 7] = ["nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];

    /// The flags that one word of IR text stands for.
    pub fn from_name(name: &str) -> Option<FastMath> {
        let bit = Self::NAMES.iter().position(|&each| each == name);
        if name == "fast" { Some(Self::ALL) } else { bit.map(|bit| FastMath(1 << bit)) }
    }

    /// Whether every one of `flags` is set.
    pub fn contains(self, flags: FastMath) -> bool {
        self & flags == flags
    }

    /// Whether no flag is set.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }
}

impl IRCode {
    /// The flags that a call with these parameters gives to what is inlined from it. The methods
    /// of other types than numbers may need exact arithmetic, and get none.
    pub(crate) fn fast_math_handed_on(
        &self,
        flags: FastMath,
        parameters: &[Operand],
        store: &Store,
    ) -> FastMath {
        let is_number = |ty: &Type| ty.primitive().is_some();
        // `literal_pow` also takes `^` and a `Val`.
        let is_library_tag = |ty| {
            let home = store.name_of(ty).map(|name| store.definition(name).module);
            store.singleton(ty).is_some() && home == Some(Module::BASE)
        };
        // Variable arguments may have been gathered.
        let holds_numbers = |&operand: &Operand| {
            let ty = self.type_of(operand, store);
            is_number(&ty)
                || is_library_tag(ty)
                || matches!(store.kind(ty), Kind::Tuple(elements) if elements.iter().all(is_number))
        };
        let is_handed_on = !flags.is_empty() && parameters[1..].iter().all(holds_numbers);
        if is_handed_on { flags } else { FastMath::NONE }
    }
}

impl BitOr for FastMath {
    type Output = FastMath;

    fn bitor(self, other: FastMath) -> FastMath {
        FastMath(self.0 | other.0)
    }
}

impl BitAnd for FastMath {
    type Output = FastMath;

    fn bitand(self, other: FastMath) -> FastMath {
        FastMath(self.0 & other.0)
    }
}

/// The words of IR text, with spaces between them.
impl fmt::Display for FastMath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if *self == Self::ALL {
            return out.write_str("fast");
        }
        let set = Self::NAMES.iter().enumerate().filter(|&(bit, _)| self.0 >> bit & 1 == 1);
        out.write_str(&set.map(|(_, name)| *name).collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Debug for FastMath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "FastMath({self})")
    }
}
