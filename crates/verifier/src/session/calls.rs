//! HTTP calls.

use elenchos_contract::sentence::HttpCall;
use elenchos_evidence::{Happening, Outcome};
use elenchos_probes::auth::Credential;
use elenchos_probes::http;

use super::Session;

impl Session {
    pub(super) async fn call(&mut self, HttpCall { method, url, body, save_as }: HttpCall) -> Result<String, Outcome> {
        let target = self.interpret(&url)?;
        // The browser could send the same to an application that we started. Any other server may only be read.
        let is_ours = self.auth.is_none() && self.env.application().is_some_and(|it| it.serves(&target));
        let reply = match self.env.bounds.clone().filter(|_| !is_ours) {
            Some(bounds) => {
                let permit = bounds.permit(&method, target.url(), self.auth.as_deref(), &self.env.journal).await;
                let (route, credential) = permit.map_err(|problem| self.refuse(problem))?;
                http::call(&method, target.url(), None, Some(&route), credential.as_ref()).await?
            }
            None => {
                let url = self.resolve(&url).await?;
                let auth = self.plan.emulation.basic_auth.as_ref().filter(|auth| auth.is_for(url.url()));
                let credential = auth
                    .and_then(|it| Credential::basic(&it.credentials.username, &it.credentials.password, url.url()));
                http::call(&method, url.url(), body.as_deref(), None, credential.as_ref()).await?
            }
        };
        let status = reply["status"].as_u64().and_then(|status| u16::try_from(status).ok()).unwrap_or_default();
        if status >= 500 && !save_as.as_ref().is_some_and(|name| self.plan.tolerance.expects_of_call(name, status)) {
            self.unrecorded.push(Happening::reply(&method, target.as_str(), status));
        }
        save_as.iter().for_each(|name| self.state.values.store(name, reply.clone()));
        Ok(format!("status {status}"))
    }
}
