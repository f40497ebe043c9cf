import java.util.Map;
import org.testar.monkey.alayer.devices.KBKeys;
import org.testar.monkey.alayer.devices.Keyboard;

/**
 * TESTAR types "@", "!" and "_" as Windows does, with Alt and their codes on the number pad. On
 * Linux those keys send the browser back a page, so this keyboard uses Shift, as on a US layout.
 */
final class EvolveKeyboard implements Keyboard {
    private static final String NUMBER_PAD = "VK_NUMPAD";
    private static final Map<String, KBKeys> SHIFTED =
            Map.of("64", KBKeys.VK_2, "33", KBKeys.VK_1, "95", KBKeys.VK_MINUS);

    private final Keyboard keyboard;
    /** The digits since Alt went down, or null unless Alt is being held back. */
    private String code;

    EvolveKeyboard(Keyboard keyboard) {
        this.keyboard = keyboard;
    }

    @Override
    public void press(KBKeys key) {
        if (key == KBKeys.VK_ALT) {
            code = "";
        } else if (code != null && key.name().startsWith(NUMBER_PAD)) {
            code += key.name().substring(NUMBER_PAD.length());
        } else {
            pressHeldAlt();
            keyboard.press(key);
        }
    }

    @Override
    public void release(KBKeys key) {
        if (code != null && key.name().startsWith(NUMBER_PAD)) {
            return;
        }
        if (code == null || !SHIFTED.containsKey(code)) {
            pressHeldAlt();
            keyboard.release(key);
            return;
        }
        keyboard.press(KBKeys.VK_SHIFT);
        keyboard.press(SHIFTED.get(code));
        keyboard.release(SHIFTED.get(code));
        keyboard.release(KBKeys.VK_SHIFT);
        code = null;
    }

    @Override
    public void paste() {
        keyboard.paste();
    }

    /** It was a shortcut after all. */
    private void pressHeldAlt() {
        if (code != null) {
            code = null;
            keyboard.press(KBKeys.VK_ALT);
        }
    }
}
