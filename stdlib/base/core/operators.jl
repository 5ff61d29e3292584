# What comparisons and operators mean for a type that defines only the basic ones.

"Whether `a` and `b` have equal values. Unless a type says otherwise, this is `===`."
==(a, b) = Ops.egal(a, b)
"The opposite of `==`."
!=(a, b) = !(a == b)
"Whether `a` is less than `b`. Unless a type says otherwise, this is `isless`."
<(a, b) = isless(a, b)
"Whether `b < a`."
>(a, b) = b < a
"Whether `a` is less than or equal to `b`."
<=(a, b) = (a < b) | (a == b)
"Whether `b <= a`."
>=(a, b) = b <= a
const ≠ = (!=)
const ≤ = (<=)
const ≥ = (>=)

"Equality as dictionaries see it: like `==`, but NaN equals itself and `-0.0` is not `0.0`."
isequal(a, b) = a == b

"Whether `a` comes before `b` in the total order that sorting uses."
function isless end

"Whether `x` is neither less than, equal to nor greater than anything, as NaN is."
isunordered(x) = false

"Gives -1, 0 or 1 as `a` comes before, with or after `b`."
cmp(a, b) = isless(a, b) ? -1 : isless(b, a) ? 1 : 0

"The least of the arguments."
min(a, b) = isless(b, a) ? b : a
min(a, b, c, others...) = fold_tuple(min, min(min(a, b), c), others)
"The greatest of the arguments."
max(a, b) = isless(b, a) ? a : b
max(a, b, c, others...) = fold_tuple(max, max(max(a, b), c), others)
"The tuple `(min(a, b), max(a, b))`."
minmax(a, b) = isless(b, a) ? (b, a) : (a, b)

"The sum of the arguments, from left to right."
+(a, b, c) = (a + b) + c
+(a, b, c, d, others...) = fold_tuple(+, ((a + b) + c) + d, others)
"The product of the arguments, from left to right."
*(a, b, c) = (a * b) * c
*(a, b, c, d, others...) = fold_tuple(*, ((a * b) * c) * d, others)
"Bitwise and."
(&)(a, b, c, others...) = fold_tuple(&, (a & b) & c, others)
"Bitwise or."
(|)(a, b, c, others...) = fold_tuple(|, (a | b) | c, others)
"Bitwise exclusive or."
xor(a, b, c, others...) = fold_tuple(xor, xor(xor(a, b), c), others)
const ⊻ = xor

"Bitwise not of and."
nand(operands...) = ~((&)(operands...))
"Bitwise not of or."
nor(operands...) = ~((|)(operands...))
const ⊼ = nand
const ⊽ = nor

"Division from the left: the `x` for which `a * x == b`."
\(a, b) = adjoint(adjoint(b) / adjoint(a))

"Computes `a * b + c`."
muladd(a, b, c) = a * b + c
