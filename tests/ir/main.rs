//! IRCode as a product: its text, its closures, its pipelines and the views of each phase.

mod docs;
mod examples;
mod fast_math;
mod files;
mod hosts;
mod optimizations;
mod round_trips;
mod scripts;
mod slots;
#[path = "../support/mod.rs"]
mod support;

/// What the binary prints, which must succeed.
#[track_caller]
fn printed(arguments: &[&str]) -> String {
    let run = support::run(support::philia().args(arguments), "");
    assert_eq!(run.status, Some(0), "{arguments:?}\n{}{}", run.stdout, run.stderr);
    run.stdout
}
