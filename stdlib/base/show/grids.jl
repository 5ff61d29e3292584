# Laying out a matrix in columns, aligned at decimal points and cut to the screen if limited.

# The text of one element, with the columns that it takes on each side of its point of alignment.
struct Cell
    text::String
    left::Int
    right::Int
end

struct GridColumn
    cells::Vector{Cell}
    left::Int
    right::Int
end

# In a grid that is cut short, every so many rows and columns carry a mark that says so.
const ELLIPSIS_PERIOD = 5

# How many columns of `text`, which shows `x`, stand left of the point of alignment.
left_width(io::IO, x, text::String) = 0
left_width(io::IO, x::Number, text::String) = textwidth(text)
left_width(io::IO, x::Integer, text::String) = textwidth(text)

function left_width(io::IO, x::Real, text::String)
    point = findfirst(c -> c in ".eEfF", text)
    return textwidth(point === nothing ? text : byte_view(text, 1, point - 1))
end

function left_width(io::IO, pair::Pair, text::String)
    prints_as_arrow(io, pair) || return 0
    return textwidth(sprint(show_side, pair, 1; context=io)) + (is_compact(io) ? 1 : 2)
end

# Whether the structure of a matrix keeps element `i` zero, which is then drawn as a dot.
is_fixed_zero(::AbstractArray, ::Int) = false

centred_dot(width::Int) = " "^max(cld(width, 2) - 1, 0) * "⋅" * " "^(width ÷ 2)

function grid_cell(io::IO, @nospecialize(a::AbstractArray), i::Int)
    is_unassigned(a, i) && return Cell("#undef", 3, 3)
    x = element_at(a, i)
    brief = shown(io, x)
    left = left_width(io, x, brief)::Int
    full = x isa AbstractArray && !isempty(x) ? brief : repr(PlainText(), x; context=io)::String
    if is_fixed_zero(a, i)::Bool
        full = seldom(centred_dot, textwidth(brief))::String
    end
    return Cell(occursin('\n', full) ? brief : full, left, textwidth(brief) - left)
end

function grid_column(io::IO, @nospecialize(a::AbstractArray), offset::Int, rows::Vector{Int})
    cells = Cell[]
    left = right = 0
    for row in rows
        cell = grid_cell(io, a, offset + row)
        left, right = max(left, cell.left), max(right, cell.right)
        push!(cells, cell)
    end
    return GridColumn(cells, left, right)
end

# The first of `columns` that fit in `room` with their separators, and at least one.
function fitting_columns(column_at, columns, room::Int)
    kept = GridColumn[]
    for j in columns
        column = column_at(j)
        room -= column.left + column.right + 2
        room <= 0 && !isempty(kept) && break
        push!(kept, column)
    end
    return kept
end

total_width(columns::Vector{GridColumn}) = sum(c -> c.left + c.right + 2, columns; init=0)

function print_cells(io::IO, columns::Vector{GridColumn}, row::Int, ends_line::Bool)
    for j in 1:length(columns)
        column = columns[j]
        cell = column.cells[row]
        print(io, j > 1 ? "  " : "", ' '^(column.left - cell.left), cell.text)
        ends_line && j == length(columns) || print(io, ' '^(column.right - cell.right))
    end
    return nothing
end

function print_vertical_dots(io::IO, columns::Vector{GridColumn}, first::Int, ends_line::Bool)
    for (j, column) in enumerate(columns)
        j > 1 && print(io, "  ")
        width = column.left + column.right
        if (first + j - 2) % ELLIPSIS_PERIOD == 0
            dots = lpad("⋮", column.left)
            print(io, ends_line && j == length(columns) ? dots : rpad(dots, width))
        else
            print(io, ' '^width)
        end
    end
    return nothing
end

# Shares the width between the first columns and the last.
function cut_columns!(leading, trailing, column_at, columns::Int, width::Int)
    append!(trailing, reverse!(fitting_columns(column_at, columns:-1:2, (width - 4) ÷ 2 + 1)))
    room = width - total_width(trailing) - 3
    return copy!(leading, fitting_columns(column_at, 1:columns-length(trailing), room))
end

function print_grid(io::IO, @nospecialize(a::AbstractArray), offset::Int, rows::Int, columns::Int)
    height = available_rows(io)
    gap = rows > height ? height ÷ 2 : -1
    visible = Int[row for row in 1:rows if gap < 0 || row <= gap || row > rows - (height - 1) ÷ 2]
    column_at = j -> grid_column(io, a, offset + (j - 1) * rows, visible)
    width = is_limited(io) ? seldom(displaysize, io)[2]::Int - 1 : typemax(Int)
    leading = fitting_columns(column_at, 1:columns, width + 2)
    trailing = GridColumn[]
    length(leading) < columns && seldom(cut_columns!, leading, trailing, column_at, columns, width)
    whole = isempty(trailing)
    for row in 1:length(visible)
        print(io, row > 1 ? "\n " : " ")
        print_cells(io, leading, row, whole)
        whole || print(io, (visible[row] - 1) % ELLIPSIS_PERIOD == 0 ? "  …  " : "     ")
        print_cells(io, trailing, row, true)
        row == gap || continue
        print(io, "\n ")
        seldom(print_vertical_dots, io, leading, 1, whole)
        whole || print(io, "  ⋱  ")
        seldom(print_vertical_dots, io, trailing, columns - length(trailing) + 1, true)
    end
    return nothing
end
