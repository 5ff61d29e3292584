# Divisors, modular arithmetic, counting, and the digits of integers.

"The greatest common divisor of the arguments, or of an array's elements."
function gcd(a::Integer, b::Integer)
    typeof(a) === typeof(b) || return gcd(promote(common_sign(a, b)...)...)
    return euclid(a, b)
end

# A signed operand that would be promoted to an unsigned type loses its sign first.
common_sign(a::Integer, b::Integer) = promote_typeof(a, b) <: Unsigned ? (uabs(a), uabs(b)) : (a, b)

function euclid(a::Integer, b::Integer)
    while !iszero(b)
        a, b = b, rem(a, b)
    end
    return checked_abs(a)
end

gcd(a::Real, b::Real) = throw(MethodError(gcd, (a, b)))
gcd(a::Integer) = checked_abs(a)
gcd(a::Real, b::Real, c::Real, others::Real...) = fold_tuple(gcd, gcd(a, b), (c, others...))
gcd(items::AbstractArray{<:Real}) = foldl(gcd, items; init = zero(eltype(items)))

"The least common multiple of the arguments, or of an array's elements."
function lcm(a::Integer, b::Integer)
    typeof(a) === typeof(b) || return lcm(promote(common_sign(a, b)...)...)
    (iszero(a) || iszero(b)) && return zero(a)
    return checked_abs(checked_mul(a, div(b, gcd(a, b))))
end

lcm(a::Real, b::Real) = throw(MethodError(lcm, (a, b)))
lcm(a::Integer) = checked_abs(a)
lcm(a::Real, b::Real, c::Real, others::Real...) = fold_tuple(lcm, lcm(a, b), (c, others...))
lcm(items::AbstractArray{<:Real}) = isempty(items) ? one(eltype(items)) : abs(foldl(lcm, items))

"The tuple `(d, u, v)` for which `d == gcd(a, b) == u * a + v * b`."
function gcdx(a::Integer, b::Integer)
    typeof(a) === typeof(b) || return gcdx(promote(a, b)...)
    iszero(a) && iszero(b) && return (a, a, a)
    u, next_u, v, next_v = one(a), zero(a), zero(a), one(a)
    while !iszero(b)
        quotient = div(a, b)
        a, b = b, rem(a, b)
        u, next_u = next_u, u - quotient * next_u
        v, next_v = next_v, v - quotient * next_v
    end
    return a < 0 ? (checked_abs(a), -u, -v) : (a, u, v)
end

"The `x` for which `mod(x * n, m) == mod(1, m)`."
function invmod(n::Integer, m::Integer)
    iszero(m) && throw(DomainError(m, "`m` must not be 0."))
    divisor, inverse, _ = gcdx(mod(n, m), m)
    isone(divisor) || throw(DomainError((n, m), "Greatest common divisor is $divisor."))
    # An unsigned coefficient that stands for a negative one has wrapped.
    return inverse isa Unsigned && signed(inverse) < 0 ? mod(inverse + m, m) : mod(inverse, m)
end

"Computes `mod(x^p, m)` without overflow."
function powermod(x::Integer, p::Integer, m::T) where {T<:Integer}
    p < 0 && return powermod(invmod(x, m), uabs(p), m)
    square = convert(T, mod(x, m))
    result = mod(one(T), m)
    while p > 0
        isodd(p) && (result = multiply_modulo(result, square, m))
        square = multiply_modulo(square, square, m)
        p >>= 1
    end
    return result
end

# `mod(a * b, m)` for `a` and `b` that are reduced already.
multiply_modulo(a::Integer, b::Integer, m::Integer) = mod(a * b, m)

function multiply_modulo(a::T, b::T, m::T) where {T<:BitInteger}
    x, y, modulus = UInt64(uabs(a)), UInt64(uabs(b)), UInt64(uabs(m))
    fits = iszero(Ops.umul_high_int(x, y))
    magnitude = (fits ? rem(x * y, modulus) : Native.multiply_modulo(x, y, modulus)) % T
    return m < 0 && !iszero(magnitude) ? magnitude + m : magnitude
end

# The greatest number whose factorial fits 64 bits.
const FACTORIAL_LIMIT = 20

