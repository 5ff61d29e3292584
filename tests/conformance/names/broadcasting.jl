# Dotted calls over arrays, tuples and scalars, and the bit arrays that they give.
include("included/report.jl")
using LinearAlgebra
vect() = [3, 1, 4, 1, 5]
mat() = [1 2 3; 4 5 6]
cube() = reshape(collect(1:12), 2, 3, 2)

report(vect() .+ 1, vect() .> 2, mat() .+ [10, 20], mat() .* [1 2 3], (1:2) .* (1:3)', (1, 2) .+ 1)
report((1, 2) .+ (3, 4), (1, 2) .+ [1, 2], (1,) .+ (1, 2), 1 .+ 2, sqrt.(Int[]), string.(Int[]))
report(Int[] .> 1, [] .+ 1, "a" .* ["b", "c"], uppercase.("ab"), parse.(Int, ["1", "2"]))
report(parse.(Int, split("1 2")), vect() .∈ Ref([1, 4]), vect() .∈ ([1, 4],))
report(in.(vect(), Ref(Set(1))), Float64.(vect()), vect() .^ 2, 2 .^ (0:3), vect() .^ -1)
report(.!(vect() .> 2), .-vect(), (1:3) .+ 1, (1:3) .* 2, (1:3) ./ 2, (1:3) .- (1:3), (1:3) .% 2)
report(('a':'c') .- 'a', 'a' .+ (0:2), ('a':'c') .+ 1, 1 .< vect() .< 5)
report((vect() .> 1) .&& (vect() .< 5), ifelse.(vect() .> 2, "y", 0))
report((x -> x > 2 ? x : nothing).(vect()), (x -> x > 2 ? x : 0.5).(vect()), abs.(Set([-1])))
report((x -> 2x).(x for x in 1:2), first.(collect(Dict(1 => 2))), round.([1.26]; digits = 1))
report(vect() .|> string .|> length, [sin, cos] .|> (f -> f(0)), 0 .|> [sin, cos], vect() .=> 1)
report(tuple.(1:2, "a"), getindex.(Ref(Dict(1 => 2)), [1, 1]), isa.([1, 1.0], Int))
report(convert.(Float64, (1, 2)), fill(1) .+ 1, Ref(1) .+ 1, broadcast(+, 1, [1], [1 2]))
report(broadcast!(-, vect(), vect(), 1), map(.+, [[1]], [[2]]), occursin.(r"a", ["a", "b"]))
report(replace.(["ab"], "a" => "c"), vect() .== nothing, Any[1, 2] .+ 1, Any[1, 2.0] .* 2)
report(cube() .- mat(), collect.(["ab", "c"]), keys(Dict(1 => 2)) .+ 1, zip(1:2, 3:4) .|> sum)
report(() .+ 1, big.(1:2), Int.(collect("ab")), Char.(97:98), vect()' .+ 1)
report(xor.(trues(2), [true, false]), Vector{Int}.([1:2]), identity.(Any[1, 2]), max.(vect(), 2, 3))
report(+(vect(), vect(), vect()), rem.(1:3, 2) .== 0, float.(1:2), (1:2) .+ 0.5, divrem.(7, [2, 3]))
report(lpad.(1:2, 2))
report_result(() -> (v = vect(); v .= 1:5; v))
report_errors(() -> (v = vect(); v .= 1:2))
report_errors(() -> (v = vect(); v ./= 2))
report_result(() -> (m = mat(); m .= [1, 2]; m))
report_result(() -> (m = mat(); m .-= m[:, 1]; m))
report_result(() -> (v = vect(); v .= (1, 2, 3, 4, 5)))
report_result(() -> (v = vect(); v .= view(v, 5:-1:1)))
report_result(() -> begin v = [[1], [2]]; v[1] .= 5; v end)
report_result(() -> (d = Dict(1 => [1]); d[1] .+= 1; d))
report_result() do
    v = vect()
    @. v = 2v + $length(v)
end
report_result() do
    x = 1:3
    @. x^2 + 1 < 6
end
report_errors(() -> (x = 1; x .= 2))
report_errors(() -> (t = (1, 2); t .= 3))
report_result(() -> (v = vect(); v[[1, 1]] .+= 1; v))
report_errors(() -> vect() .+ [1, 2], () -> (1, 2) .+ (1, 2, 3), () -> length.(Dict(1 => 2)))

report(BitVector([1, 0]), BitArray(x > 1 for x in 1:2), BitMatrix([1 0; 0 1]), sum(trues(3)))
report(count(trues(2, 2)), trues(3)[2:3], findall(BitVector([1, 0, 1])), map(!, trues(2)))
report(.~trues(1), Vector(trues(1)), collect(trues(1)), trues(2) == [1, 1], BitVector(undef, 0))
report(BitVector([1, 0, 0]) >> 1, hcat(trues(2), falses(2)), trues(2, 2) * [1, 2], cumsum(trues(2)))
report(sort(BitVector([1, 0])), any(trues(2, 2); dims = 1), filter(!, falses(1)), trues(2)')
report(zero(trues(1)), [trues(1) trues(1); falses(1) falses(1)], BitSet([3, 1]))
report_result(() -> (b = falses(4); b[2:2:end] .= true; b))
