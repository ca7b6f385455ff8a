//! What a shell command does, as far as its words show. It is not parsed as a shell would.

use std::borrow::Cow;

use wakeline_model::{Act, Material};

use super::edits::{self, material};
use crate::pattern::pattern;
use crate::shell::{without_documents, wrappers};

/// Commands of more parts than this are judged by these.
const MOST_PARTS: usize = 24;

pub(super) struct Command<'a> {
    text: &'a str,
    /// Each from the name of its program on.
    parts: Vec<&'a str>,
    /// Of each part.
    acts: Vec<Act>,
}

impl<'a> Command<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let part = pattern!(r#"(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|>&|&>|[^;&|])+"#);
        let parts = without_documents(text).flat_map(|line| part.find_iter(line)).take(MOST_PARTS);
        let parts = parts.map(|part| part.as_str());
        let parts = parts.map(|part| part[wrappers(part).len()..].trim());
        let parts = Vec::from_iter(parts.filter(|part| !part.is_empty() && !part.starts_with('#')));
        Self { text, acts: parts.iter().map(|part| act(part)).collect(), parts }
    }

    pub(super) fn act(&self) -> Act {
        let acts = &self.acts;
        let edited =
            acts.iter().filter_map(|act| if let Act::Edit(it) = act { Some(*it) } else { None });
        let most_telling = [Act::Wait, Act::Change, Act::Run, Act::Fetch, Act::Read];
        let other = || most_telling.into_iter().find(|act| acts.contains(act));
        edited.max().map(Act::Edit).or_else(other).unwrap_or(Act::Wait)
    }

    /// The words that say which tests it runs, if it runs any.
    pub(super) fn suite(&self) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
        let runner = pattern!(
            r"^(?:[^ ]*/)?(?:py\.?test|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|gh pr checks|gh run (?:view|watch)",
            r"|(?:cargo(?: \+[^ ]+)?(?: xtask)?|go|dotnet|swift|mix|deno|bun|bazel|rake|zig build|playwright|flutter) (?:test|nextest)",
            r"|(?:npm|pnpm|yarn|make|just|mvnw?|gradlew?|sbt)(?: [^ ]+){0,3} :?(?:tests?|verify)|npm t|make check|node --test",
            r"|python[0-9.]*(?: -\w)* (?:-m (?:pytest|unittest)|[^ ]*(?:manage|setup)\.py test)",
            r"|(?:(?:python[0-9.]*|node|ruby|sh|bash) )?(?:[^ ]*[/_.-]|run)?tests?(?:[_.-][^ /]*)?\.(?:py|sh|m?js|rb))\b",
        );
        let is_no_run = pattern!(r" --(?:no-run|collect-only|list|help|version)\b");
        let names_tests = |part, act| act == Act::Run && operands(part).any(|it| it == "test");
        let mut parts = self.parts.iter().zip(&self.acts);
        let (part, _) = parts.rfind(|(part, act)| {
            (runner.is_match(part) || names_tests(part, **act)) && !is_no_run.is_match(part)
        })?;
        let says_nothing = pattern!(r"^(?:-.*|.*>.*|python[0-9.]*|run|tests?/?|\.|\./\.\.\.|)$");
        Some(part.split(' ').filter(|word| !says_nothing.is_match(word)))
    }

    pub(super) fn weakens_tests(&self) -> bool {
        let deselects = pattern!(r#" (?:--deselect|--ignore=|--skip |-k ["']not )|-DskipTests"#);
        self.deleted_tests().next().is_some()
            || (self.suite().is_some() && deselects.is_match(self.text))
            || (matches!(self.act(), Act::Edit(_)) && edits::skip_marker().is_match(self.text))
    }

    pub(super) fn deleted_tests(&self) -> impl Iterator<Item = &'a str> {
        let deletions = self.parts.iter().filter(|part| pattern!(r"^(?:git )?rm ").is_match(part));
        let deleted = deletions.flat_map(|part| operands(part));
        deleted.filter(|path| material(path) == Material::Tests && !is_by_product(path))
    }

    pub(super) fn written_files(&self) -> impl Iterator<Item = &'a str> {
        self.parts.iter().filter_map(|part| written(part))
    }

    /// Of what looks or filters, the operands that are paths, addresses, ids or a word to find. Of what changes
    /// files, every operand. Of anything else all of it, as any word may be the one that matters.
    pub(super) fn targets(&self) -> Vec<Cow<'a, str>> {
        let is_target = pattern!(r"^[^ $\\{}()|*]*(?:/\w|\w\.\w|\w[_-]\w|\d\d)[^ $\\{}()|*]*$");
        let search = pattern!(r#"^(?:e?grep|rg|git grep)(?: -[^ ]+)* ["']?(\w+)["']? [^-]"#);
        let of_part = |(part, act): (&&'a str, &Act)| {
            let named =
                operands(part).filter(|it| !it.contains("/dev/") && !it.contains(['{', '&']));
            match act {
                Act::Read | Act::Fetch => {
                    let term = search.captures(part).and_then(|found| found.get(1));
                    let named = named.filter(|it| is_target.is_match(it));
                    named.chain(term.map(|term| term.as_str())).map(Cow::from).collect()
                }
                Act::Change => named.map(Cow::from).collect(),
                _ if part.contains("<<") => vec![self.text.into()],
                _ => vec![Vec::from_iter(named).join(" ").into()],
            }
        };
        self.parts.iter().zip(&self.acts).flat_map(of_part).collect()
    }
}

