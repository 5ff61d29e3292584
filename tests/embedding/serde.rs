//! Conversions by `Serialize` and `Deserialize`.

use std::collections::BTreeMap;

use philia::{Engine, ErrorKind, Serde};
use serde::{Deserialize, Serialize};

use crate::{Outcome, assert_fails, engine_with};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(f64),
    Line(i64, i64),
    Square { side: f32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Layer(u8);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Drawing {
    name: String,
    layer: Option<Layer>,
    shapes: Vec<Shape>,
    notes: BTreeMap<String, (char, bool)>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Tree {
    Leaf(i64),
    Branches(Vec<Tree>),
}

#[test]
fn data_goes_both_ways() -> Outcome {
    let drawing = Drawing {
        name: "plan".into(),
        layer: Some(Layer(2)),
        shapes: vec![
            Shape::Dot,
            Shape::Circle(1.5),
            Shape::Line(1, 2),
            Shape::Square { side: 3.0 },
        ],
        notes: [("n".into(), ('x', true))].into(),
    };
    let mut engine = Engine::new();
    engine.set_global("drawing", Serde(&drawing))?;
    engine.run(
        r#"@assert drawing.name == "plan" && drawing.layer === 0x02
        @assert drawing.shapes[1] === :Dot && drawing.shapes[2] === (:Circle => 1.5)
        @assert drawing.shapes[3].second === (1, 2) && drawing.shapes[4].second.side === 3f0
        @assert drawing.notes isa Dict{String,Tuple{Char,Bool}}"#,
    )?;
    assert_eq!(engine.global::<Serde<Drawing>>("drawing")?.0, drawing);
    engine.register_fn("count_shapes", |Serde(drawing): Serde<Drawing>| drawing.shapes.len());
    assert_eq!(engine.eval::<i64>("count_shapes(drawing)")?, 4);
    Ok(())
}

#[test]
fn structs_dictionaries_and_enums_are_read() -> Outcome {
    let mut engine = engine_with("@enum Kind Dot; struct Sketch; name; shapes; other; end");
    let shapes = vec![Shape::Dot, Shape::Dot, Shape::Circle(2.0)];
    let expected = Drawing { name: "s".into(), shapes, ..Drawing::default() };
    engine.run(r#"shapes = (Dot, "Dot", :Circle => 2)"#)?;
    for text in ["Sketch(:s, shapes, sin)", r#"Dict("name" => "s", "shapes" => shapes)"#] {
        assert_eq!(engine.eval::<Serde<Drawing>>(text)?.0, expected);
    }
    let tree = Tree::Branches(vec![Tree::Leaf(1), Tree::Branches(vec![])]);
    assert_eq!(engine.eval::<Serde<Tree>>("Any[1, ()]")?.0, tree);
    Ok(())
}

#[test]
fn wrong_and_endless_data_is_an_error() {
    let mut engine = Engine::builder().memory_limit(1 << 20).build();
    let kind = ErrorKind::Conversion;
    assert_fails(engine.eval::<Serde<Drawing>>("(layer = 300,)"), kind, "300 does not fit u8");
    assert_fails(engine.eval::<Serde<Shape>>(":Star"), kind, "unknown variant `Star`");
    assert_fails(engine.eval::<Serde<(i64, i64)>>("(1, 2, 3)"), kind, "invalid length 3");
    assert_fails(engine.eval::<Serde<Tree>>("sin"), kind, "no form");
    assert_fails(engine.eval::<Serde<Tree>>("a = []; push!(a, a)"), kind, "128 deep");
    let doubled = "let a = []; for _ in 1:100; a = Any[a, a] end; a end";
    assert_fails(engine.eval::<Serde<Tree>>(doubled), ErrorKind::MemoryLimit, "");
}
