# Prints results with their types, and the types of the errors that functions throw.

function report(@nospecialize(results...))
    for result in results
        println(repr(result), " :: ", typeof(result))
    end
end

report_result(@nospecialize(f)) = report(f())

function report_errors(@nospecialize(functions...))
    for f in functions
        try
            report(f())
        catch exception
            println("throws ", typeof(exception))
        end
    end
end
