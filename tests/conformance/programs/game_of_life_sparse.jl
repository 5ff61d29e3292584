using Test

const Cell = NTuple{2,Int}
const OFFSETS = [(dr, dc) for dr in -1:1, dc in -1:1 if (dr, dc) ≠ (0, 0)]

function evolve(alive::Set{Cell})
    counts = Dict{Cell,Int}()
    for cell in alive, offset in OFFSETS
        neighbour = cell .+ offset
        counts[neighbour] = get(counts, neighbour, 0) + 1
    end
    Set(cell for (cell, n) in counts if n == 3 || n == 2 && cell ∈ alive)
end

# The same rule on a torus, a whole board at a time.
function evolve(board::BitMatrix)
    n = sum(circshift(board, offset) for offset in OFFSETS)
    @. (n == 3) | (board & (n == 2))
end

parse_board(text) = stack(split(text); dims=1) .== '#'
cells(board) = Set(Tuple.(findall(board)))
render(board) = join((join(alive ? '#' : '.' for alive in row) for row in eachrow(board)), '\n')
after(n, state) = foldl((s, _) -> evolve(s), 1:n; init=state)

glider = parse_board("""
    .#....
    ..#...
    ###...
    ......
    ......
    ......
    """)

@testset "life" begin
    @testset "still lifes and oscillators" begin
        block = Set([(0, 0), (0, 1), (1, 0), (1, 1)])
        @test evolve(block) == block
        blinker = Set((0, c) for c in -1:1)
        @test evolve(blinker) == Set(reverse.(blinker))
        @test isempty(evolve(Set{Cell}()))
    end
    @testset "a glider" begin
        @test after(4, cells(glider)) == Set(c .+ 1 for c in cells(glider))
        @test cells(after(7, glider)) == after(7, cells(glider))
        @test after(24, glider) == glider
        @test all(count(after(n, glider)) == 5 for n in 0:8)
    end
end

println(render(after(6, glider)))
display(after(1, glider)[1:4, 1:3])
