# `a => b`, which behaves as a collection of two elements.

"Two values, written `first => second`."
struct Pair{A,B}
    first::A
    second::B
    Pair(a, b) = Ops.new(Pair{Ops.typeof(a),Ops.typeof(b)}, a, b)
    Pair{A,B}(a, b) where {A,B} = new{A,B}(a, b)
end
const (=>) = Pair

first(pair::Pair) = Ops.getfield(pair, 1)
last(pair::Pair) = Ops.getfield(pair, 2)
length(::Pair) = 2
firstindex(::Pair) = 1
lastindex(::Pair) = 2
keys(::Pair) = OneTo(2)
eltype(::Type{Pair{A,B}}) where {A,B} = Union{A,B}
getindex(pair::Pair, i::Int) = Ops.getfield(pair, i)
getindex(pair::Pair, i::Real) = Ops.getfield(pair, convert(Int, i))
iterate(pair::Pair, i::Int = 1) = i > 2 ? nothing : (Ops.getfield(pair, i), i + 1)
reverse(pair::Pair{A,B}) where {A,B} = Pair{B,A}(pair.second, pair.first)

==(p::Pair, q::Pair) = (p.first == q.first) & (p.second == q.second)
isequal(p::Pair, q::Pair) = isequal(p.first, q.first) && isequal(p.second, q.second)
isless(p::Pair, q::Pair) = isless((p.first, p.second), (q.first, q.second))
hash(pair::Pair, seed::UInt) = hash(pair.second, hash(pair.first, seed))

function convert(::Type{Pair{A,B}}, pair::Pair) where {A,B}
    return pair isa Pair{A,B} ? pair : Pair{A,B}(pair.first, pair.second)
end

function promote_rule(::Type{Pair{A,B}}, ::Type{Pair{C,D}}) where {A,B,C,D}
    return Pair{promote_type(A, C),promote_type(B, D)}
end
