# Trigonometry of real numbers, in radians, half turns and degrees.

function infinite_angle_error(name::Symbol, x::Float64)
    return DomainError(x, "$name(x) is only defined for finite x.")
end

"The sine of `x` radians."
sin(x::Real) = through_float64(sin, x)
sin(x::Float64) = isinf(x) ? throw(infinite_angle_error(:sin, x)) : Native.sin(x)

"The cosine of `x` radians."
cos(x::Real) = through_float64(cos, x)
cos(x::Float64) = isinf(x) ? throw(infinite_angle_error(:cos, x)) : Native.cos(x)

"The tangent of `x` radians."
tan(x::Real) = through_float64(tan, x)
tan(x::Float64) = isinf(x) ? throw(infinite_angle_error(:tan, x)) : Native.tan(x)

"The inverse of `sin`."
asin(x::Real) = through_float64(asin, x)

function asin(x::Float64)
    abs(x) > 1.0 && throw(DomainError(x, "asin(x) is not defined for |x| > 1."))
    return Native.asin(x)
end

"The inverse of `cos`."
acos(x::Real) = through_float64(acos, x)

function acos(x::Float64)
    abs(x) > 1.0 && throw(DomainError(x, "acos(x) is not defined for |x| > 1."))
    return Native.acos(x)
end

"The inverse of `tan`. `atan(y, x)` is the angle of the point `(x, y)`."
atan(x::Real) = through_float64(atan, x)
atan(x::Float64) = Native.atan(x)

function atan(y::Real, x::Real)
    rise, run = promote(float(y), float(x))
    return oftype(rise, Native.atan2(Float64(rise), Float64(run)))
end

"The tuple `(sin(x), cos(x))`."
sincos(x) = (sin(x), cos(x))

# The terms of Taylor's series from the one in `x^power` on, over that one, where `square` is `x^2`.
function series_tail(square::Float64, power::Int)
    total = 1.0
    for k in power+14:-2:power+2
        total = 1.0 - total * square / (k * (k - 1))
    end
    return total
end

# For angles within π/4. The first two terms are summed in twice the precision, so that the result
# is rounded only once.
function small_sine(angle::TwicePrecision)
    x = angle.hi
    square = exact_product(x, x)
    leading = TwicePrecision(x) - square * x / 6.0
    rest = x * square.hi^2 / 120 * series_tail(square.hi, 5) + angle.lo * (1 - square.hi / 2)
    return leading.hi + (leading.lo + rest)
end

function small_cosine(angle::TwicePrecision)
    square = exact_product(angle.hi, angle.hi)
    leading = TwicePrecision(1.0) - square * 0.5
    rest = square.hi^2 / 24 * series_tail(square.hi, 4) - angle.lo * angle.hi * (1 - square.hi / 6)
    return leading.hi + (leading.lo + rest)
end

# The sine of `x` plus some quarter turns, in a unit of which `quarter` make a right angle.
# Reducing the angle before it becomes radians keeps multiples of a right angle exact.
function turned_sine(x::Float64, quarter::Float64, radians::TwicePrecision, turns::Int)
    isinf(x) && throw(DomainError(x, "`x` cannot be infinite."))
    isnan(x) && return x
    reduced = rem(x, 4 * quarter)
    quarters = round(reduced / quarter)
    rest = reduced - quarters * quarter
    quadrant = (Int(quarters) + turns) & 3
    iszero(rest) && iseven(quadrant) && return turns == 0 ? copysign(0.0, x) : 0.0
    angle = radians * rest
    value = iseven(quadrant) ? small_sine(angle) : small_cosine(angle)
    return quadrant < 2 ? value : -value
end

const HALF_TURN = Ops.new(TwicePrecision{Float64}, 3.141592653589793, 1.2246467991473532e-16)
const DEGREE = Ops.new(TwicePrecision{Float64}, 0.017453292519943295, 2.9486522708701687e-19)

