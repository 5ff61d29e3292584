//! Rust values that scripts hold.

use std::sync::Arc;

use philia::{Context, Engine, ErrorKind, Value};

use crate::{Outcome, assert_computes, assert_fails};

#[derive(Clone, Debug, PartialEq)]
struct Point {
    x: f64,
    y: f64,
}
philia::host_type!(Point);

/// Its `Arc` counts how many there are.
struct Token(#[expect(dead_code, reason = "it is only dropped")] Arc<()>);
philia::host_type!(Token);

struct Bomb;
philia::host_type!(Bomb);

impl Drop for Bomb {
    fn drop(&mut self) {
        std::panic::resume_unwind(Box::new(()));
    }
}

fn engine_with_points() -> Engine {
    let mut engine = Engine::new();
    engine
        .register_type::<Point>()
        .constructor(|x: f64, y: f64| Point { x, y })
        .method("+", |a: &Point, b: &Point| Point { x: a.x + b.x, y: a.y + b.y })
        .method("abs", |it: &Point| it.x.hypot(it.y))
        .method("assign!", |to: &mut Point, from: &Point| *to = from.clone())
        .method("visit!", |context: &mut Context, _: &mut Point, f: Value| {
            f.call::<()>(context, ())
        })
        .property("x", |it| it.x)
        .property("y", |it| it.y)
        .setter("x", |it, x: f64| (!x.is_nan()).then(|| it.x = x).ok_or("not a number"));
    engine
}

#[test]
fn a_type_has_methods_and_properties() -> Outcome {
    let mut engine = engine_with_points();
    engine.run("p = Point(1, 4) + Point(1, 0); p.x += 1; twice(p::Point) = p + p")?;
    assert_eq!(engine.eval::<(f64, i64)>("(abs(p), abs(-1) + 1)")?, (5.0, 2));
    assert_eq!(engine.eval::<Point>("sum([p, twice(p)])")?, Point { x: 9.0, y: 12.0 });
    assert_eq!(engine.eval::<Vec<String>>("propertynames(p)")?, ["x", "y"]);
    assert!(engine.eval::<String>("repr(p)")?.contains("Point"));
    assert_fails(engine.run("p.z"), ErrorKind::Exception, "z");
    assert_fails(engine.run("p.y = 1"), ErrorKind::Exception, "y");
    assert_fails(engine.run("p.x = NaN"), ErrorKind::Exception, "not a number");
    assert!(engine.eval::<bool>("try deepcopy(p).x == 3 catch; true end")?);

    let p: Value = engine.global("p")?;
    p.borrow_mut(&mut engine, |it: &mut Point| it.y = 0.0)?;
    assert_eq!(engine.eval::<f64>("abs(p)")?, 3.0);
    assert_fails(p.borrow(&mut engine, |_: &Token| ()), ErrorKind::Conversion, "Token");
    Ok(())
}

#[test]
fn properties_are_inferred_and_unboxed() -> Outcome {
    let mut engine = engine_with_points();
    engine
        .run("walk!(p) = @allocated for _ in 1:100; p.x += p.y end; p = Point(0, 1); walk!(p)")?;
    assert_eq!(engine.eval::<(i64, f64)>("(walk!(p), p.x)")?, (0, 200.0));
    assert_fails(
        engine.formula::<(Point,), String>("p.x", &["p"]),
        ErrorKind::Conversion,
        "Float64",
    );
    Ok(())
}

#[test]
fn a_mutable_borrow_is_exclusive() -> Outcome {
    let mut engine = engine_with_points();
    engine.run("p = Point(1, 2)")?;
    assert_fails(engine.run("assign!(p, p)"), ErrorKind::Exception, "already borrowed");
    assert_fails(engine.run("visit!(p, () -> p.x)"), ErrorKind::Exception, "already borrowed");
    assert_eq!(engine.eval::<f64>("assign!(p, Point(5, 6)); p.x")?, 5.0);
    Ok(())
}

#[test]
fn values_are_dropped_when_collected_or_with_the_engine() -> Outcome {
    let (mut engine, count) = (Engine::new(), Arc::new(()));
    let (alive, weak) = (|| Arc::strong_count(&count) - 1, Arc::downgrade(&count));
    engine.register_type::<Token>().constructor(move || weak.upgrade().map(Token));
    engine.run("kept = [Token() for _ in 1:100]; for _ in 1:100_000; Token() end")?;
    assert!(alive() < 50_000, "{}", alive());
    engine.collect_garbage()?;
    // A stale word on the stack may hold on to a few.
    assert!((100..105).contains(&alive()), "{}", alive());
    let held: Value = engine.eval("kept[1]")?;
    drop(engine);
    assert_eq!(alive(), 0);
    drop(held);
    Ok(())
}

#[test]
fn a_drop_that_panics_harms_nothing() -> Outcome {
    let mut engine = Engine::new();
    engine.register_type::<Bomb>().constructor(|| Bomb);
    engine.run("for _ in 1:10; Bomb() end; GC.gc()")?;
    engine.collect_garbage()?;
    assert_computes(&mut engine);
    Ok(())
}
