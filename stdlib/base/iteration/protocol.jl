# What follows from `iterate` alone, and the traits through which an iterator promises more.

abstract type IteratorSize end
struct SizeUnknown <: IteratorSize end
struct HasLength <: IteratorSize end
struct HasShape{N} <: IteratorSize end
struct IsInfinite <: IteratorSize end

IteratorSize(x) = IteratorSize(typeof(x))
IteratorSize(::Type) = HasLength()
IteratorSize(::Type{Any}) = SizeUnknown()
IteratorSize(::Type{<:AbstractArray{<:Any,N}}) where {N} = HasShape{N}()
IteratorSize(::Type{<:Number}) = HasShape{0}()

abstract type IteratorEltype end
struct EltypeUnknown <: IteratorEltype end
struct HasEltype <: IteratorEltype end

IteratorEltype(x) = IteratorEltype(typeof(x))
IteratorEltype(::Type) = HasEltype()
IteratorEltype(::Type{Any}) = EltypeUnknown()

haslength(itr) = IteratorSize(itr) isa Union{HasLength,HasShape}

"The type of the elements of a collection, or of a type of collections."
eltype(x) = eltype(typeof(x))
eltype(::Type) = Any

"The number of elements in a collection."
function length end

"The next element and state of a collection, as a tuple, or `nothing` at its end."
function iterate end

# Whether an iterator is exhausted, or `nothing` if only `iterate` can tell. One that consumes its
# source extends this, so that asking loses no element.
isdone(itr, state...) = nothing

"Whether a collection has no elements."
function isempty(itr)
    done = isdone(itr)
    return done isa Bool ? done : iterate(itr) === nothing
end

"The first element of a collection, or with `n` its first `n` elements at most."
function first(itr)
    next = iterate(itr)
    next === nothing && throw(ArgumentError("collection must be non-empty"))
    return next[1]
end
first(itr, n::Integer) = collect(Iterators.take(itr, n))

"The last element of a collection, or with `n` its last `n` elements at most."
last(itr) = itr[lastindex(itr)]
last(itr, n::Integer) = reverse!(collect(Iterators.take(Iterators.reverse(itr), n)))

"The one element of a collection. It is an error if there are more or none."
function only(itr)
    next = iterate(itr)
    if next === nothing
        throw(ArgumentError("Collection is empty, must contain exactly 1 element"))
    elseif iterate(itr, next[2]) !== nothing
        throw(ArgumentError("Collection has multiple elements, must contain exactly 1 element"))
    end
    return next[1]
end

"Whether a collection holds `x`. With the collection alone, a function that asks so."
function in(x, itr)
    for y in itr
        y == x && return true
    end
    return false
end
in(itr) = Fix2(in, itr)
"Another name for `in`."
const ∈ = in

"Whether a collection lacks `x`."
∉(x, itr) = !in(x, itr)
∉(itr) = Fix2(∉, itr)

"`in` with the collection first."
∋(itr, x) = in(x, itr)
∋(x) = Fix2(∋, x)

"`∉` with the collection first."
∌(itr, x) = !∋(itr, x)
∌(x) = Fix2(∌, x)

"Calls `f` on each element, or on the elements that several collections have at each position."
function foreach(f, itr)
    for x in itr
        f(x)
    end
    return nothing
end
function foreach(f, itr, others...)
    for xs in zip(itr, others...)
        f(xs...)
    end
    return nothing
end

"The keys of a dictionary, or the indices of any other collection."
function keys end

"The values of a dictionary. Any other collection is its own values."
values(itr) = itr

"The `key => value` pairs of a collection."
pairs(itr) = Generator(splat(Pair), zip(keys(itr), values(itr)))
