# What scripts can do with IRCode beyond Julia's spellings, which tests/conformance/ir covers.

using IREditing, Test
using Base.Experimental: @opaque
import Core: OpaqueClosure

affine(x) = 2x + 1
pick(x::Int, rest...) = rest
pick(v::Vector{T}; scale=1) where {T} = one(T) * scale
optimized(f, types...) = only(code_typed(f, types)).first
opcodes(ir) = map(opcode, statements(ir))

@testset "getting code" begin
    @test opcodes(optimized(affine, Int)) == [:mul_int, :add_int]
    @test count(==(:call), opcodes(@code_lowered affine(1))) == 2
    @test (@code_typed optimize = false affine(1.5)).second === Float64
    @test (@code_typed pick([1]; scale=2.5)).second === Float64
    @test (@code_typed [1.5][1]).second === Float64
    @test [found.first.argtypes[2:end] for found in code_typed(pick)] ==
          [[Int, Tuple], [Vector]]
    @test isempty(code_typed(affine, (Int, Int)))
    nested(x) = sum(1:x)
    calls(pass) = count(==(:invoke), opcodes(only(Base.code_ircode(nested, (Int,); optimize_until=pass)).first))
    @test calls("inference") == 1 && calls(0) == 0
    @test_throws ArgumentError calls("no such pass")
    native = sprint(code_native, affine, (Int,))
    @test occursin("ret", native) && occursin("affine(x) = 2x + 1", native)
    @test_throws ArgumentError code_native(devnull, affine, (Int, Int))
end

@testset "closures" begin
    times = OpaqueClosure(parse(IRCode, """
        function times(_2::Int64)
        #1:
            %1 = getfield(_1, 1)
            %2 = call(*, %1, _2)
            return %2
        end"""), 1.5; optimize=false)
    @test times isa OpaqueClosure{Tuple{Int},Float64}
    @test times(3) === 4.5 && deepcopy(times)(2) === 3.0
    @test_throws TypeError times(3.0)
    @test_throws MethodError times()
    count_rest(xs...) = length(xs) + xs[2]
    @test OpaqueClosure(optimized(count_rest, Int, Int); isva=true)(5, 6) == 8
    @test_throws ArgumentError OpaqueClosure(optimized(affine, Int); isva=true)
    @test (@opaque Tuple{Int} -> Real x -> x + 1) isa OpaqueClosure{Tuple{Int},Real}
    @test_throws TypeError (@opaque Tuple{Int} -> String x -> x + 1)(1)
    @test_throws ArgumentError @opaque (x = 1) -> x
end

@testset "editing" begin
    ir = optimized(affine, Int)
    product, total = statements(ir)
    @test operands(product) == [2, Argument(2)] && operands(total) == [product, 1]
    @test uses(product) == [total] && uses(total) == [block(total)] == blocks(ir)
    @test repr(total) == "%2 = add_int(%1, 1)::Int64" && result_type(total) === Int
    @test (terminator(block(total)), operands(block(total))) == (:return, [total])

    kept = deepcopy(ir)
    replace!(total, :sub_int, product, 1)
    set_operand!(product, 1, 10)
    @test OpaqueClosure(ir)(3) == 29 && OpaqueClosure(kept)(3) == 7

    negated = insert_before!(total, :call, -, Argument(2))
    @test (callee(negated), arguments(negated)) == (-, [Argument(2)])
    replace_uses!(product, negated)
    delete!(product)
    @test opcodes(ir) == [:call, :sub_int] && OpaqueClosure(ir)(3) == -4
    @test opcodes(optimize(ir)) == [:neg_int, :sub_int]

    # Gives "zero" for 0, by way of a new branch and a φ.
    entry, rest, join = blocks(ir)[1], split_before!(negated), add_block!(ir)
    branch!(entry, push!(entry, :eq_int, Argument(2), 0), join, rest)
    goto!(rest, join)
    phi = add_phi!(join, entry => "zero", rest => total)
    return!(join, phi)
    @test incoming(phi) == [entry => "zero", rest => total]
    @test successors(entry) == [join, rest] && predecessors(join) == [entry, rest]
    @test_throws TypeError OpaqueClosure(ir)(0)
    set_type!(ir, Any)
    @test map(OpaqueClosure(ir), [0, 3]) == ["zero", -4]
    @test string(parse(IRCode, string(ir))) == string(ir)
end

level = 1
raise = OpaqueClosure(parse(IRCode, "function raise()\n#1:\n%1 = setglobal!(Main, :level, 2.5)\nreturn %1\nend"))
for _ in 1:2
    raise()
    global level += 1
end
@test level === 3.5

@testset "mistakes" begin
    ir = optimized(affine, Int)
    product, total = statements(ir)
    text = string(ir)
    for mistake in [() -> delete!(product), () -> replace!(total, :add_int, 1),
        () -> replace!(total, :frobnicate), () -> set_operand!(total, 0, 1),
        () -> set_operand!(total, 1, Argument(3)), () -> set_operand!(total, 1, block(total)),
        () -> set_operand!(total, 1, statements(copy(ir))[1]), () -> set_type!(total, 1),
        () -> opcode(Statement(ir, 2^32 + 1)), () -> statements(Block(ir, -1)),
        () -> goto!(block(total), block(total)), () -> add_incoming!(total, block(total) => 1),
        () -> callee(total), () -> optimize(ir, ["polishing"]), () -> string(IRCode(Any[Any])),
        () -> OpaqueClosure{Tuple{},Int}((), false)(), () -> parse(IRCode, "\xff")]
        @test_throws ArgumentError mistake()
    end
    @test string(ir) == text

    set_operand!(product, 1, total)
    @test_throws "%1 in #1: %2 is used where it may not have been computed" verify(ir)
    @test_throws ArgumentError OpaqueClosure(ir)
    for types in ([], [Any], [Any, 1], [Any, Union{}], [Any, Vararg{Int}], [Any, Float64])
        changed = parse(IRCode, text)
        append!(empty!(changed.argtypes), types)
        @test_throws ArgumentError OpaqueClosure(changed)
    end
end
