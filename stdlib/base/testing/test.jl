# Unit tests. The macros evaluate the tested code in place, under a `try`, and hand its outcome to
# the functions here, which judge it, record the result in the innermost set and print reports.

module Test

export @test, @test_throws, @test_broken, @test_skip, @test_nowarn, @testset, @inferred
export TestSetException, TestLogger, GenericArray, GenericDict, GenericSet, GenericString
export detect_ambiguities, detect_unbound_args

# An outcome. `explain`, if not `nothing`, is what `explanation` spells out for a failure.
struct Returned
    value::Any
    explain::Any
end

Returned(@nospecialize(value)) = Ops.new(Returned, value, nothing)

struct Threw
    exception::Any
end

# A call whose operands have been evaluated, kept to be printed if the test fails.
struct Evaluation
    spelling::String
    arguments::Tuple
    keywords::NamedTuple
end

function called(spelling::String, @nospecialize(f), @nospecialize(keywords::NamedTuple),
                @nospecialize(arguments...))
    value = Ops.egal(Ops.nfields(keywords), 0) ? Ops.apply(f, arguments) :
            Ops.apply(kwcall, (keywords, f), arguments)
    return Ops.new(Returned, value, Ops.new(Evaluation, spelling, arguments, keywords))
end

# `a < b <= c`, whose `terms` are the operands with the operators between them.
function chained(@nospecialize(spellings::Tuple), @nospecialize(terms...))
    for i in 1:length(spellings)
        value = terms[2i](terms[2i-1], terms[2i+1])
        value === true && continue
        words = (isodd(k) ? brief(terms[k]) : spellings[k÷2] for k in 1:length(terms))
        return Returned(value, join(words, ' '))
    end
    return Returned(true)
end

negated(outcome::Returned) = Returned(!outcome.value, Negation(outcome.explain))

struct Negation
    inner::Any
end

brief(@nospecialize(x)) = repr(x; context=:limit => true)

is_infix(e::Evaluation) =
    length(e.arguments) == 2 && (isoperator(e.spelling) || e.spelling in ("isa", "in"))

explanation(text::String) = text
explanation(e::Negation) = "!($(explanation(e.inner)))"

function explanation(e::Evaluation)
    arguments = String[brief(argument) for argument in e.arguments]
    equals = is_infix(e) ? "=" : " = "
    settings = join(("$key$equals$(brief(value))" for (key, value) in pairs(e.keywords)), ", ")
    if is_infix(e)
        return join(arguments, " $(e.spelling) ") * (isempty(settings) ? "" : " ($settings)")
    end
    return "$(e.spelling)($(join(arguments, ", "))$(isempty(settings) ? "" : "; ")$settings)"
end

abstract type Result end

struct Pass <: Result
    value::Any
    threw::Bool
end

struct Fail <: Result
    place::String
    report::String
end

struct Error <: Result
    place::String
    report::String
end

struct Broken <: Result
    report::String
end

Base.show(io::IO, result::Pass) =
    print(io, "Test Passed", result.threw ? "\n      Thrown: $(typeof(result.value))" : "")
Base.show(io::IO, result::Fail) = print(io, "Test Failed at ", result.place, result.report, "\n")
Base.show(io::IO, result::Error) = print(io, "Error During Test at ", result.place, result.report)
Base.show(io::IO, result::Broken) = print(io, "Test Broken", result.report)

indented(@nospecialize(exception), margin::String) =
    margin * replace(sprint(showerror, exception), "\n" => "\n" * margin)

function test(@nospecialize(outcome), source::String, place::String)
    passed = Ops.isa(outcome, Returned) && Ops.egal(Ops.getfield(outcome, :value), true)
    return record(passed ? Ops.new(Pass, true, false) : failure(outcome, source, place))
end

failure(outcome::Threw, source::String, place::String) =
    Error(place, "\n  Test threw exception\n  Expression: $source\n" *
                 indented(outcome.exception, "  "))

function failure(outcome::Returned, source::String, place::String)
    outcome.value isa Bool || return Error(place, "\n  Expression evaluated to non-Boolean" *
        "\n  Expression: $source\n       Value: $(brief(outcome.value))")
    evaluated = outcome.explain === nothing ? "" : "\n   Evaluated: $(explanation(outcome.explain))"
    return Fail(place, "\n  Expression: $source$evaluated")
