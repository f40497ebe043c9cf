//! Delta debugging, over anything.

/// Removes ever smaller chunks of `items` for as long as `holds` accepts what is left. No single
/// item can be removed from the result.
///
/// Unlike Zeller's `ddmin`, it tries only complements, and carries on after a success instead of
/// starting over. That spends far fewer tests where what is needed lies scattered.
pub fn ddmin<T: Clone, E>(
    mut items: Vec<T>,
    mut holds: impl FnMut(&[T]) -> Result<bool, E>,
) -> Result<Vec<T>, E> {
    let mut size = items.len();
    while !items.is_empty() {
        size = size.min(items.len()).div_ceil(2);
        let before = items.len();
        // From the end, since later items depend on earlier ones more often than the reverse.
        let mut end = items.len();
        while end > 0 {
            let start = end.saturating_sub(size);
            let rest = [&items[..start], &items[end..]].concat();
            if holds(&rest)? {
                (items, end) = (rest, start);
            } else {
                // Pairs overlap, so that none like "open, close" is missed for where it lies.
                end = if size == 2 { end - 1 } else { start };
            }
        }
        if size == 1 && items.len() == before {
            break;
        }
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn keeps_exactly_what_is_needed(needed in prop::collection::btree_set(0..60, 0..8)) {
            let holds = |rest: &[i32]| Ok::<_, ()>(needed.iter().all(|it| rest.contains(it)));
            prop_assert_eq!(ddmin((0..60).collect(), holds), Ok(Vec::from_iter(needed.clone())));
        }
    }
}
