# Tuples. Recursion on `tail` unrolls, which keeps the type of each element known.

"`NTuple{N,T}` is the type of tuples of `N` elements of type `T`."
const NTuple{N,T} = Tuple{Vararg{T,N}}

# Longer tuples are handled by loops, because unrolling compiles a method for each length.
const UNROLLED_LENGTH = 16

length(t::Tuple) = Ops.nfields(t)
isempty(t::Tuple) = Ops.eq_int(Ops.nfields(t), 0)
firstindex(::Tuple) = 1
lastindex(t::Tuple) = Ops.nfields(t)
keys(t::Tuple) = OneTo(nfields(t))
eachindex(t::Tuple) = OneTo(nfields(t))
axes(t::Tuple) = (OneTo(nfields(t)),)
axes(t::Tuple, dimension::Integer) = OneTo(size(t, dimension))
nextind(::Tuple, i::Integer) = Int(i) + 1
prevind(::Tuple, i::Integer) = Int(i) - 1
empty(::Tuple) = ()

function size(t::Tuple, dimension::Integer)
    dimension == 1 || throw(ArgumentError("invalid tuple dimension $dimension"))
    return nfields(t)
end

eltype(::Type{Tuple{}}) = Bottom

function eltype(::Type{T}) where {T<:Tuple}
    isconcretetype(T) || return common_field_type(T)
    leading = Ops.fieldtype(T, 1)
    T <: Tuple{Vararg{leading}} && return leading
    return fold_tuple(promote_typejoin, Bottom, Native.type_parameters(T))
end

common_field_type(::Type{<:Tuple{Vararg{E}}}) where {E} = @isdefined(E) ? E : Any
common_field_type(::Type) = Any

getindex(t::Tuple, i::Int) = Ops.getfield(t, i)
getindex(t::Tuple, i::Real) = Ops.getfield(t, convert(Int, i))
getindex(t::Tuple, ::Colon) = t
getindex(t::Tuple, positions::AbstractVector) = ntuple(i -> t[positions[i]], length(positions))

function getindex(t::Tuple, mask::AbstractVector{Bool})
    length(mask) == nfields(t) || throw(BoundsError(t, mask))
    return t[findall(mask)]
end

get(t::Tuple, i::Integer, default) = 1 <= i <= nfields(t) ? t[i] : default
get(default::Callable, t::Tuple, i::Integer) = 1 <= i <= nfields(t) ? t[i] : default()

function setindex(t::Tuple, value, position::Integer)
    1 <= position <= nfields(t) || throw(BoundsError(t, position))
    return ntuple(i -> i == position ? value : t[i], Val(nfields(t)))
end

iterate(::Tuple{}) = nothing
iterate(t::Tuple) = (Ops.getfield(t, 1), 2)

function iterate(t::Tuple, i::Int)
    Ops.ult_int(Ops.sub_int(i, 1), Ops.nfields(t)) || return nothing
    return (Ops.getfield(t, i), Ops.add_int(i, 1))
end

first(t::Tuple) = Ops.getfield(t, 1)
first(::Tuple{}) = throw(ArgumentError("tuple must be non-empty"))
last(t::Tuple) = Ops.getfield(t, Ops.nfields(t))

function taken_length(items, count::Integer)
    count >= 0 || throw(ArgumentError("Number of elements must be non-negative"))
    return Int(min(count, length(items)))
end

after_first(leading, others...) = others

# All but the first element.
tail(t::Tuple) = Ops.apply(after_first, t)
tail(::Tuple{}) = throw(ArgumentError("Cannot call tail on an empty tuple."))

# All but the last element.
front(::Tuple{}) = throw(ArgumentError("Cannot call front on an empty tuple."))
front(::Tuple{Any}) = ()
front(t::Tuple{Any,Any}) = (Ops.getfield(t, 1),)
front(t::Tuple) = nfields(t) > UNROLLED_LENGTH ? t[1:end-1] : (t[1], front(tail(t))...)

reverse(::Tuple{}) = ()
reverse(t::Tuple{Any,Any}) = (Ops.getfield(t, 2), Ops.getfield(t, 1))
reverse(t::Tuple) = nfields(t) > UNROLLED_LENGTH ? t[end:-1:1] : (reverse(tail(t))..., t[1])

function circshift(t::Tuple, shift::Integer)
    return ntuple(i -> t[mod1(i-shift, nfields(t))], Val(nfields(t)))
end

"The tuple `(f(1), ..., f(n))`. With `Val(n)` for `n`, the compiler knows its length."
@inline function ntuple(f, n::Int)
    n == 0 && return ()
    n == 1 && return (f(1),)
    n == 2 && return (f(1), f(2))
    n == 3 && return (f(1), f(2), f(3))
    n == 4 && return (f(1), f(2), f(3), f(4))
    return tuple_by_loop(f, n)
end

ntuple(f, n::Integer) = ntuple(f, Int(n))
ntuple(f, ::Val{0}) = ()
ntuple(f, ::Val{1}) = (f(1),)
ntuple(f, ::Val{2}) = (f(1), f(2))
ntuple(f, ::Val{3}) = (f(1), f(2), f(3))

function ntuple(f, ::Val{N}) where {N}
    0 <= N <= UNROLLED_LENGTH || return tuple_by_loop(f, N)
    return map(f, prefix_of((1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16), Val{N}()))
end

prefix_of(t::Tuple, count::Val{N}) where {N} = nfields(t) == N ? t : prefix_of(front(t), count)

@noinline function tuple_by_loop(f, n::Int)
    n >= 0 || throw(ArgumentError("tuple length should be ≥ 0, got $n"))
    items = Ops.array_new(Array{Any,1}, n)
    for i in 1:n
        Ops.arrayset(items, f(i), i)
    end
    return Ops.apply(tuple, items)::Tuple
