# Throwing, and the exception types.

"Raises `exception`, which may be any value."
throw(exception) = Ops.throw(exception)

"Inside a `catch`, raises the caught exception again, or `exception` in its place."
function rethrow()
    current = Ops.current_exception()
    Ops.isa(current, Undefined) &&
        throw(ErrorException("rethrow() not allowed outside a catch block"))
    Ops.rethrow(current)
end

function rethrow(exception)
    Ops.isa(Ops.current_exception(), Undefined) &&
        throw(ErrorException("rethrow(exc) not allowed outside a catch block"))
    Ops.rethrow(exception)
end

"Throws an `ErrorException` whose message is the arguments, printed."
error(@nospecialize(parts...)) = throw(ErrorException(string(parts...)))

# The world that an error made by a program is said to come from.
const ANY_WORLD = 0xffffffffffffffff

ErrorException(message) = Ops.new(ErrorException, convert(String, message))
ErrorException(message::String) = Ops.new(ErrorException, message)
ArgumentError(message) = Ops.new(ArgumentError, convert(String, message))
ArgumentError(message::String) = Ops.new(ArgumentError, message)
BoundsError() = Ops.new(BoundsError)
BoundsError(@nospecialize(collection)) = Ops.new(BoundsError, collection)
BoundsError(@nospecialize(collection), index) = Ops.new(BoundsError, collection, index)
DivideError() = Ops.new(DivideError)
UndefRefError() = Ops.new(UndefRefError)
StackOverflowError() = Ops.new(StackOverflowError)
OutOfMemoryError() = Ops.new(OutOfMemoryError)
FieldError(T::Type, field::Symbol) = Ops.new(FieldError, T, field)
UndefVarError(name::Symbol) = Ops.new(UndefVarError, name, ANY_WORLD, nothing)
UndefVarError(name::Symbol, scope) = Ops.new(UndefVarError, name, ANY_WORLD, scope)
MethodError(@nospecialize(f), arguments) = Ops.new(MethodError, f, arguments, ANY_WORLD)
MethodError(@nospecialize(f), arguments, world::UInt) = Ops.new(MethodError, f, arguments, world)

function TypeError(place::Symbol, context, @nospecialize(expected), got)
    return Ops.new(TypeError, place, context, expected, got)
end
TypeError(place, @nospecialize(expected), got) = TypeError(Symbol(place), "", expected, got)

"The argument `val` is outside the set on which a function is defined."
struct DomainError <: Exception
    val::Any
    msg::AbstractString
    DomainError(@nospecialize(value)) = new(value, "")
    DomainError(@nospecialize(value), message) = new(value, message)
end

"A conversion would lose information."
struct InexactError <: Exception
    func::Symbol
    args::Any
    InexactError(operation::Symbol, @nospecialize(arguments...)) = new(operation, arguments)
end

"A result is too large for its type."
struct OverflowError <: Exception
    msg::AbstractString
end

"A collection has no entry for `key`."
struct KeyError <: Exception
    key::Any
end

"The condition of an `@assert` does not hold."
struct AssertionError <: Exception
    msg::AbstractString
end
AssertionError() = AssertionError("")

"The sizes of arrays do not fit together."
struct DimensionMismatch <: Exception
    msg::AbstractString
end
DimensionMismatch() = DimensionMismatch("")

"An index points into the middle of a character."
struct StringIndexError <: Exception
    string::AbstractString
    index::Int
end

"A call leaves out a keyword argument that has no default."
struct UndefKeywordError <: Exception
    var::Symbol
end

"A stream has no more data."
struct EOFError <: Exception end

"The program was asked to stop."
struct InterruptException <: Exception end

"A call to the operating system failed with the code `errnum`."
struct SystemError <: Exception
    prefix::String
    errnum::Int32
    extrainfo::Any
end
SystemError(prefix::AbstractString, code::Integer = 0) = SystemError(prefix, code, nothing)

"The exception `error` was thrown while a file was being included."
struct LoadError <: Exception
    file::AbstractString
    line::Int
    error::Any
end
