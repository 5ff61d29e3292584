# Arrays as vectors in the mathematical sense: sums, multiples and functions of each element.

function combine_elements(op, a::AbstractArray, b::AbstractArray)
    dims = promote_shape(size(a), size(b))
    return [op(a[i], b[i]) for i in (is_linear(a) && is_linear(b) ? LinearIndices(dims) :
                                     CartesianIndices(dims))]
end

+(a::AbstractArray, b::AbstractArray) = combine_elements(+, a, b)
-(a::AbstractArray, b::AbstractArray) = combine_elements(-, a, b)
+(a::AbstractArray) = a
-(a::AbstractArray) = scale_elements(-, a)
*(a::AbstractArray) = a
*(k::Number, a::AbstractArray) = scale_elements(x -> k * x, a)
*(a::AbstractArray, k::Number) = scale_elements(x -> x * k, a)
/(a::AbstractArray, k::Number) = scale_elements(x -> x / k, a)
\(k::Number, a::AbstractArray) = scale_elements(x -> k \ x, a)

# The results of the linear function `f`, in a plain array unless `a` has a structure to keep.
scale_elements(f, a::AbstractArray) = collect(Generator(f, a))

zero(a::AbstractArray{T}) where {T} = T <: Number ? fill!(similar(a), zero(T)) : map(zero, a)
iszero(a::AbstractArray) = all(iszero, a)
isreal(a::AbstractArray) = all(isreal, a)
float(a::AbstractArray) = eltype(a) <: AbstractFloat ? a : map(float, a)
real(a::AbstractArray) = eltype(a) <: Real ? a : map(real, a)
imag(a::AbstractArray) = map(imag, a)
conj(a::AbstractArray) = eltype(a) <: Real ? a : map(conj, a)
complex(a::AbstractArray) = eltype(a) <: Complex ? a : map(complex, a)

"Like `conj`, in place."
conj!(a::AbstractArray) = map!(conj, a)

# Converting the numbers of a range gives a range.
function map(::Type{T}, r::OrdinalRange{<:Integer}) where {T<:Union{Integer,Float64}}
    T === Float64 && return float(r)
    return r isa AbstractUnitRange ? (T(first(r)):T(last(r))) : (T(first(r)):T(step(r)):T(last(r)))
end

function isapprox(a::AbstractArray, b::AbstractArray; atol::Real = 0,
                  rtol::Real = atol > 0 ? 0 : max(array_tolerance(a), array_tolerance(b)),
                  nans::Bool = false, norm::Function = LinearAlgebra.norm)
    distance = norm(a - b)
    isfinite(distance) && return distance <= max(atol, rtol * max(norm(a), norm(b)))
    return all(i -> isapprox(a[i], b[i]; atol, rtol, nans), 1:length(a))
end

# The default relative tolerance for the least precise element.
array_tolerance(a::AbstractArray) = maximum(array_tolerance, a; init = 0.0)
array_tolerance(x::Number) = real(x) isa AbstractFloat ? Float64(sqrt(eps(typeof(real(x))))) : 0.0
