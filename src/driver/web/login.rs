//! Getting to the start screen, logged in, and noticing a logout.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;

use super::cdp::{BROWSER, items, text};
use super::config::LoginStep;
use super::input::Target;
use super::session::{Attempt, Halt, Session};
use super::snapshot::place;
use crate::error::Error;
use crate::gui::Gesture;

impl Session {
    /// Logs in if the config says how, and goes to the start screen.
    pub fn enter(&mut self) -> Attempt<()> {
        let site = Arc::clone(&self.site);
        let login = &site.config.login;
        for (name, variable) in &login.cookies {
            let cookie = json!({"name": name, "value": site.secret(variable), "url": site.url.as_str(), "path": "/"});
            self.call_page("Network.setCookie", cookie)?;
        }
        if login.steps.is_empty() {
            return self.visit(site.url.as_str());
        }
        let first = site.url.join(login.url.as_deref().unwrap_or_default());
        self.visit(first.map_err(|error| Error::input(format!("login url: {error}")))?.as_str())?;
        // Single sign-on may still know us, and then asks nothing.
        let remembered = self.run.login_place.is_some() && {
            let here = self.rest()?;
            !self.is_logged_out(&here)?
        };
        if !remembered {
            login
                .steps
                .iter()
                .enumerate()
                .try_for_each(|(index, step)| self.take_step(index, step))?;
        }
        let mut here = self.rest()?;
        if here != site.url.as_str() {
            self.visit(site.url.as_str())?;
            here = self.rest()?;
        }
        if self.is_logged_out(&here)? {
            let place = site.scrub(&place(&here));
            Err(Error::tester(format!(
                "still logged out at {place} after the login steps; check the user and the password"
            )))?;
        }
        self.call_page("Page.resetNavigationHistory", json!({})).map(drop)
    }

    /// Whether the page at `address`, which is the one shown, is a sign of being logged out.
    pub fn is_logged_out(&mut self, address: &str) -> Attempt<bool> {
        let site = Arc::clone(&self.site);
        let login = &site.config.login;
        if site.is_sign_on(address) {
            return Ok(true);
        }
        if let Some(selector) = &login.logged_out {
            return self.shows(selector);
        }
        if self.run.login_place.as_ref() == Some(&place(address)) {
            return self.shows(login.steps[0].selector());
        }
        if login.cookies.is_empty() {
            return Ok(false);
        }
        let jar = self.call(
            BROWSER,
            "Storage.getCookies",
            json!({"browserContextId": self.run.context}),
        )?;
        let is_set = |name: &String| {
            items(&jar["cookies"]).iter().any(|it| it["name"] == *name && it["value"] != "")
        };
        Ok(!login.cookies.keys().all(is_set))
    }

    fn take_step(&mut self, index: usize, step: &LoginStep) -> Attempt<()> {
        let site = Arc::clone(&self.site);
        let selector = step.selector();
        let deadline = Instant::now() + site.config.request_patience;
        let mut here = self.rest()?;
        while !self.shows(selector)? {
            if Instant::now() > deadline {
                let problem = format!(
                    "login step {}: nothing matches `{selector}` at {}",
                    index + 1,
                    place(&here)
                );
                Err(Error::tester(site.scrub(&format!("{problem}{}", self.blocked_hint()))))?;
            }
            self.pause(Duration::from_millis(50))?;
            here = self.rest()?;
        }
        if index == 0 {
            self.run.login_place = Some(place(&here));
        }
        let target = Target { context: None, element: selector.into(), holders: Vec::new() };
        let done = match step {
            LoginStep::Type { .. } if self.shows(&format!(":is({selector})[type=password]"))? => {
                Err(Error::input(format!(
                    "login step {}: a password must come from the environment; \
                     write Secret(into: \"{selector}\", env: \"NAME\")",
                    index + 1
                )))?
            }
            LoginStep::Type { text, .. } => self.operate(&target, &Gesture::Fill, text),
            LoginStep::Secret { env, .. } => {
                self.operate(&target, &Gesture::Fill, site.secret(env))
            }
            LoginStep::Click(_) => self.operate(&target, &Gesture::Click, ""),
            LoginStep::WaitFor(_) => Ok(()),
        };
        done.or_else(Halt::unless_passing)
    }

    /// Waits for the page, accepting any dialogs, and gives its address.
    fn rest(&mut self) -> Attempt<String> {
        for _ in 0..10 {
            match self.settle() {
                Err(Halt::Dialog) => self.answer_dialog(true, ""),
                settled => return settled.map(|mut frames| frames.swap_remove(0).snapshot.url),
            }
        }
        Err(Halt::Dialog)
    }

    fn shows(&mut self, selector: &str) -> Attempt<bool> {
        Ok(self.ask(None, "shows", json!([selector]))? == true)
    }

    fn visit(&mut self, address: &str) -> Attempt<()> {
        self.run.blocked = None;
        self.run.windows.last_mut().into_iter().for_each(|window| window.navigating = true);
        let reply = match self.call_page("Page.navigate", json!({"url": address})) {
            Err(Halt::Dialog) => return Ok(()),
            reply => reply?,
        };
        let hint = match text(&reply, "/errorText") {
            "" => return Ok(()),
            error if error.contains("ERR_CERT") => {
                "; `trust_certificate: true` accepts its certificate"
            }
            error if error.contains("REFUSED") => "; is the server running?",
            error if error.contains("AUTH") => "; check `login: (basic_auth: ...)`",
            _ => &self.blocked_hint(),
        };
        let problem = format!("cannot open {address}: {}{hint}", text(&reply, "/errorText"));
        Err(Error::tester(problem).into())
    }

    fn blocked_hint(&self) -> String {
        let blocked = self.run.blocked.as_deref().and_then(|address| url::Url::parse(address).ok());
        blocked.map_or_else(String::new, |url| {
            let origin = url.origin().ascii_serialization();
            format!(
                "; it leads to {origin}, which is in neither `origins` nor the login's `origins`"
            )
        })
    }
}
