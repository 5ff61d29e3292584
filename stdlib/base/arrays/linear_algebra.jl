# The names that `using LinearAlgebra` adds to Base's matrix arithmetic.

module LinearAlgebra

const checksquare = Base.checksquare

"The sum of the products of corresponding elements, those of `a` conjugated."
dot(x::Number, y::Number) = conj(x) * y
function dot(a, b)
    check_same_length(a, b)
    isempty(a) && return zero(dot(zero(eltype(a)), zero(eltype(b))))
    return sum(dot(x, y) for (x, y) in zip(a, b))
end
dot(x, m, y) = dot(x, m * y)
const ⋅ = dot

function dot(a::Array{T}, b::Array{T}) where {T<:Union{Float32,Float64}}
    check_same_length(a, b)
    total = zero(T)
    @simd for i in 1:length(a)
        total += a[i] * b[i]
    end
    return total
end

function check_same_length(a, b)
    length(a) == length(b) && return nothing
    throw(DimensionMismatch("first array has length $(length(a)) which does not match the " *
                            "length of the second, $(length(b))."))
end

"The cross product of two vectors of length 3."
function cross(a::AbstractVector, b::AbstractVector)
    if length(a) != 3 || length(b) != 3
        throw(DimensionMismatch("cross product is only defined for vectors of length 3"))
    end
    return [a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1]]
end
const × = cross

"The `p`-norm of the elements, which is their Euclidean length by default."
norm(x::Number, p::Real = 2) = p == 0 ? oftype(abs(float(x)), !iszero(x)) : abs(float(x))
function norm(itr, p::Real = 2)
    isempty(itr) && return norm(zero(eltype(itr)))
    p == 1 && return sum(norm, itr)
    p == -Inf && return minimum(norm, itr)
    largest = maximum(norm, itr)
    p == 0 && return oftype(largest, count(!iszero, itr))
    (p == Inf || iszero(largest) || !isfinite(largest)) && return largest
    # Scaling costs accuracy, so it is left for powers that would overflow or vanish.
    power = largest^p
    scale = isfinite(length(itr) * power) && power >= floatmin(power) ? one(largest) : largest
    p == 2 && return scale * sqrt(sum(x -> abs2(norm(x) / scale), itr))
    return oftype(largest, scale * sum(x -> (norm(x) / scale)^p, itr)^inv(p))
end

"`a` scaled so that its `p`-norm is 1."
normalize(a::AbstractArray, p::Real = 2) = a * inv(norm(a, p))

"Like `normalize`, in place."
normalize!(a::AbstractArray, p::Real = 2) = copyto!(a, normalize(a, p))

"Stores `a * b` in `result`, or with two more numbers `a * b * α + result * β`."
function mul!(result::AbstractVecOrMat, a::AbstractMatrix, b::AbstractVecOrMat)
    if size(result, 1) != size(a, 1) || size(result, 2) != size(b, 2)
        throw(DimensionMismatch("result has size $(size(result)), which is not the product's"))
    end
    return multiply!(result, a, b)
end
function mul!(result::AbstractVecOrMat, a::AbstractMatrix, b::AbstractVecOrMat, α::Number,
              β::Number)
    product = mul!(similar(result, product_eltype(a, b)), a, b)
    iszero(β) && return result .= product .* α
    return result .= product .* α .+ result .* β
end

"Stores the transpose of `a` in `result`."
transpose!(result::AbstractMatrix, a::AbstractMatrix) = copy!(result, transpose(a))

"The determinant of a square matrix."
det(x::Number) = x
function det(a::AbstractMatrix)
    n = checksquare(a)
    T = quotient_eltype(a)
    m = Matrix{T}(a)
    exchanges = istril(m) ? 0 : eliminate!(m, Matrix{T}(undef, n, 0))
    any(iszero, diag(m)) && return zero(T)
    return isodd(exchanges) ? -prod(diag(m)) : prod(diag(m))
end

