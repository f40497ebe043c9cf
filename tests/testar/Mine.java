import java.util.Set;
import org.testar.monkey.alayer.Action;
import org.testar.monkey.alayer.SUT;
import org.testar.monkey.alayer.State;
import org.testar.monkey.alayer.Widget;
import org.testar.monkey.alayer.actions.WdRemoteClickAction;
import org.testar.monkey.alayer.webdriver.WdDriver;
import org.testar.monkey.alayer.webdriver.WdWidget;
import org.testar.protocols.WebdriverProtocol;

/** A user's own protocol, with a login and its own actions. */
public class Mine extends WebdriverProtocol {
    @Override
    protected void beginSequence(SUT system, State state) {
        super.beginSequence(system, state);
        WdDriver.getRemoteWebDriver().get(WdDriver.getCurrentUrl() + "step/1");
    }

    @Override
    public Set<Action> deriveActions(SUT system, State state) {
        Set<Action> actions = super.deriveActions(system, state);
        for (Widget widget : state) {
            if ((isClickable(widget) || isTypeable(widget)) && isUnfiltered(widget)) {
                actions.add(new WdRemoteClickAction((WdWidget) widget));
            }
        }
        return actions;
    }
}
