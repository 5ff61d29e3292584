# All that Julia's `LinearAlgebra` exports, so that a name which is absent is refused as such.

module LinearAlgebra

export Adjoint, BLAS, Bidiagonal, BunchKaufman, Cholesky, CholeskyPivoted, ColumnNorm, Diagonal
export Eigen, Factorization, GeneralizedEigen, GeneralizedSVD, GeneralizedSchur, Hermitian
export Hessenberg, I, LAPACK, LAPACKException, LDLt, LQ, LU, LowerTriangular, NoPivot
export PosDefException, QR, QRPivoted, RankDeficientException, RowMaximum, RowNonZero, SVD, Schur
export SingularException, SymTridiagonal, Symmetric, Transpose, Tridiagonal, UniformScaling
export UnitLowerTriangular, UnitUpperTriangular, UpperHessenberg, UpperTriangular
export ZeroPivotException, adjoint!, axpby!, axpy!, bunchkaufman, bunchkaufman!, cholesky
export cholesky!, cond, condskeel, copy_adjoint!, copy_transpose!, copytrito!, cross, det, diag
export diagind, diagm, diagview, dot, eigen, eigen!, eigmax, eigmin, eigvals, eigvals!, eigvecs
export factorize, givens, hermitianpart, hermitianpart!, hessenberg, hessenberg!, inertia, isdiag
export ishermitian, isposdef, isposdef!, issuccess, issymmetric, istril, istriu, ldiv!, ldlt
export ldlt!, lmul!, logabsdet, logdet, lowrankdowndate, lowrankdowndate!, lowrankupdate
export lowrankupdate!, lq, lq!, lu, lu!, lyap, mul!, norm, normalize, normalize!, nullspace
export opnorm, ordschur, ordschur!, pinv, qr, qr!, rank, rdiv!, reflect!, rmul!, rotate!, schur
export schur!, svd, svd!, svdvals, svdvals!, sylvester, tr, transpose!, tril, tril!, triu, triu!
export ×, ⋅

end
