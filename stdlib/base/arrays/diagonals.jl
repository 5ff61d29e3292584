# The matrices that are zero off their diagonal: `I` and `Diagonal`.

module LinearAlgebra

"`λ` times an identity matrix, of whatever size is needed."
struct UniformScaling{T<:Number}
    λ::T
end

"The identity matrix of any size."
const I = UniformScaling(true)

(s::UniformScaling)(n::Integer) = Diagonal(fill(s.λ, n))

function as_matrix(s::UniformScaling{T}, m::AbstractMatrix) where {T}
    n = checksquare(m)
    return scaled_identity(T, s.λ, n, n)
end

Base.Array{T,2}(s::UniformScaling, dims...) where {T} = scaled_identity(T, s.λ, to_shape(dims)...)
Base.Array{T}(s::UniformScaling, dims...) where {T} = Matrix{T}(s, dims...)
(Base.Array{T,2} where {T})(s::UniformScaling, dims...) = Matrix{typeof(s.λ)}(s, dims...)
Base.eltype(::Type{UniformScaling{T}}) where {T} = T
Base.getindex(s::UniformScaling, i::Integer, j::Integer) = i == j ? s.λ : zero(s.λ)
Base.adjoint(s::UniformScaling) = UniformScaling(conj(s.λ))
Base.transpose(s::UniformScaling) = s
Base.inv(s::UniformScaling) = UniformScaling(inv(s.λ))
Base.:-(s::UniformScaling) = UniformScaling(-s.λ)
Base.:+(a::UniformScaling, b::UniformScaling) = UniformScaling(a.λ + b.λ)
Base.:-(a::UniformScaling, b::UniformScaling) = UniformScaling(a.λ - b.λ)
Base.:*(a::UniformScaling, b::UniformScaling) = UniformScaling(a.λ * b.λ)
Base.:*(k::Number, s::UniformScaling) = UniformScaling(k * s.λ)
Base.:*(s::UniformScaling, k::Number) = UniformScaling(s.λ * k)
Base.:/(s::UniformScaling, k::Number) = UniformScaling(s.λ / k)
Base.:+(m::AbstractMatrix, s::UniformScaling) = m + as_matrix(s, m)
Base.:+(s::UniformScaling, m::AbstractMatrix) = as_matrix(s, m) + m
Base.:-(m::AbstractMatrix, s::UniformScaling) = m - as_matrix(s, m)
Base.:-(s::UniformScaling, m::AbstractMatrix) = as_matrix(s, m) - m
Base.:*(a::AbstractVecOrMat, s::UniformScaling) = a * s.λ
Base.:*(s::UniformScaling, a::AbstractVecOrMat) = s.λ * a
Base.:\(s::UniformScaling, a::AbstractVecOrMat) = s.λ \ a
Base.:\(m::AbstractMatrix, s::UniformScaling) = m \ as_matrix(s, m)
Base.:(==)(a::UniformScaling, b::UniformScaling) = a.λ == b.λ
Base.:(==)(m::AbstractMatrix, s::UniformScaling) = size(m, 1) == size(m, 2) && m == as_matrix(s, m)
Base.:(==)(s::UniformScaling, m::AbstractMatrix) = m == s
function Base.isapprox(m::AbstractMatrix, s::UniformScaling; keywords...)
    return isapprox(m, as_matrix(s, m); keywords...)
end
Base.isapprox(s::UniformScaling, m::AbstractMatrix; keywords...) = isapprox(m, s; keywords...)

Base.hcat(m::AbstractVecOrMat, s::UniformScaling) = hcat(m, Matrix(s, size(m, 1), size(m, 1)))
Base.hcat(s::UniformScaling, m::AbstractVecOrMat) = hcat(Matrix(s, size(m, 1), size(m, 1)), m)
Base.vcat(m::AbstractMatrix, s::UniformScaling) = vcat(m, Matrix(s, size(m, 2), size(m, 2)))
Base.vcat(s::UniformScaling, m::AbstractMatrix) = vcat(Matrix(s, size(m, 2), size(m, 2)), m)
Base.part_eltype(::UniformScaling) = Native.refuse("`I` as one of more than two blocks")

"The square matrix that has the vector `diag` on its diagonal, and zeros elsewhere."
struct Diagonal{T,V<:AbstractVector{T}} <: AbstractMatrix{T}
    diag::V
end
Diagonal(m::AbstractMatrix) = Diagonal(diag(m))

Base.size(d::Diagonal) = (length(d.diag), length(d.diag))
Base.parent(d::Diagonal) = d.diag
Base.backing_array(d::Diagonal) = backing_array(d.diag)
Base.copy(d::Diagonal) = Diagonal(copy(d.diag))
Base.is_fixed_zero(d::Diagonal, i::Int) = (i - 1) % (length(d.diag) + 1) != 0
Base.show(io::IO, d::Diagonal) = show_call(io, "Diagonal", d.diag)

function Base.getindex(d::Diagonal{T}, i::Int, j::Int) where {T}
    checkbounds(d, i, j)
    return i == j ? d.diag[i] : zero(T)
end
function Base.setindex!(d::Diagonal, x, i::Int, j::Int)
    checkbounds(d, i, j)
    i == j || iszero(x) ||
        throw(ArgumentError("cannot set off-diagonal entry ($i, $j) to a nonzero value ($x)"))
    i == j && (d.diag[i] = x)
    return d
end

Base.scale_elements(f, d::Diagonal) = Diagonal(scale_elements(f, d.diag))
Base.transpose(d::Diagonal{<:Number}) = d
Base.adjoint(d::Diagonal{<:Number}) = Diagonal(conj(d.diag))
Base.:+(a::Diagonal, b::Diagonal) = Diagonal(a.diag + b.diag)
Base.:-(a::Diagonal, b::Diagonal) = Diagonal(a.diag - b.diag)
Base.:*(a::Diagonal, b::Diagonal) = Diagonal(combine_elements(*, a.diag, b.diag))
Base.:^(d::Diagonal, power::Integer) = Diagonal(d.diag .^ power)
det(d::Diagonal) = prod(d.diag)
as_matrix(s::UniformScaling, d::Diagonal) = s(length(d.diag))

function Base.inv(d::Diagonal)
    position = findfirst(iszero, d.diag)
    return position === nothing ? Diagonal(inv.(d.diag)) : throw(SingularException(position))
end

end
