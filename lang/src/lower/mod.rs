//! Lowering: from the syntax tree of one top-level statement to untyped IRCode in SSA form.
//!
//! `expansion` first rewrites macros and other sugar, tree to tree. One walk then resolves names
//! and writes SSA. Some things are learnt too late for that walk, such as that a variable is
//! assigned after a closure has captured it. They are noted as `Lessons`, and the walk is
//! repeated until it learns nothing new. `docs/library.md` lists what the output calls.

mod array_macros;
mod arrays;
mod assignment;
mod broadcast;
mod calls;
mod closures;
mod control;
pub(crate) mod declarations;
mod declaring;
mod exceptions;
mod expansion;
mod expressions;
mod fast_math;
mod flow;
mod frame;
mod functions;
mod generators;
mod imports;
mod inspecting;
mod keywords;
pub(crate) mod macros;
mod measuring;
mod reporting;
mod scopes;
pub(crate) mod signature;
mod structs;
mod testing;
mod types;
mod variables;

use std::cell::Cell;

use hashbrown::{HashMap, HashSet};
use philia_ir::{Const, IRCode, Location, Module, Operand, Store, Symbol};

use crate::ast::{Expr, ExprKind, Name, Span};
use crate::diagnostic::Diagnostic;

use arrays::Indexing;
use closures::Closure;
use declarations::Declarations;
use frame::{Environment, Frame};
use scopes::{Local, LocalKey, Scope, ScopeId};
use structs::Constructing;

/// Where a statement comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A file, where a loop that assigns to a global's name gets a new local and a warning.
    Script,
    /// The REPL, where such a loop assigns to the global.
    Repl,
    /// The standard library, which may also name opcodes and natives.
    Library,
}

/// What lowering needs to know besides the statement.
pub struct Context<'a> {
    pub store: &'a Store,
    pub module: Module,
    /// The number of the file in each [`Location`].
    pub file: u32,
    pub file_name: &'a str,
    pub source: &'a str,
    pub mode: Mode,
    /// Whether the module has a global variable of this name that is not a constant.
    pub is_global: &'a dyn Fn(Symbol) -> bool,
    /// The number for the next hidden name.
    pub next_hidden: &'a Cell<u32>,
}

/// A lowered top-level statement.
#[derive(Debug)]
pub struct Lowered {
    /// A thunk that gives the statement's value.
    pub code: IRCode,
    /// Thunks that each define one constant of the module, to be run when it is first read.
    pub hidden: Vec<(Symbol, IRCode)>,
    pub warnings: Vec<Diagnostic>,
}

/// How a top-level statement is to be run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TopLevel<'a> {
    /// Each of these in turn, as a top-level statement. The value is the last one's.
    Sequence(&'a [Expr]),
    /// Each statement of the body in turn, in a new module.
    Module { name: &'a Name, body: &'a [Expr] },
    /// As the thunk that [`lower`] makes of it.
    Code,
}

/// Tells how to run a top-level statement.
pub fn classify(statement: &Expr) -> TopLevel<'_> {
    match &statement.kind {
        ExprKind::Documented(_, documented) => classify(documented),
        // Statements that share a local or may return early need one thunk.
        ExprKind::Block(statements) => {
            let declarations = Declarations::of(statements);
            if declarations.locals.is_empty() && !declarations.returns {
                TopLevel::Sequence(statements)
            } else {
                TopLevel::Code
            }
        }
        ExprKind::Module { bare: false, name, body } => TopLevel::Module { name, body },
        _ => TopLevel::Code,
    }
}

/// Lowers one top-level statement. The deepest tree that parses takes about 3 MiB of stack.
pub fn lower(statement: &Expr, context: &Context) -> Result<Lowered, Diagnostic> {
    let fast = fast_math::regions(statement);
    let statement = expansion::expand(statement.clone(), context).map_err(|error| *error)?;
    let first_hidden = context.next_hidden.get();
    let mut lessons = Lessons::default();
    loop {
        context.next_hidden.set(first_hidden);
        let known = lessons.count();
        let lowerer = Lowerer::new(context, lessons, statement.span);
        let (mut lowered, learnt) = lowerer.thunk(&statement).map_err(|error| *error)?;
        if learnt.count() == known {
            let hidden = lowered.hidden.iter_mut().map(|(_, code)| code);
            for code in hidden.chain([&mut lowered.code]) {
                fast_math::mark(code, &fast, context.store);
            }
            return Ok(lowered);
        }
        lessons = learnt;
    }
}

