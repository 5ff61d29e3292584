//! The opcode table: each operation's name, operand count and properties, in one place.
//!
//! Every opcode is total. Given operands that it does not accept, it throws.

/// What an operation may do besides computing its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// The result depends on the operands alone.
    Pure,
    /// It reads memory or makes a new mutable object, and changes nothing.
    Reads,
    /// It may change memory or run any code.
    Writes,
}

/// The group of operations that an opcode is handled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    Arithmetic,
    Ssa,
    Call,
    Object,
    Types,
    Array,
    Global,
    Exception,
    Slot,
    Atomic,
}

const MANY: usize = usize::MAX;

macro_rules! opcodes {
    ($($family:ident {
        $($(#[$doc:meta])* $op:ident $name:literal $least:literal..=$most:tt $effect:ident,)*
    })*) => {
        /// An operation of IRCode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Op {
            $($($(#[$doc])* $op,)*)*
        }

        impl Op {
            /// Every opcode, at the position of its discriminant.
            pub const ALL: &[Op] = &[$($(Op::$op,)*)*];

            /// Its spelling in IR text, and after `Ops.` in the library.
            pub fn name(self) -> &'static str {
                match self { $($(Op::$op => $name,)*)* }
            }

            pub fn from_name(name: &str) -> Option<Op> {
                match name { $($($name => Some(Op::$op),)*)* _ => None }
            }

            /// How many operands it takes.
            pub fn arity(self) -> std::ops::RangeInclusive<usize> {
                match self { $($(Op::$op => $least..=$most,)*)* }
            }

            pub fn effect(self) -> Effect {
                match self { $($(Op::$op => Effect::$effect,)*)* }
            }

            pub fn family(self) -> Family {
                match self { $($(Op::$op => Family::$family,)*)* }
            }
        }
    };
}

opcodes! {
    // Integer operations take `Bool`, `Char` or integers. Both operands have one type, which is
    // the result's; the name, not the type, says whether the bits are signed.
    Arithmetic {
        AddInt "add_int" 2..=2 Pure,
        SubInt "sub_int" 2..=2 Pure,
        MulInt "mul_int" 2..=2 Pure,
        NegInt "neg_int" 1..=1 Pure,
        /// The upper half of the product of two 64-bit integers.
        SignedMulHigh "smul_high_int" 2..=2 Pure,
        UnsignedMulHigh "umul_high_int" 2..=2 Pure,
        /// Throws `DivideError` for a zero divisor and for `typemin` by -1.
        SignedDiv "checked_sdiv_int" 2..=2 Pure,
        UnsignedDiv "checked_udiv_int" 2..=2 Pure,
        /// Throws `DivideError` for a zero divisor.
        SignedRem "checked_srem_int" 2..=2 Pure,
        UnsignedRem "checked_urem_int" 2..=2 Pure,
        AndInt "and_int" 2..=2 Pure,
        OrInt "or_int" 2..=2 Pure,
        XorInt "xor_int" 2..=2 Pure,
        NotInt "not_int" 1..=1 Pure,
        /// A shift's count is any integer, read as unsigned. One past the width shifts all out.
        ShlInt "shl_int" 2..=2 Pure,
        LshrInt "lshr_int" 2..=2 Pure,
        AshrInt "ashr_int" 2..=2 Pure,
        CountOnes "ctpop_int" 1..=1 Pure,
        LeadingZeros "ctlz_int" 1..=1 Pure,
        TrailingZeros "cttz_int" 1..=1 Pure,
        SwapBytes "bswap_int" 1..=1 Pure,
        EqInt "eq_int" 2..=2 Pure,
        NeInt "ne_int" 2..=2 Pure,
        SltInt "slt_int" 2..=2 Pure,
        SleInt "sle_int" 2..=2 Pure,
        UltInt "ult_int" 2..=2 Pure,
        UleInt "ule_int" 2..=2 Pure,
        AddFloat "add_float" 2..=2 Pure,
        SubFloat "sub_float" 2..=2 Pure,
        MulFloat "mul_float" 2..=2 Pure,
        DivFloat "div_float" 2..=2 Pure,
        NegFloat "neg_float" 1..=1 Pure,
        AbsFloat "abs_float" 1..=1 Pure,
        Sqrt "sqrt_llvm" 1..=1 Pure,
        Floor "floor_llvm" 1..=1 Pure,
        Ceil "ceil_llvm" 1..=1 Pure,
        Trunc "trunc_llvm" 1..=1 Pure,
        Rint "rint_llvm" 1..=1 Pure,
        EqFloat "eq_float" 2..=2 Pure,
        NeFloat "ne_float" 2..=2 Pure,
        LtFloat "lt_float" 2..=2 Pure,
        LeFloat "le_float" 2..=2 Pure,
        /// `(T, x)`, as every conversion: the low bits of `x`, which is at least as wide as `T`.
        TruncInt "trunc_int" 2..=2 Pure,
        /// `x` is at most as wide as `T`.
        SextInt "sext_int" 2..=2 Pure,
        ZextInt "zext_int" 2..=2 Pure,
        /// Between numbers and `Char`s of one size, but not to `Bool`.
        Bitcast "bitcast" 2..=2 Pure,
        /// From `Int64`.
        IntToFloat "sitofp" 2..=2 Pure,
        /// To `Int64`, toward zero. It saturates, and NaN gives 0.
        FloatToInt "fptosi" 2..=2 Pure,
        /// From `Float32` to `Float64`.
        FloatExtend "fpext" 2..=2 Pure,
        FloatTrunc "fptrunc" 2..=2 Pure,
    }
    Ssa {
        /// Takes the operand that is paired with the block that control came from.
        Phi "φ" 0..=MANY Pure,
        /// Its operand, at a narrower type that a dominating test has proved.
        Pi "π" 1..=1 Pure,
        /// `(i)`: the value of the method's `i`th `where` variable, from 1. The locals that a
        /// global method captured come after those. It gives `undef` if the call left it open.
        StaticParameter "static_parameter" 1..=1 Pure,
        /// `(x, :name)`: `x`, or throws `UndefVarError` if that is `undef`.
        CheckDefined "check_defined" 2..=2 Pure,
        /// `(x)`: `x`, or throws `TypeError` if that is no `Bool`.
        Condition "condition" 1..=1 Pure,
        /// `(test, a, b)`
        IfElse "ifelse" 3..=3 Pure,
        /// Lets the float sums and products that its innermost loop gathers be done in any order,
        /// as `@simd` does. It gives `nothing`.
        MayReorder "may_reorder" 0..=0 Writes,
    }
    Call {
        /// `(f, arguments...)`, dispatched on the values.
        Call "call" 1..=MANY Writes,
        /// `(instance, parameters...)`, with variable arguments gathered into their tuple.
        Invoke "invoke" 2..=MANY Writes,
        /// `(f, groups...)`: a call with the elements of each group, a tuple or an `Array`.
        Apply "apply" 1..=MANY Writes,
        /// `(:name, arguments...)`: a call of a registered Rust function.
        Native "native" 1..=MANY Writes,
        /// `(:name, arguments...)`: a call of a registered function by C's convention.
        CCall "ccall" 1..=MANY Writes,
        /// `(f, Tuple{...})`: the type that inference finds for such a call.
        ReturnType "return_type" 2..=2 Reads,
    }
    Object {
        Tuple "tuple" 0..=MANY Pure,
        /// `(T, fields...)`. It converts nothing, and trailing fields may be left out if `T` was
        /// declared so.
        New "new" 1..=MANY Reads,
        /// `(T, tuple)`: `new` with the tuple's elements. It also makes named tuples.
        SplatNew "splatnew" 2..=2 Reads,
        /// `(T, captures...)`: `new`, after giving each parameter that `T` lacks the type of one
        /// capture (`Type{X}` for a type `X`).
        NewClosure "new_closure" 1..=MANY Pure,
        /// `(x, :name)` or `(x, position)`
        GetField "getfield" 2..=2 Reads,
        /// `(x, field, value)`. It converts nothing, and gives `value`.
        SetField "setfield!" 3..=3 Writes,
        /// `(x, field)`: false also if there is no such field.
        IsDefined "isdefined" 2..=2 Reads,
        FieldCount "nfields" 1..=1 Pure,
        /// `===`
        Egal "egal" 2..=2 Pure,
        /// `(string)`: its length in bytes.
        StringLength "string_length" 1..=1 Pure,
        /// `(string, i)`: the `UInt8` at `i`, from 1.
        StringByte "string_byte" 2..=2 Pure,
    }
    Types {
        TypeOf "typeof" 1..=1 Pure,
        Isa "isa" 2..=2 Pure,
        /// `<:`
        IsSubtype "issubtype" 2..=2 Pure,
        /// `(x, T)`: `x`, or throws `TypeError`.
        TypeAssert "typeassert" 2..=2 Pure,
        /// `(T, parameters...)`: `T{parameters...}`, for `Tuple`, `Union` and `Vararg` too.
        ApplyType "apply_type" 1..=MANY Pure,
        /// `(T, field)`
        FieldType "fieldtype" 2..=2 Pure,
        /// `(:name, lower, upper)`: a new `TypeVar`.
        TypeVar "typevar" 3..=3 Reads,
        /// `(variable, body)`: `body where variable`.
        Where "where" 2..=2 Pure,
    }
    Array {
        /// `(Array{T,N}, N sizes...)`. Every byte is zero, so references are unassigned.
        ArrayNew "array_new" 1..=MANY Reads,
        ArrayLength "arraylen" 1..=1 Reads,
        /// `(array, dimension)`: 1 past the last dimension.
        ArraySize "arraysize" 2..=2 Reads,
        /// `(array, indices...)`: one linear index, or one for each dimension.
        ArrayRef "arrayref" 2..=MANY Reads,
        /// `(array, value, indices...)`. It converts nothing, and gives `nothing`.
        ArraySet "arrayset" 3..=MANY Writes,
        /// `(vector, count)`: adds elements at the end, in amortised constant time each.
        ArrayGrow "array_grow" 2..=2 Writes,
        /// `(vector, count)`: drops elements from the end.
        ArrayShrink "array_shrink" 2..=2 Writes,
    }
    Global {
        /// `(module, :name)`
        GetGlobal "getglobal" 2..=2 Reads,
        /// `(module, :name, value)`. It converts nothing, and gives `value`.
        SetGlobal "setglobal!" 3..=3 Writes,
        IsDefinedGlobal "isdefinedglobal" 2..=2 Reads,
        /// `(module, :name)`: the global's declared type, or `Any`.
        BindingType "binding_type" 2..=2 Reads,
        /// `(i, types, variables, captures)`: adds a method whose body is `nested[i]`, from 0.
        /// The other operands are tuples; `types` starts with the callee's and may end in a
        /// `Vararg`. Only the interpreter runs it.
        DefineMethod "define_method" 4..=4 Writes,
    }
    Exception {
        Throw "throw" 1..=1 Writes,
        /// `throw` that keeps the exception's backtrace.
        Rethrow "rethrow" 1..=1 Writes,
        /// At the start of a handler: the exception in flight, which becomes the current one.
        Caught "caught" 0..=0 Writes,
        /// The exception that the innermost running handler caught, or `undef`.
        CurrentException "current_exception" 0..=0 Reads,
        /// `(x)`: on leaving a handler, makes `x`, from `current_exception`, current again.
        RestoreException "restore_exception" 1..=1 Writes,
    }
    Slot {
        /// `(T, value)`: a place in the frame that holds a `T`, and `value` at first. It serves
        /// only as the first operand of `load` and `store!`.
        Slot "slot" 2..=2 Reads,
        /// `(slot)`
        Load "load" 1..=1 Reads,
        /// `(slot, value)`. It converts nothing, and gives `nothing`.
        Store "store!" 2..=2 Writes,
    }
    // `(x, place)` is a field of a mutable struct, or an element of an array by its linear index,
    // and holds a number, `Bool` or `Char`. Even a load counts as a write, so that no access to
    // memory is moved past it.
    Atomic {
        /// `(x, place, :ordering, :scope)`
        AtomicLoad "atomic_load" 4..=4 Writes,
        /// `(x, place, value, :ordering, :scope)`. It gives `nothing`.
        AtomicStore "atomic_store!" 5..=5 Writes,
        /// `(x, place, value, :modification, :ordering, :scope)`. It gives the old value.
        AtomicModify "atomic_modify!" 6..=6 Writes,
        /// `(x, place, expected, value, :failure_ordering, :ordering, :scope)`: compare and swap,
        /// by bits. It gives the old value and whether that was replaced.
        AtomicReplace "atomic_replace!" 7..=7 Writes,
        /// `(:ordering, :scope)`
        Fence "fence" 2..=2 Writes,
    }
}

impl Op {
    /// Whether it computes with floats, and so obeys fast-math flags.
    pub fn is_float_arithmetic(self) -> bool {
        use Op::*;
        matches!(self, AddFloat | SubFloat | MulFloat | DivFloat | NegFloat | AbsFloat | Sqrt)
            || matches!(self, Floor | Ceil | Trunc | Rint | EqFloat | NeFloat | LtFloat | LeFloat)
    }

    /// Whether it calls its first operand with the others.
    pub fn is_call(self) -> bool {
        self.family() == Family::Call && self != Op::ReturnType
    }
}
