# Arrays that share another's elements: views, reshapes, and arrays of slices.

"""
A view of `parent` at `indices`. If `L` is true its elements are evenly spaced in the parent, and
element `i` is at `offset + stride * i`.
"""
struct SubArray{T,N,P,I,L} <: AbstractArray{T,N}
    parent::P
    indices::I
    offset::Int
    stride::Int
end

"An array that shares the elements of `a` at the indices, where indexing would copy them."
@inline function view(a::AbstractArray, indices...)
    resolved = to_indices(a, indices)
    checkbounds(a, resolved...)
    return view_within(with_rank_for(a, resolved), resolved)
end
view(r::AbstractRange, indices::AbstractRange{<:Integer}) = r[indices]

# `a`, reshaped so that the indices cover exactly its dimensions.
@inline function with_rank_for(a::AbstractArray{T,N}, indices::NTuple{M,Any}) where {T,N,M}
    (M == N || any(i -> i isa AbstractArray{<:CartesianIndex}, indices)) && return a
    return M == 1 ? vec(a) : reshape(a, leading_extents(size(a), Val(M)))
end

@inline function view_within(a::AbstractArray{T}, indices::Tuple) where {T}
    N = length(selected_shape(indices))
    L = IndexStyle(a) isa IndexLinear && evenly_spaced(indices)
    stride = L ? spacing(size(a), indices) : 0
    offset = L ? linear_index(size(a), map(first, indices)) - stride : 0
    return Ops.new(SubArray{T,N,typeof(a),typeof(indices),L}, a, indices, offset, stride)
end

# A view of a view reads the first parent directly.
@inline function view_within(v::SubArray{T,N,P,I}, indices::Tuple) where {T,N,P,I}
    simple = Tuple{Vararg{Union{Int,AbstractVector{Int}}}}
    I <: simple && indices isa simple && return view_within(v.parent, compose(v.indices, indices))
    M = length(selected_shape(indices))
    return Ops.new(SubArray{T,M,typeof(v),typeof(indices),false}, v, indices, 0, 0)
end

evenly_spaced(::Tuple{}) = true
function evenly_spaced(indices::Tuple)
    i, later = indices[1], tail(indices)
    i isa Int && return evenly_spaced(later)
    i isa Slice && return contiguous(later)
    return i isa AbstractRange && later isa Dims
end

contiguous(::Tuple{}) = true
function contiguous(indices::Tuple)
    i, later = indices[1], tail(indices)
    return i isa Slice ? contiguous(later) : i isa Union{Int,AbstractUnitRange} && later isa Dims
end

spacing(dims, ::Tuple{}) = 1
@inline function spacing(dims, indices::Tuple)
    return indices[1] isa Int ? dims[1] * spacing(tail(dims), tail(indices)) : Int(step(indices[1]))
end

# The parent's indices for the view's indices `inner`, which are in bounds.
compose(::Tuple{}, inner) = ()
@inline function compose(outer::Tuple, inner)
    i = outer[1]
    i isa Int && return (i, compose(tail(outer), inner)...)
    i isa AbstractVector && return (index_at(i, inner[1]), compose(tail(outer), tail(inner))...)
    rank = Val(ndims(i))
    return (i[leading_extents(inner, rank)...], compose(tail(outer), drop_extents(inner, rank))...)
end

index_at(indices, i) = indices[i]
index_at(::Slice, i) = i
index_at(r::UnitRange{Int}, i::Int) = first(r) + i - 1

size(v::SubArray) = selected_shape(v.indices)
parent(v::SubArray) = v.parent
backing_array(v::SubArray) = backing_array(v.parent)
similar(v::SubArray, ::Type{T}, dims::Dims) where {T} = similar(v.parent, T, dims)
in_kind_of(v::SubArray, result::Array) = in_kind_of(v.parent, result)

# Views of one array are apart if they are so along some dimension.
function mightalias(a::SubArray, b::SubArray)
    backing_array(a) === backing_array(b) || return false
    a.parent === b.parent && length(a.indices) == length(b.indices) || return true
    return !fold_tuple(|, false, map(are_apart, a.indices, b.indices))
end

are_apart(i, j) = false
function are_apart(i::Union{Int,UnitRange{Int}}, j::Union{Int,UnitRange{Int}})
    return last(i) < first(j) || last(j) < first(i)
end

"The indices at which a view reads its parent."
parentindices(v::SubArray) = v.indices
parentindices(a::AbstractArray) = axes(a)

refuse_offsets(::SubArray) = nothing
IndexStyle(::Type{SubArray{T,N,P,I,true}}) where {T,N,P,I} = IndexLinear()

