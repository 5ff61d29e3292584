# Rearranged copies, views, slices and Cartesian indices.
include("included/report.jl")
using LinearAlgebra
vect() = [3, 1, 4, 1, 5]
mat() = [1 2 3; 4 5 6]
cube() = reshape(collect(1:12), 2, 3, 2)

report(reverse(vect()), reverse(vect(), 2, 4), reverse(mat()), reverse(mat(); dims = 2))
report(reverse!(mat(); dims = 1), reverse(view(vect(), 1:2)), reverse(trues(1)))
report(circshift(vect(), 2), circshift(vect(), -1), circshift(mat(), (1, 1)), circshift(1:4, 1))
report(circshift!(vect(), 1), circshift(Int[], 1), permutedims(mat()), permutedims(vect()))
report(permutedims(cube(), (3, 1, 2)), permutedims(["a" "b"]), rotl90(mat()), rotr90(mat(), 3))
report(rot180(mat()), invperm([2, 3, 1]), isperm([1, 1]), permute!(vect(), [5, 4, 3, 2, 1]))
report(vec(mat()), reshape(1:6, 2, :), reshape(mat(), (3, 2)), reshape(mat(), :))
report(reshape(1:6, 2, 3)', dropdims(sum(mat(); dims = 1); dims = 1), selectdim(mat(), 2, 1))
report(kron([1, 2], [1, 10]), kron(mat(), [1 1]))
report_result(() -> (v = [1, 2, 3, 4]; m = reshape(v, 2, 2); push!(v, 5); m))
report_result(() -> (v = vec(mat()); push!(v, 1)))
report_errors(() -> reverse!(1:2), () -> reshape(vect(), 2, 2), () -> transpose(["a" "b"])[1])

report(view(vect(), 2:3), view(mat(), 1, :), view(mat(), :, 1:2), view(mat(), [1], [1, 2]))
report(view(vect(), 2), view(view(mat(), :, 2:3), 1, :), view(mat(), 2:3))
report(view(vect(), vect() .> 2), view(1:9, 2:3), parent(view(vect(), 1:2)))
report(copy(view(mat(), :, 1)), view(vect(), 1:2) == [3, 1], view(vect(), :))
report(view(mat(), CartesianIndices((1:1, 1:2))), view(vect(), 5:-1:1)[2:3])
report(view(trues(3), 1:2) .& true)
report_result() do
    v = vect()
    @view v[2:end]
end
report_result() do
    v = vect()
    @views v[1:2] .+ v[end-1:end]
end
report_result() do
    s = "abc"
    @views s[1:2]
end
report_result() do
    s = "abc"
    @view s[2:end]
end
report_result() do
    v = vect()
    @views (v[1], Int[1, 2], (1, 2)[1:1])
end
report_result() do
    m = mat()
    @views m[1, :] .= m[2, :]
    m
end
report_result(() -> (m = mat(); fill!(view(m, :, 2), 0); m))
report_result() do
    v = vect()
    reverse!(@view v[1:3])
    v
end
report_errors(() -> view(vect(), 9:10), () -> push!(view(vect(), 1:2), 1))

report(collect(eachrow(mat())), sum.(eachcol(mat())), map(sum, eachrow(mat())), eachrow(mat())[2])
report(length(eachcol(mat())), [join(r) for r in eachrow(mat())])
report(map(sum, eachslice(cube(); dims = 3)), mapslices(sum, mat(); dims = 1))
report(mapslices(reverse, mat(); dims = 2), mapslices(sum, cube(); dims = [1, 2]))
report(sum(eachcol(mat())), maximum(eachrow(mat())), hcat(eachrow(mat())...))
report(collect.(eachrow(mat())), unique(eachrow([1 2; 1 2])))
report(collect(enumerate(eachcol(mat())))[1][2])
report_result(() -> (m = mat(); foreach(reverse!, eachrow(m)); m))

report(CartesianIndices(mat()), collect(CartesianIndices((2, 2))), CartesianIndices(mat())[4])
report(LinearIndices(mat())[2, 2], LinearIndices(mat())[CartesianIndex(1, 3)])
report(Tuple(CartesianIndex(1, 2)), CartesianIndex(1, 2) + CartesianIndex(1, 1))
report(CartesianIndex(1, 1):CartesianIndex(2, 2), CartesianIndex(0, 1) in CartesianIndices(mat()))
report(CartesianIndex(1, 1) .+ CartesianIndices((-1:1, 0:0)), CartesianIndex.([(1, 2), (3, 4)]))
report(CartesianIndex.(1:2, 3), Tuple.(findall(isodd, mat())), one(CartesianIndex{2}))
report(getindex.(findall(isodd, mat()), 1), CartesianIndices(mat())[:, 1])
report(filter(i -> i[1] == 1, CartesianIndices(mat())), convert(Tuple, CartesianIndex(1, 2)))
report(LinearIndices(mat()), CartesianIndices(mat())[1:2, 2:3])
report(intersect(CartesianIndices((1:2, 1:2)), CartesianIndices((2:3, 2:3))))
report(first(CartesianIndex(1, 2).I), sort([CartesianIndex(2, 1), CartesianIndex(1, 2)]))
report(reverse(CartesianIndices((2, 2))))
report_errors(() -> begin (a, b) = CartesianIndex(1, 2) end)
