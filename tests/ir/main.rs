//! IRCode as a product: its text, its closures, its pipelines and the views of each phase.

mod fast_math;
mod files;
mod front_ends;
mod optimizations;
mod slots;
