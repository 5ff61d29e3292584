# Exponentials, logarithms and hyperbolic functions of real numbers.
#
# Each is computed for `Float64`, which other real types pass through.

function float_argument(f, x::Real)
    converted = float(x)
    converted isa IEEEFloat || throw(MethodError(f, (x,)))
    return converted
end

function through_float64(f, x::Real)
    converted = float_argument(f, x)
    return oftype(converted, f(Float64(converted)))
end

function negative_argument_error(name::Symbol, @nospecialize(x))
    return DomainError(x, "$name was called with a negative real argument but will only " *
                          "return a complex result if called with a complex argument. " *
                          "Try $name(Complex(x)).")
end

"`ℯ` to the power `x`."
exp(x::Real) = through_float64(exp, x)
exp(x::Float64) = Native.exp(x)

"2 to the power `x`."
exp2(x::Real) = through_float64(exp2, x)
exp2(x::Float64) = Native.exp2(x)

"10 to the power `x`."
exp10(x::Real) = through_float64(exp10, x)
exp10(x::Float64) = Native.exp10(x)

"`exp(x) - 1`, accurate for small `x`."
expm1(x::Real) = through_float64(expm1, x)
expm1(x::Float64) = Native.expm1(x)

"The natural logarithm of `x`. `log(b, x)` is the logarithm to the base `b`."
log(x::Real) = through_float64(log, x)
log(x::Float64) = x < 0.0 ? throw(negative_argument_error(:log, x)) : Native.log(x)
log(base::Number, x::Number) = /(map(log, promote(x, base))...)

"The logarithm of `x` to the base 2."
log2(x::Real) = through_float64(log2, x)
log2(x::Float64) = x < 0.0 ? throw(negative_argument_error(:log2, x)) : Native.log2(x)

"The logarithm of `x` to the base 10."
log10(x::Real) = through_float64(log10, x)
log10(x::Float64) = x < 0.0 ? throw(negative_argument_error(:log10, x)) : Native.log10(x)

"`log(1 + x)`, accurate for small `x`."
log1p(x::Real) = through_float64(log1p, x)

function log1p(x::Float64)
    x < -1.0 && throw(DomainError(x, "log1p(x) is not real for x < -1."))
    return Native.log1p(x)
end

"The hyperbolic sine."
sinh(x::Real) = through_float64(sinh, x)
sinh(x::Float64) = Native.sinh(x)

"The hyperbolic cosine."
cosh(x::Real) = through_float64(cosh, x)
cosh(x::Float64) = Native.cosh(x)

"The hyperbolic tangent."
tanh(x::Real) = through_float64(tanh, x)
tanh(x::Float64) = Native.tanh(x)

"The inverse of `sinh`."
asinh(x::Real) = through_float64(asinh, x)
asinh(x::Float64) = Native.asinh(x)

"The inverse of `cosh`."
acosh(x::Real) = through_float64(acosh, x)

function acosh(x::Float64)
    x < 1.0 && throw(DomainError(x, "acosh(x) is only defined for x ≥ 1."))
    return Native.acosh(x)
end

"The inverse of `tanh`."
atanh(x::Real) = through_float64(atanh, x)

function atanh(x::Float64)
    abs(x) > 1.0 && throw(DomainError(x, "atanh(x) is only defined for |x| ≤ 1."))
    return Native.atanh(x)
end

"The reciprocal of `cosh`."
sech(x::Number) = inv(cosh(x))
"The inverse of `sech`."
asech(x::Number) = acosh(inv(x))
"The reciprocal of `sinh`."
csch(x::Number) = inv(sinh(x))
"The inverse of `csch`."
acsch(x::Number) = asinh(inv(x))
"The reciprocal of `tanh`."
coth(x::Number) = inv(tanh(x))
"The inverse of `coth`."
acoth(x::Number) = atanh(inv(x))
