//! `nqueens key`: the key that a dashboard and its metrics take.

use nqueens_proto::Purpose;

use crate::interrupt::Interrupt;
use crate::options::access::TokenArgs;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  nqueens key --token-file token >key    for Prometheus")]
pub struct Args {
    #[command(flatten)]
    token: TokenArgs,
}

pub async fn run(args: Args, interrupt: &Interrupt) -> anyhow::Result<()> {
    let token = interrupt.unless_stopped(args.token.given_or_own()).await??;
    interrupt.print(token.key(Purpose::Look).reveal().to_owned()).await
}
