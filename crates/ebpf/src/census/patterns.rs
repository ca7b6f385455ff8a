//! Patterns for commands and control groups. `*` matches anything, and `?` any one character.

use std::path::Path;

use wildmatch::WildMatch;

use super::Entry;

#[derive(Debug, Clone)]
pub(super) struct Patterns(Vec<WildMatch>);

impl Patterns {
    pub(super) fn new<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Self {
        Self(patterns.into_iter().map(|pattern| WildMatch::new(pattern)).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// By its program's or script's name, alone or with its arguments, or by its whole line.
    pub(super) fn match_command(&self, command: &[String]) -> bool {
        if self.is_empty() {
            return false;
        }
        let entry = Entry::of(command);
        let from_name = format!("{} {}", entry.name(), entry.arguments.join(" "));
        [entry.name(), from_name.trim_end(), &command.join(" ")].iter().any(|it| self.matches(it))
    }

    /// By the path or the name of the group, or of one above it.
    pub(super) fn match_cgroup(&self, path: &str) -> bool {
        let spellings =
            Path::new(path).ancestors().flat_map(|it| [Some(it.as_os_str()), it.file_name()]);
        spellings.filter_map(|it| it?.to_str()).any(|it| self.matches(it))
    }

    fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(text))
    }
}

#[cfg(test)]
mod tests {
    use super::super::command::split;
    use super::*;

    fn pattern(text: &str) -> Patterns {
        Patterns::new([&text.to_owned()])
    }

    #[test]
    fn a_command_matches_by_name_or_by_line() {
        let command = split("/usr/bin/python3 -u /srv/bot.py --serve 80");
        for text in ["bot.py", "b?t.*", "bot.py --serve *", "*/srv/*", "/usr/bin/python3 *"] {
            assert!(pattern(text).match_command(&command), "{text}");
        }
        for text in ["bot", "bot.py --serve", "--serve", ""] {
            assert!(!pattern(text).match_command(&command), "{text}");
        }
        assert!(!pattern("bot.py").match_command(&split("vim bot.py")));
    }

    #[test]
    fn a_group_matches_with_all_below_it() {
        let path = "/system.slice/bot.service/worker";
        for text in ["/system.slice", "bot.service", "*.service", "/system.slice/b*"] {
            assert!(pattern(text).match_cgroup(path), "{text}");
        }
        assert!(!pattern("/system").match_cgroup(path));
    }
}
