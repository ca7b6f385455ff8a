use std::time::Duration;

use anyhow::{Result, ensure};
use wakeline_engine::alert::Journal;
use wakeline_engine::config::{Layer, Settings};
use wakeline_engine::{BackgroundIndex, Gateway, Listening, Route};

use super::alert::{Alerting, Terminal};
use super::{Context, block_on};
use crate::args::{ForwardArgs, HealArgs, RecordArgs, TlsArgs};
use crate::recording::forwarding::{Beside, Forwarding};
use crate::recording::stop::StopRequests;
use crate::recording::{health, janitor};
use crate::ui;

/// How long open calls get to finish after the first request to stop.
const STOP_PATIENCE: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The address to listen on
    #[arg(
        long,
        value_name = "ADDR",
        env = "WAKELINE_PROXY_LISTEN",
        default_value = "127.0.0.1:7397",
        value_parser = crate::args::address
    )]
    listen: String,
    /// Where to send requests, their path appended. NAME=URL takes those under /NAME/; can be repeated
    #[arg(
        long = "upstream",
        value_name = "[NAME=]URL",
        env = "WAKELINE_UPSTREAM",
        hide_env_values = true
    )]
    upstreams: Vec<Route>,
    /// Take only requests with a token in `x-wakeline-token`, as it always does off loopback
    #[arg(long, env = "WAKELINE_REQUIRE_TOKEN", value_parser = clap::builder::FalseyValueParser::new())]
    require_token: bool,
    /// Requests a minute for each token; 0 for no limit
    #[arg(long, value_name = "N", env = "WAKELINE_RATE_LIMIT", default_value_t = 0)]
    rate_limit: u32,
    #[command(flatten)]
    tls: TlsArgs,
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
    let _janitor = janitor::start(context, &settings);
    let _forwarding = Forwarding::start(context, &settings, &args.forward, Beside::Service)?;
    let _index = BackgroundIndex::start(&context.home, &settings);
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
    let listening = Listening {
        address: args.listen,
        tls: args.tls.load()?,
        requires_token: args.require_token,
        rate_limit: args.rate_limit,
    };
    let gateway =
        Gateway::start(&context.home, settings, listening, args.upstreams, labels, journal, herald)
            .await?;
    let (scheme, address) = (args.tls.scheme(), gateway.address());
    ui::note(format!("Recording calls to {} at {scheme}://{address}", routes.join(", ")));
    if !address.ip().is_loopback() && !args.tls.is_on() {
        ui::warn("tokens, keys and prompts travel unencrypted; give --tls-cert and --tls-key");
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
