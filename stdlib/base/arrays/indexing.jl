# Indexing of any array with any indices. They are first brought to `Int`s and arrays of `Int`s;
# elements are then reached through the one kind of scalar index that the array's type defines.
#
# `getindex` and `setindex!` have a single fallback each, so that no method for a subtype is
# ambiguous with it.

"An array type does not define the `getindex` or `setindex!` that its `IndexStyle` promises."
struct CanonicalIndexError <: Exception
    func::String
    type::Any
end

# A whole axis, as `:` stands for.
struct Slice{R<:AbstractUnitRange} <: AbstractUnitRange{Int}
    indices::R
end

first(s::Slice) = first(s.indices)
last(s::Slice) = last(s.indices)

to_index(i::Int) = i
to_index(i::Integer) = Int(i)
to_index(i::AbstractArray) = i
to_index(i::Bool) = throw(invalid_index(i))
to_index(i) = throw(invalid_index(i))
invalid_index(i) = ArgumentError("invalid index: $(repr(i)) of type $(typeof(i))")

"The indices as `Int`s and arrays: colons, masks and Cartesian indices are resolved against `a`."
to_indices(a, indices::Dims) = indices
to_indices(a, indices::Tuple{Int}) = indices
to_indices(a, indices::Tuple) = resolve_indices(a, size(a), indices)
to_indices(a, indices::Tuple{Any}) = sole_index(a, indices[1])

sole_index(a, i) = resolve_indices(a, (length(a),), (i,))
sole_index(a, i::CartesianIndex) = i.I
function sole_index(a, mask::AbstractArray{Bool})
    checkbounds(Bool, a, mask) || throw(BoundsError(a, (mask,)))
    return (true_positions(mask),)
end

function true_positions(mask)
    # Every position is stored and only the selected ones are kept, which needs no branch.
    positions = Vector{Int}(undef, count(mask) + 1)
    i = kept = 0
    for selected in mask
        positions[kept+1] = i += 1
        kept += selected
    end
    return resize!(positions, kept)
end

# `dims` are the extents of the dimensions that `indices` have yet to cover.
resolve_indices(a, dims, ::Tuple{}) = ()
@inline function resolve_indices(a, dims, indices::Tuple)
    i = indices[1]
    return (resolve_index(a, dims, i)..., resolve_indices(a, dims_after(dims, i), tail(indices))...)
end

resolve_index(a, dims, i) = (to_index(i),)
resolve_index(a, dims, ::Colon) = (Slice(OneTo(extent_at(dims, 1))),)
resolve_index(a, dims, i::CartesianIndex) = i.I
resolve_index(a, dims, region::CartesianIndices) = region.indices
function resolve_index(a, dims, mask::AbstractArray{Bool})
    index_fits(dims, mask) || throw(BoundsError(a, (mask,)))
    return (findall(mask),)
end

dims_after(dims, i) = isempty(dims) ? () : tail(dims)
dims_after(dims, ::CartesianIndex{N}) where {N} = drop_extents(dims, Val(N))
dims_after(dims, ::AbstractArray{CartesianIndex{N}}) where {N} = drop_extents(dims, Val(N))
dims_after(dims, ::AbstractArray{Bool,N}) where {N} = drop_extents(dims, Val(N))
function drop_extents(dims::Dims{M}, ::Val{N}) where {M,N}
    return ntuple(d -> dims[d+N], Val(max(M - N, 0)))
end

"Throws `BoundsError` unless the indices are valid for `a`. With `Bool` first, tells whether."
@inline function checkbounds(a::AbstractArray, indices...)
    checkbounds(Bool, a, indices...) || throw(BoundsError(a, indices))
    return nothing
end
@inline function checkbounds(::Type{Bool}, a::AbstractArray, indices...)
    refuse_offsets(a)
    return indices_fit(size(a), indices)
