//! Emits the instructions of a kernel, in AVX2.
//!
//! dynasm mis-encodes packed-double FMA and swaps the sources of `vcmppd`, so all but the load of
//! a constant go through one VEX encoder here.

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::abi::{FLOAT_SCRATCH, RSP};
use super::assembler::{Assembler, x64};
use super::floats::rounding_mode;
use crate::machine::ir::{FloatBinaryOp, FloatTest, FloatUnaryOp, Width};
use crate::machine::kernel::{VectorOp, VectorUnit};

pub const AVX2: VectorUnit = VectorUnit { bytes: 32, registers: 15, has_signed_words: false };

/// In the words of Intel's manual, with 256-bit registers.
#[derive(Clone, Copy)]
struct Opcode {
    has_66: bool,
    /// 1 for `0F`, 2 for `0F38`, 3 for `0F3A`.
    map: u8,
    w: bool,
    byte: u8,
}

/// With the prefix `66`.
const fn opcode(map: u8, byte: u8) -> Opcode {
    Opcode { has_66: true, map, w: false, byte }
}

const fn unprefixed(byte: u8) -> Opcode {
    Opcode { has_66: false, ..opcode(1, byte) }
}

/// For an instruction that has no second source.
const NONE: u8 = 0;

fn extension(size: u32, lane: Width) -> Opcode {
    match (size, lane) {
        (1, Width::W32) => opcode(2, 0x31),
        (1, Width::W64) => opcode(2, 0x32),
        (2, Width::W32) => opcode(2, 0x33),
        (2, Width::W64) => opcode(2, 0x34),
        (4, Width::W64) => opcode(2, 0x35),
        _ => unprefixed(0x10),
    }
}

impl Assembler {
    /// All up to the opcode's byte. `other` is the register or the base that ModRM will name.
    fn vex(&mut self, Opcode { has_66, map, w, byte }: Opcode, [register, source, other]: [u8; 3]) {
        let last = (!source & 15) << 3 | 4 | u8::from(has_66);
        let low_register = u8::from(register < 8) << 7;
        if map == 1 && !w && other < 8 {
            self.buffer.extend([0xc5, low_register | last, byte]);
        } else {
            let second = low_register | 0x40 | u8::from(other < 8) << 5 | map;
            self.buffer.extend([0xc4, second, u8::from(w) << 7 | last, byte]);
        }
    }

    fn on_registers(&mut self, opcode: Opcode, registers: [u8; 3]) {
        self.vex(opcode, registers);
        self.buffer.push(0xc0 | (registers[0] & 7) << 3 | registers[2] & 7);
    }

    fn with_byte(&mut self, opcode: Opcode, registers: [u8; 3], byte: u8) {
        self.on_registers(opcode, registers);
        self.buffer.push(byte);
    }

    fn on_memory(&mut self, opcode: Opcode, register: u8, base: u8, offset: i32) {
        self.vex(opcode, [register, NONE, base]);
        let near = i8::try_from(offset).ok();
        self.buffer.push(if near.is_some() { 0x40 } else { 0x80 } | (register & 7) << 3 | base & 7);
        if base & 7 == RSP {
            self.buffer.push(0x24);
        }
        match near {
            Some(near) => self.buffer.push_i8(near),
            None => self.buffer.push_i32(offset),
        }
    }

    fn copy_vector(&mut self, to: u8, from: u8) {
        if to != from {
            self.on_registers(unprefixed(0x28), [to, NONE, from]);
        }
    }

    pub fn vector(&mut self, op: VectorOp, lane: Width, [to, a, b, c]: [u8; 4]) {
        use VectorOp::*;
        let is_wide = lane == Width::W64;
        let by_lane = |narrow: Opcode, wide: Opcode| if is_wide { wide } else { narrow };
        let float = |byte| by_lane(unprefixed(byte), opcode(1, byte));
        let shift = by_lane(opcode(1, 0x72), opcode(1, 0x73));
        let binary = match op {
            Add => by_lane(opcode(1, 0xfe), opcode(1, 0xd4)),
            Sub => by_lane(opcode(1, 0xfa), opcode(1, 0xfb)),
            And => opcode(1, 0xdb),
            Or => opcode(1, 0xeb),
            Xor => opcode(1, 0xef),
            Mul => by_lane(opcode(2, 0x40), opcode(1, 0xf4)),
            Equal => by_lane(opcode(1, 0x76), opcode(2, 0x29)),
            Greater => by_lane(opcode(1, 0x66), opcode(2, 0x37)),
            Min if !is_wide => opcode(2, 0x39),
            Max if !is_wide => opcode(2, 0x3d),
            FloatBinary(FloatBinaryOp::Add) => float(0x58),
            FloatBinary(FloatBinaryOp::Mul) => float(0x59),
            FloatBinary(FloatBinaryOp::Sub) => float(0x5c),
            FloatBinary(FloatBinaryOp::Div) => float(0x5e),
            Min | Max => {
                let [then, otherwise] = if op == Max { [a, b] } else { [b, a] };
                self.vector(Greater, lane, [FLOAT_SCRATCH, a, b, b]);
                return self.vector(Blend, lane, [to, FLOAT_SCRATCH, then, otherwise]);
            }
            MultiplyAdd => {
                let sum = if to != c && [a, b].contains(&to) { FLOAT_SCRATCH } else { to };
                self.copy_vector(sum, c);
                self.on_registers(Opcode { w: is_wide, ..opcode(2, 0xb8) }, [sum, a, b]);
                return self.copy_vector(to, sum);
            }
            Copy => return self.copy_vector(to, a),
            Constant(0) => return self.vector(Xor, lane, [to; 4]),
            Constant(bits) => {
                let constant = self.pooled(8, bits);
                return x64!(self; vbroadcastsd Ry(to), QWORD [=>constant]);
            }
            Broadcast => {
                return self.on_registers(opcode(2, 0x58 + u8::from(is_wide)), [to, NONE, a]);
            }
            Extend(size) => return self.on_registers(extension(size, lane), [to, NONE, a]),
            Load { size, pointer, offset } => {
                return self.on_memory(extension(size, lane), to, pointer, offset);
            }
            Store { pointer, offset } => {
                return self.on_memory(unprefixed(0x11), a, pointer, offset);
            }
            Lshr(count) => return self.with_byte(shift, [2, to, a], count),
            Ashr(count) => return self.with_byte(shift, [4, to, a], count),
            Shl(count) => return self.with_byte(shift, [6, to, a], count),
            FloatCompare(test) => {
                let predicate = match test {
                    FloatTest::Eq => 0,
                    FloatTest::Lt => 1,
                    FloatTest::Le => 2,
                    FloatTest::Ne => 4,
                };
                return self.with_byte(float(0xc2), [to, a, b], predicate);
            }
            Blend => {
                return self.with_byte(opcode(3, 0x4a + u8::from(is_wide)), [to, c, b], a << 4);
            }
            FloatUnary(FloatUnaryOp::Sqrt) => return self.on_registers(float(0x51), [to, NONE, a]),
            FloatUnary(op) => {
                let round = opcode(3, 0x08 + u8::from(is_wide));
                return self.with_byte(round, [to, NONE, a], rounding_mode(op) as u8);
            }
            Exchange(16) => return self.with_byte(opcode(3, 0x06), [to, a, a], 1),
            Exchange(bytes) => {
                let order = if bytes == 8 { 0b01_00_11_10 } else { 0b10_11_00_01 };
                return self.with_byte(opcode(1, 0x70), [to, NONE, a], order);
            }
        };
        self.on_registers(binary, [to, a, b]);
    }
}
