//! The members of a small object: a copy-on-write vector in one reference-counted allocation.
//!
//! Beyond what a library's has, it has room for a [`Summary`] and a [`Stamp`], and its only owner
//! frees it without an atomic write. Nearly all objects are small, and have one owner.

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::prefetch::prefetch_children;
use super::stamp::Stamp;
use super::summary::Summary;

/// It holds at most 128 items, far more than a small object has.
///
/// If `capacity` is 0, `items` dangles. Otherwise it points just past a [`Header`], at room for
/// `capacity` items of which the first `len` are initialised. Only a sole owner changes those, so
/// all owners agree on `len`.
pub(super) struct Narrow<T> {
    items: NonNull<T>,
    len: u8,
    capacity: u8,
    pub summary: Summary,
}

struct Header {
    owners: AtomicUsize,
    stamp: AtomicU64,
}

// SAFETY: as for `Arc<[T]>`: owners are counted atomically, and shared items are only read.
unsafe impl<T: Send + Sync> Send for Narrow<T> {}
// SAFETY: the same.
unsafe impl<T: Send + Sync> Sync for Narrow<T> {}

impl<T> Narrow<T> {
    #[inline]
    pub const fn new() -> Self {
        Self { items: NonNull::dangling(), len: 0, capacity: 0, summary: Summary::UNKNOWN }
    }

    /// Takes as many of `items` as fit in `capacity`.
    #[inline(always)]
    pub fn collect(capacity: usize, items: impl Iterator<Item = T>) -> Self {
        if capacity == 0 {
            return Self::new();
        }
        let capacity = u8::try_from(capacity).expect("a wider object is indexed");
        let layout = Self::layout(capacity);
        // SAFETY: the layout is not empty. It has room for the header, and after that for the
        // `capacity` items that are written at most. If `items` panics, they are only leaked.
        unsafe {
            let Some(header) = NonNull::new(alloc::alloc(layout).cast::<Header>()) else {
                alloc::handle_alloc_error(layout)
            };
            header.write(Header { owners: 1.into(), stamp: Stamp::NONE.0.into() });
            let (first, mut len) = (header.add(1).cast::<T>(), 0);
            items.take(capacity.into()).for_each(|item| {
                first.add(usize::from(len)).write(item);
                len += 1;
            });
            Self { items: first, len, capacity, summary: Summary::UNKNOWN }
        }
    }

    #[inline]
    fn layout(capacity: u8) -> Layout {
        const { assert!(align_of::<T>() <= align_of::<Header>()) };
        let size = size_of::<Header>() + usize::from(capacity) * size_of::<T>();
        Layout::from_size_align(size, align_of::<Header>()).expect("255 items are not too large")
    }

    #[inline]
    fn header(&self) -> Option<&Header> {
        // SAFETY: with a capacity there is a header, which lives as long as any owner.
        (self.capacity > 0).then(|| unsafe { self.items.cast::<Header>().sub(1).as_ref() })
    }

    #[inline]
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: `len` items are initialised, and cannot change while `self` is borrowed.
        unsafe { NonNull::slice_from_raw_parts(self.items, self.len.into()).as_ref() }
    }

    #[inline]
    pub fn is_shared(&self) -> bool {
        self.header().is_some_and(|header| header.owners.load(Acquire) > 1)
    }

    /// A clone. Nobody can race with a sole owner, which therefore needs no atomic increment.
    #[inline(always)]
    pub fn share(&mut self) -> Self {
        match self.header() {
            Some(header) if !self.is_shared() => {
                header.owners.store(2, Relaxed);
                Self { ..*self }
            }
            _ => self.clone(),
        }
    }

    #[inline]
    pub fn has_stamp(&self, stamp: Stamp) -> bool {
        self.header().is_some_and(|header| header.stamp.load(Relaxed) == stamp.0)
    }

    #[inline]
    pub fn stamp(&self, stamp: Stamp) {
        if let Some(header) = self.header() {
            header.stamp.store(stamp.0, Relaxed);
        }
    }

    /// Drops the items and the allocation, for a caller that is their last owner.
    #[inline(never)]
    unsafe fn free(&mut self) {
        prefetch_children(self.as_slice());
        // SAFETY: the caller is the last owner of an allocation, which has this layout.
        unsafe {
            NonNull::slice_from_raw_parts(self.items, self.len.into()).drop_in_place();
            let header = self.items.cast::<Header>().sub(1);
            alloc::dealloc(header.as_ptr().cast(), Self::layout(self.capacity));
        }
    }
}

impl<T: Clone> Narrow<T> {
    /// Every edit starts here. Afterwards `self` is the sole owner, with room for `capacity` items.
    #[inline]
    fn prepare_edit(&mut self, capacity: usize) {
        if self.is_shared() || capacity > self.capacity.into() {
            self.reallocate(capacity);
        }
        self.summary = Summary::UNKNOWN;
        self.stamp(Stamp::NONE);
    }

