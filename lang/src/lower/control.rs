//! Conditions, loops and `let`.

use philia_ir::ssa::Variable;
use philia_ir::{Block, Const, Op, Operand};

use super::declarations::{Bound, bound_by, initializer};
use super::exceptions::Enclosure;
use super::frame::Header;
use super::scopes::ScopeKind;
use super::{Lowerer, Lowering, NOTHING, syntax};
use crate::ast::{Expr, ExprKind, Iteration};

/// One iteration of a `for`, between its first `iterate` and its latch.
struct Iterating {
    source: Operand,
    item: Variable,
    state: Variable,
    exit: Block,
}

impl<'a> Lowerer<'a> {
    /// Branches on `test` without making a value of its `&&`, `||` or chain.
    fn test(&mut self, test: &'a Expr, then: Block, otherwise: Block) -> Lowering<()> {
        let span = std::mem::replace(&mut self.span, test.span);
        match &test.kind {
            ExprKind::And { left, right, dotted: false } => {
                let next = self.add_block();
                self.test(left, next, otherwise)?;
                self.enter(next);
                self.test(right, then, otherwise)?;
            }
            ExprKind::Or { left, right, dotted: false } => {
                let next = self.add_block();
                self.test(left, then, next)?;
                self.enter(next);
                self.test(right, then, otherwise)?;
            }
            ExprKind::Comparison(chain) if !super::broadcast::is_dotted(chain) => {
                let last = self.last_link(chain, otherwise)?;
                self.branch(last, then, otherwise);
            }
            _ => {
                let value = self.expr(test)?;
                self.branch(value, then, otherwise);
            }
        }
        self.span = span;
        Ok(())
    }

    /// `left && right`, or `left || right` if it is `true` that `decides`.
    pub(super) fn short_circuit(
        &mut self,
        left: &'a Expr,
        right: &'a Expr,
        decides: bool,
    ) -> Lowering {
        let (decided, open, join) = (self.add_block(), self.add_block(), self.add_join());
        let (then, otherwise) = if decides { (decided, open) } else { (open, decided) };
        self.test(left, then, otherwise)?;
        self.enter(open);
        let value = self.expr(right)?;
        self.arrive(join, value);
        self.enter(decided);
        Ok(self.merge(join, Const::bool(decides).into()))
    }

    pub(super) fn comparison(&mut self, chain: &'a [Expr]) -> Lowering {
        let (failed, join) = (self.add_block(), self.add_join());
        let last = self.last_link(chain, failed)?;
        self.arrive(join, last);
        self.enter(failed);
        Ok(self.merge(join, Const::bool(false).into()))
    }

    /// The value of a chain's last comparison. An earlier one that is false goes to `failed`.
    fn last_link(&mut self, chain: &'a [Expr], failed: Block) -> Lowering {
        let [first, operator, second, links @ ..] = chain else {
            return self.syntax_error("invalid comparison");
        };
        // Julia evaluates the operand that two comparisons share ahead of the first.
        let mut right = self.expr(second)?;
        let left = self.expr(first)?;
        let operator = self.expr(operator)?;
        let mut outcome = self.emit(Op::Call, [operator, left, right]);
        for [operator, operand] in links.as_chunks().0 {
            let next = self.add_block();
            self.branch(outcome, next, failed);
            self.enter(next);
            let left = std::mem::replace(&mut right, self.expr(operand)?);
            let operator = self.expr(operator)?;
            outcome = self.emit(Op::Call, [operator, left, right]);
        }
        Ok(outcome)
    }

    pub(super) fn conditional(
        &mut self,
        arms: impl IntoIterator<Item = (&'a Expr, &'a Expr)>,
        otherwise: Option<&'a Expr>,
    ) -> Lowering {
        let join = self.add_join();
        for (condition, body) in arms {
            let (then, next) = (self.add_block(), self.add_block());
            self.test(condition, then, next)?;
            self.enter(then);
            let value = self.expr(body)?;
            self.arrive(join, value);
            self.enter(next);
        }
        let value = otherwise.map_or(Ok(NOTHING), |body| self.expr(body))?;
        Ok(self.merge(join, value))
    }

    pub(super) fn while_loop(&mut self, condition: &'a Expr, body: &'a Expr) -> Lowering {
        let (start, latch, exit) = (self.add_block(), self.add_block(), self.add_block());
        let header = self.begin_loop();
        self.frame.enclosures.push(Enclosure::Loop { latch, exit });
        self.test(condition, start, exit)?;
        self.enter(start);
        self.scoped(ScopeKind::Soft, body)?;
        self.frame.enclosures.pop();
        self.continue_in(latch);
        self.end_loop(header);
        self.enter(exit);
        Ok(NOTHING)
    }