# Where the types show that the stride is 1, a loop over the view can be vectorised.
@inline function parent_position(v::SubArray, i::Int)
    v.indices isa Tuple{AbstractUnitRange,Vararg{Any}} && return v.offset + i
    return v.offset + v.stride * i
end

@inline function getindex(v::SubArray{T,N,P,I,true}, i::Int) where {T,N,P,I}
    Ops.ult_int(i - 1, length(v)) || throw(BoundsError(v, (i,)))
    return v.parent[parent_position(v, i)]
end
@inline function getindex(v::SubArray{T,N,P,I,false}, indices::Vararg{Int,N}) where {T,N,P,I}
    checkbounds(v, indices...)
    return v.parent[compose(v.indices, indices)...]
end

@inline function setindex!(v::SubArray{T,N,P,I,true}, x, i::Int) where {T,N,P,I}
    Ops.ult_int(i - 1, length(v)) || throw(BoundsError(v, (i,)))
    v.parent[parent_position(v, i)] = x
    return v
end
@inline function setindex!(v::SubArray{T,N,P,I,false}, x, indices::Vararg{Int,N}) where {T,N,P,I}
    checkbounds(v, indices...)
    v.parent[compose(v.indices, indices)...] = x
    return v
end

# What `a[i...]` means under `@views`: scalar indices and other collections are left alone.
maybeview(collection, indices...) = collection[indices...]
maybeview(s::AbstractString, r::AbstractUnitRange{<:Integer}) = SubString(s, r)
@inline function maybeview(a::AbstractArray, indices...)
    scalar = indices isa Tuple{Vararg{Union{Number,CartesianIndex}}}
    return scalar ? a[indices...] : view(a, indices...)
end

"The view of `a` that has index `i` in dimension `d`."
function selectdim(a::AbstractArray{T,N}, d::Integer, i) where {T,N}
    d >= 1 || throw(ArgumentError("dimension must be ≥ 1, got $d"))
    d <= N || i == 1 || throw(BoundsError(a, (ntuple(k -> k == d ? i : (:), d)...,)))
    return view(a, ntuple(k -> k == d ? i : (:), Val(N))...)
end

struct ReshapedArray{T,N,P<:AbstractArray,MI<:Tuple} <: AbstractArray{T,N}
    parent::P
    dims::NTuple{N,Int}
end

IndexStyle(::Type{<:ReshapedArray}) = IndexLinear()
size(r::ReshapedArray) = r.dims
parent(r::ReshapedArray) = r.parent
backing_array(r::ReshapedArray) = backing_array(r.parent)
similar(r::ReshapedArray, ::Type{T}, dims::Dims) where {T} = similar(r.parent, T, dims)
getindex(r::ReshapedArray, i::Int) = (checkbounds(r, i); r.parent[i])
setindex!(r::ReshapedArray, x, i::Int) = (checkbounds(r, i); r.parent[i] = x; r)

"An array of another size that shares the elements of `a`. One extent may be `:`."
reshape(a::AbstractArray, dims::Union{Extent,Colon}...) = reshape(a, dims)
function reshape(a::AbstractArray, dims::Tuple{Vararg{Union{Extent,Colon}}})
    shape = complete_shape(length(a), dims)
    all(>=(0), shape) || throw(ArgumentError("invalid Array dimensions"))
    if foldl(checked_mul, shape; init = 1) != length(a)
        throw(DimensionMismatch("new dimensions $shape must be consistent with array length " *
                                "$(length(a))"))
    end
    return with_shape(a, shape)
end

complete_shape(total, dims::Dims) = dims
function complete_shape(total, dims::Tuple)
    open = count(d -> d isa Colon, dims)
    if open > 1
        throw(DimensionMismatch("new dimensions $dims may have at most one omitted dimension " *
                                "specified by `Colon()`"))
    end
    known = prod(map(d -> d isa Colon ? 1 : to_extent(d), dims))
    if open == 1 && total != 0 && (known == 0 || total % known != 0)
        throw(DimensionMismatch("array size $total must be divisible by the product of the new " *
                                "dimensions $dims"))
    end
    return map(d -> d isa Colon ? (total == 0 ? 0 : total ÷ known) : to_extent(d), dims)
end

function with_shape(a::Array{T}, dims::Dims{N}) where {T,N}
    a isa Array{T,N} && size(a) == dims && return a
    return Native.array_reshape(Array{T,N}, a, dims)::Array{T,N}
end
with_shape(r::ReshapedArray, dims::Dims) = with_shape(r.parent, dims)
function with_shape(a::AbstractArray, dims::Dims)
    a isa AbstractVector && dims isa Dims{1} && return a
    return ReshapedArray{eltype(a),length(dims),typeof(a),Tuple{}}(a, dims)
