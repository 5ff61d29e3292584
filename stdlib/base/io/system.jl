# The machine that the program runs on, and its collector.

"Facts about the operating system and the processor."
module Sys

const WORD_SIZE = 64
const KERNEL = Native.operating_system() == "macos" ? :Darwin :
               Symbol(uppercasefirst(Native.operating_system()))

isunix() = true
iswindows() = false
islinux() = KERNEL === :Linux
isapple() = KERNEL === :Darwin

end

"Control of the garbage collector."
module GC

"Collects garbage now."
gc(full::Bool=true) = Native.collect_garbage()

end
