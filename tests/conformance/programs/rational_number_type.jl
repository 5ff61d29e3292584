using Test

struct RationalNumber{T<:Integer} <: Real
    num::T
    den::T
    function RationalNumber{T}(num::Integer, den::Integer) where T<:Integer
        num == den == zero(T) && throw(ArgumentError("invalid rational: 0//0"))
        g = copysign(gcd(num, den), den)
        new(num ÷ g, den ÷ g)
    end
end
RationalNumber(n::T, d::T) where {T<:Integer} = RationalNumber{T}(n, d)
RationalNumber(n::Integer, d::Integer=one(n)) = RationalNumber(promote(n, d)...)
RationalNumber{T}(n::Integer) where T = RationalNumber{T}(n, 1)
const RN = RationalNumber

import Base: +, -, *, /, ^, ==, <, <=, abs, zero, one, numerator, denominator, promote_rule

numerator(r::RN) = r.num
denominator(r::RN) = r.den
promote_rule(::Type{RN{T}}, ::Type{S}) where {T,S<:Integer} = RN{promote_type(T, S)}
promote_rule(::Type{RN{T}}, ::Type{S}) where {T,S<:AbstractFloat} = S
(::Type{F})(r::RN) where {F<:AbstractFloat} = F(r.num / r.den)
zero(::Type{RN{T}}) where T = RN(zero(T), one(T))
+(a::RN, b::RN) = RN(a.num * b.den + b.num * a.den, a.den * b.den)
-(a::RN) = RN(-a.num, a.den)
-(a::RN, b::RN) = a + (-b)
*(a::RN, b::RN) = RN(a.num * b.num, a.den * b.den)
/(a::RN, b::RN) = RN(a.num * b.den, a.den * b.num)
^(a::RN, n::Integer) = n ≥ 0 ? RN(a.num^n, a.den^n) : RN(a.den^-n, a.num^-n)
^(x::Real, r::RN) = x^(r.num / r.den)
<(a::RN, b::RN) = a.num * b.den < b.num * a.den
<=(a::RN, b::RN) = !(b < a)
Base.show(io::IO, r::RN) = print(io, numerator(r), "//", denominator(r))

@testset "RationalNumber" begin
    @test RationalNumber <: Real
    @test_throws ArgumentError RN(0, 0)
    @test zero(RN{Int}) == RN(0, 1) == 0
    @test one(RN{Int}) == RN(1, 1)
    @testset "Arithmetic" begin
        @test RN(1, 2) + RN(-2, 3) == RN(-1, 6)
        @test RN(1, 2) * 4 - 1 == 1
        @test abs(RN(1, -2)) == RN(1, 2)
        @test RN(3, 5)^-2 == RN(25, 9)
        @test RN(1, 2)^0 == RN(1, 1)
        @test 8^RN(4, 3) ≈ 16
        @test 9^RN(-1, 2) ≈ 1 / 3 atol = 1e-12
        @test RN(1, 4) + 0.5 === 0.75
    end
    @testset "Ordering" begin
        for a in -2:2, b in -2:2, c in (-1, 3)
            b == 0 && continue
            @test (RN(a, b) < c) == (a // b < c)
            @test (c >= RN(a, b)) == (c >= a // b)
        end
    end
    @test sprint(show, RN(Int8(2), 4)) == "1//2"
end
values = [RN(3, 4), RN(-1, 2), RN(2)]
println(sort(values), sum(values), " ", prod(values), " ", extrema(values), " ", inv(values[1]))
println(sign(values[2]), " ", iszero(values[1]), " ", clamp(values[3], 0, 1), " ", float(values[1]))
