//! One level of splitting into independent products, which a thread pool can share out.

use std::num::Wrapping;

type Coefficient = Wrapping<u16>;
/// What each part of an operand is multiplied by, before the parts are summed.
pub type Weights = [i16; 4];

const THIRD: Coefficient = Wrapping(43_691); // 3 * 43,691 = 1 modulo 2^16
const FIFTH: Coefficient = Wrapping(52_429); // 5 * 52,429 = 1 modulo 2^16

/// Operands are cut into `PARTS`, and make `PRODUCTS` products of parts.
pub trait Split<const PRODUCTS: usize> {
    const PARTS: usize;
    const A_WEIGHTS: [Weights; PRODUCTS];
    const B_WEIGHTS: [Weights; PRODUCTS] = Self::A_WEIGHTS;

    /// From one coefficient of each product to that of each of the result's `2 * PARTS - 1` parts.
    fn interpolate(values: [Coefficient; PRODUCTS]) -> [Coefficient; PRODUCTS];
}

/// Schoolbook: each half by each half.
pub struct Quadrants;

impl Split<4> for Quadrants {
    const PARTS: usize = 2;
    const A_WEIGHTS: [Weights; 4] = [[1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0]];
    const B_WEIGHTS: [Weights; 4] = [[1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]];

    #[inline(always)]
    fn interpolate([low, low_high, high_low, high]: [Coefficient; 4]) -> [Coefficient; 4] {
        [low, low_high + high_low, high, Wrapping(0)]
    }
}

/// Karatsuba: the points 0, 1 and infinity.
pub struct Toom2;

impl Split<3> for Toom2 {
    const PARTS: usize = 2;
    const A_WEIGHTS: [Weights; 3] = [[1, 0, 0, 0], [1, 1, 0, 0], [0, 1, 0, 0]];

    #[inline(always)]
    fn interpolate([c0, one, c2]: [Coefficient; 3]) -> [Coefficient; 3] {
        [c0, one - c0 - c2, c2]
    }
}

/// The points 0, 1, -1, 2 and infinity. Halving loses one bit.
pub struct Toom3;

impl Split<5> for Toom3 {
    const PARTS: usize = 3;
    const A_WEIGHTS: [Weights; 5] =
        [[1, 0, 0, 0], [1, 1, 1, 0], [1, -1, 1, 0], [1, 2, 4, 0], [0, 0, 1, 0]];

    #[inline(always)]
    fn interpolate([c0, one, minus_one, two, c4]: [Coefficient; 5]) -> [Coefficient; 5] {
        let c2 = ((one + minus_one) >> 1) - c0 - c4;
        let c1_c3 = (one - minus_one) >> 1;
        let c1_4c3 = (two - c0 - (c2 << 2) - (c4 << 4)) >> 1;
        let c3 = (c1_4c3 - c1_c3) * THIRD;
        [c0, c1_c3 - c3, c2, c3, c4]
    }
}

/// The points 0, 1, -1, 2, -2, 1/2 (scaled by 8) and infinity. Dividing by 8 loses three bits.
pub struct Toom4;

impl Split<7> for Toom4 {
    const PARTS: usize = 4;
    const A_WEIGHTS: [Weights; 7] = [
        [1, 0, 0, 0],
        [1, 1, 1, 1],
        [1, -1, 1, -1],
        [1, 2, 4, 8],
        [1, -2, 4, -8],
        [8, 4, 2, 1],
        [0, 0, 0, 1],
    ];

    /// A name such as `c2_4c4` holds c2 + 4 c4.
    #[inline(always)]
    fn interpolate(values: [Coefficient; 7]) -> [Coefficient; 7] {
        let [c0, one, minus_one, two, minus_two, half, c6] = values;
        let c2_c4 = ((one + minus_one) >> 1) - c0 - c6;
        let c2_4c4 = (two + minus_two - (c0 << 1) - (c6 << 7)) >> 3;
        let c4 = (c2_4c4 - c2_c4) * THIRD;
        let c2 = c2_c4 - c4;

        let c1_c3_c5 = (one - minus_one) >> 1;
        let c1_4c3_16c5 = (two - minus_two) >> 2;
        let c5_4c3_16c1 = (half - (c0 << 6) - (c2 << 4) - (c4 << 2) - c6) >> 1;
        let c3_5c5 = (c1_4c3_16c5 - c1_c3_c5) * THIRD;
        let c3 = (((c1_c3_c5 << 4) - c5_4c3_16c1) * THIRD - c3_5c5) * THIRD;
        let c5 = (c3_5c5 - c3) * FIFTH;
        [c0, c1_c3_c5 - c3 - c5, c2, c3, c4, c5, c6]
    }
}
