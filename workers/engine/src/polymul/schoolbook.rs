//! The quadratic product, which is also every other method's base case.

use super::LANES;
use crate::platform::vector::vectorised;

/// Coefficients of the product that stay in registers while their terms are summed.
const TILE: usize = 4 * LANES;

pub fn scratch_length(length: usize) -> usize {
    length + 2 * TILE
}

/// `a` and `b` have one length, a multiple of `LANES`, and `product` has twice that.
pub fn multiply(a: &[u16], b: &[u16], product: &mut [u16], scratch: &mut [u16]) {
    vectorised(
        #[inline(always)]
        || {
            // With zeros on both sides of `b`, a tile at either end needs no special case.
            let padded = &mut scratch[..scratch_length(b.len())];
            padded[..TILE].fill(0);
            padded[TILE..][..b.len()].copy_from_slice(b);
            padded[TILE + b.len()..].fill(0);
            let (tiles, rest) = product.as_chunks_mut::<TILE>();
            for (index, sums) in tiles.iter_mut().enumerate() {
                *sums = tile(a, padded, index * TILE);
            }
            if !rest.is_empty() {
                rest.copy_from_slice(&tile::<{ 2 * LANES }>(a, padded, tiles.len() * TILE));
            }
        },
    )
}

/// The product's coefficients from `start`.
#[inline(always)]
fn tile<const WIDTH: usize>(a: &[u16], padded: &[u16], start: usize) -> [u16; WIDTH] {
    let (first, end) = ((start + 1).saturating_sub(a.len()), a.len().min(start + WIDTH));
    let reached = &padded[TILE + start + 1 - end..TILE + start - first + WIDTH];
    let mut sums = [0u16; WIDTH];
    for (factor, window) in a[first..end].iter().rev().zip(reached.windows(WIDTH)) {
        for lane in 0..WIDTH {
            sums[lane] = sums[lane].wrapping_add(factor.wrapping_mul(window[lane]));
        }
    }
    sums
}
