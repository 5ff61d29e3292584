//! Philia's types, SSA form, inference and optimiser.
