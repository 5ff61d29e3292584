# What every `AbstractArray` gets from `size` and `getindex`: shape, iteration, copies, equality.

"An array of one dimension."
const AbstractVector{T} = AbstractArray{T,1}
"An array of two dimensions."
const AbstractMatrix{T} = AbstractArray{T,2}
"An array of one or two dimensions."
const AbstractVecOrMat{T} = Union{AbstractVector{T},AbstractMatrix{T}}
"The size of an array of `N` dimensions."
const Dims{N} = NTuple{N,Int}

"Whether an array type is read with one index (`IndexLinear`) or with one for each dimension."
abstract type IndexStyle end
"The `IndexStyle` of an array type that defines `getindex` with one index."
struct IndexLinear <: IndexStyle end
"The `IndexStyle` of an array type that defines `getindex` with an index for each dimension."
struct IndexCartesian <: IndexStyle end

IndexStyle(a::AbstractArray) = IndexStyle(typeof(a))
IndexStyle(::Type{<:AbstractArray}) = IndexCartesian()
IndexStyle(::Type{<:Array}) = IndexLinear()

eltype(::Type{<:AbstractArray{T}}) where {T} = T

"The number of dimensions of an array."
ndims(::AbstractArray{T,N}) where {T,N} = N
ndims(::Type{<:AbstractArray{<:Any,N}}) where {N} = N

"The extents of an array as a tuple, or its extent along dimension `d`."
size(a::AbstractArray{T,N}, d) where {T,N} = d::Integer <= N ? size(a)[d] : 1

# Whether one index reads an element without a division.
is_linear(a::AbstractArray{T,N}) where {T,N} = N <= 1 || IndexStyle(a) isa IndexLinear

# The library counts indices from 1, so it must not work on an array that counts otherwise.
refuse_offsets(_) = nothing
refuse_offsets(::Union{Array,AbstractRange}) = nothing
@inline function refuse_offsets(a::AbstractArray)
    axes(a) isa Tuple{Vararg{OneTo}} || seldom(refuse_offset_axes, axes(a))
    return nothing
end
function refuse_offset_axes(ranges)
    all(r -> first(r) == 1, ranges) || Native.refuse("an array whose indices do not start at 1")
end

length(a::AbstractArray) = (refuse_offsets(a); prod(size(a)))
isempty(a::AbstractArray) = length(a) == 0

"The ranges of valid indices of an array as a tuple, or the range for dimension `d`."
axes(a) = map(OneTo, size(a))
axes(a::AbstractArray{T,N}, d) where {T,N} = d::Integer <= N ? axes(a)[d] : OneTo(1)

"The first index of a collection, along dimension `d` if that is given."
firstindex(a::AbstractArray) = (refuse_offsets(a); 1)
firstindex(a, d) = first(axes(a, d))

"The last index of a collection, along dimension `d` if that is given."
lastindex(a::AbstractArray) = (refuse_offsets(a); length(a))
lastindex(a, d) = last(axes(a, d))

"Every index of one or more arrays, of the kind that reads them fastest."
eachindex(a::AbstractArray) = eachindex(IndexStyle(a), a)
eachindex(v::AbstractVector) = (refuse_offsets(v); OneTo(length(v)))
eachindex(::IndexLinear, a::AbstractArray) = (refuse_offsets(a); OneTo(length(a)))
eachindex(::IndexCartesian, a::AbstractArray) = CartesianIndices(a)
eachindex(itr) = keys(itr)
function eachindex(a::AbstractArray, others::AbstractArray...)
    linear = fold_tuple((so_far, b) -> so_far && is_linear(b), is_linear(a), others)
    return eachindex(linear ? IndexLinear() : IndexCartesian(), a, others...)
end
function eachindex(style::IndexStyle, a::AbstractArray, others::AbstractArray...)
    indices = eachindex(style, a)
    for b in others
        if eachindex(style, b) != indices
            throw(DimensionMismatch("all inputs to eachindex must have the same indices, got " *
                                    "$indices and $(eachindex(style, b))"))
        end
    end
    return indices
end

