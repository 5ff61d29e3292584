# `BitArray`, the array of `Bool`s that comparisons broadcast to. It keeps a byte for each
# element, so that reading and writing one is a single instruction.

"An array of `Bool`s, as `trues`, `falses` and broadcast comparisons give."
struct BitArray{N} <: AbstractArray{Bool,N}
    bytes::Array{Bool,N}
    BitArray{N}(::UndefInitializer, dims...) where {N} = new{N}(Array{Bool,N}(undef, dims...))
end

"A `BitArray` of one dimension."
const BitVector = BitArray{1}
"A `BitArray` of two dimensions."
const BitMatrix = BitArray{2}

# Shares the elements of `a`.
as_bits(a::Array{Bool,N}) where {N} = Ops.new(BitArray{N}, a)

BitArray(::UndefInitializer, dims...) = falses(dims...)
BitArray(itr) = as_bits(collect(Bool, itr))
BitArray{N}(itr) where {N} = BitArray(itr)::BitArray{N}
BitArray{1}() = falses(0)
convert(::Type{B}, a::AbstractArray) where {B<:BitArray} = a isa B ? a : B(a)

"A `BitArray` of the given size that is false throughout."
falses(dims...) = as_bits(new_array(Bool, to_shape(dims)))

"A `BitArray` of the given size that is true throughout."
trues(dims...) = fill!(falses(dims...), true)

IndexStyle(::Type{<:BitArray}) = IndexLinear()
size(b::BitArray) = size(b.bytes)
length(b::BitArray) = length(b.bytes)
refuse_offsets(::BitArray) = nothing
backing_array(b::BitArray) = b.bytes
copy(b::BitArray) = as_bits(copy(b.bytes))
with_shape(b::BitArray, dims::Dims) = as_bits(with_shape(b.bytes, dims))
similar(::BitArray, ::Type{Bool}, dims::Dims) = falses(dims)
in_kind_of(::BitArray, result::Array) = result isa Array{Bool} ? as_bits(result) : result

@inline function getindex(b::BitArray, i::Int)
    Ops.ult_int(i - 1, length(b.bytes)) || throw(BoundsError(b, (i,)))
    return b.bytes[i]
end
@inline function setindex!(b::BitArray, x, i::Int)
    Ops.ult_int(i - 1, length(b.bytes)) || throw(BoundsError(b, (i,)))
    b.bytes[i] = x
    return b
end

push!(b::BitVector, x) = (push!(b.bytes, x); b)
pushfirst!(b::BitVector, x) = (pushfirst!(b.bytes, x); b)
prepend!(b::BitVector, items) = (prepend!(b.bytes, items); b)
insert!(b::BitVector, i::Integer, x) = (insert!(b.bytes, i, x); b)
deleteat!(b::BitVector, indices) = (deleteat!(b.bytes, indices); b)
resize!(b::BitVector, n::Integer) = (resize!(b.bytes, n); b)
empty!(b::BitVector) = (empty!(b.bytes); b)
pop!(b::BitVector) = pop!(b.bytes)
popfirst!(b::BitVector) = popfirst!(b.bytes)
function splice!(b::BitVector, indices, replacement...)
    removed = splice!(b.bytes, indices, replacement...)
    return removed isa Bool ? removed : as_bits(removed)
end

# Shifting right moves the elements to higher indices, and brings in `false`.
>>(b::BitVector, n::Integer) = as_bits(Bool[get(b.bytes, i - Int(n), false) for i in 1:length(b)])
>>>(b::BitVector, n::Integer) = b >> n
<<(b::BitVector, n::Integer) = b >> -Int(n)

map(f, a::BitArray, b::BitArray) = in_kind_of(a, collect(Generator(f, a, b)))
