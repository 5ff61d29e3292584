using Test, Printf, Statistics

function newton(f::Function, f′::Function, x₀::Real; tol::Real=1e-12, maxiter::Integer=50)
    x = float(x₀)
    for _ in 1:maxiter
        Δ = f(x) / f′(x)
        x -= Δ
        abs(Δ) ≤ tol && return x
    end
    @warn "no convergence" x maxiter
    return NaN
end

function bisect(f, a, b)
    @assert sign(f(a)) ≠ sign(f(b)) "no sign change in [$a, $b]"
    while (m = middle(a, b)) ∉ (a, b)
        signbit(f(m)) == signbit(f(a)) ? (a = m) : (b = m)
    end
    a
end

function simpson(f, a, b, n=100)
    x = range(a, b, length=2n + 1)
    step(x) / 3 * (f(a) + f(b) + 4sum(f, x[2:2:end]) + 2sum(f.(x[3:2:end-1])))
end

function quadratic(a, b, c)
    d = b^2 - 4a * c
    root = d < 0 ? sqrt(complex(d)) : sqrt(d)
    (-b .+ (root, -root)) ./ 2a
end

function haversine((φ₁, λ₁), (φ₂, λ₂); R=6372.8)
    2R * asin(√(sind((φ₂ - φ₁) / 2)^2 + cosd(φ₁) * cosd(φ₂) * sind((λ₂ - λ₁) / 2)^2))
end

mean_angle(degrees) = rad2deg(angle(mean(cis ∘ deg2rad, degrees)))
darts(x, y) = (10, 5, 1, 0)[searchsortedfirst([1, 5, 10], hypot(x, y))]

@testset "numerical methods" begin
    @test newton(x -> x^2 - 2, x -> 2x, 1) ≈ sqrt(2)
    @test isnan(newton(x -> x^2 + 1, x -> 2x, 0.5, maxiter=5))
    @test isapprox(bisect(cos, 1, 2), π / 2; atol=eps(2.0))
    @test_throws AssertionError bisect(exp, 0, 1)
    @test simpson(sin, 0, π) ≈ 2 rtol = 1e-8
    @test quadratic(1, -3, 2) == (2, 1)
    @test all(quadratic(1, 2, 5) .≈ (-1 + 2im, -1 - 2im))
    @test round(mean_angle([350, 30]), digits=6) == 10
    @test darts.([0, 0.8, -7], [-1, -0.8, 8]) == [10, 5, 0]
end
@printf("%.3f km, %10.4e, %g\n", haversine((36.12, -86.67), (33.94, -118.4)),
        simpson(exp, 0, 9), 1e-5)
