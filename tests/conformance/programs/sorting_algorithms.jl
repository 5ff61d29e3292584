using Test, Random

function bubble_sort!(arr::Vector{T}) where {T}
    for stop in length(arr)-1:-1:1, j in 1:stop
        if arr[j] > arr[j+1]
            arr[j], arr[j+1] = arr[j+1], arr[j]
        end
    end
    return arr
end

function merge_sort!(arr::AbstractVector)
    length(arr) <= 1 && return arr
    mid = length(arr) ÷ 2
    left, right = merge_sort!(arr[begin:mid]), merge_sort!(arr[mid+1:end])
    for k in eachindex(arr)
        from_left = isempty(right) || !isempty(left) && left[1] <= right[1]
        arr[k] = popfirst!(from_left ? left : right)
    end
    arr
end

function quick_sort!(v)
    length(v) < 2 && return v
    boundary = 0
    for i in eachindex(v)
        v[i] <= v[end] || continue
        boundary += 1
        v[[boundary, i]] = v[[i, boundary]]
    end
    @views begin
        quick_sort!(v[1:boundary-1])
        quick_sort!(v[boundary+1:end])
    end
    v
end

function pancake_sort!(v)
    for n = length(v):-1:2
        reverse!(v, 1, argmax(@view v[1:n]))
        reverse!(v, 1, n)
    end
    v
end

function counting_sort!(v)
    isempty(v) && return v
    lo, hi = extrema(v)
    counts = zeros(Int, hi - lo + 1)
    foreach(x -> counts[x-lo+1] += 1, v)
    v .= reduce(vcat, fill.(lo:hi, counts))
end

function binary_insertion_sort!(v)
    sorted = empty(v)
    for x in v
        splice!(sorted, searchsorted(sorted, x), fill(x, count(==(x), sorted) + 1))
    end
    copyto!(v, sorted)
end

function bucket_sort!(v)
    isempty(v) && return v
    buckets = [eltype(v)[] for _ in 1:4]
    edges = range(minimum(v), maximum(v); length=5)
    for x in v
        push!(buckets[clamp(searchsortedlast(edges, x), 1, 4)], x)
    end
    copy!(v, collect(Iterators.flatten(sort!.(buckets))))
end

const SORTS = [bubble_sort!, merge_sort!, quick_sort!, pancake_sort!, counting_sort!,
               binary_insertion_sort!, bucket_sort!]

@testset verbose=true "Sorts" begin
    @testset "$f" for f in SORTS
        for input in (Int[], [1], [3, 5, 1, 4, 2], [2, -1, 2, 0], shuffle(1:40), rand(-9:9, 60))
            x = copy(input)
            f(x)
            @test x == sort(input)
        end
    end
end
