//! Three half-size products in place of four, down to the schoolbook base case.

use super::{LANES, add_to, schoolbook};
use crate::platform::vector::vectorised;

/// Up to this length, another level's additions cost more than the products that it saves.
const BASE_CASE: usize = 256;

pub fn scratch_length(length: usize) -> usize {
    if length <= BASE_CASE {
        return schoolbook::scratch_length(BASE_CASE);
    }
    4 * low_length(length) + scratch_length(low_length(length))
}

/// Takes what `schoolbook::multiply` takes.
pub fn multiply(a: &[u16], b: &[u16], product: &mut [u16], scratch: &mut [u16]) {
    if a.len() <= BASE_CASE {
        return schoolbook::multiply(a, b, product, scratch);
    }
    vectorised(
        #[inline(always)]
        || {
            let half = low_length(a.len());
            let (sums, scratch) = scratch.split_at_mut(2 * half);
            let (middle, scratch) = scratch.split_at_mut(2 * half);
            let (a_sum, b_sum) = sums.split_at_mut(half);
            for (sum, operand) in [(&mut *a_sum, a), (&mut *b_sum, b)] {
                sum.copy_from_slice(&operand[..half]);
                add_to(sum, &operand[half..]);
            }
            let (low, high) = product.split_at_mut(2 * half);
            multiply(&a[..half], &b[..half], low, scratch);
            multiply(&a[half..], &b[half..], high, scratch);
            multiply(a_sum, b_sum, middle, scratch);
            for outer in [low, high] {
                for (middle, term) in middle.iter_mut().zip(outer) {
                    *middle = middle.wrapping_sub(*term);
                }
            }
            add_to(&mut product[half..], middle);
        },
    )
}

/// The halves may differ by a vector, which spares padding to a power of two.
fn low_length(length: usize) -> usize {
    (length / 2).next_multiple_of(LANES)
}
