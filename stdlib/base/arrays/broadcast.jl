# Broadcasting. Dotted calls build a tree of `Broadcasted`, which is then computed one element at
# a time in a single loop, with no array for an inner call.

struct Broadcasted{F,A<:Tuple}
    f::F
    args::A
    Broadcasted(f::F, args::A) where {F,A<:Tuple} = new{F,A}(f, args)
    Broadcasted(::Type{T}, args::A) where {T,A<:Tuple} = new{Type{T},A}(T, args)
end

# An argument that is the same at every position. `T` is `Type{X}` for a type `X`.
struct Constant{T}
    value::T
end

# How a value takes part in a broadcast: as an array or tuple, or as a scalar.
broadcastable(x::Union{AbstractArray,Number,AbstractChar,Tuple,Ref,Broadcasted,Constant}) = x
broadcastable(::Type{T}) where {T} = Constant{Type{T}}(T)
function broadcastable(x::Union{AbstractString,Symbol,Function,Nothing,Pair,Val,IO,Module})
    return Constant(x)
end
broadcastable(x::Union{CartesianIndex,UndefInitializer}) = Constant(x)
broadcastable(x::Union{Regex,RoundingMode,Enum,Some}) = Constant(x)
broadcastable(x::Union{RoundingMode,AbstractPattern,Enum,Some,VersionNumber}) = Constant(x)
function broadcastable(::Union{AbstractDict,NamedTuple})
    throw(ArgumentError("broadcasting over dictionaries and `NamedTuple`s is reserved"))
end
broadcastable(itr) = collect(itr)

@inline broadcasted(f, args...) = Broadcasted(f, map(broadcastable, args))

# `x .^ 2` keeps the meaning of the literal power.
@inline function broadcasted(::typeof(literal_pow), power, x, exponent::Val)
    return broadcasted(y -> literal_pow(power, y, exponent), x)
end

# Shifting, scaling and adding ranges gives ranges.
broadcasted(::typeof(+), r::AbstractRange) = r
broadcasted(::typeof(-), r::AbstractRange{<:Number}) = -r
broadcasted(::typeof(+), r::AbstractRange{<:Number}, x::Number) = shift_range(r, x)
broadcasted(::typeof(+), x::Number, r::AbstractRange{<:Number}) = shift_range(r, x)
broadcasted(::typeof(-), r::AbstractRange{<:Number}, x::Number) = shift_range(r, -x)
broadcasted(::typeof(-), x::Number, r::AbstractRange{<:Number}) = shift_range(-r, x)
broadcasted(::typeof(*), r::AbstractRange{<:Number}, x::Number) = r * x
broadcasted(::typeof(*), x::Number, r::AbstractRange{<:Number}) = x * r
broadcasted(::typeof(/), r::AbstractRange{<:Number}, x::Number) = r / x
function broadcasted(op::Union{typeof(+),typeof(-)}, r::StepRange{Char}, x::Integer)
    return op(first(r), x):step(r):op(last(r), x)
end
function broadcasted(op::Union{typeof(+),typeof(-)}, r::AbstractRange{<:Number},
                     s::AbstractRange{<:Number})
    return length(r) == length(s) ? op(r, s) : Broadcasted(op, (r, s))
end

broadcasted(::typeof(big), r::OrdinalRange{<:Integer}) = map(BigInt, r)

# A block of Cartesian indices moves as a whole.
function broadcasted(op::Union{typeof(+),typeof(-)}, block::CartesianIndices, i::CartesianIndex)
    return CartesianIndices(map((r, shift) -> broadcasted(op, r, shift), block.indices, i.I))
end
broadcasted(::typeof(+), i::CartesianIndex, block::CartesianIndices) = broadcasted(+, block, i)

# The right side of `.&&` and `.||` is computed only where the left does not decide.
andand(x, y) = x && y
oror(x, y) = x || y

"The function that a dotted operator such as `.+` stands for."
struct BroadcastFunction{F} <: Function
    f::F