    /// The loops are rotated, so that their φ nodes merge the item and the state and not the
    /// tuple-or-nothing that `iterate` gives.
    pub(super) fn for_loop(&mut self, iterations: &'a [Iteration], body: &'a Expr) -> Lowering {
        let outer = self.scope;
        let mut open: Vec<(Iterating, Header)> = Vec::new();
        let mut variables = Vec::new();
        for (at, iteration) in iterations.iter().enumerate() {
            let source = self.expr(&iteration.source)?;
            let (item, state) = (self.frame.ssa.add_variable(), self.frame.ssa.add_variable());
            let iterating = Iterating { source, item, state, exit: self.add_block() };
            self.advance(&iterating, None);
            open.push((iterating, self.begin_loop()));

            let own = self.loop_variables(iteration)?;
            if let Some(next) = iterations.get(at + 1) {
                self.open_scope(ScopeKind::Soft, iteration.target.span, &own, [&next.source])?;
                variables.extend(own);
            } else {
                self.open_loop_body(&variables, own, body)?;
            }
            let item = self.frame.ssa.read(item);
            self.assign(&iteration.target, item)?;
        }
        let Some((Iterating { exit, .. }, _)) = open.first() else { return Ok(NOTHING) };
        let latch = self.add_block();
        self.frame.enclosures.push(Enclosure::Loop { latch, exit: *exit });
        self.expr(body)?;
        self.frame.enclosures.pop();
        self.scope = outer;
        self.continue_in(latch);
        for (iterating, header) in open.into_iter().rev() {
            let state = self.frame.ssa.read(iterating.state);
            self.advance(&iterating, Some(state));
            self.end_loop(header);
            self.enter(iterating.exit);
        }
        Ok(NOTHING)
    }

    /// Takes the next item and state, or leaves the loop.
    fn advance(&mut self, iterating: &Iterating, state: Option<Operand>) {
        let next = self.call_base("iterate", std::iter::once(iterating.source).chain(state));
        let done = self.emit(Op::Egal, [next, NOTHING]);
        let more = self.add_block();
        self.branch(done, iterating.exit, more);
        self.enter(more);
        for (variable, position) in [(iterating.item, 1), (iterating.state, 2)] {
            let value = self.field(next, position);
            self.frame.ssa.write(variable, value);
        }
    }

    /// The variables that an iteration makes anew each time round.
    fn loop_variables(&self, iteration: &'a Iteration) -> Lowering<Vec<Bound<'a>>> {
        let bound = bound_by(&iteration.target);
        if !iteration.outer {
            return Ok(bound);
        }
        if bound.iter().any(|bound| self.lookup(bound.name).is_none()) {
            let message = "no outer local variable declaration exists for \"for outer\"";
            return Err(syntax(message, iteration.target.span));
        }
        Ok(Vec::new())
    }

    /// The body gets its own copies of the variables of earlier iterations, so that assigning to
    /// one does not outlast the turn.
    fn open_loop_body(
        &mut self,
        earlier: &[Bound<'a>],
        mut given: Vec<Bound<'a>>,
        body: &'a Expr,
    ) -> Lowering<()> {
        let values = earlier.iter().map(|bound| self.read_name(bound.name));
        let values = values.collect::<Lowering<Vec<_>>>()?;
        given.extend(earlier.iter().map(|&bound| Bound { ty: None, ..bound }));
        self.open_scope(ScopeKind::Soft, body.span, &given, [body])?;
        earlier
            .iter()
            .zip(values)
            .try_for_each(|(bound, value)| self.assign_name(bound.name, value))
    }

    /// Each binding opens a scope, in which the next one's value is evaluated.
    pub(super) fn let_block(&mut self, bindings: &'a [Expr], body: &'a Expr) -> Lowering {
        let outer = self.scope;
        for (at, binding) in bindings.iter().enumerate() {
            let value = initializer(binding).map(|value| self.expr(value)).transpose()?;
            let next = bindings.get(at + 1).and_then(initializer);
            self.open_scope(ScopeKind::Hard, binding.span, &bound_by(binding), next)?;
            match (&binding.kind, value) {
                (ExprKind::Assign(target, _), Some(value)) => self.assign(target, value)?,
                (ExprKind::Assign(..) | ExprKind::Function { .. }, _) => _ = self.expr(binding)?,
                (ExprKind::Name(_) | ExprKind::Typed(Some(_), _), _) => {}
                _ => return Err(syntax("invalid let syntax", binding.span)),
            }
        }
        let value = self.scoped(ScopeKind::Hard, body)?;
        self.scope = outer;
        Ok(value)
    }
}
