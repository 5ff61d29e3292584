# Sorting and binary search. Whatever `alg` asks for, a sort is stable: by radix if the vector is
# long and its keys are machine numbers, and otherwise by merging.

module Order

export By, Forward, ForwardOrdering, Lt, Ordering, Reverse, ReverseOrdering, lt, ord

abstract type Ordering end
struct ForwardOrdering <: Ordering end
struct ReverseOrdering{O<:Ordering} <: Ordering
    fwd::O
end
ReverseOrdering() = Reverse

"Orders by the results of `by`."
struct By{F,O<:Ordering} <: Ordering
    by::F
    order::O
end
By(by) = By(by, Forward)

"Orders by the function `lt`."
struct Lt{F} <: Ordering
    lt::F
end

const Forward = ForwardOrdering()
const Reverse = ReverseOrdering(Forward)

"Whether `a` comes before `b` in an ordering."
lt(::ForwardOrdering, a, b) = isless(a, b)
lt(order::ReverseOrdering, a, b) = lt(order.fwd, b, a)
lt(order::By, a, b) = lt(order.order, order.by(a), order.by(b))
lt(order::Lt, a, b) = order.lt(a, b)

"The ordering that the keywords of `sort!` stand for."
ord(lt, by, rev, order::Ordering = Forward) = Lt(sort_order(; lt, by, rev, order))

end

const Ordering = Order.Ordering
const Forward = Order.Forward
const Reverse = Order.Reverse

struct SortAlgorithm
    name::Symbol
end
"A value for the keyword `alg` of `sort!`, which does not change the result."
const InsertionSort = SortAlgorithm(:InsertionSort)
"A value for the keyword `alg` of `sort!`, which does not change the result."
const MergeSort = SortAlgorithm(:MergeSort)
"A value for the keyword `alg` of `sort!`, which sorts stably all the same."
const QuickSort = SortAlgorithm(:QuickSort)
const DEFAULT_STABLE = MergeSort
const DEFAULT_UNSTABLE = MergeSort

module Sort

const InsertionSort = Base.InsertionSort
const MergeSort = Base.MergeSort
const QuickSort = Base.QuickSort

end

# The function that tells whether one element must come before another.
struct Precedes{L,B}
    lt::L
    by::B
    rev::Bool
end

@inline (p::Precedes)(a, b) = (p.rev ? p.lt(p.by(b), p.by(a)) : p.lt(p.by(a), p.by(b)))::Bool

function sort_order(; lt = isless, by = identity, rev = nothing, order = nothing, alg = nothing)
    order === nothing && return Precedes(lt, by, rev === true)
    lt === isless && return Precedes((a, b) -> Order.lt(order, a, b), by, rev === true)
    order === Forward || order === Reverse ||
        throw(ArgumentError("Passing both lt= and order= arguments is ambiguous"))
    return Precedes(lt, by, (rev === true) != (order === Reverse))
end

# Up to this length, insertion sort is faster than merging.
const LONGEST_INSERTION_SORT = 16

# From this length on, radix sort is faster than merging.
const SHORTEST_RADIX_SORT = 1024

function sort_by!(before, v::AbstractVector)
    n = length(v)
    n <= LONGEST_INSERTION_SORT && return insertion_sort!(before, v, 1, n)
    seldom(sort_long!, before, v)
    return v
end

function sort_long!(before::Precedes, v::AbstractVector{T}) where {T}
    n = length(v)
    if before.lt === isless && Ops.return_type(before.by, Tuple{T}) <: RadixKey
        n >= SHORTEST_RADIX_SORT && return seldom(sort_by_radix!, before.by, before.rev, v)
    end
    return merge_sort!(before, v, 1, n, Vector{T}(undef, (n + 1) >> 1))
end

function insertion_sort!(before, v, low::Int, high::Int)
    for i in low+1:high
        x = v[i]
        j = i
        while j > low && before(x, v[j-1])
            v[j] = v[j-1]
            j -= 1
        end
        v[j] = x
    end
    return v
end

@noinline function merge_sort!(before, v, low::Int, high::Int, scratch)
    high - low < LONGEST_INSERTION_SORT && return insertion_sort!(before, v, low, high)
    middle = (low + high) >>> 1
    merge_sort!(before, v, low, middle, scratch)
    merge_sort!(before, v, middle + 1, high, scratch)
    before(v[middle+1], v[middle]) || return v
    count = middle - low + 1
    copy_span!(scratch, 1, v, low, count)
    left, right, to = 1, middle + 1, low
    while left <= count && right <= high
        x, y = scratch[left], v[right]
        from_right = before(y, x)
        v[to] = ifelse(from_right, y, x)
        right += from_right
        left += !from_right
        to += 1
    end
    left <= count && copy_span!(v, to, scratch, left, count - left + 1)
    return v
