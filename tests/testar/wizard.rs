//! A sample web application. Each step of the wizard has nine fields, which lead nowhere, and one
//! button, which leads on. So random selection sees few steps, and a strategy that clicks sees many.

use std::sync::{Arc, Mutex};

/// The server, on a free port of 127.0.0.1.
pub struct Wizard {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Wizard {
    pub fn serve() -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", server.server_addr());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                log.lock().unwrap().push(request.url().to_owned());
                let step = request.url().strip_prefix("/step/").and_then(|step| step.parse().ok());
                let html: tiny_http::Header = "Content-Type: text/html".parse().unwrap();
                let page = tiny_http::Response::from_string(page(step.unwrap_or(0)));
                let _ = request.respond(page.with_header(html));
            }
        });
        Self { url, requests }
    }

    pub fn visits(&self, path: &str) -> usize {
        self.requests.lock().unwrap().iter().filter(|visited| *visited == path).count()
    }
}

fn page(step: u32) -> String {
    let fields: String = (1..10).map(|n| format!("<p><input type=text id=field{n}>")).collect();
    // TESTAR's generic oracle looks for the word in the names of widgets.
    let fault = if step == 2 { "<p id=error-in-step-2>Something went wrong" } else { "" };
    format!(
        "<!doctype html><title>Wizard</title><h1 id=step{step}>Step {step}</h1>{fault}{fields}\
         <p><button onclick=\"location = '/step/{}'\">Next</button>",
        step + 1
    )
}
