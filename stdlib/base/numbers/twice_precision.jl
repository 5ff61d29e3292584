# Numbers held as the sum of two floats, which gives about 106 bits (Dekker, 1971).

struct TwicePrecision{T}
    hi::T
    lo::T
end

TwicePrecision(x::Float64) = TwicePrecision(x, 0.0)

function TwicePrecision(n::Int)
    low = n & 0xffffffff % Int
    return exact_sum(Float64(n - low), Float64(low))
end

Float64(x::TwicePrecision) = x.hi + x.lo

# The rounded sum and its error.
function exact_sum(x::Float64, y::Float64)
    total = x + y
    isfinite(total) || return TwicePrecision(total, 0.0)
    from_y = total - x
    return TwicePrecision(total, (x - (total - from_y)) + (y - from_y))
end

# The rounded product and its error.
function exact_product(x::Float64, y::Float64)
    product = x * y
    return TwicePrecision(product, isfinite(product) ? fma(x, y, -product) : 0.0)
end

-(x::TwicePrecision) = TwicePrecision(-x.hi, -x.lo)
-(x::TwicePrecision, y::TwicePrecision) = x + -y

function +(x::TwicePrecision, y::TwicePrecision)
    leading = exact_sum(x.hi, y.hi)
    return exact_sum(leading.hi, leading.lo + (x.lo + y.lo))
end

function *(x::TwicePrecision, y::Float64)
    leading = exact_product(x.hi, y)
    return exact_sum(leading.hi, leading.lo + x.lo * y)
end

function /(x::TwicePrecision, y::Float64)
    quotient = Float64(x) / y
    isfinite(quotient) && isfinite(y) || return TwicePrecision(quotient)
    return exact_sum(quotient, Float64(x - exact_product(quotient, y)) / y)
end
