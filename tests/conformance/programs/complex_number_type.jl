using Test

struct ComplexNumber{T<:Real} <: Number
    re::T
    im::T
end
ComplexNumber(a::Real, b::Real) = ComplexNumber(promote(a, b)...)
ComplexNumber{T}(a::Real) where {T<:Real} = ComplexNumber{T}(a, 0)
ComplexNumber{T}(z::ComplexNumber) where {T<:Real} = ComplexNumber{T}(z.re, z.im)
const jm = ComplexNumber(false, true)

Base.promote_rule(::Type{ComplexNumber{T}}, ::Type{S}) where {T,S<:Real} =
    ComplexNumber{promote_type(T, S)}
Base.promote_rule(::Type{ComplexNumber{T}}, ::Type{ComplexNumber{S}}) where {T,S} =
    ComplexNumber{promote_type(T, S)}

Base.real(z::ComplexNumber) = z.re
Base.imag(z::ComplexNumber) = z.im
Base.conj(z::ComplexNumber) = ComplexNumber(z.re, -z.im)
Base.abs(z::ComplexNumber) = √(z.re^2 + z.im^2)
Base.:(==)(a::ComplexNumber, b::ComplexNumber) = reim(a) == reim(b)
Base.:+(a::ComplexNumber, b::ComplexNumber) = ComplexNumber((reim(a) .+ reim(b))...)
Base.:-(a::ComplexNumber, b::ComplexNumber) = ComplexNumber(a.re - b.re, a.im - b.im)
Base.:*(a::ComplexNumber, b::ComplexNumber) =
    ComplexNumber(a.re * b.re - a.im * b.im, a.im * b.re + a.re * b.im)
function Base.:/(a::ComplexNumber, b::ComplexNumber)
    (; re, im) = a * conj(b)
    ComplexNumber(re / abs2(b), im / abs2(b))
end
Base.exp(z::ComplexNumber) = ℯ^z.re * ComplexNumber(reverse(sincos(z.im))...)

@test ComplexNumber <: Number
@test ComplexNumber(0, 1)^2 == ComplexNumber(-1, 0)

@testset "Arithmetic" begin
    @test ComplexNumber(1, 2) * ComplexNumber(3, 4) == ComplexNumber(-5, 10)
    @test ComplexNumber(1, 2) / ComplexNumber(3, 4) ≈ ComplexNumber(0.44, 0.08)
    @test 5 / ComplexNumber(1, 2) ≈ ComplexNumber(1, -2)
    @test ComplexNumber(5, 7) - 4 == ComplexNumber(1, 7)
    @test abs(ComplexNumber(3, 4)) == 5
    @test ComplexNumber(1, 2)' == ComplexNumber(1, -2)
    @test iszero(imag(jm * jm))
end
@testset "Bonus" begin
    @test exp(ComplexNumber(0, π)) ≈ ComplexNumber(-1, 0) atol = 1e-15
    @test exp(ComplexNumber(log(2), π)) ≈ ComplexNumber(-2, 0)
    @test 1 + 1jm == ComplexNumber(1, 1)
    @test jm^2 == -1
    @test_skip jm^0.5 == 1
end
println(sum([1 + 2jm, 0.5jm]), zero(jm), iszero(0jm))
