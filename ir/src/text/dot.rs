//! The control-flow graph in Graphviz's language.

use std::fmt::Write;

use crate::code::{Block, IRCode, Terminator};
use crate::host::Host;
use crate::text::constant_text;

impl IRCode {
    /// A `digraph` with a node for each block, which lists its statements.
    pub fn dot(&self, host: &dyn Host) -> String {
        let printer = self.display(host);
        let mut text = format!("digraph \"{}\" {{\n", escaped(&printer.name()));
        _ = writeln!(text, "    label = \"{}\";\n    labelloc = t;", escaped(&printer.header()));
        text += "    node [shape = box, fontname = monospace];\n";
        let listing = printer.blocks();
        for (block, lines) in self.block_ids().zip(listing) {
            let label: String = lines.iter().map(|line| escaped(line) + "\\l").collect();
            _ = writeln!(text, "    b{} [label = \"{block}:\\l{label}\"];", block.index() + 1);
            for (target, label) in self.edges(block, host) {
                let [from, to] = [block, target].map(|block| block.index() + 1);
                _ = writeln!(text, "    b{from} -> b{to} [label = \"{}\"];", escaped(&label));
            }
        }
        text + "}\n"
    }

    fn edges(&self, block: Block, host: &dyn Host) -> Vec<(Block, String)> {
        match self[block].terminator {
            Terminator::Goto(next) => vec![(next, String::new())],
            Terminator::Branch { then, otherwise, .. } => {
                vec![(then, "true".into()), (otherwise, "false".into())]
            }
            Terminator::Switch { ref cases, default, .. } => {
                let cases = cases.iter().map(|&(case, target)| (target, constant_text(case, host)));
                cases.chain([(default, "else".into())]).collect()
            }
            Terminator::Catch { next, handler } => {
                vec![(next, String::new()), (handler, "catch".into())]
            }
            Terminator::Return(_) | Terminator::Unreachable => Vec::new(),
        }
    }
}

/// For a quoted string, in which Graphviz also reads HTML's entities.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
