# Programs run on one thread: `@threads` takes its iterations in order.

module Threads

export nthreads, threadid

"The number of threads that run the program."
nthreads() = 1
nthreads(pool::Symbol) = pool === :interactive ? 0 : 1

"The number of the running thread, from 1."
threadid() = 1

"The greatest number that `threadid` gives."
maxthreadid() = 1

end
