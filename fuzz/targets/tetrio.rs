#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    twinwell_fuzz::tetrio::check(bytes);
});
