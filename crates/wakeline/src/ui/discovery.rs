//! The agents that run now.

use anyhow::Result;
use wakeline_engine::trace::{Discovered, Evidence, Traffic};

use super::table::{Cell, Column, Table};
use super::{style, text};

pub(crate) fn print(agents: &[Discovered], json: bool) -> Result<()> {
    if json {
        return super::print_json(&agents);
    }
    if agents.is_empty() {
        super::note(
            "No agent found. For one that Wakeline does not know, add [[trace.agents]] to wakeline.toml.",
        );
        return Ok(());
    }
    super::print(&table(agents).render())?;
    agents.iter().filter_map(advice).for_each(|advice| super::note(text::line(&advice)));
    Ok(())
}

fn table(agents: &[Discovered]) -> Table {
    let mut table = Table::new([
        Column::right("PID"),
        Column::left("USER"),
        Column::flexible("AGENT"),
        Column::flexible("FOUND BY"),
        Column::left("TRAFFIC"),
        Column::flexible("IN").optional(),
        Column::flexible("COMMAND").optional(),
    ]);
    for it in agents {
        table.row([
            Cell::new(it.pid),
            Cell::new(&it.user),
            Cell::new(&it.agent).styled(style::STRONG),
            Cell::new(evidence(&it.evidence)),
            traffic(&it.traffic),
            Cell::new(place(it)),
            Cell::new(&it.command).styled(style::FAINT),
        ]);
    }
    table
}

fn evidence(evidence: &Evidence) -> String {
    match evidence {
        Evidence::Command => "command".to_owned(),
        Evidence::Rule => "your rule".to_owned(),
        Evidence::ModelHost { host, .. } => format!("talks to {host}"),
        Evidence::LocalServer { server, .. } => format!("talks to {server}"),
        Evidence::Pid => "--pid".to_owned(),
    }
}

fn traffic(traffic: &Traffic) -> Cell {
    let (words, style) = match traffic {
        Traffic::Named { .. } => ("readable", style::SUCCESS),
        Traffic::Inferred { .. } => ("likely readable", style::SUCCESS),
        Traffic::PlainHttp => ("plain HTTP", style::SUCCESS),
        Traffic::NoTls => ("no TLS yet", style::PLAIN),
        Traffic::Unreadable { .. } => ("not readable", style::WARNING),
        Traffic::Unknown => ("unknown", style::WARNING),
    };
    Cell::new(words).styled(style)
}

fn place(Discovered { place, .. }: &Discovered) -> String {
    let container = place.container.as_ref().map(|id| format!("container {id}"));
    let pod = place.pod.as_ref().map(|uid| format!("pod {uid}"));
    [place.unit.clone(), container, pod].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn advice(it: &Discovered) -> Option<String> {
    let advice = match &it.traffic {
        Traffic::Inferred { .. } => {
            "has TLS functions with no names; tracing confirms them by seeing HTTP".to_owned()
        }
        Traffic::Unreadable { library, .. } => format!(
            "uses {library}, so tracing sees only its processes and files; for its calls, use `{}`",
            it.instead.join("` or `")
        ),
        Traffic::Unknown => "cannot be looked into; try with sudo".to_owned(),
        Traffic::Named { .. } | Traffic::PlainHttp | Traffic::NoTls => return None,
    };
    Some(format!("{} ({}) {advice}.", it.agent, it.pid))
}
