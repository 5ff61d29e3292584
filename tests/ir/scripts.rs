//! IRCode from the language and from the command line.

use crate::{printed, support};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ir");

#[test]
fn the_scripts_pass_their_own_tests() {
    for flag in ["-O2", "--interpret", "--gc-stress"] {
        let summary = printed(&[flag, &format!("{FOLDER}/scripts.jl")]);
        assert_eq!(summary.matches("Test Summary").count(), 4, "{summary}");
    }
}

#[test]
fn julias_way_of_editing_is_refused_with_a_pointer() {
    let edits = ["ir.stmts", "Expr(:call)", "ir[Core.SSAValue(1)]", "Core.Compiler.insert_node!"];
    for edit in edits {
        let program = format!("ir = @code_lowered 1 + 1; try {edit} catch end");
        let run = support::run(support::philia().args(["-e", &program]), "");
        assert_eq!(run.status, Some(1));
        assert!(run.stderr.contains("unsupported") && run.stderr.contains("using IREditing"));
    }
}

#[test]
fn unstable_types_are_coloured_only_where_colour_is_wanted() {
    let program = "f(x) = x > 0 ? 1 : Any[x][1]; @code_warntype f(1)";
    assert!(printed(&["--color=yes", "-e", program]).contains("\x1b[1;31m::Any\x1b[0m"));
    let plain = printed(&["-e", program]);
    assert!(plain.contains(")::Any\n") && !plain.contains('\x1b'), "{plain}");
}

#[test]
fn a_graph_has_each_edge_and_keeps_text_as_text() {
    let program = r#"f(x) = x ? "\"];&lt;\\l" : 1; @code_native stage=:dot f(true)"#;
    let graph = printed(&["-e", program]);
    assert!(graph.starts_with("digraph \"f\" {") && graph.ends_with("}\n"), "{graph}");
    assert!(
        graph.contains("[label = \"true\"]") && graph.contains("[label = \"false\"]"),
        "{graph}"
    );
    assert!(graph.contains(r#"\"\\\"];&amp;lt;\\\\l\""#), "{graph}");
}

#[test]
fn what_emit_prints_runs_as_a_file() {
    let program = "
        steps(n) = (k = 0; while n != 1; n = iseven(n) ? n ÷ 2 : 3n + 1; k += 1; end; k)
        steps(parse(Int, \"6\"))";
    for stage in ["lowered", "typed", "optimized"] {
        let path = format!("{}/emitted_{stage}.ir", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, printed(&["--emit", stage, "--only", "steps", "-e", program]))
            .unwrap();
        assert_eq!(printed(&[&path, "27"]), "111\n");
        let run = support::run(support::philia().args([&path, "2.5"]), "");
        assert!(run.status == Some(1) && run.stderr.contains("MethodError"), "{run:?}");
    }
}
