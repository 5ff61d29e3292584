# The ranges that hold their length, above all those of floats.
#
# `0.1:0.1:0.3` should hit 0.3, although three times the float 0.1 does not. So the ends and the
# step are read as the simplest fractions that round to them, and elements are computed in twice
# the precision, outward from the element nearest zero.

"The range of `len` elements that are `step` apart, of which the one at `offset` is `ref`."
struct StepRangeLen{T,R,S,L<:Integer} <: AbstractRange{T}
    ref::R
    step::S
    len::L
    offset::L
    function StepRangeLen{T,R,S,L}(ref, step, len::Integer, offset::Integer = 1) where {T,R,S,L}
        len >= 0 || throw(ArgumentError("length cannot be negative, got $len"))
        1 <= offset <= max(1, len) ||
            throw(ArgumentError("StepRangeLen: offset must be in [1,$len], got $offset"))
        return new{T,R,S,L}(ref, step, len, offset)
    end
end

function StepRangeLen{T}(ref, step, len::Integer, offset::Integer = 1) where {T}
    return StepRangeLen{T,typeof(ref),typeof(step),Int}(ref, step, len, offset)
end

function StepRangeLen(ref, step, len::Integer, offset::Integer = 1)
    return StepRangeLen{typeof(ref + zero(step))}(ref, step, len, offset)
end

const PreciseRange = StepRangeLen{Float64,TwicePrecision{Float64},TwicePrecision{Float64},Int}

step(r::StepRangeLen{T}) where {T} = T <: AbstractFloat ? T(r.step) : r.step
range_element(r::StepRangeLen{T}, i::Integer) where {T} = convert(T, wide_element(r, i))

# The element at `i` in the precision of `ref`.
wide_element(r::StepRangeLen, i::Integer) = r.ref + (i - r.offset) * r.step
wide_element(r::PreciseRange, i::Integer) = r.ref + r.step * Float64(i - r.offset)

function range_element(r::PreciseRange, i::Integer)
    steps = Float64(i - r.offset)
    leading = exact_sum(r.ref.hi, steps * r.step.hi)
    return leading.hi + (leading.lo + (steps * r.step.lo + r.ref.lo))
end

# A range of `T` whose element at `offset` is `ref`.
function spaced_range(::Type{T}, ref, step, len::Integer, offset::Integer) where {T}
    ref isa TwicePrecision || return StepRangeLen{T}(ref, step, len, offset)
    T === Float32 && return StepRangeLen{T}(Float64(ref), Float64(step), len, offset)
    # Clearing low bits of the step's leading part makes its product with any count exact.
    spare = min(27, top_set_bit(Int(max(offset - 1, len - offset, 0))))
    leading = reinterpret(Float64, reinterpret(Int64, step.hi) >> spare << spare)
    trailing = isfinite(leading) ? (step.hi - leading) + step.lo : 0.0
    return PreciseRange(ref, TwicePrecision(leading, trailing), len, offset)
end

# The bound on the terms of a fraction that a float is taken to stand for: about half its bits.
fraction_limit(::Float64) = 1 << 24
fraction_limit(::Float32) = 1 << 11

# The simplest `(numerator, denominator)` that rounds to `x`, by continued fractions. The
# denominator is zero if none is small enough.
function simple_fraction(x::IEEEFloat)
    limit = fraction_limit(x)
    top, bottom, old_top, old_bottom = 1, 0, 0, 1
    rest = x
    while abs(rest) <= limit
        whole = unsafe_trunc(Int, rest)
        top, old_top = whole * top + old_top, top
        bottom, old_bottom = whole * bottom + old_bottom, bottom
        max(abs(top), abs(bottom)) <= limit || break
        oftype(x, top) / oftype(x, bottom) == x && return (flipsign(top, bottom), abs(bottom))
        rest = inv(rest - whole)
    end
    return (0, 0)
end

# `(p, q, d)` such that `x` is `p / d` and `y` is `q / d`, where `d` is zero if there are none.
function common_fractions(x::T, y::T) where {T<:IEEEFloat}
    x_top, x_bottom = simple_fraction(x)
    y_top, y_bottom = simple_fraction(y)
    common = lcm(x_bottom, y_bottom)
    common != 0 && max(abs(x), abs(y)) * common <= maxintfloat(T) || return (0, 0, 0)
    return (x_top * div(common, x_bottom), y_top * div(common, y_bottom), common)
end

# The position, of `len`, that is nearest to the one `steps` after the first.
function nearest_position(steps::Float64, len::Int)
    return steps > 0 ? min(unsafe_trunc(Int, round(steps + 1)), max(len, 1)) : 1
end

# The range whose start and step are the floats themselves.
literal_range(start::Float32, step::Float32, len::Int) =
    StepRangeLen{Float32}(Float64(start), Float64(step), len)