/// The error is boxed to keep the frames of the recursive walk small.
type Lowering<T = Operand> = Result<T, Box<Diagnostic>>;

const NOTHING: Operand = Operand::Const(Const::NOTHING);
const UNDEF: Operand = Operand::Const(Const::UNDEF);
pub const THUNK_NAME: &str = "top-level scope";

fn int(value: usize) -> Operand {
    Const::int(value as i64).into()
}

/// What one walk over a statement leaves for the next. The sets only grow.
#[derive(Default)]
struct Lessons<'a> {
    boxed: HashSet<LocalKey>,
    /// Those among them that an inner function assigns.
    shared: HashSet<LocalKey>,
    /// Types that an inner scope declares for a local of an outer one.
    types: HashMap<LocalKey, &'a Expr>,
    /// Local functions whose variables may come to hold something else.
    rebound: HashSet<LocalKey>,
    /// What a local function needs for its later methods, when its first makes the object.
    late_needs: Vec<(LocalKey, closures::Need, Name)>,
}

impl Lessons<'_> {
    fn count(&self) -> usize {
        self.boxed.len()
            + self.shared.len()
            + self.types.len()
            + self.rebound.len()
            + self.late_needs.len()
    }
}

/// One walk over an expanded statement.
struct Lowerer<'a> {
    context: &'a Context<'a>,
    lessons: Lessons<'a>,
    /// How many of the lessons' late needs earlier walks found.
    known_late_needs: usize,
    /// The function being written, and those that it is nested in.
    frame: Frame,
    outer_frames: Vec<Frame>,
    scope: ScopeId,
    scopes: Vec<Scope>,
    locals: Vec<Local<'a>>,
    /// The globals that the statement assigns outside any local scope.
    assigned_globals: HashSet<&'a Name>,
    closures: Vec<Closure<'a>>,
    method_count: usize,
    indexing: Option<Indexing>,
    constructing: Option<Constructing<'a>>,
    /// The source of the statements being written.
    span: Span,
    warnings: Vec<Diagnostic>,
}

impl<'a> Lowerer<'a> {
    fn new(context: &'a Context<'a>, lessons: Lessons<'a>, span: Span) -> Self {
        let code = IRCode::new(context.store.symbol(THUNK_NAME), 1, context.location(span));
        Lowerer {
            context,
            known_late_needs: lessons.late_needs.len(),
            lessons,
            frame: Frame::new(code, Environment::Closed),
            outer_frames: Vec::new(),
            scope: ScopeId::TOP,
            scopes: vec![Scope::top(span)],
            locals: Vec::new(),
            assigned_globals: HashSet::new(),
            closures: Vec::new(),
            method_count: 0,
            indexing: None,
            constructing: None,
            span,
            warnings: Vec::new(),
        }
    }

    fn thunk(mut self, statement: &'a Expr) -> Lowering<(Lowered, Lessons<'a>)> {
        self.declare_at_top(statement)?;
        let value = self.expr(statement)?;
        self.return_value(value);
        let hidden = self.closure_thunks()?;
        let code = self.frame.ssa.finish();
        Ok((Lowered { code, hidden, warnings: self.warnings }, self.lessons))
    }

    fn syntax_error<T>(&self, message: impl Into<String>) -> Lowering<T> {
        Err(syntax(message, self.span))
    }

    fn refuse<T>(&self, feature: &str) -> Lowering<T> {
        Err(refusal(feature, self.span))
    }
}

fn syntax(message: impl Into<String>, span: Span) -> Box<Diagnostic> {
    Box::new(Diagnostic::syntax(message, span))
}

fn refusal(feature: &str, span: Span) -> Box<Diagnostic> {
    Box::new(Diagnostic::unsupported(feature, span))
}

impl Context<'_> {
    fn location(&self, span: Span) -> Location {
        Location { file: self.file, start: span.start, end: span.end, inlined: 0 }
    }

    /// A name that no program can spell and that is not used twice.
    fn hidden_name(&self, stem: &str) -> Name {
        let number = self.next_hidden.replace(self.next_hidden.get() + 1);
        Name::new(&format!("#{stem}#{number}"))
    }
}
