//! Makes the conditions that a test asks for: faults, the network, the clock, the window and the colour scheme.

use std::time::{Duration, SystemTime};

use elenchos_contract::sentence::{Requests, Simulation};
use elenchos_evidence::Outcome;
use tokio::time::timeout;

use super::emulation::{change_clock, set_offline};
use super::intercept;
use super::tabs::{Tabs, Trouble};

/// How long a request that is to be released may take to be made.
const REQUEST_LIMIT: Duration = Duration::from_secs(3);

impl Tabs {
    pub(super) async fn simulate(&self, simulation: &Simulation) -> Result<(), Trouble> {
        let (connection, watcher) = (&self.connection, &self.watcher);
        let (sessions, documents) = {
            let state = watcher.state();
            (state.sessions_with_requests(), state.sessions_with_documents())
        };
        match simulation {
            Simulation::Answer(requests, treatment) => {
                watcher.state().faults.add(requests.clone(), treatment.clone());
                for session in sessions {
                    // A frame or a worker may have gone meanwhile.
                    let _ = timeout(REQUEST_LIMIT, intercept::update(connection, watcher, &session)).await;
                }
            }
            Simulation::Release(requests) => self.release(requests).await?,
            Simulation::Offline(is_offline) => {
                let mut state = watcher.state();
                state.emulation.is_offline = *is_offline;
                state.network.has_been_offline = true;
                state.all_sessions().for_each(|session| set_offline(connection, session, *is_offline));
            }
            Simulation::SetClock(written) => {
                let (zone, shift) = {
                    let state = watcher.state();
                    (state.emulation.timezone, state.emulation.clock_shift_ms)
                };
                let no_time = || {
                    Trouble::Stop(Outcome::undecided(format!(
                        "\"{written}\" is not a date and time like 2031-03-04 09:00"
                    )))
                };
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
                self.move_clock(
                    &documents,
                    "shiftClock",
                    zone.milliseconds_at(written).ok_or_else(no_time)? - now - shift,
                )
                .await;
            }
            Simulation::AdvanceClock(span) => {
                self.move_clock(&documents, "advanceClock", span.as_millis() as i64).await
            }
            Simulation::Resize(viewport) => {
                let mut state = watcher.state();
                state.emulation.viewport = Some(*viewport);
                state.tabs.iter().for_each(|tab| state.emulation.size(connection, &tab.session, *viewport));
            }
            Simulation::ColorScheme(shade) => {
                let mut state = watcher.state();
                state.emulation.color_scheme = *shade;
                documents.iter().for_each(|session| state.emulation.shade(connection, session));
            }
        }
        // The page hears of the change in its next frame.
        self.affirms("letFramePass").await;
        Ok(())
    }

    async fn release(&self, requests: &Requests) -> Result<(), Trouble> {
        if !self.watcher.state().faults.is_holding(requests) {
            return Err(Trouble::Stop(Outcome::undecided(format!("no sentence has said `Hold {requests}`"))));
        }
        let held = self.watcher.until(|state| state.faults.holds(requests).then_some(()));
        let unmade =
            |_| Trouble::Stop(Outcome::violated(format!("the page to have sent {requests}"), "no such request"));
        timeout(REQUEST_LIMIT, held).await.map_err(unmade)?;
        let state = &mut *self.watcher.state();
        state.faults.release(&self.connection, &mut state.network, requests);
        Ok(())
    }

    async fn move_clock(&self, sessions: &[String], script: &str, milliseconds: i64) {
        self.watcher.state().emulation.clock_shift_ms += milliseconds;
        sessions.iter().for_each(|session| change_clock(&self.connection, session, milliseconds));
        self.enter_new_document().await;
        self.run_in_every_document(script, milliseconds.into()).await;
    }
}
