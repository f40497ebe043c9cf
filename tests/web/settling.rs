//! A page is read when it has come to rest, and no earlier.

use std::thread::sleep;
use std::time::Duration;

use strategy_evolver::RunSetup;

use crate::fixture::{SHOW, Site, Visit, html, needs_browser};

#[test]
fn timers_requests_transitions_and_animations_are_seen_through() {
    needs_browser!();
    let site = Site::serve(|request| {
        match request.url() {
        "/slow" => {
            sleep(Duration::from_millis(200));
            html("")
        }
        _ => html(&format!(
            "{SHOW}<button id=go>Go</button><p id=box style='transition: opacity 60s'>Box</p><script>
              go.onclick = () => {{
                const start = Date.now();
                clearTimeout(setTimeout(show, 100, 'cancelled'));
                setTimeout(async () => {{
                  if (new Date() - start >= 400) await fetch('/slow').then((reply) => reply.text());
                  else return;
                  setTimeout(() => (box.style.opacity = 0), 300);
                }}, 400);
              }};
              const animate = (end) => requestAnimationFrame((now) =>
                now < end ? (box.textContent = now, animate(end)) : show('done'));
              box.ontransitionend = () => animate(performance.now() + 300);
            </script>"
        )),
    }
    });
    let mut visit = site.visit();
    for real_time in [false, true] {
        visit.restart(RunSetup { real_time, ..RunSetup::default() });
        assert_eq!(visit.act("button:Go").ids(), ["button:Go", "button:done"]);
    }
}

#[test]
fn a_page_that_never_rests_is_still_read() {
    needs_browser!();
    let site = Site::serve(|request| {
        match request.url() {
        "/poll" => {
            sleep(Duration::from_secs(600));
            html("")
        }
        _ => html(
            "<button>Go</button><p id=ticker></p><script>
              fetch('/poll');
              (function spin() { setTimeout(spin) })();
              (function draw() { ticker.textContent = Math.random(); requestAnimationFrame(draw) })();
            </script>",
        ),
    }
    });
    Visit::new(&site.config("request_patience: \"200ms\""), &[])
        .act("button:Go")
        .expect("button:Go");
}

#[test]
fn a_fixed_wait_outlasts_what_events_cannot_foresee() {
    needs_browser!();
    let site =
        Site::page(&format!("{SHOW}<button onclick='setInterval(show, 150, `late`)'>Go</button>"));
    Visit::new(&site.config("wait: \"1s\""), &[]).act("button:Go").expect("button:late");
}

/// Bombadil pull request 294.
#[test]
fn reading_does_not_race_a_slow_navigation() {
    needs_browser!();
    let site = Site::serve(|request| {
        sleep(Duration::from_millis(150));
        html(&format!(
            "<button>At {}</button><a href=/next>Next</a>
            <button onclick='sessionStorage.loads = 2; location.reload()'>Reload</button>
            <button onclick=history.forward()>Forward</button>
            <script>document.write(`<button>Load ${{sessionStorage.loads ?? 1}}</button>`)</script>",
            request.url()
        ))
        .with_header(crate::fixture::header("Cache-Control: no-store"))
    });
    let mut visit = site.visit();
    visit.act("link:Next").expect("button:At /next").act("key-back").expect("button:At /");
    visit
        .act("button:Forward")
        .expect("button:At /next")
        .act("button:Reload")
        .expect("button:Load 2");
}
