//! Makes the reports of one connection.

mod incidents;
mod requests;

use jiff::Timestamp;
use serde_json::{Map, Value};
use wakeline_model::{Note, Report, Source, StepId, Subject};

use super::Server;
use super::attributes::LOCATOR;
use crate::Schemas;
use crate::{Membership, Setup};

pub(super) struct Reporter {
    setup: Setup,
    pub(super) transport: Transport,
    /// What each calls itself.
    client: Option<String>,
    server: Option<String>,
    protocol_version: Option<String>,
    schemas: Schemas,
    /// Numbers steps and reports.
    count: u64,
    incidents: usize,
    reports: Vec<Report>,
}

pub(super) struct Transport {
    /// As OpenTelemetry's `network.transport` has it.
    pub(super) name: &'static str,
    pub(super) server: Server,
    pub(super) pid: Option<u32>,
}

impl Reporter {
    pub(super) fn new(setup: Setup, transport: Transport) -> Self {
        Self {
            setup,
            transport,
            client: None,
            server: None,
            protocol_version: None,
            schemas: Schemas::default(),
            count: 0,
            incidents: 0,
            reports: Vec::new(),
        }
    }

    pub(super) fn take(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.reports)
    }

    /// Goes on in another session, knowing what it knew of the server.
    pub(super) fn move_to(&mut self, setup: Setup, at: Timestamp) {
        (self.setup, self.incidents) = (setup, 0);
        self.give_title(at);
    }

    pub(super) fn new_step(&mut self) -> StepId {
        StepId::of(&self.new_key().into())
    }

    /// Puts a step that no message tells of into the session.
    pub(super) fn adopt(&mut self, report: Report) {
        self.reports.push(self.setup.adopt(report));
    }

    /// Says this of the session, unless others share it.
    pub(super) fn tell_of_session(&mut self, subject: Subject) {
        if self.setup.membership == Membership::Own {
            let report = self.report(subject);
            self.reports.push(report);
        }
    }

    /// Since 2026-07-28, every message may say what only `initialize` used to.
    fn learn_of_client(&mut self, params: &Value) {
        let meta = &params["_meta"];
        let info = params.get("clientInfo").unwrap_or(&meta["io.modelcontextprotocol/clientInfo"]);
        update(&mut self.client, &info["name"]);
        update(&mut self.protocol_version, &meta["io.modelcontextprotocol/protocolVersion"]);
    }

    fn learn_of_server(&mut self, result: &Value, at: Timestamp) {
        let meta = &result["_meta"];
        let info = result.get("serverInfo").unwrap_or(&meta["io.modelcontextprotocol/serverInfo"]);
        update(&mut self.protocol_version, &result["protocolVersion"]);
        if self.server.is_none() {
            let name = info["name"].as_str().unwrap_or(&self.transport.server.address);
            self.server = Some(name.to_owned());
            self.give_title(at);
        }
        update(&mut self.server, &info["name"]);
    }

    fn give_title(&mut self, at: Timestamp) {
        let title = Some(format!("MCP server {}", self.server_name()));
        self.tell_of_session(Subject::Note(at, Note { title, ..Note::default() }));
    }

    fn server_name(&self) -> &str {
        let Server { name, address, .. } = &self.transport.server;
        name.as_ref().or(self.server.as_ref()).unwrap_or(address)
    }

    fn attributes(&self) -> Map<String, Value> {
        let known = [
            ("mcp.server.name", Some(self.server_name())),
            (LOCATOR, Some(&self.transport.server.locator)),
            ("mcp.protocol.version", self.protocol_version.as_deref()),
            ("network.transport", Some(self.transport.name)),
        ];
        known.into_iter().filter_map(|(name, value)| Some((name.into(), value?.into()))).collect()
    }

    fn report(&mut self, subject: impl Into<Subject>) -> Report {
        let mut report = Report::new(Source::Mcp, self.new_key(), subject);
        if self.setup.membership != Membership::Run {
            report.labels.guessed_agent.clone_from(&self.client);
        }
        self.setup.adopt(report)
    }

    /// Padded, as reports of one moment are folded in the order of their keys.
    fn new_key(&mut self) -> String {
        self.count += 1;
        format!("mcp/{}/{:09}", self.setup.id, self.count)
    }
}

fn update(known: &mut Option<String>, said: &Value) {
    if let Some(text) = said.as_str().filter(|text| !text.is_empty()) {
        *known = Some(text.to_owned());
    }
}
