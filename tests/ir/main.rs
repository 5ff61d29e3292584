//! IRCode as a product: its text, its closures, its pipelines and the views of each phase.

mod files;
