using LinearAlgebra, Printf, Test

struct Vec3{T<:Real} <: AbstractVector{T}
    x::T
    y::T
    z::T
end
Vec3(x, y, z) = Vec3(promote(x, y, z)...)
Base.size(::Vec3) = (3,)
Base.getindex(v::Vec3, i::Int) = getfield(v, i)
Base.convert(::Type{Vec3{T}}, v::Vector) where {T} = Vec3{T}(v...)
Base.:+(a::Vec3, b::Vec3) = Vec3(a.x + b.x, a.y + b.y, a.z + b.z)
Base.:-(a::Vec3, b::Vec3) = a + -1 * b
Base.:*(k::Number, v::Vec3) = Vec3(k * v.x, k * v.y, k * v.z)

Base.@kwdef mutable struct Body
    mass::Float64 = 1.0
    position::Vec3{Float64}
    velocity::Vec3{Float64} = zeros(3)
end

acceleration(b, bodies) = sum(bodies) do other
    r = other.position - b.position
    other === b ? 0.0 * r : other.mass / norm(r)^3 * r
end

function leapfrog!(bodies; dt, steps)
    kick!() = for (b, a) in zip(bodies, acceleration.(bodies, Ref(bodies)))
        b.velocity += dt / 2 * a
    end
    for _ in 1:steps
        kick!()
        foreach(b -> b.position += dt * b.velocity, bodies)
        kick!()
    end
    bodies
end

energy(bodies) = sum(b.mass * (b.velocity ⋅ b.velocity) / 2 for b in bodies) -
    sum(a.mass * b.mass / norm(a.position - b.position)
        for (i, a) in enumerate(bodies) for b in bodies[i+1:end])
angular_momentum(bodies) = mapreduce(b -> b.mass * b.position × b.velocity, +, bodies)

function diffuse!(u, steps; α=0.2)
    next = copy(u)
    for _ in 1:steps
        @views @. next[2:end-1, 2:end-1] = (1 - 4α) * u[2:end-1, 2:end-1] +
            α * (u[1:end-2, 2:end-1] + u[3:end, 2:end-1] + u[2:end-1, 1:end-2] + u[2:end-1, 3:end])
        u, next = next, u
    end
    u
end

system = [Body(mass=100, position=[0, 0, 0]), Body(position=[1, 0, 0], velocity=[0, 10, 1])]
@testset "conservation" begin
    before = deepcopy(system)
    leapfrog!(system, dt=1e-4, steps=2000)
    @test system[2].position ≉ before[2].position
    @test energy(system) ≈ energy(before) rtol=1e-6
    @test angular_momentum(system) ≈ angular_momentum(before)
end
plate = zeros(7, 7)
plate[4, 4] = 100
plate = diffuse!(plate, 2)
@testset "diffusion" begin
    @test sum(plate) ≈ 100
    @test plate ≈ plate' ≈ rot180(plate)
end
@printf("%.4f %.4f %.4f\n", system[2].position...)
display(round.(plate[2:4, 2:6], digits=2))
