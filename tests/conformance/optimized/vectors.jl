# Loops that the vectoriser takes, or must leave, over lengths on either side of each step.

const LENGTHS = (0, 1, 15, 16, 17, 18, 19, 20, 31, 32, 33, 47, 64, 65, 100, 131, 257)

mix(state, x::Integer) = (state ⊻ (x % UInt64)) * 0x00000100000001b3 + 0x9e37
mix(state, x::Float64) = isnan(x) ? mix(state, 7) : mix(state, reinterpret(UInt64, x))
mix(state, x::Float32) = mix(state, Float64(x))
function mix(state, values::Union{AbstractArray,Tuple})
    for i in 1:length(values)
        state = mix(state, values[i])
    end
    return state
end

scramble(i) = (x = i * 0x9e3779b97f4a7c15; x ⊻ (x >> 29))
element(::Type{T}, i) where {T<:Integer} = (i % 3 == 0 ? scramble(i) >> 59 : scramble(i)) % T
function element(::Type{T}, i) where {T<:AbstractFloat}
    return T(i % 13 == 0 ? (NaN, Inf, -0.0, 0.0, -Inf)[i%5+1] : (scramble(i) % Int16) / 8)
end
sample(T, n, seed) = T[element(T, i + seed) for i in 1:n]

# `f(a, b)` may change its arguments.
check(f::Function, name::String, types...) = check(name, f, types...)
function check(name::String, f::Function, types...)
    digests = map(types) do T
        state = UInt64(0)
        for n in LENGTHS
            a, b = sample(T, n, 0), sample(T, n, 1000)
            state = mix(mix(mix(state, f(a, b)), a), b)
        end
        string(state; base = 16)
    end
    println(name, ": ", join(digests, " "))
end

function each!(f, a, b)
    for i in eachindex(a)
        a[i] = f(a[i], b[i])
    end
    return 0
end
check_each(name, f, types...) = check(name, (a, b) -> each!(f, a, b), types...)

const FLOATS = (Float64, Float32)
const WORDS = (Int64, Int32, UInt64, UInt32)

check_each("float arithmetic", (x, y) -> (x + y) * x - y / x, FLOATS...)
check_each("signs and roots", (x, y) -> -abs(x) + floor(y) * ceil(x) - trunc(y) * round(x), FLOATS...)
check_each("fma", (x, y) -> fma(x, y, fma(y, y, x)), FLOATS...)
check_each("max", max, FLOATS..., WORDS...)
check_each("comparisons", (x, y) -> x <= y ? x : x != 2y ? y : x + y, FLOATS..., WORDS...)
check_each("conjunction", (x, y) -> x > 0 && y < 5 || x == y ? x : -y, Float64, Int64, Int32)
check_each("products", (x, y) -> x * y + x * oftype(x, 10) - y * oftype(x, 1234567), WORDS...)
check_each("shifts", (x, y) -> (x >> 3) ⊻ (y >>> 7) ⊻ (x << 5) ⊻ ~y, WORDS...)
check_each("halves", (x, y) -> x ÷ oftype(x, 2) + y % oftype(x, 8), Int64, Int32)
check_each("masks", (x, y) -> x & ~y, Bool, UInt8, Int16)
check("fill", (a, b) -> isempty(b) ? 0 : fill!(a, b[end]), Bool, Int8, UInt16, Int32, Float64)
check("from integers", (a, b) -> Float64.(a), Int64, Int32, UInt32, Int8)
check("counters", (a, b) -> (for i in eachindex(a); a[i] = (i * (7 - 3i) + i) % eltype(a); end; 0), Int64, Int32)

check("sum", (a, b) -> sum(a), WORDS..., Int8, UInt16, Bool)
check("count", (a, b) -> count(x -> x > 3, a), Int64, UInt8, Float64)
check("bounds", (a, b) -> isempty(a) ? 0 : (minimum(a), maximum(a)), WORDS...)
check("float bounds", FLOATS...) do a, b
    numbers, negatives = filter(!isnan, b), -abs.(filter(isfinite, b))
    bounds(x) = isempty(x) ? 0 : (minimum(x), maximum(x))
    return bounds(a), bounds(numbers), bounds(negatives), bounds([negatives; zero(eltype(a))])
end
check("lengths", (a, b) -> sqrt.(a .* a .+ b .^ 2 .+ 1), FLOATS...)
check_each("parity", (x, y) -> x % 4 == 0 ? y % 2 : x, Int64, Int32)
check("zip", (a, b) -> (s = zero(eltype(a)); for (x, y) in zip(a, b); s -= x ⊻ y; end; s), Int64, Int32)
check("several", Int64, UInt32) do a, b
    all, any, odd, product = ~zero(eltype(a)), zero(eltype(a)), zero(eltype(a)), one(eltype(a))
    for x in a
        all &= ~(x & (x >> 1) & (x >> 2) & (x >> 3) & (x >> 4))
        any |= x & (x >> 1) & (x >> 2) & (x >> 3) & (x >> 4)
        odd ⊻= x
    end
    for x in a
        product *= x | one(x)
    end
    return all, any, odd, product
end
check("conditional sum", (a, b) -> (s = 0; for x in a; x > 9 && (s += x); end; s), Int64)
check("running sum", (a, b) -> (s = 0; for i in eachindex(a); s += a[i]; b[i] = s; end; s), Int64)
check("sum of sums", (a, b) -> (s = t = 0; for x in a; s += x; t += s; end; t), Int64)
check("in order", (a, b) -> (s = 0.0; for i in eachindex(a); s += 1 / (a[i] + 0.1); end; s), Int16)
check("any order", Int16) do a, b
    s, t = 0.5, 0.25f0
    @simd for i in eachindex(a)
        s += a[i] / 4
    end
    quarters = Float32.(b) ./ 4
    @simd for x in quarters
        t -= x
    end
    return s, t, sum(quarters), sum(fill(-0.0, length(a)))
end

# Each iteration may need what one before it stored.
function shift!(a, b, by)
    for i in 1+max(0, -by):length(a)-max(0, by)
        a[i] = b[i+by] + one(eltype(a))
    end
    return 0
end
check("overlap", (a, b) -> [mix(UInt64(shift!(a, a, by)), a) for by in -10:10], Int64, Float32)
check("behind", (a, b) -> (for i in 2:length(a); a[i] += a[i-1]; end; 0), Int64)
check("ahead", (a, b) -> (for i in 2:length(a); a[i-1] += a[i]; end; 0), Int64)
check("two stores", (a, b) -> (for i in 2:length(a); a[i-1] = i; a[i] = b[i]; end; 0), Int64)
add_one_of!(a, b, k) = (for i in eachindex(a); a[i] += b[k]; end; 0)
check("fixed element", (a, b) -> isempty(a) ? 0 : add_one_of!(a, a, cld(length(a), 2)) + add_one_of!(a, b, 1), Int64)
function overwrite_next!(a, b)
    i = 0
    for x in a
        i += 1
        b[i] = x + 1
    end
    return i
end
check("read ahead", (a, b) -> overwrite_next!(a, a) + overwrite_next!(a, b), Int64)

squares(range) = (s = 0; @simd for i in range; s += i * i ⊻ i; end; s)
println(squares(1:300_001), " ", squares(typemax(Int)-70:typemax(Int)), " ", squares(5:4))

a, b = zeros(40), ones(37)
try
    each!(+, a, b)
catch error
    println(typeof(error), " after ", sum(a))
end
