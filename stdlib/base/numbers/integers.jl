# The machine integers and `Bool`: arithmetic that wraps, exact comparison, and conversion.
#
# `Int` has methods of its own, which cost the least to look up and to compile.

typemin(::Type{Int8}) = Ops.bitcast(Int8, 0x80)
typemin(::Type{Int16}) = Ops.bitcast(Int16, 0x8000)
typemin(::Type{Int32}) = Ops.bitcast(Int32, 0x80000000)
typemin(::Type{Int64}) = Ops.bitcast(Int64, 0x8000000000000000)
typemax(::Type{Int8}) = Ops.bitcast(Int8, 0x7f)
typemax(::Type{Int16}) = Ops.bitcast(Int16, 0x7fff)
typemax(::Type{Int32}) = Ops.bitcast(Int32, 0x7fffffff)
typemax(::Type{Int64}) = Ops.bitcast(Int64, 0x7fffffffffffffff)
typemin(::Type{T}) where {T<:BitUnsigned} = Ops.trunc_int(T, 0)
typemax(::Type{T}) where {T<:BitUnsigned} = Ops.trunc_int(T, -1)
typemin(::Type{Bool}) = false
typemax(::Type{Bool}) = true
zero(::Type{T}) where {T<:BitInteger} = Ops.trunc_int(T, 0)
one(::Type{T}) where {T<:BitInteger} = Ops.trunc_int(T, 1)

"The signed integer with the same bits, or the signed type of the same width."
signed(x::BitUnsigned) = Ops.bitcast(signed(typeof(x)), x)
signed(x::Signed) = x
signed(x::Bool) = Int(x)
signed(::Type{T}) where {T<:Signed} = T
signed(::Type{Bool}) = Int
signed(::Type{UInt8}) = Int8
signed(::Type{UInt16}) = Int16
signed(::Type{UInt32}) = Int32
signed(::Type{UInt64}) = Int64

"The unsigned integer with the same bits, or the unsigned type of the same width."
unsigned(x::BitSigned) = Ops.bitcast(unsigned(typeof(x)), x)
unsigned(x::Unsigned) = x
unsigned(x::Bool) = UInt(x)
unsigned(::Type{T}) where {T<:Unsigned} = T
unsigned(::Type{Bool}) = UInt
unsigned(::Type{Int8}) = UInt8
unsigned(::Type{Int16}) = UInt16
unsigned(::Type{Int32}) = UInt32
unsigned(::Type{Int64}) = UInt64

widen(::Type{Int8}) = Int16
widen(::Type{Int16}) = Int32
widen(::Type{Int32}) = Int64
widen(::Type{UInt8}) = UInt16
widen(::Type{UInt16}) = UInt32
widen(::Type{UInt32}) = UInt64
widen(::Union{Type{Int64},Type{UInt64}}) = Native.refuse("`widen` to a 128-bit integer")

# `x % T` keeps the low bits of `x`.
function rem(x::BitSigned, ::Type{T}) where {T<:BitInteger}
    return Ops.trunc_int(T, Ops.sext_int(Int64, x))
end

function rem(x::ZeroExtended, ::Type{T}) where {T<:BitInteger}
    return Ops.trunc_int(T, Ops.zext_int(Int64, x))
end

rem(x::Integer, ::Type{T}) where {T<:Integer} = T === Bool ? isodd(x) : convert(T, x)
mod(x::Integer, ::Type{T}) where {T<:Integer} = rem(x, T)

function (::Type{T})(x::MachineInteger) where {T<:BitInteger}
    wrapped = rem(x, T)
    wrapped == x || throw(InexactError(sizeof(T) == sizeof(x) ? :convert : :trunc, T, x))
    return wrapped
end

Int64(x::Int64) = x
Int64(x::Union{Int8,Int16,Int32}) = Ops.sext_int(Int64, x)
Int64(x::Union{Bool,UInt8,UInt16,UInt32}) = Ops.zext_int(Int64, x)
UInt64(x::ZeroExtended) = Ops.zext_int(UInt64, x)
Bool(x::Real) = x == 0 ? false : x == 1 ? true : throw(InexactError(:Bool, Bool, x))
Integer(x::Integer) = x
Integer(x::IEEEFloat) = Int(x)
Signed(x::MachineNumber) = x isa Integer ? signed(typeof(x))(x) : Int(x)
Unsigned(x::MachineNumber) = x isa Integer ? unsigned(typeof(x))(x) : UInt(x)

