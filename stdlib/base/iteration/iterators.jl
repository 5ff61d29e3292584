# Lazy iterators over other iterators. `map`, `filter`, `reverse`, `accumulate` and `rest` here
# are not Base's functions of those names.

module Iterators

export countfrom, cycle, drop, dropwhile, enumerate, flatmap, flatten, partition, product,
    repeated, rest, take, takewhile, zip

const Enumerate = Base.Enumerate
const Filter = Base.Filter
const Flatten = Base.Flatten
const ProductIterator = Base.ProductIterator
const Zip = Base.Zip
const enumerate = Base.enumerate
const only = Base.only
const product = Base.product
const zip = Base.zip

"The results of `f` on the elements, computed as they are asked for."
map(f, itr, others...) = Generator(f, itr, others...)

"The elements for which `f` holds, found as they are asked for."
filter(f, itr) = Filter(f, itr)

"The elements of each element in turn."
flatten(itr) = Flatten(itr)

"The elements of each result of `f` in turn."
flatmap(f, iterators...) = Flatten(map(f, iterators...))

"The first element and an iterator over the others, or `nothing` if there are none."
function peel(itr)
    next = iterate(itr)
    return next === nothing ? nothing : (next[1], rest(itr, next[2]))
end

# An iterator that gives elements of an `I`, in a number that it does not know unless it says so.
abstract type Selection{I} end

Base.IteratorSize(::Type{<:Selection}) = SizeUnknown()
Base.IteratorEltype(::Type{<:Selection{I}}) where {I} = IteratorEltype(I)
Base.eltype(::Type{<:Selection{I}}) where {I} = eltype(I)

struct Rest{I,S} <: Selection{I}
    itr::I
    st::S
end

"The elements that follow an iteration state."
rest(itr, state) = Rest(itr, state)
rest(itr) = itr

Base.iterate(r::Rest, state = r.st) = iterate(r.itr, state)

struct Take{I} <: Selection{I}
    xs::I
    n::Int
end

"The first `n` elements at most."
function take(itr, n::Integer)
    n < 0 && throw(ArgumentError("Take length must be non-negative"))
    return Take(itr, Int(n))
end

@inline function Base.iterate(t::Take, state = (t.n,))
    state[1] <= 0 && return nothing
    next = iterate(t.xs, tail(state)...)
    next === nothing && return nothing
    return (next[1], (state[1] - 1, next[2]))
end

function Base.IteratorSize(::Type{Take{I}}) where {I}
    return IteratorSize(I) isa SizeUnknown ? SizeUnknown() : HasLength()
end
Base.length(t::Take) = min(t.n, bounded_length(t.xs))
Base.isdone(t::Take) = t.n == 0 ? true : isdone(t.xs)

struct Drop{I} <: Selection{I}
    xs::I
    n::Int
end

"All but the first `n` elements."
function drop(itr, n::Integer)
    n < 0 && throw(ArgumentError("Drop length must be non-negative"))
    return Drop(itr, Int(n))
end

function Base.iterate(d::Drop)
    next = iterate(d.xs)
    for _ in 1:d.n
        next === nothing && return nothing
        next = iterate(d.xs, next[2])
    end
    return next
end
Base.iterate(d::Drop, state) = iterate(d.xs, state)

Base.IteratorSize(::Type{Drop{I}}) where {I} = without_shape(IteratorSize(I))
without_shape(sizing) = sizing isa HasShape ? HasLength() : sizing
Base.length(d::Drop) = max(length(d.xs) - d.n, 0)

struct TakeWhile{I,P} <: Selection{I}
    pred::P
    xs::I
end

"The elements before the first for which `f` does not hold."
takewhile(f, itr) = TakeWhile(f, itr)

@inline function Base.iterate(t::TakeWhile, state...)
    next = iterate(t.xs, state...)
    next === nothing && return nothing
    return t.pred(next[1]) ? next : nothing
end

