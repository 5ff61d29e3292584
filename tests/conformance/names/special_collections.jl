# Bit sets, diagonal and reinterpreted arrays, long sorts, and threads.
include("included/report.jl")
using LinearAlgebra
scrambled(n) = [(i * 6364136223846793005 + 1442695040888963407) * i for i in 1:n]
agrees(v; given...) = isequal(sort(v; given...), sort(v; lt = (a, b) -> isless(a, b), given...))
mat() = [1 2 3; 4 5 6]

report(BitSet([70, -3, 1]), BitSet(), collect(BitSet(62:65)), 2.0 in BitSet(2), "a" in BitSet(2))
report(extrema(BitSet([-64, 63, 200])), last(BitSet([1, 127])), delete!(BitSet([1, 200, 999]), 1))
report(pop!(BitSet(1:3)), popfirst!(BitSet(1:3)), BitSet(1:3) ∪ BitSet([100]))
report(BitSet(1:3) ∩ BitSet(2:9), setdiff(BitSet(1:3), 2), symdiff(BitSet(1:3), BitSet(3:4)))
report(BitSet(1:2) == Set(1:2), filter(isodd, BitSet(1:5)), sum(BitSet(1:100)))
report(repr("text/plain", BitSet(1:2)), length(IdSet{Any}([[1], [1]])))
report(push!(empty!(BitSet(500)), -500))
report_errors(() -> pop!(BitSet(), 1), () -> first(BitSet()), () -> push!(BitSet(), 1.0))

report(Diagonal([1, 2]), repr("text/plain", Diagonal([1.5, 20])), repr("text/plain", I(2)), 2I(2))
report(inv(Diagonal([2, 4])), Diagonal([1, 2])^2, Diagonal([1, 2]) + I, Diagonal([1, 2]) * mat())
report([1 2; 3 4] - 2I(2), Matrix(I(2)), det(Diagonal([2, 3])), [mat() I], [I; mat()], rank(mat()))
report(pinv(mat()) * mat() * mat()' ≈ mat()', det(big.([0 2 1; 3 4 1; 5 1 1])), rmul!(mat(), 2))
report(axpy!(2, [1, 2], [1, 1]))
report_result() do
    a = reshape(scrambled(1600), 40, 40)
    a * a == [sum(a[i, :] .* a[:, j]) for i in 1:40, j in 1:40]
end

report(reinterpret(UInt32, UInt8[1, 2, 3, 4]), reinterpret(Int, [1.0]))
report(reinterpret(UInt8, [0x0102 0x0304]), repr("text/plain", reinterpret(Int8, UInt8[255])))
report(insertdims([1, 2]; dims = 1), count!([0, 0], mat() .> 2), any!([false, false], mat() .> 5))
report(permutedims!(zeros(3, 2), mat(), (2, 1)), BitVector([1, 1, 0]) << 1, map(Int8, 1:2))
report(map(Float64, 1:2:5), last((1, 2, 3), 2))
report_result(() -> (v = Int32[0, 0]; reinterpret(UInt8, v)[6] = 255; v))
report_result(() -> (v = zeros(UInt8, 4); reinterpret(Float32, v)[1] = 1; v))
report_errors(() -> reinterpret(UInt16, UInt8[1]))

report(agrees(scrambled(3000)), agrees(scrambled(3000); rev = true))
report(agrees(scrambled(3000); by = x -> x % 7), agrees(scrambled(3000); by = isodd, rev = true))
report(agrees([scrambled(3000) ./ 3; NaN; -0.0; 0.0; -Inf; -NaN]))
report(agrees(Float32.(scrambled(3000)); rev = true), agrees(scrambled(3000) .% Int8))
report(agrees(scrambled(3000) .% UInt), agrees(Char.(mod.(scrambled(3000), 9999))))
report(agrees(Real[scrambled(3000); 0.5]), agrees(scrambled(3000); by = x -> isodd(x) ? x : x / 2))
report(agrees(fill(1, 3000)), agrees(string.(scrambled(3000))))
report(sortperm(scrambled(3000) .% 5; rev = true)[1:5], sort!(view(scrambled(3000), 2:2999))[1:2])
report(length(sort(1:3000; by = _ -> rand())), Base.Order.lt(Base.Order.Reverse, 1, 2))

report(Threads.threadid() >= 1, lock(() -> 1, ReentrantLock()))
report_result() do
    a = Threads.Atomic{Int}(0)
    Threads.@threads for i in 1:9
        Threads.atomic_add!(a, i)
    end
    a[]
end
report_result() do
    a = Threads.Atomic{Float64}(1)
    (Threads.atomic_max!(a, 2.0), Threads.atomic_cas!(a, 2.0, 3.0), a[])
end
report_result() do
    v = zeros(Int, 4)
    Threads.@threads for (i, x) in collect(enumerate(5:8))
        isodd(x) && continue
        v[i] = x
    end
    v
end
report_errors() do
    Threads.@threads for i in 1:1
        error()
    end
end
report_result(() -> (l = Threads.SpinLock(); (trylock(l), trylock(l), islocked(l))))
report_errors(() -> unlock(ReentrantLock()))

report((1, 2.0, 'a') .+ 1, (1, 2) .+ fill(1), ntuple(identity, 20) .* 2, mat()' .+ mat()')
report(mat()' + mat()', [1] .+ [1, 2], vcat(fill(1), [2]), vcat(1:2, "a"), vcat([1], fill(1, 1, 1)))
report_result(() -> (m = mat(); m[:, 1] .= view(m, :, 2) .+ view(m, :, 1); m))
report_result(() -> (m = mat(); view(m, 1, 2:3) .= view(m, 1, 1:2); m))
report_result(() -> (m = [1 2; 3 4]; m .= m'; m))
report_result(() -> (m = mat(); m[1:2, 2:3] .= view(mat(), 1:2, 1:2) .* [1 2]; m))
report_result(() -> (z = fill(0); z .= 3; z))
report_result(() -> (v = [1, 2]; v .= [3; 4;;]; v))
report_result() do
    m = mat()
    @views m[1, :] .+= m[2, end:-1:1]
    m
end
report_result() do
    v = [1, 2]
    @views v[1] += v[end]
    v
end
report_result() do
    f(x) = 2x
    @. f(1:2) + 1
end

