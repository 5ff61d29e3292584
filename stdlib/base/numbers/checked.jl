# Integer arithmetic that reports overflow. Each `*_with_overflow` gives the wrapped result and
# whether it wrapped.

function add_with_overflow(x::T, y::T) where {T<:BitInteger}
    total = x + y
    return (total, T <: Signed ? signbit(xor(x, total) & xor(y, total)) : total < x)
end

function sub_with_overflow(x::T, y::T) where {T<:BitInteger}
    difference = x - y
    return (difference, T <: Signed ? signbit(xor(x, y) & xor(x, difference)) : x < y)
end

mul_with_overflow(x::T, y::T) where {T<:BitInteger} = (x * y, widemul(x, y) != x * y)
mul_with_overflow(x::Int64, y::Int64) = (x * y, Ops.smul_high_int(x, y) != (x * y) >> 63)
mul_with_overflow(x::UInt64, y::UInt64) = (x * y, !iszero(Ops.umul_high_int(x, y)))

checked_add(x::Integer, y::Integer) = check_overflow(+, add_with_overflow, promote(x, y)...)
checked_sub(x::Integer, y::Integer) = check_overflow(-, sub_with_overflow, promote(x, y)...)
checked_mul(x::Integer, y::Integer) = check_overflow(*, mul_with_overflow, promote(x, y)...)
checked_add(x::Integer, y::Integer, z::Integer...) = fold_tuple(checked_add, x, (y, z...))
checked_mul(x::Integer, y::Integer, z::Integer...) = fold_tuple(checked_mul, x, (y, z...))
checked_neg(x::Integer) = checked_sub(zero(x), x)
checked_div(x::Integer, y::Integer) = div(x, y)

function checked_pow(x::Integer, n::Integer)
    n <= 1 && return x^n
    root = checked_pow(x, n >> 1)
    return isodd(n) ? checked_mul(root, root, x) : checked_mul(root, root)
end

function check_overflow(operation, with_overflow, x::Integer, y::Integer)
    x isa BitInteger || return operation(x, y)
    result, overflowed = with_overflow(x, y)
    overflowed && throw(OverflowError("$x $operation $y overflowed for type $(typeof(x))"))
    return result
end

function checked_abs(x::Integer)
    magnitude = abs(x)
    signbit(magnitude) &&
        throw(OverflowError("checked arithmetic: cannot compute |x| for x = $x::$(typeof(x))"))
    return magnitude
end

module Checked

export checked_add, checked_sub, checked_mul, checked_div, checked_pow, checked_neg, checked_abs
export add_with_overflow, sub_with_overflow, mul_with_overflow

const checked_add = Base.checked_add
const checked_sub = Base.checked_sub
const checked_mul = Base.checked_mul
const checked_div = Base.checked_div
const checked_pow = Base.checked_pow
const checked_neg = Base.checked_neg
const checked_abs = Base.checked_abs
const add_with_overflow = Base.add_with_overflow
const sub_with_overflow = Base.sub_with_overflow
const mul_with_overflow = Base.mul_with_overflow

end
