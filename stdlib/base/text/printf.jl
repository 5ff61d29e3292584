# Formatted output in the manner of C: `@printf` and `@sprintf` call `printf` and `sprintf`.

module Printf

export @printf, @sprintf

struct InvalidFormatStringError <: Exception
    message::String
    format::String
end

Base.showerror(io::IO, e::InvalidFormatStringError) =
    print(io, "InvalidFormatStringError: ", e.message, "\n    ", repr(e.format))

# A width or precision that the format leaves out, or that it takes from an argument.
const UNSPECIFIED = -1
const FROM_ARGUMENT = -2

const DEFAULT_PRECISION = 6

# The hexadecimal digits in the fraction of a `Float64`.
const FRACTION_NIBBLES = 13

# One `%` with what follows it, and the plain text that precedes it.
struct Conversion
    before::String
    flags::String
    width::Int
    precision::Int
    letter::Char
end

"A format that has been read once, for `format`."
struct Format
    conversions::Vector{Conversion}
    ending::String
end

# The first position from `i` on whose byte is not one of `allowed`.
function skip_over(text::String, i::Int, allowed::String)
    while i <= ncodeunits(text) && find_bytes(string(ascii_char(byte_at(text, i))), allowed, 1) > 0
        i += 1
    end
    return i
end

is_at(text::String, i::Int, c::Char) = i <= ncodeunits(text) && ascii_char(byte_at(text, i)) == c

function read_count(text::String, i::Int)
    is_at(text, i, '*') && return FROM_ARGUMENT, i + 1
    return escape_digits(text, i, 10, 9)
end

function read_conversion(before::String, text::String, start::Int)
    i = skip_over(text, start, "-+ #0")
    flags = Native.substring(text, start, i - start)
    width, i = read_count(text, i)
    precision, i = is_at(text, i, '.') ? read_count(text, i + 1) : (UNSPECIFIED, i)
    i = skip_over(text, i, "hlLqjzt")
    if skip_over(text, i, "diuoxXeEfFgGaAcCsS") == i
        message = i > ncodeunits(text) ? "Format specifier is incomplete" :
                  "'$(text[i])' is not a valid type specifier"
        throw(InvalidFormatStringError(message, text))
    end
    return Conversion(before, flags, width, precision, ascii_char(byte_at(text, i))), i + 1
end

function Format(format::AbstractString)
    text = String(format)
    conversions = Vector{Conversion}(undef, 0)
    plain, i = "", 1
    while (percent = find_bytes("%", text, i)) != 0
        plain = string(plain, Native.substring(text, i, percent - i))
        if is_at(text, percent + 1, '%')
            plain, i = string(plain, "%"), percent + 2
        else
            conversion, i = read_conversion(plain, text, percent + 1)
            push!(conversions, conversion)
            plain = ""
        end
    end
    return Format(conversions, string(plain, Native.substring(text, i, ncodeunits(text) - i + 1)))
end

has_flag(c::Conversion, flag::String) = find_bytes(flag, c.flags, 1) > 0

# Fills the field, with zeros between `prefix` and `body` if they are asked for and allowed.
function justify(c::Conversion, prefix::String, body::String, allows_zeros::Bool)
    text = string(prefix, body)
    c.width == 0 && return text
    missing_width = max(c.width - textwidth(text), 0)
    has_flag(c, "-") && return string(text, ' '^missing_width)
    allows_zeros && has_flag(c, "0") && return string(prefix, '0'^missing_width, body)
    return string(' '^missing_width, text)
end

sign_text(c::Conversion, negative::Bool) =
    negative ? "-" : has_flag(c, "+") ? "+" : has_flag(c, " ") ? " " : ""

in_case(c::Conversion, text::String) = c.letter < 'a' ? uppercase(text) : text

function format_integer(c::Conversion, n::Integer)
    base = c.letter == 'o' ? 8 : c.letter == 'x' || c.letter == 'X' ? 16 : 10
    text = string(n isa Bool ? Int(n) : n; base, pad=max(c.precision, 1))
    negative = is_at(text, 1, '-')
    digits = negative ? Native.substring(text, 2, ncodeunits(text) - 1) : text
    radix = !has_flag(c, "#") || base == 10 ? "" : base == 8 ? "0" : "0x"
    prefix = string(sign_text(c, negative), in_case(c, radix))
    return justify(c, prefix, in_case(c, digits), c.precision < 0)
end

format_integer(c::Conversion, x::Real) =
    format_float(Conversion("", c.flags, c.width, 0, 'f'), Float64(x))

# The digits of `x` with `decimals` after the first, and its power of ten.
function scientific(x::Float64, decimals::Int)
    text = Native.exponent_text(x, decimals)
    e = find_bytes("e", text, 1)
    negative = is_at(text, e + 1, '-')
    power = escape_digits(text, e + 1 + negative, 10, 3)[1]
    return Native.substring(text, 1, e - 1), negative ? -power : power
