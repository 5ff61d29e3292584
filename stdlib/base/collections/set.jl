# Sets, and the set operations on any collections. Those keep the order of a vector.

"A collection of distinct elements of type `T`."
abstract type AbstractSet{T} end

"A collection of distinct elements, compared by `isequal`."
struct Set{T} <: AbstractSet{T}
    dict::Dict{T,Nothing}
    Set{T}() where {T} = new{T}(Dict{T,Nothing}())
end

Set() = Set{Any}()
Set{T}(itr) where {T} = union!(Set{T}(), itr)
Set(itr) = IteratorEltype(itr) isa HasEltype ? Set{eltype(itr)}(itr) : Set(collect(itr))

"A set whose elements are compared by `===`."
struct IdSet{T} <: AbstractSet{T}
    dict::IdDict{T,Nothing}
    IdSet{T}() where {T} = new{T}(IdDict{T,Nothing}())
end

IdSet() = IdSet{Any}()
IdSet{T}(itr) where {T} = union!(IdSet{T}(), itr)
IdSet(itr) = IdSet{eltype(itr)}(itr)
empty(::IdSet{T}, ::Type{S} = T) where {T,S} = IdSet{S}()

const HashSet{T} = Union{Set{T},IdSet{T}}

length(s::HashSet) = s.dict.count
in(x, s::HashSet) = haskey(s.dict, x)
push!(s::HashSet, x) = (s.dict[x] = nothing; s)
delete!(s::HashSet, x) = (delete!(s.dict, x); s)
empty!(s::HashSet) = (empty!(s.dict); s)
sizehint!(s::HashSet, n::Integer; shrink::Bool = true) = (sizehint!(s.dict, n); s)
copy(s::HashSet) = Ops.new(typeof(s), copy(s.dict))

@inline function iterate(s::HashSet, from::Int = s.dict.start)
    i = next_live(s.dict, from)
    return i == 0 ? nothing : (s.dict.keys[i], i + 1)
end

function pop!(s::HashSet)
    isempty(s) && throw(ArgumentError("set must be non-empty"))
    return pop!(s.dict).first
end
function pop!(s::HashSet, x)
    found = pop!(s, x, Absent())
    return found isa Absent ? throw(KeyError(x)) : found
end
function pop!(s::HashSet, x, default)
    found = getkey(s.dict, x, Absent())
    found isa Absent && return default
    delete!(s, x)
    return found
end

"Whether a set holds `x`, which is added if it does not."
function in!(x, s::AbstractSet)
    x in s && return true
    push!(s, x)
    return false
end

eltype(::Type{<:AbstractSet{T}}) where {T} = T
isempty(s::AbstractSet) = length(s) == 0
empty(::AbstractSet{T}, ::Type{S} = T) where {T,S} = Set{S}()
copymutable(s::AbstractSet) = union!(empty(s), s)
copy!(destination::AbstractSet, source::AbstractSet) =
    destination === source ? destination : union!(empty!(destination), source)
convert(::Type{S}, s::AbstractSet) where {S<:Set} = s isa S ? s : S(s)
map(f, ::AbstractSet) = error("map is not defined on sets")
filter(f, s::AbstractSet) = union!(empty(s), Filter(f, s))

function filter!(f, s::AbstractSet)
    for x in collect(s)
        f(x) || delete!(s, x)
    end
    return s
end

==(a::AbstractSet, b::AbstractSet) = length(a) == length(b) && a ⊆ b
<(a::AbstractSet, b::AbstractSet) = a ⊊ b
<=(a::AbstractSet, b::AbstractSet) = a ⊆ b
hash(s::AbstractSet, h::UInt) = hash(mapfoldl(hash, xor, s; init = 0xa54ff53a5f1d36f1), h)

# A collection with the elements of `itr`, in which `in` is fast.
as_set(itr) = Set(itr)
as_set(s::AbstractSet) = s

# An empty result for an operation on the collections: a set if the first is one, else a vector.
function empty_result(collections::Tuple)
    T = promote_each(eltype, collections)
    return collections[1] isa AbstractSet ? empty(collections[1], T) : Vector{T}()
end

"The elements that are in any of the collections."
union(itr, others...) = union!(empty_result((itr, others...)), itr, others...)
"Another name for `union`."
const ∪ = union

"Adds the elements of the others to a set or vector."
function union!(s::AbstractSet, itr)
    for x in itr
        push!(s, x)
    end
    return s
end
union!(s::AbstractSet, others...) = foldl(union!, others; init = s)
union!(v::AbstractVector, others...) = unique!(append!(v, others...))

"The elements that are in all of the collections."
function intersect(itr, others...)
    result = empty_result((itr, others...))
    sets = map(as_set, others)
    return union!(result, Filter(x -> all(set -> x in set, sets), itr))
end
"Another name for `intersect`."
const ∩ = intersect

"Keeps in a set or vector only the elements that all the others have."
function intersect!(collection::Union{AbstractSet,AbstractVector}, others...)
    foreach(other -> filter!(in(as_set(other)), collection), others)
    return collection isa AbstractVector ? unique!(collection) : collection
end

"The elements of the first collection that are in none of the others."
setdiff(s::AbstractSet, others...) = setdiff!(copymutable(s), others...)
setdiff(itr, others...) = setdiff!(append!(empty_result((itr, others...)), itr), others...)

"Removes the elements of the others from a set or vector."
function setdiff!(s::AbstractSet, others...)
    for other in others, x in other
        delete!(s, x)
    end
    return s
end
function setdiff!(v::AbstractVector, others...)
    foreach(other -> filter!(∉(as_set(other)), v), others)
    return unique!(v)
end

"The elements that are in an odd number of the collections."
symdiff(itr, others...) = symdiff!(empty_result((itr, others...)), itr, others...)

"Like `symdiff`, into the first set or vector."
function symdiff!(s::AbstractSet, others...)
    for other in others, x in unique(other)
        x in s ? delete!(s, x) : push!(s, x)
    end
    return s
end
function symdiff!(v::AbstractVector{T}, others...) where {T}
    odd = symdiff!(Set{T}(v), others...)
    return filter!(in(odd), union!(v, others...))
end

"Whether every element of `a` is in `b`."
issubset(a, b) = all(in(b isa Union{AbstractDict,AbstractRange} ? b : membership_test(b)), a)
issubset(b) = Fix2(issubset, b)
"Another name for `issubset`."
const ⊆ = issubset

# Up to this length a search is cheaper than building a set.
const LONGEST_SEARCHED = 64

membership_test(itr) = haslength(itr) && length(itr) <= LONGEST_SEARCHED ? itr : as_set(itr)

"Whether every element of `b` is in `a`."
⊇(a, b) = b ⊆ a
⊇(b) = Fix2(⊇, b)

"Whether some element of `a` is not in `b`."
⊈(a, b) = !(a ⊆ b)

"Whether some element of `b` is not in `a`."
⊉(a, b) = !(b ⊆ a)

"Whether `b` has every element of `a`, and some other."
⊊(a, b) = a ⊆ b && !(b ⊆ a)

"Whether `a` has every element of `b`, and some other."
⊋(a, b) = b ⊊ a

"Whether two collections have the same elements, in any order and number."
issetequal(a, b) = as_set(a) == as_set(b)
issetequal(b) = Fix2(issetequal, b)

"Whether two collections have no element in common."
isdisjoint(a, b) = !any(in(membership_test(b)), a)
isdisjoint(b) = Fix2(isdisjoint, b)
