# Functions that are made from other functions.

"Passes `x` to `f`."
|>(x, f) = f(x)

# `f(arguments...)`, hidden from inference, so that a rare path costs nothing until it is taken.
@noinline seldom(@nospecialize(f), @nospecialize(arguments...)) = Ops.apply(f, arguments)

"The function that `outer ∘ inner` gives."
struct ComposedFunction{O,I} <: Function
    outer::O
    inner::I
end

(f::ComposedFunction)(x) = f.outer(f.inner(x))
(f::ComposedFunction)(arguments...; keywords...) = f.outer(f.inner(arguments...; keywords...))

"Composition: `(f ∘ g)(x)` is `f(g(x))`."
∘(f) = f
∘(f, g) = Ops.new_closure(ComposedFunction, f, g)
∘(f, g, others...) = ∘(f ∘ g, others...)

!(f::Function) = (!) ∘ f
!(f::ComposedFunction{typeof(!)}) = f.inner

# `f` with `x` as its `N`th argument.
struct Fix{N,F,T} <: Function
    f::F
    x::T
    Fix{N}(f, x) where {N} = Ops.new_closure(Fix{N}, f, x)
end
const Fix1{F,T} = Fix{1,F,T}
const Fix2{F,T} = Fix{2,F,T}

(fixed::Fix{1})(y) = fixed.f(fixed.x, y)
(fixed::Fix{2})(y) = fixed.f(y, fixed.x)

function (fixed::Fix{N})(arguments...; keywords...) where {N}
    nfields(arguments) >= N - 1 ||
        throw(ArgumentError("`Fix{$N}` needs at least $(N - 1) arguments"))
    return fixed.f(arguments[1:N-1]..., fixed.x, arguments[N:end]...; keywords...)
end

==(x) = Fix2(==, x)
!=(x) = Fix2(!=, x)
<(x) = Fix2(<, x)
<=(x) = Fix2(<=, x)
>(x) = Fix2(>, x)
>=(x) = Fix2(>=, x)
isequal(x) = Fix2(isequal, x)

"`Returns(value)` is a function that takes any arguments and gives `value`."
struct Returns{V} <: Function
    value::V
end

(f::Returns)(arguments...; keywords...) = f.value

struct Splat{F} <: Function
    f::F
end

(splatting::Splat)(arguments) = splatting.f(arguments...)

"The function that takes one collection and calls `f` with its elements."
splat(f) = Ops.new_closure(Splat, f)
