# Walking and editing IRCode, over the editing API of `philia-ir`. See docs/editing.md.

module IREditing

export Argument, Block, IRCode, Statement, Unassigned, add_block!, add_incoming!, add_phi!,
    arguments, block, blocks, branch!, callee, goto!, incoming, insert_after!, insert_before!,
    opcode, operands, optimize, predecessors, replace_uses!, result_type, return!, set_operand!,
    set_type!, split_before!, statements, successors, terminator, uses, verify

const IRCode = Compiler.IRCode

"The statement `%id` of some IRCode. As an operand it stands for its value."
struct Statement
    ir::IRCode
    id::Int
end

"The block `#id` of some IRCode."
struct Block
    ir::IRCode
    id::Int
end

"As an operand, the parameter `_position`. The first is the function itself."
struct Argument
    position::Int
end

"As an operand, `undef`: what a variable holds before it is assigned."
struct Unassigned end

function id_in(ir::IRCode, part::Union{Statement,Block})
    part.ir === ir || throw(ArgumentError("the statement or block belongs to other IRCode"))
    return part.id
end

# The natives take and give each operand as a kind and a content.
function encoded(ir::IRCode, @nospecialize(given::Tuple))
    items = Any[]
    for i in 1:nfields(given)
        x = getfield(given, i)
        push!(items, x isa Statement ? 1 : x isa Argument ? 2 : x isa Unassigned ? 3 : x isa Block ? 4 : 0)
        push!(items, x isa Statement ? id_in(ir, x) : x isa Argument ? x.position : x)
    end
    return items
end

function decoded(::Type{T}, ir::IRCode, items::Vector{Any}) where {T}
    parts = T[]
    for i in 1:2:length(items)
        kind, x = items[i]::Int, items[i+1]
        push!(parts, kind == 0 ? x : kind == 1 ? Statement(ir, x::Int) :
                     kind == 2 ? Argument(x::Int) : kind == 3 ? Unassigned() : Block(ir, x::Int))
    end
    return parts
end

"The blocks of IRCode. The first is the entry."
blocks(ir::IRCode) = Block[Block(ir, id) for id in 1:Native.ir_block_count(ir)]

"The statements of a block or of all IRCode, without terminators, as a list that edits leave alone."
statements(b::Block) = decoded(Statement, b.ir, Native.ir_statements(b.ir, b.id))
statements(ir::IRCode) = Statement[s for b in blocks(ir) for s in statements(b)]

"The block in which a statement stands."
block(s::Statement) = Block(s.ir, Native.ir_block_of(s.ir, s.id))

"A statement's opcode, such as `:add_int`, `:call` or `:phi`."
opcode(s::Statement) = Native.ir_opcode(s.ir, s.id)

"The operands of a statement or of a block's terminator: `Statement`s, `Argument`s and constants."
operands(s::Statement) = decoded(Any, s.ir, Native.ir_operands(s.ir, s.id))
operands(b::Block) = decoded(Any, b.ir, Native.ir_terminator_operands(b.ir, b.id))

function call_parts(s::Statement)
    opcode(s) in (:call, :invoke, :apply, :native, :ccall) || throw(ArgumentError("%$(s.id) is no call"))
    return operands(s)[(opcode(s) === :invoke ? 2 : 1):end]
end

"The operand that a call calls."
callee(s::Statement) = call_parts(s)[1]

"The operands that a call passes."
arguments(s::Statement) = call_parts(s)[2:end]

"A φ's pairs of predecessor and operand."
incoming(s::Statement) =
    Pair{Block,Any}[b => x for (b, x) in zip(decoded(Block, s.ir, Native.ir_sources(s.ir, s.id)), operands(s))]

"The type of a statement's value, or of the result of IRCode. It is `Any` until it is inferred."
result_type(s::Statement) = Native.ir_type(s.ir, s.id)
result_type(ir::IRCode) = Native.ir_return_type(ir)

"The statements that use a statement or an argument, and the blocks whose terminators do."
uses(s::Statement) = uses(s.ir, s)
uses(ir::IRCode, x::Union{Statement,Argument}) = decoded(Any, ir, Native.ir_uses(ir, encoded(ir, (x,))))

"How a block ends: `:goto`, `:branch`, `:switch`, `:catch`, `:return` or `:unreachable`."
terminator(b::Block) = Native.ir_terminator(b.ir, b.id)

