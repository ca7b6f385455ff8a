//! Debian's ClickHouse server, several times over, with its ZooKeeper.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{io, slice, thread};

use crate::Sandbox;

const SERVER: &str = "/usr/sbin/clickhouse-server";
const ZOOKEEPER: &str = "/usr/share/java/zookeeper.jar";
const CONFIGURATION: &str = include_str!("server.xml");
const KEEPER_PORT: u16 = 2181;
const HTTP_PORTS: u16 = 8123;
const NATIVE_PORTS: u16 = 9000;
const INTERSERVER_PORTS: u16 = 9100;
const STARTING_PATIENCE: Duration = Duration::from_mins(1);

/// Its servers know it as `fleet`. They end when it is dropped.
pub struct Cluster {
    /// The replicas of the first shard come first.
    pub nodes: Vec<Node>,
    _keeper: Daemon,
    _sandbox: Sandbox,
}

/// One server.
pub struct Node {
    port: u16,
    daemon: Daemon,
}

/// A program that can be killed and started again.
struct Daemon {
    command: Command,
    log: PathBuf,
    process: Option<Child>,
}

impl Cluster {
    pub fn check_installed() -> io::Result<()> {
        let packages = [(SERVER, "clickhouse-server"), (ZOOKEEPER, "zookeeper")];
        match packages.iter().find(|(file, _)| !Path::new(file).exists()) {
            Some((_, name)) => Err(io::Error::other(format!("Debian's `{name}` is missing"))),
            None => Ok(()),
        }
    }

    /// # Panics
    ///
    /// Outside an isolated sandbox, as it takes the usual ports.
    pub fn start(shards: u16, replicas: u16) -> io::Result<Self> {
        assert!(crate::is_isolated(), "a cluster runs only in an isolated sandbox");
        let sandbox = Sandbox::try_new()?;
        let keeper = start_keeper(&sandbox)?;
        let layout: String = (0..shards).map(|shard| shard_layout(shard, replicas)).collect();
        let start = |number| Node::start(&sandbox, &layout, number / replicas, number);
        let nodes = (0..shards * replicas).map(start).collect::<Result<_, _>>()?;
        Ok(Self { nodes, _keeper: keeper, _sandbox: sandbox })
    }

    /// The address of a store, with all of its servers.
    pub fn store(&self, database: &str) -> String {
        address(&self.nodes, database)
    }
}

impl Node {
    fn start(sandbox: &Sandbox, layout: &str, shard: u16, number: u16) -> io::Result<Self> {
        let (folder, port) = (sandbox.workspace().join(number.to_string()), HTTP_PORTS + number);
        let blanks = [
            ("$HTTP_PORT", port.to_string()),
            ("$NATIVE_PORT", (NATIVE_PORTS + number).to_string()),
            ("$INTERSERVER_PORT", (INTERSERVER_PORTS + number).to_string()),
            ("$KEEPER_PORT", KEEPER_PORT.to_string()),
            ("$SHARDS", layout.to_owned()),
            ("$SHARD", shard.to_string()),
            ("$REPLICA", number.to_string()),
            ("$FOLDER", folder.display().to_string()),
        ];
        let fill = |text: String, (blank, value): &(&str, String)| text.replace(blank, value);
        fs::create_dir(&folder)?;
        fs::write(folder.join("config.xml"), blanks.iter().fold(CONFIGURATION.to_owned(), fill))?;

        let mut command = sandbox.command(SERVER);
        command.current_dir(&folder).arg("--config-file=config.xml");
        let mut node = Self { port, daemon: Daemon::new(command, folder.join("log"))? };
        node.revive().map(|()| node)
    }

    /// The address of a store, with this server alone.
    pub fn store(&self, database: &str) -> String {
        address(slice::from_ref(self), database)
    }

    /// With SIGKILL.
    pub fn kill(&mut self) {
        self.daemon.kill();
    }

    /// Starts it on the data that it had, and waits until it answers.
    pub fn revive(&mut self) -> io::Result<()> {
        self.daemon.start(|| super::query(self.port, "SELECT 1").is_ok())
    }

    /// The answer as tab-separated text.
    pub fn query(&self, sql: &str) -> io::Result<String> {
        super::query(self.port, sql)
    }
}

fn address(nodes: &[Node], database: &str) -> String {
    let hosts = Vec::from_iter(nodes.iter().map(|node| format!("127.0.0.1:{}", node.port)));
    format!("clickhouse://wakeline:dummy-password@{}/{database}?cluster=fleet", hosts.join(","))
}

fn shard_layout(shard: u16, replicas: u16) -> String {
    let ports = (0..replicas).map(|replica| NATIVE_PORTS + shard * replicas + replica);
    let replica = |port| format!("<replica><host>127.0.0.1</host><port>{port}</port></replica>");
    let replicas: String = ports.map(replica).collect();
    format!("<shard><internal_replication>true</internal_replication>{replicas}</shard>")
}

fn start_keeper(sandbox: &Sandbox) -> io::Result<Daemon> {
    let mut java = sandbox.command("java");
    java.args(["-Xmx256m", "-Dzookeeper.admin.enableServer=false", "-Dzookeeper.forceSync=no"])
        .args(["-cp", ZOOKEEPER, "org.apache.zookeeper.server.ZooKeeperServerMain"])
        .args([&KEEPER_PORT.to_string(), "zookeeper", "500"]);
    let mut keeper = Daemon::new(java, sandbox.workspace().join("zookeeper.log"))?;
    // It takes connections before it serves them, and ClickHouse can crash on that.
    keeper.start(|| super::exchange(KEEPER_PORT, "srvr").is_ok_and(|it| it.contains("Mode:")))?;
    Ok(keeper)
}

impl Daemon {
    fn new(mut command: Command, log: PathBuf) -> io::Result<Self> {
        let file = File::create(&log)?;
        command.stdout(file.try_clone()?).stderr(file);
        Ok(Self { command, log, process: None })
    }

    fn start(&mut self, is_ready: impl Fn() -> bool) -> io::Result<()> {
        let deadline = Instant::now() + STARTING_PATIENCE;
        let process = self.process.insert(self.command.spawn()?);
        while !is_ready() {
            if process.try_wait()?.is_some() || Instant::now() > deadline {
                let (program, log) = (self.command.get_program(), fs::read_to_string(&self.log)?);
                return Err(io::Error::other(format!("{} is not up:\n{log}", program.display())));
            }
            thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            // It may have ended by itself.
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}
