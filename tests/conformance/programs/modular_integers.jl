using Test

struct Mod{N} <: Integer
    value::Int
    Mod{N}(x::Integer) where N = new{N}(mod(x, N))
end
Mod{N}(x::Mod{N}) where N = x

Base.promote_rule(::Type{Mod{N}}, ::Type{<:Union{Int,Bool}}) where N = Mod{N}
Base.:+(a::Mod{N}, b::Mod{N}) where N = Mod{N}(a.value + b.value)
Base.:-(a::Mod{N}, b::Mod{N}) where N = Mod{N}(a.value - b.value)
Base.:-(a::Mod{N}) where N = Mod{N}(-a.value)
Base.:*(a::Mod{N}, b::Mod{N}) where N = Mod{N}(a.value * b.value)
Base.inv(a::Mod{N}) where N = Mod{N}(invmod(a.value, N))
Base.:/(a::Mod{N}, b::Mod{N}) where N = a * inv(b)
Base.hash(a::Mod, h::UInt) = hash(a.value, h)
Base.Int(a::Mod) = a.value
Base.show(io::IO, a::Mod{N}) where N = print(io, a.value, " (mod $N)")

function crt(residues, moduli)
    M = prod(big, moduli)
    mod(sum(r * invmod(M ÷ m, m) * (M ÷ m) for (r, m) in zip(residues, moduli)), M)
end

function miller_rabin(n; witnesses=(2, 3, 5, 7, 11, 13, 17))
    n in witnesses && return true
    (n < 2 || iseven(n)) && return false
    s = trailing_zeros(n - 1)
    all(witnesses) do a
        x = powermod(a, (n - 1) >> s, n)
        x == 1 || any(r -> powermod(x, 2^r, n) == n - 1, 0:s-1)
    end
end

@testset "Mod{$N}" for N in (7, 13)
    a = Mod{N}(10)
    @test a^(N - 1) == 1
    @test a^-1 * a == one(a)
    @test 1 / a == inv(a)
    @test a + N == a != a + 1
    @test iszero(sum(Mod{N}.(1:N)))
    @test prod(Mod{N}, 1:N-1) == -1
    @test_throws DomainError inv(zero(a))
end
@testset "large" begin
    @test crt([2, 3, 2], [3, 5, 7]) == 23
    @test miller_rabin(2^61 - 1) && !miller_rabin(3215031751)
    @test miller_rabin(big(2)^127 - 1)
end
const F = Mod{1_000_000_007}
println((F[1 1; 1 0]^1000)[1, 2])
println(evalpoly(Mod{13}(10), (1, 2, 3)), ", ", unique(Mod{3}.(1:9)))
