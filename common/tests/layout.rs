//! Units tile their plan, whatever the plan.

use std::collections::BTreeSet;

use nqueens_common::{BoardSize, Layout, Method, Plan, PlanOptions, Ring, RowSet, Shard, Task, UnitId, UnitsVersion};

fn layout(options: PlanOptions) -> Layout {
    Layout::new(Plan::try_from(options).unwrap())
}

fn whole(n: u32, method: Method) -> Layout {
    Layout::new(Plan::whole(BoardSize::new(n).unwrap(), method))
}

fn rings(options: PlanOptions) -> Layout {
    layout(PlanOptions { units: UnitsVersion::Rings, ..options })
}

fn prefix_weights(layout: &Layout, unit: UnitId) -> Vec<u32> {
    let Task::Prefixes(_, prefixes) = layout.task(unit) else { panic!("not a prefix unit") };
    prefixes.iter().map(|prefix| prefix.weight).collect()
}

/// The ways to add `rows` queens below `columns`, without masks or symmetry.
fn placements(n: i32, columns: &mut Vec<i32>, rows: u32) -> u32 {
    if rows == 0 {
        return 1;
    }
    let mut total = 0;
    for column in 0..n {
        let attacked = columns.iter().rev().zip(1..).any(|(other, up)| [0, up].contains(&(other - column).abs()));
        if !attacked {
            columns.push(column);
            total += placements(n, columns, rows - 1);
            columns.pop();
        }
    }
    total
}

#[test]
fn weighted_prefixes_stand_for_every_placement_once() {
    for n in 0..=10 {
        for rows in 0..=9 {
            for first_rows in [vec![], vec![n / 2], vec![0, n.max(1) - 1]].into_iter().filter(|f| f.is_empty() || n > 3)
            {
                let mut columns = first_rows.iter().map(|&column| column as i32).collect();
                let expected = placements(n as i32, &mut columns, rows.min(8).min(n - first_rows.len() as u32));
                let layout = layout(PlanOptions { n, prefix_rows: Some(rows), first_rows, ..Default::default() });
                let weights: u32 = layout.units().flat_map(|unit| prefix_weights(&layout, unit)).sum();
                assert_eq!(weights, expected, "{}", layout.plan());
            }
        }
    }
}

#[test]
fn a_unit_carries_a_few_thousand_prefixes_at_most_for_every_size_and_depth() {
    for n in 0..=32 {
        for rows in 0..=8 {
            let layout = layout(PlanOptions { n, prefix_rows: Some(rows), ..Default::default() });
            for unit in layout.units().take(20) {
                assert!((1..=4096).contains(&prefix_weights(&layout, unit).len()), "{}", layout.plan());
            }
        }
    }
}

#[test]
fn first_rows_that_attack_each_other_have_no_units() {
    assert_eq!(layout(PlanOptions { n: 32, first_rows: vec![0, 1], ..Default::default() }).units().count(), 0);
}

#[test]
fn blocks_cover_a_slice_exactly_once() {
    for slice in [0..1 << 20, 5..5, 1000..1001, 255..257, 12_345..987_654] {
        let layout = layout(PlanOptions { n: 20, row_sets: Some(slice.clone()), ..Default::default() });
        let blocks = layout.positions().map(|position| layout.range(UnitId(position)));
        let mut covered: Vec<u64> = blocks.flatten().collect();
        covered.sort_unstable();
        assert!(covered.into_iter().eq(slice));
    }
}

#[test]
fn the_weights_of_row_sets_add_up_to_all_that_are_balanced() {
    for n in 0..=14 {
        let size = BoardSize::new(n).unwrap();
        let is_balanced = |rows: &u32| (rows & 0x5555).count_ones() == (rows & 0xaaaa).count_ones() + n % 2;
        let weights: u32 = (0..1 << n).map(|rows| RowSet::new(size, rows).weight()).sum();
        assert_eq!(weights as usize, (0..1 << n).filter(is_balanced).count(), "N = {n}");
    }
}

