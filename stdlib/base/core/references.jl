# Containers of exactly one value: `Ref`, which can be changed, and `Some`, which marks presence.

"`Ref(x)` is a mutable cell that is read as `r[]`. Broadcasting treats it as a scalar."
abstract type Ref{T} end

mutable struct RefValue{T} <: Ref{T}
    x::T
    RefValue{T}() where {T} = new{T}()
    RefValue{T}(x) where {T} = new{T}(x)
end

RefValue(x) = Ops.new(RefValue{Ops.typeof(x)}, x)
Ref(x) = Ops.new(RefValue{Ops.typeof(x)}, x)
Ref{T}() where {T} = RefValue{T}()
Ref{T}(x) where {T} = RefValue{T}(x)
convert(::Type{Ref{T}}, x) where {T} = x isa Ref{T} ? x : RefValue{T}(x)

getindex(cell::RefValue) = Ops.getfield(cell, 1)
setindex!(cell::RefValue, value) = (cell.x = value; cell)
isassigned(cell::RefValue) = Ops.isdefined(cell, 1)
eltype(::Type{<:Ref{T}}) where {T} = T
length(::Ref) = 1
size(::Ref) = ()
axes(::Ref) = ()
ndims(::Ref) = 0
isempty(::Ref) = false
iterate(cell::Ref) = (cell[], nothing)
iterate(::Ref, state) = nothing

"`Some(x)` tells a present value, even `nothing`, from an absent one."
struct Some{T}
    value::T
end

convert(::Type{Some{T}}, x::Some) where {T} = Some{T}(x.value)

"The first argument that is not `nothing`, taken out of its `Some` if it has one."
something() = throw(ArgumentError("No value arguments present"))
something(x, others...) = x
something(x::Some, others...) = x.value
something(::Nothing, others...) = something(others...)

"The first argument that is not `missing`, which no value of the subset is."
coalesce(x, others...) = x

notnothing(x) = x === nothing ? throw(ArgumentError("nothing passed to notnothing")) : x
