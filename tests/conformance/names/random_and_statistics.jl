# `Random` and `Statistics`.
include("included/report.jl")
using Random, Statistics

# The sequence is not Julia's, so only types, shapes and bounds are shown.
report(0 ≤ rand() < 1, rand(5:5), rand(Int8) isa Int8, rand(Bool) isa Bool)
report(rand(Float32) isa Float32, rand(['a']), rand("é"), rand((7,)), rand(Set([1])))
report(rand(Dict(1 => 2)), rand('a':'a', 2), rand(2:2:2, 1, 2), rand(1:1, (1, 2)), size(rand(2, 3)))
report(typeof(rand(UInt8, 2)), typeof(rand(3)), rand(0), rand(1.0:1.0), rand(big(3):big(3)))
report(rand(0x01:0x01), rand(ComplexF64) isa ComplexF64, rand(keys(Dict(1 => 2))))
report(rand(values(Dict(1 => 2))), size(rand(Float64, (2, 2))), randn() isa Float64)
report(size(randn(2, 2)), typeof(randn(Float32, 2)), rand(Xoshiro(1), 3) == rand(Xoshiro(1), 3))
report(rand(MersenneTwister(1), 1:9, 3) == rand(MersenneTwister(1), 1:9, 3))
report((Random.seed!(7); a = rand(); Random.seed!(7); a == rand()), sort(shuffle(1:4)))
report(sort(shuffle!([2, 1])), shuffle(Int[]), sort(randperm(4)))
report(sort(shuffle(Xoshiro(2), 'a':'c')), length(randstring()), length(randstring(5)))
report(randstring('a':'a', 3), randstring("b"), rand!([0, 0], 4:4))
report(Random.default_rng() isa AbstractRNG, rand(Random.GLOBAL_RNG, 1:1))
report(abs(mean(rand(Xoshiro(3), 10^4)) - 0.5) < 0.02, abs(std(randn(Xoshiro(3), 10^4)) - 1) < 0.05)
report_errors(() -> rand(1:0), () -> rand(Int[]), () -> rand(1.5), () -> shuffle("ab"))
report_errors(() -> rand(-1), () -> rand(String))

# Statistics
report(mean([1, 2, 4]), mean(1:4), mean((1, 2)), mean(abs, [-1, 3]), mean(x^2 for x in 1:3))
report(mean([1 // 2, 1 // 3]), mean(Float32[1, 2]), mean([true, false]), mean(Int[]))
report(mean([1 2; 3 4]; dims=1), mean([[1, 2], [3, 4]]), mean([1 + im, 2]), mean(Set([1, 2])))
report(mean(values(Dict(1 => 2))), mean(Any[1, 2.5]), mean(5), var([1, 2, 4]))
report(var([1, 2, 4]; corrected=false), var([1, 2]; mean=0), var([1]), var(Float64[]), var(1:4))
report(var([1 2; 3 5]; dims=2), std([2, 4, 4, 4, 5, 5, 7, 9]), std((1, 3)), std([1 2; 3 5]; dims=1))
report(median([3, 1, 2]), median([1, 2, 3, 4]), median(1:4), median([1, NaN]), median((1, 5, 2)))
report(median([1 // 2, 1 // 3]), quantile([1, 2, 3, 4], 0.25), quantile(1:5, [0.1, 0.9]))
report(quantile([1, 2], (0, 1)), round(cor([1, 2, 3], [2, 4, 7]); digits=12))
report(cov([1, 2, 3], [2, 4, 7]), middle(1, 2))
report_errors(() -> mean([]), () -> median(Int[]), () -> quantile([1], 2), () -> cor([1, 2], [1]))
