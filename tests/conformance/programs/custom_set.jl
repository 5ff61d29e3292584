# A set of one's own, built on a vector, that extends Base's set functions.
using Test
import Base: ==, copy, in, intersect, intersect!, isempty, issubset, iterate, length, push!, union,
    union!

struct CustomSet{T} <: AbstractSet{T}
    items::Vector{T}
    CustomSet(items::AbstractVector{T}) where {T} = new{T}(unique(items))
end

length(s::CustomSet) = length(s.items)
iterate(s::CustomSet, state...) = iterate(s.items, state...)
in(x, s::CustomSet) = x in s.items
copy(s::CustomSet) = CustomSet(copy(s.items))

function push!(s::CustomSet, x)
    x ∈ s || push!(s.items, x)
    s
end

intersect!(a::CustomSet, b::CustomSet) = (filter!(in(b), a.items); a)
intersect(a::CustomSet, b::CustomSet) = intersect!(copy(a), b)
union(a::CustomSet, b::CustomSet) = union!(copy(a), b)
complement!(a::CustomSet, b::CustomSet) = (filter!(∉(b), a.items); a)
complement(a, b) = complement!(copy(a), b)
disjoint(a, b) = isempty(a ∩ b)

@testset verbose = true "custom set" begin
    @testset "membership" begin
        @test isempty(CustomSet([]))
        @test !isempty(CustomSet([1]))
        @test 1 in CustomSet([1, 2, 3])
        @test 4 ∉ CustomSet([1, 2, 3])
    end
    @testset "comparison" begin
        @test issubset(CustomSet([]), CustomSet([1]))
        @test CustomSet([1, 2]) ⊆ CustomSet([4, 1, 2])
        @test CustomSet([1, 2]) ⊈ CustomSet([1, 3])
        @test CustomSet([1, 2]) == CustomSet([2, 1, 1])
        @test CustomSet([1, 2]) == Set(1:2)
        @test CustomSet([1]) != CustomSet([])
        @test disjoint(CustomSet([1, 2]), CustomSet([3]))
        @test isdisjoint(CustomSet([1, 2]), 3:4)
    end
    @testset "operations" begin
        a, b = CustomSet([1, 2, 3, 4]), CustomSet([3, 2, 5])
        @test a ∩ b == CustomSet([2, 3])
        @test a ∪ b == CustomSet(1:5)
        @test complement(a, b) == CustomSet([1, 4])
        @test setdiff(a, b) == Set([1, 4])
        @test push!(copy(a), 9, 1) == CustomSet([1, 2, 3, 4, 9])
        @test length(a) == 4
    end
end

s = CustomSet([3, 1, 3, 2])
println(s, " ", sum(s), " ", collect(s), " ", eltype(s), " ", sort(collect(filter(isodd, s))))
display(s)
