using Random, Test

const NAMES = shuffle!(vec([a * b * lpad(n, 2, '0') for a in 'A':'Z', b in 'A':'D', n in 0:99]))

mutable struct Robot
    name::String
    Robot() = reset!(new())
end

function reset!(instance::Robot)
    isempty(NAMES) && error("No names left")
    instance.name = pop!(NAMES)
    return instance
end
name(instance::Robot) = instance.name

random_name(rng=Random.default_rng()) = randstring(rng, 'A':'Z', 2) * join(rand(rng, 0:9, 2))

isname(x) = occursin(r"^[A-Z]{2}[0-9]{2}$", x)
history = Set{String}()

@testset "one robot" begin
    global r1 = Robot()
    push!(history, name(r1))
    @testset "names of robots are valid" begin
        @test isname(name(r1))
    end
    @testset "names of robots are unique in history" begin
        for i in 1:50
            reset!(r1)
            @test !in(name(r1), history)
            push!(history, name(r1))
        end
    end
end

@testset "many robots" begin
    robots = [Robot() for _ in 1:200]
    @test allunique(name.(robots))
    @test all(isname ∘ name, robots)
    @test random_name(MersenneTwister(1)) == random_name(MersenneTwister(1))
    @test isname(random_name())
    empty!(NAMES)
    @test_throws ErrorException("No names left") Robot()
end
