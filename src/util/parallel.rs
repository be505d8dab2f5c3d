//! Work on all cores, with the results in the order of the items.
//!
//! Rayon's iterators compile their whole scheduler again for every closure that they are given.
//! Here they see one type of closure, which takes a good part off the build.

use std::sync::Mutex;

use rayon::prelude::*;

/// Enough to keep every core busy when some items take much longer than others.
const MAX_BATCHES: usize = 256;

pub fn map<T: Copy + Sync, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    map_in_batches(items, 1, work)
}

/// For work that is too little to hand to another thread for fewer than `least` items.
pub fn map_in_batches<T: Copy + Sync, R: Send>(
    items: impl IntoIterator<Item = T>,
    least: usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    in_batches(&items, least, &|batch| batch.iter().map(|&item| work(item)).collect())
}

/// Each item gives any number of results, such as those of an `Option` or a `Vec`.
pub fn flat_map<T: Copy + Sync, R: Send, I: IntoIterator<Item = R>>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> I + Sync,
) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    in_batches(&items, 1, &|batch| {
        let mut results = Vec::new();
        for &item in batch {
            results.extend(work(item));
        }
        results
    })
}

pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut first, mut second) = (Some(first), Some(second));
    let (mut a, mut b) = (None, None);
    both(&mut || a = first.take().map(|work| work()), &mut || b = second.take().map(|work| work()));
    a.zip(b).expect("both have run")
}

fn in_batches<T: Sync, R: Send>(
    items: &[T],
    least: usize,
    work: &(dyn Fn(&[T]) -> Vec<R> + Sync),
) -> Vec<R> {
    let size = items.len().div_ceil(MAX_BATCHES).max(least);
    if items.len() <= size {
        return work(items);
    }
    let done: Vec<Mutex<Vec<R>>> = items.chunks(size).map(|_| Mutex::default()).collect();
    for_each(done.len(), &|batch| {
        let start = batch * size;
        let results = work(&items[start..items.len().min(start + size)]);
        *done[batch].lock().expect("only this call holds it") = results;
    });
    let mut all = Vec::new();
    for results in done {
        all.append(&mut results.into_inner().expect("a panic has ended the call"));
    }
    all
}

fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}

fn both(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_their_items_at_any_count() {
        for count in [0, 1, 2, MAX_BATCHES, MAX_BATCHES + 1, 10_007] {
            let doubled: Vec<usize> = (0..count).map(|item| 2 * item).collect();
            assert_eq!(map(0..count, |item| 2 * item), doubled);
            assert_eq!(map_in_batches(0..count, 64, |item| 2 * item), doubled);
            assert_eq!(flat_map(0..2 * count, |item| (item % 2 == 0).then_some(item)), doubled);
        }
    }
}
