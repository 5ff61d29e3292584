//! The `switch` terminator.

use hashbrown::HashMap;
use philia_ir::{Block, Const, Operand};

use super::Selector;
use crate::machine::ir::Terminator;

impl Selector<'_> {
    pub(super) fn switch_on(
        &mut self,
        from: Block,
        value: Operand,
        cases: &[(Const, Block)],
        default: Block,
    ) {
        let Some(&(Const::Bits(ty, _), _)) = cases.first() else { return self.jump(from, default) };
        let mut edges = HashMap::new();
        for to in self.code[from].terminator.successors() {
            edges.insert(to, self.edge_block(from, to, false));
        }
        if !self.is_a(value, ty) {
            let is_alike = self.isa(value, ty);
            self.out.continue_if(is_alike, edges[&default]);
        }
        let bits = self.operand_as(value, self.held(ty))[0];
        let keyed = |&(case, to): &(Const, Block)| match case {
            Const::Bits(_, key) => Some((key as i64, edges[&to])),
            _ => None,
        };
        let (value, cases) = (self.out.integer(bits), cases.iter().filter_map(keyed).collect());
        self.out.end(Terminator::Switch { value, cases, default: edges[&default] });
    }
}