end
@inline function checkbounds(::Type{Bool}, a::AbstractArray, i)
    refuse_offsets(a)
    i isa Union{CartesianIndex,AbstractArray{<:CartesianIndex}} && return indices_fit(size(a), (i,))
    i isa AbstractArray{Bool} && ndims(i) != 1 && return indices_fit(size(a), (i,))
    return index_fits((length(a),), i)
end

indices_fit(dims, ::Tuple{}) = all(==(1), dims)
indices_fit(::Tuple{}, ::Tuple{}) = true
@inline function indices_fit(dims, indices::Tuple)
    i = indices[1]
    return index_fits(dims, i) && indices_fit(dims_after(dims, i), tail(indices))
end

index_fits(dims, i::Int) = Ops.ult_int(i - 1, extent_at(dims, 1))
index_fits(dims, i) = checkindex(Bool, OneTo(extent_at(dims, 1)), i)
index_fits(dims, i::CartesianIndex{N}) where {N} = indices_fit(leading_extents(dims, Val(N)), i.I)
index_fits(dims, i::AbstractArray{<:CartesianIndex}) = all(Fix1(index_fits, dims), i)
index_fits(dims, mask::AbstractArray{Bool}) = size(mask) == leading_extents(dims, Val(ndims(mask)))
leading_extents(dims, count::Val) = ntuple(Fix1(extent_at, dims), count)

"Whether an index, or every index of an array, lies within `axis`."
checkindex(::Type{Bool}, axis::AbstractUnitRange, i::Real) = first(axis) <= i <= last(axis)
checkindex(::Type{Bool}, axis::AbstractUnitRange, ::Colon) = true
function checkindex(::Type{Bool}, axis::AbstractUnitRange, r::AbstractRange)
    return isempty(r) || (checkindex(Bool, axis, first(r)) && checkindex(Bool, axis, last(r)))
end
function checkindex(::Type{Bool}, axis::AbstractUnitRange, indices::AbstractArray)
    indices isa AbstractArray{Bool} && return size(indices) == size(axis)
    return all(i -> checkindex(Bool, axis, i), indices)
end
function checkindex(::Type{Bool}, axis::AbstractUnitRange, i)
    throw(ArgumentError("unable to check bounds for indices of type $(typeof(i))"))
end

linear_index(dims, ::Tuple{}) = 1
linear_index(dims, indices::Tuple{Int}) = indices[1]
@inline function linear_index(dims, indices::Tuple)
    later = linear_index(dims_after(dims, 1), tail(indices))
    return indices[1] + extent_at(dims, 1) * (later - 1)
end

cartesian_indices(::Tuple{}, i::Int) = ()
cartesian_indices(::Tuple{Int}, i::Int) = (i,)
@inline function cartesian_indices(dims::Tuple, i::Int)
    later = (i - 1) ÷ dims[1]
    return (i - later * dims[1], cartesian_indices(tail(dims), later + 1)...)
end

# Scalar indices in the form that the type of `a` defines. They are checked if they change.
@inline function canonical_indices(a::AbstractArray{T,N}, indices::Dims{M}) where {T,N,M}
    linear = IndexStyle(a) isa IndexLinear
    M == (linear ? 1 : N) && return indices
    checkbounds(a, indices...)
    linear && return (linear_index(size(a), indices),)
    return M == 1 ? cartesian_indices(size(a), indices[1]) : leading_extents(indices, Val(N))
end

function is_canonical(a::AbstractArray{T,N}, indices::Tuple) where {T,N}
    return indices isa (IndexStyle(a) isa IndexLinear ? Dims{1} : Dims{N})
end

"The element or elements of a collection at a key or at indices: `a[i...]`."
@inline function getindex(a::AbstractArray, indices...)
    is_canonical(a, indices) && throw(CanonicalIndexError("getindex", typeof(a)))
    resolved = to_indices(a, indices)
    return resolved isa Dims ? a[canonical_indices(a, resolved)...] : gather(a, resolved)
end