struct DropWhile{I,P} <: Selection{I}
    pred::P
    xs::I
end

"The elements from the first for which `f` does not hold."
dropwhile(f, itr) = DropWhile(f, itr)

Base.iterate(d::DropWhile) = iterate(Filter(!d.pred, d.xs))
Base.iterate(d::DropWhile, state) = iterate(d.xs, state)

struct Cycle{I} <: Selection{I}
    xs::I
end

"The elements over and over, `n` times if that is given."
cycle(itr) = Cycle(itr)
cycle(itr, n::Integer) = flatten(repeated(itr, n))

Base.iterate(c::Cycle) = iterate(c.xs)
@inline function Base.iterate(c::Cycle, state)
    next = iterate(c.xs, state)
    return next === nothing ? iterate(c.xs) : next
end
Base.IteratorSize(::Type{<:Cycle}) = IsInfinite()

struct Repeated{T}
    x::T
end

"`x` over and over, `n` times if that is given."
repeated(x) = Repeated(x)
repeated(x, n::Integer) = take(Repeated(x), n)

Base.iterate(r::Repeated, state...) = (r.x, nothing)
Base.IteratorSize(::Type{<:Repeated}) = IsInfinite()
Base.eltype(::Type{Repeated{T}}) where {T} = T

struct Count{T,S}
    start::T
    step::S
end

"The endless sequence `start`, `start + step` and so on."
countfrom(start, step) = Count(start, step)
countfrom(start::Number, step::Number) = Count(promote(start, step)...)
countfrom(start = 1) = Count(start, oneunit(start))

Base.iterate(c::Count, state = c.start) = (state, state + c.step)
Base.IteratorSize(::Type{<:Count}) = IsInfinite()
Base.eltype(::Type{<:Count{T}}) where {T} = T

struct PartitionIterator{I}
    c::I
    n::Int
end

"The elements in groups of `n`, of which the last may be shorter."
function partition(itr, n::Integer)
    n < 1 && throw(ArgumentError("cannot create partitions of length $n"))
    return PartitionIterator(itr, Int(n))
end

# The state is `nothing` once the source has ended, and otherwise its own state in a tuple.
function Base.iterate(p::PartitionIterator, state = ())
    state === nothing && return nothing
    next = iterate(p.c, state...)
    next === nothing && return nothing
    group = Vector{eltype(p.c)}()
    while next !== nothing
        push!(group, next[1])
        length(group) == p.n && return (group, (next[2],))
        next = iterate(p.c, next[2])
    end
    return (group, nothing)
end

function Base.iterate(p::PartitionIterator{<:AbstractArray}, start = 1)
    start > length(p.c) && return nothing
    stop = start + min(p.n - 1, length(p.c) - start)
    return (p.c isa AbstractRange ? p.c[start:stop] : view(p.c, start:stop), stop + 1)
end

function Base.iterate(p::PartitionIterator{<:AbstractString}, start = 1)
    start > ncodeunits(p.c) && return nothing
    stop = min(nextind(p.c, start, p.n - 1), lastindex(p.c))
    return (SubString(p.c, start, stop), nextind(p.c, stop))
end

Base.IteratorSize(::Type{PartitionIterator{I}}) where {I} = without_shape(IteratorSize(I))
Base.IteratorEltype(::Type{<:PartitionIterator}) = EltypeUnknown()
Base.eltype(::Type{P}) where {P<:PartitionIterator} = Ops.return_type(first, Tuple{P})
Base.length(p::PartitionIterator) = cld(length(p.c), p.n)

struct Accumulate{F,I,T}
    f::F
    itr::I
    init::T
end

"The intermediate results of a left fold with `op`, computed as they are asked for."
accumulate(op, itr; init = NoInit()) = Accumulate(op, itr, init)

function Base.iterate(a::Accumulate)
    next = iterate(a.itr)
    next === nothing && return nothing
    total = a.init isa NoInit ? reduce_first(a.f, next[1]) : a.f(a.init, next[1])
    return (total, (total, next[2]))
