# Vectors that grow and shrink: at either end in amortised constant time, and in the middle.

"Adds items at the end of a collection."
@inline function push!(v::Vector{T}, x) where {T}
    element = Ops.isa(x, T) ? x : convert(T, x)
    Ops.array_grow(v, 1)
    Ops.arrayset(v, element, Ops.arraylen(v))
    return v
end
push!(collection, x, y, others...) = push!(push!(collection, x), y, others...)
push!(v::AbstractVector) = v
function push!(v::AbstractVector{T}, x) where {T}
    element = convert(T, x)
    resize!(v, length(v) + 1)
    v[length(v)] = element
    return v
end

"Adds items at the start of a collection."
function pushfirst!(v::Vector{T}, x) where {T}
    element = convert(T, x)
    Native.array_grow_front(v, 1)
    Ops.arrayset(v, element, 1)
    return v
end
pushfirst!(collection, x, y, others...) = pushfirst!(pushfirst!(collection, y, others...), x)

"Removes and gives the last item of a collection, or the value of a key."
@inline function pop!(v::Vector)
    isempty(v) && throw(ArgumentError("array must be non-empty"))
    x = v[length(v)]
    Ops.array_shrink(v, 1)
    return x
end

"Removes and gives the first item of a collection."
function popfirst!(v::Vector)
    isempty(v) && throw(ArgumentError("array must be non-empty"))
    x = v[1]
    Native.array_shrink_front(v, 1)
    return x
end

"Removes and gives the item at index `i`, or gives `default` if there is none."
function popat!(v::AbstractVector, i::Integer)
    x = v[i]
    deleteat!(v, i)
    return x
end
popat!(v::AbstractVector, i::Integer, default) = 1 <= i <= length(v) ? popat!(v, i) : default

"Adds the elements of other collections at the end of a vector."
function append!(v::Vector{T}, items::Array{T}) where {T}
    old, count = length(v), length(items)
    count == 0 && return v
    Ops.array_grow(v, count)
    return copy_span!(v, old + 1, items, 1, count)
end
function append!(v::AbstractVector, items)
    mightalias(v, items) && return append!(v, collect(items))
    for x in items
        push!(v, x)
    end
    return v
end
append!(v::AbstractVector, collections...) = foldl(append!, collections; init = v)

"Adds the elements of other collections at the start of a vector, in their order."
function prepend!(v::Vector{T}, items) where {T}
    elements = collect(T, items)
    Native.array_grow_front(v, length(elements))
    return copyto!(v, elements)
end
function prepend!(v::AbstractVector, a, b, others...)
    return prepend!(prepend!(v, b, others...), a)
end

"Gives a vector the length `n`. New elements are unset."
function resize!(v::Vector, n::Integer)
    n < 0 && throw(ArgumentError("new length must be ≥ 0"))
    change = Int(n) - length(v)
    change >= 0 ? Ops.array_grow(v, change) : Ops.array_shrink(v, -change)
    return v
end

"Reserves room for `n` elements in a collection."
function sizehint!(v::Vector, n::Integer; first::Bool = false, shrink::Bool = true)
    n > length(v) && Native.array_reserve(v, Int(n))
    return v
end
sizehint!(v::AbstractVector, n::Integer) = v

"Removes every element of a collection."
empty!(v::Vector) = (Ops.array_shrink(v, Ops.arraylen(v)); v)

# Replaces the `old` places from `start` on by `new` unset ones, moving the shorter side.
function resize_span!(v::Vector, start::Int, old::Int, new::Int)
    before, after, change = start - 1, length(v) - (start - 1) - old, new - old
    if before < after
        change > 0 && Native.array_grow_front(v, change)
        before > 0 && copy_span!(v, 1 + max(-change, 0), v, 1 + max(change, 0), before)
        change < 0 && Native.array_shrink_front(v, -change)
    else
        change > 0 && Ops.array_grow(v, change)
        after > 0 && copy_span!(v, start + new, v, start + old, after)
        change < 0 && Ops.array_shrink(v, -change)
    end
    return v
end

"Puts `x` at index `i` of a vector, moving the later elements up."
function insert!(v::Vector{T}, i::Integer, x) where {T}
    element = convert(T, x)
    1 <= i <= length(v) + 1 || throw(BoundsError(v, (i,)))
    resize_span!(v, Int(i), 0, 1)
    v[i] = element
    return v
end

"Removes the elements at an index, at sorted indices, or where a mask is true."
function deleteat!(v::Vector, i::Integer)
    checkbounds(v, to_index(i))
    return resize_span!(v, Int(i), 1, 0)
end
function deleteat!(v::Vector, r::AbstractUnitRange{<:Integer})
    checkbounds(v, r)
    return isempty(r) ? v : resize_span!(v, Int(first(r)), Int(length(r)), 0)
end
deleteat!(v::Vector, indices) = keep_masked!(v, selection_mask(v, indices), false)

"Removes the elements that are not at the sorted indices, or where a mask is false."
keepat!(v::AbstractVector, indices) = keep_masked!(v, selection_mask(v, indices), true)

function selection_mask(v, mask::AbstractVector{Bool})
    length(mask) == length(v) || throw(BoundsError(v, (mask,)))
    return mask
end
function selection_mask(v, indices)
    mask = zeros(Bool, length(v))
    previous = 0
    for i in indices
        checkbounds(v, i)
        i > previous || throw(ArgumentError("indices must be unique and sorted"))
        mask[i] = true
        previous = Int(i)
    end
    return mask
end

function keep_masked!(v, mask, wanted::Bool)
    kept = 0
    for i in 1:length(v)
        if mask[i] == wanted
            v[kept += 1] = v[i]
        end
    end
    return resize!(v, kept)
end

"Removes and gives the elements at an index or range, putting `replacement`'s in their place."
function splice!(v::Vector, i::Integer, replacement = ())
    x = v[i]
    splice!(v, i:i, replacement)
    return x
end
function splice!(v::Vector{T}, r::AbstractUnitRange{<:Integer}, replacement = ()) where {T}
    removed = v[r]
    elements = collect(T, replacement)
    isempty(r) && isempty(elements) && return removed
    1 <= first(r) <= length(v) + 1 || throw(BoundsError(v, (r,)))
    resize_span!(v, Int(first(r)), length(removed), length(elements))
    copyto!(v, first(r), elements)
    return removed
end
function splice!(v::Vector, indices)
    removed = eltype(v)[v[i] for i in indices]
    deleteat!(v, indices)
    return removed
end
