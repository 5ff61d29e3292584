# Making arrays: constructors, literals, concatenation and repetition.
include("included/report.jl")
using LinearAlgebra
vect() = [3, 1, 4, 1, 5]
mat() = [1 2 3; 4 5 6]
cube() = reshape(collect(1:12), 2, 3, 2)

report(zeros(2), zeros(Int, 2, 2), zeros((2, 1)), zeros(Bool, 0), zeros(Int, 0, 3), zeros())
report(zeros(Rational{Int}, 2), zeros(ComplexF64, 1), zeros(Int8(2)), zeros(axes(mat())))
report_errors(() -> zeros(-1), () -> zeros(2.0), () -> zeros(String, 2), () -> zeros(mat()))

report(ones(UInt8, 2, 1, 2), fill("a", 2, 2), fill(1.5), fill([1], 2), fill(nothing, 2))
report(fill(Int, 2), fill('x', (1, 2)), trues(2, 2), falses(3), falses(0), trues((1, 2)))

report(Vector{Int}(undef, 0), Vector{String}(undef, 2), Matrix{Any}(undef, 1, 2))
report(Array{Int}(undef, 0, 2, 2), Vector{Union{Nothing,Int}}(nothing, 2), Vector(1:3))
report(Vector{Float64}(1:2), Array(mat()'), Matrix{Float32}(mat()), Vector(), Vector{Char}("abc"))
report(Vector{UInt8}("abc"), Vector{Int}(undef, (0,)), Array{Int,2}(undef, (0, 0)))
report(Array{Int}(undef, UInt8(0)))
report_errors(() -> Vector{Int}([1.5]), () -> Vector{Int}(3), () -> Vector{Int}((1, 2)))
report_errors(() -> Matrix{Int}(undef, 0))

report([1, 2.5], [1, "a"], [1, nothing], [[1], [2.0]], [(1, 2), (1.0, 2)], [(1, "a"), (2, nothing)])
report([1 => 2, 1.5 => 3], [1:2, 3:4], [1:2, [3]], [1:2, 1:2:5], [[], [1]], [Int, Float64])
report([sin, cos], ['a', "b"], [true, 2], [1//2, 1], [0x01, 1], [Set([1]), Set(["a"])])
report([(a=1,), (a=2.0,)], [(1,), (1, 2)], [Dict(1=>2), Dict(1=>2.0)], [[1 2], [1]])
report(["a", SubString("ab", 1, 1)], [π, 1], [[1], Int[], [nothing]], [Int], [trues(1), [false]])

report([1:2; 5], [vect(); 1.5], [mat(); mat()], [mat() mat()], [1:2 3:4], ["a" "b"; "c" "d"])
report(['a' 'b'], [mat() [7, 8]; 1 2 3 4], [1; 2;; 3; 4], [1 2;;; 3 4], [1;;], Float64[1 2; 3 4])
report(Any[1; "a"], ["a"; ["b"]], [(1, 2); (3, 4)], [[]; 1], [Int[]; Int[]], [trues(1); false])
report([true; falses(1)], [1 2.0; 3 4], [vect()'; vect()'], [zeros(2, 2) I], [nothing 1], Int[;])
report_errors(() -> [1 2; 3], () -> [[1, 2] [3]])

report(vcat(), hcat(), vcat(1), hcat(1:2), vcat([[1], [2, 3]]...), hcat([[1, 2], [3, 4]]...))
report(vcat("a", "b"), vcat(Set([1]), 2), reduce(vcat, [[1], [2]]), reduce(hcat, [[1, 2], [3, 4]]))
report(reduce(vcat, [[1], [2]]; init = Int[]), reduce(vcat, [1, 2]))
report(mapreduce(permutedims, vcat, [[1, 2], [3, 4]]), mapreduce(collect, hcat, ["ab", "cd"]))
report(reduce(vcat, (i:3 for i in 1:2)), reduce(hcat, [[1, 2]]), foldl(hcat, [[1, 2]]))
report(vcat(trues(1), [true]), vcat(view(vect(), 1:2), 1:2), hcat(cube(), cube()))
report(vcat([fill(i, 2) for i in 1:40]...))
report_errors(() -> vcat(mat(), [1 2]), () -> reduce(vcat, Vector{Int}[]))

report(cat(mat(), mat(); dims = 3), cat([1], [2]; dims = (1, 2)), cat(1, 2; dims = 2))
report(hvcat((2, 2), 1, 2, 3, 4), hvcat(2, 1:4...), stack([[1, 2], [3, 4]]))
report(stack([[1, 2], [3, 4]]; dims = 1), stack(["ab", "cd"]), stack(x -> (x, 2x), 1:2))
report(stack(eachrow(mat())))
report_errors(() -> stack([[1], [1, 2]]), () -> stack(Vector{Int}[]))

report(repeat([1, 2], 2), repeat([1, 2], 1, 2), repeat(1:2; inner = 2))
report(repeat(mat(); inner = (1, 2), outer = (2, 1)), repeat([1], 0), repeat([1, 2]; outer = [2]))
report(repeat(trues(1), 2), repeat([1 2], 2))
report_errors(() -> repeat([1], -1))
