using Test
import Base.Order: Ordering, Forward, Reverse, By, lt

struct Heap{T,O<:Ordering}
    xs::Vector{T}
    order::O
end
Heap{T}(order=Forward) where {T} = Heap(T[], order)
Base.isempty(h::Heap) = isempty(h.xs)

function Base.push!(h::Heap, x)
    (; xs, order) = h
    i = lastindex(push!(xs, x))
    while i > 1 && lt(order, xs[i], xs[i>>1])
        xs[i], xs[i>>1] = xs[i>>1], xs[i]
        i >>= 1
    end
    h
end

function Base.pop!(h::Heap)
    (; xs, order) = h
    xs[1], xs[end] = xs[end], xs[1]
    top, i = pop!(xs), 1
    while (child = 2i) <= length(xs)
        child += child < length(xs) && lt(order, xs[child+1], xs[child])
        lt(order, xs[child], xs[i]) || break
        xs[i], xs[child], i = xs[child], xs[i], child
    end
    top
end

const CI = CartesianIndex
const MOVES = CI.([(0, 1), (1, 0), (0, -1), (-1, 0)])
manhattan(a, b) = sum(abs, Tuple(a - b))

function astar(maze::Matrix{Char})
    start, goal = (findfirst(isequal(c), maze) for c in "SE")
    cost = fill(typemax(Int), size(maze))
    from = Dict{CI{2},CI{2}}()
    cost[start] = 0
    open = push!(Heap{Pair{CI{2},Int}}(By(last)), start => 0)
    while !isempty(open)
        here, _ = pop!(open)
        if here == goal
            path = [goal]
            while haskey(from, path[1])
                pushfirst!(path, from[path[1]])
            end
            return path
        end
        for there in here .+ MOVES
            checkbounds(Bool, maze, there) && maze[there] != '#' || continue
            if cost[here] + 1 < cost[there]
                cost[there], from[there] = cost[here] + 1, here
                push!(open, there => cost[there] + manhattan(there, goal))
            end
        end
    end
    return nothing
end

read_maze(lines...) = mapreduce(permutedims ∘ collect, vcat, lines)
maze = read_maze("S..#....", ".#.#.##.", ".#...#..", ".####.#.", "......#E")

@testset "heap" begin
    h = push!(Heap{Int}(Reverse), 3, 9, 1, 7)
    @test [pop!(h) for _ in 1:4] == [9, 7, 3, 1]
    @test_throws BoundsError pop!(h)
end
@testset "A*" begin
    path = astar(maze)
    @test length(path) == 16
    @test all(in(MOVES), diff(path))
    @test isnothing(astar(read_maze("S#E")))
end
maze[astar(maze)[2:end-1]] .= '*'
foreach(println ∘ join, eachrow(maze))
