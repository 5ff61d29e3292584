# Runs pieces of source from standard input, each ended by a zero byte, and ends each one's output
# with a zero byte too.
while !eof(stdin)
    source = readuntil(stdin, '\0')
    try
        include_string(Main, source)
    catch
        println("uncaught")
    end
    print('\0')
    flush(stdout)
end
