using Test

bottles(n) = "$(n == 0 ? "no more" : n) bottle$("s"^(n != 1)) of beer"
verse(n) = """
    $(uppercasefirst(bottles(n))) on the wall, $(bottles(n)).
    $(n > 0 ? "Take $(n == 1 ? "it" : "one") down and pass it around" : "Buy some more"), \
    $(bottles(mod(n - 1, 100))) on the wall.
    """

function diamond(letter::Char)
    n = letter - 'A'
    half = [join(abs(j) == i ? 'A' + i : '·' for j in -n:n) for i in 0:n]
    vcat(half, half[end-1:-1:1])
end

function raindrops(number)
    sounds = ["Pl$(v)ng" for (d, v) in zip(3:2:7, "iao") if number % d == 0]
    isempty(sounds) ? "$number" : *(sounds...)
end

function annotate(field)
    isempty(field) && return field
    mines = permutedims(hcat(collect.(field)...)) .== '*'
    rows, cols = size(mines)
    map(1:rows) do r
        map(1:cols) do c
            n = sum(mines[max(r - 1, 1):min(r + 1, end), max(c - 1, 1):min(c + 1, end)])
            mines[r, c] ? '*' : n > 0 ? '0' + n : ' '
        end |> String
    end
end

function transpose_strings(lines)
    width = maximum(length, lines, init=0)
    [rstrip(join(get(line, i, ' ') for line in lines)) for i = 1:width]
end

function wrap(text, width)
    lines = [""]
    for word in split(text)
        textwidth(lines[end]) + textwidth(word) < width || push!(lines, "")
        lines[end] *= (isempty(lines[end]) ? "" : " ") * word
    end
    lines
end

@testset "text" begin
    @test count('\n', join(verse.(99:-1:0), "\n")) == 299
    @test diamond('A') == ["A"]
    @test raindrops.((1, 21, 105)) == ("1", "PlingPlong", "PlingPlangPlong")
    @test annotate([" * ", "  *"]) == ["1*2", "12*"]
    @test annotate([]) == []
    @test transpose_strings(["AB", "DEF"]) == ["AD", "BE", " F"]
    @test transpose_strings([]) == []
end
print(verse(1), verse(0))
foreach(println, diamond('C'))
println(join(wrap("In olden times when wishing still helped one, there lived a king", 24), "|\n"))
