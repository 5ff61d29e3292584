# Reductions. All are one left fold, which also settles empty input.

# Stands for an `init` keyword that was not given.
struct NoInit end

function fold(f, op, init, itr)
    total = init
    for x in itr
        total = op(total, f(x))
    end
    return total
end

function fold(f, op, ::NoInit, itr)
    next = iterate(itr)
    next === nothing && return fold_empty(f, op, itr)
    total = reduce_first(op, f(next[1]))
    next = iterate(itr, next[2])
    while next !== nothing
        total = op(total, f(next[1]))
        next = iterate(itr, next[2])
    end
    return total
end

reduce_over(f, op, init, itr, ::Colon) = fold(f, op, init, itr)
reduce_over(f, op, init, a, dims) = map_blocks(block -> fold_block(f, op, init, block), a, dims)

# Along dimensions, an empty sum or product has the type of the results of `f`.
function fold_block(f, op, init, block)
    if init isa NoInit && (op === add_sum || op === mul_prod) && isempty(block)
        return reduce_empty(op, Ops.return_type(f, Tuple{eltype(block)}))
    end
    return fold(f, op, init, block)
end

# `f` of each view of `a` that spans `dims`, in an array that has size 1 along those.
function map_blocks(f, a::AbstractArray{T,N}, dims) where {T,N}
    all(>(0), dims) || throw(ArgumentError("region dimension(s) must be ≥ 1, got $(minimum(dims))"))
    outer = ntuple(d -> d in dims ? 1 : size(a, d), Val(N))
    extent = ntuple(d -> d in dims ? size(a, d) : 1, Val(N))
    block(corner) = view(a, map((i, n) -> i:i+n-1, corner.I, extent)...)
    return in_kind_of(a, [f(block(corner)) for corner in CartesianIndices(outer)])
end

# `sum` and `prod` widen small integers, where `reduce` with `+` or `*` does not.
word_sized(x) = x
word_sized(x::Union{Int8,Int16,Int32}) = Int(x)
word_sized(x::Union{UInt8,UInt16,UInt32}) = UInt(x)
add_sum(x, y) = word_sized(x) + word_sized(y)
mul_prod(x, y) = word_sized(x) * word_sized(y)

# The reduction of one element.
reduce_first(op, x) = x
reduce_first(::typeof(+), x::Bool) = Int(x)
reduce_first(::typeof(*), x::AbstractChar) = string(x)
reduce_first(::typeof(add_sum), x) = x isa Bool ? Int(x) : word_sized(x)
reduce_first(::typeof(mul_prod), x) = x isa AbstractChar ? string(x) : word_sized(x)

function empty_reduction_error()
    return ArgumentError("reducing over an empty collection is not allowed; consider supplying " *
                         "`init` to the reducer")
end

function fold_empty(f, op, itr)
    itr isa Filter && return fold_empty(f, op, itr.itr)
    itr isa Generator && f === identity && return fold_empty(itr.f, op, itr.iter)
    if IteratorEltype(itr) isa HasEltype && !(itr isa Flatten) && eltype(itr) !== Union{}
        f === identity && return reduce_empty(op, eltype(itr))
        if f === abs || f === abs2
            return f(op === max ? zero(eltype(itr)) : reduce_empty(op, eltype(itr)))
        end
    end
    throw(empty_reduction_error())
end

function reduce_empty(op, ::Type{T}) where {T}
    (op === (+) || op === add_sum) && return reduce_first(op, zero(T))
    (op === (*) || op === mul_prod) && return T <: AbstractChar ? "" : reduce_first(op, one(T))
    T === Bool && op === (&) && return true
    T === Bool && (op === (|) || op === xor) && return false
    throw(empty_reduction_error())
end

# A longer float sum is halved, which keeps the rounding error logarithmic in the length.
const LONGEST_SUM_BLOCK = 1024

function fold(f, ::typeof(add_sum), ::NoInit, a::AbstractArray{<:AbstractFloat})
    return isempty(a) ? fold_empty(f, add_sum, a) : sum_span(f, a, 1, length(a))
end

function sum_span(f, a, low::Int, high::Int)
    if high - low >= LONGEST_SUM_BLOCK
        middle = (low + high) >>> 1
        return add_sum(sum_span(f, a, low, middle), sum_span(f, a, middle + 1, high))
    end
    total = reduce_first(add_sum, f(a[low]))
    @simd for i in low+1:high
        total = add_sum(total, f(a[i]))
    end
    return total
end

# The order of floats is that of these integers, which a vectorised loop can compare. The mapping
# is its own inverse.
ordered_bits(bits) = xor(bits, (bits >> (8 * sizeof(bits) - 1)) >>> 1)

function fold(::typeof(identity), op::Union{typeof(max),typeof(min)}, ::NoInit,
              a::Array{T}) where {T<:IEEEFloat}
    isempty(a) && throw(empty_reduction_error())
    Bits = T === Float64 ? Int64 : Int32
    best, nans = ordered_bits(reinterpret(Bits, a[1])), zero(Bits)
    for i in 1:length(a)
        best = op(best, ordered_bits(reinterpret(Bits, a[i])))
        nans |= isnan(a[i]) % Bits
    end
    return nans == 0 ? reinterpret(T, ordered_bits(best)) : T(NaN)
end

