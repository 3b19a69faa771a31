//! HTTP calls.

use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::HttpCall;
use elenchos_evidence::{Happening, Outcome};
use elenchos_probes::auth::Credential;
use elenchos_probes::http;

use super::Session;

impl Session {
    pub(super) async fn call(&mut self, call: HttpCall) -> Result<String, Outcome> {
        let HttpCall { method, url, save_as, .. } = &call;
        let target = self.interpret(url)?;
        // The browser could send the same to an application that we started. Any other server may only be read.
        let is_ours = self.auth.is_none() && self.env.application().is_some_and(|it| it.serves(&target));
        let reply = match self.env.bounds.clone().filter(|_| !is_ours) {
            Some(bounds) => {
                let permit = bounds.permit(method, target.url(), self.auth.as_deref(), &self.env.journal).await;
                let (route, credential) = permit.map_err(|problem| self.refuse(problem))?;
                // A header could turn a read into a write, or carry a secret out.
                let bare = HttpCall { method: method.clone(), ..HttpCall::default() };
                if !call.headers.is_empty() && !self.plan.is_from_file {
                    let refusal = Problem::new(
                        Code::MethodRefused,
                        "a call to a declared endpoint takes no headers",
                        "use an auth profile",
                    );
                    return Err(self.refuse(refusal));
                }
                http::call(
                    &HttpCall { headers: call.headers.clone(), ..bare },
                    target.url(),
                    &self.state.cookies,
                    Some(&route),
                    credential.as_ref(),
                )
                .await?
            }
            None => {
                let url = self.resolve(url).await?;
                let auth = self.plan.emulation.basic_auth.as_ref().filter(|auth| auth.is_for(url.url()));
                let credential = auth
                    .and_then(|it| Credential::basic(&it.credentials.username, &it.credentials.password, url.url()));
                http::call(&call, url.url(), &self.state.cookies, None, credential.as_ref()).await?
            }
        };
        let status = reply["status"].as_u64().and_then(|status| u16::try_from(status).ok()).unwrap_or_default();
        let names = || save_as.as_deref().into_iter().chain([HttpCall::LAST_RESPONSE]);
        if status >= 500 && !names().any(|name| self.plan.tolerance.expects_of_call(name, status)) {
            self.unrecorded.push(Happening::reply(method, target.as_str(), status));
        }
        names().for_each(|name| self.state.values.store(name, reply.clone()));
        Ok(format!("status {status}"))
    }
}
