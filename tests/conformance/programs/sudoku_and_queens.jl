using Test

box(i) = (i - 1) ÷ 3 * 3 .+ (1:3)

function candidates(grid, cell)
    r, c = cell.I
    setdiff!(BitSet(1:9), view(grid, r, :), view(grid, :, c), view(grid, box(r), box(c)))
end

function solve!(grid)
    blanks = findall(iszero, grid)
    isempty(blanks) && return true
    cell = blanks[argmin([length(candidates(grid, b)) for b in blanks])]
    for digit in candidates(grid, cell)
        grid[cell] = digit
        solve!(grid) && return true
    end
    grid[cell] = 0
    false
end

function issolved(grid)
    boxes = (vec(grid[i:i+2, j:j+2]) for i in 1:3:9, j in 1:3:9)
    all(isperm, Iterators.flatten((eachrow(grid), eachcol(grid), boxes)))
end

puzzle = "530070000600195000098000060800060003400803001700020006060000280000419005000080079"
grid = reshape([c - '0' for c in puzzle], 9, 9)' |> Matrix

permutations(xs) = length(xs) <= 1 ? [xs] :
    [[x; p] for (i, x) in pairs(xs) for p in permutations(deleteat!(copy(xs), i))]
queens(n) = filter(p -> allunique(p + (1:n)) && allunique(p - (1:n)), permutations([1:n;]))

function symmetries(p)
    board = p .== (1:length(p))'
    [f(rotl90(board, k)) for k in 0:3 for f in (identity, permutedims)]
end

@testset "sudoku" begin
    @test collect(candidates(grid, CartesianIndex(1, 3))) == [1, 2, 4]
    @test !issolved(grid)
    @test solve!(grid)
    @test issolved(grid)
    @test grid[1, :] == [5, 3, 4, 6, 7, 8, 9, 1, 2]
end
@testset "queens" begin
    @test length.(queens.(1:6)) == [1, 0, 0, 2, 10, 4]
    @test length(unique(Set ∘ symmetries, queens(5))) == 2
    @test invperm.(queens(4)) == reverse(queens(4))
end
display(grid[7:end, :])
