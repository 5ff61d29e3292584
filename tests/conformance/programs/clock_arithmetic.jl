# A clock without dates, with its own period types.
using Test
using Printf: @sprintf
import Base: +, -, ==, show

abstract type Period end
struct Minute <: Period
    value::Int
end
struct Hour <: Period
    value::Int
end
Base.convert(::Type{Minute}, h::Hour) = Minute(60h.value)

"""
    Clock(h, m)

A time of day. Out-of-range values roll over.
"""
struct Clock
    h::UInt8
    m::UInt8
    Clock(h::Integer, m::Integer=0) = new(fldmod(mod(60h + m, 24 * 60), 60)...)
end

+(c::Clock, p::Period) = Clock(c.h, c.m + convert(Minute, p).value)
+(p::Period, c::Clock) = c + p
-(p::P) where {P<:Period} = P(-p.value)
-(c::Clock, p::Period) = c + -p
show(io::IO, c::Clock) = print(io, '"', @sprintf("%02d:%02d", c.h, c.m), '"')
Base.isless(a::Clock, b::Clock) = (a.h, a.m) < (b.h, b.m)
Base.broadcastable(c::Clock) = Ref(c)

@testset verbose = true "clock" begin
    @testset "Create a new clock with an initial time" begin
        @test Clock(24, 0) == Clock(0)
        @test Clock(201, 3001) == Clock(11, 1)
        @test Clock(-121, -5810) === Clock(22, 10)
    end
    @testset "Add and subtract $n minutes" for n in (3, 160, 3500)
        @test Clock(10, 3) + Minute(n) - Minute(n) == Clock(10, 3)
    end
    @testset "displaying" begin
        @test sprint(show, Clock(8, 0)) == "\"08:00\""
        @test "$(Hour(3) + Clock(23, 59))" == "\"02:59\""
        @test_throws MethodError Clock(1, 0) + 5
        @test_throws MethodError Clock(1.5, 0)
    end
end
println(sort(Clock(22, 30) .+ Hour.(0:3)))
println(maximum([Clock(3), Clock(-1)]), " ", length(Set([Clock(0), Clock(24)])))
