using Test

struct ContinuedFraction{T<:Real}
    x::T
end
Base.IteratorSize(::Type{<:ContinuedFraction}) = Base.SizeUnknown()
Base.eltype(::Type{<:ContinuedFraction}) = Int

function Base.iterate(c::ContinuedFraction, x=c.x)
    isinf(x) && return
    whole = floor(Int, x)
    whole, inv(x - whole)
end

convergent(terms) = foldr((a, rest) -> a + 1 // rest, terms)

function egyptian(r::Rational)
    parts = Rational{BigInt}[]
    while !iszero(r)
        push!(parts, 1 // ceil(BigInt, inv(r)))
        r -= last(parts)
    end
    parts
end

function bernoulli(n)
    A = Vector{Rational{BigInt}}(undef, n + 1)
    for m = 0:n
        A[m+1] = 1 // (m + 1)
        for j = m:-1:1
            A[j] = j * (A[j] - A[j+1])
        end
    end
    A[1]
end

farey(n) = sort!(unique(a // b for b in 1:n for a in 0:b))

function pi_digits(count)
    arccot(x, unity) = sum((-1)^k * (unity ÷ big(x)^(2k + 1) ÷ (2k + 1)) for k in 0:count)
    unity = BigInt(10)^(count + 5)
    string(4 * (4arccot(5, unity) - arccot(239, unity)))[1:count]
end

@testset "fractions" begin
    @test collect(ContinuedFraction(415 // 93)) == [4, 2, 6, 7]
    @test convergent(first(ContinuedFraction(float(π)), 4)) == 355 // 113
    @test convergent([1; fill(2, 20)]) ≈ √2
    @test sum(egyptian(5 // 121)) == 5 // 121
    @test length(farey(10)) == 33
    @test_throws OverflowError sum(1 // k for k in 1:100)
end
println(denominator.(egyptian(5 // 121)), "\n", bernoulli(30), " ", farey(3), "\n", pi_digits(50))
