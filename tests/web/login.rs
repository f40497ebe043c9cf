//! Each way of logging in. The password is a variable that Cargo sets for every test.

use std::sync::atomic::{AtomicBool, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use strategy_evolver::{Driver, RunSetup};
use tiny_http::Request;

use crate::fixture::{Site, Visit, driver, header, header_of, html, needs_browser, redirect};

const PASSWORD: &str = env!("CARGO_PKG_NAME");
const FORM: &str = "<form method=post><input name=user><input name=password type=password><button>In</button></form>";
const STEPS: &str = r#"steps: [
    Type(into: "[name=user]", text: "ann"),
    Secret(into: "[name=password]", env: "CARGO_PKG_NAME"),
    Click("button"),
]"#;

fn is_right(request: &mut Request) -> bool {
    std::io::read_to_string(request.as_reader()).unwrap() == format!("user=ann&password={PASSWORD}")
}

fn members_only() -> Site {
    let deleted = AtomicBool::new(false);
    Site::serve(move |request| {
        let logged_in = header_of(request, "Cookie").contains("session=1");
        match request.url().to_owned().as_str() {
            "/login" if is_right(request) && !deleted.load(Ordering::Relaxed) => {
                redirect("/").with_header(header("Set-Cookie: session=1"))
            }
            "/login" => html(FORM),
            path @ ("/logout" | "/delete") => {
                deleted.store(path == "/delete", Ordering::Relaxed);
                redirect("/login").with_header(header("Set-Cookie: session=; Max-Age=0"))
            }
            _ if logged_in => html("<a href=/logout>Out</a><a href=/delete>Delete me</a>"),
            _ => redirect("/login"),
        }
    })
}

/// Crawljax issues 402 and 441.
#[test]
fn each_browser_logs_in_for_each_run_and_after_a_logout() {
    needs_browser!();
    let site = members_only();
    let config = site.config(&format!("login: ({STEPS})"));
    let mut visits = std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| Visit::new(&config, &[])))
            .map(|worker| worker.join().unwrap())
    });
    let inside = ["link:Delete me", "link:Out"];
    assert_eq!(visits[0].act("link:Out").ids(), inside, "with no way back to the login page");
    assert_eq!(visits[1].restart(RunSetup::default()).ids(), inside);
    assert_eq!(visits[1].act("link:Delete me").screen.actions, [], "locked out, so the run ends");
}

#[test]
fn a_login_that_fails_says_why() {
    needs_browser!();
    let site = members_only();
    for (steps, complaint) in [
        (STEPS.replace("ann", "bob"), "still logged out at /login"),
        (STEPS.replace("[name=user]", "[name=password]"), "must come from the environment"),
        (STEPS.replace("[name=user]", "[[user"), "a selector in the config is wrong"),
    ] {
        let mut driver = driver(&site.config(&format!("login: ({steps})")), &[]);
        let error = driver.start(&RunSetup::default()).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn single_sign_on_is_passed_through_and_never_explored() {
    needs_browser!();
    let provider = Site::serve(|request| match is_right(request) {
        true => redirect(&format!("http://{}/ticket", &request.url()[2..])),
        false => html(FORM),
    });
    let sign_on = provider.url.clone();
    let site = Site::serve(move |request| match request.url() {
        "/ticket" => redirect("/").with_header(header("Set-Cookie: session=1")),
        "/" if header_of(request, "Cookie").contains("session=1") => html("<a href=/out>Out</a>"),
        _ => redirect(&format!("{sign_on}/?{}", header_of(request, "Host")))
            .with_header(header("Set-Cookie: session=; Max-Age=0")),
    });
    let config = site.config(&format!("login: ({STEPS}, origins: [\"{}\"])", provider.url));
    assert_eq!(Visit::new(&config, &[]).act("link:Out").ids(), ["link:Out"]);

    let unlisted =
        driver(&site.config(&format!("login: ({STEPS})")), &[]).start(&RunSetup::default());
    assert!(unlisted.unwrap_err().to_string().contains(&format!("it leads to {}", provider.url)));
}

/// Bombadil pull request 232.
#[test]
fn a_cookie_is_seen_by_scripts_set_again_when_lost_and_never_shown() {
    needs_browser!();
    let site = Site::page(
        "<button onclick='document.cookie = `token=; max-age=0`; location.reload()'>Out</button>
        <script>
          document.write(`<button>${document.cookie}</button>`);
          console.log(document.cookie);
          throw new Error(document.cookie);
        </script>",
    );
    let mut visit =
        Visit::new(&site.config(r#"login: (cookies: {"token": "CARGO_PKG_NAME"})"#), &[]);
    assert_eq!(visit.faults[0].message, "Uncaught Error: token=***");
    assert!(!format!("{:?} {:?}", visit.screen, visit.faults).contains(PASSWORD));
    visit.act("button:Out").expect("button:token=***");
}

#[test]
fn headers_go_to_the_application_alone() {
    needs_browser!();
    let other = Site::serve(|request| match header_of(request, "X-Key") {
        "" => redirect("/clean"),
        _ => html(""),
    });
    let picture = other.url.clone();
    let site = Site::serve(move |request| match (request.url(), header_of(request, "X-Key")) {
        ("/picture", _) => redirect(&picture),
        (_, PASSWORD) => html("<button>In</button><img src=/picture>"),
        _ => html("Who are you?"),
    });
    Visit::new(&site.config(r#"login: (headers: {"X-Key": "CARGO_PKG_NAME"})"#), &[])
        .expect("button:In");
    assert_eq!(other.requests()[..2], ["/", "/clean"]);
}

/// Crawljax issue 246.
#[test]
fn a_challenge_is_answered_or_passed_by() {
    needs_browser!();
    let expected = format!("Basic {}", BASE64_STANDARD.encode(format!("ann:{PASSWORD}")));
    let site = Site::serve(move |request| match request.url() {
        "/" => html("<a href=/private>Private</a><button onclick=fetch('/private')>Call</button>"),
        _ if header_of(request, "Authorization") == expected => html("<button>In</button>"),
        _ => html("Go away")
            .with_status_code(401)
            .with_header(header("WWW-Authenticate: Basic realm=x")),
    });
    let as_user =
        |user| format!(r#"login: (basic_auth: (user: "{user}", password_env: "CARGO_PKG_NAME"))"#);
    Visit::new(&site.config(&as_user("ann")), &[]).act("link:Private").expect("button:In");
    for settings in [as_user("bob"), String::new()] {
        let mut visit = Visit::new(&site.config(&settings), &[]);
        assert_eq!(visit.act("button:Call").act("link:Private").ids(), ["key-back"]);
    }
}
