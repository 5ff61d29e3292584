//! Turns assignments to variables into SSA values while code is being written.
//!
//! This follows Braun et al., "Simple and Efficient Construction of Static Single Assignment
//! Form" (2013), with two changes for very large functions. The search for a definition uses a
//! work list instead of recursion. And it leaps up the dominator tree over blocks that do not
//! write the variable, where the paper visits each one, which costs variables times blocks.
//!
//! Blocks are filled one at a time, each after all its predecessors but a loop's latches, and
//! the graph must be reducible.

use hashbrown::HashMap;

use crate::code::{Block, BlockData, IRCode, Location, Operand, Statement, Terminator, Value};
use crate::constant::Const;
use crate::entity::entity;
use crate::opcode::Op;

entity! {
    /// Something that is assigned any number of times. It holds `undef` at first.
    Variable
}

/// A block's place in the graph.
#[derive(Clone)]
struct Node {
    predecessors: Vec<Block>,
    /// How many blocks were entered before it.
    order: u32,
    /// The order of the last loop header that was open when it was entered, or 0.
    loop_order: u32,
    dominator: Block,
    /// A farther dominator, spaced so that any is reached in logarithmic time (Myers, 1983).
    leap: Block,
    depth: u32,
}

impl Node {
    const NEW: Node = Node {
        predecessors: Vec::new(),
        order: 0,
        loop_order: 0,
        dominator: Block::ENTRY,
        leap: Block::ENTRY,
        depth: 0,
    };
}

/// A φ that has no operands yet.
struct EmptyPhi {
    phi: Value,
    block: Block,
    variable: Variable,
}

/// Writes a function block by block, and places its φ nodes.
pub struct SsaBuilder {
    code: IRCode,
    nodes: Vec<Node>,
    entered: Vec<Block>,
    current: Option<Block>,
    /// For each variable, the order of each block that writes it, with the last value written.
    writes: Vec<Vec<(u32, Operand)>>,
    phi_of: HashMap<(Variable, Block), Value>,
    phis: Vec<(Block, Value)>,
    /// The headers that may yet gain a predecessor, with the φ nodes that wait for it.
    open_loops: Vec<(Block, Vec<EmptyPhi>)>,
    fillable: Vec<EmptyPhi>,
}

impl SsaBuilder {
    /// Starts in the entry block of `code`, which must be new.
    pub fn new(code: IRCode) -> Self {
        SsaBuilder {
            code,
            nodes: vec![Node::NEW],
            entered: vec![Block::ENTRY],
            current: Some(Block::ENTRY),
            writes: Vec::new(),
            phi_of: HashMap::new(),
            phis: Vec::new(),
            open_loops: Vec::new(),
            fillable: Vec::new(),
        }
    }

    /// The function so far, for its properties and nested bodies.
    pub fn code_mut(&mut self) -> &mut IRCode {
        &mut self.code
    }

    pub fn add_variable(&mut self) -> Variable {
        self.writes.push(Vec::new());
        Variable::from_index(self.writes.len() - 1)
    }

    pub fn add_block(&mut self) -> Block {
        self.nodes.push(Node::NEW);
        self.code.add_block()
    }

    /// The block being filled. Without one, code is unreachable and is dropped.
    pub fn current(&self) -> Option<Block> {
        self.current
    }

    /// Starts to fill `block`, if any edge leads to it. No further edge may.
    pub fn enter(&mut self, block: Block) {
        debug_assert!(self.current.is_none(), "the previous block has no terminator");
        let predecessors = self.node(block).predecessors.iter().copied();
        let Some(dominator) = predecessors.reduce(|a, b| self.common_dominator(a, b)) else {
            return;
        };
        let parent = self.node(dominator);
        let near = self.node(parent.leap);
        let evenly_spaced = parent.depth - near.depth == near.depth - self.node(near.leap).depth;
        let leap = if evenly_spaced { near.leap } else { dominator };
        let depth = parent.depth + 1;
        let order = self.entered.len() as u32;
        let loop_order = self.open_loops.last().map_or(0, |&(header, _)| self.node(header).order);
        let node = &mut self.nodes[block.index()];
        let predecessors = std::mem::take(&mut node.predecessors);
        *node = Node { predecessors, order, loop_order, dominator, leap, depth };
        self.entered.push(block);
        self.current = Some(block);
    }

