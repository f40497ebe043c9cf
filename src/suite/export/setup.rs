//! `support/application.js`: how to start, reset and log in to the application. It names secrets,
//! and holds none.

use serde_json::json;

use super::indented;
use super::statement::quote;
use crate::driver::web::{LoginStep, WebConfig, find_browser};
use crate::process::CommandLine;

pub fn source(web: &WebConfig, offline: bool) -> String {
    let (server, login) = (&web.server, &web.login);
    let settings = json!({
        "url": web.url,
        "origins": web.origins,
        "offline": offline,
        "browser": web.browser.clone().or_else(|| find_browser(false)).map(|it| it.display().to_string()),
        "viewport": {"width": web.viewport.0, "height": web.viewport.1},
        "trustCertificate": web.trust_certificate,
        "server": {
            "workingDir": server.working_dir.display().to_string(),
            "seedDir": server.seed_dir.as_ref().map(|it| it.display().to_string()),
            "restore": server.restore,
            "start": server.start.as_ref().map(CommandLine::words),
            "reset": server.reset.as_ref().map(CommandLine::words),
            "timeout": server.timeout.as_millis() as u64,
        },
        "login": {
            "url": (!login.steps.is_empty()).then(|| login.url.clone().unwrap_or_default()),
            "origins": login.origins,
            "cookies": login.cookies,
            "headers": login.headers,
            "basicAuth": login.basic_auth.as_ref().map(|it| json!({"user": it.user, "variable": it.password_env})),
        },
    });
    let steps: Vec<_> = login.steps.iter().map(login_step).collect();
    let imports = if steps.iter().any(|step| step.contains("(secret(")) {
        "import { secret } from \"./actions.js\";\n\n"
    } else {
        ""
    };
    format!(
        "{imports}/** @type {{import(\"./fixtures.js\").Application}} */\n\
         export const application = {settings:#};\n\n\
         /** @param {{import(\"@playwright/test\").Page}} page */\n\
         export async function logIn(page) {{\n{}  await page.waitForLoadState(\"networkidle\");\n}}\n",
        indented(&steps)
    )
}

fn login_step(step: &LoginStep) -> String {
    let call = match step {
        LoginStep::Type { text, .. } => format!("fill({})", quote(text)),
        LoginStep::Secret { env, .. } => format!("fill(secret({}))", quote(env)),
        LoginStep::Click(_) => "click()".to_owned(),
        LoginStep::WaitFor(_) => "waitFor()".to_owned(),
    };
    format!(
        "await page.locator({}).filter({{ visible: true }}).first().{call};",
        quote(step.selector())
    )
}
