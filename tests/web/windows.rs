//! Frames, pop-ups, native dialogs, downloads, and staying on the application's origins.

use strategy_evolver::Driver;

use crate::fixture::{SHOW, Site, Visit, header, html, needs_browser, redirect};

/// Crawljax issue 3.
#[test]
fn a_link_in_a_frame_is_followed() {
    needs_browser!();
    let site = Site::pages(&[
        ("/", "<iframe sandbox srcdoc='No scripts'></iframe><p style=height:2000px></p>
            <iframe id=outer style='border:9px solid;padding:30px' srcdoc='<iframe src=/inner></iframe>'></iframe>"),
        ("/inner", "<a href=/onward target=_top>Onward</a>"),
        ("/onward", "<button>Arrived</button>"),
    ]);
    let mut visit = site.visit();
    let frames = &visit.action("link:Onward").locator.as_ref().unwrap().frames;
    assert_eq!(frames, &["#outer", "body > iframe:nth-child(1)"]);
    assert_eq!(visit.act("link:Onward").expect("button:Arrived").screen.place, "/onward");
}

/// TESTAR pull request 241.
#[test]
fn a_frame_of_another_origin_is_entered_if_listed_and_else_reported() {
    needs_browser!();
    let other = Site::page(&format!("{SHOW}<button onclick=show('paid')>Pay</button>"));
    let site = Site::page(&format!("<iframe src={}/></iframe>", other.url));
    let mut visit = site.visit();
    assert!(visit.ids().is_empty() && other.requests().is_empty());
    assert_eq!(visit.driver.survey().withheld[0].0, format!("frame:{}/", other.url));

    let config = site.config(&format!("origins: [\"{}\"]", other.url));
    Visit::new(&config, &[]).act("button:Pay").expect("button:paid");
}

/// Crawljax issue 2.
#[test]
fn each_answer_to_a_native_dialog_is_an_action() {
    needs_browser!();
    let site = Site::page(&format!(
        "{SHOW}<button onclick='alert(1); alert(2)'>Alert</button>
        <button onmousedown='show(confirm(1))'>Confirm</button>
        <button onclick='setTimeout(() => show(prompt(1)), 300)'>Prompt</button>
        <a href=/away onclick='onbeforeunload = () => true'>Leave</a>"
    ));
    let mut visit = site.visit();
    visit.act("button:Alert").act("alert:OK").act("alert:OK");
    assert_eq!(visit.act("button:Confirm").ids(), ["confirm:OK", "confirm:Cancel"]);
    visit.act("confirm:Cancel").expect("button:false");
    visit.act("button:Prompt").fill("prompt:OK", "amber").expect("button:amber");
    assert_eq!(visit.act("link:Leave").act("beforeunload:Cancel").screen.place, "/");
    assert_eq!(visit.act("link:Leave").act("beforeunload:OK").screen.place, "/away");
}

/// TESTAR issue 117.
#[test]
fn pop_ups_are_explored_and_may_close_themselves() {
    needs_browser!();
    let site = Site::pages(&[
        ("/", &format!("{SHOW}<button onclick=window.open('/pick')>Pick</button>
            <a href=/pick target=_blank>Tab</a><button onclick=window.open('/flash')>Flash</button>")),
        ("/pick", "<button onclick='opener.show(`picked`); window.close()'>This</button>"),
        ("/flash", "<script>window.close()</script>"),
    ]);
    let mut visit = site.visit();
    assert_eq!(visit.act("button:Pick").action("button:This").locator.as_ref().unwrap().window, 1);
    visit.act("button:This").expect("button:picked");
    visit.act("link:Tab").expect("button:This").act("key-back").expect("button:picked");
    visit.act("button:Flash").expect("button:picked");
}

/// gremlins.js issue 57.
#[test]
fn nothing_leads_off_the_applications_origins() {
    needs_browser!();
    let other = Site::page("<button>Elsewhere</button>");
    let away = other.url.clone();
    let site = Site::serve(move |request| match request.url() {
        "/bounce" => redirect(&away),
        _ => html(&format!(
            "<a href={away} target=_blank>Plain</a><a href=mailto:a@example.com>Mail</a>
            <a href=/bounce>Redirect</a><a href=/bounce target=_blank>Tab</a>
            <button onclick=\"location = '{away}'\">Script</button>
            <button onclick=\"window.open('{away}')\">Window</button>
            <img src={}/picture>",
            away.replace("127.0.0.1", "localhost")
        )),
    });
    let mut visit = site.visit();
    let offer = ["button:Script", "button:Window", "link:Redirect", "link:Tab"];
    for id in offer {
        assert_eq!(visit.act(id).ids(), offer, "after {id}");
    }
    assert!(other.requests().is_empty(), "offline, not even the picture is fetched");
}

/// Crawljax issue 140.
#[test]
fn a_download_or_a_print_leaves_the_page_as_it_was() {
    needs_browser!();
    let site = Site::serve(|request| match request.url() {
        "/report" => html("").with_header(header("Content-Disposition: attachment")),
        _ => html(
            "<a href=/report>Report</a><a href=/report target=_blank>Tab</a><button onclick=print()>Print</button>",
        ),
    });
    let mut visit = site.visit();
    let start = visit.state();
    for id in ["link:Report", "link:Tab", "button:Print"] {
        assert_eq!(visit.act(id).state(), start, "after {id}");
    }
    visit.driver.finish().unwrap();
}

/// Crawljax issue 36.
#[test]
fn a_driver_closes_only_its_own_browser() {
    needs_browser!();
    let site = Site::page(&format!("{SHOW}<button onclick=show('alive')>Ping</button>"));
    let (first, mut second) = (site.visit(), site.visit());
    drop(first);
    second.act("button:Ping").expect("button:alive");
}