    /// Like [`enter`](Self::enter), but back edges may be added until [`seal`](Self::seal).
    pub fn enter_loop(&mut self, header: Block) {
        self.enter(header);
        if self.current.is_some() {
            let node = &mut self.nodes[header.index()];
            node.loop_order = node.order;
            self.open_loops.push((header, Vec::new()));
        }
    }

    /// Says that a loop has all its back edges.
    pub fn seal(&mut self, header: Block) {
        if let Some(at) = self.open_loops.iter().rposition(|&(open, _)| open == header) {
            self.fillable = self.open_loops.remove(at).1;
            self.fill_phis();
        }
    }

    /// Adds a statement to the current block. Unreachable code gives `nothing`.
    pub fn push(&mut self, statement: Statement) -> Operand {
        match self.current {
            Some(block) => self.code.push(block, statement).into(),
            None => Const::NOTHING.into(),
        }
    }

    /// Ends the current block.
    pub fn terminate(&mut self, terminator: Terminator) {
        let Some(block) = self.current.take() else { return };
        for successor in terminator.successors() {
            self.nodes[successor.index()].predecessors.push(block);
        }
        self.code[block].terminator = terminator;
    }

    pub fn write(&mut self, variable: Variable, value: Operand) {
        let Some(block) = self.current else { return };
        let order = self.node(block).order;
        let writes = &mut self.writes[variable.index()];
        writes.pop_if(|(last, _)| *last == order);
        writes.push((order, value));
    }

    /// The variable's present value. Unreachable code gives `nothing`.
    pub fn read(&mut self, variable: Variable) -> Operand {
        let Some(block) = self.current else { return Const::NOTHING.into() };
        let value = self.value_after(variable, block);
        self.fill_phis();
        value
    }

    fn node(&self, block: Block) -> &Node {
        &self.nodes[block.index()]
    }

