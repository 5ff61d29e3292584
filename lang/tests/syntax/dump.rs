//! A tree as an s-expression with the heads of Julia's `Expr`, so that the two can be compared.

use philia_lang::ast::*;

fn form(head: &str, parts: impl IntoIterator<Item = String>) -> String {
    let parts: String = parts.into_iter().map(|part| format!(" {part}")).collect();
    format!("({head}{parts})")
}

fn dot(dotted: bool) -> &'static str {
    if dotted { "." } else { "" }
}

fn arguments(arguments: &Arguments) -> impl Iterator<Item = String> {
    let parameters = arguments.parameters.iter().map(|items| form(";", items.iter().map(dump)));
    arguments.positional.iter().map(dump).chain(parameters)
}

fn iteration(Iteration { outer, target, source }: &Iteration) -> String {
    form(if *outer { "outer" } else { "in" }, [dump(target), dump(source)])
}

fn clause(ForClause { iterations, filter }: &ForClause) -> String {
    let filter = filter.iter().map(|condition| form("filter", [dump(condition)]));
    form("for", iterations.iter().map(iteration).chain(filter))
}

fn import(head: &str, import: &Import) -> String {
    let path = |path: &ImportPath| {
        let dots = (0..path.leading_dots).map(|_| ".".to_string());
        let written = form(".", dots.chain(path.names.iter().map(Name::to_string)));
        path.alias.iter().fold(written, |written, alias| form("as", [written, alias.to_string()]))
    };
    let paths = import.from.iter().chain(&import.paths).map(path);
    if import.from.is_some() { form(head, [form(":", paths)]) } else { form(head, paths) }
}

fn qualified(qualifier: &Option<Expr>, name: String) -> String {
    qualifier.iter().fold(name, |name, module| form(".", [dump(module), name]))
}

fn joint(dimension: u32, spaced: bool) -> String {
    if spaced { "_".into() } else { dimension.to_string() }
}

pub fn dump(expr: &Expr) -> String {
    use ExprKind::*;
    let children = || {
        let mut parts = Vec::new();
        expr.for_each_child(|child| parts.push(dump(child)));
        parts.into_iter()
    };
    let after = |first: String, rest: &mut dyn Iterator<Item = String>| {
        std::iter::once(first).chain(rest).collect::<Vec<_>>()
    };
    let optional = |part: &Option<Expr>| part.as_ref().map_or("-".into(), dump);
    match &expr.kind {
        Literal(self::Literal::WideInteger(_)) => "wide".into(),
        Literal(self::Literal::Symbol(name)) => format!(":{name}"),
        Literal(_) | IndexBegin | IndexEnd => expr.to_string(),
        Name(name) => name.to_string(),
        DottedOperator(name) => format!(".{name}"),
        Unsupported(_) => "unsupported".into(),
        Call { callee, arguments: items, .. } | DotCall { callee, arguments: items, .. } => {
            form(&head(expr), after(dump(callee), &mut arguments(items)))
        }
        Tuple(items) => form("tuple", arguments(items)),
        Field(base, name) => form(".", [dump(base), name.to_string()]),
        PrefixedString(string) => {
            let name = qualified(&string.qualifier, format!("@{}_str", string.prefix));
            let texts = std::iter::once(&*string.text).chain(string.flags.as_deref());
            let quoted = |text: &str| Literal(self::Literal::String(text.into()));
            let mut texts = texts.map(|text| Expr::new(quoted(text), expr.span).to_string());
            form("macrocall", after(name, &mut texts))
        }
        MacroCall(call) => {
            let name = qualified(&call.qualifier, format!("@{}", call.name));
            form("macrocall", after(name, &mut arguments(&call.arguments)))
        }
        Generator(body, clauses) => {
            form("generator", after(dump(body), &mut clauses.iter().map(clause)))
        }
        For(iterations, body) => form("for", iterations.iter().map(iteration).chain([dump(body)])),
        Try(parts) => {
            let clauses = [&parts.variable, &parts.handler, &parts.otherwise, &parts.finally];
            form("try", after(dump(&parts.body), &mut clauses.into_iter().map(optional)))
        }
        Module { name, .. } => form(&head(expr), after(name.to_string(), &mut children())),
        Using(paths) => import("using", paths),
        Import(paths) => import("import", paths),
        Export(names) | Public(names) => form(&head(expr), names.iter().map(ToString::to_string)),
        _ => form(&head(expr), children()),
    }
}

fn head(expr: &Expr) -> String {
    use ExprKind::*;
    let typed = |element_type: &Option<Box<Expr>>| element_type.as_ref().map_or("", |_| "typed_");
    match &expr.kind {
        And { dotted, .. } => format!("{}&&", dot(*dotted)),
        Or { dotted, .. } => format!("{}||", dot(*dotted)),
        UpdateAssign(_, Update { name, dotted }, _) => format!("{}{name}=", dot(*dotted)),
        Concatenation { element_type, dimension, spaced, .. } => {
            format!("{}cat{}", typed(element_type), joint(*dimension, *spaced))
        }
        Row { dimension, spaced, .. } => format!("row{}", joint(*dimension, *spaced)),
        Comprehension { element_type, .. } => format!("{}comprehension", typed(element_type)),
        kind => fixed_head(kind).into(),
    }
}

fn fixed_head(kind: &ExprKind) -> &'static str {
    use ExprKind::*;
    match kind {
        Interpolation(_) => "string",
        Call { .. } => "call",
        DotCall { .. } => "dotcall",
        Keyword(..) => "kw",
        Splat(_) => "...",
        Adjoint(_) => "'",
        Comparison(_) => "comparison",
        Index(..) => "ref",
        Curly(..) => "curly",
        Typed(..) => "::",
        Subtype(..) => "<:",
        Supertype(..) => ">:",
        Where(..) => "where",
        Vector(_) => "vect",
        Braces(_) => "braces",
        Assign(..) => "=",
        DotAssign(..) => ".=",
        Const(_) => "const",
        Global(_) => "global",
        Local(_) => "local",
        Block(_) => "block",
        If(..) | Ternary(..) => "if",
        While(..) => "while",
        Let(..) => "let",
        Return(_) => "return",
        Break => "break",
        Continue => "continue",
        Function { .. } => "function",
        Lambda(..) => "->",
        Struct { mutable: true, .. } => "mutable",
        Struct { .. } => "struct",
        AbstractType(_) => "abstract",
        Module { bare: true, .. } => "baremodule",
        Module { .. } => "module",
        Export(_) => "export",
        Public(_) => "public",
        Documented(..) => "doc",
        Dollar(_) => "$",
        other => unreachable!("{other:?} has a form of its own"),
    }
}
