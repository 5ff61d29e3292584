# Joining arrays and scalars along a dimension: `vcat`, `hcat`, block literals, `stack`, `repeat`.

# Anything but an array counts as one element.
part_eltype(x) = x isa AbstractArray ? eltype(x) : typeof(x)
part_extent(x, d) = x isa AbstractArray ? size(x, d) : 1
part_rank(x) = x isa AbstractArray ? ndims(x) : 0

joint_rank(::Tuple{Vararg{Union{Number,AbstractVector}}}) = 1
joint_rank(::Tuple{Vararg{Union{Number,AbstractVecOrMat}}}) = 2
joint_rank(parts::Tuple) = fold_tuple((rank, part) -> max(rank, part_rank(part)), 0, parts)
joint_rank(::AbstractVector{<:AbstractArray{<:Any,N}}) where {N} = N
joint_rank(parts) = maximum(part_rank, parts)

joined_eltype(::Tuple{T,Vararg{T}}) where {T} = T <: AbstractArray ? eltype(T) : T
joined_eltype(::Tuple{}) = Any
joined_eltype(parts) = promote_each(part_eltype, parts)

function join_parts(dim::Int, parts)
    return in_kind_of_first(parts, join_parts(joined_eltype(parts), dim, parts))
end

function in_kind_of_first(parts, result)
    isempty(parts) && return result
    leading = first(parts)
    return leading isa AbstractArray ? in_kind_of(leading, result) : result
end

@inline function join_parts(::Type{T}, dim::Int, parts) where {T}
    isempty(parts) && return Vector{T}()
    return join_parts(T, Val(max(dim, joint_rank(parts))), dim, parts)
end

function join_parts(::Type{T}, ::Val{N}, dim::Int, parts) where {T,N}
    total = 0
    for part in parts
        total += part_extent(part, dim)::Int
    end
    dims = joined_shape(parts, Val(N), dim, total)
    result = new_array(T, dims)
    step = stride_along(dims, dim)
    offset = 0
    for part in parts
        run = step * part_extent(part, dim)::Int
        place_part!(result, part, offset, run, step * total)
        offset += run
    end
    return result
end

function joined_shape(parts, ::Val{N}, dim::Int, total::Int) where {N}
    dims = ntuple(d -> d == dim ? total : part_extent(first(parts), d)::Int, Val(N))
    for part in parts, d in 1:N
        d == dim || part_extent(part, d) == dims[d] || throw(join_mismatch(parts, dim, d))
    end
    return dims
end

function join_mismatch(@nospecialize(parts), dim::Int, d::Int)
    if dim == 2 && all(part -> part isa Vector, parts)
        return DimensionMismatch("vectors must have same lengths")
    end
    extents = Tuple(part_extent(part, d) for part in parts)
    noun = d == 1 ? "rows" : d == 2 ? "columns" : "elements along dimension $d"
    return DimensionMismatch("number of $noun of each array must match (got $extents)")
end

# Stores a part as runs of `run` elements that start `period` apart, the first after `offset`.
place_part!(result, x, offset, run, period) = (result[offset+1] = x; nothing)
function place_part!(result, part::AbstractArray, offset, run, period)
    i = 0
    for x in part
        result[offset+(i += 1)] = x
        if i == run
            i = 0
            offset += period
        end
    end
    return nothing
end

# Stores a part after the first `filled` elements of a vector, and gives how many are then filled.
place_after!(result, filled::Int, x) = (result[filled+1] = x; filled + 1)
function place_after!(result, filled::Int, part::AbstractArray)
    store_from!(result, filled + 1, part)
    return filled + length(part)
end

"Joins arrays and scalars along the first dimension: `[a; b]`."
function vcat(parts...)
    joint_rank(parts) > 1 && return join_parts(1, parts)
    total = fold_tuple((count, part) -> count + part_extent(part, 1), 0, parts)
    result = Vector{joined_eltype(parts)}(undef, total)
    fold_tuple((filled, part) -> place_after!(result, filled, part), 0, parts)
    return in_kind_of_first(parts, result)
end
function vcat(v::Vector{T}, others::Vector{T}...) where {T}
    total = length(v)
    for other in others
        total += length(other)
    end
    result = copyto!(Vector{T}(undef, total), v)
    filled = length(v)
    for other in others
        isempty(other) || copy_span!(result, filled + 1, other, 1, length(other))
        filled += length(other)
    end
    return result
end

"Joins arrays and scalars along the second dimension: `[a b]`."
hcat(parts...) = join_parts(2, parts)

typed_vcat(::Type{T}, parts...) where {T} = join_parts(T, 1, parts)
typed_hcat(::Type{T}, parts...) where {T} = join_parts(T, 2, parts)
concatenate(dim::Int, parts...) = join_parts(dim, parts)
typed_concatenate(::Type{T}, dim::Int, parts...) where {T} = join_parts(T, dim, parts)

function reduce(::typeof(vcat), parts::AbstractVector{<:AbstractVecOrMat})
    return isempty(parts) ? throw(empty_reduction_error()) : join_listed(1, parts)
