# From iterators to arrays. Where an iterator does not state its element type, the array starts
# with the first element's type and widens, so that the result does not depend on inference.

"An array of the elements of an iterator, in its shape if it has one. `T` sets the element type."
function collect(itr)
    IteratorEltype(itr) isa HasEltype && return collect_typed(eltype(itr), itr, IteratorSize(itr))
    return collect_widening(itr, IteratorSize(itr))
end
collect(g::Generator) = collect_widening(g, IteratorSize(g.iter))
collect(::Type{T}, itr) where {T} = collect_typed(T, itr, IteratorSize(itr))

function collect_typed(::Type{T}, itr, sizing::Union{HasLength,HasShape}) where {T}
    result = Array{T}(undef, shape_of(itr, sizing))
    i = 0
    for x in itr
        result[i += 1] = x
    end
    return result
end

function collect_typed(::Type{T}, itr, ::SizeUnknown) where {T}
    result = Vector{T}()
    for x in itr
        push!(result, x)
    end
    return result
end

function collect_widening(itr, sizing::Union{HasLength,HasShape})
    dims = shape_of(itr, sizing)
    next = iterate(itr)
    next === nothing && return Array{inferred_eltype(itr)}(undef, dims)
    result = Array{typeof(next[1])}(undef, dims)
    Ops.arrayset(result, next[1], 1)
    return fill_widening!(result, 1, itr, next[2])
end

function collect_widening(itr, ::SizeUnknown)
    next = iterate(itr)
    next === nothing && return Vector{inferred_eltype(itr)}()
    return push_widening!(push!(Vector{typeof(next[1])}(), next[1]), itr, next[2])
end

function fill_widening!(result::Array{T}, filled::Int, itr, state) where {T}
    while true
        next = iterate(itr, state)
        next === nothing && return result
        x = next[1]
        state = next[2]
        filled += 1
        x isa T || return fill_widening!(widened(result, x, filled), filled, itr, state)
        Ops.arrayset(result, x, filled)
    end
end

function push_widening!(result::Vector{T}, itr, state) where {T}
    while true
        next = iterate(itr, state)
        next === nothing && return result
        x = next[1]
        state = next[2]
        Ops.array_grow(result, 1)
        x isa T || return push_widening!(widened(result, x, length(result)), itr, state)
        Ops.arrayset(result, x, length(result))
    end
end

# A copy of the elements before `position`, in an array that can also hold `x`, which goes there.
@noinline function widened(@nospecialize(a::Array), @nospecialize(x), position::Int)
    wider = Array{promote_typejoin(eltype(a), typeof(x))}(undef, size(a))
    for i in 1:position-1
        Ops.arrayset(wider, Ops.arrayref(a, i), i)
    end
    Ops.arrayset(wider, x, position)
    return wider
end

# The element type for an iterator that turned out to be empty.
inferred_eltype(itr) = joined_members(Ops.return_type(first, Tuple{typeof(itr)}))

function joined_members(::Type{T}) where {T}
    return T isa Union ? foldl(promote_typejoin, Native.union_members(T)) : T
end
joined_members(::Type{Union{}}) = Union{}

"The results of `f` on each element, or on the elements that several collections have in step."
map(f, itr) = collect(Generator(f, itr))
map(f, itr, others...) = collect(Generator(f, itr, others...))
map(f, a::AbstractArray) = in_kind_of(a, collect(Generator(f, a)))

# The elements of `result`, in the kind of array that `similar` makes for `a`.
in_kind_of(::Union{Array,AbstractRange}, result::Array) = result
function in_kind_of(a::AbstractArray, result::Array{T}) where {T}
    other = similar(a, T, size(result))
    return other isa Array ? result : copyto!(other, result)
end

"Stores the results of `map` in `destination`. With no other array, that is also the source."
function map!(f, destination::AbstractArray, source::AbstractArray)
    for (i, x) in zip(eachindex(destination), source)
        destination[i] = f(x)
    end
    return destination
end
function map!(f, destination::AbstractArray, sources::AbstractArray...)
    for (i, xs) in zip(eachindex(destination), zip(sources...))
        destination[i] = f(xs...)
    end
    return destination
end
map!(f, a::AbstractArray) = map!(f, a, a)

"The elements of a collection for which `f` holds. With `f` alone, a function that filters."
function filter(f, a::AbstractArray{T}) where {T}
    kept = Vector{T}()
    for x in a
        f(x) && push!(kept, x)
    end
    return in_kind_of(a, kept)
end
filter(f) = Fix1(filter, f)

"Removes from a collection the elements for which `f` does not hold."
function filter!(f, v::AbstractVector)
    kept = 0
    for x in v
        if f(x)
            v[kept += 1] = x
        end
    end
    return resize!(v, kept)
end
