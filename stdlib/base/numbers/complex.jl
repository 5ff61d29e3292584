# Complex numbers: construction, conversion and arithmetic.

"The number `re + im * i`, with parts of type `T`."
struct Complex{T<:Real} <: Number
    re::T
    im::T
end

const ComplexF64 = Complex{Float64}
const ComplexF32 = Complex{Float32}
"The imaginary unit."
const im = Ops.new(Complex{Bool}, false, true)

Complex(x::Real, y::Real) = Complex(promote(x, y)...)
Complex(x::Real) = Complex(x, zero(x))
Complex(z::Complex) = z
Complex{T}(x::Real) where {T<:Real} = Complex{T}(x, 0)
Complex{T}(z::Complex) where {T<:Real} = Complex{T}(z.re, z.im)

function (::Type{T})(z::Complex) where {T<:Real}
    isreal(z) || throw(InexactError(nameof(T), T, z))
    return T(z.re)
end

"The complex number with the given parts, or the complex type for a given type."
complex(z::Complex) = z
complex(x::Real) = Complex(x)
complex(x::Real, y::Real) = Complex(x, y)
complex(::Type{T}) where {T<:Number} = T <: Real ? Complex{T} : T

function promote_rule(::Type{Complex{T}}, ::Type{S}) where {T<:Real,S<:Union{Real,Complex}}
    return Complex{promote_type(T, real(S))}
end

real(z::Complex) = Ops.getfield(z, 1)
imag(z::Complex) = Ops.getfield(z, 2)
real(::Type{Complex{T}}) where {T<:Real} = T
float(z::Complex) = Complex(float(z.re), float(z.im))
widen(::Type{Complex{T}}) where {T} = Complex{widen(T)}

isreal(z::Complex) = iszero(z.im)
isinteger(z::Complex) = isreal(z) & isinteger(z.re)
isfinite(z::Complex) = isfinite(z.re) & isfinite(z.im)
isnan(z::Complex) = isnan(z.re) | isnan(z.im)
isinf(z::Complex) = isinf(z.re) | isinf(z.im)

==(z::Complex, w::Complex) = (z.re == w.re) & (z.im == w.im)
==(z::Complex, x::Real) = isreal(z) && z.re == x
==(x::Real, z::Complex) = z == x
isequal(z::Complex, w::Complex) = isequal(z.re, w.re) & isequal(z.im, w.im)
isequal(z::Complex, x::Real) = isequal(z.re, x) & isequal(z.im, zero(x))
isequal(x::Real, z::Complex) = isequal(z, x)
hash(z::Complex, seed::UInt) = hash(z.re, isequal(z.im, 0) ? seed : hash(z.im, seed))

conj(z::Complex) = Complex(z.re, -z.im)
abs(z::Complex) = hypot(z.re, z.im)
abs2(z::Complex) = z.re * z.re + z.im * z.im
angle(z::Complex) = atan(z.im, z.re)

+(z::Complex) = Complex(+z.re, +z.im)
-(z::Complex) = Complex(-z.re, -z.im)
+(z::Complex, w::Complex) = Complex(z.re + w.re, z.im + w.im)
-(z::Complex, w::Complex) = Complex(z.re - w.re, z.im - w.im)
*(z::Complex, w::Complex) = Complex(z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re)

# A real operand is not promoted, which would lose the sign of a zero and spread NaN.
+(x::Real, z::Complex) = Complex(x + z.re, z.im)
+(z::Complex, x::Real) = Complex(z.re + x, z.im)
-(x::Real, z::Complex) = Complex(x - z.re, -z.im)
-(z::Complex, x::Real) = Complex(z.re - x, z.im)
*(x::Real, z::Complex) = Complex(x * z.re, x * z.im)
*(z::Complex, x::Real) = Complex(z.re * x, z.im * x)
/(z::Complex, x::Real) = Complex(z.re / x, z.im / x)
/(x::Real, z::Complex) = x * inv(convert(promote_typeof(x, z), z))

function /(z::Complex, w::Complex)
    T = typeof(one(z.re) / one(w.re))
    T <: IEEEFloat || return z * conj(w) / abs2(w)
    return Complex{T}(float_quotient(ComplexF64(z), ComplexF64(w)))
end

function inv(z::Complex)
    T = typeof(inv(z.re))
    T <: IEEEFloat || return conj(z) / abs2(z)
    c, d = Float64(z.re), Float64(z.im)
    isinf(z) && return Complex{T}(copysign(0.0, c), copysign(0.0, -d))
    is_moderate(max(abs(c), abs(d))) && return Complex{T}(Complex(c, -d) / fma(c, c, d * d))
    return Complex{T}(float_quotient(Complex(1.0, 0.0), Complex(c, d)))
end

# Whether the square of `size` is far from both overflow and underflow.
is_moderate(size::Float64) = 1.0e-150 < size < 1.0e150

# Smith's method (1962), which divides by the larger part of `w` so that nothing is squared.
function float_quotient(z::ComplexF64, w::ComplexF64)
    a, b, c, d = z.re, z.im, w.re, w.im
    isinf(w) && isfinite(z) && return Complex(0.0 * sign(a) * sign(c), -0.0 * sign(b) * sign(d))
    if isfinite(z) && max(abs(a), abs(b), abs(c), abs(d)) > floatmax() / 2
        return float_quotient(z / 4, w / 4)
    end
    if abs(d) <= abs(c)
        ratio = d / c
        scale = 1 / (c + d * ratio)
        return Complex((a + b * ratio) * scale, (b - a * ratio) * scale)
    end
    ratio = c / d
    scale = 1 / (d + c * ratio)
    return Complex((b + a * ratio) * scale, -((a - b * ratio) * scale))
end

function round(z::Complex, real_mode::RoundingMode = RoundNearest,
               imaginary_mode::RoundingMode = real_mode; keywords...)
    return Complex(round(z.re, real_mode; keywords...), round(z.im, imaginary_mode; keywords...))
end
