//! What makes a new state, and what counts as covered code.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use strategy_evolver::{Driver, RunSetup};

use crate::fixture::{Site, Visit, header, html, needs_browser, redirect};

const RECORD: &str = "<header style='position:sticky;top:0;height:200px;background:white'>
    <button id=clock>0</button></header><input name=note>
    <ul id=rows><li><a href=/record/2>Next</a></ul>
    <nav><button onclick='rows.append(rows.firstChild.cloneNode(true))'>Add</button>
    <button onclick='scrollBy(0, 150)'>Scroll</button>
    <button onclick='extra.hidden = false'>Expand</button></nav>
    <p style=height:3000px></p><aside id=extra hidden><button>Extra</button></aside>
    <script>setInterval(() => clock.textContent++, 40)</script>";

#[test]
fn clocks_scrolling_text_rows_and_records_make_no_new_state() {
    needs_browser!();
    let site = Site::serve(
        |request| if request.url() == "/" { redirect("/record/1") } else { html(RECORD) },
    );
    let mut visit = site.visit();
    let start = visit.state();
    assert_eq!(visit.fill("textbox:note", "amber").state(), start);
    for id in ["button:Add", "button:Scroll", "link:Next"] {
        assert_eq!(visit.act(id).state(), start, "after {id}");
    }
    assert_eq!(visit.screen.place, "/record/2");
    assert_ne!(visit.act("button:Expand").state(), start);

    let mut visit = Visit::new(&site.config("state: (ignore: \"aside\")"), &[]);
    assert_eq!(visit.state(), visit.act("button:Expand").state());
}

/// Crawljax issue 240.
#[test]
fn a_link_with_changing_destinations_gives_each_its_state() {
    needs_browser!();
    let clicks = AtomicUsize::new(0);
    let site = Site::serve(move |request| match request.url() {
        "/any" => redirect(["/heads", "/tails"][clicks.fetch_add(1, Ordering::Relaxed) % 2]),
        _ => html("<a href=/any>Toss</a>"),
    });
    let mut visit = site.visit();
    let [first, second, third] = [(); 3].map(|()| visit.act("link:Toss").state());
    assert!(first != second && first == third);
}

/// Crawljax issue 424.
#[test]
fn a_site_of_2500_pages_keeps_within_limits() {
    needs_browser!();
    let links: String = (0..2500).map(|page| format!("<a href=/page/{page}>{page}</a> ")).collect();
    let site = Site::serve(move |_| html(&links));
    let mut visit = site.visit();
    assert_eq!(visit.ids().len(), 2500);
    let states: HashSet<_> = ["link:7", "link:2499"].map(|id| visit.act(id).state()).into();
    assert_eq!((states.len(), &*visit.screen.place), (1, "/page/2499"));
}

#[test]
fn each_block_is_counted_once_across_pages_and_runs() {
    needs_browser!();
    let pages = AtomicUsize::new(0);
    let site = Site::serve(move |request| {
        match request.url() {
        "/app.js" => tiny_http::Response::from_data(
            "/* 漢字 🙂 */ function pick(left) { if (left) { window.a = 1 } else { window.b = 2 } }",
        )
        .with_header(header("Content-Type: text/javascript; charset=utf-8")),
        _ => html(&format!(
            "<script src=/app.js></script><script>var token = '{}'</script><a href=/next>Next</a>
            <button id=left>Left</button><button id=right>Right</button>
            <script>addEventListener('click', (event) => {{ pick(event.target == left) }})</script>",
            pages.fetch_add(1, Ordering::Relaxed)
        )),
    }
    });
    let mut visit = site.visit();
    assert_eq!(visit.driver.finish().unwrap(), None);
    let mut cover = |ids: &[&str]| {
        visit.restart(RunSetup { coverage: true, ..RunSetup::default() });
        for id in ids {
            visit.act(id);
        }
        visit.driver.finish().unwrap().unwrap()
    };
    assert_eq!(cover(&[]).amount, 3.0, "the top level of three scripts, and none of ours");
    let left = cover(&["button:Left"]);
    assert_eq!(left.amount, 6.0, "the listener, the function and one branch");
    assert_ne!(left.pieces, cover(&["button:Right"]).pieces);
    assert_eq!(cover(&["link:Next"]).amount, 6.0, "code that ran as the page was left");
    assert_eq!(cover(&["button:Left", "link:Next", "button:Right", "key-back"]).amount, 7.0);
}
