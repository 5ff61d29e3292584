using Test

flatten(x) = [x]
flatten(::Nothing) = []
flatten(xs::Union{AbstractArray,Tuple}) = mapreduce(flatten, vcat, xs; init=[])

@enum Relation EQUAL SUBLIST SUPERLIST UNEQUAL
windows(xs, n) = (view(xs, i:i+n-1) for i in 1:length(xs)-n+1)
function sublist(a, b)
    a == b ? EQUAL : a in windows(b, length(a)) ? SUBLIST :
    b in windows(a, length(b)) ? SUPERLIST : UNEQUAL
end

function run_lengths(xs)
    starts = [1; findall(xs[2:end] .!= xs[1:end-1]) .+ 1]
    collect(zip(xs[starts], diff([starts; length(xs) + 1])))
end

powerset(xs) = [xs[digits(Bool, m; base=2, pad=length(xs))] for m in 0:2^length(xs)-1]

function binarysearch(xs, x; by=identity, lt=<, rev=false)
    searchsorted(xs, x; by, lt, rev)
end

function merge_intervals(ranges)
    reduce(sort(ranges, by=first); init=UnitRange{Int}[]) do merged, r
        if !isempty(merged) && !isdisjoint(merged[end], r)
            r = first(merged[end]):max(last(pop!(merged)), last(r))
        end
        push!(merged, r)
    end
end

function can_chain(stones)
    isempty(stones) && return true
    extend(goal, open, left) = isempty(left) ? goal == open : any(eachindex(left)) do i
        open in left[i] && extend(goal, sum(left[i]) - open, left[eachindex(left) .≠ i])
    end
    extend(stones[1]..., stones[2:end])
end

sum_of_multiples(limit, factors) = sum(∪(Int[], (f:f:limit-1 for f in factors if f > 0)...))
rotate(xs, k) = [xs[k+1:end]; xs[1:k]]
etl(old) = Dict(lowercase(c) => score for (score, letters) in old for c in letters)

@testset "lists" begin
    @test flatten([1, [2, [[3]], nothing], (4, [])]) == 1:4
    @test flatten([nothing]) == []
    @test sublist([], []) == EQUAL
    @test sublist([], [1]) == SUBLIST
    @test sublist([0, 1, 2, 3], [1, 2]) == SUPERLIST
    @test sublist([1, 3], [1, 2, 3]) == UNEQUAL
    @test run_lengths(collect("aabccc")) == [('a', 2), ('b', 1), ('c', 3)]
    @test powerset([:a, :b]) == [[], [:a], [:b], [:a, :b]]
    @test binarysearch([], 1) == 1:0
    @test binarysearch([11, 9, -6, 1], 6; by=abs, rev=true) == 3:3
    @test merge_intervals([8:10, 1:3, 2:6, 9:9]) == [1:6, 8:10]
    @test can_chain([[1, 2], [3, 1], [2, 3]]) && !can_chain([(1, 2), (4, 1), (2, 3)])
    @test sum_of_multiples(20, [3, 5, 0]) == 78
    @test sum_of_multiples(20, []) == 0
    @test rotate(1:5, 2) == circshift(1:5, -2)
    @test etl(Dict(1 => ['A', 'E'], 2 => ['D'])) == Dict('a' => 1, 'e' => 1, 'd' => 2)
end
println(flatten([1, ["a", [2.5]]]), powerset([1, 2]), sublist.([[1], [2]], Ref([1])))
