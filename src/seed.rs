//! Seeds and hashes that are the same on every machine and in every release.

use rand::{Rng as _, SeedableRng};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The one generator in use. Unlike `SmallRng`, its output is fixed.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// A generator started from `seed`. Neighbouring seeds give unrelated streams.
pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

/// The seed for the `index`th use of `parent` for a `purpose`.
pub fn derive(parent: u64, purpose: &str, index: u64) -> u64 {
    xxh3_64_with_seed(&index.to_le_bytes(), xxh3_64_with_seed(purpose.as_bytes(), parent))
}

/// A hash that is safe to store.
pub fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// A number below `bound`, for the innermost loops. It skips the rejection step of `random_range`,
/// at a bias below `bound` in 2^64.
#[inline]
pub fn below(rng: &mut Rng, bound: usize) -> usize {
    ((u128::from(rng.next_u64()) * bound as u128) >> 64) as usize
}