end

power_text(power::Int) =
    string(power < 0 ? "e-" : "e+", Native.unsigned_text(UInt64(abs(power)), 10, 2))

# The shorter of the two notations, with `significant` digits.
function general(x::Float64, significant::Int, keeps_zeros::Bool)
    digits, power = scientific(x, significant - 1)
    positional = -4 <= power < significant
    positional && (digits = Native.fixed_text(x, significant - 1 - power))
    if !keeps_zeros && find_bytes(".", digits, 1) > 0
        digits = String(rstrip(rstrip(digits, '0'), '.'))
    end
    return digits, positional ? "" : power_text(power)
end

@noinline function hexadecimal_float(x::Float64, precision::Int)
    nibbles = precision < 0 ? FRACTION_NIBBLES : min(precision, FRACTION_NIBBLES)
    power = x == 0 ? 0 : exponent(x)
    text = string(round(UInt64, ldexp(x, 4 * nibbles - power)); base=16, pad=nibbles + 1)
    fraction = precision < 0 ? rstrip(text[2:end], '0') : rpad(text[2:end], precision, '0')
    return string(text[1], isempty(fraction) ? "" : ".", fraction),
           string(power < 0 ? "p" : "p+", power)
end

function float_digits(c::Conversion, x::Float64)
    precision = c.precision < 0 ? DEFAULT_PRECISION : c.precision
    kind = c.letter < 'a' ? other_ascii_case(c.letter) : c.letter
    kind == 'f' && return Native.fixed_text(x, precision), ""
    kind == 'g' && return general(x, max(precision, 1), has_flag(c, "#"))
    kind == 'a' && return hexadecimal_float(x, c.precision)
    digits, power = scientific(x, precision)
    return digits, power_text(power)
end

function format_float(c::Conversion, x::Float64)
    sign = sign_text(c, signbit(x) && !isnan(x))
    isfinite(x) || return justify(c, sign, isnan(x) ? "NaN" : "Inf", false)
    digits, power = float_digits(c, abs(x))
    point = has_flag(c, "#") && find_bytes(".", digits, 1) == 0 ? "." : ""
    radix = c.letter == 'a' ? "0x" : c.letter == 'A' ? "0X" : ""
    return justify(c, string(sign, radix), in_case(c, string(digits, point, power)), true)
end

function format_text(c::Conversion, @nospecialize(x))
    text = has_flag(c, "#") && x isa Union{AbstractString,Symbol} ? repr(x) : string(x)
    text = String(text)::String
    return justify(c, "", c.precision < 0 ? text : leading_columns(text, c.precision), false)
end

@noinline function leading_columns(text::String, columns::Int)
    stop = 0
    for c in text
        columns -= textwidth(c)
        columns < 0 && break
        stop += ncodeunits(c)
    end
    return Native.substring(text, 1, stop)
end

function formatted(c::Conversion, @nospecialize(x))
    letter = string(c.letter)
    find_bytes(letter, "diuoxX", 1) > 0 && return format_integer(c, x)::String
    find_bytes(letter, "sS", 1) > 0 && return format_text(c, x)
    find_bytes(letter, "cC", 1) > 0 && return justify(c, "", string(Char(first(x))::Char), false)
    return format_float(c, Float64(x)::Float64)
end

function check_argument_count(format::Format, given::Int)
    wanted = 0
    for c in format.conversions
        wanted += 1 + (c.width == FROM_ARGUMENT) + (c.precision == FROM_ARGUMENT)
    end
    wanted == given || throw(ArgumentError(
        "Number of format specifiers and number of provided args differ: $wanted != $given"))
    return nothing
end

function render(format::Format, @nospecialize(arguments::Tuple))
    check_argument_count(format, nfields(arguments))
    text, i = "", 0
    for c in format.conversions
        width, precision = c.width, c.precision
        width == FROM_ARGUMENT && (width = Int(getfield(arguments, i += 1))::Int)
        precision == FROM_ARGUMENT && (precision = Int(getfield(arguments, i += 1))::Int)
        flags = width < 0 ? string(c.flags, "-") : c.flags
        field = formatted(Conversion("", flags, abs(width), precision, c.letter),
                          getfield(arguments, i += 1))
        text = string(string(text, c.before), field)
    end
    return string(text, format.ending)
end

"The arguments as a `Format` spells them, as a string or printed to `io`."
format(spelling::Format, @nospecialize(arguments...)) = render(spelling, arguments)
format(io::IO, spelling::Format, @nospecialize(arguments...)) =
    print(io, render(spelling, arguments))

sprintf(text::String, @nospecialize(arguments...)) = render(Format(text), arguments)
printf(text::String, @nospecialize(arguments...)) = print(stdout, render(Format(text), arguments))
printf(io::IO, text::String, @nospecialize(arguments...)) =
    print(io, render(Format(text), arguments))

end
