using Test

struct SparseMatrix{T} <: AbstractMatrix{T}
    entries::Dict{Tuple{Int,Int},T}
    dims::Dims{2}
end
SparseMatrix{T}(m::Integer, n::Integer) where {T} = SparseMatrix(Dict{Tuple{Int,Int},T}(), (m, n))
SparseMatrix(A::AbstractMatrix) = copyto!(SparseMatrix{eltype(A)}(size(A)...), A)

Base.size(S::SparseMatrix) = S.dims
Base.similar(::SparseMatrix, ::Type{T}, dims::Dims{2}) where {T} = SparseMatrix{T}(dims...)
function Base.getindex(S::SparseMatrix{T}, i::Int, j::Int) where {T}
    @boundscheck checkbounds(S, i, j)
    get(S.entries, (i, j), zero(T))
end
function Base.setindex!(S::SparseMatrix, x, i::Int, j::Int)
    iszero(x) ? delete!(S.entries, (i, j)) : S.entries[i, j] = x
    S
end
nnz(S) = length(S.entries)

function Base.:*(S::SparseMatrix, v::AbstractVector)
    out = zeros(promote_type(eltype(S), eltype(v)), size(S, 1))
    for ((i, j), x) in S.entries
        out[i] += x * v[j]
    end
    out
end

struct Toeplitz{T,V<:AbstractVector{T}} <: AbstractMatrix{T}
    band::V
end
Base.size(t::Toeplitz) = ntuple(_ -> (length(t.band) + 1) ÷ 2, 2)
Base.getindex(t::Toeplitz, i::Integer, j::Integer) = t.band[size(t, 1)+j-i]

struct Ring{T} <: AbstractVector{T}
    data::Vector{T}
end
Base.size(r::Ring) = size(r.data)
Base.getindex(r::Ring, i::Int) = r.data[mod(i, eachindex(r.data))]
Base.checkbounds(::Type{Bool}, ::Ring, I...) = true

@testset "sparse" begin
    S = SparseMatrix([1 0 0; 0 0 2; 0 3 0])
    @test nnz(S) == count(!iszero, S) == 3
    @test S * [1, 2, 3] == Matrix(S) * [1, 2, 3]
    @test S[2:3, :] isa SparseMatrix && S[:, 1] isa Vector
    @test S * S == [1 0 0; 0 6 0; 0 0 6]
    @test S' == permutedims(S)
    @test_throws BoundsError S[4, 1]
    S[1, :] .= 0
    @test nnz(S) == 2
    @test findall(>(0), S) == CartesianIndex.([3, 2], [2, 3])
    @test nnz(map(x -> x ÷ 3, S)) == 1
end
@testset "computed elements" begin
    T = Toeplitz(1:5)
    @test T == [3 4 5; 2 3 4; 1 2 3]
    @test T[end] == 3 && T[end, :] == 1:3
    @test sum(T, dims=2) == reshape([12, 9, 6], :, 1)
    @test_throws Exception T[1, 1] = 0
    r = Ring([:a, :b, :c])
    @test r[0:4] == [:c, :a, :b, :c, :a]
end
display(Toeplitz([0.5, 1, 2]))
println(SparseMatrix([0 1; 2 0]), " ", summary(Ring([1])))
