# Whole quotients and their remainders, for each way of rounding.

"The quotient of `x` and `y` as a whole number, rounded toward zero unless a mode is given."
div(x::Int, y::Int) = Ops.checked_sdiv_int(x, y)
div(x::T, y::T) where {T<:BitSigned} = Ops.checked_sdiv_int(x, y)
div(x::T, y::T) where {T<:BitUnsigned} = Ops.checked_udiv_int(x, y)
div(x::BitSigned, y::BitUnsigned) = flipsign(signed(div(uabs(x), y)), x)
div(x::BitUnsigned, y::BitSigned) = flipsign(div(x, uabs(y)), y)
div(x::Bool, y::Bool) = y ? x : throw(DivideError())
div(x, y) = div(x, y, RoundToZero)
const ÷ = div

"The remainder of `div`, which has the sign of `x`. `x % T` wraps `x` to the integer type `T`."
rem(x::Int, y::Int) = Ops.checked_srem_int(x, y)
rem(x::T, y::T) where {T<:BitSigned} = Ops.checked_srem_int(x, y)
rem(x::T, y::T) where {T<:BitUnsigned} = Ops.checked_urem_int(x, y)
rem(x::BitSigned, y::BitUnsigned) = flipsign(signed(rem(uabs(x), y)), x)
rem(x::BitUnsigned, y::BitSigned) = rem(x, uabs(y))
rem(x::Bool, y::Bool) = y ? false : throw(DivideError())
rem(x::T, y::T) where {T<:IEEEFloat} = T(Native.fmod(Float64(x), Float64(y)))
rem(x::Real, y::Real) = rem(promote_operands(rem, x, y)...)
const % = rem

"The remainder of `fld`, which has the sign of `y`. For a range, the element congruent to `x`."
function mod(x::Int, y::Int)
    remainder = Ops.checked_srem_int(x, y)
    opposite = Ops.and_int(Ops.ne_int(remainder, 0), Ops.slt_int(Ops.xor_int(remainder, y), 0))
    return Ops.ifelse(opposite, Ops.add_int(remainder, y), remainder)
end

mod(x::T, y::T) where {T<:BitSigned} = mod(Int(x), Int(y)) % T
mod(x::T, y::T) where {T<:ZeroExtended} = rem(x, y)
mod(x::BitSigned, y::BitUnsigned) = unsigned(floored_remainder(x, y))
mod(x::BitUnsigned, y::BitSigned) = signed(floored_remainder(x, y))
mod(x::Real, y::Real) = mod(promote_operands(mod, x, y)...)
mod(x::Integer, r::AbstractUnitRange{<:Integer}) = mod(x - first(r), length(r)) + first(r)

function mod(x::T, y::T) where {T<:IEEEFloat}
    remainder = rem(x, y)
    remainder == 0 && return copysign(remainder, y)
    return (remainder > 0) == (y > 0) ? remainder : remainder + y
end

function floored_remainder(x::Integer, y::Integer)
    remainder = rem(x, y)
    return remainder + y * (!iszero(remainder) & (signbit(x) != signbit(y)))
end

"The quotient of `x` and `y`, rounded down."
fld(x, y) = div(x, y, RoundDown)

function fld(x::Int, y::Int)
    quotient = div(x, y)
    return quotient - Int((xor(x, y) < 0) & (quotient * y != x))
end

"The quotient of `x` and `y`, rounded up."
cld(x, y) = div(x, y, RoundUp)

function div(x::Real, y::Real, mode::RoundingMode)
    x isa Integer && y isa Integer && return rounded_quotient(x, y, mode)
    typeof(x) === typeof(y) || return div(promote(x, y)..., mode)
    return round((x - rem(x, y, mode)) / y)
end

function rounded_quotient(x::Integer, y::Integer, mode::RoundingMode)
    if mode === RoundToZero
        has_own = typeof(x) === typeof(y) && x isa Union{MachineInteger,BigInt}
        return has_own ? div(x, y) : div(promote_operands(div, x, y)...)
    end
    quotient = div(x, y)
    remainder = rem(x, y)
    negative = signbit(x) != signbit(y)
    (iszero(remainder) || !rounds_outward(mode, negative, quotient, remainder, y)) &&
        return quotient
    return oftype(quotient, negative ? quotient - one(quotient) : quotient + one(quotient))
end

# Whether an inexact quotient, truncated, is to move one step away from zero.
function rounds_outward(mode::RoundingMode, negative::Bool, quotient, remainder, divisor)
    mode === RoundDown && return negative
    mode === RoundUp && return !negative
    mode === RoundFromZero && return true
    behind = uabs(remainder)
    ahead = uabs(divisor) - behind
    behind == ahead || return behind > ahead
    mode === RoundNearest && return isodd(quotient)
    return mode === RoundNearestTiesAway || !negative
end

function rem(x::Real, y::Real, mode::RoundingMode)
    mode === RoundToZero && return rem(x, y)
    mode === RoundDown && return mod(x, y)
    mode === RoundUp && return mod(x, -y)
    mode === RoundFromZero && return signbit(x) == signbit(y) ? mod(x, -y) : mod(x, y)
    if x isa AbstractFloat || y isa AbstractFloat
        mode === RoundNearest || throw(MethodError(rem, (x, y, mode)))
        return promote_typeof(x, y)(Native.remainder(Float64(x), Float64(y)))
    end
    return x - y * div(x, y, mode)
end

"The tuple of `div` and `rem`."
divrem(x, y) = (div(x, y), rem(x, y))
divrem(x, y, mode::RoundingMode) = (div(x, y, mode), rem(x, y, mode))
"The tuple of `fld` and `mod`."
fldmod(x, y) = (fld(x, y), mod(x, y))

"Like `mod`, but gives `y` in place of zero."
function mod1(x::Real, y::Real)
    typeof(x) === typeof(y) || return mod1(promote(x, y)...)
    remainder = mod(x, y)
    return ifelse(iszero(remainder), y, remainder)
end

"The quotient that goes with `mod1`: `x == (fld1(x, y) - 1) * y + mod1(x, y)`."
fld1(x::Real, y::Real) = x isa Integer && y isa Integer ? cld(x, y) : fld(x - mod1(x, y) + y, y)
"The tuple of `fld1` and `mod1`."
fldmod1(x, y) = (fld1(x, y), mod1(x, y))
