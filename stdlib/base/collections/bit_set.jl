# Sets of integers as one bit for each number from the least to the greatest.

"A set of `Int`s that lie close together. It is iterated in ascending order."
mutable struct BitSet <: AbstractSet{Int}
    const words::Vector{UInt64}
    offset::Int  # How many words lie between the number 0 and `words`.
    count::Int
    BitSet() = new(UInt64[], 0, 0)
end

BitSet(itr) = union!(BitSet(), itr)

length(s::BitSet) = s.count
copy(s::BitSet) = Ops.new(BitSet, copy(s.words), s.offset, s.count)
empty(::BitSet, ::Type{T} = Int) where {T} = T === Int ? BitSet() : Set{T}()
empty!(s::BitSet) = (empty!(s.words); s.count = 0; s)
sizehint!(s::BitSet, ::Integer) = s
convert(::Type{BitSet}, s::AbstractSet) = s isa BitSet ? s : BitSet(s)
show(io::IO, s::BitSet) = (print(io, "BitSet(["); show_items(io, s); print(io, "])"))

word_position(s::BitSet, n::Int) = n >> 6 - s.offset + 1
bit_in_word(n::Int) = one(UInt64) << (n & 63)

in(n::Int, s::BitSet) = get(s.words, word_position(s, n), zero(UInt64)) & bit_in_word(n) != 0
in(x::Real, s::BitSet) = isinteger(x) && typemin(Int) <= x <= typemax(Int) && Int(x) in s

function push!(s::BitSet, x::Integer)
    n = Int(x)
    n in s && return s
    1 <= word_position(s, n) <= length(s.words) || reach_word!(s, n >> 6)
    s.words[word_position(s, n)] |= bit_in_word(n)
    s.count += 1
    return s
end

function reach_word!(s::BitSet, word::Int)
    if isempty(s.words)
        s.offset = word
    end
    if word < s.offset
        prepend!(s.words, zeros(UInt64, s.offset - word))
        s.offset = word
    else
        append!(s.words, zeros(UInt64, word - s.offset + 1 - length(s.words)))
    end
end

function delete!(s::BitSet, x)
    x in s || return s
    s.words[word_position(s, Int(x))] &= ~bit_in_word(Int(x))
    s.count -= 1
    # No word at either end is zero, so the extremes are found at once.
    while !isempty(s.words) && last(s.words) == 0
        pop!(s.words)
    end
    while !isempty(s.words) && first(s.words) == 0
        popfirst!(s.words)
        s.offset += 1
    end
    return s
end

# The state is the element given last, which stays valid when the set changes.
iterate(s::BitSet) = isempty(s) ? nothing : (first(s), first(s))
function iterate(s::BitSet, previous::Int)
    start = word_position(s, previous)
    for position in max(start, 1):length(s.words)
        word = s.words[position]
        later = position == start ? word & -(bit_in_word(previous) << 1) : word
        later == 0 && continue
        n = (position - 1 + s.offset) << 6 + trailing_zeros(later)
        return (n, n)
    end
    return nothing
end

require_elements(s::BitSet) = isempty(s) && throw(ArgumentError("collection must be non-empty"))
first(s::BitSet) = (require_elements(s); s.offset << 6 + trailing_zeros(first(s.words)))
function last(s::BitSet)
    require_elements(s)
    return (s.offset + length(s.words)) << 6 - 1 - leading_zeros(last(s.words))
end
minimum(s::BitSet) = first(s)
maximum(s::BitSet) = last(s)

pop!(s::BitSet) = pop!(s, last(s))
popfirst!(s::BitSet) = pop!(s, first(s))
pop!(s::BitSet, n::Integer) = n in s ? (delete!(s, n); n) : throw(KeyError(n))
pop!(s::BitSet, n::Integer, default) = n in s ? pop!(s, n) : default
