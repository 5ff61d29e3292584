# The representation of floats: their limits, their neighbours, their exponents and significands.

uinttype(::Type{Float64}) = UInt64
uinttype(::Type{Float32}) = UInt32

"The number of bits in the significand of a float type or value."
precision(::Type{Float64}) = 53
precision(::Type{Float32}) = 24
precision(x::AbstractFloat) = precision(typeof(x))

"The greatest finite value of a float type."
floatmax(::Type{Float64}) = 1.7976931348623157e308
floatmax(::Type{Float32}) = 3.4028235f38
floatmax(x::AbstractFloat = 0.0) = floatmax(typeof(x))

"The least positive value of a float type that has full precision."
floatmin(::Type{Float64}) = 2.2250738585072014e-308
floatmin(::Type{Float32}) = 1.1754944f-38
floatmin(x::AbstractFloat = 0.0) = floatmin(typeof(x))

"The float up to which every integer has an exact float."
maxintfloat(::Type{Float64}) = 9007199254740992.0
maxintfloat(::Type{Float32}) = 16777216.0f0
maxintfloat(x::AbstractFloat = 0.0) = maxintfloat(typeof(x))

"The distance between floats at `x`, or at 1 for a type."
eps() = eps(Float64)
eps(::Type{Float64}) = 2.220446049250313e-16
eps(::Type{Float32}) = 1.1920929f-7

function eps(x::T) where {T<:IEEEFloat}
    isfinite(x) || return T(NaN)
    return abs(x) < floatmin(T) ? nextfloat(zero(T)) : ldexp(eps(T), exponent(x))
end

"Whether `x` is so near zero that it has less than full precision."
issubnormal(x::IEEEFloat) = !iszero(x) && abs(x) < floatmin(x)

"The float that is `steps` places above `x`."
function nextfloat(x::T, steps::Integer = 1) where {T<:IEEEFloat}
    isnan(x) && return x
    U = uinttype(T)
    limit = UInt64(reinterpret(U, typemax(T)))
    place = UInt64(reinterpret(U, abs(x)))
    distance = UInt64(min(uabs(steps), 2 * limit))
    outward = signbit(x) == signbit(steps)
    if outward
        place = distance > limit - place ? limit : place + distance
    elseif distance > place
        return flipsign(reinterpret(T, min(distance - place, limit) % U), steps)
    else
        place -= distance
    end
    return copysign(reinterpret(T, place % U), x)
end

"The float that is `steps` places below `x`."
prevfloat(x::IEEEFloat, steps::Integer = 1) = -nextfloat(-x, steps)

"The greatest integer `n` for which `2^n <= abs(x)`."
function exponent(x::IEEEFloat)
    isfinite(x) || throw(DomainError(x, "Cannot be NaN or Inf."))
    iszero(x) && throw(DomainError(x, "Cannot be ±0.0."))
    bits = reinterpret(Int64, abs(Float64(x)))
    return bits >> 52 == 0 ? top_set_bit(bits) - 1075 : bits >> 52 - 1023
end

function exponent(x::Integer)
    iszero(x) && throw(DomainError(x, "cannot be zero"))
    return top_set_bit(uabs(x)) - 1
end

"`x` scaled by a power of two to a magnitude of at least 1 and less than 2."
significand(x::IEEEFloat) = isfinite(x) && !iszero(x) ? ldexp(x, -exponent(x)) : x

"The tuple `(m, n)` for which `x == m * 2^n` and `0.5 <= abs(m) < 1`."
frexp(x::IEEEFloat) = isfinite(x) && !iszero(x) ? (significand(x) / 2, exponent(x) + 1) : (x, 0)

"Computes `x * 2^n`."
ldexp(x::T, n::Integer) where {T<:IEEEFloat} = T(Native.ldexp(Float64(x), clamp(n, Int)))

"The fractional and the whole part of `x`, each with its sign."
modf(x::Real) = (rem(x, one(x)), trunc(x))
modf(x::IEEEFloat) = (copysign(isinf(x) ? zero(x) : x - trunc(x), x), trunc(x))
