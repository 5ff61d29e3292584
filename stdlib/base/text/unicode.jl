# Character classes, case and width. ASCII is settled inline, and the rest by Unicode's tables.

# Positions in the list of general categories in `unicode.rs`.
const CATEGORY_UPPERCASE = 1
const CATEGORY_TITLECASE = 3
const CATEGORY_LAST_LETTER = 5
const CATEGORY_FIRST_NUMBER = 9
const CATEGORY_LAST_NUMBER = 11
const CATEGORY_FIRST_PUNCTUATION = 12
const CATEGORY_LAST_PUNCTUATION = 18
const CATEGORY_CURRENCY = 20
const CATEGORY_OTHER_SYMBOL = 22
const CATEGORY_SPACE = 23

category_code(c::Char) = Native.char_category(decode(c))

# One unsigned comparison tests both ends.
between(c::Char, low::Char, high::Char) = Ops.ule_int(Ops.sub_int(c, low), Ops.sub_int(high, low))

"Whether `c` is one of the digits 0 to 9."
isdigit(c::Char) = between(c, '0', '9')

"Whether `c` is a hexadecimal digit."
isxdigit(c::Char) = isdigit(c) || between(c, 'a', 'f') || between(c, 'A', 'F')

"Whether `c` is a letter of any script."
function isletter(c::Char)
    isascii(c) && return between(c, 'a', 'z') || between(c, 'A', 'Z')
    return CATEGORY_UPPERCASE <= category_code(c) <= CATEGORY_LAST_LETTER
end

"Whether `c` stands for a number in any script."
isnumeric(c::Char) = CATEGORY_FIRST_NUMBER <= category_code(c) <= CATEGORY_LAST_NUMBER

"Whether `c` is punctuation."
ispunct(c::Char) = CATEGORY_FIRST_PUNCTUATION <= category_code(c) <= CATEGORY_LAST_PUNCTUATION

"Whether `c` is white space."
function isspace(c::Char)
    isascii(c) && return c == ' ' || between(c, '\t', '\r')
    return c == '\u85' || category_code(c) == CATEGORY_SPACE
end

"Whether `c` is a control character."
iscntrl(c::Char) = c <= '\x1f' || '\x7f' <= c <= '\u9f'

"Whether `c` is printable, as a space is and a control character is not."
function isprint(c::Char)
    isascii(c) && return between(c, ' ', '~')
    return CATEGORY_UPPERCASE <= category_code(c) <= CATEGORY_SPACE
end

"Whether `c` is an upper-case letter."
isuppercase(c::Char) = isascii(c) ? between(c, 'A', 'Z') : Native.is_uppercase(decode(c))

"Whether `c` is a lower-case letter."
islowercase(c::Char) = isascii(c) ? between(c, 'a', 'z') : Native.is_lowercase(decode(c))

other_ascii_case(c::Char) = Ops.xor_int(c, ' ')

"A character or string in upper case."
function uppercase(c::Char)
    isascii(c) || return Char(Native.uppercase(codepoint(c)))
    return between(c, 'a', 'z') ? other_ascii_case(c) : c
end

"A character or string in lower case."
function lowercase(c::Char)
    isascii(c) || return Char(Native.lowercase(codepoint(c)))
    return between(c, 'A', 'Z') ? other_ascii_case(c) : c
end

uppercase(s::AbstractString) = map(uppercase, s)
lowercase(s::AbstractString) = map(lowercase, s)

titlecase(c::Char) = isascii(c) ? uppercase(c) : Char(Native.titlecase(codepoint(c)))

# A combining mark belongs to the letter before it, so it ends no word.
separates_words(c::Char) = !(CATEGORY_UPPERCASE <= category_code(c) < CATEGORY_FIRST_NUMBER)

"Capitalises each word of `s`, and lowers the other letters if `strict`."
function titlecase(s::AbstractString; wordsep::Function=separates_words, strict::Bool=true)
    buffer = IOBuffer()
    starts_word = true
    for c in s
        separates = wordsep(c)
        write(buffer, separates ? c : starts_word ? titlecase(c) : strict ? lowercase(c) : c)
        starts_word = separates
    end
    return take_string!(buffer)
end

function map_first(f, s::AbstractString)
    return isempty(s) ? "" : f(s[1]) * SubString(s, nextind(s, 1))
end

"`s` with its first character capitalised."
uppercasefirst(s::AbstractString) = map_first(titlecase, s)

"`s` with its first character in lower case."
lowercasefirst(s::AbstractString) = map_first(lowercase, s)

"The number of columns that a character or string takes on a terminal."
textwidth(c::Char) = isascii(c) ? Int(between(c, ' ', '~')) : Native.char_width(decode(c))

function textwidth(s::AbstractString)
    width = 0
    for c in s
        width += textwidth(c)
    end
    return width
end

function isascii(s::AbstractString)
    for c in s
        isascii(c) || return false
    end
    return true
end

"`s` as a `String`, after checking that it is all ASCII."
function ascii(s::AbstractString)
    i = findfirst(!isascii, s)
    i === nothing || throw(ArgumentError("invalid ASCII at index $i in $(repr(s))"))
    return String(s)
end
