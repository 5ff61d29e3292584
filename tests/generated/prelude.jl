# What every generated program may use. It is run once for many programs.

struct Point{T}
    x::T
    y::Int
end

mutable struct Cell{T}
    value::T
    count::Int
    spare::Union{Nothing,T}
end

Cell(value::T, count) where {T} = Cell{T}(value, count, nothing)

mutable struct Holder{T}
    cell::Cell{T}
    point::Point{T}
    items::Vector{T}
    anything::Any
end

mutable struct Link
    value::Int
    next::Union{Nothing,Link}
end

abstract type Shape end
struct Dot <: Shape end
struct Line <: Shape
    length::Int
end
struct Label <: Shape
    text::String
    width::Float32
end
mutable struct Ring <: Shape
    turns::UInt8
end

measure(::Shape) = 0
measure(line::Line) = line.length
measure(label::Label) = label.width
measure(ring::Ring) = ring.turns += 0x01

struct Oops <: Exception
    code::Int
end

# Conversions that never throw.
wrap(::Type{T}, x::Integer) where {T<:Integer} = x % T
wrap(::Type{T}, x::AbstractFloat) where {T<:Integer} = abs(x) < 1.0f9 ? trunc(Int, x) % T : one(T)
wrap(::Type{T}, x) where {T<:AbstractFloat} = T(x)

# An index of `items`, unless it is empty.
within(items, i) = Int(i % UInt % (length(items) % UInt)) + 1

const KEPT = Ref{Any}(nothing)

@noinline keep(x) = (KEPT[] = x; x)
@noinline bump!(cell::Cell) = cell.count += 1
@noinline bump_kept!() = KEPT[] isa Cell ? bump!(KEPT[]) : 0
@noinline fail_if(test, code) = test ? throw(Oops(code)) : code

scramble(state) = state * 6364136223846793005 + 1442695040888963407
sample(::Type{T}, state) where {T<:Integer} = (state >> (state >>> 58)) % T
sample(::Type{T}, state) where {T<:AbstractFloat} = T(state >> 52) / 8

@noinline function filled(::Type{T}, count, state) where {T}
    items = Vector{T}(undef, count)
    i = 0
    while i < count
        state = scramble(state)
        items[i+=1] = sample(T, state)
    end
    return items
end

# The sign and the payload of a NaN are not specified.
bits(x::Integer) = x % Int
bits(x::AbstractFloat) = x == x ? reinterpret(Int, Float64(x)) : -1

@noinline function digest(items::Array)
    total, i, count = 0, 0, length(items)
    while i < count
        total = total * 1000003 + bits(items[i+=1])
    end
    return total
end

@noinline note(x) = println(typeof(x))
@noinline note(x::Number) = println(typeof(x), ' ', x)
@noinline note(items::Array) = println(length(items), " items ", digest(items))
@noinline note(rows::Vector{<:Vector}) = foreach(note, rows)
@noinline note(x::Oops) = println("Oops ", x.code)
@noinline note(::Function) = println("function")
@noinline note(::SubArray) = println("view")
@noinline note(x::Shape) = println(nameof(typeof(x)), ' ', measure(x))
@noinline note(x::Union{Cell,Point,Holder,Link,Tuple}) = look(x)

# Shows a value without letting it escape.
@inline look(x) = note(x)
@inline look(::Function) = nothing
@inline look(point::Point) = (note(point.x); note(point.y))
@inline look(pair::Tuple) = (note(pair[1]); note(pair[2]))
@inline look(cell::Cell) = (note(cell.value); note(cell.count); note(cell.spare))
@inline look(holder::Holder) = (look(holder.cell); look(holder.point); note(holder.items))
@inline look(link::Link) = (note(link.value); note(link.next === nothing ? 0 : link.next.value))
