# `Float64` and `Float32`: arithmetic, comparison and conversion.

"Positive infinity."
const Inf = Ops.bitcast(Float64, 0x7ff0000000000000)
"The float that is not a number."
const NaN = Ops.bitcast(Float64, 0x7ff8000000000000)
const Inf64 = Inf
const NaN64 = NaN
const Inf32 = Ops.bitcast(Float32, 0x7f800000)
const NaN32 = Ops.bitcast(Float32, 0x7fc00000)

const TWO_TO_63 = 9.223372036854775808e18
const TWO_TO_64 = 1.8446744073709551616e19

Float64(x::Float64) = x
Float64(x::Float32) = Ops.fpext(Float64, x)
Float64(x::Int) = Ops.sitofp(Float64, x)
Float32(x::Float32) = x
Float32(x::Float64) = Ops.fptrunc(Float32, x)
(::Type{T})(x::WithinInt64) where {T<:IEEEFloat} = Ops.sitofp(T, Int64(x))

function (::Type{T})(x::UInt64) where {T<:IEEEFloat}
    signed(x) >= 0 && return Ops.sitofp(T, signed(x))
    # The bit that halving drops is kept in the lowest place, where it still breaks ties.
    half = Ops.sitofp(T, signed(x >> 1 | x & 1))
    return half + half
end

AbstractFloat(x::AbstractFloat) = x
AbstractFloat(x::MachineInteger) = Float64(x)

"`x` as a floating-point value, or the type of that."
float(x) = AbstractFloat(x)
float(x::AbstractFloat) = x
float(x::Int) = Ops.sitofp(Float64, x)
float(::Type{T}) where {T<:Number} = T <: AbstractFloat ? T : typeof(float(zero(T)))

"The whole part of `x` as a `T`. The result is arbitrary if it does not fit."
unsafe_trunc(::Type{T}, x::IEEEFloat) where {T<:BitInteger} = Ops.fptosi(Int64, x) % T

function unsafe_trunc(::Type{UInt64}, x::IEEEFloat)
    x < TWO_TO_63 && return unsigned(Ops.fptosi(Int64, x))
    return unsigned(Ops.fptosi(Int64, x - TWO_TO_63)) + 0x8000000000000000
end

function (::Type{T})(x::IEEEFloat) where {T<:BitInteger}
    whole = unsafe_trunc(T, x)
    whole == x || throw(InexactError(nameof(T), T, x))
    return whole
end

function Int64(x::Float64)
    whole = Ops.fptosi(Int64, x)
    Float64(whole) == x && x < TWO_TO_63 || throw(InexactError(:Int64, Int64, x))
    return whole
end

+(x::Float64, y::Float64) = Ops.add_float(x, y)
+(x::Float32, y::Float32) = Ops.add_float(x, y)
+(x::Float64, y::Int) = Ops.add_float(x, Ops.sitofp(Float64, y))
+(x::Int, y::Float64) = Ops.add_float(Ops.sitofp(Float64, x), y)

-(x::Float64, y::Float64) = Ops.sub_float(x, y)
-(x::Float32, y::Float32) = Ops.sub_float(x, y)
-(x::Float64, y::Int) = Ops.sub_float(x, Ops.sitofp(Float64, y))
-(x::Int, y::Float64) = Ops.sub_float(Ops.sitofp(Float64, x), y)

*(x::Float64, y::Float64) = Ops.mul_float(x, y)
*(x::Float32, y::Float32) = Ops.mul_float(x, y)
*(x::Float64, y::Int) = Ops.mul_float(x, Ops.sitofp(Float64, y))
*(x::Int, y::Float64) = Ops.mul_float(Ops.sitofp(Float64, x), y)

/(x::Float64, y::Float64) = Ops.div_float(x, y)
/(x::Float32, y::Float32) = Ops.div_float(x, y)
/(x::Float64, y::Int) = Ops.div_float(x, Ops.sitofp(Float64, y))
/(x::Int, y::Float64) = Ops.div_float(Ops.sitofp(Float64, x), y)

-(x::IEEEFloat) = Ops.neg_float(x)
abs(x::IEEEFloat) = Ops.abs_float(x)