"Where a block may go. For a branch, the block for `true` is first."
successors(b::Block) = decoded(Block, b.ir, Native.ir_successors(b.ir, b.id))

"The blocks with an edge to this one."
predecessors(b::Block) = decoded(Block, b.ir, Native.ir_predecessors(b.ir, b.id))

function Base.replace!(s::Statement, op::Symbol, @nospecialize(given...))
    Native.ir_replace(s.ir, s.id, op, encoded(s.ir, given))
    return s
end

function Base.delete!(s::Statement)
    Native.ir_erase(s.ir, s.id)
    return s.ir
end

inserted(place::Union{Statement,Block}, side::Symbol, op::Symbol, @nospecialize(given::Tuple)) =
    Statement(place.ir, Native.ir_insert(place.ir, side, place.id, op, encoded(place.ir, given)))

"`insert_before!(s, :opcode, operands...)` gives the new statement, which is untyped."
insert_before!(s::Statement, op::Symbol, @nospecialize(given...)) = inserted(s, :before, op, given)

"`insert_after!(s, :opcode, operands...)` gives the new statement, which is untyped."
insert_after!(s::Statement, op::Symbol, @nospecialize(given...)) = inserted(s, :after, op, given)

Base.push!(b::Block, op::Symbol, @nospecialize(given...)) = inserted(b, :end, op, given)

"Puts `new` in the place of each use of a statement or an argument, except in `new` itself."
replace_uses!(old::Statement, @nospecialize(new)) = replace_uses!(old.ir, old, new)
replace_uses!(ir::IRCode, old::Union{Statement,Argument}, @nospecialize(new)) =
    Native.ir_replace_uses(ir, encoded(ir, (old, new)))

"Changes a statement's operand at a position, from 1."
set_operand!(s::Statement, position::Integer, @nospecialize(x)) =
    Native.ir_set_operand(s.ir, s.id, Int(position), encoded(s.ir, (x,)))

"States the type of a statement's value, or of the result of IRCode. `Any` leaves it to inference."
set_type!(s::Statement, @nospecialize(T)) = Native.ir_set_type(s.ir, s.id, T)
set_type!(ir::IRCode, @nospecialize(T)) = Native.ir_set_return_type(ir, T)

"A new block, which ends in `unreachable`."
add_block!(ir::IRCode) = Block(ir, Native.ir_add_block(ir))

"Moves a statement and all after it to a new block, which it gives. The old block goes on to that."
split_before!(s::Statement) = Block(s.ir, Native.ir_split_before(s.ir, s.id))

"`add_phi!(block, predecessor => operand, ...)` gives the new φ."
function add_phi!(b::Block, @nospecialize(pairs::Pair...))
    phi = push!(b, :phi)
    foreach(pair -> add_incoming!(phi, pair), pairs)
    return phi
end

"`add_incoming!(phi, predecessor => operand)` gives a φ one more pair."
add_incoming!(s::Statement, @nospecialize(pair::Pair)) =
    Native.ir_push_incoming(s.ir, s.id, id_in(s.ir, pair.first::Block), encoded(s.ir, (pair.second,)))

"Ends a block with a jump."
goto!(b::Block, target::Block) = Native.ir_goto(b.ir, b.id, id_in(b.ir, target))

"Ends a block with a branch on a `Bool`."
branch!(b::Block, @nospecialize(condition), then::Block, otherwise::Block) =
    Native.ir_branch(b.ir, b.id, encoded(b.ir, (condition,)), id_in(b.ir, then), id_in(b.ir, otherwise))

"Ends a block with a return."
return!(b::Block, @nospecialize(result)) = Native.ir_return(b.ir, b.id, encoded(b.ir, (result,)))

"Throws an `ArgumentError` that names the first rule that the code breaks."
verify(ir::IRCode) = Compiler.verify_ir(ir)

"New IRCode, after the standard passes or after those that are named."
optimize(ir::IRCode, passes=standard_passes()) =
    Native.ir_transform(ir, String[String(name) for name in passes])::IRCode

Base.show(io::IO, x::Argument) = print(io, "_", x.position)
Base.show(io::IO, s::Statement) = print(io, Native.ir_statement_text(s.ir, s.id))
Base.show(io::IO, b::Block) = print(io, "#", b.id)

function Base.show(io::IO, ::PlainText, b::Block)
    print(io, b, ":")
    foreach(s -> print(io, "\n    ", s), statements(b))
    print(io, "\n    ", Native.ir_terminator_text(b.ir, b.id))
end

end
