# Values that are shown as the call that makes them: indices, lazy iterators and array wrappers.

function show_call(@nospecialize(io::IO), name::String, @nospecialize(arguments...))
    print(io, name, "(")
    show_items(io, arguments)
    return print(io, ")")
end

show(io::IO, index::CartesianIndex) = print(io, "CartesianIndex", index.I)
show(io::IO, indices::LinearIndices) = show_call(io, "LinearIndices", indices.indices)
show(io::IO, indices::CartesianIndices) =
    show_call(io, "CartesianIndices", map(r -> r isa OneTo ? length(r) : r, indices.indices))
show(io::IO, slice::Slice) = show_call(io, "Base.Slice", slice.indices)
show(io::IO, zipped::Zip) = show_call(io, "zip", zipped.is...)
show(io::IO, numbered::Enumerate) = show_call(io, "enumerate", numbered.itr)
show(io::IO, f::Splat) = show_call(io, "splat", f.f)
show(io::IO, a::Adjoint{<:Number,<:AbstractVector}) = show_call(io, "adjoint", parent(a))
show(io::IO, a::Transpose{<:Number,<:AbstractVector}) = show_call(io, "transpose", parent(a))
show(io::IO, r::LinRange{T}) where {T} = show_call(io, "LinRange{$T}", first(r), last(r), length(r))

function show(io::IO, r::StepRangeLen)
    iszero(step(r)) && return show_call(io, "StepRangeLen", first(r), step(r), length(r))
    return print(io, repr(first(r)), ":", repr(step(r)), ":", repr(last(r)))
end

show_plain(io::IO, indices::CartesianIndices) = show(io, indices)
show_plain(io::IO, ::UndefInitializer) =
    print(io, "UndefInitializer(): array initializer with undefined values")

function show_plain(io::IO, r::LinRange)
    isempty(r) && return show(io, r)
    print(io, summary(r), ":\n ")
    return show_items(compact_by_default(io), r)
end

function show_wrapper(io::IO, name::String, a::AbstractArray, others, outermost::Bool)
    print(io, name, "(")
    showarg(io, parent(a), false)
    foreach(other -> print(io, ", ", other isa Slice ? ":" : other), others)
    return print(io, outermost ? ") with eltype $(eltype(a))" : ")")
end

showarg(io::IO, a::SubArray, outermost::Bool) = show_wrapper(io, "view", a, a.indices, outermost)
showarg(io::IO, a::ReshapedArray, outermost::Bool) =
    show_wrapper(io, "reshape", a, a.dims, outermost)
showarg(io::IO, a::Adjoint, outermost::Bool) = show_wrapper(io, "adjoint", a, (), outermost)
showarg(io::IO, a::Transpose, outermost::Bool) = show_wrapper(io, "transpose", a, (), outermost)

function summary(io::IO, entries::Pairs)
    print(io, "pairs(")
    if !(entries.data isa NamedTuple)
        showarg(io, entries.data, false)
        return print(io, ")(...)")
    end
    return print(io, "::NamedTuple) with ", counted(length(entries), "entry", "entries"))
end
