import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.testar.monkey.alayer.Action;
import org.testar.monkey.alayer.Role;
import org.testar.monkey.alayer.Roles;
import org.testar.monkey.alayer.State;
import org.testar.monkey.alayer.Tag;
import org.testar.monkey.alayer.Tags;
import org.testar.monkey.alayer.Verdict;
import org.testar.monkey.alayer.Widget;

/** Describes a state, its offer and its verdicts. What they mean is for evolve to say. */
final class EvolveScreen {
    private EvolveScreen() {}

    /** TESTAR's offer is a hash set, whose order differs between runs. */
    static List<Action> ordered(Collection<Action> actions) {
        List<Action> ordered = new ArrayList<>(actions);
        ordered.sort(Comparator.comparing((Action action) -> text(origin(action), "Path"))
                .thenComparing(action -> roles(action).toString())
                .thenComparing(action -> action.get(Tags.Desc, "")));
        return ordered;
    }

    static JsonObject describe(State state, List<Action> offer, List<Verdict> verdicts) {
        JsonObject screen = EvolveLink.message("screen");
        screen.addProperty("state", state.get(Tags.AbstractID, ""));
        screen.addProperty("place", text(state, "WebHref", "AndroidActivity", "Title"));
        screen.addProperty("running", state.get(Tags.IsRunning, false));
        screen.addProperty("responding", !state.get(Tags.NotResponding, false));
        JsonArray actions = new JsonArray();
        offer.forEach(action -> actions.add(describe(action)));
        screen.add("actions", actions);
        JsonArray found = new JsonArray();
        verdicts.forEach(verdict -> found.add(describe(verdict)));
        screen.add("verdicts", found);
        return screen;
    }

    private static JsonObject describe(Verdict verdict) {
        JsonObject described = new JsonObject();
        described.addProperty("severity", verdict.verdictSeverityTitle());
        described.addProperty("info", verdict.info());
        return described;
    }

    private static JsonObject describe(Action action) {
        Widget widget = origin(action);
        JsonObject described = new JsonObject();
        described.add("roles", roles(action));
        described.addProperty("description", action.get(Tags.Desc, ""));
        if (widget == null || widget instanceof State) {
            return described;
        }
        described.addProperty("widget", role(widget));
        described.addProperty("id", developerId(widget));
        described.addProperty("label", text(widget, "WebAriaLabel", "WebPlaceholder",
                "AndroidAccessibilityId", "AndroidHint", "iosLabel", "UIAName"));
        described.addProperty("text", text(widget, "WebInnerText", "Title", "WebValue"));
        described.addProperty("field", text(widget, "WebGenericTitle", "WebName"));
        described.addProperty("href", text(widget, "WebHref"));
        described.addProperty("input", text(widget, "WebType"));
        if (!text(widget, "WebType").equalsIgnoreCase("password")) {
            described.addProperty("typed", action.get(Tags.InputText, ""));
        }
        described.addProperty("filled",
                !text(widget, "WebValue", "UIAValueValue", "AndroidText", "iosText").isEmpty());
        for (Widget parent = widget.parent(); parent != null; parent = parent.parent()) {
            if (role(parent).equals("WdFORM")) {
                described.addProperty("form", text(parent, "WebId", "Path"));
            }
            if (parent.get(Tags.Modal, false) || role(parent).equals("WdDIALOG")
                    || text(parent, "WebAriaRole").matches("(alert)?dialog|menu")) {
                described.addProperty("dialog", true);
            }
        }
        return described;
    }

    /** The action's role (or its class, as many actions have no role), then the role's ancestors. */
    private static JsonArray roles(Action action) {
        JsonArray roles = new JsonArray();
        Role role = action.get(Tags.Role, null);
        roles.add(role == null ? action.getClass().getSimpleName() : role.name());
        if (role != null) {
            role.ancestors().forEach(ancestor -> roles.add(ancestor.name()));
        }
        return roles;
    }

    private static Widget origin(Action action) {
        return action.get(Tags.OriginWidget, null);
    }

    private static String role(Widget widget) {
        return widget.get(Tags.Role, Roles.Widget).name();
    }

    private static String developerId(Widget widget) {
        return text(widget, "WebId", "UIAAutomationId", "AndroidResourceId", "iosAccessibilityId");
    }

    /** The first of these tags that has a value. Each platform has its own. */
    private static String text(Widget widget, String... tags) {
        for (String tag : tags) {
            String value = widget == null ? null : widget.get(Tag.from(tag, String.class), null);
            if (value != null && !value.isBlank()) {
                return value.strip();
            }
        }
        return "";
    }
}
