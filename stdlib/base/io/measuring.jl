# What the macros that measure time and memory call.

seconds_since(start::UInt64) = Float64(time_ns() - start) / 1e9

# The differences between two readings of `Native.meters`.
function measurement(@nospecialize(start), @nospecialize(stop))
    change(position) = (Ops.getfield(stop, position)::Int) - (Ops.getfield(start, position)::Int)
    return (time=change(1) / 1e9, compile_time=change(2) / 1e9, count=change(3), bytes=change(4))
end

function timed(value, @nospecialize(start), @nospecialize(stop))
    (; time, bytes, compile_time) = measurement(start, stop)
    return (; value, time, bytes, compile_time)
end

function scaled_text(amount::Int, step::Int, units::Tuple, digits::Int)
    amount < step && return string(amount, Ops.getfield(units, 1))
    scaled, unit = Float64(amount), 1
    while scaled >= step && unit < nfields(units)
        scaled, unit = scaled / step, unit + 1
    end
    return string(Native.fixed_text(scaled, digits), Ops.getfield(units, unit))
end

function report_time(@nospecialize(label), @nospecialize(start), @nospecialize(stop))
    (; time, compile_time, count, bytes) = measurement(start, stop)
    seconds, notes = Native.fixed_text(time, 6), ""
    if count > 0
        notes = scaled_text(count, 1000, ("", " k", " M", " G"), 2)
        notes *= count == 1 ? " allocation: " : " allocations: "
        notes *= scaled_text(bytes, 1024, (" bytes", " KiB", " MiB", " GiB"), 3)
    end
    if compile_time > 0
        share = Native.fixed_text(100 * compile_time / time, 2)
        notes *= string(count > 0 ? ", " : "", share, "% compilation time")
    end
    print(label === nothing ? lpad(seconds, 10) : "$label: $seconds", " seconds")
    return println(notes == "" ? "" : " ($notes)")
end
