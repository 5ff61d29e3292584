# Matrices as linear maps: transposes, products and powers.

module LinearAlgebra

"The conjugate transpose of a vector or matrix, which shares its elements."
struct Adjoint{T,P} <: AbstractMatrix{T}
    parent::P
end
Adjoint(a::AbstractVecOrMat) = Adjoint{flipped_eltype(adjoint, eltype(a)),typeof(a)}(a)

"The transpose of a vector or matrix, which shares its elements."
struct Transpose{T,P} <: AbstractMatrix{T}
    parent::P
end
Transpose(a::AbstractVecOrMat) = Transpose{flipped_eltype(transpose, eltype(a)),typeof(a)}(a)

"A matrix has no inverse: its factorisation has a zero at position `info` of the diagonal."
struct SingularException <: Exception
    info::Int
end

end

const Adjoint = LinearAlgebra.Adjoint
const Transpose = LinearAlgebra.Transpose
const Flipped{T,P} = Union{Adjoint{T,P},Transpose{T,P}}
const RowVector = Flipped{<:Any,<:AbstractVector}

function flipped_eltype(flip, ::Type{T}) where {T}
    return T <: Number || T === Any ? T : Ops.return_type(flip, Tuple{T})
end

"The conjugate transpose, written `a'`. That of an array shares its elements."
adjoint(a::AbstractVecOrMat) = Adjoint(a)
adjoint(a::Adjoint) = a.parent
adjoint(a::Transpose{<:Real}) = a.parent
"A matrix with rows and columns exchanged, which shares the elements of `a`."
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
scale_elements(f, row::RowVector) = map(f, row)
+(a::RowVector, b::RowVector) = adjoint(vec(adjoint(a)) + vec(adjoint(b)))
-(a::RowVector, b::RowVector) = adjoint(vec(adjoint(a)) - vec(adjoint(b)))

sum_of_products(x, y) = x * y + x * y

function product_eltype(a, b)
    T = Ops.return_type(sum_of_products, Tuple{eltype(a),eltype(b)})
    return T === Union{} ? Any : T
end

function *(a::AbstractMatrix, v::AbstractVector)
    return multiply!(similar(v, product_eltype(a, v), (size(a, 1),)), a, v)
end
function *(a::AbstractMatrix, b::AbstractMatrix)
    return multiply!(similar(b, product_eltype(a, b), (size(a, 1), size(b, 2))), a, b)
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
        done = rows * inner < SMALLEST_BLOCKED ? 1 : seldom(add_columns!, result, a, b, j)::Int
        for k in done+1:inner
            factor = b[k, j]
            for i in 1:rows
                result[column+i] += a[i, k] * factor
            end
        end
    end
    return result
end

# The fewest elements of the left factor for which `add_columns!` repays its call.
const SMALLEST_BLOCKED = 1024
const COLUMNS_A_PASS = 4

# Adds the terms from the second on to column `j` of a product, several in each pass over it but
# in their order. Gives the number of terms that the column then has.
function add_columns!(result, a, b, j::Int)
    rows, k = size(a, 1), 1
    column = (j - 1) * rows
    while k + COLUMNS_A_PASS <= size(a, 2)
        p, q, r, s = b[k+1, j], b[k+2, j], b[k+3, j], b[k+4, j]
        for i in 1:rows
            x = result[column+i] + a[i, k+1] * p + a[i, k+2] * q
            result[column+i] = x + a[i, k+3] * r + a[i, k+4] * s
        end
        k += COLUMNS_A_PASS
    end
    return k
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
    power < 0 && return seldom(^, seldom(inv, m), -power)::Matrix{product_eltype(m, m)}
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
