//! What a host needs to read, build and transform IRCode.
//!
//! Types and constants in IRCode are numbers that mean something to one engine. To take code to
//! another engine, print it and parse it there.
//!
//! ```
//! use philia::ir::Op;
//!
//! let mut engine = philia::Engine::new();
//! engine.run("area(w, h) = w * h")?;
//! let mut ir = engine.code_ircode::<(i64, i64)>("area")?;
//! for value in ir.values() {
//!     let statement = ir.statement(value)?;
//!     if statement.op() == Op::MulInt {
//!         ir.replace(value, Op::AddInt, statement.inputs().to_vec())?;
//!     }
//! }
//! let half_perimeter = engine.opaque_closure::<(i64, i64), i64>(ir)?;
//! assert_eq!(half_perimeter.call(&mut engine, (3, 4))?, 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use philia_ir::passes::{Pass, PassError, Pipeline, PipelineError};
pub use philia_ir::program::Overlay;
pub use philia_ir::text::{ParseError, Printer, constant_text, parse_constants, parse_type};
pub use philia_ir::{
    Block, Builder, Bundle, CallingConvention, Const, Dominators, EditError, Effect, Effects,
    Family, FastMath, Graph, Host, IRCode, Location, Loop, Loops, Module, Op, Operand, Signature,
    Statement, Store, Symbol, Terminator, Type, Use, Uses, Value, Variable, VerifyError, atomic,
};
pub use philia_jit::CFunction;

#[cfg(doctest)]
#[doc = include_str!("../docs/editing.md")]
struct EditingPage;