end
(b::BroadcastFunction)(args...) = broadcast(b.f, args...)

operand_shape(x) = ()
operand_shape(a::AbstractArray) = (refuse_offsets(a); size(a))
operand_shape(t::Tuple) = (length(t),)
@inline operand_shape(b::Broadcasted) = common_shape(b.args)

common_shape(::Tuple{}) = ()
@inline common_shape(args::Tuple) = stretch_shapes(operand_shape(args[1]), common_shape(tail(args)))

stretch_shapes(a::Tuple, ::Tuple{}) = a
stretch_shapes(::Tuple{}, b::Tuple) = b
stretch_shapes(::Tuple{}, ::Tuple{}) = ()
@inline function stretch_shapes(a::Tuple, b::Tuple)
    m, n = a[1], b[1]
    if m != n && m != 1 && n != 1
        throw(DimensionMismatch("arrays could not be broadcast to a common size: a has axes " *
                                "$(OneTo(m)) and b has axes $(OneTo(n))"))
    end
    return (m == 1 ? n : m, stretch_shapes(tail(a), tail(b))...)
end

# Whether `f` holds for some leaf of the tree.
@inline any_operand(f, x) = f(x)
@inline any_operand(f, b::Broadcasted) = any_of_operands(f, b.args)
any_of_operands(f, ::Tuple{}) = false
@inline any_of_operands(f, args::Tuple) = any_operand(f, args[1]) || any_of_operands(f, tail(args))

# Whether an operand is not a scalar, and has another number of dimensions or another size.
has_other_rank(x, dims) = operand_shape(x) !== () && length(operand_shape(x)) != length(dims)
has_other_size(x, dims) = operand_shape(x) !== () && operand_shape(x) !== dims

# The value of an operand at a position. Along an `Int` or a tuple no array is stretched, along a
# `CartesianIndex` any may be, and a `Val` keeps the types of a tuple's elements apart.
operand_at(x, i) = x
operand_at(c::Constant, i) = c.value
operand_at(r::Ref, i) = r[]
operand_at(t::Tuple, i) = t[length(t) == 1 ? 1 : i[1]]
operand_at(t::Tuple, ::Val{I}) where {I} = t[length(t) == 1 ? 1 : I]
operand_at(a::AbstractArray, ::Val) = a[]
@inline operand_at(a::AbstractArray, i::Int) = ndims(a) == 0 ? a[] : a[i]
@inline operand_at(a::AbstractArray, i::Tuple) = ndims(a) == 0 ? a[] : a[i...]
@inline operand_at(a::AbstractArray, i::CartesianIndex) = a[stretched_index(size(a), i.I)...]
@inline function operand_at(b::Broadcasted, i)
    args = b.args
    b.f === andand && return operand_at(args[1], i) && operand_at(args[2], i)
    b.f === oror && return operand_at(args[1], i) || operand_at(args[2], i)
    args isa Tuple{Any} && return b.f(operand_at(args[1], i))
    args isa Tuple{Any,Any} && return b.f(operand_at(args[1], i), operand_at(args[2], i))
    return b.f(operands_at(args, i)...)
end

operands_at(::Tuple{}, i) = ()
@inline operands_at(args::Tuple, i) = (operand_at(args[1], i), operands_at(tail(args), i)...)

stretched_index(::Tuple{}, parts) = ()
@inline function stretched_index(dims::Tuple, parts)
    return (ifelse(dims[1] == 1, 1, extent_at(parts, 1)),
            stretched_index(tail(dims), dims_after(parts, 1))...)
end

# A tuple among the operands if they hold no array with a dimension, which would decide the result.
is_array_operand(x) = x isa AbstractArray && ndims(x) > 0
longest_tuple(x) = ()
longest_tuple(t::Tuple) = t
longest_tuple(b::Broadcasted) = longest_of(map(longest_tuple, b.args))
longest_of(tuples::Tuple{Any}) = tuples[1]
function longest_of(tuples::Tuple)
    other = longest_of(tail(tuples))
    return length(tuples[1]) >= length(other) ? tuples[1] : other
