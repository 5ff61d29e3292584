using Test

"""
    CircularBuffer{T}(capacity)

A vector of bounded length that can drop its oldest element to make room.
"""
mutable struct CircularBuffer{T} <: AbstractVector{T}
    data::Vector{T}
    head::Int
    len::Int

    function CircularBuffer{T}(capacity::Integer) where {T}
        capacity > 0 || throw(ArgumentError("capacity must be positive"))
        new{T}(Vector{T}(undef, capacity), 1, 0)
    end
end

capacity(cb::CircularBuffer) = length(cb.data)
isfull(cb::CircularBuffer) = cb.len == capacity(cb)
slot(cb, i) = mod1(cb.head + i - 1, capacity(cb))

Base.size(cb::CircularBuffer) = (cb.len,)
Base.IndexStyle(::Type{<:CircularBuffer}) = IndexLinear()
Base.empty!(cb::CircularBuffer) = (cb.len = 0; cb)

Base.@propagate_inbounds function Base.getindex(cb::CircularBuffer, i::Int)
    @boundscheck checkbounds(cb, i)
    @inbounds cb.data[slot(cb, i)]
end

@inline function Base.setindex!(cb::CircularBuffer, x, i::Int)
    @boundscheck 1 ≤ i ≤ length(cb) || throw(BoundsError(cb, i))
    cb.data[slot(cb, i)] = x
end

function Base.push!(cb::CircularBuffer, item; overwrite::Bool=false)
    if isfull(cb)
        overwrite || throw(BoundsError(cb, cb.len + 1))
        popfirst!(cb)
    end
    cb.len += 1
    cb[end] = item
    return cb
end

function Base.popfirst!(cb::CircularBuffer)
    item = first(cb)
    cb.head, cb.len = slot(cb, 2), cb.len - 1
    item
end

Base.append!(cb::CircularBuffer, items; overwrite=false) =
    foldl((buffer, x) -> push!(buffer, x; overwrite), items, init=cb)

@testset "reading and writing" begin
    cb = CircularBuffer{Int}(3)
    @test_throws BoundsError popfirst!(cb)
    @test_throws BoundsError last(cb)
    @test push!(cb, 1, 2) === cb
    @test popfirst!(cb) == 1
    push!(cb, 3); push!(cb, 4)
    @test_throws BoundsError push!(cb, 5)
    @test push!(cb, 5; overwrite=true) == [3, 4, 5]
    @test_throws InexactError cb[1] = 0.5
    @test isempty(empty!(cb))
end

@testset "as a vector of $T" for T in (Int, Float64)
    cb = append!(CircularBuffer{T}(4), 1:6, overwrite=true)
    @test eltype(cb) == T
    @test collect(cb) == cb[:] == convert(Array, cb) == 3:6
    @test cb[[1, end]] == [3, 6]
    @test reverse(cb) .- cb == [3, 1, -1, -3]
    @test sort!(cb; rev=true)[2:3] == [5, 4]
    @test (sum(cb), argmin(cb), findfirst(<(5), cb)) == (18, 4, 3)
end

words = append!(CircularBuffer{String}(2), split("to be or not"); overwrite=true)
println(words)
display(words)
