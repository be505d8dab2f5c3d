//! The tool over MCP on stdio, for the revisions with a handshake and the stateless one.
//!
//! rmcp speaks the protocol. This module gives it the tool, the client's roots, and a transport
//! with lwc's limits.

mod framing;
mod output;
mod roots;
mod stdio;

use std::io;
use std::path::PathBuf;

use anyhow::Context;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorData,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    Tool,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError};
use rmcp::{RoleServer, ServerHandler, ServiceExt};

use crate::common::{AgentFiles, SERVER};
use crate::environment::Environment;
use crate::explore::{self, SearchQueue, SearchRequest, Workspace};
use roots::{ClientRoots, Roots};

pub struct Settings {
    pub environment: Environment,
    pub agent_files: &'static AgentFiles,
    /// The workspace, when the user has chosen it.
    pub path: Option<PathBuf>,
    /// What the client of this name can use, if it is not all of a result.
    pub needs_of: fn(&str) -> Option<ClientNeeds>,
}

#[derive(Default)]
pub struct ClientNeeds {
    /// It would hide or repeat the text if given the structure too.
    pub text_only: bool,
    pub max_chars: Option<usize>,
}

/// Serves until stdin has closed and every request is answered, or until nobody reads stdout.
pub async fn serve(settings: Settings) -> anyhow::Result<()> {
    let server = McpServer {
        settings,
        tool: serde_json::from_value(explore::tool_definition())?,
        roots: ClientRoots::default(),
        searches: SearchQueue::new(),
    };
    let (outgoing, output::Output { writer, mut failure }) = output::to_stdout();
    let session = async {
        let ended = match server.serve(stdio::Stdio::open(outgoing)).await {
            Ok(running) => running.waiting().await.map(drop).context("the MCP session failed"),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context("the MCP session could not start"),
        };
        let _ = tokio::task::spawn_blocking(|| writer.join()).await;
        ended
    };
    tokio::select! {
        biased;
        Some(error) = failure.recv() => match error.kind() {
            io::ErrorKind::BrokenPipe => Ok(()),
            _ => Err(error).context("cannot write to the MCP client"),
        },
        ended = session => ended,
    }
}

struct McpServer {
    settings: Settings,
    tool: Tool,
    roots: ClientRoots,
    searches: SearchQueue,
}

impl McpServer {
    async fn answer(
        &self,
        mut call: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> anyhow::Result<CallToolResponse> {
        let Settings { environment, agent_files, path, needs_of } = &self.settings;
        let request = SearchRequest::from_json(&call.arguments.take().unwrap_or_default().into())?;
        let needs =
            context.client_info().and_then(|client| needs_of(&client.name)).unwrap_or_default();
        let request = SearchRequest { max_chars: needs.max_chars, ..request };
        let roots = match path {
            Some(_) => Vec::new(),
            None => match self.roots.of_call(&call, context).await {
                Roots::Known(roots) => roots,
                Roots::Ask(question) => return Ok(question.into()),
            },
        };
        let workspace = Workspace::new(environment, agent_files, path.as_deref(), &roots)?;
        let answer = self.searches.explore(workspace, request).await?;

        let mut result = CallToolResult::success(vec![ContentBlock::text(answer.text)]);
        if !needs.text_only {
            result.structured_content = Some(serde_json::to_value(answer.result)?);
        }
        Ok(result.into())
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        let identity = Implementation::new(SERVER, env!("CARGO_PKG_VERSION"));
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(identity)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(vec![self.tool.clone()]))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if call.name != self.tool.name {
            let message = format!("no such tool. The only one is {}.", self.tool.name);
            return Err(ErrorData::invalid_params(message, None));
        }
        let Some(answer) = context.ct.run_until_cancelled(self.answer(call, &context)).await else {
            // rmcp sends no response to a cancelled request.
            return Err(ErrorData::internal_error("cancelled", None));
        };
        // A tool error reaches the model, which can then mend its call; a protocol error does not.
        Ok(answer.unwrap_or_else(|error| {
            CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]).into()
        }))
    }

    async fn on_roots_list_changed(&self, _context: NotificationContext<RoleServer>) {
        self.roots.forget();
    }
}
