//! The loads and stores of a loop, and the tests that their order allows a vector at a time.

use super::super::preamble::Preamble;
use super::{Carried, Loop};
use crate::machine::ir::BinaryOp::{Add, Mul, Sub};
use crate::machine::ir::*;

/// Either target has a few more integer registers than this.
const MAX_POINTERS: usize = 10;
const MAX_OVERLAP_TESTS: usize = 24;
/// Farther from its pointer, an access takes one of its own.
const MAX_OFFSET: u32 = 1 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Load(VReg),
    /// A parameter that holds the element which the previous iteration read last of all, as the
    /// iteration protocol leaves it. It stands for a load at the start of this iteration.
    ReadAhead(Carried),
    Store(Source),
}

pub struct Access {
    pub role: Role,
    pub scalar: Scalar,
    address: Address,
    /// Which pointer it follows, and at what distance. `None` for a load that stays in one place.
    pub run: Option<(u8, i32)>,
}

/// In the order of an iteration.
pub struct Accesses {
    pub all: Vec<Access>,
    /// Each pointer's address, and the size of its elements.
    runs: Vec<(Address, u32)>,
}

impl Access {
    fn is_store(&self) -> bool {
        matches!(self.role, Role::Store(_))
    }

    /// Appends a load of what it reads in the first iteration.
    pub fn load_first(&self, scalar_loop: &Loop, preamble: &mut Preamble) -> VReg {
        let (scalar, address) = (self.scalar, first_address(scalar_loop, preamble, self.address));
        preamble.define(scalar.class(), |to| Inst::Load { scalar, to, address })
    }
}

fn first_address(scalar: &Loop, preamble: &mut Preamble, address: Address) -> Address {
    let first = |(index, shift)| (preamble.first_value(&scalar.induction, index), shift);
    Address { index: address.index.map(first), ..address }
}

impl Accesses {
    pub fn of(scalar_loop: &Loop) -> Option<Accesses> {
        let mut this = Accesses { all: Vec::new(), runs: Vec::new() };
        for block in scalar_loop.body.clone() {
            for inst in &scalar_loop.block(block).insts {
                let (role, scalar, address) = match *inst {
                    Inst::Load { scalar, to, address } => (Role::Load(to), scalar, address),
                    Inst::Store { scalar, from, address } => (Role::Store(from), scalar, address),
                    _ => continue,
                };
                let access = this.access(scalar_loop, role, scalar, address)?;
                this.all.push(Some(access).filter(|_| scalar_loop.is_on_spine(block))?);
            }
        }
        for &carried in &scalar_loop.carried {
            this.read_ahead(scalar_loop, carried);
        }
        (this.runs.len() <= MAX_POINTERS).then_some(this)
    }

    fn access(
        &mut self,
        scalar_loop: &Loop,
        role: Role,
        scalar: Scalar,
        address: Address,
    ) -> Option<Access> {
        let Base::Reg(base) = address.base else { return None };
        let stride = match address.index {
            Some((index, shift)) => scalar_loop.slope(index)?.checked_mul(1 << shift)?,
            None => 0,
        };
        if address.region == Region::Unknown
            || !scalar_loop.induction.is_invariant(Source::Reg(base))
        {
            return None;
        }
        if stride == 0 && matches!(role, Role::Load(_)) {
            return Some(Access { role, scalar, address, run: None });
        }
        if stride != scalar.size().into() || !matches!(address.region, Region::Elements(_)) {
            return None;
        }
        let is_near = |&(start, size): &(Address, u32)| {
            (start.base, start.index, size) == (address.base, address.index, scalar.size())
                && start.offset.abs_diff(address.offset) <= MAX_OFFSET
        };
        let pointer = self.runs.iter().position(is_near).unwrap_or_else(|| {
            self.runs.push((address, scalar.size()));
            self.runs.len() - 1
        });
        let run = Some((pointer as u8, address.offset - self.runs[pointer].0.offset));
        Some(Access { role, scalar, address, run })
    }

    /// Adds the parameter as an access, if it is one and has begun with the element before.
    fn read_ahead(&mut self, scalar_loop: &Loop, carried: Carried) -> Option<()> {
        let mut late = self.all.iter().rev().take_while(|access| !access.is_store());
        let load = late.find(|access| access.role == Role::Load(carried.next))?;
        let (scalar, size, (pointer, offset)) = (load.scalar, load.scalar.size() as i32, load.run?);
        let address = Address { offset: load.address.offset.checked_sub(size)?, ..load.address };
        let &Inst::Load { scalar: began_as, address: began, .. } =
            scalar_loop.simple.get(&carried.first)?
        else {
            return None;
        };
        let (index, shift) = address.index?;
        let counter = scalar_loop.carried.iter().find(|it| it.parameter == index)?;
        let expected = match scalar_loop.constant(Source::Reg(counter.first)) {
            Some(first) => {
                let distance = i32::try_from(first).ok()?.checked_mul(1 << shift)?;
                Address { index: None, offset: address.offset.checked_add(distance)?, ..address }
            }
            None => Address { index: Some((counter.first, shift)), ..address },
        };
        if (began_as, began) == (scalar, expected) {
            let (role, run) = (Role::ReadAhead(carried), Some((pointer, offset - size)));
            self.all.insert(0, Access { role, scalar, address, run });
        }
        Some(())
    }

