module NumberTheory

export primes, factorize, totient, classify, collatz, mersenne

using Base.Iterators: countfrom, takewhile

@doc raw"""
    primes(limit)

The sieve of Eratosthenes, in ``O(n \log \log n)``.
"""
function primes(limit::T) where {T<:Integer}
    sieve = trues(limit)
    limit ≥ 1 && (sieve[1] = false)
    for p = 2:isqrt(limit)
        sieve[p] && (sieve[p^2:p:end] .= false)
    end
    findall(sieve)
end

function factorize(n::Integer)
    factors = typeof(n)[]
    for p in takewhile(p -> p * p <= n, countfrom(2))
        while n % p == 0
            push!(factors, p)
            n ÷= p
        end
    end
    n > 1 ? push!(factors, n) : factors
end

totient(n) = Int(n * prod(1 - 1 // p for p in unique(factorize(n)); init=1))

function classify(n)
    n > 0 || throw(DomainError(n, "only natural numbers can be classified"))
    (:deficient, :perfect, :abundant)[cmp(sum(filter(d -> n % d == 0, 1:n÷2)), n)+2]
end

collatz(n, steps=0) = n == 1 ? steps : collatz(iseven(n) ? n >> 1 : 3n + 1, steps + 1)

function mersenne(p)
    s, m = big(4), big"2"^p - 1
    for _ ∈ 3:p
        s = (s^2 - 2) % m
    end
    p == 2 || iszero(s)
end

end # module

using .NumberTheory
using Test

@testset "NumberTheory" begin
    @testset "primes" begin
        @test primes(1) == []
        @test last(primes(1000), 2) == [991, 997]
    end
    @testset "factors" begin
        @test factorize(93819012551) == [11, 9539, 894119]
        @test factorize(big(2)^64 - 1) == [3, 5, 17, 257, 641, 65537, 6700417]
        @test @inferred(collatz(Int64(12))) == 9
        @test totient.(1:10) == [1, 1, 2, 2, 4, 2, 6, 4, 6, 4]
    end
    @test map(classify, [1, 28, 30]) == [:deficient, :perfect, :abundant]
    @test_throws DomainError classify(0)
    @test findmax(collatz, 1:100) == (118, 97)
    @test_broken collatz(1) == 3
end
@show filter(mersenne, primes(130))
@show [n for n in 100:999 if n == sum(digits(n) .^ ndigits(n))]
