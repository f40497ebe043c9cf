import com.google.gson.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.testar.monkey.ConfigTags;
import org.testar.monkey.Main;
import org.testar.monkey.alayer.AWTCanvas;
import org.testar.monkey.alayer.Action;
import org.testar.monkey.alayer.SUT;
import org.testar.monkey.alayer.State;
import org.testar.monkey.alayer.Tags;
import org.testar.monkey.alayer.Verdict;
import org.testar.monkey.alayer.actions.ActivateSystem;
import org.testar.monkey.alayer.actions.CompoundAction;
import org.testar.monkey.alayer.actions.KillProcess;
import org.testar.monkey.alayer.actions.WdCloseTabAction;
import org.testar.monkey.alayer.actions.WdHistoryBackAction;
import org.testar.monkey.alayer.actions.WdRemoteTypeAction;
import org.testar.monkey.alayer.exceptions.StateBuildException;
import org.testar.monkey.alayer.webdriver.WdDriver;
import org.testar.screenshot.ScreenshotProviderFactory;
import org.testar.serialisation.ScreenshotSerialiser;
import org.testar.settings.Settings;

/**
 * Leaves the choice of each action to evolve, and all else to the user's protocol, of which evolve
 * writes the empty subclass EvolveBase. Overrides are public because the user's may be.
 */
public class EvolveProtocol extends EvolveBase {
    /** So many forced actions in a row mean that there is no way back to the application. */
    private static final int MOST_FORCED = 10;

    static {
        // Otherwise only the settings dialog says where the filters made in Spy mode are.
        Settings.setSettingsPath(Main.settingsDir + Main.SSE_ACTIVATED);
    }

    private final EvolveLink link = new EvolveLink();
    /** The sequence's verdicts, one for each text. */
    private final Map<String, Verdict> found = new LinkedHashMap<>();
    private final List<Verdict> unsent = new ArrayList<>();
    private boolean firstState;
    private Set<Action> offered;
    private Action forced;
    private int forcedInARow;
    private Action chosen;
    private State reported;

    /** Waits for the next run. */
    @Override
    public boolean moreSequences() {
        link.send(EvolveLink.message("ready"));
        JsonObject request = link.receive();
        if (!EvolveLink.is(request, "start")) {
            return false;
        }
        // One more than will be taken, so that the last screen has its offer too.
        settings.set(ConfigTags.SequenceLength, request.get("actions").getAsInt() + 1);
        found.clear();
        unsent.clear();
        firstState = true;
        reported = null;
        return true;
    }

    @Override
    public SUT startSystem() {
        SUT system = super.startSystem();
        if (system instanceof WdDriver && System.getProperty("os.name").equals("Linux")) {
            system.set(Tags.StandardKeyboard, new EvolveKeyboard(system.get(Tags.StandardKeyboard)));
        }
        return system;
    }

    @Override
    public State getState(SUT system) {
        if (firstState && !Boolean.getBoolean("evolve.reports")) {
            // Nobody would see the pictures.
            ScreenshotSerialiser.finish();
        }
        // Asked first too, because TESTAR waits a minute for a browser that is gone.
        requireBrowser(system);
        State state = super.getState(system);
        if (!state.get(Tags.IsRunning, false)) {
            requireBrowser(system);
        }
        for (Verdict verdict : state.get(Tags.OracleVerdicts, List.of())) {
            if (verdict.severity() > 0 && found.putIfAbsent(verdict.info(), verdict) == null) {
                unsent.add(verdict);
            }
        }
        if (firstState) {
            // TESTAR would skip the whole sequence for a fault on its first screen.
            state.set(Tags.OracleVerdicts, List.of(Verdict.OK));
            firstState = false;
        }
        return state;
    }

    /** TESTAR takes a lost browser for a crash, but it is no fault of the application. */
    private void requireBrowser(SUT system) {
        if (system instanceof WdDriver && WdDriver.getWindowHandles().isEmpty()) {
            JsonObject failure = EvolveLink.message("failed");
            failure.addProperty("message", "the browser is gone");
            link.send(failure);
            throw new StateBuildException("the browser is gone");
        }
    }

    @Override
    public Set<Action> preSelectAction(SUT system, State state, Set<Action> derived) {
        offered = super.preSelectAction(system, state, derived);
        Action only = offered.size() == 1 ? offered.iterator().next() : null;
        // Going back from a page with no widgets is an ordinary step; from a forbidden page it is not.
        boolean housekeeping = only instanceof ActivateSystem || only instanceof KillProcess
                || only instanceof WdCloseTabAction
                || only instanceof WdHistoryBackAction && derived != null && !derived.isEmpty();
        forced = housekeeping ? only : null;
        return offered;
    }

    /** Reports the screen and waits for the choice: no other hook sees the last screen too. */
    @Override
    public boolean moreActions(State state) {
        boolean more = super.moreActions(state);
        if (more && forced != null && forcedInARow++ < MOST_FORCED) {
            // It is not the strategy's action, and this is not the application's screen.
            lastSequenceActionNumber++;
            chosen = forced;
            return true;
        }
        forcedInARow = 0;
        List<Action> offer = more && forced == null ? EvolveScreen.ordered(offered) : List.of();
        // A run that is stuck outside the application ends where it left it.
        if (!more || forced == null || reported == null) {
            reported = state;
        }
        link.send(EvolveScreen.describe(reported, offer, unsent));
        unsent.clear();
        JsonObject request = link.receive();
        for (; EvolveLink.is(request, "screenshot"); request = link.receive()) {
            link.send(screenshot(state));
        }
        if (!EvolveLink.is(request, "act")) {
            return false;
        }
        chosen = offer.get(request.get("index").getAsInt());
        if (request.has("text")) {
            retype(chosen, request.get("text").getAsString());
        }
        return true;
    }

    /** Gives an action that types the text of the trace that is being replayed. */
    private static void retype(Action action, String text) {
        action.set(Tags.InputText, text);
        if (action instanceof WdRemoteTypeAction) {
            ((WdRemoteTypeAction) action).setKeys(text);
        } else if (action instanceof CompoundAction) {
            ((CompoundAction) action).getActions().forEach(part -> retype(part, text));
        }
    }

    @Override
    public Action selectAction(State state, Set<Action> actions) {
        return chosen;
    }

    @Override
    public void finishSequence() {
        if (mode() == Modes.Quit) {
            // The user pressed TESTAR's stop keys, perhaps the only way to get the mouse back.
            link.send(EvolveLink.message("interrupted"));
        }
        super.finishSequence();
        // TESTAR would judge the sequence by its last screen alone.
        updateSequenceVerdicts(new ArrayList<>(found.values()));
    }

    private static JsonObject screenshot(State state) {
        JsonObject reply = EvolveLink.message("screenshot");
        try {
            AWTCanvas picture = ScreenshotProviderFactory.current().getStateshotBinary(state);
            ByteArrayOutputStream png = new ByteArrayOutputStream();
            picture.saveAsPng(png);
            reply.addProperty("png", Base64.getEncoder().encodeToString(png.toByteArray()));
        } catch (IOException | RuntimeException error) {
            // A crashed application has no picture, and the run is none the worse.
            error.printStackTrace();
        }
        return reply;
    }
}
