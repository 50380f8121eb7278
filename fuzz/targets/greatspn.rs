#![no_main]

use placet::formats::Format;

libfuzzer_sys::fuzz_target!(|data: &[u8]| placet_fuzz::read_net(Format::GreatSpn, data));