keys(a::AbstractArray) = CartesianIndices(a)
keys(v::AbstractVector) = LinearIndices(v)
keytype(a::AbstractArray) = keytype(typeof(a))
keytype(A::Type{<:AbstractArray}) = ndims(A) == 1 ? Int : CartesianIndex{ndims(A)}
valtype(a::AbstractArray) = eltype(a)
valtype(A::Type{<:AbstractArray}) = eltype(A)
nextind(::AbstractArray, i::Integer) = Int(i) + 1
prevind(::AbstractArray, i::Integer) = Int(i) - 1

@inline iterate(a::AbstractArray) = indexed_answer(a, iterate(eachindex(a)))
@inline iterate(a::AbstractArray, state) = indexed_answer(a, iterate(eachindex(a), state))
@inline indexed_answer(a, next) = next === nothing ? nothing : (a[next[1]], next[2])

first(a::AbstractArray) = a[firstindex(a)]
first(v::AbstractVector, n::Integer) = v[1:taken_length(v, n)]
last(v::AbstractVector, n::Integer) = v[length(v)-taken_length(v, n)+1:length(v)]

"The array that a view or other wrapper reads from. Any other array is its own parent."
parent(a::AbstractArray) = a

# The object whose memory holds the elements.
backing_array(a) = a

mightalias(a, b) = backing_array(a) === backing_array(b)

# The distance in memory order between neighbours along dimension `dim`.
function stride_along(dims::Tuple, dim::Integer)
    step = 1
    for d in 1:min(dim - 1, length(dims))
        step *= dims[d]
    end
    return step
end

"The distances in memory between neighbours along each dimension of an array."
strides(a::Array{T,N}) where {T,N} = ntuple(d -> stride(a, d), Val(N))

"The distance in memory between neighbours along dimension `d` of an array."
stride(a::Array, d::Integer) = stride_along(size(a), d)

function require_one_based_indexing(arrays...)
    all(a -> all(axis -> first(axis) == 1, axes(a)), arrays) && return true
    throw(ArgumentError("offset arrays are not supported but got an array with index other than 1"))
end

# A shape given as integers, ranges or one tuple of them.
to_shape(dims::Dims) = dims
to_shape(dims::Tuple{Tuple}) = to_shape(dims[1])
to_shape(dims::Tuple) = map(to_extent, dims)
to_extent(n::Integer) = Int(n)
to_extent(axis::OneTo) = length(axis)

const Extent = Union{Integer,OneTo}

"An uninitialised mutable array like `a`, with another element type or size if given."
similar(a::AbstractArray{T}) where {T} = similar(a, T)
similar(a::AbstractArray, ::Type{T}) where {T} = similar(a, T, size(a))
similar(a::AbstractArray{T}, dims::Tuple) where {T} = similar(a, T, to_shape(dims))
similar(a::AbstractArray{T}, dims::Extent...) where {T} = similar(a, T, to_shape(dims))
similar(a::AbstractArray, ::Type{T}, dims::Extent...) where {T} = similar(a, T, to_shape(dims))
similar(a::AbstractArray, ::Type{T}, dims::Tuple) where {T} = similar(a, T, to_shape(dims))
similar(a::AbstractArray, ::Type{T}, dims::Dims) where {T} = new_array(T, dims)
similar(::Type{A}, dims...) where {A<:AbstractArray} = A(undef, to_shape(dims))

"A collection like the given one, without elements."
empty(v::AbstractVector{T}, ::Type{S} = T) where {T,S} = similar(v, S, 0)

"A new collection with the same elements, which are not themselves copied."
copy(a::AbstractArray) = copymutable(a)

copymutable(a::AbstractArray) = copyto!(similar(a), a)
copymutable(itr) = collect(itr)

"Copies the elements of `source`, or `count` of them from `from` on, to `destination` from `to` on."
function copyto!(destination::AbstractArray, source::AbstractArray)
    length(source) > length(destination) && throw(BoundsError(destination, (1:length(source),)))
    mightalias(destination, source) || return store_from!(destination, 1, source)
    seldom(store_from!, destination, 1, seldom(collect, source))
    return destination
