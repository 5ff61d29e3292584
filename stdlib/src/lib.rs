//! Philia's Base library.
