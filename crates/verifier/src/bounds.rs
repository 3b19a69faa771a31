//! What a session was granted. It binds sentences and observations alike.

use elenchos_base::{Code, Problem};
use elenchos_evidence::{Event, Journal, SessionEvent};
use elenchos_host::UrlPrefix;
use elenchos_probes::auth::{Credential, Profiles};
use elenchos_probes::scope::{Endpoints, Move, PathScope, Route};
use elenchos_ui::web::Fence;
use url::Url;

use crate::Application;

pub struct Bounds {
    pub paths: PathScope,
    pub endpoints: Endpoints,
    /// The capability `net_read`: to send GET and HEAD to the endpoints.
    pub may_read_net: bool,
    pub profiles: Profiles,
}

impl Bounds {
    pub const NET_READ: &str = "net_read";

    pub(crate) fn declares(&self, url: &Url) -> bool {
        self.endpoints.covers(url)
    }

    /// Keeps a browser on the application and the endpoints.
    pub(crate) fn fence(&self, application: Option<&Application>) -> Fence {
        let own = application.into_iter().flat_map(Application::urls).filter_map(|url| UrlPrefix::origin_of(url.url()));
        let fence = Fence::new(own.chain(self.endpoints.prefixes().iter().cloned()));
        match application {
            Some(application) => fence.with_sockets_of(application.tree_roots()),
            None => fence,
        }
    }

    /// The way to a declared endpoint. A name that has moved is recorded, whether or not that refuses it.
    pub(crate) async fn route(&self, url: &Url, journal: &Journal) -> Result<Route, Problem> {
        let route = self.endpoints.admit(url).await;
        for Move { host, from, to, repinned } in self.endpoints.take_moves() {
            let [before, after] = [from, to].map(|addresses| addresses.iter().map(ToString::to_string).collect());
            journal.record(Event::Session(SessionEvent::EndpointMoved { host, before, after, repinned }));
        }
        route
    }

    /// Leave to send one request to an endpoint.
    pub(crate) async fn permit(
        &self,
        method: &str,
        url: &Url,
        auth: Option<&str>,
        journal: &Journal,
    ) -> Result<(Route, Option<Credential>), Problem> {
        if !self.may_read_net {
            let hint =
                "begin a session with `capabilities: [\"net_read\"]`; the user must list it in `mcp.capabilities`";
            return Err(Problem::new(Code::CapabilityMissing, "this session lacks the capability `net_read`", hint));
        }
        if !["GET", "HEAD"].iter().any(|verb| verb.eq_ignore_ascii_case(method)) {
            let message = "only GET and HEAD may be sent to a declared endpoint";
            return Err(Problem::new(Code::MethodRefused, message, "change data through the application"));
        }
        let route = self.route(url, journal).await?;
        let Some(profile) = auth else { return Ok((route, None)) };
        let credential = self.profiles.credential(profile, url).await?;
        journal.redactor().add(credential.spellings());
        Ok((route, Some(credential)))
    }
}
