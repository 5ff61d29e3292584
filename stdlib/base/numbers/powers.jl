# Powers and roots.

"`x` raised to the power `y`."
^(x::Number, y::Number) = ^(promote_operands(^, x, y)...)
^(x::Number, n::Integer) = power_by_squaring(x, n)

function ^(x::MachineInteger, n::Int)
    n < 0 && return negative_power(x, n)
    result = one(x)
    while n > 0
        isodd(n) && (result *= x)
        x *= x
        n >>= 1
    end
    return result
end

function ^(x::Float64, y::Float64)
    y == 3.0 && return x * x * x
    result = Native.pow(x, y)
    isnan(result) && !isnan(x) && !isnan(y) && throw(DomainError(x,
        "Exponentiation yielding a complex result requires a complex argument."))
    return result
end

^(x::Float32, y::Float32) = Float32(Float64(x)^Float64(y))

function ^(x::T, n::Integer) where {T<:IEEEFloat}
    n == 2 && return x * x
    n == 3 && return x * x * x
    magnitude = T(Native.pow(Float64(abs(x)), Float64(n)))
    return isodd(n) ? copysign(magnitude, x) : magnitude
end

function power_by_squaring(x, n::Integer)
    n < 0 && return negative_power(x, n)
    n == 0 && return one(x)
    n == 1 && return copy(x)
    square = x * x
    result = n < 4 ? square : power_by_squaring(square, n >> 1)
    return isodd(n) ? result * x : result
end

function negative_power(x, n::Integer)
    isone(x) && return x
    x isa Number && isone(-x) && return isodd(n) ? x : one(x)
    throw(DomainError(n, "Cannot raise an integer x to a negative power $n."))
end

# What `x^n` calls when `n` is a literal. A negative one means a power of the reciprocal.
function literal_pow(::typeof(^), x, ::Val{n}) where {n}
    n < 0 || return x^n
    x isa MachineNumber && return float(x)^n
    return inv(x)^(-n)
end

literal_pow(power, x, ::Val{n}) where {n} = power(x, n)
literal_pow(::typeof(^), x::MachineNumber, ::Val{2}) = x * x
literal_pow(::typeof(^), x::MachineNumber, ::Val{3}) = x * x * x
literal_pow(::typeof(^), x::MachineNumber, ::Val{-1}) = inv(x)
literal_pow(::typeof(^), x::MachineNumber, ::Val{-2}) = inv(x) * inv(x)

"The square root of `x`."
function sqrt(x::IEEEFloat)
    x < zero(x) && throw(negative_argument_error(:sqrt, x))
    return Ops.sqrt_llvm(x)
end

sqrt(x::Real) = sqrt(float_argument(sqrt, x))
const √ = sqrt

"The cube root of `x`."
cbrt(x::Real) = through_float64(cbrt, x)
cbrt(x::Float64) = Native.cbrt(x)
const ∛ = cbrt

"The fourth root of `x`."
fourthroot(x::Number) = sqrt(sqrt(x))
const ∜ = fourthroot

"The greatest integer whose square is at most `n`."
function isqrt(n::Integer)
    root = convert(typeof(n), trunc(sqrt(n)))
    # Rounding `n` to a float can only make the root one too large.
    return !iszero(root) && root > div(n, root) ? root - one(root) : root
end

"The square root of the sum of the squared magnitudes, without needless overflow."
hypot(x::Number) = abs(float(x))

function hypot(x::Number, y::Number)
    a, b = map(hypot, promote(x, y))
    return oftype(a, Native.hypot(Float64(a), Float64(b)))
end

function hypot(x::Number, y::Number, others::Number...)
    sizes = promote(map(hypot, (x, y, others...))...)
    any(isinf, sizes) && return typemax(sizes[1])
    largest = maximum(sizes)
    (iszero(largest) || isnan(largest)) && return largest
    return largest * sqrt(sum(map(size -> abs2(size / largest), sizes)))
end

"The polynomial with the given coefficients, the constant one first, at `x`."
function evalpoly(x, coefficients::Union{Tuple,AbstractVector})
    total = coefficients[end]
    for i in lastindex(coefficients)-1:-1:firstindex(coefficients)
        total = muladd(x, total, coefficients[i])
    end
    return total
end
