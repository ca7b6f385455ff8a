//! Which processes are agents, and which of those are wanted.

use super::hosts::ModelHosts;
use super::patterns::Patterns;
use super::{AgentRule, Error, Evidence, Filter, Process, Rules, Users, is_wakeline};

/// Names the agent that a command line is, among those built in.
type Known = fn(&[String]) -> Option<&'static str>;

#[derive(Debug, Clone)]
pub struct Selection {
    users: Users,
    agents: Vec<(String, Patterns)>,
    known: Known,
    cgroups: Sieve,
    commands: Sieve,
    pub(super) hosts: ModelHosts,
}

#[derive(Debug, Clone)]
struct Sieve {
    include: Patterns,
    exclude: Patterns,
}

impl Selection {
    pub fn new(users: Users, rules: &Rules, known: Known) -> Result<Self, Error> {
        let compile = |rule: &AgentRule| (rule.name.clone(), Patterns::new([&rule.pattern]));
        Ok(Self {
            users,
            agents: rules.agents.iter().map(compile).collect(),
            known,
            cgroups: Sieve::new(&rules.cgroups),
            commands: Sieve::new(&rules.commands),
            hosts: ModelHosts::new(&rules.model_hosts)?,
        })
    }

    pub fn users(&self) -> &Users {
        &self.users
    }

    /// Whether it may be the root of an agent's tree.
    pub fn admits(&self, process: &Process) -> bool {
        let cgroup = process.place.cgroup.as_deref().unwrap_or("/");
        self.users.contains(process.uid)
            && !is_wakeline(&process.command)
            && self.cgroups.passes(|patterns| patterns.match_cgroup(cgroup))
            && self.commands.passes(|patterns| patterns.match_command(&process.command))
    }

    /// Whether it is left out even as an agent's descendant.
    pub(crate) fn excludes(&self, command: &[String]) -> bool {
        self.commands.exclude.match_command(command)
    }

    pub fn agent(&self, command: &[String]) -> Option<&str> {
        self.by_command(command).map(|(name, _)| name)
    }

    pub(crate) fn is_model_host(&self, host: &str, port: u16) -> bool {
        self.hosts.contains(host, port)
    }

    pub(super) fn by_command(&self, command: &[String]) -> Option<(&str, Evidence)> {
        match self.agents.iter().find(|(_, pattern)| pattern.match_command(command)) {
            Some((name, _)) => Some((name, Evidence::Rule)),
            None => Some(((self.known)(command)?, Evidence::Command)),
        }
    }
}

impl Sieve {
    fn new(filter: &Filter) -> Self {
        Self { include: Patterns::new(&filter.include), exclude: Patterns::new(&filter.exclude) }
    }

    fn passes(&self, matches: impl Fn(&Patterns) -> bool) -> bool {
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Place;
    use super::super::command::split;
    use super::*;

    fn selection(rules: &Rules) -> Selection {
        let known = |command: &[String]| (command[0] == "claude").then_some("claude-code");
        Selection::new(Users::Only(vec![7]), rules, known).unwrap()
    }

    fn process(uid: u32, cgroup: &str, line: &str) -> Process {
        let place = Place { cgroup: Some(cgroup.into()), ..Place::default() };
        Process { uid, command: split(line), place, ..Process::default() }
    }

    #[test]
    fn a_root_is_the_users_and_included_and_not_excluded() {
        let cgroups = Filter { include: split("/work"), exclude: split("secret.service") };
        let commands = Filter { exclude: split("ssh"), ..Filter::default() };
        let selection = selection(&Rules { cgroups, commands, ..Rules::default() });
        assert!(selection.admits(&process(7, "/work/a.service", "claude")));
        for refused in [
            process(8, "/work", "claude"),
            process(7, "/home", "claude"),
            process(7, "/work/secret.service", "claude"),
            process(7, "/work", "ssh host"),
            process(7, "/work", "wakeline proxy"),
        ] {
            assert!(!selection.admits(&refused), "{refused:?}");
        }
        assert!(selection.excludes(&split("/usr/bin/ssh host")));
    }

    #[test]
    fn a_users_rule_comes_before_those_built_in() {
        let rule = AgentRule { name: "reviewer".into(), pattern: "claude -p review*".into() };
        let selection = selection(&Rules { agents: vec![rule], ..Rules::default() });
        assert_eq!(selection.agent(&split("claude -p review this")), Some("reviewer"));
        assert_eq!(selection.agent(&split("claude -p fix")), Some("claude-code"));
        assert_eq!(selection.agent(&split("ls")), None);
    }
}