"Combines the results of `f` on the elements with `op`, from `init` and along `dims` if given."
mapreduce(f, op, itr; dims = :, init = NoInit()) = reduce_over(f, op, init, itr, dims)
function mapreduce(f, op, itr, others...; keywords...)
    are_arrays = (itr, others...) isa Tuple{Vararg{AbstractArray}}
    return reduce(op, (are_arrays ? map : Generator)(f, itr, others...); keywords...)
end

"Combines the elements with the associative `op`, from `init` and along `dims` if given."
reduce(op, itr; dims = :, init = NoInit()) = reduce_over(identity, op, init, itr, dims)

"Combines the results of `f` on the elements with `op`, from the left."
mapfoldl(f, op, itr; init = NoInit()) = fold(f, op, init, itr)

"Combines the elements with `op`, from the left."
foldl(op, itr; init = NoInit()) = fold(identity, op, init, itr)

"Combines the results of `f` on the elements with `op`, from the right."
function mapfoldr(f, op, itr; init = NoInit())
    isempty(itr) && return fold(f, op, init, itr)
    return fold(f, (total, x) -> op(x, total), init, Iterators.reverse(itr))
end

"Combines the elements with `op`, from the right."
foldr(op, itr; init = NoInit()) = mapfoldr(identity, op, itr; init)

"The sum of the elements, or of the results of `f` on them. Small integers are widened."
sum(itr; dims = :, init = NoInit()) = reduce_over(identity, add_sum, init, itr, dims)
sum(f, itr; dims = :, init = NoInit()) = reduce_over(f, add_sum, init, itr, dims)

"The product of the elements, or of the results of `f` on them. Small integers are widened."
prod(itr; dims = :, init = NoInit()) = reduce_over(identity, mul_prod, init, itr, dims)
prod(f, itr; dims = :, init = NoInit()) = reduce_over(f, mul_prod, init, itr, dims)

"The greatest element, or the greatest result of `f` on the elements."
maximum(itr; dims = :, init = NoInit()) = reduce_over(identity, max, init, itr, dims)
maximum(f, itr; dims = :, init = NoInit()) = reduce_over(f, max, init, itr, dims)

"The least element, or the least result of `f` on the elements."
minimum(itr; dims = :, init = NoInit()) = reduce_over(identity, min, init, itr, dims)
minimum(f, itr; dims = :, init = NoInit()) = reduce_over(f, min, init, itr, dims)

"The least and the greatest element, or result of `f`, found in one pass."
extrema(itr; dims = :, init = NoInit()) = extrema(identity, itr; dims, init)
function extrema(f, itr; dims = :, init = NoInit())
    return reduce_over(x -> (y = f(x); (y, y)), enclosing_bounds, init, itr, dims)
end
enclosing_bounds(a, b) = (min(a[1], b[1]), max(a[2], b[2]))

"How many elements are true, or satisfy `f`."
count(itr; dims = :, init = 0) = reduce_over(identity, add_truth, init, itr, dims)
count(f, itr; dims = :, init = 0) = reduce_over(f, add_truth, init, itr, dims)
add_truth(total, x) = total + Ops.condition(x)

"Whether some element is true, or satisfies `f`. It stops at the first that does."
any(itr; dims = :) = any(identity, itr; dims)
function any(f, itr; dims = :)
    dims isa Colon || return map_blocks(Fix1(any, f), itr, dims)
    for x in itr
        f(x) && return true
    end
    return false
end

"Whether every element is true, or satisfies `f`. It stops at the first that does not."
all(itr; dims = :) = all(identity, itr; dims)
function all(f, itr; dims = :)
    dims isa Colon || return map_blocks(Fix1(all, f), itr, dims)
    for x in itr
        f(x) || return false
    end
    return true
end

# Reduces `a` along the dimensions in which `result` has size 1.
function reduce_into!(reduction, f, result::AbstractArray, a::AbstractArray)
    dims = [d for d in 1:ndims(a) if size(result, d) == 1]
    for d in 1:max(ndims(a), ndims(result))
        if size(result, d) != 1 && size(result, d) != size(a, d)
            throw(DimensionMismatch("cannot reduce size $(size(a)) into size $(size(result))"))
        end
    end
    return copyto!(result, reduction(f, a; dims))
end

"Sums `a` along the dimensions in which `result` has size 1, into `result`."
sum!(result::AbstractArray, a::AbstractArray) = reduce_into!(sum, identity, result, a)
sum!(f, result::AbstractArray, a::AbstractArray) = reduce_into!(sum, f, result, a)

"Like `sum!`, for products."
prod!(result::AbstractArray, a::AbstractArray) = reduce_into!(prod, identity, result, a)

"Like `sum!`, for maxima."
maximum!(result::AbstractArray, a::AbstractArray) = reduce_into!(maximum, identity, result, a)

"Like `sum!`, for minima."
minimum!(result::AbstractArray, a::AbstractArray) = reduce_into!(minimum, identity, result, a)

"Like `sum!`, for counts."
count!(result::AbstractArray, a::AbstractArray) = reduce_into!(count, identity, result, a)
count!(f, result::AbstractArray, a::AbstractArray) = reduce_into!(count, f, result, a)

"Like `sum!`, for `any`."
any!(result::AbstractArray, a::AbstractArray) = reduce_into!(any, identity, result, a)

"Like `sum!`, for `all`."
all!(result::AbstractArray, a::AbstractArray) = reduce_into!(all, identity, result, a)
