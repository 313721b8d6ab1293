//! The random generator, against reference values and its own laws.

use proptest::{prelude::*, test_runner::RngSeed};
use twinwell_core::Mulberry32;

#[test]
fn draws_match_the_javascript_generator() {
    let vectors: Vec<serde_json::Value> =
        serde_json::from_str(include_str!("mulberry32.json")).unwrap();
    assert_eq!(vectors.len(), 5);
    for vector in vectors {
        let fresh = Mulberry32::new(vector["seed"].as_u64().unwrap() as u32);
        let mut draws = fresh;
        let mut integers = fresh;
        let mut floats = fresh;
        for index in 0..10 {
            assert_eq!(vector["draws"][index], draws.next_u32());
            assert_eq!(vector["numbers"][index], integers.below(100));
            assert_eq!(vector["numbers"][index], (floats.next_f64() * 100.0) as u32);
        }
        assert_eq!(vector["state_after_draws"], draws.state());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_jump_equals_that_many_draws(seed: u32, draws in 0u64..500, periods in 0u64..4) {
        let mut walked = Mulberry32::new(seed);
let mut jumped = Mulberry32::new(seed);
        for _ in 0..draws {
            walked.next_u32();
        }
        jumped.jump(draws + (periods << 32));
        prop_assert_eq!(walked, jumped);
    }

    #[test]
    fn ranges_hold_their_bounds(seed: u32, a: i32, b: i32) {
        let mut rng = Mulberry32::new(seed);
        prop_assert!((a.min(b)..=a.max(b)).contains(&rng.between(a, b)));
        prop_assert_eq!(rng.between(a, a), a);
    }
}
