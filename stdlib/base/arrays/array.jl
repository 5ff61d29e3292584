# `Array`: construction, literals, conversion, and the element access that compiles to one opcode.

"An `Array` of one dimension, which can grow and shrink."
const Vector{T} = Array{T,1}
"An `Array` of two dimensions, stored column by column."
const Matrix{T} = Array{T,2}
"A `Vector` or a `Matrix`."
const VecOrMat{T} = Union{Vector{T},Matrix{T}}
"A `DenseArray` of one dimension."
const DenseVector{T} = DenseArray{T,1}
"A `DenseArray` of two dimensions."
const DenseMatrix{T} = DenseArray{T,2}
"A `DenseVector` or a `DenseMatrix`."
const DenseVecOrMat{T} = Union{DenseVector{T},DenseMatrix{T}}

"The type of `undef`."
struct UndefInitializer end

"Asks an array's constructor to leave the elements unset."
const undef = UndefInitializer()

Array{T,1}() where {T} = Ops.array_new(Array{T,1}, 0)
Array{T,1}(::UndefInitializer, n::Int) where {T} = Ops.array_new(Array{T,1}, n)
function Array{T,N}(::UndefInitializer, dims...) where {T,N}
    shape = to_shape(dims)
    shape isa Dims{N} || throw(MethodError(Array{T,N}, (undef, dims...)))
    return new_array(T, shape)
end
Array{T}(::UndefInitializer, dims...) where {T} = new_array(T, to_shape(dims))
Array{T}(::UndefInitializer, dims::Dims) where {T} = new_array(T, dims)
Array{T,N}(::Nothing, dims...) where {T,N} = fill!(Array{T,N}(undef, dims...), nothing)
Array{T}(::Nothing, dims...) where {T} = fill!(Array{T}(undef, dims...), nothing)
(Array{T,1} where {T})() = Array{Any,1}()
(Array{T,1} where {T})(::UndefInitializer, n::Integer) = Array{Any,1}(undef, n)
(Array{T,2} where {T})(::UndefInitializer, m::Integer, n::Integer) = Array{Any,2}(undef, m, n)

new_array(::Type{T}, dims::Tuple{Int}) where {T} = Ops.array_new(Array{T,1}, Ops.getfield(dims, 1))
new_array(::Type{T}, dims::Dims{2}) where {T} = Ops.array_new(Array{T,2}, dims[1], dims[2])
new_array(::Type{T}, ::Tuple{}) where {T} = Ops.array_new(Array{T,0})
function new_array(::Type{T}, dims::Dims{3}) where {T}
    return Ops.array_new(Array{T,3}, dims[1], dims[2], dims[3])
end
function new_array(::Type{T}, dims::Dims{N}) where {T,N}
    all(>=(0), dims) || throw(ArgumentError("invalid Array dimensions"))
    count = foldl(checked_mul, dims)
    return Native.array_reshape(Array{T,N}, Ops.array_new(Array{T,1}, count), dims)::Array{T,N}
end

Array{T,N}(a::AbstractArray{S,N}) where {T,N,S} = store_from!(new_array(T, size(a)), 1, a)
Array{T}(a::AbstractArray{S,N}) where {T,N,S} = Array{T,N}(a)
Array(a::AbstractArray{T,N}) where {T,N} = Array{T,N}(a)
(Array{T,1} where {T})(v::AbstractArray{S,1}) where {S} = Array{S,1}(v)
(Array{T,2} where {T})(m::AbstractArray{S,2}) where {S} = Array{S,2}(m)

convert(::Type{A}, a::AbstractArray) where {A<:Array} = a isa A ? a : A(a)::A
function convert(::Type{AbstractArray{T}}, a::AbstractArray) where {T}
    return a isa AbstractArray{T} ? a : copyto!(similar(a, T), a)
end
function convert(::Type{AbstractArray{T,N}}, a::AbstractArray{S,N}) where {T,N,S}
    return convert(AbstractArray{T}, a)
end

function promote_rule(::Type{Array{T,N}}, ::Type{Array{S,N}}) where {T,S,N}
    P = promote_type(T, S)
    return P === T || P === S ? Array{P,N} : typejoin(Array{T,N}, Array{S,N})
end

length(a::Array) = Ops.arraylen(a)
lastindex(a::Array) = Ops.arraylen(a)
isempty(a::Array) = Ops.eq_int(Ops.arraylen(a), 0)
size(v::Vector) = Ops.tuple(Ops.arraylen(v))
size(m::Matrix) = Ops.tuple(Ops.arraysize(m, 1), Ops.arraysize(m, 2))
size(a::Array{T,N}) where {T,N} = ntuple(d -> Ops.arraysize(a, d), Val(N))
size(a::Array, d::Int) = Ops.arraysize(a, d)
eachindex(a::Array) = OneTo(Ops.arraylen(a))
eachindex(v::Vector) = OneTo(Ops.arraylen(v))
sizeof(a::Array{T}) where {T} = length(a) * (isbitstype(T) ? sizeof(T) : sizeof(Int))

