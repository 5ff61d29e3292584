# Backslash escapes, in both directions.

# The characters from '\a' to '\r' have escapes of one letter.
const ESCAPE_LETTERS = "abtnvfr"

hexadecimal(n::Integer, width::Int) = Native.unsigned_text(UInt64(n), 16, width)

# The escape for an unprintable `c`. It is spelled in full where `next` would read as part of it.
function escape_sequence(c::Char, next::Char)
    c == '\0' && return between(next, '0', '7') ? "\\x00" : "\\0"
    c == '\e' && return "\\e"
    between(c, '\a', '\r') && return "\\" * ESCAPE_LETTERS[c-'\a'+1]
    code = decode(c)
    code < 0x80 && return join("\\x" * hexadecimal(byte, 2) for byte in codeunits(string(c)))
    code <= 0xffff && return "\\u" * hexadecimal(code, isxdigit(next) ? 4 : 2)
    return "\\U" * hexadecimal(code, isxdigit(next) ? 8 : 4)
end

@noinline function print_escaped(io::IO, s::AbstractString, also, keep)
    next = iterate(s)
    while next !== nothing
        c = next[1]
        next = iterate(s, next[2])
        if c in also || c == '\\' && !(c in keep)
            write(io, '\\')
            write(io, c)
        elseif isprint(c) || c in keep
            write(io, c)
        else
            write(io, escape_sequence(c, next === nothing ? ' ' : next[1]))
        end
    end
    return nothing
end

"`s` with escapes for backslashes, unprintable characters and those in `also`, but not in `keep`."
escape_string(s::AbstractString, also='"'; keep=()) = sprint(print_escaped, s, also, keep)
escape_string(io::IO, s::AbstractString, also=""; keep=()) = print_escaped(io, s, also, keep)

# Reads at most `most` digits from byte `i`, giving their value and the position after them.
function escape_digits(s::AbstractString, i::Int, base::Int, most::Int)
    value = 0
    stop = min(i + most - 1, ncodeunits(s))
    while i <= stop && digit_value(s[i], base) < base
        value = value * base + digit_value(s[i], base)
        i += 1
    end
    return value, i
end

# Writes what the escape whose letter is at `i` stands for, giving the position after it.
function write_unescaped(io::IO, s::AbstractString, i::Int)
    c = s[i]
    if c in "xuU"
        value, after = escape_digits(s, i + 1, 16, c == 'x' ? 2 : c == 'u' ? 4 : 8)
        if after == i + 1 || value > 0x10ffff
            throw(ArgumentError("invalid $(c == 'x' ? "hex" : "unicode") (\\$c) escape sequence"))
        end
        c == 'x' ? write(io, UInt8(value)) : write(io, Char(value))
        return after
    elseif between(c, '0', '7')
        value, after = escape_digits(s, i, 8, 3)
        value > 0xff && throw(ArgumentError("octal escape sequence out of range"))
        write(io, UInt8(value))
        return after
    end
    letter = findfirst(c, ESCAPE_LETTERS)
    letter !== nothing || c in "e\\\"" || throw(ArgumentError("invalid escape sequence \\$c"))
    write(io, letter !== nothing ? '\a' + (letter - 1) : c == 'e' ? '\e' : c)
    return i + 1
end

"`s` with each escape replaced by what it stands for, except for the letters in `keep`."
function unescape_string(io::IO, s::AbstractString, keep=())
    i = 1
    while i <= ncodeunits(s)
        c, i = iterate(s, i)
        if c != '\\' || i > ncodeunits(s)
            write(io, c)
        elseif s[i] in keep
            write(io, c, s[i])
            i = nextind(s, i)
        else
            i = write_unescaped(io, s, i)
        end
    end
    return nothing
end

unescape_string(s::AbstractString, keep=()) = sprint(unescape_string, s, keep)

# Writes `s` as the body of a raw literal, where backslashes are doubled only before a quote.
function print_raw_quoted(io::IO, s::AbstractString)
    backslashes = 0
    write(io, '"')
    for c in s
        c == '"' && write(io, '\\'^(backslashes + 1))
        backslashes = c == '\\' ? backslashes + 1 : 0
        write(io, c)
    end
    return print(io, '\\'^backslashes, '"')
end
