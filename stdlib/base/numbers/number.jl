# What holds for every number: mixed operands are promoted, and a number is a collection of itself.

const BitSigned = Union{Int8,Int16,Int32,Int64}
const BitUnsigned = Union{UInt8,UInt16,UInt32,UInt64}
const BitInteger = Union{BitSigned,BitUnsigned}
const ZeroExtended = Union{Bool,BitUnsigned}
const MachineInteger = Union{Bool,BitInteger}
const IEEEFloat = Union{Float32,Float64}
const MachineNumber = Union{MachineInteger,IEEEFloat}

# The types of C on the 64-bit systems that Philia runs on.
const Cint = Int32
const Cuint = UInt32
const Clong = Int64
const Culong = UInt64
const Csize_t = UInt64
const Cfloat = Float32
const Cdouble = Float64

# Of two machine types, promotion chooses the one of higher rank.
promotion_rank(::Type{Bool}) = 1
promotion_rank(::Type{Int8}) = 2
promotion_rank(::Type{UInt8}) = 3
promotion_rank(::Type{Int16}) = 4
promotion_rank(::Type{UInt16}) = 5
promotion_rank(::Type{Int32}) = 6
promotion_rank(::Type{UInt32}) = 7
promotion_rank(::Type{Int64}) = 8
promotion_rank(::Type{UInt64}) = 9
promotion_rank(::Type{Float32}) = 10
promotion_rank(::Type{Float64}) = 11

function promote_rule(::Type{T}, ::Type{S}) where {T<:MachineNumber,S<:MachineNumber}
    Native.is_concrete(T) && Native.is_concrete(S) || return Bottom
    return Ops.slt_int(promotion_rank(T), promotion_rank(S)) ? S : T
end

Number(x::Number) = x
Real(x::Real) = x

+(x::Number) = x
*(x::Number) = x
+(x::Number, y::Number) = +(promote_operands(+, x, y)...)
"The difference of two values, or the negation of one."
-(x::Number, y::Number) = -(promote_operands(-, x, y)...)
*(x::Number, y::Number) = *(promote_operands(*, x, y)...)
"The quotient of `x` and `y`. For integers it is a float."
/(x::Number, y::Number) = /(promote_operands(/, x, y)...)
\(x::Number, y::Number) = y / x

==(x::Number, y::Number) = typeof(x) === typeof(y) ? x === y : ==(promote(x, y)...)
<(x::Real, y::Real) = <(promote_operands(<, x, y)...)
<=(x::Real, y::Real) = <=(promote_operands(<=, x, y)...)

# NaN comes last, and `-0.0` just before the other zeros.
function isless(x::Real, y::Real)
    x isa AbstractFloat || y isa AbstractFloat || return x < y
    return x < y || (isnan(y) ? !isnan(x) : signbit(x) && !signbit(y) && x == y)
end

function isequal(x::Real, y::Real)
    x isa AbstractFloat || y isa AbstractFloat || return x == y
    return isnan(x) ? isnan(y) : x == y && signbit(x) == signbit(y)
end

min(x::Real) = x
max(x::Real) = x
min(x::Real, y::Real) = typeof(x) === typeof(y) ? ifelse(y < x, y, x) : min(promote(x, y)...)
max(x::Real, y::Real) = typeof(x) === typeof(y) ? ifelse(y < x, x, y) : max(promote(x, y)...)
minmax(x::Real) = (x, x)
minmax(x::Real, y::Real) = (min(x, y), max(x, y))

"The value between `low` and `high`, or in a range or an integer type, that is nearest to `x`."
function clamp(x, low, high)
    T = promote_typeof(x, low, high)
    return x > high ? convert(T, high) : x < low ? convert(T, low) : convert(T, x)
end

clamp(x::Integer, r::AbstractUnitRange{<:Integer}) = clamp(x, first(r), last(r))

function clamp(x, ::Type{T}) where {T<:Integer}
    return x > typemax(T) ? typemax(T) : x < typemin(T) ? typemin(T) : convert(T, x)
end

"Replaces each element of `a` by its `clamp`."
function clamp!(a::AbstractArray, low, high)
    for i in eachindex(a)
        a[i] = clamp(a[i], low, high)
    end
    return a
end

"The value that adding changes nothing by, for a type or for the type of a value."
zero(x::Number) = zero(typeof(x))
zero(::Type{T}) where {T<:Number} = convert(T, 0)
zero(::Type{Int}) = 0
zero(::Type{Float64}) = 0.0
"The value that multiplying changes nothing by, for a type or for the type of a value."
one(x::Number) = one(typeof(x))
one(::Type{T}) where {T<:Number} = convert(T, 1)
one(::Type{Int}) = 1
one(::Type{Float64}) = 1.0
"`one`, converted to the given type or to the type of the given value."
oneunit(x) = convert(typeof(x), one(x))
oneunit(::Type{T}) where {T} = convert(T, one(T))

