#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| lwc_fuzz::policy_laws(text));
