//! The float printer against the specification's algorithm, taken literally.

use std::fmt::LowerExp;
use std::str::FromStr;

use nbtkit::{NbtTag, nbt, snbt};
use proptest::collection::vec;
use proptest::prelude::*;

fn literal<F: LowerExp + FromStr + PartialEq>(value: F) -> String {
    let mut candidates = (0..17).map(|decimals| format!("{value:.decimals$e}"));
    let found = candidates.find(|text| text.parse::<F>().is_ok_and(|back| back == value)).unwrap();
    let (mantissa, exponent) = found.split_once('e').unwrap();
    let (digits, exponent) = (mantissa.replace(['-', '.'], ""), exponent.parse::<i32>().unwrap());
    let split = |whole_len: usize| {
        let padded = format!("{:0<1$}", digits.trim_end_matches('0'), whole_len + 1);
        format!("{}.{}", &padded[..whole_len], &padded[whole_len..])
    };
    let unsigned = match exponent {
        0..=16 => split(exponent as usize + 1),
        -4..0 => format!("0.{}{}", "0".repeat((-exponent - 1) as usize), digits.trim_end_matches('0')),
        _ => format!("{}E{exponent}", split(1)),
    };
    if mantissa.starts_with('-') { format!("-{unsigned}") } else { unsigned }
}

#[track_caller]
fn check(value: impl Into<NbtTag>) {
    let tag = value.into();
    let expected = match tag {
        NbtTag::Float(value) if value.is_finite() => literal(value) + "f",
        NbtTag::Double(value) if value.is_finite() => literal(value) + "d",
        _ => return,
    };
    assert_eq!(tag.to_string(), expected);
    assert_eq!(snbt::parse(&expected).unwrap(), tag);
}

#[test]
fn the_examples_print_as_specified() {
    let floats = nbt!([1f32, 0.75f32, 0.49823147f32, 2000f32, 1e20f32, -0f32, f32::NAN, f32::INFINITY]);
    assert_eq!(floats.to_string(), "[1.0f,0.75f,0.49823147f,2000.0f,1.0E20f,-0.0f,NaNf,Infinityf]");
    let doubles = nbt!([1.0, 0.75, 2000.0, 0.015, 1e20, 1e-30, 1e-4, 1e-5, 1e16, 1e17, f64::NEG_INFINITY]);
    let expected =
        "[1.0d,0.75d,2000.0d,0.015d,1.0E20d,1.0E-30d,0.0001d,1.0E-5d,10000000000000000.0d,1.0E17d,-Infinityd]";
    assert_eq!(doubles.to_string(), expected);
    assert_eq!(nbt!(2f64.powi(-44)).to_string(), "5.6843418860808015E-14d");
}

#[test]
fn every_power_of_two_and_its_neighbours() {
    for bits in (0..512).map(|exponent| exponent << 23).chain((0..23).map(|bit| 1u32 << bit)) {
        (-2..=2).for_each(|step| check(f32::from_bits(bits.wrapping_add_signed(step))));
    }
    for bits in (0..4096).map(|exponent| exponent << 52).chain((0..52).map(|bit| 1u64 << bit)) {
        (-1..=1).for_each(|step| check(f64::from_bits(bits.wrapping_add_signed(step))));
    }
}

#[test]
fn every_power_of_ten_and_its_neighbours() {
    for power in (-324..=308).map(|exponent| format!("1e{exponent}")) {
        let (float, double) = (power.parse::<f32>().unwrap(), power.parse::<f64>().unwrap());
        [float.next_down(), float, float.next_up()].into_iter().for_each(check);
        [double.next_down(), double, double.next_up()].into_iter().for_each(check);
    }
}

proptest! {
    #![proptest_config(crate::arbitrary::seeded())]

    #[test]
    fn random_bits(all in vec(any::<u64>(), 40)) {
        for bits in all {
            check(f64::from_bits(bits));
            check(f32::from_bits(bits as u32));
        }
    }

    /// These have short exact expansions, so rounding them can meet a tie.
    #[test]
    fn random_binary_fractions(all in vec((any::<i64>(), 0..60, 0..30), 40)) {
        for (whole, dropped, shift) in all {
            let value = (whole >> dropped) as f64 / f64::from(1 << shift);
            check(value);
            check(value as f32);
        }
    }
}
