# Least-significant-digit radix sort, for keys that map to unsigned integers in their order.

const RadixKey = Union{MachineNumber,Char}

# At most this many bits make a digit, so that its counters stay in the fastest cache.
const WIDEST_DIGIT = 11

radix_key(x::Union{Bool,BitUnsigned}) = UInt64(x)
radix_key(x::BitSigned) = xor(Int(x), typemin(Int)) % UInt64
radix_key(c::Char) = UInt64(reinterpret(UInt32, c))
function radix_key(x::IEEEFloat)
    bits = reinterpret(Int, Float64(x))
    return ifelse(isnan(x), typemax(UInt64), xor(bits, bits >> 63 | typemin(Int)) % UInt64)
end

function sort_by_radix!(by, rev::Bool, v::AbstractVector{T}) where {T}
    # Keys of several types, such as `Int` and `Float64`, do not share an order of bits.
    if !isconcretetype(Ops.return_type(by, Tuple{T}))
        return merge_sort!(Precedes(isless, by, rev), v, 1, length(v), Vector{T}(undef, length(v)))
    end
    flip = rev ? typemax(UInt64) : zero(UInt64)
    if by === identity && v isa Vector
        sorted = radix_sorted!(x -> xor(radix_key(x), flip), v)
        return sorted === v ? v : copyto!(v, sorted)
    end
    # `by` may be slow, or give another key each time, so it is called once for each element.
    keyed = Tuple{UInt64,T}[(xor(radix_key(by(x)), flip), x) for x in v]
    return store_from!(v, 1, Generator(last, radix_sorted!(first, keyed)))
end

# The items in order, in `items` itself or in another vector.
function radix_sorted!(key, items::Vector)
    least, greatest, previous, is_sorted = typemax(UInt64), zero(UInt64), zero(UInt64), true
    for item in items
        k = key(item)
        least, greatest = min(least, k), max(greatest, k)
        is_sorted &= previous <= k
        previous = k
    end
    is_sorted && return items
    bits = 64 - leading_zeros(greatest - least)
    width = cld(bits, cld(bits, WIDEST_DIGIT))
    spare, starts = similar(items), Vector{Int}(undef, 1 << width)
    mask = length(starts) - 1
    for shift in 0:width:bits-1
        distribute!(spare, items, starts) do item
            (((key(item) - least) >> (shift & 63)) % Int & mask) + 1
        end
        items, spare = spare, items
    end
    return items
end

# Copies `items` to `to` in the order of their digits, which are indices of `starts`.
function distribute!(digit, to::Vector, items::Vector, starts::Vector{Int})
    fill!(starts, 0)
    for item in items
        starts[digit(item)] += 1
    end
    total = 0
    for i in eachindex(starts)
        starts[i], total = total, total + starts[i]
    end
    for item in items
        to[starts[digit(item)] += 1] = item
    end
    return to
end
