//! Philia: a small subset of Julia, compiled through typed SSA to machine code.
