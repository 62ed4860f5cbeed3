//! The specification's decimal form of a float.
//!
//! It asks for the fewest digits whose *correctly rounded* value reads back. Those are the shortest
//! digits, except at a power of two: there the gap below is half the gap above, so a short decimal
//! can read back without being the nearest. Only that case runs the literal search.

use std::fmt::LowerExp;
use std::str::FromStr;

pub(super) trait Float: Copy + PartialEq + LowerExp + FromStr + Into<f64> + zmij::Float {
    const SUFFIX: u8;
    /// Decimals of up to this many digits are further apart than neighbouring floats.
    const SAFE_DIGITS: usize;
    const FRACTION_BITS: u32;
    fn bits(self) -> u64;
}

macro_rules! float {
    ($float:ty, $suffix:literal) => {
        impl Float for $float {
            const SUFFIX: u8 = $suffix;
            const SAFE_DIGITS: usize = <$float>::DIGITS as usize;
            const FRACTION_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;
            fn bits(self) -> u64 {
                self.to_bits().into()
            }
        }
    };
}

float!(f32, b'f');
float!(f64, b'd');

#[inline]
pub(super) fn special_name(value: impl Float) -> Option<&'static str> {
    match value.into() {
        f64::INFINITY => Some("Infinity"),
        f64::NEG_INFINITY => Some("-Infinity"),
        wide => wide.is_nan().then_some("NaN"),
    }
}

#[inline]
pub(super) fn put_finite<F: Float>(out: &mut Vec<u8>, value: F) {
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format_finite(value);
    let magnitude = value.into().abs();
    let is_power_of_two = value.bits().trailing_zeros() >= F::FRACTION_BITS;
    if is_power_of_two && shortest.len() > F::SAFE_DIGITS {
        let nearest = (0..17).map(|precision| format!("{value:.precision$e}"));
        let found = nearest.into_iter().find(|text| text.parse::<F>().is_ok_and(|back| back == value));
        put_laid_out(out, found.as_deref().unwrap_or(shortest));
    } else if magnitude == 0.0 || (1e-3..1e9).contains(&magnitude) {
        out.extend_from_slice(shortest.as_bytes());
    } else {
        put_laid_out(out, shortest);
    }
}

/// Rewrites a non-zero decimal in the specification's layout.
fn put_laid_out(out: &mut Vec<u8>, decimal: &str) {
    let unsigned = decimal.strip_prefix('-').inspect(|_| out.push(b'-')).unwrap_or(decimal);
    let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut all = [b'0'; 32];
    all[..whole.len()].copy_from_slice(whole.as_bytes());
    all[whole.len()..][..fraction.len()].copy_from_slice(fraction.as_bytes());
    let first = all.iter().position(|&digit| digit != b'0').unwrap_or(0);
    let digits = &all[first..=all.iter().rposition(|&digit| digit != b'0').unwrap_or(0)];
    let exponent = exponent.parse().unwrap_or(0) + whole.len() as i32 - 1 - first as i32;

    if (-4..0).contains(&exponent) {
        out.extend_from_slice(&b"0.000"[..(1 - exponent) as usize]);
        return out.extend_from_slice(digits);
    }
    let is_fixed = (0..=16).contains(&exponent);
    let whole_len = if is_fixed { exponent as usize + 1 } else { 1 };
    let (whole, fraction) = digits.split_at(whole_len.min(digits.len()));
    out.extend_from_slice(whole);
    out.resize(out.len() + whole_len - whole.len(), b'0');
    out.push(b'.');
    out.extend_from_slice(if fraction.is_empty() { b"0" } else { fraction });
    if !is_fixed {
        out.push(b'E');
        out.extend_from_slice(itoa::Buffer::new().format(exponent).as_bytes());
    }
}
