use std::{panic, thread};

use anyhow::{Context as _, Result, bail, ensure};
use jiff::Timestamp;
use wakeline_engine::config::Settings;
use wakeline_engine::read::Reader;
use wakeline_engine::run::{BaseUrls, Environment, Finished, Run};
use wakeline_model::{Exit, Labels};
use wakeline_server::RunCollector;

use super::{Context, block_on};
use crate::dashboard::browser::BrowserArgs;
use crate::dashboard::{self, Page};
use crate::{demo, ui};

#[derive(clap::Args)]
#[command(
    after_help = "On a terminal it ends in the dashboard, which also has made-up earlier runs."
)]
pub(crate) struct Args {
    #[command(flatten)]
    browser: BrowserArgs,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<()> {
    let settings = context.settings()?;
    ui::note(format!(
        "A real agent with real shell tools is fixing a bug in a scratch folder, through the real proxy.\n\
         The model is scripted: it only poses as {}, nothing is spent, and the run stays out of your totals.\n",
        demo::model::NAME
    ));
    let (finished, earlier_runs) = thread::scope(|scope| {
        let history = scope.spawn(|| demo::history::record(&context.home, Timestamp::now()));
        let finished = record_agent(context, &settings);
        (finished, history.join().unwrap_or_else(|it| panic::resume_unwind(it)))
    });
    let (finished, earlier_runs) = (finished?, earlier_runs?);

    let reader = Reader::open(&context.home, &settings)?;
    let mut trace = reader.trace(reader.resolve(finished.session.as_str(), &context.workspace)?)?;
    reader.fill_in(&mut trace)?;
    ui::print(&ui::session::render(&trace))?;
    ensure!(finished.exit == Exit::Code(0), "the demo's agent did not finish its task");
    ui::note(format!(
        "\nOne step in full:  wakeline show {} --step 5\n\
         {earlier_runs} made-up runs:   wakeline sessions\n\
         Your own agent:    wakeline run -- claude",
        trace.session.id
    ));
    if ui::is_watched() {
        open_dashboard(context, args.browser)
            .unwrap_or_else(|error| ui::warn(format!("{error:#}")));
    }
    Ok(())
}

fn open_dashboard(context: &Context, browser: BrowserArgs) -> Result<()> {
    dashboard::ensure_is_built()?;
    ui::note("");
    let link = dashboard::reach(&context.home)?.to(&Page::Demo);
    ui::note(format!("Open {link}"));
    browser.open(&link);
    Ok(())
}

fn record_agent(context: &Context, settings: &Settings) -> Result<Finished> {
    let project = demo::project().context("cannot make a scratch folder")?;
    let finished = block_on(async {
        let mut environment = Environment::default();
        environment.set("PATH", std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));
        environment.set("OPENAI_BASE_URL", demo::model::serve().await?);
        let run = Run {
            program: std::env::current_exe()?.into(),
            arguments: vec!["demo-agent".into()],
            workspace: project.path().to_owned(),
            environment,
            base_urls: BaseUrls::Never,
            collects_telemetry: false,
            labels: Labels { agent: Some("demo".to_owned()), scripted: true, ..Labels::default() },
            is_attended: false,
            herald: crate::ui::steering::announce,
            resumption: None,
            baseline: None,
        };
        run.record::<RunCollector>(&context.home, settings, None).await
    })?;
    if let Some(error) = &finished.health.store_error {
        bail!("the demo was not recorded: {error}");
    }
    Ok(finished)
}
