# Floats: rounding, their parts, elementary functions and constants.
include("included/report.jl")
near(x) = round(x; sigdigits=12)

# Rounding
report(round(2.5), round(3.5), round(Int, -2.5), round(2.5, RoundNearestTiesAway))
report(round(-2.5, RoundNearestTiesUp), round(Int, 2.1, RoundUp), round(2.9, RoundDown))
report(round(-2.9, RoundToZero), round(2.5, RoundNearest), round(3.14159; digits=2))
report(round(1234.5; digits=-2), round(0.012345; sigdigits=2), round(5), round(1234; digits=-2))
report(round(15; sigdigits=1), round(5; digits=2), round(1.5f0), round(1.2345f0; digits=2))
report(round(π; digits=3), round(π), round(Int, π), round(0.7; digits=2, base=2))
report(round(UInt8, 255.4), round(Int, 5), round(Integer, 2.5), round(Float32, 2.5))
report(round(Bool, 0.7), round(Inf; digits=2), round(1e300; digits=20), round(-0.001; digits=1))
report(round(2.567, RoundDown; digits=1), floor(2.7), floor(Int, -2.1), floor(2.789; digits=1))
report(floor(5), floor(Int, 5), floor(Integer, 5.5), floor(UInt8, 7 / 2), ceil(2.1))
report(ceil(Int32, 2.1), ceil(-0.5), ceil(123.4; sigdigits=2), trunc(-2.7), trunc(Int, 2.7))
report(trunc(UInt8, -0.5), trunc(2.789; digits=2), trunc(Int8, 5), unsafe_trunc(Int, 2.5))
report(floor(Int, π), round(BigInt, 1e20))
report_errors(() -> round(Int, NaN), () -> round(Int8, 200.0), () -> floor(Int, Inf))
report_errors(() -> trunc(Int, 1e19))

# Parts of floats
report(eps(), eps(Float32), eps(1000.0), eps(0.0), floatmax(), floatmin(Float32), floatmax(Float64))
report(nextfloat(1.0), prevfloat(0.0), nextfloat(1.0f0, 2), prevfloat(Inf), modf(-2.75), modf(3))
report(frexp(12.0), ldexp(0.75, 4), exponent(0.1), significand(12.0), maxintfloat(), precision(1.0))
report(isnan(NaN32), isinf(-Inf32), isfinite(1), isfinite(NaN), NaN == NaN, isequal(NaN, NaN))
report(max(NaN, 1), min(-0.0, 0.0), cmp(NaN, 1.0), signbit(-0.0), 1 / 0, 0 / 0, Inf32)
report(muladd(2, 3, 4), muladd(0.1, 10, -1) isa Float64, fma(0.1, 10.0, -1.0), fma(2, 3, 4))
report(1.0f0 + 1, 1.0f0 + 1.0, 1.0f0 / 3, 1e6, 123456.0, 1e-5, 1.0f10, 0.1 + 0.2, 5e-324)
report_errors(() -> eps(1), () -> exponent(0.0))

# Closeness
report(0.1 + 0.2 ≈ 0.3, 1 ≈ 1 + 1e-7, 1e-20 ≈ 0, 1 ≉ 2, isapprox(1, 1.05; atol=0.1))
report(isapprox(100, 101; rtol=0.02), isapprox(1.0f0, 1.0001), isapprox(NaN, NaN; nans=true))
report(Inf ≈ Inf, isapprox(1, 2; atol=1), (≈(1.0))(1.0 + 1e-12), [1.0, 2.0] ≈ [1.0, 2.0 + 1e-12])
report(1 // 3 ≈ 1 / 3, π ≈ 3.14159265358, 1 + 0im ≈ 1, big(5) ≈ 5, true ≈ 1)
report(isapprox(0x01, 0x02; atol=1))
report_errors(() -> "a" ≈ "a", () -> (1.0, 2.0) ≈ (1.0, 2.0))

# Roots, exponentials and logarithms
report(sqrt(16), √2, sqrt(2.0f0), sqrt(1 // 4), sqrt(true), sqrt(-0.0), cbrt(-27), ∛8, cbrt(1000))
report(hypot(3, 4), hypot(1, 2, 2), hypot(3.0f0, 4), hypot(Inf, NaN), hypot(3 + 4im, 12), exp(0))
report(exp(1), exp(1.0f0), exp2(10), exp10(3), exp10(-2), near(expm1(1e-10)), log(1), log(ℯ))
report(log(2, 8), log(10, 1000), log(5, 125), log(0), log2(1024), log2(0x08), log10(1000))
report(log10(0.001), near(log1p(1e-10)), log(2), log(10), log2(10), exp(2), exp(-1), exp(0.5))
report(exp(10), log(100), log(3), log10(2))
report_errors(() -> sqrt(-1), () -> sqrt("4"), () -> log(-1), () -> log10(-1), () -> log1p(-2))

# Trigonometry
report(sin(0), sin(π), cos(π), sin(π / 6), cos(π / 3), tan(π / 4), sin(1.0f0), sin(1 // 2), asin(1))
report(acos(0.5), atan(1), atan(1, -1), atan(0, 0), near(sinh(1)), near(cosh(1)), near(tanh(1)))
report(near(asinh(1)), near(acosh(2)), near(atanh(0.5)), atanh(1), near(sec(1)), near(csc(1)))
report(near(cot(1)), cot(0), sind(30), sind(180), cosd(60), cosd(90), tand(45), tand(90), sind(45))
report(near(asind(0.5)), near(acosd(0.5)), atand(1), atand(1, -1), near.(sincos(1)), sinpi(1))
report(sinpi(0.5), cospi(1), cospi(0.5), near(sinpi(1 // 3)), deg2rad(180), rad2deg(π))
report(deg2rad(90.0f0), mod2pi(7), mod2pi(-1.0), sinc(0), angle(-1), sincosd(90))
report_errors(() -> sin(Inf), () -> asin(2), () -> acosh(0))

# Irrational constants
report(π, pi isa Irrational, 2π, π / 2, -π, π^2, ℯ^2, ℯ^0.5, 2^π, π + 1 // 2, π * 1.0f0, Float32(ℯ))
report(float(π), π == π, π == 3.141592653589793, π > 3, π < 22 // 7, max(π, 3), abs(π), sqrt(π))
report(inv(π), π * im, [π, 1], [π], string(π), zero(π), π % 2, 7 ÷ π, mod(7, 2π), isfinite(π))
report(iszero(π), MathConstants.golden + 0, Base.MathConstants.e, π * true, abs2(π), 0:π/2:π)
report(range(0, π; length=3), π^-1, rationalize(π; tol=0.01), convert(Float64, π))
report(hash(π) == hash(π), ℯ^(im * π), ℯ^-1)
report_errors(() -> Int(π))
