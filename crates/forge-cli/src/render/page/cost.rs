//! What headless agents have spent.

use forge_core::report::Report;
use forge_core::spend::{Money, Statement};

use super::html::{Html, percent, put};
use crate::render::rounded;

pub fn write(html: &mut Html<'_>, report: &Report) {
    html.section("cost", "Cost");
    let Statement { today, month, caps, roles, .. } = &report.cost;
    if month.dispatches == 0 {
        return html.empty("No headless agent has been started in the last 30 days.");
    }
    put!(
        html,
        r#"<div class="card padded"><p>Today <b>{}</b> of {}, and in 30 days <b>{}</b> of {}, in all worktrees of this clone. One run may spend {}."#,
        rounded(today.usd),
        caps.daily_usd,
        rounded(month.usd),
        caps.monthly_usd,
        caps.run_usd
    );
    if month.assumed_usd > Money::ZERO {
        put!(
            html,
            " {} is ceilings, charged where a dispatch's cost is unknown.",
            rounded(month.assumed_usd)
        );
    }
    put!(html, "</p>");
    html.table(
        "Cost by role and model",
        &["Role", "Model", "#Dispatches", "#Tokens in", "#Tokens out", "#Cost", "Share"],
    );
    for role in roles {
        let (total, tokens) = (role.total, role.total.tokens);
        let taken = tokens.input + tokens.cache_read + tokens.cache_write;
        put!(
            html,
            r#"<tr><td class="whole">{}</td><td class="whole">{}</td>"#,
            role.role,
            role.model.as_deref().unwrap_or_default()
        );
        for number in [total.dispatches as u64, taken, tokens.output] {
            put!(html, r#"<td class="number">{}</td>"#, grouped(number));
        }
        let share = percent(total.usd.micros(), month.usd.micros());
        put!(
            html,
            r#"<td class="number">{}</td><td class="share"><span class="meter" role="img" aria-label="{}"><i class="info" style="width:{}"></i></span></td></tr>"#,
            rounded(total.usd),
            share,
            share
        );
    }
    html.end_table();
    put!(html, "</div>");
}

fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
