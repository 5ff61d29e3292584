# What lowering calls for `a, b = c`, `a, b... = c` and `f(c...)`.

indexed_iterate(t::Union{Tuple,NamedTuple,Pair}, i::Int) = (Ops.getfield(t, i), 2)

function indexed_iterate(t::Union{Tuple,NamedTuple,Pair}, i::Int, state)
    return (Ops.getfield(t, i), Ops.add_int(i, 1))
end

indexed_iterate(a::Array, i::Int) = (Ops.arrayref(a, i), 2)
indexed_iterate(a::Array, i::Int, state) = (Ops.arrayref(a, i), Ops.add_int(i, 1))

function indexed_iterate(collection, i::Int)
    next = iterate(collection)
    next === nothing && throw(BoundsError(collection, i))
    return next
end

function indexed_iterate(collection, i::Int, state)
    next = iterate(collection, state)
    next === nothing && throw(BoundsError(collection, i))
    return next
end

# The elements that iteration gives from `state` on.
rest(collection) = collection
rest(a::AbstractArray) = [item for item in a]
rest(a::Array, i::Int) = a[i:length(a)]
rest(s::AbstractString, i::Int) = SubString(s, i)
rest(t::Tuple, i::Int) = i == 2 ? tail(t) : i == 3 ? tail(tail(t)) : t[i:nfields(t)]
rest(named::NamedTuple, i::Int) = NamedTuple{rest(keys(named), i)}(named)
rest(collection, state) = Iterators.rest(collection, state)

function rest(a::AbstractArray, state)
    items = eltype(a)[]
    next = iterate(a, state)
    while next !== nothing
        push!(items, next[1])
        next = iterate(a, next[2])
    end
    return items
end

# `rest`, with its last `count` elements set apart.
split_rest(collection, count::Int, state...) = split_last(rest(collection, state...), count)

split_last(items, count::Int) = split_last(collect(items), count)

function split_last(items::Union{Vector,Tuple}, count::Int)
    kept = kept_length(items, count)
    return (items[1:kept], items[kept+1:end])
end

function split_last(text::AbstractString, count::Int)
    kept = kept_length(text, count)
    return (SubString(first(text, kept)), SubString(last(text, count)))
end

function split_last(named::NamedTuple, count::Int)
    leading, trailing = split_last(keys(named), count)
    return (NamedTuple{leading}(named), NamedTuple{trailing}(named))
end

function kept_length(items, count::Int)
    available = length(items)
    available >= count || throw(ArgumentError(
        "The iterator only contains $available elements, but at least $count were requested."))
    return available - count
end

# The elements of a collection as a tuple or an `Array`, which `apply` can spread.
splattable(items::Union{Tuple,Array}) = items
splattable(named::NamedTuple) = values(named)
splattable(pair::Pair) = (Ops.getfield(pair, 1), Ops.getfield(pair, 2))
splattable(x::Number) = (x,)

function splattable(collection)
    items = Any[]
    for item in collection
        push!(items, item)
    end
    return items
end
