# Programs run on one thread: `@threads` takes its iterations in order.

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
nthreads() = 1
nthreads(pool::Symbol) = pool === :interactive ? 0 : 1

"The number of the running thread, from 1."
threadid() = 1

"The greatest number that `threadid` gives."
maxthreadid() = 1

# Calls `loop` on parts of `items` that together cover it.
function run_in_parts(loop, items)
    try
        loop(items)
    catch exception
        throw(CompositeException(Any[TaskFailedException(FailedTask(exception, exception))]))
    end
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

Base.getindex(a::Atomic) = a.value
Base.setindex!(a::Atomic, value) = a.value = value
Base.eltype(::Atomic{T}) where {T} = T

function update!(op, a::Atomic{T}, x::T) where {T}
    old = a.value
    a.value = op(old, x)
    return old
end

"Adds `x` to an `Atomic`, and gives its old value."
atomic_add!(a::Atomic{T}, x::T) where {T} = update!(+, a, x)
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
    return update!((old, new) -> old === expected ? new : old, a, x)
end
"Orders the memory accesses before it ahead of those after it."
atomic_fence() = nothing

end
