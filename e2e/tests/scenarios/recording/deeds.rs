//! What the kernel saw: processes, with the files that they wrote and the connections they made.

use super::Recording;
use super::json::{Kind, Step};

impl Recording {
    /// Each as its name and its input, such as `write: /tmp/file`.
    pub(crate) fn deeds(&self) -> Vec<String> {
        self.steps.iter().filter_map(deed).collect()
    }

    /// Each of `expected` stands once under the tool whose command is `line`, at any depth.
    #[track_caller]
    pub(crate) fn assert_did(&self, line: &str, expected: &[&str]) {
        let below = self.descendants(self.step_for(line));
        let deeds = Vec::from_iter(below.into_iter().filter_map(deed));
        for deed in expected {
            let count = deeds.iter().filter(|it| it == deed).count();
            assert_eq!(count, 1, "`{deed}` under `{line}`, which has {deeds:#?}");
        }
    }

    fn descendants<'a>(&'a self, step: &'a Step) -> Vec<&'a Step> {
        let with_own = |child| [vec![child], self.descendants(child)].concat();
        self.children(Some(&step.id)).flat_map(with_own).collect()
    }
}

fn deed(step: &Step) -> Option<String> {
    let input = step.input.as_str().unwrap_or_default();
    matches!(step.kind, Kind::Process).then(|| format!("{}: {input}", step.name))
}
