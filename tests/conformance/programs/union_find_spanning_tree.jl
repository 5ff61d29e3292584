using Test

struct DisjointSets
    parent::Vector{Int}
    size::Vector{Int}
    DisjointSets(n::Integer) = new(collect(1:n), ones(Int, n))
end

root!(s, x) = s.parent[x] == x ? x : (s.parent[x] = root!(s, s.parent[x]))

function Base.union!(s::DisjointSets, a::Integer, b::Integer)
    small, large = sort([root!(s, a), root!(s, b)]; by=i -> s.size[i])
    small == large && return false
    s.parent[small] = large
    s.size[large] += s.size[small]
    true
end

function groups(s::DisjointSets)
    found = Dict{Int,Vector{Int}}()
    for x in eachindex(s.parent)
        push!(get!(Vector{Int}, found, root!(s, x)), x)
    end
    values(found) |> collect |> sort
end

const Edge = @NamedTuple{from::Int, to::Int, weight::Float64}

function kruskal(n, edges::Vector{Edge})
    sets = DisjointSets(n)
    filter(e -> union!(sets, e.from, e.to), sort(edges, by=e -> e.weight))
end

function prim(weights::AbstractMatrix)
    inside = falses(size(weights, 1))
    inside[1] = true
    total = zero(eltype(weights))
    while !all(inside)
        w, at = findmin(weights[inside, .!inside])
        inside[findall(!, inside)[at[2]]] = true
        total += w
    end
    total
end

edges = Edge.([(1, 2, 7), (1, 4, 5), (2, 3, 8), (2, 4, 9), (2, 5, 7), (3, 5, 5), (4, 5, 15),
               (4, 6, 6), (5, 6, 8), (5, 7, 9), (6, 7, 11)])

@testset "spanning trees" begin
    s = DisjointSets(5)
    @test union!(s, 1, 3) && union!(s, 5, 3) && !union!(s, 1, 5)
    @test groups(s) == [[1, 3, 5], [2], [4]]
    tree = kruskal(7, edges)
    @test sum(getproperty.(tree, :weight)) == 39
    weights = fill(Inf, 7, 7)
    for (; from, to, weight) in edges
        weights[from, to] = weights[to, from] = weight
    end
    @test weights == weights'
    @test prim(weights) ≈ 39
    @test kruskal(1, Edge[]) == []
end
display(kruskal(7, edges)[1:3])
