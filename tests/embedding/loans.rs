//! Slices and objects that a host lends.

use philia::{Context, Engine, ErrorKind, Value};

use crate::{Outcome, assert_computes, assert_fails, engine_with};

struct Counter(i64);
philia::host_type!(Counter);

#[test]
fn a_slice_is_lent_without_a_copy() -> Outcome {
    let mut engine = Engine::builder().memory_limit(1 << 20).build();
    engine.run("add!(to, from) = (to .+= from; reverse!(to); to isa Vector{Float64})")?;
    let (mut to, from) = (Vec::from_iter((0..1 << 18).map(f64::from)), vec![2i32; 1 << 18]);
    assert!(engine.call::<bool>("add!", (&mut to, &from))?);
    assert_eq!([to[0], to[to.len() - 1]], [f64::from(1 << 18) + 1.0, 2.0]);
    assert_eq!(engine.call::<i64>("sum", (&[0i64; 0][..],))?, 0);
    assert_eq!(engine.call::<Vec<u8>>("identity", (&b"ab"[..],))?, b"ab");
    let mut unsorted = [3i64, 1, 2];
    engine.call::<()>("sort!", (&mut unsorted[..],))?;
    assert_eq!(unsorted, [1, 2, 3]);
    Ok(())
}

#[test]
fn a_script_keeps_to_the_terms_of_a_loan() -> Outcome {
    let writes = [
        "xs[1] = 0",
        "fill!(xs, 0)",
        "copyto!(xs, [0x00])",
        "view(xs, 1:2)[1] = 0",
        "reverse!(xs)",
    ];
    let resizes = ["push!(xs, 0)", "pop!(xs)", "popfirst!(xs)", "empty!(xs)", "resize!(xs, 9)"];
    for builder in [Engine::builder(), Engine::builder().interpret()] {
        let (mut engine, mut bytes) = (builder.build(), *b"abc");
        for text in writes {
            let function = engine.formula::<(&[u8],), ()>(text, &["xs"])?;
            assert_fails(
                function.call(&mut engine, (&bytes,)),
                ErrorKind::Exception,
                "reading only",
            );
        }
        for text in resizes {
            let function = engine.formula::<(&mut [u8],), ()>(text, &["xs"])?;
            assert_fails(
                function.call(&mut engine, (&mut bytes,)),
                ErrorKind::Exception,
                "resized",
            );
        }
        assert_eq!(&bytes, b"abc");
    }
    Ok(())
}

#[test]
fn lent_bytes_can_be_read_as_text() -> Outcome {
    assert_eq!(Engine::new().call::<String>("String", (&b"abc"[..],))?, "abc");
    Ok(())
}

#[test]
fn a_slice_that_is_kept_past_its_loan_throws() -> Outcome {
    let mut engine = engine_with(
        "keep(xs) = (global kept = xs; global part = view(xs, 1:2); global read_it = () -> xs[1]; error())
        unchecked(xs) = @inbounds xs[1]",
    );
    assert!(engine.call::<()>("keep", (&mut vec![1.0, 2.0, 3.0],)).is_err());
    for text in [
        "kept[1]",
        "kept[1] = 0",
        "sum(kept)",
        "copy(kept)",
        "part[1]",
        "sum(part)",
        "read_it()",
        "unchecked(kept)",
        "push!(kept, 1)",
        "max(kept...)",
        "for x in kept end",
    ] {
        assert_fails(engine.run(text), ErrorKind::Exception, "the loan has ended");
    }
    assert_fails(engine.global::<Vec<f64>>("kept"), ErrorKind::Exception, "the loan has ended");
    assert_computes(&mut engine);
    Ok(())
}

#[test]
fn an_object_is_lent_for_reading_or_writing() -> Outcome {
    let mut engine = engine_with("bump!(c) = (global kept = c; c.n += 1); peek(c) = c.n");
    let counters = engine.register_type::<Counter>();
    counters.property("n", |it| it.0).setter("n", |it, n: i64| it.0 = n);
    let mut counter = Counter(1);
    let bump = engine.function::<(&mut Counter,), i64>("bump!")?;
    assert_eq!([bump.call(&mut engine, (&mut counter,))?, counter.0], [2, 2]);
    assert_fails(engine.run("kept.n"), ErrorKind::Exception, "the loan has ended");
    assert_eq!(engine.call::<i64>("peek", (&counter,))?, 2);
    assert_fails(engine.call::<()>("bump!", (&counter,)), ErrorKind::Exception, "reading only");
    let kept: Value = engine.global("kept")?;
    assert_fails(kept.borrow(&mut engine, |it: &Counter| it.0), ErrorKind::Conversion, "ended");
    Ok(())
}

#[test]
fn a_host_function_lends_to_a_callback() -> Outcome {
    let mut engine = Engine::new();
    engine.register_fn("with_buffer", |context: &mut Context, fill: Value| {
        let mut buffer = [0i64; 2];
        fill.call::<()>(context, (&mut buffer[..],)).map(|()| buffer[1])
    });
    engine.run("f() = (seen = Ref([0]); with_buffer(b -> (seen[] = b; b[2] = 7)) + try seen[][2] catch; 100 end)")?;
    assert_eq!(engine.call::<i64>("f", ())?, 107);
    Ok(())
}

#[test]
fn a_panic_in_a_scope_ends_its_loans() {
    let (mut engine, cells) = (Engine::new(), vec![1i64]);
    let work = std::panic::AssertUnwindSafe(|| {
        engine.scope(|scope| -> Outcome {
            let lent = scope.lend(&cells)?;
            scope.set_global("cells", lent)?;
            std::panic::resume_unwind(Box::new(()))
        })
    });
    assert!(std::panic::catch_unwind(work).is_err());
    assert_fails(engine.run("cells[1]"), ErrorKind::Exception, "the loan has ended");
}
