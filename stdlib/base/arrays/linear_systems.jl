# Square systems by elimination, and the others by least squares.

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
        iszero(m[k, k]) && throw(LinearAlgebra.SingularException(k))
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
        mirror!(m, normal, k, k)
        mirror!(sides, normal, k, 1)
    end
    return (min(rows, columns), order)
end

function mirror!(m, normal, first_row::Int, first_column::Int)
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

function solve!(m::Matrix, sides::VecOrMat)
    eliminate!(m, sides)
    return substitute_back!(m, sides, size(m, 1))
end

function \(a::AbstractMatrix, b::AbstractVecOrMat)
    if size(a, 1) != size(b, 1)
        throw(DimensionMismatch("arguments must have the same number of rows"))
    end
    T = quotient_eltype(a, b)
    if size(a, 1) != size(a, 2)
        F = float(T)
        sides = Matrix{F}(reshape(b, size(b, 1), size(b, 2)))
        x = seldom(least_squares, Matrix{F}(a), sides)::Matrix{F}
        return b isa AbstractVector ? vec(x) : x
    end
    return solve!(Matrix{T}(a), Array{T}(b))
end
\(a::AbstractVector, b::AbstractVector) = (reshape(a, length(a), 1) \ b)[1]
/(a::AbstractVecOrMat, b::AbstractVecOrMat) = copy(adjoint(adjoint(b) \ adjoint(a)))

function inv(m::AbstractMatrix)
    n = checksquare(m)
    T = quotient_eltype(m)
    return solve!(Matrix{T}(m), scaled_identity(T, true, n, n))
end
