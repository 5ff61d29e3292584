# Rewrites a file of cases with what Julia makes of each: `julia record.jl trees|printed FILE`.
# A case is a line `source ⟹ result`, in which ⏎ stands for a line break. To add one, write its
# source alone. The trees are brought into the form that dump.rs gives Philia's.

using Base.Meta: isexpr

form(head, parts) = "(" * join([string(head); parts], " ") * ")"
children(e::Expr) = Any[a for a in e.args if !(a isa LineNumberNode)]
dumps(items) = String[tree(item) for item in items]
items(e, head) = isexpr(e, head) ? children(e) : Any[e]

tree(x) = repr(x)
tree(x::Symbol) = string(x)
tree(x::Union{Int128,UInt128,BigInt}) = "wide"
tree(x::QuoteNode) = x.value isa Symbol ? ":$(x.value)" : x.value isa QuoteNode ? "unsupported" : tree(x.value)

function arguments(list)
    isempty(list) || !isexpr(list[1], :parameters) ? dumps(list) :
    [dumps(list[2:end]); form(";", dumps(list[1].args))]
end

keyword(e) = isexpr(e, :(=)) ? Expr(:kw, e.args...) : e
isdotted(f) = f isa Symbol && Base.isoperator(f) && f != :.. && startswith(string(f), ".")
issignature(e) = isexpr(e, :call) || isexpr(e, (:where, :(::))) && length(e.args) > 1 && issignature(e.args[1])
iteration(e) = isexpr(e.args[1], :outer) ? form("outer", dumps([e.args[1].args[1], e.args[2]])) : form("in", dumps(e.args))

# Philia does not wrap the body of a short function in a block, so lone statements are unwrapped.
unwrapped(e) = isexpr(e, :block) && length(children(e)) == 1 && e.args[1] isa LineNumberNode &&
               length(e.args) == 2 ? e.args[2] : e

function parameters(e)
    isexpr(e, :tuple) && return e
    isexpr(e, :where) && return Expr(:where, parameters(e.args[1]), e.args[2:end]...)
    isexpr(e, :block) || return Expr(:tuple, e)
    Expr(:tuple, Expr(:parameters, keyword.(children(e)[2:end])...), children(e)[1])
end

function clause(specs)
    isexpr(specs[1], :filter) || return form("for", iteration.(specs))
    form("for", [iteration.(specs[1].args[2:end]); form("filter", [tree(specs[1].args[1])])])
end

function generator(e)
    isexpr(e, :generator) && return [tree(e.args[1]), clause(e.args[2:end])]
    inner = generator(e.args[1].args[1])
    [inner[1]; clause(e.args[1].args[2:end]); inner[2:end]]
end

function branches(e)
    condition = e.head == :elseif ? children(e.args[1])[1] : e.args[1]
    rest = length(e.args) == 2 ? [] : isexpr(e.args[3], :elseif) ? branches(e.args[3]) : [tree(e.args[3])]
    [tree(condition); tree(e.args[2]); rest]
end

path(e) = e isa Symbol ? string(e) : form(e.head, path.(e.args))

function macrocall(a, block=String[])
    a[1] isa GlobalRef && return a[1].name == Symbol("@doc") ? form("doc", dumps(a[2:end])) :
                                 a[1].name == Symbol("@cmd") ? "unsupported" : "wide"
    endswith(tree(a[1]), "_cmd") && return "unsupported"
    form("macrocall", [tree(a[1]); block; arguments(a[2:end])])
end

function tree(e::Expr)
    h, a = e.head, children(e)
    h in (:error, :incomplete) && throw(h)
    h == :quote && a[1] isa Bool && return tree(a[1])
    h in (:macro, :quote, :primitive, :bracescat, :&, :(:=), :≔) && return "unsupported"
    h == :call && isdotted(a[1]) && return form("dotcall", [string(a[1])[2:end]; arguments(a[2:end])])
    h == :call && return form(h, [tree(a[1]); arguments(a[2:end])])
    h == :--> && return form("call -->", dumps(a))
    h == :. && length(a) == 1 && return ".$(a[1])"
    h == :. && isexpr(a[2], :tuple) && return form("dotcall", [tree(a[1]); arguments(a[2].args)])
    h == :. && return a[2] isa QuoteNode && a[2].value isa Union{Symbol,Bool} ? form(h, [tree(a[1]), string(a[2].value)]) : "unsupported"
    h == :tuple && return form(h, arguments(keyword.(a)))
    h == :macrocall && return macrocall(a)
    if h == :do
        block = form("->", dumps(a[2].args))
        isexpr(a[1], :macrocall) && return macrocall(children(a[1]), [block])
        return form("call", [tree(a[1].args[1]); block; arguments(a[1].args[2:end])])
    end
    h == :-> && return form(h, dumps([parameters(a[1]), unwrapped(a[2])]))
    h == :(=) && issignature(a[1]) && return form(h, dumps([a[1], unwrapped(a[2])]))
    h == :string && return form(h, dumps(isexpr(x, :string, 1) && x.args[1] isa String ? x.args[1] : x for x in a))
    h in (:generator, :flatten) && return form("generator", generator(e))
    h == :if && return form(h, branches(e))
    h == :for && return form(h, [iteration.(items(a[1], :block)); tree(a[2])])
    h == :let && return form(h, [dumps(items(a[1], :block)); tree(a[2])])
    h == :try && return form(h, [get(a, i, false) === false ? "-" : tree(a[i]) for i in (1, 2, 3, 5, 4)])
    h == :return && a[1] === nothing && return "(return)"
    h == :struct && return form(a[1] ? "mutable" : "struct", dumps(a[2:3]))
    h == :module && return form(a[1] ? "module" : "baremodule", dumps([a[2]; children(a[3])]))
    h in (:using, :import) && return path(e)
    h == :toplevel && return join(dumps(a), " ")
    h == :row && return form("row_", dumps(a))
    h in (:nrow, :ncat) && return form(string(h)[2:end] * string(a[1]), dumps(a[2:end]))
    h == :typed_ncat && return form("typed_cat$(a[2])", dumps([a[1]; a[3:end]]))
    form(replace(string(h), "hcat" => "cat_", "vcat" => "cat1"), dumps(a))
end

function trees(source)
    try
        tree(Meta.parseall(source))
    catch problem
        problem isa Symbol ? string(problem) : rethrow()
    end
end

printed(source) = replace(sprint(Base.show_unquoted, Meta.parse(source)), "\n" => "⏎")

function record(describe, file)
    lines = map(readlines(file)) do line
        source = first(split(line, " ⟹ "))
        "$source ⟹ $(describe(replace(source, "⏎" => "\n")))"
    end
    write(file, join(lines, "\n") * "\n")
end

if abspath(PROGRAM_FILE) == @__FILE__
    record(ARGS[1] == "trees" ? trees : printed, ARGS[2])
end
