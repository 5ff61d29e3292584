//! A pass that traces a function and everything that it calls.
//!
//! An overlay runs the pass on each method that the closure reaches, directly or by dynamic
//! dispatch, and can put other functions in the place of some. The program itself is unchanged.

use std::error::Error;
use std::sync::{Arc, Mutex};

use philia::ir::{
    Block, Const, Host, IRCode, Operand, Overlay, Pass, PassError, Pipeline, Terminator,
};
use philia::{ClosureOptions, Engine, Value};

pub const SOURCE: &str = "
    struct Circle radius::Float64 end
    struct Square side::Float64 end
    squared(x) = x * x
    area(shape::Circle) = 3 * squared(shape.radius)
    area(shape::Square) = squared(shape.side)
    total(size) = sum(area, Any[Circle(size), Square(size)])
    doubled(x) = 2x";

/// Has the functions of these names call `enter` with their name, and `leave` with their result.
struct Trace {
    names: &'static [&'static str],
    enter: Const,
    leave: Const,
}

impl Pass for Trace {
    fn name(&self) -> &str {
        "trace"
    }

    fn run(&self, host: &dyn Host, code: &mut IRCode) -> Result<(), PassError> {
        let name = host.store().symbol_text(code.name);
        if !self.names.contains(&name) {
            return Ok(());
        }
        let name = Operand::Const(host.store().string(name.as_bytes()));
        let mut builder = code.builder(host.store());
        match builder.statements_in(Block::ENTRY)?.first() {
            Some(&first) => builder.position_before(first)?,
            None => builder.position_at_end(Block::ENTRY)?,
        }
        builder.call(self.enter, &[name])?;
        for block in builder.block_ids() {
            if let &Terminator::Return(result) = builder.terminator(block)? {
                builder.position_at_end(block)?;
                builder.call(self.leave, &[result])?;
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Log {
    depth: usize,
    lines: Vec<String>,
}

impl Log {
    fn note(&mut self, text: &str) {
        self.lines.push("  ".repeat(self.depth) + text);
    }
}

/// The calls that `total(size)` makes, with `squared` overridden by `replacement`.
pub fn trace(size: f64, replacement: Option<&str>) -> Result<Vec<String>, Box<dyn Error>> {
    let (mut engine, log) = (Engine::new(), Arc::new(Mutex::new(Log::default())));
    engine.run(SOURCE)?;
    let [entering, leaving] = [log.clone(), log.clone()];
    engine.register_fn("enter", move |name: &str| {
        let mut log = entering.lock().unwrap();
        log.note(name);
        log.depth += 1;
    });
    engine.register_fn("leave", move |result: f64| {
        let mut log = leaving.lock().unwrap();
        log.depth -= 1;
        log.note(&format!("= {result}"));
    });

    let mut function = |name| engine.global::<Value>(name).and_then(|it| engine.ir_constant(it));
    let names = &["total", "area", "squared", "doubled"];
    let pass = Trace { names, enter: function("enter")?, leave: function("leave")? };
    let mut overlay = Overlay::default().pass(pass);
    if let Some(replacement) = replacement {
        overlay = overlay.overriding(function("squared")?, function(replacement)?);
    }

    // Lowered code still makes every call, since nothing has been inlined.
    let lowered = engine.code_ircode_with::<(f64,)>("total", &Pipeline::default())?;
    let options = ClosureOptions::default().overlay(overlay);
    let traced = engine.opaque_closure_with::<(f64,), f64>(lowered, &options)?;
    traced.call(&mut engine, (size,))?;
    // This call is not traced.
    engine.call::<f64>("total", (size,))?;
    Ok(std::mem::take(&mut log.lock().unwrap().lines))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{}\n", trace(3.0, None)?.join("\n"));
    println!("{}", trace(3.0, Some("doubled"))?.join("\n"));
    Ok(())
}
