# Named tuples, and the keyword arguments that travel in them.
#
# The helpers recurse on `remaining`, a tuple as long as the number of fields left to visit. So
# each position is a constant, and a keyword call leaves no work for run time.

function name_values(names::Tuple, items::Tuple)
    return Ops.splatnew(NamedTuple{names,Ops.typeof(items)}, items)
end

function next_position(named::NamedTuple, remaining::Tuple)
    return Ops.add_int(Ops.sub_int(Ops.nfields(named), Ops.nfields(remaining)), 1)
end

NamedTuple() = name_values((), ())
NamedTuple(pairs) = merge(NamedTuple(), pairs)
NamedTuple{names}(collection) where {names} = NamedTuple{names}(Tuple(collection))

function NamedTuple{names}(items::Tuple) where {names}
    nfields(items) == nfields(names) || throw(ArgumentError(
        "NamedTuple names and field types must have matching lengths"))
    return name_values(names, items)
end

function NamedTuple{names}(named::NamedTuple) where {names}
    return name_values(names, map(name -> getfield(named, name), names))
end

NamedTuple{names,T}(collection) where {names,T} = Ops.splatnew(NamedTuple{names,T}, T(collection))

function NamedTuple{names,T}(named::NamedTuple) where {names,T}
    return NamedTuple{names,T}(values(NamedTuple{names}(named)))
end

function convert(::Type{NamedTuple{names,T}}, named::NamedTuple{names}) where {names,T}
    named isa NamedTuple{names,T} && return named
    return Ops.splatnew(NamedTuple{names,T}, convert(T, values(named)))
end

function promote_rule(::Type{NamedTuple{names,S}}, ::Type{NamedTuple{names,T}}) where {names,S,T}
    return S <: T ? NamedTuple{names,T} : Bottom
end

keys(::NamedTuple{names}) where {names} = names
values(named::NamedTuple{names}) where {names} = field_values(named, names)
Tuple(named::NamedTuple) = values(named)

field_values(::NamedTuple, ::Tuple{}) = ()

function field_values(named::NamedTuple, remaining::Tuple)
    if nfields(remaining) > UNROLLED_LENGTH
        return tuple_by_loop(i -> getfield(named, i), nfields(named))
    end
    leading = Ops.getfield(named, next_position(named, remaining))
    return (leading, field_values(named, tail(remaining))...)
end

length(named::NamedTuple) = Ops.nfields(named)
isempty(named::NamedTuple) = Ops.eq_int(Ops.nfields(named), 0)
firstindex(::NamedTuple) = 1
lastindex(named::NamedTuple) = Ops.nfields(named)
empty(::NamedTuple) = NamedTuple()
eltype(::Type{NamedTuple{names,T}}) where {names,T} = eltype(T)
keytype(::NamedTuple) = Symbol
valtype(named::NamedTuple) = eltype(named)

getindex(named::NamedTuple, field::Union{Int,Symbol}) = Ops.getfield(named, field)
getindex(named::NamedTuple, names::Tuple{Vararg{Symbol}}) = NamedTuple{names}(named)
getindex(named::NamedTuple, names::AbstractVector{Symbol}) = NamedTuple{Tuple(names)}(named)
getindex(named::NamedTuple, ::Colon) = named
haskey(named::NamedTuple, field::Union{Int,Symbol}) = Ops.isdefined(named, field)
setindex(named::NamedTuple, value, name::Symbol) = merge(named, name_values((name,), (value,)))

function get(named::NamedTuple, field::Union{Int,Symbol}, default)
    return Ops.isdefined(named, field) ? Ops.getfield(named, field) : default
end

function get(default::Callable, named::NamedTuple, field::Union{Int,Symbol})
    return Ops.isdefined(named, field) ? Ops.getfield(named, field) : default()
end

iterate(named::NamedTuple, i::Int = 1) = i > nfields(named) ? nothing : (named[i], i + 1)
tail(named::NamedTuple) = name_values(tail(keys(named)), tail(values(named)))
front(named::NamedTuple) = name_values(front(keys(named)), front(values(named)))
reverse(named::NamedTuple) = name_values(reverse(keys(named)), reverse(values(named)))
filter(keep, named::NamedTuple) = named[filter(name -> keep(named[name]), keys(named))]

function map(f, named::NamedTuple{names}, others::NamedTuple...) where {names}
    others isa Tuple{Vararg{NamedTuple{names}}} ||
        throw(ArgumentError("Named tuple names do not match."))
    return name_values(names, map(f, values(named), map(values, others)...))
end

==(a::NamedTuple, b::NamedTuple) = keys(a) === keys(b) && values(a) == values(b)
isequal(a::NamedTuple, b::NamedTuple) = keys(a) === keys(b) && isequal(values(a), values(b))
<(a::NamedTuple{names}, b::NamedTuple{names}) where {names} = values(a) < values(b)
isless(a::NamedTuple{names}, b::NamedTuple{names}) where {names} = isless(values(a), values(b))
hash(named::NamedTuple, seed::UInt) = hash(values(named), xor(seed, objectid(keys(named))))

# The fields of `named` whose names `other` lacks.
structdiff(named::NamedTuple, other::NamedTuple) = fields_not_in(named, other, keys(named))
structdiff(named::NamedTuple, ::Type{NamedTuple{names}}) where {names} = without_keys(named, names)

fields_not_in(::NamedTuple, ::NamedTuple, ::Tuple{}) = name_values((), ())

function fields_not_in(named::NamedTuple{names}, other::NamedTuple, remaining::Tuple) where {names}
    later = fields_not_in(named, other, tail(remaining))
    name = Ops.getfield(names, next_position(named, remaining))
    Ops.isdefined(other, name) && return later
    return name_values((name, keys(later)...), (Ops.getfield(named, name), values(later)...))
end

# The values of `named`, each replaced by that of its name in `other` if there is one.
overridden_values(::NamedTuple, ::NamedTuple, ::Tuple{}) = ()

function overridden_values(named::NamedTuple, other::NamedTuple, remaining::Tuple)
    name = Ops.getfield(keys(named), next_position(named, remaining))
    leading = Ops.isdefined(other, name) ? Ops.getfield(other, name) : Ops.getfield(named, name)
    return (leading, overridden_values(named, other, tail(remaining))...)
end

merge(named::NamedTuple) = named
merge(a::NamedTuple, b, c, others...) = merge(merge(a, b), c, others...)

function merge(a::NamedTuple, b::NamedTuple)
    isempty(a) && return b
    isempty(b) && return a
    added = structdiff(b, a)
    items = (overridden_values(a, b, keys(a))..., values(added)...)
    return name_values((keys(a)..., keys(added)...), items)
end

function merge(named::NamedTuple, pairs)
    pairs isa Pairs && values(pairs) isa NamedTuple && return merge(named, values(pairs))
    names = Symbol[]
    items = Any[]
    for (name, item) in pairs
        position = findfirst(==(name::Symbol), names)
        if position === nothing
            push!(names, name)
            push!(items, item)
        else
            items[position] = item
        end
    end
    return merge(named, name_values((names...,), (items...,)))
end

# The keywords of a call other than the `names` that its method declares.
@inline function without_keys(named::NamedTuple, names::Tuple)
    return fields_not_in(named, name_values(names, names), keys(named))
end

kwerr(@nospecialize(named), f, arguments...) = Native.no_method((kwcall, named, f, arguments...))
