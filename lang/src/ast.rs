//! The syntax tree: what the parser makes and lowering reads.
//!
//! It follows Julia's surface `Expr`, so a definition is recognised by its shape: `f(x) = 1` is an
//! assignment to a call, and a signature is a call under `::` and `where`. As in Julia, the parser
//! accepts shapes that mean nothing (`1 = 2`, `f(x)...` alone); lowering rejects them.
//! Parentheses leave no node. The parser bounds a tree's depth, so recursion over it is safe.

use std::borrow::Borrow;
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An identifier or operator, cheap to clone. Those from the parser are normalised as Julia does.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(Arc<str>);

impl Name {
    pub fn new(text: &str) -> Name {
        Name(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        Name::new(text)
    }
}

impl PartialEq<str> for Name {
    fn eq(&self, other: &str) -> bool {
        *self.0 == *other
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        *self.0 == **other
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// An expression and where it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// A constant. A `-` written directly before a decimal number is part of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int64(i64),
    UInt8(u8),
    UInt16(u16),
    UInt32(u32),
    UInt64(u64),
    /// An `Int128`, `UInt128` or `BigInt`, as written but without underscores.
    WideInteger(Box<str>),
    Float32(f32),
    Float64(f64),
    /// The bits of Julia's `Char`: UTF-8, with the first byte highest.
    Char(u32),
    /// The bytes after escapes are applied, which need not be valid UTF-8.
    String(Vec<u8>),
    /// `:name`, `:+`, `:(==)`.
    Symbol(Name),
}

/// How an operator call was written. It changes how the call prints and never what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `f(x)`, `+(a, b)`.
    Call,
    /// `-x`, `a + b`, `2x`.
    Operator,
}

/// What stands between the parentheses of a call or a tuple, or between braces.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments {
    /// What precedes the `;`. Here `name = value` is an [`ExprKind::Keyword`].
    pub positional: Vec<Expr>,
    /// What follows the `;`, if there is one: `Keyword`, `Name`, `Splat`, `a.b`, `k => v`, `k::T`.
    pub parameters: Option<Vec<Expr>>,
}

/// `target in source`, also spelled with `=` or `∈`, in a `for` loop or a generator.
#[derive(Clone, Debug, PartialEq)]
pub struct Iteration {
    /// Whether it is written `outer i in source`.
    pub outer: bool,
    pub target: Expr,
    pub source: Expr,
}

/// One `for a in x, b in y if filter` of a generator. Its iterations form a product.
#[derive(Clone, Debug, PartialEq)]
pub struct ForClause {
    pub iterations: Vec<Iteration>,
    pub filter: Option<Expr>,
}

/// An `if` or `elseif` with its block.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub condition: Expr,
    pub body: Expr,
}

/// `try body catch variable handler else otherwise finally finally end`. Each part is a `Block`.
#[derive(Clone, Debug, PartialEq)]
pub struct Try {
    pub body: Expr,
    /// A `Name`; there is none without a handler.
    pub variable: Option<Expr>,
    pub handler: Option<Expr>,
    pub otherwise: Option<Expr>,
    pub finally: Option<Expr>,
}

/// The operator of an updating assignment. `x .+= 1` has the name `+` and is dotted.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub name: Name,
    pub dotted: bool,
}

/// `..A.B as C` in `using` or `import`. A macro's name keeps its `@`.
#[derive(Clone, Debug, PartialEq)]
pub struct ImportPath {
    pub leading_dots: u32,
    pub names: Vec<Name>,
    pub alias: Option<Name>,
    pub span: Span,
}

/// `using A, B.C`, or with `from`, `using A: x, y as z`.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub from: Option<ImportPath>,
    pub paths: Vec<ImportPath>,
}

/// `Qualifier.@name arguments`, with or without parentheses.
#[derive(Clone, Debug, PartialEq)]
pub struct MacroCall {
    /// `Base.Threads` in `Base.Threads.@threads` and in `@Base.Threads.threads`.
    pub qualifier: Option<Expr>,
    /// Without the `@`. That of `@.` is `__dot__`.
    pub name: Name,
    /// Here `a = b` stays an `Assign`. A `do` block comes first, as a `Lambda`.
    pub arguments: Arguments,
}

