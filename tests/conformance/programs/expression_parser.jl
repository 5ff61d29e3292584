using Test

abstract type Node end
struct Num <: Node; value::Float64; end
struct Var <: Node; name::Symbol; end
struct Call{Op} <: Node
    args::Vector{Node}
end
Call(op::Symbol, args...) = Call{op}(collect(args))

struct ParseFailure <: Exception
    message::String
    position::Int
end
Base.showerror(io::IO, e::ParseFailure) = print(io, "token ", e.position, ": ", e.message)

Base.@kwdef mutable struct Parser
    tokens::Vector{SubString{String}}
    at::Int = 1
end
Parser(s::AbstractString) = Parser(tokens=[m.match for m = eachmatch(r"\d+\.?\d*|\w+|\S", s)])
Base.peek(p::Parser) = get(p.tokens, p.at, nothing)
next!(p::Parser) = (token = @something(peek(p), fail(p, "unexpected end")); p.at += 1; token)
@noinline fail(p, message) = throw(ParseFailure(message, p.at))

const BINDING = Dict("+" => (1, 2), "-" => (1, 2), "*" => (3, 4), "/" => (3, 4), "^" => (7, 6))

function expression(p::Parser, least=0)::Node
    token = next!(p)
    left = if token == "("
        inner = expression(p)
        next!(p) == ")" || fail(p, "expected )")
        inner
    elseif token == "-"
        Call(:-, expression(p, 5))
    elseif (x = tryparse(Float64, token)) !== nothing
        Num(x)
    else
        all(isletter, token) ? Var(Symbol(token)) : fail(p, "unexpected $token")
    end
    while (op = peek(p)) in keys(BINDING) && BINDING[op][1] ≥ least
        left = Call(Symbol(next!(p)), left, expression(p, last(BINDING[op])))
    end
    return left
end
Base.parse(::Type{Node}, s::AbstractString) = expression(Parser(s))

evaluate(n::Num; _...) = n.value
evaluate(n::Var; env...) = env[n.name]
evaluate(n::Call{Op}; env...) where Op =
    getfield(Base, Op)((evaluate(a; env...) for a in n.args)...)

Base.show(io::IO, n::Num) = print(io, isinteger(n.value) ? Int(n.value) : n.value)
Base.show(io::IO, n::Var) = print(io, n.name)
Base.show(io::IO, n::Call{Op}) where Op = print(io, "($Op ", join(n.args, ' '), ")")

@testset "parser" begin
    @test string(parse(Node, "1 + 2 * -x ^ 2.5")) == "(+ 1 (* 2 (- (^ x 2.5))))"
    @test evaluate(parse(Node, "2 ^ 3 ^ 2 - (a - b) / 4"), a=10, b=2) == 510
    @test_throws ParseFailure parse(Node, "1 +")
    @test_throws r"token \d: expected" parse(Node, "(1 2")
    thrown = @test_throws ParseFailure parse(Node, "* 2")
    @test thrown.value.position == 2
end
println(parse(Node, "a - b - c"))
