# `@threads`, with its locks and atomics. A loop that takes a lock runs on one thread.

"The exceptions of the tasks that failed in a threaded loop."
struct CompositeException <: Exception
    exceptions::Vector{Any}
end
CompositeException() = CompositeException(Any[])

length(e::CompositeException) = length(e.exceptions)
isempty(e::CompositeException) = isempty(e.exceptions)
iterate(e::CompositeException, state...) = iterate(e.exceptions, state...)
push!(e::CompositeException, exception) = push!(e.exceptions, exception)
function showerror(io::IO, e::CompositeException)
    isempty(e) && return print(io, "CompositeException()\n")
    showerror(io, e.exceptions[1])
    return length(e) == 1 ? nothing : print(io, "\n\n...and ", length(e) - 1, " more.\n")
end

# What is left of a part of a threaded loop that threw.
struct FailedTask
    exception::Any
    result::Any
end

"A part of a threaded loop threw `task.exception`."
struct TaskFailedException <: Exception
    task::FailedTask
end

function showerror(io::IO, e::TaskFailedException)
    print(io, "TaskFailedException\n\n    nested task error: ")
    return showerror(io, e.task.exception)
end

abstract type AbstractLock end

"A lock that its holder may take again."
mutable struct ReentrantLock <: AbstractLock
    depth::Int
    ReentrantLock() = new(0)
end

"Whether a lock is held."
islocked(l::AbstractLock) = l.depth > 0

"Takes a lock if that needs no waiting, and tells whether it did."
trylock(l::AbstractLock) = (l isa ReentrantLock || !islocked(l)) && (l.depth += 1; true)

"Takes a lock. With `f`, holds it during the call `f()`."
lock(l::AbstractLock) = trylock(l) ? nothing : error("deadlock: the lock is held by this thread")
function lock(f, l::AbstractLock)
    lock(l)
    try
        return f()
    finally
        unlock(l)
    end
end

"Gives up a lock."
function unlock(l::AbstractLock)
    islocked(l) || error("unlock count must match lock count")
    l.depth -= 1
    return nothing
end

module Threads

export @threads, Atomic, SpinLock, atomic_add!, atomic_and!, atomic_cas!, atomic_fence,
    atomic_max!, atomic_min!, atomic_nand!, atomic_or!, atomic_sub!, atomic_xchg!, atomic_xor!,
    nthreads, threadid

"The number of threads that run the program."
nthreads() = Native.thread_count()
nthreads(pool::Symbol) = pool === :interactive ? 0 : nthreads()

"The number of the running thread, from 1."
threadid() = Native.thread_number()

"The greatest number that `threadid` gives."
maxthreadid() = nthreads()

# The items of one thread. It keeps the index of the current one in `positions[slot]`, so that a
# part that a worker gives up can go on from there.
struct Part{T}
    items::T
    positions::Vector{Int}
    slot::Int
    stop::Int
end

@inline function Base.iterate(part::Part, i::Int = part.positions[part.slot])
    i > part.stop && return nothing
    part.positions[part.slot] = i
    return (part.items[i], i + 1)
end

# How far apart the slots lie, which keeps each in cache lines of its own.
const SLOT_SPACING = 16

# Calls `loop` on parts of `items` that together cover it.
function run_in_parts(loop, items)
    nthreads() == 1 && return finish_parts(_ -> loop(items), 1)
    share, extra = divrem(length(items), nthreads())
    start(k) = firstindex(items) + (k - 1) * share + min(k - 1, extra)
    positions = zeros(Int, SLOT_SPACING * nthreads())
    for k in 1:nthreads()
        positions[SLOT_SPACING*k] = start(k)
    end
    function run_part(k)
        loop(Part(items, positions, SLOT_SPACING * k, start(k + 1) - 1))
        positions[SLOT_SPACING*k] = start(k + 1)
        return nothing
    end
    reason = Native.run_in_parallel(run_part)
    isempty(reason) || println(stderr, "Note: a `@threads` loop runs in order, because $reason.")
    return finish_parts(run_part, nthreads())
end

function finish_parts(run_part, count::Int)
    failures = Any[]
    for k in 1:count
        try
            run_part(k)
        catch exception
            push!(failures, TaskFailedException(FailedTask(exception, exception)))
        end
    end
    isempty(failures) || throw(CompositeException(failures))
    return nothing
end

"A lock that is waited for without sleeping, and that its holder must not take again."
mutable struct SpinLock <: AbstractLock
    depth::Int
    SpinLock() = new(0)
end

"A number that threads can update safely, read as `a[]`."
mutable struct Atomic{T<:Union{MachineInteger,IEEEFloat}}
    value::T
    Atomic{T}(value = zero(T)) where {T} = new{T}(value)
end
Atomic() = Atomic{Int}()

Base.getindex(a::Atomic) = Ops.atomic_load(a, 1, :acquire, :system)
function Base.setindex!(a::Atomic{T}, value) where {T}
    Ops.atomic_store!(a, 1, convert(T, value), :release, :system)
    return value
end
Base.eltype(::Atomic{T}) where {T} = T

@inline function update!(op, a::Atomic{T}, x::T) where {T}
    while true
        old = a[]
        atomic_cas!(a, old, op(old, x)) === old && return old
    end
end

"Adds `x` to an `Atomic`, and gives its old value."
atomic_add!(a::Atomic{T}, x::T) where {T} = update!(+, a, x)
function atomic_add!(a::Atomic{T}, x::T) where {T<:BitInteger}
    return Ops.atomic_modify!(a, 1, x, :add, :acquire_release, :system)
end
"Subtracts `x` from an `Atomic`, and gives its old value."
atomic_sub!(a::Atomic{T}, x::T) where {T} = update!(-, a, x)
"Raises an `Atomic` to at least `x`, and gives its old value."
atomic_max!(a::Atomic{T}, x::T) where {T} = update!(max, a, x)
"Lowers an `Atomic` to at most `x`, and gives its old value."
atomic_min!(a::Atomic{T}, x::T) where {T} = update!(min, a, x)
"Combines an `Atomic` with `x` by `&`, and gives its old value."
atomic_and!(a::Atomic{T}, x::T) where {T} = update!(&, a, x)
"Combines an `Atomic` with `x` by `|`, and gives its old value."
atomic_or!(a::Atomic{T}, x::T) where {T} = update!(|, a, x)
"Combines an `Atomic` with `x` by `xor`, and gives its old value."
atomic_xor!(a::Atomic{T}, x::T) where {T} = update!(xor, a, x)
"Combines an `Atomic` with `x` by `nand`, and gives its old value."
atomic_nand!(a::Atomic{T}, x::T) where {T} = update!(nand, a, x)
"Sets an `Atomic` to `x`, and gives its old value."
atomic_xchg!(a::Atomic{T}, x::T) where {T} = update!((_, new) -> new, a, x)
"Sets an `Atomic` to `x` if it holds `expected`, and gives its old value."
function atomic_cas!(a::Atomic{T}, expected::T, x::T) where {T}
    return Ops.atomic_replace!(a, 1, expected, x, :acquire, :acquire_release, :system)[1]
end
"Orders the memory accesses before it ahead of those after it."
atomic_fence() = Ops.fence(:sequentially_consistent, :system)

end
