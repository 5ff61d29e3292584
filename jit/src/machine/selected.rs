//! A function after instruction selection, in the form that regalloc2 reads.

use std::ops::Range;

use regalloc2::{
    Algorithm, Block, Ctx, Inst, InstRange, Operand, OperandKind, Output, PRegSet, RegAllocError,
    RegClass, RegallocOptions, VReg,
};
use smallvec::SmallVec;

use super::ir::{Callee, Site};
use super::kernel::Kernel;
use super::target::Target;
use super::{CompileError, Effort, peephole};

/// The position of an operand among those of its step, and so of its place in the allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub u32);

/// What the register allocator takes for one instruction. No move comes in the middle of a step,
/// so none comes between a comparison and the use of its flags.
pub enum Step<T: Target> {
    /// Defines the function's parameters, and takes no code.
    Parameters,
    Op(T::Op),
    Kernel(Box<Kernel>),
    Guard {
        compare: T::Compare,
        fails_if: bool,
        trap: Box<Trap>,
    },
    /// If it is the last of its block, the block's successors are the next block and the handler.
    Call {
        callee: Callee,
        site: Site,
        /// It keeps every register that it does not define.
        preserves: bool,
    },
    /// The same. Its words lie at [`Selected::words_offset`], and a leaf has no site.
    Native {
        function: usize,
        data: usize,
        site: Option<Site>,
        preserves: bool,
    },
    CallC {
        function: usize,
        preserves: bool,
    },
    /// Takes no code.
    KeepAlive,
    Jump,
    /// Goes to the first successor if the comparison holds, and otherwise to the second.
    Branch(T::Compare),
    /// Goes to the successor that the entry at `index` names.
    Table {
        index: Slot,
        temporaries: [Slot; 2],
        entries: Box<[u32]>,
    },
    Return,
    TailCall(Callee),
    Unreachable,
}

/// The call that a guard makes when it fails.
pub struct Trap {
    pub function: usize,
    pub data: usize,
    pub arguments: SmallVec<[Word; 4]>,
    pub site: Site,
}

#[derive(Clone, Copy)]
pub enum Word {
    Value(Slot),
    Constant(u64),
}

/// What a step was selected from.
#[derive(Clone)]
pub(super) struct Note {
    pub site: Site,
    /// In the words of machine IR.
    pub text: String,
    /// It computes nothing: it copies a value or makes a constant.
    pub is_copy: bool,
}

#[derive(Default)]
pub struct SelectedBlock {
    pub steps: Range<usize>,
    pub parameters: SmallVec<[VReg; 4]>,
    /// Of the jump that ends it.
    pub arguments: SmallVec<[VReg; 4]>,
    pub successors: SmallVec<[Block; 2]>,
    pub predecessors: SmallVec<[Block; 2]>,
    pub cold: bool,
    /// Whether it must run in a frame, even if it spills nothing.
    pub needs_frame: bool,
}

pub struct Selected<T: Target> {
    pub blocks: Vec<SelectedBlock>,
    pub steps: Vec<Step<T>>,
    /// The operands of all steps, and where those of each begin, and lastly their number.
    pub(super) operands: Vec<Operand>,
    pub(super) operand_starts: Vec<u32>,
    pub(super) clobbers: Vec<PRegSet>,
    pub(super) register_count: usize,
    /// Where in the scratch memory the words of a native call lie.
    pub words_offset: usize,
    /// With those words.
    pub scratch_size: usize,
    /// Whether it calls anything that may run compiled code.
    pub calls: bool,
    pub entry_site: Site,
    /// Of each step, if this is for a listing.
    pub(super) notes: Option<Vec<Note>>,
}

