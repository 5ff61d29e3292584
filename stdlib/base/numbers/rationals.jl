# Exact fractions. They are kept in lowest terms, with the sign in the numerator, and their
# arithmetic throws `OverflowError` instead of wrapping. `±1//0` are the infinities.

"The fraction `num // den` of two integers of type `T`."
struct Rational{T<:Integer} <: Real
    num::T
    den::T
    function Rational{T}(top::Integer, bottom::Integer) where {T<:Integer}
        iszero(top) && iszero(bottom) &&
            throw(ArgumentError("invalid rational: zero($T)//zero($T)"))
        top, bottom = map(term -> convert(T, term), cancel(top, bottom))
        return signbit(bottom) ? new{T}(checked_neg(top), checked_neg(bottom)) : new{T}(top, bottom)
    end
end

function cancel(a::Integer, b::Integer)
    common = gcd(a, b)
    iszero(common) && throw(DivideError())
    return (div(a, common), div(b, common))
end

# A fraction whose terms are known to be lowest.
function reduced_rational(top::Integer, bottom::Integer)
    return Ops.splatnew(Rational{promote_typeof(top, bottom)}, promote(top, bottom))
end

Rational(top::Integer, bottom::Integer) = Rational{promote_typeof(top, bottom)}(top, bottom)
Rational(n::Integer) = reduced_rational(n, one(n))
Rational(q::Rational) = q
Rational(x::IEEEFloat) = Rational{Int}(x)
Rational{T}(n::Integer) where {T<:Integer} = reduced_rational(convert(T, n), one(T))
Rational{T}(q::Rational) where {T<:Integer} = reduced_rational(convert(T, q.num), convert(T, q.den))

function Rational{T}(x::IEEEFloat) where {T<:Integer}
    q = rationalize(T, x, 0)
    q == x || throw(InexactError(:Rational, Rational{T}, x))
    return q
end

"The exact quotient of integers, fractions, or complex numbers made of them."
//(top::Integer, bottom::Integer) = Rational(top, bottom)
//(x::Union{Integer,Rational}, y::Union{Integer,Rational}) = Rational(x) / Rational(y)
//(z::Complex, x::Real) = Complex(z.re // x, z.im // x)
//(x::Number, z::Complex) = x * conj(z) // abs2(z)
//(items::AbstractArray, x::Number) = map(item -> item // x, items)

"The numerator of a fraction in lowest terms."
numerator(q::Rational) = q.num
numerator(n::Integer) = n
"The denominator of a fraction in lowest terms, which is never negative."
denominator(q::Rational) = q.den
denominator(n::Integer) = one(n)

function (::Type{T})(q::Rational) where {T<:Integer}
    isinteger(q) || throw(InexactError(nameof(T), T, q))
    return convert(T, q.num)
end

(::Type{T})(q::Rational) where {T<:IEEEFloat} = T(float_ratio(q.num, q.den))
float_ratio(top::Integer, bottom::Integer) = Float64(top) / Float64(bottom)
AbstractFloat(q::Rational) = float(q.num) / float(q.den)

function promote_rule(::Type{Rational{T}}, ::Type{S}) where {T,S<:Union{Integer,IEEEFloat}}
    return S <: Integer ? Rational{promote_type(T, S)} : promote_type(T, S)
end

promote_rule(::Type{Rational{T}}, ::Type{Rational{S}}) where {T,S} = Rational{promote_type(T, S)}
widen(::Type{Rational{T}}) where {T} = Rational{widen(T)}

typemax(::Type{Rational{T}}) where {T} = reduced_rational(one(T), zero(T))
typemin(::Type{Rational{T}}) where {T} = T <: Signed ? -typemax(Rational{T}) : zero(Rational{T})

iszero(q::Rational) = iszero(q.num)
isinteger(q::Rational) = isone(q.den)
isfinite(q::Rational) = !iszero(q.den)
ispow2(q::Rational) = ispow2(q.num) && ispow2(q.den)
signbit(q::Rational) = signbit(q.num)

-(q::Rational) = reduced_rational(checked_neg(q.num), q.den)
inv(q::Rational) = signbit(q) ? -inv(-q) : reduced_rational(q.den, q.num)

# Applies `combine` to the numerators of `p` and `q` over their least common denominator.
function over_common_denominator(combine, p::Rational, q::Rational)
    !isfinite(p) && !isfinite(q) && return Rational(combine(p.num, q.num), p.den)
    p_part, q_part = cancel(p.den, q.den)
    top = combine(checked_mul(p.num, q_part), checked_mul(q.num, p_part))
    return Rational(top, checked_mul(p.den, q_part))
end

+(p::Rational, q::Rational) = over_common_denominator(checked_add, p, q)
-(p::Rational, q::Rational) = over_common_denominator(checked_sub, p, q)
rem(p::Rational, q::Rational) = over_common_denominator(rem, p, q)
mod(p::Rational, q::Rational) = over_common_denominator(mod, p, q)
/(p::Rational, q::Rational) = p * inv(q)

function *(p::Rational, q::Rational)
    p_top, q_bottom = cancel(p.num, q.den)
    q_top, p_bottom = cancel(q.num, p.den)
    return reduced_rational(checked_mul(p_top, q_top), checked_mul(p_bottom, q_bottom))
end

^(q::Rational, n::Integer) = power_by_squaring(n < 0 ? inv(q) : q, uabs(n))
^(x::Union{Integer,Rational}, q::Rational) = x^(q.num / q.den)

