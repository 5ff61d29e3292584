//! IRCode and opaque closures through `Engine`.

use philia::ir::{Block, Const, Host, IRCode, Op, Operand, Pass, PassError, Pipeline, Terminator};
use philia::{ClosureOptions, Engine, Error, ErrorKind, Level};

const SUM: &str = "square(x) = x * x
    function sum_to(n) total = 0; for i in 1:n; total += square(i); end; total end";

fn engine() -> Engine {
    let mut engine = Engine::new();
    engine.run(SUM).unwrap();
    engine
}

fn count(ir: &IRCode, op: Op) -> usize {
    ir.placed().filter(|statement| statement.op() == op).count()
}

#[test]
fn the_code_after_each_pass_reads_back_and_runs() -> Result<(), Error> {
    let (mut engine, standard) = (engine(), Pipeline::standard(Level::O2));
    for name in standard.names() {
        let pipeline = standard.clone().stop_after(name).unwrap();
        let ir = engine.code_ircode_with::<(i64,)>("sum_to", &pipeline)?;
        let is_inlined = !matches!(name, "inference" | "mem2reg");
        assert_eq!(count(&ir, Op::MulInt), usize::from(is_inlined), "after {name}");
        let text = ir.display(engine.ir_host()?).to_string();
        let ir = engine.parse_ircode(&text)?;
        assert_eq!(ir.display(engine.ir_host()?).to_string(), text);
        for level in [Level::O0, Level::O2] {
            let options = ClosureOptions::default().optimize(level);
            let closure = engine.opaque_closure_with::<(i64,), i64>(ir.clone(), &options)?;
            assert_eq!(closure.call(&mut engine, (10,))?, 385, "after {name}");
        }
    }
    Ok(())
}

#[test]
fn a_closure_keeps_its_callees_through_redefinition_and_reclaiming() -> Result<(), Error> {
    let mut engine = engine();
    engine.run("hidden(x) = square(Any[x][1])")?;
    let ir = engine.code_ircode::<(i64,)>("hidden")?;
    let closure = engine.opaque_closure::<(i64,), i64>(ir)?;
    for k in 0..300 {
        assert_eq!(engine.eval::<i64>(&format!("square(x) = {k}; hidden(5)"))?, k);
    }
    assert_eq!(closure.call(&mut engine, (5,))?, 25);
    Ok(())
}

#[test]
fn captures_loans_and_untyped_parameters() -> Result<(), Error> {
    let mut engine = engine();
    let ir = engine.parse_ircode(
        "function weigh(_2)
        #1:
            %1 = getfield(_1, 1)
            %2 = call(sum, _2)
            %3 = mul_float(%1, %2)
            return %3
        end",
    )?;
    let options = ClosureOptions::default().capture(engine.value(0.5)?);
    let weigh = engine.opaque_closure_with::<(&[f64],), f64>(ir, &options)?;
    assert_eq!(weigh.call(&mut engine, (&[1.0, 2.0],))?, 1.5);
    engine.set_global("weigh", &weigh)?;
    assert!(engine.eval::<bool>("weigh isa Core.OpaqueClosure{Tuple{Vector{Float64}},Float64}")?);
    assert_eq!(engine.eval::<f64>("weigh([4.0, 4.0])")?, 4.0);
    Ok(())
}

#[test]
fn what_does_not_fit_is_refused_when_the_closure_is_made() -> Result<(), Error> {
    let mut engine = engine();
    let mut ir = engine.code_ircode::<(i64,)>("square")?;
    let error = engine.opaque_closure::<(f64,), i64>(ir.clone()).unwrap_err();
    assert_eq!(error.message(), "the code takes (::Int64), and not (f64,)");
    assert!(engine.opaque_closure::<(i64, i64), i64>(ir.clone()).is_err());
    let error = engine.opaque_closure::<(i64,), String>(ir.clone()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Conversion);

    let closure = engine.opaque_closure::<(i64,), i64>(ir.clone())?;
    let error = closure.call(&mut Engine::new(), (1,)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongEngine);

    ir.set_operand(ir.values()[0], 1, Const::float(1.5)).unwrap();
    let error = engine.opaque_closure::<(i64,), i64>(ir).unwrap_err();
    let rule = "ArgumentError: invalid IR: %1 in #1: mul_int does not accept these operands";
    assert_eq!(error.message(), rule);
    assert!(engine.code_ircode::<(i64, i64)>("square").is_err());
    assert_eq!(engine.parse_ircode("function").unwrap_err().kind(), ErrorKind::Syntax);
    Ok(())
}

/// Returns its argument, which need not exist.
struct ReturnArgument(u32);

impl Pass for ReturnArgument {
    fn name(&self) -> &str {
        "return_argument"
    }

    fn run(&self, _: &dyn Host, code: &mut IRCode) -> Result<(), PassError> {
        code[Block::ENTRY].terminator = Terminator::Return(Operand::Argument(self.0));
        Ok(())
    }
}

#[test]
fn a_pass_runs_where_it_is_put_and_is_blamed_for_its_mistakes() -> Result<(), Error> {
    let mut engine = engine();
    let ir = engine.code_ircode::<(i64,)>("square")?;
    let standard = Pipeline::standard(Level::O2);
    let early = standard.clone().insert_before("dead_code", ReturnArgument(1)).unwrap();
    assert_eq!(count(&engine.transform_ircode(ir.clone(), &early)?, Op::MulInt), 0);
    let late = standard.clone().push(ReturnArgument(1));
    assert_eq!(count(&engine.transform_ircode(ir.clone(), &late)?, Op::MulInt), 1);

    let options = ClosureOptions::default().pipeline(standard.push(ReturnArgument(8)));
    let error = engine.opaque_closure_with::<(i64,), i64>(ir, &options).unwrap_err();
    assert!(error.message().contains("after the pass \"return_argument\""), "{error}");
    Ok(())
}

#[test]
fn the_code_of_a_closure_is_freed_when_it_is_dropped_or_collected() -> Result<(), Error> {
    let mut engine = engine();
    let ir = engine.code_ircode::<(i64,)>("square")?;
    for _ in 0..200 {
        engine.opaque_closure::<(i64,), i64>(ir.clone())?;
    }
    assert!(engine.runtime()?.closure_count() <= 64);
    engine.run(
        "ir = (@code_typed square(1)).first
        for i in 1:200; Core.OpaqueClosure(ir); i % 10 == 0 && GC.gc(); end",
    )?;
    assert!(engine.runtime()?.closure_count() <= 64);
    Ok(())
}

#[test]
fn the_ircode_that_a_script_holds_counts_towards_the_memory_limit() {
    let mut engine = Engine::builder().memory_limit(4 << 20).build();
    engine.run(SUM).unwrap();
    engine.run("ir = @code_lowered sum_to(1); for _ in 1:10_000 copy(ir) end").unwrap();
    let error = engine.run("kept = [copy(ir) for _ in 1:10_000]").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MemoryLimit);
}
