# The ranges that hold their last element, and the `:` that makes them.

"A vector whose elements are evenly spaced, and computed when they are asked for."
abstract type AbstractRange{T} <: AbstractArray{T,1} end
"A range of exact values of type `T`, a step of type `S` apart."
abstract type OrdinalRange{T,S} <: AbstractRange{T} end
"A range whose step is one."
abstract type AbstractUnitRange{T} <: OrdinalRange{T,T} end

"The range `start:stop`. If it is empty, its `stop` is one less than its `start`."
struct UnitRange{T<:Real} <: AbstractUnitRange{T}
    start::T
    stop::T
    function UnitRange{T}(start, stop) where {T<:Real}
        return new{T}(start, unit_range_last(convert(T, start), convert(T, stop)))
    end
end

function unit_range_last(start::Real, stop::Real)
    stop >= start || return start - one(start)
    return start isa Integer ? stop : start + floor(stop - start)
end

UnitRange(start::Real, stop::Real) = UnitRange{promote_typeof(start, stop)}(start, stop)
UnitRange(r::AbstractUnitRange) = UnitRange(first(r), last(r))
UnitRange{T}(r::AbstractUnitRange) where {T<:Real} = UnitRange{T}(first(r), last(r))

# The range `1:stop`, with the start in its type.
struct OneTo{T<:Integer} <: AbstractUnitRange{T}
    stop::T
    OneTo{T}(stop) where {T<:Integer} = new{T}(max(zero(T), stop))
end

OneTo(stop::Int) = Ops.new(OneTo{Int}, Ops.ifelse(Ops.slt_int(stop, 0), 0, stop))
OneTo(stop::Integer) = OneTo{typeof(stop)}(stop)
oneto(stop::Integer) = OneTo(stop)

"The range `start:step:stop`. Unless it is empty, its `stop` is its last element."
struct StepRange{T,S} <: OrdinalRange{T,S}
    start::T
    step::S
    stop::T
    function StepRange{T,S}(start, step, stop) where {T,S}
        ending = step_range_last(convert(T, start), convert(S, step), convert(T, stop))
        return new{T,S}(start, step, ending)
    end
end

StepRange(start::T, step::S, stop::T) where {T,S} = StepRange{T,S}(start, step, stop)
StepRange(r::OrdinalRange) = StepRange(first(r), step(r), last(r))
StepRange{T,S}(r::OrdinalRange) where {T,S} = StepRange{T,S}(first(r), step(r), last(r))

function step_range_last(start, step, stop)
    (start isa AbstractFloat || step isa AbstractFloat) &&
        throw(ArgumentError("StepRange should not be used with floating point"))
    iszero(step) && throw(ArgumentError("step cannot be zero"))
    stop == start && return stop
    rising = step > zero(step)
    if rising != (stop > start)
        start isa Integer || return start - step
        return rising ? start - one(start) : start + one(start)
    end
    if start isa BitInteger && step isa BitInteger
        excess = rem(unsigned_span(start, stop), uabs(step)) % typeof(start)
        return rising ? stop - excess : stop + excess
    end
    return stop - rem(stop - start, step)
end

# The distance between two integers, which may not fit their own type.
unsigned_span(a::T, b::T) where {T<:BitInteger} = unsigned(a < b ? b - a : a - b)

"The type of `:`, which makes ranges and, as an index, stands for a whole dimension."
struct Colon <: Function end
const (:) = Ops.new(Colon)

function (::Colon)(start::Int, stop::Int)
    ending = Ops.ifelse(Ops.slt_int(stop, start), Ops.sub_int(start, 1), stop)
    return Ops.new(UnitRange{Int}, start, ending)
end

function (::Colon)(start::Real, stop::Real)
    T = promote_typeof(start, stop)
    return T <: AbstractFloat ? float_range(T(start), one(T), T(stop)) : UnitRange{T}(start, stop)
end

function (::Colon)(start, stop)
    typeof(start) === typeof(stop) || throw(MethodError(:, (start, stop)))
    return start:oneunit(stop - start):stop
end

@inline function (::Colon)(start::Int, step::Int, stop::Int)
    step == 0 && throw(ArgumentError("step cannot be zero"))
    if step > 0
        ending = stop < start ? start - 1 : stop - Ops.checked_urem_int(stop - start, step)
    else
        ending = stop > start ? start + 1 : stop + Ops.checked_urem_int(start - stop, -step)
    end
    return Ops.new(StepRange{Int,Int}, start, step, ending)
end

function (::Colon)(start::Real, step::Real, stop::Real)
    T = promote_typeof(start, step, stop)
    T <: AbstractFloat && return float_range(T(start), T(step), T(stop))
    return StepRange{T,typeof(step)}(start, step, stop)
end

(::Colon)(start, step, stop) = StepRange(start, step, stop)

first(r::Union{UnitRange,StepRange}) = Ops.getfield(r, :start)
first(::OneTo{T}) where {T} = one(T)
last(r::Union{UnitRange,StepRange,OneTo}) = Ops.getfield(r, :stop)

"The difference between neighbouring elements of a range."
step(r::StepRange) = Ops.getfield(r, :step)
step(::AbstractUnitRange{T}) where {T} = one(T) - zero(T)

isempty(r::AbstractUnitRange) = first(r) > last(r)
isempty(r::StepRange) = r.start != r.stop && (r.step > zero(r.step)) != (r.stop > r.start)

length(r::UnitRange{Int}) = Ops.add_int(Ops.sub_int(Ops.getfield(r, 2), Ops.getfield(r, 1)), 1)
length(r::OneTo{Int}) = Ops.getfield(r, 1)

function length(r::OrdinalRange{T}) where {T}
    if T <: BitInteger && step(r) isa BitInteger
        count = isempty(r) ? UInt64(0) : div(UInt64(unsigned_span(first(r), last(r))),
                                             uabs(step(r))) + 1
        return count % (T === UInt64 ? UInt64 : Int)
    end
    count = Integer(div(last(r) - first(r), step(r))) + 1
    return isempty(r) ? zero(count) : count
end

function iterate(r::UnitRange{Int})
    start = Ops.getfield(r, 1)
    return Ops.slt_int(Ops.getfield(r, 2), start) ? nothing : (start, start)
end

iterate(r::OneTo{Int}) = Ops.slt_int(Ops.getfield(r, 1), 1) ? nothing : (1, 1)

# The state is the element given last, so that a range can end at `typemax`.
function iterate(r::Union{UnitRange{Int},OneTo{Int}}, previous::Int)
    Ops.eq_int(previous, Ops.getfield(r, :stop)) && return nothing
    next = Ops.add_int(previous, 1)
    return (next, next)
end

iterate(r::OrdinalRange) = isempty(r) ? nothing : (first(r), first(r))

function iterate(r::OrdinalRange{T}, previous) where {T}
    previous == last(r) && return nothing
    next = advance_by(previous, step(r))
    return (next, next)
end

# `x + distance` in the type of `x`. The distance may have wrapped, but the sum fits.
advance_by(x, distance) = convert(typeof(x), x + distance)
advance_by(x::BitInteger, distance::BitInteger) = x + distance % typeof(x)

# The element at `i`, which need not be in bounds.
range_element(r::AbstractUnitRange, i::Integer) = advance_by(first(r), i - 1)
range_element(r::OrdinalRange, i::Integer) = advance_by(first(r), (i - 1) * step(r))
