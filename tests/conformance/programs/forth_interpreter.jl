using Test

function evaluate(lines::Vector{<:AbstractString})
    stack = Int[]
    need(n) = length(stack) < n && throw(ArgumentError(n == 1 ? "empty stack" : "too few values"))
    binary(op) = () -> (need(2); b = pop!(stack); stack[end] = op(stack[end], b))
    words = Dict{String,Function}(
        "+" => binary(+), "-" => binary(-), "*" => binary(*), "/" => binary(÷),
        "dup" => () -> (need(1); push!(stack, stack[end])),
        "drop" => () -> (need(1); pop!(stack)),
        "swap" => function ()
            need(2)
            stack[end-1], stack[end] = stack[end], stack[end-1]
        end,
        "over" => () -> begin
            need(2)
            push!(stack, stack[end-1])
        end,
    )
    function compile(token)
        number = tryparse(Int, token)
        number === nothing || return () -> push!(stack, number)
        haskey(words, token) ? words[token] : error("undefined operation: $token")
    end
    for line in lowercase.(lines)
        if startswith(line, ':')
            _, name, body..., _ = split(line)
            all(isdigit, lstrip(name, '-')) && name != "-" && error("illegal operation")
            steps = compile.(body)
            words[name] = () -> foreach(step -> step(), steps)
        else
            for token in eachsplit(line)
                compile(token)()
            end
        end
    end
    stack
end

function wordy(problem)
    m = match(r"^What is (?<first>-?\d+)(?<rest>( \D+ -?\d+)*)\?$", problem)
    m === nothing && throw(ArgumentError("syntax error"))
    ops = Dict("plus" => +, "minus" => -, "multiplied by" => *, "divided by" => div)
    total = parse(Int, m[:first])
    for (word, operand) in eachmatch(r" (\D+?) (-?\d+)", m["rest"])
        total = ops[word](total, parse(Int, operand))
    end
    return total
end

@testset verbose=true "tests" begin
    @testset "forth" begin
        @test evaluate(["1 2 + 4 - 3 over SWAP"]) == [-1, -1, 3]
        @test evaluate([": foo 5 ;", ": bar foo dup * ;", ": foo 6 ;", "bar foo"]) == [25, 6]
        @test_throws DivideError evaluate(["4 0 /"])
        @test_throws ArgumentError("empty stack") evaluate(["dup"])
        @test_throws ErrorException evaluate([": -1 2 ;"])
    end
    @testset "wordy" begin
        @test wordy("What is -3 plus 7 multiplied by -2?") == -8
        @test_throws ArgumentError wordy("What is 1 plus?")
        @test_throws KeyError wordy("What is 1 times 2?")
    end
end
