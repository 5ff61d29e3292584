# Descriptive statistics of any collection of numbers.

module Statistics

export mean, mean!, var, varm, std, stdm, middle, median, median!, quantile, quantile!, cov, cor

# `x` in the type that averages of it have, so that a sum of integers cannot overflow.
averaged(x) = x / 1

"The average of the elements, or of `f` of them, over all or along `dims`."
mean(items; dims = :) = mean(identity, items; dims)

function mean(f, items; dims = :)
    if items isa AbstractArray
        isempty(items) && dims === (:) && return sum(f, items) / 0
        total = sum(averaged ∘ f, items; dims)
        return dims === (:) ? total / length(items) : total / slice_length(items, dims)
    end
    dims === (:) || throw(ArgumentError("only arrays have dimensions"))
    next = iterate(items)
    next === nothing && return sum(f, items) / 0
    total, count = averaged(f(next[1])), 1
    while (next = iterate(items, next[2])) !== nothing
        total += averaged(f(next[1]))
        count += 1
    end
    return total / count
end

slice_length(a::AbstractArray, dims) = prod(d -> size(a, d), unique(dims); init = 1)

"The variance: the mean square of the distance from the mean, by `n - 1` if `corrected`."
function var(items; corrected::Bool = true, mean = nothing, dims = :)
    data = items isa AbstractArray ? items : collect(items)
    return varm(data, mean === nothing ? Statistics.mean(data; dims) : mean; corrected, dims)
end

"`var`, for a mean that is known."
function varm(items, centre; corrected::Bool = true, dims = :)
    data = items isa AbstractArray ? items : collect(items)
    if dims === (:)
        isempty(data) && return oftype(abs2(zero(eltype(data))) / 1, NaN)
        return sum(item -> abs2(item - centre), data) / (length(data) - corrected)
    end
    return sum(abs2, data .- centre; dims) / (slice_length(data, dims) - corrected)
end

"The standard deviation, which is the square root of `var`."
std(items; keywords...) = map(sqrt, var(items; keywords...))
"`std`, for a mean that is known."
stdm(items, centre; keywords...) = map(sqrt, varm(items, centre; keywords...))

"The point halfway between two numbers, or between the extremes of an array."
middle(x::Number) = averaged(x)
middle(x::Number, y::Number) = x / 2 + y / 2
middle(a::AbstractArray) = middle(extrema(a)...)

"The middle element in sorted order, or the average of the middle two."
function median(items; dims = :)
    return dims === (:) ? median!(vec(collect(items))) : mapslices(median, items; dims)
end

median(f::Function, items) = median(map(f, items))

"`median`, which may reorder `v`."
function median!(v::AbstractArray)
    isempty(v) && throw(ArgumentError("median of an empty array is undefined, $(repr(v))"))
    ordered = sort!(vec(v))
    isnan(ordered[end]) && return ordered[end]
    half = length(ordered) ÷ 2
    isodd(length(ordered)) && return middle(ordered[half+1])
    return middle(ordered[half], ordered[half+1])
end

"""
The value below which the part `p` of the elements lies, interpolated. `p` may be a collection.
`alpha` and `beta` choose among the definitions of Hyndman and Fan (1996).
"""
quantile(items, p; keywords...) = quantile!(vec(collect(items)), p; keywords...)

"`quantile`, which may reorder `v`."
function quantile!(v::AbstractVector, p; sorted::Bool = false, alpha::Real = 1.0,
                   beta::Real = alpha)
    isempty(v) && throw(ArgumentError("empty data vector"))
    0 <= alpha <= 1 && 0 <= beta <= 1 ||
        throw(ArgumentError("alpha and beta must be between 0 and 1"))
    sorted || sort!(v)
    isnan(v[end]) &&
        throw(ArgumentError("quantiles are undefined in presence of NaNs or missing values"))
    return map(part -> sorted_quantile(v, part, alpha, beta), p)
end

function sorted_quantile(v::AbstractVector, p::Real, alpha::Real, beta::Real)
    0 <= p <= 1 || throw(ArgumentError("input probability out of [0,1] range"))
    count = length(v)
    place = fma(count, p, oftype(p, alpha + p * (1 - alpha - beta)))
    below = clamp(trunc(Int, place), 1, max(count - 1, 1))
    weight = clamp(place - below, 0, 1)
    low, high = v[below], v[min(below + 1, count)]
    isfinite(low) && low ≈ high && return low + weight * (high - low)
    return (1 - weight) * low + weight * high
end

# The variables of a vector or matrix whose observations run along `dims`, each less its mean.
function centred(a::AbstractVecOrMat, dims::Int)
    a isa AbstractVector && return [a .- mean(a)]
    return [variable .- mean(variable) for variable in eachslice(a; dims = 3 - dims)]
end

function cross_sum(x::AbstractVector, y::AbstractVector)
    length(x) == length(y) || throw(DimensionMismatch("inconsistent lengths"))
    return sum(x .* conj.(y))
end

# `measure` of each variable of `a` with each of `b`: a number for two vectors, or a matrix.
function each_pair(measure, a::AbstractVecOrMat, b::AbstractVecOrMat, dims::Int)
    table = [measure(x, y) for x in centred(a, dims), y in centred(b, dims)]
    return a isa AbstractVector && b isa AbstractVector ? table[1] : table
end

"The covariance of two vectors, or of each two variables of matrices."
function cov(a::AbstractVecOrMat, b::AbstractVecOrMat = a; corrected::Bool = true, dims::Int = 1)
    return each_pair((x, y) -> cross_sum(x, y) / (length(x) - corrected), a, b, dims)
end

"Pearson's correlation of two vectors, or of each two variables of matrices."
function cor(a::AbstractVecOrMat, b::AbstractVecOrMat; dims::Int = 1)
    return each_pair(correlation, a, b, dims)
end

cor(v::AbstractVector) = one(float(eltype(v)))

function cor(a::AbstractMatrix; dims::Int = 1)
    table = cor(a, a; dims)
    for i in axes(table, 1)
        table[i, i] = 1
    end
    return table
end

function correlation(x::AbstractVector, y::AbstractVector)
    isempty(x) && throw(ArgumentError("correlation only defined for non-empty vectors"))
    # The product of the two sums could overflow, where their ratio cannot.
    smaller, larger = minmax(sum(abs2, x), sum(abs2, y))
    result = cross_sum(x, y) / larger / sqrt(smaller / larger)
    return result isa Real ? clamp(result, -1, 1) : result
end

end
