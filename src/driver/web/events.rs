//! What the driver does about each event from the browser. Nothing here waits.

use std::time::Instant;

use serde_json::{Value, json};

use super::cdp::{BROWSER, Message, items, text};
use super::page;
use super::session::{Dialog, Pending, Session, Window};
use crate::gui::{Fault, FaultKind};

/// Beyond this many windows, the oldest pop-up is closed.
const MOST_WINDOWS: usize = 6;
const CONSOLE_LINES: usize = 20;
const STACK_FRAMES: usize = 10;
/// More distinct faults than this after one action are echoes of the first.
const MOST_FAULTS: usize = 10;

impl Session {
    pub fn handle(&mut self, event: &Message) {
        let params = &event.params;
        match event.method.as_str() {
            "Fetch.requestPaused" => self.vet_request(params),
            "Fetch.authRequired" => self.answer_challenge(params),
            "Target.attachedToTarget" => self.adopt_window(params),
            "Target.detachedFromTarget" => {
                let session = text(params, "/sessionId");
                self.run.windows.retain(|window| window.session != session);
                self.run.dialog.take_if(|dialog| dialog.session == session);
            }
            _ => {
                let from = |window: &Window| window.session == event.session_id;
                if let Some(index) = self.run.windows.iter().position(from) {
                    self.track_loading(index, &event.method, params);
                    self.watch_page(event);
                }
            }
        }
    }