impl<T: Target> Selected<T> {
    pub(super) fn allocate<'a>(
        &self,
        target: &T,
        effort: Effort,
        buffers: &'a mut Ctx,
    ) -> Result<&'a Output, CompileError> {
        // Fastalloc is quadratic where many values are used far down the order, as in cold blocks.
        let is_thorough = match self.blocks.len() * self.register_count {
            ..=MAX_LIVE_BLOCKS => effort == Effort::Full,
            _ => !self.is_crowded(),
        };
        let algorithm = if is_thorough { Algorithm::Ion } else { Algorithm::Fastalloc };
        let validate_ssa = cfg!(debug_assertions) && self.register_count <= MAX_CHECKED_REGISTERS;
        let options = RegallocOptions { verbose_log: false, validate_ssa, algorithm };
        match regalloc2::run_with_ctx(self, target.registers(), &options, buffers) {
            Ok(_) => {}
            Err(RegAllocError::TooManyLiveRegs | RegAllocError::TooManyOperands) => {
                return Err(CompileError::TooManyRegisters);
            }
            Err(error) => panic!("malformed machine IR: {error}"),
        }
        let output = &mut buffers.output;
        if is_thorough {
            peephole::run(self, output, T::CONVENTION.allocatable);
        }
        if validate_ssa && self.blocks.len() * self.register_count <= MAX_CHECKED_STATE {
            let mut checker = regalloc2::checker::Checker::new(self, target.registers());
            checker.prepare(output);
            checker.run().expect("the allocation keeps every value");
        }
        Ok(output)
    }

    /// Whether too many values live through too many blocks.
    fn is_crowded(&self) -> bool {
        let (mut homes, mut uses) = (vec![0; self.register_count], Vec::new());
        for (index, block) in self.blocks.iter().enumerate() {
            let [start, end] =
                [block.steps.start, block.steps.end].map(|it| self.operand_starts[it] as usize);
            block.parameters.iter().for_each(|parameter| homes[parameter.vreg()] = index);
            uses.extend(block.arguments.iter().map(|argument| (argument.vreg(), index)));
            for operand in &self.operands[start..end] {
                match operand.kind() {
                    _ if operand.as_fixed_nonallocatable().is_some() => {}
                    OperandKind::Def => homes[operand.vreg().vreg()] = index,
                    OperandKind::Use => uses.push((operand.vreg().vreg(), index)),
                }
            }
        }
        uses.sort_unstable();
        // One value after another is followed from its uses up to its definition.
        let (mut latest, mut count) = (vec![usize::MAX; self.blocks.len()], 0);
        while count <= MAX_LIVE_BLOCKS
            && let Some((register, block)) = uses.pop()
        {
            if block != homes[register]
                && std::mem::replace(&mut latest[block], register) != register
            {
                uses.extend(
                    self.blocks[block].predecessors.iter().map(|it| (register, it.index())),
                );
                count += 1;
            }
        }
        count > MAX_LIVE_BLOCKS
    }
}

/// Ion works and keeps a record for each value in each block that it lives through. With more of
/// those than this, the allocator of one pass takes over.
const MAX_LIVE_BLOCKS: usize = 1 << 22;

/// The checker keeps the values of all places for each block, which is too much for huge functions.
const MAX_CHECKED_STATE: usize = 1 << 20;
const MAX_CHECKED_REGISTERS: usize = 1 << 12;

impl<T: Target> regalloc2::Function for Selected<T> {
    fn num_insts(&self) -> usize {
        self.steps.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let steps = &self.blocks[block.index()].steps;
        InstRange::new(Inst::new(steps.start), Inst::new(steps.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }

    fn is_ret(&self, inst: Inst) -> bool {
        matches!(self.steps[inst.index()], Step::Return | Step::TailCall(_) | Step::Unreachable)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        match self.steps[inst.index()] {
            Step::Jump | Step::Branch(_) | Step::Table { .. } => true,
            Step::Call { .. } | Step::Native { .. } => {
                self.blocks.binary_search_by_key(&(inst.index() + 1), |b| b.steps.end).is_ok()
            }
            _ => false,
        }
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        let starts = &self.operand_starts[inst.index()..];
        &self.operands[starts[0] as usize..starts[1] as usize]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        self.clobbers[inst.index()]
    }

    fn num_vregs(&self) -> usize {
        self.register_count
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].cold
    }
}
