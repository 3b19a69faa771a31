//! `elenchos mcp`. Standard output belongs to the protocol, so nothing here may print a result.

use elenchos_base::Problem;
use elenchos_mcp::Server;

use crate::context::Context;
use crate::exit::Exit;

pub async fn run(context: &Context) -> Result<Exit, Problem> {
    if context.can_ask() {
        context.console.progress("Waiting for an MCP client on standard input. Ctrl-D ends this.");
    }
    let start = context.start_folder();
    elenchos_mcp::serve_stdio(Server::new(context.launcher.clone(), start), &context.cancel).await;
    Ok(if context.cancel.is_cancelled() { Exit::Interrupted } else { Exit::Success })
}
