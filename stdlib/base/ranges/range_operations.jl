# Ranges as vectors. Where the result is evenly spaced again, it is a range, found without a loop.

size(r::AbstractRange) = (Int(length(r)),)
IndexStyle(::Type{<:AbstractRange}) = IndexLinear()
copy(r::AbstractRange) = r

function getindex(r::AbstractRange, i::Int)
    1 <= i <= length(r) || throw(BoundsError(r, i))
    return range_element(r, i)
end

getindex(r::AbstractRange, ::Colon) = r

function getindex(r::AbstractRange, positions::OrdinalRange{Int})
    isempty(positions) || 1 <= minimum(positions) && maximum(positions) <= length(r) ||
        throw(BoundsError(r, (positions,)))
    return subrange(r, positions)
end

function subrange(r::OrdinalRange{T}, positions::OrdinalRange) where {T}
    r isa OneTo && positions isa OneTo && return OneTo{T}(last(positions))
    start = range_element(r, first(positions))
    if r isa AbstractUnitRange && positions isa AbstractUnitRange
        return UnitRange{T}(start, range_element(r, last(positions)))
    end
    stride = step(r) * step(positions)
    return StepRange(start, stride, advance_by(start, (length(positions) - 1) * stride))
end

function subrange(r::StepRangeLen{T}, positions::OrdinalRange) where {T}
    len = length(positions)
    offset = nearest_position((r.offset - first(positions)) / step(positions), len)
    ref = wide_element(r, range_element(positions, offset))
    return spaced_range(T, ref, scale_wide(*, r.step, step(positions)), len, offset)
end

function subrange(r::LinRange{T}, positions::OrdinalRange) where {T}
    start, stop = range_element(r, first(positions)), range_element(r, last(positions))
    return LinRange{T}(start, stop, length(positions))
end

first(r::AbstractRange, count::Integer) = r[1:taken_length(r, count)]
last(r::AbstractRange, count::Integer) = r[end-taken_length(r, count)+1:end]

in(x::Integer, r::AbstractUnitRange{<:Integer}) = (first(r) <= x) & (x <= last(r))

function in(x::Integer, r::OrdinalRange{<:Integer})
    isempty(r) && return false
    return minimum(r) <= x <= maximum(r) && mod(x, step(r)) == mod(first(r), step(r))
end

function in(x::Real, r::AbstractRange{<:Real})
    (isempty(r) || !isfinite(x)) && return false
    iszero(step(r)) && return x == first(r)
    minimum(r) <= x <= maximum(r) || return false
    return x == range_element(r, round(Int, (x - first(r)) / step(r)) + 1)
end

function in(x::Char, r::StepRange{Char,Int})
    return !isempty(r) && minimum(r) <= x <= maximum(r) && rem(x - r.start, r.step) == 0
end

function ==(r::OrdinalRange, s::OrdinalRange)
    (isempty(r) || isempty(s)) && return isempty(r) && isempty(s)
    return first(r) == first(s) && last(r) == last(s) && (first(r) == last(r) || step(r) == step(s))
end

function minimum(r::AbstractRange)
    isempty(r) && throw(ArgumentError("range must be non-empty"))
    return min(first(r), last(r))
end

function maximum(r::AbstractRange)
    isempty(r) && throw(ArgumentError("range must be non-empty"))
    return max(first(r), last(r))
end

extrema(r::AbstractRange) = (minimum(r), maximum(r))

function sum(r::AbstractRange{<:Real})
    count = length(r)
    # Halving the even factor first keeps the product from overflowing before the sum does.
    steps = iseven(count) ? (step(r) * (count - 1)) * (count >> 1) :
            (step(r) * count) * ((count - 1) >> 1)
    return count * first(r) + steps
end

function sum(r::PreciseRange)
    isempty(r) && return 0.0
    return Float64((wide_element(r, 1) + wide_element(r, r.len)) * (r.len / 2))
end

function reverse(r::OrdinalRange{T}) where {T}
    stride = step(r) isa Unsigned ? -Int(step(r)) : -step(r)
    return StepRange{T,typeof(stride)}(last(r), stride, first(r))
end

function reverse(r::StepRangeLen)
    isempty(r) && return typeof(r)(r.ref - r.step, -r.step, 0)
    return typeof(r)(r.ref, -r.step, r.len, r.len - r.offset + 1)
end

reverse(r::LinRange) = typeof(r)(r.stop, r.start, r.len)

issorted(r::AbstractRange) = length(r) <= 1 || step(r) >= zero(step(r))
sort(r::AbstractRange) = r isa AbstractUnitRange || issorted(r) ? r : reverse(r)
sort!(r::AbstractUnitRange) = r
unique(r::AbstractRange) = allunique(r) ? r : r[1:1]
float(r::OrdinalRange{<:MachineInteger}) = range_of_length(float(first(r)), step(r), length(r))
allunique(r::AbstractRange) = length(r) <= 1 || !iszero(step(r))

function intersect(r::AbstractUnitRange{<:Integer}, s::AbstractUnitRange{<:Integer})
    r isa OneTo && s isa OneTo && return OneTo(min(last(r), last(s)))
    return max(first(r), first(s)):min(last(r), last(s))
end

function intersect(r::OrdinalRange{T}, s::OrdinalRange{T}) where {T<:Union{Int,Char}}
    r isa AbstractUnitRange && s isa AbstractUnitRange &&
        return max(first(r), first(s)):min(last(r), last(s))
    step(r) < 0 && return reverse(intersect(reverse(r), s))
    step(s) < 0 && return intersect(r, reverse(s))
    divisor, inverse, _ = gcdx(step(r), step(s))
    stride = lcm(step(r), step(s))
    gap = first(s) - first(r)
    (isempty(r) || isempty(s) || rem(gap, divisor) != 0) &&
        return StepRange(first(r), stride, first(r) - 1)
    # The Chinese remainder theorem gives one common element, and the others are `stride` apart.
    common = first(r) + mod(div(gap, divisor) * inverse, div(step(s), divisor)) * step(r)
    low, high = max(first(r), first(s)), min(last(r), last(s))
    return StepRange(low + mod(common - low, stride), stride, high)
end

function issubset(r::AbstractUnitRange{<:Integer}, s::AbstractUnitRange{<:Integer})
    return isempty(r) || first(s) <= first(r) && last(r) <= last(s)
end

convert(::Type{T}, r::AbstractRange) where {T<:Union{UnitRange,StepRange}} = r isa T ? r : T(r)

function promote_rule(::Type{UnitRange{T}}, ::Type{<:AbstractUnitRange{S}}) where {T,S}
    return UnitRange{promote_type(T, S)}
end

function promote_rule(::Type{StepRange{T,U}}, ::Type{<:OrdinalRange{S,V}}) where {T,U,S,V}
    return StepRange{promote_type(T, S),promote_type(U, V)}
end
