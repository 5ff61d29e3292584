# The same elements in another order: reversal, shifts, rotations and permutations.

"A copy in reverse order: of a vector's span `start` to `stop`, or along `dims`, if given."
reverse(a::AbstractArray; dims = :) = reverse!(copymutable(a); dims)
function reverse(v::AbstractVector, start::Integer, stop::Integer = length(v))
    return reverse!(copymutable(v), start, stop)
end

"Like `reverse`, in place."
function reverse!(a::AbstractArray{T,N}; dims = :) where {T,N}
    dims isa Colon && return reverse_span!(a, 1, length(a))
    all(in(1:N), dims) || throw(ArgumentError("invalid dimensions $dims in reverse!"))
    ranges = ntuple(d -> d in dims ? (size(a, d):-1:1) : (1:1:size(a, d)), Val(N))
    return copyto!(a, a[ranges...])
end
function reverse!(v::AbstractVector, start::Integer, stop::Integer = length(v))
    stop > start && checkbounds(v, start:stop)
    return reverse_span!(v, Int(start), Int(stop))
end

function reverse_span!(a, low::Int, high::Int)
    while low < high
        a[low], a[high] = a[high], a[low]
        low += 1
        high -= 1
    end
    return a
end

"A copy with the elements moved on by `shifts` along each dimension, wrapping around."
circshift(a::AbstractArray, shifts) = circshift!(similar(a), a, shifts)

"Like `circshift`, into `result`, or in place for one vector."
function circshift!(result::AbstractArray, a::AbstractArray{T,N}, shifts) where {T,N}
    result === a && throw(ArgumentError("dest and src must be separate arrays"))
    size(result) == size(a) || throw(ArgumentError("indices of src and dest must match"))
    isempty(a) && return result
    dims = size(a)
    by = ntuple(d -> d <= length(shifts) ? Int(mod(shifts[d], dims[d])) : 0, Val(N))
    for i in CartesianIndices(dims)
        result[i] = a[map((k, shift, n) -> k > shift ? k - shift : k - shift + n, i.I, by, dims)...]
    end
    return result
end
function circshift!(v::AbstractVector, shift::Integer)
    isempty(v) && return v
    n = length(v)
    k = Int(mod(shift, n))
    return reverse_span!(reverse_span!(reverse_span!(v, 1, n), 1, k), k + 1, n)
end

"A copy of `a` whose dimension `d` is its dimension `order[d]`. A matrix needs no order."
function permutedims(a::AbstractArray{T,N}, order) where {T,N}
    if length(order) != N || !isperm(order)
        throw(ArgumentError("no valid permutation of dimensions"))
    end
    dims = ntuple(d -> size(a, order[d]), Val(N))
    steps = ntuple(d -> stride_along(size(a), order[d]), Val(N))
    result = similar(a, T, dims)
    position = 0
    for i in CartesianIndices(dims)
        result[position += 1] = a[1+sum(map((k, step) -> (k - 1) * step, i.I, steps))]
    end
    return result
end
permutedims(m::AbstractMatrix) = permutedims(m, (2, 1))
permutedims(v::AbstractVector) = reshape(v, 1, length(v))

"Like `permutedims`, into `result`."
permutedims!(result::AbstractArray, a::AbstractArray, order) = copy!(result, permutedims(a, order))

"A matrix turned a quarter to the left, `k` times if that is given."
rotl90(m::AbstractMatrix) = reverse!(permutedims(m); dims = 1)
function rotl90(m::AbstractMatrix, k::Integer)
    turns = mod(k, 4)
    return turns == 0 ? copymutable(m) : turns == 1 ? rotl90(m) : turns == 2 ? rot180(m) : rotr90(m)
end

"A matrix turned a quarter to the right, `k` times if that is given."
rotr90(m::AbstractMatrix) = reverse!(permutedims(m); dims = 2)
rotr90(m::AbstractMatrix, k::Integer) = rotl90(m, -mod(k, 4))

"A matrix turned by half, `k` times if that is given."
rot180(m::AbstractMatrix) = reverse(m)
rot180(m::AbstractMatrix, k::Integer) = rotl90(m, 2 * mod(k, 2))

"Whether a collection holds each of 1 to its length once."
function isperm(order)
    seen = zeros(Bool, length(order))
    for i in order
        (1 <= i <= length(seen) && !seen[i]) || return false
        seen[i] = true
    end
    return true
end

"The permutation that undoes `order`."
function invperm(order::AbstractVector)
    isperm(order) || throw(ArgumentError("argument is not a permutation"))
    inverse = similar(order)
    for (position, i) in enumerate(order)
        inverse[i] = position
    end
    return inverse
end
invperm(order::NTuple{N,Any}) where {N} = (v = invperm(Int[order...]); ntuple(i -> v[i], Val(N)))

"Rearranges `v` into `v[order]`."
permute!(v, order::AbstractVector) = copyto!(v, v[order])

"Undoes `permute!`."
invpermute!(v, order::AbstractVector) = (v[order] = v; v)
