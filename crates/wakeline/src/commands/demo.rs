use std::{panic, thread};

use anyhow::{Context as _, Result, bail, ensure};
use jiff::Timestamp;
use wakeline_engine::checkpoints::Checkpoints;
use wakeline_engine::config::{Healing, Layer, Settings};
use wakeline_engine::read::Reader;
use wakeline_engine::run::{BaseUrls, Environment, Finished, Run};
use wakeline_heal::Mode;
use wakeline_heal::verify::Demands;
use wakeline_model::{Exit, Labels};
use wakeline_server::RunCollector;

use super::{Context, block_on};
use crate::dashboard::browser::BrowserArgs;
use crate::dashboard::{self, Page};
use crate::{demo, ui};

const UNAIDED: &str = "Unaided, with only --check 'sh test.sh' to judge it";
const HEALED: &str = "The same with --heal";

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
        "A real agent with real shell tools is fixing a bug in a scratch folder, through the real proxy, twice.\n\
         The model is scripted: it only poses as {}, nothing is spent, and the runs stay out of your totals.\n",
        demo::model::NAME
    ));
    let (runs, earlier_runs) = thread::scope(|scope| {
        let history = scope.spawn(|| demo::history::record(&context.home, Timestamp::now()));
        let runs = [Mode::Off, Mode::On].map(|mode| record_agent(context, mode));
        (runs, history.join().unwrap_or_else(|it| panic::resume_unwind(it)))
    });
    let ([unaided, healed], earlier_runs) = (runs, earlier_runs?);
    let (unaided, healed) = (unaided?, healed?);

    let reader = Reader::open(&context.home, &settings)?;
    for (heading, run) in [(UNAIDED, &unaided), (HEALED, &healed)] {
        let mut trace = reader.trace(reader.resolve(run.session.as_str(), &context.workspace)?)?;
        reader.fill_in(&mut trace)?;
        let heading = ui::style::paint(ui::style::ACCENT, heading);
        let shown = ui::session::render(&trace, ui::processes::Listed::Few);
        ui::print(&format!("{heading}\n\n{shown}\n"))?;
    }
    let has_finished = healed.exit == Exit::Code(0) && healed.halted.is_none();
    ensure!(has_finished, "the demo's agent did not finish its task");
    ui::note(format!(
        "One step in full:  wakeline show {} --step 5\n\
         {earlier_runs} made-up runs:   wakeline sessions\n\
         Your own agent:    wakeline run --heal -- claude",
        healed.session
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

/// With none of the user's settings, whose checks and reviewers are meant for real runs.
fn record_agent(context: &Context, mode: Mode) -> Result<Finished> {
    let demands = Demands { checks: vec![demo::CHECK.to_owned()], ..Demands::default() };
    let heal = Healing { mode: Some(mode), demands: Some(demands), ..Healing::default() };
    let settings = &Settings::default().with_flags(Layer { heal, ..Layer::default() });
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
            replay: None,
            baseline: Checkpoints::open(&context.home, settings)?.baseline(project.path()).ok(),
            escort: None,
            uses_proxy: true,
        };
        run.record::<RunCollector>(&context.home, settings, None).await
    })?;
    if let Some(error) = &finished.health.store_error {
        bail!("the demo was not recorded: {error}");
    }
    Ok(finished)
}
