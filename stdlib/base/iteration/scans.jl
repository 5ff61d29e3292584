# Running reductions, and the differences that undo a running sum.

"Every intermediate result of a left fold with `op`, along `dims` if given."
function accumulate(op, itr; init = NoInit())
    return collect(Iterators.Accumulate(op, itr, init))
end
accumulate(op, t::Tuple; init = NoInit()) = Tuple(Iterators.Accumulate(op, t, init))
function accumulate(op, a::AbstractArray{T}; dims = nothing, init = NoInit()) where {T}
    S = init isa NoInit ? T : typeof(init)
    R = joined_members(Ops.return_type(op, Tuple{S,T}))
    if dims === nothing && R !== Union{} && !(Ops.return_type(op, Tuple{R,T}) <: R)
        return collect(Iterators.Accumulate(op, a, init))
    end
    return accumulate!(op, similar(a, R), a; dims, init)
end

"Stores the results of `accumulate` in `result`."
function accumulate!(op, result::AbstractArray, a::AbstractArray; dims = nothing, init = NoInit())
    size(result) == size(a) || throw(DimensionMismatch("shape of B must match A"))
    dims === nothing || dims > 0 || throw(ArgumentError("dims must be a positive integer"))
    step = dims === nothing ? 1 : stride_along(size(a), dims)
    span = dims === nothing ? length(a) : step * size(a, dims)
    isempty(a) && return result
    for start in 0:span:length(a)-1
        for i in start+1:start+step
            result[i] = init isa NoInit ? reduce_first(op, a[i]) : op(init, a[i])
        end
        for i in start+step+1:start+span
            result[i] = op(result[i-step], a[i])
        end
    end
    return result
end

"The running sums of the elements, along `dims` for an array that is not a vector."
cumsum(itr) = accumulate(add_sum, itr)
cumsum(v::AbstractVector; dims::Integer = 1) = accumulate(add_sum, v; dims)
cumsum(a::AbstractArray; dims::Integer) = accumulate(add_sum, a; dims)

"Stores the results of `cumsum` in `result`."
cumsum!(result, v::AbstractVector; dims::Integer = 1) = accumulate!(add_sum, result, v; dims)
cumsum!(result, a::AbstractArray; dims::Integer) = accumulate!(add_sum, result, a; dims)

"The running products of the elements, along `dims` for an array that is not a vector."
cumprod(itr) = accumulate(mul_prod, itr)
cumprod(v::AbstractVector; dims::Integer = 1) = accumulate(mul_prod, v; dims)
cumprod(a::AbstractArray; dims::Integer) = accumulate(mul_prod, a; dims)

"Stores the results of `cumprod` in `result`."
cumprod!(result, v::AbstractVector; dims::Integer = 1) = accumulate!(mul_prod, result, v; dims)
cumprod!(result, a::AbstractArray; dims::Integer) = accumulate!(mul_prod, result, a; dims)

"The differences between neighbouring elements, along `dims` for an array that is not a vector."
diff(v::AbstractVector; dims::Integer = 1) = differences(v, dims)
diff(a::AbstractArray; dims::Integer) = differences(a, dims)

function differences(a::AbstractArray{T,N}, dim) where {T,N}
    1 <= dim <= N || throw(ArgumentError("dimension $dim out of range (1:$N)"))
    step = CartesianIndex(ntuple(d -> Int(d == dim), Val(N)))
    dims = map((n, shift) -> max(n - shift, 0), size(a), step.I)
    return [a[i+step] - a[i] for i in CartesianIndices(dims)]
end
