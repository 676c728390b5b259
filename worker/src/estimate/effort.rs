//! How long a sample goes on, and how large its pieces are.

use std::num::NonZeroU16;
use std::time::Duration;

/// A sample of a smaller board ends once it has this many pieces.
const FEW_PIECES: usize = 20;
/// That of the wanted board needs this many.
const MANY_PIECES: usize = 60;
/// The most that a piece should take, unless there is time for [`AMPLE_PIECES`] larger ones.
const PIECE_SECONDS: f64 = 0.5;
/// This many pieces leave an error of about 5%.
const AMPLE_PIECES: f64 = 2000.0;

/// When a sample is large enough.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// It may end after this time, if it has `pieces` and no more than `error`.
    pub(super) shortest: Duration,
    pub(super) pieces: usize,
    pub(super) error: f64,
    /// No piece is begun after this time.
    pub(super) longest: Duration,
    /// The time for pieces that have begun to finish. They tend to be slow, so without them the estimate would be low.
    pub(super) grace: Duration,
}

impl Effort {
    /// For the boards on the way.
    pub(super) const QUICK: Self = Self {
        shortest: Duration::from_secs(1),
        pieces: FEW_PIECES,
        error: f64::INFINITY,
        longest: Duration::from_secs(2),
        grace: Duration::from_secs(2),
    };
    /// For the wanted board.
    pub(super) const THOROUGH: Self = Self {
        shortest: Duration::from_secs(3),
        pieces: MANY_PIECES,
        error: 0.2,
        longest: Duration::from_secs(30),
        grace: Duration::from_secs(12),
    };

    /// Takes all of `time`.
    pub(super) fn lasting(time: Duration) -> Self {
        let grace = (time / 20).max(Self::THOROUGH.grace).min(time / 3);
        Self { shortest: time - grace, longest: time - grace, grace, ..Self::THOROUGH }
    }

    /// The same, but over within `time`.
    pub(super) fn within(self, time: Duration) -> Self {
        let grace = self.grace.min(time / 3);
        Self { longest: self.longest.min(time - grace), grace, ..self }
    }

    /// Whether there is time for a sample of pieces that take `seconds` each, of which some take several times that.
    pub(super) fn has_room_for(self, seconds: f64, threads: NonZeroU16) -> bool {
        let time = self.longest.as_secs_f64();
        8.0 * seconds <= time && self.pieces as f64 * seconds <= time * f64::from(threads.get())
    }

    /// How often to halve a unit. Pieces are as large as a good sample allows: the parts of a unit share work, so that
    /// small pieces overstate its cost.
    pub(super) fn halvings(self, expected_seconds: f64, units: u64, threads: NonZeroU16) -> u32 {
        let (time, unit_seconds) = (self.longest.as_secs_f64(), expected_seconds / units.max(1) as f64);
        let thread_seconds = time * f64::from(threads.get());
        if 3.0 * expected_seconds <= thread_seconds && 8.0 * unit_seconds <= time {
            return 0;
        }
        let ample = (thread_seconds / AMPLE_PIECES).min(self.grace.as_secs_f64() / 8.0);
        let piece_seconds = PIECE_SECONDS.min(thread_seconds / (2 * self.pieces) as f64).max(ample);
        // No unit has 2^128 pieces. The cap matters when no time is left, and the quotient is infinite.
        ((unit_seconds / piece_seconds).log2().ceil() as u32).min(128)
    }
}
