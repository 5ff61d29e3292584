# Telling equal elements apart from distinct ones, and replacing elements by value.

"The first of each group of equal elements, or of those with equal results of `f`, in order."
unique(itr) = unique!(listed(itr))
unique(f, itr) = unique!(f, listed(itr))
function unique(a::AbstractArray; dims = :)
    dims isa Colon && return in_kind_of(a, unique!(vec(collect(a))))
    kept = unique(i -> selectdim(a, dims, i), axes(a, dims))
    return copy(selectdim(a, dims, kept))
end

# The elements in a new vector, found without asking for their number.
listed(a::AbstractArray) = vec(collect(a))
listed(itr) = collect(Filter(Returns(true), itr))

"Like `unique`, in place."
function unique!(v::AbstractVector{T}) where {T}
    seen = Set{T}()
    return filter!(x -> !in!(x, seen), v)
end
function unique!(f, v::AbstractVector{T}) where {T}
    seen = Set{Ops.return_type(f, Tuple{T})}()
    return filter!(x -> !in!(f(x), seen), v)
end

"Whether no two elements, or results of `f` on them, are equal."
function allunique(itr)
    seen = Set{eltype(itr)}()
    return !any(x -> in!(x, seen), itr)
end
allunique(f, itr) = allunique(Generator(f, itr))

"Whether all elements, or results of `f` on them, are equal."
function allequal(itr)
    next = iterate(itr)
    return next === nothing || all(isequal(next[1]), Iterators.rest(itr, next[2]))
end
allequal(f, itr) = allequal(Generator(f, itr))

const Replaceable = Union{AbstractArray,AbstractSet,AbstractDict}

# The functions below take a `change` that gives `Some(replacement)`, or `nothing` for no change.
function change_by_pairs(x, rules::Tuple)
    isempty(rules) && return nothing
    return isequal(rules[1].first, x) ? Some(rules[1].second) : change_by_pairs(x, tail(rules))
end
change_by_function(f, x) = (y = f(x); y === x ? nothing : Some(y))

# A function that applies `change`, until that has changed `count` elements.
function limited(change, count::Union{Nothing,Integer})
    count === nothing && return x -> something(change(x), Some(x))
    count < 0 && throw(DomainError(count, "`count` must not be negative (got $count)"))
    left = Ref(Int(min(count, typemax(Int))))
    return function (x)
        changed = left[] > 0 ? change(x) : nothing
        changed === nothing && return x
        left[] -= 1
        return something(changed)
    end
end

replace_each!(f, a::AbstractArray) = map!(f, a)
replace_each!(f, s::AbstractSet) = (elements = [f(x) for x in s]; union!(empty!(s), elements))
replace_each!(f, d::AbstractDict) = (entries = [f(x) for x in d]; insert_all!(empty!(d), entries))

"Like `replace`, in place."
function replace!(collection::Replaceable, rules::Pair...; count = nothing)
    return replace_each!(limited(x -> change_by_pairs(x, rules), count), collection)
end
function replace!(f::Union{Function,Type}, collection::Replaceable; count = nothing)
    return replace_each!(limited(x -> change_by_function(f, x), count), collection)
end

function replace(collection::Union{Replaceable,Tuple}, rules::Pair...; count = nothing)
    f = limited(x -> change_by_pairs(x, rules), count)
    collection isa Tuple && return map(f, collection)
    collection isa AbstractDict && return replace_each!(f, copy(collection))
    T = replaced_eltype(eltype(collection), rules, count)
    collection isa AbstractSet && return union!(empty(collection, T), Generator(f, collection))
    return map!(f, similar(collection, T), collection)
end
function replace(f::Union{Function,Type}, collection::Union{Replaceable,Tuple}; count = nothing)
    g = limited(x -> change_by_function(f, x), count)
    collection isa Tuple && return map(g, collection)
    collection isa AbstractDict && return replace_each!(g, copy(collection))
    return replace_each!(g, copymutable(collection))
end

# Replacing every `nothing` takes `Nothing` out of the element type.
function replaced_eltype(::Type{T}, rules, count) where {T}
    isempty(rules) && return T
    removes_nothing = T isa Union && count === nothing && any(isnothing ∘ first, rules)
    kept = removes_nothing ? nonnothingtype(T) : T
    return promote_type(kept, promote_each(rule -> typeof(rule.second), rules))
end
