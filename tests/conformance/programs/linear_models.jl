using LinearAlgebra
using Statistics
using Test

function gauss_jordan(A::AbstractMatrix{T}) where {T<:Number}
    A = T <: Integer ? A .// 1 : copy(A)
    for i ∈ axes(A, 1)
        pivot = i - 1 + argmax(abs.(A[i:end, i]))
        iszero(A[pivot, i]) && throw(SingularException(i))
        A[[i, pivot], :] = A[[pivot, i], :]
        A[i, :] /= A[i, i]
        for j ∈ setdiff(axes(A, 1), i)
            A[j, :] -= A[j, i] * A[i, :]
        end
    end
    return A
end

laplace(A) = length(A) == 1 ? A[1] :
    sum((-1)^(j + 1) * A[1, j] * laplace(A[2:end, 1:end .!= j]) for j in axes(A, 2))

polyfit(x, y, degree) = [xi^p for xi in x, p in 0:degree] \ y

function pagerank(links; damping=0.85)
    n = size(links, 1)
    G = damping * links ./ sum(links; dims=1) .+ (1 - damping) / n
    rank = fill(1 / n, n)
    while norm(G * rank - rank, 1) > 1e-12
        rank = G * rank
    end
    rank
end

function gram_schmidt(A)
    Q = similar(A, Float64, size(A, 1), 0)
    for a in eachcol(A)
        Q = [Q normalize(a - Q * (Q' * a))]
    end
    Q
end

standardize(X) = (X .- mean(X, dims=1)) ./ std(X, dims=1)
fibonacci(n) = (BigInt[1 1; 1 0]^n)[1, 2]

A = [2 1 -1; -3 -1 2; -2 1 2]
@testset "elimination" begin
    @test gauss_jordan([A [8, -11, -3]])[:, end] == [2, 3, -1]
    @test gauss_jordan([A I])[:, 4:6] * A == I
    @test A \ [8, -11, -3] ≈ [2, 3, -1]
    @test inv(A) * A ≈ I(3)
    @test laplace(A) == -1 ≈ det(A)
    @test_throws SingularException gauss_jordan([1 2; 2 4])
    @test_throws DimensionMismatch A * [1, 2]
end
@testset "fitting" begin
    x = 0:0.5:3
    @test polyfit(x, @.(3x^2 - 2x + 1), 2) ≈ [1, -2, 3]
    Q = gram_schmidt(A)
    @test Q'Q ≈ I
    @test all(isapprox.(var(standardize(A), dims=1), 1; atol=1e-12))
    @test fibonacci(100) == big"354224848179261915075"
end
println(round.(pagerank([0 0 1 1; 1 0 0 0; 1 1 0 1; 1 1 0 0]); digits=4))
display(gauss_jordan([2 1 1; 1 3 2]))