    fn reading_ahead(&self, parameter: VReg) -> Option<&Access> {
        self.all
            .iter()
            .find(|it| matches!(it.role, Role::ReadAhead(it) if it.parameter == parameter))
    }

    pub fn is_read_ahead(&self, parameter: VReg) -> bool {
        self.reading_ahead(parameter).is_some()
    }

    /// The sizes of lane that are worth trying, from the least. A store fills its lanes.
    pub fn lane_sizes(&self) -> Vec<u32> {
        let fits = |&lane: &u32| {
            let fits = |it: &Access| it.scalar.size() == lane || !it.is_store() && lane >= 4;
            self.all.iter().all(|access| access.scalar.size() <= lane && fits(access))
                && (lane >= 4 || self.all.iter().any(Access::is_store))
        };
        [1, 2, 4, 8].into_iter().filter(fits).collect()
    }

    /// Gives the kernel's pointers, and requires that no iteration needs one just before it.
    pub fn locate(
        &self,
        scalar: &Loop,
        preamble: &mut Preamble,
        count: VReg,
        lanes: u32,
    ) -> Option<Vec<(VReg, u32)>> {
        let start = |preamble: &mut Preamble, address| {
            let address = first_address(scalar, preamble, address);
            preamble.define(RegClass::Int, |to| Inst::AddressOf { to, address })
        };
        let pointers = self.runs.iter().map(|&(address, size)| (start(preamble, address), size));
        let pointers: Vec<_> = pointers.collect();
        let mut tested = Vec::new();
        for (at, earlier) in self.all.iter().enumerate() {
            let may_conflict = |later: &&Access| {
                earlier.address.region == later.address.region
                    && (earlier.is_store() || later.is_store())
            };
            for later in self.all[at + 1..].iter().filter(may_conflict) {
                let size = i64::from(earlier.scalar.size());
                if later.scalar.size() != earlier.scalar.size() {
                    return None;
                }
                let (Some((first, near)), Some((second, far))) = (earlier.run, later.run) else {
                    // The element that stays must lie outside all that is stored.
                    let (fixed, store) =
                        if later.is_store() { (earlier, later) } else { (later, earlier) };
                    let [fixed, store] = [fixed, store].map(|it| start(preamble, it.address));
                    let distance = preamble.compute(Sub, fixed, Source::Reg(store));
                    let extent = preamble.compute(Mul, count, Source::Imm(size));
                    preamble.require_that(distance, IntTest::AboveEq, Source::Reg(extent));
                    continue;
                };
                // The later access must not be ahead of the earlier by less than a vector.
                let (lead, window) = (i64::from(far - near) - 1, size * i64::from(lanes) - 1);
                if first == second && (0..window).contains(&lead) {
                    return None;
                }
                if first != second && !tested.contains(&(first, second, lead)) {
                    tested.push((first, second, lead));
                    let [first, second] = [first, second].map(|it| pointers[usize::from(it)].0);
                    let distance = preamble.compute(Sub, second, Source::Reg(first));
                    let lead = preamble.compute(Add, distance, Source::Imm(lead));
                    preamble.require_that(lead, IntTest::AboveEq, Source::Imm(window));
                }
            }
        }
        for access in &self.all {
            // The element may have changed since it was read.
            if let Role::ReadAhead(Carried { first, .. }) = access.role {
                let values = [first, access.load_first(scalar, preamble)];
                let [first, now] = values.map(|value| bits_of(preamble, value, access.scalar));
                preamble.require_that(first, IntTest::Eq, Source::Reg(now));
            }
        }
        (tested.len() <= MAX_OVERLAP_TESTS).then_some(pointers)
    }

    /// What a parameter that is read ahead holds after `count` iterations.
    pub fn resume(
        &self,
        preamble: &mut Preamble,
        parameter: VReg,
        pointers: &[(VReg, u32)],
        count: VReg,
    ) -> Option<VReg> {
        let &Access { scalar, address, run, .. } = self.reading_ahead(parameter)?;
        let (pointer, offset) = run?;
        let base = Base::Reg(pointers[usize::from(pointer)].0);
        let index = Some((count, scalar.size().ilog2() as u8));
        let address = Address { base, index, offset, ..address };
        Some(preamble.define(scalar.class(), |to| Inst::Load { scalar, to, address }))
    }
}

fn bits_of(preamble: &mut Preamble, a: VReg, scalar: Scalar) -> VReg {
    let width = match scalar {
        Scalar::F32 => Width::W32,
        Scalar::F64 => Width::W64,
        _ => return a,
    };
    preamble.define(RegClass::Int, |to| Inst::FloatUnary { op: FloatUnaryOp::ToBits, width, to, a })
}
