# Matrices as linear maps: transposes, products, powers and the solution of linear systems.

"The conjugate transpose of a vector or matrix, which shares its elements."
struct Adjoint{T,P} <: AbstractMatrix{T}
    parent::P
end

"The transpose of a vector or matrix, which shares its elements."
struct Transpose{T,P} <: AbstractMatrix{T}
    parent::P
end

const Flipped{T,P} = Union{Adjoint{T,P},Transpose{T,P}}
const RowVector = Flipped{<:Any,<:AbstractVector}

function flipped_eltype(flip, ::Type{T}) where {T}
    return T <: Number || T === Any ? T : Ops.return_type(flip, Tuple{T})
end
Adjoint(a::AbstractVecOrMat) = Adjoint{flipped_eltype(adjoint, eltype(a)),typeof(a)}(a)
Transpose(a::AbstractVecOrMat) = Transpose{flipped_eltype(transpose, eltype(a)),typeof(a)}(a)

adjoint(a::AbstractVecOrMat) = Adjoint(a)
adjoint(a::Adjoint) = a.parent
adjoint(a::Transpose{<:Real}) = a.parent
transpose(a::AbstractVecOrMat) = Transpose(a)
transpose(a::Transpose) = a.parent
transpose(a::Adjoint{<:Real}) = a.parent

flip_of(a::Flipped) = a isa Adjoint ? adjoint : transpose

size(a::Flipped) = (size(a.parent, 2), size(a.parent, 1))
parent(a::Flipped) = a.parent
backing_array(a::Flipped) = backing_array(a.parent)
copy(row::RowVector) = flip_of(row)(copy(row.parent))
vec(row::RowVector) = eltype(row) <: Real ? row.parent : with_shape(row, (length(row),))

@inline function getindex(a::Flipped, i::Int, j::Int)
    checkbounds(a, i, j)
    return flip_of(a)(a.parent isa AbstractVector ? a.parent[j] : a.parent[j, i])
end
@inline function setindex!(a::Flipped, x, i::Int, j::Int)
    checkbounds(a, i, j)
    a.parent[j, i] = flip_of(a)(x)
    return a
end

# A row stays a row, so that its product with a vector stays a number.
map(f, row::RowVector) = (flip = flip_of(row); flip(map(x -> flip(f(flip(x))), row.parent)))
+(a::RowVector, b::RowVector) = adjoint(vec(adjoint(a)) + vec(adjoint(b)))
-(a::RowVector, b::RowVector) = adjoint(vec(adjoint(a)) - vec(adjoint(b)))

sum_of_products(x, y) = x * y + x * y

function product_eltype(a, b)
    T = Ops.return_type(sum_of_products, Tuple{eltype(a),eltype(b)})
    return T === Union{} ? Any : T
end

function *(a::AbstractMatrix, v::AbstractVector)
    return multiply!(new_array(product_eltype(a, v), (size(a, 1),)), a, v)
end
function *(a::AbstractMatrix, b::AbstractMatrix)
    return multiply!(new_array(product_eltype(a, b), (size(a, 1), size(b, 2))), a, b)
end
*(v::AbstractVector, m::AbstractMatrix) = reshape(v, length(v), 1) * m
*(row::RowVector, v::AbstractVector) = multiply!(new_array(product_eltype(row, v), (1,)), row, v)[1]
*(row::RowVector, m::AbstractMatrix) = flip_of(row)(flip_of(row)(m) * row.parent)

# The inner loop runs down columns, which are contiguous.
function multiply!(result, a, b)
    rows, inner = size(a, 1), size(a, 2)
    inner == size(b, 1) || throw(product_mismatch(a, b))
    inner == 0 && return fill!(result, zero(eltype(result)))
    for j in 1:size(b, 2)
        column = (j - 1) * rows
        factor = b[1, j]
        for i in 1:rows
            x = a[i, 1] * factor
            result[column+i] = x isa Number ? zero(x) + x : x
        end
        for k in 2:inner
            factor = b[k, j]
            for i in 1:rows
                result[column+i] += a[i, k] * factor
            end
        end
    end
    return result
end

function product_mismatch(a, b)
    other = b isa AbstractVector ? "a vector of length $(length(b))" : "a matrix of size $(size(b))"
    return DimensionMismatch("incompatible dimensions for matrix multiplication: tried to " *
                             "multiply a matrix of size $(size(a)) with $other")
end

function checksquare(m)
    size(m, 1) == size(m, 2) && return size(m, 1)
    throw(DimensionMismatch("matrix is not square: dimensions are $(size(m))"))
end

function scaled_identity(::Type{T}, x, rows::Integer, columns::Integer) where {T}
    m = zeros(T, rows, columns)
    for i in 1:min(rows, columns)
        m[i, i] = x
    end
    return m
end

one(m::AbstractMatrix{T}) where {T} = (n = checksquare(m); scaled_identity(T, one(T), n, n))
isone(m::AbstractMatrix) = size(m, 1) == size(m, 2) && m == one(m)

function ^(m::AbstractMatrix, power::Integer)
    checksquare(m)
    if power < 0 && eltype(m) <: Integer
        throw(DomainError(power, "Cannot raise an integer matrix to a negative power $power."))
    end
    power < 0 && return inv(m)^(-power)
    square = Matrix{product_eltype(m, m)}(m)
    power == 0 && return one(square)
    while iseven(power)
        square *= square
        power >>= 1
    end
    result = square
    while (power >>= 1) > 0
        square *= square
        if isodd(power)
            result *= square
        end
    end
    return result
