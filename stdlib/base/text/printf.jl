# Formatted output in the manner of C: `@printf` and `@sprintf` call `printf` and `sprintf`.
#
# `src/printf.rs` reads the format and lays out each field. Here an argument becomes what its
# conversion asks for.

module Printf

export @printf, @sprintf

struct InvalidFormatStringError <: Exception
    format::String
end

Base.showerror(io::IO, e::InvalidFormatStringError) =
    print(io, "InvalidFormatStringError: a specifier is incomplete or unknown in ", repr(e.format))

"A format that is given at run time, for `format`."
struct Format
    text::String
    Format(text::AbstractString) = (argument_count(String(text)); new(text))
end

function argument_count(text::String)
    count = Native.format_count(text)
    return count < 0 ? throw(InvalidFormatStringError(text)) : count
end

function integer_field(text::String, at::Int, letter::Char, n::Integer)
    base = letter == 'o' ? 8 : letter == 'x' ? 16 : 10
    return Native.format_digits(text, at, base == 10 ? string(+n) : other_base(n, base))
end

integer_field(text::String, at::Int, ::Char, x::Real) = Native.format_float(text, at, Float64(x))

@noinline other_base(n::Integer, base::Int) = string(n; base)
@noinline quoted(@nospecialize(x)) = x isa Union{AbstractString,Symbol} ? repr(x) : printed(x)

function field(text::String, at::Int, letter::Char, @nospecialize(x))
    letter == 's' && return Native.format_text(text, at, printed(x)::String)
    letter == '#' && return Native.format_text(text, at, quoted(x)::String)
    letter == 'c' && return Native.format_text(text, at, string(Char(first(x))::Char))
    is_float = letter == 'f' || letter == 'e' || letter == 'g' || letter == 'a'
    is_float && return Native.format_float(text, at, x isa Float64 ? x : Float64(x)::Float64)
    return integer_field(text, at, letter, x)::String
end

@noinline function render(text::String, @nospecialize(arguments::Tuple))
    wanted, given = argument_count(text), nfields(arguments)
    wanted == given || throw(ArgumentError(
        "Number of format specifiers and number of provided args differ: $wanted != $given"))
    result, at = "", 0
    for i in 1:given
        x = getfield(arguments, i)
        letter = ascii_char(Native.format_letter(text, at))
        if letter == '*'
            text = Native.format_count_given(text, at, Int(x)::Int)
        else
            result = Native.string_concat(result, field(text, at, letter, x))
            at = Native.format_end(text, at)
        end
    end
    return Native.string_concat(result, Native.format_rest(text, at))
end

"The arguments as a `Format` spells them, as a string or printed to `io`."
format(spelling::Format, @nospecialize(arguments...)) = render(spelling.text, arguments)
format(io::IO, spelling::Format, @nospecialize(arguments...)) =
    print(io, render(spelling.text, arguments))

sprintf(text::String, @nospecialize(arguments...)) = render(text, arguments)
printf(text::String, @nospecialize(arguments...)) = print(stdout, render(text, arguments))
printf(io::IO, text::String, @nospecialize(arguments...)) = print(io, render(text, arguments))

end