    fn reallocate(&mut self, capacity: usize) {
        *self = match self.is_shared() {
            true => Self::collect(capacity, self.as_slice().iter().cloned()),
            // SAFETY: `self` is not shared.
            false => Self::collect(capacity, unsafe { self.take_all() }),
        };
    }

    /// Moves the items out, for a caller that is their sole owner. Those not taken are leaked.
    #[inline]
    unsafe fn take_all(&mut self) -> impl Iterator<Item = T> {
        let (items, len) = (self.items, usize::from(std::mem::take(&mut self.len)));
        // SAFETY: each was initialised and is read once, and `self` no longer counts it.
        (0..len).map(move |at| unsafe { items.add(at).read() })
    }

    #[inline]
    pub fn make_mut(&mut self) -> &mut [T] {
        self.prepare_edit(self.len.into());
        // SAFETY: `len` items are initialised, and nobody else can reach them.
        unsafe { NonNull::slice_from_raw_parts(self.items, self.len.into()).as_mut() }
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        let len = usize::from(self.len);
        self.prepare_edit(if self.len < self.capacity { len + 1 } else { (2 * len).max(1) });
        // SAFETY: `self` is the sole owner, and has room for one more.
        unsafe { self.items.add(len).write(item) };
        self.len += 1;
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.prepare_edit(self.len.into());
        self.len = self.len.checked_sub(1)?;
        // SAFETY: the item was initialised, and `self`, the sole owner, no longer counts it.
        Some(unsafe { self.items.add(self.len.into()).read() })
    }

    pub fn into_vec(mut self) -> Vec<T> {
        match self.is_shared() {
            true => self.as_slice().to_vec(),
            // SAFETY: `self` is not shared.
            false => unsafe { self.take_all() }.collect(),
        }
    }
}

impl<T> Clone for Narrow<T> {
    #[inline]
    fn clone(&self) -> Self {
        // Only leaked clones could overflow the count. `Arc` aborts at the same point.
        if self.header().is_some_and(|it| it.owners.fetch_add(1, Relaxed) > isize::MAX as usize) {
            std::process::abort();
        }
        Self { ..*self }
    }
}

impl<T> Drop for Narrow<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(Header { owners, .. }) = self.header()
            && (owners.load(Acquire) == 1 || owners.fetch_sub(1, AcqRel) == 1)
        {
            // SAFETY: no other owner is left, and none can appear without one to clone.
            unsafe { self.free() }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;
    use std::sync::Arc;

    use super::*;

    #[test]
    fn any_edits_match_a_vector_and_drop_each_item_once() {
        let token = Rc::new(());
        // Each number spells six steps in base 6.
        for script in 0..6_usize.pow(6) {
            let (mut ours, mut model, mut clones) = (Narrow::new(), Vec::new(), Vec::new());
            for step in 0..6 {
                match script / 6_usize.pow(step) % 6 {
                    0 | 1 => {
                        ours.push((step, Rc::clone(&token)));
                        model.push((step, Rc::clone(&token)));
                    }
                    2 => assert_eq!(ours.pop(), model.pop()),
                    3 => {
                        ours.make_mut().reverse();
                        model.reverse();
                    }
                    4 => clones.push((ours.share(), model.clone())),
                    _ => drop(clones.pop()),
                }
            }
            for (ours, model) in [(ours, model)].into_iter().chain(clones) {
                assert_eq!(ours.into_vec(), model, "{script}");
            }
            assert_eq!(Rc::strong_count(&token), 1, "{script}");
        }
    }

    #[test]
    fn threads_edit_their_own_clones_and_drop_each_item_once() {
        let token = Arc::new(());
        for _ in 0..50 {
            let mut first = Narrow::collect(3, std::iter::repeat_with(|| Arc::clone(&token)));
            let owners = [first.share(), first.share(), first];
            std::thread::scope(|scope| {
                for (more, mut own) in owners.into_iter().enumerate() {
                    scope.spawn(move || {
                        let before = own.clone();
                        (0..more).for_each(|_| own.push(Arc::clone(&before.as_slice()[0])));
                        assert_eq!((before.as_slice().len(), own.into_vec().len()), (3, 3 + more));
                    });
                }
            });
            assert_eq!(Arc::strong_count(&token), 1);
        }
    }

    #[test]
    fn clones_share_a_stamp_until_they_are_edited() {
        let (mut first, stamp) = (Narrow::collect(2, [1, 2].into_iter()), Stamp::fresh());
        let mut second = first.clone();
        first.stamp(stamp);
        assert!(second.has_stamp(stamp) && !second.has_stamp(stamp.variant(1)));
        second.make_mut();
        assert!(first.has_stamp(stamp) && !second.has_stamp(stamp));
        first.pop();
        assert!(!first.has_stamp(stamp));
    }
}
