# The text/plain form of values, for people to read: aligned arrays and one entry a line.

"A media type, as a value to dispatch on: `MIME\"text/plain\"()`."
struct MIME{name} end

MIME(name) = MIME{Symbol(name)}()
mime_name(::MIME{name}) where {name} = name

const PlainText = MIME{Native.make_symbol("text/plain")}

show(io::IO, mime::MIME) = print(io, "MIME type ", mime_name(mime))
print(io::IO, mime::MIME) = print(io, mime_name(mime))
show(io::IO, mime::AbstractString, x) = show(io, MIME(mime), x)
show(io::IO, ::PlainText, x) = show_plain(io, x)
repr(mime::Union{MIME,AbstractString}, x; context=nothing) = sprint(show, mime, x; context)

"Prints `x` in its text/plain form, as the REPL does."
display(x) = display(PlainText(), x)
function display(mime::Union{MIME,AbstractString}, x)
    show(display_stream(), mime, x)
    return println()
end

# At a prompt, a large value is cut to fit the terminal. Only the kind in use is compiled for.
display_stream() =
    Native.invoke_latest(isinteractive() ? with_property : identity,
                         isinteractive() ? (stdout, :limit, true) : (stdout,))

show_plain(io::IO, x) = show(io, x)
show_plain(io::IO, r::AbstractRange) = show(io, r)

function show_plain(io::IO, T::Type)
    show(io, T)
    T isa DataType && T <: Union{Vector,Matrix} && !is_compact(io) || return nothing
    return print(io, " (alias for Array{", eltype(T), ", ", ndims(T), "})")
end

function show_plain(io::IO, c::Char)
    show(io, c)
    is_compact(io) && return nothing
    code = decode(c)
    kind = code < 0 ? "Malformed UTF-8" :
           "$(isascii(c) ? "ASCII/" : "")Unicode U+$(uppercase(hexadecimal(code, 4)))"
    return print(io, ": ", kind, " (category ", Native.category_text(code), ")")
end

shown(io::IO, @nospecialize(x)) = repr(x; context=io)::String

# The rows that a limited display may fill below its heading.
function available_rows(io::IO)
    return is_limited(io) ? max(seldom(displaysize, io)[1]::Int - 4, 1) : typemax(Int)
end

# The first items, as many as fit, and whether any are left out.
function leading_items(io::IO, items)
    room = available_rows(io)
    cut = length(items) > room
    kept = Any[]
    for item in items
        cut && length(kept) == room - 1 && break
        push!(kept, item)
    end
    return kept, cut
end

# Starts a line with `text`, cut to the screen's width if `io` is limited.
function print_entry(io::IO, text::String)
    return print(io, "\n  ", is_limited(io) ? seldom(cut_to_screen, io, text) : text)
end

function cut_to_screen(io::IO, text::String)
    room = displaysize(io)[2] - 2
    textwidth(text) <= room && return text
    return join(Iterators.takewhile(c -> (room -= textwidth(c)) > 0, text)) * "…"
end

function show_list(io::IO, items, heading::String)
    print(io, summary(items), heading)
    inner = enter_value(io, items, Any)
    kept, cut = leading_items(io, items)
    foreach(item -> print_entry(io, shown(inner, item)), kept)
    return cut ? print(io, "\n  ⋮ ") : nothing
end

show_plain(io::IO, set::AbstractSet) = isempty(set) ? show(io, set) : show_list(io, set, ":")
show_plain(io::IO, items::KeySet) = show_list(io, items, isempty(items) ? "" : ". Keys:")
show_plain(io::IO, items::ValueIterator) = show_list(io, items, isempty(items) ? "" : ". Values:")

compact_by_default(io::IO) = haskey(io, :compact) ? io : with_property(io, :compact, true)

function show_plain(io::IO, d::AbstractDict)
    isempty(d) && return show(io, d)
    print(io, summary(d), ":")
    key_io = compact_by_default(enter_value(io, d, keytype(d)))
    value_io = compact_by_default(enter_value(io, d, valtype(d)))
    kept, cut = leading_items(io, d)
    labels = String[shown(key_io, entry.first) for entry in kept]
    width = is_limited(io) ? maximum(textwidth, labels; init=0) : 0
    for (label, entry) in zip(labels, kept)
        print_entry(io, rpad(label, width) * " => " * shown(value_io, entry.second))
    end
    return cut ? print(io, "\n  ", rpad("⋮", width), " => ⋮") : nothing
end

function show_plain(io::IO, @nospecialize(a::AbstractArray))
    isempty(a) && (a isa Vector || is_compact(io)) && return show(io, a)
    summary(io, a)
    isempty(a) && return nothing
    print(io, ":\n")
    show_circular(io, a) && return nothing
    return print_array(enter_value(io, a, eltype(a)), a)
end

# A limited display of more pages than this shows only so many at each end.
const MOST_PAGES = 10
const LIMITED_PAGES = 3

function print_array(io::IO, @nospecialize(a::AbstractArray))
    sizes = size_vector(a)
    isempty(sizes) && return show_element(io, a, 1)
    rows, columns = sizes[1], length(sizes) > 1 ? sizes[2] : 1
    inner = columns > 1 ? compact_by_default(io) : io
    pages = length(a)::Int ÷ (rows * columns)
    elides = pages > MOST_PAGES && is_limited(io)
    for page in 0:pages-1
        if elides && LIMITED_PAGES <= page < pages - LIMITED_PAGES
            page == LIMITED_PAGES && print(io, "\n\n;;; … ")
            continue
        end
        page > 0 && print(io, "\n\n")
        length(sizes) > 2 && print(io, seldom(page_heading, sizes, page))
        print_grid(inner, a, page * rows * columns, rows, columns)
    end
    return nothing
end

print_matrix(io::IO, m::AbstractVecOrMat) = print_grid(io, m, 0, size(m, 1), size(m, 2))

function page_heading(sizes::Vector{Int}, page::Int)
    heading = "[:, :"
    for dimension in 3:length(sizes)
        heading *= ", $(page % sizes[dimension] + 1)"
        page ÷= sizes[dimension]
    end
    return heading * "] =\n"
end