function div(p::Rational, q::Rational, mode::RoundingMode)
    quotient = p / q
    return div(quotient.num, quotient.den, mode)
end

round_whole(q::Rational, mode::RoundingMode) = isfinite(q) ? oftype(q, div(q.num, q.den, mode)) : q

const Exact = Union{Integer,Rational}

gcd(q::Rational) = abs(q)
lcm(q::Rational) = abs(q)
gcd(p::Exact, q::Exact) = gcd(numerator(p), numerator(q)) // lcm(denominator(p), denominator(q))
lcm(p::Exact, q::Exact) = lcm(numerator(p), numerator(q)) // gcd(denominator(p), denominator(q))

==(p::Rational, q::Rational) = (p.num == q.num) & (p.den == q.den)
==(q::Rational, x::Union{Integer,IEEEFloat}) = fraction_order(q, x) == 0
==(x::Union{Integer,IEEEFloat}, q::Rational) = q == x
<(q::Rational, x::Union{Integer,Rational,IEEEFloat}) = fraction_order(q, x) < 0
<(x::Union{Integer,IEEEFloat}, q::Rational) = fraction_order(q, x) > 0
<=(q::Rational, x::Union{Integer,Rational,IEEEFloat}) = fraction_order(q, x) <= 0
<=(x::Union{Integer,IEEEFloat}, q::Rational) = fraction_order(q, x) >= 0

# A number with the sign of `q - x`, found exactly.
fraction_order(q::Rational, n::Integer) = fraction_order(q, Rational(n))

function fraction_order(p::Rational, q::Rational)
    !isfinite(p) && !isfinite(q) && return cmp(p.num, q.num)
    signbit(p) == signbit(q) || return signbit(p) ? -1 : 1
    order = product_order(promote(uabs(p.num), uabs(q.den), uabs(q.num), uabs(p.den))...)
    return signbit(p) ? -order : order
end

function fraction_order(q::Rational, x::IEEEFloat)
    isfinite(q) || return Float64(q) == x ? 0.0 : Float64(q) - x
    isfinite(x) || return -Float64(x)
    # A fused operation rounds once, which cannot change a sign.
    max(uabs(q.num), q.den) <= 2^53 && return fma(-Float64(x), Float64(q.den), Float64(q.num))
    return Float64(fraction_order(Rational{BigInt}(q), exact_fraction(x)))
end

# Compares `a * b` with `c * d`.
product_order(a::Integer, b::Integer, c::Integer, d::Integer) = cmp(a * b, c * d)

function product_order(a::T, b::T, c::T, d::T) where {T<:ZeroExtended}
    return cmp(full_product(UInt64(a), UInt64(b)), full_product(UInt64(c), UInt64(d)))
end

full_product(a::UInt64, b::UInt64) = (Ops.umul_high_int(a, b), a * b)

function hash(q::Rational, seed::UInt)
    isinteger(q) && return hash(q.num, seed)
    (iszero(q.den) || ispow2(q.den)) && q == Float64(q) && return hash(Float64(q), seed)
    return hash(q.num, hash(q.den, seed))
end

"The simplest fraction that is within `tol` of `x`, with terms of type `T`."
rationalize(x::Real; keywords...) = rationalize(Int, x; keywords...)
rationalize(x::Exact; keywords...) = rationalize(typeof(numerator(x)), x; keywords...)

function rationalize(::Type{T}, x::Real; tol::Real = eps(float(x))) where {T<:Integer}
    return rationalize(T, float(x), tol)
end

function rationalize(::Type{T}, x::Exact; tol::Real = 0) where {T<:Integer}
    return iszero(tol) || isinteger(x) ? Rational{T}(x) : rationalize(T, float(x), tol)
end

# Follows the continued fraction of `x`. Floating-point remainders are exact, so `error` is
# exactly how far `x * bottom` is from `top`.
function rationalize(::Type{T}, x::IEEEFloat, tolerance::Real) where {T<:Integer}
    tolerance < 0 && throw(ArgumentError("negative tolerance $tolerance"))
    isnan(x) && throw(InexactError(nameof(T), T, x))
    signbit(x) && !iszero(x) && return -rationalize(T, -x, tolerance)
    isinf(x) && return typemax(Rational{T})
    T === BigInt && iszero(tolerance) && return exact_fraction(x)
    top, bottom, error = one(T), zero(T), one(x)
    old_top, old_bottom, old_error = zero(T), one(T), abs(x)
    while true
        count, next_error = divrem(old_error, error)
        close = next_error <= tolerance * (count * Float64(bottom) + Float64(old_bottom))
        if close && !iszero(bottom)
            # A smaller count may be close enough already.
            count = min(count, cld(old_error - tolerance * Float64(old_bottom),
                                   error + tolerance * Float64(bottom)))
        end
        next_top, next_bottom = next_term(count, top, old_top), next_term(count, bottom, old_bottom)
        (next_top === nothing || next_bottom === nothing) && return top // bottom
        close && return next_top // next_bottom
        old_top, old_bottom, old_error = top, bottom, error
        top, bottom, error = next_top, next_bottom, next_error
    end
end

# `count * term + previous`, or `nothing` if that overflows.
function next_term(count::AbstractFloat, term::T, previous::T) where {T<:Integer}
    T <: BitInteger || return T(count) * term + previous
    count <= typemax(T) || return nothing
    product, overflowed = mul_with_overflow(T(count), term)
    return overflowed || product > typemax(T) - previous ? nothing : product + previous
end
