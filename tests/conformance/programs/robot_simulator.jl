using Test

@enum Heading NORTH EAST SOUTH WEST

struct Point{T<:Real}
    x::T
    y::T
end
Point(t::Tuple) = Point(t...)
Base.:+(a::Point, b::Point) = Point(a.x + b.x, a.y + b.y)

const STEPS = Dict(NORTH => Point(0, 1), EAST => Point(1, 0),
                   SOUTH => Point(0, -1), WEST => Point(-1, 0))

mutable struct Robot
    position::Point{Int}
    heading::Heading
end
Robot(position::NTuple{2,Int}, heading) = Robot(Point(position), heading)

position(r::Robot) = r.position
heading(r::Robot) = r.heading
turn!(r, by) = (r.heading = Heading(mod(Int(r.heading) + by, length(instances(Heading)))); r)
turn_right!(r::Robot) = turn!(r, 1)
turn_left!(r::Robot) = turn!(r, -1)
advance!(r::Robot) = (r.position += STEPS[r.heading]; r)

function move!(r::Robot, instructions::AbstractString)
    actions = Dict('A' => advance!, 'L' => turn_left!, 'R' => turn_right!)
    for c ∈ instructions
        get(actions, c) do
            throw(ArgumentError("unknown instruction $(repr(c))"))
        end(r)
    end
    r
end

@testset "constructor" begin
    r = Robot((-1, -1), SOUTH)
    @test position(r) == Point(-1, -1)
    @test heading(r) == SOUTH
end

@testset "rotate +π/2" begin
    r = Robot((0, 0), NORTH)
    @test [heading(turn_right!(r)) for _ in 1:4] == [EAST, SOUTH, WEST, NORTH]
    @test r |> turn_left! |> advance! |> position == Point(-1, 0)
end

@testset "instructions" begin
    @test position(move!(Robot((7, 3), NORTH), "RAALAL")) == Point(9, 4)
    @test_throws ArgumentError move!(Robot((0, 0), EAST), "AX")
    @test_throws "unknown instruction 'X'" move!(Robot((0, 0), EAST), "AX")
end
@show move!(Robot((8, 4), SOUTH), "LAAARRRALLLL")
