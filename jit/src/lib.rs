//! Philia's code generator, runtime and reference interpreter.

mod machine;
mod x64;
