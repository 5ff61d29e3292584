# Pseudo-random numbers, from the generator xoshiro256++ (Blackman and Vigna, 2021).

"""
A random value: a float from 0 up to 1, any value of a given type, or an element of a given
collection. A generator may come first, and sizes last to ask for an array.
"""
function rand end

"Like `rand`, but from the normal distribution with mean 0 and standard deviation 1."
function randn end

module Random

export AbstractRNG, MersenneTwister, RandomDevice, TaskLocalRNG, Xoshiro
export rand!, randn!, randexp, randexp!, randstring, randsubseq, randsubseq!, bitrand
export shuffle, shuffle!, randperm, randperm!, randcycle, randcycle!

"A source of random bits. A subtype needs a method `rand(rng, ::Type{UInt64})`."
abstract type AbstractRNG end

"A fast generator, which repeats its sequence for the same seed."
mutable struct Xoshiro <: AbstractRNG
    s0::UInt64
    s1::UInt64
    s2::UInt64
    s3::UInt64
end

Xoshiro(seed = nothing) = seed!(Xoshiro(0, 0, 0, 0), seed)

state(rng::Xoshiro) = (rng.s0, rng.s1, rng.s2, rng.s3)
Base.copy(rng::Xoshiro) = Xoshiro(state(rng)...)
Base.copy!(rng::Xoshiro, other::Xoshiro) = ((rng.s0, rng.s1, rng.s2, rng.s3) = state(other); rng)
Base.:(==)(a::Xoshiro, b::Xoshiro) = state(a) == state(b)
Base.hash(rng::Xoshiro, seed::UInt) = hash(state(rng), seed)

const DEFAULT_RNG = Xoshiro()
const GLOBAL_RNG = DEFAULT_RNG

"A generator for programs that ask for one by this name. Its sequence is that of `Xoshiro`."
struct MersenneTwister <: AbstractRNG
    source::Xoshiro
    MersenneTwister(seed = nothing) = new(seed isa Xoshiro ? seed : Xoshiro(seed))
end

Base.copy(rng::MersenneTwister) = MersenneTwister(copy(rng.source))
Base.:(==)(a::MersenneTwister, b::MersenneTwister) = a.source == b.source
Base.hash(rng::MersenneTwister, seed::UInt) = hash(rng.source, seed)
seed!(rng::MersenneTwister, seed = nothing) = (seed!(rng.source, seed); rng)
next_bits(rng::MersenneTwister) = next_bits(rng.source)

"The generator that is used when none is given."
default_rng() = DEFAULT_RNG

"Starts a generator's sequence again, from `seed` or else unpredictably."
seed!(seed::Union{Integer,AbstractString,Nothing} = nothing) = seed!(DEFAULT_RNG, seed)

function seed!(rng::Xoshiro, seed::Union{Integer,AbstractString,Nothing} = nothing)
    bits = seed === nothing ? Native.entropy() : hash(seed)
    rng.s0 = hash(0, bits)
    rng.s1 = hash(1, bits)
    rng.s2 = hash(2, bits)
    rng.s3 = hash(3, bits)
    return rng
end

next_bits(rng::AbstractRNG) = rand(rng, UInt64)

@inline function next_bits(rng::Xoshiro)
    s0, s1 = rng.s0, rng.s1
    result = bitrotate(s0 + rng.s3, 23) + s0
    s2, s3 = xor(rng.s2, s0), xor(rng.s3, s1)
    rng.s0 = xor(s0, s3)
    rng.s1 = xor(s1, s2)
    rng.s2 = xor(s2, s1 << 17)
    rng.s3 = bitrotate(s3, 45)
    return result
end

# A uniform integer from 0 to `most`, by multiplying and rarely rejecting (Lemire, 2019).
function up_to(rng::AbstractRNG, most::UInt64)
    count = most + 1
    while true
        bits = next_bits(rng)
        iszero(count) && return bits
        fraction = bits * count
        (fraction >= count || fraction >= rem(-count, count)) &&
            return Ops.umul_high_int(bits, count)
    end
