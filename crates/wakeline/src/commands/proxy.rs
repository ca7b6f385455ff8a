use std::time::Duration;

use anyhow::{Result, ensure};
use wakeline_engine::alert::Journal;
use wakeline_engine::config::{Layer, Settings};
use wakeline_engine::{BackgroundIndex, Gateway, Route};

use super::alert::{Alerting, Terminal};
use super::forwarding::{Beside, Forwarding};
use super::stop::StopRequests;
use super::{Context, block_on, health};
use crate::args::{ForwardArgs, HealArgs, RecordArgs};
use crate::ui;

/// How long open calls get to finish after the first request to stop.
const STOP_PATIENCE: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", env = "WAKELINE_LISTEN", default_value = "127.0.0.1:7397")]
    listen: String,
    /// Where to send requests, their path appended. NAME=URL takes those under /NAME/; can be repeated
    #[arg(
        long = "upstream",
        value_name = "[NAME=]URL",
        env = "WAKELINE_UPSTREAM",
        hide_env_values = true
    )]
    upstreams: Vec<Route>,
    #[command(flatten)]
    record: RecordArgs,
    #[command(flatten)]
    forward: ForwardArgs,
    #[command(flatten)]
    heal: HealArgs,
}

pub(super) fn execute(context: &Context, mut args: Args) -> Result<()> {
    let flags = Layer { heal: args.heal.settings(), ..args.record.settings() };
    let settings = context.settings()?.with_flags(flags);
    if args.upstreams.is_empty() {
        args.upstreams = settings.upstreams()?;
    }
    ensure!(
        !args.upstreams.is_empty(),
        "name an upstream, as in --upstream https://api.openai.com"
    );
    ui::steering::about_rules(&settings, false);
    let _forwarding = Forwarding::start(context, &settings, &args.forward, Beside::Service)?;
    let _index = BackgroundIndex::start(&context.home);
    let alerting = Alerting::start(context, &settings, Terminal::Own)?;
    block_on(serve(context, &settings, alerting.journal(), args))
}

async fn serve(
    context: &Context,
    settings: &Settings,
    journal: Option<Journal>,
    args: Args,
) -> Result<()> {
    let mut stop = StopRequests::listen()?;
    let routes: Vec<_> = args.upstreams.iter().map(Route::to_string).collect();
    let (labels, herald) = (args.record.labels(), ui::steering::announce);
    let gateway = Gateway::start(
        &context.home,
        settings,
        &args.listen,
        args.upstreams,
        labels,
        journal,
        herald,
    )
    .await?;
    ui::note(format!("Recording calls to {} at http://{}", routes.join(", "), gateway.address()));
    if !gateway.address().ip().is_loopback() {
        ui::warn("the proxy has no authentication: anyone who can reach this address can use it");
    }

    let mut warnings_told = 0;
    let look = || {
        tell_warnings(&gateway, &mut warnings_told);
        gateway.health()
    };
    tokio::select! {
        () = stop.next() => {}
        never = health::report_trouble(look) => match never {},
    }
    tell_warnings(&gateway, &mut warnings_told);
    health::report_end(&gateway.stop(stop.next_within(STOP_PATIENCE)).await);
    Ok(())
}

fn tell_warnings(gateway: &Gateway, told: &mut usize) {
    let warnings = gateway.warnings();
    warnings.iter().skip(std::mem::replace(told, warnings.len())).for_each(ui::warn);
}