literal_range(start::Float64, step::Float64, len::Int) =
    PreciseRange(TwicePrecision(start), TwicePrecision(step), len)

function float_range_of_length(start::T, step::T, len::Int) where {T<:IEEEFloat}
    top, stride, bottom = common_fractions(start, step)
    bottom == 0 && return literal_range(start, step, len)
    offset = stride == 0 ? 1 : nearest_position(-top / stride, len)
    ref = TwicePrecision(top + (offset - 1) * stride) / Float64(bottom)
    return spaced_range(T, ref, TwicePrecision(stride) / Float64(bottom), len, offset)
end

function float_range(start::T, step::T, stop::T) where {T<:IEEEFloat}
    iszero(step) && throw(ArgumentError("range step cannot be zero"))
    top, stride, bottom = common_fractions(start, step)
    stop_top, stop_bottom = simple_fraction(stop)
    if bottom != 0 && stop_bottom != 0
        span, overflowed = mul_with_overflow(stop_top, bottom)
        if !overflowed && max(abs(span) ÷ stop_bottom, abs(top), abs(stride)) < 2^61 ÷ stop_bottom
            len = fld(span - top * stop_bottom, stride * stop_bottom) + 1
            len > 0 && return float_range_of_length(start, step, len)
        end
    end
    steps = (stop - start) / step
    len = steps < 0 ? 0 : round(Int, steps) + 1
    reached = start + (len - 1) * step
    len > 1 && (start < stop < reached || reached < stop < start) && (len -= 1)
    return literal_range(start, step, len)
end

function check_point_count(start, stop, len::Integer)
    len >= 0 || throw(ArgumentError("range($start, stop=$stop, length=$len): negative length"))
    len != 1 || start == stop ||
        throw(ArgumentError("range($start, stop=$stop, length=$len): endpoints differ"))
end

function float_range_between(start::T, stop::T, len::Int) where {T<:IEEEFloat}
    check_point_count(start, stop, len)
    if len < 2 || start == stop
        ref = TwicePrecision(Float64(start))
        return spaced_range(T, ref, exact_sum(Float64(start), -Float64(stop)), len, 1)
    end
    isfinite(start) && isfinite(stop) ||
        throw(ArgumentError("start and stop must be finite, got $start and $stop"))
    from, to, bottom = common_fractions(start, stop)
    bottom == 0 && return interpolating_range(T, Float64(start), Float64(stop), 1.0, len)
    return interpolating_range(T, Float64(from), Float64(to), Float64(bottom), len)
end

# `len` evenly spaced elements, from `from / scale` to `to / scale`.
function interpolating_range(::Type{T}, from::Float64, to::Float64, scale::Float64, len) where {T}
    gaps = Float64(len - 1)
    if max(abs(from), abs(to)) > floatmax() / 2gaps
        shrink = ldexp(1.0, -top_set_bit(len) - 1)
        from, to, scale = from * shrink, to * shrink, scale * shrink
    end
    offset = nearest_position(from / (from - to) * gaps, len)
    weighted = exact_product(from, Float64(len - offset)) + exact_product(to, Float64(offset - 1))
    spacing = exact_sum(to, -from) / gaps / scale
    return spaced_range(T, weighted / gaps / scale, spacing, len, offset)
end

"`LinRange(start, stop, len)` interpolates its elements, without correcting for rounding."
struct LinRange{T,L<:Integer} <: AbstractRange{T}
    start::T
    stop::T
    len::L
    lendiv::L
    function LinRange{T,L}(start, stop, len::Integer) where {T,L<:Integer}
        check_point_count(start, stop, len)
        return new{T,L}(start, stop, len, max(len - 1, 1))
    end
end

LinRange{T}(start, stop, len::Integer) where {T} = LinRange{T,Int}(start, stop, len)
LinRange(start, stop, len::Integer) = LinRange{typeof((stop - start) / len)}(start, stop, len)
LinRange(r::AbstractRange) = LinRange{eltype(r)}(first(r), last(r), length(r))

step(r::LinRange) = (r.stop - r.start) / r.lendiv

function range_element(r::LinRange{T}, i::Integer) where {T}
    part = T <: Rational ? (i - 1) // r.lendiv : (i - 1) / r.lendiv
    return convert(T, (1 - part) * r.start + part * r.stop)
end

const CountedRange = Union{StepRangeLen,LinRange}

length(r::CountedRange) = r.len
isempty(r::CountedRange) = r.len == 0
first(r::StepRangeLen) = range_element(r, 1)
last(r::StepRangeLen) = range_element(r, r.len)
first(r::LinRange) = r.start
last(r::LinRange) = r.stop
iterate(r::CountedRange, i::Int = 0) = i < r.len ? (range_element(r, i + 1), i + 1) : nothing