end

function up_to(rng::AbstractRNG, most::BigInt)
    width = top_set_bit(most)
    while true
        bits = BigInt(0)
        for _ in 1:cld(width, 64)
            bits = bits << 64 | next_bits(rng)
        end
        bits >>= mod(-width, 64)
        bits <= most && return bits
    end
end

# A uniform position from 1 to `count`.
function position(rng::AbstractRNG, count::Integer)
    count > 0 || throw(ArgumentError("collection must be non-empty"))
    return up_to(rng, (count - 1) % UInt64) % Int + 1
end

draw(rng::AbstractRNG, ::Type{Float64}) = signed(next_bits(rng) >> 11) * 0x1p-53
draw(rng::AbstractRNG, ::Type{Float32}) = signed(next_bits(rng) >> 40) * Float32(0x1p-24)
draw(rng::AbstractRNG, ::Type{T}) where {T<:MachineInteger} = next_bits(rng) % T
draw(rng::AbstractRNG, ::Type{Complex{T}}) where {T} = Complex(rand(rng, T), rand(rng, T))
draw(rng::AbstractRNG, source) = throw(MethodError(rand, (rng, source)))

function draw(rng::AbstractRNG, ::Type{Char})
    surrogates = 0xd800:0xdfff
    code = position(rng, 0x110000 - length(surrogates)) - 1
    return Char(code < first(surrogates) ? code : code + length(surrogates))
end

function draw(rng::AbstractRNG, items::AbstractArray)
    return items[firstindex(items)+position(rng, length(items))-1]
end

draw(rng::AbstractRNG, items::Tuple) = items[position(rng, length(items))]

const Unindexed = Union{AbstractString,AbstractSet,AbstractDict,ValueIterator}

function draw(rng::AbstractRNG, items::Unindexed)
    return first(Iterators.drop(items, position(rng, length(items)) - 1))
end

function draw(rng::AbstractRNG, r::AbstractUnitRange{T}) where {T<:Union{BitInteger,BigInt}}
    isempty(r) && throw(ArgumentError("collection must be non-empty"))
    T === BigInt && return first(r) + up_to(rng, last(r) - first(r))
    return first(r) + up_to(rng, UInt64(unsigned(last(r) - first(r)))) % T
end

const Sizes = Tuple{Vararg{Integer}}

Base.rand() = draw(DEFAULT_RNG, Float64)
Base.rand(source) = rand(DEFAULT_RNG, source)
Base.rand(source, more, others...) = rand(DEFAULT_RNG, source, more, others...)
Base.rand(rng::AbstractRNG) = draw(rng, Float64)

function Base.rand(rng::AbstractRNG, source, sizes...)
    source isa Integer && return rand!(rng, Array{Float64}(undef, source, sizes...))
    isempty(sizes) && return draw(rng, source)
    sizes isa Union{Sizes,Tuple{Sizes}} || throw(MethodError(rand, (rng, source, sizes...)))
    return rand!(rng, Array{source isa Type ? source : eltype(source)}(undef, sizes...), source)
end

"Fills `a` with values of `rand`."
rand!(a::AbstractArray, source = eltype(a)) = rand!(DEFAULT_RNG, a, source)

function rand!(rng::AbstractRNG, a::AbstractArray, source = eltype(a))
    indexable = source isa Unindexed ? collect(source) : source
    for i in eachindex(a)
        a[i] = rand(rng, indexable)
    end
    return a
end

# Marsaglia's polar method.
function normal(rng::AbstractRNG, ::Type{T}) where {T<:IEEEFloat}
    while true
        x, y = 2 * rand(rng) - 1, 2 * rand(rng) - 1
        square = x * x + y * y
        0 < square < 1 && return T(x * sqrt(-2 * log(square) / square))
    end
end