# Bareiss's elimination, whose divisions are all exact.
function det(a::AbstractMatrix{BigInt})
    n = checksquare(a)
    m, sign, previous = Matrix{BigInt}(a), 1, one(BigInt)
    for k in 1:n
        pivot = findnext(!iszero, view(m, :, k), k)
        pivot === nothing && return zero(BigInt)
        if pivot != k
            swap_rows!(m, k, pivot)
            sign = -sign
        end
        for j in k+1:n, i in k+1:n
            m[i, j] = (m[i, j] * m[k, k] - m[i, k] * m[k, j]) ÷ previous
        end
        previous = m[k, k]
    end
    return sign * previous
end

"The number of independent columns of a matrix."
function rank(a::AbstractMatrix)
    T = float(quotient_eltype(a))
    return triangularize!(Matrix{T}(a), Matrix{T}(undef, size(a, 1), 0))[1]
end

"The pseudoinverse: the matrix that maps `b` to the shortest least-squares solution for it."
function pinv(a::AbstractMatrix)
    T = float(quotient_eltype(a))
    return least_squares(Matrix{T}(a), scaled_identity(T, true, size(a, 1), size(a, 1)))
end

"Multiplies each element of `a` by `k` from the right, in place."
rmul!(a::AbstractArray, k::Number) = map!(x -> x * k, a)

"Multiplies each element of `a` by `k` from the left, in place."
lmul!(k::Number, a::AbstractArray) = map!(x -> k * x, a)

"Adds `k * x` to `y`, in place."
axpy!(k::Number, x::AbstractArray, y::AbstractArray) = (check_same_length(x, y); y .+= k .* x)

"Whether a matrix equals its conjugate transpose."
ishermitian(m::AbstractMatrix) = m == adjoint(m)

"The linear indices of the diagonal that lies `k` above the main one."
function diagind(m::AbstractMatrix, k::Integer = 0)
    rows, columns = size(m)
    start = k >= 0 ? k * rows + 1 : 1 - k
    count = max(k >= 0 ? min(rows, columns - k) : min(rows + k, columns), 0)
    return start:rows+1:start+(rows+1)*(count-1)
end

"The diagonal that lies `k` above the main one, as a vector."
diag(m::AbstractMatrix, k::Integer = 0) = m[diagind(m, k)]

"The square matrix with a vector on its diagonal, or with each `k => vector` on diagonal `k`."
diagm(v::AbstractVector) = diagm(0 => v)
function diagm(diagonals::Pair{<:Integer,<:AbstractVector}...)
    n = maximum(d -> length(d.second) + abs(d.first), diagonals)
    m = zeros(promote_each(d -> eltype(d.second), diagonals), n, n)
    for (k, v) in diagonals, (i, x) in zip(diagind(m, k), v)
        m[i] += x
    end
    return m
end

"The sum of the diagonal of a square matrix."
tr(m::AbstractMatrix) = (checksquare(m); sum(diag(m)))

function keep_band(inside, m::AbstractMatrix{T}) where {T}
    return T[inside(j - i) ? m[i, j] : zero(m[i, j]) for i in axes(m, 1), j in axes(m, 2)]
end

"A copy with zeros below diagonal `k`."
triu(m::AbstractMatrix, k::Integer = 0) = keep_band(>=(k), m)

"A copy with zeros above diagonal `k`."
tril(m::AbstractMatrix, k::Integer = 0) = keep_band(<=(k), m)

"Like `triu`, in place."
triu!(m::AbstractMatrix, k::Integer = 0) = copyto!(m, triu(m, k))

"Like `tril`, in place."
tril!(m::AbstractMatrix, k::Integer = 0) = copyto!(m, tril(m, k))

"Whether everything below diagonal `k` is zero."
istriu(m::AbstractMatrix, k::Integer = 0) = m == triu(m, k)

"Whether everything above diagonal `k` is zero."
istril(m::AbstractMatrix, k::Integer = 0) = m == tril(m, k)

"Whether everything off the diagonal is zero."
isdiag(m::AbstractMatrix) = istriu(m) && istril(m)

"Whether a matrix equals its transpose."
issymmetric(m::AbstractMatrix) = m == transpose(m)

end