    /// The topmost dominator of `block`, or itself, that was entered no earlier than `order`.
    fn highest_since(&self, mut block: Block, order: u32) -> Block {
        while block != Block::ENTRY {
            let Node { leap, dominator, .. } = *self.node(block);
            match [leap, dominator].into_iter().find(|&above| self.node(above).order >= order) {
                Some(above) => block = above,
                None => break,
            }
        }
        block
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            if self.node(a).order < self.node(b).order {
                std::mem::swap(&mut a, &mut b);
            }
            a = self.node(self.highest_since(a, self.node(b).order + 1)).dominator;
        }
        a
    }

    /// The value at the end of `block`, which may be a φ that is yet to be filled.
    fn value_after(&mut self, variable: Variable, mut block: Block) -> Operand {
        loop {
            let node = self.node(block);
            let writes = &self.writes[variable.index()];
            let earlier = &writes[..writes.partition_point(|&(order, _)| order <= node.order)];
            let written = match earlier.last() {
                Some(&(order, value)) if order == node.order => return value,
                Some(&(order, _)) => order,
                None => 0,
            };
            // Every path from `above` stays among blocks that were entered between the two.
            let above = self.highest_since(block, written.max(node.loop_order));
            block = match node.predecessors[..] {
                _ if above != block => above,
                [] => return Const::UNDEF.into(),
                [only] if node.loop_order != node.order => only,
                _ => return self.phi(variable, block).into(),
            };
        }
    }

    fn phi(&mut self, variable: Variable, block: Block) -> Value {
        if let Some(&phi) = self.phi_of.get(&(variable, block)) {
            return phi;
        }
        let phi = self.code.add_statement(Statement::new(Op::Phi, [], self.code.location));
        self.phi_of.insert((variable, block), phi);
        self.phis.push((block, phi));
        let open = self.open_loops.iter_mut().find(|(header, _)| *header == block);
        let queue = open.map_or(&mut self.fillable, |(_, waiting)| waiting);
        queue.push(EmptyPhi { phi, block, variable });
        phi
    }

    fn fill_phis(&mut self) {
        while let Some(EmptyPhi { phi, block, variable }) = self.fillable.pop() {
            for at in 0..self.node(block).predecessors.len() {
                let source = self.node(block).predecessors[at];
                let value = self.value_after(variable, source);
                self.code[phi].push_incoming(source, value);
            }
        }
    }

    /// The function, without trivial φ nodes, unused φ nodes and tuples, or unreachable blocks.
    /// Blocks and statements are numbered in the order in which they were entered and run.
    pub fn finish(mut self) -> IRCode {
        debug_assert!(self.open_loops.is_empty(), "a loop is not sealed");
        self.bypass_trivial_phis();
        let live = self.live_statements();
        let mut members = vec![Vec::new(); self.entered.len()];
        for &(block, phi) in &self.phis {
            members[self.node(block).order as usize].push(phi);
        }
        let mut renamed = vec![Value(0); live.len()];
        let mut statements = Vec::with_capacity(live.len());
        let mut blocks = Vec::with_capacity(members.len());
        for (&block, mut members) in self.entered.iter().zip(members) {
            members.append(&mut self.code[block].statements);
            members.retain(|value| live[value.index()]);
            for value in &mut members {
                let vacant = Statement::new(Op::Tuple, [], Location::default());
                statements.push(std::mem::replace(&mut self.code[*value], vacant));
                renamed[value.index()] = Value::from_index(statements.len() - 1);
                *value = renamed[value.index()];
            }
            blocks.push(BlockData {
                statements: members,
                terminator: self.code[block].terminator.clone(),
            });
        }
        let rename = |operand: &mut Operand| {
            if let Operand::Value(value) = operand {
                *value = renamed[value.index()];
            }
        };
        let renumber = |block: &mut Block| *block = Block(self.nodes[block.index()].order);
        for statement in &mut statements {
            statement.operands.iter_mut().for_each(rename);
            statement.sources.iter_mut().for_each(renumber);
        }
        for BlockData { terminator, .. } in &mut blocks {
            terminator.operand_mut().into_iter().for_each(rename);
            terminator.successors_mut().into_iter().for_each(renumber);
        }
        IRCode { statements, blocks, ..self.code }
    }

    /// Replaces each use of a φ that merges only one value by that value. A round in block order
    /// settles all that forward edges imply, so there are about as many as loops are nested.
    fn bypass_trivial_phis(&mut self) {
        self.phis.sort_by_key(|&(block, _)| self.nodes[block.index()].order);
        let mut replacements = vec![None; self.code.statements.len()];
        loop {
            let before = self.phis.len();
            self.phis.retain(|&(_, phi)| {
                let operands = self.code[phi].operands.iter();
                let mut others = operands
                    .map(|&operand| resolve(&mut replacements, operand))
                    .filter(|&operand| operand != phi.into());
                let first = others.next().unwrap_or(Const::UNDEF.into());
                let trivial = others.all(|operand| operand == first);
                replacements[phi.index()] = trivial.then_some(first);
                !trivial
            });
            if self.phis.len() == before {
                break;
            }
        }
        let IRCode { statements, blocks, .. } = &mut self.code;
        let tested = blocks.iter_mut().filter_map(|block| block.terminator.operand_mut());
        for operand in statements.iter_mut().flat_map(|each| &mut each.operands).chain(tested) {
            *operand = resolve(&mut replacements, *operand);
        }
    }

    fn live_statements(&self) -> Vec<bool> {
        let mut pending = Vec::new();
        for block in &self.code.blocks {
            let placed = block.statements.iter().copied();
            pending.extend(placed.filter(|&value| self.code[value].op != Op::Tuple));
            pending.extend(block.terminator.operand().and_then(Operand::as_value));
        }
        let mut live = vec![false; self.code.statements.len()];
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut live[value.index()], true) {
                pending.extend(self.code[value].operands.iter().filter_map(|each| each.as_value()));
            }
        }
        live
    }
}

/// Follows a chain of replacements, and shortens it.
fn resolve(replacements: &mut [Option<Operand>], start: Operand) -> Operand {
    let mut end = start;
    while let Some(next) = end.as_value().and_then(|value| replacements[value.index()]) {
        end = next;
    }
    let mut link = start;
    while let Some(value) = link.as_value().filter(|_| link != end) {
        link = replacements[value.index()].replace(end).unwrap_or(end);
    }
    end
}
