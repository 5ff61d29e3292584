# Constants such as `π`, which take on the precision of the float that they meet.

"A real number that no float holds exactly."
abstract type AbstractIrrational <: Real end
"The irrational constant called `name`."
struct Irrational{name} <: AbstractIrrational end

"The ratio of a circle's circumference to its diameter."
const π = Ops.new(Irrational{:π})
const pi = π
"The base of the natural logarithm."
const ℯ = Ops.new(Irrational{:ℯ})

module MathConstants

export π, pi, ℯ, e, γ, eulergamma, φ, golden, catalan

const π = Base.π
const pi = Base.π
const ℯ = Base.ℯ
const e = Base.ℯ
const γ = Ops.new(Irrational{:γ})
const eulergamma = γ
const φ = Ops.new(Irrational{:φ})
const golden = φ
const catalan = Ops.new(Irrational{:catalan})

end

# The nearest float, and whether it is below the constant.
approximation(::Irrational{:π}) = (3.141592653589793, true)
approximation(::Irrational{:ℯ}) = (2.718281828459045, true)
approximation(::Irrational{:γ}) = (0.5772156649015329, false)
approximation(::Irrational{:φ}) = (1.618033988749895, false)
approximation(::Irrational{:catalan}) = (0.915965594177219, true)

Float64(x::Irrational) = approximation(x)[1]
Float32(x::Irrational) = Float32(Float64(x))
AbstractFloat(x::Irrational) = Float64(x)

function promote_rule(::Type{<:Irrational}, ::Type{T}) where {T<:Real}
    T === Float32 && return Float32
    return T <: Union{MachineNumber,Irrational} ? Float64 : promote_type(Float64, T)
end

zero(::Type{<:Irrational}) = false
one(::Type{<:Irrational}) = true
-(x::Irrational) = -Float64(x)
+(x::Irrational, y::Irrational) = Float64(x) + Float64(y)
-(x::Irrational, y::Irrational) = Float64(x) - Float64(y)
*(x::Irrational, y::Irrational) = Float64(x) * Float64(y)
/(x::Irrational, y::Irrational) = Float64(x) / Float64(y)
^(x::Irrational, y::Irrational) = Float64(x)^Float64(y)
^(x::Irrational, n::Integer) = x === ℯ ? exp(n) : Float64(x)^n
^(x::Irrational, y::Number) = x === ℯ ? exp(y) : ^(promote(x, y)...)

# The greatest float below `x`.
float_below(x::Irrational) = approximation(x)[2] ? Float64(x) : prevfloat(Float64(x))

==(x::Irrational, y::Irrational) = x === y
==(::Irrational, ::MachineNumber) = false
==(::MachineNumber, ::Irrational) = false
<(x::Irrational, y::Irrational) = Float64(x) < Float64(y)
<(x::Irrational, y::MachineNumber) = float_below(x) < y
<(x::MachineNumber, y::Irrational) = x <= float_below(y)
<=(x::Irrational, y::Irrational) = Float64(x) <= Float64(y)
<=(x::Irrational, y::MachineNumber) = x < y
<=(x::MachineNumber, y::Irrational) = x < y

isinteger(::Irrational) = false
sign(x::Irrational) = sign(Float64(x))
round_whole(x::Irrational, mode::RoundingMode) = round_whole(Float64(x), mode)
sin(::Irrational{:π}) = 0.0
tan(::Irrational{:π}) = 0.0
log(::Irrational{:ℯ}) = 1
log(::Irrational{:ℯ}, x::Number) = log(x)