end

materialize(x) = x
@inline function materialize(b::Broadcasted)
    dims = operand_shape(b)
    dims isa Tuple{} && return operand_at(b, 1)
    any_operand(is_array_operand, b) && return compute_array(b, dims)
    any_operand(x -> x isa Tuple{}, b) && return ()
    longest = longest_tuple(b)
    length(longest) > UNROLLED_LENGTH && return ntuple(i -> operand_at(b, i), length(longest))
    return compute_tuple(b, longest)
end

compute_tuple(b, ::Tuple{}) = ()
@inline function compute_tuple(b, remaining::Tuple)
    return (compute_tuple(b, tail(remaining))..., operand_at(b, Val{length(remaining)}()))
end

function compute_array(b, dims)
    T = Ops.return_type(operand_at, Tuple{typeof(b),Int})
    result = Native.is_concrete(T) ? store_all!(new_array(T, dims), b) :
             collect(operand_at(b, i) for i in CartesianIndices(dims))
    return result isa Array{Bool} ? as_bits(result) : result
end

materialize!(destination, x) = materialize!(destination, broadcasted(identity, x))
function materialize!(destination, b::Broadcasted)
    refuse_offsets(destination)
    if !stretches_to(operand_shape(b), size(destination))
        throw(DimensionMismatch("array could not be broadcast to match destination"))
    end
    if any_operand(x -> x isa AbstractArray && x !== destination && mightalias(x, destination), b)
        seldom(store_through_copy!, destination, b)
        return destination
    end
    return store_all!(destination, b)
end

stretches_to(::Tuple{}, dims) = true
@inline function stretches_to(shape::Tuple, dims)
    fits = shape[1] == 1 || shape[1] == extent_at(dims, 1)
    return fits && stretches_to(tail(shape), dims_after(dims, 1))
end

function store_all!(destination, b)
    dims = size(destination)
    if any_operand(x -> has_other_rank(x, dims), b)
        store_by_columns!(CartesianIndex, destination, b)
    elseif any_operand(x -> has_other_size(x, dims), b)
        seldom(store_by_columns!, CartesianIndex, destination, b)
    elseif is_linear(destination) && !any_operand(x -> x isa AbstractArray && !is_linear(x), b)
        for i in 1:length(destination)
            destination[i] = operand_at(b, i)
        end
    else
        store_by_columns!(identity, destination, b)
    end
    return destination
end

# `position` makes of a tuple of indices what the operands are read at.
function store_by_columns!(position, destination, b)
    dims = size(destination)
    for column in CartesianIndices(dims_after(dims, 1)), i in 1:extent_at(dims, 1)
        destination[i, column.I...] = operand_at(b, position((i, column.I...)))
    end
    return destination
end

# An operand overlaps the destination, so nothing is stored until everything has been read.
function store_through_copy!(destination, b)
    copy = store_all!(new_array(eltype(destination), size(destination)), b)
    return store_all!(destination, Broadcasted(identity, (copy,)))
end

# The destination of `a[i...] .= x`.
dotview(collection, indices...) = maybeview(collection, indices...)

"`f` of the elements of the arguments, with scalars and dimensions of size 1 stretched: `f.(x)`."
broadcast(f, args...) = materialize(broadcasted(f, args...))

"Like `broadcast`, into `destination`."
broadcast!(f, destination, args...) = materialize!(destination, broadcasted(f, args...))

module Broadcast

export BroadcastFunction, broadcast, broadcast!, broadcastable, dotview

const BroadcastFunction = Base.BroadcastFunction
const Broadcasted = Base.Broadcasted
const broadcast = Base.broadcast
const broadcast! = Base.broadcast!
const broadcastable = Base.broadcastable
const broadcasted = Base.broadcasted
const dotview = Base.dotview
const materialize = Base.materialize
const materialize! = Base.materialize!

end
