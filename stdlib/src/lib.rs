//! Philia's Base library.

pub mod image;
