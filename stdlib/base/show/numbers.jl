# The text of numbers beyond the machine's, and of enumerated values.

function show(io::IO, z::Complex)
    re, im = real(z), imag(z)
    negative = signbit(im) && !isnan(im)
    space = is_compact(io) ? "" : " "
    show(io, re)
    print(io, space, negative ? "-" : "+", space)
    # The least integer has no negation, so its sign is cut from its text.
    print(io, negative ? chop(shown(io, im); head=1, tail=0) : shown(io, im))
    juxtaposes = im isa Integer || im isa AbstractFloat && isfinite(im)
    return print(io, juxtaposes ? "im" : "*im")
end

show(io::IO, z::Complex{Bool}) = print(io, z == im ? "im" : "Complex($(z.re),$(z.im))")

function show(io::IO, q::Rational)
    show(io, numerator(q))
    denominator(q) == 1 && known_type(io) <: Union{Nothing,Rational} && return nothing
    print(io, "//")
    return show(io, denominator(q))
end

function left_width(io::IO, z::Complex, text::String)
    for i in ncodeunits(text):-1:2
        ascii_char(byte_at(text, i)) in "+-" && !(ascii_char(byte_at(text, i - 1)) in "ef") &&
            return i
    end
    return textwidth(text)
end

left_width(io::IO, q::Rational, text::String) = something(findfirst('/', text), textwidth(text))

show(io::IO, ::Irrational{name}) where {name} = print(io, name)

# The characters of an irrational's value that its display gives.
const IRRATIONAL_WIDTH = 15

function show_plain(io::IO, x::Irrational)
    is_compact(io) && return show(io, x)
    return print(io, x, " = ", first(string(Float64(x)), IRRATIONAL_WIDTH), "...")
end

show(io::IO, n::BigInt) = print(io, integer_text(n, 10, 1))
string(n::BigInt; base::Integer=10, pad::Integer=1) = integer_text(n, Int(base), Int(pad))

function integer_text(n::BigInt, base::Int, pad::Int)
    is_small(n) && return integer_text(n.small, base, pad)
    values = Native.big_digits(n.bytes, check_base(base))
    text = lpad(Native.spelled_digits(values, base), pad, '0')
    return n < 0 ? "-" * text : text
end

print(io::IO, instance::Enum) = print(io, Symbol(instance))
write(io::IO, instance::Enum) = write(io, Integer(instance))

function show(io::IO, instance::Enum)
    name, owner = Symbol(instance), Native.type_module(typeof(instance))
    is_compact(io) || Native.is_visible(owner, name) || print(io, owner, ".")
    return print(io, name)
end

show_plain(io::IO, instance::Enum) =
    print(io, instance, "::", typeof(instance), " = ", repr(Integer(instance)))

function show_plain(io::IO, E::Type{<:Enum})
    isconcretetype(E) || return show(io, E)
    print(io, "Enum ", E, ":")
    return foreach(value -> print(io, "\n", value, " = ", repr(Integer(value))), instances(E))
end
