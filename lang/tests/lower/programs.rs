//! Whole programs, written and random, keep the invariants.

use std::cell::Cell;
use std::fs;
use std::path::Path;

use philia_ir::Store;
use philia_lang::ast::Expr;
use philia_lang::diagnostic::DiagnosticKind;
use philia_lang::{Context, MAX_DEPTH, MAX_NESTING, Mode, TopLevel, classify, lower, parse};

use crate::{context, invariants, lowering};

fn lower_all(statements: &[Expr], context: &Context) {
    for statement in statements {
        match classify(statement) {
            TopLevel::Sequence(body) | TopLevel::Module { body, .. } => lower_all(body, context),
            TopLevel::Code => match lower(statement, context) {
                Ok(lowered) => invariants::check(&lowered, context.store),
                Err(error) if error.kind == DiagnosticKind::Refusal => {
                    assert!(
                        context.file_name.contains("outside_subset"),
                        "{}: {error}",
                        context.file_name
                    );
                }
                Err(error) => panic!("{}: {error}", context.file_name),
            },
        }
    }
}

/// Gives the number of files.
fn lower_tree(path: &Path, mode: Mode) -> usize {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .map(|entry| lower_tree(&entry.unwrap().path(), mode))
            .sum();
    }
    if path.extension().is_none_or(|extension| extension != "jl") {
        return 0;
    }
    let (source, store, next_hidden) =
        (fs::read_to_string(path).unwrap(), Store::new(), Cell::new(1));
    let file_name = path.to_str().unwrap();
    let context = Context { mode, file_name, ..context(&store, &source, &next_hidden) };
    lower_all(&parse(&source).statements, &context);
    1
}

#[test]
fn the_projects_programs_lower() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for (directory, mode) in [
        ("tests/conformance/core", Mode::Script),
        ("tests/conformance/errors", Mode::Script),
        ("tests/conformance/reported", Mode::Script),
        ("stdlib/base", Mode::Library),
    ] {
        assert!(lower_tree(&root.join(directory), mode) > 0);
    }
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    /// In a form, `V` stands for a variable, `S` for code, `L` for code in a loop and `F` for
    /// code in a new function.
    fn code(&mut self, depth: usize, in_loop: bool) -> String {
        const LEAVES: &[&str] =
            &["V", "V = V", "V = 1", "g(V)", "return V", "@isdefined(V)", "break", "continue"];
        const FORMS: &[&str] = &[
            "S; S",
            "S; S; S",
            "V = S",
            "g(S, S)",
            "S && S",
            "if S || S; S else S end",
            "while S; L end",
            "while true; L end",
            "for V in V, i in S; L end",
            "let V = S; S end",
            "try S catch; S end",
            "try S finally S end",
            "try S catch V; S else S finally S end",
            "() -> F",
            "(; k = F) -> F",
        ];
        let choices = match (depth, in_loop) {
            (0, true) => LEAVES,
            (0, false) => &LEAVES[..LEAVES.len() - 2],
            _ => FORMS,
        };
        let form = choices[self.below(choices.len())];
        let parts = form.chars().map(|letter| match letter {
            'V' => ["a", "b", "c", "d"][self.below(4)].to_owned(),
            'S' | 'L' | 'F' => {
                let depth = self.below(depth).max(self.below(depth));
                self.code(depth, letter == 'L' || (in_loop && letter == 'S'))
            }
            _ => letter.to_string(),
        });
        format!("begin {} end", parts.collect::<String>())
    }
}

#[test]
fn random_functions_lower() {
    let mut random = Random(1);
    for _ in 0..1500 {
        lowering(&format!("function f(a); local b, c; {} end", random.code(5, false)));
    }
}

#[test]
fn the_deepest_trees_lower() {
    let nested = |open: &str, close: &str, count: u32| {
        format!("f(x) = {}x{}", open.repeat(count as usize), close.repeat(count as usize))
    };
    let sources = [
        nested("g(", ")", MAX_NESTING - 10),
        nested("", " - x", MAX_DEPTH - 10),
        nested("x -> ", "", MAX_NESTING / 2 - 10),
        nested("try ", " finally end", MAX_NESTING / 2 - 10),
        nested("[", " for i in x for j in x for k in x]", MAX_NESTING / 2 - 10),
    ];
    // Half of a main thread's usual stack.
    let thread = std::thread::Builder::new().stack_size(4 << 20);
    let work = move || {
        for source in sources {
            if let Err(error) = crate::try_lowering(&source, Mode::Script) {
                assert_eq!(error.kind, DiagnosticKind::Refusal, "{error}");
            }
        }
    };
    thread.spawn(work).unwrap().join().unwrap();
}
