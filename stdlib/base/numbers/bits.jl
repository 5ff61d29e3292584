# Integers as strings of bits.

"Logical not. Of a function, the function with the opposite result."
!(x::Bool) = Ops.not_int(x)
"Bitwise not."
~(x::MachineInteger) = Ops.not_int(x)
~(x::Integer) = -x - one(x)

(&)(x::Integer) = x
(&)(x::T, y::T) where {T<:MachineInteger} = Ops.and_int(x, y)
(&)(x::MachineInteger, y::MachineInteger) = (&)(wrap_operands(x, y)...)
(&)(x::Integer, y::Integer) = (&)(promote_operands(&, x, y)...)

(|)(x::Integer) = x
(|)(x::T, y::T) where {T<:MachineInteger} = Ops.or_int(x, y)
(|)(x::MachineInteger, y::MachineInteger) = (|)(wrap_operands(x, y)...)
(|)(x::Integer, y::Integer) = (|)(promote_operands(|, x, y)...)

xor(x::Integer) = x
xor(x::T, y::T) where {T<:MachineInteger} = Ops.xor_int(x, y)
xor(x::MachineInteger, y::MachineInteger) = xor(wrap_operands(x, y)...)
xor(x::Integer, y::Integer) = xor(promote_operands(xor, x, y)...)

"Shifts `x` left by `n` bits, or right if `n` is negative."
function <<(x::BitSigned, n::Int)
    return Ops.ifelse(Ops.sle_int(0, n), Ops.shl_int(x, n), Ops.ashr_int(x, Ops.neg_int(n)))
end

function <<(x::BitUnsigned, n::Int)
    return Ops.ifelse(Ops.sle_int(0, n), Ops.shl_int(x, n), Ops.lshr_int(x, Ops.neg_int(n)))
end

"Shifts `x` right by `n` bits, keeping its sign, or left if `n` is negative."
function >>(x::BitSigned, n::Int)
    return Ops.ifelse(Ops.sle_int(0, n), Ops.ashr_int(x, n), Ops.shl_int(x, Ops.neg_int(n)))
end

function >>(x::BitUnsigned, n::Int)
    return Ops.ifelse(Ops.sle_int(0, n), Ops.lshr_int(x, n), Ops.shl_int(x, Ops.neg_int(n)))
end

"Shifts `x` right by `n` bits, filling with zeros, or left if `n` is negative."
function >>>(x::BitInteger, n::Int)
    return Ops.ifelse(Ops.sle_int(0, n), Ops.lshr_int(x, n), Ops.shl_int(x, Ops.neg_int(n)))
end

<<(x::Integer, n::Integer) = <<(shift_operands(<<, x, n)...)
>>(x::Integer, n::Integer) = >>(shift_operands(>>, x, n)...)
>>>(x::Integer, n::Integer) = >>>(shift_operands(>>>, x, n)...)

function shift_operands(shift, x::Integer, n::Integer)
    x isa Bool && return (Int(x), clamp(n, Int))
    n isa Int && throw(MethodError(shift, (x, n)))
    return (x, clamp(n, Int))
end

bit_width(x::BitInteger) = Ops.mul_int(8, Native.type_size(Ops.typeof(x)))

"The number of bits of `x` that are one."
count_ones(x::BitInteger) = Ops.zext_int(Int64, Ops.ctpop_int(x))
"The number of bits of `x` that are zero."
count_zeros(x::Integer) = count_ones(~x)
"The number of zeros above the highest one of `x`."
leading_zeros(x::BitInteger) = Ops.zext_int(Int64, Ops.ctlz_int(x))
"The number of ones above the highest zero of `x`."
leading_ones(x::Integer) = leading_zeros(~x)
"The number of zeros below the lowest one of `x`."
trailing_zeros(x::BitInteger) = Ops.zext_int(Int64, Ops.cttz_int(x))
"The number of ones below the lowest zero of `x`."
trailing_ones(x::Integer) = trailing_zeros(~x)

# The position of the highest one, from 1.
top_set_bit(x::BitInteger) = bit_width(x) - leading_zeros(x)

"`x` with its bytes in the opposite order."
bswap(x::BitInteger) = Ops.bswap_int(x)
"Converts from this machine's byte order to big-endian."
hton(x) = bswap(x)
"Converts from big-endian to this machine's byte order."
ntoh(x) = bswap(x)
"Converts from this machine's byte order to little-endian."
htol(x) = x
"Converts from little-endian to this machine's byte order."
ltoh(x) = x

"`x` with its bits rotated left by `n` places."
function bitrotate(x::BitInteger, n::Integer)
    places = (n % Int) & (bit_width(x) - 1)
    return (x << places) | (x >>> (bit_width(x) - places))
end

"`x` with its bits in the opposite order."
function bitreverse(x::BitInteger)
    bits = bswap(x) % UInt64
    bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4) & 0x0f0f0f0f0f0f0f0f
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2) & 0x3333333333333333
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1) & 0x5555555555555555
    return bits % typeof(x)
end

"The value of type `T` that has the same bits as `x`."
function reinterpret(::Type{T}, x::Union{MachineNumber,Char}) where {T<:Union{MachineNumber,Char}}
    sizeof(T) == sizeof(typeof(x)) ||
        error("cannot reinterpret $(typeof(x)) as $T, whose size differs")
    return T === Bool ? isodd(x) : Ops.bitcast(T, x)
end
