//! What is offered, and that doing it reaches the page.

use strategy_evolver::Driver;
use strategy_evolver::gui::{ActionType, FieldKind, Gesture};

use crate::fixture::{SHOW, Site, Visit, needs_browser};

/// gremlins.js issue 55.
#[test]
fn a_click_reaches_handlers_that_a_framework_attached() {
    needs_browser!();
    let site = Site::page(&format!(
        "{SHOW}<div id=root><div id=own>Own</div><div style=cursor:pointer>Delegated</div><p>Text</div>
        <script>
          own.addEventListener('pointerdown', (event) => event.isTrusted && show('pressed'));
          own.addEventListener('dblclick', () => show('twice'));
          root.addEventListener('click', ({{ target }}) => target != own && show('bubbled'));
        </script>"
    ));
    let mut visit = site.visit();
    assert_eq!(visit.ids(), ["div:Delegated", "div:Own", "double-click:Own"]);
    visit.act("div:Own").expect("button:pressed").act("div:Delegated").expect("button:bubbled");
    visit.act("double-click:Own").expect("button:twice");
}

#[test]
fn widgets_in_shadow_roots_are_found_even_if_closed_or_hostile() {
    needs_browser!();
    let site = Site::page(&format!(
        "{SHOW}<my-tool id=tool>Slotted</my-tool><script>
          customElements.define('my-tool', class extends HTMLElement {{
            get value() {{ return this.value }}
            connectedCallback() {{
              this.attachShadow({{ mode: 'closed' }}).innerHTML =
                `<button onclick=\"show('inside')\"><slot></slot></button>`;
            }}
          }});
        </script>"
    ));
    site.visit().act("button:Slotted").expect("button:inside");
}

#[test]
fn a_pages_own_globals_do_not_get_in_the_way() {
    needs_browser!();
    let site = Site::pages(&[
        (
            "/",
            "<a href=/next>Go</a><script>const URL = '/', Text = 1, scheduler = 2, innerWidth = 0</script>",
        ),
        (
            "/next",
            "<dialog id=box><button>Close</button></dialog><p style=height:3000px></p>
            <button>Behind</button><script>box.showModal()</script>",
        ),
    ]);
    assert_eq!(site.visit().act("link:Go").ids(), ["button:Close", "key-back"]);
}

#[test]
fn a_form_is_filled_in_and_submitted() {
    needs_browser!();
    let form = "<form id=order action=/done>
        <label>Mail <input name=mail type=email required maxlength=40 value=old></label>
        <input name=day type=date aria-label=Day>
        <label>Size <select name=size><option>S<option>M<option disabled>L</select></label>
        <label><input type=checkbox name=gift hidden>Gift</label>
        <button>Send</button></form>";
    let site = Site::pages(&[("/", form), ("/done", "Thanks")]);
    let mut visit = site.visit();
    assert_eq!(
        visit.ids(),
        ["label:Gift", "option:Size=M", "submit:Send", "textbox:Day", "textbox:Mail"]
    );
    let mail = visit.action("textbox:Mail");
    let field = mail.field.as_ref().unwrap();
    assert_eq!(
        (mail.kind, mail.form.as_deref(), mail.filled),
        (ActionType::Type, Some("order"), true)
    );
    assert_eq!((field.kind, field.required, field.max_length), (FieldKind::Email, true, Some(40)));
    let option = visit.action("option:Size=M").locator.clone().unwrap();
    assert_eq!((option.role.as_deref(), &*option.name), (Some("combobox"), "Size"));
    assert_eq!(option.gesture, Gesture::Select("M".to_owned()));

    visit.fill("textbox:Day", "2024-02-29").act("option:Size=M").act("label:Gift");
    visit.fill("textbox:Mail", "a@b.cz").act("key-enter");
    assert_eq!(site.requests()[1], "/done?mail=a%40b.cz&day=2024-02-29&size=M&gift=on");
    visit.act("key-back").expect("submit:Send");
    assert!(!visit.ids().contains(&"key-back"), "there is no way back out of the application");
}

#[test]
fn editable_content_takes_text_and_keeps_its_id() {
    needs_browser!();
    let site = Site::page(&format!(
        "{SHOW}<div contenteditable class=note onkeyup='show(`[${{this.textContent}}]`)'>old</div>"
    ));
    site.visit()
        .fill("textbox:note", "Žluť 🙂")
        .expect("button:[Žluť 🙂]")
        .fill("textbox:note", "")
        .expect("button:[]");
}