end

function test_broken(@nospecialize(outcome), source::String, place::String)
    if outcome isa Returned && outcome.value !== false
        outcome.value === true || return record(failure(outcome, source, place))
        return record(Error(place, "\n Unexpected Pass\n Expression: $source\n Got correct " *
                                   "result, please change to @test if no longer broken.\n"))
    end
    return record(Broken("\n  Expression: $source"))
end

test_skip(source::String) = record(Broken("\n  Skipped: $source"))

# What `@test_throws` expects is a type, an exception with equal fields, or part of the message.
is_expected(T::Type, @nospecialize(thrown)) = thrown isa T
is_expected(expected::Exception, @nospecialize(thrown)) =
    typeof(thrown) === typeof(expected) &&
    all(i -> isequal(getfield(thrown, i), getfield(expected, i)), 1:nfields(expected))
is_expected(expected::UndefVarError, @nospecialize(thrown)) =
    thrown isa UndefVarError && thrown.var === expected.var
is_expected(pattern, @nospecialize(thrown)) = message_matches(pattern, sprint(showerror, thrown))

message_matches(pattern::Union{AbstractString,Regex}, message::String) = occursin(pattern, message)
message_matches(predicate::Function, message::String) = predicate(message)
message_matches(patterns::Union{Tuple,AbstractArray}, message::String) =
    all(pattern -> message_matches(pattern, message), patterns)

function test_throws(@nospecialize(expected), @nospecialize(outcome), source::String, place::String)
    if Ops.isa(outcome, Threw) && is_expected(expected, Ops.getfield(outcome, :exception)) === true
        return record(Ops.new(Pass, Ops.getfield(outcome, :exception), true))
    end
    report = "\n  Expression: $source\n    Expected: $(brief(expected))\n"
    return record(Fail(place, report * what_happened(expected, outcome)))
end

what_happened(expected, ::Returned) = "  No exception thrown"

function what_happened(expected, outcome::Threw)
    thrown = outcome.exception
    expected isa Union{Type,Exception} || return "     Message: $(repr(sprint(showerror, thrown)))"
    description = expected isa Type ? typeof(thrown) : repr(thrown)
    return "      Thrown: $description\n$(indented(thrown, "      "))"
end

# Calls `f`, and tests that it writes nothing to standard error.
function test_nowarn(f, source::String, place::String)
    return mktemp() do path, io
        value = redirect_stderr(f, io)
        flush(io)
        test(called("isempty", isempty, (;), read(path, String)), source, place)
        value
    end
end

dispatch_type(x) = x isa Type ? Type{x} : typeof(x)

# Gives `f(arguments...)`, after checking that inference knows its type exactly, or up to `Allowed`.
function inferred(Allowed::Type, f, arguments...; keywords...)
    isempty(keywords) || return inferred(Allowed, kwcall, values(keywords), f, arguments...)
    value = f(arguments...)
    T = Ops.return_type(f, Tuple{map(dispatch_type, arguments)...})
    actual = dispatch_type(value)
    actual <: Allowed || T <: Union{actual,Allowed} ||
        error("return type $actual does not match inferred return type $T")
    return value
end

# How many tests passed, failed, threw and are broken, at these positions.
const PASSED = 1
const FAILED = 2
const ERRORED = 3
const BROKEN = 4
const HEADINGS = ("Pass", "Fail", "Error", "Broken")

mutable struct DefaultTestSet
    const description::String
    const verbose::Bool
    const showtiming::Bool
    const failfast::Bool
    # Those of the sets inside it are included, once these have finished.
    const counts::Vector{Int}
    const children::Vector{DefaultTestSet}
    const started::UInt64
    seconds::Float64
end

struct TestSetException <: Exception
    pass::Int
    fail::Int
    error::Int
    broken::Int
end

Base.show(io::IO, e::TestSetException) =
    print(io, "Some tests did not pass: ", e.pass, " passed, ", e.fail, " failed, ", e.error,
          " errored, ", e.broken, " broken.")

struct FallbackTestSetException <: Exception
    msg::String
end

# Leaves every set that is running, after a failure in one with `failfast`.
struct FailFastError <: Exception end