function normal(rng::AbstractRNG, ::Type{Complex{T}}) where {T<:IEEEFloat}
    return Complex(normal(rng, T), normal(rng, T)) * T(sqrt(0.5))
end

exponential(rng::AbstractRNG, ::Type{T}) where {T<:IEEEFloat} = T(-log1p(-rand(rng)))

# One value of `distribution` or an array of them, for the optional generator, type and sizes.
sample(distribution, arguments...) = sample(distribution, DEFAULT_RNG, arguments...)
sample(distribution, rng::AbstractRNG, sizes...) = sample(distribution, rng, Float64, sizes...)

function sample(distribution, rng::AbstractRNG, ::Type{T}, sizes...) where {T}
    isempty(sizes) && return distribution(rng, T)
    return sample!(distribution, rng, Array{T}(undef, sizes...))
end

function sample!(distribution, rng::AbstractRNG, a::AbstractArray{T}) where {T}
    for i in eachindex(a)
        a[i] = distribution(rng, T)
    end
    return a
end

Base.randn(arguments...) = sample(normal, arguments...)
"Like `rand`, but from the exponential distribution with mean 1."
randexp(arguments...) = sample(exponential, arguments...)
"Fills `a` with values of `randn`."
randn!(a::AbstractArray) = randn!(DEFAULT_RNG, a)
randn!(rng::AbstractRNG, a::AbstractArray) = sample!(normal, rng, a)

"A `BitArray` of random values."
bitrand(sizes...) = bitrand(DEFAULT_RNG, sizes...)
bitrand(rng::AbstractRNG, sizes...) = rand!(rng, falses(sizes...))

const ALPHANUMERIC = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

"A string of `count` characters, drawn from `alphabet` or from the letters and digits."
randstring(arguments...) = randstring(DEFAULT_RNG, arguments...)

function randstring(rng::AbstractRNG, alphabet = ALPHANUMERIC, count::Integer = 8)
    alphabet isa Integer && return randstring(rng, ALPHANUMERIC, alphabet)
    return String(rand(rng, alphabet, count))
end

"The elements of `a`, in order, each kept with probability `p`."
randsubseq(a::AbstractArray, p::Real) = randsubseq(DEFAULT_RNG, a, p)

function randsubseq(rng::AbstractRNG, a::AbstractArray, p::Real)
    0 <= p <= 1 || throw(ArgumentError("probability $p not in [0,1]"))
    return eltype(a)[item for item in a if rand(rng) < p]
end

"Puts the elements of `a` in a random order."
shuffle!(a::AbstractArray) = shuffle!(DEFAULT_RNG, a)

function shuffle!(rng::AbstractRNG, a::AbstractArray)
    for i in 2:length(a)
        other = position(rng, i)
        a[i], a[other] = a[other], a[i]
    end
    return a
end

"A copy of `a` in a random order."
shuffle(a::AbstractArray) = shuffle(DEFAULT_RNG, a)
shuffle(rng::AbstractRNG, a::AbstractArray) = shuffle!(rng, copyto!(similar(a), a))

"The integers from 1 to `n` in a random order."
randperm(n::Integer) = randperm(DEFAULT_RNG, n)
randperm(rng::AbstractRNG, n::Integer) = randperm!(rng, Vector{typeof(n)}(undef, n))

"Fills `a` with a `randperm`."
randperm!(a::AbstractArray) = randperm!(DEFAULT_RNG, a)
randperm!(rng::AbstractRNG, a::AbstractArray) = shuffle!(rng, copyto!(a, 1:length(a)))

"A random permutation of the integers from 1 to `n` that has a single cycle."
randcycle(n::Integer) = randcycle(DEFAULT_RNG, n)

function randcycle(rng::AbstractRNG, n::Integer)
    cycle = collect(one(n):n)
    for i in 2:n
        other = position(rng, i - 1)
        cycle[i], cycle[other] = cycle[other], cycle[i]
    end
    return cycle
end

end
