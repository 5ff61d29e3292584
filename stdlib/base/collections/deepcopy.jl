# Copies of whole structures, which keep their sharing and their cycles.

"A copy of `x` and of everything that it reaches."
deepcopy(x) = isbits(x) ? x : deepcopy_internal(x, IdDict{Any,Any}())::typeof(x)

# `copies` maps each mutable object met so far to its copy.
deepcopy_internal(x::Union{String,Symbol,Type,Module}, copies::IdDict) = x
deepcopy_internal(t::Tuple, copies::IdDict) = map(x -> deepcopy_internal(x, copies), t)

function deepcopy_internal(a::Array{T}, copies::IdDict) where {T}
    haskey(copies, a) && return copies[a]::typeof(a)
    result = copies[a] = copy(a)
    isbitstype(T) && return result
    for i in eachindex(a)
        if Native.array_is_assigned(a, i)
            result[i] = deepcopy_internal(a[i], copies)
        end
    end
    return result
end

# A copied key may hash differently, so the table is built anew.
function deepcopy_internal(d::HashTable, copies::IdDict)
    haskey(copies, d) && return copies[d]::typeof(d)
    result = copies[d] = empty(d)
    for (key, value) in d
        result[deepcopy_internal(key, copies)] = deepcopy_internal(value, copies)
    end
    return result
end

function deepcopy_internal(@nospecialize(x), copies::IdDict)
    (isbits(x) || Ops.nfields(x) == 0 && !ismutable(x)) && return x
    ismutable(x) || return Ops.splatnew(typeof(x), Tuple(copied_fields(x, copies)))
    haskey(copies, x) && return copies[x]
    # The copy must exist before its fields, which may lead back to it. It starts with the old
    # ones, but for those that are constant and cannot be set later.
    fields = Any[]
    for i in 1:leading_defined_fields(x)
        old = Ops.getfield(x, i)
        push!(fields, Native.is_assignable(typeof(x), i) ? old : deepcopy_internal(old, copies))
    end
    result = copies[x] = Ops.splatnew(typeof(x), Tuple(fields))
    for i in 1:Ops.nfields(x)
        if Ops.isdefined(x, i) && Native.is_assignable(typeof(x), i)
            Ops.setfield!(result, i, deepcopy_internal(Ops.getfield(x, i), copies))
        end
    end
    return result
end

function leading_defined_fields(@nospecialize(x))
    count = 0
    while count < Ops.nfields(x) && Ops.isdefined(x, count + 1)
        count += 1
    end
    return count
end

function copied_fields(@nospecialize(x), copies::IdDict)
    return Any[deepcopy_internal(Ops.getfield(x, i), copies) for i in 1:leading_defined_fields(x)]
end
