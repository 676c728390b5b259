//! The tree near its root, where it splits on the diagonals of the keys and so moves only buckets.

use super::branches::Branches;
use super::buckets::{Bucket, Buckets, Keys};
use super::shares::worth;
use crate::cancel::Cancelled;
use crate::colour::bits::ones;
use crate::simd::ops::Simd;

/// Placements have more diagonals to choose from. They take over once the best split of the keys is worth less than
/// this, or the longer list is shorter than [`SHORT`].
const LEAST_WORTH: f32 = 0.1;
const SHORT: u32 = 4000;

pub(super) struct Trunk<'a, 'b, S> {
    lists: [&'a Buckets<'a>; 2],
    /// The diagonals that the placements lack, on which every path has to split.
    dropped: u32,
    branches: &'a mut Branches<'b, S>,
}

impl<'a, 'b, S: Simd> Trunk<'a, 'b, S> {
    /// Joins the sliced and the streamed side's `lists`.
    pub(super) fn join(
        lists: [&'a Buckets<'a>; 2],
        keys: Keys,
        branches: &'a mut Branches<'b, S>,
    ) -> Result<(), Cancelled> {
        let [mut sliced, mut streamed] = lists.map(|list| list.buckets.clone());
        Self { lists, dropped: keys.dropped, branches }.split([&mut sliced, &mut streamed], keys.all)
    }

    /// Joins some buckets of each side, which can only clash on those of the keys' diagonals that are `open`.
    fn split(&mut self, sides: [&mut [Bucket]; 2], open: u32) -> Result<(), Cancelled> {
        if sides.iter().any(|buckets| buckets.is_empty()) {
            return Ok(());
        }
        let usage = sides.each_ref().map(|buckets| Usage::of(self.branches.simd, buckets));
        let longer = usize::from(usage[1].all > usage[0].all);
        let share = |side: usize, diagonal: usize| usage[side].users[diagonal] as f32 / usage[side].all as f32;
        let owed = open & self.dropped;
        let choices = ones(if usage[longer].all < SHORT { owed } else { open });
        let choices = choices.map(|diagonal| (worth(share(longer, diagonal), share(1 - longer, diagonal)), diagonal));
        let best = choices.max_by(|one, other| one.0.total_cmp(&other.0));
        let Some((_, diagonal)) = best.filter(|&(worth, _)| owed != 0 || worth >= LEAST_WORTH) else {
            return self.branches.join_buckets([(self.lists[0], sides[0]), (self.lists[1], sides[1])]);
        };

        let [sliced, streamed] = sides;
        let (a, b) = if longer == 0 { (sliced, streamed) } else { (streamed, sliced) };
        let (a_avoiders, b_avoiders) = (avoiders_first(a, diagonal), avoiders_first(b, diagonal));
        let (avoiders, users) = a.split_at_mut(a_avoiders);
        for (a, end) in [(users, b_avoiders), (avoiders, b.len())] {
            let mut sides = [a, &mut b[..end]];
            sides.swap(0, longer);
            self.split(sides, open ^ 1 << diagonal)?;
        }
        Ok(())
    }
}

/// How many placements some buckets have, and how many of those use each diagonal of the keys.
struct Usage {
    all: u32,
    users: [u32; 16],
}

impl Usage {
    fn of(simd: impl Simd, buckets: &[Bucket]) -> Self {
        simd.enter(
            #[inline(always)]
            || {
                let (mut all, mut users) = (0, [0; _]);
                for bucket in buckets {
                    all += bucket.len;
                    for (diagonal, users) in users.iter_mut().enumerate() {
                        *users += if bucket.key & 1 << diagonal == 0 { 0 } else { bucket.len };
                    }
                }
                Self { all, users }
            },
        )
    }
}

/// Moves the buckets that avoid `diagonal` to the front, and returns how many they are.
fn avoiders_first(buckets: &mut [Bucket], diagonal: usize) -> usize {
    let mut avoiders = 0;
    for at in 0..buckets.len() {
        // Always swapped, but kept in front only if it avoids. That saves an unpredictable branch.
        let avoids = buckets[at].key >> diagonal & 1 == 0;
        buckets.swap(avoiders, at);
        avoiders += usize::from(avoids);
    }
    avoiders
}