# `false` is a strong zero: its product even with NaN is zero.
*(x::Bool, y::IEEEFloat) = ifelse(x, y, copysign(zero(y), y))
*(x::IEEEFloat, y::Bool) = y * x
+(x::Bool, y::IEEEFloat) = ifelse(x, one(y) + y, y)
+(x::IEEEFloat, y::Bool) = y + x

"Computes `x * y + z` with a single rounding."
fma(x::Float64, y::Float64, z::Float64) = Native.fma(x, y, z)

function fma(x::Real, y::Real, z::Real)
    T = promote_typeof(x, y, z)
    return T <: IEEEFloat ? T(fma(Float64(T(x)), Float64(T(y)), Float64(T(z)))) : x * y + z
end

==(x::Float64, y::Float64) = Ops.eq_float(x, y)
!=(x::Float64, y::Float64) = Ops.ne_float(x, y)
<(x::Float64, y::Float64) = Ops.lt_float(x, y)
<=(x::Float64, y::Float64) = Ops.le_float(x, y)
>(x::Float64, y::Float64) = Ops.lt_float(y, x)
>=(x::Float64, y::Float64) = Ops.le_float(y, x)
==(x::Float32, y::Float32) = Ops.eq_float(x, y)
<(x::Float32, y::Float32) = Ops.lt_float(x, y)
<=(x::Float32, y::Float32) = Ops.le_float(x, y)

# An integer is compared by way of the nearest float, and the direction in which it was rounded
# settles a tie. For a constant integer one instruction remains.
rounds_down(n::WithinInt64) = Ops.fptosi(Int64, Float64(n)) < Int64(n)
rounds_down(n::UInt64) = Float64(n) < TWO_TO_64 && unsafe_trunc(UInt64, Float64(n)) < n
rounds_up(n::WithinInt64) = Float64(n) == TWO_TO_63 || Ops.fptosi(Int64, Float64(n)) > Int64(n)
rounds_up(n::UInt64) = Float64(n) == TWO_TO_64 || unsafe_trunc(UInt64, Float64(n)) > n

@inline ==(x::IEEEFloat, n::MachineInteger) = x == Float64(n) && !rounds_down(n) && !rounds_up(n)
@inline <(x::IEEEFloat, n::MachineInteger) = rounds_down(n) ? x <= Float64(n) : x < Float64(n)
@inline <=(x::IEEEFloat, n::MachineInteger) = rounds_up(n) ? x < Float64(n) : x <= Float64(n)
@inline ==(n::MachineInteger, x::IEEEFloat) = x == n
@inline <(n::MachineInteger, x::IEEEFloat) = rounds_up(n) ? Float64(n) <= x : Float64(n) < x
@inline <=(n::MachineInteger, x::IEEEFloat) = rounds_down(n) ? Float64(n) < x : Float64(n) <= x

isequal(x::Float64, y::Float64) = (x === y) | (isnan(x) & isnan(y))
isless(x::Float64, y::Float64) = !isnan(x) & (isnan(y) | (float_rank(x) < float_rank(y)))

# An integer that orders floats other than NaN as `isless` does.
function float_rank(x::Float64)
    bits = Ops.bitcast(Int64, x)
    return Ops.xor_int(bits, Ops.lshr_int(Ops.ashr_int(bits, 63), 1))
end

function min(x::T, y::T) where {T<:IEEEFloat}
    return x < y ? x : y < x ? y : x == y ? ifelse(signbit(x), x, y) : x + y
end

function max(x::T, y::T) where {T<:IEEEFloat}
    return y < x ? x : x < y ? y : x == y ? ifelse(signbit(x), y, x) : x + y
end

isnan(x::IEEEFloat) = Ops.ne_float(x, x)
isunordered(x::AbstractFloat) = isnan(x)
isfinite(x::IEEEFloat) = !isnan(x - x)
isinf(x::IEEEFloat) = abs(x) == typemax(x)
isinteger(x::AbstractFloat) = iszero(x - trunc(x))
signbit(x::Float64) = Ops.slt_int(Ops.bitcast(Int64, x), 0)
signbit(x::Float32) = signbit(Ops.bitcast(Int32, x))

typemin(::Type{T}) where {T<:IEEEFloat} = -typemax(T)
typemax(::Type{Float64}) = Inf
typemax(::Type{Float32}) = Inf32
widen(::Type{Float32}) = Float64
widen(::Type{Float64}) = Native.refuse("`widen` to `BigFloat`")
