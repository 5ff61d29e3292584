# What every `AbstractDict` gets from `iterate`, `length`, `get` and `setindex!`.

"A collection of values of type `V` by keys of type `K`."
abstract type AbstractDict{K,V} end

# A default that no dictionary holds.
struct Absent end

eltype(::Type{<:AbstractDict{K,V}}) where {K,V} = Pair{K,V}

"The type of the keys of a dictionary or array."
keytype(::Type{<:AbstractDict{K}}) where {K} = K
keytype(d::AbstractDict) = keytype(typeof(d))

"The type of the values of a dictionary or array."
valtype(::Type{<:AbstractDict{<:Any,V}}) where {V} = V
valtype(d::AbstractDict) = valtype(typeof(d))

isempty(d::AbstractDict) = length(d) == 0
pairs(d::AbstractDict) = d

"Whether a collection has a value for `key`."
haskey(d::AbstractDict, key) = key in keys(d)

function getindex(d::AbstractDict, key)
    value = get(d, key, Absent())
    return value isa Absent ? throw(KeyError(key)) : value
end
getindex(d::AbstractDict, a, b, others...) = d[(a, b, others...)]
setindex!(d::AbstractDict, value, a, b, others...) = setindex!(d, value, (a, b, others...))
push!(d::AbstractDict, entry::Pair) = (d[entry.first] = entry.second; d)
sizehint!(d::AbstractDict, n::Integer) = d

function get(f::Union{Function,Type}, d::AbstractDict, key)
    value = get(d, key, Absent())
    return value isa Absent ? f() : value
end
function get!(f::Union{Function,Type}, d::AbstractDict, key)
    haskey(d, key) || (d[key] = f())
    return d[key]
end

in(entry::Pair, d::AbstractDict) = holds_entry(==, d, entry)
function in(x, ::AbstractDict)
    error("AbstractDict collections only contain Pairs;\nEither look for e.g. A=>B instead, or " *
          "use the `keys` or `values`\nfunction if you are looking for a key or value " *
          "respectively.")
end

function holds_entry(same, d, entry)
    value = get(d, entry.first, Absent())
    return !(value isa Absent) && same(value, entry.second)
end

==(a::AbstractDict, b::AbstractDict) = same_entries(==, a, b)
isequal(a::AbstractDict, b::AbstractDict) = same_entries(isequal, a, b)
same_entries(same, a, b) = length(a) == length(b) && all(entry -> holds_entry(same, b, entry), a)

function hash(d::AbstractDict, h::UInt)
    return hash(mapfoldl(e -> hash(e.first, hash(e.second)), xor, d; init = 0x3c6ef372fe94f82b), h)
end

struct KeySet{K,D<:AbstractDict{K}} <: AbstractSet{K}
    dict::D
end

struct ValueIterator{D<:AbstractDict}
    dict::D
end

keys(d::AbstractDict{K}) where {K} = KeySet{K,typeof(d)}(d)
values(d::AbstractDict) = ValueIterator(d)
length(view::Union{KeySet,ValueIterator}) = length(view.dict)
eltype(::Type{ValueIterator{D}}) where {D} = valtype(D)
in(key, k::KeySet) = !(get(k.dict, key, Absent()) isa Absent)
copy(k::KeySet{K}) where {K} = Set{K}(k)

@inline function iterate(view::Union{KeySet,ValueIterator}, state...)
    next = iterate(view.dict, state...)
    next === nothing && return nothing
    return (next[1][view isa KeySet ? 1 : 2], next[2])
end

function map!(f, v::ValueIterator)
    for (key, value) in v.dict
        v.dict[key] = f(value)
    end
    return v
end
map(f, ::AbstractDict) = error("map is not defined on dictionaries")

empty(d::AbstractDict) = empty(d, keytype(d), valtype(d))
empty(d::AbstractDict, ::Type{V}) where {V} = empty(d, keytype(d), V)
empty(::AbstractDict, ::Type{K}, ::Type{V}) where {K,V} = Dict{K,V}()
copy(d::AbstractDict) = merge!(empty(d), d)
copy!(destination::AbstractDict, source::AbstractDict) =
    destination === source ? destination : merge!(empty!(destination), source)

function convert(::Type{D}, d::AbstractDict) where {D<:AbstractDict}
    d isa D && return d
    converted = D(d)
    length(converted) == length(d) || error("key collision during dictionary conversion")
    return converted
end

filter(f, d::AbstractDict) = insert_all!(empty(d), Filter(f, d))
function filter!(f, d::AbstractDict)
    for entry in collect(d)
        f(entry) || delete!(d, entry.first)
    end
    return d
end

"Adds the entries of the others to `d`. For a key in several, the last one's value stays."
merge!(d::AbstractDict, others::AbstractDict...) = foldl(insert_all!, others; init = d)
merge!(combine::Function, dicts::AbstractDict...) = mergewith!(combine, dicts...)

"A new dictionary with the entries of all. For a key in several, the last one's value stays."
merge(d::AbstractDict, others::AbstractDict...) = merge!(promoted_copy(d, others), others...)
merge(combine::Function, dicts::AbstractDict...) = mergewith(combine, dicts...)

function promoted_copy(d, others)
    dicts = (d, others...)
    return insert_all!(empty(d, promote_each(keytype, dicts), promote_each(valtype, dicts)), d)
end

"Like `merge!`, but the values for a key in several are combined."
function mergewith!(combine, d::AbstractDict, others::AbstractDict...)
    for other in others, (key, value) in other
        d[key] = haskey(d, key) ? combine(d[key], value) : value
    end
    return d
end
mergewith!(combine) = (dicts...) -> mergewith!(combine, dicts...)

"Like `merge`, but the values for a key in several are combined."
function mergewith(combine, d::AbstractDict, others::AbstractDict...)
    return mergewith!(combine, promoted_copy(d, others), others...)
end
mergewith(combine) = (dicts...) -> mergewith(combine, dicts...)

# An indexable collection seen as a dictionary, as keyword arguments are.
struct Pairs{K,V,I,A} <: AbstractDict{K,V}
    data::A
    itr::I
end

Pairs(data::A, itr::I) where {A,I} = Ops.new(Pairs{eltype(I),eltype(A),I,A}, data, itr)
function Pairs(data::A, itr::I) where {A<:NamedTuple,I}
    return Ops.new(Pairs{Symbol,eltype(A),I,A}, data, itr)
end

pairs(data::Union{AbstractArray,Tuple,NamedTuple}) = Pairs(data, keys(data))
pairs(::IndexLinear, a::AbstractArray) = Pairs(a, LinearIndices(a))
pairs(::IndexCartesian, a::AbstractArray) = Pairs(a, CartesianIndices(a))

keys(p::Pairs) = p.itr
values(p::Pairs) = p.data
length(p::Pairs) = length(p.itr)
size(p::Pairs) = size(p.itr)
IteratorSize(::Type{<:Pairs{K,V,I}}) where {K,V,I} = IteratorSize(I)
haskey(p::Pairs, key) = key in p.itr
getindex(p::Pairs, key) = p.data[key]
setindex!(p::Pairs, value, key) = (p.data[key] = value; p)
get(p::Pairs, key, default) = get(p.data, key, default)

@inline function iterate(p::Pairs{K,V}, state...) where {K,V}
    next = iterate(p.itr, state...)
    next === nothing && return nothing
    return (Ops.new(Pair{K,V}, next[1], p.data[next[1]]), next[2])
end