end
function reduce(::typeof(hcat), parts::AbstractVector{<:AbstractVecOrMat})
    return isempty(parts) ? throw(empty_reduction_error()) : join_listed(2, parts)
end
@inline function join_listed(dim, parts::AbstractVector{P}) where {P}
    return isconcretetype(P) && !(P <: BitArray) ? join_parts(eltype(P), dim, parts) :
           join_parts(dim, parts)
end

"Joins blocks into a matrix, with `rows` giving how many are in each row: `[a b; c d]`."
function hvcat(rows::Tuple{Vararg{Int}}, parts...)
    return in_kind_of_first(parts, typed_hvcat(joined_eltype(parts), rows, parts...))
end
hvcat(width::Int, parts...) = hvcat(ntuple(_ -> width, cld(length(parts), width)), parts...)

function typed_hvcat(::Type{T}, rows::Tuple{Vararg{Int}}, parts...) where {T}
    parts isa Tuple{Vararg{Number}} || return join_blocks(T, rows, vector_of_any(parts))
    height, width = length(rows), rows[1]
    if height * width != length(parts)
        throw(ArgumentError("argument count does not match specified shape (expected " *
                            "$(height * width), got $(length(parts)))"))
    end
    result = new_array(T, (height, width))
    for i in 1:height
        if rows[i] != width
            throw(DimensionMismatch("row $i has mismatched number of columns (expected $width, " *
                                    "got $(rows[i]))"))
        end
        for j in 1:width
            result[i, j] = parts[(i-1)*width+j]
        end
    end
    return result
end

function join_blocks(::Type{T}, rows, parts::Vector{Any}) where {T}
    if sum(rows) != length(parts)
        throw(ArgumentError("argument count does not match specified shape"))
    end
    bands = Any[]
    used = 0
    for count in rows
        push!(bands, join_parts(T, 2, parts[used+1:used+count]))
        used += count
    end
    return join_parts(T, 1, bands)::Array{T}
end

"Joins arrays along `dims`. With several dimensions they go on a diagonal, with zeros around."
function cat(parts...; dims)
    chosen = dims isa Val ? Native.type_parameters(typeof(dims))[1] : dims
    all(>(0), chosen) || throw(ArgumentError("All cat dimensions must be positive integers"))
    length(chosen) == 1 && return join_parts(Int(first(chosen)), parts)
    rank = max(maximum(chosen), maximum(part_rank, parts))
    extent(d) = d in chosen ? sum(Fix2(part_extent, d), parts) : part_extent(parts[1], d)
    result = zeros(joined_eltype(parts), ntuple(extent, rank))
    offsets = zeros(Int, rank)
    for part in parts
        block = ntuple(d -> d in chosen ? offsets[d] .+ (1:part_extent(part, d)) : (:), rank)
        result[block...] = part isa AbstractArray ? part : [part]
        foreach(d -> offsets[d] += part_extent(part, d), chosen)
    end
    return result
end

"Joins collections of one shape along new dimensions, which come last unless `dims` names one."
stack(f, itr, others...; dims = :) = stack(Generator(f, itr, others...); dims)
function stack(itr; dims = :)
    parts = collect(part isa AbstractArray ? part : collect(part) for part in itr)
    isempty(parts) && throw(ArgumentError("`stack` on an empty collection is not allowed"))
    inner = size(first(parts))
    T = isconcretetype(eltype(parts)) ? eltype(first(parts)) : promote_each(eltype, parts)
    result = new_array(T, (inner..., (dims isa Colon ? size(parts) : (length(parts),))...))
    for (k, part) in enumerate(parts)
        if size(part) != inner
            found, expected = map(n -> 1:n, size(part)), map(n -> 1:n, inner)
            throw(DimensionMismatch("stack expects uniform slices, got axes(x) == $found while " *
                                    "first had $expected"))
        end
        store_from!(result, (k - 1) * length(part) + 1, part)
    end
    dims isa Colon && return result
    N = ndims(result)
    if !(1 <= dims <= N)
        throw(ArgumentError("cannot stack slices ndims(x) = $(N - 1) along dims = $dims"))
    end
    return permutedims(result, ntuple(d -> d == dims ? N : d < dims ? d : d - 1, Val(N)))
end

"Repeats each element `inner` times and the whole array `outer` times, along each dimension."
repeat(a::AbstractArray, counts::Integer...) = tile(a, (), to_shape(counts))
function repeat(a::AbstractArray; inner = (), outer = ())
    return tile(a, to_shape((inner...,)), to_shape((outer...,)))
end

function tile(a::AbstractArray{T,N}, inner::Dims{I}, outer::Dims{O}) where {T,N,I,O}
    if any(<(0), inner) || any(<(0), outer)
        throw(ArgumentError("no inner or outer repetition count may be negative"))
    end
    rank = Val(max(N, I, O))
    source, each = leading_extents(size(a), rank), leading_extents(inner, rank)
    result = similar(a, T, map(*, source, each, leading_extents(outer, rank)))
    position = 0
    for i in CartesianIndices(result)
        from = map((k, n, count) -> (k - 1) ÷ count % n + 1, i.I, source, each)
        result[position += 1] = a[linear_index(source, from)]
    end
    return result
end
