# `@opaque` makes a closure that checks its arguments, and keeps to the methods of its time.
using Base.Experimental: @opaque

outcome(f) = try f() catch e; typeof(e) end

product = @opaque (x::Float64, y) -> x * y
println(product, " ", product isa Function, " ", product(1.5, 2))
println(outcome(() -> product(1, 2)), " ", outcome(() -> product(1.0)))

less = @opaque (a::Int, b::Float64) -> a < b
println(less isa Core.OpaqueClosure{Tuple{Int,Float64},Bool}, " ", less(1, 1.5), " ", less(2, 1.5))

gather = @opaque (first, rest...) -> (first, rest)
println(gather(1), gather(1, :a, "b"))

identity_for(::T) where {T} = @opaque (x::T) -> x
println(identity_for(1), " ", identity_for("")("text"))

function counter()
    count = 0
    return @opaque () -> count += 1
end
next = counter()
println([next() for _ in 1:3], " ", counter()())
println(sum(k -> (@opaque (x::Int) -> k * x)(2), 1:1000))

helper(x) = x + 1
early = @opaque x -> helper(x)
helper(x) = x + 100
println(early(1), " ", (@opaque x -> helper(x))(1))

failing = @opaque (n::Int) -> 10 ÷ n
println(failing(5), " ", outcome(() -> failing(0)))

halve(x::Int) = x ÷ 2
halve(x::Float64) = x / 2
println(Base.return_types(halve, (Int,)), " ", length(code_lowered(halve)), " ", length(code_typed(halve, (Real,))))
println(Base.infer_return_type(halve, (Real,)), " ", Core.Compiler.return_type(halve, Tuple{Float64}))
