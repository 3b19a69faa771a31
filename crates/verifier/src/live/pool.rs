//! The applications of all open sessions. One with a fixed port can run only once, so sessions share it.

use std::sync::{Arc, Weak};

use elenchos_project::ApplicationSettings;
use tokio::sync::Mutex;

use crate::application::ApplicationSpec;
use crate::{Application, StartError};

#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<Vec<Running>>>);

type Running = (ApplicationSettings, Weak<Application>);

pub(super) enum Obtained {
    Started(Arc<Application>),
    Shared(Arc<Application>),
}

impl Pool {
    pub(super) async fn obtain(&self, spec: ApplicationSpec) -> Result<Obtained, StartError> {
        let mut running = self.0.lock().await;
        running.retain(|(_, application)| application.strong_count() > 0);
        for (settings, application) in running.iter() {
            if let Some((port, application)) = common_port(settings, &spec.settings).zip(application.upgrade()) {
                if *settings == spec.settings && application.is_confined() == spec.launcher.confinement().is_some() {
                    return Ok(Obtained::Shared(application));
                }
                return Err(StartError::HeldBySession { port });
            }
        }
        let settings = spec.settings.clone();
        let application = Arc::new(Application::start(spec).await?);
        running.push((settings, Arc::downgrade(&application)));
        Ok(Obtained::Started(application))
    }

    /// Fails if starting the application afresh would have to wait for an open session to end.
    pub async fn require_vacant(&self, wanted: &ApplicationSettings) -> Result<(), StartError> {
        let running = self.0.lock().await;
        let mut alive = running.iter().filter(|(_, application)| application.strong_count() > 0);
        alive
            .find_map(|(settings, _)| common_port(settings, wanted))
            .map_or(Ok(()), |port| Err(StartError::HeldBySession { port }))
    }
}

fn common_port(one: &ApplicationSettings, other: &ApplicationSettings) -> Option<u16> {
    let fixed = |settings: &ApplicationSettings| {
        let started = settings.servers().into_iter().filter(|server| server.start.is_some());
        started
            .filter_map(|server| server.url)
            .filter(|url| !url.wants_free_port())
            .map(|url| url.port())
            .collect::<Vec<_>>()
    };
    let others = fixed(other);
    fixed(one).into_iter().find(|port| others.contains(port))
}
