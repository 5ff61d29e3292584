# Reflection, modules, functions as values, `@enum`, `@kwdef` and exceptions.
include("included/report.jl")
abstract type Shape end
struct Point{T} <: Shape
    x::T
    y::T
end
mutable struct Counter
    count::Int
end
struct Oops <: Exception
    code::Int
end
@enum Fruit apple=1 pear banana=10
@kwdef struct Options
    "How many."
    count::Int = 1
    label = "n$count"
end
message(f) = try f() catch e; first(split(sprint(showerror, e), '\n')) end
module Inner
export shown
shown() = 1
hidden() = @__MODULE__
end

# Types
report(typeof(Int), typeof(Point), typeof(Union{Int,Nothing}), Point isa UnionAll, Int isa DataType)
report(Int isa Type{Int}, supertype(Int), supertype(Point{Int}), supertype(Any))
report(Int <: Signed <: Integer <: Real <: Number, Real >: Float64, (<:)(Int, Real))
report((>:)(Int, Real), (<:)((Int, Real)...), isa(1, Union{Int,String}), sin isa Function)
report(nothing isa Nothing, isconcretetype(Point), isabstracttype(Shape), isbitstype(Point{Int}))
report(isbits("a"), ismutable(Counter(1)), ismutable("a"), isstructtype(Point), nameof(Point{Int}))
report(nameof(sin), nameof(Main), fieldnames(Point), fieldtype(Point{Int}, :x), fieldtypes(Counter))
report(fieldcount(Point), hasfield(Point, :z), hasproperty(Point(1, 2), :x))
report(propertynames(Counter(1)), getfield(Point(1, 2), 2), setfield!(Counter(1), :count, 2))
report(setproperty!(Counter(1), :count, 2.0), sizeof(Point{Int32}), typejoin(Int, Float64))
report(typeintersect(Real, Union{Int,String}), applicable(+, 1, 2), applicable(length, sin))
report(hasmethod(length, Tuple{String}), hasmethod(+, (String, String)))
report(hasmethod(Point, Tuple{Int,Int}), objectid(Point(1, 2)) == objectid(Point(1, 2)))
report(hash(Point(1, 2)) == hash(Point(1, 2)), Point([1], [1]) == Point([1], [1]))
report(Counter(1) !== Counter(1), Val(3), @NamedTuple{a::Int, b}, eltype(Point), Symbol(Int))
report(Symbol(sin), Union{} <: Int, NTuple{2,Int}, Base.promote_op(+, Int, Float64))
report_errors(() -> fieldnames(Shape), () -> getproperty(Point(1, 2), :z))
report_errors(() -> setfield!(Counter(1), :count, 2.0), () -> setproperty!(Point(1, 2), :x, 2))
report_errors(() -> isa(1, 2), () -> (1)::String)

# Modules
report(Inner isa Module, Inner.hidden(), isdefined(Inner, :hidden), isdefined(Main, :absent))
report(isdefined(Base, :sum), @isdefined(Inner), parentmodule(Inner.shown))
report(getfield(Inner, :shown)(), getproperty(Base, :+)(1, 2), Base.invokelatest(+, 1, 2))
report(@invokelatest(max(1, 2)), isconst(Main, :apple))

# Functions and optional values
report(identity(1), (sqrt ∘ abs)(-4), (-4 |> abs |> sqrt), (!isodd)(1), Returns(1)(2, 3))
report(splat(+)((1, 2)), Base.Fix1(-, 1)(3), Base.Fix2(-, 1)(3), (>(1))(2), in([1])(1), ∉([1])(1))
report(isnothing(nothing), something(nothing, 1), something(Some(nothing), 1))
report(@something(nothing, 2, error("unreached")), Some(1), Ref(1)[], Ref{Real}(1), coalesce(1, 2))
report(ismissing(1), !isnothing, (!=(1))(2), @fastmath(1.0 + 2), @inbounds([1][1]), @inline(1 + 1))
@simd for i in 1:2
    report(@noinline(i + 1))
end
report_errors(() -> something(nothing), () -> @something(nothing), () -> nothing + 1, () -> !1)

# Enumerations and keyword structs
report(pear, Int(pear), Fruit(10), instances(Fruit), apple isa Enum{Int32}, string(pear))
report(Symbol(pear), apple < pear, apple == 1, Integer(apple), UInt8(banana), typemax(Fruit))
report(Dict(apple => 1), Set([apple]), repr("text/plain", pear), repr("text/plain", Fruit))
report(isbitstype(Fruit), sizeof(Fruit), Fruit.([1, 2]), Options(), Options(count=2))
report_errors(() -> Fruit(3), () -> convert(Int, apple), () -> convert(Fruit, 1), () -> apple:pear)
report_errors(() -> Fruit(1.0), () -> Fruit(apple), () -> length(Fruit), () -> Options(size=2))

# A type that a local scope declares is global.
let
    @enum Size::UInt8 small=2 large
    @kwdef struct Box{T}
        content::T = large
    end
    Box(a, b) = Box((a, b))
    report(Box(), Box(1, 2), Box{Any}(content=1))
end
report(small, hasmethod(+, Tuple{Number,Number}), hasmethod(length, Tuple{Any}))

# Exceptions
report(@assert(true), ErrorException("a"), DomainError(-1, "b"), DomainError(-1))
report(DomainError("a").val, ArgumentError("a"), KeyError(:a), BoundsError([1], 2), BoundsError())
report(DivideError(), OverflowError("a"), AssertionError("a"), DimensionMismatch("a"))
report(UndefRefError(), UndefKeywordError(:a), StackOverflowError(), EOFError())
report(InexactError(:Int, Int, 1.5), MethodError(sin, (1,)).f, TypeError(:f, Int, "a").expected)
report(UndefVarError(:a).var, StringIndexError("é", 2).index, SystemError("a", 2).errnum)
report(ErrorException("a") == ErrorException("a"))
report_errors(() -> error("a", 1), () -> throw(Oops(1)), () -> throw(DomainError))
report_errors(() -> throw("text"), () -> @assert(1 > 2), () -> rethrow(), () -> error())
report_errors(() -> DomainError(), () -> ArgumentError(), () -> ArgumentError(1))
report_errors(() -> DomainError(1, 2), () -> ErrorException(1))
report(message(() -> error("a", 1)), message(() -> throw(Oops(1))), message(() -> @assert 1 > 2))
report(message(() -> @assert false "b$(1)"), message(() -> Dict(1 => 2)[3]))
report(message(() -> [1, 2][3]), message(() -> "ab"[3]), message(() -> "é"[2]))
report(message(() -> (1, 2)[3]), message(() -> Int(1.5)), message(() -> UInt8(-1)))
report(message(() -> UInt(-1)), message(() -> round(Int, NaN)), message(() -> 1 ÷ 0))
report(message(() -> sqrt(-1)), message(() -> throw(DomainError(1))))
report(sprint(showerror, DomainError(1)), sprint(showerror, DomainError("a", "b")))
report(message(() -> parse(Int, "a")), message(() -> parse(Float64, "a")), message(() -> "a" + 1))
report(message(() -> convert(Int, "a")), message(() -> Point(1, 2).z), message(() -> 1 ? 2 : 3))
report(message(() -> factorial(21)), message(() -> Fruit(3)), message(() -> (Point(1, 2).x = 1)))
report(message(() -> try error("a") catch; rethrow(Oops(2)) end))
report(sprint(showerror, ArgumentError("a")), sprint(showerror, AssertionError()))
report(sprint(showerror, DimensionMismatch()))
report(try Point(1, 2).z catch e; (e isa FieldError, e.type, e.field) end)
