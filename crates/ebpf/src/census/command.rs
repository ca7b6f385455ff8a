//! What a running process's command line says that it is.

const JAVASCRIPT_RUNTIMES: &[&str] = &["bun", "deno", "node", "nodejs"];
/// Interpreters' options whose value is the next word.
const OPTIONS_WITH_VALUE: &[&str] = &[
    "--conditions",
    "--env-file",
    "--experimental-loader",
    "--import",
    "--loader",
    "--preload",
    "--require",
    "-W",
    "-X",
    "-r",
];
/// After these comes the code itself.
const OPTIONS_WITH_CODE: &[&str] = &["-", "--eval", "--print", "-c", "-e", "-p"];

/// The program, or the script or module that it interprets. A launcher such as `npx` or `sh` is
/// its own entry: what it starts has another command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry<'a> {
    pub path: &'a str,
    pub is_script: bool,
    pub(super) arguments: &'a [String],
}

impl<'a> Entry<'a> {
    pub fn of(command: &'a [String]) -> Self {
        let (path, arguments) = match command {
            [] => ("", command),
            // A title that the process gave itself is one word, spaces and all.
            [title] if !title.starts_with(['/', '.']) => {
                (title.split(' ').next().unwrap_or(title), &[][..])
            }
            [program, arguments @ ..] => (program.as_str(), arguments),
        };
        let program = Self { path, is_script: false, arguments };
        program.is_interpreter().then(|| Self::script(arguments)).flatten().unwrap_or(program)
    }

    pub fn name(&self) -> &'a str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }

    fn is_interpreter(&self) -> bool {
        let name = self.name();
        JAVASCRIPT_RUNTIMES.contains(&name) || name.starts_with("python")
    }

    fn script(words: &'a [String]) -> Option<Self> {
        let mut rest = words;
        loop {
            let (word, arguments) = rest.split_first()?;
            rest = match word.as_str() {
                option if OPTIONS_WITH_CODE.contains(&option) => return None,
                option if OPTIONS_WITH_VALUE.contains(&option) => arguments.get(1..)?,
                option if option.starts_with('-') || option == "run" => arguments,
                code if code.contains(['\n', '(', ';']) => return None,
                path => return Some(Self { path, is_script: true, arguments }),
            };
        }
    }
}

/// `bot.py` for `python3 -u bot.py`.
pub fn program_name(command: &[String]) -> String {
    Entry::of(command).name().to_owned()
}

pub fn is_wakeline(command: &[String]) -> bool {
    let entry = Entry::of(command);
    !entry.is_script && entry.name() == "wakeline"
}

#[cfg(test)]
pub(super) fn split(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_is_named_after_its_script_and_never_after_an_argument() {
        for (line, name) in [
            ("/usr/bin/python3.12 -u -X dev bots/bot.py claude", "bot.py"),
            ("python3 -m crew.main", "crew.main"),
            ("python3 -c pass claude", "python3"),
            ("python3 -uc print(1)", "python3"),
            ("node --max-old-space-size=9 -r ./setup.js /usr/bin/gemini -p hi", "gemini"),
            ("node /usr/bin/npx gemini", "npx"),
            ("node -r", "node"),
            ("bun run src/agent.ts", "agent.ts"),
            ("sh -c claude", "sh"),
            ("grep claude", "grep"),
        ] {
            assert_eq!(program_name(&split(line)), name, "{line}");
        }
    }

    #[test]
    fn a_title_is_named_after_its_first_word_and_a_path_keeps_its_spaces() {
        assert_eq!(program_name(&["npm exec @google/gemini-cli".into()]), "npm");
        assert_eq!(program_name(&["/opt/my tools/claude".into()]), "claude");
        assert_eq!(program_name(&[]), "");
    }

    #[test]
    fn only_wakeline_itself_is_wakeline() {
        assert!(is_wakeline(&split("/usr/bin/wakeline run -- claude")));
        assert!(!is_wakeline(&split("claude -p wakeline")));
    }
}
