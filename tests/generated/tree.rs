//! A generated program: its text, and the smaller programs that a failure is shrunk to.

use crate::grammar::Kind;

/// Ends each global name. It is replaced by a number, so that many programs can share an engine.
pub const SUFFIX: &str = "_§";

#[derive(Clone)]
pub struct Node {
    pub kind: Kind,
    pub parts: Vec<Part>,
}

#[derive(Clone)]
pub enum Part {
    Text(String),
    One(Node),
    /// Statements, any of which may be left out.
    Several(Vec<Node>),
}

impl Node {
    pub fn text(&self) -> String {
        let mut text = String::new();
        self.write(&mut text);
        text.lines().filter(|line| !line.trim().is_empty()).flat_map(|line| [line, "\n"]).collect()
    }

    fn write(&self, out: &mut String) {
        let new_line = |out: &str| {
            let line = out.rsplit('\n').next().unwrap_or("");
            format!("\n{}", &line[..line.len() - line.trim_start().len()])
        };
        let own_line = new_line(out);
        for part in &self.parts {
            match part {
                Part::Text(text) => out.push_str(&text.replace('\n', &own_line)),
                Part::One(node) => node.write(out),
                Part::Several(nodes) => {
                    let separator = new_line(out);
                    for node in nodes {
                        node.write(out);
                        out.push_str(&separator);
                    }
                }
            }
        }
    }

    /// Makes it smaller for as long as `still_fails`.
    pub fn shrink(mut self, mut still_fails: impl FnMut(&Node) -> bool) -> Node {
        let (mut next, mut has_shrunk) = (0, false);
        loop {
            let mut candidates = self.reductions().into_iter().enumerate().skip(next);
            match candidates.find(|(_, candidate)| still_fails(candidate)) {
                Some((at, smaller)) => (self, next, has_shrunk) = (smaller, at, true),
                None if has_shrunk => (next, has_shrunk) = (0, false),
                None => return self,
            }
        }
    }

    /// The nodes that lack one thing that this one has.
    fn reductions(&self) -> Vec<Node> {
        let mut found = Vec::new();
        for (at, part) in self.parts.iter().enumerate() {
            found.extend(part.reductions().into_iter().map(|smaller| {
                let mut node = self.clone();
                node.parts[at] = smaller;
                node
            }));
        }
        found
    }

    fn operands(&self) -> impl Iterator<Item = &Node> {
        self.parts.iter().filter_map(|part| if let Part::One(it) = part { Some(it) } else { None })
    }

    /// Simpler expressions of its kind.
    fn replacements(&self) -> Vec<Node> {
        let constants = match self.kind {
            _ if self.operands().next().is_none() => vec![],
            Kind("num" | "lane", Some(width)) => vec![format!("{width}(1)")],
            Kind("mixed" | "place" | "count", _) => vec!["1".to_owned()],
            Kind("bool" | "lanetest", _) => vec!["true".to_owned(), "false".to_owned()],
            _ => vec![],
        };
        let constant = |text| Node { kind: self.kind, parts: vec![Part::Text(text)] };
        let operands = self.operands().filter(|operand| operand.kind == self.kind).cloned();
        constants.into_iter().map(constant).chain(operands).collect()
    }
}

impl Part {
    fn reductions(&self) -> Vec<Part> {
        match self {
            Part::Text(_) => Vec::new(),
            Part::One(node) => {
                node.replacements().into_iter().chain(node.reductions()).map(Part::One).collect()
            }
            Part::Several(nodes) => {
                let mut found = Vec::new();
                for (at, node) in nodes.iter().enumerate().rev() {
                    let mut replace = |with: &[Node]| {
                        found.push(Part::Several([&nodes[..at], with, &nodes[at + 1..]].concat()));
                    };
                    replace(&[]);
                    for part in &node.parts {
                        if let Part::Several(inner) = part {
                            replace(inner);
                        }
                    }
                    node.reductions().into_iter().for_each(|smaller| replace(&[smaller]));
                }
                found
            }
        }
    }
}
