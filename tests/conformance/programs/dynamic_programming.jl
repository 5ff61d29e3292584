using Test

function knapsack(capacity::N, weights::V, values::V) where {N<:Number,V<:AbstractVector}
    best = zeros(N, capacity + 1)
    for (w, v) ∈ zip(weights, values), c ∈ capacity:-1:w
        best[begin+c] = max(best[begin+c], best[begin+c-w] + v)
    end
    best[end]
end

function levenshtein(s, t)
    d = Matrix{Int}(undef, length(s) + 1, length(t) + 1)
    d[:, 1] = 0:length(s)
    d[1, :] = 0:length(t)
    for (j, b) in enumerate(t), (i, a) in enumerate(s)
        d[i+1, j+1] = minimum([d[i, j+1] + 1, d[i+1, j] + 1, d[i, j] + (a != b)])
    end
    return last(d)
end

function longest_increasing(xs::Vector{T}) where T
    piles = Vector{T}[]
    for x in xs
        k = searchsortedfirst(piles, [x], by=last)
        run = k == 1 ? [x] : vcat(piles[k-1], x)
        k > length(piles) ? push!(piles, run) : (piles[k] = run)
    end
    isempty(piles) ? T[] : piles[end]
end

function fewest_coins(coins, target)
    target < 0 && throw(DomainError(target))
    best = Vector{Union{Nothing,Vector{Int}}}(nothing, target + 1)
    best[1] = []
    for amount in 1:target
        options = [[c, best[amount-c+1]...] for c in coins
                   if c <= amount && !isnothing(best[amount-c+1])]
        isempty(options) || (best[amount+1] = argmin(length, options))
    end
    sort(@something best[end] throw(DomainError(target, "no change")))
end

const PARTITIONS = Dict{Tuple{Int,Int},BigInt}()
partitions(n, largest=n) = get!(PARTITIONS, (n, largest)) do
    n == 0 ? 1 : sum(k -> partitions(n - k, k), 1:min(n, largest); init=big(0))
end

function matrix_chain(dims)
    n = length(dims) - 1
    cost = fill(0, n, n)
    for len = 2:n, i = 1:n-len+1
        j = i + len - 1
        cost[i, j] = minimum(cost[i, k] + cost[k+1, j] + prod(dims[[i, k + 1, j + 1]]) for k = i:j-1)
    end
    cost
end

heaviest_path(rows) = only(foldr((row, below) -> row + max.(below[1:end-1], below[2:end]), rows))

@testset "Dynamic programming" begin
    @testset "knapsack" begin
        @test knapsack(10, [5, 4, 6, 4], [10, 40, 30, 50]) == 90
        @test knapsack(10, Int[], Int[]) == 0
    end
    @testset "distance from $(repr(s))" for (s, t, d) in [("kitten", "sitting", 3), ("", "añb", 3)]
        @test levenshtein(s, t) == levenshtein(t, s) == d
    end
    @test longest_increasing([3, 10, 2, 1, 20, 4, 6, 7]) == [1, 4, 6, 7]
    @test longest_increasing(Float64[]) == []
    @test fewest_coins([1, 4, 15, 20, 50], 23) == [4, 4, 15]
    @test fewest_coins([5], 0) == []
    @test_throws DomainError fewest_coins([5, 10], 94)
    @test partitions(50) == 204226
    @test heaviest_path([[3], [7, 4], [2, 4, 6], [8, 5, 9, 3]]) == 23
end
display(matrix_chain([30, 35, 15, 5, 10, 20, 25]))
