using Test

mutable struct Trie{V} <: AbstractDict{String,V}
    value::Union{Some{V},Nothing}
    children::Dict{Char,Trie{V}}
    Trie{V}() where {V} = new(nothing, Dict())
end

function subtrie(t::Trie, prefix)
    for c in prefix
        t = get(t.children, c, nothing)
        t === nothing && break
    end
    t
end

function Base.setindex!(t::Trie{V}, value, key::AbstractString) where {V}
    node = foldl((n, c) -> get!(Trie{V}, n.children, c), key; init=t)
    node.value = Some{V}(value)
    t
end

function Base.get(t::Trie, key, default)
    node = subtrie(t, key)
    isnothing(node) ? default : something(node.value, Some(default))
end

function entries(t::Trie{V}, prefix="", found=Pair{String,V}[]) where {V}
    isnothing(t.value) || push!(found, prefix => something(t.value))
    for (c, child) in sort!(collect(t.children), by=first)
        entries(child, prefix * c, found)
    end
    found
end

Base.length(t::Trie) = length(entries(t))
Base.iterate(t::Trie, left=entries(t)) = isempty(left) ? nothing : (left[1], left[2:end])

counter(items) = mergewith(+, Dict{eltype(items),Int}(), (Dict(x => 1) for x in items)...)
most_common(counts, n) = first(sort(collect(counts); by=p -> (-p.second, p.first)), n)

function anagram_groups(words)
    groups = Dict{Vector{Char},Set{String}}()
    for w in words
        union!(get!(groups, sort([w...]), Set()), [w])
    end
    sort([sort([g...]) for g in values(groups) if length(g) > 1])
end

text = split("the rat saw the tar and the art was raw then the rat ran")
trie = merge!(Trie{Int}(), counter(text))

@testset "trie as a dictionary" begin
    @test trie["the"] == 4
    @test_throws KeyError trie["th"]
    @test haskey(trie, "then") && !haskey(trie, "r")
    @test trie == counter(text)
    @test sum(values(trie)) == length(text)
    @test issorted(keys(trie))
    @test argmax(trie) == "the"
    @test ("rat" => 2) ∈ trie
    @test first.(entries(subtrie(trie, "ra"), "ra")) == ["ran", "rat", "raw"]
end
@testset "counting" begin
    @test most_common(trie, 3) == ["the" => 4, "rat" => 2, "and" => 1]
    @test counter("") == Dict()
    @test anagram_groups(text) == [["art", "rat", "tar"], ["saw", "was"]]
end
display(subtrie(trie, "t"))
println(subtrie(trie, "ra"))