"Stores an element or elements in a collection at a key or at indices: `a[i...] = x`."
@inline function setindex!(a::AbstractArray, x, indices...)
    is_canonical(a, indices) && throw(CanonicalIndexError("setindex!", typeof(a)))
    resolved = to_indices(a, indices)
    resolved isa Dims || return scatter!(a, x, resolved)
    setindex!(a, x, canonical_indices(a, resolved)...)
    return a
end

# The shape of what resolved indices select.
selected_shape(::Tuple{}) = ()
selected_shape(indices::Tuple) = (size(indices[1])..., selected_shape(tail(indices))...)

function gather(a, indices::Tuple)
    checkbounds(a, indices...)
    result = similar(a, eltype(a), selected_shape(indices))
    position = 0
    if indices isa Tuple{Any}
        for i in indices[1]
            result[position += 1] = a[i]
        end
    elseif indices isa Tuple{Any,Any}
        for j in indices[2], i in indices[1]
            result[position += 1] = a[i, j]
        end
    else
        for index in product(indices...)
            result[position += 1] = a[index...]
        end
    end
    return result
end

function scatter!(a, source, indices::Tuple)
    checkbounds(a, indices...)
    throw(ArgumentError("indexed assignment with a single value to possibly many locations is " *
                        "not supported; perhaps use broadcasting `.=` instead?"))
end
function scatter!(a, source::AbstractArray, indices::Tuple)
    checkbounds(a, indices...)
    check_assigned_shape(source, indices)
    if mightalias(a, source) || any(Fix1(mightalias, a), indices)
        seldom(store_copy_at!, a, source, indices)
        return a
    end
    return store_at!(a, source, indices)
end

store_copy_at!(a, source, indices) = store_at!(a, collect(source), map(copy, indices))

function store_at!(a, source, indices::Tuple)
    position = 0
    if indices isa Tuple{Any}
        for i in indices[1]
            a[i] = source[position += 1]
        end
    elseif indices isa Tuple{Any,Any}
        for j in indices[2], i in indices[1]
            a[i, j] = source[position += 1]
        end
    else
        for index in product(indices...)
            a[index...] = source[position += 1]
        end
    end
    return a
end

# A vector fits any selection of its length. Otherwise extents other than 1 must agree.
function check_assigned_shape(source, indices)
    lengths = map(length, indices)
    if length(source) == prod(lengths)
        (ndims(source) <= 1 || length(indices) == 1) && return nothing
        seldom(same_but_for_ones, size(source), lengths)::Bool && return nothing
    end
    throw(assignment_mismatch(source, lengths))
end

function assignment_mismatch(source, lengths)
    if length(lengths) == 1
        return DimensionMismatch("tried to assign $(length(source)) elements to $(lengths[1]) " *
                                 "destinations")
    end
    from = ndims(source) == 1 ? "$(length(source))-element" : join(size(source), '×')
    return DimensionMismatch("tried to assign $from array to $(join(lengths, '×')) destination")
end

function same_but_for_ones(a::Dims, b::Dims)
    return a == b || filter(!=(1), Int[a...]) == filter(!=(1), Int[b...])
end

"Whether an array has an element at the indices."
function isassigned(a::AbstractArray, indices::Union{Integer,CartesianIndex}...)
    resolved = to_indices(a, indices)
    checkbounds(Bool, a, resolved...) || return false
    a isa Array && return Native.array_is_assigned(a, linear_index(size(a), resolved))
    try
        a[resolved...]
        return true
    catch exception
        exception isa UndefRefError || rethrow()
        return false
    end
end

function get(a::AbstractArray, i::Union{Integer,CartesianIndex}, default)
    return checkbounds(Bool, a, i) ? a[i] : default
end
get(a::AbstractArray, i::Dims, default) = checkbounds(Bool, a, i...) ? a[i...] : default
get(f::Union{Function,Type}, a::AbstractArray, i) = checkbounds(Bool, a, i) ? a[i] : f()
get(f::Union{Function,Type}, a::AbstractArray, i::Dims) = checkbounds(Bool, a, i...) ? a[i...] : f()
