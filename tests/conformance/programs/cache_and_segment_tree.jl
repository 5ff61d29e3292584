using Test

struct LRU{K,V}
    capacity::Int
    values::Dict{K,V}
    recent::Vector{K}
    LRU{K,V}(; capacity=2) where {K,V} = new(capacity, sizehint!(Dict{K,V}(), capacity), K[])
end

touch!(c::LRU, key) = push!(filter!(!isequal(key), c.recent), key)
Base.haskey(c::LRU, key) = key in keys(c.values)
Base.getindex(c::LRU, key) = (value = c.values[key]; touch!(c, key); value)
function Base.setindex!(c::LRU, value, key)
    c.values[key] = value
    length(touch!(c, key)) > c.capacity && delete!(c.values, popfirst!(c.recent))
end
Base.get!(f::Base.Callable, c::LRU, key) = haskey(c, key) ? c[key] : (c[key] = f())

struct SegmentTree{T,F} <: AbstractVector{T}
    op::F
    nodes::Vector{T}
end
function segment_tree(op, leaves::AbstractVector)
    n = length(leaves)
    nodes = append!(similar(leaves, n - 1), leaves)
    for i in reverse(1:n-1)
        nodes[i] = op(nodes[2i], nodes[2i+1])
    end
    SegmentTree{eltype(leaves),typeof(op)}(op, nodes)
end
Base.size(t::SegmentTree) = (cld(length(t.nodes), 2),)
Base.getindex(t::SegmentTree, i::Int) = t.nodes[length(t)-1+i]
function Base.setindex!(t::SegmentTree, x, i::Int)
    t.nodes[(i += length(t) - 1)] = x
    while (i >>= 1) ≥ 1
        t.nodes[i] = t.op(t.nodes[2i:2i+1]...)
    end
end

function query(t::SegmentTree, span::UnitRange)
    lo, hi = extrema(span) .+ (length(t) - 1)
    parts = eltype(t)[]
    while lo ≤ hi
        isodd(lo) && push!(parts, t.nodes[lo])
        iseven(hi) && push!(parts, t.nodes[hi])
        lo, hi = cld(lo, 2), fld(hi - 1, 2)
    end
    reduce(t.op, parts)
end

struct Multiset{T}
    counts::Dict{T,Int}
end
Multiset(xs) = Multiset(Dict(x => count(==(x), xs) for x in Set(xs)))
Base.:(==)(a::Multiset, b::Multiset) = a.counts == b.counts
Base.hash(m::Multiset, h::UInt) = hash(m.counts, hash(:Multiset, h))
Base.union(a::Multiset, b::Multiset) = Multiset(merge(max, a.counts, b.counts))
Base.issubset(a::Multiset, b::Multiset) = all(n <= get(b.counts, x, 0) for (x, n) in a.counts)

@testset "least recently used" begin
    cache, computed = LRU{Int,String}(), Int[]
    for n in [1, 2, 1, 3, 2, 1]
        get!(() -> (push!(computed, n); "#$n"), cache, n)
    end
    @test computed == [1, 2, 3, 2, 1]
    @test_throws KeyError(3) cache[3]
end
@testset "segment tree with $op" for op in (+, min, gcd)
    data = [12, 18, 6, 30, 9, 27, 3]
    tree = segment_tree(op, data)
    tree[2:3] = data[2:3] = [24, 8]
    @test tree == data
    @test all(query(tree, i:j) == reduce(op, data[i:j]) for i in 1:7 for j in i:7)
end
@testset "multisets" begin
    @test Multiset("aab") ∪ Multiset("abb") == Multiset("baba")
    @test Multiset("ab") ⊆ Multiset("aab") ⊇ Multiset("aa")
    @test length(unique(Multiset.(["tea", "eat", "tee"]))) == 2
end
