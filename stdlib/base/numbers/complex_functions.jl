# Elementary functions of complex numbers. The sign of a zero says on which side of a branch cut
# an argument lies (Kahan, 1987).

"Computes `exp(im * x)`."
cis(x::Real) = Complex(cos(x), sin(x))
cis(z::Complex) = exp(-z.im) * cis(z.re)
"Computes `cis(π * x)`, exactly where `x` is a multiple of a half."
cispi(x::Real) = Complex(cospi(x), sinpi(x))
cispi(z::Complex) = exp(-π * z.im) * cispi(z.re)

function sqrt(z::Complex)
    x, y = reim(float(z))
    iszero(z) && return Complex(zero(x), y)
    isinf(y) && return Complex(abs(y), y)
    isfinite(x) && max(abs(x), abs(y)) > floatmax(x) / 4 && return 2 * sqrt(z / 4)
    larger = sqrt((abs(x) + hypot(x, y)) / 2)
    smaller = abs(y) / larger / 2
    signbit(x) && return Complex(smaller, copysign(larger, y))
    return Complex(larger, copysign(smaller, y))
end

function exp(z::Complex)
    x, y = reim(float(z))
    iszero(y) && return Complex(exp(x), y)
    isfinite(y) && return exp(x) * cis(y)
    x == -Inf && return Complex(-zero(x), copysign(zero(y), y))
    return Complex(x == Inf ? -x : oftype(x, NaN), oftype(y, NaN))
end

exp2(z::Complex) = exp2(z.re) * cis(z.im * log(oftype(float(z.im), 2)))
exp10(z::Complex) = exp10(z.re) * cis(z.im * log(oftype(float(z.im), 10)))
expm1(z::Complex) = Complex(expm1(z.re) - 2 * exp(z.re) * sin(z.im / 2)^2, imag(exp(z)))

function log(z::Complex)
    smaller, larger = minmax(abs(float(z.re)), abs(float(z.im)))
    # Near the unit circle the logarithm is small, and rounding the magnitude would swamp it.
    near_one = 0.7 < larger <= 1.25
    size = near_one ? log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2 : log(abs(z))
    return Complex(size, angle(z))
end

log2(z::Complex) = log(z) / log(oftype(float(z.re), 2))
log10(z::Complex) = log(z) / log(oftype(float(z.re), 10))

function log1p(z::Complex)
    shifted = 1 + float(z)
    isone(shifted) && return float(z)
    return shifted.re > 0 && isfinite(z) ? log(shifted) * z / (shifted - 1) : log(shifted)
end

function ^(z::Complex, n::Integer)
    n < 0 && !(z.re isa Integer) && return power_by_squaring(inv(z), uabs(n))
    return power_by_squaring(z isa Complex{Bool} ? +z : z, n)
end

literal_pow(::typeof(^), z::Complex{<:Union{BitInteger,IEEEFloat}}, ::Val{2}) = z * z
literal_pow(::typeof(^), z::Complex{<:Union{BitInteger,IEEEFloat}}, ::Val{3}) = z * z * z

function ^(z::Complex, power::Complex)
    z, power = promote(float(z), float(power))
    isinteger(power) && abs(power.re) < typemax(Int32) && return z^Int(power.re)
    iszero(z) && return power.re > 0 ? zero(z) : oftype(z, Complex(NaN, NaN))
    size, turn = abs(z), angle(z)
    if isreal(power)
        isreal(z) && z.re < 0 && return size^power.re * cispi(flipsign(power.re, z.im))
        return size^power.re * cis(power.re * turn)
    end
    return size^power.re * exp(-power.im * turn) * cis(power.re * turn + power.im * log(size))
end

quarter_turn(z::Complex) = Complex(-float(z.im), float(z.re))
quarter_turn_back(z::Complex) = Complex(float(z.im), -float(z.re))

sin(z::Complex) = Complex(sin(z.re) * cosh(z.im), cos(z.re) * sinh(z.im))
cos(z::Complex) = Complex(cos(z.re) * cosh(z.im), -sin(z.re) * sinh(z.im))
tan(z::Complex) = quarter_turn_back(tanh(quarter_turn(z)))
sinh(z::Complex) = Complex(sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im))
cosh(z::Complex) = Complex(cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im))

function tanh(z::Complex)
    slope, stretch = tan(z.im), sinh(z.re)
    secant_squared = 1 + slope * slope
    divisor = 1 + secant_squared * stretch * stretch
    isinf(divisor) && return Complex(copysign(one(slope), z.re), copysign(zero(slope), slope))
    return Complex(secant_squared * sqrt(1 + stretch * stretch) * stretch, slope) / divisor
end

function asin(z::Complex)
    below, above = sqrt(1 - float(z)), sqrt(1 + float(z))
    return Complex(atan(z.re, real(below * above)), asinh(imag(conj(below) * above)))
end

function acos(z::Complex)
    below, above = sqrt(1 - float(z)), sqrt(1 + float(z))
    return Complex(2 * atan(below.re, above.re), asinh(imag(conj(above) * below)))
end

function acosh(z::Complex)
    below, above = sqrt(float(z) - 1), sqrt(float(z) + 1)
    return Complex(asinh(real(conj(below) * above)), 2 * atan(below.im, above.re))
end

function atanh(z::Complex)
    x, y = reim(float(z))
    signbit(x) && return -atanh(Complex(-x, -y))
    return Complex(log1p(4x / ((1 - x)^2 + y^2)) / 4, atan(2y, (1 - x) * (1 + x) - y^2) / 2)
end

asinh(z::Complex) = quarter_turn_back(asin(quarter_turn(z)))
atan(z::Complex) = quarter_turn_back(atanh(quarter_turn(z)))