end

"The elements of an array as a vector that shares them."
vec(a::AbstractArray) = with_shape(a, (length(a),))
vec(v::AbstractVector) = v

"`a` without the dimensions `dims`, which have size 1."
function dropdims(a::AbstractArray{T,N}; dims) where {T,N}
    for d in dims
        1 <= d <= N || throw(ArgumentError("dropped dims must be in range 1:ndims(A)"))
        size(a, d) == 1 || throw(ArgumentError("dropped dims must all be size 1"))
    end
    allunique(dims) || throw(ArgumentError("dropped dims must be unique"))
    kept = [size(a, d) for d in 1:N if !(d in dims)]
    return reshape(a, ntuple(d -> kept[d], Val(N - length(dims))))
end

"`a` with new dimensions of size 1 at the positions `dims`."
function insertdims(a::AbstractArray{T,N}; dims) where {T,N}
    rank = N + length(dims)
    if !(all(in(1:rank), dims) && allunique(dims))
        throw(ArgumentError("inserted dims must be unique and in range 1:$rank"))
    end
    return reshape(a, ntuple(d -> d in dims ? 1 : size(a, d - count(<(d), dims)), rank))
end

"An array of views of `parent`. `slicemap` has `:` or one of its own dimensions for each of those."
struct Slices{P,M,A,S,N} <: AbstractArray{S,N}
    parent::P
    slicemap::M
    axes::A
end

"What `eachrow` gives."
const RowSlices{P,A,S} = Slices{P,Tuple{Int,Colon},A,S,1}
"What `eachcol` gives."
const ColumnSlices{P,A,S} = Slices{P,Tuple{Colon,Int},A,S,1}

function slices_of(a::AbstractArray, slicemap::Tuple, outer::NTuple{N,Any}) where {N}
    S = Ops.return_type(view, Tuple{typeof(a),map(typeof, slicemap)...})
    return Slices{typeof(a),typeof(slicemap),typeof(outer),S,N}(a, slicemap, outer)
end

size(s::Slices) = map(length, s.axes)
parent(s::Slices) = s.parent
@inline function getindex(s::Slices{P,M,A,S,N}, indices::Vararg{Int,N}) where {P,M,A,S,N}
    checkbounds(s, indices...)
    return view(s.parent, map(d -> d isa Colon ? d : indices[d], s.slicemap)...)
end
function setindex!(s::Slices{P,M,A,S,N}, x, indices::Vararg{Int,N}) where {P,M,A,S,N}
    s[indices...][:] = x
    return s
end

"The rows of a matrix, as a vector of views."
eachrow(m::AbstractMatrix) = slices_of(m, (1, :), (axes(m, 1),))
eachrow(v::AbstractVector) = eachrow(reshape(v, length(v), 1))

"The columns of a matrix, as a vector of views."
eachcol(m::AbstractMatrix) = slices_of(m, (:, 1), (axes(m, 2),))
eachcol(v::AbstractVector) = eachcol(reshape(v, length(v), 1))

"The views of `a` that have one index in each of `dims`, as an array."
function eachslice(a::AbstractArray{T,N}; dims, drop::Bool = true) where {T,N}
    chosen = (dims...,)
    all(in(1:N), chosen) || throw(DimensionMismatch("A doesn't have $(maximum(chosen)) dimensions"))
    if drop
        slicemap = ntuple(d -> something(findfirst(==(d), chosen), :), Val(N))
        return slices_of(a, slicemap, map(d -> axes(a, d), chosen))
    end
    outer = ntuple(d -> d in chosen ? axes(a, d) : OneTo(1), Val(N))
    return slices_of(a, ntuple(d -> d in chosen ? d : (:), Val(N)), outer)
end

"`f` of each slice of `a` that spans `dims`, with the results put together along the others."
function mapslices(f, a::AbstractArray{T,N}; dims) where {T,N}
    spanned = sort!(Int[dims...])
    slice_at(corner) = ntuple(d -> d in spanned ? (:) : corner[d], Val(N))
    corners = CartesianIndices(ntuple(d -> d in spanned ? 1 : size(a, d), Val(N)))
    parts = [f(a[slice_at(corner)...]) for corner in corners]
    shape = ntuple(Val(N)) do d
        d in spanned ? part_extent(first(parts), findfirst(==(d), spanned)) : size(a, d)
    end
    result = Array{promote_each(part_eltype, parts)}(undef, shape)
    for (corner, part) in zip(corners, parts)
        result[slice_at(corner)...] = part isa AbstractArray ? part : [part]
    end
    return result
end
