//! Each form that this back end emits, against an independent decoder.

mod arithmetic;
mod control;
mod operands;
mod vectors;

use yaxpeax_x86::amd64::RegSpec;

use super::op::*;
use super::{Features, X64};
use crate::machine::ir::{Scalar, Width};
use crate::machine::selected::Slot;
use crate::machine::tests::encoding::{Checker, SLOTS};

const TO: Slot = SLOTS[0];
const A: Slot = SLOTS[1];
const B: Slot = SLOTS[2];
const C: Slot = SLOTS[3];

const WIDTHS: [Width; 2] = [Width::W32, Width::W64];

/// For a recent processor, and for one with no extension.
fn checkers() -> [Checker<X64>; 2] {
    let name = |letter, number| {
        let spec = match letter {
            'b' => RegSpec::rb,
            'w' => RegSpec::w,
            'd' => RegSpec::d,
            'q' => RegSpec::q,
            'x' => RegSpec::xmm,
            _ => RegSpec::ymm,
        };
        spec(number).name().into()
    };
    [X64::recent(), X64::new(Features::default())].map(|target| Checker::new(target, name))
}

/// `R` stands for `d` or `q`, and `F` for `s` or `d`.
fn sized(width: Width, pattern: &str) -> String {
    let (integer, float) = if width == Width::W32 { ("d", "s") } else { ("q", "d") };
    pattern.replace('R', integer).replace('F', float)
}
