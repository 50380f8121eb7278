use std::sync::Arc;

use placet::explore::{Encoding, Explorer, Scheme, check_encoding};
use placet::net::MAX_TOKENS;
use placet::run::Budget;
use placet::{ErrorKind, PlaceId};

use crate::common::net;
use crate::{configurations, count, rings};

/// A byte for each place. Without `checks`, it drops the bits that do not fit in `most`.
struct Bytes {
    places: usize,
    most: u64,
    checks: bool,
}

impl Encoding for Bytes {
    fn size(&self) -> usize {
        self.places
    }

    fn encode(&self, marking: &[u64], code: &mut [u8]) -> Result<(), PlaceId> {
        for (place, (&tokens, byte)) in marking.iter().zip(code).enumerate() {
            if self.checks && tokens > self.most {
                return Err(PlaceId::new(place));
            }
            *byte = (tokens & self.most) as u8;
        }
        Ok(())
    }

    fn decode(&self, code: &[u8], marking: &mut [u64]) {
        marking
            .iter_mut()
            .zip(code)
            .for_each(|(tokens, &byte)| *tokens = byte.into());
    }
}

#[test]
fn a_forced_encoding_that_overflows_names_the_place_and_a_trace() {
    let net = net("fuel=1; a: fuel -> p q; b: p -> r; c: q -> r; d: r*2 -> big*256");
    for explorer in configurations(&net) {
        let custom = explorer.clone().custom_encoding(Arc::new(Bytes {
            places: 5,
            most: 1,
            checks: true,
        }));
        let forced = [
            (explorer.clone().encoding(Scheme::Bit), "r", 2),
            (explorer.encoding(Scheme::Byte), "big", 256),
            (custom, "r", 2),
        ];
        for (explorer, name, tokens) in forced {
            let error = explorer.count(&Budget::new()).unwrap_err();
            assert_eq!(
                (error.kind(), error.place()),
                (ErrorKind::Overflow, net.find_place(name))
            );
            assert_eq!(
                net.replay(error.trace().unwrap()).unwrap()[error.place().unwrap().index()],
                tokens
            );
        }
    }
}

#[test]
fn an_initial_marking_can_overflow() {
    let error = Explorer::new(&net("p=2"))
        .encoding(Scheme::Bit)
        .count(&Budget::new())
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.trace()),
        (ErrorKind::Overflow, Some(&[][..]))
    );
}

#[test]
fn the_default_widens_a_wrong_guess() {
    let summary = count(&Explorer::new(&net("t: !p*70000 -> p")));
    assert_eq!(
        (summary.states.to_u64(), summary.max_in_place),
        (Some(70_001), 70_000)
    );
}

#[test]
fn tokens_past_the_limit_are_an_error() {
    let net = net(&format!("p={}; go=2; t: go -> p", MAX_TOKENS - 1));
    let error = Explorer::new(&net).count(&Budget::new()).unwrap_err();
    assert_eq!(
        (error.kind(), error.trace().map(<[_]>::len)),
        (ErrorKind::Overflow, Some(2))
    );
}

#[test]
fn a_custom_encoding_gives_the_same_count() {
    let encoding = Arc::new(Bytes {
        places: 12,
        most: 255,
        checks: true,
    });
    for explorer in configurations(&rings(4, 3, 3)) {
        assert_eq!(
            count(&explorer.custom_encoding(encoding.clone())).states,
            10_000
        );
    }
}

#[test]
fn a_lossy_encoding_is_caught() {
    let (net, lossy) = (
        net("a=1; b=1; t: a -> b"),
        Bytes {
            places: 2,
            most: 1,
            checks: false,
        },
    );
    let error = check_encoding(&lossy, &net, &Budget::new()).unwrap_err();
    assert_eq!(
        (error.kind(), error.trace().map(<[_]>::len)),
        (ErrorKind::Callback, Some(1))
    );
    let explorer = Explorer::new(&net).custom_encoding(Arc::new(lossy));
    assert_eq!(
        explorer.count(&Budget::new()).unwrap_err().kind(),
        ErrorKind::Callback
    );
}

#[test]
fn the_built_in_encodings_conform() {
    let (net, budget) = (rings(3, 4, 2), Budget::new());
    for scheme in [
        Scheme::Bit,
        Scheme::Byte,
        Scheme::Word,
        Scheme::Packed,
        Scheme::Tree,
    ] {
        assert!(check_encoding(&scheme.encoding(&net, &budget).unwrap(), &net, &budget).is_ok());
    }
}
