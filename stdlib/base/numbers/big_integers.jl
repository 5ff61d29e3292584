# Integers of any size. Those that fit an `Int` are computed here, and the others by natives.

"An integer of any size."
struct BigInt <: Signed
    # The value if `bytes` is empty, and otherwise its sign.
    small::Int
    # The encoding that the natives read and write.
    bytes::String
    BigInt(n::WithinInt64) = new(Int(n), "")
end

is_small(n::BigInt) = Ops.eq_int(Ops.string_length(Ops.getfield(n, :bytes)), 0)
encode_big(n::BigInt) = is_small(n) ? Native.big_from_int(n.small) : n.bytes

function decode_big(bytes::String)
    return Ops.new(BigInt, Native.big_small(bytes), Ops.string_length(bytes) == 8 ? "" : bytes)
end

BigInt(n::BigInt) = n
BigInt(n::UInt64) = signed(n) >= 0 ? BigInt(signed(n)) : BigInt(signed(n >> 1)) << 1 + isodd(n)

function BigInt(x::IEEEFloat)
    isinteger(x) || throw(InexactError(:BigInt, BigInt, x))
    return numerator(exact_fraction(x))
end

function exact_fraction(x::IEEEFloat)
    fraction, power = frexp(Float64(x))
    whole = BigInt(Int(ldexp(fraction, 53)))
    return power >= 53 ? Rational(whole << (power - 53)) : whole // (BigInt(1) << (53 - power))
end

refuse_big_float() = Native.refuse("`BigFloat`, which floating-point arithmetic on `BigInt` needs,")

"`x` as a number of unlimited size, or the type of that."
big(n::Integer) = convert(BigInt, n)
big(q::Rational) = Rational{BigInt}(q)
big(z::Complex) = Complex(big(z.re), big(z.im))
big(::Real) = refuse_big_float()
big(::Type{T}) where {T<:Number} = typeof(big(zero(T)))
AbstractFloat(::BigInt) = refuse_big_float()
Signed(n::BigInt) = n
widen(::Type{BigInt}) = BigInt

function promote_rule(::Type{BigInt}, ::Type{T}) where {T<:Union{Integer,IEEEFloat}}
    return T <: Integer ? BigInt : refuse_big_float()
end

function rem(n::BigInt, ::Type{T}) where {T<:BitInteger}
    return (is_small(n) ? n.small : Native.big_low_bits(n.bytes)) % T
end

function (::Type{T})(n::BigInt) where {T<:BitInteger}
    typemin(T) <= n <= typemax(T) || throw(InexactError(nameof(T), T, n))
    return n % T
end

function (::Type{T})(n::BigInt) where {T<:IEEEFloat}
    is_small(n) && return T(n.small)
    # Of the bits below the leading 62, rounding needs to know only whether any is set.
    dropped = top_set_bit(abs(n)) - 62
    leading = (abs(n) >> dropped).small | (trailing_zeros(n) < dropped)
    return flipsign(ldexp(T(leading), dropped), n.small)
end

function float_ratio(top::BigInt, bottom::BigInt)
    (iszero(top) || iszero(bottom)) && return sign(top.small) / sign(bottom.small)
    scale = 62 - (top_set_bit(abs(top)) - top_set_bit(bottom))
    quotient, remainder = divrem(abs(top) << max(scale, 0), bottom << max(-scale, 0))
    return flipsign(ldexp(Float64(quotient | !iszero(remainder)), -scale), top.small)
end

signbit(n::BigInt) = n.small < 0
iszero(n::BigInt) = n.small == 0
isodd(n::BigInt) = isodd(n % Int)
iseven(n::BigInt) = iseven(n % Int)

function cmp(a::BigInt, b::BigInt)
    is_small(a) && return is_small(b) ? cmp(a.small, b.small) : -b.small
    return is_small(b) ? a.small : Native.big_compare(a.bytes, b.bytes)
end

==(a::BigInt, b::BigInt) = a.small == b.small && a.bytes == b.bytes
<(a::BigInt, b::BigInt) = cmp(a, b) < 0
<=(a::BigInt, b::BigInt) = cmp(a, b) <= 0

# A number with the sign of `n - x`, found exactly.
function float_order(n::BigInt, x::IEEEFloat)
    isfinite(x) || return -Float64(x)
    order = cmp(n, BigInt(trunc(x)))
    return order == 0 ? Float64(trunc(x) - x) : Float64(order)
end

==(n::BigInt, x::IEEEFloat) = float_order(n, x) == 0
==(x::IEEEFloat, n::BigInt) = float_order(n, x) == 0
<(n::BigInt, x::IEEEFloat) = float_order(n, x) < 0
<(x::IEEEFloat, n::BigInt) = float_order(n, x) > 0
<=(n::BigInt, x::IEEEFloat) = float_order(n, x) <= 0
<=(x::IEEEFloat, n::BigInt) = float_order(n, x) >= 0

function hash(n::BigInt, seed::UInt)
    is_small(n) && return hash(n.small, seed)
    width = top_set_bit(abs(n))
    width <= 64 && n > 0 && return hash(n % UInt64, seed)
    width <= 1024 && width - trailing_zeros(n) <= 53 && return hash(Float64(n), seed)
    return hash(n.bytes, seed)
