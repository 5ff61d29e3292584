using Test
using Base.Iterators
using Base.Iterators: peel, filter as lazy_filter

struct Fibonacci{T<:Integer} end
Base.iterate(::Fibonacci{T}, (a, b)=(zero(T), one(T))) where {T} = a, (b, a + b)
Base.IteratorSize(::Type{<:Fibonacci}) = Base.IsInfinite()
Base.eltype(::Type{Fibonacci{T}}) where {T} = T

struct Combinations
    n::Int
    k::Int
end
Base.length(c::Combinations) = binomial(c.n, c.k)
Base.eltype(::Type{Combinations}) = Vector{Int}
function Base.iterate(c::Combinations, last=nothing)
    last === nothing && return c.k > c.n ? nothing : ([1:c.k;], [1:c.k;])
    i = findlast(last .< c.n-c.k+1:c.n)
    i === nothing && return nothing
    next = [last[1:i-1]; last[i] .+ (1:c.k-i+1)]
    next, next
end

function sieve(limit)
    prime = trues(limit)
    prime[1] = false
    for p in 2:isqrt(limit)
        prime[p] && (prime[p^2:p:end] .= false)
    end
    findall(prime)
end

primes() = (n for n in countfrom(2) if all(d -> n % d != 0, 2:isqrt(n)))
nth(itr, n) = first(drop(itr, n - 1))
triples(n) = [(a, b, c) for (a, b, c) in product(1:n, 1:n, 1:n) if a < b && a^2 + b^2 == c^2]
fizzbuzz(n) = [isempty(f * b) ? string(i) : f * b for (i, f, b) in
               zip(1:n, cycle(["", "", "Fizz"]), cycle(flatten((repeated("", 4), ["Buzz"]))))]

function tokens(text)
    chars, found = Iterators.Stateful(text), Union{Int,Char}[]
    for c in chars
        isspace(c) && continue
        number = isdigit(c) ? c - '0' : nothing
        while !isnothing(number) && !isempty(chars) && isdigit(peek(chars))
            number = 10number + (popfirst!(chars) - '0')
        end
        push!(found, something(number, c))
    end
    found
end

@testset "infinite" begin
    @test collect(take(Fibonacci{Int}(), 7)) == [0, 1, 1, 2, 3, 5, 8]
    @test sum(lazy_filter(iseven, takewhile(<(4_000_000), Fibonacci{Int}()))) == 4613732
    @test ndigits(nth(Fibonacci{BigInt}(), 477)) == 100
    @test collect(takewhile(≤(200), primes())) == sieve(200)
    head, tail = peel(primes())
    @test (head, first(tail, 2)) == (2, [3, 5])
end
@testset "finite" begin
    @test join.(Combinations(4, 2)) == ["12", "13", "14", "23", "24", "34"]
    @test isempty(Combinations(1, 2))
    @test triples(13) == [(3, 4, 5), (6, 8, 10), (5, 12, 13)]
    @test sum.(partition(1:10, 4)) == [10, 26, 19]
    @test join(join.(partition("attackatdawn", 5)), ' ') == "attac katda wn"
end
println(fizzbuzz(15), tokens("12 + (3*45)"))