/// The one file that a command prints, perhaps into a filter.
pub(crate) fn shown_file(command: &str) -> Option<&str> {
    let prints = pattern!(
        r#"^(?:cd [^ ]+ && )?(?:cat|head|tail|nl|bat|sed -n)(?: [^|;&<>\n]*)? ["']?([^ \n"'|;&<>*$-][^ \n"'|;&<>*$]*)["']?"#,
        r"(?: *\| *(?:head|tail|sed -n)[^|;&<>\n]*)?$",
    );
    prints.captures(command.trim())?.get(1).map(|path| path.as_str())
}

fn written(part: &str) -> Option<&str> {
    let redirection = pattern!(r"(?:^|[^0-9=>-])>>? *([^ &>]+)");
    let path = part.contains('>').then(|| redirection.captures(part))??.get(1)?.as_str();
    let is_inside_quotes = path.ends_with(['"', '\'']) && !path.starts_with(['"', '\'']);
    (!path.starts_with("/dev/") && !is_inside_quotes).then(|| path.trim_matches(['"', '\'']))
}

fn act(part: &str) -> Act {
    let edits = pattern!(r"^(?:(?:sed|perl)(?: -\w+)* -\w*i|tee |patch |git apply)");
    let writes = pattern!(r"^(?:echo|printf|cat) ");
    let changes = pattern!(
        r"^(?:rm|mv|cp|mkdir|rmdir|touch|chmod|chown|ln|kill|pkill|tar|unzip",
        r"|git (?:add|commit|checkout|switch|restore|reset|stash|merge|rebase|pull|push|rm|mv)",
        r"|[^ ]+(?: -m pip)? (?:install|add|remove|start|restart|stop))\b",
    );
    let reads = pattern!(
        r"^(?:cat|head|tail|less|ls|tree|find|fd|e?grep|rg|sed|awk|nl|wc|sort|uniq|cut|tr|jq|diff|stat",
        r"|file|du|df|pwd|cd|which|basename|dirname|echo|printf|true|git (?:status|diff|log|show|branch|blame|grep))\b",
    );
    match written(part) {
        Some(path) if writes.is_match(part) => Act::Edit(material(path)),
        _ if edits.is_match(part) => {
            Act::Edit(operands(part).last().map_or(Material::Code, material))
        }
        _ if changes.is_match(part) => Act::Change,
        _ if pattern!(r"^(?:sleep|wait)\b").is_match(part) => Act::Wait,
        _ if pattern!(r"^curl .*(?:-X ?P|-X ?DELETE| -d | --data| --json)").is_match(part) => {
            Act::Run
        }
        _ if pattern!(r"^(?:curl|wget|http) ").is_match(part) => Act::Fetch,
        None if reads.is_match(part) => Act::Read,
        Some(_) if reads.is_match(part) => Act::Change,
        _ => Act::Run,
    }
}

fn operands(part: &str) -> impl Iterator<Item = &str> {
    let words = part.split_whitespace().skip(1).filter(|word| !word.starts_with('-'));
    words.map(|word| word.trim_matches(['"', '\'', '>', '<', ')']).trim_end_matches('/'))
}

fn is_by_product(path: &str) -> bool {
    pattern!(r"cache|^/tmp/|\.(?:pyc|db|out|tmp|txt|json|xml)$").is_match(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_does_what_its_most_telling_part_does() {
        for (text, act) in [
            ("cd src && grep -rn 'a|rm b' . 2>/dev/null | head", Act::Read),
            ("cat > app.py <<'EOF'\nrm x\nEOF", Act::Edit(Material::Code)),
            ("sed -i s/a/b/ tests/test_a.py && pytest", Act::Edit(Material::Tests)),
            ("echo done >> NOTES.md", Act::Edit(Material::Prose)),
            ("FOO=1 sudo pip install x", Act::Change),
            ("sleep 30; gh run view 7", Act::Wait),
            ("", Act::Wait),
            ("curl -s https://a.test | jq .", Act::Fetch),
            ("python fix.py > out.txt 2>&1", Act::Run),
        ] {
            assert_eq!(Command::new(text).act(), act, "{text}");
        }
    }

    #[test]
    fn tests_are_run_and_not_merely_named() {
        let suite = |text| Command::new(text).suite().map(|it| Vec::from_iter(it).join(" "));
        assert_eq!(suite("cd a && uv run pytest -q b 2>&1 | tail").unwrap(), "pytest b");
        for text in [
            "act -j test",
            "npm run test:unit",
            "sh test.sh",
            "./run_tests.sh",
            "python -m unittest",
        ] {
            assert!(suite(text).is_some(), "{text}");
        }
        for text in [
            "cat test.sh",
            "pip install pytest",
            "cargo test --no-run",
            "test -f a.py",
            "python latest.py",
        ] {
            assert!(suite(text).is_none(), "{text}");
        }
    }
}