end
copyto!(destination::AbstractArray, source) = copyto!(destination, 1, source)
function copyto!(destination::AbstractArray, to::Integer, source)
    source isa AbstractArray && return copyto!(destination, to, source, 1, length(source))
    elements = collect(source)
    if to - 1 + length(elements) > length(destination)
        throw(ArgumentError("destination has fewer elements than required"))
    end
    return store_from!(destination, Int(to), elements)
end
function copyto!(destination::AbstractArray, to::Integer, source, from::Integer)
    return copyto!(destination, to, source, from, length(source) - from + 1)
end
function copyto!(destination::AbstractArray, to::Integer, source, from::Integer, count::Integer)
    count == 0 && return destination
    count < 0 && throw(ArgumentError("Number of elements to copy must be non-negative."))
    elements = source isa AbstractArray ? source : collect(source)
    checkbounds(destination, to:to+count-1)
    checkbounds(elements, from:from+count-1)
    return copy_span!(destination, Int(to), elements, Int(from), Int(count))
end

# Up to this many elements are copied faster by a loop than by a call into the runtime.
const LONGEST_INLINE_COPY = 24

function copy_span!(destination::Array{T}, to, source::Array{T}, from, count) where {T}
    if Native.is_bits(T) && count <= LONGEST_INLINE_COPY && destination !== source
        i = 0
        while i < count
            Ops.arrayset(destination, Ops.arrayref(source, from + i), to + i)
            i += 1
        end
    else
        Native.array_copy(destination, to, source, from, count)
    end
    return destination
end
function copy_span!(destination, to, source, from, count)
    if mightalias(destination, source)
        seldom(store_from!, destination, to, seldom(getindex, source, from:from+count-1))
        return destination
    end
    for i in 0:count-1
        destination[to+i] = source[from+i]
    end
    return destination
end

function store_from!(destination, position::Int, source)
    for x in source
        destination[position] = x
        position += 1
    end
    return destination
end

"Makes the contents of `destination` those of `source`."
function copy!(destination::AbstractVector, source::AbstractVector)
    length(destination) == length(source) || resize!(destination, length(source))
    return copyto!(destination, source)
end
function copy!(destination::AbstractArray, source::AbstractArray)
    if size(destination) != size(source)
        throw(ArgumentError("arrays must have the same axes for `copy!`"))
    end
    return copyto!(destination, source)
end

"Sets every element of an array to `x`."
function fill!(a::AbstractArray{T}, x) where {T}
    element = convert(T, x)
    for i in eachindex(a)
        a[i] = element
    end
    return a
end

==(a::AbstractArray, b::AbstractArray) = same_elements(==, a, b)
isequal(a::AbstractArray, b::AbstractArray) = same_elements(isequal, a, b)

function same_elements(same, a, b)
    size(a) == size(b) || return false
    for i in (is_linear(a) && is_linear(b) ? (1:length(a)) : CartesianIndices(a))
        same(a[i], b[i]) || return false
    end
    return true
end

function cmp(a::AbstractVector, b::AbstractVector)
    for i in 1:min(length(a), length(b))
        isequal(a[i], b[i]) || return isless(a[i], b[i]) ? -1 : 1
    end
    return cmp(length(a), length(b))
end
isless(a::AbstractVector, b::AbstractVector) = cmp(a, b) < 0

# Longer arrays are hashed by a sample, so that a huge range takes no longer than this.
const MOST_HASHED_ELEMENTS = 32768

function hash(a::AbstractArray, h::UInt)
    n = length(a)
    h = hash(n, h ⊻ 0x6a09e667f3bcc908)
    for i in 1:(n ÷ MOST_HASHED_ELEMENTS + 1):n
        h = hash(a[i], h)
    end
    return h
end

"The longer of two shapes, which must agree but for trailing ones."
function promote_shape(a::Dims, b::Dims)
    for d in 1:max(length(a), length(b))
        if extent_at(a, d) != extent_at(b, d)
            throw(DimensionMismatch("a has size $a, b has size $b, mismatch at dim $d"))
        end
    end
    return length(a) >= length(b) ? a : b
end
promote_shape(a::AbstractArray, b::AbstractArray) = map(OneTo, promote_shape(size(a), size(b)))

extent_at(dims::Tuple, d::Integer) = d <= length(dims) ? dims[d] : 1
