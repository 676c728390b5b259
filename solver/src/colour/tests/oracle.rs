//! The value of a row set, straight from its definition, with none of the solver's code.

pub(super) struct Oracle {
    pub(super) n: u32,
    pub(super) all: u32,
    even: u32,
    odd: u32,
}

impl Oracle {
    pub(super) fn new(n: u32) -> Self {
        let all = ((1u64 << n) - 1) as u32;
        Self { n, all, even: all & 0x5555_5555, odd: all & 0xaaaa_aaaa }
    }

    pub(super) fn value(&self, rows: u32) -> u128 {
        let mut orbit = vec![rows, self.reverse(rows)];
        if self.n.is_multiple_of(2) {
            orbit.extend([rows ^ self.all, self.reverse(rows) ^ self.all]);
        }
        orbit.sort_unstable();
        orbit.dedup();
        if orbit[0] != rows || !self.is_balanced(rows) {
            return 0;
        }
        orbit.len() as u128 * self.weighted_products(rows, |set| self.order(set))
    }

    pub(super) fn is_balanced(&self, rows: u32) -> bool {
        (rows & self.even).count_ones() == (rows & self.odd).count_ones() + self.n % 2
    }

    /// The sum over C of t(R, C) * Even(R, C) * Odd(~R, ~C), where t goes by `order`.
    pub(super) fn weighted_products(&self, rows: u32, order: impl Fn(u32) -> (u32, u32)) -> u128 {
        let (evens, odds) = (self.counts(0, rows), self.counts(1, rows ^ self.all));
        let term = |columns: u32| match evens[columns as usize] * odds[(columns ^ self.all) as usize] {
            0 => 0,
            product => (order(columns).cmp(&order(rows)) as i8 + 1) as u128 * product,
        };
        (0..=self.all).map(term).sum()
    }

    /// For every column set, the placements of `colour` on it and on `rows`.
    fn counts(&self, colour: u32, rows: u32) -> Vec<u128> {
        let mut counts = vec![0; 1 << self.n];
        self.place(colour, rows, [0; 3], &mut counts);
        counts
    }

    fn place(&self, colour: u32, rows: u32, taken: [u64; 3], counts: &mut [u128]) {
        if rows == 0 {
            counts[taken[0] as usize] += 1;
            return;
        }
        let row = rows.trailing_zeros();
        for column in (0..self.n).filter(|column| (row + column) % 2 == colour) {
            let lines = [1 << column, 1 << (row + column), 1 << (self.n + row - column)];
            if (0..3).all(|kind| taken[kind] & lines[kind] == 0) {
                self.place(colour, rows & (rows - 1), [0, 1, 2].map(|kind| taken[kind] | lines[kind]), counts);
            }
        }
    }

    pub(super) fn order(&self, set: u32) -> (u32, u32) {
        if self.n % 2 == 1 {
            return (set & self.odd, set & self.even)
                .min((self.reverse(set) & self.odd, self.reverse(set) & self.even));
        }
        let [u, v] = [set & self.odd, self.reverse(set & self.even)].map(|half| half.min(half ^ self.odd));
        (u.min(v), u.max(v))
    }

    pub(super) fn reverse(&self, set: u32) -> u32 {
        (0..self.n).filter(|line| set >> line & 1 == 1).map(|line| 1 << (self.n - 1 - line)).sum()
    }
}
