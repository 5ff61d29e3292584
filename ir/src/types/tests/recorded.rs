//! Compares with the answers of Julia that `record.jl` wrote into `recorded.txt`.

use super::reader::Reader;
use crate::types::{Kind, Type};

struct Row {
    source: String,
    ty: Type,
    printed: String,
    letters: Vec<u8>,
}

const RECORDED: &str = include_str!("recorded.txt");

/// Runs `check` on each group of types, and fails with every complaint that it makes.
fn check_groups(check: impl Fn(&Reader, &[Row], &mut Vec<String>)) {
    let mut complaints = Vec::new();
    for group in RECORDED.split("\n\n").filter(|group| !group.starts_with("type")) {
        let mut reader = Reader::new();
        let row = |line: &str| {
            let parts: Vec<&str> = line.split(" | ").collect();
            let ty = reader.read(parts[0]);
            Row { source: parts[0].into(), ty, printed: parts[1].into(), letters: parts[2].into() }
        };
        let rows: Vec<Row> = group.lines().map(row).collect();
        check(&reader, &rows, &mut complaints);
    }
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

/// Runs `check` on each ordered pair of a group, with their letter.
fn check_pairs(check: impl Fn(&Reader, &[Row], &Row, &Row, u8) -> Option<String>) {
    check_groups(|reader, rows, complaints| {
        for a in rows {
            for (b, &letter) in rows.iter().zip(&a.letters) {
                let complaint = check(reader, rows, a, b, letter);
                complaints.extend(complaint.map(|it| format!("{it}: {} | {}", a.source, b.source)));
            }
        }
    });
}

#[test]
fn printing() {
    check_groups(|reader, rows, complaints| {
        for row in rows {
            let printed = reader.store.display(row.ty);
            if printed != row.printed {
                complaints.push(format!("prints {printed}, not {}", row.printed));
            }
        }
    });
}

#[test]
fn subtyping() {
    check_pairs(|reader, _, a, b, letter| {
        let expected = b"=<".contains(&letter);
        (reader.store.is_subtype(a.ty, b.ty) != expected).then(|| format!("subtype is {expected}"))
    });
}

#[test]
fn equal_parameters_give_one_type() {
    check_pairs(|reader, _, a, b, letter| {
        let vector = |row: &Row| reader.store.apply(Type::ARRAY, &[row.ty]);
        ((vector(a) == vector(b)) != (letter == b'=')).then(|| "identity".into())
    });
}

#[test]
fn intersections_are_sound_and_find_disjoint_types() {
    check_pairs(|Reader { store, .. }, rows, a, b, letter| {
        let common = store.intersect(a.ty, b.ty);
        let under = |c: &Row, ty| store.is_subtype(c.ty, ty);
        let lost = rows.iter().find(|c| under(c, a.ty) && under(c, b.ty) && !under(c, common));
        if let Some(lost) = lost {
            Some(format!("{} lacks {}", store.display(common), lost.source))
        } else if !store.is_subtype(common, a.ty) || letter == b'.' && common != Type::BOTTOM {
            Some(format!("too large is {}", store.display(common)))
        } else {
            (b"mo".contains(&letter) && common == Type::BOTTOM).then(|| "not disjoint".into())
        }
    });
}

#[test]
fn specificity() {
    check_pairs(|reader, _, a, b, letter| {
        let (a, b) = (reader.signature(a.ty)?, reader.signature(b.ty)?);
        let expected = b"<m".contains(&letter);
        (letter != b'.' && reader.store.is_more_specific(&a, &b) != expected)
            .then(|| format!("more specific is {expected}"))
    });
}

#[test]
fn a_match_holds_for_every_call_under_it() {
    check_pairs(|reader, rows, call, method, letter| {
        let store = &reader.store;
        let signature = reader.signature(method.ty)?;
        matches!(store.kind(call.ty), Kind::Tuple(_)).then_some(())?;
        let found = store.match_signature(call.ty, &signature);
        if found.as_ref().is_some_and(|found| found.covers) != b"=<".contains(&letter) {
            return Some("covers".into());
        }
        let is_leaf = |ty| {
            let elements = store.parameters(ty);
            matches!(store.kind(ty), Kind::Tuple(_))
                && elements.iter().all(|&element| store.is_dispatch_leaf(element))
        };
        let mut leaves =
            rows.iter().filter(|it| is_leaf(it.ty) && store.is_subtype(it.ty, call.ty));
        leaves.find_map(|leaf| {
            let exact = store.match_signature(leaf.ty, &signature)?;
            let holds = found.as_ref().is_some_and(|found| {
                let mut values = found.parameters.iter().zip(&exact.parameters);
                store.is_subtype(leaf.ty, found.narrowed)
                    && values.all(|(a, b)| a.is_none() || a == b)
            });
            (!holds).then(|| format!("the match is wrong for {}", leaf.source))
        })
    });
}

/// Compares `answer` with the lines that start with `question`.
fn check_answers(question: &str, answer: impl Fn(&Reader, Type, Type) -> String) {
    let mut complaints = Vec::new();
    for line in RECORDED.lines().filter(|line| line.starts_with(question)) {
        let mut reader = Reader::new();
        let parts: Vec<&str> = line.split(" | ").collect();
        let (a, b) = (reader.read(parts[1]), reader.read(parts[2]));
        let text = answer(&reader, a, b);
        if text != parts[3] {
            complaints.push(format!("gives {text} for {line}"));
        }
    }
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

#[test]
fn joins() {
    check_answers("typejoin", |Reader { store, .. }, a, b| store.display(store.typejoin(a, b)));
}

#[test]
fn exact_intersections() {
    check_answers("typeintersect", |Reader { store, .. }, a, b| {
        store.display(store.intersect(a, b))
    });
}

#[test]
fn static_parameters() {
    check_answers("typevars", |reader, call, method| {
        let found = reader.store.match_signature(call, &reader.signature(method).unwrap());
        found.map_or("nothing".into(), |found| reader.values(&found))
    });
}