end

function +(a::BigInt, b::BigInt)
    total, overflowed = add_with_overflow(a.small, b.small)
    is_small(a) && is_small(b) && !overflowed && return BigInt(total)
    return decode_big(Native.big_add(encode_big(a), encode_big(b)))
end

function -(a::BigInt, b::BigInt)
    difference, overflowed = sub_with_overflow(a.small, b.small)
    is_small(a) && is_small(b) && !overflowed && return BigInt(difference)
    return decode_big(Native.big_subtract(encode_big(a), encode_big(b)))
end

function *(a::BigInt, b::BigInt)
    product, overflowed = mul_with_overflow(a.small, b.small)
    is_small(a) && is_small(b) && !overflowed && return BigInt(product)
    return decode_big(Native.big_multiply(encode_big(a), encode_big(b)))
end

-(n::BigInt) = BigInt(0) - n
~(n::BigInt) = BigInt(-1) - n

function div(a::BigInt, b::BigInt)
    iszero(b) && throw(DivideError())
    is_small(a) && is_small(b) && b.small != -1 && return BigInt(div(a.small, b.small))
    return decode_big(Native.big_divide(encode_big(a), encode_big(b)))
end

function rem(a::BigInt, b::BigInt)
    iszero(b) && throw(DivideError())
    is_small(a) && is_small(b) && return BigInt(rem(a.small, b.small))
    return decode_big(Native.big_remainder(encode_big(a), encode_big(b)))
end

mod(a::BigInt, b::BigInt) = floored_remainder(a, b)

(&)(a::BigInt, b::BigInt) = decode_big(Native.big_and(encode_big(a), encode_big(b)))
(|)(a::BigInt, b::BigInt) = decode_big(Native.big_or(encode_big(a), encode_big(b)))
xor(a::BigInt, b::BigInt) = decode_big(Native.big_xor(encode_big(a), encode_big(b)))

# The most bits that a shift or a power may make, so that a mistake fails before it fills memory.
const BIG_BIT_LIMIT = 0x0000000100000000

function <<(n::BigInt, places::Int)
    places > BIG_BIT_LIMIT && !iszero(n) && throw(OutOfMemoryError())
    return decode_big(Native.big_shift(encode_big(n), places))
end

>>(n::BigInt, places::Int) = n << -max(places, -typemax(Int))
>>>(n::BigInt, places::Int) = n >> places

function ^(n::BigInt, power::Integer)
    power < 0 && return negative_power(n, power)
    abs(n) <= 1 && return iszero(power) ? one(n) : isodd(power) ? n : abs(n)
    power > BIG_BIT_LIMIT ÷ top_set_bit(abs(n)) && throw(OutOfMemoryError())
    return decode_big(Native.big_power(encode_big(n), Int(power)))
end

^(n::MachineInteger, power::BigInt) = n isa Bool ? power_by_squaring(n, power) : BigInt(n)^power

function top_set_bit(n::BigInt)
    signbit(n) && throw(DomainError(n, "`top_set_bit` needs a number that is not negative."))
    return is_small(n) ? top_set_bit(n.small) : Native.big_width(n.bytes)
end

function count_ones(n::BigInt)
    signbit(n) && throw(DomainError(n, "A negative number has infinitely many ones."))
    return Native.big_count_ones(encode_big(n))
end

function trailing_zeros(n::BigInt)
    iszero(n) && throw(DomainError(n, "Zero has infinitely many trailing zeros."))
    return is_small(n) ? trailing_zeros(n.small) : Native.big_trailing_zeros(n.bytes)
end

function isqrt(n::BigInt)
    signbit(n) && throw(DomainError(n, "`n` must not be negative."))
    return decode_big(Native.big_square_root(encode_big(n)))
end

function factorial(n::BigInt)
    signbit(n) && throw(DomainError(n, "`n` must not be negative."))
    return product_between(1, Int(n))
end

# Halving the span multiplies numbers of like size, where fast multiplication gains most.
function product_between(low::Int, high::Int)::BigInt
    low >= high && return BigInt(low == high ? low : 1)
    middle = low + (high - low) >> 1
    return product_between(low, middle) * product_between(middle + 1, high)
end

# The digits of the magnitude of `n`, one in each byte, the most significant first.
big_digits(n::BigInt, base::Integer) = Native.big_digits(encode_big(n), Int(base))

# The number that has the given digits, one in each byte, the most significant first.
big_from_digits(digits::String, base::Int) = decode_big(Native.big_from_digits(digits, base))

function count_digits(n::BigInt, base::Integer)
    2 <= base <= 256 || return count_digits_by_division(n, base)
    return iszero(n) ? 0 : ncodeunits(big_digits(n, base))
end

function digits!(a::AbstractVector{<:Integer}, n::BigInt; base::Integer = 10)
    2 <= base <= 256 || return digits_by_division!(a, n, base)
    found = big_digits(n, base)
    for (place, i) in enumerate(eachindex(a))
        at = ncodeunits(found) - place + 1
        a[i] = at < 1 ? 0 : flipsign(Int(codeunit(found, at)), n.small)
    end
    return a
end
