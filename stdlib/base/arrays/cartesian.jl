# Indices with one part for each dimension, and the arrays that translate them to linear ones.

"An index with one integer for each dimension."
struct CartesianIndex{N}
    I::NTuple{N,Int}
    CartesianIndex{N}(index::NTuple{N,Integer}) where {N} = new{N}(map(Int, index))
    CartesianIndex(index::NTuple{N,Int}) where {N} = new{N}(index)
end
CartesianIndex(parts::Union{Integer,CartesianIndex}...) = CartesianIndex(parts)
CartesianIndex(parts::Tuple) = CartesianIndex(resolve_indices(nothing, (), parts)::Dims)
CartesianIndex{N}(parts::Vararg{Integer,N}) where {N} = CartesianIndex{N}(parts)

Tuple(i::CartesianIndex) = i.I
convert(::Type{T}, i::CartesianIndex) where {T<:Tuple} = convert(T, i.I)
length(::CartesianIndex{N}) where {N} = N
getindex(i::CartesianIndex, d::Integer) = i.I[d]
lastindex(::CartesianIndex{N}) where {N} = N
function iterate(::CartesianIndex)
    error("iteration is deliberately unsupported for CartesianIndex. Use `I` rather than " *
          "`I...`, or use `Tuple(I)...`")
end

==(a::CartesianIndex, b::CartesianIndex) = a.I == b.I
hash(i::CartesianIndex, h::UInt) = hash(i.I, h ⊻ 0xbb67ae8584caa73b)
isless(a::CartesianIndex{N}, b::CartesianIndex{N}) where {N} = isless(reverse(a.I), reverse(b.I))
+(i::CartesianIndex) = i
-(i::CartesianIndex) = CartesianIndex(map(-, i.I))
+(a::CartesianIndex{N}, b::CartesianIndex{N}) where {N} = CartesianIndex(map(+, a.I, b.I))
-(a::CartesianIndex{N}, b::CartesianIndex{N}) where {N} = CartesianIndex(map(-, a.I, b.I))
*(k::Integer, i::CartesianIndex) = CartesianIndex(map(x -> k * x, i.I))
*(i::CartesianIndex, k::Integer) = k * i
min(a::CartesianIndex{N}, b::CartesianIndex{N}) where {N} = CartesianIndex(map(min, a.I, b.I))
max(a::CartesianIndex{N}, b::CartesianIndex{N}) where {N} = CartesianIndex(map(max, a.I, b.I))
zero(i::CartesianIndex) = zero(typeof(i))
zero(::Type{CartesianIndex{N}}) where {N} = CartesianIndex(ntuple(_ -> 0, Val(N)))
one(i::Union{CartesianIndex,Type{<:CartesianIndex}}) = oneunit(i)
oneunit(i::CartesianIndex) = oneunit(typeof(i))
oneunit(::Type{CartesianIndex{N}}) where {N} = CartesianIndex(ntuple(_ -> 1, Val(N)))

as_axis(n::Integer) = OneTo(Int(n))
as_axis(r::AbstractRange{<:Integer}) = r

"The array of every `CartesianIndex` of an array, a size or a tuple of ranges."
struct CartesianIndices{N,R<:Tuple} <: AbstractArray{CartesianIndex{N},N}
    indices::R
    function CartesianIndices(extents::NTuple{N,Any}) where {N}
        indices = map(as_axis, extents)
        return new{N,typeof(indices)}(indices)
    end
end
CartesianIndices(a::AbstractArray) = (refuse_offsets(a); CartesianIndices(size(a)))
CartesianIndices(i::CartesianIndex) = CartesianIndices(i.I)

function (::Colon)(from::CartesianIndex{N}, to::CartesianIndex{N}) where {N}
    return CartesianIndices(map(:, from.I, to.I))
end
function (::Colon)(from::CartesianIndex{N}, by::CartesianIndex{N}, to::CartesianIndex{N}) where {N}
    return CartesianIndices(map(:, from.I, by.I, to.I))
end

size(c::CartesianIndices) = map(length, c.indices)
first(c::CartesianIndices) = CartesianIndex(map(first, c.indices))
last(c::CartesianIndices) = CartesianIndex(map(last, c.indices))
in(i::CartesianIndex{N}, c::CartesianIndices{N}) where {N} = all_positions(in, i.I, c.indices)

@inline function getindex(c::CartesianIndices{N}, indices::Vararg{Int,N}) where {N}
    checkbounds(c, indices...)
    return CartesianIndex(map(getindex, c.indices, indices))
end

function getindex(c::CartesianIndices{N}, part::AbstractRange{Int},
                  parts::AbstractRange{Int}...) where {N}
    length(parts) + 1 == N || return gather(c, (part, parts...))
    checkbounds(c, part, parts...)
    return CartesianIndices(map(getindex, c.indices, (part, parts...)))
end

reverse(c::CartesianIndices) = CartesianIndices(map(reverse, c.indices))
function intersect(a::CartesianIndices{N}, b::CartesianIndices{N}) where {N}
    return CartesianIndices(map(intersect, a.indices, b.indices))
end

@inline iterate(c::CartesianIndices) = isempty(c) ? nothing : (first(c), first(c))
@inline function iterate(c::CartesianIndices, state::CartesianIndex)
    parts = next_corner(c.indices, state.I)
    parts === nothing && return nothing
    return (CartesianIndex(parts), CartesianIndex(parts))
end

next_corner(::Tuple{}, parts) = nothing
@inline function next_corner(ranges::Tuple, parts)
    r = ranges[1]
    parts[1] == last(r) || return (parts[1] + step(r), tail(parts)...)
    later = next_corner(tail(ranges), tail(parts))
    later === nothing && return nothing
    return (first(r), later...)
end

"The array of every linear index of an array, a size or a tuple of ranges."
struct LinearIndices{N,R<:Tuple} <: AbstractArray{Int,N}
    indices::R
    function LinearIndices(extents::NTuple{N,Any}) where {N}
        indices = map(as_axis, extents)
        return new{N,typeof(indices)}(indices)
    end
end
LinearIndices(a::AbstractArray) = (refuse_offsets(a); LinearIndices(size(a)))

IndexStyle(::Type{<:LinearIndices}) = IndexLinear()
size(l::LinearIndices) = map(length, l.indices)
getindex(l::LinearIndices, i::Int) = (checkbounds(l, i); i)
getindex(l::LinearIndices, r::AbstractRange{Int}) = (checkbounds(l, r); (1:length(l))[r])
iterate(l::LinearIndices, i::Int = 1) = i > length(l) ? nothing : (i, i + 1)
