# The lazy iterators that comprehensions lower to, with `zip` and `enumerate`.

struct Generator{I,F}
    f::F
    iter::I
    Generator(f::F, iter::I) where {F,I} = new{I,F}(f, iter)
    Generator(::Type{T}, iter::I) where {T,I} = new{I,Type{T}}(T, iter)
end
Generator(f, a, b, others...) = Generator(xs -> f(xs...), zip(a, b, others...))

@inline function iterate(g::Generator)
    next = iterate(g.iter)
    next === nothing && return nothing
    return (g.f(next[1]), next[2])
end
@inline function iterate(g::Generator, state)
    next = iterate(g.iter, state)
    next === nothing && return nothing
    return (g.f(next[1]), next[2])
end

IteratorSize(::Type{<:Generator{I}}) where {I} = IteratorSize(I)
IteratorEltype(::Type{<:Generator}) = EltypeUnknown()
length(g::Generator) = length(g.iter)
size(g::Generator) = size(g.iter)
axes(g::Generator) = axes(g.iter)
ndims(g::Generator) = ndims(g.iter)
keys(g::Generator) = keys(g.iter)
last(g::Generator) = g.f(last(g.iter))
isempty(g::Generator) = isempty(g.iter)
isdone(g::Generator, state...) = isdone(g.iter, state...)

struct Filter{F,I}
    flt::F
    itr::I
end

@inline iterate(f::Filter) = next_accepted(f, iterate(f.itr))
@inline iterate(f::Filter, state) = next_accepted(f, iterate(f.itr, state))

@inline function next_accepted(f::Filter, next)
    while next !== nothing
        f.flt(next[1]) && return next
        next = iterate(f.itr, next[2])
    end
    return nothing
end

IteratorSize(::Type{<:Filter}) = SizeUnknown()
IteratorEltype(::Type{Filter{F,I}}) where {F,I} = IteratorEltype(I)
eltype(::Type{Filter{F,I}}) where {F,I} = eltype(I)
last(f::Filter) = first(Iterators.reverse(f))

struct Flatten{I}
    it::I
end

iterate(f::Flatten) = enter_part(f, iterate(f.it))
@inline function iterate(f::Flatten, state)
    outer, part, inner = state
    next = iterate(part, inner)
    next === nothing && return enter_part(f, iterate(f.it, outer))
    return (next[1], (outer, part, next[2]))
end

# Starts on the first part that has an element, from the outer iterator's answer `outer` on.
function enter_part(f::Flatten, outer)
    while outer !== nothing
        next = iterate(outer[1])
        next === nothing || return (next[1], (outer[2], outer[1], next[2]))
        outer = iterate(f.it, outer[2])
    end
    return nothing
end

IteratorSize(::Type{<:Flatten}) = SizeUnknown()
function IteratorEltype(::Type{Flatten{I}}) where {I}
    known = IteratorEltype(I) isa HasEltype && eltype(I) !== Union{}
    return known && isconcretetype(eltype(I)) ? IteratorEltype(eltype(I)) : EltypeUnknown()
end
eltype(::Type{Flatten{I}}) where {I} = eltype(eltype(I))
last(f::Flatten) = first(Iterators.reverse(f))
function length(f::Flatten)
    T = eltype(f.it)
    T <: Number && return length(f.it)
    T <: Tuple && isconcretetype(T) && return fieldcount(T) * length(f.it)
    throw(ArgumentError("Iterates of the argument to Flatten are not known to have constant " *
                        "length"))
end

# `f` of each type in a tuple type, as a tuple.
map_fieldtypes(f, ::Type{T}) where {T} = ntuple(i -> f(fieldtype(T, i)), Val(fieldcount(T)))

function joint_eltype_trait(::Type{T}) where {T}
    known = map_fieldtypes(IteratorEltype, T) isa Tuple{Vararg{HasEltype}}
    return known ? HasEltype() : EltypeUnknown()
end

joint_eltype(::Type{Tuple{A,B}}) where {A,B} = Tuple{eltype(A),eltype(B)}
joint_eltype(::Type{Tuple{A,B,C}}) where {A,B,C} = Tuple{eltype(A),eltype(B),eltype(C)}
joint_eltype(::Type{T}) where {T} = Tuple{map_fieldtypes(eltype, T)...}

struct ProductIterator{T<:Tuple}
    iterators::T
end

"Every tuple of one element from each iterator. The first varies fastest."
product(iterators...) = ProductIterator(iterators)

# The state holds each iterator's latest answer.
@inline iterate(p::ProductIterator) = with_elements(start_all(p.iterators))
@inline iterate(p::ProductIterator, state) = with_elements(advance_first(p.iterators, state))

with_elements(::Nothing) = nothing
@inline with_elements(answers::Tuple) = (map(first, answers), answers)

start_all(::Tuple{}) = ()
@inline function start_all(iterators::Tuple)
    next = iterate(iterators[1])
    next === nothing && return nothing
    others = start_all(tail(iterators))
    others === nothing && return nothing
    return (next, others...)
end

