# Shifting, scaling and adding ranges, which gives ranges again.

-(r::OrdinalRange) = range_of_length(-first(r), -step(r), length(r))
-(r::StepRangeLen) = typeof(r)(-r.ref, -r.step, r.len, r.offset)
-(r::LinRange) = LinRange(-r.start, -r.stop, r.len)

*(x::Number, r::AbstractRange) = scale_range(*, r, x)
*(r::AbstractRange, x::Number) = scale_range(*, r, x)
/(r::AbstractRange, x::Number) = scale_range(/, r, x)

# `scale` is `*` or `/`.
function scale_range(scale, r::AbstractRange, x::Number)
    start, stride = scale(first(r), x), scale(step(r), x)
    start isa IEEEFloat && return range_of_length(start, stride, length(r))
    return StepRangeLen(start, stride, length(r))
end

function scale_range(scale, r::StepRangeLen, x::Number)
    r isa PreciseRange && !(x isa Real) &&
        return StepRangeLen(scale(first(r), x), scale(step(r), x), r.len)
    T = typeof(scale(first(r), x))
    ref, stride = scale_wide(scale, r.ref, x), scale_wide(scale, r.step, x)
    return spaced_range(T, ref, stride, r.len, r.offset)
end

scale_range(scale, r::LinRange, x::Number) = LinRange(scale(r.start, x), scale(r.stop, x), r.len)

scale_wide(scale, value, x::Number) = scale(value, value isa TwicePrecision ? Float64(x) : x)

# `r` with `x` added to each element.
function shift_range(r::OrdinalRange, x::Number)
    start = first(r) + x
    if start isa Integer
        return r isa AbstractUnitRange ? (start:last(r)+x) : (start:step(r):last(r)+x)
    end
    r isa AbstractUnitRange && return range_of_length(start, length(r))
    return range_of_length(start, step(r), length(r))
end

function shift_range(r::StepRangeLen, x::Number)
    r isa PreciseRange ||
        return StepRangeLen{typeof(first(r) + x)}(r.ref + x, r.step, r.len, r.offset)
    x isa Real || return StepRangeLen(first(r) + x, step(r), r.len)
    return PreciseRange(r.ref + TwicePrecision(Float64(x)), r.step, r.len, r.offset)
end

shift_range(r::LinRange, x::Number) = LinRange(r.start + x, r.stop + x, r.len)

+(r::AbstractRange{<:Number}, s::AbstractRange{<:Number}) = combine_ranges(+, r, s)
-(r::AbstractRange{<:Number}, s::AbstractRange{<:Number}) = combine_ranges(-, r, s)

function combine_ranges(combine, r::AbstractRange, s::AbstractRange)
    len = length(r)
    len == length(s) || throw(DimensionMismatch(
        "argument dimensions must match: length of r1 is $len, length of r2 is $(length(s))"))
    start = combine(first(r), first(s))
    (r isa LinRange || s isa LinRange) && return LinRange(start, combine(last(r), last(s)), len)
    if r isa PreciseRange && s isa PreciseRange
        ref = combine(wide_element(r, r.offset), wide_element(s, r.offset))
        return spaced_range(Float64, ref, combine(r.step, s.step), len, r.offset)
    end
    stride = combine(step(r), step(s))
    start isa IEEEFloat && return range_of_length(start, stride, len)
    return StepRangeLen(start, stride, len)
end