/// `Qualifier.prefix"text"flags`.
#[derive(Clone, Debug, PartialEq)]
pub struct PrefixedString {
    pub qualifier: Option<Expr>,
    pub prefix: Name,
    /// Raw: only backslashes before a quote have been processed.
    pub text: String,
    pub flags: Option<Name>,
}

/// The forms of expression.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// An identifier, or an operator used as a value or a callee.
    Name(Name),
    /// `.+` used as a value, as in `map(.+, a, b)`. The name has no dot.
    DottedOperator(Name),
    /// A string with `$`: its text as `Literal::String`, and the expressions between.
    Interpolation(Vec<Expr>),
    PrefixedString(Box<PrefixedString>),
    /// `begin` anywhere inside the brackets of an `Index`.
    IndexBegin,
    /// `end` anywhere inside the brackets of an `Index`.
    IndexEnd,

    /// `f(x; k = 1)` and every ordinary operator: `-x`, `a < b`, `a:b:c`, `a => b`, `x isa T`,
    /// `2x`. A run of `+`, `++` or `*` is one call. `f(x) do y ... end` is `f(y -> ..., x)`.
    Call {
        callee: Box<Expr>,
        arguments: Box<Arguments>,
        notation: Notation,
    },
    /// `f.(x)`, and dotted operators: `a .+ b` has the callee `Name("+")`.
    DotCall {
        callee: Box<Expr>,
        arguments: Box<Arguments>,
        notation: Notation,
    },
    /// `name = value` in [`Arguments`]. In a signature the left side may be `name::T` or a tuple.
    Keyword(Box<Expr>, Box<Expr>),
    /// `x...`
    Splat(Box<Expr>),
    /// `x'`
    Adjoint(Box<Expr>),
    /// `a < b <= c`, with two or more operators: operands and operators alternate, and each
    /// operator is a `Name` or a `DottedOperator`.
    Comparison(Vec<Expr>),
    /// `a && b`, or `a .&& b` when dotted. It nests to the right.
    And {
        left: Box<Expr>,
        right: Box<Expr>,
        dotted: bool,
    },
    /// `a || b`, or `a .|| b` when dotted. It nests to the right.
    Or {
        left: Box<Expr>,
        right: Box<Expr>,
        dotted: bool,
    },
    /// `a.name`, `Base.:+`, `Base.:(==)`.
    Field(Box<Expr>, Name),
    /// `a[i, j]`, and so also `Int[1, 2]`.
    Index(Box<Expr>, Vec<Expr>),
    /// `T{A, B}`
    Curly(Box<Expr>, Vec<Expr>),
    /// `x::T`, or `::T` without a value.
    Typed(Option<Box<Expr>>, Box<Expr>),
    /// `A <: B`, or `<: B` without a left side. `A <: T <: B` is a `Comparison`.
    Subtype(Option<Box<Expr>>, Box<Expr>),
    /// `A >: B`, or `>: B` without a left side.
    Supertype(Option<Box<Expr>>, Box<Expr>),
    /// `body where T` and `body where {A, B <: C}`, outermost variable first.
    Where(Box<Expr>, Vec<Expr>),

    /// `(a, b)`, `a, b`, and the named tuples `(a = 1, b = 2)` (of `Keyword`s) and `(; a, b)`.
    Tuple(Box<Arguments>),
    /// `[a, b]`
    Vector(Vec<Expr>),
    /// `[a b]`, `[a; b]`, `T[a b; c d]`, `[a;; b]`: joins `parts` along `dimension`, which is 1
    /// for `;` or a new line, 2 for a space or `;;`, 3 for `;;;`. `spaced` tells a space from `;;`.
    /// A part may be a `Row`: `[a b; c d]` has dimension 1 and two spaced rows of dimension 2.
    Concatenation {
        element_type: Option<Box<Expr>>,
        dimension: u32,
        spaced: bool,
        parts: Vec<Expr>,
    },
    /// A group of parts inside a `Concatenation` or another `Row`, without brackets of its own.
    Row {
        dimension: u32,
        spaced: bool,
        parts: Vec<Expr>,
    },
    /// `body for ... for ...`. Several clauses are flattened, with the first one outermost.
    Generator(Box<Expr>, Vec<ForClause>),
    /// `[generator]` or `T[generator]`, where `generator` is a `Generator`.
    Comprehension {
        element_type: Option<Box<Expr>>,
        generator: Box<Expr>,
    },
    /// `{a, b}`, which means something to a macro only.
    Braces(Vec<Expr>),

    /// `a = b`, and so also `f(x) = body`, whose body is not wrapped in a `Block`.
    Assign(Box<Expr>, Box<Expr>),
    /// `a .= b`
    DotAssign(Box<Expr>, Box<Expr>),
    /// `a += b`, `a .+= b`
    UpdateAssign(Box<Expr>, Update, Box<Expr>),
    /// `const x = 1`, and `const x::T` in a struct. `global const x = 1` is `Const(Global(..))`.
    Const(Box<Expr>),
    /// `global a, b::T` lists each; `global a, b = 1, 2` holds one `Assign`.
    Global(Vec<Expr>),
    /// Shaped like `Global`.
    Local(Vec<Expr>),

    /// `begin ... end`, `(a; b)`, or a body.
    Block(Vec<Expr>),
    /// `if`, its `elseif`s and its `else`. The bodies are `Block`s.
    If(Vec<Branch>, Option<Box<Expr>>),
    /// `condition ? a : b`
    Ternary(Box<Expr>, Box<Expr>, Box<Expr>),
    /// The condition and the body.
    While(Box<Expr>, Box<Expr>),
    /// The iterations, outermost first, and the body.
    For(Vec<Iteration>, Box<Expr>),
    /// The bindings (`x = 1`, `x`, `x::T`, `f(x) = 1`) and the body.
    Let(Vec<Expr>, Box<Expr>),
    Try(Box<Try>),
    Return(Option<Box<Expr>>),
    Break,
    Continue,

    /// `function signature body end`. The signature is a `Call`, or a `Tuple` for an anonymous
    /// function, perhaps under `Typed` and `Where`. `function f end` has a name and no body.
    Function {
        signature: Box<Expr>,
        body: Option<Box<Expr>>,
    },
    /// `parameters -> body`. The parameters are always a `Tuple`, even for `x -> x`, perhaps under
    /// `Where`; a default value is a `Keyword`.
    Lambda(Box<Expr>, Box<Expr>),
    /// The signature is `Name` or `Curly`, perhaps under `Subtype`. The body is a `Block`, in which
    /// the docstring of a field is a statement of its own.
    Struct {
        mutable: bool,
        signature: Box<Expr>,
        body: Box<Expr>,
    },
    /// `abstract type signature end`
    AbstractType(Box<Expr>),
    /// `module`, or `baremodule` when bare.
    Module {
        bare: bool,
        name: Name,
        body: Vec<Expr>,
    },
    Using(Box<Import>),
    Import(Box<Import>),
    /// A macro's name keeps its `@`.
    Export(Vec<Name>),
    Public(Vec<Name>),
    /// A docstring and what it documents.
    Documented(Box<Expr>, Box<Expr>),
    MacroCall(Box<MacroCall>),
    /// `$x` outside a string, which means something to a macro only.
    Dollar(Box<Expr>),
    /// Valid Julia that is outside the subset. It holds the feature's name, as "a macro definition".
    Unsupported(&'static str),
}

