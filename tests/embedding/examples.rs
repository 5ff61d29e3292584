//! The example hosts.

#[expect(dead_code, reason = "it has a `main`")]
#[path = "../../examples/formula_column.rs"]
mod formula_column;
#[expect(dead_code, reason = "it has a `main`")]
#[path = "../../examples/plugins.rs"]
mod plugins;
#[expect(dead_code, reason = "it has a `main`")]
#[path = "../../examples/simulation.rs"]
mod simulation;

use std::time::Duration;

use philia::ErrorKind;

use crate::{Outcome, assert_fails, scratch_file};

#[test]
fn the_simulation_follows_its_rule() -> Result<(), Box<dyn std::error::Error>> {
    let rule = |text| scratch_file("rule.jl", text);
    let mut simulation =
        simulation::Simulation::new(rule(include_str!("../../examples/springs.jl")))?;
    (0..10).try_for_each(|_| simulation.advance())?;
    // The bump has parted into two of half its height, which travel one bead a unit of time.
    assert!([10, 30].iter().all(|&at| (simulation.positions[at] - 0.5).abs() < 0.05));
    assert!(!simulation.reload()?);

    rule("step!(positions, _, masses, _) = positions .= masses");
    assert!(simulation.reload()?);
    rule("step!(");
    assert!(simulation.reload().is_err());
    simulation.advance()?;
    assert_eq!(simulation.picture(), "█".repeat(64));
    Ok(())
}

#[test]
fn the_formula_column_has_every_row() -> Outcome {
    let rows = formula_column::table(1_000_000);
    let column = formula_column::column("price * quantity - discount", &rows)?;
    assert!(column.into_iter().eq(rows.iter().map(|row| row.0 * row.1 as f64 - row.2)));
    assert_fails(formula_column::column("prize", &rows), ErrorKind::Exception, "`prize`");
    Ok(())
}

#[test]
fn only_the_plug_ins_that_finish_count() {
    let mut document = plugins::Document::sample();
    let outcomes = plugins::SAMPLES.map(|(name, source)| {
        let time = Duration::from_millis(if name == "endless" { 100 } else { 100_000 });
        let (edited, output) =
            plugins::run(source, &document, time).map_err(|error| error.kind())?;
        document = edited;
        Ok(output)
    });
    let threw = || Err(ErrorKind::Exception);
    let expected = [
        Ok(String::new()),
        Err(ErrorKind::TimeLimit),
        Err(ErrorKind::MemoryLimit),
        threw(),
        threw(),
        Err(ErrorKind::Exit(3)),
        threw(),
        Ok("counted 7\n".into()),
    ];
    assert_eq!(outcomes, expected);
    assert_eq!((document.title.as_str(), document.lines[2].as_str()), ("A Safe Host", "(7 words)"));
}
