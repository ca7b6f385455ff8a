//! What the kernel tells of processes: the probes' records, the files in `/proc`, the rows of `ps`,
//! and what the tracer passes on through its pipe.
//!
//! The first line of the input says what the rest is.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(input));

#[cfg(target_os = "linux")]
fn check(input: &[u8]) {
    use std::path::Path;

    use wakeline_ebpf::census::{Entry, Place, Rules, Selection, Users};
    use wakeline_ebpf::tls::{code_mapping, library_name};
    use wakeline_ebpf::{is_event, server_name};
    use wakeline_engine::run::parents_in;
    use wakeline_engine::trace::{count_messages, known_agent};

    let Some((kind, bytes)) = wakeline_fuzz::first_line(input) else { return };
    let text = String::from_utf8_lossy(bytes);
    let words = || Vec::from_iter(text.lines().map(str::to_owned));
    match kind {
        "event" => {
            // A fresh allocation is aligned, as the records of the ring buffer are.
            let record = bytes.to_vec();
            is_event(&record);
        }
        "hello" => _ = server_name(bytes),
        "cgroup" => {
            let Place { cgroup, unit, container, .. } = Place::parse(&text);
            let cgroup = cgroup.unwrap_or_default();
            assert!(unit.iter().chain(&container).all(|name| cgroup.contains(name.as_str())));
        }
        "maps" => {
            if let Some((_, path)) = code_mapping(bytes) {
                assert!(bytes.ends_with(path.as_encoded_bytes()));
                library_name(Path::new(path));
            }
        }
        "command" => {
            assert!(text.contains(Entry::of(&words()).name()));
            known_agent(&words());
        }
        "process" => {
            parents_in(&text);
            let [parent, _] = parents_in(&format!("7 ({text}) S 5 7"));
            assert_eq!(parent, Some(5), "a command's name forges its parent");
        }
        "pipe" => _ = count_messages(bytes),
        "hosts" => {
            let rules = Rules { model_hosts: words(), ..Rules::default() };
            let _ = Selection::new(Users::All, &rules, |_| None);
        }
        _ => {}
    }
}

#[cfg(not(target_os = "linux"))]
fn check(_: &[u8]) {}