    /// Prepares a new window, which the browser holds still until we are done.
    fn adopt_window(&mut self, params: &Value) {
        let session = text(params, "/sessionId");
        if text(params, "/targetInfo/browserContextId") == self.run.context {
            for (method, params) in self.window_setup() {
                self.send(session, method, params);
            }
            let target = text(params, "/targetInfo/targetId").to_owned();
            self.run.windows.push(Window {
                session: session.to_owned(),
                target,
                ..Window::default()
            });
            self.run.activity += 1;
            if self.run.windows.len() > MOST_WINDOWS {
                self.close_window(1);
            }
        }
        self.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn window_setup(&self) -> Vec<(&'static str, Value)> {
        let (width, height) = self.site.config.viewport;
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        let script = json!({"source": page::SCRIPT, "runImmediately": true});
        let mut commands = vec![
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            ("Network.enable", json!({"maxTotalBufferSize": 0, "maxPostDataSize": 1})),
            ("Page.addScriptToEvaluateOnNewDocument", script),
            ("Page.setInterceptFileChooserDialog", json!({"enabled": true})),
            ("Input.setInterceptDrags", json!({"enabled": true})),
            ("Emulation.setDeviceMetricsOverride", size),
            ("Emulation.setFocusEmulationEnabled", json!({"enabled": true})),
        ];
        if self.run.scripts.is_some() {
            commands.extend(super::coverage::setup());
        }
        commands
    }

    /// Keeps every window and frame on the application's origins, and adds the login's headers to
    /// requests that go there.
    fn vet_request(&mut self, params: &Value) {
        let url = text(params, "/request/url");
        let mut answer = json!({"requestId": params["requestId"]});
        let owned = self.site.owns(url);
        if params["resourceType"] == "Document" && !owned && !self.site.is_sign_on(url) {
            // Unlike other reasons, this one leaves the current page in place.
            answer["errorReason"] = "Aborted".into();
            self.send(BROWSER, "Fetch.failRequest", answer);
            self.run.blocked = Some(url.to_owned());
            return;
        }
        let added = &self.site.config.login.headers;
        if owned && !added.is_empty() {
            let own = params["request"]["headers"].as_object().into_iter().flatten();
            let kept = own
                .filter(|(name, _)| !added.keys().any(|other| other.eq_ignore_ascii_case(name)))
                .map(|(name, value)| json!({"name": name, "value": value}));
            let added = added
                .iter()
                .map(|(name, variable)| json!({"name": name, "value": self.site.secret(variable)}));
            answer["headers"] = kept.chain(added).collect();
        }
        self.send(BROWSER, "Fetch.continueRequest", answer);
    }

    /// Gives the credentials once, and only to the application. Otherwise the 401 page is shown.
    fn answer_challenge(&mut self, params: &Value) {
        let request = text(params, "/requestId");
        let trusted = params["authChallenge"]["source"] != "Proxy"
            && self.site.owns(text(params, "/authChallenge/origin"));
        let response = match &self.site.config.login.basic_auth {
            Some(auth) if trusted && self.run.challenged.insert(request.to_owned()) => json!({
                "response": "ProvideCredentials",
                "username": auth.user,
                "password": self.site.secret(&auth.password_env),
            }),
            _ => json!({"response": "CancelAuth"}),
        };
        let answer = json!({"requestId": request, "authChallengeResponse": response});
        self.send(BROWSER, "Fetch.continueWithAuth", answer);
    }

    /// Keeps the books on what a window is waiting for.
    fn track_loading(&mut self, index: usize, method: &str, params: &Value) {
        let window = &mut self.run.windows[index];
        let (frame, request) = (text(params, "/frameId"), text(params, "/requestId"));
        let since = Instant::now();
        match method {
            "Page.frameRequestedNavigation" | "Page.windowOpen" => self.run.activity += 1,
            "Page.frameStartedLoading" => {
                window.pending.insert(frame.to_owned(), Pending { since, endpoint: None });
                window.navigating |= frame == window.target;
                self.run.activity += 1;
            }
            "Page.frameStoppedLoading" | "Page.frameDetached" => {
                window.pending.remove(frame);
                window.navigating &= frame != window.target;
            }
            "Page.frameNavigated" if params["frame"]["id"] == window.target => {
                window.url = text(params, "/frame/url").to_owned();
                // The end of the last page's requests is not always reported.
                window.pending.retain(|id, _| *id == window.target);
                window.contexts.retain(|id, _| *id == window.target);
            }
            "Network.requestWillBeSent" if affects_page(params) => {
                let by_script = matches!(text(params, "/type"), "XHR" | "Fetch");
                let endpoint = text(params, "/request/url").split('?').next().filter(|_| by_script);
                // An endpoint that has twice outlasted our patience is a long poll.
                if endpoint.and_then(|at| self.overdue.get(at)).is_none_or(|times| *times < 2) {
                    let endpoint = endpoint.map(str::to_owned);
                    window.pending.insert(request.to_owned(), Pending { since, endpoint });
                    self.run.activity += 1;
                }
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                window.pending.remove(request);
            }
            "Runtime.executionContextCreated"
                if params["context"]["auxData"]["isDefault"] == true =>
            {
                let frame = text(params, "/context/auxData/frameId").to_owned();
                window.contexts.insert(frame, params["context"]["id"].as_i64().unwrap_or_default());
            }
            _ => {}
        }
    }

    /// Notes dialogs, drags, scripts, console output and faults.
    fn watch_page(&mut self, Message { method, params, session_id, .. }: &Message) {
        match method.as_str() {
            "Page.javascriptDialogOpening" => {
                self.run.dialog = Some(Dialog {
                    session: session_id.clone(),
                    kind: text(params, "/type").to_owned(),
                    message: text(params, "/message").to_owned(),
                });
            }
            "Page.javascriptDialogClosed" => {
                self.run.dialog.take_if(|dialog| dialog.session == *session_id);
            }
            "Input.dragIntercepted" => self.run.dragged = Some(params["data"].clone()),
            "Inspector.targetCrashed" => self.run.crashed = true,
            "Debugger.scriptParsed" => {
                self.run.scripts.iter_mut().for_each(|scripts| scripts.note(session_id, params));
            }
            "Runtime.consoleAPICalled" => {
                let words: Vec<_> = items(&params["args"]).iter().map(describe).collect();
                if self.run.console.len() == CONSOLE_LINES {
                    self.run.console.pop_front();
                }
                self.run.console.push_back(format!(
                    "{}: {}",
                    text(params, "/type"),
                    words.join(" ")
                ));
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let thrown = details.get("exception").map(describe).unwrap_or_default();
                let message = format!("{} {thrown}", text(details, "/text"));
                let fault = self.fault(FaultKind::Exception, message.trim_end());
                self.report(Fault { stack: stack(details), ..fault });
            }
            "Network.responseReceived" => {
                let url = text(params, "/response/url");
                let status = params["response"]["status"].as_u64().unwrap_or_default();
                if (500..600).contains(&status) && self.site.owns(url) {
                    let page = url.split(['?', '#']).next().unwrap_or_default();
                    self.report(
                        self.fault(FaultKind::ServerError, format!("HTTP {status} from {page}")),
                    );
                }
            }
            _ => {}
        }
    }

    pub fn report(&mut self, fault: Fault) {
        let faults = &mut self.run.faults;
        if faults.len() < MOST_FAULTS && faults.iter().all(|known| known.message != fault.message) {
            faults.push(fault);
        }
    }
}

/// Whether the page may change when this request ends, and whether we would hear of its end, which
/// we do not for a worker's. A document is waited for through its frame.
fn affects_page(request: &Value) -> bool {
    let unawaited = ["Document", "EventSource", "Media", "Ping", "Other", "Prefetch", "Manifest"];
    text(request, "/request/url").starts_with("http")
        && !text(request, "/loaderId").is_empty()
        && !unawaited.contains(&text(request, "/type"))
}

/// A JavaScript value as the console would show it.
fn describe(value: &Value) -> String {
    match value.get("value").or(value.get("description")) {
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
        None => text(value, "/type").to_owned(),
    }
}

fn stack(exception: &Value) -> Vec<String> {
    let frames = items(&exception["stackTrace"]["callFrames"]).iter();
    let describe = |frame: &Value| {
        let [line, column] =
            ["lineNumber", "columnNumber"].map(|key| frame[key].as_u64().unwrap_or_default() + 1);
        let script = text(frame, "/url").split(['?', '#']).next().unwrap_or_default();
        format!("{} ({script}:{line}:{column})", text(frame, "/functionName")).trim().to_owned()
    };
    frames
        .filter(|frame| page::is_applications(text(frame, "/url")))
        .take(STACK_FRAMES)
        .map(describe)
        .collect()
}
