//! Which stores may change what a load gives.

use smallvec::SmallVec;

use crate::machine::ir::*;

/// A loop that stores to more places is taken to store to all.
const MAX_WRITTEN: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub struct Access {
    pub scalar: Scalar,
    pub address: Address,
}

pub enum Write {
    Nothing,
    One(Access),
    Anything,
}

impl Write {
    /// What an instruction does to the regions. None of them lies in the frame or the context.
    pub fn of(inst: &Inst) -> Write {
        match *inst {
            Inst::Store {
                address: Address { base: Base::Context | Base::Scratch, .. }, ..
            } => Write::Nothing,
            Inst::Store { scalar, address, .. } if address.region != Region::Unknown => {
                Write::One(Access { scalar, address })
            }
            Inst::Allocate { .. }
            | Inst::WriteBarrier { .. }
            | Inst::Poll { .. }
            | Inst::Position { .. }
            | Inst::MayReorder
            | Inst::KeepAlive { .. }
            | Inst::CallC(_)
            | Inst::Guard { .. }
            | Inst::Native { leaf: true, .. } => Write::Nothing,
            _ if inst.is_pure() => Write::Nothing,
            _ => Write::Anything,
        }
    }
}

impl Access {
    /// For two accesses whose registers may have had other values at the time of each.
    fn may_ever_overlap(self, other: Access) -> bool {
        match self.address.region {
            region if region != other.address.region => false,
            Region::Fields(_) => self.offsets_overlap(other),
            _ => true,
        }
    }

    pub fn may_overlap(self, other: Access) -> bool {
        let (ours, theirs) = (self.address, other.address);
        let is_alike = ours.base == theirs.base && ours.index == theirs.index;
        self.may_ever_overlap(other) && (!is_alike || self.offsets_overlap(other))
    }

    fn offsets_overlap(self, other: Access) -> bool {
        let end = |it: Access| i64::from(it.address.offset) + i64::from(it.scalar.size());
        i64::from(self.address.offset) < end(other) && i64::from(other.address.offset) < end(self)
    }
}

/// What some blocks store to. `None` stands for anything.
pub struct Written(Option<SmallVec<[Access; 8]>>);

impl Written {
    pub fn by(blocks: &[BlockData]) -> Written {
        let mut stores = SmallVec::new();
        for block in blocks {
            if let Terminator::Catch { .. } = block.terminator {
                return Written(None);
            }
            for inst in &block.insts {
                match Write::of(inst) {
                    Write::Nothing => {}
                    Write::One(access) if stores.len() < MAX_WRITTEN => stores.push(access),
                    _ => return Written(None),
                }
            }
        }
        Written(Some(stores))
    }

    pub fn spares(&self, load: Access) -> bool {
        let is_spared = |stores: &[Access]| !stores.iter().any(|it| it.may_ever_overlap(load));
        load.address.region != Region::Unknown && self.0.as_deref().is_some_and(is_spared)
    }
}
