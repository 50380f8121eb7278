//! A marking encoding of one's own: two places to a byte.

use std::sync::Arc;

use placet::PlaceId;
use placet::explore::{Encoding, Explorer, check_encoding};
use placet::formats::Reader;
use placet::run::Budget;

struct Nibbles {
    places: usize,
}

impl Encoding for Nibbles {
    fn size(&self) -> usize {
        self.places.div_ceil(2)
    }

    fn encode(&self, marking: &[u64], code: &mut [u8]) -> Result<(), PlaceId> {
        for (place, &tokens) in marking.iter().enumerate() {
            if tokens > 15 {
                return Err(PlaceId::new(place));
            }
            code[place / 2] |= (tokens as u8) << (place % 2 * 4);
        }
        Ok(())
    }

    fn decode(&self, code: &[u8], marking: &mut [u64]) {
        for (place, tokens) in marking.iter_mut().enumerate() {
            *tokens = u64::from(code[place / 2] >> (place % 2 * 4) & 15);
        }
    }
}

fn main() -> placet::Result<()> {
    let budget = Budget::new();
    let net = Reader::new()
        .define("n", 5)
        .read_file("examples/nets/philosophers.pn", &budget)?;
    let nibbles = Arc::new(Nibbles {
        places: net.place_count(),
    });
    check_encoding(&*nibbles, &net, &budget)?;
    let summary = Explorer::new(&net)
        .custom_encoding(nibbles)
        .count(&budget)?;
    println!("{} states", summary.states);
    assert_eq!(summary.states, 242);
    Ok(())
}
