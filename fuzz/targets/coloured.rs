#![no_main]

use placet::check::Checker;
use placet::formats::{Format, Reader};
use placet::logic::Property;
use placet::net::ColourUnfolder;
use placet_fuzz::{accepted, budget};

// Whatever is read must be measured, unfolded and checked without a fault, and merging colours
// must never make the unfolding larger.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let reader = Reader::new().format(Format::Pnml).folded();
    let Some(net) = accepted(reader.read_bytes(data, &budget())) else {
        return;
    };
    let Some(coloured) = net.coloured() else {
        return;
    };
    let size = accepted(coloured.unfolded_size(&budget()));
    let unfold = |merges| {
        accepted(
            ColourUnfolder::new(&net)
                .merge(merges)
                .unfold(&budget().state_limit(2000)),
        )
    };
    if let (Some(size), Some(plain), Some(merged)) = (size, unfold(false), unfold(true)) {
        assert!(size.transitions >= (plain.transition_count() as u64).into());
        assert!(plain.place_count() >= merged.place_count());
    }
    let brief = budget().time_limit(std::time::Duration::from_millis(5));
    let _ = Checker::new(&net).check(&[Property::deadlock(), Property::one_safe()], &brief);
});
