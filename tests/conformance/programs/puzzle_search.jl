using Test

function shortest(neighbours, start, isgoal)
    parents = Dict{typeof(start),Any}(start => nothing)
    frontier = [start]
    while !isempty(frontier)
        state = popfirst!(frontier)
        if isgoal(state)
            trail = [state]
            while (state = parents[state]) !== nothing
                push!(trail, state)
            end
            return reverse!(trail)
        end
        for next in neighbours(state)
            haskey(parents, next) || (parents[next] = state; push!(frontier, next))
        end
    end
end

two_buckets(sizes, goal) = shortest((0, 0), state -> goal in state) do (a, b)
    right, left = min(a, sizes[2] - b), min(b, sizes[1] - a)
    (sizes[1], b), (a, sizes[2]), (0, b), (a, 0), (a - right, b + right), (a + left, b - left)
end

function slides(board::Matrix{Int8})
    hole = argmin(board)
    around = [hole + CartesianIndex(d) for d in ((0, 1), (1, 0), (0, -1), (-1, 0))]
    [replace(board, board[p] => Int8(0), Int8(0) => board[p])
     for p in around ∩ CartesianIndices(board)]
end

const ITEMS = Set([:wolf, :goat, :cabbage])
unsafe(bank) = :goat in bank && length(bank) > 1
function crossings((left, boat_is_left))
    here = boat_is_left ? left : setdiff(ITEMS, left)
    cargoes = [Set{Symbol}(), (Set([item]) for item in here)...]
    [(symdiff(left, c), !boat_is_left) for c in cargoes if !unsafe(setdiff(here, c))]
end

function hanoi(n, pegs=[collect(n:-1:1), Int[], Int[]], (from, via, to)=1:3)
    n == 0 && return pegs
    hanoi(n - 1, pegs, (from, to, via))
    push!(pegs[to], pop!(pegs[from]))
    hanoi(n - 1, pegs, [via, from, to])
end

function slide_left(row)
    tiles, out = filter(>(0), row), zero(row)
    for i in eachindex(out)
        isempty(tiles) && break
        out[i] = length(tiles) > 1 && tiles[1] == tiles[2] ? sum(splice!(tiles, 1:2)) :
                 popfirst!(tiles)
    end
    out
end
move(board, turns) = rotr90(mapslices(slide_left, rotl90(board, turns), dims=2), turns)

@testset "searches" begin
    @test length(two_buckets((3, 5), 4)) == 7
    @test two_buckets((6, 15), 5) === nothing
    @test length(shortest(slides, Int8[4 1 2; 5 0 3], ==([1 2 3; 4 5 0]))) == 6
    @test length(shortest(crossings, (ITEMS, true), isempty ∘ first)) == 8
    @test hanoi(4) == [[], [], [4, 3, 2, 1]]
end
println(two_buckets((3, 5), 1))
display(move([2 2 4 0; 2 0 4 4; 0 2 0 4; 4 2 8 8], 1))
