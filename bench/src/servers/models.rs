//! The models on which the gain from healing is measured.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Result, ensure};
use wakeline_e2e::Sandbox;

use super::Server;
use crate::gain::FOLDER;

/// Serves the model in the folder `weights`, at eight bits a weight, as `name`.
pub(crate) async fn ollama(program: &Path, weights: &Path, name: &str) -> Result<Server> {
    let command = |sandbox: &Sandbox, address: SocketAddr, arguments: &[&str]| {
        let mut command = sandbox.command(program);
        command.args(arguments).env("OLLAMA_HOST", address.to_string());
        command
    };
    eprintln!("importing {name} into Ollama");
    let server = Server::start("/", |sandbox, address| Ok(command(sandbox, address, &["serve"])));
    let server = server.await?;
    fs::write(
        server.sandbox.workspace().join("Modelfile"),
        format!("FROM {}\n", weights.display()),
    )?;
    let create = ["create", name, "--quantize", "q8_0", "--file", "Modelfile"];
    let import = command(&server.sandbox, server.address, &create).output()?;
    ensure!(import.status.success(), "{}", String::from_utf8_lossy(&import.stderr));
    Ok(server)
}

pub(crate) async fn scripted() -> Result<Server> {
    Server::start("/", |sandbox, address| {
        let mut python = sandbox.command("python3");
        python.arg(Path::new(FOLDER).join("scripted_model.py")).arg(address.port().to_string());
        Ok(python)
    })
    .await
}
