# Rounding to whole numbers, to integer types, and to a number of digits.

"A way to round, such as `RoundNearest` or `RoundDown`."
struct RoundingMode{T} end

"To the nearest, and a tie to the even one."
const RoundNearest = Ops.new(RoundingMode{:Nearest})
"To the nearest, and a tie away from zero."
const RoundNearestTiesAway = Ops.new(RoundingMode{:NearestTiesAway})
"To the nearest, and a tie upward."
const RoundNearestTiesUp = Ops.new(RoundingMode{:NearestTiesUp})
"Toward zero, as `trunc`."
const RoundToZero = Ops.new(RoundingMode{:ToZero})
"Away from zero."
const RoundFromZero = Ops.new(RoundingMode{:FromZero})
"Upward, as `ceil`."
const RoundUp = Ops.new(RoundingMode{:Up})
"Downward, as `floor`."
const RoundDown = Ops.new(RoundingMode{:Down})

"""
`x` rounded to a whole number, or to `digits` after the point, or to `sigdigits` in all.
With a type as first argument, the result is converted to it.
"""
function round(x::Real, mode::RoundingMode = RoundNearest; digits = nothing, sigdigits = nothing,
               base = 10)
    if sigdigits === nothing
        digits === nothing && return round_whole(x, mode)
        return round_digits(float(x), mode, digits, base)
    end
    digits === nothing ||
        throw(ArgumentError("`round` cannot use both `digits` and `sigdigits` arguments."))
    isfinite(x) || return float(x)
    return round_digits(float(x), mode, sigdigits - whole_digits(float(x), base), base)
end

round(x; keywords...) = round(x, RoundNearest; keywords...)
round(x::IEEEFloat) = Ops.rint_llvm(x)
round(::Type{T}, x) where {T} = convert(T, round(x))
round(::Type{T}, x, mode::RoundingMode) where {T} = convert(T, round(x, mode))

"Like `round`, but downward."
floor(x; keywords...) = round(x, RoundDown; keywords...)
floor(x::IEEEFloat) = Ops.floor_llvm(x)
floor(::Type{T}, x) where {T} = convert(T, floor(x))

"Like `round`, but upward."
ceil(x; keywords...) = round(x, RoundUp; keywords...)
ceil(x::IEEEFloat) = Ops.ceil_llvm(x)
ceil(::Type{T}, x) where {T} = convert(T, ceil(x))

"Like `round`, but toward zero."
trunc(x; keywords...) = round(x, RoundToZero; keywords...)
trunc(x::IEEEFloat) = Ops.trunc_llvm(x)
trunc(::Type{T}, x) where {T} = convert(T, trunc(x))

function trunc(::Type{T}, x::IEEEFloat) where {T<:BitInteger}
    whole = unsafe_trunc(T, x)
    whole == trunc(x) || throw(InexactError(:round, T, x, RoundToZero))
    return whole
end

round_whole(x::Real, mode::RoundingMode) = throw(MethodError(round, (x, mode)))
round_whole(x::Integer, ::RoundingMode) = x

function round_whole(x::IEEEFloat, mode::RoundingMode)
    mode === RoundNearest && return round(x)
    mode === RoundDown && return floor(x)
    mode === RoundUp && return ceil(x)
    mode === RoundToZero && return trunc(x)
    mode === RoundFromZero && return signbit(x) ? floor(x) : ceil(x)
    abs(x - trunc(x)) == 0.5 || return round(x)
    return mode === RoundNearestTiesAway && signbit(x) ? floor(x) : ceil(x)
end

# The number of digits before the point, which is negative for a number with zeros after it.
function whole_digits(x::AbstractFloat, base::Integer)
    iszero(x) && return 0
    base == 2 && return exponent(x) + 1
    return floor(Int, base == 10 ? log10(abs(x)) : log(base, abs(x))) + 1
end

function round_digits(x::AbstractFloat, mode::RoundingMode, digits::Integer, base::Integer)
    isfinite(x) || return x
    scale = oftype(x, base)^abs(digits)
    if digits < 0
        steps = round_whole(x / scale, mode)
        isinf(scale) || return steps * scale
        outward = mode === RoundFromZero || mode === (signbit(x) ? RoundDown : RoundUp)
        return copysign(outward && !iszero(x) ? scale : zero(x), x)
    end
    if isfinite(scale)
        rounded = round_whole(x * scale, mode) / scale
    else
        # The scale is out of range, but its square root may not be.
        root = oftype(x, base)^oftype(x, digits / 2)
        rounded = round_whole(x * root * root, mode) / root / root
    end
    return isfinite(rounded) ? rounded : x
end
