# `range`, which makes a range from any sufficient set of start, stop, length and step.

"The range that three of `start`, `stop`, `length` and `step` fix. The step defaults to one."
range(; start = nothing, stop = nothing, length = nothing, step = nothing) =
    range_from(start, stop, length, step)

function range(start; stop = nothing, length = nothing, step = nothing)
    stop === nothing && length === nothing &&
        throw(ArgumentError("`range` needs `stop` or `length` besides `start`"))
    return range_from(start, stop, length, step)
end

range(start, stop; length = nothing, step = nothing) = range_from(start, stop, length, step)
range(start, stop, length::Integer) = range_between(start, stop, Int(length))

function range_from(start, stop, len::Union{Integer,Nothing}, step)
    if start !== nothing && stop !== nothing
        len === nothing && return step === nothing ? (start:stop) : (start:step:stop)
        step === nothing && return range_between(start, stop, Int(len))
    elseif start !== nothing && len !== nothing
        return step === nothing ? range_of_length(start, len) : range_of_length(start, step, len)
    elseif stop !== nothing && len !== nothing
        step === nothing && return range_of_length(stop - (len - one(len)), len)
        stop isa Signed && step isa Signed &&
            return range_of_length(stop - (len - 1) * step, step, len)
        return reverse(range_of_length(stop, -step, len))
    elseif start === nothing && step === nothing && (stop !== nothing || len !== nothing)
        ending = something(stop, len)
        return ending isa Integer ? OneTo(ending) : (one(ending):ending)
    end
    throw(ArgumentError("`range` needs exactly three of `start`, `stop`, `length` and `step`"))
end

function range_of_length(start, len::Integer)
    start isa Integer && return start:start+(len-one(len))
    return StepRangeLen(start, start isa Number ? one(start) : 1, len)
end

function range_of_length(start, step, len::Integer)
    if start isa Real && step isa Real && promote_typeof(start, step) <: IEEEFloat
        return float_range_of_length(promote(start, step)..., Int(len))
    end
    start isa Signed && step isa Integer || return StepRangeLen(start, step, len)
    stop = start + step * (len - one(len))
    return StepRange{typeof(stop),typeof(step)}(start, step, stop)
end

function range_between(start, stop, len::Int)
    start isa MachineInteger && stop isa MachineInteger && len > 1 && start != stop &&
        return interpolating_range(Float64, Float64(start), Float64(stop), 1.0, len)
    T = typeof((stop - start) / len)
    return T <: IEEEFloat ? float_range_between(T(start), T(stop), len) : LinRange(start, stop, len)
end