"The product of the integers from 1 to `n`."
function factorial(n::Integer)
    n < 0 && throw(DomainError(n, "`n` must not be negative."))
    n isa MachineInteger && n > FACTORIAL_LIMIT && throw(OverflowError(
        "$n is too large to look up in the table; consider using `factorial(big($n))` instead"))
    result = n isa WithinInt64 ? 1 : one(n)
    for factor in 2:Int(n)
        result *= factor
    end
    return result
end

"The number of ways to choose `k` of `n` things."
function binomial(n::Integer, k::Integer)
    typeof(n) === typeof(k) || return binomial(promote(n, k)...)
    k < 0 && return zero(n)
    if n < 0
        magnitude = binomial(checked_sub(k - one(k), n), k)
        return isodd(k) ? -magnitude : magnitude
    end
    k > n && return zero(n)
    result = one(n)
    for i in one(k):min(k, n - k)
        # Cancelling first keeps each intermediate value within the result.
        common = gcd(result, i)
        kept, factor = div(result, common), div(n - i + one(n), div(i, common))
        n isa BitInteger && mul_with_overflow(kept, factor)[2] &&
            throw(OverflowError("binomial($n, $k) overflows"))
        result = kept * factor
    end
    return result
end

function binomial(x::Number, k::Integer)
    result = one(x) / one(k)
    k < 0 && return zero(result)
    for i in 1:k
        result *= (x - (i - 1)) / i
    end
    return result
end

"Whether `x` is a power of two."
ispow2(x::Integer) = x > 0 && iszero(x & (x - one(x)))
ispow2(x::AbstractFloat) = x > 0 && significand(x) == 1

"The least whole power of `base` that is at least `x`."
function nextpow(base::Real, x::Real)
    x > 0 || throw(DomainError(x, "`x` must be positive."))
    base > 1 || throw(DomainError(base, "`a` must be greater than 1."))
    x <= 1 && return one(base)
    below = prevpow(base, x)
    below == x && return below
    return below isa Integer ? checked_mul(below, oftype(below, base)) : below * base
end

"The greatest whole power of `base` that is at most `x`."
function prevpow(base::Real, x::Real)
    x >= 1 || throw(DomainError(x, "`x` must be ≥ 1."))
    base > 1 || throw(DomainError(base, "`a` must be greater than 1."))
    if base isa Integer
        power = x isa Integer && base == 2 ? one(promote_typeof(base, x)) : one(base)
        limit = fld(x, base)
        while power <= limit
            power = checked_mul(power, oftype(power, base))
        end
        return power
    end
    # The logarithm may be off by one at a power.
    count = floor(Int, log(base, x)) + 1
    while base^count > x
        count -= 1
    end
    return base^count
end

function check_digit_base(base::Integer)
    abs(base) >= 2 || throw(DomainError(base, "`base` must not be in `[-1, 0, 1]`."))
end

# The last digit of `n`, and the number that the other digits make.
@inline function split_digit(n::Integer, base::Integer)
    # A constant divisor needs no division.
    base === 10 && return (rem(n, 10), oftype(n, div(n, 10)))
    base > 0 && return (rem(n, base), oftype(n, div(n, base)))
    return (mod(n, -base), oftype(n, -fld(n, -base)))
end

"The number of digits of `n` in `base`, and at least `pad`."
ndigits(n::Integer; base::Integer = 10, pad::Integer = 1) = max(count_digits(n, base), Int(pad))

count_digits(n::Integer, base::Integer) = count_digits_by_division(n, base)

function count_digits_by_division(n::Integer, base::Integer)
    check_digit_base(base)
    count = 0
    while !iszero(n)
        n = split_digit(n, base)[2]
        count += 1
    end
    return count
end

"The digits of `n` in `base`, the least significant first, filled with zeros to `pad` of them."
digits(n::Integer; base::Integer = 10, pad::Integer = 1) = digits(typeof(base), n; base, pad)

function digits(::Type{T}, n::Integer; base::Integer = 10, pad::Integer = 1) where {T<:Integer}
    return digits!(Vector{T}(undef, max(count_digits(n, base), Int(pad))), n; base)
end

"Fills `a` with the digits of `n` in `base`, the least significant first."
function digits!(a::AbstractVector{<:Integer}, n::Integer; base::Integer = 10)
    return digits_by_division!(a, n, base)
end

function digits_by_division!(a::AbstractVector, n::Integer, base::Integer)
    check_digit_base(base)
    for i in eachindex(a)
        a[i], n = split_digit(n, base)
    end
    return a
end
