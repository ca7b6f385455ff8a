use wakeline_checkpoint::Limits;

use crate::site::{Site, bytes_in, open};

/// The benchmark does the same with 100,000 files.
const FILES: usize = 5000;

#[test]
fn one_changed_file_adds_little_whatever_the_shape() {
    let shapes: [fn(usize) -> String; 2] =
        [|file| format!("file-{file}"), |file| format!("{}/{}/file-{file}", file % 7, file % 11)];
    for name in shapes {
        let site = Site::new();
        (0..FILES).for_each(|file| site.write(name(file), name(file)));
        let home = site.outer.path().join("other-home");
        let checkpoint = || {
            let workspace = open(&site.root, &home, Limits::default());
            workspace.keep(&workspace.snapshot().unwrap(), Some("run"), &()).unwrap();
            drop(workspace);
            bytes_in(&home)
        };
        let mut size = checkpoint();
        for file in [0, FILES / 2, FILES] {
            site.write(name(file), "changed");
            let before = std::mem::replace(&mut size, checkpoint());
            assert!(size < before + 10_000, "{} added {}", name(file), size - before);
        }
    }
}