# The sets that are running, the innermost last.
const RUNNING = Ops.array_new(Vector{DefaultTestSet}, 0)

count_position(::Pass) = PASSED
count_position(::Fail) = FAILED
count_position(::Error) = ERRORED
count_position(::Broken) = BROKEN

function record(@nospecialize(result::Result))
    went_wrong = result isa Union{Fail,Error}
    if isempty(RUNNING)
        went_wrong || return result
        println(result)
        throw(FallbackTestSetException("There was an error during testing"))
    end
    set = RUNNING[length(RUNNING)]
    set.counts[count_position(result)::Int] += 1
    went_wrong && println(set.description, ": ", result)
    went_wrong && set.failfast && throw(FailFastError())
    return result
end

function start(@nospecialize(description); verbose::Bool=false, showtiming::Bool=true,
               failfast::Bool=!isempty(RUNNING) && RUNNING[length(RUNNING)].failfast)
    set = DefaultTestSet(String(description)::String, verbose, showtiming, failfast,
                         Ops.array_new(Vector{Int}, BROKEN),
                         Ops.array_new(Vector{DefaultTestSet}, 0), time_ns(), 0.0)
    push!(RUNNING, set)
    return set
end

# An exception that ended the body of a set.
function interrupted(@nospecialize(exception), place::String)
    if exception isa FailFastError
        length(RUNNING) > 1 && throw(exception)
        return nothing
    end
    result = Error(place, "\n  Got exception outside of a @test\n$(indented(exception, "  "))")
    last(RUNNING).counts[ERRORED] += 1
    return println(last(RUNNING).description, ": ", result)
end

has_failures(set::DefaultTestSet) = set.counts[FAILED] + set.counts[ERRORED] > 0

function finish()
    set = pop!(RUNNING)
    set.seconds = seconds_since(set.started)
    if isempty(RUNNING)
        print_summary(set)
        has_failures(set) && throw(TestSetException(set.counts...))
        return nothing
    end
    parent = RUNNING[length(RUNNING)]
    push!(parent.children, set)
    for i in PASSED:BROKEN
        parent.counts[i] += set.counts[i]
    end
    return nothing
end

shows_children(set::DefaultTestSet) = set.verbose || has_failures(set)

function label_width(set::DefaultTestSet)::Int
    width = length(set.description)
    shows_children(set) || return width
    for child in set.children
        width = max(width, label_width(child) + 2)
    end
    return width
end

total(set::DefaultTestSet) =
    set.counts[PASSED] + set.counts[FAILED] + set.counts[ERRORED] + set.counts[BROKEN]

function duration(set::DefaultTestSet)
    set.seconds < 60 && return string(Native.fixed_text(set.seconds, 1), "s")
    minutes = Ops.fptosi(Int, set.seconds / 60)
    return string(minutes, "m", lpad(Native.fixed_text(set.seconds - 60 * minutes, 1), 4, '0'), "s")
end

# The outermost set decides which columns there are, and how wide.
function print_row(outermost::DefaultTestSet, label::String, cells::Vector{String})
    print(rpad(label, max(label_width(outermost), length("Test Summary:"))), " | ")
    for i in PASSED:BROKEN
        width = max(length(HEADINGS[i]), length(string(outermost.counts[i])))
        outermost.counts[i] > 0 && print(lpad(cells[i], width), "  ")
    end
    print(lpad(cells[BROKEN+1], max(length("Total"), length(string(total(outermost))))))
    time = outermost.showtiming ? lpad(cells[BROKEN+2], length(duration(outermost))) : ""
    return println("  ", time)
end

function print_counts(outermost::DefaultTestSet, set::DefaultTestSet, margin::String)::Nothing
    cells = Vector{String}(undef, 0)
    for count in set.counts
        push!(cells, count > 0 ? string(count) : "")
    end
    push!(push!(cells, string(total(set))), duration(set))
    print_row(outermost, string(margin, set.description), cells)
    shows_children(set) || return nothing
    for child in set.children
        print_counts(outermost, child, string(margin, "  "))
    end
    return nothing
end

function print_summary(set::DefaultTestSet)
    print_row(set, "Test Summary:", String[HEADINGS..., "Total", "Time"])
    return print_counts(set, set, "")
end

end