end

"Sorts in place, stably: by the results of `by`, compared with `lt`, and backwards if `rev`."
sort!(v::AbstractVector; keywords...) = sort_by!(sort_order(; keywords...), v)
function sort!(a::AbstractArray; dims::Integer, keywords...)
    1 <= dims <= ndims(a) || throw(ArgumentError("dimension out of range"))
    before = sort_order(; keywords...)
    map_blocks(block -> (sort_by!(before, vec(block)); nothing), a, dims)
    return a
end

"A sorted copy. It takes the keywords of `sort!`."
sort(v::AbstractVector; keywords...) = sort!(copymutable(v); keywords...)
sort(a::AbstractArray; dims::Integer, keywords...) = sort!(copymutable(a); dims, keywords...)
function sort(t::NTuple{N}; keywords...) where {N}
    sorted = sort!(collect(t); keywords...)
    return ntuple(i -> sorted[i], Val(N))
end

"Whether a collection is in order. It takes the keywords of `sort!`."
function issorted(itr; keywords...)
    before = sort_order(; keywords...)
    next = iterate(itr)
    while next !== nothing
        previous = next[1]
        next = iterate(itr, next[2])
        next !== nothing && before(next[1], previous) && return false
    end
    return true
end

"The indices that put a vector in order. It takes the keywords of `sort!`."
sortperm(v::AbstractVector; keywords...) = sortperm!(Vector{Int}(undef, length(v)), v; keywords...)
sortperm(r::AbstractRange) = step(r) < zero(step(r)) ? (length(r):-1:1) : (1:1:length(r))
sortperm(r::AbstractUnitRange) = 1:length(r)
function sortperm(a::AbstractArray; dims::Integer, keywords...)
    before = sort_order(; keywords...)
    return sort!(collect(LinearIndices(a)); dims, lt = (i, j) -> before(a[i], a[j]))
end

"Like `sortperm`, into `indices`."
function sortperm!(indices::AbstractVector{<:Integer}, v::AbstractVector; initialized::Bool = false,
                   keywords...)
    if length(indices) != length(v)
        throw(ArgumentError("index array must have the same size/axes as the source array"))
    end
    before = sort_order(; keywords...)
    by_element = Precedes(before.lt, i -> before.by(v[i]), before.rev)
    return sort_by!(by_element, store_from!(indices, 1, 1:length(v)))
end

"The element or elements that sorting puts at `k`, which are left there."
partialsort!(v::AbstractVector, k::Union{Integer,AbstractRange}; keywords...) =
    maybeview(sort!(v; keywords...), k)

"The element or elements that sorting would put at `k`."
partialsort(v::AbstractVector, k::Union{Integer,AbstractRange}; keywords...) =
    partialsort!(copymutable(v), k; keywords...)

"The index or indices of what sorting would put at `k`."
partialsortperm(v::AbstractVector, k::Union{Integer,AbstractRange}; keywords...) =
    maybeview(sortperm(v; keywords...), k)

"Like `partialsortperm`, into `indices`."
function partialsortperm!(indices::AbstractVector{<:Integer}, v::AbstractVector,
                          k::Union{Integer,AbstractRange}; keywords...)
    return maybeview(sortperm!(indices, v; keywords...), k)
end

"A copy whose slices along `dims`, such as the rows for 1, are in order."
function sortslices(a::AbstractArray; dims::Integer, keywords...)
    order = sortperm(map(vec, eachslice(a; dims)); keywords...)
    return copy(selectdim(a, dims, order))
end

# The first index at which `reached` holds, given that it holds from there on.
function partition_point(reached, v::AbstractVector)
    low, high = 0, length(v) + 1
    while high - low > 1
        middle = low + (high - low) >>> 1
        reached(v[middle]) ? (high = middle) : (low = middle)
    end
    return high
end

"The first index of a sorted vector whose element is not before `x`, or one past the end."
function searchsortedfirst(v::AbstractVector, x; keywords...)
    before = sort_order(; keywords...)
    return partition_point(y -> !before(y, x), v)
end

"The last index of a sorted vector whose element is not after `x`, or 0."
function searchsortedlast(v::AbstractVector, x; keywords...)
    before = sort_order(; keywords...)
    return partition_point(y -> before(x, y), v) - 1
end

"The range of indices at which a sorted vector holds `x`; if none, an empty one where it belongs."
function searchsorted(v::AbstractVector, x; keywords...)
    return searchsortedfirst(v, x; keywords...):searchsortedlast(v, x; keywords...)
end

"Whether a sorted vector holds `x`."
insorted(x, v::AbstractVector; keywords...) = !isempty(searchsorted(v, x; keywords...))