getindex(a::Array, i::Int) = Ops.arrayref(a, i)
getindex(m::Matrix, i::Int, j::Int) = Ops.arrayref(m, i, j)
getindex(a::Array{<:Any,3}, i::Int, j::Int, k::Int) = Ops.arrayref(a, i, j, k)

@inline function setindex!(a::Array{T}, x, i::Int) where {T}
    Ops.arrayset(a, Ops.isa(x, T) ? x : convert(T, x), i)
    return a
end
@inline function setindex!(m::Matrix{T}, x, i::Int, j::Int) where {T}
    Ops.arrayset(m, Ops.isa(x, T) ? x : convert(T, x), i, j)
    return m
end
@inline function setindex!(a::Array{T,3}, x, i::Int, j::Int, k::Int) where {T}
    Ops.arrayset(a, Ops.isa(x, T) ? x : convert(T, x), i, j, k)
    return a
end

@inline iterate(a::Array) = Ops.eq_int(Ops.arraylen(a), 0) ? nothing : (Ops.arrayref(a, 1), 2)
@inline function iterate(a::Array, i::Int)
    Ops.ult_int(Ops.sub_int(i, 1), Ops.arraylen(a)) || return nothing
    return (Ops.arrayref(a, i), Ops.add_int(i, 1))
end

function getindex(a::Array{T}, r::UnitRange{Int}) where {T}
    count = length(r)
    count == 0 && return Vector{T}()
    1 <= first(r) && last(r) <= length(a) || throw(BoundsError(a, (r,)))
    return copy_span!(Vector{T}(undef, count), 1, a, first(r), count)
end

copy(a::Array{T}) where {T} = copyto!(new_array(T, size(a)), a)
collect(a::Array) = copy(a)

function copyto!(destination::Array{T}, source::Array{T}) where {T}
    count = length(source)
    count > length(destination) && throw(BoundsError(destination, (1:count,)))
    return count == 0 ? destination : copy_span!(destination, 1, source, 1, count)
end

# The literals `[x, y]` and `T[x, y]`.
vect() = Ops.array_new(Array{Any,1}, 0)
vect(xs::T...) where {T} = vector_of(T, xs)
vect(xs...) = vector_of(promote_each(typeof, xs), xs)
getindex(::Type{T}) where {T} = Ops.array_new(Array{T,1}, 0)
getindex(::Type{T}, xs...) where {T} = vector_of(T, xs)
getindex(::Type{Any}) = Ops.array_new(Array{Any,1}, 0)
getindex(::Type{Any}, @nospecialize(xs...)) = vector_of_any(xs)

function vector_of(::Type{T}, xs::Tuple) where {T}
    v = Ops.array_new(Array{T,1}, Ops.nfields(xs))
    i = 0
    while Ops.slt_int(i, Ops.nfields(xs))
        i = Ops.add_int(i, 1)
        v[i] = Ops.getfield(xs, i)
    end
    return v
end

function vector_of_any(@nospecialize(xs::Tuple))
    v = Ops.array_new(Array{Any,1}, Ops.nfields(xs))
    for i in 1:length(v)
        Ops.arrayset(v, Ops.getfield(xs, i), i)
    end
    return v
end

# The promotion of the types that `f` gives for the elements. Short tuples fold to a constant.
promote_each(f, xs::Tuple{Any}) = f(xs[1])
promote_each(f, xs::NTuple{2,Any}) = promote_type(f(xs[1]), f(xs[2]))
promote_each(f, xs::NTuple{3,Any}) = promote_type(promote_each(f, (xs[1], xs[2])), f(xs[3]))
promote_each(f, xs::NTuple{4,Any}) = promote_type(promote_each(f, front(xs)), f(xs[4]))
function promote_each(f, xs)
    T = Union{}
    for i in 1:length(xs)
        S = f(xs[i])
        if S !== T
            T = promote_type(T, S)
        end
    end
    return T
end

"An array of the given size with `x` itself in every place."
fill(x, dims::Extent...) = fill(x, dims)
fill(x, dims::Tuple) = fill!(new_array(typeof(x), to_shape(dims)), x)

"An array of zeros of the given size, of `Float64` unless a type comes first."
zeros(dims::Union{Extent,Tuple}...) = zeros(Float64, dims...)
function zeros(::Type{T}, dims::Union{Extent,Tuple}...) where {T}
    a = new_array(T, to_shape(dims))
    # New memory is already zero.
    return T === Float64 || T === Int || T === Bool || T === UInt8 ? a : fill!(a, zero(T))
end

"An array of ones of the given size, of `Float64` unless a type comes first."
ones(dims::Union{Extent,Tuple}...) = ones(Float64, dims...)
function ones(::Type{T}, dims::Union{Extent,Tuple}...) where {T}
    return fill!(new_array(T, to_shape(dims)), one(T))
end
