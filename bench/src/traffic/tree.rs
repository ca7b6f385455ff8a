//! A project of many small files.

use std::path::PathBuf;
use std::{fs, io};

use super::text::Writer;

const FILE_BYTES: usize = 1000;

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Shape {
    /// Twenty files to a folder, three folders down.
    Nested,
    /// All in one folder.
    Flat,
}

pub(crate) struct Tree {
    root: PathBuf,
    shape: Shape,
    writer: Writer,
}

impl Tree {
    pub(crate) fn write(root: PathBuf, shape: Shape, files: usize) -> io::Result<Self> {
        fs::create_dir(root.join("target"))?;
        fs::write(root.join(".gitignore"), "target/\n*.log\n")?;
        let mut tree = Self { root, shape, writer: Writer::new(1) };
        (0..files).try_for_each(|file| tree.rewrite(file).map(drop))?;
        Ok(tree)
    }

    /// Gives a file new text, and returns its path from the root.
    pub(crate) fn rewrite(&mut self, file: usize) -> io::Result<String> {
        let folder = match self.shape {
            Shape::Nested => format!("{}/{}/{}/", file / 2000, file / 200 % 10, file / 20 % 10),
            Shape::Flat => String::new(),
        };
        let path = format!("{folder}file-{file}.txt");
        fs::create_dir_all(self.root.join(folder))?;
        fs::write(self.root.join(&path), self.writer.prose(FILE_BYTES))?;
        Ok(path)
    }
}