/// Calls `$visit` on each child of `$kind`, borrowed by `&` or by `&mut` as `$borrow` says.
macro_rules! each_child {
    ($kind:expr, $visit:ident, $($borrow:tt)+) => {{
        use ExprKind::*;
        macro_rules! all {
            ($children:expr) => { for child in $children { $visit(child) } };
        }
        macro_rules! arguments {
            ($arguments:expr) => {{
                all!($($borrow)+ $arguments.positional);
                if let Some(parameters) = $($borrow)+ $arguments.parameters { all!(parameters) }
            }};
        }
        macro_rules! iterations {
            ($iterations:expr) => {
                for Iteration { target, source, .. } in $iterations { all!([target, source]) }
            };
        }
        macro_rules! optional {
            ($child:expr) => { if let Some(child) = $child { $visit(child) } };
        }
        match $kind {
            Literal(_) | Name(_) | DottedOperator(_) | IndexBegin | IndexEnd | Break | Continue
            | Using(_) | Import(_) | Export(_) | Public(_) | Unsupported(_) => {}
            Splat(child) | Adjoint(child) | Field(child, _) | Const(child) | AbstractType(child)
            | Dollar(child) => $visit(child),
            Keyword(left, right) | And { left, right, .. } | Or { left, right, .. }
            | Assign(left, right) | DotAssign(left, right) | UpdateAssign(left, _, right)
            | While(left, right) | Lambda(left, right) | Documented(left, right)
            | Struct { signature: left, body: right, .. } => all!([left, right]),
            Interpolation(children) | Comparison(children) | Vector(children) | Braces(children)
            | Global(children) | Local(children) | Block(children) | Row { parts: children, .. }
            | Module { body: children, .. } => all!(children),
            Index(first, rest) | Curly(first, rest) | Where(first, rest) => {
                $visit(first);
                all!(rest)
            }
            Typed(first, last) | Subtype(first, last) | Supertype(first, last)
            | Comprehension { element_type: first, generator: last } => {
                optional!(first);
                $visit(last)
            }
            Call { callee, arguments, .. } | DotCall { callee, arguments, .. } => {
                $visit(callee);
                arguments!(arguments)
            }
            Tuple(arguments) => arguments!(arguments),
            PrefixedString(string) => optional!($($borrow)+ string.qualifier),
            MacroCall(call) => {
                optional!($($borrow)+ call.qualifier);
                arguments!(call.arguments)
            }
            Concatenation { element_type, parts, .. } => {
                optional!(element_type);
                all!(parts)
            }
            Generator(body, clauses) => {
                $visit(body);
                for ForClause { iterations, filter } in clauses {
                    iterations!(iterations);
                    optional!(filter)
                }
            }
            If(branches, otherwise) => {
                for Branch { condition, body } in branches { all!([condition, body]) }
                optional!(otherwise)
            }
            Ternary(condition, then, otherwise) => all!([condition, then, otherwise]),
            For(iterations, body) => {
                iterations!(iterations);
                $visit(body)
            }
            Let(bindings, body) => {
                all!(bindings);
                $visit(body)
            }
            Try(parts) => {
                $visit($($borrow)+ parts.body);
                optional!($($borrow)+ parts.variable);
                optional!($($borrow)+ parts.handler);
                optional!($($borrow)+ parts.otherwise);
                optional!($($borrow)+ parts.finally)
            }
            Return(value) => optional!(value),
            Function { signature, body } => {
                $visit(signature);
                optional!(body)
            }
        }
    }};
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        Expr { kind, span }
    }

    pub fn name(name: impl Into<Name>, span: Span) -> Expr {
        Expr::new(ExprKind::Name(name.into()), span)
    }

    /// `callee(positional...)`
    pub fn call(callee: Expr, positional: Vec<Expr>, span: Span) -> Expr {
        let arguments = Box::new(Arguments { positional, parameters: None });
        let kind = ExprKind::Call { callee: Box::new(callee), arguments, notation: Notation::Call };
        Expr::new(kind, span)
    }

    /// The name, if this is nothing but one.
    pub fn as_name(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// Calls `visit` on each direct child, in the order they are written.
    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        each_child!(&self.kind, visit, &)
    }

    /// Calls `visit` on each direct child, which it may change or replace.
    pub fn for_each_child_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        each_child!(&mut self.kind, visit, &mut)
    }

    /// Replaces each direct child by what `map` makes of it.
    pub fn map_children(mut self, mut map: impl FnMut(Expr) -> Expr) -> Expr {
        self.for_each_child_mut(|child| {
            let placeholder = Expr::new(ExprKind::Break, child.span);
            *child = map(std::mem::replace(child, placeholder));
        });
        self
    }
}
