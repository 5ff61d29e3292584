using Test

function luhn(input::AbstractString)::Bool
    s = replace(input, " " => "")
    (length(s) <= 1 || !all(isdigit, s)) && return false
    d = parse.(Int, reverse(collect(s)))
    d[2:2:end] .*= 2
    d[d.>9] .-= 9
    return sum(d) % 10 == 0
end

struct ISBN <: AbstractString
    digits::String
    function ISBN(s::AbstractString)
        t = filter(!=('-'), s)
        occursin(r"^\d{9}[\dX]$", t) || throw(DomainError(s, "malformed ISBN"))
        total = sum(i * (c == 'X' ? 10 : parse(Int, c)) for (i, c) in zip(10:-1:1, t))
        iszero(total % 11) || throw(DomainError(s, "wrong check digit"))
        new(t)
    end
end
Base.ncodeunits(i::ISBN) = ncodeunits(i.digits)
Base.codeunit(::ISBN) = UInt8
Base.codeunit(i::ISBN, n::Integer) = codeunit(i.digits, n)
Base.isvalid(i::ISBN, n::Integer) = isvalid(i.digits, n)
Base.iterate(i::ISBN, n::Integer=1) = iterate(i.digits, n)

function Base.isvalid(::Type{ISBN}, s::AbstractString)
    try
        ISBN(s)
    catch err
        err isa DomainError || rethrow()
        return false
    end
    true
end

function clean(phone_number)
    m = match(r"^1?([2-9]\d{2})([2-9]\d{2})(\d{4})$", replace(phone_number, r"[\s().+-]" => ""))
    isnothing(m) ? nothing : join(m.captures)
end

function iban_ok(iban)
    moved = (s = replace(iban, ' ' => ""); s[5:end] * s[1:4])
    parse(BigInt, join(parse(Int, c, base=36) for c in moved)) % 97 == 1
end

@testset "luhn: $number" for (number, valid) in ["059" => true, "055 444 286" => false,
                                                 " 0" => false, "055# 444\$ 285" => false]
    @test luhn(number) == valid
end
@testset "isbn" begin
    @test isvalid(ISBN, "3-598-21507-X")
    @test !isvalid(ISBN, "3-598-21508-9")
    @test_throws DomainError ISBN("")
    @test ISBN("3-598-21508-8") == ISBN("3598215088") == "3598215088"
    @test length(ISBN("3598215088")) == 10 && endswith(ISBN("359821507X"), 'X')
end
@testset "phone and bank" begin
    @test clean("+1 (223) 456-7890") == "2234567890"
    @test clean("(023) 456-7890") === nothing
    @test iban_ok("GB82 WEST 1234 5698 7654 32")
end
isbn = ISBN("3-598-21508-8")
println(isbn, " ", repr(isbn), " ", isbn[2:4], " ", split(isbn, '2'))
