# Hashes. Values that are `isequal` hash alike, so a number's hash ignores its type.

# A bijection in which each bit of `bits` affects every bit of the result: the finaliser of
# SplitMix64 (Steele, Lea and Flood, 2014).
function scramble_bits(bits::UInt64)
    bits = Ops.mul_int(Ops.xor_int(bits, Ops.lshr_int(bits, 30)), 0xbf58476d1ce4e5b9)
    bits = Ops.mul_int(Ops.xor_int(bits, Ops.lshr_int(bits, 27)), 0x94d049bb133111eb)
    return Ops.xor_int(bits, Ops.lshr_int(bits, 31))
end

# The seed is multiplied so that the hash of a sequence depends on its order.
function hash_bits(bits::UInt64, seed::UInt)
    return scramble_bits(Ops.add_int(bits, Ops.mul_int(seed, 0x9e3779b97f4a7c15)))
end

"An integer that is equal for values that are `isequal`. `seed` is mixed into it."
hash(x) = hash(x, 0x243f6a8885a308d3)
hash(x, seed::UInt) = hash_bits(Native.object_id(x), seed)
hash(x::MachineInteger, seed::UInt) = hash_bits(x % UInt64, seed)
hash(x::Float32, seed::UInt) = hash(Float64(x), seed)

function hash(x::Float64, seed::UInt)
    whole = Ops.fptosi(Int64, x)
    x < TWO_TO_63 && Float64(whole) === x && return hash(whole, seed)
    TWO_TO_63 <= x < TWO_TO_64 && return hash(unsafe_trunc(UInt64, x), seed)
    return hash_bits(reinterpret(UInt64, isnan(x) ? NaN : x), ~seed)
end
