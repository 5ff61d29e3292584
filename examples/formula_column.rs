//! A column of a table that a user defines by a formula, computed for a million rows on all cores.
//!
//! `cargo run --release --example formula_column -- 'price * quantity * (1 - discount)'`

use std::process::ExitCode;
use std::time::{Duration, Instant};

use philia::{Engine, Function};
use rayon::prelude::*;

const COLUMNS: [&str; 3] = ["price", "quantity", "discount"];
const DEFAULT_FORMULA: &str = "price * quantity * (quantity >= 10 ? 1 - discount : 1)";

pub type Row = (f64, i64, f64);

pub fn table(rows: i64) -> Vec<Row> {
    (0..rows).map(|at| ((at % 400) as f64 / 4.0, 1 + at % 17, (at % 5) as f64 / 20.0)).collect()
}

fn compile(formula: &str) -> Result<(Engine, Function<Row, f64>), philia::Error> {
    let limits = Engine::builder().time_limit(Duration::from_secs(10)).memory_limit(64 << 20);
    let mut engine = limits.build();
    let function = engine.formula(formula, &COLUMNS)?;
    Ok((engine, function))
}

/// One thread uses an engine at a time, so each share of the rows gets its own.
pub fn column(formula: &str, rows: &[Row]) -> Result<Vec<f64>, philia::Error> {
    // A misspelt name is reported once, before any row is touched.
    compile(formula)?;
    let share = rows.len().div_ceil(rayon::current_num_threads()).max(1);
    let mut column = vec![0.0; rows.len()];
    column.par_chunks_mut(share).zip(rows.par_chunks(share)).try_for_each(|(cells, rows)| {
        let (mut engine, function) = compile(formula)?;
        for (cell, &row) in cells.iter_mut().zip(rows) {
            *cell = function.call(&mut engine, row)?;
        }
        Ok::<(), philia::Error>(())
    })?;
    Ok(column)
}

fn main() -> ExitCode {
    let formula = std::env::args().nth(1).unwrap_or(DEFAULT_FORMULA.into());
    let rows = table(1_000_000);
    let start = Instant::now();
    match column(&formula, &rows) {
        Ok(column) => {
            let (taken, threads) = (start.elapsed(), rayon::current_num_threads());
            println!("{} rows on {threads} threads in {taken:.1?}", column.len());
            println!("sum = {}", column.iter().sum::<f64>());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