# Operands of different types wrap to their common type, so mixing signs never throws.
function wrap_operands(x::MachineInteger, y::MachineInteger)
    T = promote_type(typeof(x), typeof(y))
    return (rem(x, T), rem(y, T))
end

+(x::Int, y::Int) = Ops.add_int(x, y)
+(x::T, y::T) where {T<:BitInteger} = Ops.add_int(x, y)
+(x::MachineInteger, y::MachineInteger) = +(wrap_operands(x, y)...)
+(x::Bool, y::Bool) = Int(x) + Int(y)

-(x::Int, y::Int) = Ops.sub_int(x, y)
-(x::T, y::T) where {T<:BitInteger} = Ops.sub_int(x, y)
-(x::MachineInteger, y::MachineInteger) = -(wrap_operands(x, y)...)
-(x::Bool, y::Bool) = Int(x) - Int(y)

*(x::Int, y::Int) = Ops.mul_int(x, y)
*(x::T, y::T) where {T<:BitInteger} = Ops.mul_int(x, y)
*(x::MachineInteger, y::MachineInteger) = *(wrap_operands(x, y)...)
*(x::Bool, y::Bool) = Ops.and_int(x, y)

-(x::BitInteger) = Ops.neg_int(x)
-(x::Bool) = -Int(x)
+(x::Bool) = Int(x)
/(x::Int, y::Int) = Ops.div_float(Ops.sitofp(Float64, x), Ops.sitofp(Float64, y))
/(x::MachineInteger, y::MachineInteger) = Float64(x) / Float64(y)
/(x::Integer, y::Integer) = typeof(x) === typeof(y) ? float(x) / float(y) : /(promote(x, y)...)

==(x::Int, y::Int) = Ops.eq_int(x, y)
!=(x::Int, y::Int) = Ops.ne_int(x, y)
<(x::Int, y::Int) = Ops.slt_int(x, y)
<=(x::Int, y::Int) = Ops.sle_int(x, y)
>(x::Int, y::Int) = Ops.slt_int(y, x)
>=(x::Int, y::Int) = Ops.sle_int(y, x)
isless(x::Int, y::Int) = Ops.slt_int(x, y)
isequal(x::Int, y::Int) = Ops.eq_int(x, y)

# Every machine integer but `UInt64` is compared as an `Int64`, which holds its value.
const WithinInt64 = Union{BitSigned,Bool,UInt8,UInt16,UInt32}

==(x::WithinInt64, y::WithinInt64) = Ops.eq_int(Int64(x), Int64(y))
<(x::WithinInt64, y::WithinInt64) = Ops.slt_int(Int64(x), Int64(y))
<=(x::WithinInt64, y::WithinInt64) = Ops.sle_int(Int64(x), Int64(y))
==(x::UInt64, y::UInt64) = Ops.eq_int(x, y)
<(x::UInt64, y::UInt64) = Ops.ult_int(x, y)
<=(x::UInt64, y::UInt64) = Ops.ule_int(x, y)
==(x::WithinInt64, y::UInt64) = !signbit(x) & Ops.eq_int(x % UInt64, y)
<(x::WithinInt64, y::UInt64) = signbit(x) | Ops.ult_int(x % UInt64, y)
<=(x::WithinInt64, y::UInt64) = signbit(x) | Ops.ule_int(x % UInt64, y)
==(x::UInt64, y::WithinInt64) = y == x
<(x::UInt64, y::WithinInt64) = !(y <= x)
<=(x::UInt64, y::WithinInt64) = !(y < x)

min(x::Int, y::Int) = Ops.ifelse(Ops.slt_int(y, x), y, x)
max(x::Int, y::Int) = Ops.ifelse(Ops.slt_int(y, x), x, y)

signbit(x::BitSigned) = Ops.slt_int(Ops.sext_int(Int64, x), 0)
signbit(::ZeroExtended) = false
abs(x::BitSigned) = Ops.ifelse(Ops.slt_int(Ops.sext_int(Int64, x), 0), Ops.neg_int(x), x)
abs(x::ZeroExtended) = x
sign(x::ZeroExtended) = oftype(x, x > 0)
iszero(x::MachineInteger) = Ops.eq_int(Ops.zext_int(Int64, x), 0)
iseven(x::MachineInteger) = Ops.eq_int(Ops.and_int(Ops.zext_int(Int64, x), 1), 0)
isodd(x::MachineInteger) = Ops.ne_int(Ops.and_int(Ops.zext_int(Int64, x), 1), 0)

# The magnitude as an unsigned integer, which is right even for `typemin`.
uabs(x::BitSigned) = unsigned(abs(x))
uabs(x::Integer) = abs(x)
