using Test

mutable struct Node{T}
    value::T
    prev::Node{T}
    next::Node{T}
    function Node{T}() where T
        node = new{T}()
        node.prev = node.next = node
    end
    Node{T}(value, prev, next) where T = new(value, prev, next)
end

mutable struct Deque{T}
    const sentinel::Node{T}
    count::Int
end
Deque{T}() where T = Deque(Node{T}(), 0)
Deque(items) = push!(Deque{eltype(items)}(), items...)

function link!(d::Deque{T}, after, value) where T
    after.next = after.next.prev = Node{T}(value, after, after.next)
    d.count += 1
    d
end

function unlink!(d::Deque, node)
    isempty(d) && throw(ArgumentError("deque must be non-empty"))
    node.prev.next, node.next.prev = node.next, node.prev
    d.count -= 1
    node.value
end

Base.push!(d::Deque, x) = link!(d, d.sentinel.prev, x)
Base.pushfirst!(d::Deque, x) = link!(d, d.sentinel, x)
Base.pop!(d::Deque) = unlink!(d, d.sentinel.prev)
Base.popfirst!(d::Deque) = unlink!(d, d.sentinel.next)
Base.length(d::Deque) = d.count
Base.eltype(::Type{Deque{T}}) where T = T
Base.iterate(d::Deque, n=d.sentinel.next) = n === d.sentinel ? nothing : (n.value, n.next)
Base.iterate(r::Iterators.Reverse{<:Deque}, n=r.itr.sentinel.prev) =
    n === r.itr.sentinel ? nothing : (n.value, n.prev)
Base.:(==)(a::Deque, b::Deque) = length(a) == length(b) && all(splat(==), zip(a, b))
Base.show(io::IO, d::Deque) = (print(io, "⟨"); join(io, d, " ⇄ "); print(io, "⟩"))

function josephus(n, k)
    circle = Deque(1:n)
    map(1:n) do _
        for _ in 2:k
            push!(circle, popfirst!(circle))
        end
        popfirst!(circle)
    end
end

@testset "deque" begin
    d = Deque([2, 3])
    @test collect(pushfirst!(d, 0, 1)) == 0:3
    @test (first(d), maximum(d), 2 in d, sum(abs2, d)) == (0, 3, true, 14)
    @test foldr(-, d) == -2
    @test d .^ 2 == [0, 1, 4, 9]
    twin = deepcopy(d)
    @test twin == d && twin.sentinel !== d.sentinel
    @test pop!(twin) == 3 && length(d) == 4
    a, b, others... = d
    @test (a, b, collect(others)) == (0, 1, [2, 3])
    @test_throws ArgumentError pop!(Deque{Int}())
    @test_throws UndefRefError Deque{String}().sentinel.value
    @test josephus(7, 3) == [3, 6, 2, 7, 5, 1, 4]
end
println(Deque("abc"), " ", [Deque((1.5,))], " ", Dict(:d => Deque(1:2)))