end
function Base.iterate(a::Accumulate, state)
    next = iterate(a.itr, state[2])
    next === nothing && return nothing
    total = a.f(state[1], next[1])
    return (total, (total, next[2]))
end

Base.IteratorSize(::Type{<:Accumulate{F,I}}) where {F,I} = IteratorSize(I)
Base.IteratorEltype(::Type{<:Accumulate}) = EltypeUnknown()
Base.length(a::Accumulate) = length(a.itr)
Base.size(a::Accumulate) = size(a.itr)

struct Reverse{I} <: Selection{I}
    itr::I
end

"The elements from last to first, without a copy."
reverse(itr) = Reverse(itr)
reverse(r::Reverse) = r.itr
reverse(itr::Union{AbstractRange,Tuple,NamedTuple,Pair}) = Base.reverse(itr)
reverse(x::Union{Number,AbstractChar}) = x
reverse(g::Generator) = Generator(g.f, reverse(g.iter))
reverse(f::Filter) = Filter(f.flt, reverse(f.itr))
reverse(f::Flatten) = flatmap(reverse, reverse(f.it))
reverse(e::Enumerate) = zip(length(e.itr):-1:1, reverse(e.itr))
reverse(p::ProductIterator) = ProductIterator(Base.map(reverse, p.iterators))
reverse(p::Pairs) = Pairs(values(p), Reverse(collect(keys(p))))
function reverse(z::Zip)
    if !allequal(Base.map(length, z.is))
        throw(ArgumentError("Cannot reverse zipped iterators of unknown, infinite, or unequal " *
                            "lengths"))
    end
    return Zip(Base.map(reverse, z.is))
end

function Base.iterate(r::Reverse{<:AbstractArray}, i = length(r.itr))
    return i < 1 ? nothing : (r.itr[i], i - 1)
end
function Base.iterate(r::Reverse{<:AbstractString}, i = lastindex(r.itr))
    return i < 1 ? nothing : (r.itr[i], prevind(r.itr, i))
end
Base.iterate(r::Reverse{<:EachStringIndex}, state...) = reversed_indices(r.itr, state...)
function reversed_indices(indices, i = lastindex(indices.s))
    return i < 1 ? nothing : (i, prevind(indices.s, i))
end

Base.IteratorSize(::Type{Reverse{I}}) where {I} = IteratorSize(I)
Base.length(r::Reverse) = length(r.itr)
Base.size(r::Reverse) = size(r.itr)
Base.last(r::Reverse) = first(r.itr)

"An iterator that remembers how far it has come, so that each use goes on from the last."
mutable struct Stateful{I,A} <: Selection{I}
    itr::I
    nextvalstate::A
    function Stateful(itr::I) where {I}
        next = iterate(itr)
        return new{I,answer_type(itr, next)}(itr, next)
    end
end

# A type that holds `next` and every later answer of `iterate`.
answer_type(itr, ::Nothing) = Nothing
function answer_type(itr, next)
    A = Union{Nothing,typeof(next)}
    return Ops.return_type(iterate, Tuple{typeof(itr),typeof(next[2])}) <: A ? A : Any
end

function Base.popfirst!(s::Stateful)
    next = s.nextvalstate
    next === nothing && throw(EOFError())
    s.nextvalstate = iterate(s.itr, next[2])
    return next[1]
end

function Base.peek(s::Stateful, sentinel = nothing)
    next = s.nextvalstate
    return next === nothing ? sentinel : next[1]
end

Base.iterate(s::Stateful, state = nothing) = isdone(s) ? nothing : (popfirst!(s), nothing)
Base.isdone(s::Stateful, state...) = s.nextvalstate === nothing

"Makes a `Stateful` iterator start again, on `itr` if that is given."
function reset!(s::Stateful, itr = s.itr)
    s.itr = itr
    s.nextvalstate = iterate(itr)
    return s
end

end