"`sin(π * x)`, exact where `x` is a multiple of a half."
sinpi(x::Real) = through_float64(sinpi, x)
sinpi(x::Float64) = turned_sine(x, 0.5, HALF_TURN, 0)
"`cos(π * x)`, exact where `x` is a multiple of a half."
cospi(x::Real) = through_float64(cospi, x)
cospi(x::Float64) = turned_sine(x, 0.5, HALF_TURN, 1)
"`tan(π * x)`, exact where `x` is a multiple of a quarter."
tanpi(x::Real) = sinpi(x) / cospi(x)
"The tuple `(sinpi(x), cospi(x))`."
sincospi(x::Real) = (sinpi(x), cospi(x))
"`sinpi(x) / (π * x)`, and 1 at zero."
sinc(x::Real) = iszero(x) ? one(float(x)) : isinf(x) ? zero(float(x)) : sinpi(x) / (π * x)
sinc(n::Integer) = oftype(n, iszero(n))

"The sine of `x` degrees."
sind(x::Real) = through_float64(sind, x)
sind(x::Float64) = turned_sine(x, 90.0, DEGREE, 0)
"The cosine of `x` degrees."
cosd(x::Real) = through_float64(cosd, x)
cosd(x::Float64) = turned_sine(x, 90.0, DEGREE, 1)
"The tangent of `x` degrees."
tand(x::Real) = sind(x) / cosd(x)
"The tuple `(sind(x), cosd(x))`."
sincosd(x::Real) = (sind(x), cosd(x))
"The inverse of `sind`."
asind(x) = rad2deg(asin(x))
"The inverse of `cosd`."
acosd(x) = rad2deg(acos(x))
"`atan`, in degrees."
atand(x) = rad2deg(atan(x))
atand(y, x) = rad2deg(atan(y, x))

"Converts degrees to radians."
deg2rad(x::Number) = float(x) * (oftype(real(float(x)), π) / 180)
"Converts radians to degrees."
rad2deg(x::Number) = float(x) * (180 / oftype(real(float(x)), π))

"The reciprocal of `cos`."
sec(x::Number) = inv(cos(x))
"The inverse of `sec`."
asec(x::Number) = acos(inv(x))
"The reciprocal of `sin`."
csc(x::Number) = inv(sin(x))
"The inverse of `csc`."
acsc(x::Number) = asin(inv(x))
"The reciprocal of `tan`."
cot(x::Number) = inv(tan(x))
"The inverse of `cot`."
acot(x::Number) = atan(inv(x))
"The reciprocal of `cosd`."
secd(x::Number) = inv(cosd(x))
"The inverse of `secd`."
asecd(x::Number) = acosd(inv(x))
"The reciprocal of `sind`."
cscd(x::Number) = inv(sind(x))
"The inverse of `cscd`."
acscd(x::Number) = asind(inv(x))
"The reciprocal of `tand`."
cotd(x::Number) = inv(tand(x))
"The inverse of `cotd`."
acotd(x::Number) = atand(inv(x))

"The remainder of `x` by the exact value of 2π, for a quotient rounded by `mode`."
function rem2pi(x::Real, mode::RoundingMode)
    x isa Float64 || return through_float64(angle -> rem2pi(angle, mode), x)
    isfinite(x) || return NaN
    mode === RoundToZero && return rem2pi(x, signbit(x) ? RoundUp : RoundDown)
    turn = HALF_TURN * 2.0
    # Beyond this the quotient is inexact, and only the sine and cosine reduce `x` exactly.
    abs(x) > 1.0e14 && return rem2pi(atan(sin(x), cos(x)), mode)
    rest = TwicePrecision(x) - turn * round(x / turn.hi)
    mode === RoundDown && rest.hi < 0 && return Float64(rest + turn)
    mode === RoundUp && rest.hi > 0 && return Float64(rest - turn)
    return Float64(rest)
end

"The angle from 0 to 2π that points the same way as `x`."
mod2pi(x::Real) = rem2pi(x, RoundDown)