#[test]
fn shards_share_the_units_out_and_belong_to_one_run() {
    for method in [Method::Colour, Method::Prefix] {
        let whole = whole(16, method);
        for count in [1, 3, 64, 1000] {
            let shards: Vec<_> =
                (0..count).map(|index| whole.plan().with_shard(Shard::new(index, count).ok())).collect();
            assert!(shards.iter().all(|shard| shard.run_id() == whole.plan().run_id()));
            let units = shards.into_iter().flat_map(|shard| Layout::new(shard).units().collect::<Vec<_>>());
            assert!(units.eq(whole.units()));
        }
    }
}

#[test]
fn from_twenty_on_a_colour_unit_lies_within_one_chunk() {
    for n in 20..=32 {
        let layout = whole(n, Method::Colour);
        for unit in layout.units().take(50) {
            let first = (layout.range(unit).start >> (n - 12)) as u32;
            let chunk = Plan::chunk_row_sets(layout.plan().size(), first).unwrap();
            assert!(chunk.start <= layout.range(unit).start && layout.range(unit).end <= chunk.end);
        }
    }
}

#[test]
fn each_leader_is_in_one_unit_and_large_even_boards_have_one_in_each() {
    for n in 0..=24 {
        let layout = rings(PlanOptions { n, ..Default::default() });
        let leads = |&rows: &u64| Ring::led_by(layout.plan().size(), rows as u32).is_some();
        let mut leaders: Vec<_> = layout.units().flat_map(|unit| layout.range(unit).filter(leads)).collect();
        leaders.sort_unstable();
        assert!(leaders.iter().copied().eq((0..1 << n).filter(leads)), "N = {n}");
        assert!(n < 22 || n % 2 == 1 || layout.units().count() == leaders.len(), "N = {n}");
    }
}

#[test]
fn a_plan_with_rings_is_another_run_and_is_read_back() {
    let options = PlanOptions { n: 12, row_sets: Some(3..90), shard: Shard::new(1, 2).ok(), ..Default::default() };
    let (plain, rings) = (layout(options.clone()).plan().clone(), rings(options).plan().clone());
    assert_ne!(plain.run_id(), rings.run_id());
    let stored = r#"{"n":12,"method":"colour","prefix_rows":null,"first_rows":[],"row_sets":{"start":3,"end":90},"shard":"1/2"}"#;
    assert_eq!(serde_json::to_string(&plain).unwrap(), stored);
    assert_eq!(serde_json::to_string(&rings).unwrap(), stored.replace("colour", "rings"));
    assert_eq!(serde_json::from_str::<Plan>(&serde_json::to_string(&rings).unwrap()).unwrap(), rings);
}

#[test]
fn an_estimated_number_of_units_is_near_the_true_one() {
    let shard = |n, count| PlanOptions { n, shard: Shard::new(0, count).ok(), ..Default::default() };
    for layout in [layout(shard(32, 512)), rings(shard(32, 64)), rings(shard(26, 1))] {
        assert!(!layout.is_census_exact());
        let ratio = layout.expected_units() as f64 / layout.units().count() as f64;
        assert!((0.98..1.02).contains(&ratio), "{ratio}");
    }
}

#[test]
fn different_plans_are_different_runs() {
    let plans = [
        PlanOptions { n: 12, ..Default::default() },
        PlanOptions { n: 13, ..Default::default() },
        PlanOptions { n: 12, row_sets: Some(0..9), ..Default::default() },
        PlanOptions { n: 12, prefix_rows: Some(2), ..Default::default() },
        PlanOptions { n: 12, prefix_rows: Some(3), ..Default::default() },
        PlanOptions { n: 12, prefix_rows: Some(2), first_rows: vec![1, 10], ..Default::default() },
        PlanOptions { n: 12, prefix_rows: Some(2), first_rows: vec![11, 0], ..Default::default() },
    ];
    let runs: BTreeSet<_> = plans.iter().map(|plan| layout(plan.clone()).plan().run_id().0).collect();
    assert_eq!(runs.len(), plans.len());
}
