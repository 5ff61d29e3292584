module Graphs

export Graph, add_edge!, bfs, toposort, components, bellman_ford, floyd_warshall

struct Graph{V}
    adjacent::Dict{V,Vector{Pair{V,Float64}}}
end
Graph{V}() where {V} = Graph(Dict{V,Vector{Pair{V,Float64}}}())

vertices(g::Graph) = sort!(collect(keys(g.adjacent)))
edges(g::Graph) = [(u, v, w) for u in vertices(g) for (v, w) in g.adjacent[u]]

function add_edge!(g::Graph, u, v, weight=1)
    push!(get!(g.adjacent, u, []), v => weight)
    get!(() -> [], g.adjacent, v)
    return g
end

function bfs(g::Graph{V}, source::V, target::V)::Union{Vector{V},Nothing} where {V}
    queue, seen = [[source]], Set([source])
    while !isempty(queue)
        path = popfirst!(queue)
        path[end] == target && return path
        for v in first.(g.adjacent[last(path)])
            v in seen && continue
            push!(seen, v)
            push!(queue, [path; v])
        end
    end
end

function toposort(g::Graph)
    needs = Dict(v => Set(u for (u, t, _) in edges(g) if t == v) for v in vertices(g))
    order = keytype(needs)[]
    while !isempty(needs)
        ready = sort([v for (v, before) in needs if before ⊆ order])
        isempty(ready) && error("cycle among $(join(sort(collect(keys(needs))), ", "))")
        append!(order, ready)
        filter!(((v, _),) -> v ∉ ready, needs)
    end
    order
end

function floyd_warshall(g::Graph)
    index = Dict(v => i for (i, v) in enumerate(vertices(g)))
    n = length(index)
    dist = [i == j ? 0.0 : Inf for i = 1:n, j = 1:n]
    for (u, v, w) in edges(g)
        dist[index[u], index[v]] = w
    end
    for k in axes(dist, 1)
        dist .= min.(dist, dist[:, k] .+ dist[k, :]')
    end
    dist
end

function components(g::Graph)
    reach = isfinite.(floyd_warshall(g))
    unique(vertices(g)[mutual] for mutual in eachcol(reach .& reach'))
end

function bellman_ford(g::Graph, source)
    dist = Dict(vertices(g) .=> Inf)
    dist[source] = 0
    for _ in 2:length(dist), (u, v, w) in edges(g)
        dist[v] = min(dist[v], dist[u] + w)
    end
    any(dist[u] + w < dist[v] for (u, v, w) in edges(g)) && throw(ArgumentError("negative cycle"))
    dist
end

end # module

using .Graphs, Test

build(edges) = foldl((g, e) -> add_edge!(g, e...), edges; init=Graph{typeof(edges[1][1])}())
dag = build([(:a, :b, 4), (:a, :c, 1), (:c, :b, -2), (:b, :d, 5)])
rings = build([(1, 2), (2, 1), (2, 3), (3, 4), (4, 5), (5, 3)])

@testset "graphs" begin
    @test bfs(dag, :a, :d) == [:a, :b, :d]
    @test bfs(dag, :d, :a) === nothing
    @test toposort(dag) == [:a, :c, :b, :d]
    @test_throws ErrorException("cycle among 1, 2, 3, 4, 5") toposort(rings)
    @test components(rings) == [[1, 2], [3, 4, 5]]
    @test bellman_ford(dag, :a) == Dict(:a => 0, :b => -1, :c => 1, :d => 4)
    @test_throws ArgumentError bellman_ford(build([('x', 'y', 1), ('y', 'x', -2)]), 'x')
end
display(floyd_warshall(dag))
