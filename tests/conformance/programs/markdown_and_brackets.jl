using Test

const INLINE = [r"__(.+?)__" => s"<strong>\1</strong>", r"_(.+?)_" => s"<em>\1</em>"]
tag(name, body) = "<$name>$body</$name>"

function markdown(text)
    html = map(split(text, '\n')) do line
        line = foldl(replace, INLINE; init=line)
        if (m = match(r"^(#{1,6}) (.*)", line)) ≢ nothing
            tag("h$(length(m[1]))", m[2])
        elseif startswith(line, "* ")
            tag(:li, chopprefix(line, "* "))
        else
            tag('p', line)
        end
    end
    replace(join(html), r"(<li>.*</li>)" => items -> tag("ul", items))
end

function matching_brackets(s)
    closers = Dict(["()", "[]", "{}"])
    pending = Char[]
    for c in s
        c in keys(closers) && push!(pending, closers[c])
        c in values(closers) && (isempty(pending) || pop!(pending) != c) && return false
    end
    isempty(pending)
end

function csv_fields(line::String)
    fields, field, quoted = String[], IOBuffer(), false
    chars = Iterators.Stateful(line)
    for c in chars
        if c == '"'
            quoted && peek(chars) == '"' ? write(field, popfirst!(chars)) : (quoted ⊻= true)
        elseif c == ',' && !quoted
            push!(fields, String(take!(field)))
        else
            print(field, c)
        end
    end
    [fields; String(take!(field))]
end

snake_case(s) = lowercase(replace(s, r"(?<=[a-z])(?=[A-Z])|[\s-]+" => '_'))
camel_case(s) = lowercasefirst(join(uppercasefirst.(split(s, ('_', '-', ' ')))))

@testset "markup" begin
    @test markdown("# Head\n* __a__\n* _b_\nend") ==
          "<h1>Head</h1><ul><li><strong>a</strong></li><li><em>b</em></li></ul><p>end</p>"
    @test matching_brackets(raw"\left(\begin{array}{cc} x^{2} \end{array}\right)")
    @test !matching_brackets("{[)][]}")
    @test csv_fields("a,\"b,\"\"é\"\"\",") == ["a", "b,\"é\"", ""]
    @test snake_case("parseHTML page-one") == "parse_html_page_one"
    @test camel_case("Über_long name") == "überLongName"
end