"Whether `x == zero(x)`."
iszero(x) = x == zero(x)
"Whether `x == one(x)`."
isone(x) = x == one(x)
"Whether `x` has no fractional part."
isinteger(::Integer) = true
"Whether `x` has no imaginary part."
isreal(::Real) = true
"Whether `x` is the float that is not a number."
isnan(::Number) = false
"Whether `x` is neither infinite nor NaN."
isfinite(x::Number) = iszero(x - x)
isfinite(::Integer) = true
"Whether `x` is infinite."
isinf(x::Number) = !isnan(x) && !isfinite(x)
"Whether `x` is an even integer."
iseven(x::Number) = isinteger(x) && iszero(rem(real(x), 2))
"Whether `x` is an odd integer."
isodd(x::Number) = isinteger(x) && !iszero(rem(real(x), 2))

"Whether the sign of `x` is negative, as it is for `-0.0`."
signbit(x::Real) = x < 0
"Zero if `x` is zero, and otherwise `x / abs(x)`."
sign(x::Real) = x < zero(x) ? oftype(one(x), -1) : x > zero(x) ? one(x) : x
sign(x::Number) = iszero(x) ? x / abs(oneunit(x)) : x / abs(x)
"The magnitude of `x`."
abs(x::Real) = signbit(x) ? -x : x
"The square of the magnitude of `x`."
abs2(x::Number) = abs(x)^2
abs2(x::Real) = x * x
"`x`, negated if the sign of `y` is negative."
flipsign(x::Number, y::Real) = signbit(y) ? -x : +x
"The magnitude of `x` with the sign of `y`."
copysign(x::Real, y::Real) = signbit(x) != signbit(y) ? -x : +x
"The reciprocal of `x`."
inv(x::Number) = one(x) / x

"The real part of `x`, or the type of that."
real(x::Real) = x
real(::Type{T}) where {T} = T <: Real ? T : typeof(real(zero(T)))
"The imaginary part of `x`."
imag(x::Real) = zero(x)
"The tuple `(real(x), imag(x))`."
reim(x) = (real(x), imag(x))
"The complex conjugate of `x`."
conj(x::Real) = x
"The angle in radians from the positive real axis to `x`."
angle(x::Real) = atan(zero(x), x)
adjoint(x::Number) = conj(x)
transpose(x::Number) = x

"A wider type, or `x` converted to one, in which sums do not overflow."
widen(x::Number) = convert(widen(typeof(x)), x)
"The product of `x` and `y`, in a wider type."
widemul(x::Number, y::Number) = widen(x) * widen(y)

"The least value of a type, or of the type of a value."
typemin(x::Real) = typemin(typeof(x))
"The greatest value of a type, or of the type of a value."
typemax(x::Real) = typemax(typeof(x))

iterate(x::Number) = (x, nothing)
iterate(::Number, state) = nothing
length(::Number) = 1
size(::Number) = ()
size(x::Number, dimension::Integer) = dimension < 1 ? throw(BoundsError()) : 1
axes(::Number) = ()
axes(x::Number, dimension::Integer) = OneTo(size(x, dimension))
ndims(::Number) = 0
ndims(::Type{<:Number}) = 0
eltype(::Type{T}) where {T<:Number} = T
isempty(::Number) = false
keys(::Number) = OneTo(1)
first(x::Number) = x
last(x::Number) = x
firstindex(::Number) = 1
lastindex(::Number) = 1
copy(x::Number) = x
getindex(x::Number, indices::Integer...) = all(isone, indices) ? x : throw(BoundsError(x, indices))
in(x::Number, y::Number) = x == y
map(f, x::Number, others::Number...) = f(x, others...)

"Whether `x` and `y` differ by at most `atol`, or by `rtol` times the greater magnitude."
function isapprox(x::Number, y::Number; atol::Real = 0, rtol::Real = rtoldefault(x, y, atol),
                  nans::Bool = false, norm = abs)
    x == y && return true
    isfinite(x) && isfinite(y) || return nans && isnan(x) && isnan(y)
    distance = x isa Integer && y isa Integer ? norm(max(x, y) - min(x, y)) : norm(x - y)
    return distance <= max(atol, rtol * max(norm(x), norm(y)))
end

isapprox(y; keywords...) = x -> isapprox(x, y; keywords...)
const ≈ = isapprox
"The opposite of `≈`."
≉(x, y; keywords...) = !isapprox(x, y; keywords...)

rtoldefault(::Type{T}) where {T<:Real} = T <: AbstractFloat ? sqrt(eps(T)) : 0
rtoldefault(::Type{T}) where {T<:Number} = rtoldefault(real(T))
rtoldefault(x::Number) = rtoldefault(typeof(x))

function rtoldefault(x, y, atol::Real)
    tolerance = max(rtoldefault(x), rtoldefault(y))
    return atol > 0 ? zero(tolerance) : tolerance
end
