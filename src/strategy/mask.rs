//! A subset of an offer, a bit for each action.

use smallvec::SmallVec;

use crate::seed::{self, Rng};

pub struct Mask(SmallVec<[u64; 2]>);

impl Mask {
    /// The items that pass `test`.
    #[inline]
    pub fn of<T>(items: &[T], test: impl Fn(&T) -> bool) -> Self {
        let word = |chunk: &[T]| {
            chunk.iter().rev().fold(0, |bits, item| bits << 1 | u64::from(test(item)))
        };
        let mut words = SmallVec::new();
        items.chunks(64).for_each(|chunk| words.push(word(chunk)));
        Self(words)
    }

    /// All of `count` items.
    pub fn full(count: usize) -> Self {
        Self(
            (0..count)
                .step_by(64)
                .map(|first| u64::MAX >> 64_usize.saturating_sub(count - first))
                .collect(),
        )
    }

    /// Only the item at `index`, if there is one, of `count` items.
    pub fn only(index: Option<usize>, count: usize) -> Self {
        let mut words = SmallVec::from_elem(0, count.div_ceil(64));
        if let Some(index) = index {
            words[index / 64] = 1 << (index % 64);
        }
        Self(words)
    }

    #[inline]
    pub fn combine(mut self, other: &Self, operator: impl Fn(u64, u64) -> u64) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(own, &other)| *own = operator(*own, other));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&bits| bits == 0)
    }

    pub fn contains(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        crate::gui::ones(&self.0)
    }

    /// One member, each as likely as the others.
    pub fn choose(&self, rng: &mut Rng) -> Option<usize> {
        let count: u32 = self.0.iter().map(|bits| bits.count_ones()).sum();
        (count > 0).then(|| self.iter().nth(seed::below(rng, count as usize))).flatten()
    }
}
