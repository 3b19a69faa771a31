//! Where a test's addresses lead, and whether what answers there may count.

use elenchos_contract::sentence::{Action, Check, PageCheck, Quantity, Sentence};
use elenchos_evidence::Outcome;
use elenchos_project::AppUrl;

use super::{Session, preparation};
use crate::Application;

impl Session {
    /// Where an address leads. A server that was never there says nothing about the product.
    pub(super) async fn resolve(&mut self, address: &str) -> Result<AppUrl, Outcome> {
        let url = self.interpret(address)?;
        if let Some(bounds) =
            self.env.bounds.clone().filter(|_| !self.env.application().is_some_and(|it| it.includes(&url)))
        {
            bounds.route(url.url(), &self.env.journal).await.map_err(|problem| self.refuse(problem))?;
        }
        self.admit(&url)?;
        let origin = url.url().origin();
        if !self.env.application().is_some_and(|it| it.serves(&url)) && !self.state.visited.contains(&origin) {
            preparation::require_listener(&url).await?;
            self.state.visited.push(origin);
        }
        Ok(url)
    }

    /// The whole address that a sentence means.
    pub(super) fn interpret(&mut self, address: &str) -> Result<AppUrl, Outcome> {
        let url = self
            .env
            .verifier
            .options
            .resolve(self.plan.start.as_ref(), address)
            .map_err(|problem| self.refuse(problem))?;
        Ok(self.follow(url))
    }

    /// A link, a redirect or the page's own request can lead to a server that is not ours, too.
    pub(super) fn admit_page(&mut self) -> Result<(), Outcome> {
        let Some(driver) = &self.state.driver else { return Ok(()) };
        let mut servers = driver.servers();
        // Within bounds, the page has been kept from reaching any other.
        servers.retain(|server| self.env.bounds.is_none() && !self.state.admitted.contains(server));
        let addresses = servers.iter().map(String::as_str).chain(driver.url());
        addresses.flat_map(|address| AppUrl::parse(address, false)).try_for_each(|url| self.admit(&url))?;
        self.state.admitted.extend(servers);
        Ok(())
    }

    /// Whether `url` is on this machine, or on a server that the settings or the test name as the application.
    pub(super) fn is_of_application(&self, url: &url::Url) -> bool {
        let named = self.env.application().into_iter().flat_map(Application::urls).chain(&self.plan.start);
        named.into_iter().any(|own| own.url().origin() == url.origin()) || AppUrl::parse(url.as_str(), false).is_ok()
    }

    /// Makes a whole address that the page's is compared with follow the application, as it would after `Go to`.
    pub(super) fn follow_in_check(&self, mut sentence: Sentence) -> Sentence {
        if let Sentence::Check(Check::Page(check)) | Sentence::Action(Action::WaitUntil(Check::Page(check), _)) =
            &mut sentence
            && let PageCheck::Compare { quantity: Quantity::Url, comparison } = check
            && let Some((scheme, rest)) = comparison.value.split_once("://")
            && let Ok(written) = AppUrl::parse(&comparison.value, false)
            && let followed = self.follow(written.clone())
            && followed != written
        {
            let page = rest.find(['/', '?', '#']).map_or("", |start| &rest[start..]);
            let host = followed.url().host_str().unwrap_or_default();
            comparison.value = format!("{scheme}://{host}:{}{page}", followed.port());
        }
        sentence
    }

    fn follow(&self, url: AppUrl) -> AppUrl {
        match self.env.application().filter(|_| self.plan.is_from_file && !self.is_declared(&url)) {
            Some(application) => application.follow(url),
            None => url,
        }
    }

    fn is_declared(&self, url: &AppUrl) -> bool {
        self.env.bounds.as_ref().is_some_and(|bounds| bounds.declares(url.url()))
    }

    fn admit(&self, url: &AppUrl) -> Result<(), Outcome> {
        let application = self.env.application().filter(|_| !self.is_declared(url));
        let admitted = application.map_or(Ok(()), |application| application.admit(url));
        admitted.map_err(|stranger| Outcome::fault(stranger.to_string()))
    }
}
