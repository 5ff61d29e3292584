# Arithmetic on whole arrays, and the names of `LinearAlgebra`.
include("included/report.jl")
using LinearAlgebra
vect() = [3, 1, 4, 1, 5]
mat() = [1 2 3; 4 5 6]

report(vect() + vect(), 2vect(), vect() / 2, -mat(), vect()' * vect(), vect() * vect()')
report(mat() * mat()', mat() * [1, 1, 1], [1 1; 1 0]^10, [1 1; 1 0]^0, [1.0 1; 1 0]^-1)
report(inv([1 2; 3 4]) ≈ [-2 1; 1.5 -0.5], [2 0; 0 4] \ [1, 1], inv([1//1 2; 3 4]), det([1 2; 3 4]))
report(det([1//2 1; 1 1]), det(big.([1 2; 3 4])), dot(vect(), vect()), (1, 2) ⋅ (3, 4))
report([1, 0, 0] × [0, 1, 0], norm([3, 4]), norm((3, 4), 1), norm(mat(), Inf), norm(Int[]))
report(normalize([3, 4]), tr([1 2; 3 4]), diag(mat()), diagm([1, 2]), [1 2; 3 4] - 2I)
report(Matrix(I, 2, 2), Matrix{Float64}(I, 2, 3), I, I(2), Diagonal([1, 2]) * [1 2; 3 4])
report(rank([1 2; 2 4]), triu(mat()), vect()', transpose(mat()), [1im 2]', vect() ≈ vect() .+ 1e-12)
report(isapprox([1.0], [1.1]; atol = 0.2), (1:3) + vect()[1:3], [[1], [2]] + [[1], [2]])
report(zero(mat()), one([1 2; 3 4]), vect() // 2, trues(2) + trues(2), vect() < vect())
report([1, 2] <= [1, 3], mat() == mat()'', [1, 2] == [1 2], [1, 2] == 1:2, isequal([NaN], [NaN]))
report(hash([1, 2]) == hash(1:2), max([1, 2], [1, 3]), float(1:2))
report(round.(Int, [1 1; 1 2; 1 3] \ [1, 2, 3]), big.([1 1; 1 0])^100, 2 * mat() * [1, 1, 1])
report(clamp!(vect(), 2, 4), convert(Vector{Float64}, vect()), convert(Array{Float64}, mat()))
report(convert(Vector, 1:2), reinterpret(UInt8, Int16[1, 2]), deepcopy([[1], [2]]))
report(issymmetric([1 2; 2 1]))
report_errors(() -> vect() + [1], () -> vect() + 1, () -> vect() * vect(), () -> mat() * mat())
report_errors(() -> inv([1 2; 2 4]), () -> [1 2; 2 4] \ [1, 2], () -> [1.0] ≈ [1.0, 2.0])
report_errors(() -> vect() ÷ 2, () -> abs(vect()), () -> sqrt(vect()))
report_errors(() -> convert(Matrix{Int}, vect()))