#[test]
fn file_inputs_get_a_file_of_the_sort_they_accept() {
    needs_browser!();
    let site = Site::page(&format!(
        "{SHOW}<input type=file name=photo accept=image/* onchange='show(files[0].type)'>
        <input type=file id=data accept=.csv hidden onchange='show(files[0].name)'>
        <button onclick=data.click()>Import</button>"
    ));
    site.visit()
        .act("file:photo")
        .expect("button:image/png")
        .act("button:Import")
        .expect("button:sample.csv");
}

#[test]
fn canvases_and_draggable_items_are_dragged() {
    needs_browser!();
    let site = Site::page(&format!(
        "{SHOW}<canvas id=pad onmousemove='event.buttons && show(`drawn`)'></canvas>
        <p draggable=true ondragstart='event.dataTransfer.setData(`text`, `card`)'>Card</p>
        <p ondragover='return false' ondrop='show(event.dataTransfer.getData(`text`))'>Bin</p>"
    ));
    site.visit().act("drag:pad").expect("button:drawn").act("drag:Card").expect("button:card");
}

#[test]
fn only_what_a_person_could_reach_is_offered() {
    needs_browser!();
    let site = Site::page(&format!(
        "{SHOW}<button disabled>Off</button><button hidden>Hidden</button>
        <a href=/ style=position:absolute;left:-999px>Skip</a>
        <div style=height:0;overflow:hidden><button>Folded</button></div>
        <details><summary>More</summary><button>Detail</button></details>
        <div style=height:50px;overflow:auto><p style=height:200px></p><button onclick=show('listed')>Listed</button></div>
        <p style=height:3000px></p><button onclick='modal.hidden = false'>Far</button><p style=height:3000px></p>
        <div id=modal hidden><div style=position:fixed;inset:0></div>
          <div style=position:fixed;top:40%;left:40%><button>Agree</button></div></div>"
    ));
    let mut visit = site.visit();
    assert_eq!(visit.ids(), ["button:Far", "button:Listed", "summary:More"]);
    visit.act("button:Listed").expect("button:listed").act("button:Far");
    assert_eq!(visit.ids(), ["button:Agree"]);
    assert!(visit.action("button:Agree").in_dialog);
}

#[test]
fn look_alikes_share_a_group_and_have_their_own_ids() {
    needs_browser!();
    let site = Site::page(
        "<div id=rows><button>Edit</button><button class=selected>Edit</button></div>
        <div id=tools><button>Inbox (3)</button><button>Help</button></div>",
    );
    let visit = site.visit();
    assert_eq!(visit.ids(), ["button:Edit", "button:Edit#2", "button:Help", "button:Inbox"]);
    let group = |id| &visit.action(id).group;
    assert_eq!(group("button:Edit"), group("button:Edit#2"));
    assert_ne!(group("button:Edit"), group("button:Help"));
    assert_eq!(visit.action("button:Edit#2").locator.as_ref().unwrap().nth, Some(1));
}

#[test]
fn a_filtered_widget_cannot_be_reached_by_any_route() {
    needs_browser!();
    let site = Site::page(
        "<div style=cursor:pointer title=Card><a href=/wipe style=display:block>All</a></div>
        <form><input name=why><button>Erase</button></form>
        <button onclick='confirm(`Erase it?`)'>Ask</button>",
    );
    let mut visit = Visit::new(&site.config(""), &["^/wipe|Erase"]);
    visit.fill("textbox:why", "because");
    assert_eq!(visit.ids(), ["button:Ask", "textbox:why"]);
    let survey = visit.driver.survey();
    let withheld: Vec<_> = survey.withheld.iter().map(|(id, _)| id).collect();
    assert_eq!(withheld, ["key-enter", "link:All", "submit:Erase"]);
    assert!(survey.picture.unwrap().starts_with(b"\x89PNG"));
    assert_eq!(visit.act("button:Ask").ids(), ["confirm:Cancel"]);
}

/// TESTAR issue 273: a replay must find its target missing, and not click what took its place.
#[test]
fn another_button_in_the_same_place_is_another_action() {
    needs_browser!();
    let site = Site::page("<button onclick='outerHTML = `<button>Delete</button>`'>Save</button>");
    assert_eq!(site.visit().act("button:Save").ids(), ["button:Delete"]);
}
