# Folding shows that a statement always throws, and it keeps its catch edge.
try
    for i in 1:3
        try
            (Int8(1) >= ((i != 3) ? Int8(-89) : Int8(127))) && continue
        finally
            (i == 2) && throw(Oops(Int(1)))
        end
    end
catch e
    note(e)
end