end

map(f, ::Tuple{}) = ()
map(f, t::Tuple{Any}) = (f(Ops.getfield(t, 1)),)
map(f, t::Tuple{Any,Any}) = (f(Ops.getfield(t, 1)), f(Ops.getfield(t, 2)))

function map(f, t::Tuple{Any,Any,Any})
    return (f(Ops.getfield(t, 1)), f(Ops.getfield(t, 2)), f(Ops.getfield(t, 3)))
end

function map(f, t::Tuple)
    nfields(t) > UNROLLED_LENGTH && return tuple_by_loop(i -> f(t[i]), nfields(t))
    return (f(t[1]), map(f, tail(t))...)
end

function map(f, s::Tuple, t::Tuple)
    (isempty(s) || isempty(t)) && return ()
    if nfields(s) > UNROLLED_LENGTH
        return tuple_by_loop(i -> f(s[i], t[i]), min(nfields(s), nfields(t)))
    end
    return (f(s[1], t[1]), map(f, tail(s), tail(t))...)
end

function map(f, r::Tuple, s::Tuple, t::Tuple, others::Tuple...)
    rows = map(tuple, r, s)
    return map((row, last) -> f(row..., last...), rows, map(tuple, t, others...))
end

function filter(keep, t::Tuple)
    isempty(t) && return ()
    nfields(t) > UNROLLED_LENGTH && return (filter(keep, Any[t...])...,)
    return keep(t[1]) ? (t[1], filter(keep, tail(t))...) : filter(keep, tail(t))
end

# Combines `total` with each element in turn.
fold_tuple(combine, total, ::Tuple{}) = total
fold_tuple(combine, total, t::Tuple{Any}) = combine(total, Ops.getfield(t, 1))

function fold_tuple(combine, total, t::Tuple)
    nfields(t) <= UNROLLED_LENGTH && return fold_tuple(combine, combine(total, t[1]), tail(t))
    for item in t
        total = combine(total, item)
    end
    return total
end

# Elements that sums and products do not widen.
const WideNumbers = Tuple{Union{Int,IEEEFloat},Vararg{Union{Int,IEEEFloat}}}

sum(t::WideNumbers) = fold_tuple(+, t[1], tail(t))
prod(t::WideNumbers) = fold_tuple(*, t[1], tail(t))
prod(::Tuple{}) = 1
maximum(t::Tuple{Any,Vararg{Any}}) = fold_tuple(max, t[1], tail(t))
minimum(t::Tuple{Any,Vararg{Any}}) = fold_tuple(min, t[1], tail(t))

# Whether `holds` is true of the elements at each position of two tuples of one length.
all_positions(holds, ::Tuple{}, ::Tuple{}) = true

function all_positions(holds, s::Tuple, t::Tuple)
    if nfields(s) <= UNROLLED_LENGTH
        return holds(s[1], t[1]) && all_positions(holds, tail(s), tail(t))
    end
    for i in 1:nfields(s)
        holds(s[i], t[i]) || return false
    end
    return true
end

==(s::Tuple, t::Tuple) = nfields(s) == nfields(t) && all_positions(==, s, t)
==(s::Tuple{Any,Any}, t::Tuple{Any,Any}) = s[1] == t[1] && s[2] == t[2]
isequal(s::Tuple, t::Tuple) = nfields(s) == nfields(t) && all_positions(isequal, s, t)
isequal(s::Tuple{Any,Any}, t::Tuple{Any,Any}) = isequal(s[1], t[1]) && isequal(s[2], t[2])

# Orders two tuples by their first elements that are not the `same`.
function precedes(less, same, s::Tuple, t::Tuple)
    (isempty(s) || isempty(t)) && return !isempty(t)
    if nfields(s) <= UNROLLED_LENGTH
        return same(s[1], t[1]) ? precedes(less, same, tail(s), tail(t)) : less(s[1], t[1])
    end
    for i in 1:min(nfields(s), nfields(t))
        same(s[i], t[i]) || return less(s[i], t[i])
    end
    return nfields(s) < nfields(t)
end

<(s::Tuple, t::Tuple) = precedes(<, ==, s, t)
isless(s::Tuple, t::Tuple) = precedes(isless, isequal, s, t)

hash_next(seed::UInt, item) = hash(item, seed)
hash(t::Tuple, seed::UInt) = fold_tuple(hash_next, seed + 0x13198a2e03707344, t)

Tuple(t::Tuple) = t
Tuple(collection) = (collection...,)

function (::Type{T})(collection) where {T<:Tuple}
    isconcretetype(T) || T <: NTuple{tuple_length(T),Any} || return convert(T, Tuple(collection))
    items = Tuple(Iterators.take(collection, tuple_length(T)))
    nfields(items) == tuple_length(T) || throw(ArgumentError("too few elements for tuple type $T"))
    return convert(T, items)
end

tuple_length(::Type{<:NTuple{N,Any}}) where {N} = @isdefined(N) ? N : 0
tuple_length(::Type) = 0

function convert(::Type{T}, t::Tuple) where {T<:Tuple}
    t isa T && return t
    fitting = typeintersect(T, NTuple{nfields(t),Any})
    fitting === Bottom && throw(MethodError(convert, (T, t)))
    return convert_elements(fitting, t)::T
end

# Converts `t` to the types of as many trailing elements of `T`.
function convert_elements(::Type{T}, t::Tuple) where {T}
    isempty(t) && return ()
    if nfields(t) > UNROLLED_LENGTH
        return tuple_by_loop(i -> convert(fieldtype(T, i), t[i]), nfields(t))
    end
    leading = convert(fieldtype(T, fieldcount(T) - nfields(t) + 1), t[1])
    return (leading, convert_elements(T, tail(t))...)
end