end

"The Kronecker product: a block `x * b` for each element `x` of `a`."
kron(a::AbstractVector, b::AbstractVector) = vec([x * y for y in b, x in a])
function kron(a::AbstractVecOrMat, b::AbstractVecOrMat)
    m, n = size(b, 1), size(b, 2)
    return [a[cld(i, m), cld(j, n)] * b[mod1(i, m), mod1(j, n)]
            for i in 1:size(a, 1)*m, j in 1:size(a, 2)*n]
end
kron(a::Union{Number,AbstractVecOrMat}, b::Union{Number,AbstractVecOrMat}) = a * b
kron(a, b, c, others...) = kron(kron(a, b), c, others...)

struct SingularException <: Exception
    info::Int
end

# The element type in which the arrays can be divided.
function quotient_eltype(arrays...)
    types = map(a -> isconcretetype(eltype(a)) ? eltype(a) : promote_each(typeof, a), arrays)
    T = promote_type(types...)
    return typeof(one(T) / one(T))
end

# Gaussian elimination with partial pivoting, of `m` to upper triangular form and of the
# right-hand sides with it. Gives the number of row exchanges.
function eliminate!(m::Matrix, sides::VecOrMat)
    n = size(m, 1)
    exchanges = 0
    for k in 1:n
        pivot = argmax(i -> abs(m[i, k]), k:n)
        iszero(m[pivot, k]) && continue
        if pivot != k
            swap_rows!(m, k, pivot)
            swap_rows!(sides, k, pivot)
            exchanges += 1
        end
        scale = inv(m[k, k])
        for i in k+1:n
            m[i, k] *= scale
        end
        for j in k+1:n, i in k+1:n
            m[i, j] -= m[i, k] * m[k, j]
        end
        for j in 1:size(sides, 2), i in k+1:n
            sides[i, j] -= m[i, k] * sides[k, j]
        end
    end
    return exchanges
end

function swap_rows!(m, i, k)
    for j in 1:size(m, 2)
        m[i, j], m[k, j] = m[k, j], m[i, j]
    end
end

# Solves for the upper triangle of the first `n` rows and columns of `m`.
function substitute_back!(m::Matrix, sides::VecOrMat, n::Int)
    for k in 1:n
        iszero(m[k, k]) && throw(SingularException(k))
    end
    for j in 1:size(sides, 2), k in n:-1:1
        x = sides[k, j] /= m[k, k]
        for i in 1:k-1
            sides[i, j] -= m[i, k] * x
        end
    end
    return sides
end

# Householder reflections with column pivoting, which make `m` upper triangular and are applied to
# `sides` too. Gives the numerical rank and the order of the columns.
function triangularize!(m::Matrix{T}, sides::VecOrMat) where {T}
    rows, columns = size(m)
    order = collect(1:columns)
    negligible = zero(real(T))
    for k in 1:min(rows, columns)
        height, offset = findmax(j -> LinearAlgebra.norm(view(m, k:rows, j)), k:columns)
        height <= negligible && return (k - 1, order)
        if k == 1
            negligible = height * max(rows, columns) * eps(real(T))
        end
        pivot = k + offset - 1
        m[:, [k, pivot]] = m[:, [pivot, k]]
        order[k], order[pivot] = order[pivot], order[k]
        normal = m[k:rows, k]
        normal[1] += iszero(normal[1]) ? height : sign(normal[1]) * height
        normal /= LinearAlgebra.norm(normal)
        reflect!(m, normal, k, k)
        reflect!(sides, normal, k, 1)
    end
    return (min(rows, columns), order)
end

function reflect!(m, normal, first_row::Int, first_column::Int)
    for j in first_column:size(m, 2)
        along = 2 * sum(i -> conj(normal[i]) * m[first_row+i-1, j], eachindex(normal))
        for i in eachindex(normal)
            m[first_row+i-1, j] -= along * normal[i]
        end
    end
end

# The shortest of the solutions that leave the least squared error.
function least_squares(m::Matrix, sides::Matrix)
    rank, order = triangularize!(m, sides)
    columns = size(m, 2)
    if rank == columns
        x = substitute_back!(m, sides, rank)[1:rank, :]
    else
        upper = [i <= j ? m[i, j] : zero(eltype(m)) for i in 1:rank, j in 1:columns]
        x = upper' * ((upper * upper') \ sides[1:rank, :])
    end
    return x[invperm(order), :]
end

function \(a::AbstractMatrix, b::AbstractVecOrMat)
    if size(a, 1) != size(b, 1)
        throw(DimensionMismatch("arguments must have the same number of rows"))
    end
    T = quotient_eltype(a, b)
    if size(a, 1) != size(a, 2)
        x = least_squares(Matrix{float(T)}(a), Matrix{float(T)}(reshape(b, size(b, 1), size(b, 2))))
        return b isa AbstractVector ? vec(x) : x
    end
    m, sides = Matrix{T}(a), Array{T}(b)
    eliminate!(m, sides)
    return substitute_back!(m, sides, size(m, 1))
end
\(a::AbstractVector, b::AbstractVector) = (reshape(a, length(a), 1) \ b)[1]
/(a::AbstractVecOrMat, b::AbstractVecOrMat) = copy(adjoint(adjoint(b) \ adjoint(a)))

function inv(m::AbstractMatrix)
    n = checksquare(m)
    return m \ scaled_identity(quotient_eltype(m), true, n, n)
end
