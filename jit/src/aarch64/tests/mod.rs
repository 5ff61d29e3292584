//! Each form that this back end emits, against an independent decoder.

mod arithmetic;
mod control;
mod memory;
mod vectors;

use super::op::*;
use super::{AArch64, Features};
use crate::machine::ir::{Scalar, Width};
use crate::machine::selected::Slot;
use crate::machine::tests::encoding::{Checker, SLOTS};

const TO: Slot = SLOTS[0];
const A: Slot = SLOTS[1];
const B: Slot = SLOTS[2];
const C: Slot = SLOTS[3];

const WIDTHS: [Width; 2] = [Width::W32, Width::W64];

fn checker() -> Checker<AArch64> {
    checker_for(AArch64::recent())
}

fn checker_for(target: AArch64) -> Checker<AArch64> {
    Checker::new(target, |letter, number| format!("{letter}{number}"))
}

/// `R` stands for `w` or `x`, and `F` for `s` or `d`.
fn sized(width: Width, pattern: &str) -> String {
    let (integer, float) = if width == Width::W32 { ("w", "s") } else { ("x", "d") };
    pattern.replace('R', integer).replace('F', float)
}