advance_first(::Tuple{}, answers) = nothing
@inline function advance_first(iterators::Tuple, answers)
    next = iterate(iterators[1], answers[1][2])
    next === nothing || return (next, tail(answers)...)
    others = advance_first(tail(iterators), tail(answers))
    others === nothing && return nothing
    again = iterate(iterators[1])
    again === nothing && return nothing
    return (again, others...)
end

product_sizing() = HasShape{0}()
product_sizing(a, others...) = multiply_sizing(shaped(a), product_sizing(others...))
shaped(sizing) = sizing isa HasLength ? HasShape{1}() : sizing
multiply_sizing(::HasShape{M}, ::HasShape{N}) where {M,N} = HasShape{M + N}()
multiply_sizing(a, b) = a isa IsInfinite || b isa IsInfinite ? IsInfinite() : SizeUnknown()

function IteratorSize(::Type{ProductIterator{T}}) where {T}
    return product_sizing(map_fieldtypes(IteratorSize, T)...)
end
IteratorEltype(::Type{ProductIterator{T}}) where {T} = joint_eltype_trait(T)
eltype(::Type{ProductIterator{T}}) where {T} = joint_eltype(T)
size(p::ProductIterator) = joined_shapes(p.iterators)
axes(p::ProductIterator) = map(OneTo, size(p))
ndims(p::ProductIterator) = length(size(p))
length(p::ProductIterator) = prod(size(p))
last(p::ProductIterator) = map(last, p.iterators)

joined_shapes(::Tuple{}) = ()
joined_shapes(t::Tuple) = (shape_of(t[1], IteratorSize(t[1]))..., joined_shapes(tail(t))...)

shape_of(itr, ::HasLength) = (Int(length(itr)),)
shape_of(itr, ::HasShape) = size(itr)
function shape_of(itr, ::IteratorSize)
    throw(ArgumentError("Cannot compute size for object of type $(typeof(itr))"))
end

struct Zip{Is<:Tuple}
    is::Is
end

"The tuples of the elements that several iterators have at each position, until one ends."
zip(iterators...) = Zip(iterators)

@inline iterate(z::Zip) = isdone(z) === true ? nothing : split_answers(start_all(z.is))
@inline function iterate(z::Zip, states)
    any_done(z.is, states) && return nothing
    return split_answers(advance_all(z.is, states))
end

split_answers(::Nothing) = nothing
@inline split_answers(answers::Tuple) = (map(first, answers), map(last, answers))

advance_all(::Tuple{}, states) = ()
@inline function advance_all(iterators::Tuple, states)
    next = iterate(iterators[1], states[1])
    next === nothing && return nothing
    others = advance_all(tail(iterators), tail(states))
    others === nothing && return nothing
    return (next, others...)
end

any_done(::Tuple{}, states) = false
any_done(t::Tuple, states) = isdone(t[1], states[1]) === true || any_done(tail(t), tail(states))
isdone(z::Zip) = any(itr -> isdone(itr) === true, z.is) ? true : nothing

zip_sizing() = IsInfinite()
zip_sizing(a) = a
zip_sizing(a, b, others...) = zip_sizing(shorter_sizing(a, b), others...)
function shorter_sizing(a, b)
    a === b && return a
    return a isa SizeUnknown || b isa SizeUnknown ? SizeUnknown() : HasLength()
end

IteratorSize(::Type{Zip{Is}}) where {Is} = zip_sizing(map_fieldtypes(IteratorSize, Is)...)
IteratorEltype(::Type{Zip{Is}}) where {Is} = joint_eltype_trait(Is)
eltype(::Type{Zip{Is}}) where {Is} = joint_eltype(Is)
length(z::Zip) = minimum(map(bounded_length, z.is))
bounded_length(itr) = IteratorSize(itr) isa IsInfinite ? typemax(Int) : length(itr)
size(z::Zip) = ndims(z.is[1]) == 1 ? (length(z),) : reduce(promote_shape, map(size, z.is))
axes(z::Zip) = map(OneTo, size(z))
last(z::Zip) = (n = length(z); map(itr -> first(Iterators.drop(itr, n - 1)), z.is))

struct Enumerate{I}
    itr::I
end

"The tuples `(i, x)` of an iterator's elements, each with its count from 1."
enumerate(itr) = Enumerate(itr)

@inline function iterate(e::Enumerate)
    next = iterate(e.itr)
    next === nothing && return nothing
    return ((1, next[1]), (2, next[2]))
end
@inline function iterate(e::Enumerate, state)
    next = iterate(e.itr, state[2])
    next === nothing && return nothing
    return ((state[1], next[1]), (state[1] + 1, next[2]))
end

IteratorSize(::Type{Enumerate{I}}) where {I} = IteratorSize(I)
IteratorEltype(::Type{Enumerate{I}}) where {I} = IteratorEltype(I)
eltype(::Type{Enumerate{I}}) where {I} = Tuple{Int,eltype(I)}
length(e::Enumerate) = length(e.itr)
size(e::Enumerate) = size(e.itr)
last(e::Enumerate) = (length(e.itr), last(e.itr))
isdone(e::Enumerate) = isdone(e.itr)
