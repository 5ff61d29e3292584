using Test

function spiral_matrix(n)
    n == 0 && return Matrix{Int}(undef, 0, 0)
    spiral(rows, cols, start) = rows == 0 ? zeros(Int, 0, cols) :
        vcat((start:start+cols-1)', rotr90(spiral(cols, rows - 1, start + cols)))
    spiral(n, n, 1)
end

saddlepoints(M) = isempty(M) ? [] :
    Tuple.(findall(maximum(M, dims=2) .== M .== minimum(M, dims=1)))

function matrix(text::AbstractString)
    rows = [parse.(Int, split(line)) for line in split(text, "\n")]
    rows, [collect(column) for column in zip(rows...)]
end

function transpose_strings(input::AbstractArray)
    isempty(input) && return []
    widths = reverse(accumulate(max, reverse(length.(input))))
    padded = collect.(rpad.(input, widths))
    [String([row[i] for row in padded if i ≤ length(row)]) for i in 1:widths[1]]
end

function annotate(field)
    (isempty(field) || isempty(field[1])) && return field
    grid = permutedims(hcat(collect.(field)...))
    everywhere = CartesianIndices(grid)
    lo, hi = first(everywhere), last(everywhere)
    one_step = oneunit(lo)
    for I in findall(==(' '), grid)
        mines = count(==('*'), grid[max(lo, I - one_step):min(hi, I + one_step)])
        mines > 0 && (grid[I] = '0' + mines)
    end
    vec(mapslices(String, grid, dims=2))
end

pascal(n) = n < 0 ? throw(DomainError(n)) :
    accumulate((row, _) -> isempty(row) ? [1] : [row; 0] + [0; row], 1:n; init=Int[])

function ismagic(square)
    n = size(square, 1)
    lines = [sum(square, dims=1)..., sum(square, dims=2)...,
             sum(square[1:n+1:end]), sum(square[n:n-1:end-1])]
    allequal(lines) && sort(square[:]) == 1:n^2
end

@testset "spiral" begin
    @test spiral_matrix(0) == Matrix{Int}(undef, 0, 0)
    @test spiral_matrix(1) == reshape([1], (1, 1))
    @test spiral_matrix(3) == [1 2 3; 8 9 4; 7 6 5]
end
@testset "saddle points" begin
    @test saddlepoints([9 8 7; 5 3 2; 6 6 7]) == [(2, 1)]
    @test saddlepoints([]) == []
    @test saddlepoints([2, 1, 4, 1]) == [(2,), (4,)]
    @test saddlepoints([2 5 3 5]) == [(1, 2), (1, 4)]
end
@testset "text grids" begin
    @test matrix("1 2\n3 4") == ([[1, 2], [3, 4]], [[1, 3], [2, 4]])
    @test transpose_strings(["AB", "DEF"]) == ["AD", "BE", " F"]
    @test annotate([" * * ", "  *  ", "     "]) == ["1*3*1", "12*21", " 111 "]
    @test annotate([""]) == [""]
end
@testset "numbers" begin
    @test pascal(0) == []
    @test pascal(5)[end] == binomial.(4, 0:4)
    @test ismagic([2 7 6; 9 5 1; 4 3 8]) && !ismagic(spiral_matrix(3))
end
display(spiral_matrix(4))
