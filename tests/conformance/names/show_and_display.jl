# Collections on one line and in their text/plain form, cyclic ones too.
include("included/report.jl")
plain(x) = Symbol(repr("text/plain", x))
limited(x) = sprint(show, "text/plain", x; context = (:limit => true, :displaysize => (10, 40)))
struct Point{T}
    x::T
    y::T
end
mutable struct Node
    value::Int
    next::Union{Nothing,Node}
end
struct Card
    rank::Int
end
Base.show(io::IO, c::Card) = print(io, "<", c.rank, ">")
Base.show(io::IO, ::MIME"text/plain", c::Card) = print(io, "card ", c.rank)
shown(x) = repr("text/plain", x)
nested(n) = foldl((inner, _) -> Any[inner], 1:n; init = Any[])
cyclic() = (v = Any[1]; push!(v, v); v)
ring() = (n = Node(1, nothing); n.next = Node(2, n); n)
chain(n) = foldl((next, i) -> Node(i, next), 1:n; init = nothing)

report([Point(1, 2)], Any[Point(1.0, 2.0), nothing], (Card(1), [Card(2)]))
report(Dict(Card(1) => [Card(2)]), Set([Card(1)]), [0x01 => 1f0], [[true], [false]], [(true, 0x01)])
report([Int8[1]], Any[Int8[1], true, 1f0], [1f0, 2f0], [1//2], [1.0im], [Symbol("a b")])
report([nothing, nothing], [Int[], [1]], [String[]], Dict(1 => Int[]), Dict(1 => true))
report(Dict{Int,Any}(1 => true), [Dict{Int,Int}()], [Set{Int}()], [Set([true])], ([], Int[], ()))
report([1:2 => 3], (1 => 2) => (3 => 4), Pair{Any,Any}(1, 2), Pair{Any,Any}[1 => 2])
report([(a = 1, b = [1.5])], [1/3 2; 3 4], [[1/3]], split("a b"), [split("a b")])
report(Dict("a" => split("a b")), [big(1)], Ref(1), [Some(1)], [Val(1)], [+, -])
report([CartesianIndex(1, 2)], Union{Int,String}[1, "a"], Union{Nothing,Bool}[true, nothing])
report([[1 2; 3 4]], zeros(Int, 1, 1, 1), zeros(Int, 2, 1), reshape(1:8, 2, 1, 2, 2))
report(string([1.0, 2.5], ['a'], ("b",)), "$(Any["a", 'b', :c])")
report(sprint(print, [1/3]; context = :compact => true))
report(repr(collect(1:50); context = :limit => true))
report(repr(zeros(Int, 9, 9); context = :limit => true), Point([1], [2]), Point{Any}(true, [true]))
report(Point(0x01, 0x02), [[Card(1)]], [r"a"], [(1, nothing)], Tuple{Int,Any}[(1, 2)], [1:2:3])
report(['a':'c'], undef, view([1, 2], 1:1) => 1, [typemax(Int), -1], Vector{Vector{Int}}(undef, 1))
report(summary([1 2]), summary(1:3), summary(Dict()), Dict(:a => (x = 1,)), Dict(1 => 1.5f0))
report(Set(Any[1]), Set([0x01]), [Int32(1) => 2], Dict(Int32(1) => 2), Dict(1 => Set([1])))

report(shown([1, 22]), shown([1.5, 22.25]), shown([1/3 2; -3 4e10]), shown(["a" "bcd"; "ef" "g"]))
report(shown(Any[1, "a", 2.5, nothing]), shown(Any[1 "a"; 2.5 :b]), shown(['a', 'b']))
report(shown(['a' 'b']), shown([[1, 2], Int[]]), shown([[1 2]]), shown([true, false]))
report(shown(trues(2, 2)), shown(Int[]), shown(zeros(0, 2)), shown(fill(1)))
report(shown(zeros(Int, 1, 2, 2)), shown([1//2, 10//3]), shown([1 + 2im, 10 - 20im]))
report(shown([1.5im 2]), shown([1 => 2, 10 => 20]), shown([(1, 2), (10, 20)]), shown([0x01, 0x10]))
report(shown([1f0, 2.5f0]), shown([Card(1)]), shown([Card(1) Card(22)]), shown([Point(1, 2)]))
report(shown([NaN, -Inf, 1.0]), shown([nothing, 1]), shown([big(10)^20, 1]), shown([1, 2]'))
report(shown(view([1 2; 3 4], 1, :)), shown(reshape(1:4, 2, 2)), shown(1:3))
report(shown(CartesianIndices((1, 2))), shown(LinearIndices((1, 2))))
report(shown(Vector{String}(undef, 1)), shown(Dict(1 => [1/3])), shown(Dict("a" => Card(1))))
report(shown(Dict()), shown(Set(["a"])), shown(Set()), shown(keys(Dict(1 => 2))))
report(shown(values(Dict(1 => 2))), shown(pairs([5])), shown((1, "a")), shown("a"), shown(:a => 1))
report(shown([Int, String]), shown(split("a b")), shown([Set([1])]), shown([Dict(1 => 2)]))
report(shown([(a = 1,)]), shown([1e-9 1e9]), shown([1:2]), shown([1:2 3:4] .> 2))
report(shown(Vector{Int}), shown(nothing), shown(zip(1:2, 1:2)), limited(collect(1:100)))
report(limited(ones(2, 30)), limited(Dict(1 => "x"^90)), limited([collect(1:100)]))
report(limited(Set(["y"^90])), limited(zeros(Int, 1, 1, 20)))
report(sprint(Base.print_matrix, [1 20; 3 4]))

report(cyclic(), ring(), nested(3), nested(1000) == nested(1000), length(repr(nested(500))))
report(deepcopy(chain(1000)).value, length(repr(chain(300))))
report_result(() -> (c = deepcopy(ring()); c.next.next === c))
report_result(() -> (c = deepcopy(cyclic()); c[2] === c))
report_errors(() -> cyclic() == cyclic(), () -> hash(cyclic()))
report_errors(() -> nested(1_000_000) == nested(1_000_000), () -> hash(nested(1_000_000)) isa UInt)
